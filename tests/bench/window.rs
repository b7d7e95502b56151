//! The real window, driven by xdotool and timed by its own reports.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::desktop::{Desktop, Timing, now};
use crate::workload::{self, Shape, Workloads};
use crate::{binary, milliseconds, percentile, row};

const QUIET: Duration = Duration::from_millis(350);
const BRIEF_QUIET: Duration = Duration::from_millis(100);
const LONG_QUIET: Duration = Duration::from_secs(1);
const KEYSTROKES: usize = 40;
/// For those that build a target again.
const FEW_KEYSTROKES: usize = 6;

/// With all that it reported on the way.
fn open(path: &Path) -> (Desktop, Vec<Timing>) {
    let desktop = Desktop::open(binary(), &[path.as_os_str()]);
    let mut timings = until(&desktop, "built");
    timings.extend(until(&desktop, "frame"));
    timings.extend(desktop.settle(LONG_QUIET));
    desktop.focus();
    desktop.settle(QUIET);
    (desktop, timings)
}

/// All that the window reports, up to the first of this name.
fn until(desktop: &Desktop, name: &str) -> Vec<Timing> {
    let mut timings = Vec::new();
    while timings.last().is_none_or(|last: &Timing| last.name != name) {
        let next = desktop.timings.recv_timeout(Duration::from_secs(20));
        timings.push(next.unwrap_or_else(|_| panic!("the window never reported `{name}`")));
    }
    timings
}

fn cold_build(start: &[Timing]) -> f64 {
    milliseconds(first(start, "built").end - first(start, "opened").end)
}

/// Both leave out the wait for the next frame.
struct Keystroke {
    to_preview: Duration,
    to_findings: Duration,
}

/// Types a letter and deletes it again, `count` keys in all.
fn keystrokes(desktop: &Desktop, count: usize) -> Vec<Keystroke> {
    let keystroke = |number: usize| {
        desktop.xdotool(&["key", if number.is_multiple_of(2) { "x" } else { "BackSpace" }]);
        let typed = desktop.wait_for("typed").end;
        let mut timings = until(desktop, "built");
        timings.extend(until(desktop, "frame"));
        timings.extend(desktop.settle(BRIEF_QUIET));
        let built = first(&timings, "built").end;
        let ready = timings.iter().find(|timing| timing.name == "early").map_or(built, |early| early.end.min(built));
        let previews: Vec<_> = timings.iter().filter(|it| it.name == "preview").map(|it| it.duration).collect();
        let [earliest, last] = [previews.first(), previews.last()].map(|preview| preview.copied().unwrap_or_default());
        Keystroke { to_preview: ready - typed + earliest, to_findings: built - typed + last }
    };
    (0..count).map(keystroke).collect()
}

/// Opens `file` of the workspace at `root`, with the cursor after the first `text` in it.
fn go_to(desktop: &Desktop, root: &Path, file: &str, text: &str) {
    let content = fs::read_to_string(root.join(file)).unwrap();
    let before = &content[..content.find(text).unwrap() + text.len()];
    let place = format!("{}:{}", before.lines().count(), before.lines().last().unwrap().len() + 1);
    for (keys, typed) in [("ctrl+k", file), ("ctrl+g", &place)] {
        press(desktop, keys);
        send(desktop, &["type", "--delay", "2", typed]);
        press(desktop, "Return");
    }
}

fn first<'a>(timings: &'a [Timing], name: &str) -> &'a Timing {
    timings.iter().find(|timing| timing.name == name).unwrap_or_else(|| panic!("no `{name}` in {timings:?}"))
}

fn frames(timings: Vec<Timing>) -> Vec<Duration> {
    timings.into_iter().filter(|timing| timing.name == "frame").map(|timing| timing.duration).collect()
}

fn press(desktop: &Desktop, keys: &str) {
    send(desktop, &["key", keys]);
}

/// Returns once the window has drawn the input and come to rest.
fn send(desktop: &Desktop, input: &[&str]) {
    desktop.xdotool(input);
    desktop.wait_for("frame");
    desktop.settle(QUIET);
}

/// A number from a line of a file under `/proc`.
fn process_figure(desktop: &Desktop, file: &str, read: impl Fn(&str) -> Option<f64>) -> f64 {
    read(&fs::read_to_string(format!("/proc/{}/{file}", desktop.window.0.id())).unwrap()).unwrap()
}

