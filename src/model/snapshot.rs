//! Everything that is known at one moment. Commands and the window only present it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::built::{Contents, Lifetime};
use super::load::{Inputs, Reusable};
use super::peers::{Group, PeerView};
use super::schemas::{SchemaSet, SchemaView};
use super::survey::Survey;
use super::{Built, Config, FileStore, OpenError, Settings, SkipReason, Skipped};
use crate::deploy::{
    self, BuildRequest, Environment, FileChanges, Mode, Repository, Stage, Target, TargetKey, TargetKind, Tree,
    TreeNode,
};
use crate::discover::{Discovery, Site};
use crate::manifest::Object;
use crate::rewrite::Recipe;
use crate::schema::{KubeVersion, Schemas};
use crate::source::{FileId, Finding, Position, SourceText, Span};
use crate::tools::helm::Origin;
use crate::tools::{Programs, kustomize};

#[derive(Clone)]
pub struct Snapshot {
    pub settings: Arc<Settings>,
    /// The folder that holds all opened paths.
    pub root: PathBuf,
    pub config: Arc<Config>,
    /// Where the configuration is, or would be.
    pub config_path: PathBuf,
    /// The saved recipes that were asked for, then the rules given directly. Only the shown targets get it.
    pub recipe: Recipe,
    pub files: Arc<dyn FileStore>,
    pub programs: Arc<dyn Programs + Send>,
    /// Every target, each parent before its children.
    pub all: Arc<[Arc<Built>]>,
    /// Those that are shown, after `--target` and `--environment`.
    pub built: Vec<Arc<Built>>,
    pub survey: Arc<Survey>,
    pub(super) tree: Arc<Tree>,
    pub(super) schema_set: Arc<SchemaSet>,
    pub(super) skipped: Arc<[Skipped]>,
    /// Faults of the configuration, of the search and of the tree as a whole.
    pub(super) workspace_findings: Vec<Finding>,
    pub(super) reusable: Arc<Reusable>,
}

