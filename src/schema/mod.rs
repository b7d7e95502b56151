//! Built-in and CRD schemas behind one type.

mod builtin;
mod catalog;
mod crd;
mod descriptions;
mod kind;
mod lazy;
mod lifetime;
mod node;
mod openapi;
mod read;

pub use builtin::{builtin_type, object_meta};
pub use catalog::{KubeVersion, Schemas};
pub use descriptions::{describe_field, describe_type};
pub use kind::{Conversion, KindSchema, Provenance, Scope, VersionSchema};
pub use lifetime::{Lifetime, lifetime, lifetimes};
pub use node::{CelRule, Constraints, ListType, Schema, Type};
pub use read::{read_json_schema, read_resource};
