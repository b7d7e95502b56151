//! Images and names inside arguments, environment values and files. None is more than possible.

use std::ops::Range;

use super::evidence::Evidence;
use super::field::{Field, is_name};
use super::guess_image::{Likeness, likeness};
use super::words::{has_any, strip_last, words};
use super::{Referent, Role, Site, address};

/// Whether an image could hold this byte. A run of such bytes is a token.
fn is_in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-' | b'/' | b':' | b'@' | b'$' | b'{' | b'}')
}

/// The token that holds the byte at `at`.
fn token_around(bytes: &[u8], at: usize) -> Range<usize> {
    let start = bytes[..at].iter().rposition(|&byte| !is_in_token(byte)).map_or(0, |before| before + 1);
    start..bytes[at..].iter().position(|&byte| !is_in_token(byte)).map_or(bytes.len(), |length| at + length)
}

/// The last token of `text` that is more than a colon.
fn last_token(mut text: &str) -> Option<&str> {
    loop {
        let token = token_around(text.as_bytes(), text.bytes().rposition(is_in_token)?);
        if &text[token.clone()] != ":" {
            return Some(&text[token]);
        }
        text = &text[..token.start];
    }
}

/// An argument or an environment value.
pub(super) fn in_text(field: &Field<'_>, sites: &mut Vec<Site>) {
    let is_variable = field.key() == "value";
    let label = if is_variable { field.parent.text_of("name").unwrap_or_default() } else { "" };
    let reason = if is_variable { "an environment value" } else { "an argument" };
    images(field, label, Evidence::possible(reason), sites);

    let flag = field.text.strip_prefix('-').and_then(|_| field.text.split_once('='));
    let (label, name) = flag.unwrap_or((label, field.text));
    if is_name(name)
        && let Some(kind) = kind_named_by(label)
    {
        let referent = Referent { kind: Some(kind.into()), group: Some("".into()), ..Referent::default() };
        let part = field.text.len() - name.len()..field.text.len();
        sites.push(field.partial_site(part, Role::Reference(referent), Evidence::possible(reason)));
    } else {
        sites.extend(address::service_in(field, label, name, Evidence::possible(reason)));
    }
}

/// `API_SECRET` may hold the secret itself, so a Secret needs the word `name` after it.
fn kind_named_by(label: &str) -> Option<&'static str> {
    let ends_with = |ending: &str| {
        label.len() >= ending.len()
            && label.as_bytes()[label.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
    };
    if !ends_with("name") && !ends_with("map") {
        return None;
    }
    let words = words(label);
    let stem = strip_last(&words, &["name"]).unwrap_or(&words).concat();
    [("secret", "Secret"), ("configmap", "ConfigMap"), ("serviceaccount", "ServiceAccount")]
        .into_iter()
        .find_map(|(ending, kind)| stem.ends_with(ending).then_some(kind))
}

pub(super) fn in_file(field: &Field<'_>, sites: &mut Vec<Site>) {
    images(field, field.key(), Evidence::possible("text inside a ConfigMap"), sites);
}

/// `label` is what introduces the text; after that each token introduces the next, as in `image: nginx:1`.
fn images(field: &Field<'_>, label: &str, evidence: Evidence, sites: &mut Vec<Site>) {
    let (text, mut searched) = (field.text, 0);
    while let Some(offset) = memchr::memchr2(b':', b'/', &text.as_bytes()[searched..]) {
        let token = token_around(text.as_bytes(), searched + offset);
        searched = token.end;
        if token.len() == 1 {
            continue;
        }
        let is_introduced = || has_any(&words(last_token(&text[..token.start]).unwrap_or(label)), &["image", "img"]);
        let is_image = likeness(&text[token.clone()])
            .is_some_and(|likeness| likeness == Likeness::Full || likeness > Likeness::Path && is_introduced());
        if is_image {
            sites.push(field.partial_site(token, Role::Image, evidence));
        }
    }
}
