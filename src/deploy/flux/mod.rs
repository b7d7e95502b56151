//! Flux Kustomizations as targets.
//!
//! `entries` finds the folders that clusters start from, each of which is an environment. Every Kustomization that a
//! target of an environment deploys is a target of it too, read as its parent has built it. Its source and variables
//! are looked up when it is declared, so its build reads nothing but files.

mod entries;
mod review;
mod source;
#[cfg(test)]
mod tests;
mod variables;

use std::path::PathBuf;
use std::sync::Arc;

pub(super) use review::Applied;
use source::Recognized;
pub(super) use source::git_revision;

use super::declare::DeployTool;
use super::{Build, BuildRequest, Declared, Environment, SourceRule, Spec, Surroundings, Target, TargetKind};
use crate::manifest::Object;
use crate::source::{Code, Finding, Span, normalize_path};
use crate::tools::flux::{self, BOOTSTRAP, Inputs, KUSTOMIZE_GROUP, Kustomization, Variables};
use crate::tools::{Gap, GapCause, Hides};
use crate::yaml::{FieldPath, Node};

const KUSTOMIZATION: (&str, &str) = (KUSTOMIZE_GROUP, "Kustomization");
const RESOURCE_SET: (&str, &str) = ("fluxcd.controlplane.io", "ResourceSet");

/// How many variables a gap names.
const NAMES_SHOWN: usize = 5;

pub(super) const TOOL: DeployTool =
    DeployTool { kinds: &[KUSTOMIZATION, RESOURCE_SET], declared, entries: entries::entries };

#[derive(Debug)]
pub struct FluxSpec {
    pub kustomization: Kustomization,
    pub variables: Variables,
    source: Result<Recognized, Gap>,
    /// The patches of its parent, which gave it entries that are meant for other Kustomizations too.
    parent_patches: Vec<Span>,
}

fn declared(object: &Arc<Object>, parent: &Target, around: &Surroundings<'_>) -> Declared {
    if parent.kind == TargetKind::Flux && object.is(RESOURCE_SET.0, RESOURCE_SET.1) {
        let reason = format!("the objects that ResourceSet `{}` makes were not built", object.name());
        let help = "check what `flux-operator build resourceset` prints";
        let gap = Gap::new(GapCause::Unsupported, object.locate(&FieldPath::ROOT), reason, help);
        return Declared { gaps: vec![gap], ..Declared::default() };
    }
    let (Some(environment), Some(kustomization)) = (&parent.environment, Kustomization::read(object)) else {
        return Declared::default();
    };
    let of_parent = parent.spec_as::<FluxSpec>().map_or(&[][..], |parent| parent.kustomization.list("patches"));
    let mut findings = Vec::new();
    let target = target(kustomization, environment, of_parent, around, &mut findings);
    let about_object = |finding| Finding { subject: Some(object.subject()), ..finding };
    Declared { targets: vec![target], findings: findings.into_iter().map(about_object).collect(), gaps: Vec::new() }
}

/// `environment` is where the Kustomization itself is, with its source and its variables.
fn target(
    kustomization: Kustomization,
    environment: &Environment,
    parent_patches: &[Node],
    around: &Surroundings<'_>,
    findings: &mut Vec<Finding>,
) -> Target {
    let source = source::recognize(&kustomization, Some(environment), around, findings);
    let path = source.as_ref().ok().and_then(|recognized| recognized.source.folder(&kustomization, around.documents));
    let id = format!("flux:{}/{}", kustomization.namespace, kustomization.name);
    let (span, destination) = (kustomization.span, destination(&kustomization, environment));
    let entries = || ["patches", "images"].into_iter().flat_map(|key| kustomization.list(key));
    let gave_an_entry =
        |patch: &Span| entries().any(|entry| patch.file == entry.span.file && patch.touches(entry.span.start as usize));
    let spec = FluxSpec {
        variables: variables::gather(&kustomization, environment, around),
        parent_patches: parent_patches
            .iter()
            .filter_map(|entry| Some(entry.get("patch")?.span))
            .filter(gave_an_entry)
            .collect(),
        source,
        kustomization,
    };
    Target::declared(TargetKind::Flux, id, path.unwrap_or_default(), span, spec).in_environment(Some(destination))
}

