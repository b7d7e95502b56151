//! Built-in and CRD schemas behind one type.

mod catalog;
mod descriptions;
mod kind;
mod node;

pub use catalog::{KubeVersion, Schemas};
pub use descriptions::{describe_field, describe_type};
pub use kind::{Conversion, KindSchema, Provenance, Scope, VersionSchema};
pub use node::{CelRule, Constraints, ListType, Schema, Type};
