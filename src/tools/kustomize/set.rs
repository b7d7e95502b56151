//! The resources of one kustomization, indexed by every name that they have had.

use std::hash::BuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Result;
use super::api::Api;
use super::cost::Cost;
use super::resource::{Id, Resource};
use super::transform::{Layer, Layers, Transform, apply};
use crate::manifest::Change;
use crate::source::{Finding, limits};
use crate::yaml::FieldPath;

/// Below this many objects, sharing the work costs more than it saves.
const PARALLEL_BATCH: usize = 64;

/// Deleted resources keep their slot, so that positions stay valid.
#[derive(Clone, Default)]
pub struct ResourceSet {
    slots: Vec<Resource>,
    /// Shared with the base that the set was copied from, until a name is added.
    by_name: Arc<FxHashMap<SmolStr, Vec<usize>>>,
    /// Digests of the present ids, so that adding a resource need not compare it with all of its name.
    /// Made when first needed, and dropped when a transform may have changed an id.
    id_digests: Option<FxHashSet<u64>>,
}

impl ResourceSet {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.slots.iter().filter(|resource| !resource.is_deleted)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Resource> {
        self.slots.iter_mut().filter(|resource| !resource.is_deleted)
    }

    pub fn into_resources(self) -> impl Iterator<Item = Resource> {
        self.slots.into_iter().filter(|resource| !resource.is_deleted)
    }

    pub fn get_mut(&mut self, position: usize) -> &mut Resource {
        &mut self.slots[position]
    }

    pub fn push(&mut self, resource: Resource) -> Result<()> {
        let digest = |resource: &Resource| FxBuildHasher.hash_one(&resource.id);
        let digests = self.id_digests.get_or_insert_with(|| self.slots.iter().map(digest).collect());
        if !digests.insert(digest(&resource))
            && let Some(first) =
                self.named(&resource.id.name).map(|at| &self.slots[at]).find(|old| old.id == resource.id)
        {
            return Err(duplicate(first, &resource));
        }
        self.slots.push(resource);
        self.index(self.slots.len() - 1);
        Ok(())
    }

    /// Readies the set to be copied by many overlays.
    pub fn share(&mut self) {
        self.id_digests = None;
        self.slots.shrink_to_fit();
        for resource in self.iter_mut() {
            resource.object.share();
        }
    }

    pub fn add_layer(&mut self, layer: &Arc<Layer>) {
        let (mut before, mut after) = (Layers::default(), Layers::default().with(layer));
        for resource in self.iter_mut() {
            if !resource.layers.is_same_list(&before) {
                (before, after) = (resource.layers.clone(), resource.layers.with(layer));
            }
            resource.layers = after.clone();
        }
    }

    fn index(&mut self, position: usize) {
        for id in self.slots[position].ids() {
            let place = self.by_name.get(&id.name).map_or(Err(0), |positions| positions.binary_search(&position));
            if let Err(at) = place {
                Arc::make_mut(&mut self.by_name).entry(id.name.clone()).or_default().insert(at, position);
            }
        }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied().filter(|&at| !self.slots[at].is_deleted)
    }

    /// The positions of the resources with a present or former id that passes `test` and has `name`, if one is given.
    pub fn find(&self, name: Option<&str>, test: impl Fn(&Id) -> bool) -> Vec<usize> {
        let fits = |id: &Id| name.is_none_or(|name| id.name == name) && test(id);
        let passes = |&at: &usize| !self.slots[at].is_deleted && self.slots[at].ids().any(fits);
        match name {
            Some(name) => self.named(name).filter(passes).collect(),
            None => (0..self.len()).filter(passes).collect(),
        }
    }

    /// Runs one transform, the `step`th of its layer, and adds what it writes to `cost`.
    /// Returns how many resources it selected, or the first fault.
    pub fn run(&mut self, transform: &dyn Transform, step: usize, api: &Api, cost: &mut Cost) -> Result<usize> {
        let bytes = AtomicUsize::new(cost.bytes);
        let visit = |at: usize, resource: &mut Resource| {
            if bytes.load(Ordering::Relaxed) > limits::BUILT_BYTES {
                return None;
            }
            let earlier_changes = resource.object.changes().len();
            let outcome = apply(transform, step, resource, api);
            let changes = &resource.object.changes()[earlier_changes..];
            if !changes.is_empty() {
                bytes.fetch_add(changes.iter().map(Change::in_memory).sum(), Ordering::Relaxed);
            }
            outcome.map(|is_selected| is_selected.then_some(at)).transpose()
        };
        let selected: Vec<Result<usize>> = match transform.names() {
            Some(names) => {
                let mut positions: Vec<usize> = names.iter().flat_map(|name| self.named(name)).collect();
                positions.sort_unstable();
                positions.dedup();
                let visit_named = |at: usize| {
                    let outcome = visit(at, &mut self.slots[at])?;
                    self.slots[at].is_named = true;
                    Some(outcome)
                };
                positions.into_iter().filter_map(visit_named).collect()
            }
            None => {
                let slots = self.slots.par_iter_mut().enumerate().with_min_len(PARALLEL_BATCH);
                slots.filter_map(|(at, resource)| visit(at, resource)).collect()
            }
        };
        cost.bytes = bytes.into_inner();
        for &at in selected.iter().flatten() {
            self.id_digests = None;
            self.index(at);
        }
        selected.into_iter().try_fold(0, |count, outcome| outcome.map(|_| count + 1))
    }

    /// Transforms may give two objects one id.
    pub fn check_distinct(&self) -> Result<()> {
        let mut seen = FxHashMap::with_capacity_and_hasher(self.len(), FxBuildHasher);
        for resource in self.iter() {
            if let Some(first) = seen.insert(&resource.id, resource) {
                return Err(duplicate(first, resource));
            }
        }
        Ok(())
    }
}

fn duplicate(first: &Resource, second: &Resource) -> Box<Finding> {
    let is_same_text = first.object.span() == second.object.span();
    let name = FieldPath::of_keys(&["metadata", "name"]);
    let fault = second.refusal(&name, format!("{} is in the build twice", second.id));
    Box::new(match is_same_text {
        true => {
            fault.with_help("it is included by two ways; include it once, or give each way its own prefix or namespace")
        }
        false => fault.with_related(first.object.locate(&FieldPath::ROOT), "the other one"),
    })
}
