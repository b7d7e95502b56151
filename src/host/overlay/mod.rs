//! The files of a git revision or of the index, at the paths of the work tree.
//!
//! Only what differs is held here. All else is answered by the work tree's own store, so it is read and parsed once,
//! and a build that read none of the differing paths holds for both sides.

mod programs;

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ignore::gitignore::Gitignore;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::programs::OverlayPrograms;
use super::git::Entry;
use super::walk::{is_candidate, is_leftover};
use crate::deploy::{FileChanges, GitState};
use crate::model::FileStore;
use crate::model::survey::Listing;
use crate::source::{EntryKind, FileId, ReadError, Revision, SourceText, Sources};
use crate::yaml::{Dialect, Documents, ParsedFile, parse};

/// As on Linux, where more counts as a loop.
const MOST_LINKS: usize = 40;

type Entries = BTreeMap<PathBuf, Entry>;

pub struct Overlay {
    below: Arc<dyn FileStore>,
    /// By real path.
    entries: Arc<Entries>,
    /// Every path about which an answer may differ from that of `below`.
    changed: Vec<FileId>,
    revision: Revision,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    places: FxHashMap<PathBuf, Place>,
    texts: FxHashMap<FileId, Arc<SourceText>>,
    parsed: FxHashMap<(FileId, usize), Arc<ParsedFile>>,
    /// Texts that are on no disk, such as a program's output.
    provided: FxHashSet<FileId>,
}

/// Where a path leads in this version.
#[derive(Clone)]
struct Place {
    real: PathBuf,
    holder: Holder,
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Below,
    /// The same file as below, but by way of a link that differs.
    BelowElsewhere,
    File,
    Folder,
    Nobody,
}

impl Overlay {
    pub fn new(below: Arc<dyn FileStore>, mut entries: Entries) -> Self {
        // No version has what is not saved yet.
        for file in below.unsaved() {
            let path = file.path();
            let saved = match below.on_disk(path) {
                Err(ReadError::NotFound) => Entry::Absent,
                text => Entry::File { content: text.map(|text| text.encode()), is_executable: false },
            };
            entries.entry(below.real_path(path)).or_insert(saved);
        }
        let (entries, changed, revision) = (Arc::new(entries), Vec::new(), Revision::new());
        let mut overlay = Self { below, entries, changed, revision, cache: Mutex::default() };
        overlay.changed = overlay.find_changed();
        overlay
    }

