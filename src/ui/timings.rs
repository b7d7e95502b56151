//! With `KUBELOUPE_TIMINGS` set, the window says on standard error what took how long. The benchmark reads this.

use std::io::Write;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

static IS_ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os("KUBELOUPE_TIMINGS").is_some());

pub fn measure<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    report(name, start.elapsed());
    result
}

pub fn mark(name: &str) {
    report(name, Duration::ZERO);
}

/// The name, when it ended and how long it took, in microseconds.
fn report(name: &str, duration: Duration) {
    if *IS_ON {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        _ = std::io::stderr().write_all(format!("{name} {} {}\n", now.as_micros(), duration.as_micros()).as_bytes());
    }
}
