//! The live counterparts of the objects in the files.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Kubectl;
use super::error::KubectlError;
use super::kubectl::{Filter, Namespace, in_parallel};
use crate::manifest::{Object, ObjectId};
use crate::source::{Span, count};
use crate::yaml::Node;

/// Keeps a command line short enough for every system.
const NAMES_PER_COMMAND: usize = 100;

/// What the cluster holds under each identity, as the files spell it.
pub struct LiveObjects(FxHashMap<ObjectId, LiveObject>);

#[derive(Clone)]
enum LiveObject {
    Found(Arc<Object>),
    Absent,
    /// Forbidden, timed out, or a Secret.
    Unread,
}

impl LiveObjects {
    /// The live and the wanted objects to compare, without those that could not be read.
    /// None if one of `wanted` was never looked up.
    pub fn sides(&self, wanted: &[Arc<Object>]) -> Option<[Vec<Arc<Object>>; 2]> {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for object in wanted {
            match self.0.get(&object.id())? {
                LiveObject::Found(live) => {
                    old.push(live.clone());
                    new.push(object.clone());
                }
                LiveObject::Absent => new.push(object.clone()),
                LiveObject::Unread => {}
            }
        }
        Some([old, new])
    }
}

/// Also gives messages about the objects that were not read.
pub fn read_live_objects<'a>(
    kubectl: &Kubectl,
    objects: impl Iterator<Item = &'a Object>,
) -> (LiveObjects, Vec<String>) {
    let (ids, objects): (Vec<_>, Vec<_>) =
        objects.map(|it| (it.id(), it)).collect::<IndexMap<_, _>>().into_iter().unzip();
    let default_namespace = kubectl.default_namespace();
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (position, object) in objects.iter().enumerate() {
        // No cluster holds an object with any other name or kind, and kubectl would read more into them.
        let is_kind = is_kind_name(object.kind(), object.group()) && is_dotted_name(&object.gvk().version);
        if is_kind && !object.name().is_empty() && !object.name().contains('/') {
            let namespace = object.namespace().unwrap_or(&default_namespace);
            groups.entry((object.api_version(), object.kind(), namespace)).or_default().push(position);
        }
    }
    let batches: Vec<_> = groups
        .iter()
        .flat_map(|(&(.., namespace), all)| all.chunks(NAMES_PER_COMMAND).map(move |batch| (namespace, batch)))
        .collect();
    let read = in_parallel(&batches, |&(namespace, batch)| {
        let names: Vec<_> = batch.iter().map(|&position| objects[position].name()).collect();
        read_batch(kubectl, objects[batch[0]], namespace, &names)
    });

    let (mut live, mut problems, mut secrets) = (vec![LiveObject::Absent; objects.len()], IndexSet::new(), 0);
    for ((_, batch), found) in batches.into_iter().zip(read) {
        for (at, &position) in batch.iter().enumerate() {
            live[position] = found.as_ref().map_or(LiveObject::Unread, |found| found[at].clone());
            secrets += usize::from(found.is_ok() && matches!(live[position], LiveObject::Unread));
        }
        if let Err(fault) = found {
            problems.insert(fault.about(&format!("kind {}", objects[batch[0]].kind())) + "; the plan leaves those out");
        }
    }
    if secrets > 0 {
        problems
            .insert(format!("the plan leaves out {}, whose values are never read", count(secrets, "existing Secret")));
    }
    (LiveObjects(ids.into_iter().zip(live).collect()), problems.into_iter().collect())
}

/// All of `names` are of the kind and version of `like`.
fn read_batch(
    kubectl: &Kubectl,
    like: &Object,
    namespace: &str,
    names: &[&str],
) -> Result<Vec<LiveObject>, KubectlError> {
    let (gvk, namespace) = (like.gvk(), Namespace::Named(namespace));
    // kubectl takes a kind in any case, and a plural too.
    if gvk.group.is_empty() && gvk.kind.to_lowercase().starts_with("secret") {
        let existing: IndexSet<_> = kubectl.names("secrets", namespace)?.into_iter().map(|(_, name)| name).collect();
        let look_up = |&name: &&str| if existing.contains(name) { LiveObject::Unread } else { LiveObject::Absent };
        return Ok(names.iter().map(look_up).collect());
    }
    let distinct = Vec::from_iter(IndexSet::<&str>::from_iter(names.iter().copied()));
    let get = |resource: String| kubectl.objects::<Value>(&resource, namespace, Filter::Names(&distinct));
    let found = match get(format!("{}.{}.{}", gvk.kind, gvk.version, gvk.group)) {
        // The files may bring a new version of a kind that is there, or the kind itself.
        Err(KubectlError::UnknownKind) if !gvk.group.is_empty() => get(format!("{}.{}", gvk.kind, gvk.group)),
        found => found,
    };
    let found: Vec<_> = match found {
        Err(KubectlError::UnknownKind) => Vec::new(),
        found => found?.iter().map(|json| Arc::new(object_of(json))).collect(),
    };
    let look_up = |name: &&str| found.iter().find(|object| object.name() == *name).cloned();
    Ok(names.iter().map(|name| look_up(name).map_or(LiveObject::Absent, LiveObject::Found)).collect())
}

/// To kubectl, a comma or a slash in a kind names further kinds and objects.
pub(super) fn is_kind_name(kind: &str, group: &str) -> bool {
    kind.starts_with(|first: char| first.is_ascii_uppercase())
        && kind.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && is_dotted_name(group)
}

fn is_dotted_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
}

pub(super) fn object_of(json: &Value) -> Object {
    Object::generated(Node::from_json(json), Span::NONE)
}
