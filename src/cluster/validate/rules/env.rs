//! Environment variables, and the downward API that volumes share with them.

use super::pod_context::Pod;
use crate::cluster::Quantity;
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{ANY_CASE_QUALIFIED_NAME, CONFIG_KEY, NO_BACKSTEPS, QUALIFIED_NAME, SUBDOMAIN, Syntax};
use crate::schema::Gate;

const VARIABLE_NAME: Syntax = Syntax {
    description: "printable ASCII without `=`",
    test: |text| text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && byte != b'='),
};

const SOURCE_NAME: Syntax =
    Syntax { test: |text| (SUBDOMAIN.test)(text.strip_suffix('-').unwrap_or(text)), ..SUBDOMAIN };

const VARIABLE_FIELDS: [&str; 10] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
    // The name that `spec.nodeName` had at first.
    "spec.host",
];

pub fn container(container: Field<'_>, pod: Pod<'_>) {
    for variable in container.get("env").items() {
        variable.get("name").is(&VARIABLE_NAME);
        let Some(source) = variable.find("valueFrom") else { continue };
        variable.at_most_one(&["value", "valueFrom"]);
        let sources = ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"];
        source.exactly_one(if source.has_gate(Gate::ENV_FILES) { &sources } else { &sources[..4] });
        if let Some(file) = source.find_gated("fileKeyRef", Gate::ENV_FILES) {
            file.get("key").is(&VARIABLE_NAME);
            file.get("path").is(&NO_BACKSTEPS);
            let name = file.get("volumeName");
            // A volume without a source is an `emptyDir`.
            let is_empty_dir = |volume: Field<'_>| {
                volume.entries().all(|(key, source)| matches!(key, "name" | "emptyDir") || !source.is_set())
            };
            name.must(pod.volume(name.str()).is_some_and(is_empty_dir), "name one of the pod's `emptyDir` volumes");
        }
        downward(source, &VARIABLE_FIELDS);
        for reference in source.each(&["configMapKeyRef", "secretKeyRef"]) {
            reference.get("name").required().is(&SUBDOMAIN);
            reference.get("key").is(&CONFIG_KEY);
        }
    }
    for source in container.get("envFrom").items() {
        source.exactly_one(&["configMapRef", "secretRef"]).get("prefix").is(&VARIABLE_NAME);
        source
            .each(&["configMapRef", "secretRef"])
            .for_each(|reference| _ = reference.get("name").required().is(&SOURCE_NAME));
    }
}

/// The `fieldRef` or `resourceFieldRef` of `source`, where `fields` are the pod's fields that it may name.
pub fn downward(source: Field<'_>, fields: &[&str]) {
    if let Some(reference) = source.find("fieldRef") {
        reference.get("apiVersion").one_of(&["v1"]);
        let path = reference.get("fieldPath");
        match path.str().strip_suffix("']").and_then(|rest| rest.split_once("['")) {
            Some(("metadata.labels", key)) => path.must((QUALIFIED_NAME.test)(key), "name a valid label"),
            Some(("metadata.annotations", key)) => {
                path.must((ANY_CASE_QUALIFIED_NAME.test)(key), "name a valid annotation")
            }
            _ => path.one_of(fields),
        };
    }
    if let Some(reference) = source.find("resourceFieldRef") {
        resource_field(reference);
    }
}

fn resource_field(reference: Field<'_>) {
    let resource = reference.get("resource");
    let name = resource.str().strip_prefix("limits.").or(resource.str().strip_prefix("requests.")).unwrap_or_default();
    let is_known = matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
    resource.must(is_known, "be `limits.` or `requests.` and then `cpu`, `memory` or `ephemeral-storage`");
    let units: &[&str] = match name {
        "cpu" => &["1m", "1"],
        _ => &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"],
    };
    let divisor = reference.get("divisor");
    let is_unit = |amount| amount == Quantity::ZERO || units.iter().any(|unit| Quantity::parse(unit) == Some(amount));
    if !divisor.quantity().is_none_or(is_unit) {
        divisor.log.add(divisor.not_among(units));
    }
}
