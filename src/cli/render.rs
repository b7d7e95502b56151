//! `kubeloupe render`

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::arguments::{Input, open, single_target};
use super::output::{self, BAD, Failure, Outcome, QUIET, Status, paint};
use super::{report, updates};
use crate::deploy::TargetKind;
use crate::model::{Built, EffectKind, Effects, Settings, Snapshot};
use crate::source::{Code, count};
use crate::tools::{Gap, GapCause, Hides, Remote, kustomize};
use crate::yaml::Node;

/// Print the manifests as they will be deployed, after a recipe's rewrites
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe render k8s/ --image gcr.io/games/server=:v2 | kubectl apply -f -
  kubeloupe render k8s/ --name-prefix dev- --diff
  kubeloupe render overlays/prod --image web=:2.0 --write     Edits its kustomization
  kubeloupe render . --registry quay.io=mirror.example.com --write     Edits each image where it is set")]
pub struct Arguments {
    /// Print what --write would change
    #[arg(long, conflicts_with_all = ["write", "output"])]
    diff: bool,
    /// Write each value where it is set, or into the one target's kustomization
    #[arg(long, conflicts_with = "output")]
    write: bool,
    /// Print or write what is known, with the gaps on standard error
    #[arg(long)]
    allow_gaps: bool,
    /// Let --registry move the addresses of charts too
    #[arg(long)]
    charts: bool,
    /// YAML text, or one JSON List
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "yaml")]
    Text,
    Json,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'a str,
    kind: &'a str,
    items: Vec<&'a Node>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let mut settings = arguments.input.settings();
    settings.tools.moves_charts = arguments.charts;
    if arguments.diff || arguments.write {
        return edit_files(&arguments, settings);
    }
    // A chart may make random passwords, which must not be handed out twice.
    settings.tools.helm.is_fresh = true;
    settings.tools.reveals_secrets = true;
    let snapshot = open(settings.for_one_target())?;
    if snapshot.settings.environment.is_none() {
        single_target(snapshot)?;
    }
    if report::reading(snapshot) == Status::Faulty {
        return Ok(Status::Faulty);
    }
    let is_partial = snapshot.gaps().any(|(built, gap)| !built.is_some_and(|built| is_of_skaffold_release(built, gap)))
        || matches!(&snapshot.built[..], [only] if snapshot.is_unrendered_chart(only));
    if is_partial && !arguments.allow_gaps {
        return Ok(fail("this is not all that gets deployed; --allow-gaps prints what is known"));
    }
    if let [built] = &snapshot.built[..] {
        tell_about_recipe(snapshot, built);
    }
    match arguments.output {
        Format::Json => {
            let items =
                snapshot.built.iter().flat_map(|built| &built.build.objects).map(|object| object.root()).collect();
            output::print_json(&List { api_version: "v1", kind: "List", items })?;
        }
        Format::Text => match snapshot.whole_output() {
            Ok(bytes) => output::print_bytes(&bytes)?,
            Err(fault) => return Ok(report::findings(snapshot, &[&fault])),
        },
    }
    Ok(Status::Done)
}

fn edit_files(arguments: &Arguments, settings: Settings) -> Outcome {
    let snapshot = &open_to_write(settings)?;
    let only = snapshot.only_target_to_write();
    let has_errors = tell_about_reading(snapshot, only) == Status::Faulty;
    if let Some(built) = only {
        if has_errors {
            return Ok(fail("nothing is written while there are errors; mend them, or `ignore` their files"));
        }
        let is_partial = built.build.gaps.iter().any(|gap| !is_of_skaffold_release(built, gap));
        if (is_partial || snapshot.is_unrendered_chart(built)) && !arguments.allow_gaps {
            return Ok(fail("this is not all that gets deployed; --allow-gaps writes what is known"));
        }
        tell_about_recipe(snapshot, built);
    }
    if snapshot.recipe.is_empty() {
        output::tell("There is no recipe, so no file changes. Add a rewrite, such as --image OLD=NEW.\n");
        return Ok(Status::Done);
    }
    let write = snapshot.write_recipe()?;
    if only.is_none() {
        tell_missed(&write.effects);
    }
    updates::tell_caveats(&write.caveats);
    if arguments.write { updates::write(&write.updates) } else { updates::print_diff(snapshot, &write.updates) }?;
    if !write.updates.is_empty() && only.is_none() {
        output::tell(&format!("{}.\n", write.effects.summary()));
    }
    for sentence in &write.left {
        fail(sentence);
    }
    let hides_manifests =
        |(built, gap): (Option<&Arc<Built>>, &Gap)| !is_of_chart(built, gap) && gap.hides != Hides::Values;
    if only.is_none() && !arguments.allow_gaps && snapshot.gaps().any(hides_manifests) {
        return Ok(fail("what is in the gaps above is left as it is; close them, or pass --allow-gaps"));
    }
    Ok(Status::faulty_if(!write.left.is_empty()))
}

