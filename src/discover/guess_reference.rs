//! References in fields that no rule describes, told by their names, their neighbours and their schema.

use smol_str::SmolStr;

use super::field::{Evidence, Field, is_label, is_name};
use super::meaning::{Target, Zone};
use super::nouns::{Noun, Nouns, Usage};
use super::words::{capitalized, has_any, singular_words, strip_last};

/// What may stand beside the `name` of a reference.
const REFERENCE_FIELDS: &[&str] = &[
    "apiGroup",
    "apiVersion",
    "group",
    "items",
    "key",
    "kind",
    "name",
    "namespace",
    "optional",
    "path",
    "port",
    "uid",
    "version",
    "weight",
];
/// What stands beside the `name` of something that is being defined.
const DEFINITION_FIELDS: &[&str] = &[
    "annotations",
    "create",
    "data",
    "enabled",
    "image",
    "labels",
    "metadata",
    "ports",
    "spec",
    "template",
    "value",
    "valueFrom",
];
const REF: &[&str] = &["ref", "reference"];
/// Before `secret`, these mean a password rather than an object.
const INLINE_SECRETS: &[&str] = &["api", "app", "client", "consumer", "cookie", "hmac", "jwt", "session", "shared"];

pub(super) type Guess = (Target, Evidence);

pub(super) fn guess(field: &Field<'_>, zone: Zone, nouns: &Nouns<'_>) -> Option<Guess> {
    if !is_name(field.text) || matches!(field.text, "true" | "false" | "none" | "auto" | "enabled" | "disabled") {
        return None;
    }
    let (target, evidence) = match (field.key(), zone) {
        ("name", Zone::Cloud) => by_ref_suffix(field, &singular_words(field.parent_key()), nouns)?,
        (_, Zone::Cloud) => return None,
        ("name", _) => named_map(field, nouns)?,
        _ => bare_name(field, nouns)?,
    };
    // A name with dots in a field about a Service is a host.
    if target == Target::kind("Service") && !is_label(field.text) {
        return None;
    }
    Some((target, if zone == Zone::Foreign { evidence.only_possible() } else { evidence }))
}

fn other_fields(field: &Field<'_>) -> usize {
    field.parent.entries().iter().filter(|entry| !REFERENCE_FIELDS.contains(&entry.key.text.as_str())).count()
}

/// The `name` of a map such as `{name: db, key: password}`.
fn named_map(field: &Field<'_>, nouns: &Nouns<'_>) -> Option<Guess> {
    let holder = singular_words(field.parent_key());
    if let Some(guess) = by_ref_suffix(field, &holder, nouns) {
        return Some(guess);
    }
    if field.has_sibling(DEFINITION_FIELDS) || field.path.steps().len() < 3 {
        return None;
    }
    let others = other_fields(field);
    if field.stated_kind().is_some() && (others <= 2 || field.has_sibling(&["apiVersion", "apiGroup"])) {
        return Some((Target::Stated, Evidence::likely("a name beside a kind")));
    }
    let is_only_a_name = field.parent.entries().len() == 1 && !field.is_in_list_item();
    let is_meant = |noun: &Noun| match noun.usage {
        Usage::Anywhere | Usage::Named => others <= if field.is_in_list_item() { 1 } else { 3 },
        Usage::Ambiguous => is_only_a_name || others == 0 && field.has_sibling(&["namespace"]),
    };
    if let Some(noun) = nouns.ending(&holder).filter(is_meant) {
        return Some((noun.target, Evidence::likely("the name in a map that is named after a kind")));
    }
    by_referent_schema(field, &holder, nouns).or_else(|| by_neighbours(field, &holder, nouns))
}

fn by_ref_suffix(field: &Field<'_>, holder: &[String], nouns: &Nouns<'_>) -> Option<Guess> {
    let stem = strip_last(holder, REF)?;
    let evidence = Evidence::likely("the name in a field that ends in Ref");
    // A lone `ref` is as often a branch or a tag.
    if stem.is_empty() && field.has_sibling(&["branch", "commit", "semver", "tag"]) {
        return None;
    }
    let stem = strip_last(stem, &["key"]).filter(|rest| nouns.ending(rest).is_some()).unwrap_or(stem);
    let target = match nouns.ending(stem) {
        Some(noun) => noun.target,
        None if field.has_sibling(&["key"]) => holder_of_keys(field, stem, nouns),
        None => described_kind(field, nouns).unwrap_or_else(|| guessed_kind(stem)),
    };
    Some((target, evidence))
}

