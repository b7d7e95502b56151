//! One target's objects. What is derived from them is worked out when first asked for.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::check_results::{CheckResults, FormerResults};
use super::peers::{Fingerprints, PeerChange, PeerView};
use super::schemas::SchemaView;
use super::{Config, Snapshot};
use crate::analysis::Context;
use crate::cluster::ClusterState;
use crate::deploy::{
    Build, Miss, MissFinder, Mode, Stage, Target, TargetKind, TreeNode, Usage, looks_the_same_to_others,
};
use crate::discover::{Discovery, Inventory, ObjectIndex};
use crate::manifest::Object;
use crate::source::{FileId, Finding};
use crate::tools::Gap;

/// All that is known of a target without a look at any other.
#[derive(Debug)]
pub struct Contents {
    pub target: Target,
    pub mode: Mode,
    pub build: Arc<Build>,
    /// What is wrong with the declarations among its objects.
    pub declaration_findings: Vec<Finding>,
    pub(super) declaration_gaps: Vec<Gap>,
    pub(super) stage: Arc<Stage>,
    pub(super) view: Arc<SchemaView>,
    inventory: OnceLock<Inventory>,
    unrendered_values: OnceLock<Inventory>,
    pub(super) fingerprints: OnceLock<Fingerprints>,
}

impl Contents {
    /// `former` itself if nothing differs. After an edit, only the edited objects are indexed again.
    pub(super) fn new(
        node: &TreeNode,
        mode: Mode,
        stage: Arc<Stage>,
        view: Arc<SchemaView>,
        former: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let former = former.filter(|it| Arc::ptr_eq(&it.view, &view) && it.stage.is_version_of(&stage));
        let is_same = |former: &&Arc<Self>| {
            Arc::ptr_eq(&former.stage, &stage)
                && (&former.target, &former.declaration_findings, &former.declaration_gaps)
                    == (&node.target, &node.findings, &node.gaps)
        };
        if let Some(former) = former.filter(is_same) {
            return former.clone();
        }
        let inventory = former.and_then(|former| former.inventory_for(&stage.build));
        Arc::new(Self {
            target: node.target.clone(),
            mode,
            build: stage.build.clone(),
            declaration_findings: node.findings.clone(),
            declaration_gaps: node.gaps.clone(),
            stage,
            view,
            inventory: inventory.map_or_else(OnceLock::new, OnceLock::from),
            unrendered_values: OnceLock::new(),
            fingerprints: OnceLock::new(),
        })
    }

    fn inventory_for(&self, build: &Build) -> Option<Inventory> {
        let own = self.inventory.get()?;
        let mut inventory = own.clone();
        for index in self.edited_in(build) {
            let object = &build.objects[index.0];
            if !looks_the_same_to_others(&self.build.objects[index.0], object, self.discovery()) {
                return None;
            }
            inventory.replace(index, object.clone(), self.discovery());
            if !inventory.is_indexed_like(own) {
                return None;
            }
        }
        Some(inventory)
    }

    /// Indexes this target. Returns whether it could take the index of `other`, most of whose objects it must share.
    pub(super) fn take_index_of(&self, other: &Self) -> bool {
        let count = self.build.objects.len();
        let is_alike = Arc::ptr_eq(&self.view, &other.view)
            && !self.is_loose_files()
            && !other.is_loose_files()
            && count == other.build.objects.len()
            && other.edited_in(&self.build).len() <= count / 2;
        if is_alike
            && self.inventory.get().is_none()
            && let Some(inventory) = other.inventory_for(&self.build)
        {
            _ = self.inventory.set(inventory);
        }
        self.inventory().is_indexed_like(other.inventory()) && is_alike
    }

    fn is_loose_files(&self) -> bool {
        self.target.kind == TargetKind::Files && self.target.environment.is_none()
    }

    /// The objects that differ in a later version of this build, in order.
    pub(super) fn edited_in(&self, build: &Build) -> Vec<ObjectIndex> {
        let pairs = self.build.objects.iter().zip(&build.objects).enumerate();
        pairs.filter(|(_, (old, new))| !Arc::ptr_eq(old, new)).map(|(position, _)| ObjectIndex(position)).collect()
    }

    /// Whether every lookup by name, kind or label finds the same positions in both.
    pub(super) fn is_indexed_like(&self, other: &Self) -> bool {
        self.inventory.get().zip(other.inventory.get()).is_some_and(|(own, other)| own.is_indexed_like(other))
    }

    pub fn discovery(&self) -> &Arc<Discovery> {
        &self.view.discovery
    }

    pub fn inventory(&self) -> &Inventory {
        once(&self.inventory, || match self.is_loose_files() {
            true => Inventory::of_loose_files(self.build.objects.clone(), self.discovery()),
            false => Inventory::new(self.build.objects.clone(), self.discovery()),
        })
    }

    /// The values of its charts that were not rendered, as `HelmValues` stand-ins. Only their images count.
    pub fn unrendered_values(&self) -> &Inventory {
        once(&self.unrendered_values, || Inventory::new(self.build.charts.unrendered_values.clone(), self.discovery()))
    }

