//! The objects of one target with their sites, indexed so that references and selectors resolve at once.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::index::Index;
use super::nouns::fits_guess;
use super::scan::domain;
use super::{Discovery, PodSite, Referent, SelectorRole, SelectorSite, Site, Sites, hunch, is_built_in};
use crate::manifest::{Object, Selector};

/// A position in an [`Inventory`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectIndex(pub usize);

/// For each object, who refers to it and from which of their fields.
type Referrers = FxHashMap<ObjectIndex, Vec<(ObjectIndex, usize)>>;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    objects: Vec<Arc<Object>>,
    sites: Vec<Arc<Sites>>,
    index: Arc<Index>,
    referrers: Arc<OnceLock<Referrers>>,
}

impl Inventory {
    pub fn new(objects: Vec<Arc<Object>>, discovery: &Discovery) -> Self {
        Self::default().updated(objects, discovery)
    }

    /// Takes an edited object. That is cheap unless the edit changes how other objects find it.
    pub fn replace(&mut self, index: ObjectIndex, object: Arc<Object>, discovery: &Discovery) {
        let sites = Arc::new(discovery.scan(&object));
        let old = std::mem::replace(&mut self.sites[index.0], sites.clone());
        let old_object = std::mem::replace(&mut self.objects[index.0], object.clone());
        let has_same_pods = old.pod_labels(old_object.root()).eq(sites.pod_labels(object.root()));
        if old_object.id() != object.id() || old.made != sites.made || !has_same_pods {
            *self = self.updated(self.objects.clone(), discovery);
        }
        self.confirm_hunches(index);
        self.referrers = Arc::default();
    }

    /// An inventory of `objects` that scans only those which this one lacks at the same position.
    pub fn updated(&self, objects: Vec<Arc<Object>>, discovery: &Discovery) -> Self {
        let scan = |(position, object): (usize, &Arc<Object>)| match self.objects.get(position) {
            Some(known) if Arc::ptr_eq(known, object) => self.sites[position].clone(),
            _ => Arc::new(discovery.scan(object)),
        };
        let sites: Vec<_> = objects.par_iter().enumerate().with_min_len(64).map(scan).collect();
        let index = Arc::new(Index::new(&objects, &sites, &discovery.schemas));
        let mut inventory = Self { objects, sites, index, referrers: Arc::default() };
        inventory.indexes().for_each(|index| inventory.confirm_hunches(index));
        inventory
    }

    fn confirm_hunches(&mut self, index: ObjectIndex) {
        if let Some(sites) = hunch::confirmed(self, index) {
            self.sites[index.0] = Arc::new(sites);
        }
    }

    pub fn objects(&self) -> &[Arc<Object>] {
        &self.objects
    }

    pub fn indexes(&self) -> impl Iterator<Item = ObjectIndex> + use<> {
        (0..self.objects.len()).map(ObjectIndex)
    }

    pub fn object(&self, index: ObjectIndex) -> &Arc<Object> {
        &self.objects[index.0]
    }

    pub fn sites(&self, index: ObjectIndex) -> &Arc<Sites> {
        &self.sites[index.0]
    }

    /// Every object of that name, in any kind and namespace.
    pub fn named(&self, name: &str) -> &[ObjectIndex] {
        self.index.named(name)
    }

    /// Every object of that name in the namespace, or in none.
    pub fn placed(&self, name: &str, namespace: Option<&str>) -> &[ObjectIndex] {
        self.index.placed(name, namespace)
    }

    /// Every object of that kind in the namespace, or in none, in the order of their names.
    pub fn of_kind(&self, kind: &str, namespace: Option<&str>) -> &[ObjectIndex] {
        self.index.of_kind(kind, namespace)
    }

    /// A few objects of that kind, within reach of the namespace, whose names sort next to `name`.
    pub fn similar(&self, kind: &str, name: &str, namespace: Option<&str>) -> impl Iterator<Item = ObjectIndex> {
        const EACH_WAY: usize = 12;
        [namespace].into_iter().chain(namespace.map(|_| None)).flat_map(move |namespace| {
            let sorted = self.of_kind(kind, namespace);
            let middle = sorted.partition_point(|&other| self.object(other).name() < name);
            sorted[middle.saturating_sub(EACH_WAY)..].iter().take(2 * EACH_WAY).copied()
        })
    }

    /// The objects that had this name before a rewrite renamed or moved them, in any namespace.
    pub fn formerly_named(&self, name: &str) -> &[ObjectIndex] {
        self.index.formerly_named(name, None)[0]
    }

    /// The object that a reference of `from` points to, or would if a rewrite had not renamed it.
    pub fn intended(&self, from: ObjectIndex, site: &Site) -> Option<ObjectIndex> {
        let referent = site.referent()?;
        let renamed = self.index.formerly_named(&site.value, self.namespace_sought(from, referent));
        let mut renamed = renamed.into_iter().flatten().copied();
        self.resolve(from, site).or_else(|| renamed.find(|&other| self.fits(from, referent, other)))
    }

    /// Whether a label's prefix is the domain of a custom kind in these files.
    pub fn has_operator_for_label(&self, key: &str) -> bool {
        key.split_once('/').is_some_and(|(prefix, _)| self.index.domains.contains(domain(prefix)))
    }

    /// The object's namespace. A cluster-scoped object has none, whatever it says.
    pub fn namespace(&self, index: ObjectIndex) -> Option<&str> {
        self.index.namespace(index)
    }

