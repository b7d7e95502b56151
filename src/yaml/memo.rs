//! A cache whose entries hold for as long as the files that they were made from are unchanged.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::{Documents, Reads};
use crate::source::Sources;

type Entries<K, V> = FxHashMap<K, Arc<(V, Reads)>>;

/// The key must hold every input that is not read through [`Documents`].
#[derive(Debug)]
pub struct Memo<K, V>(Mutex<Entries<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// `work` must read only through the documents that it is given. It may use this cache too.
    ///
    /// No thread waits for another, since that could deadlock. Two may do the same work, and both get the first result.
    pub fn get(&self, key: K, documents: &dyn Documents, work: impl FnOnce(&dyn Documents) -> V) -> V {
        if documents.revision().is_none() {
            return work(documents);
        }
        let known = self.entries().get(&key).cloned();
        if let Some(entry) = known.filter(|entry| entry.1.is_current(documents)) {
            documents.depend_on(&entry.1);
            return entry.0.clone();
        }
        let fresh = Arc::new(Reads::of(documents, work));
        let entry = {
            let mut entries = self.entries();
            let slot = entries.entry(key).or_insert_with(|| fresh.clone());
            if !slot.1.is_current(documents) {
                *slot = fresh;
            }
            slot.clone()
        };
        entry.0.clone()
    }

    /// Frees the entries that can never be used again.
    pub fn drop_stale(&self, sources: &dyn Sources) {
        self.entries().retain(|_, entry| entry.1.is_current(sources));
    }

    fn entries(&self) -> MutexGuard<'_, Entries<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
