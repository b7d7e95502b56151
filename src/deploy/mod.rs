//! Targets, the stages that build them, what their tools miss, and where a rewrite is written.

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
