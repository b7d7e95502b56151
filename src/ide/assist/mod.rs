//! What the editor can say about the text at a cursor, even while that text is not yet YAML.
//!
//! `tokens` reads the text, `cursor` finds the object and the field, and `assistant` answers from the schema.

mod assistant;
mod cursor;
mod tokens;

pub use assistant::{Assistant, Completion, CompletionKind, Completions, FieldHelp};
pub use cursor::{document_around, path_at};
