//! References in fields that no rule describes, told by their names, their neighbours and their schema.

use super::evidence::Evidence;
use super::field::{Field, is_label, is_name};
use super::kind_names::{Ambiguity, KindName, KindNames};
use super::meaning::{ReferentKind, Trust};
use super::words::{has_any, singular, singular_words, strip_last};

/// What may stand beside the `name` of a reference.
#[rustfmt::skip]
const REFERENCE_FIELDS: &[&str] = &[
    "apiGroup", "apiVersion", "group", "items", "key", "kind", "name", "namespace", "optional", "path", "port",
    "uid", "version", "weight",
];
/// What stands beside the `name` of something that is being defined.
#[rustfmt::skip]
const DEFINITION_FIELDS: &[&str] = &[
    "annotations", "command", "create", "data", "enabled", "image", "labels", "metadata", "ports", "spec",
    "template", "value", "valueFrom",
];
const SECRET_WORDS: &[&str] = &["credential", "credentials", "password", "secret", "token"];
/// In front of a kind, these say what the object is for.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "additional", "default", "destination", "existing", "extra", "global", "local", "parent", "source", "target", "use",
];
/// An object that says where in a cloud it is names the cloud's things rather than the cluster's.
const CLOUD_FIELDS: &[&str] = &["location", "region", "resourceGroup"];
/// Bounds a search that each of an object's references may start.
pub(super) const MOST_ITEMS: usize = 256;
const REF: &[&str] = &["ref", "reference"];
/// Before `secret`, these mean a password rather than an object.
const INLINE_SECRETS: &[&str] = &["api", "app", "client", "consumer", "cookie", "hmac", "jwt", "session", "shared"];

/// Before `Ref`, these mean a revision, an image or something inside the same object.
#[rustfmt::skip]
const NOT_OBJECTS: &[&str] = &[
    "base", "branch", "commit", "container", "field", "git", "head", "image", "repo", "source", "spec", "step", "target",
    "volume",
];

pub(super) type Guess = (ReferentKind, Evidence);

pub(super) fn guess(field: &Field<'_>, trust: Trust, kind_names: &KindNames<'_>) -> Option<Guess> {
    if !is_name(field.text) || matches!(field.text, "true" | "false" | "none" | "auto" | "enabled" | "disabled") {
        return None;
    }
    let (target, evidence) = match (field.key(), trust) {
        ("name", _) if field.parent.get("name").is_some_and(|name| name.as_list().is_some()) => return None,
        (_, Trust::Cloud) => in_cloud_settings(field, kind_names)?,
        ("name", _) => named_map(field, kind_names)?,
        _ => bare_name(field, kind_names)?,
    };
    // A name with dots in a field about a Service is a host.
    if target == ReferentKind::parse("Service") && !is_label(field.text) {
        return None;
    }
    Some((target, if trust == Trust::Foreign { evidence.only_possible() } else { evidence }))
}

/// A cloud has secrets and accounts of its own, so only what is written as a Kubernetes reference counts.
fn in_cloud_settings(field: &Field<'_>, kind_names: &KindNames<'_>) -> Option<Guess> {
    match field.key() {
        "name" if field.has_sibling(&["namespace"]) => named_map(field, kind_names),
        "name" => by_ref_suffix(field, &singular_words(field.parent_key()), kind_names),
        "secretRef" => bare_name(field, kind_names),
        _ => None,
    }
}

fn other_fields(field: &Field<'_>) -> usize {
    field.parent.entries().iter().filter(|entry| !REFERENCE_FIELDS.contains(&entry.key.text.as_str())).count()
}

/// Whether this `name` names the map that it is in. An item that has a `taskRef` refers through that, not its name.
pub(super) fn is_being_defined(field: &Field<'_>) -> bool {
    let own = singular_words(field.parent_key()).concat();
    let says_what_it_is = |key: &str| {
        let stem = key.strip_suffix("Ref").or(key.strip_suffix("Spec"));
        stem.is_some_and(|stem| stem.eq_ignore_ascii_case(&own))
    };
    field.has_sibling(DEFINITION_FIELDS) || field.parent.entries().iter().any(|entry| says_what_it_is(&entry.key.text))
}

