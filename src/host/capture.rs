//! Runs a program to its end, within limits of time and output.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::render_cache::Outcome;
use crate::source::{ReadError, limits, printable};
use crate::tools::ProgramError;

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(super) fn capture(command: &mut Command, time_limit: Duration) -> Result<Vec<u8>, ProgramError> {
    finish(command, time_limit)?.map_err(ProgramError::Failed)
}

/// The outer error says that the program did not come to an end of its own.
pub(super) fn finish(command: &mut Command, time_limit: Duration) -> Result<Outcome, ProgramError> {
    finish_unless(command, time_limit, || false)
}

/// Output goes to nameless files: unlike pipes, they cannot fill up or be held open by a grandchild.
pub(super) fn finish_unless(
    command: &mut Command,
    time_limit: Duration,
    must_stop: impl Fn() -> bool,
) -> Result<Outcome, ProgramError> {
    let failed = |error: io::Error| ProgramError::Failed(error.to_string());
    let (stdout, stderr) = (tempfile::tempfile().map_err(failed)?, tempfile::tempfile().map_err(failed)?);
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone().map_err(failed)?)
        .stderr(stderr.try_clone().map_err(failed)?);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ProgramError::NotInstalled,
        _ => failed(error),
    })?;
    let is_too_large =
        || [&stdout, &stderr].iter().any(|file| file.metadata().is_ok_and(|facts| facts.len() > limits::FILE_BYTES));
    let status = wait(&mut child, time_limit, || is_too_large() || must_stop()).map_err(failed)?;
    match status {
        _ if is_too_large() => Err(unreadable(ReadError::TooLarge)),
        None => Err(ProgramError::Failed(format!("it was stopped at the time limit of {} s", time_limit.as_secs()))),
        Some(status) if status.success() => contents(&stdout).map(Ok).map_err(failed),
        Some(status) if status.code().is_none() => Err(ProgramError::Failed(status.to_string())),
        Some(status) => {
            let said = contents(&stderr).map_err(failed)?;
            let said = printable(String::from_utf8_lossy(&said).trim()).into_owned();
            Ok(Err(if said.is_empty() { status.to_string() } else { said }))
        }
    }
}

/// None if the program had to be stopped.
fn wait(child: &mut Child, time_limit: Duration, must_stop: impl Fn() -> bool) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < time_limit && !must_stop() {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn contents(mut file: &std::fs::File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn unreadable(error: ReadError) -> ProgramError {
    ProgramError::Failed(format!("its output cannot be read: {error}"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, time_limit: Duration) -> Result<Vec<u8>, ProgramError> {
        capture(Command::new("sh").args(["-c", script]), time_limit)
    }

    #[test]
    fn each_way_to_end_is_told_apart() {
        assert_eq!(shell("echo out; echo noise >&2", TIME_LIMIT).unwrap(), b"out\n");
        assert_eq!(shell("echo out; echo why >&2; exit 1", TIME_LIMIT), Err(ProgramError::Failed("why".into())));
        assert_eq!(
            capture(&mut Command::new("kubeloupe-no-such-program"), TIME_LIMIT),
            Err(ProgramError::NotInstalled)
        );
        assert!(
            matches!(shell("exec sleep 60", Duration::ZERO), Err(ProgramError::Failed(why)) if why.contains("time limit"))
        );
    }
}
