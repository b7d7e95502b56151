//! Fields that are references only if an object of the right name and kind turns out to be there.
//!
//! `queue: research` says too little by itself. Beside a Queue called `research`, of the same project, it says enough.

use super::Site;
use super::evidence::Evidence;
use super::field::{Field, is_name};
use super::guess_reference::is_being_defined;
use super::meaning::{ReferenceRule, ReferentKind};
use super::words::{capitalized, has_any, singular_words, strip_last};

pub(super) const CONFIRMED: Evidence = Evidence::likely("the name of an object here, in a field named after its kind");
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
    let site = |kind: String| field.reference(&ReferenceRule::to(ReferentKind::Guess(kind.into())), CONFIRMED);
    kinds.into_iter().flatten().filter_map(site).collect()
}
