//! The real window, driven by xdotool and timed by its own reports.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::desktop::{Desktop, Timing, now};
use crate::{binary, milliseconds, percentile, row, workload};

const QUIET: Duration = Duration::from_millis(350);
const LONG_QUIET: Duration = Duration::from_secs(2);
const KEYSTROKES: usize = 100;

/// With all that it reported on the way.
fn open(path: &Path) -> (Desktop, Vec<Timing>) {
    let desktop = Desktop::open(binary(), &[path.as_os_str()]);
    let timings = desktop.settle(LONG_QUIET * 2);
    desktop.focus();
    desktop.settle(LONG_QUIET);
    (desktop, timings)
}

fn first<'a>(timings: &'a [Timing], name: &str) -> &'a Timing {
    timings.iter().find(|timing| timing.name == name).unwrap_or_else(|| panic!("no `{name}` in {timings:?}"))
}

fn frames(timings: Vec<Timing>) -> Vec<Duration> {
    timings.into_iter().filter(|timing| timing.name == "frame").map(|timing| timing.duration).collect()
}

fn press(desktop: &Desktop, keys: &str) -> Vec<Timing> {
    desktop.xdotool(&["key", keys]);
    desktop.settle(QUIET)
}

/// A number from a line of a file under `/proc`.
fn process_figure(desktop: &Desktop, file: &str, read: impl Fn(&str) -> Option<f64>) -> f64 {
    read(&fs::read_to_string(format!("/proc/{}/{file}", desktop.window.0.id())).unwrap()).unwrap()
}

fn at_most(what: &str, limit: f64, measured: f64) {
    row(what, &format!("{limit} ms"), &format!("{measured:.1} ms"), measured <= limit);
}

pub fn measure(large: &Path) {
    let (desktop, start) = open(&large.join("overlay"));
    at_most(
        "Start to first frame, while 10,000 objects load",
        400.0,
        milliseconds(first(&start, "frame").end - desktop.started),
    );
    idle(&desktop);
    typing(&desktop, milliseconds(first(&start, "built").end - first(&start, "opened").end));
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
    drop(desktop);
    typing_in_a_long_file(large);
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
    let keystroke = |count: usize| {
        let timings = press(desktop, if count.is_multiple_of(2) { "x" } else { "BackSpace" });
        first(&timings, "built").end - first(&timings, "typed").end + first(&timings, "preview").duration
    };
    let slow = percentile((0..KEYSTROKES).map(keystroke).collect(), 95);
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
        desktop.settle(QUIET);
        shown - start
    };
    at_most(
        "Save on disk to the frame that shows it, 95th percentile",
        150.0,
        percentile((0..20).map(save).collect(), 95),
    );
}

fn scrolling(desktop: &Desktop) {
    desktop.xdotool(&["mousemove", "150", "44", "click", "1", "sleep", "1", "mousemove", "200", "500"]);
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
        let glimpse = desktop.wait_for("glimpse");
        let shown = desktop.wait_for("preview").end;
        desktop.wait_for("built");
        desktop.settle(QUIET);
        shown - (glimpse.end - glimpse.duration)
    };
    let what = "Keystroke in a rule that touches every object to the visible preview, 95th percentile";
    at_most(what, 50.0, percentile((0..20).map(keystroke).collect(), 95));
}

fn typing_in_a_long_file(large: &Path) {
    let path = large.with_file_name("long/all.yaml");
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
