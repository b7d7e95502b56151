//! The centre of the window: one file in the editor, with all that the snapshot knows about it.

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
