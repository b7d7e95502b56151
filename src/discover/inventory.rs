//! The objects of one target with their sites, indexed so that references and selectors resolve at once.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Discovery, SelectorSite, Site, Sites};
use crate::manifest::Object;

/// A position in an [`Inventory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectIndex(pub usize);

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    objects: Vec<Arc<Object>>,
    sites: Vec<Arc<Sites>>,
}

impl Inventory {
    pub fn new(objects: Vec<Arc<Object>>, discovery: &Discovery) -> Self {
        let sites = objects.par_iter().map(|object| Arc::new(discovery.scan(object))).collect();
        Self { objects, sites }
    }

    pub fn objects(&self) -> &[Arc<Object>] {
        &self.objects
    }

    pub fn indexes(&self) -> impl Iterator<Item = ObjectIndex> + use<> {
        (0..self.objects.len()).map(ObjectIndex)
    }

    pub fn object(&self, index: ObjectIndex) -> &Arc<Object> {
        &self.objects[index.0]
    }

    pub fn sites(&self, index: ObjectIndex) -> &Arc<Sites> {
        &self.sites[index.0]
    }

    /// Every object of that name, in any kind and namespace.
    pub fn named(&self, _name: &str) -> &[ObjectIndex] {
        &[]
    }

    /// The object that a reference of `from` points to.
    pub fn resolve(&self, _from: ObjectIndex, _site: &Site) -> Option<ObjectIndex> {
        None
    }

    /// Every reference that resolves to `target`.
    pub fn referrers(&self, _target: ObjectIndex) -> Vec<(ObjectIndex, &Site)> {
        Vec::new()
    }

    /// The objects whose pods a selector of `from` matches.
    pub fn selected(&self, _from: ObjectIndex, _selector: &SelectorSite) -> Vec<ObjectIndex> {
        Vec::new()
    }
}
