//! Names for the states of a set of files, so that a cache can ask what changed between two of them.

use std::sync::atomic::{AtomicU64, Ordering};

/// No two states share one, even across workspaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

/// A [`Revision`] that several threads may move forward.
#[derive(Debug)]
pub struct SharedRevision(AtomicU64);

impl Revision {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Default for Revision {
    fn default() -> Self {
        Self::new()
    }
}

impl SharedRevision {
    pub fn new(revision: Revision) -> Self {
        Self(revision.0.into())
    }

    pub fn get(&self) -> Revision {
        Revision(self.0.load(Ordering::Relaxed))
    }

    pub fn set(&self, revision: Revision) {
        self.0.store(revision.0, Ordering::Relaxed);
    }
}
