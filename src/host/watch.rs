//! Notices changes to the paths that a snapshot depends on.
//!
//! Folders are watched one by one and never recursively: ignored folders then cost nothing, and the parents of
//! opened paths and of link targets can be watched too, which is how a recreated folder or a swapped link is seen.

use std::path::{Path, PathBuf};

use notify::event::{EventKind, ModifyKind};
use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use super::Files;
use super::walk::{is_candidate, is_leftover};
use crate::model::FileStore;
use crate::source::{EntryKind, Sources};

pub type DiskEvent = notify::Result<notify::Event>;

/// What a run of events calls for.
#[derive(Debug, Default)]
pub struct Suspicion {
    /// Files whose content is to be compared. Any others are compared by size and time.
    pub named: FxHashSet<PathBuf>,
    /// Whether files may have come or gone, so that folders must be searched again.
    pub needs_search: bool,
}

impl Suspicion {
    pub fn of_everything() -> Self {
        Self { needs_search: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && !self.needs_search
    }
}

pub struct Watcher {
    inner: RecommendedWatcher,
    watched: FxHashSet<PathBuf>,
    /// The paths that were read or looked for, with what links among them lead to.
    wanted: FxHashSet<PathBuf>,
    /// Folders in which any new name may matter.
    open_folders: FxHashSet<PathBuf>,
}

impl Watcher {
    pub fn new(send: impl Fn(DiskEvent) + Send + 'static) -> Result<Self, String> {
        // Without the mask, our own reading would be reported and reloading would never end.
        let inner = RecommendedWatcher::new(send, Config::default().with_event_kinds(EventKindMask::CORE));
        let (watched, wanted, open_folders) = Default::default();
        Ok(Self { inner: inner.map_err(|error| explain(&error))?, watched, wanted, open_folders })
    }

    /// Returns whether to look again: a change may have slipped in just before a folder came to be watched.
    pub fn follow(&mut self, files: &Files, opened: &[PathBuf], searched: &[PathBuf]) -> Result<bool, String> {
        self.wanted =
            files.paths().into_iter().chain(opened.iter().filter(|path| path.is_absolute()).cloned()).collect();
        let links: Vec<_> = self.wanted.iter().filter(|path| files.is_link(path)).cloned().collect();
        let listed = self.wanted.iter().filter(|path| files.is_listed(path));
        let beside_links = links.iter().filter_map(|link| link.parent());
        self.open_folders = searched.iter().chain(listed).cloned().chain(beside_links.map(Path::to_owned)).collect();
        self.wanted.extend(links.iter().map(|link| files.real_path(link)));

        let parents: FxHashSet<_> = self.wanted.iter().filter_map(|path| path.parent()).collect();
        let all = parents.into_iter().chain(self.open_folders.iter().map(PathBuf::as_path));
        let nearest = |path: &Path| {
            path.ancestors().find(|path| self.watched.contains(*path) || path.is_dir()).map(Path::to_owned)
        };
        let needed: FxHashSet<_> = all.filter_map(nearest).collect();
        for stale in self.watched.difference(&needed) {
            _ = self.inner.unwatch(stale);
        }
        self.watched.retain(|folder| needed.contains(folder));
        let mut must_look_again = false;
        for folder in needed {
            if !self.watched.contains(&folder) {
                must_look_again |= match self.inner.watch(&folder, RecursiveMode::NonRecursive) {
                    Ok(()) => self.watched.insert(folder),
                    Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => return Err(explain(&error)),
                    // It is gone again, or else not ours to read, as an ancestor may be.
                    Err(error) => matches!(error.kind, ErrorKind::PathNotFound) || !folder.exists(),
                };
            }
        }
        Ok(must_look_again)
    }

    /// Returns false if events were lost, in which case everything is suspect.
    pub fn consider(&mut self, event: DiskEvent, files: &Files, suspicion: &mut Suspicion) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            suspicion.needs_search = true;
            return false;
        };
        let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)));
        for path in event.paths {
            let is_in_open_folder = path.parent().is_some_and(|parent| self.open_folders.contains(parent));
            let is_wanted = self.wanted.contains(&path);
            if !is_write && self.is_folder_on_the_way(&path) {
                self.drop_watches_below(&path);
                suspicion.needs_search = true;
            }
            let is_known_file = is_wanted && files.kind(&path) == Some(EntryKind::File);
            let may_be_new =
                !is_write && !is_known_file && !is_leftover(&path) && (path.is_dir() || is_candidate(&path));
            suspicion.needs_search |= is_in_open_folder && (may_be_new || path.ends_with(".gitignore"));
            if is_wanted || (is_in_open_folder && !is_write) {
                suspicion.named.insert(path);
            }
        }
        true
    }

    /// A watched folder, or one that has appeared on the way to a path that was looked for.
    fn is_folder_on_the_way(&self, path: &Path) -> bool {
        self.watched.contains(path) || (path.is_dir() && self.wanted.iter().any(|wanted| wanted.starts_with(path)))
    }

    /// A watch follows the folder that it was put on, not its name.
    fn drop_watches_below(&mut self, path: &Path) {
        for folder in self.watched.extract_if(|folder| folder.starts_with(path)) {
            _ = self.inner.unwatch(&folder);
        }
    }
}

fn explain(error: &notify::Error) -> String {
    match error.kind {
        ErrorKind::MaxFilesWatch => "the system has run out of file watches".to_owned(),
        _ => format!("the system cannot watch files: {error}"),
    }
}
