//! Sorts the files of a workspace into targets, and says why the rest are skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Files;
use super::walk::{Listing, file_name, has_extension};
use crate::deploy::{Target, TargetKind};
use crate::manifest::read_objects;
use crate::model::Settings;
use crate::source::{Code, EntryKind, FileId, Finding, Sources, Span, count};
use crate::tools::kustomize;
use crate::tools::skaffold_inputs;
use crate::yaml::{Dialect, Documents};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    NoManifest,
    HelmTemplate,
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

#[derive(Debug, Default, PartialEq)]
pub struct Survey {
    pub targets: Vec<Target>,
    pub skipped: Vec<Skipped>,
    pub findings: Vec<Finding>,
    /// Those that were searched, in which a new file would matter.
    pub folders: Vec<PathBuf>,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoManifest => "not a Kubernetes manifest",
            Self::HelmTemplate => "a Helm template",
            Self::Unlisted => "no kustomization lists it",
            Self::UnusedComponent => "a component that no kustomization uses",
            Self::BesideKustomization => "the folder means its kustomization; name this file to open it",
            Self::NotAFile => "not a regular file",
            Self::BadLink => "a link that loops or leads nowhere",
            Self::SameFile => "the same file as another",
        })
    }
}

pub fn survey(settings: &Settings, root: &Path, files: &Files) -> Survey {
    let mut surveyor = Surveyor { settings, root, files, survey: Survey::default(), used: FxHashSet::default() };
    let mut listing = Listing::default();
    let mut named = Vec::new();
    let exact_targets: Vec<_> = settings.paths.par_iter().map(|path| surveyor.exact_target(path)).collect();
    for (path, exact_target) in settings.paths.iter().zip(exact_targets) {
        match (exact_target, files.kind(path)) {
            (Some((kind, path)), _) => surveyor.add_target(kind, &path),
            (None, Some(EntryKind::Folder)) => listing.add_folder(path, &files.progress),
            (None, _) => named.push((listing.files.len(), path.clone())),
        }
    }
    let Listing { files: mut found, folders, skipped, findings, has_links } = listing;
    surveyor.survey = Survey { targets: surveyor.survey.targets, skipped, findings, folders };
    surveyor.skip_configs_beside_kustomizations();
    let mut owners = surveyor.find_kustomizations(&found);
    surveyor.find_skaffold_configs(&found);
    owners.extend(surveyor.find_charts(&found));
    for (position, path) in named.iter().rev() {
        found.insert(*position, path.clone());
    }
    let named: FxHashSet<_> = named.into_iter().map(|(_, path)| path).collect();
    let loose = surveyor.loose_files(found, &named, &owners, has_links || settings.paths.len() > 1);
    surveyor.report_templates();

    let mut survey = surveyor.survey;
    if !loose.is_empty() || survey.targets.is_empty() {
        survey.targets.push(Target { files: loose.into(), ..Target::found(TargetKind::Files, root, root) });
    }
    survey.skipped.sort();
    survey
}

/// Folders whose files belong to a tool.
type Owners = BTreeMap<PathBuf, TargetKind>;

struct Surveyor<'a> {
    settings: &'a Settings,
    root: &'a Path,
    files: &'a Files,
    survey: Survey,
    /// The real paths of what kustomizations and Skaffold configs read.
    used: FxHashSet<PathBuf>,
}

