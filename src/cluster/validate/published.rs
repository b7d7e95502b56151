//! A custom resource against the public catalogue's schema, which may be older or newer than the cluster's CRD.

use super::faults::FaultLog;
use super::{custom_resource, report, unfinished};
use crate::cluster::schema_defaults::try_schema_defaults;
use crate::manifest::Object;
use crate::schema::KindSchema;
use crate::source::{Code, Finding, Severity};

/// `findings` holds what is wrong with the object whatever its schema. What only the catalogue refuses is a warning.
pub fn check(object: &Object, kind: &KindSchema, findings: &mut Vec<Finding>) {
    let Some(version) = kind.versions.first() else { return };
    let Some(filled) = try_schema_defaults(object.root(), &version.schema) else { return };
    findings.retain(|finding| finding.code != Code::NoSchema);
    let log = FaultLog::default();
    custom_resource(&log, object, filled, kind, version);
    let mut faults = log.into_faults();
    let unchecked = unfinished::set_aside_variables(object, &mut faults);
    let certain = findings.len();
    for mut finding in faults.into_iter().map(|fault| report::finding(object, fault)).chain(unchecked) {
        if findings[..certain].iter().any(|known| known.path == finding.path) {
            continue;
        }
        if finding.is_error() {
            let doubt = "this goes by the schema catalogue, which may be out of date; pass your CRD with `--crd PATH`";
            finding.help = Some(finding.help.map_or(doubt.to_owned(), |help| format!("{help} ({doubt})")));
            finding.severity = Severity::Warning;
        }
        findings.push(finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::validate_create;
    use crate::manifest::fixture::object;
    use crate::schema::Schemas;
    use crate::yaml::{Dialect, parse_str};

    #[test]
    fn only_what_any_server_refuses_is_an_error() {
        let note = object("{apiVersion: a.io/v1, kind: Note, metadata: {name: a, labels: {a: 1}}, spec: {pages: x}}");
        let schema = "properties: {spec: {type: object, properties: {pages: {type: integer}}}}";
        let mut schemas = Schemas::default();
        schemas.add_published(&note.gvk(), &parse_str(schema, Dialect::Kubectl).documents[0].root);
        let found: Vec<_> =
            validate_create(&note, &schemas).into_iter().map(|it| (it.severity, it.path.unwrap())).collect();
        assert_eq!(found, [(Severity::Error, "metadata.labels.a".into()), (Severity::Warning, "spec.pages".into())]);
        assert_eq!(schemas.scope(&note.group_kind()), None);
    }
}
