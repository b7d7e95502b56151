//! The objects of one target with their sites, indexed so that references and selectors resolve at once.
//!
//! An object is known by its position. A clone is cheap, and after an edit that leaves names and labels alone it
//! still shares the index with the original, which is how the checks know that their lookups hold.

mod confirm;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::alternatives::Alternatives;
use super::index::{Index, IndexKey, former_names, stems};
use super::kind_names::fits_guess;
use super::reads::{ObjectReads, Recorder};
use super::words::domain;
use super::{Discovery, ObjectIndex, PodSite, Referent, SelectorRole, SelectorSite, Site, Sites, is_built_in};
use crate::manifest::{Object, Selector};

/// For each object, who refers to it and from which of their fields.
type Referrers = FxHashMap<ObjectIndex, Vec<(ObjectIndex, usize)>>;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    objects: Arc<Vec<Arc<Object>>>,
    sites: Arc<Vec<Arc<Sites>>>,
    index: Arc<Index>,
    referrers: Arc<OnceLock<Referrers>>,
    recorder: Option<Arc<Recorder>>,
}

impl Inventory {
    pub fn new(objects: Vec<Arc<Object>>, discovery: &Discovery) -> Self {
        Self::indexed(objects, None, discovery)
    }

    /// For files that nothing says are deployed together: folders that define the same object do not serve each other.
    pub fn of_loose_files(objects: Vec<Arc<Object>>, discovery: &Discovery) -> Self {
        let alternatives = Alternatives::among(&objects);
        Self::indexed(objects, Some(alternatives), discovery)
    }

    fn indexed(objects: Vec<Arc<Object>>, alternatives: Option<Alternatives>, discovery: &Discovery) -> Self {
        let sites: Vec<_> = objects.par_iter().with_min_len(64).map(|object| discovery.shared_scan(object)).collect();
        let mut index = Index::new(&objects, &sites, &discovery.schemas);
        index.alternatives = alternatives;
        let mut inventory =
            Self { objects: objects.into(), sites: sites.into(), index: index.into(), ..Self::default() };
        for index in inventory.indexes() {
            inventory.confirm_candidates(index);
        }
        inventory
    }

    /// Takes an edited object. That is cheap unless the edit changes how other objects find it.
    pub fn replace(&mut self, index: ObjectIndex, object: Arc<Object>, discovery: &Discovery) {
        let sites = discovery.shared_scan(&object);
        let old = std::mem::replace(&mut Arc::make_mut(&mut self.sites)[index.0], sites.clone());
        let old_object = std::mem::replace(&mut Arc::make_mut(&mut self.objects)[index.0], object.clone());
        let has_same_pods = old.pod_labels(old_object.root()).eq(sites.pod_labels(object.root()));
        let is_relabelled_service = object.kind() == "Service" && old_object.labels() != object.labels();
        let has_same_names = old_object.id() == object.id()
            && former_names(&old_object).eq(former_names(&object))
            && confirm::inner_names(&old_object).eq(confirm::inner_names(&object));
        if !has_same_names || old.made != sites.made || !has_same_pods || is_relabelled_service {
            let alternatives = self.index.alternatives.as_ref().map(|_| Alternatives::among(&self.objects));
            *self = Self::indexed(self.objects.to_vec(), alternatives, discovery);
        }
        self.confirm_candidates(index);
        self.referrers = Arc::default();
    }

