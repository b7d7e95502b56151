//! What a Skaffold project adds to its manifests beyond its pass: namespaces, and modules that share objects.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Build, BuildRequest};
use crate::manifest::{Cause, Object, ObjectId};
use crate::rewrite::{Recipe, RuleKind, set_namespace};
use crate::source::Span;
use crate::tools::skaffold::{Module, Project, bare_name};

/// The objects that the modules have deployed so far, each with the config that did.
#[derive(Default)]
pub(super) struct Applied {
    objects: FxHashMap<ObjectId, (Span, Arc<Object>)>,
    /// Whether the result is more than its files' objects, one for one.
    pub is_adjusted: bool,
}

impl Applied {
    /// Gives `part` the module's default namespace, and drops each object that another module applied just the same.
    pub fn add(&mut self, mut part: Build, module: &Module, recipe: &Recipe, request: &BuildRequest<'_>) -> Build {
        if let Some((namespace, span)) = module.default_namespace.as_ref().filter(|_| !recipe.has(RuleKind::Namespace))
        {
            let cause = Cause::written(format!("defaultNamespace: {namespace}"), *span);
            for object in &mut part.objects {
                if object.namespace().is_none() && !request.discovery.is_cluster_scoped(object) {
                    set_namespace(Arc::make_mut(object), namespace, &cause);
                }
            }
            self.is_adjusted = true;
        }
        let is_new = |object: &Arc<Object>| {
            let (by, first) = self.objects.entry(object.id()).or_insert_with(|| (module.span, object.clone()));
            *by == module.span || first.root() != object.root()
        };
        let kept: Vec<_> = part.objects.iter().map(is_new).collect();
        if kept.contains(&false) {
            self.is_adjusted = true;
            let in_lists = (0..kept.len()).filter(|&at| kept[at]).map(|at| part.trace.is_in_list(at));
            part.trace.in_lists = in_lists.enumerate().filter(|&(_, is_in)| is_in).map(|(at, _)| at).collect();
            keep(&mut part.objects, &kept);
            keep(&mut part.trace.image_passes, &kept);
        }
        part
    }
}

fn keep<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

/// Looks among the files that are not deployed for a use of each artifact that `build` has none for.
pub(super) fn find_optional_uses(project: &mut Project, build: &Build, request: &BuildRequest<'_>) {
    let mut idle: FxHashSet<_> = project.artifacts.iter().map(|artifact| bare_name(&artifact.name)).collect();
    for object in &build.objects {
        if idle.is_empty() {
            return;
        }
        object.root().walk(&mut |path, node| {
            if let Some(image) = node.as_str().filter(|_| path.last_key() == Some("image")) {
                idle.remove(&bare_name(image));
            }
        });
    }
    if let Some(folder) = request.target.path.parent().filter(|_| !project.is_partial && !build.objects.is_empty()) {
        project.find_optional_uses(idle.into_iter().collect(), folder, request.documents);
    }
}
