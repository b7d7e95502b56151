//! The trait through which all files are read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileId, ReadError, Revision, SourceText};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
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

    /// What to note on a result that still holds. A side branch of some files, such as a baseline, names their revision
    /// and not its own, of which they know nothing.
    fn lasting_revision(&self) -> Option<Revision> {
        self.revision()
    }

    /// The paths about which any answer may differ from that at `revision`; `None` if that is not known.
    fn changed_since(&self, _revision: Revision) -> Option<Vec<FileId>> {
        None
    }
}
