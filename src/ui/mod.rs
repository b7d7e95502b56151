//! The window. It draws the latest snapshot and sends commands; only this folder knows egui.

mod action;
mod app;
mod background;
mod cluster_picker;
mod command;
mod dialogs;
mod documents;
mod editor;
mod files;
#[cfg(test)]
mod harness;
mod launch;
mod manual;
mod overview;
mod partial_preview;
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
mod type_ahead;
mod widgets;

pub use launch::run;