    /// The objects with the same name and namespace as this one, itself included.
    pub fn namesakes(&self, index: ObjectIndex) -> &[ObjectIndex] {
        self.index.placed(self.object(index).name(), self.namespace(index))
    }

    /// The namespace in which a reference of `from` is looked up.
    pub fn namespace_sought<'a>(&'a self, from: ObjectIndex, referent: &'a Referent) -> Option<&'a str> {
        let written = || self.object(from).root().at(referent.namespace_path.as_ref()?)?.text();
        referent.namespace.as_deref().or_else(written).filter(|text| !text.is_empty()).or(self.namespace(from))
    }

    /// The object that a reference of `from` points to.
    ///
    /// An object with no namespace written may end up in any, so it counts when none is in the very namespace.
    /// A reference with none finds a namespaced object only when there is a single candidate.
    pub fn resolve(&self, from: ObjectIndex, site: &Site) -> Option<ObjectIndex> {
        let referent = site.referent()?;
        let fits = |candidate: &ObjectIndex| self.fits(from, referent, *candidate);
        let placed = |namespace| self.index.placed(&site.value, namespace).iter().copied().find(fits);
        let only_one_anywhere = || {
            let mut candidates = self.named(&site.value).iter().copied().filter(fits);
            candidates.next().filter(|_| candidates.next().is_none())
        };
        match self.namespace_sought(from, referent) {
            Some(namespace) => placed(Some(namespace)).or_else(|| placed(None)),
            None => placed(None).or_else(only_one_anywhere),
        }
    }

    /// Whether `candidate` is of a kind that a reference of `from` can mean.
    pub fn fits(&self, from: ObjectIndex, referent: &Referent, candidate: ObjectIndex) -> bool {
        let object = self.object(candidate);
        match &referent.kind {
            Some(kind) if referent.is_kind_guessed => candidate != from && fits_guess(kind, object.kind()),
            Some(kind) => {
                let is_group = |group: &str| same_group(group, object.group());
                object.kind() == kind && referent.group.as_deref().is_none_or(is_group)
            }
            // With nothing else to go by, only another kind of the same project is believable.
            None => {
                let referrer = self.object(from);
                object.kind() != referrer.kind()
                    && !is_built_in(object.group(), object.kind())
                    && domain(object.group()) == domain(referrer.group())
            }
        }
    }

    /// Whether a controller makes what a reference of `from` names, on behalf of an object here.
    pub fn is_made(&self, from: ObjectIndex, site: &Site) -> bool {
        let Some(referent) = site.referent() else { return false };
        self.index.is_made(referent.kind.as_deref(), &site.value, self.namespace_sought(from, referent))
    }

    /// Every reference that resolves to `target`.
    pub fn referrers(&self, target: ObjectIndex) -> Vec<(ObjectIndex, &Site)> {
        let referrers = self.referrers.get_or_init(|| {
            let mut referrers = Referrers::default();
            for from in self.indexes() {
                for (position, site) in self.sites(from).fields.iter().enumerate() {
                    if let Some(target) = self.resolve(from, site) {
                        referrers.entry(target).or_default().push((from, position));
                    }
                }
            }
            referrers
        });
        let found = referrers.get(&target).into_iter().flatten();
        found.map(|&(from, position)| (from, &self.sites(from).fields[position])).collect()
    }

    /// The pod templates that `selector` matches in `namespace`, or in any when there is none.
    pub fn pods_matching(&self, namespace: Option<&str>, selector: &Selector) -> Vec<(ObjectIndex, &PodSite)> {
        let candidates = self.index.pods(selector, namespace).into_iter().flatten();
        let pods = candidates.flat_map(|&index| self.sites(index).pods.iter().map(move |pod| (index, pod)));
        pods.filter(|&(index, pod)| pod.is_matched_by(selector, self.object(index).root())).collect()
    }

    /// Whether `to` is among [`Inventory::matching`].
    pub fn selects(&self, from: ObjectIndex, site: &SelectorSite, to: ObjectIndex) -> bool {
        let is_in_reach = match (site.role, self.namespace(from), self.namespace(to)) {
            (SelectorRole::OwnPods, ..) => from == to,
            (SelectorRole::Pods, Some(own), Some(other)) => own == other,
            _ => true,
        };
        is_in_reach && site.read(self.object(from).root()).is_some_and(|selector| self.has_pods_for(to, &selector))
    }

    fn has_pods_for(&self, index: ObjectIndex, selector: &Selector) -> bool {
        self.sites(index).pods.iter().any(|pod| pod.is_matched_by(selector, self.object(index).root()))
    }

    /// The objects whose pods a selector of `from` matches.
    pub fn matching(&self, from: ObjectIndex, site: &SelectorSite) -> impl Iterator<Item = ObjectIndex> {
        let selector = site.read(self.object(from).root());
        let namespace = self.namespace(from).filter(|_| site.role != SelectorRole::PodsElsewhere);
        let candidates = match &selector {
            Some(selector) if site.role != SelectorRole::OwnPods => self.index.pods(selector, namespace),
            _ => [&[][..]; 2],
        };
        let own = (site.role == SelectorRole::OwnPods).then_some(from);
        candidates
            .into_iter()
            .flatten()
            .copied()
            .chain(own)
            .filter(move |&candidate| selector.as_ref().is_some_and(|selector| self.has_pods_for(candidate, selector)))
    }
}

/// `extensions` once served kinds that have since moved to other groups.
fn same_group(a: &str, b: &str) -> bool {
    let moved = |group: &str| matches!(group, "extensions" | "apps" | "networking.k8s.io");
    a == b || moved(a) && moved(b)
}
