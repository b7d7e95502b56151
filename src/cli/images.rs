//! `kubeloupe images`

use std::collections::{BTreeMap, BTreeSet};

use anstyle::Style;
use indexmap::IndexMap;
use serde_json::json;

use super::arguments::{Input, shown};
use super::output::{self, Format, Outcome, QUIET, Status, WARNING, paint};
use super::report;
use crate::discover::Confidence;
use crate::manifest::{ImageRef, MASK, Object};
use crate::model::{ImageUse, Snapshot};
use crate::source::{Code, Finding, Span, count};
use crate::yaml::FieldPath;

const GAPS_SHOWN_IN_FULL: usize = 3;

/// Print each image once, in full, one a line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe images .
  kubeloupe images . --environment prod --strict | xargs -n1 crane digest
  kubeloupe images . --charts                        Also the charts that come from registries
  kubeloupe images . -o json                         With the line that sets each tag")]
pub struct Arguments {
    /// Exit with 1 if there is a gap, and so perhaps more images
    #[arg(long)]
    strict: bool,
    /// Also list the charts that are kept in a registry
    #[arg(long)]
    charts: bool,
    /// A list, or JSON with each use and its origin
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Container,
    Chart,
}

/// One place that names an image or a chart.
struct Use<'a> {
    target: usize,
    field: Option<(&'a Object, &'a FieldPath)>,
    origin: Span,
    confidence: Confidence,
    is_listed: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.open()?;
    let reading = report_reading(snapshot);
    let images = super::progress::during(|| "Tracing images".to_owned(), || snapshot.image_uses());
    let charts = if arguments.charts { snapshot.chart_uses() } else { Vec::new() };
    let masker = snapshot.masker();
    let masked = |text: &str| masker.text(text).to_string();
    let (mut listed, mut left_out) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    let mut in_secrets = BTreeSet::new();
    for found in &images {
        let &ImageUse { target, origin, confidence, is_listed, .. } = found;
        let place = Use { target, field: Some((&*found.object, &found.path)), origin, confidence, is_listed };
        match found.full.as_ref().map(|full| masked(full)) {
            Some(full) if !full.contains(MASK) => listed.entry((full, Kind::Container)).or_default().push(place),
            _ if !is_listed => {}
            Some(_) => _ = in_secrets.insert(origin),
            None => _ = left_out.insert((masked(&found.written), origin)),
        }
    }
    let mut other_charts = BTreeMap::<_, Vec<_>>::new();
    for found in &charts {
        let field = found.field.as_ref().map(|(object, path)| (&**object, path));
        let place =
            Use { target: found.target, field, origin: found.origin, confidence: Confidence::Certain, is_listed: true };
        match found.chart.oci_reference() {
            Some(full) if ImageRef::parse(&full).is_ok() => {
                listed.entry((masked(&full), Kind::Chart)).or_default().push(place)
            }
            Some(written) => _ = left_out.insert((masked(&written), found.origin)),
            None => other_charts.entry(masked(&found.chart.to_string().replace('`', ""))).or_default().push(place),
        }
    }
    for (image, origin) in &left_out {
        warn(format!("`{image}` is left out, since it cannot be pulled as it stands ({})", snapshot.place(*origin)));
    }
    for origin in &in_secrets {
        warn(format!("an image is left out, since it holds a Secret's value ({})", snapshot.place(*origin)));
    }
    match arguments.output {
        Format::Text => {
            let (sure, doubtful): (Vec<_>, Vec<_>) =
                listed.iter().partition(|(_, uses)| uses.iter().any(|found| found.is_listed));
            if !doubtful.is_empty() {
                warn(format!("left out {} that may be images; `-o json` has them", count(doubtful.len(), "value")));
            }
            if !other_charts.is_empty() {
                let charts = count(other_charts.len(), "chart");
                warn(format!("left out {charts} from Helm or git repositories; see `otherCharts` in `-o json`"));
            }
            output::print_bytes(
                sure.iter().map(|((image, _), _)| format!("{image}\n")).collect::<String>().as_bytes(),
            )?;
        }
        Format::Json => {
            let places = |uses: &[Use<'_>]| uses.iter().map(|found| use_json(snapshot, found)).collect::<Vec<_>>();
            let images = listed.iter().map(|((image, kind), uses)| {
                json!({"image": image, "kind": kind, "confidence": surest(uses), "uses": places(uses)})
            });
            let gaps = snapshot.gaps().map(|(built, gap)| {
                let target = built.map(|built| &built.target);
                let environment = target.and_then(|target| target.environment.as_ref());
                json!({"target": target.map(|target| &target.id), "environment": environment, "reason": masker.text(&gap.reason)})
            });
            let mut all = json!({"images": images.collect::<Vec<_>>(), "gaps": gaps.collect::<Vec<_>>()});
            if arguments.charts {
                all["otherCharts"] =
                    other_charts.iter().map(|(chart, uses)| json!({"chart": chart, "uses": places(uses)})).collect();
            }
            output::print_json(&all)?;
        }
    }
    let is_partial = snapshot.gaps().next().is_some() || !left_out.is_empty() || !in_secrets.is_empty();
    Ok(Status::faulty_if(reading == Status::Faulty || arguments.strict && is_partial))
}

/// A repository has dozens of gaps, so each gets one line, and each way to close them is told once.
fn report_reading(snapshot: &Snapshot) -> Status {
    let findings = snapshot.reading_findings();
    let is_gap = |finding: &&Finding| matches!(finding.code, Code::NotBuilt | Code::TemplateSkipped);
    let (gaps, others): (Vec<_>, Vec<_>) = findings.iter().map(|finding| &**finding).partition(is_gap);
    if gaps.len() <= GAPS_SHOWN_IN_FULL || gaps.iter().any(|gap| gap.is_error()) {
        return report::reading(snapshot);
    }
    let mut by_help = IndexMap::<_, IndexMap<_, Vec<_>>>::new();
    for gap in gaps {
        by_help.entry((gap.code, &gap.help)).or_default().entry(&gap.message).or_default().push(gap.span);
    }
    for ((code, help), reasons) in by_help {
        let total = reasons.values().map(Vec::len).sum();
        let mut text = format!(
            "{}: {} may hold more images\n",
            paint(WARNING.bold(), format!("warning[{code}]")),
            count(total, "gap")
        );
        for (reason, places) in reasons {
            let first = if places[0].is_none() { String::new() } else { snapshot.place(places[0]) };
            let more = if places.len() > 1 { format!(" and {} more", places.len() - 1) } else { String::new() };
            text += &format!("  {}  {}\n", paint(Style::new(), reason), paint(QUIET, first + &more));
        }
        text.extend(help.iter().map(|help| format!("  help: {}\n", paint(Style::new(), help))));
        output::tell(&(text + "\n"));
    }
    report::findings(snapshot, &others)
}

fn warn(text: String) {
    output::tell(&format!("{}: {}\n", paint(WARNING.bold(), "warning"), paint(Style::new(), text)));
}

fn surest(uses: &[Use<'_>]) -> Confidence {
    uses.iter().map(|found| found.confidence).min().unwrap_or(Confidence::Possible)
}

fn use_json(snapshot: &Snapshot, found: &Use<'_>) -> serde_json::Value {
    let (target, (object, path)) = (&snapshot.built[found.target].target, found.field.unzip());
    json!({
        "target": target.id,
        "environment": target.environment,
        "kind": object.map(Object::kind),
        "namespace": object.and_then(Object::namespace),
        "name": object.map(Object::display_name),
        "path": path,
        "file": shown(found.origin.file.path()),
        "line": snapshot.position(found.origin).line,
    })
}
