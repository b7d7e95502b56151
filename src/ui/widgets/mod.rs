//! The few widgets that every panel is made of.

mod controls;
mod list;
mod notices;
mod row;

pub use controls::{drop_down, flat_button, icon_button, link, primary_button, segmented, text_field, toggle_button};
pub use list::{ListEvent, RowList};
pub use notices::{banner, empty_state, padded, prose, section_title, toolbar};
pub use row::{Piece, Row, elided};
