//! `kubeloupe explain`

mod json;
mod text;

use std::path::PathBuf;

use super::arguments::{self, RecipeFlags, WorkspaceFlags};
use super::output::{self, Failure, Outcome};
use super::report;
use crate::analysis::explain::{Example, Explainer, Explanation, Field, Filter, Row, compare, html, rows};
use crate::schema::Schemas;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// One self-contained web page with every field below
    Html,
}

/// Show how a kind is built: its fields, where it keeps images and references, and which tool reaches them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe explain deploy.spec.strategy
  kubeloupe explain fleet --marked --crd agones.yaml      Its images, references, labels and selectors
  kubeloupe explain rollout k8s/ --recursive              Without a CRD, inferred from the objects
  kubeloupe explain hpa --compare v1
  kubeloupe explain cronjob --example > backup.yaml
  kubeloupe explain fleet --crd agones.yaml -o html > fleet.html")]
pub struct Arguments {
    /// A kind, plural or short name, perhaps with its group, and then a field: fleets.agones.dev.spec
    #[arg(value_name = "KIND[.FIELD...]")]
    query: String,
    /// Manifests with CRDs, or with objects of the kind
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The version to explain [default: the one that a server prefers]
    #[arg(long, value_name = "GROUP/VERSION")]
    api_version: Option<String>,
    /// Every field below, without descriptions
    #[arg(long)]
    recursive: bool,
    /// Only the fields with this in their name or, failing that, in their description
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Only the fields that hold an image, a reference, labels or a selector
    #[arg(long)]
    marked: bool,
    /// What has been added, removed and retyped since this version
    #[arg(long, value_name = "VERSION", conflicts_with_all = ["recursive", "search", "marked"])]
    compare: Option<String>,
    /// Print a minimal object of the kind
    #[arg(long, conflicts_with_all = ["recursive", "search", "marked", "compare"])]
    example: bool,
    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    workspace: WorkspaceFlags,
}

impl Arguments {
    fn filter(&self) -> Filter {
        Filter { text: self.search.clone().unwrap_or_default(), marked_only: self.marked }
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    if arguments.output == Format::Html && (arguments.example || arguments.compare.is_some()) {
        return Err("-o html shows a kind's fields, so it cannot be used with --example or --compare"
            .to_owned()
            .into());
    }
    let snapshot = arguments::open(arguments.workspace.settings(&arguments.paths, &RecipeFlags::default()))?;
    let status = report::reading(snapshot);
    let objects: Vec<_> = snapshot.built.iter().flat_map(|built| built.build.objects.iter().cloned()).collect();
    // Each target has its own configuration, so among several only the tools' defaults hold for all.
    let reach = if let [built] = &snapshot.built[..] { built.build.reach.clone() } else { Default::default() };
    let explainer = Explainer { discovery: snapshot.discovery(), objects: &objects, reach: &reach };

    let (gvk, path) = explainer.find(&arguments.query, arguments.api_version.as_deref())?;
    let explanation = explainer.explain(&gvk);
    let field = explanation.root.find(&gvk.kind, &path)?;
    if arguments.example {
        print_example(&explanation, snapshot.schemas(), arguments.output)?;
    } else if let Some(version) = &arguments.compare {
        let old = explainer.at_version(&gvk.group_kind(), version.rsplit('/').next())?;
        let changes = compare(&explainer.root(&old).find(&old.to_string(), &path)?, &field);
        match arguments.output {
            Format::Json => output::print_json(&json::changes(&old, &gvk, &changes))?,
            Format::Text | Format::Html => output::print(&text::changes(&old, &gvk, &changes))?,
        }
    } else if arguments.output == Format::Html {
        let example = Example::new(&gvk, snapshot.schemas()).map(|example| example.to_yaml());
        output::print_bytes(html::page(&explanation, &field, &arguments.filter(), example.as_deref()).as_bytes())?;
    } else {
        print_fields(&explanation, &field, &arguments)?;
    }
    Ok(status)
}

fn print_example(explanation: &Explanation, schemas: &Schemas, format: Format) -> Result<(), Failure> {
    let no_schema = || format!("{} has no schema to make an example from; give its CRD with --crd", explanation.gvk);
    let example = Example::new(&explanation.gvk, schemas).ok_or_else(no_schema)?;
    match format {
        Format::Text | Format::Html => output::print_bytes(example.to_yaml().as_bytes()),
        Format::Json => output::print_json(&example),
    }
}

fn print_fields(explanation: &Explanation, field: &Field, arguments: &Arguments) -> Result<(), Failure> {
    let filter = arguments.filter();
    let opens = |field: &Field| arguments.recursive && (arguments.output == Format::Json || !field.is_folded());
    let rows: Vec<Row> = if filter.is_empty() { rows(field, &opens) } else { filter.rows(field, &explanation.marks) };
    if arguments.output == Format::Json {
        return output::print_json(&json::fields(explanation, field, &rows));
    }
    let listing = match () {
        () if !filter.is_empty() => text::matches(explanation, &rows),
        () if arguments.recursive => text::tree(explanation, &rows),
        () => text::described(explanation, &rows),
    };
    output::print(&(text::heading(explanation, field) + &listing))
}
