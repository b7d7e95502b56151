//! Runs programs for an overlay, so that they see its files and their output does not replace the work tree's.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::{Holder, Overlay};
use crate::host::git::Entry;
use crate::host::programs::execute;
use crate::host::render_cache::private_temporary_folder;
use crate::source::{EntryKind, FileId, SourceText, Sources, limits};
use crate::tools::{FetchedCopy, Invocation, ProgramError, Programs, Remote, TemplateJob};

pub struct OverlayPrograms {
    pub files: Arc<Overlay>,
    pub installed: Arc<dyn Programs + Send>,
}

impl OverlayPrograms {
    fn keep(&self, file: FileId, text: &SourceText) -> Arc<SourceText> {
        let text = Arc::new(SourceText::new(file, text.text.clone()));
        self.files.provide(text.clone());
        text
    }

    fn copy(&self, path: &Path, copy: &Path, depth_left: usize) -> io::Result<()> {
        let place = self.files.place(path);
        match self.files.kind(path) {
            Some(EntryKind::Folder) if depth_left > 0 && !copy.exists() => {
                fs::create_dir_all(copy)?;
                for entry in self.files.entries(path).iter().filter(|entry| !entry.ends_with(".git")) {
                    // A link to a folder above would never end.
                    if !place.real.starts_with(self.files.real_path(entry)) {
                        self.copy(entry, &copy.join(entry.file_name().unwrap_or_default()), depth_left - 1)?;
                    }
                }
                Ok(())
            }
            Some(EntryKind::File) if place.holder != Holder::File => fs::copy(&place.real, copy).map(drop),
            Some(EntryKind::File) => {
                fs::write(copy, self.files.bytes(path).map_err(io::Error::other)?)?;
                let entry = self.files.entries.get(&place.real);
                set_executable(copy, matches!(entry, Some(Entry::File { is_executable: true, .. })))
            }
            _ => Ok(()),
        }
    }
}

impl Programs for OverlayPrograms {
    /// The installed kustomize reads the disk, so where its inputs differ it is given a copy of them.
    fn run(&self, invocation: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        let is_input = |file: &FileId| invocation.inputs.iter().any(|input| file.path().starts_with(input));
        if !self.may_run() || !self.files.changed.iter().any(is_input) {
            return self.installed.run(invocation);
        }
        let failed = |error: io::Error| ProgramError::Failed(format!("its files cannot be copied for it: {error}"));
        let folder = private_temporary_folder().map_err(failed)?;
        let copy_of = |path: &Path| -> PathBuf {
            let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
            folder.path().components().chain(names).collect()
        };
        let mut inputs: Vec<_> = invocation.inputs.iter().collect();
        inputs.sort();
        for input in inputs {
            self.copy(input, &copy_of(input), limits::NESTING).map_err(failed)?;
        }
        let mut moved = invocation.clone();
        for argument in moved.arguments.iter_mut().filter(|argument| Path::new(argument).is_absolute()) {
            *argument = copy_of(Path::new(argument)).into();
        }
        let output = execute(&moved)?;
        Ok(self.keep(output.id, &output))
    }

    fn may_run(&self) -> bool {
        self.installed.may_run()
    }

    fn helm_template(&self, job: &TemplateJob) -> Result<Arc<SourceText>, ProgramError> {
        let output = self.installed.helm_template(&TemplateJob { output: FileId::NONE, ..job.clone() })?;
        Ok(if job.output == FileId::NONE { output } else { self.keep(job.output, &output) })
    }

    fn fetched(&self, remote: &Remote) -> Option<PathBuf> {
        self.installed.fetched(remote)
    }

    fn has_fetched(&self) -> bool {
        self.installed.has_fetched()
    }

    fn fetched_copies(&self) -> Vec<Arc<FetchedCopy>> {
        self.installed.fetched_copies()
    }

    fn copy_holding(&self, path: &Path) -> Option<Arc<FetchedCopy>> {
        self.installed.copy_holding(path)
    }

    fn provide(&self, text: Arc<SourceText>) {
        self.files.provide(text);
    }
}

#[cfg(unix)]
fn set_executable(file: &Path, is_executable: bool) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(if is_executable { 0o700 } else { 0o600 }))
}

#[cfg(not(unix))]
fn set_executable(_: &Path, _: bool) -> io::Result<()> {
    Ok(())
}
