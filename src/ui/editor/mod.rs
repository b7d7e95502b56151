//! A code editor with a preview beside it. It knows nothing of workspaces: it takes plain data and returns events.

mod abridge;
mod action;
mod comparison;
mod completion;
mod divider;
mod find;
mod geometry;
mod highlight;
mod host;
mod keyboard;
mod mark;
mod paint;
mod pane;
mod pointer;
mod preview;
mod scroll;
mod state;
#[cfg(test)]
mod tests;
mod text;
mod tip;
mod view;

pub use action::Action;
pub use comparison::Comparison;
pub use divider::{EVEN_SPLIT, set_split, split};
pub use highlight::Language;
pub use host::{Events, Host, Place, Suggestion, Suggestions};
pub use mark::Mark;
pub use preview::{Fit, Preview};
pub use state::Editor;
pub use text::{Buffer, Side};
