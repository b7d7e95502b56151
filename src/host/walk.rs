//! The YAML and JSON files below a folder.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::{Progress, SkipReason, Skipped};
use crate::model::CONFIG_FILE;
use crate::source::{Code, FileId, Finding, Span, limits};

#[derive(Debug, Default, PartialEq)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub folders: Vec<PathBuf>,
    pub skipped: Vec<Skipped>,
    pub findings: Vec<Finding>,
    pub has_links: bool,
}

impl Listing {
    /// Honours `.gitignore`, in a repository or not, and follows links.
    pub fn add_folder(&mut self, folder: &Path, progress: &Progress) {
        let first = self.files.len();
        let mut walker = WalkBuilder::new(folder);
        walker.hidden(false).ignore(false).git_global(false).require_git(is_in_repository(folder)).follow_links(true);
        for entry in walker.filter_entry(|entry| entry.depth() == 0 || !is_leftover(entry.path())).build() {
            if progress.is_cancelled() {
                break;
            }
            match entry {
                Ok(entry) => self.add_entry(entry),
                Err(error) => self.add_error(&error, folder),
            }
            if self.files.len() + self.folders.len() > limits::FILES {
                let message =
                    format!("this folder is past the limit of {} files and folders; open a part of it", limits::FILES);
                self.findings.push(Finding::new(Code::LimitExceeded, Span::start_of(FileId::of(folder)), message));
                break;
            }
        }
        self.files[first..].sort_unstable();
        self.folders.sort_unstable();
    }

    fn add_entry(&mut self, entry: ignore::DirEntry) {
        self.has_links |= entry.path_is_symlink();
        match entry.file_type() {
            Some(kind) if kind.is_dir() => self.folders.push(entry.into_path()),
            _ if !is_candidate(entry.path()) => {}
            Some(kind) if kind.is_file() => self.files.push(entry.into_path()),
            _ => self.skipped.push(Skipped { path: entry.into_path(), reason: SkipReason::NotAFile }),
        }
    }

    fn add_error(&mut self, error: &ignore::Error, path: &Path) {
        let bad_link = |path: &Path| Skipped { path: path.to_owned(), reason: SkipReason::BadLink };
        match error {
            ignore::Error::WithDepth { err, .. } => self.add_error(err, path),
            ignore::Error::WithPath { path, err } => self.add_error(err, path),
            ignore::Error::Loop { child, .. } => self.skipped.push(bad_link(child)),
            _ if is_leftover(path) || !error.is_io() => {}
            _ if path.is_symlink() && !path.exists() => self.skipped.push(bad_link(path)),
            _ => {
                let cause = error.io_error().map_or_else(|| error.to_string(), |error| error.kind().to_string());
                let span = Span::start_of(FileId::of(path));
                self.findings.push(Finding::new(Code::UnreadableFile, span, format!("cannot read this: {cause}")));
            }
        }
    }
}

/// Inside a repository, ignore files above its top do not count.
fn is_in_repository(folder: &Path) -> bool {
    folder.ancestors().any(|folder| folder.join(".git").exists())
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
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