    fn find_changed(&self) -> Vec<FileId> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let reshaped = self.entries.iter().filter(|(path, entry)| !self.is_edit(path, entry));
        let folders: FxHashSet<_> = reshaped.filter_map(|(path, _)| path.parent()).collect();
        let differs = |path: &PathBuf| {
            let place = self.place(path);
            let is_same = match place.holder {
                Holder::Below => !folders.contains(place.real.as_path()),
                Holder::Nobody => self.below.kind(path).is_none(),
                _ => false,
            };
            !is_same
        };
        let asked: Vec<_> = self.below.paths().into_iter().filter(differs).collect();
        let all = asked.iter().chain(self.entries.keys()).map(PathBuf::as_path).chain(folders.iter().copied());
        all.map(FileId::of).collect::<FxHashSet<_>>().into_iter().collect()
    }

    fn is_edit(&self, path: &Path, entry: &Entry) -> bool {
        matches!(entry, Entry::File { .. }) && std::fs::symlink_metadata(path).is_ok_and(|facts| facts.is_file())
    }

    pub fn changes(&self) -> FileChanges {
        let is_text = |(path, entry): (&PathBuf, &Entry)| self.is_edit(path, entry) && !path.ends_with(".gitignore");
        if self.entries.iter().all(is_text) { FileChanges::OnlyTexts } else { FileChanges::Any }
    }

    fn provide(&self, text: Arc<SourceText>) {
        let mut cache = self.cache();
        cache.parsed.retain(|(file, _), _| *file != text.id);
        cache.provided.insert(text.id);
        cache.texts.insert(text.id, text);
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn place(&self, path: &Path) -> Place {
        self.place_within(path, MOST_LINKS)
    }

    fn place_within(&self, path: &Path, links_left: usize) -> Place {
        let file = FileId::of(path);
        let known = {
            let cache = self.cache();
            let provided = cache.provided.contains(&file).then(|| Place { real: path.into(), holder: Holder::File });
            provided.or_else(|| cache.places.get(path).cloned())
        };
        known.unwrap_or_else(|| {
            let place = match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) if path.is_absolute() && !self.below.is_provided(path) => {
                    self.step(&self.place_within(parent, links_left), name.as_ref(), links_left)
                }
                _ => Place { real: path.to_owned(), holder: Holder::Below },
            };
            self.cache().places.insert(path.to_owned(), place.clone());
            place
        })
    }

    fn step(&self, parent: &Place, name: &Path, links_left: usize) -> Place {
        let real = parent.real.join(name);
        let holder = match (parent.holder, self.entries.get(&real)) {
            (Holder::Nobody | Holder::File, _) | (_, Some(Entry::Absent)) | (Holder::Folder, None) => Holder::Nobody,
            (_, Some(Entry::File { .. })) => Holder::File,
            (_, Some(Entry::Folder)) => Holder::Folder,
            (_, Some(Entry::Link(target))) => return self.follow(&parent.real, target, links_left, true),
            (holder, None) => match std::fs::read_link(&real) {
                Ok(target) => return self.follow(&parent.real, &target, links_left, holder != Holder::Below),
                Err(_) => holder,
            },
        };
        Place { real, holder }
    }

    fn follow(&self, folder: &Path, target: &Path, links_left: usize, is_detour: bool) -> Place {
        let Some(links_left) = links_left.checked_sub(1) else {
            return Place { real: folder.join(target), holder: Holder::Nobody };
        };
        let mut place = self.place_within(folder, links_left);
        let mut is_detour = is_detour;
        for part in target.components() {
            place = match part {
                Component::CurDir => place,
                Component::ParentDir => self.place_within(place.real.parent().unwrap_or(&place.real), links_left),
                Component::Normal(name) => self.step(&place, name.as_ref(), links_left),
                Component::RootDir | Component::Prefix(_) => {
                    Place { real: place.real.join(part), holder: Holder::Below }
                }
            };
            is_detour |= place.holder == Holder::BelowElsewhere;
        }
        if is_detour && place.holder == Holder::Below {
            Place { holder: Holder::BelowElsewhere, ..place }
        } else {
            place
        }
    }

    /// The names of the entries that are directly in a folder, given by its real path.
    fn own_names<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a std::ffi::OsStr> {
        let later = self.entries.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded)).map(|(path, _)| path);
        let inside = later.take_while(move |path| path.starts_with(folder));
        inside.filter(move |path| path.parent() == Some(folder)).filter_map(|path| path.file_name())
    }

    /// Lists what the search of the disk could not have found at `path`.
    fn add_restored(&self, path: PathBuf, ignored: &Gitignore, listing: &mut Listing) {
        let kind = self.kind(&path);
        if is_leftover(&path) || ignored.matched(&path, kind == Some(EntryKind::Folder)).is_ignore() {
            return;
        }
        let real = self.real_path(&path);
        let holds_itself = || path.ancestors().skip(1).any(|above| self.real_path(above) == real);
        listing.has_links |= real != path;
        match kind {
            Some(EntryKind::File) if is_candidate(&path) => listing.files.push(path),
            Some(EntryKind::Folder) if !holds_itself() => {
                for entry in self.entries(&path) {
                    self.add_restored(entry, ignored, listing);
                }
                listing.folders.push(path);
            }
            _ => {}
        }
    }
}

impl Sources for Overlay {
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        if self.place(path).holder == Holder::Below {
            return self.below.text(path);
        }
        let file = FileId::of(path);
        let known = self.cache().texts.get(&file).cloned();
        let Some(text) = known else {
            let text = Arc::new(SourceText::decode(file, self.bytes(path)?)?);
            return Ok(self.cache().texts.entry(file).or_insert(text).clone());
        };
        Ok(text)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let Place { real, holder } = self.place(path);
        match (holder, self.entries.get(&real)) {
            (Holder::Below, _) => self.below.bytes(path),
            (Holder::BelowElsewhere, _) => self.below.bytes(&real),
            (Holder::File, Some(Entry::File { content, .. })) => content.clone(),
            (Holder::File, _) => {
                self.cache().texts.get(&FileId::of(path)).map(|it| it.encode()).ok_or(ReadError::NotFound)
            }
            (Holder::Folder, _) => Err(ReadError::NotAFile),
            (Holder::Nobody, _) => Err(ReadError::NotFound),
        }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        match self.place(path).holder {
            Holder::Below => self.below.kind(path),
            _ => self.on_disk_kind(path).ok().flatten(),
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        match self.place(path) {
            Place { holder: Holder::Below, .. } => self.below.real_path(path),
            Place { holder: Holder::Nobody, .. } => path.to_owned(),
            Place { real, .. } => real,
        }
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let Place { real, holder } = self.place(folder);
        let on_disk = match holder {
            Holder::Below => self.below.entries(folder),
            Holder::BelowElsewhere => self.below.entries(&real),
            Holder::Folder => Vec::new(),
            Holder::File | Holder::Nobody => return Vec::new(),
        };
        let mut names: Vec<_> =
            on_disk.iter().filter_map(|path| path.file_name()).chain(self.own_names(&real)).collect();
        names.retain(|name| self.entries.get(&real.join(name)) != Some(&Entry::Absent));
        names.sort();
        names.dedup();
        names.into_iter().map(|name| folder.join(name)).collect()
    }