fn is_only_a_name(field: &Field<'_>) -> bool {
    field.parent.entries().len() == 1 && !field.is_in_list_item()
}

/// The `name` of a map such as `{name: db, key: password}`.
fn named_map(field: &Field<'_>, kind_names: &KindNames<'_>) -> Option<Guess> {
    let holder = singular_words(field.parent_key());
    if let Some(guess) = by_ref_suffix(field, &holder, kind_names) {
        return Some(guess);
    }
    if is_being_defined(field) || field.path.steps().len() < 3 {
        return None;
    }
    let others = other_fields(field);
    if field.stated_kind().is_some() && (others <= 2 || field.has_sibling(&["apiVersion", "apiGroup"])) {
        return Some((ReferentKind::Stated, Evidence::likely("a name beside a kind")));
    }
    // A route's backends have more to say than other items that only refer.
    let is_backend = holder == ["service"] && field.has_sibling(&["port"]);
    let most_others = if field.is_in_list_item() && !is_backend { 1 } else { 3 };
    let is_meant = |kind_name: &KindName| match kind_name.ambiguity {
        Ambiguity::Never | Ambiguity::WhenAlone => others <= most_others,
        Ambiguity::Often => is_only_a_name(field) || others == 0 && field.has_sibling(&["namespace"]),
    };
    if let Some(kind_name) = kind_names.ending(&holder).filter(is_meant) {
        return Some((kind_name.target, Evidence::likely("the name in a map that is named after a kind")));
    }
    by_referent_schema(field, &holder, kind_names).or_else(|| by_neighbours(field, &holder, kind_names))
}

fn by_ref_suffix(field: &Field<'_>, holder: &[String], kind_names: &KindNames<'_>) -> Option<Guess> {
    let stem = strip_last(holder, REF)?;
    let evidence = Evidence::likely("the name in a field that ends in Ref");
    // A lone `ref` is as often a branch or a tag.
    if stem.is_empty() && field.has_sibling(&["branch", "commit", "semver", "tag"]) {
        return None;
    }
    let stem = strip_last(stem, &["key"]).filter(|rest| kind_names.ending(rest).is_some()).unwrap_or(stem);
    // `vpcIdRef` names the object whose id is wanted.
    let stem = &singular(strip_last(stem, &["arn", "id", "ids"]).unwrap_or(stem));
    let target = match kind_names.ending(stem) {
        Some(kind_name) => kind_name.target,
        None if field.has_sibling(&["key"]) => holder_of_keys(field, stem, kind_names),
        None => described_kind(field, kind_names).unwrap_or_else(|| guessed_kind(stem, kind_names)),
    };
    Some((target, evidence))
}

fn guessed_kind(stem: &[String], kind_names: &KindNames<'_>) -> ReferentKind {
    let stem = &stem[stem.iter().take_while(|word| QUALIFIERS.contains(&word.as_str())).count()..];
    let says_nothing =
        strip_last(stem, &["object", "owner", "parent", "resource", "source", "target", "workload"]).is_some();
    let is_another_thing = strip_last(stem, &["class", "policy", "provider", "store"]).is_some();
    if has_any(stem, SECRET_WORDS) && !is_another_thing {
        ReferentKind::parse("Secret")
    } else if stem.is_empty() || says_nothing {
        ReferentKind::Stated
    } else {
        kind_names.completed(stem)
    }
}

/// Only Secrets and ConfigMaps have keys.
fn holder_of_keys(field: &Field<'_>, holder: &[String], kind_names: &KindNames<'_>) -> ReferentKind {
    let of_key = || kind_names.mentioned(field.parent_schema?.properties.get("key")?.description.as_deref()?);
    let by_name = || holder.concat().contains("configmap").then(|| ReferentKind::parse("ConfigMap"));
    let has_keys =
        |target: &ReferentKind| [ReferentKind::parse("ConfigMap"), ReferentKind::parse("Secret")].contains(target);
    let described = || of_key().or_else(|| described_kind(field, kind_names)).filter(has_keys);
    let is_secret = has_any(holder, SECRET_WORDS);
    by_name().or_else(described).unwrap_or(if is_secret {
        ReferentKind::parse("Secret")
    } else {
        ReferentKind::Guess("Secret".into())
    })
}

