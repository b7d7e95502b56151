//! The string formats of OpenAPI that the server enforces. It ignores any other.

use std::net::Ipv6Addr;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::pattern::matches;
use crate::manifest::syntax::{CIDR, Syntax, ip};

pub const BASE64: Syntax = Syntax { description: "base64, with its `=` padding", test: |text| base64(text).is_some() };

pub const DATE_TIME: Syntax = Syntax {
    description: "a time such as `2030-01-31T12:00:00Z`",
    test: |text| {
        let clock = r"^([01]\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?([Zz]|[+-]\d\d:\d\d)$";
        text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_like(clock, time))
    },
};

pub fn named(format: &str) -> Option<Syntax> {
    let syntax = |description, test| Some(Syntax { description, test });
    match format.replace('-', "").as_str() {
        "byte" => syntax(BASE64.description, |text| !text.is_empty() && !text.contains('\n') && (BASE64.test)(text)),
        "datetime" => Some(DATE_TIME),
        "cidr" => Some(CIDR),

        "date" => syntax("a date such as `2030-01-31`", is_date),
        "duration" => syntax("a duration such as `1h30m`", is_duration),
        "ipv4" => syntax("an IPv4 address", |text| ip(text).is_some() && text.contains('.')),
        "ipv6" => syntax("an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok()),
        "uri" => syntax("a URI or an absolute path", |text| is_like(r"^(/|\*$|[A-Za-z][A-Za-z0-9+.-]*:)", text)),
        "email" => syntax("an email address", |text| is_like(r"^([^@]*<)?[^@\s]+@[^@\s]+( *\(.*\))?$", text.trim())),
        "hostname" => syntax("a host name", is_hostname),
        "mac" => syntax("a MAC address", |text| is_like(MAC, text)),
        "uuid" => syntax("a UUID", |text| uuid_version(text).is_some()),
        "uuid3" => syntax("a version 3 UUID", |text| uuid_version(text) == Some('3')),
        "uuid4" => syntax("a version 4 UUID", |text| uuid_version(text) == Some('4')),
        "uuid5" => syntax("a version 5 UUID", |text| uuid_version(text) == Some('5')),
        "bsonobjectid" => syntax("24 hexadecimal digits", |text| is_like("^[[:xdigit:]]{24}$", text)),
        "hexcolor" => syntax("a colour such as `#ff8800`", |text| is_like("^#?([[:xdigit:]]{3}){1,2}$", text)),
        _ => None,
    }
}

const MAC: &str = r"^([[:xdigit:]]{2}([:-][[:xdigit:]]{2}){5,19}|[[:xdigit:]]{4}(\.[[:xdigit:]]{4}){2,9})$";
const UUID: &str = "^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$";

/// As Go decodes it: line breaks are passed over, and spare bits may be anything.
pub fn base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
    const ENGINE: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT);
    ENGINE.decode(text.replace(['\r', '\n'], "")).ok()
}

/// For patterns of our own, which are known to compile.
pub fn is_like(pattern: &str, text: &str) -> bool {
    matches(pattern, text) == Some(true)
}

/// As Go's `time.ParseDuration` reads it.
pub fn is_go_duration(text: &str) -> bool {
    is_like(r"^[+-]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$", text)
}

/// Besides Go's form, it is enough that a number with a unit such as `3 days` stands somewhere in the text.
fn is_duration(text: &str) -> bool {
    is_go_duration(text)
        || is_like(r"(?i)\d\s*((ns|us|µs|ms|s|m|h|hr|d|w|wk)([^a-z]|$)|nano|micro|milli|sec|min|hour|day|week)", text)
}

fn uuid_version(text: &str) -> Option<char> {
    text.chars().filter(|&c| c != '-').nth(12).filter(|_| is_like(UUID, text))
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.chars().all(|c| !c.is_ascii() || c.is_alphanumeric() || "-+$<=>^`|~".contains(c))
    };
    let has_top_level =
        text.rsplit_once('.').is_none_or(|(_, last)| last.len() > 1 && last.chars().all(char::is_alphabetic));
    text.len() <= 255 && !text.starts_with('-') && has_top_level && text.split('.').all(is_label)
}

fn is_date(text: &str) -> bool {
    let numbers: Vec<u32> = text.split('-').filter_map(|part| part.parse().ok()).collect();
    let &[year, month, day] = numbers.as_slice() else { return false };
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    (1..=12).contains(&month) && (1..=days).contains(&day) && text == format!("{year:04}-{month:02}-{day:02}")
}
