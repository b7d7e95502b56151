//! The last step: local objects leave, and the rest take the form that they are printed in.

use super::Transform;
use crate::tools::kustomize::Result;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::load::check_identity;
use crate::tools::kustomize::provenance::{BuildMetadata, ORIGIN, TRANSFORMATIONS};
use crate::tools::kustomize::resource::{NEEDS_HASH, Resource};
use crate::tools::kustomize::tree::{map_scalars, reread, set_entries, string_at, text_entries};
use crate::yaml::{Dialect, FieldPath, Key, Node, ScalarKind};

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

pub struct Finish(pub BuildMetadata);

impl Finish {
    fn is_kept(&self, annotation: &str) -> bool {
        match annotation {
            ORIGIN => self.0.origins,
            TRANSFORMATIONS => self.0.transformations,
            _ => !PRIVATE_ANNOTATIONS.contains(&annotation),
        }
    }

    fn tidy(&self, root: &mut Node) {
        let entries = root.dig(&["metadata", "annotations"]).map(|annotations| text_entries(Some(annotations)));
        let needs_metadata = entries.is_some() || root.get("metadata").is_none();
        if let Some(metadata) = needs_metadata.then(|| root.make(&FieldPath::of_keys(&["metadata"]))).flatten() {
            if metadata.is_null() {
                *metadata = Node::empty_map();
            }
            let kept = entries.into_iter().flatten().filter(|entry| self.is_kept(&entry.key.text));
            set_entries(metadata, "annotations", kept.collect());
        }
        if let Some(retyped) =
            map_scalars(root, &|node, in_flow| reread(node, in_flow).or_else(|| word_as_string(node)))
        {
            *root = retyped;
        }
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
        check_identity(resource.root())?;
        let local = resource.root().dig(&["metadata", "annotations", LOCAL_CONFIG]);
        if local.is_some_and(|value| value.text() != Some("false")) {
            resource.is_deleted = true;
            return Ok(true);
        }
        if self.0.managed_by {
            let label = FieldPath::of_keys(&["metadata", "labels", "app.kubernetes.io/managed-by"]);
            resource.object.set(&label, Node::string("kustomize-v5.8.1"), &self.0.cause());
        }
        resource.object.restyle(|root| self.tidy(root));
        let Some(key) = first_odd_key(resource.root()) else { return Ok(false) };
        let mut fault = resource
            .refusal(&FieldPath::ROOT, format!("kustomize cannot print the key `{}`, which is not a string", key.text));
        (fault.span, fault.help) = (key.span, Some("put it in quotes; a generator cannot have such a key".into()));
        Err(fault)
    }
}
