//! `kubeloupe check`

use indexmap::IndexSet;
use serde_json::json;

use super::arguments::Input;
use super::output::{self, BAD, GOOD, Outcome, QUIET, Status, paint};
use super::plan::tell_notices;
use super::{progress, report, sarif};
use crate::model::{Reported, Snapshot};
use crate::source::{Finding, Severity, count};

/// Report what the deploy tool will miss and what the cluster will refuse
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe check .                                  Every target below this folder
  kubeloupe check overlays/prod --kube-version 1.31
  kubeloupe check . --since origin/main              Only what this branch adds
  kubeloupe check . --staged --since HEAD            In a git hook
  helm template chart/ | kubeloupe check -
  kubeloupe check . -o sarif > kubeloupe.sarif       For code review")]
pub struct Arguments {
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Report only the findings that the merge base of this git revision and HEAD does not have
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Check what is staged in git's index, and not the work tree
    #[arg(long)]
    staged: bool,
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
    let opened = arguments.input.open()?;
    let staged = arguments.staged.then(|| opened.staged()).transpose()?;
    staged.iter().for_each(tell_notices);
    let snapshot = staged.as_ref().map_or(opened, |staged| &staged.snapshot);
    let mut reported = progress::during(|| "Checking".to_owned(), || snapshot.reported());
    let all = reported.len();
    if let Some(revision) = &arguments.since {
        let (baseline, known) =
            progress::during(|| "Checking the baseline".to_owned(), || opened.reported_at(revision))?;
        tell_notices(&baseline);
        reported = snapshot.new_findings(reported, &baseline.snapshot, known);
    }
    let known = arguments.since.is_some().then_some(all - reported.len());
    let findings: Vec<_> = reported.iter().map(|reported| &*reported.finding).collect();
    let least_failing = if arguments.strict { Severity::Warning } else { Severity::Error };
    let status = Status::faulty_if(findings.iter().any(|finding| finding.severity <= least_failing));
    match arguments.output {
        Format::Text => {
            output::print(&(report::text(snapshot, &findings) + &summary(snapshot, &findings, known, status)))?
        }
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

/// `known` counts the findings that `--since` left out.
fn summary(snapshot: &Snapshot, findings: &[&Finding], known: Option<usize>, status: Status) -> String {
    let objects = count(snapshot.built.iter().map(|built| built.build.objects.len()).sum(), "object");
    let targets =
        if snapshot.built.len() > 1 { format!(" in {} targets", snapshot.built.len()) } else { String::new() };
    let verdict = match (findings.is_empty(), known) {
        (true, None) => "no problems".to_owned(),
        (false, None) => report::tally(findings),
        (true, Some(known)) => format!("no new problems ({known} known)"),
        (false, Some(known)) => format!("{} new ({known} known)", report::tally(findings)),
    };
    let gaps = snapshot.gaps().map(|(_, gap)| (gap.span, &gap.reason)).collect::<IndexSet<_>>().len();
    let verdict = if gaps == 0 { verdict } else { format!("{verdict}, with {}", count(gaps, "gap")) };
    let style = if status == Status::Done { GOOD } else { BAD };
    let skipped = match snapshot.skipped().len() {
        0 => String::new(),
        files => paint(QUIET, format!(" ({} skipped; `kubeloupe list` says why)", count(files, "file"))),
    };
    format!("Checked {objects}{targets}: {}{skipped}\n", paint(style.bold(), verdict))
}
