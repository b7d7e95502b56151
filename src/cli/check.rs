//! `kubeloupe check`

use indexmap::IndexSet;
use serde_json::json;

use super::arguments::Input;
use super::output::{self, BAD, GOOD, Outcome, QUIET, Status, paint};
use super::{report, sarif};
use crate::model::{Reported, Snapshot};
use crate::source::{Finding, Severity, count};

/// Report what the deploy tool will miss and what the cluster will refuse
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe check .                                  Every target below this folder
  kubeloupe check overlays/prod --kube-version 1.31
  helm template chart/ | kubeloupe check -
  kubeloupe check . -o sarif > kubeloupe.sarif       For code review")]
pub struct Arguments {
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code review
    Sarif,
}

pub fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.open()?;
    let reported = super::progress::during(|| "Checking".to_owned(), || snapshot.reported());
    let findings: Vec<_> = reported.iter().map(|reported| &*reported.finding).collect();
    let least_failing = if arguments.strict { Severity::Warning } else { Severity::Error };
    let status = Status::faulty_if(findings.iter().any(|finding| finding.severity <= least_failing));
    match arguments.output {
        Format::Text => output::print(&(report::text(snapshot, &findings) + &summary(snapshot, &findings, status)))?,
        Format::Json => {
            let findings: Vec<_> = reported.iter().map(|reported| json_of(snapshot, reported)).collect();
            output::print_json(&json!({"findings": findings, "skipped": report::skipped_json(snapshot)}))?;
        }
        Format::Sarif => output::print_json(&sarif::log(snapshot, &findings))?,
    }
    Ok(status)
}

/// `target` and `environment` are those of the first target that has the finding.
fn json_of(snapshot: &Snapshot, Reported { finding, targets }: &Reported) -> serde_json::Value {
    let targets = || targets.iter().map(|&position| &snapshot.built[position].target);
    let mut json = report::json(snapshot, finding);
    json["target"] = json!(targets().next().map(|target| &target.id));
    json["environment"] = json!(targets().next().and_then(|target| target.environment.as_ref()));
    json["targets"] = json!(targets().map(|target| &target.id).collect::<IndexSet<_>>());
    json["environments"] = json!(targets().filter_map(|target| target.environment.as_ref()).collect::<IndexSet<_>>());
    json
}

fn summary(snapshot: &Snapshot, findings: &[&Finding], status: Status) -> String {
    let objects = count(snapshot.built.iter().map(|built| built.build.objects.len()).sum(), "object");
    let targets =
        if snapshot.built.len() > 1 { format!(" in {} targets", snapshot.built.len()) } else { String::new() };
    let verdict = if findings.is_empty() { "no problems".to_owned() } else { report::tally(findings) };
    let gaps = snapshot.gaps().map(|(_, gap)| (gap.span, &gap.reason)).collect::<IndexSet<_>>().len();
    let verdict = if gaps == 0 { verdict } else { format!("{verdict}, with {}", count(gaps, "gap")) };
    let style = if status == Status::Done { GOOD } else { BAD };
    let skipped = match snapshot.skipped().len() {
        0 => String::new(),
        files => paint(QUIET, format!(" ({} skipped; `kubeloupe list` says why)", count(files, "file"))),
    };
    format!("Checked {objects}{targets}: {}{skipped}\n", paint(style.bold(), verdict))
}
