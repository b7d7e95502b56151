//! `kubeloupe plan`

use std::ffi::OsString;
use std::fmt::Write;

use anstyle::Style;
use serde_json::json;

use super::arguments::Input;
use super::output::{self, ACCENT, BAD, GOOD, Outcome, QUIET, STRONG, Status, WARNING, paint};
use super::{progress, report};
use crate::analysis::plan::{
    Action, Entry, EntryKind, FailingSide, GroupedPlan, NO_CRD, Plan, Planned, RemarkKind, Section, TargetPlan, Unseen,
    markdown,
};
use crate::deploy::TargetKey;
use crate::host::{Baseline, LoadedBaseline};
use crate::model::{Snapshot, absolute};
use crate::source::{Code, Finding};

/// How many gaps, and how many errors, are shown of those that the baseline has too.
const MOST_UNCHANGED: usize = 5;

/// Say what applying the manifests over a baseline would update, recreate, delete or be refused
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe plan --from git:main... . -o markdown               A comment for a pull request
  kubeloupe plan --from git:HEAD k8s/ --fail-on replace,delete
  kubeloupe plan --from cluster --context prod overlays/prod
  kubeloupe plan --from k8s/ k8s/ --selector-label tier=web     What a recipe would cost
  kubectl get deploy,svc -o yaml | kubeloupe plan --from - k8s/")]
pub struct Arguments {
    /// The baseline: files, a target, the output of `kubectl get -o yaml`, the same paths at a git revision (with
    /// `REV...`, at its merge base), or with --context, `cluster`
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
    let baseline = progress::during(|| "Building the baseline".to_owned(), || snapshot.load_baseline(&baseline))?;
    tell_notices(&baseline);
    let plan = progress::during(|| "Planning".to_owned(), || snapshot.plan(&baseline))?;
    // The plan itself names the gaps.
    tell_reading(snapshot, |finding| !matches!(finding.code, Code::NotBuilt | Code::TemplateSkipped));
    if let Some(blocker) = plan.blocker() {
        if blocker.side == FailingSide::Baseline {
            tell_reading(&baseline.snapshot, Finding::is_error);
            output::tell(&format!("{}: the baseline cannot be read\n", paint(BAD.bold(), "error")));
        }
        return Ok(Status::Faulty);
    }
    match arguments.output {
        Format::Text => output::print(&text(snapshot, &GroupedPlan::of(&plan)))?,
        Format::Json => output::print_json(&json_of(snapshot, &plan))?,
        Format::Markdown => output::print_bytes(markdown(&GroupedPlan::of(&plan)).as_bytes())?,
    }
    let unchanged = plan.targets.iter().any(|target| !target.unchanged.is_empty()).then_some(Action::None);
    let is_unwanted = |action: Action| arguments.fail_on.contains(&action);
    let fails = plan.has_errors() || plan.objects().map(|planned| planned.action).chain(unchanged).any(is_unwanted);
    // The process is about to end, and freeing these only delays that.
    std::mem::forget((baseline, plan));
    Ok(Status::faulty_if(fails))
}

pub fn tell_notices(baseline: &LoadedBaseline) {
    for notice in &baseline.notices {
        output::tell(&format!("{}: {}\n", paint(WARNING.bold(), "warning"), paint(Style::new(), notice)));
    }
}

fn tell_reading(snapshot: &Snapshot, is_told: impl Fn(&Finding) -> bool) {
    let findings = snapshot.reading_findings();
    report::findings(snapshot, &findings.iter().map(|it| &**it).filter(|&it| is_told(it)).collect::<Vec<_>>());
}

fn text(snapshot: &Snapshot, plan: &GroupedPlan) -> String {
    let mut text = String::new();
    // One target's images are in sight among its few changes.
    let is_shown = |(section, _): &(Section, &[Entry])| plan.has_several_targets || *section != Section::Images;
    for (position, (section, entries)) in plan.sections().filter(is_shown).enumerate() {
        if plan.has_several_targets || !matches!(section, Section::Risks | Section::Changes | Section::OldErrors) {
            _ = writeln!(text, "{}\n", paint(STRONG.underline(), section.title(position == 0)));
        }
        let most = match section {
            Section::Gaps => MOST_UNCHANGED,
            Section::OldErrors if plan.has_several_targets => MOST_UNCHANGED,
            _ => usize::MAX,
        };
        for entry in entries.iter().take(most) {
            write_entry(&mut text, snapshot, entry, plan.has_several_targets);
            if !matches!(section, Section::Images | Section::Gaps) {
                text.push('\n');
            }
        }
        if entries.len() > most {
            let rest = format!("and {} more; `kubeloupe check` lists each", entries.len() - most);
            _ = writeln!(text, "{}", paint(QUIET, rest));
        }
        if !text.ends_with("\n\n") {
            text.push('\n');
        }
    }
    text + &paint(STRONG, &plan.summary) + "\n"
}

