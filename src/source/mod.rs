//! Files, places in them, findings, and the trait through which everything reads.
//!
//! A [`FileId`] names a path, a [`SourceText`] is that file's decoded text, and a [`Span`] a range of it. Every problem
//! is a [`Finding`] with a span and a [`Code`]. Files come from [`Sources`], whose [`Revision`] tells caches what changed.
//!
//! Invariants:
//! - An id means the same path for the life of the process, so spans can be compared across snapshots.
//! - A text encodes back to the bytes that it was decoded from.
//! - Every bound on input is in [`limits`].

mod code;
mod file;
mod finding;
pub mod limits;
#[cfg(test)]
mod memory;
mod panics;
mod parallel;
mod read_error;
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
pub use read_error::ReadError;
pub use revision::{Revision, SharedRevision};
pub use sources::{EntryKind, Sources};
pub use span::Span;
pub use text::{Position, SourceText, TextEdit, apply_edits};
pub use update::FileUpdate;
pub use wording::{count, nearest, printable, printable_line};