impl Surveyor<'_> {
    fn exact_target(&self, path: &Path) -> Option<(TargetKind, PathBuf)> {
        path.is_absolute().then_some(())?;
        let folder = if self.files.kind(path) == Some(EntryKind::Folder) { path } else { path.parent()? };
        let kustomization = kustomize::file_in(folder, self.files).filter(|file| folder == path || file == path);
        if kustomization.is_some_and(|file| !is_flux_object(&file, self.files)) {
            Some((TargetKind::Kustomize, folder.to_owned()))
        } else if self.settings.allow_exec && (folder == path || path.ends_with("Chart.yaml")) && self.is_chart(folder)
        {
            Some((TargetKind::Helm, folder.to_owned()))
        } else {
            (folder != path && is_skaffold_config(path, self.files)).then(|| (TargetKind::Skaffold, path.to_owned()))
        }
    }

    fn add_target(&mut self, kind: TargetKind, path: &Path) {
        let target = Target::found(kind, path, self.root);
        if !self.survey.targets.contains(&target) {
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
                && is_skaffold_config(&config, self.files)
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
                && !is_flux_object(path, self.files)
        };
        let all: BTreeMap<&Path, &PathBuf> =
            found.iter().filter(is_one).filter_map(|file| Some((file.parent()?, file))).collect();
        let inputs: BTreeMap<&Path, Vec<PathBuf>> =
            all.keys().map(|&folder| (folder, kustomize::references(folder, self.files))).collect();
        self.used = inputs.par_iter().flat_map(|(_, inputs)| inputs).map(|path| self.files.real_path(path)).collect();
        for (&folder, &file) in &all {
            // In a cycle every member is included, yet one must be built for the cycle to be reported.
            if !self.used.contains(&self.files.real_path(folder)) || includes_itself(folder, &inputs) {
                match is_component(file, self.files) {
                    true => self.skip(file.clone(), SkipReason::UnusedComponent),
                    false => self.add_target(TargetKind::Kustomize, folder),
                }
            }
            self.used.insert(self.files.real_path(file));
        }
        all.into_keys().map(|folder| (folder.to_owned(), TargetKind::Kustomize)).collect()
    }

    fn find_skaffold_configs(&mut self, found: &[PathBuf]) {
        let configs =
            found.iter().filter(|path| file_name(path).contains("skaffold") && is_skaffold_config(path, self.files));
        let inputs: BTreeMap<_, _> = configs.map(|config| (config, skaffold_inputs(config, self.files))).collect();
        for (&config, own) in &inputs {
            // A required config is deployed as part of the one that requires it.
            if !inputs.iter().any(|(other, theirs)| theirs.contains(config) && !own.contains(other)) {
                self.add_target(TargetKind::Skaffold, config);
            }
            self.used.extend(own.iter().chain([config]).map(|path| self.files.real_path(path)));
        }
    }

    fn find_charts(&mut self, found: &[PathBuf]) -> Owners {
        let files = found.iter().filter(|path| self.settings.allow_exec && path.ends_with("Chart.yaml"));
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
        let reason_to_skip = |path: &PathBuf| {
            if self.chart_of_template(path).is_some() {
                Some(SkipReason::HelmTemplate)
            } else if !owners.is_empty() && !named.contains(path) && owner(path).is_some() {
                Some(SkipReason::Unlisted)
            } else {
                let is_other_json = !named.contains(path) && is_other_json(path, self.files);
                (is_other_json || !may_hold_manifests(path, self.files)).then_some(SkipReason::NoManifest)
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

    fn report_templates(&mut self) {
        let mut templates_by_chart: BTreeMap<PathBuf, usize> = BTreeMap::new();
        for skipped in self.survey.skipped.iter().filter(|skipped| skipped.reason == SkipReason::HelmTemplate) {
            if let Some(chart) = self.chart_of_template(&skipped.path) {
                *templates_by_chart.entry(chart.join("Chart.yaml")).or_default() += 1;
            }
        }
        self.survey.findings.extend(templates_by_chart.into_iter().map(|(chart, templates)| {
            let message = format!("skipped {} of this Helm chart", count(templates, "template"));
            Finding::new(Code::TemplateSkipped, Span::start_of(FileId::of(&chart)), message)
                .with_help("render it with --allow-exec, or pipe it in: helm template CHART | kubeloupe check -")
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

/// By its text, so that a half-typed file stays what it was.
fn has_line(path: &Path, files: &Files, key: &str, value_start: &str) -> bool {
    let matches = |line: &str| {
        line.strip_prefix(key).is_some_and(|value| value.trim_start_matches([' ', '"', '\'']).starts_with(value_start))
    };
    files.text(path).is_ok_and(|source| source.text.contains(value_start) && source.text.lines().any(matches))
}

fn is_skaffold_config(path: &Path, files: &Files) -> bool {
    has_line(path, files, "apiVersion:", "skaffold/")
}

fn is_component(path: &Path, files: &Files) -> bool {
    has_line(path, files, "kind:", "Component")
}

/// Flux has an ordinary kind of the same name, and people save it under the same file name.
fn is_flux_object(path: &Path, files: &Files) -> bool {
    has_line(path, files, "apiVersion:", "kustomize.toolkit.fluxcd.io/")
}

/// Folders are full of JSON with comments, and of large JSON, that was never meant for a cluster.
fn is_other_json(path: &Path, files: &Files) -> bool {
    has_extension(path, &["json"]) && files.text(path).is_ok_and(|json| !json.text.contains("apiVersion"))
}

/// True as well for a file that is empty or cannot be read, so that its fault is reported.
pub fn may_hold_manifests(path: &Path, files: &Files) -> bool {
    files.parsed(path, Dialect::Kubectl).map_or(true, |parsed| {
        let contents = read_objects(&parsed);
        parsed.is_broken()
            || !contents.objects.is_empty()
            || !contents.findings.is_empty()
            || contents.other_documents == 0
    })
}
