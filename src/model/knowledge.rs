//! The schemas and rules that a workspace brings with it, rebuilt only when their sources change.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::discover::{Discovery, UserRules};
use crate::host::Files;
use crate::host::walk::Listing;
use crate::manifest::{Object, read_objects};
use crate::schema::{KubeVersion, Schemas};
use crate::source::{EntryKind, FileId, Finding, Sources, Span};
use crate::yaml::{Dialect, Documents, ParsedFile};

pub const CRD_KIND: &str = "CustomResourceDefinition";

#[derive(Clone, Debug, Default)]
pub struct Ingredients {
    pub kube_version: KubeVersion,
    pub rules: UserRules,
    pub crds: Vec<Arc<Object>>,
    pub openapi: Vec<Arc<ParsedFile>>,
    pub configurations: Vec<Arc<ParsedFile>>,
}

#[derive(Debug, Default)]
pub struct Knowledge {
    pub ingredients: Ingredients,
    pub discovery: Arc<Discovery>,
    pub findings: Vec<Finding>,
}

impl Knowledge {
    /// `former` itself if it was made of the same.
    pub fn of(ingredients: Ingredients, former: Option<&Arc<Self>>) -> Arc<Self> {
        if let Some(former) = former.filter(|former| former.ingredients.is_same(&ingredients)) {
            return former.clone();
        }
        let mut schemas = Schemas::new(ingredients.kube_version);
        let mut findings: Vec<_> =
            ingredients.openapi.iter().filter_map(|file| schemas.add_openapi(file).err()).collect();
        ingredients.crds.iter().for_each(|crd| schemas.add_crd(crd));
        let mut discovery = Discovery::new(Arc::new(schemas), ingredients.rules.clone());
        findings.extend(ingredients.configurations.iter().filter_map(|file| discovery.add_configuration(file).err()));
        Arc::new(Self {
            ingredients,
            discovery: Arc::new(discovery),
            findings: findings.into_iter().map(|f| *f).collect(),
        })
    }
}

impl Ingredients {
    fn is_same(&self, other: &Self) -> bool {
        let same_files =
            |a: &[Arc<ParsedFile>], b: &[Arc<ParsedFile>]| a.iter().map(Arc::as_ptr).eq(b.iter().map(Arc::as_ptr));
        let same_crd = |(a, b): (&Arc<Object>, &Arc<Object>)| a.span() == b.span() && a.root() == b.root();
        (self.kube_version, &self.rules, self.crds.len()) == (other.kube_version, &other.rules, other.crds.len())
            && self.crds.iter().zip(&other.crds).all(same_crd)
            && same_files(&self.openapi, &other.openapi)
            && same_files(&self.configurations, &other.configurations)
    }
}

pub fn is_crd(object: &Object) -> bool {
    object.is("apiextensions.k8s.io", CRD_KIND)
}

/// The CRDs in these files, and in the files below these folders. Faults go to `findings`.
pub fn read_crds(paths: &[PathBuf], files: &Files, findings: &mut Vec<Finding>) -> Vec<Arc<Object>> {
    let mut listing = Listing::default();
    for path in paths {
        match files.kind(path) {
            Some(EntryKind::Folder) => listing.add_folder(path, &files.progress),
            _ => listing.files.push(path.clone()),
        }
    }
    // Asking for a folder's entries is what gets it watched.
    listing.folders.iter().for_each(|folder| _ = files.entries(folder));
    let parsed = read_files(&listing.files, files, findings);
    parsed.iter().flat_map(|file| read_objects(file).objects).filter(|object| is_crd(object)).collect()
}

/// The CRDs among files that the target at hand may not deploy.
pub fn crds_among<'a>(paths: impl Iterator<Item = &'a PathBuf>, files: &Files) -> Vec<Arc<Object>> {
    let mentions_crd = |path: &&PathBuf| files.text(path).is_ok_and(|source| source.text.contains(CRD_KIND));
    let parsed = paths.filter(mentions_crd).filter_map(|path| files.parsed(path, Dialect::Kubectl).ok());
    parsed.flat_map(|file| read_objects(&file).objects).filter(|object| is_crd(object)).collect()
}

pub fn read_files(paths: &[PathBuf], files: &Files, findings: &mut Vec<Finding>) -> Vec<Arc<ParsedFile>> {
    let results: Vec<_> = paths.par_iter().map(|path| files.parsed(path, Dialect::Kubectl)).collect();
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
