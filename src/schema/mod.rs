//! Built-in and CRD schemas behind one type.
//!
//! A built-in type has every field that any known release has. What differs between releases is data: a field's
//! `introduced` and `removed`, an API version's [`Lifetime`], and the release that turns a [`Gate`] on.

mod builtin;
mod catalog;
mod crd;
mod descriptions;
mod gate;
mod kind;
mod lazy;
mod lifetime;
mod node;
mod openapi;
mod read;
mod table;
mod version;

pub use builtin::{builtin_type, object_meta};
pub use catalog::Schemas;
pub use descriptions::{describe_field, describe_type};
pub use gate::{Gate, is_gated_off};
pub use kind::{Conversion, KindSchema, Provenance, Scope, VersionSchema};
pub use lifetime::{Lifetime, lifetime, lifetimes};
pub use node::{CelRule, Constraints, ListType, Schema, Type};
pub use read::{read_json_schema, read_resource};
pub use version::KubeVersion;
