//! What a config deploys and builds under any of its profiles.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Manifests, Project, bare_name};
use crate::source::EntryKind;
use crate::yaml::Documents;

/// The manifests, kustomization folders and other configs that `file` deploys under any one of its profiles.
pub fn skaffold_inputs(file: &Path, documents: &dyn Documents) -> Vec<PathBuf> {
    let mut inputs = Vec::new();
    for project in variants(file, documents) {
        inputs.extend(project.required_files);
        for manifests in project.manifests {
            match manifests {
                Manifests::Files(files) => inputs.extend(files),
                Manifests::Kustomization(folder) => inputs.push(folder),
                Manifests::HelmRelease(_) => {}
            }
        }
    }
    inputs.retain(|input| input != file);
    inputs.sort();
    inputs.dedup();
    inputs
}

/// The bare names of the artifacts, under any profile, of each `skaffold.yaml` from `folder` up to its repository's top.
pub fn artifacts_above(folder: &Path, documents: &dyn Documents) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    for folder in folder.ancestors() {
        for file in ["skaffold.yaml", "skaffold.yml"].map(|name| folder.join(name)) {
            if documents.kind(&file) == Some(EntryKind::File) {
                let artifacts = variants(&file, documents).into_iter().flat_map(|project| project.artifacts);
                names.extend(artifacts.map(|artifact| bare_name(&artifact.name)));
            }
        }
        if documents.kind(&folder.join(".git")).is_some() {
            break;
        }
    }
    names
}

/// The project under each one of its profiles, and under none.
fn variants(file: &Path, documents: &dyn Documents) -> Vec<Project> {
    let plain = Project::read(file, &[], documents);
    let mut all: Vec<_> =
        plain.profiles.iter().map(|name| Project::read(file, &[name.to_string()], documents)).collect();
    all.push(plain);
    all
}
