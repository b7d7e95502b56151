//! One thing that gets deployed together.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TargetKind {
    Kustomize,
    Skaffold,
    Helm,
    Files,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub kind: TargetKind,
    /// The kustomization's or chart's folder, the Skaffold file, or what the loose files were found in.
    pub path: PathBuf,
    /// The loose files, in order; empty for the other kinds.
    pub files: Arc<[PathBuf]>,
}

impl TargetKind {
    pub fn default_mode(self) -> Mode {
        match self {
            Self::Kustomize => Mode::Kustomize,
            Self::Skaffold => Mode::Skaffold,
            Self::Helm | Self::Files => Mode::Complete,
        }
    }
}
