//! The one door to file contents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Code, FileId, Revision, SourceText, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("no such file or folder")]
    NotFound,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("line {line} is not UTF-8 or UTF-16 text; save the file as UTF-8")]
    NotText { line: usize },
    #[error("it is larger than the file size limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(String),
}

impl ReadError {
    pub fn code(&self) -> Code {
        match self {
            Self::TooLarge => Code::LimitExceeded,
            Self::NotText { .. } => Code::YamlSyntax,
            Self::NotFound | Self::NotAFile | Self::Io(_) => Code::UnreadableFile,
        }
    }
}

/// Files as the user sees them: unsaved buffers first, then the disk.
///
/// Paths are absolute and normalised. Whatever is asked for is watched from then on, found or not.
pub trait Sources: Sync {
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError>;

    /// For content that need not be text, such as a generator's files.
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    /// What is at `path`, following symbolic links.
    fn kind(&self, path: &Path) -> Option<EntryKind>;

    /// `path` with its symbolic links resolved; `path` itself if it does not exist.
    fn real_path(&self, path: &Path) -> PathBuf;

    /// A folder's direct entries, sorted.
    fn entries(&self, folder: &Path) -> Vec<PathBuf>;

    /// The present state. With `None`, nothing that is made from these files is cached.
    fn revision(&self) -> Option<Revision> {
        None
    }

    /// The paths about which any answer may differ from that at `revision`; `None` if that is not known.
    fn changed_since(&self, _revision: Revision) -> Option<Vec<FileId>> {
        None
    }
}
