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

pub use artifacts::{PLACEHOLDER_TAG, bare_name};
pub use config::{HelmRelease, Manifests, Module, Project, artifacts_above, is_config, skaffold_inputs};
pub use options::Options;
pub use rewrite::Rewriter;
pub use selector::{Filter, ResourceSelector, spell};
