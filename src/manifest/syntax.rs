//! The forms that names and other short strings must have.

use std::net::IpAddr;

pub struct Syntax {
    /// Follows "must be" and "is not".
    pub description: &'static str,
    pub test: fn(&str) -> bool,
}

pub const DNS_LABEL: Syntax = Syntax {
    description: "a DNS label (up to 63 lower-case letters, digits and `-`, with no `-` at either end)",
    test: |text| text.len() <= 63 && is_dns_part(text),
};

pub const LETTER_FIRST_LABEL: Syntax = Syntax {
    description: "a DNS label that starts with a letter (up to 63 lower-case letters, digits and `-`, with no `-` last)",
    test: |text| (DNS_LABEL.test)(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
};

pub const SUBDOMAIN: Syntax = Syntax {
    description: "a DNS name (up to 253 lower-case letters, digits, `-` and `.`, with no `-` or `.` at either end)",
    test: |text| text.len() <= 253 && text.split('.').all(is_dns_part),
};

pub const WILDCARD_HOST: Syntax = Syntax {
    description: "a lower-case DNS name with no port, which may start with `*.`",
    test: |text| (SUBDOMAIN.test)(text.strip_prefix("*.").unwrap_or(text)),
};

pub const PATH_SEGMENT: Syntax = Syntax {
    description: "a name without `/` or `%`, other than `.` and `..`",
    test: |text| !matches!(text, "." | "..") && !text.contains(['/', '%']),
};

pub const QUALIFIED_NAME: Syntax = Syntax {
    description: "a qualified name (an optional lower-case DNS prefix and `/`, then up to 63 letters, digits, `-`, `_` \
                  and `.`, with a letter or digit at either end)",
    test: |text| match text.split_once('/') {
        Some((prefix, name)) => (SUBDOMAIN.test)(prefix) && is_label_name(name),
        None => is_label_name(text),
    },
};

pub const ANY_CASE_QUALIFIED_NAME: Syntax = Syntax {
    description: "a qualified name (an optional DNS prefix and `/`, then up to 63 letters, digits, `-`, `_` and `.`, \
                  with a letter or digit at either end)",
    test: |text| (QUALIFIED_NAME.test)(text) || (QUALIFIED_NAME.test)(&text.to_ascii_lowercase()),
};

pub const DOMAIN_PREFIXED: Syntax = Syntax {
    description: "a path under a domain, such as `example.com/name`",
    test: |text| {
        text.split_once('/')
            .is_some_and(|(domain, path)| (SUBDOMAIN.test)(domain) && is_made_of(path, b"/-._~%!$&'()*+,;=:"))
    },
};

pub const LABEL_VALUE: Syntax = Syntax {
    description: "a label value (up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at either end)",
    test: is_label_name,
};

pub const CONFIG_KEY: Syntax = Syntax {
    description: "a valid key (up to 253 letters, digits, `-`, `_` and `.`, not starting with `..`)",
    test: |text| text.len() <= 253 && is_made_of(text, b"-_.") && text != "." && !text.starts_with(".."),
};

pub const PORT_NAME: Syntax = Syntax {
    description: "a port name (up to 15 lower-case letters, digits and inner single `-`, with at least one letter)",
    test: |text| {
        text.len() <= 15 && is_dns_part(text) && !text.contains("--") && text.bytes().any(|b| b.is_ascii_lowercase())
    },
};

pub const DRIVER_NAME: Syntax = Syntax {
    description: "a driver name (a DNS name of up to 63 characters)",
    test: |text| text.len() <= 63 && (SUBDOMAIN.test)(&text.to_ascii_lowercase()),
};

pub const TRIMMED: Syntax = Syntax { description: "free of spaces at either end", test: |text| text.trim() == text };

pub const PERCENTAGE: Syntax =
    Syntax { description: "an unquoted number, or a percentage such as `25%`", test: |text| percent(text).is_some() };

pub const IP: Syntax = Syntax { description: "an IP address", test: |text| ip(text).is_some() };

pub const CIDR: Syntax =
    Syntax { description: "an address range such as `10.0.0.0/8`", test: |text| Cidr::parse(text).is_some() };

pub const NO_BACKSTEPS: Syntax =
    Syntax { description: "a path without `..`", test: |text| text.split('/').all(|part| part != "..") };

pub const ABSOLUTE_PATH: Syntax =
    Syntax { description: "a path that starts with `/`", test: |text| text.starts_with('/') };

pub const DESCENDING_PATH: Syntax = Syntax {
    description: "a relative path without `..`",
    test: |text| !text.starts_with('/') && (NO_BACKSTEPS.test)(text),
};

/// Not empty, and only ASCII letters, digits and `others`.
pub fn is_made_of(text: &str, others: &[u8]) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

fn has_alphanumeric_ends(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.ends_with(|c: char| c.is_ascii_alphanumeric())
}

fn is_dns_part(text: &str) -> bool {
    has_alphanumeric_ends(text) && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_label_name(text: &str) -> bool {
    text.len() <= 63 && has_alphanumeric_ends(text) && is_made_of(text, b"-_.")
}

pub fn percent(text: &str) -> Option<i64> {
    text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}

/// Takes leading zeros in IPv4, as the server's older fields do.
pub fn ip(text: &str) -> Option<IpAddr> {
    let octet = |part: &str| part.parse::<u8>().ok().filter(|_| !part.starts_with('+'));
    let padded = || <[u8; 4]>::try_from(text.split('.').map(octet).collect::<Option<Vec<_>>>()?).ok();
    text.parse().ok().or_else(|| padded().map(IpAddr::from))
}

#[derive(Clone, Copy)]
pub struct Cidr {
    pub address: IpAddr,
    pub prefix: u32,
}

impl Cidr {
    pub fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/').filter(|(_, prefix)| !prefix.starts_with('+'))?;
        let cidr = Self { address: ip(address)?, prefix: prefix.parse().ok()? };
        (cidr.prefix <= if cidr.address.is_ipv4() { 32 } else { 128 }).then_some(cidr)
    }

    /// Whether `other` is a part of this range and not all of it.
    pub fn strictly_contains(self, other: Self) -> bool {
        let shared_bits = match (self.address, other.address) {
            (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
            (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()).leading_zeros(),
            _ => return false,
        };
        shared_bits >= self.prefix && other.prefix > self.prefix
    }
}
