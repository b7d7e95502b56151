//! `patches`, `patchesStrategicMerge` and `patchesJson6902`: which objects a patch is for, and what it may not change.
//!
//! `read` turns entries into a [`Patch`], `merge` and `merge_list` are the strategic merge, and `json` the JSON patch.
//! Those three take a tree and give a tree: values keep the spans of the patch, and what is unchanged stays shared.

mod json;
mod merge;
mod merge_list;
mod read;

use std::sync::Arc;

pub use json::JsonPatch;
pub use read::{PATCH_KEYS, read_json_entry, read_merge_entries, read_patch_entry};

use super::api::Api;
use super::resource::{Id, Resource};
use super::select::ObjectSelector;
use super::set::ResourceSet;
use super::transform::Transform;
use super::tree::{set_entries, text_entries, through_json};
use super::{Result, folded, refusal};
use crate::manifest::Cause;
use crate::source::{Code, Finding, Span};
use crate::yaml::{FieldPath, Node};

enum Selection {
    Target(ObjectSelector),
    /// The one object that has or had the patch's own id.
    OwnId(Id),
}

#[derive(Clone, Copy, Default)]
struct Allowed {
    name_change: bool,
    kind_change: bool,
}

enum Body {
    /// `is_adapted` when the patch takes the `apiVersion` of each object and has its metadata turned into text.
    Merge { patch: Node, is_adapted: bool, allowed: Allowed },
    /// Only under `patches` do references follow a name that a JSON patch changes.
    Json { patch: JsonPatch, remembers_id: bool },
}

pub struct Patch {
    selection: Selection,
    body: Body,
    cause: Arc<Cause>,
    /// Where the patch says what it is for.
    selection_span: Span,
}

fn copy_field(from: &Node, to: &mut Node, keys: &[&str]) {
    let path = FieldPath::of_keys(keys);
    match from.at(&path).filter(|value| value.text().is_some_and(|text| !text.is_empty())) {
        Some(value) => {
            if let Some(slot) = to.make(&path) {
                *slot = value.clone();
            }
        }
        None => drop(to.remove(&path)),
    }
}

fn adapted(patch: &Node, object: &Node) -> Node {
    let mut patch = patch.clone();
    for key in ["labels", "annotations"] {
        let entries = text_entries(patch.dig(&["metadata", key]));
        if let Some(metadata) = patch.get_mut("metadata") {
            set_entries(metadata, key, entries);
        }
    }
    copy_field(object, &mut patch, &["apiVersion"]);
    patch
}

impl Patch {
    /// What it has copied from its text. A merge patch shares the tree of its file.
    pub fn copied_bytes(&self) -> usize {
        match &self.body {
            Body::Json { patch, .. } => patch.in_memory(),
            Body::Merge { .. } => 0,
        }
    }

    fn merged(resource: &Resource, patch: &Node, allowed: Allowed, api: &Api) -> Result<Option<Node>> {
        let Some(mut root) = merge::merge(&resource.marked_root(), patch, api)? else { return Ok(None) };
        let protected: [(&[&str], bool); 3] = [
            (&["kind"], allowed.kind_change),
            (&["metadata", "name"], allowed.name_change),
            (&["metadata", "namespace"], false),
        ];
        for (keys, _) in protected.into_iter().filter(|&(_, may_change)| !may_change) {
            copy_field(resource.root(), &mut root, keys);
        }
        Ok(Some(root))
    }

    fn patched(&self, resource: &mut Resource, api: &Api) -> Result<Option<Node>> {
        match &self.body {
            Body::Merge { patch, is_adapted, allowed } => {
                if allowed.name_change || allowed.kind_change {
                    resource.remember_id();
                }
                let patch = if *is_adapted { adapted(patch, resource.root()) } else { patch.clone() };
                let mut merged = Self::merged(resource, &patch, *allowed, api)?;
                // An object without an `apiVersion` is left with a null one.
                if let Some(root) = merged.as_mut().filter(|_| *is_adapted) {
                    root.make(&FieldPath::of_keys(&["apiVersion"]));
                }
                Ok(merged)
            }
            Body::Json { patch, remembers_id } => {
                if *remembers_id {
                    resource.remember_id();
                }
                let marked = resource.marked_root();
                resource.altered_texts.extend(folded::altered_texts(&marked));
                let mut root = through_json(&marked);
                patch.apply(&mut root)?;
                resource.aliases.unlink(&FieldPath::ROOT);
                Ok(Some(root))
            }
        }
    }
}

impl Transform for Patch {
    fn names(&self) -> Option<Vec<&str>> {
        match &self.selection {
            Selection::Target(target) => target.name.as_exact().map(|name| vec![name]),
            Selection::OwnId(id) => Some(vec![&id.name]),
        }
    }

    fn apply(&self, resource: &mut Resource, api: &Api) -> Result<bool> {
        let is_selected = match &self.selection {
            Selection::Target(target) => target.selects(resource)?,
            Selection::OwnId(own) => resource.ids().any(|id| id == own),
        };
        if !is_selected {
            return Ok(false);
        }
        let about_object = |fault: Box<Finding>, resource: &Resource| {
            let fault = Finding { subject: Some(resource.object.subject()), ..*fault };
            Box::new(
                fault.with_related(resource.object.locate(&FieldPath::ROOT), format!("while patching {}", resource.id)),
            )
        };
        let Some(mut root) = self.patched(resource, api).map_err(|fault| about_object(fault, resource))? else {
            resource.is_deleted = true;
            return Ok(true);
        };
        // After a JSON patch, kustomize puts its own annotations back.
        if matches!(self.body, Body::Json { .. }) {
            resource.mark(&mut root);
        }
        resource.take_marked(root, &self.cause);
        Ok(true)
    }

    fn conclude(&self, selected: usize, _: &ResourceSet) -> Result<()> {
        match (&self.selection, selected) {
            (Selection::Target(_), 0) => {
                let message =
                    format!("the target of `{}` matches no object, so kustomize passes over it", self.cause.label);
                Err(Box::new(Finding::new(Code::UnusedRule, self.selection_span, message)))
            }
            (Selection::OwnId(id), 0) => {
                let help = "its apiVersion, kind, name and namespace must be those that the object has before this kustomization's own changes";
                Err(Box::new(
                    refusal(self.selection_span, format!("this patch is for {id}, which is not in the build"))
                        .with_help(help),
                ))
            }
            (Selection::OwnId(id), 2..) => Err(refusal(
                self.selection_span,
                format!("this patch is for {id}, and {selected} objects are or were that"),
            )),
            _ => Ok(()),
        }
    }
}
