//! Targets, the stages that build them, what their tools miss, and where a rewrite is written.

mod build;
#[cfg(test)]
pub mod fixture;
mod helm;
mod misses;
mod reach;
mod rebuild;
#[cfg(test)]
mod skaffold_tests;
mod target;
mod write;

pub use build::{Build, BuildRequest, ToolOptions, build, build_part};
pub use misses::{Miss, Remedy, Review, Usage, drop_symptoms};
pub use reach::Reach;
pub use rebuild::rebuild;
pub use target::{Mode, Target, TargetKind};
pub use write::{
    configure_tool, kustomizations_to_configure, recipe_as_kustomization, resource_selector, transformer_configuration,
    write_recipe,
};
