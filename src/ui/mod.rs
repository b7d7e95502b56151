//! The window. It draws the latest snapshot and sends commands; only this folder knows egui.
//!
//! A `Session` holds the latest `Model`, which is immutable. In each frame every panel gets a `Scene`: that model, the
//! selection, and a queue of `Command`s. `App` runs the commands once all panels are drawn. Work that is too slow for a
//! frame goes to the engine or to a `Background`, and lists draw only their visible rows.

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
mod outbox;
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
