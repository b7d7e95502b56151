//! What a plan or a check compares with: another version of the files, another target, or a cluster.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use super::cluster::{ClusterError, Kubectl, LiveObjects, read_live_objects};
use super::git::{Differences, Entry, GitError, Version};
use super::overlay::{Overlay, OverlayPrograms};
use crate::analysis::plan::Plan;
use crate::cluster::ContextName;
use crate::deploy::Target;
use crate::model::{Coverage, Inputs, Lifetime, OpenError, Reported, Settings, Snapshot, relative};
use crate::rewrite::Recipe;
use crate::source::Sources;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Baseline {
    /// The same files without the recipe.
    #[default]
    BeforeRecipe,
    /// `REV...` is the merge base of `REV` and `HEAD`.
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
    origin: Origin,
}

enum Origin {
    SamePaths {
        /// Today's files that say how to read the others, for a version that does not have them yet.
        lent: Vec<PathBuf>,
    },
    OtherPaths,
    /// A cluster has no targets, so the snapshot shows none.
    Cluster(LiveObjects),
}

impl Snapshot {
    pub fn load_baseline(&self, baseline: &Baseline) -> Result<LoadedBaseline, BaselineError> {
        let (snapshot, origin) = match baseline {
            Baseline::BeforeRecipe if self.recipe.is_empty() => (self.clone(), Origin::SamePaths { lent: Vec::new() }),
            Baseline::BeforeRecipe => {
                (self.derive(self.baseline_settings(), &[])?, Origin::SamePaths { lent: Vec::new() })
            }
            Baseline::Target(target) => {
                let built = self.build(target, self.mode_of(target), &Recipe::default());
                (self.showing(vec![Arc::new(built)], Recipe::default()), Origin::OtherPaths)
            }
            Baseline::Path(path) => (self.open_path(path)?, Origin::OtherPaths),
            Baseline::Revision(revision) => return self.at(Version::Revision(revision), self.baseline_settings()),
            Baseline::Cluster(context) => return self.read_cluster(context),
        };
        Ok(LoadedBaseline { snapshot, notices: Vec::new(), origin })
    }

    /// The same workspace as git's index has it.
    pub fn staged(&self) -> Result<LoadedBaseline, BaselineError> {
        self.at(Version::Index, (*self.settings).clone())
    }

    /// What `check` would have reported at the merge base of `revision` and `HEAD`, with that version of the files.
    pub fn reported_at(&self, revision: &str) -> Result<(LoadedBaseline, Vec<Reported>), BaselineError> {
        let range =
            if revision.contains("...") || revision.is_empty() { revision.into() } else { format!("{revision}...") };
        let baseline = match self.at(Version::Revision(&range), (*self.settings).clone()) {
            // Before the first commit, everything is new.
            Err(BaselineError::Git(GitError::UnknownRevision(_))) if revision == "HEAD" => {
                let snapshot = self.showing(Vec::new(), Recipe::default());
                return Ok((LoadedBaseline { snapshot, notices: Vec::new(), origin: Origin::OtherPaths }, Vec::new()));
            }
            loaded => loaded?,
        };
        let mut reported = if baseline.snapshot.built.is_empty() { Vec::new() } else { baseline.snapshot.reported() };
        if let Origin::SamePaths { lent } = &baseline.origin {
            reported.retain(|known| !lent.iter().any(|path| path == known.finding.span.file.path()));
        }
        Ok((baseline, reported))
    }

    /// The one target that was picked out of several.
    fn chosen_target(&self) -> Option<&Target> {
        self.built.first().filter(|_| self.settings.target.is_some()).map(|built| &built.target)
    }

    /// Shows what is shown here, without the recipe.
    fn baseline_settings(&self) -> Settings {
        let (saved_recipes, recipe) = Default::default();
        let mut settings =
            Settings { saved_recipes, recipe, coverage: Coverage::AllTargets, ..(*self.settings).clone() };
        if let Some(chosen) = self.chosen_target() {
            settings.target = Some(chosen.selector());
            if self.built.len() == 1 && chosen.environment.is_some() {
                settings.environment.clone_from(&chosen.environment);
            }
        }
        settings
    }

    fn open_path(&self, path: &Path) -> Result<Snapshot, OpenError> {
        let open = |target| {
            let settings = Settings { paths: vec![path.to_owned()], target, ..self.baseline_settings() };
            Workspace::new(settings).for_one_snapshot().snapshot()
        };
        let counterpart = self.chosen_target().and_then(|target| match target.spec {
            Some(_) => Some(target.selector()),
            None => Some(path.join(relative(&target.path, &self.root))).filter(|target| target.exists()),
        });
        match counterpart.map(|target| open(Some(target))) {
            None | Some(Err(OpenError::NoSuchTarget { .. })) => open(None),
            Some(opened) => opened,
        }
    }