fn at_most(what: &str, limit: f64, measured: f64) {
    row(what, &format!("{limit} ms"), &format!("{measured:.1} ms"), measured <= limit);
}

pub fn large_target(workloads: &Workloads) {
    let large = &workloads.get(10_000, Shape::Overlay);
    let (desktop, start) = open(&large.join("overlay"));
    at_most(
        "Start to first frame, while 10,000 objects load",
        400.0,
        milliseconds(first(&start, "frame").end - desktop.started),
    );
    idle(&desktop);
    typing(&desktop, cold_build(&start));
    saving(&desktop, large);
    scrolling(&desktop);
    typing_a_rule(&desktop);
    let peak = |status: &str| {
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
    };
    let megabytes = process_figure(&desktop, "status", peak) * 1.024e-3;
    row(
        "Peak memory of the window through all of the above",
        "450 MB",
        &format!("{megabytes:.0} MB"),
        megabytes <= 450.0,
    );
}

/// Edits that other objects may depend on, and that in fact reach only one.
pub fn edits(workloads: &Workloads) {
    let root = workloads.get(10_000, Shape::Overlay);
    let (desktop, start) = open(&root);
    let cold = cold_build(&start);
    for (what, file, text) in [
        ("a kustomization", "overlay/kustomization.yaml", "newTag: 2.0.7"),
        ("a patch", "overlay/environment.yaml", "key: REGION"),
        ("a name", "base/billing-0001/service.yaml", "name: billing-0001"),
    ] {
        go_to(&desktop, &root, file, text);
        let keys = keystrokes(&desktop, FEW_KEYSTROKES);
        let preview = percentile(keys.iter().map(|key| key.to_preview).collect(), 50);
        let findings = percentile(keys.iter().map(|key| key.to_findings).collect(), 50);
        row(
            &format!("Keystroke in {what}, 10,000 objects, to preview and to findings"),
            "50 ms, and 1/10 of a cold build",
            &format!("{preview:.1} ms; {findings:.0} ms, 1/{:.1} of {cold:.0} ms", cold / findings),
            preview <= 50.0 && findings * 10.0 <= cold,
        );
    }
}

pub fn shared_base(workloads: &Workloads) {
    let root = workloads.get(1000, Shape::Overlays(100));
    let (desktop, _) = open(&root);
    go_to(&desktop, &root, "base/billing-0001/workload.yaml", "billing-0001:1.1.0");
    let previews = keystrokes(&desktop, KEYSTROKES / 2).into_iter().map(|key| key.to_preview).collect();
    let what = "Keystroke in a base shared by 100 overlays to the visible preview, 95th percentile";
    at_most(what, 16.0, percentile(previews, 95));
}

/// `KUBELOUPE_BENCH_REPOSITORY` names a clone to open. It is only read.
pub fn repository(_: &Workloads) {
    let Some(path) = std::env::var_os("KUBELOUPE_BENCH_REPOSITORY") else {
        return eprintln!("the part `repository` is left out, since KUBELOUPE_BENCH_REPOSITORY names none");
    };
    let (desktop, start) = open(path.as_ref());
    let rows = start.iter().find(|timing| matches!(timing.name.as_str(), "partial" | "built")).unwrap();
    let [rows, complete] = [rows, first(&start, "built")].map(|timing| milliseconds(timing.end - desktop.started));
    let measured = format!("{rows:.0} ms and {complete:.0} ms");
    let is_met = rows <= 500.0 && complete <= 3000.0;
    row("Open a large repository, to first rows and to complete", "500 ms and 3000 ms", &measured, is_met);
}

fn idle(desktop: &Desktop) {
    let ticks =
        |stat: &str| stat.rsplit(") ").next()?.split(' ').skip(11).take(2).map(|field| field.parse::<f64>().ok()).sum();
    let before = process_figure(desktop, "stat", ticks);
    let repaints = frames(desktop.settle(Duration::from_secs(5))).len();
    let used = (process_figure(desktop, "stat", ticks) - before) * 10.0;
    row(
        "Idle for 5 s",
        "no repaints, no CPU",
        &format!("{repaints} repaints, {used} ms of CPU"),
        repaints == 0 && used == 0.0,
    );
}

