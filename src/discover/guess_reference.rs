//! References in fields that no rule describes, told by their names, their neighbours and their schema.

use smol_str::SmolStr;

use super::field::{Evidence, Field, is_label, is_name};
use super::meaning::{Target, Zone};
use super::nouns::{Noun, Nouns, Usage};
use super::words::{capitalized, has_any, singular, singular_words, strip_last};

/// What may stand beside the `name` of a reference.
#[rustfmt::skip]
const REFERENCE_FIELDS: &[&str] = &[
    "apiGroup", "apiVersion", "group", "items", "key", "kind", "name", "namespace", "optional", "path", "port",
    "uid", "version", "weight",
];
/// What stands beside the `name` of something that is being defined.
#[rustfmt::skip]
const DEFINITION_FIELDS: &[&str] = &[
    "annotations", "create", "data", "enabled", "image", "labels", "metadata", "ports", "spec", "template", "value",
    "valueFrom",
];
const SECRET_WORDS: &[&str] = &["credential", "credentials", "password", "secret", "token"];
const REF: &[&str] = &["ref", "reference"];
/// Before `secret`, these mean a password rather than an object.
const INLINE_SECRETS: &[&str] = &["api", "app", "client", "consumer", "cookie", "hmac", "jwt", "session", "shared"];

/// Before `Ref`, these mean a revision, an image or something inside the same object.
#[rustfmt::skip]
const NOT_OBJECTS: &[&str] = &[
    "base", "branch", "commit", "container", "field", "git", "head", "image", "repo", "source", "spec", "step", "target",
    "volume",
];

pub(super) type Guess = (Target, Evidence);

pub(super) fn guess(field: &Field<'_>, zone: Zone, nouns: &Nouns<'_>) -> Option<Guess> {
    if !is_name(field.text) || matches!(field.text, "true" | "false" | "none" | "auto" | "enabled" | "disabled") {
        return None;
    }
    let (target, evidence) = match (field.key(), zone) {
        ("name", _) if field.parent.get("name").is_some_and(|name| name.as_list().is_some()) => return None,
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

fn is_only_a_name(field: &Field<'_>) -> bool {
    field.parent.entries().len() == 1 && !field.is_in_list_item()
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
    let is_meant = |noun: &Noun| match noun.usage {
        Usage::Anywhere | Usage::Named => others <= if field.is_in_list_item() { 1 } else { 3 },
        Usage::Ambiguous => is_only_a_name(field) || others == 0 && field.has_sibling(&["namespace"]),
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
    if has_any(stem, SECRET_WORDS) {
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
    let by_name = || holder.concat().contains("configmap").then(|| Target::kind("ConfigMap"));
    let has_keys = |target: &Target| [Target::kind("ConfigMap"), Target::kind("Secret")].contains(target);
    let described = || of_key().or_else(|| described_kind(field, nouns)).filter(has_keys);
    let is_secret = has_any(holder, SECRET_WORDS);
    by_name().or_else(described).unwrap_or(if is_secret {
        Target::kind("Secret")
    } else {
        Target::Guess("Secret".into())
    })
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
    if holder.len() > 1 && strip_last(holder, &["template"]).is_some() && field.parent.entries().len() == 1 {
        return Some((guessed_kind(holder), Evidence::likely("a template given only by name")));
    }
    let is_kept_apart = has_any(holder, SECRET_WORDS) || strip_last(holder, &["config", "configuration"]).is_some();
    (is_only_a_name(field) && is_kept_apart)
        .then(|| (guessed_kind(holder), Evidence::likely("settings given only by name")))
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
    let by_name = Evidence::likely("a field named after a kind");
    let target = if let Some(stem) = strip_last(&own, REF) {
        by_bare_ref(&singular(stem), nouns)
    } else if matches!(field.key(), "class" | "className") {
        let with_parent = [singular_words(field.parent_key()), vec!["class".into()]].concat();
        nouns.ending(&with_parent).map(|noun| noun.target)
    } else if let Some(stem) = strip_last(&own, &["name"]) {
        by_name_suffix(&singular(strip_last(stem, REF).unwrap_or(stem)), nouns)
    } else {
        by_bare_kind(field, &own, nouns)
    };
    target.map(|target| (target, by_name)).or_else(described)
}

/// `outputRefs: [logs]`
fn by_bare_ref(stem: &[String], nouns: &Nouns<'_>) -> Option<Target> {
    let by_spelling = || (!stem.is_empty() && !has_any(stem, NOT_OBJECTS)).then(|| guessed_kind(stem));
    nouns.ending(stem).map(|noun| noun.target).or_else(by_spelling)
}

/// `tlsSecretName: web`
fn by_name_suffix(stem: &[String], nouns: &Nouns<'_>) -> Option<Target> {
    let is_class = stem.len() > 1 && strip_last(stem, &["class"]).is_some();
    let by_spelling = || (is_class || strip_last(stem, &["credential"]).is_some()).then(|| guessed_kind(stem));
    nouns.ending(stem).filter(|noun| noun.usage != Usage::Ambiguous).map(|noun| noun.target).or_else(by_spelling)
}

/// `storageClass: fast`
fn by_bare_kind(field: &Field<'_>, own: &[String], nouns: &Nouns<'_>) -> Option<Target> {
    let is_password = strip_last(own, &["secret"]).is_some_and(|rest| strip_last(rest, INLINE_SECRETS).is_some());
    // With no port beside it, "service" is as often a product or a team's.
    let is_loose = matches!(own, [word] if word == "service" || word == "ingress")
        && !field.has_sibling(&["port", "servicePort", "namespace"]);
    let noun = nouns.ending(own).filter(|noun| noun.usage == Usage::Anywhere && !is_password && !is_loose)?;
    Some(noun.target)
}
