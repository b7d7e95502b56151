//! Why a release, or a part of it, was not rendered.

use super::chart::{Chart, MissingDependency};
use super::{Release, RemoteChart};
use crate::source::{Code, FileId, Finding, Span};
use crate::tools::{Gap, GapCause, Hides, ProgramError, Programs, Remote};
use crate::yaml::FieldPath;

use super::inputs::Inputs;
use super::output::TemplateName;

impl RemoteChart {
    pub fn remote(&self) -> Remote {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        match self {
            Self::Repository { url, name, version } => {
                Remote::Chart { repository: url.to_string(), name: name.to_string(), version: given(version) }
            }
            Self::Git { url, revision, .. } => Remote::Git { url: url.to_string(), revision: given(revision) },
        }
    }

    /// Its folder or archive, if it has been fetched.
    pub(super) fn locate(&self, programs: &dyn Programs) -> Option<std::path::PathBuf> {
        let fetched = programs.fetched(&self.remote())?;
        let Self::Git { path, .. } = self else { return Some(fetched) };
        let inside = crate::source::normalize_path(&fetched.join(path.trim_start_matches('/')));
        inside.starts_with(&fetched).then_some(inside)
    }
}

fn hidden_by(release: &Release) -> Hides {
    release.namespace.clone().filter(|namespace| !namespace.is_empty()).map_or(Hides::Objects, Hides::ObjectsIn)
}

pub(super) fn not_fetched(release: &Release, chart: &RemoteChart) -> Gap {
    let reason = format!("the chart {chart} is not fetched");
    let help = "run `kubeloupe fetch` once, and pass --allow-exec to render it";
    Gap::new(GapCause::NotFetched(chart.remote()), release.span, reason, help).hiding(hidden_by(release))
}

pub(super) fn missing_dependency(release: &Release, missing: &MissingDependency) -> Gap {
    let span = missing.entry.locate(&FieldPath::of_keys(&["name"]));
    let url = missing.entry.text_of("repository").unwrap_or_default();
    let (cause, help) = if ["https://", "http://", "oci://"].iter().any(|scheme| url.starts_with(scheme)) {
        (GapCause::NotFetched(missing.chart.remote()), "run `kubeloupe fetch` or `helm dependency build`")
    } else {
        (GapCause::Unsupported, "put it into the chart's charts/ folder, as `helm dependency build` does")
    };
    Gap::new(cause, span, format!("the dependency {} is not at hand", missing.chart), help).hiding(hidden_by(release))
}

/// A gap if Helm did not run to its end, and else the error that it found.
pub(super) fn explain(
    error: ProgramError,
    release: &Release,
    inputs: &Inputs,
    programs: &dyn Programs,
) -> Result<Gap, Box<Finding>> {
    let name = inputs.charts[0].metadata.text_of("name").unwrap_or_default();
    let (why, help) = match error {
        ProgramError::NotAllowed => {
            ("that means running helm", "pass --allow-exec, or pipe it in: helm template CHART | kubeloupe check -")
        }
        ProgramError::NotInstalled => {
            ("helm is not on PATH", "install helm, or pipe in a chart that was rendered elsewhere")
        }
        ProgramError::Failed(said) => return Err(failure(&said, release, inputs, programs).into()),
    };
    let reason = format!("the chart `{name}` was not rendered, because {why}");
    Ok(Gap::new(GapCause::HelmNotAllowed, release.span, reason, help).hiding(hidden_by(release)))
}

fn failure(said: &str, release: &Release, inputs: &Inputs, programs: &dyn Programs) -> Finding {
    // What follows an empty line is advice on flags that kubeloupe does not have.
    let mut said = said
        .rsplit_once("\n\n")
        .filter(|(_, advice)| advice.contains("--debug"))
        .map_or(said, |(said, _)| said)
        .to_owned();
    let place = place_in(&said, &inputs.charts, programs);
    for layer in inputs.layers.iter().filter(|layer| layer.is_secret) {
        layer.node.walk(&mut |_, node| {
            if let Some(secret) = node.text().filter(|secret| secret.len() > 3 && node.as_bool().is_none()) {
                said = said.replace(secret, "[hidden]");
            }
        });
    }
    let finding = Finding::new(Code::BuildFailed, release.span, format!("helm template failed: {said}"));
    match place {
        Some(place) if release.span.file == chart_file(&inputs.charts[0]) => Finding { span: place, ..finding },
        place => finding.with_related(place.unwrap_or(Span::NONE), "in this template"),
    }
}

fn chart_file(chart: &Chart) -> FileId {
    FileId::of(&chart.location.join("Chart.yaml"))
}

/// The last `TEMPLATE:LINE` or `TEMPLATE` that Helm names, which is the innermost.
fn place_in(said: &str, charts: &[Chart], programs: &dyn Programs) -> Option<Span> {
    let words =
        said.split(|c: char| c.is_whitespace() || "()\"".contains(c)).filter(|word| word.contains("/templates/"));
    let places = words.filter_map(|word| {
        let mut parts = word.split(':');
        let name = TemplateName(parts.next()?.into());
        let (chart, path) = name.find(charts)?;
        let text = charts[chart].text(path, programs)?;
        let line = parts.next().and_then(|line| text.line_range(line.parse().ok()?));
        Some((line.is_some(), Span::new(text.id, line.unwrap_or(0..0))))
    });
    places.max_by_key(|&(has_line, _)| has_line).map(|(_, span)| span)
}
