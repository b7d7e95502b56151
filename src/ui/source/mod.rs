//! The centre of the window: one file in the editor, with all that the snapshot knows about it.

mod aids;
mod breadcrumb;
mod header;
mod references;
mod rename;
#[cfg(test)]
mod tests;
mod tooltip;
mod view;

pub use view::SourceView;
