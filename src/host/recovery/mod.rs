//! Work that outlives a window: unsaved edits, and rewrite rules that were not applied.
//!
//! Each window has a [`Journal`], which stores both, readable by the user alone. A later window finds the edits as a
//! [`RecoveredEdits`]. A stored edit is removed only once it is saved, discarded, or in another window's journal.

mod journal;
mod recovered;
mod rules;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::journal::Journal;
pub use self::recovered::RecoveredEdits;
pub use self::rules::kept_rules;

const FOLDER: &str = "unsaved";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnsavedEdit {
    pub path: PathBuf,
    /// The file's text when editing began, to tell whether it has changed since.
    pub base: String,
    pub text: String,
}

/// One file of `unsaved/`.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    edits: Vec<UnsavedEdit>,
}
