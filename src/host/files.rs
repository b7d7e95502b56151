//! The disk behind [`Sources`]: each file is read and parsed once, and unsaved buffers come first.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::read::{read_bounded, read_error};
use super::{Progress, git, walk};
use crate::deploy::GitState;
use crate::model::FileStore;
use crate::model::survey::Listing;
use crate::source::{EntryKind, FileId, ReadError, Revision, SourceText, Sources, limits};
use crate::yaml::{Dialect, Documents, ParsedFile, parse};

type Text = Result<Arc<SourceText>, ReadError>;
type Table = FxHashMap<Arc<OsStr>, Arc<Known>>;

/// A view of the files that stays as it first saw them, until a copy is told what changed.
#[derive(Debug, Default)]
pub struct Files {
    /// Everything that was asked about, found or not, which is what must be watched.
    table: RwLock<Table>,
    history: History,
    pub progress: Arc<Progress>,
}

/// The latest changes, each with the revision that it ended.
#[derive(Clone, Debug, Default)]
struct History {
    changes: Vec<(Revision, FileId)>,
    now: Revision,
}

impl History {
    /// Whatever was made before the changes that are kept is made again.
    const MOST_CHANGES: usize = 4096;

    fn add(&mut self, file: FileId) {
        if self.changes.len() == Self::MOST_CHANGES {
            self.changes.drain(..Self::MOST_CHANGES / 2);
        }
        self.changes.push((std::mem::take(&mut self.now), file));
    }

    fn since(&self, revision: Revision) -> Option<Vec<FileId>> {
        let first = self.changes.iter().rposition(|&(ended, _)| ended == revision)?;
        Some(
            self.changes[first..]
                .iter()
                .map(|&(_, file)| file)
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect(),
        )
    }
}

