//! Rebuilds the objects of one edited file without the rest, by running them through the transforms that ran before.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::FileUse;
use super::load::object_roots;
use super::resource::{Id, Resource};
use super::transform::{Layer, apply};
use crate::manifest::Object;
use crate::rewrite::ImagePass;
use crate::source::FileId;
use crate::yaml::{Node, ParsedFile};

/// Stays valid for any number of edits, since each that it accepts leaves all that others depend on as it was.
pub struct Replay {
    files: FxHashMap<FileId, (FileUse, Vec<Course>)>,
}

/// The way of one object through the build.
struct Course {
    ordinal: usize,
    position: usize,
    layers: Vec<Arc<Layer>>,
    trace: u64,
    id: Id,
    /// References copy the namespace as written, in which `default` and none differ.
    has_namespace: bool,
    written: Node,
}

pub struct Rebuilt {
    /// The object's position in the outcome.
    pub position: usize,
    pub object: Arc<Object>,
    pub image_passes: Vec<ImagePass>,
}

impl Replay {
    pub(super) fn new(
        resources: &mut [Resource],
        uses: FxHashMap<FileId, FileUse>,
        auxiliary: &FxHashSet<FileId>,
    ) -> Self {
        let mut files: FxHashMap<_, _> = uses.into_iter().map(|(file, usage)| (file, (usage, Vec::new()))).collect();
        for (position, resource) in resources.iter_mut().enumerate() {
            let (Some(source), Some(written)) = (resource.source, resource.object.as_written().cloned()) else {
                continue;
            };
            let Some((_, courses)) = files.get_mut(&source.file) else { continue };
            courses.push(Course {
                ordinal: source.ordinal,
                position,
                layers: std::mem::take(&mut resource.layers),
                trace: resource.trace,
                id: resource.id.clone(),
                has_namespace: resource.object.namespace().is_some(),
                written,
            });
        }
        // An object that is missing was deleted, configures a plugin, or has others depend on its content.
        files.retain(|file, (usage, courses)| courses.len() == usage.resources && !auxiliary.contains(file));
        Self { files }
    }

    /// The objects of `file`, parsed anew in kustomize's dialect. None if a fresh build could differ in more than them.
    pub fn file(&self, file: &ParsedFile) -> Option<Vec<Rebuilt>> {
        let (usage, courses) = self.files.get(&file.source.id)?;
        let roots = object_roots(file).ok().filter(|roots| roots.len() == usage.objects)?;
        courses.par_iter().with_min_len(16).map(|course| course.run(&roots[course.ordinal])).collect()
    }
}

impl std::fmt::Debug for Replay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.files.keys()).finish()
    }
}

impl Course {
    fn run(&self, root: &Node) -> Option<Rebuilt> {
        let api = &self.layers.first()?.api;
        let mut resource = Resource::new(Object::written(root.clone()), None, api);
        (resource.id == Id::of(&self.written, api)).then_some(())?;
        for layer in &self.layers {
            for (step, transform) in layer.transforms.iter().enumerate() {
                apply(transform.as_ref(), step, &mut resource, &layer.api).ok()?;
            }
            resource.layers.push(layer.clone());
        }
        let is_alike = !resource.is_deleted
            && (resource.trace, &resource.id) == (self.trace, &self.id)
            && resource.object.namespace().is_some() == self.has_namespace;
        is_alike.then(|| Rebuilt {
            position: self.position,
            object: Arc::new(resource.object),
            image_passes: resource.image_passes,
        })
    }
}
