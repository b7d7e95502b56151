//! From an inventory to a graph.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use super::{Extent, Graph, Health, Link, Presence, Vertex};
use crate::analysis::checks::{Context, dangling_reference, empty_selector};
use crate::discover::{Confidence, Inventory, ObjectIndex, SelectorRole, SelectorSite, Site};
use crate::source::{Code, Finding, Subject};
use crate::yaml::FieldPath;

/// How many links away from the selected object its neighbourhood ends.
const NEIGHBOURHOOD_DEPTH: usize = 2;
/// Equal selectors that would need more arrows than this go through a group vertex.
const MOST_DIRECT_LINKS: usize = 8;
/// A workload is linked from at most this many groups. The others only count it.
const MOST_GROUPS_PER_WORKLOAD: usize = 4;

/// Selectors with the same key match the same workloads: the namespace that they are confined to, and their text.
type SelectorKey = (Option<SmolStr>, SmolStr);

fn selector_key(inventory: &Inventory, index: ObjectIndex, site: &SelectorSite) -> Option<SelectorKey> {
    let namespace = inventory.namespace(index).filter(|_| site.role != SelectorRole::PodsElsewhere);
    Some((namespace.map(SmolStr::from), site.read(inventory.object(index).root())?.to_smolstr()))
}

impl Graph {
    /// Shows at most `limit` objects. `findings` say which links the deploy tool missed.
    pub fn new(context: &Context<'_>, findings: &[Arc<Finding>], extent: Extent, limit: usize) -> Self {
        let inventory = context.inventory;
        let mut shown = match extent {
            Extent::Whole => inventory.indexes().collect(),
            Extent::Around(centre) => neighbourhood(inventory, centre),
        };
        let left_out = shown.len().saturating_sub(limit);
        shown.truncate(limit);

        let vertices = shown.iter().map(|&index| present(inventory, index)).collect();
        let mut selector_counts = FxHashMap::default();
        for &index in &shown {
            for key in drawn_selectors(inventory, index).filter_map(|site| selector_key(inventory, index, site)) {
                *selector_counts.entry(key).or_default() += 1;
            }
        }
        let mut collector = Collector {
            context,
            misses: Misses::among(findings),
            vertices,
            links: Vec::new(),
            known: FxHashMap::default(),
            positions: shown.iter().enumerate().map(|(position, &index)| (index, position)).collect(),
            selector_counts,
            groups: FxHashMap::default(),
            groups_per_workload: vec![0; shown.len()],
        };
        for (from, &index) in shown.iter().enumerate() {
            inventory.sites(index).references().for_each(|site| collector.add_reference(from, index, site));
            drawn_selectors(inventory, index).for_each(|site| collector.add_selector(from, index, site));
        }
        Self { vertices: collector.vertices.into_iter().collect(), links: collector.links, left_out }
    }
}

/// Leaves out affinities, a workload's selector of its own pods, and peers that match every pod.
fn drawn_selectors(inventory: &Inventory, index: ObjectIndex) -> impl Iterator<Item = &SelectorSite> {
    let (root, sites) = (inventory.object(index).root(), inventory.sites(index));
    sites.selectors.iter().filter(move |site| {
        let is_in_pod = sites.pods.iter().any(|pod| pod.spec.covers(&site.path));
        let is_open_peer = site.path.steps().len() > 2 && site.read(root).is_some_and(|selector| selector.is_empty());
        site.role != SelectorRole::OwnPods && !is_in_pod && !is_open_peer
    })
}

fn targets(inventory: &Inventory, from: ObjectIndex) -> impl Iterator<Item = ObjectIndex> {
    let referred = inventory.sites(from).references().filter_map(move |site| inventory.intended(from, site));
    referred.chain(drawn_selectors(inventory, from).flat_map(move |site| inventory.matching(from, site)))
}

/// The objects that link to any of `ends`.
fn sources(inventory: &Inventory, ends: &[ObjectIndex]) -> Vec<ObjectIndex> {
    let with_pods: Vec<_> = ends.iter().copied().filter(|&end| !inventory.sites(end).pods.is_empty()).collect();
    let links_there = |&from: &ObjectIndex| {
        let refers = |site| inventory.intended(from, site).is_some_and(|target| ends.contains(&target));
        let selects = |site| with_pods.iter().any(|&end| inventory.selects(from, site, end));
        inventory.sites(from).references().any(refers) || drawn_selectors(inventory, from).any(selects)
    };
    inventory.indexes().filter(links_there).collect()
}

/// Nearest first. A path goes only forwards or only backwards, or one shared ConfigMap would pull in every workload.
fn neighbourhood(inventory: &Inventory, centre: ObjectIndex) -> Vec<ObjectIndex> {
    /// Links are followed on from only this many objects; what lies beyond more would not fit the limit anyway.
    const MOST_FOLLOWED: usize = 40;
    let mut found = IndexSet::<_, FxBuildHasher>::from_iter([centre]);
    let (mut downstream, mut upstream) = (vec![centre], vec![centre]);
    for _ in 0..NEIGHBOURHOOD_DEPTH {
        downstream = downstream.iter().take(MOST_FOLLOWED).flat_map(|&from| targets(inventory, from)).collect();
        upstream = sources(inventory, &upstream[..upstream.len().min(MOST_FOLLOWED)]);
        found.extend(downstream.iter().chain(&upstream));
    }
    found.into_iter().collect()
}

fn present(inventory: &Inventory, index: ObjectIndex) -> Vertex {
    let Subject { kind, name, .. } = inventory.object(index).subject();
    Vertex { kind, namespace: inventory.namespace(index).map(SmolStr::from), name, standing: Presence::Present(index) }
}