    /// Its objects, and numbered on from them, the stand-ins that hold an image.
    pub fn indexes_with_values(&self) -> impl Iterator<Item = ObjectIndex> {
        let values = self.unrendered_values();
        let with_images = values.indexes().filter(|&index| values.sites(index).images().next().is_some());
        self.inventory().indexes().chain(with_images.map(|index| self.index_of_values(index)))
    }

    pub(super) fn index_of_values(&self, stand_in: ObjectIndex) -> ObjectIndex {
        ObjectIndex(self.build.objects.len() + stand_in.0)
    }

    /// Whether one of [`Self::indexes_with_values`] is a stand-in, which cannot be selected.
    pub fn is_values(&self, index: ObjectIndex) -> bool {
        index.0 >= self.build.objects.len()
    }

    /// The inventory that has one of [`Self::indexes_with_values`], and its index there.
    pub fn holder_of(&self, index: ObjectIndex) -> (&Inventory, ObjectIndex) {
        match index.0.checked_sub(self.build.objects.len()) {
            Some(position) => (self.unrendered_values(), ObjectIndex(position)),
            None => (self.inventory(), index),
        }
    }

    /// Those of its build, and those of the targets that it declares and that could not be listed.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.build.gaps.iter().chain(&self.declaration_gaps)
    }

    /// Whether its build read this file.
    pub fn uses(&self, file: FileId) -> bool {
        self.stage.uses(file)
    }

    /// The objects of the wanted files, with those that they refer to or select.
    pub fn around(&self, is_wanted: impl Fn(FileId) -> bool) -> Vec<Arc<Object>> {
        let inventory = self.inventory();
        let mut near = BTreeSet::new();
        for index in inventory.indexes().filter(|&index| is_wanted(inventory.object(index).file())) {
            let sites = inventory.sites(index);
            near.insert(index);
            near.extend(sites.references().filter_map(|site| inventory.resolve(index, site)));
            near.extend(sites.selectors.iter().filter_map(|selector| inventory.matching(index, selector).next()));
        }
        near.into_iter().map(|index| inventory.object(index).clone()).collect()
    }
}

/// Whether a later snapshot may build on this one. Only then do the checks record what they read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    Single,
    Updated,
}

/// A target among its peers.
pub struct Built {
    pub(super) contents: Arc<Contents>,
    pub(super) peers: PeerView,
    pub(super) lifetime: Lifetime,
    config: Arc<Config>,
    cluster: Option<Arc<ClusterState>>,
    earlier: Mutex<Option<FormerResults>>,
    results: OnceLock<Arc<CheckResults>>,
    /// For callers that need no other findings, since the checks cost more.
    misses: OnceLock<Vec<Arc<Miss>>>,
}

impl Deref for Built {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

impl Built {
    pub(super) fn new(
        peers: PeerView,
        snapshot: &Snapshot,
        lifetime: Lifetime,
        former: Option<(&Self, PeerChange)>,
    ) -> Self {
        let contents = peers.own_contents().clone();
        let (config, cluster) = (snapshot.config.clone(), snapshot.settings.cluster.clone());
        let former = former.filter(|(former, _)| {
            contents.stage.is_version_of(&former.stage)
                && contents.is_indexed_like(former)
                && Arc::ptr_eq(&former.config, &config)
        });
        let earlier = former.and_then(|(former, change)| match former.results.get() {
            Some(results) => Some(FormerResults { results: results.clone(), peers: change }),
            None => {
                former.earlier().clone().map(|earlier| FormerResults { peers: earlier.peers.max(change), ..earlier })
            }
        });
        let (results, misses) = Default::default();
        Self { contents, peers, lifetime, config, cluster, earlier: earlier.into(), results, misses }
    }

    fn earlier(&self) -> std::sync::MutexGuard<'_, Option<FormerResults>> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn context(&self) -> Context<'_> {
        self.peers.prepare();
        Context {
            inventory: self.inventory(),
            schemas: &self.discovery().schemas,
            external: &self.config.external,
            cluster: self.cluster.as_deref(),
            peers: &self.peers,
            validated: (self.peers.has_other_targets() || self.lifetime == Lifetime::Updated)
                .then_some(&self.view.validated),
        }
    }

    fn results(&self) -> &CheckResults {
        once::<Arc<_>>(&self.results, || {
            let earlier = self.earlier().take();
            CheckResults::of(self, earlier)
        })
    }

    /// The fields that a rewrite should have changed and did not, in the order of the objects.
    pub fn misses(&self) -> &[Arc<Miss>] {
        match self.results.get() {
            Some(results) => &results.misses,
            None => once::<Vec<_>>(&self.misses, || {
                MissFinder::new(self.inventory()).all_misses(&self.build, self.inventory())
            }),
        }
    }

    /// Rules that reach nothing, or more than they seem to.
    pub fn remarks(&self) -> Vec<Finding> {
        MissFinder::new(self.inventory()).remarks(&self.build, &Usage::new(&self.build, self.inventory()))
    }

    /// Misses, remarks and what the checks find, apart from the build's own findings and gaps.
    pub fn findings(&self) -> &[Arc<Finding>] {
        &self.results().findings
    }
}

/// Not `get_or_init`: a rayon thread that waits inside `make` may pick up a job that needs the same cell.
pub(super) fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
