//! Settings and files to a snapshot: the configuration, the survey, the tree of targets, the schemas, and the recipe.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::built::{Contents, Lifetime};
use super::cluster_kinds::{Rebuilt, offer_crds};
use super::fetched::FetchedSchemas;
use super::masking::{ListedSecretFiles, SearcherCache};
use super::peers::{Group, PeerView};
use super::schemas::{GivenSchemas, SchemaSet, crds_in, crds_of};
use super::scope::{self, Scope};
use super::survey::{Skipped, Survey};
use super::{Built, Config, Coverage, FileStore, OpenError, Settings, SkipReason, Snapshot, absolute, environments};
use crate::deploy::{
    BuildRequest, Environment, FileChanges, GitState, Mode, Stage, Target, TargetKind, Tree, TreeNode, TreeRequest,
};
use crate::manifest::Object;
use crate::rewrite::Recipe;
use crate::source::{EntryKind, Finding, Revision, map_in_turn};
use crate::tools::{Programs, kustomize};
use crate::yaml::{Memo, Reads};

pub struct Inputs {
    pub settings: Arc<Settings>,
    pub files: Arc<dyn FileStore>,
    pub programs: Arc<dyn Programs + Send>,
    /// Since the former snapshot.
    pub changes: FileChanges,
    pub lifetime: Lifetime,
}

/// What only the next snapshot needs.
pub(super) struct Reusable {
    config: Arc<LoadedConfig>,
    given: Arc<GivenSchemas>,
    unlisted_crds: Arc<Memo<PathBuf, Vec<Arc<Object>>>>,
    pub(super) kustomize_cache: Arc<kustomize::Cache>,
    git: Arc<OnceLock<GitState>>,
    rebuilt_charts: Rebuilt,
    pub(super) secret_searcher: Arc<SearcherCache>,
    pub(super) secret_files: Arc<ListedSecretFiles>,
    /// At which the survey was known to hold.
    revision: Option<Revision>,
}

struct LoadedConfig {
    config: Arc<Config>,
    fault: Option<Finding>,
    reads: Reads,
}

