//! Images and names inside arguments, environment values and files. None is more than possible.

use super::field::{Evidence, Field, is_name};
use super::guess_image::{Likeness, likeness};
use super::words::{has_any, strip_last, words};
use super::{Referent, Role, Site, address};

/// Each run of characters that an image could be made of, with its offset.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_break = |byte: u8| !(byte.is_ascii_alphanumeric() || b"._-/:@${}".contains(&byte));
    let ends = text.bytes().enumerate().filter(move |&(_, byte)| is_break(byte)).map(|(at, _)| at).chain([text.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
        .filter(|range| !range.is_empty())
        .map(|range| (range.start, &text[range]))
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

/// `label` is what introduces the text; after that each word introduces the next, as in `image: nginx:1`.
fn images<'a>(field: &Field<'a>, mut label: &'a str, evidence: Evidence, sites: &mut Vec<Site>) {
    if memchr::memchr2(b':', b'/', field.text.as_bytes()).is_none() {
        return;
    }
    for (start, token) in tokens(field.text) {
        let is_image = token.contains([':', '/'])
            && likeness(token).is_some_and(|likeness| {
                likeness == Likeness::Full || likeness > Likeness::Path && has_any(&words(label), &["image", "img"])
            });
        if is_image {
            sites.push(field.partial_site(start..start + token.len(), Role::Image, evidence));
        }
        if token != ":" {
            label = token;
        }
    }
}
