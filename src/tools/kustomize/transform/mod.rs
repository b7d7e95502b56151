//! The steps of a build. Each is given one object at a time.
//!
//! A [`Transform`] reads other objects only in `prepare`, and judges the whole only in `conclude`. Its `apply` must depend
//! on nothing but the transform and the one resource, and must return true whenever it may have changed an id.

mod embedded;
mod finish;
mod hash;
mod image_names;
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

/// The layers that have run over a resource. The resources of one kustomization share the list.
#[derive(Clone, Default)]
pub struct Layers(Option<Arc<LastLayer>>);

struct LastLayer {
    layer: Arc<Layer>,
    earlier: Layers,
    count: usize,
}

impl Layers {
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |last| last.count)
    }

    pub fn with(&self, layer: &Arc<Layer>) -> Self {
        Self(Some(Arc::new(LastLayer { layer: layer.clone(), earlier: self.clone(), count: self.count() + 1 })))
    }

    pub fn is_same_list(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    pub fn oldest_first(&self) -> Vec<&Arc<Layer>> {
        let newest_first = std::iter::successors(self.0.as_ref(), |last| last.earlier.0.as_ref());
        let mut layers: Vec<_> = newest_first.map(|last| &last.layer).collect();
        layers.reverse();
        layers
    }
}

impl Drop for LastLayer {
    /// In a loop, since thousands of components would overflow the stack.
    fn drop(&mut self) {
        let mut earlier = self.earlier.0.take();
        while let Some(mut last) = earlier.and_then(Arc::into_inner) {
            earlier = last.earlier.0.take();
        }
    }
}

/// Runs the `step`th transform of a layer over one object, and holds what it writes to the limits on a tree.
pub fn apply(transform: &dyn Transform, step: usize, resource: &mut Resource, api: &Api) -> Result<bool> {
    let earlier_changes = resource.object.changes().len();
    let is_selected = !resource.is_deleted && transform.apply(resource, api)?;
    resource.aliases.propagate(&mut resource.object, earlier_changes);
    for change in &resource.object.changes()[earlier_changes..] {
        change.size().check(change.cause.span)?;
    }
    if is_selected {
        resource.refresh_id(api);
        resource.trace =
            FxBuildHasher.hash_one((resource.trace, resource.layers.count(), step, &resource.id, &resource.history));
    }
    Ok(is_selected)
}
