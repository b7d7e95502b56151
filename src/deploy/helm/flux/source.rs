//! Where a HelmRelease's chart is.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Declaration;
use crate::deploy::flux::git_revision;
use crate::deploy::{SourceClaim, SourceRevision};
use crate::manifest::Object;
use crate::source::Span;
use crate::tools::helm::{ChartSource, RemoteChart, Values};
use crate::tools::{Gap, GapCause};
use crate::yaml::{FieldPath, Node};

const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";
const BOOTSTRAP: &str = "flux-system";

/// A source as a HelmRelease or a HelmChart names it.
struct Reference<'a> {
    kind: &'a str,
    name: &'a str,
    span: Span,
    object: Option<Arc<Object>>,
}

impl Reference<'_> {
    fn spec(&self) -> Result<&Node, Gap> {
        self.object.as_ref().and_then(|object| object.root().get("spec")).ok_or_else(|| {
            let reason = format!("the chart comes from {} `{}`, which is not in these files", self.kind, self.name);
            Gap::new(GapCause::NeedsServer, self.span, reason, "open the folder that holds that source too")
        })
    }

    fn unsupported(&self) -> Gap {
        let reason = format!("a chart from a source of kind {} is not rendered", self.kind);
        Gap::new(GapCause::Unsupported, self.span, reason, "add the chart to `releases` in .kubeloupe.yaml")
    }
}

fn text(node: &Node, key: &str) -> SmolStr {
    node.text_of(key).unwrap_or_default().into()
}

impl Declaration<'_> {
    /// With the files that replace its `values.yaml`.
    pub(super) fn chart(&self) -> Result<(ChartSource, Vec<Values>), Gap> {
        let Some(named) = self.spec.get("chartRef") else {
            return self.chart_of(self.spec.dig(&["chart", "spec"]).unwrap_or(self.spec), self.object.namespace());
        };
        let reference = self.reference(named, self.object.namespace());
        match reference.kind {
            "HelmChart" => self.chart_of(reference.spec()?, named.text_of("namespace").or(self.object.namespace())),
            "OCIRepository" => {
                Ok((ChartSource::Remote(RemoteChart::of_oci_repository(reference.spec()?).0), Vec::new()))
            }
            _ => Err(reference.unsupported()),
        }
    }

    pub(super) fn version_span(&self) -> Option<Span> {
        let Some(named) = self.spec.get("chartRef") else {
            return Some(self.spec.dig(&["chart", "spec", "version"])?.span);
        };
        let source = self.reference(named, self.object.namespace()).object?;
        let spec = source.root().get("spec")?;
        Some(spec.get("version").map_or_else(|| RemoteChart::of_oci_repository(spec).1, |version| version.span))
    }

    fn reference<'a>(&self, named: &'a Node, namespace: Option<&str>) -> Reference<'a> {
        let (kind, name) = (named.text_of("kind").unwrap_or_default(), named.text_of("name").unwrap_or_default());
        let (source, namespace) = ((SOURCE_GROUP, kind), named.text_of("namespace").or(namespace));
        // A source may be applied by hand, from a folder that no environment deploys.
        let anywhere = || if name == BOOTSTRAP { None } else { self.around.find(None, source, namespace, name) };
        let object = self.around.find_for(self.parent, source, namespace, name).or_else(anywhere);
        Reference { kind, name, span: named.locate(&FieldPath::of_keys(&["name"])), object }
    }

    /// `spec` is that of a HelmChart, which a HelmRelease's `chart.spec` becomes.
    fn chart_of(&self, spec: &Node, namespace: Option<&str>) -> Result<(ChartSource, Vec<Values>), Gap> {
        let reference = self.reference(spec.get("sourceRef").unwrap_or(spec), namespace);
        let chart = text(spec, "chart");
        if chart.contains("${") {
            let help = "give its value under `environments.NAME.variables` in .kubeloupe.yaml";
            return Err(Gap::new(
                GapCause::UnknownValue,
                reference.span,
                "the chart's name holds a variable that is not filled in",
                help,
            ));
        }
        let source = match reference.kind {
            "HelmRepository" => {
                let version = Some(text(spec, "version")).filter(|version| version != "*").unwrap_or_default();
                ChartSource::Remote(RemoteChart::Repository {
                    url: text(reference.spec()?, "url"),
                    name: chart.clone(),
                    version,
                })
            }
            "GitRepository" => self.git_chart(&reference, &chart)?,
            _ => return Err(reference.unsupported()),
        };
        let is_optional = spec.get("ignoreMissingValuesFiles").and_then(Node::as_bool) == Some(true);
        let files = spec.get("valuesFiles").map_or(&[][..], Node::items).iter().chain(spec.get("valuesFile"));
        let values = files.filter_map(|file| {
            let (path, span) = (file.text()?, file.span);
            Some(match &source {
                ChartSource::Remote(RemoteChart::Repository { .. }) => {
                    Values::ChartFile { path: path.into(), span, is_optional }
                }
                ChartSource::Remote(RemoteChart::Git { .. }) => {
                    let from_root = |path: &str| crate::source::normalize_path(&std::path::Path::new("/").join(path));
                    let path = crate::source::relative_path(&from_root(path), &from_root(&chart)).into();
                    Values::ChartFile { path, span, is_optional }
                }
                _ => Values::File { path: self.around.repository.resolve(path), span, is_optional },
            })
        });
        let values = values.collect();
        Ok((source, values))
    }

    fn git_chart(&self, reference: &Reference<'_>, path: &str) -> Result<ChartSource, Gap> {
        let spec = reference.spec().ok();
        let pin = |key| spec?.get("ref")?.text_of(key);
        let revision = match (pin("commit"), pin("name"), pin("semver"), pin("tag")) {
            (Some(commit), ..) => SourceRevision::Pinned(commit),
            (_, Some(name), ..) => SourceRevision::Named(name),
            (_, _, None, Some(tag)) => SourceRevision::Pinned(tag),
            _ => SourceRevision::Moving,
        };
        let repository = self.around.repository;
        let url = spec.and_then(|spec| spec.text_of("url"));
        let claim = SourceClaim { url, is_bootstrap: reference.name == BOOTSTRAP, revision, paths: &[path] };
        if repository.recognize(claim, self.around.documents).is_ok() {
            return Ok(ChartSource::Local(repository.resolve(path)));
        }
        let revision = git_revision(spec.and_then(|spec| spec.get("ref"))).unwrap_or_default().into();
        Ok(ChartSource::Remote(RemoteChart::Git { url: text(reference.spec()?, "url"), revision, path: path.into() }))
    }
}
