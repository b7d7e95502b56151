//! Text to trees with spans, and tree changes back to text edits.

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
#[cfg(test)]
pub use diff::Difference;
pub use diff::differences;
pub use documents::Documents;
pub use emit::{emit, fits_block, is_mistakable, quoted_if_needed, rfc3339};
pub use memo::Memo;
pub use node::{Entry, Key, Map, Node, Style, Value};
pub use parse::{Document, ParsedFile, parse, parse_str};
pub use path::{FieldPath, Step};
pub use reads::Reads;
pub use record::{Record, Rigor};
pub use scalar::{Dialect, Scalar, ScalarKind};
pub use size::{Size, check_path_length, check_size};
pub use splice::{SpliceError, splice};
pub use write::to_yaml;
