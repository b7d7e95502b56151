//! The ways in which Argo CD lays one tree over another.

use rustc_hash::FxHashMap;

use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// Maps merge, and all else replaces.
    Replace,
    /// A merge patch: null deletes, and `$patch` replaces or deletes a map.
    Patch,
    /// What is empty in the upper tree counts as absent.
    Fill,
}

pub fn merge(lower: &mut Node, upper: &Node, how: Merge) {
    let replaces = how == Merge::Patch && upper.text_of("$patch") == Some("replace");
    if upper.as_map().is_none() {
        *lower = upper.clone();
        return;
    }
    if replaces || lower.as_map().is_none() {
        *lower = Node::empty_map().with_span(upper.span);
    }
    let Some(map) = lower.as_map_mut() else { return };
    let positions: FxHashMap<_, _> =
        map.entries.iter().zip(0..).map(|(entry, at)| (entry.key.text.clone(), at)).collect();
    let mut kept = vec![true; map.entries.len()];
    for entry in upper.entries() {
        let is_skipped = match how {
            Merge::Replace => false,
            Merge::Patch => entry.key.text == "$patch",
            Merge::Fill => is_empty(&entry.value),
        };
        let deletes = how == Merge::Patch && (entry.value.is_null() || entry.value.text_of("$patch") == Some("delete"));
        match positions.get(&entry.key.text) {
            _ if is_skipped => {}
            Some(&position) if deletes => kept[position] = false,
            Some(&position) => merge(&mut map.entries[position].value, &entry.value, how),
            None if deletes => {}
            None => map.entries.push(entry.clone()),
        }
    }
    let mut kept = kept.into_iter();
    map.entries.retain(|_| kept.next().unwrap_or(true));
}

/// Whether Go would decode this to a zero value.
pub fn is_empty(node: &Node) -> bool {
    match node.as_scalar() {
        Some(_) => node.text().is_none_or(str::is_empty) || node.as_bool() == Some(false),
        None => node.items().is_empty() && node.entries().iter().all(|entry| is_empty(&entry.value)),
    }
}
