//! The last step: local objects leave, and the rest take the form that they are printed in.

use std::sync::Arc;

use super::Transform;
use crate::manifest::Object;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::load::check_identity;
use crate::tools::kustomize::provenance::{BuildMetadata, ORIGIN, TRANSFORMATIONS};
use crate::tools::kustomize::resource::{NEEDS_HASH, Resource};
use crate::tools::kustomize::shared::Settings;
use crate::tools::kustomize::tree::{is_text_entry, map_scalars, reread, set_entries, string_at, text_entries};
use crate::tools::kustomize::{Result, folded};
use crate::yaml::{Dialect, Entry, FieldPath, Key, Node, ScalarKind};

const LOCAL_CONFIG: &str = "config.kubernetes.io/local-config";

/// Annotations that kustomize uses for itself, and removes whoever wrote them.
const PRIVATE_ANNOTATIONS: [&str; 10] = [
    "config.kubernetes.io/path",
    "config.kubernetes.io/index",
    "config.k8s.io/id",
    NEEDS_HASH,
    "internal.config.kubernetes.io/generatorBehavior",
    "internal.config.kubernetes.io/path",
    "internal.config.kubernetes.io/index",
    "internal.config.kubernetes.io/id",
    "internal.config.kubernetes.io/seqindent",
    "internal.config.kubernetes.io/annotations-migration-resource-id",
];

pub struct Finish {
    metadata: BuildMetadata,
    settings: Settings,
}

impl Finish {
    pub fn new(metadata: BuildMetadata) -> Self {
        Self { settings: Settings::of((metadata.origins, metadata.transformations)), metadata }
    }

    fn is_kept(&self, annotation: &str) -> bool {
        match annotation {
            ORIGIN => self.metadata.origins,
            TRANSFORMATIONS => self.metadata.transformations,
            _ => !PRIVATE_ANNOTATIONS.contains(&annotation),
        }
    }

    /// The annotations become text, without kustomize's own. Those that already are so stay shared.
    fn tidy_annotations(&self, root: &mut Node) {
        let Some(annotations) = root.dig(&["metadata", "annotations"]) else {
            if root.get("metadata").is_none() {
                root.as_map_mut().map(|root| root.insert("metadata", Node::empty_map()));
            }
            return;
        };
        let is_tidy = |entry: &Entry| self.is_kept(&entry.key.text) && is_text_entry(entry);
        if !annotations.entries().is_empty() && annotations.entries().iter().all(is_tidy) {
            return;
        }
        let kept = text_entries(Some(annotations)).into_iter().filter(|entry| self.is_kept(&entry.key.text)).collect();
        if let Some(metadata) = root.get_mut("metadata") {
            set_entries(metadata, "annotations", kept);
        }
    }

    /// Returns whether the object is left out.
    fn finish(&self, resource: &mut Resource) -> Result<bool> {
        check_identity(resource.root())?;
        let local = resource.root().dig(&["metadata", "annotations", LOCAL_CONFIG]);
        if local.is_some_and(|value| value.text() != Some("false")) {
            resource.is_deleted = true;
            return Ok(true);
        }
        if self.metadata.managed_by {
            let label = FieldPath::of_keys(&["metadata", "labels", "app.kubernetes.io/managed-by"]);
            resource.object.set(&label, Node::string("kustomize-v5.8.1"), &self.metadata.cause());
        }
        let mut root = resource.root().clone();
        self.tidy_annotations(&mut root);
        resource.altered_texts.extend(folded::altered_texts(&root));
        let root =
            map_scalars(&root, &|node, in_flow| reread(node, in_flow).or_else(|| word_as_string(node))).unwrap_or(root);
        if !root.shares(resource.root()) {
            resource.object.restyle(|old| *old = root);
        }
        let Some(key) = first_odd_key(resource.root()) else { return Ok(false) };
        let mut fault = resource
            .refusal(&FieldPath::ROOT, format!("kustomize cannot print the key `{}`, which is not a string", key.text));
        (fault.span, fault.help) = (key.span, Some("put it in quotes; a generator cannot have such a key".into()));
        Err(fault)
    }

    /// What every build makes of a shared object, where that is an object and nothing more.
    fn finished_once(&self, resource: &Resource) -> Option<Arc<Object>> {
        let derived = resource.object.derived().filter(|_| !self.metadata.managed_by)?;
        let finish = || {
            let mut copy = Resource { altered_texts: Vec::new(), ..resource.clone() };
            (self.finish(&mut copy) == Ok(false) && copy.altered_texts.is_empty()).then(|| copy.object.into_arc())
        };
        derived.finished.get(self.settings, finish)?.clone()
    }
}

/// Objects that were read as kubectl reads them may hold a `yes` as a boolean.
fn word_as_string(node: &Node) -> Option<Node> {
    let scalar = node.as_scalar().filter(|scalar| scalar.kind == ScalarKind::Bool)?;
    (ScalarKind::of_plain(&scalar.text, Dialect::Kustomize) == ScalarKind::String)
        .then(|| string_at(scalar.text.clone(), node))
}

fn first_odd_key(node: &Node) -> Option<&Key> {
    let own = node.entries().iter().find_map(|entry| match entry.key.kind {
        ScalarKind::String => first_odd_key(&entry.value),
        _ => Some(&entry.key),
    });
    own.or_else(|| node.items().iter().find_map(first_odd_key))
}

impl Transform for Finish {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let Some(finished) = self.finished_once(resource) else { return self.finish(resource) };
        resource.object = finished.into();
        Ok(false)
    }
}
