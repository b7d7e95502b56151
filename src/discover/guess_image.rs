//! Images in fields that no rule describes.

use super::evidence::Evidence;
use super::field::Field;
use super::meaning::Trust;
use super::words::{has_any, singular_words, strip_last, words};
use crate::manifest::ImageRef;

/// Where one of these is part of the way to a field, its "image" is more often a disk or a picture.
#[rustfmt::skip]
pub(super) const OTHER_IMAGES: &[&str] = &[
    "ami", "avatar", "background", "banner", "boot", "disk", "flavor", "guest", "icon", "instance", "logo",
    "machine", "openstack", "os", "picture", "snapshot", "thumbnail", "vm", "vsphere",
];
#[rustfmt::skip]
const CONTAINER_FIELDS: &[&str] = &[
    "args", "command", "env", "envFrom", "imagePullPolicy", "imagePullSecrets", "pullPolicy", "script",
    "volumeMounts",
];
const MACHINE_FIELDS: &[&str] = &["flavor", "instanceType", "machineType", "vmSize"];
#[rustfmt::skip]
const FILE_ENDINGS: &[&str] = &[
    "gif", "git", "gz", "html", "ico", "img", "iso", "jar", "jpeg", "jpg", "json", "ova", "png", "qcow2", "raw",
    "svg", "tgz", "vhd", "vmdk", "webp", "xz", "yaml", "yml", "zip",
];

/// How much a text looks like an image, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// `nginx`
    Word,
    /// `bitnami/nginx`
    Path,
    /// `nginx:1.27`, which could be a host and a port.
    TaggedWord,
    /// `quay.io/shop/cart`, which could be an API's or a label's name.
    Hosted,
    /// `bitnami/nginx:1.27`
    TaggedPath,
    /// `quay.io/shop/cart:1.2`, or anything with a digest.
    Full,
}

pub(super) fn likeness(text: &str) -> Option<Likeness> {
    let image = ImageRef::split(text);
    let host = image.written_registry();
    let repository = &image.name[host.map_or(0, |host| host.len() + 1)..];
    let is_made_of = |text: &str, others: &[u8]| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
    };
    let is_lowercase = !image.name.contains(char::is_uppercase);
    let is_well_formed = is_lowercase
        && repository.split('/').all(|step| is_made_of(step, b"._-"))
        && repository.contains(char::is_alphabetic)
        && host.is_none_or(|host| is_made_of(host, b".-:"))
        && image.tag.is_none_or(|tag| is_made_of(tag, b"._-"))
        && image.digest.is_none_or(|digest| digest.starts_with("sha") && is_made_of(digest, b":"));
    let is_file =
        image.tag.is_none() && repository.rsplit_once('.').is_some_and(|(_, end)| FILE_ENDINGS.contains(&end));
    let is_version = !image.name.contains('/')
        && image
            .name
            .trim_start_matches('v')
            .split(['.', '-'])
            .next()
            .is_some_and(|first| first.parse::<u64>().is_ok());
    if !is_well_formed || is_file || is_version {
        return None;
    }
    Some(match (host.is_some(), repository.contains('/'), image.tag.is_some()) {
        _ if image.digest.is_some() => Likeness::Full,
        (true, _, true) => Likeness::Full,
        (true, _, false) => Likeness::Hosted,
        (false, true, true) => Likeness::TaggedPath,
        (false, true, false) => Likeness::Path,
        (false, false, true) => Likeness::TaggedWord,
        (false, false, false) => Likeness::Word,
    })
}

/// What a field's name says about it.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// `image`
    Plain,
    /// `sidecarImage`, `imageName`, `images[0]`, `image.reference`
    Compound,
    /// `package`, `image.init`, or a name like any other that the schema explains.
    Hint,
    /// `image.repository`, with the tag in another field.
    Piece,
}

fn naming(field: &Field<'_>) -> Option<Naming> {
    const WHOLE: &[&str] = &["name", "ref", "reference", "url", "uri", "path", "override", "spec"];
    let own = singular_words(field.key());
    let is_image = |words: &[String]| strip_last(words, &["image", "img"]).is_some();
    let is_under_image = is_image(&singular_words(field.parent_key()));
    let has_tag_beside = field.has_sibling(&["tag", "imageTag", "newTag"])
        || field.has_sibling(&["repository", "registry"]) && field.has_sibling(&["version"]);
    if is_image(&own) || strip_last(&own, WHOLE).is_some_and(|rest| is_image(rest) || rest.is_empty() && is_under_image)
    {
        let whole = if field.key() == "image" { Naming::Plain } else { Naming::Compound };
        return Some(if has_tag_beside && !field.text.contains(':') { Naming::Piece } else { whole });
    }
    if strip_last(&own, &["repository", "repo"]).is_some() {
        return (is_under_image || has_tag_beside || has_any(&own, &["image"])).then_some(Naming::Piece);
    }
    let is_in_table = field.keys().any(|key| key == "images");
    let is_hinted =
        is_under_image || is_in_table || has_any(&own, &["image"]) || matches!(field.key(), "package" | "container");
    (is_hinted || is_described_as_image(field)).then_some(Naming::Hint)
}

