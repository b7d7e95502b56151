//! `cargo bench`: the table of docs/performance.md. `cargo bench -- NAME...` runs only those parts of it.

mod commands;
#[path = "../support/desktop.rs"]
#[allow(dead_code, reason = "shared with the tests of the real window, which use the rest")]
mod desktop;
mod growth;
mod window;
mod workload;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use workload::Workloads;

type Part = fn(&Workloads);

const PARTS: [(&str, Part); 11] = [
    ("render", commands::render),
    ("flux", commands::flux),
    ("check", commands::check),
    ("overlays", commands::overlays),
    ("plan", commands::plan),
    ("growth", growth::measure),
    ("window", window::large_target),
    ("edits", window::edits),
    ("shared-base", window::shared_base),
    ("long-file", window::long_file),
    ("repository", window::repository),
];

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

fn main() -> ExitCode {
    let names = PARTS.map(|(name, _)| name);
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("no part is named `{unknown}`; the parts are: {}", names.join(", "));
        return ExitCode::from(2);
    }
    let workloads = Workloads::new();
    let mut status = ExitCode::SUCCESS;
    println!("| Work | Target | Measured | |\n| --- | --- | --- | --- |");
    for (name, part) in PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        // A missing peer or display spoils only its own rows.
        if std::panic::catch_unwind(|| part(&workloads)).is_err() {
            eprintln!("the part `{name}` could not be measured");
            status = ExitCode::FAILURE;
        }
    }
    status
}
