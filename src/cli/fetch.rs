//! `kubeloupe fetch`

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::json;

use super::arguments::{RecipeFlags, WorkspaceFlags};
use super::output::{self, ACCENT, BAD, Format, GOOD, Outcome, QUIET, STRONG, Status, WARNING, paint, passage};
use super::progress;
use crate::host::{Brought, Fetch, FetchError, FetchOptions, Survey, Wanted};
use crate::model::Snapshot;
use crate::source::count;
use crate::tools::{GapCause, Remote};

/// From this age on, every command says that it built from what may have moved.
const NOTED_AGE: Duration = Duration::from_hours(24);

/// Download remote bases, charts and schemas into your cache; everything else then works offline
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe fetch . --dry-run                 The hosts that it would contact
  kubeloupe fetch . && kubeloupe check . --allow-exec
  kubeloupe fetch . --schema-catalog https://schemas.example.com

Exit status: 1 if a base, file, chart or repository could not be fetched. The rest is fetched all the same.")]
pub struct Arguments {
    /// Files, folders, a kustomization or a skaffold.yaml
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List what would be fetched first, by host, and contact nobody
    #[arg(long)]
    dry_run: bool,
    /// The form of the report
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    options: FetchOptions,
    #[command(flatten)]
    workspace: WorkspaceFlags,
}

struct Row {
    wanted: Wanted,
    outcome: Result<Brought, FetchError>,
}

impl Row {
    fn is_schema(&self) -> bool {
        matches!(self.wanted.remote, Remote::Schema(_))
    }

    fn state(&self) -> &'static str {
        match self.outcome {
            Ok(Brought::New(_)) => "fetched",
            Ok(Brought::Unchanged(_)) => "unchanged",
            Ok(Brought::NotInCatalog) => "absent",
            Err(_) => "failed",
        }
    }

    fn line(&self) -> String {
        let (state, label) = (format!("{:>9}", self.state()), paint(STRONG, &self.wanted.label));
        match &self.outcome {
            Ok(brought) => {
                let style = if matches!(brought, Brought::New(_)) { GOOD } else { QUIET };
                let version = Some(brought.version()).filter(|version| !self.wanted.label.ends_with(version));
                let version = version.map(|version| format!("  {}", paint(QUIET, version)));
                format!("{} {label}{}\n", paint(style, state), version.unwrap_or_default())
            }
            Err(error) => {
                let kept =
                    self.wanted.copy.as_ref().map(|copy| format!("; the earlier copy stays ({})", copy.summary()));
                format!("{} {label}: {}\n", paint(BAD, state), passage(&format!("{error}{}", kept.unwrap_or_default())))
            }
        }
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    let settings = arguments.workspace.settings(&arguments.paths, &RecipeFlags::default());
    let mut fetch = Fetch::new(settings, arguments.options)?;
    let survey_of = |fetch: &mut Fetch| progress::during(|| "Looking for what is remote".to_owned(), || fetch.survey());
    let mut survey = survey_of(&mut fetch)?;
    if arguments.dry_run {
        return list(&survey, arguments.output);
    }
    let (mut rows, pinned) = (Vec::new(), survey.pinned);
    while !survey.next_round().is_empty() {
        let (round, total) = (survey.next_round(), rows.len() + survey.next_round().len());
        let done = Mutex::new(rows);
        let finished = || done.lock().unwrap_or_else(PoisonError::into_inner);
        let report = |wanted: &Wanted, outcome| {
            let row = Row { wanted: wanted.clone(), outcome };
            let mut rows = finished();
            if arguments.output == Format::Text && !row.is_schema() {
                progress::show("");
                _ = output::print(&row.line());
            }
            rows.push(row);
        };
        progress::during(|| format!("Fetching: {} of {total} done", finished().len()), || fetch.bring(round, report));
        rows = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        // Schemas name nothing more.
        if survey.sources.is_empty() {
            break;
        }
        survey = survey_of(&mut fetch)?;
    }
    rows.sort_by(|a, b| a.wanted.remote.cmp(&b.wanted.remote));
    match arguments.output {
        Format::Text => output::print(&summary(&rows, pinned))?,
        Format::Json => output::print_json(&json!({"fetched": rows.iter().map(json_of).collect::<Vec<_>>()}))?,
    }
    tell_what_is_left(&rows, fetch.snapshot());
    Ok(Status::faulty_if(rows.iter().any(|row| row.outcome.is_err() && !row.is_schema())))
}

