//! The lines of the folder tree, made away from the window's thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::name_of;
use crate::host::{FileStatus, FolderListing, changes_since_commit};
use crate::model::Snapshot;
use crate::source::EntryKind;

pub struct Node {
    pub path: PathBuf,
    pub kind: EntryKind,
    pub depth: usize,
    /// The position after its last descendant.
    pub end: usize,
    /// A folder is modified if anything in it differs.
    pub status: Option<FileStatus>,
}

/// Depth first, with folders before files.
#[derive(Default)]
pub struct Nodes {
    /// The folder that holds them all. It is above the workspace if a build reads files there.
    pub top: PathBuf,
    pub all: Vec<Node>,
    pub is_truncated: bool,
}

type Children<'a> = BTreeMap<&'a Path, Vec<(&'a Path, EntryKind)>>;

impl Nodes {
    pub fn of(snapshot: &Snapshot) -> Self {
        let FolderListing { entries, is_truncated } = FolderListing::of(snapshot);
        let holds_all = |folder: &&Path| entries.keys().all(|path| path.starts_with(folder));
        let top = snapshot.root.ancestors().find(holds_all).unwrap_or(&snapshot.root);
        let (mut children, mut seen) = (Children::new(), FxHashSet::default());
        for (path, &kind) in &entries {
            for entry in path.ancestors().take_while(|&entry| entry != top && seen.insert(entry)) {
                let kind = if entry == path { kind } else { EntryKind::Folder };
                children.entry(entry.parent().unwrap_or(top)).or_default().push((entry, kind));
            }
        }
        let mut statuses = changes_since_commit(&snapshot.root);
        for changed in statuses.keys().cloned().collect::<Vec<_>>() {
            for folder in changed.ancestors().skip(1) {
                statuses.entry(folder.to_owned()).or_insert(FileStatus::Modified);
            }
        }
        let is_new = top.ancestors().any(|folder| statuses.get(folder) == Some(&FileStatus::New));
        let mut nodes = Self { top: top.to_owned(), all: Vec::new(), is_truncated };
        nodes.add_children(top, 0, is_new, &mut children, &statuses);
        nodes
    }

    fn add_children(
        &mut self,
        folder: &Path,
        depth: usize,
        is_new: bool,
        children: &mut Children<'_>,
        statuses: &FxHashMap<PathBuf, FileStatus>,
    ) {
        let mut entries = children.remove(folder).unwrap_or_default();
        entries.sort_by_cached_key(|&(path, kind)| (kind == EntryKind::File, name_of(path).to_lowercase()));
        for (path, kind) in entries {
            let position = self.all.len();
            let status = if is_new { Some(FileStatus::New) } else { statuses.get(path).copied() };
            self.all.push(Node { path: path.to_owned(), kind, depth, end: 0, status });
            self.add_children(path, depth + 1, status == Some(FileStatus::New), children, statuses);
            self.all[position].end = self.all.len();
        }
    }
}
