//! The search of a folder for YAML and JSON files.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::Gitignore;

use super::Progress;
use crate::model::survey::{Listing, file_name, has_extension};
use crate::model::{CONFIG_FILE, SkipReason, Skipped};
use crate::source::{Code, FileId, Finding, Span, limits};

/// Honours `.gitignore`, in a repository or not, and follows links.
pub fn search(folder: &Path, ignored: &Gitignore, progress: &Progress, listing: &mut Listing) {
    let first = listing.files.len();
    let mut walker = WalkBuilder::new(folder);
    walker.hidden(false).ignore(false).git_global(false).require_git(git_top(folder).is_some()).follow_links(true);
    let ignored = ignored.clone();
    walker.filter_entry(move |entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.depth() == 0 || !is_leftover(entry.path()) && !ignored.matched(entry.path(), is_folder).is_ignore()
    });
    for entry in walker.build() {
        if progress.is_cancelled() {
            break;
        }
        match entry {
            Ok(entry) => add_entry(listing, entry),
            Err(error) => add_error(listing, &error, folder),
        }
        if listing.files.len() + listing.folders.len() > limits::FILES {
            let message =
                format!("this folder is past the limit of {} files and folders; open a part of it", limits::FILES);
            listing.findings.push(Finding::new(Code::LimitExceeded, Span::start_of(FileId::of(folder)), message));
            break;
        }
    }
    listing.files[first..].sort_unstable();
    listing.folders.sort_unstable();
}

fn add_entry(listing: &mut Listing, entry: ignore::DirEntry) {
    listing.has_links |= entry.path_is_symlink();
    match entry.file_type() {
        Some(kind) if kind.is_dir() => listing.folders.push(entry.into_path()),
        _ if !is_candidate(entry.path()) => {}
        Some(kind) if kind.is_file() => listing.files.push(entry.into_path()),
        _ => listing.skipped.push(Skipped { path: entry.into_path(), reason: SkipReason::NotAFile }),
    }
}

fn add_error(listing: &mut Listing, error: &ignore::Error, path: &Path) {
    let bad_link = |path: &Path| Skipped { path: path.to_owned(), reason: SkipReason::BadLink };
    match error {
        ignore::Error::WithDepth { err, .. } => add_error(listing, err, path),
        ignore::Error::WithPath { path, err } => add_error(listing, err, path),
        ignore::Error::Loop { child, .. } => listing.skipped.push(bad_link(child)),
        _ if is_leftover(path) || !error.is_io() => {}
        _ if path.is_symlink() && !path.exists() => listing.skipped.push(bad_link(path)),
        _ => {
            let cause = error.io_error().map_or_else(|| error.to_string(), |error| error.kind().to_string());
            let span = Span::start_of(FileId::of(path));
            listing.findings.push(Finding::new(Code::UnreadableFile, span, format!("cannot read this: {cause}")));
        }
    }
}

pub fn git_top(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}

pub fn is_candidate(path: &Path) -> bool {
    (has_extension(path, &["yaml", "yml", "json"]) && file_name(path) != CONFIG_FILE)
        || file_name(path) == "Kustomization"
}

/// What editors, merge tools and version control leave beside the real files. Most lack our extensions anyway.
pub fn is_leftover(path: &Path) -> bool {
    let name = file_name(path);
    let is_merge_copy = || {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let marked = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        marked.len() < stem.len()
            && ["_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"].iter().any(|mark| marked.ends_with(mark))
    };
    // `..data` and its siblings are the inside of a mounted ConfigMap, whose files are linked from beside them.
    [".#", "._", ".~", "~$", ".."].iter().any(|prefix| name.starts_with(prefix))
        || matches!(name, ".git" | ".hg" | ".svn" | ".jj" | ".history" | ".idea" | ".ipynb_checkpoints" | "__MACOSX")
        || is_merge_copy()
}
