//! What Skaffold deploys, and how it rewrites images and labels on the way.

mod artifacts;
mod config;
mod glob;
mod optional;
mod options;
mod profiles;
mod rewrite;
mod selector;
mod upgrade;
mod variants;

pub use artifacts::{PLACEHOLDER_TAG, bare_name};
pub use config::{HelmRelease, Manifests, Module, Project, is_config};
pub use options::Options;
pub use rewrite::Rewriter;
pub use selector::{Filter, ResourceSelector, spell};
pub use variants::{artifacts_above, skaffold_inputs};
