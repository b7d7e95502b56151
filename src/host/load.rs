//! Settings and files to a snapshot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::changes::Staleness;
use super::files::{read_bounded, read_error};
use super::programs::{InstalledPrograms, Outputs};
use super::survey::{Survey, survey};
use super::{Files, Progress, SkipReason};
use crate::deploy::{Mode, Target, TargetKind};
use crate::model::knowledge::{Ingredients, Knowledge, crds_among, is_crd, read_crds, read_files};
use crate::model::{Config, Coverage, Settings, Snapshot, absolute, relative};
use crate::rewrite::Recipe;
use crate::source::{EntryKind, FileId, ReadError, SourceText, Sources, normalize_path};
use crate::tools::kustomize;

/// Nothing could be opened. Faults inside files are findings instead.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OpenError {
    #[error("cannot open {}: {cause}", relative(path, &absolute(".".as_ref())))]
    Path { path: PathBuf, cause: ReadError },
    #[error("{wanted} is not a target here; the targets are: {}", known.join(", "))]
    NoSuchTarget { wanted: String, known: Vec<String> },
    #[error("no recipe named `{wanted}` is saved in {}", crate::model::CONFIG_FILE)]
    NoSuchRecipe { wanted: String },
}

/// The opened paths, with what has been read of them.
pub struct Workspace {
    pub(super) settings: Arc<Settings>,
    pub(super) files: Arc<Files>,
    knowledge: Option<Arc<Knowledge>>,
    program_outputs: Arc<Outputs>,
    pub(super) last: Option<Snapshot>,
    pub(super) staleness: Staleness,
    /// Whether the paths to watch may have changed.
    pub(super) has_new_paths: bool,
}

impl Workspace {
    pub fn new(settings: Settings) -> Self {
        Self::with_progress(settings, Arc::default())
    }

    /// Reads standard input and pipes now, since they can be read only once.
    pub fn with_progress(settings: Settings, progress: Arc<Progress>) -> Self {
        let files = Files::with_progress(progress);
        for path in &settings.paths {
            let file = FileId::of(path);
            let bytes = match files.on_disk_kind(path) {
                _ if file == FileId::STDIN => read_bounded(std::io::stdin().lock(), 0),
                Ok(None) => std::fs::File::open(path).map_err(read_error).and_then(|pipe| read_bounded(pipe, 0)),
                _ => continue,
            };
            files.provide(file, bytes.and_then(|bytes| SourceText::decode(file, bytes)).map(Arc::new));
        }
        Self {
            settings: Arc::new(settings),
            files: Arc::new(files),
            knowledge: None,
            program_outputs: Arc::default(),
            last: None,
            staleness: Staleness::Everything,
            has_new_paths: true,
        }
    }

    pub fn snapshot(&mut self) -> Result<Snapshot, OpenError> {
        let amended = match (std::mem::replace(&mut self.staleness, Staleness::None), self.last.take()) {
            (Staleness::Texts(files), Some(last)) => self.amend(&last, &files),
            _ => None,
        };
        self.has_new_paths |= amended.is_none();
        let snapshot = amended.map_or_else(|| self.load(), Ok)?;
        Ok(self.last.insert(snapshot).clone())
    }

    fn load(&mut self) -> Result<Snapshot, OpenError> {
        let (settings, files) = (self.settings.clone(), self.files.clone());
        self.require_paths()?;
        let root = common_folder(&settings.paths, &files);
        let config_path = Config::locate(&root, &files);
        let (config, mut config_findings) = match Config::read(&config_path, &files) {
            Ok(config) => (config, Vec::new()),
            Err(fault) => (Config::default(), vec![*fault]),
        };
        let recipe =
            if config_findings.is_empty() { full_recipe(&settings, &config)? } else { settings.recipe.clone() };
        let survey = Arc::new(survey(&settings, &root, &files));
        let targets = chosen_targets(&settings, &survey, &root, &files)?;

        let config_folder = config_path.parent().unwrap_or(&root);
        let configured = config.crds.iter().map(|path| normalize_path(&config_folder.join(path)));
        let crd_paths: Vec<_> = configured.chain(settings.crds.iter().cloned()).collect();
        let unlisted = survey.skipped.iter().filter(|skipped| skipped.reason == SkipReason::Unlisted);
        let loose = survey.targets.iter().flat_map(|target| target.files.iter());
        let ingredients = Ingredients {
            kube_version: settings.kube_version.or(config.kube_version).unwrap_or_default(),
            rules: config.user_rules(),
            crds: [
                read_crds(&crd_paths, &files, &mut config_findings),
                crds_among(unlisted.map(|skipped| &skipped.path).chain(loose), &files),
            ]
            .concat(),
            openapi: read_files(&settings.openapi, &files, &mut config_findings),
            configurations: read_files(&settings.tools.configurations, &files, &mut config_findings),
        };
        let mut snapshot = Snapshot {
            knowledge: self.knowledge.clone().unwrap_or_else(|| Knowledge::of(ingredients.clone(), None)),
            programs: Arc::new(InstalledPrograms {
                is_allowed: settings.allow_exec,
                is_fresh: settings.tools.helm.is_fresh,
                files: files.clone(),
                outputs: self.program_outputs.clone(),
            }),
            config: Arc::new(config),
            built: Vec::new(),
            recipe,
            settings,
            root,
            config_path,
            files,
            survey,
            config_findings,
        };
        build_targets(&mut snapshot, &targets, ingredients);
        self.knowledge = Some(snapshot.knowledge.clone());
        Ok(snapshot)
    }

