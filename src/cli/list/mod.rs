//! `kubeloupe list`

mod json;
mod text;

use rayon::prelude::*;

use super::arguments::{Input, open, single_target};
use super::output::{self, Outcome};
use super::report;
use crate::analysis::Context;
use crate::analysis::graph::{Extent, Graph};
use crate::discover::{Inventory, Part, Place, Site};
use crate::manifest::Object;
use crate::model::{Built, Snapshot};
use crate::source::Span;

/// Show every image and reference, grouped by kind and path
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe list k8s/
  kubeloupe list k8s/ --crd crds/                    Schemas find more in custom kinds
  kubeloupe list . -o json | jq -r '.objects[].images[].value' | sort -u
  kubeloupe list overlays/prod -o svg > graph.svg    Who refers to whom")]
pub struct Arguments {
    /// A listing, or one target's graph of references and selectors
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Mermaid,
    Svg,
}

pub fn run(arguments: Arguments) -> Outcome {
    let snapshot = match arguments.output {
        Format::Text | Format::Json => arguments.input.open()?,
        Format::Mermaid | Format::Svg => open(arguments.input.settings().for_one_target())?,
    };
    let status = report::reading(snapshot);
    match arguments.output {
        Format::Text => output::print(&text::listing(snapshot))?,
        Format::Json => output::print_json(&json::listing(snapshot))?,
        Format::Mermaid => output::print_bytes(graph(snapshot)?.to_mermaid().as_bytes())?,
        Format::Svg => output::print_bytes(graph(snapshot)?.to_svg().as_bytes())?,
    }
    Ok(status)
}

/// The target's objects, and then the values of its charts that were not rendered.
fn contexts(built: &Built) -> [Context<'_>; 2] {
    [built.context(), Context { inventory: built.unrendered_values(), ..built.context() }]
}

/// A name in a chart's values is not known to refer to anything.
fn is_listed(built: &Built, inventory: &Inventory, site: &Site) -> bool {
    site.referent().is_none() || std::ptr::eq(inventory, built.inventory())
}

/// Each chart needs one more run of Helm for its origins, so they are made side by side.
fn trace_charts(snapshot: &Snapshot) {
    snapshot.built.par_iter().for_each(|built| {
        for chart in &built.build.charts.rendered {
            chart.prepare_origins(built.discovery(), &*snapshot.programs);
        }
    });
}

/// The field in the object's own file, even if a rule gave it another value; else the patch that added it.
fn place(snapshot: &Snapshot, object: &Object, site: &Site) -> Span {
    let repository = site.parts.as_ref().and_then(|parts| parts.repository.as_ref());
    if let Some(part) = repository.filter(|part| matches!(part.place, Place::InText { .. })) {
        return locate(snapshot, part).or(object.span());
    }
    object.origin(&site.path).map_or(site.span, |node| node.span).or(object.span())
}

fn locate(snapshot: &Snapshot, part: &Part) -> Span {
    snapshot.text(part.span.file).map_or(part.span, |source| part.locate(&source))
}

fn graph(snapshot: &Snapshot) -> Result<Graph, output::Failure> {
    let built = single_target(snapshot)?;
    Ok(Graph::new(&built.context(), built.findings(), Extent::Whole, usize::MAX))
}
