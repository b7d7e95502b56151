//! What the user asked to open, and how.

use std::path::{Path, PathBuf};

use crate::rewrite::Recipe;
use crate::schema::KubeVersion;
use crate::source::{FileId, normalize_path};
use crate::tools::{Mode, ToolOptions};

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

/// `path` as seen from `base`, with forward slashes.
pub fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    // With only the file system's root in common, the absolute path is the clearer one.
    if shared == 0 || (shared == 1 && base.parent().is_some()) {
        return path.display().to_string();
    }
    let ups = base.components().skip(shared).map(|_| "..".into());
    let parts: Vec<_> = ups.chain(path.iter().skip(shared).map(|part| part.to_string_lossy())).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}