impl Snapshot {
    pub fn load(inputs: Inputs, former: Option<&Self>) -> Result<Self, OpenError> {
        let _span = tracing::info_span!("load").entered();
        let Inputs { settings, files, programs, changes, lifetime } = inputs;
        let has_same_shape = changes == FileChanges::OnlyTexts;
        let former = former.filter(|former| former.settings.reads_like(&settings));
        let root = match former.filter(|_| has_same_shape) {
            Some(former) => former.root.clone(),
            None => open_paths(&settings, &*files)?,
        };
        let config_path = Config::locate(&root, &*files);
        let former = former.filter(|it| it.config_path == config_path && it.reusable.config.reads.is_current(&*files));
        let loaded = former.map_or_else(|| read_config(&config_path, &*files), |it| it.reusable.config.clone());
        let config = loaded.config.clone();
        let recipe = if loaded.fault.is_none() { full_recipe(&settings, &config)? } else { settings.recipe.clone() };

        let holds = |it: &&Self| it.reusable.revision.is_some_and(|since| it.survey.holds_since(since, &*files));
        let survey = match former.filter(|_| has_same_shape).filter(holds) {
            Some(former) => former.survey.clone(),
            None => Arc::new(Survey::new(&settings, &root, &config.ignored(), &*files)),
        };
        let former = former.filter(|former| former.reusable.given.reads.is_current(&*files));
        let given = former.map(|former| former.reusable.given.clone());
        let given = given.unwrap_or_else(|| Arc::new(GivenSchemas::read(&settings, &config, &*files)));
        let mut findings = [loaded.fault.as_slice(), &given.findings, &survey.findings].concat();
        let reusable = Reusable {
            config: loaded,
            given,
            unlisted_crds: former.map(|former| former.reusable.unlisted_crds.clone()).unwrap_or_default(),
            kustomize_cache: former.map(|former| former.reusable.kustomize_cache.clone()).unwrap_or_default(),
            git: former.filter(|_| has_same_shape).map(|former| former.reusable.git.clone()).unwrap_or_default(),
            rebuilt_charts: Rebuilt::default(),
            secret_searcher: former.map(|former| former.reusable.secret_searcher.clone()).unwrap_or_default(),
            secret_files: former
                .filter(|_| has_same_shape)
                .map(|it| it.reusable.secret_files.clone())
                .unwrap_or_default(),
            revision: files.revision(),
        };

        let layout = config.layout();
        let found = match settings.coverage {
            Coverage::FoundTargets => printable_targets(&settings, &survey, &recipe, &root),
            Coverage::FirstFound(limit) => {
                let all = environments::assign(&survey.targets, &layout, &root, &*files, &mut findings);
                all.into_iter().filter(|target| target.kind != TargetKind::Helm).take(limit).collect()
            }
            _ => environments::assign(&survey.targets, &layout, &root, &*files, &mut findings),
        };
        let (placeholder, no_recipe) = (Target::found(TargetKind::Files, &root, &root), Recipe::default());
        let git = || reusable.git.get_or_init(|| files.git_state(&root)).clone();
        let kube_version =
            |environment: Option<&Environment>| settings.given_kube_version().or(config.kube_version_in(environment));
        let template = BuildRequest {
            target: &placeholder,
            mode: Mode::Complete,
            recipe: &no_recipe,
            options: &settings.tools,
            discovery: &reusable.given.discovery,
            kube_version: None,
            documents: &*files,
            programs: &*programs,
            kustomize_cache: &reusable.kustomize_cache,
        };
        let request = TreeRequest {
            found: &found,
            template,
            kube_version: &kube_version,
            layout: &layout,
            opened: &root,
            git: &git,
            changes,
        };
        let is_found_only = matches!(settings.coverage, Coverage::FoundTargets | Coverage::FirstFound(_));
        let make_tree = if is_found_only { Tree::without_declared } else { Tree::new };
        let tree = make_tree(&request, former.map(|former| &*former.tree));
        findings.extend_from_slice(&tree.findings);
        if !has_same_shape {
            reusable.kustomize_cache.drop_stale(&*files);
        }

        let mut nodes = tree.nodes.clone();
        let rebuilt_charts = offer_crds(&mut nodes, &request, former.map(|former| &former.reusable.rebuilt_charts));
        let listed: Vec<_> = tree.nodes.iter().map(|node| &node.target).collect();
        let shown = match scope::choose(&settings, &listed, &found, &root, &*files)? {
            Scope::Listed(positions) => positions,
            Scope::Unlisted(target) => {
                let request = BuildRequest {
                    target: &target,
                    mode: target.kind.default_mode(),
                    kube_version: kube_version(None),
                    ..template
                };
                let is_plain = |former: &&Self| former.recipe.is_empty() && former.settings.mode.is_none();
                let earlier = former.filter(is_plain).and_then(|former| former.built.first()).map(|built| &built.stage);
                let earlier = earlier.filter(|_| target.kind != TargetKind::Skaffold);
                nodes.push(TreeNode::of(Stage::of(&request, earlier, changes)));
                vec![nodes.len() - 1]
            }
        };

        let loose = survey.targets.iter().flat_map(|target| target.files.iter());
        let ignored = loose.filter(|file| tree.ignores(file) && !tree.deploys(file));
        let skipped: Arc<[_]> = survey
            .skipped
            .iter()
            .filter(|it| !tree.deploys(&it.path) || it.reason == SkipReason::HelmTemplate && !settings.allow_exec)
            .cloned()
            .chain(ignored.map(|file| Skipped { path: file.clone(), reason: SkipReason::IgnoredByFlux }))
            .collect();
        let unlisted = skipped.iter().filter(|skipped| skipped.reason.may_hide_crds()).flat_map(|skipped| {
            reusable.unlisted_crds.get(skipped.path.clone(), &*files, |documents| crds_in(&skipped.path, documents))
        });
        let unlisted: Vec<_> = unlisted.collect();
        let crds = || unlisted.iter().chain(nodes.iter().flat_map(|node| crds_of(&node.stage)));
        let fetched = FetchedSchemas::read(&nodes, crds(), &reusable.given.discovery.schemas, &*files, &*programs);
        let schema_set =
            SchemaSet::new(&reusable.given.discovery, crds(), fetched, former.map(|former| &former.schema_set));
        if former.is_some() {
            schema_set.drop_unused();
        }

        let mut snapshot = Self {
            all: [].into(),
            built: Vec::new(),
            tree: Arc::new(tree),
            reusable: Arc::new(Reusable { rebuilt_charts, ..reusable }),
            workspace_findings: findings,
            settings,
            root,
            config,
            config_path,
            recipe,
            files,
            programs,
            survey,
            schema_set,
            skipped,
        };
        snapshot.all = snapshot.finish_targets(&nodes, &shown, former, changes, lifetime);
        snapshot.built = shown.iter().map(|&position| snapshot.all[position].clone()).collect();
        Ok(snapshot)
    }

