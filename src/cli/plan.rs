//! `kubeloupe plan`

use std::ffi::OsString;
use std::fmt::Write;

use anstyle::Style;
use serde_json::json;

use super::arguments::Input;
use super::output::{self, ACCENT, BAD, GOOD, Outcome, QUIET, STRONG, Status, WARNING, paint};
use super::report;
use crate::analysis::plan::{Action, Planned, RemarkKind, markdown, summary};
use crate::host::{Baseline, TargetPlan};
use crate::model::{Snapshot, absolute};

/// Say what applying the manifests over a baseline would update, recreate, delete or be refused
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe plan --from git:main overlays/prod -o markdown
  kubeloupe plan --from git:HEAD k8s/ --fail-on replace,delete
  kubeloupe plan --from cluster --context prod overlays/prod
  kubeloupe plan --from k8s/ k8s/ --selector-label tier=web     What a recipe would cost
  kubectl get deploy,svc -o yaml | kubeloupe plan --from - k8s/")]
pub struct Arguments {
    /// The baseline: files, a target, the output of `kubectl get -o yaml`, the same paths at a git revision, or with
    /// --context, `cluster`
    #[arg(long, value_name = "PATH|git:REV|cluster")]
    from: OsString,
    /// Exit with 1 if any object has this action, as well as for `invalid`
    #[arg(long, value_name = "ACTION", value_delimiter = ',')]
    fail_on: Vec<Action>,
    /// Text, JSON, or Markdown for a pull request
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub fn run(arguments: Arguments) -> Outcome {
    if arguments.from == "-" && arguments.input.paths.iter().any(|path| path.as_os_str() == "-") {
        return Err("standard input can be the baseline or the new files, but not both".into());
    }
    let baseline = match arguments.from.to_str().and_then(|text| text.strip_prefix("git:")) {
        Some(revision) => Baseline::Revision(revision.to_owned()),
        None if arguments.from == "cluster"
            && let Some(context) = arguments.input.settings().context =>
        {
            Baseline::Cluster(context)
        }
        None => Baseline::Path(absolute(arguments.from.as_ref())),
    };
    let snapshot = arguments.input.open()?;
    if !is_complete(snapshot) {
        return Ok(Status::Faulty);
    }
    let baseline = snapshot.load_baseline(&baseline)?;
    for notice in &baseline.notices {
        output::tell(&format!("{}: {}\n", paint(WARNING.bold(), "warning"), paint(Style::new(), notice)));
    }
    if !is_complete(&baseline.snapshot) {
        output::tell(&format!("{}: the baseline cannot be read\n", paint(BAD.bold(), "error")));
        return Ok(Status::Faulty);
    }
    let plans = snapshot.plan(&baseline)?;
    match arguments.output {
        Format::Text => output::print(&plans.iter().map(|plan| text(snapshot, plan)).collect::<Vec<_>>().join("\n"))?,
        Format::Json => {
            let changes = plans.iter().flat_map(|plan| plan.objects.iter().map(|it| change(snapshot, plan, it)));
            output::print_json(&json!({"changes": changes.collect::<Vec<_>>()}))?;
        }
        Format::Markdown => {
            let sections = plans.iter().map(|plan| markdown(plan.target.as_deref(), &plan.objects));
            output::print_bytes(sections.collect::<Vec<_>>().join("\n").as_bytes())?;
        }
    }
    let mut actions = plans.iter().flat_map(|plan| &plan.objects).map(|planned| planned.action);
    Ok(Status::faulty_if(actions.any(|action| action == Action::Invalid || arguments.fail_on.contains(&action))))
}

/// With objects missing from one side, a plan would create or delete what it should not.
fn is_complete(snapshot: &Snapshot) -> bool {
    report::reading(snapshot) == Status::Done
        && !matches!(&snapshot.built[..], [only] if snapshot.is_unrendered_chart(only))
}

fn text(snapshot: &Snapshot, plan: &TargetPlan) -> String {
    let mut text = plan.target.iter().map(|target| paint(STRONG.underline(), target) + "\n").collect::<String>();
    for planned in plan.objects.iter().filter(|planned| planned.is_notable()) {
        let style = match planned.action {
            Action::Invalid | Action::Delete => BAD,
            Action::Replace => WARNING,
            Action::Create => GOOD,
            Action::Update => ACCENT,
            Action::None => QUIET,
        };
        _ = writeln!(text, "{} {}", paint(style.bold(), planned.action.name()), paint(STRONG, &planned.id));
        for field in &planned.fields {
            _ = writeln!(text, "  {} {field}", paint(style, field.sign()));
        }
        for remark in planned.remarks() {
            let style = match remark.kind {
                RemarkKind::Error | RemarkKind::Data => BAD,
                RemarkKind::ForcedBy | RemarkKind::AppliesOverOld => WARNING,
                RemarkKind::Pods | RemarkKind::Note => QUIET,
            };
            let place = (remark.kind == RemarkKind::Error).then(|| format!(" ({})", snapshot.place(remark.span)));
            let (label, place) = (paint(style, remark.kind.label()), paint(QUIET, place.unwrap_or_default()));
            _ = writeln!(text, "  {label}: {remark}{place}");
        }
        text.push('\n');
    }
    text + &paint(STRONG, summary(&plan.objects)) + "\n"
}

fn change(snapshot: &Snapshot, plan: &TargetPlan, planned: &Planned) -> serde_json::Value {
    json!({
        "kind": planned.id.kind,
        "namespace": planned.id.namespace,
        "name": planned.id.name,
        "action": planned.action,
        "patch": planned.patch(),
        "forcedBy": planned.forced_by.iter().map(|refusal| &refusal.path).collect::<Vec<_>>(),
        "appliesOverOld": planned.applies_over_old,
        "pods": planned.pods,
        "dataAtStake": planned.data_at_stake,
        "predecessor": planned.predecessor,
        "leftOver": planned.left_over,
        "findings": planned.errors.iter().map(|error| report::json(snapshot, error)).collect::<Vec<_>>(),
        "notes": planned.notes,
        "target": plan.target,
    })
}
