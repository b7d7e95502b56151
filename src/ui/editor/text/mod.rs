//! Text and what can be done to it. Nothing here knows how it is drawn.

mod alignment;
mod buffer;
pub mod cells;
mod change;
mod history;
mod motion;
#[cfg(test)]
mod properties;
mod secrets;
mod typing;
mod words;

pub use alignment::{Alignment, Difference, Side};
pub use buffer::{Buffer, Selection};
pub use change::Change;
pub use motion::{Motion, documents_around};
pub use secrets::Secrets;
pub use typing::indentation;
