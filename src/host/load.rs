//! The opened paths on disk, from which snapshots are made.

use std::sync::Arc;

use super::fetch::Copies;
use super::programs::{InstalledPrograms, Outputs};
use super::read::{read_bounded, read_error};
use super::{Files, Progress};
use crate::deploy::FileChanges;
use crate::model::{FileStore, Inputs, Lifetime, OpenError, Settings, Snapshot};
use crate::source::{FileId, SourceText, Sources};

/// The opened paths, with what has been read of them.
pub struct Workspace {
    pub(super) settings: Arc<Settings>,
    pub(super) files: Arc<Files>,
    lifetime: Lifetime,
    program_outputs: Arc<Outputs>,
    runs_kustomize: bool,
    pub(super) copies: Arc<Copies>,
    pub(super) last: Option<Snapshot>,
    /// None while the last snapshot holds.
    pub(super) changes: Option<FileChanges>,
    /// Whether the paths to watch may have changed.
    pub(super) has_new_paths: bool,
}

impl Workspace {
    pub fn new(settings: Settings) -> Self {
        Self::with_progress(settings, Arc::default())
    }

    /// Reads standard input and pipes now, since they can be read only once.
    pub fn with_progress(settings: Settings, progress: Arc<Progress>) -> Self {
        let files = Files::with_progress(progress);
        for path in &settings.paths {
            let file = FileId::of(path);
            let bytes = match files.on_disk_kind(path) {
                _ if file == FileId::STDIN => read_bounded(std::io::stdin().lock(), 0),
                Ok(None) => std::fs::File::open(path).map_err(read_error).and_then(|pipe| read_bounded(pipe, 0)),
                _ => continue,
            };
            files.provide(file, bytes.and_then(|bytes| SourceText::decode(file, bytes)).map(Arc::new));
        }
        Self {
            settings: Arc::new(settings),
            files: Arc::new(files),
            lifetime: Lifetime::Updated,
            program_outputs: Arc::default(),
            runs_kustomize: true,
            copies: Arc::new(Copies::of_user()),
            last: None,
            changes: Some(FileChanges::Any),
            has_new_paths: true,
        }
    }

    /// For a workspace that will not be told of changes, which saves the recording of what each check reads.
    pub fn for_one_snapshot(self) -> Self {
        Self { lifetime: Lifetime::Single, ..self }
    }

    /// The installed kustomize would download by itself what a fetch is to find missing.
    pub(super) fn without_kustomize(self) -> Self {
        Self { runs_kustomize: false, ..self }
    }

    /// Any build may have looked into the fetch cache, so a change there outdates them all.
    pub(super) fn notice_fetched(&mut self) {
        if self.copies.is_outdated() {
            self.copies = Arc::new(Copies::of_user());
            self.forget_builds();
        }
    }

    pub fn snapshot(&mut self) -> Result<Snapshot, OpenError> {
        let (settings, files) = (self.settings.clone(), self.files.clone());
        let programs = Arc::new(InstalledPrograms {
            is_allowed: settings.allow_exec,
            is_fresh: settings.tools.helm.is_fresh,
            runs_kustomize: self.runs_kustomize,
            copies: self.copies.clone(),
            files: files.clone(),
            outputs: self.program_outputs.clone(),
        });
        let changes = self.changes.take().unwrap_or(FileChanges::OnlyTexts);
        let (former, known_paths) = (self.last.take(), files.path_count());
        let inputs = Inputs { settings, files, programs, changes, lifetime: self.lifetime };
        let snapshot = Snapshot::load(inputs, former.as_ref());
        // Asking for a folder's entries is what gets it watched.
        if let Some(cache) = self.copies.folder_to_watch().filter(|cache| !self.files.is_listed(cache)) {
            self.files.entries(cache);
        }
        self.has_new_paths |= changes == FileChanges::Any || self.files.path_count() != known_paths;
        Ok(self.last.insert(snapshot?).clone())
    }

    /// Makes the next snapshot build everything again, for a change that no file shows.
    pub fn forget_builds(&mut self) {
        (self.last, self.changes) = (None, Some(FileChanges::Any));
    }
}
