//! Notices when a git revision comes to name another commit, as `HEAD` does after a commit.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use egui::Context;

use crate::host::{commit_of, spawn_low_priority};

const INTERVAL: Duration = Duration::from_secs(2);

/// Asks git only while the plan is shown, and ends when it is dropped.
pub struct RevisionWatch {
    pub revision: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    has_moved: AtomicBool,
    last_frame: AtomicU64,
}

impl RevisionWatch {
    pub fn start(ctx: &Context, folder: PathBuf, revision: &str) -> Self {
        let watch = Self { revision: revision.to_owned(), shared: Arc::default() };
        let (ctx, revision, shared) = (ctx.clone(), revision.to_owned(), Arc::downgrade(&watch.shared));
        spawn_low_priority(move || {
            let mut known = commit_of(&folder, &revision).ok();
            loop {
                std::thread::sleep(INTERVAL);
                let Some(shared) = shared.upgrade() else { return };
                if shared.last_frame.load(Ordering::Relaxed) + 1 < ctx.cumulative_frame_nr() {
                    continue;
                }
                let commit = commit_of(&folder, &revision).ok();
                if commit != known {
                    known = commit;
                    shared.has_moved.store(true, Ordering::Relaxed);
                    ctx.request_repaint();
                }
            }
        });
        watch
    }

    /// Since the last call. Call it in each frame that shows the plan.
    pub fn has_moved(&self, frame: u64) -> bool {
        self.shared.last_frame.store(frame, Ordering::Relaxed);
        self.shared.has_moved.swap(false, Ordering::Relaxed)
    }
}
