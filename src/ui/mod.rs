//! The window. It draws the latest snapshot and sends commands; only this folder knows egui.

mod action;
mod background;
mod command;
mod editor;
mod scene;
mod source;
mod tabs;
mod theme;
mod tour;
mod widgets;