    /// Gives each target its schemas, runs the recipe over the shown ones, and puts them among their peers.
    fn finish_targets(
        &self,
        nodes: &[TreeNode],
        shown: &[usize],
        former: Option<&Self>,
        changes: FileChanges,
        lifetime: Lifetime,
    ) -> Arc<[Arc<Built>]> {
        let earlier: FxHashMap<_, _> =
            former.iter().flat_map(|it| it.all.iter()).map(|it| (it.target.key(), it)).collect();
        let rewritten: FxHashMap<_, _> = (former.iter().filter(|former| former.recipe == self.recipe))
            .flat_map(|former| &former.built)
            .map(|built| (built.target.key(), built))
            .collect();
        let positions: Vec<_> = (0..nodes.len()).collect();
        let members = map_in_turn(&positions, |&position| {
            let (node, is_shown) = (&nodes[position], shown.binary_search(&position).is_ok());
            let (target, key) = (&node.target, node.target.key());
            let view = self.schema_set.view_for(&node.stage, nodes, self.kube_version_in(target.environment.as_ref()));
            let mode = if is_shown { self.mode_of(target) } else { target.kind.default_mode() };
            // Skaffold's own pass goes by discovery, which has only now seen the CRDs.
            let needs_schemas = mode == Mode::Skaffold && !Arc::ptr_eq(&view.discovery, &self.reusable.given.discovery);
            let stage = if is_shown && (!self.recipe.is_empty() || mode != target.kind.default_mode() || needs_schemas)
            {
                let former = rewritten.get(&key).filter(|it| it.mode == mode && Arc::ptr_eq(&it.view, &view));
                let request = self.request_with(target, mode, &self.recipe, &view.discovery);
                Stage::of(&request, former.map(|built| &built.stage), changes)
            } else {
                node.stage.clone()
            };
            Contents::new(node, mode, stage, view, earlier.get(&key).map(|built| &built.contents))
        });
        let former_group = former.and_then(|former| former.all.first()).map(|built| &*built.peers.group);
        let (group, peer_changes) = Group::new(members, former_group);
        let built = nodes.iter().zip(peer_changes).enumerate().map(|(position, (node, change))| {
            let former = earlier.get(&node.target.key()).filter(|it| it.lifetime == Lifetime::Updated);
            let peers = PeerView::new(group.clone(), position);
            Arc::new(Built::new(peers, self, lifetime, former.map(|built| (&***built, change))))
        });
        built.collect()
    }

    /// Whether a new search, and a new look at git, would give what this snapshot has.
    pub fn has_current_listing(&self, files: &dyn FileStore) -> bool {
        self.survey.has_current_listing(&self.config.ignored(), files)
            && self.reusable.git.get().is_none_or(|known| *known == files.git_state(&self.root))
    }
}

/// A chart counts only if helm may run, or there is nothing else. Other targets matter only for their CRDs, and so
/// only to a rewrite.
fn printable_targets(settings: &Settings, survey: &Survey, recipe: &Recipe, root: &Path) -> Vec<Target> {
    let mut targets = survey.targets.clone();
    if !settings.allow_exec && targets.iter().any(|target| target.kind != TargetKind::Helm) {
        targets.retain(|target| target.kind != TargetKind::Helm);
    }
    let paths = settings.target.as_ref().map(|wanted| scope::spellings(wanted, root));
    let chosen = paths.and_then(|paths| targets.iter().find(|target| paths.contains(&target.path)));
    match chosen {
        Some(chosen) if recipe.is_empty() && settings.mode.is_none() && chosen.kind != TargetKind::Skaffold => {
            vec![chosen.clone()]
        }
        _ => targets,
    }
}

fn read_config(path: &Path, files: &dyn FileStore) -> Arc<LoadedConfig> {
    let (config, reads) = Reads::of(files, |documents| Config::read(path, documents));
    let fault = config.as_ref().err().map(|fault| Finding::clone(fault));
    Arc::new(LoadedConfig { config: Arc::new(config.unwrap_or_default()), fault, reads })
}

/// Returns the folder that holds all opened paths.
fn open_paths(settings: &Settings, files: &dyn FileStore) -> Result<PathBuf, OpenError> {
    let Settings { paths, crds, openapi, tools, .. } = settings;
    let for_tools = tools.configurations.iter().chain(&tools.values_files).chain(&tools.skaffold.build_artifacts);
    for path in paths.iter().chain(crds).chain(openapi).chain(for_tools) {
        if let (None, Err(cause)) = (files.kind(path), files.on_disk_kind(path)) {
            return Err(OpenError::Path { path: path.clone(), cause });
        }
    }
    let on_disk = paths.iter().filter(|path| path.is_absolute() && !path.starts_with("/dev/fd"));
    let folders = on_disk
        .filter_map(|path| if files.kind(path) == Some(EntryKind::Folder) { Some(&**path) } else { path.parent() });
    let shared =
        folders.reduce(|shared, folder| shared.ancestors().find(|above| folder.starts_with(above)).unwrap_or(shared));
    Ok(shared.map_or_else(|| absolute(".".as_ref()), Path::to_owned))
}

fn full_recipe(settings: &Settings, config: &Config) -> Result<Recipe, OpenError> {
    let mut rules = Vec::new();
    for name in &settings.saved_recipes {
        rules.extend(config.recipe(name).ok_or_else(|| OpenError::NoSuchRecipe { wanted: name.clone() })?.rules);
    }
    rules.extend(settings.recipe.rules.iter().cloned());
    Ok(Recipe { rules })
}
