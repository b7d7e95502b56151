//! Runs a program whose output may hold a credential, so it passes through pipes and never reaches the disk.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// How long a pipe may stay open after the program has ended, held by something that it started.
const PIPE_GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub time: Duration,
    pub bytes: usize,
}

pub(super) struct Output {
    pub ending: Ending,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Exited(ExitStatus),
    TimedOut,
    TooLarge,
}

/// On Windows `Command` adds only `.exe` to a name, while `code` and gcloud's helper are batch files.
pub(super) fn file_names(program: &str, is_windows: bool) -> Vec<String> {
    let may_be_script = is_windows && Path::new(program).extension().is_none();
    let endings: &[&str] = if may_be_script { &["", ".cmd", ".bat"] } else { &[""] };
    endings.iter().map(|ending| format!("{program}{ending}")).collect()
}

/// `input` must be small enough for a pipe's buffer.
pub(super) fn run(command: &mut Command, input: &str, limits: Limits) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    // A program that ends without reading is judged by what it prints.
    _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    let pipes = [Pipe::drain(child.stdout.take(), limits.bytes), Pipe::drain(child.stderr.take(), limits.bytes)];
    let mut ending = wait(&mut child, limits.time)?;
    let ended = Instant::now();
    while ending != Ending::TimedOut && ended.elapsed() < PIPE_GRACE && !pipes.iter().all(|it| it.reader.is_finished())
    {
        std::thread::sleep(POLL_INTERVAL);
    }
    let [stdout, stderr] = pipes.map(Pipe::take);
    if stdout.len() > limits.bytes {
        ending = Ending::TooLarge;
    }
    Ok(Output { ending, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() })
}

fn wait(child: &mut Child, time_limit: Duration) -> io::Result<Ending> {
    let start = Instant::now();
    while start.elapsed() < time_limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Ending::Exited(status));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.kill()?;
    child.wait().map(|_| Ending::TimedOut)
}

struct Pipe {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Pipe {
    /// Closes the pipe once more than `limit` has come, which ends the program.
    fn drain(source: Option<impl Read + Send + 'static>, limit: usize) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let reader = std::thread::spawn(move || {
            let Some(mut source) = source else { return };
            let mut chunk = vec![0; 64 * 1024];
            while let Ok(length @ 1..) = source.read(&mut chunk) {
                let mut bytes = shared.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.extend_from_slice(&chunk[..length]);
                if bytes.len() > limit {
                    break;
                }
            }
        });
        Self { bytes, reader }
    }

    fn take(self) -> Vec<u8> {
        std::mem::take(&mut self.bytes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, time: Duration) -> Output {
        run(Command::new("sh").args(["-c", script]), "in", Limits { time, bytes: 1024 }).unwrap()
    }

    #[test]
    fn each_way_to_end_is_told_apart() {
        let long = Duration::from_secs(60);
        let output = shell("cat; echo why >&2", long);
        assert_eq!((&output.stdout[..], output.stderr.as_str()), (&b"in"[..], "why\n"));
        assert_eq!(shell("exec yes", long).ending, Ending::TooLarge);
        assert_eq!(shell("exec sleep 60", Duration::ZERO).ending, Ending::TimedOut);
    }
}
