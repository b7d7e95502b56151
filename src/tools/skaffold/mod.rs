//! What Skaffold deploys, and how it rewrites images and labels on the way.
//!
//! A config and those that it requires are read into a [`Project`], with old layouts upgraded and profiles applied. A
//! [`Rewriter`] then passes over the manifests, and acts only where the [`ResourceSelector`] allows. Skaffold itself is
//! never run, and no image is built: where no tag is given, an artifact gets [`PLACEHOLDER_TAG`].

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