    /// Only what the differing files reach is built again.
    fn at(&self, version: Version<'_>, mut settings: Settings) -> Result<LoadedBaseline, BaselineError> {
        let Differences { top, mut entries, unread } = Differences::new(&self.root, version)?;
        let real = |path: &Path| self.files.real_path(path);
        if let Some(outside) = settings.paths.iter().find(|path| !real(path).starts_with(&top)) {
            return Err(BaselineError::OutsideRepository(outside.clone()));
        }
        // What says how to read the files serves a version that does not have it yet.
        let tools = &settings.tools;
        let config = Some(&self.config_path).filter(|path| self.files.kind(path).is_some());
        let for_tools = tools.values_files.iter().chain(&tools.configurations).chain(&tools.skaffold.build_artifacts);
        let mut lent = Vec::new();
        for given in for_tools.chain(config) {
            let path = real(given);
            let is_absent = |above: &&Path| entries.get(*above) == Some(&Entry::Absent);
            let Some(absent) = path.ancestors().find(is_absent).map(Path::to_owned) else { continue };
            entries.remove(&absent);
            lent.push(given.clone());
            for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(&absent)) {
                let beside = self.files.entries(folder).into_iter().filter(|entry| !path.starts_with(entry));
                entries.extend(beside.map(|entry| (entry, Entry::Absent)));
            }
        }
        let when = match version {
            Version::Revision(revision) => format!("at {revision}"),
            Version::Index => "in the index".to_owned(),
        };
        let asked: Vec<_> = if unread.is_empty() { Vec::new() } else { self.files.paths() };
        let unread = unread.iter().filter(|(path, _)| asked.iter().any(|asked| real(asked).starts_with(path)));
        let describe = |(path, why): &(PathBuf, &str)| format!("{} is taken as it is now: {why}", relative(path, &top));
        let mut notices: Vec<_> = unread.map(describe).collect();

        let files = Arc::new(Overlay::new(self.files.clone(), entries));
        for path in settings.paths.extract_if(.., |path| files.kind(path).is_none()) {
            notices.push(format!("{} does not exist {when}", self.label(&path)));
        }
        for given in [&mut settings.crds, &mut settings.openapi] {
            given.retain(|path| files.kind(path).is_some());
        }
        let programs = Arc::new(OverlayPrograms { files: files.clone(), installed: self.programs.clone() });
        let load = |settings: Settings| {
            let (settings, changes) = (Arc::new(settings), files.changes());
            let (files, programs) = (files.clone(), programs.clone());
            Snapshot::load(Inputs { settings, files, programs, changes, lifetime: Lifetime::Single }, Some(self))
        };
        let snapshot = match (!settings.paths.is_empty()).then(|| load(settings.clone())) {
            None => self.without_targets(),
            Some(Err(OpenError::NoSuchTarget { .. } | OpenError::NoSuchEnvironment { .. })) => {
                notices.push(format!("the target does not exist {when}"));
                load(Settings { target: None, environment: None, ..settings })?.showing(Vec::new(), Recipe::default())
            }
            Some(opened) => opened?,
        };
        Ok(LoadedBaseline { snapshot, notices, origin: Origin::SamePaths { lent } })
    }

    fn read_cluster(&self, context: &ContextName) -> Result<LoadedBaseline, BaselineError> {
        let objects = self.built.iter().flat_map(|built| &built.build.objects).map(Arc::as_ref);
        let (live, mut notices) = read_live_objects(&Kubectl::connect(context)?, objects);
        let mut environments = self.built.iter().filter_map(|built| built.target.environment.as_ref());
        if environments.next().is_some_and(|first| environments.any(|other| other != first)) {
            notices.push(format!("several environments are compared with `{context}`; choose one with --environment"));
        }
        Ok(LoadedBaseline { snapshot: self.without_targets(), notices, origin: Origin::Cluster(live) })
    }

    pub fn plan(&self, baseline: &LoadedBaseline) -> Result<Plan, BaselineError> {
        let old = &baseline.snapshot;
        let plan = match &baseline.origin {
            Origin::SamePaths { .. } => self.plan_against(old),
            Origin::OtherPaths => self.plan_against_copy(old).ok_or_else(|| {
                let names = |side: &Self| side.built.iter().map(|it| it.target.key().to_string()).collect::<Vec<_>>();
                BaselineError::Mismatched { old: names(old).join(", "), new: names(self).join(", ") }
            })?,
            Origin::Cluster(live) => {
                self.plan_against_live(|objects| live.sides(objects)).ok_or(BaselineError::ClusterOutdated)?
            }
        };
        Ok(Plan { notices: baseline.notices.clone(), ..plan })
    }
}