impl Snapshot {
    /// All of them, shown or not.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = &Target> + Clone {
        self.all.iter().map(|built| &built.target)
    }

    pub fn find(&self, key: &TargetKey) -> Option<&Arc<Built>> {
        self.all.iter().find(|built| built.target.id == key.id && built.target.environment == key.environment)
    }

    /// In the order of the tree.
    pub fn environments(&self) -> Vec<&Environment> {
        let all: indexmap::IndexSet<_> = self.targets().filter_map(|target| target.environment.as_ref()).collect();
        all.into_iter().collect()
    }

    /// The object that declares a target, or the file that makes a folder one. Loose files have none.
    pub fn definition_of(&self, target: &Target) -> Option<Span> {
        let file = match target.kind {
            _ if !target.declared_at.is_none() => return Some(target.declared_at),
            TargetKind::Kustomize => kustomize::file_in(&target.path, &*self.files)?,
            TargetKind::Helm => target.path.join("Chart.yaml"),
            TargetKind::Skaffold => target.path.clone(),
            TargetKind::Files | TargetKind::Flux | TargetKind::ArgoCd => return None,
        };
        Some(Span::start_of(FileId::of(&file)))
    }

    /// None unless some object declares a target.
    pub fn repository(&self) -> Option<&Repository> {
        self.tree.repository.as_ref()
    }

    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// Whether `built` is empty only because Helm was not run.
    pub fn is_unrendered_chart(&self, built: &Built) -> bool {
        built.build.objects.is_empty()
            && self.skipped().iter().any(|skipped| skipped.reason == SkipReason::HelmTemplate)
    }

    /// That of the one shown target, or else the one that takes the last of each kind's CRDs.
    pub fn discovery(&self) -> &Arc<Discovery> {
        match &self.built[..] {
            [only] => only.discovery(),
            _ => &self.schema_set.usual.discovery,
        }
    }

    pub fn schemas(&self) -> &Schemas {
        &self.discovery().schemas
    }

    pub fn mode_of(&self, target: &Target) -> Mode {
        self.settings.mode.unwrap_or(target.kind.default_mode())
    }

    /// The version that the user has named for an environment's cluster.
    pub fn kube_version_in(&self, environment: Option<&Environment>) -> Option<KubeVersion> {
        self.settings.given_kube_version().or(self.config.kube_version_in(environment))
    }

    fn view_of(&self, target: &Target) -> &Arc<SchemaView> {
        self.find(&target.key()).map_or(&self.schema_set.usual, |built| &built.view)
    }

    pub fn request<'a>(&'a self, target: &'a Target, mode: Mode, recipe: &'a Recipe) -> BuildRequest<'a> {
        self.request_with(target, mode, recipe, &self.view_of(target).discovery)
    }

    pub(super) fn request_with<'a>(
        &'a self,
        target: &'a Target,
        mode: Mode,
        recipe: &'a Recipe,
        discovery: &'a Discovery,
    ) -> BuildRequest<'a> {
        BuildRequest {
            target,
            mode,
            recipe,
            discovery,
            options: &self.settings.tools,
            kube_version: self.kube_version_in(target.environment.as_ref()),
            documents: &*self.files,
            programs: &*self.programs,
            kustomize_cache: &self.reusable.kustomize_cache,
        }
    }

    /// The values key, `appVersion` or template text that sets an image which a chart printed.
    pub fn chart_origin(&self, built: &Built, object: &Object, site: &Site) -> Option<Origin> {
        built.build.chart_origin(object, site, &self.request_of(built))
    }

    /// The request that made `built`.
    pub fn request_of<'a>(&'a self, built: &'a Built) -> BuildRequest<'a> {
        self.request_with(&built.target, built.mode, &self.recipe, built.discovery())
    }

    /// Builds any target by itself from the same files, as a baseline or for a comparison.
    pub fn build(&self, target: &Target, mode: Mode, recipe: &Recipe) -> Built {
        self.alone(Stage::of(&self.request(target, mode, recipe), None, FileChanges::Any), mode)
    }

    /// A quick stand-in for the snapshot that `recipe` will give, with only some objects of `whole`'s target.
    ///
    /// `part` comes from a build without a recipe.
    pub fn partial_preview(&self, whole: &Built, part: Vec<Arc<Object>>, recipe: &Recipe) -> Option<Self> {
        let request = self.request_with(&whole.target, whole.mode, recipe, whole.discovery());
        let build = deploy::build_part(part, &request).filter(|build| build.findings.is_empty())?;
        let built = vec![Arc::new(self.alone(Stage::uncached(&whole.target, build), whole.mode))];
        Some(self.showing(built, recipe.clone()))
    }

    /// The same workspace with other builds on show, which were made with `recipe`.
    pub fn showing(&self, built: Vec<Arc<Built>>, recipe: Recipe) -> Self {
        Self { built, recipe, ..self.clone() }
    }

    /// For a baseline in which nothing exists.
    pub fn without_targets(&self) -> Self {
        Self { all: [].into(), workspace_findings: Vec::new(), ..self.showing(Vec::new(), Recipe::default()) }
    }

    pub(super) fn alone(&self, stage: Arc<Stage>, mode: Mode) -> Built {
        let view = self.view_of(&stage.target).clone();
        let contents = Contents::new(&TreeNode::of(stage.clone()), mode, stage, view, None);
        let (group, _) = Group::new(vec![contents], None);
        Built::new(PeerView::new(group, 0), self, Lifetime::Single, None)
    }

    /// What these settings give with these texts in place of their files'. No file is written, and builds are reused.
    pub fn derive(&self, settings: Settings, texts: &[Arc<SourceText>]) -> Result<Self, OpenError> {
        let files = if texts.is_empty() { self.files.clone() } else { self.files.with_texts(texts) };
        let adds_file = texts.iter().any(|text| self.files.kind(text.id.path()).is_none());
        let changes = if adds_file { FileChanges::Any } else { FileChanges::OnlyTexts };
        let (settings, programs) = (Arc::new(settings), self.programs.clone());
        Self::load(Inputs { settings, files, programs, changes, lifetime: Lifetime::Single }, Some(self))
    }

    pub fn text(&self, file: FileId) -> Option<Arc<SourceText>> {
        (file != FileId::NONE).then(|| self.files.text(file.path()).ok()).flatten()
    }

    pub fn position(&self, span: Span) -> Position {
        self.text(span.file).map_or(Position { line: 1, column: 1 }, |text| text.position(span.start as usize))
    }

    /// A path as the window shows it: relative to the workspace.
    pub fn label(&self, path: &Path) -> String {
        if let Some(copy) = self.programs.copy_holding(path) {
            return format!("fetched:{}", super::relative(path, copy.path.parent().unwrap_or(&copy.path)));
        }
        match path == self.root {
            true => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            false => super::relative(path, &self.root),
        }
    }

    /// `base/app.yaml:12`, relative to the workspace.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.label(span.file.path()), self.position(span).line)
    }
}
