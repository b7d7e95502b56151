//! What Skaffold deploys, and how it rewrites images and labels on the way.

mod artifacts;
mod config;
mod glob;
mod profiles;
mod rewrite;
mod selector;
#[cfg(test)]
mod tests;

pub use artifacts::{PLACEHOLDER_TAG, bare_name};
pub use config::{Manifests, Project, is_config, skaffold_inputs};
pub use rewrite::Rewriter;
pub use selector::{EVERY_PATH, Filter, ResourceSelector, spell};
