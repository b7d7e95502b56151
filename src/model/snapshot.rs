//! Everything that is known at one moment. Commands and the window only present it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::knowledge::Knowledge;
use super::{Built, Config, Settings};
use crate::deploy::{self, Build, BuildRequest, Mode, Target};
use crate::discover::Discovery;
use crate::host::survey::Survey;
use crate::host::{Files, SkipReason, Skipped};
use crate::manifest::Object;
use crate::rewrite::Recipe;
use crate::schema::Schemas;
use crate::source::{Code, FileId, Finding, Position, SourceText, Sources, Span};
use crate::tools::Programs;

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
    pub survey: Arc<Survey>,
    pub knowledge: Arc<Knowledge>,
    pub programs: Arc<dyn Programs + Send>,
    pub config_findings: Vec<Finding>,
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
        let kube_version = self.settings.kube_version.or(self.config.kube_version);
        BuildRequest {
            target,
            mode,
            recipe,
            options,
            discovery,
            kube_version,
            documents: &*self.files,
            programs: &*self.programs,
        }
    }

    /// The request that made `built`.
    pub fn request_of<'a>(&'a self, built: &'a Built) -> BuildRequest<'a> {
        self.request(&built.target, built.mode, &self.recipe)
    }

    /// Builds any target from the same files, as a baseline or for a comparison.
    pub fn build(&self, target: &Target, mode: Mode, recipe: &Recipe) -> Built {
        self.wrap(target, mode, deploy::build(&self.request(target, mode, recipe)))
    }

    /// A quick stand-in for the snapshot that `recipe` will give, with only some objects of `whole`'s target.
    ///
    /// `part` comes from a build without a recipe.
    pub fn glimpse(&self, whole: &Built, part: Vec<Arc<Object>>, recipe: &Recipe) -> Option<Self> {
        let request = self.request(&whole.target, whole.mode, recipe);
        let build = deploy::build_part(part, &request).filter(|build| build.findings.is_empty())?;
        let built = vec![Arc::new(self.wrap(&whole.target, whole.mode, build))];
        Some(Self { recipe: recipe.clone(), built, ..self.clone() })
    }

    pub fn wrap(&self, target: &Target, mode: Mode, build: Build) -> Built {
        Built::new(target.clone(), mode, build, self.discovery().clone(), self.config.clone())
    }

    /// What went wrong in reading and building. After an error here, the objects are incomplete.
    pub fn reading_findings(&self) -> Vec<&Finding> {
        let own = self.config_findings.iter().chain(&self.knowledge.findings).chain(&self.survey.findings);
        let all = own.chain(self.built.iter().flat_map(|built| &built.build.findings));
        tidy(all.filter(|finding| finding.is_error() || !self.config.silence.contains(&finding.code)).collect())
    }

    /// Works out the findings of all targets now, side by side.
    pub fn judge(&self) {
        self.built.par_iter().for_each(|built| _ = built.findings());
    }

    /// What `check` reports: errors first, then by place, each once however many targets share it.
    pub fn findings(&self) -> Vec<Arc<Finding>> {
        self.judge();
        let of_reading = self.reading_findings().into_iter().cloned().map(Arc::new);
        let all = of_reading.chain(self.built.iter().flat_map(|built| built.findings()).cloned());
        let is_wanted =
            |finding: &Finding| !self.config.silence.contains(&finding.code) && !self.is_used_elsewhere(finding);
        self.masker().findings(tidy(all.filter(|finding| is_wanted(finding)).collect()))
    }

    /// A rule of the recipe, or of a shared component, is unused only if it is so in every target.
    fn is_used_elsewhere(&self, finding: &Finding) -> bool {
        let is_said_by = |built: &Arc<Built>| {
            let mut own = built.build.findings.iter().chain(built.findings().iter().map(Arc::as_ref));
            own.any(|other| other.span.is_none() && other.message == finding.message)
        };
        matches!(finding.code, Code::UnusedImageRule | Code::UnusedRule)
            && self.built.len() > 1
            && match finding.span.is_none() {
                true => !self.built.iter().all(is_said_by),
                false => self.built.iter().any(|built| built.build.has_use_for(finding.span)),
            }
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

/// Errors first, then by place, and each once.
fn tidy<F: Deref<Target = Finding> + Clone>(mut findings: Vec<F>) -> Vec<F> {
    findings.sort_by_cached_key(|finding| (finding.severity, finding.span.file.path().as_os_str(), finding.span.start));
    let mut distinct = Vec::with_capacity(findings.len());
    for at_one_place in findings.chunk_by(|a, b| (a.span.file, a.span.start) == (b.span.file, b.span.start)) {
        let mut seen = FxHashSet::default();
        let firsts = at_one_place
            .iter()
            .filter(|&f| at_one_place.len() == 1 || seen.insert((f.code, f.span, &f.message, &f.path)));
        distinct.extend(firsts.cloned());
    }
    distinct
}
