//! Rules, shapes and schemas to sites: where an object keeps its images, references, pods and selectors.

mod address;
mod alternatives;
mod candidate;
mod configured;
mod field;
mod field_spec;
mod guess_image;
mod guess_parts;
mod guess_reference;
mod image_parts;
mod index;
mod inventory;
mod meaning;
mod mentions;
mod nouns;
mod probe;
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

pub use field_spec::{FieldSpec, GvkPattern, NameReference, TransformerConfig, split_escaped};
pub use image_parts::{ImageParts, Part, Place};
pub use index::IndexKey;
pub use inventory::{Inventory, ObjectIndex};
pub use reads::ObjectReads;
pub use rules::is_built_in;
pub use scan::Discovery;
pub use scope::known_scope;
pub use site::{
    Confidence, Made, MetadataSite, PodSite, Referent, Role, SelectorForm, SelectorRole, SelectorSite, Site, Sites,
};
pub use user::{PathRule, UserRules};
pub use values::images_in_values;
