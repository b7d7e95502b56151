//! What Skaffold deploys, and how it rewrites images and labels on the way.

mod artifacts;
mod config;
mod glob;
mod options;
mod profiles;
mod rewrite;
mod selector;

pub use artifacts::{PLACEHOLDER_TAG, bare_name};
pub use config::{Manifests, Project, is_config, skaffold_inputs};
pub use options::Options;
pub use rewrite::Rewriter;
pub use selector::{EVERY_PATH, Filter, ResourceSelector, spell};
