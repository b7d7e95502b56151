//! The schemas by which each target is judged: the built-in ones, those that the user names, and every CRD in sight.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::Gitignore;
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fetched::{FetchedSchemas, defined_kind};
use super::survey::Listing;
use super::{Config, FileStore, Settings};
use crate::analysis::Validated;
use crate::deploy::{Stage, TreeNode};
use crate::discover::Discovery;
use crate::manifest::{GroupKind, Object, read_objects};
use crate::schema::{KubeVersion, Schemas};
use crate::source::{EntryKind, FileId, Finding, Span};
use crate::yaml::{ByTree, Dialect, Documents, ParsedFile, Reads};

const CRD: (&str, &str) = ("apiextensions.k8s.io", "CustomResourceDefinition");

/// What the flags and the configuration give, before any target is built.
#[derive(Debug)]
pub struct GivenSchemas {
    pub discovery: Arc<Discovery>,
    pub findings: Vec<Finding>,
    pub reads: Reads,
}

impl GivenSchemas {
    pub fn read(settings: &Settings, config: &Config, files: &dyn FileStore) -> Self {
        let mut findings = Vec::new();
        let (discovery, reads) = Reads::of(files, |documents| {
            let mut schemas = Schemas::new(settings.given_kube_version().or(config.kube_version));
            for file in read_files(&settings.openapi, documents, &mut findings) {
                findings.extend(schemas.add_openapi(&file).err().map(|fault| *fault));
            }
            schemas.seen_api_versions = settings.cluster.iter().flat_map(|it| it.api_versions.clone()).collect();
            for crd in settings.cluster.iter().flat_map(|cluster| &cluster.crds) {
                schemas.add_crd(crd);
            }
            let layout = config.layout();
            let paths = config.crds.iter().map(|path| layout.resolve(path)).chain(settings.crds.iter().cloned());
            for file in read_files(&files_below(paths, files, documents), documents, &mut findings) {
                for crd in read_objects(&file).objects {
                    schemas.add_crd(&crd);
                }
            }
            let mut discovery = Discovery::new(Arc::new(schemas), config.user_rules());
            for file in read_files(&settings.tools.configurations, documents, &mut findings) {
                findings.extend(discovery.add_configuration(&file).err().map(|fault| *fault));
            }
            Arc::new(discovery)
        });
        Self { discovery, findings, reads }
    }
}

/// One choice of schemas, with the results that depend on nothing else.
#[derive(Debug, Default)]
pub struct SchemaView {
    pub discovery: Arc<Discovery>,
    pub validated: Validated,
    /// Whether the server would create an object, and whether any client could send it.
    pub is_accepted: ByTree<bool>,
    pub is_sendable: ByTree<bool>,
}

/// The version, and the positions of the variants that take the place of the usual ones.
type Choice = (Option<KubeVersion>, Vec<usize>);

#[derive(Debug)]
pub struct SchemaSet {
    given: Arc<Discovery>,
    /// Each place once. Of several for one kind, the last is the usual one.
    crds: Vec<Arc<Object>>,
    /// The kinds whose CRDs differ, with their positions.
    variants: IndexMap<GroupKind, Vec<usize>>,
    fetched: FetchedSchemas,
    pub usual: Arc<SchemaView>,
    views: Mutex<FxHashMap<Choice, Arc<SchemaView>>>,
}

