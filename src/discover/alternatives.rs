//! Folders of loose files that define the same object. They are not deployed together, so neither serves the other.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ObjectIndex;
use crate::manifest::Object;

#[derive(Debug, Default)]
pub(super) struct Alternatives {
    folders: IndexSet<&'static Path, FxBuildHasher>,
    folder_of_object: Vec<usize>,
    /// For each folder, the identities that another folder defines too, as ascending numbers.
    contested: Vec<Vec<usize>>,
}

impl Alternatives {
    pub fn among(objects: &[Arc<Object>]) -> Self {
        let mut found = Self::default();
        let mut definers = FxHashMap::<_, Vec<usize>>::default();
        for object in objects {
            let path = object.file().path();
            let folder = found.folders.insert_full(path.parent().unwrap_or(path)).0;
            found.folder_of_object.push(folder);
            if object.tells_alternatives_apart() {
                definers
                    .entry((object.kind(), object.group(), object.namespace(), object.name()))
                    .or_default()
                    .push(folder);
            }
        }
        found.contested.resize(found.folders.len(), Vec::new());
        let contested = definers.values().filter(|folders| folders.iter().any(|&folder| folder != folders[0]));
        for (identity, folders) in contested.enumerate() {
            for &folder in folders {
                found.contested[folder].push(identity);
            }
        }
        found
    }

    pub fn share_a_folder(&self, a: ObjectIndex, b: ObjectIndex) -> bool {
        self.folder_of_object[a.0] == self.folder_of_object[b.0]
    }

    /// A folder is still served by those above it, since a variant often lies inside what it varies.
    pub fn can_serve(&self, provider: ObjectIndex, user: ObjectIndex) -> bool {
        let (provider, user) = (self.folder_of_object[provider.0], self.folder_of_object[user.0]);
        let is_shared = |identity: &usize| self.contested[user].binary_search(identity).is_ok();
        provider == user
            || !self.contested[provider].iter().any(is_shared)
            || self.folders[user].starts_with(self.folders[provider])
    }
}
