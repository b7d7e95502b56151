//! Turns candidates into references, where the inventory has the object that they name.

use super::Inventory;
use crate::discover::candidate::CONFIRMED;
use crate::discover::guess_reference::MOST_ITEMS;
use crate::discover::words::{capitalized, domain, singular_words};
use crate::discover::{Confidence, ObjectIndex, Site, Sites, is_built_in};
use crate::manifest::Object;
use crate::yaml::Node;

/// The sites of `from` with the candidates that hold in `inventory`, if that is not what it has already.
pub fn confirmed(inventory: &Inventory, from: ObjectIndex) -> Option<Sites> {
    let sites = inventory.sites(from);
    let mut holding: Vec<_> =
        sites.candidates.iter().filter_map(|candidate| with_confidence(inventory, from, candidate)).collect();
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
fn with_confidence(inventory: &Inventory, from: ObjectIndex, candidate: &Site) -> Option<Site> {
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
pub fn inner_names(object: &Object) -> impl Iterator<Item = &str> {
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
