//! Targets, the stages that build them, what their tools miss, and where a rewrite is written.
//!
//! A [`Target`] says what to build and with which tool. [`build()`] turns it into a [`Build`]: objects, findings and
//! gaps. A [`Stage`] is a build with the files that it read, and a [`Tree`] holds the stages of all targets, those that
//! built objects declare included. `flux`, `argocd` and `helm` join the tools to that tree.
//!
//! Invariants:
//! - A build reads files only through its [`BuildRequest`]. Whatever a target needs of other targets is looked up when
//!   it is declared, through [`Surroundings`].
//! - A stage is kept for as long as what it read is unchanged, so a kept tree equals a new one.
//! - What cannot be seen is a gap, and never an error.

mod applier;
mod argocd;
mod build;
mod declare;
#[cfg(test)]
pub mod fixture;
mod flux;
mod helm;
mod layout;
mod misses;
mod reach;
mod rebuild;
mod repository;
mod skaffold;
#[cfg(test)]
mod skaffold_tests;
mod stage;
mod summary;
mod surroundings;
mod target;
mod tree;
mod write;

pub use applier::{Applier, Handling, Role};
pub use argocd::ApplicationSpec;
pub use build::{Build, BuildRequest, ToolOptions, build, build_part};
pub use declare::Declared;
pub use flux::FluxSpec;
pub use helm::HelmOptions;
pub use layout::*;
pub use misses::{Miss, MissFinder, MissFix, Usage, broken_seal, drop_symptoms, guessed_scope};
pub use reach::Reach;
pub use rebuild::{build_excerpt, looks_the_same_to_others, rebuild};
pub use repository::*;
pub use stage::{FileChanges, Stage};
pub use surroundings::Surroundings;
pub use target::*;
pub use tree::{Tree, TreeNode, TreeRequest};
pub use write::*;
