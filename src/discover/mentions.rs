//! Images and names inside arguments, environment values and files. None is more than possible.

use std::ops::Range;

use super::evidence::Evidence;
use super::field::{Field, is_name};
use super::guess_image::{Likeness, likeness};
use super::words::{has_any, strip_last, words};
use super::{Referent, Role, Site, address};
use crate::manifest::ImageRef;
use crate::yaml::Step;

const IMAGE_WORDS: [&str; 2] = ["image", "img"];
/// A host with one of these in it serves images.
const REGISTRY_MARKS: [&str; 6] = ["cr.io", "docker.", "quay.io", "pkg.dev", ".ecr.", "registry"];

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
    images(field, flag_before(field).unwrap_or(label), Evidence::possible(reason), sites);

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

/// The argument before this one, if that is a flag which takes this one as its value.
fn flag_before<'a>(field: &Field<'a>) -> Option<&'a str> {
    let &Step::Index(index) = field.path.steps().last()? else { return None };
    let before = field.root.at(&field.path.parent()?)?.items().get(index.checked_sub(1)?)?;
    before.as_str().filter(|text| text.starts_with('-') && !text.contains('='))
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
        let Some(likeness) = likeness(&text[token.clone()]).filter(|&it| it > Likeness::Path) else { continue };
        let (before, after) = (&text[..token.start], &text[token.end..]);
        let introduction = words(last_token(before).unwrap_or(label));
        if likeness == Likeness::Full || has_any(&introduction, &IMAGE_WORDS) {
            let is_flag = before.starts_with('-') && before.ends_with('=') && !before.contains(' ');
            let is_plainly_image = (before.is_empty() || is_flag)
                && after.is_empty()
                && leaves_no_doubt(&text[token.clone()], likeness, &introduction);
            sites.push(Site { is_plainly_image, ..field.partial_site(token, Role::Image, evidence) });
        }
    }
}

/// `IMAGE_SERVICE=thumbs:8888` is an address, and `IMAGE_REPO=quay.io/shop` only the start of a name.
fn leaves_no_doubt(text: &str, likeness: Likeness, introduction: &[String]) -> bool {
    let is_in_registry = || {
        let image = ImageRef::split(text);
        image.digest.is_some() || REGISTRY_MARKS.iter().any(|mark| image.registry().contains(mark))
    };
    match likeness {
        Likeness::Word | Likeness::Path | Likeness::Hosted => false,
        Likeness::TaggedWord => strip_last(introduction, &IMAGE_WORDS).is_some(),
        Likeness::TaggedPath => has_any(introduction, &IMAGE_WORDS),
        Likeness::Full => has_any(introduction, &IMAGE_WORDS) || is_in_registry(),
    }
}
