//! Files, places in them, findings, and the trait through which everything reads.

mod code;
mod file;
mod finding;
pub mod limits;
#[cfg(test)]
mod memory;
mod panics;
mod parallel;
mod revision;
mod sources;
mod span;
mod text;
mod update;
mod wording;

pub use code::{Code, Severity};
pub use file::{FileId, normalize_path, relative_path};
pub use finding::{Finding, Fix, Subject};
#[cfg(test)]
pub use memory::MemorySources;
pub use panics::catch_panic;
pub use parallel::map_in_turn;
pub use revision::{Revision, SharedRevision};
pub use sources::{EntryKind, ReadError, Sources};
pub use span::Span;
pub use text::{Position, SourceText, TextEdit, apply_edits};
pub use update::FileUpdate;
pub use wording::{count, nearest, printable, printable_line};