fn is_described_as_image(field: &Field<'_>) -> bool {
    let description = field.schema.and_then(|schema| schema.description.as_deref()).unwrap_or_default();
    let opening = description[..description.floor_char_boundary(120)].to_ascii_lowercase();
    ["container image", "docker image", "oci image"].iter().any(|phrase| opening.contains(phrase))
}

fn is_in_container(field: &Field<'_>) -> bool {
    let has_policy = |schema: &crate::schema::Schema| schema.properties.contains_key("imagePullPolicy");
    field.has_sibling(CONTAINER_FIELDS) || field.parent_schema.is_some_and(has_policy)
}

/// A bare tree of values has no kind.
fn is_in_values(field: &Field<'_>, kind: &str) -> bool {
    kind.is_empty() || field.keys().any(|key| key == "values" || key == "valuesObject")
}

fn suggests_another_image(field: &Field<'_>, kind: &str) -> bool {
    field.has_sibling(MACHINE_FIELDS)
        || field.text.starts_with("projects/")
        || field.text.starts_with("ami-")
        || field.keys().chain([kind]).any(|name| has_any(&words(name), OTHER_IMAGES))
}

/// An unmistakable image, but for capitals or the scheme of a web address.
fn is_misspelt(text: &str) -> bool {
    likeness(&respelt(text)) >= Some(Likeness::TaggedPath)
}

/// Without capitals or the scheme of a web address.
pub(super) fn respelt(text: &str) -> String {
    ["https://", "http://"].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text).to_ascii_lowercase()
}

pub(super) fn guess(field: &Field<'_>, trust: Trust, kind: &str) -> Option<Evidence> {
    let Some(likeness) = likeness(field.text) else {
        return (field.key() == "image" && trust == Trust::Full && is_misspelt(field.text))
            .then_some(Evidence::likely("a field named like an image"));
    };
    let is_mentioned = |key: &str| key.contains("mage") || key.contains("MAGE");
    if likeness == Likeness::Word && !field.keys().take(2).any(is_mentioned) {
        return None;
    }
    // Beside its repository, `main@sha256:…` is a tag and a digest under any key.
    let is_part = strip_last(&words(field.key()), &["tag", "version", "digest", "sha", "registry"]).is_some()
        || field.text.split_once('@').is_some_and(|(name, _)| !name.contains(':'))
            && !matches!(field.key(), "image" | "name" | "repository" | "repo")
            && field.has_sibling(&["repository", "repo"]);
    if is_part && !(field.text.contains('/') && likeness >= Likeness::TaggedPath) {
        return None;
    }
    let by_value = Evidence::possible("a value that reads like an image");
    let Some(naming) = naming(field) else { return (likeness == Likeness::Full).then_some(by_value) };
    let by_name = Evidence::likely("a field named like an image");
    let is_trusted = || trust == Trust::Full && !suggests_another_image(field, kind);
    match naming {
        Naming::Piece => Some(Evidence::possible("an image that is split over several fields")),
        Naming::Hint => (likeness >= Likeness::TaggedPath).then_some(by_name),
        _ if likeness >= Likeness::TaggedPath => Some(by_name),
        Naming::Plain if likeness == Likeness::TaggedWord && is_in_values(field, kind) => Some(by_name),
        _ if trust == Trust::Foreign => Some(by_name.only_possible()),
        Naming::Plain if is_in_container(field) => Some(Evidence::likely("the image of a container-like map")),
        _ if likeness == Likeness::Hosted
            && !field.has_sibling(MACHINE_FIELDS)
            && !field.text.contains("/projects/") =>
        {
            Some(by_name)
        }
        _ if is_described_as_image(field) && likeness > Likeness::Word => {
            Some(Evidence::likely("the CRD's description"))
        }
        _ if !is_trusted() => None,
        Naming::Compound if likeness == Likeness::Word => Some(by_name.only_possible()),
        _ => Some(by_name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_files_and_templates_are_not_images() {
        for text in ["https://a.io/b:1", "oci://a.io/b", "logo.png", "{{image}}", "10.0.0.1:80", "/var/a", "A:b:c:d"] {
            assert_eq!(likeness(text), None, "{text}");
        }
        assert_eq!(likeness("localhost:5000/cart:1"), Some(Likeness::Full));
    }
}
