//! The text that is shown beside a file's source, and the problems that are marked in either.

use std::ops::Range;

use crate::source::Severity;

pub struct Preview {
    pub text: String,
    pub marks: Vec<Mark>,
    pub fit: Fit,
}

/// How a preview relates to the text beside it.
pub enum Fit {
    /// The same text with changes, which are found and marked.
    Compared,
    /// A text of its own, in which these sorted bytes are marked as new.
    Apart(Vec<Range<usize>>),
    /// A text that a program makes from the source. What an edit changes in it is marked, and shown beside the cursor.
    Rendered,
}

/// An underline, an icon in the gutter and a tick on the scroll bar.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub range: Range<usize>,
    pub severity: Severity,
    /// Shown on hover.
    pub message: String,
    pub help: Option<String>,
    /// A few words after the end of the line, which is then highlighted as well.
    pub note: Option<String>,
}
