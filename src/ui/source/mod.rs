//! The centre of the window: one file in the editor, with all that the snapshot knows about it.

mod aids;
mod breadcrumb;
mod explanation;
mod header;
mod lookup;
mod provenance;
mod reading;
mod references;
mod rename;
#[cfg(test)]
mod tests;
mod view;

pub use view::SourceView;