impl SchemaSet {
    /// `former` itself if it was made of the same.
    pub fn new<'a>(
        given: &Arc<Discovery>,
        crds: impl Iterator<Item = &'a Arc<Object>>,
        fetched: FetchedSchemas,
        former: Option<&Arc<Self>>,
    ) -> Arc<Self> {
        let by_place: IndexMap<_, _> = crds.map(|crd| ((crd.span(), crd.name()), crd.clone())).collect();
        let crds: Vec<_> = by_place.into_values().chain(fetched.of_charts.iter().map(|(crd, _)| crd.clone())).collect();
        let is_same = |former: &&Arc<Self>| {
            Arc::ptr_eq(&former.given, given)
                && former.fetched.is_same_as(&fetched)
                && former.crds.len() == crds.len()
                && former.crds.iter().zip(&crds).all(|(a, b)| a.root().is_identical(b.root()))
        };
        if let Some(former) = former.filter(is_same) {
            return former.clone();
        }
        let mut variants = IndexMap::<_, Vec<_>>::new();
        for (position, crd) in crds.iter().enumerate() {
            variants.entry(defined_kind(crd)).or_default().push(position);
        }
        let discovery = if crds.is_empty() && fetched.published.is_empty() {
            given.clone()
        } else {
            let mut schemas = Schemas::clone(&given.schemas);
            for crd in &crds {
                schemas.add_crd(crd);
            }
            for (gvk, schema) in &fetched.published {
                schemas.add_published(gvk, schema);
            }
            Arc::new(given.with_schemas(schemas))
        };
        let spec = |position: usize| crds[position].root().get("spec");
        variants.retain(|_, positions| positions[1..].iter().any(|&other| spec(other) != spec(positions[0])));
        let usual = Arc::new(SchemaView { discovery, ..SchemaView::default() });
        Arc::new(Self { given: given.clone(), crds, variants, fetched, usual, views: Mutex::default() })
    }

    /// Of a kind's variants, a target gets its own, else its environment's, else the one in the nearest folder.
    pub fn view_for(&self, stage: &Stage, nodes: &[TreeNode], version: Option<KubeVersion>) -> Arc<SchemaView> {
        let usual_schemas = &self.usual.discovery.schemas;
        let used = self.variants.iter().filter(|(id, _)| stage.objects_of_kind(&id.group, &id.kind).next().is_some());
        let places = OnceCell::new();
        let chosen = used.filter_map(|(_, positions)| {
            let [own, together] = places.get_or_init(|| crd_places(stage, nodes, &self.fetched));
            let among = |places: &FxHashSet<Span>| {
                let found = positions.iter().filter(|&&position| places.contains(&self.crds[position].span()));
                found.max_by_key(|&&position| shared_folders(&self.crds[position], stage))
            };
            let nearest = || positions.iter().max_by_key(|&&position| shared_folders(&self.crds[position], stage));
            let best = among(own).or_else(|| among(together)).or_else(nearest);
            best.filter(|&best| Some(best) != positions.last()).copied()
        });
        let choice = (version.or(usual_schemas.kube_version), chosen.collect::<Vec<_>>());
        if choice.0 == usual_schemas.kube_version && choice.1.is_empty() {
            return self.usual.clone();
        }
        let mut views = self.views.lock().unwrap_or_else(PoisonError::into_inner);
        let view = views.entry(choice).or_insert_with_key(|(version, positions)| {
            let mut schemas = Schemas::clone(usual_schemas);
            schemas.kube_version = *version;
            for &position in positions {
                schemas.add_crd(&self.crds[position]);
            }
            Arc::new(SchemaView { discovery: Arc::new(self.given.with_schemas(schemas)), ..SchemaView::default() })
        });
        view.clone()
    }

    /// Frees what was worked out for objects that are gone.
    pub fn drop_unused(&self) {
        self.given.drop_unused_scans();
        for view in self.views.lock().unwrap_or_else(PoisonError::into_inner).values().chain([&self.usual]) {
            view.discovery.drop_unused_scans();
            view.validated.drop_unused();
            view.is_accepted.drop_unused();
            view.is_sendable.drop_unused();
        }
    }
}

/// Where the CRDs of a target are written, and those of its whole environment.
fn crd_places(stage: &Stage, nodes: &[TreeNode], fetched: &FetchedSchemas) -> [FxHashSet<Span>; 2] {
    let environment = &stage.target.environment;
    let together = nodes.iter().filter(|node| environment.is_some() && node.target.environment == *environment);
    let places = |stage: &Stage| -> Vec<Span> {
        let of_charts = fetched.of_charts.iter().filter(|(_, archive)| stage.uses(*archive)).map(|(crd, _)| crd);
        crds_of(stage).chain(of_charts).map(|crd| crd.span()).collect()
    };
    [places(stage).into_iter().collect(), together.flat_map(|node| places(&node.stage)).collect()]
}

fn shared_folders(crd: &Object, stage: &Stage) -> usize {
    crd.file().path().iter().zip(&stage.target.path).take_while(|(a, b)| a == b).count()
}

pub fn crds_of(stage: &Stage) -> impl Iterator<Item = &Arc<Object>> {
    stage.objects_of_kind(CRD.0, CRD.1)
}

/// The CRDs in a file that no target deploys.
pub fn crds_in(path: &Path, documents: &dyn Documents) -> Vec<Arc<Object>> {
    if !documents.text(path).is_ok_and(|source| source.text.contains(CRD.1)) {
        return Vec::new();
    }
    let objects = documents.parsed(path, Dialect::Kubectl).map(|file| read_objects(&file).objects);
    objects.into_iter().flatten().filter(|object| object.is(CRD.0, CRD.1)).collect()
}

fn files_below(paths: impl Iterator<Item = PathBuf>, files: &dyn FileStore, documents: &dyn Documents) -> Vec<PathBuf> {
    let mut listing = Listing::default();
    for path in paths {
        match documents.kind(&path) {
            Some(EntryKind::Folder) => files.search(&path, &Gitignore::empty(), &mut listing),
            _ => listing.files.push(path),
        }
    }
    // Asking for a folder's entries is what gets it watched and recorded.
    for folder in &listing.folders {
        documents.entries(folder);
    }
    listing.files
}

fn read_files(paths: &[PathBuf], documents: &dyn Documents, findings: &mut Vec<Finding>) -> Vec<Arc<ParsedFile>> {
    let results: Vec<_> = paths.par_iter().map(|path| documents.parsed(path, Dialect::Kubectl)).collect();
    let mut parsed = Vec::new();
    for (path, result) in paths.iter().zip(results) {
        match result {
            Ok(file) => {
                findings.extend(file.findings.iter().filter(|_| file.is_broken()).cloned());
                parsed.push(file);
            }
            Err(error) => {
                let span = Span::start_of(FileId::of(path));
                findings.push(Finding::new(error.code(), span, format!("cannot read this file: {error}")));
            }
        }
    }
    parsed
}
