//! The few widgets that every panel is made of.

mod controls;
mod list;
mod notices;
mod piece;
mod row;
mod shorten;
mod split;

pub use controls::{
    checkbox, drop_down, flat_button, icon_button, link, primary_button, segmented, shortcut_text, text_field,
    toggle_button, wrapping_field,
};
pub use list::{ListEvent, RowList};
pub use notices::{banner, caption, empty_state, padded, prose, prose_line, remainder, section_title, toolbar};
pub use piece::{Piece, elided};
pub use row::Row;
pub use shorten::Cut;
pub use split::{Edge, confined, split_panel};
