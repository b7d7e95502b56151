//! What the editor can say about the text at a cursor, even while that text is not yet YAML.

mod assistant;
mod cursor;
mod tokens;

pub use assistant::{Assistant, Completion, CompletionKind, Completions, FieldHelp};
pub use cursor::{document_around, path_at};
