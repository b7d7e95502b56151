//! Results that depend on one tree alone, worked out once however many targets share that tree.

use std::sync::{Arc, PoisonError, RwLock, Weak};

use rustc_hash::FxHashMap;

use super::{Map, Node, Value};

/// Keyed by the tree's address. The weak pointer keeps that address from being reused or written through.
#[derive(Debug)]
pub struct ByTree<T>(RwLock<FxHashMap<usize, (Weak<Map>, T)>>);

impl<T> Default for ByTree<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T: Clone> ByTree<T> {
    pub fn get(&self, root: &Node, work: impl FnOnce() -> T) -> T {
        let Value::Map(map) = &root.value else { return work() };
        let address = Arc::as_ptr(map).addr();
        if let Some((_, known)) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&address) {
            return known.clone();
        }
        let fresh = (Arc::downgrade(map), work());
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(address).or_insert(fresh).1.clone()
    }

    /// Frees the results for trees that are gone.
    pub fn drop_unused(&self) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).retain(|_, (tree, _)| tree.strong_count() > 0);
    }
}
