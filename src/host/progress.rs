//! How far a load has come, and the way to stop it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct Progress {
    files_read: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Progress {
    pub fn files_read(&self) -> usize {
        self.files_read.load(Relaxed)
    }

    pub(super) fn count_file(&self) {
        self.files_read.fetch_add(1, Relaxed);
    }

    /// From now on every read fails, which ends a load quickly wherever it is.
    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}
