//! The listing for scripts.

use rayon::prelude::*;
use serde::Serialize;

use super::place;
use crate::cli::arguments::shown;
use crate::cli::report;
use crate::discover::{Confidence, Inventory, ObjectIndex, Site};
use crate::model::Snapshot;
use crate::yaml::FieldPath;

#[derive(Serialize)]
pub struct Listing<'a> {
    objects: Vec<Listed<'a>>,
    skipped: Vec<serde_json::Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    file: String,
    line: usize,
    images: Vec<Found<'a>>,
    references: Vec<Reference<'a>>,
}

#[derive(Serialize)]
struct Found<'a> {
    path: &'a FieldPath,
    value: String,
    /// The whole image, of which `value` may be only the repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<&'a str>,
    /// Only for a field that a patch in another file added.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    line: usize,
    confidence: Confidence,
    reason: &'a str,
}

#[derive(Serialize)]
struct Reference<'a> {
    #[serde(flatten)]
    found: Found<'a>,
    target: Option<&'a str>,
    resolved: bool,
}

pub fn listing(snapshot: &Snapshot) -> Listing<'_> {
    let inventories = snapshot.built.par_iter().map(|built| built.inventory());
    let objects = inventories.flat_map(|inventory| {
        let indexes = (0..inventory.objects().len()).into_par_iter();
        indexes.map(move |index| listed(snapshot, inventory, ObjectIndex(index)))
    });
    Listing { objects: objects.collect(), skipped: report::skipped_json(snapshot) }
}

fn listed<'a>(snapshot: &Snapshot, inventory: &'a Inventory, index: ObjectIndex) -> Listed<'a> {
    let (object, sites) = (inventory.object(index), inventory.sites(index));
    let found = |site: &'a Site| {
        let span = place(snapshot, object, site);
        Found {
            path: &site.path,
            value: site.qualified_value(),
            image: site.referent().is_none().then_some(site.value.as_str()),
            file: (span.file != object.file()).then(|| shown(span.file.path())),
            line: snapshot.position(span).line,
            confidence: site.confidence,
            reason: &site.reason,
        }
    };
    let reference = |site: &'a Site| {
        let resolved = inventory.resolve(index, site).map(|target| inventory.object(target).kind());
        let target = resolved.or_else(|| site.referent()?.kind.as_deref());
        Reference { found: found(site), target, resolved: resolved.is_some() }
    };
    Listed {
        api_version: object.api_version(),
        kind: object.kind(),
        namespace: object.namespace(),
        name: object.display_name(),
        file: shown(object.file().path()),
        line: snapshot.position(object.span()).line,
        images: sites.images().map(found).collect(),
        references: sites.references().map(reference).collect(),
    }
}
