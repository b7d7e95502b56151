//! Runs the installed kustomize and helm, once the user has allowed it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::Files;
use super::capture::{TIME_LIMIT, capture, unreadable};
use super::fetch::Copies;
use super::helm::Helm;
use crate::source::{EntryKind, FileId, SourceText, Sources};
use crate::tools::{FetchedCopy, Invocation, Program, ProgramError, Programs, Remote, TemplateJob};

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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_changes_with_any_file_below_an_input() {
        let chart = tempfile::tempdir().unwrap();
        let inputs = [chart.path().to_owned()];
        let before = stamp(&inputs, &Files::default());
        std::fs::write(chart.path().join(".helmignore"), "a").unwrap();
        assert_ne!(stamp(&inputs, &Files::default()), before);
    }
}
