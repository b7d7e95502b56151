//! Which object of the baseline each new object is.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cluster::{LAST_APPLIED, home_group, is_export};
use crate::manifest::{GroupKind, Object, ObjectId};
use crate::schema::{Schemas, Scope};
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Kept { old: &'a Arc<Object>, new: &'a Arc<Object> },
    Added { new: &'a Arc<Object>, predecessor: Option<&'a Arc<Object>> },
    Gone { old: &'a Arc<Object>, successor: Option<&'a Arc<Object>> },
}

/// What a cluster knows an object by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity<'a> {
    group: &'a str,
    kind: &'a str,
    /// Empty for a cluster-scoped kind.
    namespace: &'a str,
    name: &'a str,
}

impl<'a> Identity<'a> {
    pub fn of(object: &'a Object, schemas: &'a Schemas) -> Self {
        Keys { schemas, implied_namespace: "default" }.of(object)
    }

    pub fn to_id(self) -> ObjectId {
        let Self { group, kind, namespace, name } = self;
        ObjectId { kind: kind.into(), group: group.into(), namespace: Some(namespace.into()), name: name.into() }
    }
}

/// Gives objects their identity in a cluster.
struct Keys<'a> {
    schemas: &'a Schemas,
    /// The namespace of objects that name none.
    implied_namespace: &'a str,
}

impl<'a> Keys<'a> {
    fn of(&self, object: &'a Object) -> Identity<'a> {
        let (group, kind) = (home_group(object.api_version(), object.kind()), object.kind());
        let namespace = match self.schemas.scope(&GroupKind::new(group, kind)) {
            Some(Scope::Cluster) => "",
            _ => object.namespace().unwrap_or(self.implied_namespace),
        };
        Identity { group, kind, namespace, name: object.display_name() }
    }

    /// What stays of the key when a generator's hash changes; and then when a tool renames or moves the object.
    fn lineage(&self, object: &'a Object) -> [Identity<'a>; 2] {
        let key = Identity { name: unhashed_name(object), ..self.of(object) };
        [key, Identity { namespace: "", name: written_name(object), ..key }]
    }
}

pub(super) fn written_name(object: &Object) -> &str {
    let written = object.as_written().and_then(|root| root.dig(&["metadata", "name"])?.text());
    written.filter(|&name| name != object.name()).unwrap_or_else(|| unhashed_name(object))
}

pub(super) fn is_rehash(old: &Object, new: &Object) -> bool {
    old.namespace() == new.namespace() && unhashed_name(old) == unhashed_name(new)
}

fn unhashed_name(object: &Object) -> &str {
    let is_generated = object.is("", "ConfigMap") || object.is("", "Secret");
    let is_hash = |text: &str| text.len() == 10 && text.chars().all(|c| "2456789bcdfghkmt".contains(c));
    let parts = object.name().rsplit_once('-').filter(|(_, suffix)| is_generated && is_hash(suffix));
    parts.map_or(object.display_name(), |(name, _)| name)
}

/// Every object of either side: the new ones in their order, then those that are gone.
pub fn pair<'a>(old: &'a [Arc<Object>], new: &'a [Arc<Object>], schemas: &'a Schemas) -> Vec<Pair<'a>> {
    let is_same = |(old, new): (&Arc<Object>, &Arc<Object>)| old.root().shares(new.root()) || is_named_alike(old, new);
    if old.len() == new.len() && old.iter().zip(new).all(is_same) {
        return old.iter().zip(new).map(|(old, new)| Pair::Kept { old, new }).collect();
    }
    let keys = Keys { schemas, implied_namespace: implied_namespace(old, new) };
    // Of two objects with one identity, the later is what a cluster would hold.
    let by_key: FxHashMap<_, _> = old.iter().map(|object| (keys.of(object), object)).collect();
    let new_keys: FxHashSet<_> = new.iter().map(|object| keys.of(object)).collect();
    let is_gone = |object: &&'a Arc<Object>| {
        let key = keys.of(object);
        !new_keys.contains(&key) && by_key.get(&key).is_some_and(|latest| Arc::ptr_eq(latest, object))
    };
    let gone: Vec<_> = old.iter().filter(is_gone).collect();
    // A key that several objects share names no predecessor.
    let mut predecessors = FxHashMap::<_, Option<&Arc<Object>>>::default();
    for &object in &gone {
        for key in keys.lineage(object).into_iter().enumerate() {
            predecessors.entry(key).and_modify(|shared| *shared = None).or_insert(Some(object));
        }
    }

    let mut successors = FxHashMap::default();
    let mut pairs = Vec::with_capacity(new.len() + gone.len());
    for new in new {
        if let Some(&old) = by_key.get(&keys.of(new)) {
            pairs.push(Pair::Kept { old, new });
            continue;
        }
        let predecessor = keys.lineage(new).into_iter().enumerate().find_map(|key| *predecessors.get(&key)?);
        successors.extend(predecessor.map(|old| (keys.of(old), new)));
        pairs.push(Pair::Added { new, predecessor });
    }
    pairs.extend(gone.into_iter().map(|old| Pair::Gone { old, successor: successors.get(&keys.of(old)).copied() }));
    pairs
}

fn is_named_alike(old: &Object, new: &Object) -> bool {
    !new.name().is_empty() && old.id() == new.id()
}

/// An export always names its namespace. Manifests that name none were meant for the one where most of them are.
fn implied_namespace<'a>(old: &'a [Arc<Object>], new: &[Arc<Object>]) -> &'a str {
    let unplaced: FxHashSet<_> =
        new.iter().filter(|it| it.namespace().is_none()).map(|it| (it.kind(), it.name())).collect();
    let mut votes = FxHashMap::<&str, usize>::default();
    for object in old.iter().filter(|it| is_export(it) && unplaced.contains(&(it.kind(), it.name()))) {
        if let Some(namespace) = object.namespace() {
            *votes.entry(namespace).or_default() += 1;
        }
    }
    let rank = |&(namespace, count): &(&'a str, usize)| (count, namespace == "default", namespace);
    votes.into_iter().max_by_key(rank).map_or("default", |(namespace, _)| namespace)
}

/// Whether an exported object is the work of a controller, which no apply would delete.
pub(super) fn is_made_by_cluster(object: &Object) -> bool {
    let owners = object.root().dig(&["metadata", "ownerReferences"]).map_or(&[][..], Node::items);
    let is_standard = matches!(
        (object.group(), object.kind(), object.name()),
        ("", "ConfigMap", "kube-root-ca.crt") | ("", "ServiceAccount", "default") | ("", "Service", "kubernetes")
    );
    let is_derived = matches!(object.kind(), "Endpoints" | "Event") && !is_applied(object);
    is_export(object) && (!owners.is_empty() || is_standard || is_derived)
}

fn is_applied(object: &Object) -> bool {
    object.root().dig(&["metadata", "annotations", LAST_APPLIED]).is_some()
}
