//! A target in memory, for tests.

use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::discover::{Discovery, Inventory};
use crate::rewrite::Recipe;
use crate::source::{FileUpdate, MemorySources, SourceText, Sources};
use crate::tools::{Invocation, ProgramError, Programs};
use crate::yaml::fixture::path;

pub struct Fixture {
    text: String,
    documents: MemorySources,
    target: Target,
    discovery: Discovery,
    recipe: Recipe,
    kustomize_cache: crate::tools::kustomize::Cache,
    pub mode: Mode,
    pub options: ToolOptions,
}

struct NoPrograms;

impl Programs for NoPrograms {
    fn run(&self, _: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        Err(ProgramError::NotAllowed)
    }
}

impl Fixture {
    /// The first file of `text` says what the target is. For plain files it is those in `/`.
    pub fn new(text: &str, flags: &str) -> Self {
        let documents = MemorySources::new(text);
        let first = Path::new(text.split("#- ").nth(1).unwrap().lines().next().unwrap());
        let (kind, path, files) = match first.file_name().unwrap().to_str().unwrap() {
            "kustomization.yaml" => (TargetKind::Kustomize, first.parent().unwrap(), Vec::new()),
            "Chart.yaml" => (TargetKind::Helm, first.parent().unwrap(), Vec::new()),
            "skaffold.yaml" => (TargetKind::Skaffold, first, Vec::new()),
            _ => (TargetKind::Files, Path::new("/"), documents.entries(Path::new("/"))),
        };
        let target = Target { files: files.into(), ..Target::found(kind, path, Path::new("/")) };
        let (recipe, mode) = (Recipe::of_flags(flags), kind.default_mode());
        Self {
            text: text.into(),
            documents,
            target,
            discovery: Discovery::default(),
            recipe,
            mode,
            options: ToolOptions::default(),
            kustomize_cache: Default::default(),
        }
    }

    pub fn in_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// The same target with these files changed or added, and no recipe.
    pub fn after(&self, updates: &[FileUpdate]) -> Self {
        let files =
            updates.iter().map(|update| format!("\n#- {}\n{}", update.file().path().display(), update.after.text));
        Self::new(&files.fold(self.text.clone(), |text, file| text + &file), "")
    }

    pub fn request(&self) -> BuildRequest<'_> {
        let Self { target, mode, recipe, options, discovery, documents, .. } = self;
        BuildRequest {
            target,
            mode: *mode,
            recipe,
            options,
            discovery,
            kube_version: None,
            documents,
            programs: &NoPrograms,
            kustomize_cache: &self.kustomize_cache,
        }
    }

    pub fn build(&self) -> Build {
        build(&self.request())
    }

    /// The text at `at` in each object that has it.
    pub fn values(&self, at: &str) -> Vec<String> {
        let build = self.build();
        assert!(!build.findings.iter().any(|finding| finding.is_error()), "{:?}", build.findings);
        let found = build.objects.iter().flat_map(|object| object.root().select(&path(at)));
        found.map(|(_, node)| node.text().unwrap().to_owned()).collect()
    }

    pub fn misses(&self) -> Vec<Arc<Miss>> {
        let build = self.build();
        let inventory = Inventory::new(build.objects.clone(), &self.discovery);
        MissFinder::new(&inventory).all_misses(&build, &inventory)
    }

    /// Every finding, as `severity code: message (help)`.
    pub fn report(&self) -> Vec<String> {
        let build = self.build();
        let inventory = Inventory::new(build.objects.clone(), &self.discovery);
        let remarks = MissFinder::new(&inventory).remarks(&build, &super::Usage::new(&build, &inventory));
        let findings = build
            .findings
            .into_iter()
            .chain(build.gaps.iter().map(|gap| gap.finding()))
            .chain(self.misses().into_iter().map(|miss| miss.finding.as_ref().clone()))
            .chain(remarks);
        findings
            .map(|found| {
                format!("{} {}: {} ({})", found.severity, found.code, found.message, found.help.unwrap_or_default())
            })
            .collect()
    }

    /// Asserts that there is one finding for each of `expected`, holding each of its parts between `…`.
    #[track_caller]
    pub fn assert_reports(&self, expected: &[&str]) {
        let report = self.report();
        let fits = |(line, wanted): (&String, &&str)| wanted.split('…').all(|part| line.contains(part));
        assert!(report.len() == expected.len() && report.iter().zip(expected).all(fits), "{report:#?}");
    }
}

/// A Pod with one container.
pub fn pod(name: &str, image: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {{containers: [{{name: a, image: '{image}'}}]}}}}\n"
    )
}

/// An object of a kind that no tool knows.
pub fn farm(spec: &str) -> String {
    format!("---\n{{apiVersion: ci.test/v1, kind: Farm, metadata: {{name: farm}}, spec: {{{spec}}}}}\n")
}
