//! What the API server says to an object that is created afresh.
//!
//! A built-in kind is decoded, held to what its schema declares, and then to the server's own [`rules`].
//! A custom resource is decoded, given its defaults, held to its CRD's constraints, and then to its [`cel`] rules.

mod api;
mod cache;
mod cel;
mod custom;
mod declared;
mod decode;
mod deploy_kinds;
mod faults;
mod field;
mod formats;
mod hosted_pods;
mod pattern;
mod published;
mod releases;
mod report;
mod rules;
#[cfg(test)]
mod tests;
mod types;
mod unfinished;
mod unknown;

use decode::{Decoder, Decoding};
use faults::{Fault, FaultKind, FaultLog, MOST_FAULTS};
use field::Field;
pub use hosted_pods::validate_hosted_pod;
use releases::{Objections, most_lenient};
pub(super) use rules::VOLUME_SETTINGS;

use super::schema_defaults::{try_schema_defaults, with_schema_defaults};
use crate::manifest::Object;
use crate::schema::{Conversion, KindSchema, KubeVersion, Provenance, Schema, Schemas, VersionSchema};
use crate::source::{Code, Finding, limits};
use crate::yaml::{FieldPath, Node};

/// The server refuses the object if any of the findings is an error.
///
/// When no release is named, the findings are those of the known release that objects least.
pub fn validate_create(object: &Object, schemas: &Schemas) -> Vec<Finding> {
    if let Some(encrypted) = unfinished::encrypted(object) {
        return vec![encrypted];
    }
    // Custom resources are judged alike in every release.
    if schemas.kind(&object.group_kind()).is_some_and(|kind| kind.conversion != Conversion::BuiltIn) {
        return validate_in(schemas.oldest_release(), object, schemas).0;
    }
    most_lenient(schemas, |release| validate_in(release, object, schemas))
}

fn validate_in(release: KubeVersion, object: &Object, schemas: &Schemas) -> (Vec<Finding>, Objections) {
    let mut findings = Vec::new();
    let resolved = api::resolve(object, schemas, release, &mut findings);
    let log = FaultLog::new(release);
    match resolved {
        Some((kind, version)) if kind.conversion == Conversion::BuiltIn => built_in(&log, object, kind, version),
        Some((kind, version)) => match try_schema_defaults(object.root(), &version.schema) {
            Some(filled) => custom_resource(&log, object, filled, kind, version),
            None => {
                let message = format!(
                    "its CRD's defaults grow this object past the limit of {} values",
                    limits::DEFAULTED_VALUES
                );
                findings.push(object.finding(Code::LimitExceeded, &FieldPath::ROOT, message));
            }
        },
        None if findings.iter().any(Finding::is_error) => {}
        None => schemaless(&log, object),
    }
    if log.is_full() {
        let message = format!("checking this object stopped after {MOST_FAULTS} faults");
        findings.push(object.finding(Code::NotChecked, &FieldPath::ROOT, message));
    }
    let lacks_kind = resolved.is_none() && findings.iter().any(Finding::is_error);
    let lacks_api = lacks_kind || log.has(|kind| kind == FaultKind::OtherRelease);
    let mut faults = log.into_faults();
    findings.extend(unfinished::set_aside_variables(object, &mut faults));
    findings.extend(unfinished::exported(object));
    let from_table = resolved.filter(|(kind, _)| kind.provenance == Provenance::BuiltIn);
    findings.extend(faults.into_iter().map(|fault: Fault| match from_table {
        Some((_, version)) if fault.kind == FaultKind::UnknownField => {
            let is_slip = fault.fix.is_some() || unknown::is_near_miss(&fault.path, &version.schema);
            let finding = report::finding(object, fault);
            if is_slip { finding } else { api::in_doubt_if_newer(finding, release) }
        }
        _ => report::finding(object, fault),
    }));
    if let Some(kind) = resolved.is_none().then(|| schemas.published(&object.gvk())).flatten() {
        published::check(object, kind, &mut findings);
    }
    let faults = findings.iter().filter(|finding| finding.is_error()).count();
    (findings, Objections { lacks_api, faults })
}

/// The CEL rules of `schema` that compare the new object with the `old` one.
pub fn validate_transition(old: &Node, new: &Object, schema: &Schema) -> Vec<Finding> {
    let log = FaultLog::default();
    let (old, root) = (with_schema_defaults(old, schema), with_schema_defaults(new.root(), schema));
    cel::check_update(Field::root(&log, &root), &old, schema);
    log.into_faults().into_iter().map(|fault| report::finding(new, fault)).collect()
}

fn built_in(log: &FaultLog, object: &Object, kind: &KindSchema, version: &VersionSchema) {
    let root = Field::root(log, object.root());
    let decoder = Decoder::native(&version.schema);
    decoder.decode(root, &version.schema);
    declared::check(root, &version.schema);
    rules::built_in(root, kind);
}

fn custom_resource(log: &FaultLog, object: &Object, mut filled: Node, kind: &KindSchema, version: &VersionSchema) {
    let (schema, has_status_subresource) = (&*version.schema, version.has_status_subresource);
    let written = Field::root(log, object.root());
    Decoder { root: schema, decoding: Decoding::Custom, has_status_subresource }.decode(written, schema);
    if has_status_subresource {
        filled.remove(&FieldPath::of_keys(&["status"]));
    }
    let root = Field::root(log, &filled);
    rules::custom_resource(written, kind.scope);
    custom::check(root, schema);
    // As on the server: rules may count on the types and the required fields.
    if !log.has(|kind| matches!(kind, FaultKind::WrongType | FaultKind::Missing | FaultKind::UnknownField)) {
        cel::check_create(root, schema);
    }
}

/// Labels and annotations are the same in every kind. Names are not, since an aggregated API may have rules of its own.
fn schemaless(log: &FaultLog, object: &Object) {
    let schema = crate::schema::object_meta();
    let metadata = Field::root(log, object.root()).get("metadata");
    let decoder = Decoder::native(&schema);
    for key in ["labels", "annotations"] {
        if let Some(known) = schema.field(key) {
            decoder.decode(metadata.get(key), known);
        }
    }
    rules::labels_and_annotations(metadata);
}
