//! Everything that is known at one moment. Commands and the window only present it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::knowledge::Knowledge;
use super::survey::Survey;
use super::{Config, Files, Settings, SkipReason, Skipped};
use crate::analysis::checks::{Context, check_object};
use crate::discover::{Discovery, Inventory, ObjectIndex};
use crate::rewrite::Recipe;
use crate::schema::Schemas;
use crate::source::{Code, FileId, Finding, Position, SourceText, Sources, Span};
use crate::tools::{self, Build, BuildRequest, Miss, Mode, Programs, Review, Target};

#[derive(Clone)]
pub struct Snapshot {
    pub settings: Arc<Settings>,
    /// The folder that holds all opened paths.
    pub root: PathBuf,
    pub config: Arc<Config>,
    /// Where the configuration is, or would be.
    pub config_path: PathBuf,
    /// The saved recipes that were asked for, then the rules given directly.
    pub recipe: Recipe,
    pub files: Arc<Files>,
    /// The targets that were asked for. The window asks for exactly one.
    pub built: Vec<Arc<Built>>,
    pub(super) survey: Arc<Survey>,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) programs: Arc<dyn Programs + Send>,
    pub(super) config_findings: Vec<Finding>,
}

/// One target's objects. What is derived from them is worked out when first asked for.
#[derive(Debug)]
pub struct Built {
    pub target: Target,
    pub mode: Mode,
    pub build: Build,
    pub(super) discovery: Arc<Discovery>,
    config: Arc<Config>,
    inventory: OnceLock<Inventory>,
    review: OnceLock<Review>,
    misses: OnceLock<Vec<Miss>>,
    findings: OnceLock<Vec<Finding>>,
}

impl Snapshot {
    /// All of them, built or not.
    pub fn targets(&self) -> &[Target] {
        &self.survey.targets
    }

    pub fn skipped(&self) -> &[Skipped] {
        &self.survey.skipped
    }

    /// Whether `built` is empty only because Helm was not run.
    pub fn is_unrendered_chart(&self, built: &Built) -> bool {
        built.build.objects.is_empty()
            && self.skipped().iter().any(|skipped| skipped.reason == SkipReason::HelmTemplate)
    }

    pub fn discovery(&self) -> &Arc<Discovery> {
        &self.knowledge.discovery
    }

    pub fn schemas(&self) -> &Schemas {
        &self.discovery().schemas
    }

    pub fn mode_of(&self, target: &Target) -> Mode {
        self.settings.mode.unwrap_or(target.kind.default_mode())
    }

    pub fn request<'a>(&'a self, target: &'a Target, mode: Mode, recipe: &'a Recipe) -> BuildRequest<'a> {
        let (options, discovery) = (&self.settings.tools, self.discovery());
        BuildRequest { target, mode, recipe, options, discovery, documents: &*self.files, programs: &*self.programs }
    }

    /// The request that made `built`.
    pub fn request_of<'a>(&'a self, built: &'a Built) -> BuildRequest<'a> {
        self.request(&built.target, built.mode, &self.recipe)
    }

    /// Builds any target from the same files, as a baseline or for a comparison.
    pub fn build(&self, target: &Target, mode: Mode, recipe: &Recipe) -> Built {
        self.wrap(target, mode, tools::build(&self.request(target, mode, recipe)))
    }

    pub(super) fn wrap(&self, target: &Target, mode: Mode, build: Build) -> Built {
        let (discovery, config) = (self.discovery().clone(), self.config.clone());
        Built {
            target: target.clone(),
            mode,
            build,
            discovery,
            config,
            inventory: OnceLock::new(),
            review: OnceLock::new(),
            misses: OnceLock::new(),
            findings: OnceLock::new(),
        }
    }

    /// What went wrong in reading and building. After an error here, the objects are incomplete.
    pub fn reading_findings(&self) -> Vec<&Finding> {
        self.tidy(self.built.iter().flat_map(|built| &built.build.findings))
    }

    /// What `check` reports: errors first, then by place, each once however many targets share it.
    pub fn findings(&self) -> Vec<&Finding> {
        self.built.par_iter().for_each(|built| _ = built.findings());
        let all = self.built.iter().flat_map(|built| built.build.findings.iter().chain(built.findings()));
        let mut findings = self.tidy(all);
        findings.retain(|finding| !self.config.silence.contains(&finding.code) && !self.is_used_elsewhere(finding));
        findings
    }

    /// A rule of the recipe is unused only if it is so in every target.
    fn is_used_elsewhere(&self, finding: &Finding) -> bool {
        let is_said_by = |built: &Arc<Built>| {
            let mut own = built.build.findings.iter().chain(built.findings());
            own.any(|other| other.span.is_none() && other.message == finding.message)
        };
        matches!(finding.code, Code::UnusedImageRule | Code::UnusedRule)
            && finding.span.is_none()
            && !self.built.iter().all(is_said_by)
    }

    fn tidy<'a>(&'a self, of_targets: impl Iterator<Item = &'a Finding>) -> Vec<&'a Finding> {
        let own = self.config_findings.iter().chain(&self.knowledge.findings).chain(&self.survey.findings);
        let mut seen = FxHashSet::default();
        let mut findings: Vec<_> =
            own.chain(of_targets).filter(|f| seen.insert((f.code, f.span, &f.message, &f.path))).collect();
        findings.retain(|finding| finding.is_error() || !self.config.silence.contains(&finding.code));
        findings
            .sort_by_cached_key(|finding| (finding.severity, finding.span.file.path().as_os_str(), finding.span.start));
        findings
    }

    pub fn text(&self, file: FileId) -> Option<Arc<SourceText>> {
        (file != FileId::NONE).then(|| self.files.text(file.path()).ok()).flatten()
    }

    pub fn position(&self, span: Span) -> Position {
        self.text(span.file).map_or(Position { line: 1, column: 1 }, |text| text.position(span.start as usize))
    }

    /// A path as the window shows it: relative to the workspace.
    pub fn label(&self, path: &Path) -> String {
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

impl Built {
    pub fn inventory(&self) -> &Inventory {
        once(&self.inventory, || Inventory::new(self.build.objects.clone(), &self.discovery))
    }

    pub fn context(&self) -> Context<'_> {
        Context { inventory: self.inventory(), schemas: &self.discovery.schemas, external: &self.config.external }
    }

    fn review(&self) -> &Review {
        once(&self.review, || Review::new(&self.build, self.inventory()))
    }

    /// The fields that a rewrite should have changed and did not, in the order of the objects.
    pub fn misses(&self) -> &[Miss] {
        once::<Vec<_>>(&self.misses, || self.review().all_misses(&self.build, self.inventory()))
    }

    /// Rules that reach nothing, or more than they seem to.
    pub fn remarks(&self) -> Vec<Finding> {
        self.review().remarks(&self.build, self.inventory())
    }

    /// Misses, remarks and what the checks find, apart from the build's own findings.
    pub fn findings(&self) -> &[Finding] {
        once::<Vec<_>>(&self.findings, || {
            let context = self.context();
            let indexes = (0..self.build.objects.len()).into_par_iter();
            let mut findings: Vec<_> =
                indexes.flat_map_iter(|index| check_object(&context, ObjectIndex(index))).collect();
            let remarks = self.remarks();
            tools::drop_symptoms(&mut findings, self.misses(), &remarks);
            findings.extend(self.misses().iter().map(|miss| miss.finding.clone()).chain(remarks));
            findings
        })
    }
}

/// Not `get_or_init`: a rayon thread that waits inside `make` may pick up a job that needs the same cell.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
