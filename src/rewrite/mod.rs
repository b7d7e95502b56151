//! Image, name, label and other transforms. Each write records its cause.
//!
//! A [`Recipe`] is the list of [`Rule`]s that the user is trying out. It is applied in one of two ways: a
//! [`CompleteRewrite`] changes every site that discovery is sure of, and a [`RecipeOverlay`] hands the rules to
//! kustomize, which reaches fewer. Both end in the functions of `write`, so they differ only in where they act.

mod argument;
mod charts;
mod complete;
mod image;
mod image_parts;
mod overlay;
mod recipe;
mod variables;
mod write;

pub use charts::{chart_moves, listed_chart_moves};
pub use complete::{CompleteRewrite, Draft, Rewritten, makes, namespace_field, rewrite_parts};
pub use image::{ImageEdit, ImageEntries, ImagePass, ImageRule};
pub use image_parts::{ImageRules, PartsEdit, set_image, set_object_image};
pub use overlay::RecipeOverlay;
pub use recipe::{Recipe, Rule, RuleKind};
pub use variables::{Escapes, expand_variables};
pub use write::{
    Existing, Missing, TextField, add_affixes, add_entry, edit_image, edit_text, rename, set_namespace, set_replicas,
};
