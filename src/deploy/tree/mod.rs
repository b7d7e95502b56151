//! The tree of targets: those found among the files, and all that their objects declare.
//!
//! A declaration may look up objects that only a later target builds, and a declared target takes the place of the
//! folder that it deploys. So the tree is walked in rounds, until one ends as the last did. Every walk starts afresh,
//! and only builds and declarations are cached, by what they read. A kept tree therefore equals a new one.

mod cache;
mod coverage;
mod round;

use std::path::Path;
use std::sync::Arc;

use self::cache::{Cache, Worker, past_limit};
use self::coverage::Coverage;
use self::round::Round;
use super::declare::TOOLS;
use super::{BuildRequest, Declared, Environment, FileChanges, GitState, Layout, Repository, Stage, Target};
use crate::schema::KubeVersion;
use crate::source::{FileId, Finding, map_in_turn};
use crate::tools::Gap;

/// Each round can resolve one more step of values that come from other targets.
const MOST_ROUNDS: usize = 12;

pub struct TreeRequest<'a> {
    pub found: &'a [Target],
    /// Gives all but the target, its mode and its version.
    pub template: BuildRequest<'a>,
    pub kube_version: &'a (dyn Fn(Option<&Environment>) -> Option<KubeVersion> + Sync),
    pub layout: &'a Layout,
    pub opened: &'a Path,
    /// Asked only if some object may declare a target.
    pub git: &'a (dyn Fn() -> GitState + Sync),
    pub changes: FileChanges,
}

/// One target, built without any recipe.
#[derive(Clone, Debug)]
pub struct TreeNode {
    pub target: Target,
    pub stage: Arc<Stage>,
    /// What is wrong with the declarations among its objects.
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
}

#[derive(Default)]
pub struct Tree {
    /// A parent stands before its children.
    pub nodes: Vec<TreeNode>,
    /// Findings and gaps that belong to no target.
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// None if no object declares a target.
    pub repository: Option<Repository>,
    coverage: Coverage,
    cache: Cache,
}

impl Tree {
    /// `former` must have been made with the same options, layout and discovery.
    pub fn new(request: &TreeRequest<'_>, former: Option<&Self>) -> Self {
        let mut worker = Worker::new(request, former.map(|former| &former.cache));
        let found = map_in_turn(request.found, |target| worker.stage(target));
        let declaring = || found.iter().flat_map(|stage| TOOLS.iter().flat_map(|tool| tool.objects_in(stage)));
        let git = if declaring().next().is_some() { Some((request.git)()) } else { None };
        let has_declarations = git.is_some();
        let documents = request.template.documents;
        let repository =
            Repository::new(request.opened, git.unwrap_or_default(), declaring().map(Arc::as_ref), documents);
        if former.is_none_or(|former| former.cache.repository != repository) {
            worker.forget_declarations();
        }

        let mut round = Round::of_found(&found);
        for number in 1..=MOST_ROUNDS {
            let next = round.next(&found, &worker, &repository);
            if worker.is_past_limit() {
                return Self::refused(request);
            }
            let is_last = next.is_past_limit || next.ends_like(&round);
            round = next;
            tracing::debug!(number, targets = round.stages().count(), "walked the tree of targets");
            if is_last {
                break;
            }
        }
        let (nodes, Declared { findings, gaps, .. }, coverage) = round.into_nodes();
        let cache = worker.into_cache(repository.clone());
        Self { nodes, findings, gaps, repository: has_declarations.then_some(repository), coverage, cache }
    }

    /// Only the targets that were found, as the tools' own commands would build them.
    pub fn without_declared(request: &TreeRequest<'_>, former: Option<&Self>) -> Self {
        let worker = Worker::new(request, former.map(|former| &former.cache));
        let nodes = map_in_turn(request.found, |target| TreeNode::of(worker.stage(target)));
        if worker.is_past_limit() {
            return Self::refused(request);
        }
        Self { nodes, cache: worker.into_cache(Repository::default()), ..Self::default() }
    }

    /// Keeps nothing of what was built: checking that much would be slow, and which targets came first is chance.
    fn refused(request: &TreeRequest<'_>) -> Self {
        Self { nodes: request.found.iter().map(|target| TreeNode::of(past_limit(target))).collect(), ..Self::default() }
    }

    /// Whether a declared target deploys this file.
    pub fn deploys(&self, file: &Path) -> bool {
        self.coverage.has_file(FileId::of(file))
    }

    /// Whether Flux is told to leave this file out of a folder that it deploys.
    pub fn ignores(&self, file: &Path) -> bool {
        self.coverage.ignores(file)
    }
}

impl TreeNode {
    pub fn of(stage: Arc<Stage>) -> Self {
        Self { target: stage.target.clone(), stage, findings: Vec::new(), gaps: Vec::new() }
    }
}
