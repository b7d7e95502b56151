//! The deploy tools, a folder each: inputs go in, objects and a trace come out.
//!
//! A tool knows nothing of targets, of modes or of another tool's options; `deploy` joins them.

pub mod argocd;
pub mod files;
pub mod flux;
mod gap;
pub mod helm;
pub mod kustomize;
mod programs;
pub mod skaffold;

pub use gap::{Gap, GapCause, Hides, Remote};
pub use programs::{Invocation, Program, ProgramError, Programs, TemplateJob};
pub use skaffold::{PLACEHOLDER_TAG, skaffold_inputs};
