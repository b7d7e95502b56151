//! `buildMetadata`: the annotations that say where an object came from and what ran over it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Result;
use super::api::Api;
use super::resource::Resource;
use super::transform::Transform;
use crate::manifest::Cause;
use crate::source::{Span, normalize_path};
use crate::yaml::{FieldPath, Node, Record, quoted_if_needed};

pub const ORIGIN: &str = "config.kubernetes.io/origin";
pub const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";

/// What the top kustomization asks for.
#[derive(Clone, Default)]
pub struct BuildMetadata {
    pub origins: bool,
    pub transformations: bool,
    pub managed_by: bool,
    /// Any option turns both annotations on for the length of the build.
    pub is_tracking: bool,
    span: Span,
}

impl BuildMetadata {
    pub fn read(kustomization: &Record<'_>) -> Result<Self> {
        let options = kustomization.texts("buildMetadata")?;
        let has = |name| options.iter().any(|(option, _)| option == name);
        Ok(Self {
            origins: has("originAnnotations"),
            transformations: has("transformerAnnotations"),
            managed_by: has("managedByLabel"),
            is_tracking: !options.is_empty(),
            span: kustomization.span("buildMetadata"),
        })
    }

    /// Only what a base acts on, so that overlays that differ in the rest can share it.
    pub fn for_bases(&self) -> Self {
        Self { is_tracking: self.is_tracking, ..Self::default() }
    }

    pub fn cause(&self) -> Arc<Cause> {
        Cause::written("buildMetadata", self.span)
    }
}

pub fn annotation(key: &str) -> FieldPath {
    FieldPath::of_keys(&["metadata", "annotations", key])
}

/// The path of `entry` from the top kustomization, given the path `way` from there to the folder that lists it.
pub fn path_from_top(way: &Path, entry: &str) -> PathBuf {
    normalize_path(&way.join(entry))
}

fn path_text(path: &Path) -> String {
    quoted_if_needed(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

pub fn file_origin(path: &Path) -> Node {
    Node::string(format!("path: {}\n", path_text(path)))
}

/// The generator or transformer that made or changed an object.
pub struct Author(String);

impl Author {
    /// One that a field of the kustomization `file` stands for.
    pub fn of_field(file: &Path, kind: &str) -> Self {
        Self(format!("configuredIn: {}\nconfiguredBy:\n  apiVersion: builtin\n  kind: {kind}\n", path_text(file)))
    }

    /// One that is configured by an object, whose own origin says where.
    pub fn of_plugin(plugin: &Resource) -> Self {
        let origin = plugin.root().at(&annotation(ORIGIN)).and_then(Node::text).unwrap_or_default();
        let file = origin.strip_prefix("path: ").map(|file| format!("configuredIn: {file}")).unwrap_or_default();
        let mut text = format!("{file}configuredBy:\n  apiVersion: builtin\n  kind: {}\n", plugin.id.gvk.kind);
        for (key, value) in [("name", Some(plugin.object.name())), ("namespace", plugin.object.namespace())] {
            text.extend(value.map(|value| format!("  {key}: {}\n", quoted_if_needed(value))));
        }
        Self(text)
    }

    pub fn origin(&self) -> Node {
        Node::string(&self.0)
    }

    pub fn stamp(&self, cause: Arc<Cause>) -> CreditTransformer {
        CreditTransformer { item: format!("- {}\n", self.0.trim_end().replace('\n', "\n  ")), cause }
    }
}

/// Credits a transformer on every object, changed or not.
pub struct CreditTransformer {
    item: String,
    cause: Arc<Cause>,
}

impl Transform for CreditTransformer {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let path = annotation(TRANSFORMATIONS);
        let so_far = resource.root().at(&path).and_then(Node::text).unwrap_or_default();
        let list = Node::string([so_far, &self.item].concat());
        resource.object.set(&path, list, &self.cause);
        resource.rewrite_annotations();
        Ok(false)
    }
}
