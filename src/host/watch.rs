//! Notices changes to the paths that a snapshot depends on.
//!
//! Folders are watched one by one: ignored folders then cost nothing, and the parents of opened paths and of link
//! targets can be watched too, which is how a recreated folder or a swapped link is seen. On macOS a process may watch
//! only one path for every twelve open files that it is allowed, so there one recursive watch covers the repository.

use std::path::{Path, PathBuf};

use notify::event::{EventKind, ModifyKind};
use notify::{Config, ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use super::Files;
use super::walk::{git_top, is_candidate, is_leftover};
use crate::model::FileStore;
use crate::source::{EntryKind, Sources};

pub type DiskEvent = notify::Result<notify::Event>;

/// What a run of events calls for.
#[derive(Debug, Default)]
pub struct PendingChanges {
    /// Files whose content is to be compared. Any others are compared by size and time.
    pub named: FxHashSet<PathBuf>,
    /// Whether files may have come or gone, so that folders must be searched again.
    pub needs_search: bool,
}

impl PendingChanges {
    pub fn of_everything() -> Self {
        Self { needs_search: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && !self.needs_search
    }
}

pub struct Watcher {
    inner: RecommendedWatcher,
    is_recursive: bool,
    /// The folders that are watched with all below them.
    roots: Vec<PathBuf>,
    watched: FxHashSet<PathBuf>,
    /// Those of `watched` that a root's watch covers, and that have none of their own.
    covered: FxHashSet<PathBuf>,
    /// The paths that were read or looked for, with what links among them lead to.
    wanted: FxHashSet<PathBuf>,
    /// Folders in which any new name may matter.
    open_folders: FxHashSet<PathBuf>,
}

impl Watcher {
    pub fn new(send: impl Fn(DiskEvent) + Send + 'static) -> Result<Self, String> {
        // Without the mask, our own reading would be reported and reloading would never end.
        let inner = RecommendedWatcher::new(send, Config::default().with_event_kinds(EventKindMask::CORE));
        let is_recursive = cfg!(target_os = "macos");
        let (roots, watched, covered, wanted, open_folders) = Default::default();
        Ok(Self {
            inner: inner.map_err(|error| explain(&error))?,
            is_recursive,
            roots,
            watched,
            covered,
            wanted,
            open_folders,
        })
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

        if self.is_recursive {
            self.choose_roots(opened);
        }
        let parents: FxHashSet<_> = self.wanted.iter().filter_map(|path| path.parent()).collect();
        let all = parents.into_iter().chain(self.open_folders.iter().chain(&self.roots).map(PathBuf::as_path));
        let nearest = |path: &Path| {
            path.ancestors().find(|path| self.watched.contains(*path) || path.is_dir()).map(Path::to_owned)
        };
        let needed: FxHashSet<_> = all.filter_map(nearest).collect();
        self.drop_watches(|folder| !needed.contains(folder));
        let mut must_look_again = false;
        for folder in needed {
            if !self.watched.contains(&folder) {
                must_look_again |= match self.watch(&folder) {
                    Ok(()) => self.watched.insert(folder),
                    Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => return Err(explain(&error)),
                    // It is gone again, or else not ours to read, as an ancestor may be.
                    Err(error) => matches!(error.kind, ErrorKind::PathNotFound) || !folder.exists(),
                };
            }
        }
        Ok(must_look_again)
    }

    fn choose_roots(&mut self, opened: &[PathBuf]) {
        let root_of = |path: &PathBuf| git_top(path).or_else(|| path.is_dir().then(|| path.clone()));
        let mut roots: Vec<_> = opened.iter().filter(|path| path.is_absolute()).filter_map(root_of).collect();
        roots.sort();
        roots.dedup_by(|inner, outer| inner.starts_with(outer));
        if roots != self.roots {
            self.drop_watches(|_| true);
            self.roots = roots;
        }
    }

    fn watch(&mut self, folder: &Path) -> notify::Result<()> {
        // A recursive watch does not follow links.
        let is_really_below = |root: &&PathBuf| match (folder.strip_prefix(root), dunce::canonicalize(root)) {
            (Ok(rest), Ok(real)) => dunce::canonicalize(folder).is_ok_and(|own| own == real.join(rest)),
            _ => false,
        };
        match self.roots.iter().find(is_really_below) {
            None => self.inner.watch(folder, RecursiveMode::NonRecursive),
            Some(root) if root == folder => self.inner.watch(folder, RecursiveMode::Recursive),
            Some(_) => {
                self.covered.insert(folder.to_owned());
                Ok(())
            }
        }
    }

    /// Returns false if events were lost, in which case everything is suspect.
    pub fn consider(&mut self, event: DiskEvent, files: &Files, pending: &mut PendingChanges) -> bool {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            pending.needs_search = true;
            return false;
        };
        let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)));
        for path in event.paths {
            let is_in_open_folder = path.parent().is_some_and(|parent| self.open_folders.contains(parent));
            let is_wanted = self.wanted.contains(&path);
            if !is_write && self.is_folder_on_the_way(&path) {
                // A watch follows the folder that it was put on, not its name.
                self.drop_watches(|folder| folder.starts_with(&path));
                pending.needs_search = true;
            }
            let is_known_file = is_wanted && files.kind(&path) == Some(EntryKind::File);
            let may_be_new =
                !is_write && !is_known_file && !is_leftover(&path) && (path.is_dir() || is_candidate(&path));
            pending.needs_search |= is_in_open_folder && (may_be_new || path.ends_with(".gitignore"));
            if is_wanted || (is_in_open_folder && !is_write) {
                pending.named.insert(path);
            }
        }
        true
    }

    /// A watched folder, or one that has appeared on the way to a path that was looked for.
    fn is_folder_on_the_way(&self, path: &Path) -> bool {
        self.watched.contains(path) || (path.is_dir() && self.wanted.iter().any(|wanted| wanted.starts_with(path)))
    }

    fn drop_watches(&mut self, is_dropped: impl Fn(&Path) -> bool) {
        for folder in self.watched.extract_if(|folder| is_dropped(folder)) {
            if !self.covered.remove(&folder) {
                _ = self.inner.unwatch(&folder);
            }
        }
    }
}

fn explain(error: &notify::Error) -> String {
    match error.kind {
        ErrorKind::MaxFilesWatch => "the system has run out of file watches".to_owned(),
        _ => format!("the system cannot watch files: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[test]
    fn one_recursive_watch_stands_for_all_folders_below_the_root() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        let searched: Vec<_> = (0..30).map(|number| root.join(format!("apps/{number}"))).collect();
        for folder in &searched {
            std::fs::create_dir_all(folder).unwrap();
        }
        let (sender, events) = mpsc::channel();
        let mut watcher = Watcher::new(move |event| _ = sender.send(event)).unwrap();
        watcher.is_recursive = true;
        let (files, mut pending) = (Files::default(), PendingChanges::default());
        watcher.follow(&files, std::slice::from_ref(&root), &searched).unwrap();
        let own: Vec<_> = watcher.watched.difference(&watcher.covered).filter(|it| it.starts_with(&root)).collect();
        assert_eq!(own, [&root]);

        let new = root.join("apps/7/new.yaml");
        std::fs::write(&new, "").unwrap();
        while !pending.named.contains(&new) {
            watcher.consider(events.recv_timeout(Duration::from_secs(60)).unwrap(), &files, &mut pending);
        }
        assert!(pending.needs_search);
    }
}
