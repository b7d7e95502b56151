//! The resources of one kustomization, indexed by every name that they have had.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Result;
use super::api::Api;
use super::resource::{Id, Resource};
use super::transform::{Transform, apply};
use crate::source::Finding;
use crate::yaml::FieldPath;

/// Below this many objects, sharing the work costs more than it saves.
const PARALLEL_BATCH: usize = 64;

/// Deleted resources keep their slot, so that positions stay valid.
#[derive(Default)]
pub struct ResourceSet {
    slots: Vec<Resource>,
    by_name: FxHashMap<SmolStr, Vec<usize>>,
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
        if let Some(twin) = self.named(&resource.id.name).map(|at| &self.slots[at]).find(|old| old.id == resource.id) {
            return Err(duplicate(twin, &resource));
        }
        self.slots.push(resource);
        self.index(self.slots.len() - 1);
        Ok(())
    }

    fn index(&mut self, position: usize) {
        for id in self.slots[position].ids() {
            let positions = self.by_name.entry(id.name.clone()).or_default();
            if let Err(at) = positions.binary_search(&position) {
                positions.insert(at, position);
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

    /// Runs one transform, the `step`th of its layer. Returns how many resources it selected, or the first fault.
    pub fn run(&mut self, transform: &dyn Transform, step: usize, api: &Api) -> Result<usize> {
        let visit = |at: usize, resource: &mut Resource| match apply(transform, step, resource, api) {
            Ok(is_selected) => is_selected.then_some(Ok(at)),
            Err(fault) => Some(Err(fault)),
        };
        let selected: Vec<Result<usize>> = match transform.names() {
            Some(names) => {
                let mut positions: Vec<usize> = names.iter().flat_map(|name| self.named(name)).collect();
                positions.sort_unstable();
                positions.dedup();
                positions.into_iter().filter_map(|at| visit(at, &mut self.slots[at])).collect()
            }
            None => {
                let slots = self.slots.par_iter_mut().enumerate().with_min_len(PARALLEL_BATCH);
                slots.filter_map(|(at, resource)| visit(at, resource)).collect()
            }
        };
        selected.iter().flatten().for_each(|&at| self.index(at));
        selected.into_iter().try_fold(0, |count, outcome| outcome.map(|_| count + 1))
    }

    /// Transforms may give two objects one id.
    pub fn check_distinct(&self) -> Result<()> {
        let mut seen = FxHashMap::default();
        self.iter().try_for_each(|resource| {
            seen.insert(&resource.id, resource).map_or(Ok(()), |twin| Err(duplicate(twin, resource)))
        })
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
