//! What the API server would do: defaults, validation, update rules and conversion.
//!
//! Each function takes objects and their schemas, and returns findings or a new tree; none contacts a server. What was
//! read from a real cluster comes in as a [`ClusterState`].
//!
//! A create is defaulted and validated. An update is merged into the old object, defaulted, and then held to the rules
//! on what may change. `tests/real_tools` compares both, and conversion, with a real server.

mod convert;
mod defaults;
mod edit;
mod quantity;
mod schema_defaults;
mod state;
mod update;
mod validate;

pub use convert::{ConvertError, Loss, convert, home_group, is_meant_for};
pub use defaults::LAST_APPLIED;
pub use quantity::Quantity;
pub use schema_defaults::with_schema_defaults;
pub use state::{ClusterState, ContextName};
pub use update::{
    Applied, Method, Refusal, apply, as_created, client_faults, immutable_selector, is_export, mismerged_lists,
};
pub use validate::{validate_create, validate_hosted_pod, validate_transition};
