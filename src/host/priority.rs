//! On a machine with few cores, a build must not take the processor from the frame that is being drawn.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Makes `work` run beside the shared pool, in which it would wait behind a whole build.
///
/// Call it from the window's thread, whose priority the work then has.
pub fn ahead_of_builds<T: Send>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).build().ok());
    let pool = POOL.as_ref();
    move || match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// Starts a thread that gives way to the window's.
pub fn spawn_low_priority<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> std::thread::JoinHandle<T> {
    std::thread::spawn(|| {
        lower_priority();
        work()
    })
}

/// Has no effect once rayon's threads have started.
pub fn start_low_priority_pool() {
    _ = ThreadPoolBuilder::new().start_handler(|_| lower_priority()).build_global();
}

/// Only on Linux is niceness a thread's own. The schedulers of macOS and Windows favour the window by themselves.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}
