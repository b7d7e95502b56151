//! Rules, shapes and schemas to sites: where an object keeps its images, references, pods and selectors.

mod field_spec;
mod inventory;
mod scan;
mod site;
mod user;

pub use field_spec::{FieldSpec, GvkPattern, NameReference, Reach, TransformerConfig, split_escaped};
pub use inventory::{Inventory, ObjectIndex};
pub use scan::Discovery;
pub use site::{
    Confidence, MetadataSite, PodSite, Referent, Role, SelectorForm, SelectorRole, SelectorSite, Site, Sites,
};
pub use user::{PathRule, UserRules};
