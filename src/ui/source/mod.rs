//! The centre of the window: one file in the editor, with all that the snapshot knows about it.
//!
//! A `SourceView` joins an `Editor`, which knows only text, to a `FileAnalysis`, which knows what the text means. An
//! analysis counts only for the text that it was made from, so one of an older text is never used for offsets.

mod breadcrumb;
mod header;
mod help;
mod references;
mod rename;
#[cfg(test)]
mod tests;
mod tooltip;
mod view;

pub use view::SourceView;
