//! Runs the installed kustomize and helm, once the user has allowed it.

use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;

use super::Files;
use super::fetch::Copies;
use super::helm::Helm;
use super::render_cache::Outcome;
use crate::source::{EntryKind, FileId, ReadError, SourceText, Sources, limits, printable};
use crate::tools::{FetchedCopy, Invocation, Program, ProgramError, Programs, Remote, TemplateJob};

pub(super) const TIME_LIMIT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Every file below some inputs, with its size and time of change.
type Stamp = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// What is kept from one snapshot to the next.
#[derive(Default)]
pub(super) struct Outputs {
    /// The last output of each invocation that succeeded. A failure may be the network's, so it is tried again.
    invocations: Mutex<FxHashMap<Invocation, (Stamp, Arc<SourceText>)>>,
    helm: Helm,
}

/// kustomize reads the disk, so it never sees an unsaved buffer. Helm is given a copy that has them.
pub(super) struct InstalledPrograms {
    pub is_allowed: bool,
    /// Whether Helm runs even if the disk holds its output.
    pub is_fresh: bool,
    pub runs_kustomize: bool,
    pub copies: Arc<Copies>,
    pub files: Arc<Files>,
    pub outputs: Arc<Outputs>,
}

impl Programs for InstalledPrograms {
    fn run(&self, invocation: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        if !self.is_allowed || !self.runs_kustomize {
            return Err(ProgramError::NotAllowed);
        }
        let outputs = || self.outputs.invocations.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = stamp(&invocation.inputs, &self.files);
        let known = outputs().get(invocation).filter(|(known, _)| *known == stamp).map(|(_, output)| output.clone());
        let output = known.map_or_else(|| execute(invocation), Ok)?;
        outputs().insert(invocation.clone(), (stamp, output.clone()));
        self.files.provide(output.id, Ok(output.clone()));
        Ok(output)
    }

    fn may_run(&self) -> bool {
        self.is_allowed
    }

    fn helm_template(&self, job: &TemplateJob) -> Result<Arc<SourceText>, ProgramError> {
        if !self.is_allowed {
            return Err(ProgramError::NotAllowed);
        }
        let output = self.outputs.helm.template(job, self.is_fresh)?;
        if output.id != FileId::NONE {
            self.provide(output.clone());
        }
        Ok(output)
    }

    fn fetched(&self, remote: &Remote) -> Option<PathBuf> {
        self.copies.get(remote).map(|copy| copy.path.clone())
    }

    fn has_fetched(&self) -> bool {
        !self.copies.is_empty()
    }

    fn fetched_copies(&self) -> Vec<Arc<FetchedCopy>> {
        self.copies.found()
    }

    fn copy_holding(&self, path: &Path) -> Option<Arc<FetchedCopy>> {
        self.copies.holding(path)
    }

    fn provide(&self, text: Arc<SourceText>) {
        if self.files.text(text.id.path()).ok().is_none_or(|known| known != text) {
            self.files.provide(text.id, Ok(text));
        }
    }
}

pub(super) fn execute(invocation: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
    let name = match invocation.program {
        Program::Kustomize => "kustomize",
    };
    let bytes = capture(Command::new(name).args(&invocation.arguments), TIME_LIMIT)?;
    let file = invocation.inputs.first().map_or(Path::new(""), PathBuf::as_path).join(format!("<{name} output>"));
    SourceText::decode(FileId::of(&file), bytes).map(Arc::new).map_err(unreadable)
}

/// Also asks `files` about each path, so that it is watched.
fn stamp(inputs: &[PathBuf], files: &Files) -> Stamp {
    let walk = |input| {
        let mut walk = ignore::WalkBuilder::new(input);
        walk.standard_filters(false).follow_links(true).filter_entry(|entry| entry.file_name() != ".git");
        walk.sort_by_file_name(Ord::cmp).build()
    };
    let mut stamp = Stamp::new();
    for entry in inputs.iter().flat_map(walk).flatten() {
        match (files.kind(entry.path()), entry.metadata()) {
            (Some(EntryKind::Folder), _) => drop(files.entries(entry.path())),
            (_, Ok(facts)) => stamp.push((entry.into_path(), facts.len(), facts.modified().ok())),
            (_, Err(_)) => {}
        }
    }
    stamp
}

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

    #[test]
    fn a_stamp_changes_with_any_file_below_an_input() {
        let chart = tempfile::tempdir().unwrap();
        let inputs = [chart.path().to_owned()];
        let before = stamp(&inputs, &Files::default());
        std::fs::write(chart.path().join(".helmignore"), "a").unwrap();
        assert_ne!(stamp(&inputs, &Files::default()), before);
    }
}
