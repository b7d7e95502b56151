//! What the model needs of the disk besides the files' contents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;

use super::survey::Listing;
use crate::deploy::GitState;
use crate::source::{EntryKind, FileId, ReadError, SourceText};
use crate::yaml::Documents;

pub trait FileStore: Documents + Send {
    /// What is stored, whatever an unsaved buffer holds.
    fn on_disk(&self, path: &Path) -> Result<Arc<SourceText>, ReadError>;

    /// `Ok(None)` for a pipe, a socket or a device.
    fn on_disk_kind(&self, path: &Path) -> Result<Option<EntryKind>, ReadError>;

    /// Whether the text is on no disk, and so cannot be saved.
    fn is_provided(&self, path: &Path) -> bool;

    /// Every path on disk that was asked about.
    fn paths(&self) -> Vec<PathBuf>;

    /// Grows with [`Self::paths`], and costs nothing.
    fn path_count(&self) -> usize;

    /// The files for which an unsaved buffer stands in.
    fn unsaved(&self) -> Vec<FileId>;

    /// The files whose text was read, in order.
    fn texts_read(&self) -> Vec<FileId>;

    /// Adds the YAML and JSON files below a folder, but for those that git or `ignored` leaves out.
    fn search(&self, folder: &Path, ignored: &Gitignore, listing: &mut Listing);

    /// The top of the git work tree that holds the folder.
    fn git_top(&self, folder: &Path) -> Option<PathBuf>;

    fn git_state(&self, folder: &Path) -> GitState;

    /// The same files, with these texts standing in for theirs.
    fn with_texts(&self, texts: &[Arc<SourceText>]) -> Arc<dyn FileStore>;
}
