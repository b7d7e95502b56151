//! Text to trees with spans, and tree changes back to text edits.
//!
//! `parse` reads a file in one of two dialects, kubectl's or kustomize's, into a [`Node`] per document. `splice` turns a
//! changed tree into the smallest edits of the text; `emit` prints a tree as kustomize does, and `write` for people.
//!
//! Invariants:
//! - A node keeps the span of the text that it came from, wherever it is copied. Equality ignores spans and styles.
//! - Trees share their collections. A write copies only the path to what it changes.
//! - A parsed tree is within the limits on depth and size, so code may recurse over it. Code that grows a tree by a
//!   user's rule calls [`check_path_length`] before it follows a path, and holds the result to a [`Size`].
//! - A broken document gives a finding, and the file's other documents are still read.

mod builder;
mod by_tree;
mod diff;
mod documents;
mod emit;
mod events;
#[cfg(test)]
pub mod fixture;
mod json;
mod leniency;
mod memo;
mod node;
mod parse;
mod path;
mod reads;
mod record;
mod scalar;
mod size;
mod splice;
mod write;

pub use by_tree::ByTree;
pub use diff::{Difference, differences};
pub use documents::Documents;
pub use emit::{emit, fits_block, is_mistakable, quoted_if_needed, rfc3339};
pub use memo::Memo;
pub use node::{Entry, Key, Lookup, Map, Node, Style, Value};
pub use parse::{Document, ParsedFile, parse, parse_str};
pub use path::{FieldPath, Step};
pub use reads::Reads;
pub use record::{Record, Strictness};
pub use scalar::{Dialect, Scalar, ScalarKind};
pub use size::{Size, check_path_length, check_size};
pub use splice::{SpliceError, splice};
pub use write::to_yaml;
