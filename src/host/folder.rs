//! The workspace as an editor sees it: every file that git does not ignore, whether or not it is a manifest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use ignore::WalkBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Files;
use super::git::{Differences, Entry, Version};
use super::walk::{git_top, is_leftover};
use crate::model::{FileStore, Snapshot};
use crate::source::{EntryKind, FileId, SourceText, limits};

#[derive(Default)]
pub struct FolderListing {
    pub entries: BTreeMap<PathBuf, EntryKind>,
    /// Whether the walk stopped at the limit on files.
    pub is_truncated: bool,
}

/// How a file or folder differs from the last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileStatus {
    /// For a folder, so is all that it holds.
    New,
    Modified,
}

impl FolderListing {
    /// What is below the opened paths, and what a build reads elsewhere in their repository.
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut listing = Self::default();
        let repository = git_top(&snapshot.root);
        let top = repository.as_ref().unwrap_or(&snapshot.root);
        for file in snapshot.files.texts_read() {
            if file.path().starts_with(top) && !snapshot.files.is_provided(file.path()) && file.path().is_file() {
                listing.entries.insert(file.path().to_owned(), EntryKind::File);
            }
        }
        for opened in snapshot.settings.paths.iter().filter(|path| path.is_absolute()) {
            let mut walker = WalkBuilder::new(opened);
            walker.hidden(false).ignore(false).git_global(false).require_git(repository.is_some());
            walker.filter_entry(|entry| entry.depth() == 0 || !is_leftover(entry.path()));
            // What cannot be read is a finding of the workspace already.
            for entry in walker.build().flatten() {
                if listing.entries.len() >= limits::FILES {
                    listing.is_truncated = true;
                    return listing;
                }
                match entry.path().metadata() {
                    Ok(found) if found.is_dir() => listing.entries.insert(entry.into_path(), EntryKind::Folder),
                    Ok(found) if found.is_file() => listing.entries.insert(entry.into_path(), EntryKind::File),
                    _ => None,
                };
            }
        }
        listing
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.entries.iter().filter(|(_, kind)| **kind == EntryKind::File).map(|(path, _)| path.as_path())
    }

    /// The files that are text, with unsaved edits. Those that the snapshot has not read are not kept in it.
    pub fn texts<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Arc<SourceText>> + 'a {
        let read: FxHashSet<_> = snapshot.files.texts_read().into_iter().map(FileId::path).collect();
        self.files().filter_map(move |path| match read.contains(path) {
            true => snapshot.files.text(path).ok(),
            false => Files::default().on_disk(path).ok(),
        })
    }
}

/// Empty outside a repository, and before its first commit.
pub fn changes_since_commit(folder: &Path) -> FxHashMap<PathBuf, FileStatus> {
    let differences =
        git_top(folder).and_then(|top| Some((Differences::new(&top, Version::Revision("HEAD")).ok()?, top)));
    let Some((differences, top)) = differences else { return FxHashMap::default() };
    let status = |(path, committed): (&PathBuf, &Entry)| {
        let status = if *committed == Entry::Absent { FileStatus::New } else { FileStatus::Modified };
        Some((top.join(path.strip_prefix(&differences.top).ok()?), status))
    };
    differences.entries.iter().filter_map(status).collect()
}

/// Makes the folders on the way, and replaces nothing.
pub fn move_path(from: &Path, to: &Path) -> io::Result<()> {
    if fs::symlink_metadata(to).is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::rename(from, to)
}
