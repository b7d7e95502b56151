//! The real binary in a real window, on a display of its own. Needs Xvfb and xdotool on PATH.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

/// Only a bound on a hang.
const PATIENCE: Duration = Duration::from_secs(90);

/// A line that the window prints under `KUBELOUPE_TIMINGS`.
#[derive(Clone, Debug)]
pub struct Timing {
    pub name: String,
    /// Since the epoch.
    pub end: Duration,
    pub duration: Duration,
}

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Desktop {
    pub window: Process,
    pub started: Duration,
    pub timings: Receiver<Timing>,
    pub home: tempfile::TempDir,
    display: String,
    _server: Process,
}

pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap()
}

impl Desktop {
    pub fn open(binary: PathBuf, arguments: &[&OsStr]) -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1600x940x24"]);
        let mut server =
            Process(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is not on PATH"));
        let display =
            format!(":{}", BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap());

        let home = tempfile::tempdir().unwrap();
        let mut command = Command::new(binary);
        command.args(arguments).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").stderr(Stdio::piped());
        // Painting in software would take every core, where a graphics card takes none.
        command.env("LP_NUM_THREADS", "0");
        let started = now();
        let mut window =
            Process(command.env("KUBELOUPE_HOME", home.path()).env("KUBELOUPE_TIMINGS", "1").spawn().unwrap());
        let (sender, timings) = mpsc::channel();
        let lines = BufReader::new(window.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.filter_map(|line| parse(&line)).try_for_each(|timing| sender.send(timing)));
        Self { window, started, timings, display, _server: server, home }
    }

    pub fn xdotool(&self, arguments: &[&str]) {
        let status =
            Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).stdout(Stdio::null()).status();
        assert!(status.expect("xdotool is not on PATH").success(), "xdotool {arguments:?}");
    }

    /// There is no window manager to do it.
    pub fn focus(&self) {
        self.xdotool(&["search", "--sync", "--onlyvisible", "--name", "kubeloupe", "windowfocus", "--sync"]);
    }

    /// Passes over all before it.
    pub fn wait_for(&self, name: &str) -> Timing {
        let mut timings = std::iter::from_fn(|| self.timings.recv_timeout(PATIENCE).ok());
        timings.find(|timing| timing.name == name).unwrap_or_else(|| panic!("the window never reported `{name}`"))
    }

    /// All that the window reports until it has been silent for `quiet`.
    pub fn settle(&self, quiet: Duration) -> Vec<Timing> {
        std::iter::from_fn(|| self.timings.recv_timeout(quiet).ok()).collect()
    }
}

fn parse(line: &str) -> Option<Timing> {
    let [name, end, duration] = line.split(' ').collect::<Vec<_>>().try_into().ok()?;
    let micros = |text: &str| text.parse().ok().map(Duration::from_micros);
    Some(Timing { name: name.to_owned(), end: micros(end)?, duration: micros(duration)? })
}