    fn require_paths(&self) -> Result<(), OpenError> {
        let Settings { paths, crds, openapi, tools, .. } = &*self.settings;
        let for_tools = tools.configurations.iter().chain(&tools.values_files).chain(&tools.skaffold.build_artifacts);
        for path in paths.iter().chain(crds).chain(openapi).chain(for_tools) {
            if let (None, Err(cause)) = (self.files.kind(path), self.files.on_disk_kind(path)) {
                return Err(OpenError::Path { path: path.clone(), cause });
            }
        }
        Ok(())
    }
}

/// A build can bring CRDs of its own, which are known only afterwards. It is repeated if it depended on them.
fn build_targets(snapshot: &mut Snapshot, targets: &[Target], mut ingredients: Ingredients) {
    let build = |snapshot: &Snapshot, target| snapshot.build(target, snapshot.mode_of(target), &snapshot.recipe);
    let mut built: Vec<_> = targets.par_iter().map(|target| build(snapshot, target)).collect();
    let of_tools = built.iter().filter(|built| built.target.kind != TargetKind::Files);
    ingredients.crds.extend(of_tools.flat_map(|built| &built.build.objects).filter(|object| is_crd(object)).cloned());
    let knowledge = Knowledge::of(ingredients, Some(&snapshot.knowledge));
    if !Arc::ptr_eq(&knowledge, &snapshot.knowledge) {
        snapshot.knowledge = knowledge;
        let again = built.into_par_iter().zip(targets).map(|(former, target)| match former.mode {
            Mode::Kustomize => snapshot.wrap(target, former.mode, former.build),
            Mode::Complete | Mode::Skaffold => build(snapshot, target),
        });
        built = again.collect();
    }
    snapshot.built = built.into_iter().map(Arc::new).collect();
}

fn common_folder(paths: &[PathBuf], files: &Files) -> PathBuf {
    let on_disk = paths.iter().filter(|path| path.is_absolute() && !path.starts_with("/dev/fd"));
    let folders = on_disk
        .filter_map(|path| if files.kind(path) == Some(EntryKind::Folder) { Some(&**path) } else { path.parent() });
    let shared =
        folders.reduce(|shared, folder| shared.ancestors().find(|above| folder.starts_with(above)).unwrap_or(shared));
    shared.map_or_else(|| absolute(".".as_ref()), Path::to_owned)
}

fn chosen_targets(settings: &Settings, survey: &Survey, root: &Path, files: &Files) -> Result<Vec<Target>, OpenError> {
    let Some(wanted) = &settings.target else {
        let limit = if settings.coverage == Coverage::AllTargets { usize::MAX } else { 1 };
        return Ok(survey.targets.iter().take(limit).cloned().collect());
    };
    let spellings = [absolute(wanted), normalize_path(&root.join(wanted))];
    let listed = survey.targets.iter().find(|target| spellings.contains(&target.path)).cloned();
    // A base is no target of its own, but it can be asked for.
    let base = || {
        let path = spellings.iter().find(|path| kustomize::file_in(path, files).is_some())?.clone();
        Some(Target::found(TargetKind::Kustomize, &path, root))
    };
    let fallback = || survey.targets.first().filter(|_| settings.coverage == Coverage::FirstTarget).cloned();
    listed.or_else(base).or_else(fallback).map(|target| vec![target]).ok_or_else(|| OpenError::NoSuchTarget {
        wanted: wanted.display().to_string(),
        known: survey.targets.iter().map(|target| relative(&target.path, root)).collect(),
    })
}

fn full_recipe(settings: &Settings, config: &Config) -> Result<Recipe, OpenError> {
    let mut rules = Vec::new();
    for name in &settings.saved_recipes {
        rules.extend(config.recipe(name).ok_or_else(|| OpenError::NoSuchRecipe { wanted: name.clone() })?.rules);
    }
    rules.extend(settings.recipe.rules.iter().cloned());
    Ok(Recipe { rules })
}
