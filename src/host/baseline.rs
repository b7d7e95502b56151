//! What a plan compares with, and which of its targets belongs to which of ours.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use super::cluster::{ClusterError, Kubectl, LiveObjects, read_live_objects};
use super::git::{Checkout, GitError};
use crate::analysis::plan::{Planned, plan};
use crate::cluster::ContextName;
use crate::deploy::{GitState, Target};
use crate::model::{Built, Coverage, OpenError, Settings, Snapshot, relative};
use crate::rewrite::Recipe;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Baseline {
    /// The same files without the recipe.
    #[default]
    BeforeRecipe,
    Revision(String),
    /// Another target of the workspace.
    Target(Target),
    /// A folder, a manifest or an export. The path is absolute.
    Path(PathBuf),
    /// The live counterparts of our objects.
    Cluster(ContextName),
}

#[derive(Debug, thiserror::Error)]
pub enum BaselineError {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error("the files have objects that were not looked up when the cluster was read")]
    ClusterOutdated,
    #[error("{} is not in the git repository, so it has no revisions", .0.display())]
    OutsideRepository(PathBuf),
    #[error("the targets of the baseline ({old}) are not those of the new files ({new}); name one of each")]
    Mismatched { old: String, new: String },
}

/// A baseline's files, built.
pub struct LoadedBaseline {
    pub snapshot: Snapshot,
    /// What the user should know of how complete it is.
    pub notices: Vec<String>,
    checkout: Option<Checkout>,
    /// For a cluster, which has no targets, so that `snapshot` shows none.
    live: Option<LiveObjects>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TargetPlan {
    /// Only where there are several.
    pub target: Option<String>,
    pub objects: Vec<Planned>,
}

impl Snapshot {
    pub fn load_baseline(&self, baseline: &Baseline) -> Result<LoadedBaseline, BaselineError> {
        let rebuilt = |targets: Vec<&Target>| {
            let build = |target| Arc::new(self.build(target, self.mode_of(target), &Recipe::default()));
            self.showing(targets.into_iter().map(build).collect(), Recipe::default())
        };
        let snapshot = match baseline {
            Baseline::BeforeRecipe => rebuilt(self.built.iter().map(|built| &built.target).collect()),
            Baseline::Target(target) => rebuilt(vec![target]),
            Baseline::Path(path) => self.open_path(path)?,
            Baseline::Revision(revision) => return self.open_revision(revision),
            Baseline::Cluster(context) => return self.read_cluster(context),
        };
        Ok(LoadedBaseline { snapshot, notices: Vec::new(), checkout: None, live: None })
    }

    /// The one target that was picked out of several.
    fn chosen_target(&self) -> Option<&Target> {
        self.built.first().filter(|_| self.settings.target.is_some()).map(|built| &built.target)
    }

    fn baseline_settings(&self, paths: Vec<PathBuf>, target: Option<PathBuf>) -> Settings {
        let (saved_recipes, recipe) = Default::default();
        Settings { paths, target, saved_recipes, recipe, coverage: Coverage::AllTargets, ..(*self.settings).clone() }
    }

    fn open_path(&self, path: &Path) -> Result<Snapshot, OpenError> {
        let open = |target| Workspace::new(self.baseline_settings(vec![path.to_owned()], target)).snapshot();
        let counterpart = self.chosen_target().map(|target| path.join(relative(&target.path, &self.root)));
        match counterpart.filter(|target| target.exists()).map(|target| open(Some(target))) {
            None | Some(Err(OpenError::NoSuchTarget { .. })) => open(None),
            Some(opened) => opened,
        }
    }

