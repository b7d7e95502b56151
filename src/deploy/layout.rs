//! The keys of `.kubeloupe.yaml` that say what is deployed where.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;

use super::Environment;
use crate::schema::KubeVersion;
use crate::source::normalize_path;
use crate::yaml::Node;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub environments: IndexMap<Environment, EnvironmentConfig>,
    pub clusters: Vec<ClusterConfig>,
    pub releases: Vec<ReleaseConfig>,
    /// The file's folder, where its paths start.
    pub folder: PathBuf,
    /// The file as written, for the places of values.
    pub written: Option<Node>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct EnvironmentConfig {
    pub paths: Vec<PathBuf>,
    pub kube_version: Option<KubeVersion>,
    /// For Flux's substitution.
    pub variables: IndexMap<String, String>,
}

/// A cluster for the generators of ApplicationSets.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClusterConfig {
    pub name: String,
    pub server: Option<String>,
    #[serde(default)]
    pub labels: IndexMap<String, String>,
    #[serde(default)]
    pub annotations: IndexMap<String, String>,
}

/// A Helm release that no file of a deploy tool describes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReleaseConfig {
    pub name: String,
    pub chart: PathBuf,
    pub namespace: Option<String>,
    #[serde(default)]
    pub values: Vec<PathBuf>,
    pub environment: Option<Environment>,
}

impl Layout {
    pub fn resolve(&self, path: &Path) -> PathBuf {
        normalize_path(&self.folder.join(path))
    }
}
