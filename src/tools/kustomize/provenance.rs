//! `buildMetadata`: the annotations that say where an object came from and what ran over it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Result;
use super::api::Api;
use super::load::Folder;
use super::resource::Resource;
use super::transform::Transform;
use super::tree::annotation;
use crate::manifest::Cause;
use crate::source::{Span, normalize_path};
use crate::tools::Remote;
use crate::yaml::{Node, Record, quoted_if_needed};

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

/// The path of `entry` from the top kustomization, given the path `from_top` from there to the folder that lists it.
pub fn path_from_top(from_top: &Path, entry: &str) -> PathBuf {
    normalize_path(&from_top.join(entry))
}

fn path_text(path: &Path) -> String {
    quoted_if_needed(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// A file as the annotations name it.
pub struct NamedFile {
    path: PathBuf,
    /// The lines that name its repository, if it is remote.
    repository: String,
}

impl NamedFile {
    /// `from_top` leads from the top kustomization to `folder`. In a remote base, paths start at its repository instead.
    pub fn new(folder: &Folder<'_>, from_top: &Path, entry: &str) -> Self {
        if let Some(copy) = folder.programs.copy_holding(&folder.path)
            && let Remote::Git { url, revision } = &copy.remote
            && let Ok(inside) = folder.path.strip_prefix(&copy.path)
            && from_top.iter().any(|step| is_remote_step(&step.to_string_lossy()))
        {
            let revision = revision.as_ref().map(|revision| format!("ref: {}\n", quoted_if_needed(revision)));
            let repository = format!("repo: {}\n{}", quoted_if_needed(url), revision.unwrap_or_default());
            return Self { path: path_from_top(inside, entry), repository };
        }
        Self { path: path_from_top(from_top, entry), repository: String::new() }
    }

    pub fn origin(&self) -> Node {
        Node::string(format!("path: {}\n{}", path_text(&self.path), self.repository))
    }
}

/// Whether the path from the top went through an address. The source of a Flux Kustomization is no remote base, fetched or not.
fn is_remote_step(step: &str) -> bool {
    step.contains([':', '@']) || step == "github.com"
}

/// The generator or transformer that made or changed an object.
pub struct Producer(String);

impl Producer {
    /// One that a field of the kustomization `file` stands for.
    pub fn of_field(file: &NamedFile, kind: &str) -> Self {
        Self(format!(
            "{}configuredIn: {}\nconfiguredBy:\n  apiVersion: builtin\n  kind: {kind}\n",
            file.repository,
            path_text(&file.path)
        ))
    }

    /// One that is configured by an object, whose own origin says where.
    pub fn of_plugin(plugin: &Resource) -> Self {
        let origin = plugin.root().at(&annotation(ORIGIN)).and_then(Node::text).unwrap_or_default();
        let named = origin.strip_prefix("path: ").and_then(|lines| lines.split_once('\n'));
        let file = named.map(|(file, repository)| format!("{repository}configuredIn: {file}\n")).unwrap_or_default();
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