    fn open_revision(&self, revision: &str) -> Result<LoadedBaseline, BaselineError> {
        let checkout = Checkout::new(&self.root, revision)?;
        let locate = |path: &Path| checkout.locate(path).ok_or_else(|| BaselineError::OutsideRepository(path.into()));
        let mut notices = Vec::new();
        let mut paths = Vec::new();
        for path in &self.settings.paths {
            match locate(path)? {
                copy if copy.exists() => paths.push(copy),
                _ => notices.push(format!("{} does not exist at {revision}", self.label(path))),
            }
        }
        let is_opened = |copy: &&PathBuf| paths.iter().any(|path| copy.starts_with(path));
        for copy in checkout.left_out.iter().filter(is_opened) {
            let name = relative(copy, checkout.root());
            notices.push(format!("{name} is a submodule or too large, so the baseline lacks it"));
        }
        let has_paths = !paths.is_empty();
        let chosen = self.chosen_target();
        let selector =
            chosen.map(|target| if target.spec.is_some() { Ok(target.selector()) } else { locate(&target.path) });
        let mut settings = self.baseline_settings(paths, selector.transpose()?);
        settings.environment = chosen.and_then(|target| target.environment.clone()).or(settings.environment);
        settings.git = Some(GitState { top: Some(checkout.root().to_owned()), ..self.files.git_state(&self.root) });
        let tools = &mut settings.tools;
        for path in
            tools.values_files.iter_mut().chain(&mut tools.configurations).chain(&mut tools.skaffold.build_artifacts)
        {
            *path = checkout.locate(path).filter(|copy| copy.exists()).unwrap_or_else(|| path.clone());
        }
        let empty = || self.showing(Vec::new(), Recipe::default());
        let snapshot = match has_paths.then(|| Workspace::new(settings).snapshot()) {
            None => empty(),
            Some(Err(OpenError::NoSuchTarget { .. } | OpenError::NoSuchEnvironment { .. })) => {
                notices.push(format!("the target does not exist at {revision}"));
                empty()
            }
            Some(opened) => opened?,
        };
        Ok(LoadedBaseline { snapshot, notices, checkout: Some(checkout), live: None })
    }

    fn read_cluster(&self, context: &ContextName) -> Result<LoadedBaseline, BaselineError> {
        let objects = self.built.iter().flat_map(|built| &built.build.objects).map(Arc::as_ref);
        let (live, mut notices) = read_live_objects(&Kubectl::connect(context)?, objects);
        let mut environments = self.built.iter().filter_map(|built| built.target.environment.as_ref());
        if environments.next().is_some_and(|first| environments.any(|other| other != first)) {
            notices.push(format!("several environments are compared with `{context}`; choose one with --environment"));
        }
        let snapshot = self.showing(Vec::new(), Recipe::default());
        Ok(LoadedBaseline { snapshot, notices, checkout: None, live: Some(live) })
    }

    fn plan_against_cluster(&self, live: &LiveObjects) -> Result<Vec<TargetPlan>, BaselineError> {
        let compare = |built: &Arc<Built>| {
            let [old, new] = live.sides(&built.build.objects).ok_or(BaselineError::ClusterOutdated)?;
            let target = (self.built.len() > 1).then(|| built.target.key().to_string());
            Ok(TargetPlan { target, objects: plan(&old, &new, &built.discovery().schemas) })
        };
        self.built.iter().map(compare).collect()
    }

    /// One plan for each target of either side.
    pub fn plan(&self, baseline: &LoadedBaseline) -> Result<Vec<TargetPlan>, BaselineError> {
        if let Some(live) = &baseline.live {
            return self.plan_against_cluster(live);
        }
        let old = &baseline.snapshot;
        let maskers = [old.masker(), self.masker()];
        let compare = |target: Option<String>, old: Option<&Arc<Built>>, new: Option<&Arc<Built>>| {
            let [old, new] = [old, new].map(|built| built.map_or(&[][..], |built| &built.build.objects));
            let mut objects = plan(old, new, self.schemas());
            for masker in &maskers {
                objects.iter_mut().for_each(|planned| masker.planned(planned));
            }
            TargetPlan { target, objects }
        };
        if old.built.len() <= 1 && self.built.len() <= 1 {
            return Ok(vec![compare(None, old.built.first(), self.built.first())]);
        }
        let old_root = baseline.checkout.as_ref().and_then(|it| it.locate(&self.root)).unwrap_or(old.root.clone());
        let name = |target: &Target, root: &Path| match target.spec.is_some() || target.environment.is_some() {
            true => target.key().to_string(),
            false => relative(&target.path, root),
        };
        let named = |snapshot: &Snapshot, root: &Path| -> Vec<_> {
            snapshot.built.iter().map(|built| (name(&built.target, root), built.clone())).collect()
        };
        let (mut olds, news) = (named(old, &old_root), named(self, &self.root));
        if baseline.checkout.is_none() && !news.iter().any(|(name, _)| olds.iter().any(|(other, _)| other == name)) {
            let [old, new] = [olds, news].map(|side| side.into_iter().map(|it| it.0).collect::<Vec<_>>().join(", "));
            return Err(BaselineError::Mismatched { old, new });
        }
        let mut plans = Vec::new();
        for (name, new) in news {
            let old = olds.iter().position(|(other, _)| *other == name).map(|position| olds.remove(position).1);
            plans.push(compare(Some(name), old.as_ref(), Some(&new)));
        }
        plans.extend(olds.into_iter().map(|(name, old)| compare(Some(name), Some(&old), None)));
        Ok(plans)
    }
}