    /// Whether every lookup by name, kind or label gives the same positions in both.
    pub fn is_indexed_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.index, &other.index)
    }

    /// Runs `work`, and notes each object that it looks at. Apart from those, it can only have read the index.
    pub fn recording<T>(&self, work: impl FnOnce(&Self) -> T) -> (T, ObjectReads) {
        let recorder = Arc::new(Recorder::new());
        let result = work(&Self { recorder: Some(recorder.clone()), ..self.clone() });
        (result, recorder.finish())
    }

    fn note(&self, index: Option<ObjectIndex>) {
        if let Some(recorder) = &self.recorder {
            recorder.note(index);
        }
    }

    fn confirm_candidates(&mut self, index: ObjectIndex) {
        if let Some(sites) = confirm::confirmed(self, index) {
            Arc::make_mut(&mut self.sites)[index.0] = Arc::new(sites);
        }
    }

    pub fn objects(&self) -> &[Arc<Object>] {
        self.note(None);
        &self.objects
    }

    pub fn indexes(&self) -> impl Iterator<Item = ObjectIndex> + use<> {
        (0..self.objects.len()).map(ObjectIndex)
    }

    pub fn object(&self, index: ObjectIndex) -> &Arc<Object> {
        self.note(Some(index));
        &self.objects[index.0]
    }

    pub fn sites(&self, index: ObjectIndex) -> &Arc<Sites> {
        self.note(Some(index));
        &self.sites[index.0]
    }

    pub fn keys(&self) -> impl Iterator<Item = IndexKey> {
        self.index.keys()
    }

    /// [`IndexKey::placed`] for each object.
    pub fn placed_keys(&self) -> impl Iterator<Item = IndexKey> {
        self.indexes().map(|index| IndexKey::placed(self.objects[index.0].name(), self.namespace(index)))
    }

    /// Whether both are certain to be applied together, so that one would overwrite the other.
    pub fn are_applied_together(&self, a: ObjectIndex, b: ObjectIndex) -> bool {
        self.index.alternatives.as_ref().is_none_or(|alternatives| alternatives.share_a_folder(a, b))
    }

    /// False for objects of alternative folders.
    pub fn can_serve(&self, provider: ObjectIndex, user: ObjectIndex) -> bool {
        self.index.alternatives.as_ref().is_none_or(|alternatives| alternatives.can_serve(provider, user))
    }

    /// Every object of that kind, in any namespace.
    pub fn all_of_kind(&self, kind: &str) -> &[ObjectIndex] {
        self.index.all_of_kind(kind)
    }

    /// Every object of that name, in any kind and namespace.
    pub fn named(&self, name: &str) -> &[ObjectIndex] {
        self.index.named(name)
    }

    /// Every object of a custom kind with that name.
    pub fn custom_named(&self, name: &str) -> &[ObjectIndex] {
        self.index.custom_named(name)
    }

    /// The Services whose own labels `selector` matches, in any namespace.
    pub fn services_matching(&self, selector: &Selector) -> impl Iterator<Item = &Arc<Object>> {
        let candidates = self.index.services(selector).iter().map(|&index| self.object(index));
        candidates.filter(|service| service.group().is_empty() && selector.matches(service.labels()))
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
    ///
    /// Names are part of the index, so this records no read. Otherwise every dangling reference would read dozens of objects.
    pub fn similar(
        &self,
        kind: &str,
        name: &str,
        namespace: Option<&str>,
    ) -> impl Iterator<Item = (ObjectIndex, &str)> {
        const EACH_WAY: usize = 12;
        [namespace].into_iter().chain(namespace.map(|_| None)).flat_map(move |namespace| {
            let sorted = self.of_kind(kind, namespace);
            let middle = sorted.partition_point(|&other| self.objects[other.0].name() < name);
            sorted[middle.saturating_sub(EACH_WAY)..]
                .iter()
                .take(2 * EACH_WAY)
                .map(move |&other| (other, self.objects[other.0].name()))
        })
    }

    /// The objects that had this name before a rewrite renamed or moved them, and that may be in `namespace`.
    pub fn formerly_named(&self, name: &str, namespace: Option<&str>) -> [&[ObjectIndex]; 2] {
        self.index.formerly_named(name, namespace)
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
        let namespace = self.namespace_sought(from, referent);
        let fits = |candidate| self.fits(from, referent, candidate);
        let fits_beside = |candidate| self.are_applied_together(from, candidate) && fits(candidate);
        let beside = self.index.alternatives.as_ref().and_then(|_| self.find(&site.value, namespace, fits_beside));
        beside.or_else(|| self.find(&site.value, namespace, fits))
    }

    /// The object here that a reference of an object in another target points to.
    pub fn resolve_for(&self, other: &Self, from: ObjectIndex, site: &Site) -> Option<ObjectIndex> {
        let referent = site.referent()?;
        let fits = |candidate| is_of_kind(other.object(from), referent, self.object(candidate));
        self.find(&site.value, other.namespace_sought(from, referent), fits)
    }

    fn find(&self, name: &str, namespace: Option<&str>, fits: impl Fn(ObjectIndex) -> bool) -> Option<ObjectIndex> {
        let placed = |namespace| self.index.placed(name, namespace).iter().copied().find(|&it| fits(it));
        let only_one_anywhere = || {
            let mut candidates = self.named(name).iter().copied().filter(|&it| fits(it));
            candidates.next().filter(|_| candidates.next().is_none())
        };
        match namespace {
            Some(namespace) => placed(Some(namespace)).or_else(|| placed(None)),
            None => placed(None).or_else(only_one_anywhere),
        }
    }

    /// Whether `candidate` is of a kind that a reference of `from` can mean, and can be deployed with it.
    pub fn fits(&self, from: ObjectIndex, referent: &Referent, candidate: ObjectIndex) -> bool {
        !(referent.is_kind_guessed && candidate == from)
            && self.can_serve(candidate, from)
            && is_of_kind(self.object(from), referent, self.object(candidate))
    }

    /// Whether a controller makes an object of that name on behalf of one here.
    pub fn makes(&self, kind: Option<&str>, name: &str, namespace: Option<&str>) -> bool {
        self.index.is_made(kind, name, namespace)
    }

    /// The keys of every target that may make an object of that name.
    pub fn keys_of_makers(name: &str) -> impl Iterator<Item = IndexKey> {
        stems(name).map(IndexKey::name)
    }

    /// Whether a controller makes what a reference of `from` names, on behalf of an object here.
    pub fn is_made(&self, from: ObjectIndex, site: &Site) -> bool {
        let Some(referent) = site.referent() else { return false };
        self.index.is_made(referent.kind.as_deref(), &site.value, self.namespace_sought(from, referent))
    }

    /// Every reference that resolves to `target`.
    pub fn referrers(&self, target: ObjectIndex) -> Vec<(ObjectIndex, &Site)> {
        self.note(None);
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
            .filter(move |&candidate| self.can_serve(candidate, from))
            .chain(own)
            .filter(move |&candidate| selector.as_ref().is_some_and(|selector| self.has_pods_for(candidate, selector)))
    }
}

fn is_of_kind(referrer: &Object, referent: &Referent, object: &Object) -> bool {
    match &referent.kind {
        Some(kind) if referent.is_kind_guessed => fits_guess(kind, object.kind()),
        Some(kind) => {
            let is_group = |group: &str| same_group(group, object.group());
            object.kind() == kind && referent.group.as_deref().is_none_or(is_group)
        }
        // With nothing else to go by, only another kind of the same project is believable.
        None => {
            object.kind() != referrer.kind()
                && !is_built_in(object.group(), object.kind())
                && domain(object.group()) == domain(referrer.group())
        }
    }
}

/// `extensions` once served kinds that have since moved to other groups.
fn same_group(a: &str, b: &str) -> bool {
    let moved = |group: &str| matches!(group, "extensions" | "apps" | "networking.k8s.io");
    a == b || moved(a) && moved(b)
}
