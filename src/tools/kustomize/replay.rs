//! Rebuilds the objects of one edited file without the rest, by running them through the transforms that ran before.

use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::load::object_roots;
use super::resource::{Resource, Source};
use super::transform::{Layers, apply};
use crate::manifest::Object;
use crate::rewrite::ImagePass;
use crate::source::FileId;
use crate::yaml::{Node, ParsedFile};

/// Can be used for one edit after another, because it declines any edit that could affect another object.
pub struct Replay {
    /// The files that are read as resources and as nothing else.
    files: FxHashMap<FileId, FileUse>,
    recordings: Vec<Recording>,
}

/// How many objects a file of resources holds, and how many resources were made from them.
#[derive(Clone, Copy, Default)]
pub struct FileUse {
    pub objects: usize,
    pub resources: usize,
}

impl FileUse {
    pub fn add(&mut self, other: Self) {
        (self.objects, self.resources) = (other.objects, self.resources + other.resources);
    }
}

/// What ran over one object of the outcome.
struct Recording {
    source: Source,
    position: usize,
    layers: Layers,
    fingerprint: u64,
    is_named: bool,
}

/// A digest of what other objects can depend on. References copy the namespace as written, in which `default` and none differ.
fn fingerprint(resource: &Resource) -> u64 {
    FxBuildHasher.hash_one((resource.trace, &resource.id, resource.object.namespace().is_some()))
}

pub struct Rebuilt {
    /// The object's position in the outcome.
    pub position: usize,
    pub object: Arc<Object>,
    pub image_passes: Vec<ImagePass>,
}

impl Replay {
    pub(super) fn new(
        resources: &[Resource],
        mut files: FxHashMap<FileId, FileUse>,
        auxiliary: &FxHashSet<FileId>,
    ) -> Self {
        files.retain(|file, _| !auxiliary.contains(file));
        let mut recordings = Vec::with_capacity(resources.len());
        for (position, resource) in resources.iter().enumerate() {
            // A replay gives no warnings, so it takes no object that has one.
            let Some(source) = resource.source.filter(|_| resource.altered_texts.is_empty()) else { continue };
            recordings.push(Recording {
                source,
                position,
                layers: resource.layers.clone(),
                fingerprint: fingerprint(resource),
                is_named: resource.is_named,
            });
        }
        Self { files, recordings }
    }

    /// The files without which the build would still succeed, and differ only in the references to their objects.
    pub fn optional_files(&self) -> impl Iterator<Item = FileId> {
        let mut counts = FxHashMap::<FileId, usize>::with_capacity_and_hasher(self.files.len(), FxBuildHasher);
        for recording in self.recordings.iter().filter(|recording| !recording.is_named) {
            *counts.entry(recording.source.file).or_default() += 1;
        }
        self.files.iter().filter(move |(file, usage)| counts.get(file) == Some(&usage.resources)).map(|(&file, _)| file)
    }

    /// The objects of `file`, parsed anew in kustomize's dialect. None if a fresh build could differ in more than them.
    pub fn file(&self, file: &ParsedFile) -> Option<Vec<Rebuilt>> {
        let usage = self.files.get(&file.source.id)?;
        let recordings: Vec<_> = self.recordings.iter().filter(|known| known.source.file == file.source.id).collect();
        // An object without a recording was deleted, configures a plugin, or has others depend on its content.
        if recordings.len() != usage.resources {
            return None;
        }
        let roots = object_roots(file).ok().filter(|roots| roots.len() == usage.objects)?;
        recordings
            .par_iter()
            .with_min_len(16)
            .map(|recording| recording.run(&roots[recording.source.ordinal]))
            .collect()
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.files.keys()).finish()
    }
}

impl Recording {
    fn run(&self, root: &Node) -> Option<Rebuilt> {
        let layers = self.layers.oldest_first();
        let mut resource = Resource::new(Object::written(root.clone()).into(), None, &layers.first()?.api);
        for layer in layers {
            for (step, transform) in layer.transforms.iter().enumerate() {
                apply(transform.as_ref(), step, &mut resource, &layer.api).ok()?;
            }
            resource.layers = resource.layers.with(layer);
        }
        if resource.is_deleted || !resource.altered_texts.is_empty() || fingerprint(&resource) != self.fingerprint {
            return None;
        }
        Some(Rebuilt {
            position: self.position,
            object: resource.object.into_arc(),
            image_passes: resource.image_passes,
        })
    }
}
