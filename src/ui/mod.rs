//! The window. It draws the latest snapshot and sends commands; only this folder knows egui.

mod editor;
mod theme;
