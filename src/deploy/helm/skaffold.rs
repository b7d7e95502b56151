//! An entry of `releases` in a Skaffold config.

use smol_str::{SmolStr, format_smolstr};

use super::{add_values_files, install, render};
use crate::deploy::{Build, BuildRequest};
use crate::source::{Span, normalize_path};
use crate::tools::helm::{ChartSource, OwnValues, Parameter, ParameterKind, Release, RemoteChart, Values};
use crate::tools::skaffold::{HelmRelease, Project};
use crate::tools::{Gap, GapCause, Hides, PLACEHOLDER_TAG};
use crate::yaml::{FieldPath, Node};

const HELP: &str = "to see everything, pipe `skaffold render` into `kubeloupe check -`";

pub(in crate::deploy) fn build_skaffold_release(
    entry: &HelmRelease,
    project: &Project,
    request: &BuildRequest<'_>,
) -> Build {
    let mut reader = Reader { entry, project, gaps: Vec::new() };
    let Some(release) = reader.release(request) else { return Build { gaps: reader.gaps, ..Build::default() } };
    let mut build = render(&release, request);
    if !reader.gaps.is_empty() {
        super::flux::excuse_failure(&mut build, &release);
    }
    build.gaps.extend(reader.gaps);
    install::check(&mut build, request);
    build
}

struct Reader<'a> {
    entry: &'a HelmRelease,
    project: &'a Project,
    gaps: Vec<Gap>,
}

impl Reader<'_> {
    fn release(&mut self, request: &BuildRequest<'_>) -> Option<Release> {
        let HelmRelease { fields, folder } = self.entry;
        let span = fields.locate(&FieldPath::of_keys(&["name"]));
        let Some(chart) = self.chart() else {
            let reason = "this release's chart has no address, or depends on Skaffold's environment";
            let cause = if request.programs.may_run() { GapCause::Unsupported } else { GapCause::HelmNotAllowed };
            self.gaps = vec![Gap::new(cause, span, reason, HELP)];
            return None;
        };
        let (name, namespace) = (self.text(fields.get("name")), self.text(fields.get("namespace")));
        let mut release = Release {
            label: format_smolstr!(
                "{}/{}",
                namespace.as_deref().unwrap_or("default"),
                name.as_deref().unwrap_or_default()
            ),
            name,
            namespace,
            version_span: fields.locate(&FieldPath::of_keys(&["version"])),
            own_values: Some(OwnValues { anchor: fields.span, path: FieldPath::of_keys(&["overrides"]) }),
            ..Release::new(chart, span)
        };
        release.flags.skip_tests = fields.get("skipTests").and_then(Node::as_bool) == Some(true);
        for file in fields.get("valuesFiles").map_or(&[][..], Node::items) {
            let path = self.text(Some(file)).map(|path| normalize_path(&folder.join(path.as_str())));
            add_values_files(&mut release, path.map(|path| (path, file.span)));
        }
        release.values.extend(fields.get("overrides").cloned().map(Values::Tree));
        for key in ["artifactOverrides", "setValues", "setValueTemplates"] {
            self.add_parameters("", fields.get(key), &mut release.parameters);
        }
        for file in fields.get("setFiles").map_or(&[][..], Node::entries) {
            let path = self.text(Some(&file.value)).map(|path| normalize_path(&folder.join(path.as_str())));
            match path.map(|path| request.documents.text(&path)) {
                Some(Ok(text)) => {
                    let value = Node::string(&text.text).with_span(Span::new(text.id, 0..text.text.len()));
                    release.parameters.push(Parameter {
                        key: file.key.text.clone(),
                        value,
                        kind: ParameterKind::Literal,
                    });
                }
                Some(Err(error)) => self.unknown(file.value.span, format!("this file cannot be read: {error}")),
                None => {}
            }
        }
        Some(release)
    }

    fn chart(&mut self) -> Option<ChartSource> {
        let HelmRelease { fields, folder } = self.entry;
        if fields.get("chartPath").is_some() {
            let path = self.text(fields.get("chartPath"))?;
            return Some(ChartSource::Local(normalize_path(&folder.join(path.as_str()))));
        }
        let (chart, version) =
            (self.text(fields.get("remoteChart"))?, self.text(fields.get("version")).unwrap_or_default());
        let (url, name) = match self.text(fields.get("repo")) {
            Some(url) => (url, chart),
            None if chart.contains("://") => (chart, SmolStr::default()),
            None => return None,
        };
        Some(ChartSource::Remote(RemoteChart::Repository { url, name, version }))
    }

    /// Nested keys are joined with dots.
    fn add_parameters(&mut self, key: &str, node: Option<&Node>, parameters: &mut Vec<Parameter>) {
        let Some(node) = node else { return };
        for entry in node.entries() {
            let separator = if key.is_empty() { "" } else { "." };
            self.add_parameters(&format!("{key}{separator}{}", entry.key.text), Some(&entry.value), parameters);
        }
        for (index, item) in node.items().iter().enumerate() {
            self.add_parameters(&format!("{key}[{index}]"), Some(item), parameters);
        }
        if let Some(text) = self.text(Some(node)).filter(|_| !key.is_empty()) {
            let value = Node::string(text).with_span(node.span);
            parameters.push(Parameter { key: key.into(), value, kind: ParameterKind::Typed });
        }
    }

    /// With the variables for built images filled in. Any other template leaves a gap.
    fn text(&mut self, node: Option<&Node>) -> Option<SmolStr> {
        let (span, mut rest) = (node?.span, node?.text()?);
        let mut filled = String::new();
        while let Some((before, after)) = rest.split_once("{{") {
            let known =
                after.split_once("}}").and_then(|(variable, after)| Some((self.variable(variable.trim())?, after)));
            let Some((value, after)) = known else {
                self.unknown(span, "this value depends on Skaffold's environment".into());
                return None;
            };
            filled.extend([before, value]);
            rest = after;
        }
        Some((filled + rest).into())
    }

    /// An image is given by its artifact's name, which Skaffold's own rewrite then replaces.
    fn variable(&self, name: &str) -> Option<&str> {
        let name = name.strip_prefix(".IMAGE_")?;
        let (part, artifact) = ["FULLY_QUALIFIED", "REPO", "NAME", "TAG"]
            .into_iter()
            .find_map(|part| Some((part, name.strip_prefix(part)?)))?;
        let mut artifacts = self.project.artifacts.iter().map(|artifact| artifact.name.as_str());
        let artifact = match artifact.strip_prefix('_') {
            Some(wanted) => artifacts.find(|name| name.replace(['/', '.', '-', ':'], "_") == wanted)?,
            None if artifact.is_empty() => artifacts.next()?,
            None => artifacts.nth(artifact.parse::<usize>().ok()?.checked_sub(1)?)?,
        };
        Some(if part == "TAG" { PLACEHOLDER_TAG } else { artifact })
    }

    fn unknown(&mut self, span: Span, reason: String) {
        self.gaps.push(Gap::new(GapCause::UnknownValue, span, reason, HELP).hiding(Hides::Values));
    }
}
