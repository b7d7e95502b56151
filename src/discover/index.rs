//! The lookup tables behind an inventory.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::alternatives::Alternatives;
use super::words::domain;
use super::{Made, ObjectIndex, Sites, is_built_in};
use crate::manifest::{Change, Object, Selector};
use crate::schema::{Schemas, Scope};

type Namespace = Option<SmolStr>;

/// A hash of something by which objects are looked up. It tells which other targets are worth asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IndexKey(u64);

impl IndexKey {
    /// Of an object, or of what a controller makes for one.
    pub fn name(name: &str) -> Self {
        Self(FxBuildHasher.hash_one((0, name)))
    }

    /// Of an object of a custom kind.
    pub fn custom_name(name: &str) -> Self {
        Self(FxBuildHasher.hash_one((4, name)))
    }

    /// Of an object in just this namespace, or in none. Only targets in an environment are found by it.
    pub fn placed(name: &str, namespace: Option<&str>) -> Self {
        Self(FxBuildHasher.hash_one((5, name, namespace)))
    }

    pub fn kind(kind: &str) -> Self {
        Self(FxBuildHasher.hash_one((1, kind)))
    }

    /// What any target with a matching pod has.
    pub fn pods(selector: &Selector) -> Self {
        selector.required_pairs().next().map_or(Self(0), |(key, value)| Self::pod_label(key, value))
    }

    /// The custom kinds of the operator whose domain is this label's prefix.
    pub fn operator_of_label(key: &str) -> Self {
        Self::domain(key.split_once('/').map_or("", |(prefix, _)| domain(prefix)))
    }

    fn domain(domain: &str) -> Self {
        Self(FxBuildHasher.hash_one((2, domain)))
    }

    fn pod_label(key: &str, value: &str) -> Self {
        Self(FxBuildHasher.hash_one((3, key, value)))
    }
}

/// The names under which a controller may make `name`: the name itself, and each part before a dash.
pub(super) fn stems(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('-').map(|(dash, _)| &name[..dash]).chain([name])
}

/// The names that an object had before it was renamed or moved.
pub(super) fn former_names(object: &Object) -> impl Iterator<Item = &str> {
    let moved = object.metadata_changes("namespace").next().map(|_| object.name());
    object.metadata_changes("name").filter_map(Change::old_text).chain(moved)
}

/// Objects that share some key, in order, and the same again by namespace.
#[derive(Debug, Default)]
struct Group {
    all: Vec<ObjectIndex>,
    first_namespace: Namespace,
    /// Empty while all are in the first namespace, as most groups are.
    by_namespace: FxHashMap<Namespace, Vec<ObjectIndex>>,
}

impl Group {
    fn add(&mut self, index: ObjectIndex, namespace: &Namespace) {
        match self.all.last() {
            Some(&last) if last == index => return,
            None => self.first_namespace = namespace.clone(),
            Some(_) if self.by_namespace.is_empty() && *namespace == self.first_namespace => {}
            Some(_) => {
                self.split();
                self.by_namespace.entry(namespace.clone()).or_default().push(index);
            }
        }
        self.all.push(index);
    }

    fn split(&mut self) {
        if self.by_namespace.is_empty() {
            self.by_namespace.insert(self.first_namespace.clone(), self.all.clone());
        }
    }

    fn exactly_in(&self, namespace: Option<&str>) -> &[ObjectIndex] {
        if self.by_namespace.is_empty() {
            return if self.first_namespace.as_deref() == namespace { &self.all } else { &[] };
        }
        self.by_namespace.get(&namespace.map(SmolStr::from)).map_or(&[], Vec::as_slice)
    }