fn described_kind(field: &Field<'_>, kind_names: &KindNames<'_>) -> Option<ReferentKind> {
    [field.schema, field.parent_schema]
        .into_iter()
        .find_map(|schema| kind_names.mentioned(schema?.description.as_deref()?))
}

fn by_referent_schema(field: &Field<'_>, holder: &[String], kind_names: &KindNames<'_>) -> Option<Guess> {
    let description = field.schema?.description.as_deref()?;
    let evidence = Evidence::likely("the CRD's description");
    if let Some(target) = kind_names.named_in(description) {
        return Some((target, evidence));
    }
    // The wording of Kubernetes' own reference types, which CRDs inherit.
    if !["of the referent", "being referred to", "being referenced"].iter().any(|phrase| description.contains(phrase)) {
        return None;
    }
    let target = if field.has_sibling(&["key"]) {
        holder_of_keys(field, holder, kind_names)
    } else {
        described_kind(field, kind_names).unwrap_or_else(|| guessed_kind(holder, kind_names))
    };
    Some((target, evidence))
}

fn by_neighbours(field: &Field<'_>, holder: &[String], kind_names: &KindNames<'_>) -> Option<Guess> {
    if has_any(holder, &["depends", "dependency"]) && other_fields(field) == 0 {
        return Some((
            ReferentKind::parse(kind_names.own_kind),
            Evidence::likely("a dependency on an object of the same kind"),
        ));
    }
    if other_fields(field) > 0 {
        return None;
    }
    if field.has_sibling(&["key"]) && !has_any(holder, &["label", "header", "taint", "column", "field"]) {
        return Some((holder_of_keys(field, holder, kind_names), Evidence::likely("a name beside a key")));
    }
    if field.has_sibling(&["namespace"]) {
        let target = if field.has_sibling(&["port"]) {
            ReferentKind::Guess("Service".into())
        } else {
            guessed_kind(holder, kind_names)
        };
        return Some((target, Evidence::likely("a name beside a namespace")));
    }
    if holder.len() > 1 && strip_last(holder, &["template"]).is_some() && field.parent.entries().len() == 1 {
        return Some((guessed_kind(holder, kind_names), Evidence::likely("a template given only by name")));
    }
    if field.parent.entries().len() == 1 && kind_names.may_be_a_kind(holder) {
        return Some((guessed_kind(holder, kind_names), Evidence::likely("a lone name under what may be a kind")));
    }
    if is_only_a_name(field) && strip_last(holder, &["ca", "cert", "keystore", "truststore"]).is_some() {
        return Some((ReferentKind::Guess("Secret".into()), Evidence::likely("a certificate given only by name")));
    }
    let is_kept_apart = has_any(holder, SECRET_WORDS) || strip_last(holder, &["config", "configuration"]).is_some();
    (is_only_a_name(field) && is_kept_apart)
        .then(|| (guessed_kind(holder, kind_names), Evidence::likely("settings given only by name")))
}

/// A string such as `secretName: db` or `activeService: web`.
fn bare_name(field: &Field<'_>, kind_names: &KindNames<'_>) -> Option<Guess> {
    let own = singular_words(field.key());
    let described = || {
        let target = kind_names.named_in(field.schema?.description.as_deref()?)?;
        Some((target, Evidence::likely("the CRD's description")))
    };
    let is_free_text = field.schema.is_none_or(|schema| schema.allowed_values.is_empty());
    if !is_free_text || strip_last(&own, &["namespace", "key", "type", "prefix", "suffix", "path"]).is_some() {
        return None;
    }
    let by_name = Evidence::likely("a field named after a kind");
    let target = if let Some(stem) = strip_last(&own, REF) {
        by_bare_ref(&singular(stem), kind_names).filter(|_| !is_defined_here(field, stem))
    } else if matches!(field.key(), "class" | "className") {
        let with_parent = [singular_words(field.parent_key()), vec!["class".into()]].concat();
        kind_names.ending(&with_parent).map(|kind_name| kind_name.target)
    } else if let Some(stem) = strip_last(&own, &["name"]) {
        by_name_suffix(&singular(strip_last(stem, REF).unwrap_or(stem)), kind_names)
    } else {
        by_bare_kind(field, &own, kind_names).or_else(|| by_table_of_names(field, kind_names))
    };
    target.map(|target| (target, by_name)).or_else(described).or_else(|| by_subject(field, &own, kind_names))
}

