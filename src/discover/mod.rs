//! Finds where an object keeps its images, references, pods and selectors, and resolves them among a target's objects.
//!
//! [`Discovery`] scans one object into [`Sites`]. `walk` follows the rules in `assets/rules`; where none applies, the
//! `guess_*` files go by a field's name, its neighbours and its schema; `configured` and `user` add the user's rules.
//! An [`Inventory`] holds a target's objects with their sites, and an index by name, kind and label.
//!
//! Invariants:
//! - A scan depends on one object and the schemas alone, so it is done once for an object that many targets share.
//!   What needs other objects is left as a candidate, which the inventory confirms.
//! - Nothing is guessed in a built-in kind, and a `possible` site is not rewritten unless the user allows it.
//! - No lookup passes over all objects. Checks read objects through the inventory, which can record those reads.

mod address;
mod alternatives;
mod candidate;
mod configured;
mod evidence;
mod field;
mod field_spec;
mod guess_image;
mod guess_parts;
mod guess_reference;
mod image_parts;
mod index;
mod inventory;
mod kind_names;
mod meaning;
mod mentions;
mod object_index;
mod possible_sites;
mod reads;
mod rules;
mod scan;
mod scope;
mod site;
#[cfg(test)]
mod tests;
mod user;
mod values;
mod walk;
mod words;

pub use evidence::Confidence;
pub use field_spec::{FieldSpec, GvkPattern, NameReference, TransformerConfig, split_escaped};
pub use image_parts::{ImageParts, Part, Place};
pub use index::IndexKey;
pub use inventory::Inventory;
pub use object_index::ObjectIndex;
pub use reads::ObjectReads;
pub use rules::is_built_in;
pub use scan::Discovery;
pub use scope::known_scope;
pub use site::{Made, MetadataSite, PodSite, Referent, Role, SelectorForm, SelectorRole, SelectorSite, Site, Sites};
pub use user::{PathRule, UserRules};
#[cfg(test)]
pub use values::images_in_values;
