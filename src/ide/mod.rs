//! What an editor asks about a file: preview, hover, definition, references, rename, completion and search.
//!
//! Every answer is plain data, worked out from a snapshot. A [`FileAnalysis`] holds what one snapshot says about one
//! text, so its offsets fit only that text. Completion and schema help read the text that they are given instead,
//! which may be newer than the snapshot and need not parse.

mod assist;
mod charts;
mod completion;
mod file_analysis;
mod hover;
mod lookup;
mod paths;
mod place;
mod preview;
mod provenance;
mod references;
mod rename;
mod search;

pub use assist::{Completion, CompletionKind, FieldHelp, document_around, path_at};
pub use file_analysis::{FileAnalysis, Form};
pub use hover::{Hover, SiteKind, SiteNote};
pub use lookup::{Field, Link};
pub use paths::updates_after_move;
pub use place::{Place, Side};
pub use preview::{Fit, Mark, Preview};
pub use references::references_to;
pub use rename::Renaming;
pub use search::{SearchResults, search};
