//! A problem shown in the text.

use std::ops::Range;

use crate::source::Severity;

/// An underline, an icon in the gutter and a tick on the scroll bar.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub range: Range<usize>,
    pub severity: Severity,
    /// Shown on hover.
    pub message: String,
    pub help: Option<String>,
    /// A few words after the end of the line, which is then washed as well.
    pub note: Option<String>,
}