fn write_entry(text: &mut String, snapshot: &Snapshot, entry: &Entry, names_targets: bool) {
    let (style, title_style) = match entry.kind {
        EntryKind::Objects { action: Action::Invalid | Action::Delete, .. } => (BAD, STRONG),
        EntryKind::Objects { action: Action::Replace, .. } => (WARNING, STRONG),
        EntryKind::Objects { action: Action::Create, .. } => (GOOD, STRONG),
        EntryKind::Objects { action: Action::Update, .. } | EntryKind::Image(_) => (ACCENT, STRONG),
        EntryKind::Objects { action: Action::None, .. } => (QUIET, STRONG),
        EntryKind::Gap => (WARNING, Style::new()),
        EntryKind::BrokenTarget => (BAD, Style::new()),
    };
    for title in &entry.titles {
        _ = writeln!(text, "{} {}", paint(style.bold(), entry.label()), paint(title_style, title));
    }
    for place in entry.place_lines().into_iter().filter(|_| names_targets) {
        _ = writeln!(text, "  {}", paint(QUIET, format!("in {place}")));
    }
    for field in &entry.fields {
        let Some(lines) = field.changed_lines() else {
            _ = writeln!(text, "  {} {}", paint(style, field.sign()), paint(Style::new(), field));
            continue;
        };
        _ = writeln!(text, "  {} {}:", paint(style, field.sign()), paint(Style::new(), &field.path));
        for (sign, line) in lines {
            let style = match sign {
                '-' => BAD,
                '+' => GOOD,
                _ => QUIET,
            };
            _ = writeln!(text, "      {}", paint(style, format!("{sign} {line}")));
        }
    }
    for remark in &entry.remarks {
        let style = match remark.kind {
            RemarkKind::Error | RemarkKind::Data => BAD,
            RemarkKind::ForcedBy | RemarkKind::AppliesOverOld | RemarkKind::Warning => WARNING,
            _ => QUIET,
        };
        let has_place = matches!(remark.kind, RemarkKind::Error | RemarkKind::Warning);
        let place = has_place.then(|| format!(" ({})", snapshot.place(remark.span)));
        let (label, place) = (paint(style, remark.kind.label()), paint(QUIET, place.unwrap_or_default()));
        _ = writeln!(text, "  {label}: {remark}{place}");
    }
}

fn json_of(snapshot: &Snapshot, plan: &Plan) -> serde_json::Value {
    let (mut changes, mut images, mut broken) = (Vec::new(), Vec::new(), Vec::new());
    for of_target in &plan.targets {
        let TargetPlan { key, images: own, failure, .. } = of_target;
        let (target, environment) = (&key.id, &key.environment);
        changes.extend(of_target.every_object().map(|planned| change(snapshot, key, &planned)));
        images.extend(
            own.iter().map(|it| json!({"old": it.old, "new": it.new, "target": target, "environment": environment})),
        );
        broken.extend(
            failure.iter().map(
                |it| json!({"target": target, "environment": environment, "message": it.message, "place": it.place}),
            ),
        );
    }
    let of_targets = plan.targets.iter().filter_map(|target| Some((Some(&target.key), target.unseen.as_ref()?)));
    let unseen = of_targets.chain(plan.unseen.iter().map(|unseen| (None, unseen)));
    let gaps: Vec<_> = unseen.flat_map(|(key, unseen)| gaps(key, unseen)).collect();
    let mut all = serde_json::Map::new();
    for (key, values) in [("changes", changes), ("images", images), ("gaps", gaps), ("broken", broken)] {
        all.insert(key.into(), values.into());
    }
    all.into()
}

fn gaps(key: Option<&TargetKey>, unseen: &Unseen) -> Vec<serde_json::Value> {
    let inputs: Vec<_> =
        unseen.inputs.iter().map(|it| json!({"path": it.path, "old": it.old, "new": it.new})).collect();
    let reasons = if unseen.reasons.is_empty() { &unseen.former_reasons } else { &unseen.reasons };
    let gap = |reason: &String| {
        json!({
            "target": key.map(|key| &key.id),
            "environment": key.and_then(|key| key.environment.as_ref()),
            "reason": reason,
            "changed": unseen.change.is_some(),
            "inputs": inputs,
            "files": unseen.files,
        })
    };
    reasons.iter().map(gap).collect()
}

fn change(snapshot: &Snapshot, key: &TargetKey, planned: &Planned) -> serde_json::Value {
    let own = planned.by_tool.map(|effect| effect.to_string()).into_iter();
    let notes: Vec<_> = own.chain(planned.lacks_crd.then(|| NO_CRD.to_owned())).chain(planned.notes.clone()).collect();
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
        "warnings": planned.warnings.iter().map(|warning| report::json(snapshot, warning)).collect::<Vec<_>>(),
        "notes": notes,
        "movedFrom": planned.moved_from,
        "target": key.id,
        "environment": key.environment,
    })
}
