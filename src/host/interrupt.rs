//! Makes Ctrl+C wait for a write that is under way, which would otherwise leave its temporary files behind.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, PoisonError, RwLock, RwLockReadGuard};

/// What shells report for a program that Ctrl+C ended.
const EXIT_STATUS: i32 = 130;

static WRITES: RwLock<()> = RwLock::new(());
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// While the guard lives, Ctrl+C and a request to terminate wait. A thread must not hold two.
pub fn defer() -> RwLockReadGuard<'static, ()> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // This fails where a signal is ignored, as under nohup, and then it should stay ignored.
        _ = ctrlc::try_set_handler(|| {
            IS_REQUESTED.store(true, Ordering::Relaxed);
            let _no_write = WRITES.write();
            std::process::exit(EXIT_STATUS);
        });
    });
    WRITES.read().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the program ends as soon as the guards are gone.
pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}
