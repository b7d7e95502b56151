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
mod remote;
pub mod skaffold;

pub use gap::{Gap, GapCause, Hides};
pub use programs::{Invocation, Program, ProgramError, Programs, TemplateJob};
pub use remote::{FetchedCopy, GitFolder, Remote, is_web_address, without_login};
pub use skaffold::{PLACEHOLDER_TAG, skaffold_inputs};
