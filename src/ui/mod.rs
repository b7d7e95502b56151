//! The window. It draws the latest snapshot and sends commands; only this folder knows egui.

mod action;
mod app;
mod background;
mod cluster_picker;
mod command;
mod dialogs;
mod documents;
mod editor;
mod glimpse;
#[cfg(test)]
mod harness;
mod launch;
mod overview;
mod preferences;
mod rewrites;
mod scene;
mod scope;
mod session;
mod source;
mod tabs;
mod theme;
mod timings;
mod tour;
mod tree;
mod widgets;

pub use launch::run;
