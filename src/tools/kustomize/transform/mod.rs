//! The steps of a build. Each is given one object at a time.

mod embedded;
mod finish;
mod hash;
mod images;
mod locator;
mod metadata;
mod names;
mod namespace;
mod replacement;
mod value_add;
mod vars;

use std::hash::BuildHasher;
use std::sync::Arc;

pub use finish::Finish;
pub use hash::HashSuffix;
pub use images::{IMAGE_KEYS, Images};
pub use metadata::{Affix, End, Entries, Replicas};
pub use names::NameReferences;
pub use namespace::{Namespace, Subjects};
pub use replacement::{REPLACEMENT_KEYS, Replacement};
use rustc_hash::FxBuildHasher;
pub use value_add::ValueAdd;
pub use vars::{Var, Vars};

use super::Result;
use super::api::Api;
use super::resource::Resource;
use super::set::ResourceSet;

pub trait Transform: Send + Sync {
    /// Reads what it needs from other objects, before any is changed.
    fn prepare(&mut self, _set: &mut ResourceSet, _api: &Api) -> Result<()> {
        Ok(())
    }

    /// When only objects that have or had one of these names can be selected.
    fn names(&self) -> Option<Vec<&str>> {
        None
    }

    /// Returns whether the object was selected. One that may change an id must say so.
    fn apply(&self, resource: &mut Resource, api: &Api) -> Result<bool>;

    /// Judges the result, given how many objects were selected. The finding may be a mere warning.
    fn conclude(&self, _selected: usize, _set: &ResourceSet) -> Result<()> {
        Ok(())
    }
}

/// The transforms of one kustomization, as they ran.
pub struct Layer {
    pub transforms: Vec<Box<dyn Transform>>,
    pub api: Arc<Api>,
}

/// Runs the `step`th transform of a layer over one object.
pub fn apply(transform: &dyn Transform, step: usize, resource: &mut Resource, api: &Api) -> Result<bool> {
    let earlier_changes = resource.object.changes().len();
    let is_selected = !resource.is_deleted && transform.apply(resource, api)?;
    resource.twins.follow(&mut resource.object, earlier_changes);
    if is_selected {
        resource.refresh_id(api);
        resource.trace =
            FxBuildHasher.hash_one((resource.trace, resource.layers.len(), step, &resource.id, &resource.history));
    }
    Ok(is_selected)
}