    fn revision(&self) -> Option<Revision> {
        Some(self.revision)
    }

    fn lasting_revision(&self) -> Option<Revision> {
        self.below.lasting_revision()
    }

    fn changed_since(&self, revision: Revision) -> Option<Vec<FileId>> {
        if self.below.revision() == Some(revision) {
            return Some(self.changed.clone());
        }
        let earlier = self.below.changed_since(revision)?;
        Some(earlier.iter().chain(&self.changed).copied().collect::<indexmap::IndexSet<_>>().into_iter().collect())
    }
}

impl Documents for Overlay {
    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        if self.place(path).holder == Holder::Below {
            return self.below.parsed(path, dialect);
        }
        let key = (FileId::of(path), dialect as usize);
        let known = self.cache().parsed.get(&key).cloned();
        let Some(parsed) = known else {
            let parsed = Arc::new(parse(self.text(path)?, dialect));
            return Ok(self.cache().parsed.entry(key).or_insert(parsed).clone());
        };
        Ok(parsed)
    }
}

impl FileStore for Overlay {
    fn on_disk(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.text(path)
    }

    fn on_disk_kind(&self, path: &Path) -> Result<Option<EntryKind>, ReadError> {
        let Place { real, holder } = self.place(path);
        match holder {
            Holder::Below => self.below.on_disk_kind(path),
            Holder::BelowElsewhere => self.below.on_disk_kind(&real),
            Holder::File => Ok(Some(EntryKind::File)),
            Holder::Folder => Ok(Some(EntryKind::Folder)),
            Holder::Nobody => Err(ReadError::NotFound),
        }
    }

    fn is_provided(&self, path: &Path) -> bool {
        let is_own = self.cache().provided.contains(&FileId::of(path));
        is_own || self.below.is_provided(path)
    }

    fn paths(&self) -> Vec<PathBuf> {
        let own: Vec<_> = self.cache().places.keys().cloned().collect();
        own.into_iter().chain(self.below.paths()).collect::<FxHashSet<_>>().into_iter().collect()
    }

    fn path_count(&self) -> usize {
        let own = self.cache().places.len();
        own + self.below.path_count()
    }

    fn unsaved(&self) -> Vec<FileId> {
        Vec::new()
    }

    fn texts_read(&self) -> Vec<FileId> {
        let mut files = self.below.texts_read();
        files.extend(self.cache().texts.keys());
        files.sort_by_cached_key(|file| file.path());
        files.dedup();
        files
    }

    fn search(&self, folder: &Path, ignored: &Gitignore, listing: &mut Listing) {
        let mut own = Listing::default();
        if self.place(folder).holder == Holder::Below {
            self.below.search(folder, ignored, &mut own);
            own.files.retain(|path| self.kind(path) == Some(EntryKind::File));
            own.folders.retain(|path| self.place(path).holder == Holder::Below);
            own.skipped.retain(|skipped| self.place(&skipped.path).holder == Holder::Below);
            let found: FxHashSet<_> = own.files.iter().cloned().collect();
            for folder in own.folders.clone() {
                let real = self.place(&folder).real;
                for name in self.own_names(&real) {
                    // An edited file that the search did not find is one that git ignores.
                    let is_edit =
                        self.entries.get(&real.join(name)).is_some_and(|it| self.is_edit(&real.join(name), it));
                    if !is_edit && !found.contains(&folder.join(name)) {
                        self.add_restored(folder.join(name), ignored, &mut own);
                    }
                }
            }
        } else {
            self.add_restored(folder.to_owned(), ignored, &mut own);
        }
        own.files.sort_unstable();
        own.files.dedup();
        listing.files.append(&mut own.files);
        listing.folders.append(&mut own.folders);
        listing.folders.sort_unstable();
        listing.skipped.append(&mut own.skipped);
        listing.findings.append(&mut own.findings);
        listing.has_links |= own.has_links;
    }

    fn git_top(&self, folder: &Path) -> Option<PathBuf> {
        self.below.git_top(folder)
    }

    fn git_state(&self, folder: &Path) -> GitState {
        self.below.git_state(folder)
    }

    fn with_texts(&self, texts: &[Arc<SourceText>]) -> Arc<dyn FileStore> {
        let (below, entries) = (self.below.clone(), self.entries.clone());
        let changed = self.changed.iter().copied().chain(texts.iter().map(|text| text.id)).collect();
        let overlay = Self { below, entries, changed, revision: Revision::new(), cache: Mutex::default() };
        for text in texts {
            overlay.provide(text.clone());
        }
        Arc::new(overlay)
    }
}
