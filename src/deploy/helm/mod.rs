//! Helm releases as targets: bare charts, Flux's HelmReleases, Skaffold's releases and those of the configuration.
//!
//! Each becomes a [`Release`], which [`build_release`] renders for the target's cluster.

mod configured;
mod flux;
mod install;
mod skaffold;
#[cfg(test)]
mod tests;
mod write;

use std::path::PathBuf;

use smol_str::{SmolStr, ToSmolStr};

pub(super) use self::skaffold::build_skaffold_release;
pub(super) use self::write::write_recipe_to_values;
use super::declare::DeployTool;
use super::{Build, BuildRequest};
use crate::discover::Site;
use crate::manifest::Object;
use crate::rewrite::Rule;
use crate::schema::Provenance;
use crate::source::{FileId, Span};
use crate::tools::helm::{self, ChartSource, Origin, OwnValues, Parameter, Release, Values};

pub(super) const TOOL: DeployTool =
    DeployTool { kinds: &[flux::HELM_RELEASE], declared: flux::declared, entries: configured::entries };

/// What the user would pass to Helm, besides values files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HelmOptions {
    pub parameters: Vec<Parameter>,
    pub release: Option<SmolStr>,
    pub api_versions: Vec<SmolStr>,
    /// Whether Helm runs even if the cache holds its output.
    pub is_fresh: bool,
}

/// A chart that was found among the files, as `helm template` prints it.
pub(super) fn build_chart(request: &BuildRequest<'_>) -> Build {
    let chart = &request.target.path;
    let namespace = request.recipe.rules.iter().rev().find_map(|rule| match rule {
        Rule::Namespace(namespace) => Some(namespace.clone()),
        _ => None,
    });
    let release = Release {
        label: namespace.clone().unwrap_or_default(),
        namespace,
        ..Release::new(ChartSource::Local(chart.clone()), Span::start_of(FileId::of(&chart.join("Chart.yaml"))))
    };
    let mut build = build_release(&with_command_line(release, request), request);
    install::check(&mut build, request);
    build
}

fn with_command_line(mut release: Release, request: &BuildRequest<'_>) -> Release {
    let options = request.options;
    add_values_files(&mut release, options.values_files.iter().map(|path| (path.clone(), Span::NONE)));
    release.parameters.extend(options.helm.parameters.iter().cloned());
    release.name = options.helm.release.clone().or(release.name);
    release
}

/// New keys go into the last of them.
fn add_values_files(release: &mut Release, files: impl IntoIterator<Item = (PathBuf, Span)>) {
    for (path, span) in files {
        release.own_values = Some(OwnValues::file(&path));
        release.values.push(Values::File { path, span, is_optional: false });
    }
}

/// Renders for the target's cluster, unless the release names its own version and APIs. No namespace is filled in.
pub(super) fn build_release(release: &Release, request: &BuildRequest<'_>) -> Build {
    let mut build = render(release, request);
    let is_inline = |values: &Values| matches!(values, Values::Tree(_));
    // Those images are sites of the declaring object already.
    if matches!(release.chart, ChartSource::Remote(_)) && release.values.iter().all(is_inline) {
        build.charts.unrendered_values.clear();
    }
    build
}

fn render(release: &Release, request: &BuildRequest<'_>) -> Build {
    let mut release = release.clone();
    release.kube_version = release.kube_version.or(request.kube_version.map(|version| version.to_smolstr()));
    if release.api_versions.is_empty() {
        let schemas = &request.discovery.schemas;
        // The CRDs that discovery knows differ from one build to the next, and may be another environment's.
        let served = schemas.served(request.kube_version.unwrap_or(schemas.oldest_release())).into_iter();
        let built_in = served.filter(|(_, from)| !matches!(from, Provenance::Crd(_))).map(|(kind, _)| kind);
        release.cluster_kinds = Some(built_in.chain(request.target.custom_kinds.iter().cloned()).collect());
        if !request.target.custom_kinds.is_empty() {
            release.label = format!("{} with CRDs", release.label).trim_start().into();
        }
    }
    release.api_versions.extend(request.options.helm.api_versions.iter().cloned());
    let rendering = helm::render(&release, request.documents, request.programs);
    let mut build = Build::default();
    build.charts.add(&release, &rendering);
    (build.trace.in_lists, build.trace.remarks) = (rendering.in_lists, rendering.remarks);
    Build { objects: rendering.objects, findings: rendering.findings, gaps: rendering.gaps, ..build }
}

impl Build {
    /// The values key, `appVersion` or template text behind an image as a chart printed it.
    ///
    /// The first call for a chart runs Helm once more.
    pub fn chart_origin(&self, object: &Object, site: &Site, request: &BuildRequest<'_>) -> Option<Origin> {
        if site.referent().is_some() {
            return None;
        }
        self.charts.holding(object.origin(&site.path)?.span)?.image_origin(
            object,
            site,
            request.discovery,
            request.programs,
        )
    }
}
