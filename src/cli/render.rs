//! `kubeloupe render`

use super::arguments::{Input, open, single_target};
use super::output::{self, BAD, Outcome, QUIET, Status, paint};
use super::{report, updates};
use crate::deploy::{TargetKind, write_recipe};
use crate::model::{Built, Snapshot};
use crate::source::count;
use crate::tools::Gap;
use crate::yaml::Node;

/// Print the manifests as they will be deployed, after a recipe's rewrites
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe render k8s/ --image gcr.io/games/server=:v2 | kubectl apply -f -
  kubeloupe render k8s/ --name-prefix dev- --diff
  kubeloupe render overlays/prod --image web=:2.0 --write     Edits its kustomization")]
pub struct Arguments {
    /// Print what --write would change
    #[arg(long, conflicts_with_all = ["write", "output"])]
    diff: bool,
    /// Write the recipe into the files, or into the target's kustomization
    #[arg(long, conflicts_with = "output")]
    write: bool,
    /// Print what is known, with the gaps on standard error
    #[arg(long)]
    allow_gaps: bool,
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
    let edits_files = arguments.diff || arguments.write;
    let mut settings = arguments.input.settings().for_one_target();
    // A chart may make random passwords, which must not be handed out twice.
    settings.tools.helm.is_fresh = !edits_files;
    settings.tools.reveals_secrets = !edits_files;
    let snapshot = open(settings)?;
    if edits_files || snapshot.settings.environment.is_none() {
        single_target(snapshot)?;
    }
    if report::reading(snapshot) == Status::Faulty {
        return Ok(Status::Faulty);
    }
    let is_partial = snapshot.gaps().any(|(built, gap)| !built.is_some_and(|built| is_of_skaffold_release(built, gap)))
        || matches!(&snapshot.built[..], [only] if snapshot.is_unrendered_chart(only));
    if is_partial && !arguments.allow_gaps {
        let advice = "this is not all that gets deployed; --allow-gaps prints what is known";
        output::tell(&format!("{}: {advice}\n", paint(BAD.bold(), "error")));
        return Ok(Status::Faulty);
    }
    if let [built] = &snapshot.built[..] {
        tell_about_recipe(snapshot, built);
    }
    if edits_files {
        let built = single_target(snapshot)?;
        if snapshot.recipe.is_empty() {
            output::tell("There is no recipe, so no file changes. Add a rewrite, such as --image OLD=NEW.\n");
            return Ok(Status::Done);
        }
        let changes = write_recipe(&snapshot.request_of(built), &built.build)?;
        updates::tell_caveats(&changes.caveats);
        if arguments.write { updates::write(&changes.updates) } else { updates::print_diff(&changes.updates) }?;
        return Ok(Status::Done);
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
