//! What kustomize, Skaffold and Helm make of a user's files, and what they miss.

mod build;
mod files;
mod fix;
#[cfg(test)]
mod fixture;
mod helm;
pub mod kustomize;
mod programs;
mod reach;
mod rebuild;
mod review;
mod skaffold;
mod target;

pub use build::{Build, BuildRequest, ToolOptions, build, build_part};
pub use fix::{
    configure_tool, kustomizations_to_configure, recipe_as_kustomization, resource_selector, transformer_configuration,
    write_recipe,
};
pub use programs::{Invocation, Program, ProgramError, Programs};
pub use reach::Reach;
pub use rebuild::rebuild;
pub use review::{Miss, Remedy, Review, Usage, drop_symptoms};
pub use skaffold::{PLACEHOLDER_TAG, skaffold_inputs};
pub use target::{Mode, Target, TargetKind};