/// `priorityClassNames: {mon: critical}`
fn by_table_of_names(field: &Field<'_>, kind_names: &KindNames<'_>) -> Option<ReferentKind> {
    let stem = singular_words(field.parent_key().strip_suffix("Names")?);
    kind_names
        .ending(&stem)
        .filter(|kind_name| kind_name.ambiguity == Ambiguity::Never && !field.is_in_list_item())
        .map(|kind_name| kind_name.target)
}

/// What an object is about stands at the top of its spec: a restore's `backupName`, a backup's `mysqlCluster`.
fn by_subject(field: &Field<'_>, own: &[String], kind_names: &KindNames<'_>) -> Option<Guess> {
    if field.parent_key() != "spec" || field.has_sibling(CLOUD_FIELDS) {
        return None;
    }
    let stem = match strip_last(own, &["name"]) {
        Some(stem) => strip_last(stem, &["cr"]).or_else(|| kind_names.may_be_a_kind(stem).then_some(stem))?,
        None if own.len() < 2 => return None,
        None => {
            let is_a_kind = strip_last(own, &["cluster"]).is_some() || kind_names.relatives(own).next().is_some();
            (is_a_kind && kind_names.may_be_a_kind(own)).then_some(own)?
        }
    };
    // What stands before `cluster` is often a short form of the product's name.
    let stem = if strip_last(stem, &["cluster"]).is_some() { &stem[stem.len() - 1..] } else { stem };
    Some((
        guessed_kind(stem, kind_names),
        Evidence::likely("a field at the top of the spec, named after what may be a kind"),
    ))
}

/// Whether the object's own `spec.outputs` has the item that its `outputRefs` name.
fn is_defined_here(field: &Field<'_>, stem: &[String]) -> bool {
    let list = stem.last().and_then(|word| field.root.dig(&["spec", &format!("{word}s")]));
    list.is_some_and(|list| list.items().iter().take(MOST_ITEMS).any(|item| item.text_of("name") == Some(field.text)))
}

/// `outputRefs: [logs]`
fn by_bare_ref(stem: &[String], kind_names: &KindNames<'_>) -> Option<ReferentKind> {
    let by_spelling = || (!stem.is_empty() && !has_any(stem, NOT_OBJECTS)).then(|| guessed_kind(stem, kind_names));
    kind_names.ending(stem).map(|kind_name| kind_name.target).or_else(by_spelling)
}

/// `tlsSecretName: web`
fn by_name_suffix(stem: &[String], kind_names: &KindNames<'_>) -> Option<ReferentKind> {
    let is_class = stem.len() > 1 && strip_last(stem, &["class"]).is_some();
    let by_spelling =
        || (is_class || strip_last(stem, &["credential"]).is_some()).then(|| guessed_kind(stem, kind_names));
    kind_names
        .ending(stem)
        .filter(|kind_name| kind_name.ambiguity != Ambiguity::Often)
        .map(|kind_name| kind_name.target)
        .or_else(by_spelling)
}

/// `storageClass: fast`
fn by_bare_kind(field: &Field<'_>, own: &[String], kind_names: &KindNames<'_>) -> Option<ReferentKind> {
    if own == ["credential"] && field.key().ends_with('s') {
        return Some(ReferentKind::Guess("Secret".into()));
    }
    let is_password = strip_last(own, &["secret"]).is_some_and(|rest| strip_last(rest, INLINE_SECRETS).is_some())
        || field.key() == "secret" && field.has_sibling(&["clientId", "clientID"]);
    // With no port beside it, "service" is as often a product or a team's.
    let is_loose = matches!(own, [word] if word == "service" || word == "ingress")
        && !field.has_sibling(&["port", "servicePort", "namespace", "weight"]);
    let kind_name = kind_names.ending(own).filter(|kind_name| kind_name.stands_alone() && !is_password && !is_loose)?;
    Some(kind_name.target)
}
