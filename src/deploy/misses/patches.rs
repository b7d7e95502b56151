//! Strategic merge patches that do more than they seem to.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Usage;
use crate::deploy::Build;
use crate::manifest::{Cause, Change, ImageRef, Object};
use crate::source::{Code, Finding};
use crate::yaml::{FieldPath, Node};

const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// One patch, and what it did to one object.
struct Applied<'a> {
    object: &'a Object,
    cause: &'a Cause,
    patch: &'a Node,
    changes: &'a [Change],
}

pub(super) fn overreaching(build: &Build, usage: &Usage) -> Vec<Finding> {
    let mut by_patch: IndexMap<*const Cause, Vec<Applied<'_>>, FxBuildHasher> = IndexMap::default();
    for object in usage.patched().map(|position| &build.objects[position]) {
        for changes in object.changes().chunk_by(|a, b| Arc::ptr_eq(&a.cause, &b.cause)) {
            let cause = &*changes[0].cause;
            if let Some(patch) = &cause.merge_patch {
                by_patch.entry(cause).or_default().push(Applied { object, cause, patch, changes });
            }
        }
    }
    let mut findings = Vec::new();
    for uses in by_patch.values() {
        findings.extend(other_objects(uses));
        findings.extend(uses.iter().filter_map(|applied| applied.replaced_list().or_else(|| applied.twin_container())));
    }
    findings
}

/// Beside a `target`, the name in a patch counts for nothing.
fn other_objects(uses: &[Applied<'_>]) -> Option<Finding> {
    let name = uses[0].patch.dig(&["metadata", "name"])?;
    let is_named = |applied: &&Applied<'_>| name.text().is_some_and(|name| applied.object.has_had_name(name));
    let renames = |applied: &Applied<'_>| applied.changes.iter().any(|change| change.new.as_ref() == Some(name));
    uses.iter().find(is_named).filter(|_| !uses.iter().any(renames))?;
    let other = uses.iter().find(|applied| !is_named(applied))?;
    let (named, kind, other_name) = (name.text()?, other.object.kind(), other.object.name());
    let message =
        format!("this patch names `{named}`, but also changes {kind} `{other_name}`: only its `target` counts");
    let help = format!("add `name: {named}` to the target; if all are meant, give the patch a name that no object has");
    Some(other.finding(&FieldPath::ROOT, message).with_help(help))
}

/// The list of containers that `path` leads into, and the number of steps from there on.
fn container_list(path: &FieldPath) -> Option<(FieldPath, usize)> {
    let steps = path.steps();
    let at = steps.iter().position(|step| step.as_key().is_some_and(|key| CONTAINER_LISTS.contains(&key)))?;
    Some((steps[..=at].iter().cloned().collect(), steps.len() - at - 1))
}

fn asks_for_removal(list: &Node) -> bool {
    let mut asks = false;
    list.walk(&mut |path, node| asks |= node.is_null() || path.last_key() == Some("$patch"));
    asks
}

impl Applied<'_> {
    fn finding(&self, path: &FieldPath, message: String) -> Finding {
        Finding { span: self.cause.span, ..self.object.finding(Code::RuleOverreach, path, message) }
            .with_related(self.object.span(), "the patched object")
    }

    /// A merge puts the patch's containers first, and one that gives way is recorded as removed and added.
    fn is_move(&self, change: &Change) -> bool {
        let Some(name) = change.old.as_ref().or(change.new.as_ref()).and_then(|it| it.text_of("name")) else {
            return false;
        };
        let has_name = |side: &Option<Node>| side.as_ref().is_some_and(|it| it.text_of("name") == Some(name));
        let in_list = || self.changes.iter().filter(|other| other.path.parent() == change.path.parent());
        in_list().any(|other| has_name(&other.old)) && in_list().any(|other| has_name(&other.new))
    }

    /// kustomize merges containers by name only in the kinds whose schema it has.
    fn replaced_list(&self) -> Option<Finding> {
        let removals = self.changes.iter().filter(|change| change.new.is_none() && !self.is_move(change));
        let mut losses = removals.filter_map(|change| {
            let (list, depth) = container_list(&change.path)?;
            let lost = match depth {
                1 => format!("the container `{}`", change.old.as_ref()?.text_of("name")?),
                2 => format!("`{}`", change.path.last_key()?),
                _ => return None,
            };
            Some((list, lost))
        });
        let (list, first) = losses.next()?;
        self.patch.at(&list).filter(|written| !asks_for_removal(written))?;
        let lost: Vec<_> = [first].into_iter().chain(losses.map(|(_, lost)| lost)).collect();
        let (key, kind) = (list.last_key()?, self.object.kind());
        let message = format!("this patch replaces the whole `{key}` list, and so drops {}", lost.join(", "));
        let help = format!(
            "kustomize cannot merge lists in kind {kind}; use a JSON patch, or give its schema under `openapi`"
        );
        Some(self.finding(&list, message).with_help(help))
    }

    /// A container that is added where, by the look of it, one of another name was to be changed.
    fn twin_container(&self) -> Option<Finding> {
        fn image_name(container: &Node) -> Option<&str> {
            container.text_of("image").map(|image| ImageRef::split(image).name)
        }
        self.changes.iter().filter(|change| change.old.is_none() && !self.is_move(change)).find_map(|change| {
            let (list, _) = container_list(&change.path).filter(|&(_, depth)| depth == 1)?;
            let added = change.new.as_ref().filter(|added| added.get("command").or(added.get("args")).is_none())?;
            let name = added.text_of("name")?;
            let has_image = self
                .object
                .root()
                .at(&list)?
                .items()
                .iter()
                .any(|now| now.text_of("name") == Some(name) && image_name(now).is_some());
            let is_meant =
                |known: &&Node| !has_image || image_name(added).is_some_and(|own| image_name(known) == Some(own));
            let written = self.object.as_written()?.at(&list)?.items();
            let meant = written.iter().find(is_meant)?.text_of("name").filter(|&meant| meant != name)?;
            let message = format!("this patch adds a container `{name}`, and does not change `{meant}`");
            Some(
                self.finding(&list, message)
                    .with_help(format!("containers are matched by name; write `name: {meant}`")),
            )
        })
    }
}
