//! A code editor with a preview beside it. It knows nothing of workspaces: it takes plain data and returns events.
//!
//! Both sides share one scroll and one layout, so a line stays beside its partner however they wrap or fold. A frame
//! costs time for the visible rows only: the layout is redone on an edit, a fold or a resize. The cursor is never in
//! a hidden line; whatever hides it is opened.

mod abridge;
mod action;
mod arrange;
mod comparison;
mod completion;
mod divider;
mod find;
mod folding;
mod geometry;
mod go_to_line;
mod highlight;
mod host;
mod keyboard;
mod options;
mod paint;
mod pane;
mod pointer;
mod preview;
mod rendered;
mod scroll;
mod state;
mod sticky;
#[cfg(test)]
mod tests;
mod text;
mod tip;
mod view;

pub use action::Action;
pub use comparison::Comparison;
pub use divider::{EVEN_SPLIT, set_split, split};
pub use highlight::Language;
pub use host::{Events, Host, Suggestion, Suggestions};
pub use options::Options;
pub use state::Editor;
pub use text::Buffer;

pub use crate::ide::{Fit, Mark, Place, Preview, Side};
