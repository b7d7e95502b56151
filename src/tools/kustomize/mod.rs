//! The interface of the native build, which does not build yet.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::BuildRequest;
use crate::discover::TransformerConfig;
use crate::manifest::Object;
use crate::rewrite::{ImagePass, RecipeOverlay};
use crate::source::{Code, Finding, Span};
use crate::yaml::ParsedFile;

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Folder(&'a Path),
    Objects(&'a [Arc<Object>]),
}

#[derive(Default)]
pub struct Outcome {
    pub objects: Vec<Arc<Object>>,
    pub image_passes: Vec<Vec<ImagePass>>,
    pub findings: Vec<Finding>,
    pub remarks: Vec<Finding>,
    pub config: Arc<TransformerConfig>,
    pub replay: Option<Arc<Replay>>,
}

#[derive(Debug)]
pub struct Replay;

pub struct Rebuilt {
    pub position: usize,
    pub object: Arc<Object>,
    pub image_passes: Vec<ImagePass>,
}

impl Replay {
    pub fn file(&self, _: &ParsedFile) -> Option<Vec<Rebuilt>> {
        None
    }
}

pub fn build(_: Input<'_>, _: Option<&RecipeOverlay>, _: &BuildRequest<'_>) -> Outcome {
    Outcome {
        findings: vec![Finding::new(Code::BuildFailed, Span::NONE, "kustomizations are not built yet")],
        ..Outcome::default()
    }
}

pub fn default_config() -> &'static TransformerConfig {
    static EMPTY: LazyLock<TransformerConfig> = LazyLock::new(TransformerConfig::default);
    &EMPTY
}

pub fn file_in(folder: &Path, documents: &dyn crate::yaml::Documents) -> Option<PathBuf> {
    documents.entries(folder).into_iter().find(|file| is_kustomization_file(file))
}

pub fn is_kustomization_file(file: &Path) -> bool {
    ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter().any(|name| file.ends_with(name))
}
