//! Fields that are references only if an object of the right name and kind turns out to be there.
//!
//! `queue: research` says too little by itself. Beside a Queue called `research`, of the same project, it says enough.

use super::field::{Evidence, Field, is_name};
use super::guess_reference::{MOST_ITEMS, is_being_defined};
use super::meaning::{ReferenceRule, Target};
use super::scan::domain;
use super::words::{capitalized, has_any, singular_words, strip_last};
use super::{Confidence, Inventory, ObjectIndex, Site, Sites, is_built_in};
use crate::manifest::Object;
use crate::yaml::Node;

const CONFIRMED: Evidence = Evidence::likely("the name of an object here, in a field named after its kind");
const KEPT_IN_FILES: &[&str] = &["auth", "ca", "cert", "config", "configuration", "tls"];

pub(super) fn candidates(field: &Field<'_>) -> Vec<Site> {
    if !is_name(field.text) {
        return Vec::new();
    }
    let is_in_map = field.key() == "name";
    // An item with more than a name is usually being defined.
    if is_in_map && (field.parent.entries().len() > 2 || is_being_defined(field)) {
        return Vec::new();
    }
    let words = singular_words(if is_in_map { field.parent_key() } else { field.key() });
    let stem = strip_last(&words, &["name"]).unwrap_or(&words);
    let is_called_a_name = is_in_map || stem.len() < words.len();
    let is_file = is_called_a_name && has_any(stem, KEPT_IN_FILES)
        || has_any(stem, &["credential", "secret"])
        || field.parent_key() == "secrets" && !is_in_map;
    let kinds = [(!stem.is_empty()).then(|| capitalized(stem)), is_file.then(|| "Secret".into())];
    let site = |kind: String| field.reference(&ReferenceRule::to(Target::Guess(kind.into())), CONFIRMED);
    kinds.into_iter().flatten().filter_map(site).collect()
}

/// The sites of `from` with the candidates that hold in `inventory`, if that is not what it has already.
pub(super) fn confirmed(inventory: &Inventory, from: ObjectIndex) -> Option<Sites> {
    let sites = inventory.sites(from);
    let mut holding: Vec<_> =
        sites.candidates.iter().filter_map(|candidate| weighed(inventory, from, candidate)).collect();
    holding.dedup_by(|later, earlier| later.path == earlier.path);
    let is_candidate = |site: &Site| site.reason == CONFIRMED.reason;
    if sites.candidates.is_empty() || sites.fields.iter().filter(|site| is_candidate(site)).eq(&holding) {
        return None;
    }
    let mut sites = Sites::clone(sites);
    sites.fields.retain(|site| !is_candidate(site));
    for candidate in holding {
        sites.put(candidate);
    }
    Some(sites)
}

/// A candidate that holds is only possible where the name may as well be a local one.
fn weighed(inventory: &Inventory, from: ObjectIndex, candidate: &Site) -> Option<Site> {
    if !holds(inventory, from, candidate) {
        return None;
    }
    let other = inventory.object(inventory.intended(from, candidate)?);
    let is_doubtful =
        inner_names(other).any(|name| name == candidate.value) || is_defined_in(inventory.object(from), candidate);
    Some(if is_doubtful {
        Site { confidence: Confidence::Possible, allowed: false, ..candidate.clone() }
    } else {
        candidate.clone()
    })
}

/// The names in its spec by which a product knows the object. A new `metadata.name` leaves them as they are.
pub(super) fn inner_names(object: &Object) -> impl Iterator<Item = &str> {
    let spec = object.root().get("spec");
    let is_own_section = |key: &str| object.kind().to_ascii_lowercase().ends_with(&key.to_ascii_lowercase());
    let entries = spec.into_iter().flat_map(Node::entries).filter(move |entry| is_own_section(&entry.key.text));
    entries.map(|entry| &entry.value).chain(spec).filter_map(|section| section.text_of("name"))
}

/// Whether the object's own `queues` has an item with the name that its `queue` gives.
fn is_defined_in(object: &Object, candidate: &Site) -> bool {
    let Some(kind) = candidate.referent().and_then(|referent| referent.kind.as_deref()) else { return false };
    let sections = object.root().get("spec").map_or(&[][..], Node::entries).iter().take(MOST_ITEMS);
    let lists = sections.filter(|entry| capitalized(&singular_words(&entry.key.text)) == kind);
    let mut items = lists.flat_map(|entry| entry.value.items().iter().take(MOST_ITEMS));
    items.any(|item| {
        item.get("name").is_some_and(|name| name.span != candidate.span && name.text() == Some(&candidate.value))
    })
}

/// An object that a rewrite has renamed counts too, or a reference that the tool left behind would go unseen.
fn holds(inventory: &Inventory, from: ObjectIndex, candidate: &Site) -> bool {
    let guess = candidate.referent().and_then(|referent| referent.kind.as_deref()).unwrap_or_default();
    let Some(other) = inventory.intended(from, candidate).map(|other| inventory.object(other)) else { return false };
    if is_built_in(other.group(), other.kind()) {
        return matches!(other.kind(), "ConfigMap" | "Secret") || guess == other.kind();
    }
    // `externalClusterName` may well be a local name that only happens to be a Cluster's too.
    guess.len() <= other.kind().len() && domain(other.group()) == domain(inventory.object(from).group())
}