/// The values of a chart are written without the chart, so the charts that were not rendered are only counted.
///
/// With one target to write, the targets that it declares have no say.
fn tell_about_reading(snapshot: &Snapshot, only: Option<&Built>) -> Status {
    let is_only = |built: &Arc<Built>| only.is_some_and(|only| std::ptr::eq(only, &**built));
    let of_charts = snapshot.gaps().filter(|&(built, gap)| is_of_chart(built, gap) && !built.is_some_and(is_only));
    let of_charts: FxHashSet<_> = of_charts.map(|(_, gap)| (gap.span, &gap.reason)).collect();
    let mut findings = snapshot.reading_findings();
    findings.retain(|finding| !of_charts.contains(&(finding.span, &finding.message)));
    // With many targets, the write itself says which rules match nothing.
    findings.retain(|finding| only.is_some() || finding.code != Code::UnusedRule);
    if only.is_some() {
        let others = snapshot.built.iter().filter(|built| !is_only(built)).flat_map(|built| &built.build.findings);
        findings.retain(|finding| !others.clone().any(|other| *other == **finding));
    }
    let status = report::findings(snapshot, &findings.iter().map(|finding| &**finding).collect::<Vec<_>>());
    if !of_charts.is_empty() {
        updates::tell_caveats(&[format!(
            "{} not rendered: images in the values are written, and the defaults are not seen. \
             `kubeloupe targets` says why.",
            count(of_charts.len(), "chart") + if of_charts.len() == 1 { " was" } else { " were" }
        )]);
    }
    status
}

fn tell_missed(effects: &Effects) {
    const MOST_NAMED: usize = 10;
    let missed: Vec<_> = effects.objects.iter().filter(|effect| effect.kind == EffectKind::Missed).collect();
    let mut lines: Vec<_> = missed.iter().take(MOST_NAMED).map(|it| format!("{} ({})", it.subject, it.place)).collect();
    if missed.len() > MOST_NAMED {
        let more = missed.len() - MOST_NAMED;
        lines.push(format!("and {more} more like these; `kubeloupe check` with the same recipe lists each"));
    }
    updates::tell_caveats(&lines);
}

/// A folder that `--target` names is written by itself. So is a kustomization that is the PATH, unless it is the top of
/// other targets.
fn open_to_write(settings: Settings) -> Result<Snapshot, Failure> {
    if settings.target.is_some() {
        return Ok(open(settings.for_one_target())?.clone());
    }
    let snapshot = open(settings)?;
    let is_kustomization = matches!(&snapshot.settings.paths[..], [path]
        if kustomize::is_kustomization_file(path) || kustomize::file_in(path, &*snapshot.files).is_some());
    let is_below = |path: &std::path::Path| path != snapshot.root && path.starts_with(&snapshot.root);
    let holds_others = snapshot.targets().any(|target| target.spec.is_some() && is_below(&target.path));
    let is_top = holds_others || snapshot.changes_images_of_release();
    if !is_kustomization || is_top || snapshot.only_target_to_write().is_some() {
        return Ok(snapshot.clone());
    }
    Ok(snapshot.derive((*snapshot.settings).clone().for_one_target(), &[])?)
}

fn is_of_chart(built: Option<&Arc<Built>>, gap: &Gap) -> bool {
    matches!(gap.cause, GapCause::HelmNotAllowed | GapCause::NotFetched(Remote::Chart { .. }))
        || built.is_some_and(|built| built.target.kind == TargetKind::Helm) && gap.hides != Hides::Values
}

fn fail(message: &str) -> Status {
    output::tell(&format!("{}: {}\n", paint(BAD.bold(), "error"), output::passage(message)));
    Status::Faulty
}

/// A Skaffold config is printed without the releases that could not be rendered, with a warning.
fn is_of_skaffold_release(built: &Built, gap: &Gap) -> bool {
    built.target.kind == TargetKind::Skaffold
        && (gap.span.file.path() == built.target.path || !built.build.went_through_kustomize())
}

/// A rule that does less than was asked must not pass in silence, though only `check` fails on it.
fn tell_about_recipe(snapshot: &Snapshot, built: &Built) {
    if snapshot.recipe.is_empty() {
        return;
    }
    report::findings(snapshot, &built.remarks().iter().filter(|remark| remark.span.is_none()).collect::<Vec<_>>());
    let missed = built.misses().iter().filter(|miss| miss.cause.rule.is_some()).count();
    if missed > 0 {
        let note =
            format!("The recipe does not reach {}; `kubeloupe check` says where and why.", count(missed, "field"));
        output::tell(&(paint(QUIET, note) + "\n"));
    }
}
