//! What kustomize, Skaffold and Helm make of a user's files, and what they miss.

mod build;
mod programs;
mod target;

pub use build::{Build, BuildRequest, ToolOptions, build};
pub use programs::{Invocation, Program, ProgramError, Programs};
pub use target::{Mode, Target, TargetKind};
