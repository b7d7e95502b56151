//! Texts compiled once for the life of the process, since many objects share few patterns and rules.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// Typing in a CRD makes a new text with each key, so the memory is cleared now and then.
const MOST_ENTRIES: usize = 10_000;

pub struct CompileCache<T> {
    compile: fn(&str) -> T,
    compiled: LazyLock<RwLock<FxHashMap<String, Arc<T>>>>,
}

impl<T> CompileCache<T> {
    pub const fn new(compile: fn(&str) -> T) -> Self {
        Self { compile, compiled: LazyLock::new(RwLock::default) }
    }

    pub fn get(&self, text: &str) -> Arc<T> {
        if let Some(known) = self.compiled.read().unwrap_or_else(PoisonError::into_inner).get(text) {
            return known.clone();
        }
        let fresh = Arc::new((self.compile)(text));
        let mut compiled = self.compiled.write().unwrap_or_else(PoisonError::into_inner);
        if compiled.len() >= MOST_ENTRIES {
            compiled.clear();
        }
        compiled.insert(text.into(), fresh.clone());
        fresh
    }
}
