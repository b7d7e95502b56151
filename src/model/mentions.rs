//! Which objects hold a reference with a given name, whether or not it resolves.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::discover::{Inventory, ObjectIndex};

/// The index is shared by a run of edits; the few objects that they touched are looked at directly.
#[derive(Clone, Debug)]
pub struct Mentions {
    by_name: Arc<FxHashMap<SmolStr, Vec<ObjectIndex>>>,
    edited: BTreeSet<ObjectIndex>,
}

impl Mentions {
    pub fn new(inventory: &Inventory) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for index in inventory.indexes() {
            for site in inventory.sites(index).references() {
                by_name.entry(site.value.clone()).or_default().push(index);
            }
        }
        Self { by_name: Arc::new(by_name), edited: BTreeSet::new() }
    }

    pub fn amended(&self, edited: &[ObjectIndex]) -> Self {
        Self { by_name: self.by_name.clone(), edited: self.edited.iter().chain(edited).copied().collect() }
    }

    pub fn of(&self, names: &FxHashSet<&str>, inventory: &Inventory) -> Vec<ObjectIndex> {
        let indexed = names.iter().filter_map(|&name| self.by_name.get(name)).flatten();
        let still_does =
            |index: &ObjectIndex| inventory.sites(*index).references().any(|site| names.contains(&*site.value));
        indexed.chain(&self.edited).copied().filter(still_does).collect()
    }
}
