//! Sorts the files of a workspace into targets, and says why the rest are skipped.
//!
//! Kustomizations, Skaffold configs and charts each become a target, and the files that none of them uses become one
//! target of loose files. Every question about a file's content is recorded, so that a [`Survey`] is kept across edits
//! that change no answer.

mod listing;
mod questions;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::listing::{Listing, file_name, has_extension};
use self::questions::{Answers, Question};
use super::{FileStore, Settings};
use crate::deploy::{Target, TargetId, TargetKind};
use crate::source::{Code, EntryKind, FileId, Finding, Revision, Span, count};
use crate::tools::kustomize;
use crate::yaml::Documents;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    NoManifest,
    HelmTemplate,
    JinjaTemplate,
    ChartFile,
    IgnoredByFlux,
    Unlisted,
    UnusedComponent,
    BesideKustomization,
    NotAFile,
    BadLink,
    SameFile,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: SkipReason,
}

#[derive(Debug, Default)]
pub struct Survey {
    pub targets: Vec<Target>,
    pub skipped: Vec<Skipped>,
    pub findings: Vec<Finding>,
    /// What the search of the opened folders gave.
    pub listing: Listing,
    searched: Vec<PathBuf>,
    answers: Answers,
}

impl SkipReason {
    /// A CRD in such a file gives a schema, though nothing deploys it.
    pub(super) fn may_hide_crds(self) -> bool {
        matches!(self, Self::Unlisted | Self::IgnoredByFlux)
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoManifest => "not a Kubernetes manifest",
            Self::HelmTemplate => "a Helm template",
            Self::ChartFile => "in a chart's folder, and not a manifest that can be read",
            Self::JinjaTemplate => "a Jinja template",
            Self::IgnoredByFlux => "a `.sourceignore` or the source's `spec.ignore` keeps it from Flux",
            Self::Unlisted => "no kustomization lists it",
            Self::UnusedComponent => "a component that no kustomization uses",
            Self::BesideKustomization => "the folder means its kustomization; name this file to open it",
            Self::NotAFile => "not a regular file",
            Self::BadLink => "a link that loops or leads nowhere",
            Self::SameFile => "the same file as another",
        })
    }
}

impl Survey {
    pub fn new(settings: &Settings, root: &Path, ignored: &Gitignore, files: &dyn FileStore) -> Self {
        let (survey, used, listed) = Default::default();
        let mut surveyor = Surveyor { settings, root, files, survey, used, listed };
        let mut listing = Listing::default();
        let mut named = Vec::new();
        let exact_targets: Vec<_> = settings.paths.par_iter().map(|path| surveyor.exact_target(path)).collect();
        for (path, exact_target) in settings.paths.iter().zip(exact_targets) {
            match (exact_target, files.kind(path)) {
                (Some((kind, path)), _) => surveyor.add_target(kind, &path),
                (None, Some(EntryKind::Folder)) => {
                    files.search(path, ignored, &mut listing);
                    surveyor.survey.searched.push(path.clone());
                }
                (None, _) => named.push((listing.files.len(), path.clone())),
            }
        }
        let mut found = listing.files.clone();
        (surveyor.survey.skipped, surveyor.survey.findings) = (listing.skipped.clone(), listing.findings.clone());
        surveyor.skip_configs_beside_kustomizations();
        let mut owners = surveyor.find_kustomizations(&found);
        surveyor.find_skaffold_configs(&found);
        owners.extend(surveyor.find_charts(&found).into_iter().filter(|_| settings.allow_exec));
        for (position, path) in named.iter().rev() {
            found.insert(*position, path.clone());
        }
        let named: FxHashSet<_> = named.into_iter().map(|(_, path)| path).collect();
        let loose = surveyor.loose_files(found, &named, &owners, listing.has_links || settings.paths.len() > 1);
        surveyor.report_templates();

        let mut survey = Self { listing, ..surveyor.survey };
        if !loose.is_empty() || survey.targets.is_empty() {
            survey.targets.push(Target { files: loose.into(), ..Target::found(TargetKind::Files, root, root) });
        }
        survey.skipped.sort();
        survey
    }

    /// Whether it would come out the same, given that only texts have changed since it was known to hold.
    pub fn holds_since(&self, revision: Revision, documents: &dyn Documents) -> bool {
        documents.revision() == Some(revision)
            || documents.changed_since(revision).is_some_and(|changed| self.answers.hold_after(&changed, documents))
    }

    /// Whether a new search would find the same files.
    pub fn has_current_listing(&self, ignored: &Gitignore, files: &dyn FileStore) -> bool {
        let mut listing = Listing::default();
        for folder in &self.searched {
            files.search(folder, ignored, &mut listing);
        }
        listing == self.listing
    }
}