#[derive(Debug, Default)]
struct Known {
    buffer: Option<Arc<SourceText>>,
    metadata: OnceLock<Result<Metadata, ReadError>>,
    disk: OnceLock<Text>,
    entries: OnceLock<Vec<PathBuf>>,
    real_path: OnceLock<PathBuf>,
    parsed: [OnceLock<Arc<ParsedFile>>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Metadata {
    /// None for a pipe, a socket or a device.
    kind: Option<EntryKind>,
    is_link: bool,
    length: u64,
    modified: Option<std::time::SystemTime>,
}

/// How a path differs from what was last seen of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freshness {
    Same,
    NewContent,
    /// It appeared, went, or leads somewhere else.
    NewShape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compare {
    SizeAndTime,
    Content,
}

impl Clone for Files {
    fn clone(&self) -> Self {
        Self {
            table: RwLock::new(self.table().clone()),
            history: self.history.clone(),
            progress: self.progress.clone(),
        }
    }
}

impl Files {
    pub fn with_progress(progress: Arc<Progress>) -> Self {
        Self { progress, ..Self::default() }
    }

    fn table(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn known(&self, path: &Path) -> Arc<Known> {
        let found = self.table().get(path.as_os_str()).cloned();
        found.unwrap_or_else(|| {
            self.table
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .entry(path.as_os_str().into())
                .or_default()
                .clone()
        })
    }

    fn put(&self, path: &Path, known: Known) {
        self.table.write().unwrap_or_else(PoisonError::into_inner).insert(path.as_os_str().into(), Arc::new(known));
    }

    /// Adds text that is on no disk: standard input, or a program's output.
    pub fn provide(&self, file: FileId, text: Text) {
        let metadata = Metadata { kind: Some(EntryKind::File), is_link: false, length: 0, modified: None };
        self.put(file.path(), Known { metadata: Ok(metadata).into(), disk: text.into(), ..Known::default() });
    }

    /// Lets unsaved text stand in for a file, or with `None` goes back to the disk.
    pub fn set_buffer(&mut self, file: FileId, buffer: Option<Arc<SourceText>>) {
        self.history.add(file);
        let former = self.known(file.path());
        let (metadata, disk, real_path) = (former.metadata.clone(), former.disk.clone(), former.real_path.clone());
        self.put(file.path(), Known { buffer, metadata, disk, real_path, ..Known::default() });
    }

    pub fn path_count(&self) -> usize {
        self.table().len()
    }

    pub fn has_buffer(&self, path: &Path) -> bool {
        self.known(path).buffer.is_some()
    }

    /// Whether this folder's entries were asked for.
    pub fn is_listed(&self, path: &Path) -> bool {
        self.known(path).entries.get().is_some()
    }

    pub fn is_link(&self, path: &Path) -> bool {
        self.known(path).metadata(path).is_ok_and(|metadata| metadata.is_link)
    }

    /// Looks at the disk again for every path that was asked about, and returns those that differ.
    pub fn refresh_all(&mut self, compare: impl Fn(&PathBuf) -> Compare + Sync) -> Vec<(FileId, Freshness)> {
        let refreshed = self.paths().into_par_iter().map(|path| (self.refresh(&path, compare(&path)), path));
        let differing = refreshed.filter(|(freshness, _)| *freshness != Freshness::Same);
        let changed: Vec<_> = differing.map(|(freshness, path)| (FileId::of(&path), freshness)).collect();
        for &(file, _) in &changed {
            self.history.add(file);
        }
        changed
    }

    fn refresh(&self, path: &Path, compare: Compare) -> Freshness {
        let Some(former) = self.table().get(path.as_os_str()).cloned() else { return Freshness::Same };
        let fresh = Known { buffer: former.buffer.clone(), ..Known::default() };
        let (before, now) = (former.metadata(path), fresh.metadata(path));
        let kind = |metadata: &Result<Metadata, ReadError>| metadata.as_ref().ok().map(|metadata| metadata.kind);
        let may_differ = compare == Compare::Content || before != now || now.as_ref().is_ok_and(|now| now.is_link);
        let freshness = if kind(&before) != kind(&now)
            || (may_differ && former.entries.get().is_some_and(|entries| *entries != list(path)))
            || (may_differ && former.real_path.get().is_some_and(|real| *real != resolve(path)))
        {
            Freshness::NewShape
        } else if !may_differ || kind(&now) != Some(Some(EntryKind::File)) {
            Freshness::Same
        } else {
            let text = fresh.disk.get_or_init(|| read_text(path, now.clone()?));
            let is_same = former.disk.get().map_or(before == now, |old| old == text && (text.is_ok() || before == now));
            if is_same { Freshness::Same } else { Freshness::NewContent }
        };
        if freshness != Freshness::Same {
            self.put(path, fresh);
        }
        freshness
    }
}

impl Known {
    fn is_provided(&self) -> bool {
        matches!(self.metadata.get(), Some(Ok(Metadata { modified: None, .. })))
    }

    fn metadata(&self, path: &Path) -> Result<Metadata, ReadError> {
        let look = || {
            let own = fs::symlink_metadata(path)?;
            let is_link = own.is_symlink();
            let metadata = if is_link { fs::metadata(path)? } else { own };
            let kind = metadata.is_file().then_some(EntryKind::File).or(metadata.is_dir().then_some(EntryKind::Folder));
            Ok(Metadata { kind, is_link, length: metadata.len(), modified: metadata.modified().ok() })
        };
        self.metadata.get_or_init(|| look().map_err(read_error)).clone()
    }
}

impl Sources for Files {
    fn text(&self, path: &Path) -> Text {
        self.known(path).buffer.clone().map_or_else(|| self.on_disk(path), Ok)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.text(path) {
            Err(ReadError::NotText { .. }) => read_bytes(path, self.known(path).metadata(path)?),
            text => Ok(text?.encode()),
        }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        let known = self.known(path);
        if known.buffer.is_some() { Some(EntryKind::File) } else { known.metadata(path).ok()?.kind }
    }

    /// Built from the parent's, so that a folder is resolved once and not once per file.
    fn real_path(&self, path: &Path) -> PathBuf {
        let known = self.known(path);
        let work_out = || match (known.metadata(path), path.parent(), path.file_name()) {
            (Ok(Metadata { is_link: true, .. }), ..) => resolve(path),
            (Ok(_), Some(parent), Some(name)) if path.is_absolute() => self.real_path(parent).join(name),
            _ => path.to_owned(),
        };
        known.real_path.get_or_init(work_out).clone()
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        self.known(folder).entries.get_or_init(|| list(folder)).clone()
    }

    fn revision(&self) -> Option<Revision> {
        Some(self.history.now)
    }

    fn changed_since(&self, revision: Revision) -> Option<Vec<FileId>> {
        self.history.since(revision)
    }
}

impl FileStore for Files {
    fn on_disk(&self, path: &Path) -> Text {
        let known = self.known(path);
        let read = || {
            if self.progress.is_cancelled() {
                return Err(ReadError::Io("loading was cancelled".into()));
            }
            self.progress.count_file();
            read_text(path, known.metadata(path)?)
        };
        known.disk.get_or_init(read).clone()
    }

    fn on_disk_kind(&self, path: &Path) -> Result<Option<EntryKind>, ReadError> {
        Ok(self.known(path).metadata(path)?.kind)
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.table().iter().filter(|(_, known)| !known.is_provided()).map(|(path, _)| PathBuf::from(&**path)).collect()
    }

    fn path_count(&self) -> usize {
        self.table().len()
    }

    fn unsaved(&self) -> Vec<FileId> {
        self.table().values().filter_map(|known| Some(known.buffer.as_ref()?.id)).collect()
    }

    fn texts_read(&self) -> Vec<FileId> {
        let table = self.table();
        let mut files: Vec<_> = table.values().filter_map(|known| Some(known.disk.get()?.as_ref().ok()?.id)).collect();
        files.sort_by_cached_key(|file| file.path());
        files
    }

    fn is_provided(&self, path: &Path) -> bool {
        self.known(path).is_provided()
    }

    fn search(&self, folder: &Path, ignored: &Gitignore, listing: &mut Listing) {
        walk::search(folder, ignored, &self.progress, listing);
    }

    fn git_top(&self, folder: &Path) -> Option<PathBuf> {
        walk::git_top(folder)
    }

    fn git_state(&self, folder: &Path) -> GitState {
        walk::git_top(folder).map(git::state).unwrap_or_default()
    }

    fn with_texts(&self, texts: &[Arc<SourceText>]) -> Arc<dyn FileStore> {
        let mut files = self.clone();
        for text in texts {
            files.set_buffer(text.id, Some(text.clone()));
        }
        Arc::new(files)
    }
}

impl Documents for Files {
    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        let text = self.text(path)?;
        let known = self.known(path);
        let shared = || known.parsed.iter().find_map(|other| other.get()?.in_dialect(dialect));
        Ok(known.parsed[dialect as usize]
            .get_or_init(|| Arc::new(shared().unwrap_or_else(|| parse(text, dialect))))
            .clone())
    }
}

fn resolve(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn list(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

fn read_text(path: &Path, metadata: Metadata) -> Text {
    SourceText::decode(FileId::of(path), read_bytes(path, metadata)?).map(Arc::new)
}

fn read_bytes(path: &Path, metadata: Metadata) -> Result<Vec<u8>, ReadError> {
    match metadata {
        Metadata { kind: None | Some(EntryKind::Folder), .. } => Err(ReadError::NotAFile),
        Metadata { length, .. } if length > limits::FILE_BYTES => Err(ReadError::TooLarge),
        Metadata { length, .. } => read_bounded(fs::File::open(path).map_err(read_error)?, length as usize),
    }
}
