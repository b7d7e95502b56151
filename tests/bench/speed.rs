//! `cargo bench`: the table of docs/performance.md. `cargo bench -- commands` or `-- window` runs one half.

mod commands;
#[path = "../support/desktop.rs"]
#[allow(dead_code, reason = "shared with the tests of the real window, which use the rest")]
mod desktop;
mod window;
mod workload;

use std::path::PathBuf;
use std::time::Duration;

/// `KUBELOUPE_BIN` points the benchmark at another build.
fn binary() -> PathBuf {
    std::env::var_os("KUBELOUPE_BIN").map_or_else(|| env!("CARGO_BIN_EXE_kubeloupe").into(), PathBuf::from)
}

fn row(what: &str, target: &str, measured: &str, is_met: bool) {
    println!("| {what} | {target} | {measured} | {} |", if is_met { "met" } else { "**not met**" });
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

fn percentile(mut samples: Vec<Duration>, percent: usize) -> f64 {
    assert!(!samples.is_empty(), "nothing was measured");
    samples.sort();
    milliseconds(samples[(samples.len() * percent).div_ceil(100) - 1])
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (small, large) = (folder.path().join("1000"), folder.path().join("10000"));
    let manifests = workload::write(1000, &small);
    workload::write(10_000, &large);
    let is_wanted = |half: &str| std::env::args().skip(1).all(|argument| argument.starts_with('-') || argument == half);
    println!("| On the workload | Target | Measured | |\n| --- | --- | --- | --- |");
    if is_wanted("commands") {
        commands::measure(&small, &large, &manifests);
    }
    if is_wanted("window") {
        window::measure(&large);
    }
}