/// Folders whose files belong to a tool.
type Owners = BTreeMap<PathBuf, TargetKind>;

struct Surveyor<'a> {
    settings: &'a Settings,
    root: &'a Path,
    files: &'a dyn FileStore,
    survey: Survey,
    /// The real paths of what kustomizations and Skaffold configs read.
    used: FxHashSet<PathBuf>,
    listed: FxHashSet<(TargetId, TargetKind)>,
}

impl Surveyor<'_> {
    fn is(&self, question: Question, path: &Path) -> bool {
        self.survey.answers.ask(question, path, self.files).is_yes()
    }

    fn paths(&self, question: Question, path: &Path) -> Vec<PathBuf> {
        self.survey.answers.ask(question, path, self.files).into_paths()
    }

    fn exact_target(&self, path: &Path) -> Option<(TargetKind, PathBuf)> {
        if !path.is_absolute() {
            return None;
        }
        let folder = if self.files.kind(path) == Some(EntryKind::Folder) { path } else { path.parent()? };
        let kustomization = kustomize::file_in(folder, self.files).filter(|file| folder == path || file == path);
        if kustomization.is_some_and(|file| !self.is(Question::IsFluxObject, &file)) {
            Some((TargetKind::Kustomize, folder.to_owned()))
        } else if (self.settings.allow_exec && folder == path || path.ends_with("Chart.yaml")) && self.is_chart(folder)
        {
            Some((TargetKind::Helm, folder.to_owned()))
        } else {
            (folder != path && self.is(Question::IsSkaffoldConfig, path))
                .then(|| (TargetKind::Skaffold, path.to_owned()))
        }
    }

    fn add_target(&mut self, kind: TargetKind, path: &Path) {
        let target = Target::found(kind, path, self.root);
        if self.listed.insert((target.id.clone(), kind)) {
            self.survey.targets.push(target);
        }
    }

    fn skip(&mut self, path: PathBuf, reason: SkipReason) {
        self.survey.skipped.push(Skipped { path, reason });
    }

    fn skip_configs_beside_kustomizations(&mut self) {
        let paths = &self.settings.paths;
        for config in paths.iter().map(|folder| folder.join("skaffold.yaml")) {
            let is_beside = |target: &Target| Some(&*target.path) == config.parent();
            if self.survey.targets.iter().any(is_beside)
                && !paths.contains(&config)
                && self.is(Question::IsSkaffoldConfig, &config)
            {
                self.skip(config, SkipReason::BesideKustomization);
            }
        }
    }

    fn is_chart(&self, folder: &Path) -> bool {
        self.files.kind(&folder.join("Chart.yaml")) == Some(EntryKind::File)
    }

    fn find_kustomizations(&mut self, found: &[PathBuf]) -> Owners {
        let is_one = |path: &&PathBuf| {
            file_name(path).get(1..13) == Some("ustomization")
                && path.parent().and_then(|folder| kustomize::file_in(folder, self.files)).as_ref() == Some(path)
                && self.chart_of_template(path).is_none()
                && !self.is(Question::IsFluxObject, path)
        };
        let all: BTreeMap<&Path, &PathBuf> =
            found.iter().filter(is_one).filter_map(|file| Some((file.parent()?, file))).collect();
        let inputs: BTreeMap<&Path, Vec<PathBuf>> =
            all.par_iter().map(|(&folder, _)| (folder, self.paths(Question::KustomizeInputs, folder))).collect();
        self.used = inputs.par_iter().flat_map(|(_, inputs)| inputs).map(|path| self.files.real_path(path)).collect();
        for (&folder, &file) in &all {
            // In a cycle every member is included, yet one must be built for the cycle to be reported.
            if !self.used.contains(&self.files.real_path(folder)) || includes_itself(folder, &inputs) {
                match self.is(Question::IsComponent, file) {
                    true => self.skip(file.clone(), SkipReason::UnusedComponent),
                    false => self.add_target(TargetKind::Kustomize, folder),
                }
            }
            self.used.insert(self.files.real_path(file));
        }
        all.into_keys().map(|folder| (folder.to_owned(), TargetKind::Kustomize)).collect()
    }

    fn find_skaffold_configs(&mut self, found: &[PathBuf]) {
        let configs = found
            .iter()
            .filter(|path| file_name(path).contains("skaffold") && self.is(Question::IsSkaffoldConfig, path));
        let inputs: BTreeMap<_, _> =
            configs.map(|config| (config, self.paths(Question::SkaffoldInputs, config))).collect();
        for (&config, own) in &inputs {
            // A required config is deployed as part of the one that requires it.
            if !inputs.iter().any(|(other, theirs)| theirs.contains(config) && !own.contains(other)) {
                self.add_target(TargetKind::Skaffold, config);
            }
            self.used.extend(own.iter().chain([config]).map(|path| self.files.real_path(path)));
        }
    }

    fn find_charts(&mut self, found: &[PathBuf]) -> Owners {
        let files = found.iter().filter(|path| path.ends_with("Chart.yaml"));
        let charts: BTreeSet<_> = files.filter_map(|path| path.parent()).collect();
        let outermost = charts.iter().filter(|chart| !chart.ancestors().skip(1).any(|parent| charts.contains(parent)));
        outermost
            .inspect(|chart| self.add_target(TargetKind::Helm, chart))
            .map(|&chart| (chart.to_owned(), TargetKind::Helm))
            .collect()
    }

    fn chart_of_template<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let templates = path.ancestors().filter(|folder| folder.ends_with("templates"));
        templates.filter_map(Path::parent).find(|chart| self.is_chart(chart))
    }

    fn loose_files(
        &mut self,
        mut found: Vec<PathBuf>,
        named: &FxHashSet<PathBuf>,
        owners: &Owners,
        may_repeat: bool,
    ) -> Vec<PathBuf> {
        let owner = |path: &Path| path.ancestors().find_map(|folder| owners.get(folder)).copied();
        if !self.used.is_empty() || !owners.is_empty() {
            let is_used =
                |path: &Path| self.used.contains(&self.files.real_path(path)) || owner(path) == Some(TargetKind::Helm);
            found.retain(|path| named.contains(path) || !is_used(path));
        }
        let charts = self.charts();
        let reason_to_skip = |path: &PathBuf| {
            if self.chart_of_template(path).is_some() {
                Some(SkipReason::HelmTemplate)
            } else if !owners.is_empty() && !named.contains(path) && owner(path).is_some() {
                Some(SkipReason::Unlisted)
            } else if named.contains(path) {
                (!self.is(Question::MayHoldManifests, path)).then_some(SkipReason::NoManifest)
            } else if has_extension(path, &["json"]) && self.is(Question::LacksApiVersion, path)
                || !self.is(Question::MayHoldManifests, path)
            {
                Some(SkipReason::NoManifest)
            } else if self.is(Question::IsJinjaTemplate, path) {
                Some(SkipReason::JinjaTemplate)
            } else {
                let is_in_chart = path.ancestors().any(|folder| charts.contains(folder));
                (is_in_chart && self.is(Question::HasErrors, path)).then_some(SkipReason::ChartFile)
            }
        };
        let reasons: Vec<_> = found.par_iter().map(reason_to_skip).collect();
        let mut seen = FxHashSet::default();
        let mut loose = Vec::new();
        for (path, reason) in found.into_iter().zip(reasons) {
            match reason {
                Some(reason) => self.skip(path, reason),
                None if may_repeat && !seen.insert(self.files.real_path(&path)) => {
                    self.skip(path, SkipReason::SameFile)
                }
                None => loose.push(path),
            }
        }
        loose
    }

    fn charts(&self) -> FxHashSet<PathBuf> {
        self.survey.targets.iter().filter(|it| it.kind == TargetKind::Helm).map(|it| it.path.clone()).collect()
    }

    /// For templates that were opened without their chart. A chart that is a target reports its own gap.
    fn report_templates(&mut self) {
        let charts = self.charts();
        let mut templates_by_chart: BTreeMap<PathBuf, usize> = BTreeMap::new();
        for skipped in self.survey.skipped.iter().filter(|skipped| skipped.reason == SkipReason::HelmTemplate) {
            let is_unlisted = |chart: &&Path| !chart.ancestors().any(|folder| charts.contains(folder));
            if let Some(chart) = self.chart_of_template(&skipped.path).filter(is_unlisted) {
                *templates_by_chart.entry(chart.join("Chart.yaml")).or_default() += 1;
            }
        }
        self.survey.findings.extend(templates_by_chart.into_iter().map(|(chart, templates)| {
            let message = format!("skipped {} of this Helm chart", count(templates, "template"));
            Finding::new(Code::TemplateSkipped, Span::start_of(FileId::of(&chart)), message).with_help(
                "open the chart's folder with --allow-exec, or pipe it in: helm template CHART | kubeloupe check -",
            )
        }));
    }
}

fn includes_itself(folder: &Path, inputs: &BTreeMap<&Path, Vec<PathBuf>>) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = vec![folder];
    while let Some(next) = pending.pop() {
        let direct = inputs.get(next).into_iter().flatten().map(PathBuf::as_path);
        pending.extend(direct.filter(|input| inputs.contains_key(input) && reached.insert(*input)));
    }
    reached.contains(folder)
}