fn json_of(row: &Row) -> serde_json::Value {
    json!({
        "source": row.wanted.label,
        "host": row.wanted.host,
        "state": row.state(),
        "version": row.outcome.as_ref().ok().map(Brought::version).filter(|version| !version.is_empty()),
        "error": row.outcome.as_ref().err().map(ToString::to_string),
    })
}

fn summary(rows: &[Row], pinned: usize) -> String {
    let counts = |of_schemas: bool, cached: usize| {
        let number =
            |state: &str| rows.iter().filter(|row| row.is_schema() == of_schemas && row.state() == state).count();
        let all = [
            (number("fetched"), "fetched"),
            (number("unchanged") + cached, "up to date"),
            (number("absent"), "not in the catalogue"),
            (number("failed"), "failed"),
        ];
        let parts: Vec<_> =
            all.iter().filter(|it| it.0 > 0).map(|(number, state)| format!("{number} {state}")).collect();
        parts.join(", ")
    };
    let lines = [("Sources", counts(false, pinned)), ("Schemas", counts(true, 0))];
    let lines = lines.iter().filter(|(_, counts)| !counts.is_empty());
    let text: String =
        lines.map(|(title, counts)| format!("{} {counts}\n", paint(STRONG, format!("{title}:")))).collect();
    if text.is_empty() { "Nothing to fetch\n".to_owned() } else { text }
}

fn tell_what_is_left(rows: &[Row], snapshot: Option<&Snapshot>) {
    let mut by_cause = IndexMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.is_schema()) {
        if let Err(error) = &row.outcome {
            by_cause.entry(error.to_string()).or_default().push(&row.wanted.label);
        }
    }
    for (cause, labels) in by_cause {
        let what = if let [only] = labels[..] { only.clone() } else { count(labels.len(), "schema") };
        let message = passage(&format!("{what} could not be fetched from the catalogue: {cause}"));
        output::tell(&format!("{}: {message}\n", paint(WARNING.bold(), "warning")));
    }
    let Some(snapshot) = snapshot else { return };
    let note = |text: &str| output::tell(&format!("{}: {text}\n", paint(ACCENT.bold(), "note")));
    if snapshot.reading_findings().iter().any(|finding| finding.is_error()) {
        note("some files do not build, and may name more; `kubeloupe check` says why");
    }
    if !snapshot.settings.allow_exec && snapshot.gaps().any(|(_, gap)| gap.cause == GapCause::HelmNotAllowed) {
        note("charts were not rendered; with --allow-exec, what they name is fetched too");
    }
}

fn list(survey: &Survey, format: Format) -> Outcome {
    let all = survey.sources.iter().chain(&survey.schemas);
    if format == Format::Json {
        let row = |wanted: &Wanted| json!({"source": wanted.label, "host": wanted.host});
        return output::print_json(&json!({"wanted": all.map(row).collect::<Vec<_>>()})).map(|()| Status::Done);
    }
    let mut by_host = IndexMap::<_, String>::new();
    for wanted in all {
        let copy = wanted.copy.as_ref().map(|copy| format!("  {}", paint(QUIET, copy.summary())));
        let line = format!("  {}{}\n", paint(ACCENT, &wanted.label), copy.unwrap_or_default());
        by_host.entry(wanted.host.as_deref().unwrap_or("Refused")).or_default().push_str(&line);
    }
    let text: String = by_host.iter().map(|(host, lines)| format!("{}\n{lines}", paint(STRONG, host))).collect();
    output::print(if text.is_empty() { "Nothing to fetch\n" } else { &text }).map(|()| Status::Done)
}

/// Says when the oldest copy of a branch or a range was made, unless that was lately.
pub fn tell_age(snapshot: &Snapshot) {
    let old: Vec<_> =
        snapshot.fetched_sources().into_iter().filter(|it| it.is_moving && it.age() >= NOTED_AGE).collect();
    let Some(oldest) = old.iter().min_by_key(|copy| copy.fetched_at) else { return };
    let others = if old.len() > 1 { format!(", like {}", count(old.len() - 1, "other source")) } else { String::new() };
    let message =
        format!("{} was fetched {} and may have moved{others}; run `kubeloupe fetch`", oldest.remote, oldest.when());
    output::tell(&format!("{}: {}\n", paint(ACCENT.bold(), "note"), passage(&snapshot.masker().text(&message))));
}
