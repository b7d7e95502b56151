//! How a deploy tool declares targets. A new tool is one more entry in [`TOOLS`].

use std::sync::Arc;

use super::{Build, Stage, Surroundings, Target};
use crate::manifest::Object;
use crate::source::Finding;
use crate::tools::Gap;

/// A later tool's declarations wait for those of an earlier one, so that a chart sees all CRDs of its cluster.
pub(super) const TOOLS: &[DeployTool] = &[
    // Flux
    super::flux::TOOL,
    // Argo CD
    super::argocd::TOOL,
    // Helm
    super::helm::TOOL,
];

pub(super) struct DeployTool {
    /// The groups and kinds of the objects that can declare targets.
    pub kinds: &'static [(&'static str, &'static str)],
    /// The targets that one such object declares, given the target that deploys it.
    pub declared: fn(&Arc<Object>, &Target, &Surroundings<'_>) -> Declared,
    /// The targets that no deployed object declares, given those that were found among the files.
    pub entries: fn(&[(&Target, &Build)], &Surroundings<'_>) -> Declared,
}

#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// Each with its environment. The tree sets their parent.
    pub targets: Vec<Target>,
    /// What is wrong with the declaration. They are reported as findings of the target that deploys it.
    pub findings: Vec<Finding>,
    /// What it declares that could not even be listed.
    pub gaps: Vec<Gap>,
}

impl DeployTool {
    pub(super) fn objects_in<'a>(&'a self, stage: &'a Stage) -> impl Iterator<Item = &'a Arc<Object>> {
        self.kinds.iter().flat_map(|(group, kind)| stage.objects_of_kind(group, kind))
    }
}
