//! The commands beside their peers, by the wall-clock time of whole processes. Needs kustomize, flux, yq and GNU time.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use crate::workload::{REGISTRY, Shape, Workloads, flux_kustomization, manifests, put};
use crate::{binary, milliseconds, percentile, row};

fn run(command: &mut Command) -> Output {
    let output =
        command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(!output.stdout.is_empty(), "{command:?} printed nothing: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// The median in milliseconds, after one run that warms the file cache and gives the output.
pub fn time(command: &mut Command, runs: usize) -> (f64, Vec<u8>) {
    let output = run(command).stdout;
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let once = |_| {
        let start = Instant::now();
        command.status().unwrap();
        start.elapsed()
    };
    (percentile((0..runs).map(once).collect(), 50), output)
}

/// For a peer that takes seconds, on files that are in the cache already.
fn time_once(command: &mut Command) -> (f64, Vec<u8>) {
    let start = Instant::now();
    let output = run(command).stdout;
    (milliseconds(start.elapsed()), output)
}

/// `line` is split at its spaces.
pub fn ours(line: &str, folder: &Path) -> Command {
    let mut command = Command::new(binary());
    command.args(line.split(' ')).current_dir(folder);
    command
}

fn faster(what: &str, target: f64, ours: f64, theirs: f64) {
    let measured = format!("{:.1} times: {ours:.0} ms against {theirs:.0} ms", theirs / ours);
    row(what, &format!("{target} times faster"), &measured, theirs / ours >= target);
}

pub fn at_most_times(what: &str, target: f64, large: f64, small: f64) {
    let measured = format!("{:.1} times: {large:.0} ms against {small:.0} ms", large / small);
    row(what, &format!("at most {target} times"), &measured, large / small <= target);
}

fn memory_of_check(what: &str, target: f64, path: &Path) {
    let timed = run(Command::new("time").args(["-f", "%M"]).arg(binary()).arg("check").arg(path));
    let kilobytes: f64 = String::from_utf8_lossy(&timed.stderr).lines().last().unwrap().parse().unwrap();
    let megabytes = kilobytes * 1.024e-3;
    row(what, &format!("{target} MB"), &format!("{megabytes:.0} MB"), megabytes <= target);
}

pub fn render(workloads: &Workloads) {
    let root = workloads.get(1000, Shape::Overlay);
    let (render, output) = time(&mut ours("render overlay", &root), 21);
    let (kustomize, expected) = time_once(Command::new("kustomize").arg("build").arg(root.join("overlay")));
    assert!(output == expected, "our output differs from kustomize's");
    faster("`render` of the overlay, 1,000 objects, against kustomize, same bytes", 200.0, render, kustomize);

    let (old, new, base) = (format!("{REGISTRY}/proxy:2.3.1"), format!("{REGISTRY}/proxy:2.4.0"), root.join("base"));
    let manifests = crate::workload::manifests(1000);
    let (retag, ours_retagged) =
        time(ours(&format!("render --image {REGISTRY}/proxy=:2.4.0"), &base).args(&manifests), 11);
    let expression = format!(r#"(.. | select(has("image")).image | select(. == "{old}")) = "{new}""#);
    let (yq, theirs_retagged) = time(Command::new("yq").arg(expression).args(&manifests).current_dir(&base), 3);
    let hits = |output: &[u8]| String::from_utf8_lossy(output).matches(&new).count();
    assert_eq!(hits(&ours_retagged), hits(&theirs_retagged));
    faster("`render --image` on the plain files, 1,000 objects, against one yq process", 5.0, retag, yq);
}

pub fn flux(workloads: &Workloads) {
    let root = workloads.get(1000, Shape::Flux);
    let (render, output) = time(&mut ours("render . --environment overlay", &root), 11);
    let entry = root.with_file_name("flux-system.yaml");
    put(&entry, &flux_kustomization("flux-system", "./overlay"));
    let line =
        "build ks flux-system --path overlay --dry-run -r --local-sources GitRepository/flux-system/flux-system=.";
    let (flux, expected) =
        time_once(Command::new("flux").args(line.split(' ')).arg("--kustomization-file").arg(entry).current_dir(&root));
    let count = |output: &[u8], text| String::from_utf8_lossy(output).matches(text).count();
    for text in ["\nkind: ", "/proxy:2.4.0"] {
        assert_eq!(count(&output, text), count(&expected, text), "our output differs from flux's");
    }
    faster("`render --environment`, 1,000 objects under Flux, against `flux build ks -r`", 40.0, render, flux);
}

pub fn check(workloads: &Workloads) {
    let [small, large] = [1000, 10_000].map(|objects| workloads.get(objects, Shape::Overlay));
    let [render, check] = ["render", "check"].map(|verb| {
        let line = format!("{verb} overlay");
        let times = [time(&mut ours(&line, &small), 11).0, time(&mut ours(&line, &large), 3).0];
        at_most_times(&format!("`{verb}`, 10,000 objects against 1,000"), 12.0, times[1], times[0]);
        times
    });
    let ratios = [check[0] / render[0], check[1] / render[1]];
    let measured = format!("{:.1} times at 1,000, {:.1} at 10,000", ratios[0], ratios[1]);
    let is_met = ratios.iter().all(|&ratio| ratio <= 3.0);
    row("`check` of the overlay against `render`", "at most 3 times", &measured, is_met);
    memory_of_check("Peak memory of `check`, 10,000 objects", 250.0, &large.join("overlay"));
}

pub fn overlays(workloads: &Workloads) {
    let [one, many] = [1, 100].map(|overlays| workloads.get(1000, Shape::Overlays(overlays)));
    let (of_one, of_many) = (time(&mut ours("check .", &one), 11).0, time(&mut ours("check .", &many), 5).0);
    at_most_times("`check` of 100 overlays of a base of 1,000 objects, against one", 8.0, of_many, of_one);
    memory_of_check("Peak memory of that `check`", 200.0, &many);
}

/// The change is in the base, so it reaches every overlay.
pub fn plan(workloads: &Workloads) {
    let folder = workloads.folder("in-git");
    let copy = Command::new("cp").arg("-r").arg(workloads.get(1000, Shape::Overlays(100))).arg(&folder).status();
    assert!(copy.unwrap().success());
    for line in
        ["init -q", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm first"]
    {
        assert!(Command::new("git").args(line.split(' ')).current_dir(&folder).status().unwrap().success());
    }
    let files = manifests(1000).into_iter().map(|name| folder.join("base").join(name));
    let mut texts = files.map(|file| (std::fs::read_to_string(&file).unwrap(), file));
    let (text, file) = texts.find(|(text, _)| text.contains("proxy:2.3.1")).unwrap();
    std::fs::write(file, text.replacen("proxy:2.3.1", "proxy:2.3.2", 1)).unwrap();
    let (plan, output) = time(&mut ours("plan --from git:HEAD .", &folder), 5);
    assert!(String::from_utf8_lossy(&output).contains("100 of 100 targets affected"));
    let check = time(&mut ours("check .", &folder), 5).0;
    at_most_times("`plan` of a one-line change to the base of 100 overlays, against `check`", 2.5, plan, check);
}
