//! Text and what can be done to it. Nothing here knows how it is drawn.
//!
//! A `Buffer` has lines. An `Alignment` puts the lines of two buffers into pairs, and a `Layout` gives each pair its
//! rows on the screen: one, several when it wraps, or none when it is folded. Whatever points into a buffer follows
//! its `Change`s.

mod alignment;
pub mod blocks;
mod buffer;
pub mod cells;
mod change;
mod folds;
mod history;
mod layout;
mod lines;
mod motion;
#[cfg(test)]
mod properties;
mod secrets;
mod selection;
mod typing;
mod words;
mod wrapping;

pub use alignment::{Alignment, Difference};
pub use buffer::Buffer;
pub use change::Change;
pub use folds::Folds;
pub use layout::{Hidden, Layout, Slot};
pub use lines::Vertical;
pub use motion::{Motion, documents_around};
pub use secrets::Secrets;
pub use selection::Selection;
pub use words::indentation;
pub use wrapping::{Breaks, Segment, Wrapping};

pub use crate::ide::Side;