fn guessed_kind(stem: &[String]) -> Target {
    let says_nothing = has_any(stem, &["object", "owner", "parent", "resource", "source", "target", "workload"]);
    if has_any(stem, &["secret", "credential", "credentials", "password", "token"]) {
        Target::kind("Secret")
    } else if stem.is_empty() || says_nothing {
        Target::Stated
    } else {
        Target::Guess(SmolStr::from(capitalized(stem)))
    }
}

/// Only Secrets and ConfigMaps have keys.
fn holder_of_keys(field: &Field<'_>, holder: &[String], nouns: &Nouns<'_>) -> Target {
    let of_key = || nouns.mentioned(field.parent_schema?.properties.get("key")?.description.as_deref()?);
    let is_config_map = holder.concat().contains("configmap")
        || of_key().or_else(|| described_kind(field, nouns)) == Some(Target::kind("ConfigMap"));
    Target::kind(if is_config_map { "ConfigMap" } else { "Secret" })
}

fn described_kind(field: &Field<'_>, nouns: &Nouns<'_>) -> Option<Target> {
    [field.schema, field.parent_schema].into_iter().find_map(|schema| nouns.mentioned(schema?.description.as_deref()?))
}

fn by_referent_schema(field: &Field<'_>, holder: &[String], nouns: &Nouns<'_>) -> Option<Guess> {
    let description = field.schema?.description.as_deref()?;
    let evidence = Evidence::likely("the CRD's description");
    if let Some(target) = nouns.named_in(description) {
        return Some((target, evidence));
    }
    // The wording of Kubernetes' own reference types, which CRDs inherit.
    if !["of the referent", "being referred to", "being referenced"].iter().any(|phrase| description.contains(phrase)) {
        return None;
    }
    let target = if field.has_sibling(&["key"]) {
        holder_of_keys(field, holder, nouns)
    } else {
        described_kind(field, nouns).unwrap_or_else(|| guessed_kind(holder))
    };
    Some((target, evidence))
}

fn by_neighbours(field: &Field<'_>, holder: &[String], nouns: &Nouns<'_>) -> Option<Guess> {
    let size = field.parent.entries().len();
    if has_any(holder, &["depends", "dependency"]) && other_fields(field) == 0 {
        return Some((Target::kind(nouns.own_kind), Evidence::likely("a dependency on an object of the same kind")));
    }
    if other_fields(field) > 0 {
        return None;
    }
    if field.has_sibling(&["key"]) && !has_any(holder, &["label", "header", "taint", "column", "field"]) {
        return Some((holder_of_keys(field, holder, nouns), Evidence::likely("a name beside a key")));
    }
    if field.has_sibling(&["namespace"]) {
        let target = if field.has_sibling(&["port"]) { Target::Guess("Service".into()) } else { guessed_kind(holder) };
        return Some((target, Evidence::likely("a name beside a namespace")));
    }
    let is_credential = has_any(holder, &["credential", "credentials", "password"]);
    (size == 1 && is_credential).then(|| (Target::kind("Secret"), Evidence::likely("a credential given by name")))
}

/// A string such as `secretName: db` or `activeService: web`.
fn bare_name(field: &Field<'_>, nouns: &Nouns<'_>) -> Option<Guess> {
    let own = singular_words(field.key());
    let described = || {
        let target = nouns.named_in(field.schema?.description.as_deref()?)?;
        Some((target, Evidence::likely("the CRD's description")))
    };
    let is_free_text = field.schema.is_none_or(|schema| schema.allowed_values.is_empty());
    if !is_free_text || strip_last(&own, &["namespace", "key", "type", "prefix", "suffix", "path"]).is_some() {
        return None;
    }
    let evidence = Evidence::likely("a field named after a kind");
    if let Some(stem) = strip_last(&own, &["name"]).or(strip_last(&own, REF)) {
        let stem = strip_last(stem, REF).unwrap_or(stem);
        return match nouns.ending(stem) {
            Some(Noun { usage: Usage::Ambiguous, target }) => described().or(Some((target, evidence.only_possible()))),
            Some(noun) => Some((noun.target, evidence)),
            None if stem.len() > 1 && strip_last(stem, &["class"]).is_some() => Some((guessed_kind(stem), evidence)),
            None => described(),
        };
    }
    let is_password = strip_last(&own, &["secret"]).is_some_and(|rest| strip_last(rest, INLINE_SECRETS).is_some());
    let noun = nouns.ending(&own).filter(|noun| noun.usage == Usage::Anywhere && !is_password);
    noun.map(|noun| (noun.target, evidence)).or_else(described)
}
