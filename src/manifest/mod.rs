//! Kubernetes objects: their identities, images and selectors, and the record of what changed them.
//!
//! An [`Object`] is an untyped tree, the tree that its file holds, and a list of [`Change`]s that lead from one to the other.
//!
//! Invariants:
//! - A field that we do not know survives every operation.
//! - Every write names its [`Cause`], and every value keeps a span, so a finding can point at the rule that set it.
//! - A fault in a text can make `secrets` hide more, and never less.

mod change;
#[cfg(test)]
pub mod fixture;
mod identity;
mod image;
mod image_grammar;
mod object;
mod placeholder;
mod read;
mod secrets;
mod selector;
mod sops;
pub mod syntax;

pub use change::{Cause, Change, RuleId};
pub use identity::{GroupKind, Gvk, ObjectId};
pub use image::{DOCKER_HUB, ImageRef, split_port};
pub use image_grammar::ImageFault;
pub use object::Object;
pub use placeholder::Placeholder;
pub use read::read_objects;
pub use secrets::{MASK, Secrecy, address_passwords, masked_text, secret_inputs, secret_ranges};
pub use selector::Selector;
pub use sops::is_encrypted;
