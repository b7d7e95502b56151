//! What the API server would do: defaults, validation, update rules and conversion.

mod quantity;
mod schema_defaults;
mod validate;

pub use quantity::Quantity;
pub use schema_defaults::with_schema_defaults;
pub use validate::{validate_create, validate_hosted_pod, validate_transition};