/// With `kubeConfig`, the objects land in another cluster.
fn destination(kustomization: &Kustomization, own: &Environment) -> Environment {
    let named = |key| kustomization.spec.dig(&["kubeConfig", key, "name"])?.text();
    match named("secretRef").or_else(|| named("configMapRef")) {
        Some(name) => Environment(format!("{own}/{}/{name}", kustomization.namespace).into()),
        None => own.clone(),
    }
}

impl Spec for FluxSpec {
    fn applier(&self) -> Option<super::Applier> {
        Some(super::Applier::Flux(self.kustomization.spec.clone()))
    }

    fn build(&self, request: &BuildRequest<'_>) -> Build {
        let recognized = match &self.source {
            Ok(recognized) => recognized,
            Err(gap) => return Build { gaps: vec![gap.clone()], ..Build::default() },
        };
        let variables = &self.variables.clone().revealing_secrets(request.options.reveals_secrets);
        let inputs = Inputs { kustomization: &self.kustomization, source: &recognized.source, variables };
        let flux::Outcome { built, substitutions, ignored } = flux::build(inputs, request.kustomize());
        let mut build = Build::from(built);
        if let Some(gap) = recognized.incomplete.as_ref().filter(|_| !build.findings.is_empty()) {
            build.findings.clear();
            build.gaps.push(gap.clone());
        }
        for finding in build.findings.iter_mut().filter(|finding| finding.span == self.kustomization.path_span()) {
            let label = match recognized.rule {
                SourceRule::Fetched => recognized.rule.to_string(),
                rule => format!("this source is the repository: {rule}"),
            };
            *finding = finding.clone().with_related(recognized.span, label);
        }
        // Before the first bootstrap, the controllers that its patches are for are not in the files.
        if self.kustomization.name == BOOTSTRAP
            && !build.objects.iter().any(|object| object.name() == "kustomize-controller")
        {
            let is_for_flux =
                |remark: &Finding| remark.span.file.path().parent().is_some_and(|folder| folder.ends_with(BOOTSTRAP));
            build.trace.remarks.retain(|remark| remark.code != Code::UnusedRule || !is_for_flux(remark));
        }
        build.gaps.extend(self.variable_gaps(substitutions.unknown.iter().map(String::as_str)));
        build.trace.remarks.extend(review::remarks(&self.kustomization, &build.objects, &substitutions, request));
        build.trace.ignored = ignored.into_iter().collect();
        build.trace.flux = Some(Arc::new(Applied::new(substitutions, self)));
        build
    }
}

impl FluxSpec {
    /// Where a relative entry of `components` leads, if that is in the repository and outside the folder that is built.
    pub(super) fn folder_beside(&self, entry: &str) -> Option<PathBuf> {
        let flux::Source::Git(source) = &self.source.as_ref().ok()?.source else { return None };
        let own = self.kustomization.folder(&source.root);
        Some(normalize_path(&own.join(entry)))
            .filter(|folder| folder.starts_with(&source.root) && !folder.starts_with(own))
    }

    /// One for each source that we cannot see into.
    fn variable_gaps<'a>(&self, unknown: impl Iterator<Item = &'a str>) -> Vec<Gap> {
        let mut by_source = indexmap::IndexMap::<_, Vec<_>>::new();
        for name in unknown {
            if let Some(source) = self.variables.unseen_source(name) {
                by_source.entry((source.span, &source.label)).or_default().push(name);
            }
        }
        let gap = |((span, label), names): ((Span, _), Vec<&str>)| {
            let mut shown =
                names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
            if names.len() > NAMES_SHOWN {
                shown += &format!(" and {} more", names.len() - NAMES_SHOWN);
            }
            let reason = match self.variables.get(names[0]).filter(|variable| variable.source.span == span) {
                Some(_) => format!("{label} sets {shown}, and its values are encrypted or not in these files"),
                None => format!("{label} is not in these files, and may set {shown}"),
            };
            let help = "give the values, or stand-ins, under `environments.NAME.variables` in .kubeloupe.yaml";
            Gap::new(GapCause::UnknownValue, span, reason, help).hiding(Hides::Values)
        };
        by_source.into_iter().map(gap).collect()
    }
}
