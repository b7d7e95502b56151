//! `kubeloupe targets`

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::arguments::{Input, shown};
use super::output::{self, ACCENT, BAD, Format, Outcome, QUIET, STRONG, WARNING, paint};
use super::report;
use crate::model::{Built, Masker, Snapshot};
use crate::source::{Finding, count};
use crate::tools::FetchedCopy;

/// Show the environments and their targets as a tree, with object counts and gaps
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe targets .
  kubeloupe targets . --environment prod
  kubeloupe targets . -o json | jq -r '.targets[] | select(.gaps != []) | .id'")]
pub struct Arguments {
    /// The form of the list
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

pub fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.open()?;
    let findings = snapshot.reading_findings();
    let errors: Vec<_> = findings.iter().map(Arc::as_ref).filter(|finding| finding.is_error()).collect();
    let status = report::findings(snapshot, &errors);
    let masker = snapshot.masker();
    match arguments.output {
        Format::Text => output::print(&masker.text(&text(snapshot)))?,
        Format::Json => {
            let targets: Vec<_> = snapshot.built.iter().map(|built| json_of(snapshot, &masker, built)).collect();
            let gaps: Vec<_> =
                snapshot.gaps().filter(|(built, _)| built.is_none()).map(|(_, gap)| masker.text(&gap.reason)).collect();
            let copy_of = |copy: &Arc<FetchedCopy>| {
                let source = masker.text(&copy.remote.to_string()).into_owned();
                json!({"source": source, "version": copy.version, "moving": copy.is_moving, "ageSeconds": copy.age().as_secs()})
            };
            let fetched: Vec<_> = snapshot.fetched_sources().iter().map(copy_of).collect();
            output::print_json(&json!({"targets": targets, "gaps": gaps, "fetched": fetched}))?;
        }
    }
    Ok(status)
}

fn json_of(snapshot: &Snapshot, masker: &Masker<'_>, built: &Built) -> serde_json::Value {
    let target = &built.target;
    let place = snapshot.definition_of(target);
    json!({
        "id": target.id,
        "tool": target.kind,
        "environment": target.environment,
        "parent": target.parent.as_ref().map(|parent| &parent.id),
        "path": (!target.path.as_os_str().is_empty()).then(|| shown(&target.path)),
        "file": place.map(|place| shown(place.file.path())),
        "line": place.map(|place| snapshot.position(place).line),
        "objects": built.build.objects.len(),
        "gaps": built.gaps().map(|gap| masker.text(&gap.reason).into_owned()).collect::<Vec<_>>(),
    })
}

fn text(snapshot: &Snapshot) -> String {
    let mut by_environment = IndexMap::<_, Vec<&Built>>::new();
    for built in &snapshot.built {
        by_environment.entry(built.target.environment.as_ref()).or_default().push(built);
    }
    by_environment.sort_by(|a, _, b, _| (a.is_none(), a).cmp(&(b.is_none(), b)));
    let environments = by_environment.keys().flatten().count();
    let mut text = String::new();
    for (environment, targets) in &by_environment {
        if environments > 0 {
            let title = environment.map_or("In no environment".to_owned(), |name| format!("Environment {name}"));
            text += &format!("{}\n", paint(STRONG.underline(), title));
        }
        let mut depths = FxHashMap::default();
        for built in targets {
            let depth = built.target.parent.as_ref().and_then(|parent| depths.get(parent)).map_or(0, |depth| depth + 1);
            depths.insert(built.target.key(), depth);
            text += &rows(built, &"  ".repeat(depth + usize::from(environments > 0)));
        }
        text.push('\n');
    }
    for (_, gap) in snapshot.gaps().filter(|(built, _)| built.is_none()) {
        text += &format!(
            "{} {}\n",
            paint(WARNING, "gap:"),
            paint(QUIET, format!("{} ({})", gap.reason, snapshot.place(gap.span)))
        );
    }
    for copy in snapshot.fetched_sources().iter().filter(|copy| copy.is_moving) {
        text += &format!(
            "{} {}\n",
            paint(ACCENT, "may move:"),
            paint(QUIET, format!("{} ({})", copy.remote, copy.summary()))
        );
    }
    let objects = snapshot.built.iter().map(|built| built.build.objects.len()).sum();
    let counts = [
        (environments, "environment"),
        (snapshot.built.len(), "target"),
        (objects, "object"),
        (snapshot.gaps().map(|(_, gap)| (gap.span, &gap.reason)).collect::<IndexSet<_>>().len(), "gap"),
    ];
    let counts: Vec<_> =
        counts.into_iter().filter(|&(number, _)| number > 0).map(|(number, noun)| count(number, noun)).collect();
    text + &paint(STRONG, counts.join(", ")) + "\n"
}

fn rows(built: &Built, indent: &str) -> String {
    let target = &built.target;
    let mut facts = vec![target.kind.title().to_owned(), count(built.build.objects.len(), "object")];
    if target.spec.is_some() && !target.path.as_os_str().is_empty() {
        facts.push(shown(&target.path));
    }
    let fault =
        built.build.findings.iter().any(Finding::is_error).then(|| format!("  {}", paint(BAD, "does not build")));
    let mut text = format!(
        "{indent}{}  {}{}\n",
        paint(ACCENT, &target.id),
        paint(QUIET, facts.join(", ")),
        fault.unwrap_or_default()
    );
    for gap in built.gaps() {
        text += &format!("{indent}  {} {}\n", paint(WARNING, "gap:"), paint(QUIET, &gap.reason));
    }
    text
}
