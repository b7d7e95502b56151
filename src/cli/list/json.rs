//! The listing for scripts.

use rayon::prelude::*;
use serde::Serialize;

use super::{contexts, is_listed, place, trace_charts};
use crate::analysis::Context;
use crate::cli::arguments::shown;
use crate::cli::report;
use crate::deploy::{Environment, TargetId};
use crate::discover::{Confidence, ObjectIndex, Site};
use crate::model::{Built, Snapshot};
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
    target: &'a TargetId,
    environment: Option<&'a Environment>,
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
    /// Only for an image that a chart printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<SetAt>,
}

/// A value from the command line has no file and line, and `appVersion` or a template no key.
#[derive(Serialize)]
struct SetAt {
    key: Option<FieldPath>,
    file: Option<String>,
    line: Option<usize>,
    /// The empty key that would override `appVersion`.
    #[serde(rename = "unsetKey", skip_serializing_if = "Option::is_none")]
    unset_key: Option<FieldPath>,
}

#[derive(Serialize)]
struct Reference<'a> {
    #[serde(flatten)]
    found: Found<'a>,
    target: Option<&'a str>,
    resolved: bool,
}

pub fn listing(snapshot: &Snapshot) -> Listing<'_> {
    trace_charts(snapshot);
    let contexts: Vec<_> =
        snapshot.built.iter().flat_map(|built| contexts(built).map(|context| (&**built, context))).collect();
    let objects = contexts.par_iter().flat_map(|&(built, context)| {
        let indexes = (0..context.inventory.objects().len()).into_par_iter();
        indexes.map(move |index| listed(snapshot, built, context, ObjectIndex(index)))
    });
    Listing { objects: objects.collect(), skipped: report::skipped_json(snapshot) }
}

fn listed<'a>(snapshot: &Snapshot, built: &'a Built, context: Context<'a>, index: ObjectIndex) -> Listed<'a> {
    let (target, inventory) = (&built.target, context.inventory);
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
            origin: snapshot.chart_origin(built, object, site).map(|origin| {
                let span = Some(origin.span).filter(|span| !span.is_none());
                let (file, line) = span.map(|span| (shown(span.file.path()), snapshot.position(span).line)).unzip();
                SetAt { key: origin.key, file, line, unset_key: snapshot.unset_tag_key(built, object, site) }
            }),
        }
    };
    let reference = |site: &'a Site| {
        let resolved = context.resolve(index, site).map(|(holder, target)| holder.object(target).kind());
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
        target: &target.id,
        environment: target.environment.as_ref(),
        images: sites.images().map(found).collect(),
        references: sites.references().filter(|site| is_listed(built, inventory, site)).map(reference).collect(),
    }
}