#[derive(Default)]
struct Misses<'a> {
    fields: FxHashMap<&'a Subject, Vec<FieldPath>>,
    /// The keys of labels that selectors gained and some pods did not.
    labels: FxHashSet<SmolStr>,
}

impl<'a> Misses<'a> {
    fn among(findings: &'a [Arc<Finding>]) -> Self {
        let mut misses = Self::default();
        for finding in
            findings.iter().filter(|finding| matches!(finding.code, Code::MissedReference | Code::MissedLabel))
        {
            let path = finding.path.as_deref().and_then(|path| path.parse::<FieldPath>().ok());
            let Some((subject, path)) = finding.subject.as_ref().zip(path) else { continue };
            misses.labels.extend(path.last_key().filter(|_| finding.code == Code::MissedLabel).map(SmolStr::from));
            misses.fields.entry(subject).or_default().push(path);
        }
        misses
    }
}

struct Collector<'a> {
    context: &'a Context<'a>,
    misses: Misses<'a>,
    vertices: IndexSet<Vertex, FxBuildHasher>,
    links: Vec<Link>,
    /// Fields that link the same two objects in the same way share one arrow.
    known: FxHashMap<(usize, usize, Health, bool), usize>,
    /// The vertex of each object that is shown.
    positions: FxHashMap<ObjectIndex, usize>,
    selector_counts: FxHashMap<SelectorKey, usize>,
    /// The vertex of each group that has been made.
    groups: FxHashMap<SelectorKey, usize>,
    groups_per_workload: Vec<usize>,
}

impl Collector<'_> {
    fn is_missed(&self, index: ObjectIndex, path: &FieldPath) -> bool {
        let missed = self.misses.fields.get(&self.context.inventory.object(index).subject());
        missed.is_some_and(|missed| missed.iter().any(|missed| path.covers(missed)))
    }

    fn add_reference(&mut self, from: usize, index: ObjectIndex, site: &Site) {
        let inventory = self.context.inventory;
        let Some(referent) = site.referent() else { return };
        let health = if self.is_missed(index, &site.path) {
            Health::Missed
        } else if site.confidence == Confidence::Possible {
            Health::Possible
        } else if dangling_reference::is_dangling(self.context, index, site) {
            Health::Dangling
        } else {
            Health::Sound
        };
        let target =
            if health == Health::Missed { inventory.intended(index, site) } else { inventory.resolve(index, site) };
        let to = match (target, health) {
            (Some(target), _) => self.positions.get(&target).copied(),
            (None, Health::Possible) => None,
            (None, _) => {
                let vertex = Vertex {
                    kind: referent.label().into(),
                    namespace: inventory.namespace_sought(index, referent).map(SmolStr::from),
                    name: site.value.clone(),
                    standing: if health == Health::Sound { Presence::Elsewhere } else { Presence::Missing },
                };
                Some(self.vertices.insert_full(vertex).0)
            }
        };
        if let Some(to) = to {
            self.add_link(Link { from, to, health, is_selector: false, paths: vec![site.path.clone()] });
        }
    }

    fn add_selector(&mut self, from: usize, index: ObjectIndex, site: &SelectorSite) {
        let inventory = self.context.inventory;
        let link = |to, health| Link { from, to, health, is_selector: true, paths: vec![site.path.clone()] };
        let selector = site.read(inventory.object(index).root()).unwrap_or_default();
        let is_missed = self.is_missed(index, &site.path)
            || selector.required_pairs().any(|(key, _)| self.misses.labels.contains(key.as_str()))
                && inventory.matching(index, site).next().is_none();
        if is_missed || empty_selector::is_empty(self.context, index, site) {
            let name = selector.to_smolstr();
            let namespace = inventory.namespace(index).map(SmolStr::from);
            let vertex = Vertex { kind: "Pods".into(), namespace, name, standing: Presence::Missing };
            let to = self.vertices.insert_full(vertex).0;
            self.add_link(link(to, if is_missed { Health::Missed } else { Health::Dangling }));
        }
        let Some(key) = selector_key(inventory, index, site) else { return };
        if let Some(&group) = self.groups.get(&key) {
            return self.add_link(link(group, Health::Sound));
        }
        let matches: IndexSet<_, FxBuildHasher> = inventory.matching(index, site).collect();
        let shown: Vec<usize> = matches.iter().filter_map(|target| self.positions.get(target).copied()).collect();
        if shown.len() > 1 && shown.len() * self.selector_counts[&key] > MOST_DIRECT_LINKS {
            let group = self.add_group(key, matches.len(), &shown, &site.path);
            return self.add_link(link(group, Health::Sound));
        }
        for to in shown {
            self.add_link(link(to, Health::Sound));
        }
    }

    fn add_group(&mut self, key: SelectorKey, size: usize, members: &[usize], path: &FieldPath) -> usize {
        let name = if key.1.is_empty() { "all".into() } else { key.1.clone() };
        let vertex = Vertex { kind: "Pods".into(), namespace: key.0.clone(), name, standing: Presence::Group(size) };
        let from = self.vertices.insert_full(vertex).0;
        self.groups.insert(key, from);
        for &to in members {
            self.groups_per_workload[to] += 1;
            if self.groups_per_workload[to] <= MOST_GROUPS_PER_WORKLOAD {
                self.add_link(Link { from, to, health: Health::Sound, is_selector: true, paths: vec![path.clone()] });
            }
        }
        from
    }

    fn add_link(&mut self, link: Link) {
        if link.from == link.to {
            return;
        }
        let key = (link.from, link.to, link.health, link.is_selector);
        let position = *self.known.entry(key).or_insert(self.links.len());
        match self.links.get_mut(position) {
            Some(known) => known.paths.extend(link.paths),
            None => self.links.push(link),
        }
    }
}