    /// Those that may share the namespace once deployed.
    fn possibly_in(&self, namespace: Option<&str>) -> [&[ObjectIndex]; 2] {
        match namespace {
            Some(_) => [self.exactly_in(namespace), self.exactly_in(None)],
            None => [&self.all, &[]],
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Index {
    namespaces: Vec<Namespace>,
    by_name: FxHashMap<SmolStr, Group>,
    custom_by_name: FxHashMap<SmolStr, Vec<ObjectIndex>>,
    by_former_name: FxHashMap<SmolStr, Group>,
    by_kind: FxHashMap<SmolStr, Group>,
    with_pods: Group,
    by_pod_label: FxHashMap<(SmolStr, SmolStr), Group>,
    /// Only for files that hold a ServiceMonitor.
    services_by_label: FxHashMap<(SmolStr, SmolStr), Vec<ObjectIndex>>,
    makers: FxHashMap<Made, Group>,
    /// Of the API groups of custom objects.
    pub domains: FxHashSet<SmolStr>,
    /// Only for loose files.
    pub alternatives: Option<Alternatives>,
}

impl Index {
    pub fn new(objects: &[Arc<Object>], sites: &[Arc<Sites>], schemas: &Schemas) -> Self {
        let mut index = Self::default();
        for (object, sites) in objects.iter().zip(sites) {
            let is_namespaced = |_: &&str| schemas.scope(&object.group_kind()) != Some(Scope::Cluster);
            index.add(object, sites, object.namespace().filter(is_namespaced).map(SmolStr::from));
        }
        if index.by_kind.contains_key("ServiceMonitor") {
            for service in index.all_of_kind("Service").to_vec() {
                for label in objects[service.0].labels().into_iter().flat_map(|labels| labels.entries()) {
                    let pair = (label.key.text.clone(), label.value.text().unwrap_or_default().into());
                    index.services_by_label.entry(pair).or_default().push(service);
                }
            }
        }
        for group in index.by_kind.values_mut() {
            group.split();
            for members in group.by_namespace.values_mut() {
                members.sort_by_cached_key(|member| objects[member.0].name());
            }
        }
        index
    }

    fn add(&mut self, object: &Object, sites: &Sites, namespace: Namespace) {
        let position = ObjectIndex(self.namespaces.len());
        if !object.name().is_empty() {
            self.by_name.entry(object.name().into()).or_default().add(position, &namespace);
        }
        for former in former_names(object) {
            self.by_former_name.entry(former.into()).or_default().add(position, &namespace);
        }
        self.by_kind.entry(object.kind().into()).or_default().add(position, &namespace);
        for labels in sites.pod_labels(object.root()) {
            self.with_pods.add(position, &namespace);
            for label in labels.into_iter().flat_map(|labels| labels.entries()) {
                let pair = (label.key.text.clone(), label.value.text().unwrap_or_default().into());
                self.by_pod_label.entry(pair).or_default().add(position, &namespace);
            }
        }
        for made in &sites.made {
            self.makers.entry(made.clone()).or_default().add(position, &namespace);
        }
        if !is_built_in(object.group(), object.kind()) {
            self.domains.insert(domain(object.group()).into());
            self.custom_by_name.entry(object.name().into()).or_default().push(position);
        }
        self.namespaces.push(namespace);
    }

    pub fn keys(&self) -> impl Iterator<Item = IndexKey> {
        let made = self.makers.keys().map(|(Made::Object { name, .. } | Made::Family(name))| name);
        (self.by_name.keys().chain(made).map(|name| IndexKey::name(name)))
            .chain(self.custom_by_name.keys().map(|name| IndexKey::custom_name(name)))
            .chain(self.by_kind.keys().map(|kind| IndexKey::kind(kind)))
            .chain(self.domains.iter().map(|domain| IndexKey::domain(domain)))
            .chain(self.by_pod_label.keys().map(|(key, value)| IndexKey::pod_label(key, value)))
            .chain((!self.with_pods.all.is_empty()).then(|| IndexKey::pods(&Selector::default())))
    }

    pub fn all_of_kind(&self, kind: &str) -> &[ObjectIndex] {
        self.by_kind.get(kind).map_or(&[], |group| &group.all)
    }

    pub fn namespace(&self, index: ObjectIndex) -> Option<&str> {
        self.namespaces[index.0].as_deref()
    }

    pub fn named(&self, name: &str) -> &[ObjectIndex] {
        self.by_name.get(name).map_or(&[], |group| &group.all)
    }

    pub fn custom_named(&self, name: &str) -> &[ObjectIndex] {
        self.custom_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The fewest Services among which all of a selector's matches must be.
    pub fn services(&self, selector: &Selector) -> &[ObjectIndex] {
        let carrying = |(key, value): (&SmolStr, &SmolStr)| {
            self.services_by_label.get(&(key.clone(), value.clone())).map_or(&[][..], Vec::as_slice)
        };
        let indexed_pairs = selector.required_pairs().filter(|_| !self.services_by_label.is_empty());
        indexed_pairs.map(carrying).min_by_key(|services| services.len()).unwrap_or(self.all_of_kind("Service"))
    }

    pub fn placed(&self, name: &str, namespace: Option<&str>) -> &[ObjectIndex] {
        self.by_name.get(name).map_or(&[], |group| group.exactly_in(namespace))
    }

    pub fn formerly_named(&self, name: &str, namespace: Option<&str>) -> [&[ObjectIndex]; 2] {
        self.by_former_name.get(name).map_or([&[]; 2], |group| group.possibly_in(namespace))
    }

    pub fn of_kind(&self, kind: &str, namespace: Option<&str>) -> &[ObjectIndex] {
        self.by_kind.get(kind).map_or(&[], |group| group.exactly_in(namespace))
    }

    /// The fewest objects among which all of a selector's matches must be.
    pub fn pods(&self, selector: &Selector, namespace: Option<&str>) -> [&[ObjectIndex]; 2] {
        let carrying = |(key, value): (&SmolStr, &SmolStr)| {
            let group = self.by_pod_label.get(&(key.clone(), value.clone()));
            group.map_or([&[][..]; 2], |group| group.possibly_in(namespace))
        };
        let narrowest = selector.required_pairs().map(carrying).min_by_key(|[own, open]| own.len() + open.len());
        narrowest.unwrap_or_else(|| self.with_pods.possibly_in(namespace))
    }

    pub fn is_made(&self, kind: Option<&str>, name: &str, namespace: Option<&str>) -> bool {
        let exact = kind.map(|kind| Made::Object { kind: kind.into(), name: name.into() });
        let mut makers = exact.into_iter().chain(stems(name).map(|stem| Made::Family(stem.into())));
        makers.any(|made| self.makers.get(&made).is_some_and(|group| group.possibly_in(namespace) != [&[], &[]]))
    }
}
