//! What the user asked to open, and how.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cluster::{ClusterState, ContextName};
use crate::deploy::Mode;
use crate::deploy::ToolOptions;
use crate::rewrite::Recipe;
use crate::schema::KubeVersion;
use crate::source::{FileId, normalize_path, relative_path};

/// All paths but `target` are absolute; see [`absolute`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub paths: Vec<PathBuf>,
    pub target: Option<PathBuf>,
    pub coverage: Coverage,
    /// By default, each target's own.
    pub mode: Option<Mode>,
    /// Saved recipes, which run before `recipe`.
    pub saved_recipes: Vec<String>,
    pub recipe: Recipe,
    pub tools: ToolOptions,
    pub crds: Vec<PathBuf>,
    pub openapi: Vec<PathBuf>,
    pub kube_version: Option<KubeVersion>,
    pub allow_exec: bool,
    /// The cluster to read once the files are built, since they say which names to look for.
    pub context: Option<ContextName>,
    /// What has been read from a cluster.
    pub cluster: Option<Arc<ClusterState>>,
}

/// Which targets to build when none is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    AllTargets,
    FirstTarget,
}

/// A path as the user gave it, in the form that files are known by. `-` is standard input.
pub fn absolute(path: &Path) -> PathBuf {
    if path == Path::new("-") {
        return FileId::STDIN.path().to_owned();
    }
    normalize_path(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// For people: relative to `base`, unless the two have only the file system's root in common.
pub fn relative(path: &Path, base: &Path) -> String {
    let is_near = path.iter().zip(base).take(2).all(|(a, b)| a == b);
    if is_near { relative_path(path, base) } else { path.display().to_string() }
}
