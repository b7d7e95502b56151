//! `kubeloupe images`

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::arguments::{Input, shown};
use super::output::{self, Format, Outcome, Status, WARNING, paint};
use super::report;
use crate::discover::Confidence;
use crate::model::{ImageUse, Snapshot};
use crate::source::count;

/// Print each image once, in full, one a line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe images .
  kubeloupe images . --environment prod --strict | xargs -n1 crane digest
  kubeloupe images . -o json                         With the line that sets each tag")]
pub struct Arguments {
    /// Exit with 1 if there is a gap, and so perhaps more images
    #[arg(long)]
    strict: bool,
    /// A list, or JSON with each use and its origin
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
    #[command(flatten)]
    input: Input,
}

pub fn run(arguments: Arguments) -> Outcome {
    let snapshot = arguments.input.open()?;
    let reading = report::reading(snapshot);
    let uses = super::progress::during(|| "Tracing images".to_owned(), || snapshot.image_uses());
    let masker = snapshot.masker();
    let (mut by_image, mut left_out) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for found in &uses {
        match &found.full {
            Some(full) => by_image.entry(masker.text(full)).or_default().push(found),
            None if found.confidence == Confidence::Possible => {}
            None => _ = left_out.insert((masker.text(&found.written), found.origin)),
        }
    }
    for (image, origin) in &left_out {
        warn(format!("`{image}` is left out, since no node can pull it as it stands ({})", snapshot.place(*origin)));
    }
    match arguments.output {
        Format::Text => {
            let (sure, doubtful): (Vec<_>, Vec<_>) =
                by_image.iter().partition(|(_, uses)| surest(uses) != Confidence::Possible);
            if !doubtful.is_empty() {
                warn(format!("left out {} that may be images; `-o json` has them", count(doubtful.len(), "value")));
            }
            output::print_bytes(sure.iter().map(|(image, _)| format!("{image}\n")).collect::<String>().as_bytes())?;
        }
        Format::Json => {
            let images = by_image.iter().map(|(image, uses)| {
                let places: Vec<_> = uses.iter().map(|found| use_json(snapshot, found)).collect();
                json!({"image": image, "kind": "container", "confidence": surest(uses), "uses": places})
            });
            let gaps = snapshot.gaps().map(|(built, gap)| {
                let target = built.map(|built| &built.target);
                let environment = target.and_then(|target| target.environment.as_ref());
                json!({"target": target.map(|target| &target.id), "environment": environment, "reason": masker.text(&gap.reason)})
            });
            output::print_json(&json!({"images": images.collect::<Vec<_>>(), "gaps": gaps.collect::<Vec<_>>()}))?;
        }
    }
    let is_partial = snapshot.gaps().next().is_some() || !left_out.is_empty();
    Ok(Status::faulty_if(reading == Status::Faulty || arguments.strict && is_partial))
}

fn warn(text: String) {
    output::tell(&format!("{}: {}\n", paint(WARNING.bold(), "warning"), paint(anstyle::Style::new(), text)));
}

fn surest(uses: &[&ImageUse]) -> Confidence {
    uses.iter().map(|found| found.confidence).min().unwrap_or(Confidence::Possible)
}

fn use_json(snapshot: &Snapshot, found: &ImageUse) -> serde_json::Value {
    let target = &snapshot.built[found.target].target;
    json!({
        "target": target.id,
        "environment": target.environment,
        "kind": found.object.kind(),
        "namespace": found.object.namespace(),
        "name": found.object.display_name(),
        "path": found.path,
        "file": shown(found.origin.file.path()),
        "line": snapshot.position(found.origin).line,
    })
}
