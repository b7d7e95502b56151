//! Reads a cluster through the user's `kubectl`, so that every login plugin works.
//!
//! - Only a flag or a click names a context. Nothing in a workspace can.
//! - [`Kubectl`] has no verb but `version`, `get` and the reading of its own configuration.
//! - Only [`read_failed_pulls`] asks for the content of a Secret, and only of the pull secrets of failing pods.
//! - A part that cannot be read becomes a message, and the other parts are still returned.

mod error;
mod kubectl;
mod objects;
mod pulls;
mod state;

pub use error::ClusterError;
pub use kubectl::{Kubectl, list_contexts};
pub use objects::{LiveObjects, read_live_objects};
pub use pulls::{PullScope, read_failed_pulls};
pub use state::read_state;
