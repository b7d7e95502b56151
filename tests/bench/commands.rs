//! The commands beside their peers, by the median wall-clock time of whole processes. Needs kustomize, yq and GNU time.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use crate::workload::REGISTRY;
use crate::{binary, percentile, row};

fn run(command: &mut Command) -> Output {
    let output =
        command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(!output.stdout.is_empty(), "{command:?} printed nothing: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// In milliseconds, after one run that warms the file cache and gives the output.
fn time(command: &mut Command, runs: usize) -> (f64, Vec<u8>) {
    let output = run(command).stdout;
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let once = |_| {
        let start = Instant::now();
        command.status().unwrap();
        start.elapsed()
    };
    (percentile((0..runs).map(once).collect(), 50), output)
}

fn ours(verb: &str, root: &Path) -> (f64, Vec<u8>) {
    time(Command::new(binary()).arg(verb).arg(root.join("overlay")), 11)
}

pub fn measure(small: &Path, large: &Path, manifests: &[String]) {
    let (render, output) = ours("render", small);
    let (kustomize, expected) = time(Command::new("kustomize").arg("build").arg(small.join("overlay")), 3);
    assert!(output == expected, "our output differs from kustomize's");
    let measured = format!("{:.0} times: {render:.0} ms against {kustomize:.0} ms", kustomize / render);
    row(
        "`render` of the overlay, 1,000 objects, against kustomize, same bytes",
        "100 times faster",
        &measured,
        kustomize / render >= 100.0,
    );

    let (old, new, base) = (format!("{REGISTRY}/proxy:2.3.1"), format!("{REGISTRY}/proxy:2.4.0"), small.join("base"));
    let rule = format!("{REGISTRY}/proxy=:2.4.0");
    let (retag, ours_retagged) =
        time(Command::new(binary()).args(["render", "--image", &rule]).args(manifests).current_dir(&base), 11);
    let expression = format!(r#"(.. | select(has("image")).image | select(. == "{old}")) = "{new}""#);
    let (yq, theirs_retagged) = time(Command::new("yq").arg(expression).args(manifests).current_dir(&base), 5);
    let hits = |output: &[u8]| String::from_utf8_lossy(output).matches(&new).count();
    assert_eq!(hits(&ours_retagged), hits(&theirs_retagged));
    let measured = format!("{:.1} times: {retag:.0} ms against {yq:.0} ms", yq / retag);
    row(
        "`render --image` on the plain files, 1,000 objects, against one yq process",
        "5 times faster",
        &measured,
        yq / retag >= 5.0,
    );

    let (check, render_large, check_large) = (ours("check", small).0, ours("render", large).0, ours("check", large).0);
    for (verb, small, large) in [("render", render, render_large), ("check", check, check_large)] {
        let measured = format!("{:.1} times: {large:.0} ms against {small:.0} ms", large / small);
        row(&format!("`{verb}`, 10,000 objects against 1,000"), "at most 12 times", &measured, large / small <= 12.0);
    }
    let ratios = [check / render, check_large / render_large];
    let measured = format!("{:.1} times at 1,000, {:.1} at 10,000", ratios[0], ratios[1]);
    row(
        "`check` of the overlay against `render`",
        "at most 3 times",
        &measured,
        ratios.iter().all(|&ratio| ratio <= 3.0),
    );

    let timed = run(Command::new("time").args(["-f", "%M"]).arg(binary()).arg("check").arg(large.join("overlay")));
    let kilobytes: f64 = String::from_utf8_lossy(&timed.stderr).lines().last().unwrap().parse().unwrap();
    let megabytes = kilobytes * 1.024e-3;
    row("Peak memory of `check`, 10,000 objects", "250 MB", &format!("{megabytes:.0} MB"), megabytes <= 250.0);
}
