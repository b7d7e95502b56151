//! What the user asked to open, and how.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cluster::{ClusterState, ContextName};
use crate::deploy::{Environment, Mode, ToolOptions};
use crate::rewrite::Recipe;
use crate::schema::KubeVersion;
use crate::source::{FileId, normalize_path, relative_path};

/// All paths but `target` are absolute; see [`absolute`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub paths: Vec<PathBuf>,
    /// An id, or the path of a folder or Skaffold config.
    pub target: Option<PathBuf>,
    pub environment: Option<Environment>,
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

/// Which targets are shown when none is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    AllTargets,
    /// Like `AllTargets`, but a named target or environment that does not exist is passed over. An edit may remove one.
    Lenient,
    /// Only the first so many of those among the files, to show while the rest still builds.
    FirstFound(usize),
    /// Those among the files alone, as their tools' own commands print them. No declared target is followed.
    FoundTargets,
}

impl Settings {
    /// Whether both read and build the same, whatever they show and whichever recipe they then run.
    pub fn reads_like(&self, other: &Self) -> bool {
        let Self { target, environment, coverage, mode, saved_recipes, recipe, .. } = other.clone();
        (self.coverage == Coverage::FoundTargets) == (coverage == Coverage::FoundTargets)
            && *other == Self { target, environment, coverage, mode, saved_recipes, recipe, ..self.clone() }
    }

    /// The version that a flag names, or else the cluster's.
    pub fn given_kube_version(&self) -> Option<KubeVersion> {
        self.kube_version.or_else(|| self.cluster.as_ref()?.version)
    }

    /// For a command that prints one target. Only an environment or an id makes it follow declared targets.
    pub fn for_one_target(self) -> Self {
        let is_id = |target: &PathBuf| {
            ["flux:", "argocd:", "helm:", "files:"].iter().any(|tool| target.to_string_lossy().starts_with(tool))
        };
        if self.environment.is_some() || self.target.as_ref().is_some_and(is_id) {
            return self;
        }
        Self { coverage: Coverage::FoundTargets, ..self }
    }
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