/// The window opens with the cursor at the start of an image.
fn typing(desktop: &Desktop, cold: f64) {
    press(desktop, "F6");
    let slow = percentile(keystrokes(desktop, KEYSTROKES).into_iter().map(|key| key.to_findings).collect(), 95);
    let measured = format!("{slow:.1} ms, 1/{:.0} of {cold:.0} ms", cold / slow);
    let what = "Keystroke in a source file to preview and findings, 10,000 objects, 95th percentile";
    row(what, "16 ms, and 1/30 of a cold build", &measured, slow <= 16.0 && slow * 30.0 <= cold);
}

fn saving(desktop: &Desktop, large: &Path) {
    let path = large.join("base/billing-0001/workload.yaml");
    let text = fs::read_to_string(&path).unwrap();
    let save = |count: usize| {
        let start = now();
        fs::write(path.with_extension("tmp"), text.replace("replicas: 2", &format!("replicas: {}", count + 3)))
            .unwrap();
        fs::rename(path.with_extension("tmp"), &path).unwrap();
        desktop.wait_for("built");
        let shown = desktop.wait_for("frame").end;
        desktop.settle(BRIEF_QUIET);
        shown - start
    };
    at_most(
        "Save on disk to the frame that shows it, 95th percentile",
        150.0,
        percentile((0..20).map(save).collect(), 95),
    );
}

fn scrolling(desktop: &Desktop) {
    desktop.xdotool(&["mousemove", "183", "44", "click", "1", "sleep", "1", "mousemove", "200", "500"]);
    desktop.settle(LONG_QUIET);
    desktop.xdotool(&["click", "--repeat", "100", "--delay", "40", "5"]);
    at_most(
        "Our time per frame, scrolling 10,000 objects, 95th percentile",
        8.0,
        percentile(frames(desktop.settle(LONG_QUIET)), 95),
    );
}

/// A name prefix touches every object and every reference.
fn typing_a_rule(desktop: &Desktop) {
    press(desktop, "ctrl+k");
    desktop.xdotool(&["type", "add a name prefix"]);
    desktop.settle(QUIET);
    press(desktop, "Return");
    desktop.settle(LONG_QUIET);
    let keystroke = |_| {
        desktop.xdotool(&["key", "a"]);
        let partial_preview = desktop.wait_for("partial_preview");
        let shown = desktop.wait_for("preview").end;
        desktop.wait_for("built");
        desktop.settle(QUIET);
        shown - (partial_preview.end - partial_preview.duration)
    };
    let what = "Keystroke in a rule that touches every object to the visible preview, at the worst";
    at_most(what, 50.0, percentile((0..FEW_KEYSTROKES).map(keystroke).collect(), 100));
}

pub fn long_file(workloads: &Workloads) {
    let path = workloads.folder("long").join("all.yaml");
    workload::put(&path, &workload::one_file(50_000));
    let (desktop, _) = open(&path);
    press(&desktop, "F6");
    desktop.xdotool(&["type", "--delay", "150", &"x".repeat(KEYSTROKES)]);
    at_most(
        "Our time per frame, typing in a 50,000-line file, 95th percentile",
        8.0,
        percentile(frames(desktop.settle(LONG_QUIET)), 95),
    );
    wrapped_and_folded(&desktop);
}

/// Nothing differs in this file, so the preview has to be asked for.
fn wrapped_and_folded(desktop: &Desktop) {
    for keys in ["ctrl+backslash", "alt+z", "ctrl+k"] {
        press(desktop, keys);
    }
    desktop.xdotool(&["type", "fold all blocks"]);
    desktop.settle(QUIET);
    press(desktop, "Return");
    desktop.xdotool(&["key", "ctrl+Home", "Down", "Down", "End"]);
    desktop.xdotool(&["type", " #"]);
    desktop.settle(LONG_QUIET);
    desktop.xdotool(&["type", "--delay", "150", &"x".repeat(KEYSTROKES)]);
    let typing = percentile(frames(desktop.settle(LONG_QUIET)), 95);
    at_most("The same beside its preview, wrapped and with every block folded", 8.0, typing);
    desktop.xdotool(&["mousemove", "700", "300", "click", "--repeat", "100", "--delay", "40", "5"]);
    at_most(
        "Our time per frame, scrolling that file, 95th percentile",
        8.0,
        percentile(frames(desktop.settle(LONG_QUIET)), 95),
    );
}
