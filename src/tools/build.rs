//! A target and a recipe to the objects that get deployed.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Mode, Programs, Target};
use crate::discover::Discovery;
use crate::manifest::{Object, read_objects};
use crate::rewrite::Recipe;
use crate::source::Finding;
use crate::yaml::{Dialect, Documents};

/// Settings that the user would pass to the tool itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolOptions {
    pub profiles: Vec<String>,
    pub build_artifacts: Option<PathBuf>,
    pub default_repo: Option<String>,
    pub values_files: Vec<PathBuf>,
    /// Transformer configurations given with `--config`.
    pub configurations: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub target: &'a Target,
    pub mode: Mode,
    pub recipe: &'a Recipe,
    pub options: &'a ToolOptions,
    pub discovery: &'a Discovery,
    pub documents: &'a dyn Documents,
    pub programs: &'a dyn Programs,
}

#[derive(Clone, Debug, Default)]
pub struct Build {
    /// In the order in which the tool prints them. Partial when an error is among the findings.
    pub objects: Vec<Arc<Object>>,
    /// What went wrong in reading and building. An error here means that nothing may be printed.
    pub findings: Vec<Finding>,
}

pub fn build(request: &BuildRequest<'_>) -> Build {
    let mut build = Build::default();
    for file in request.target.files.iter().filter_map(|path| request.documents.parsed(path, Dialect::Kubectl).ok()) {
        let contents = read_objects(&file);
        build.objects.extend(contents.objects);
        build.findings.extend(file.findings.iter().cloned().chain(contents.findings));
    }
    build
}
