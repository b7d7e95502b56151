//! `kubeloupe render`

use super::arguments::{Input, single_target};
use super::output::{self, Format, Outcome, Status};
use super::{report, updates};
use crate::workspace::{Built, SkipReason, Snapshot};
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
    /// YAML text, or one JSON List
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'a str,
    kind: &'a str,
    items: Vec<&'a Node>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.open()?;
    let built = single_target(snapshot)?;
    if report::reading(snapshot) == Status::Faulty || is_unrendered_chart(snapshot, built) {
        return Ok(Status::Faulty);
    }
    match arguments.output {
        Format::Json => {
            let items = built.build.objects.iter().map(|object| object.root()).collect();
            output::print_json(&List { api_version: "v1", kind: "List", items })?;
        }
        Format::Text => match snapshot.output(built) {
            Ok(bytes) => output::print_bytes(&bytes)?,
            Err(fault) => return Ok(report::findings(snapshot, &[&fault])),
        },
    }
    Ok(Status::Done)
}

fn is_unrendered_chart(snapshot: &Snapshot, built: &Built) -> bool {
    built.build.objects.is_empty()
        && snapshot.skipped().iter().any(|skipped| skipped.reason == SkipReason::HelmTemplate)
}
