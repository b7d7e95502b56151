//! The record of which files a piece of work read. That record alone decides whether the work must be redone.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::{Dialect, Documents, ParsedFile};
use crate::source::{EntryKind, FileId, ReadError, Revision, SharedRevision, SourceText, Sources};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    /// Whether it exists, where it leads, or what a folder holds.
    Shape,
    /// See [`Documents::text_for_places`].
    Places,
    Content,
}

type Accesses = FxHashMap<FileId, Access>;

/// The default is never current.
#[derive(Debug, Default)]
pub struct Reads {
    paths: Arc<Accesses>,
    /// The latest revision at which none of the paths had changed.
    valid_at: Option<SharedRevision>,
}

impl Reads {
    /// Runs `work`, and notes every path that it asks `documents` about.
    pub fn of<T>(documents: &dyn Documents, work: impl FnOnce(&dyn Documents) -> T) -> (T, Self) {
        let recorder = Recorder { inner: documents, paths: Mutex::default() };
        let result = work(&recorder);
        let paths = Arc::new(recorder.paths.into_inner().unwrap_or_else(PoisonError::into_inner));
        (result, Self { paths, valid_at: documents.revision().map(SharedRevision::new) })
    }

    /// Those of the paths that have changed; `None` if any may have.
    pub fn changed(&self, sources: &dyn Sources) -> Option<Vec<FileId>> {
        let (valid_at, now) = (self.valid_at.as_ref()?, sources.revision()?);
        let then = valid_at.get();
        if then == now {
            return Some(Vec::new());
        }
        let mut changed = sources.changed_since(then)?;
        changed.retain(|file| self.paths.contains_key(file));
        if changed.is_empty() {
            valid_at.set(sources.lasting_revision().unwrap_or(now));
        }
        Some(changed)
    }

    pub fn is_current(&self, sources: &dyn Sources) -> bool {
        self.changed(sources).is_some_and(|changed| changed.is_empty())
    }

    /// The same paths, for a result that has been brought up to date with them.
    pub fn renewed(&self, sources: &dyn Sources) -> Self {
        Self { paths: self.paths.clone(), valid_at: sources.revision().map(SharedRevision::new) }
    }

    pub fn has_content_of(&self, file: FileId) -> bool {
        self.paths.get(&file) == Some(&Access::Content)
    }

    /// The files whose content was asked for, in no order.
    pub fn contents(&self) -> impl Iterator<Item = FileId> {
        self.paths.iter().filter(|(_, access)| **access == Access::Content).map(|(file, _)| *file)
    }
}

struct Recorder<'a> {
    inner: &'a dyn Documents,
    paths: Mutex<Accesses>,
}

impl Recorder<'_> {
    fn paths(&self) -> MutexGuard<'_, Accesses> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &Path, access: Access) -> &dyn Documents {
        let file = FileId::of(path);
        add(&mut self.paths(), file, access);
        self.inner
    }
}

fn add(paths: &mut Accesses, file: FileId, access: Access) {
    let known = paths.entry(file).or_insert(access);
    *known = access.max(*known);
}

impl Sources for Recorder<'_> {
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.note(path, Access::Content).text(path)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.note(path, Access::Content).bytes(path)
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.note(path, Access::Shape).kind(path)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.note(path, Access::Shape).real_path(path)
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        self.note(folder, Access::Shape).entries(folder)
    }

    fn revision(&self) -> Option<Revision> {
        self.inner.revision()
    }

    fn lasting_revision(&self) -> Option<Revision> {
        self.inner.lasting_revision()
    }

    fn changed_since(&self, revision: Revision) -> Option<Vec<FileId>> {
        self.inner.changed_since(revision)
    }
}

impl Documents for Recorder<'_> {
    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        self.note(path, Access::Content).parsed(path, dialect)
    }

    fn text_for_places(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.note(path, Access::Places).text_for_places(path)
    }

    fn depend_on(&self, reads: &Reads) {
        let mut paths = self.paths();
        for (&file, &access) in reads.paths.iter() {
            add(&mut paths, file, access);
        }
        self.inner.depend_on(reads);
    }
}
