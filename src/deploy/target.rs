//! What is built and applied as a unit, by one tool.

use std::any::Any;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::{Applier, Build, BuildRequest};
use crate::manifest::Gvk;
use crate::source::{Span, relative_path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    Kustomize,
    Skaffold,
    Helm,
    Files,
    Flux,
    ArgoCd,
}

/// Whose behaviour a preview follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// What you meant: every site that discovery is sure of, in any kind
    Complete,
    /// Exactly what kustomize does
    Kustomize,
    /// Exactly what Skaffold does
    Skaffold,
}

/// A path from the workspace's root, or a name such as `flux:NAMESPACE/NAME`. Unique within an environment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct TargetId(pub SmolStr);

/// The name of the targets that land in one cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Environment(pub SmolStr);

/// Tells a target from every other of its workspace, and stays the same across snapshots.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TargetKey {
    pub environment: Option<Environment>,
    pub id: TargetId,
}

/// What an object or the configuration says of a target, with everything that it refers to already looked up.
pub trait Spec: Any + fmt::Debug + Send + Sync {
    /// The objects as the tool deploys them, without any recipe. Files are read through `request.documents` alone.
    fn build(&self, request: &BuildRequest<'_>) -> Build;

    /// None where the kind of the target says all.
    fn applier(&self) -> Option<Applier> {
        None
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub id: TargetId,
    pub kind: TargetKind,
    pub environment: Option<Environment>,
    /// The target that deploys the object which declares this one.
    pub parent: Option<TargetKey>,
    /// The folder that is built, the Skaffold file, or what the loose files were found in. Empty for a remote source.
    pub path: PathBuf,
    /// The loose files, in order; empty for the other kinds.
    pub files: Arc<[PathBuf]>,
    /// None for a target that was found among the files.
    pub declared_at: Span,
    pub spec: Option<Arc<dyn Spec>>,
    /// The kinds that CRDs add to its cluster, as far as its charts may ask for them.
    pub custom_kinds: Arc<[Gvk]>,
}

impl Target {
    /// One that was found among the files below `root`.
    pub fn found(kind: TargetKind, path: &Path, root: &Path) -> Self {
        Self {
            id: TargetId(relative_path(path, root).into()),
            kind,
            environment: None,
            parent: None,
            path: path.to_owned(),
            files: [].into(),
            declared_at: Span::NONE,
            spec: None,
            custom_kinds: [].into(),
        }
    }

    /// One that an object or the configuration declares at `at`. It has no environment until it is given one.
    pub fn declared(kind: TargetKind, id: impl Into<SmolStr>, path: PathBuf, at: Span, spec: impl Spec) -> Self {
        let (id, spec): (_, Arc<dyn Spec>) = (TargetId(id.into()), Arc::new(spec));
        Self {
            id,
            kind,
            environment: None,
            parent: None,
            path,
            files: [].into(),
            declared_at: at,
            spec: Some(spec),
            custom_kinds: [].into(),
        }
    }

    pub fn in_environment(self, environment: Option<Environment>) -> Self {
        Self { environment, ..self }
    }

    pub fn key(&self) -> TargetKey {
        TargetKey { environment: self.environment.clone(), id: self.id.clone() }
    }

    /// What `--target` takes for it, from any working folder.
    pub fn selector(&self) -> PathBuf {
        let is_named = self.spec.is_some() || ["helm:", "files:"].iter().any(|tool| self.id.0.starts_with(tool));
        if is_named { self.id.0.as_str().into() } else { self.path.clone() }
    }

    pub fn spec_as<T: Spec>(&self) -> Option<&T> {
        (self.spec.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Whether both give the same objects from the same files, wherever they stand in the tree.
    pub fn builds_like(&self, other: &Self) -> bool {
        let address = |target: &Self| target.spec.as_ref().map(|spec| Arc::as_ptr(spec).cast::<()>());
        (&self.id, self.kind, &self.environment, &self.path, self.declared_at, address(self))
            == (&other.id, other.kind, &other.environment, &other.path, other.declared_at, address(other))
            && (&self.files, &self.custom_kinds) == (&other.files, &other.custom_kinds)
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.builds_like(other) && self.parent == other.parent
    }
}

impl TargetKind {
    pub fn default_mode(self) -> Mode {
        match self {
            Self::Kustomize => Mode::Kustomize,
            Self::Skaffold => Mode::Skaffold,
            Self::Helm | Self::Files | Self::Flux | Self::ArgoCd => Mode::Complete,
        }
    }

    /// As its makers write it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Kustomize => "kustomize",
            Self::Skaffold => "Skaffold",
            Self::Helm => "Helm",
            Self::Files => "files",
            Self::Flux => "Flux",
            Self::ArgoCd => "Argo CD",
        }
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `flux:flux-system/apps (prod)`
impl fmt::Display for TargetKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.environment {
            Some(environment) => write!(f, "{} ({environment})", self.id),
            None => self.id.fmt(f),
        }
    }
}
