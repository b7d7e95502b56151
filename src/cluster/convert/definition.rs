//! CustomResourceDefinition, whose `v1beta1` could say once what `v1` says for each version.

use super::Converted;
use crate::cluster::edit::{Edit, edit_each};
use crate::yaml::Node;

/// The shared field's name, and its name in a version.
const SHARED: [(&str, &str); 4] = [
    ("validation", "schema"),
    ("subresources", "subresources"),
    ("additionalPrinterColumns", "additionalPrinterColumns"),
    ("selectableFields", "selectableFields"),
];
const COLUMNS: &str = "versions[*].additionalPrinterColumns[*]";
const CLIENT: [&[&str]; 2] = [&["conversion", "webhookClientConfig"], &["conversion", "webhook", "clientConfig"]];
const REVIEW_VERSIONS: [&[&str]; 2] =
    [&["conversion", "conversionReviewVersions"], &["conversion", "webhook", "conversionReviewVersions"]];

pub(super) fn up(Converted { root, .. }: &mut Converted) {
    let Some(spec) = root.value_mut(&["spec"]) else { return };
    if let Some(name) = spec.take(&["version"]).filter(|_| spec.items_at(&["versions"]).is_empty()) {
        let only = Node::map([("name", name), ("served", Node::bool(true)), ("storage", Node::bool(true))]);
        spec.put(&["versions"], Node::list([only]));
    }
    for (shared, own) in SHARED {
        if let Some(value) = spec.take(&[shared]) {
            spec.items_mut(&["versions"]).iter_mut().for_each(|version| version.fill(&[own], value.clone()));
        }
    }
    let pruned = spec.take(&["preserveUnknownFields"]).and_then(|flag| flag.as_bool()) == Some(false);
    for version in spec.items_mut(&["versions"]).iter_mut().filter(|_| !pruned) {
        version.fill(&["schema", "openAPIV3Schema", "type"], Node::string("object"));
        if let Some(it) = version.value_mut(&["schema", "openAPIV3Schema"]) {
            keep_unknown_fields(it, true);
        }
    }
    edit_each(spec, COLUMNS, |column| column.relocate(&["JSONPath"], &["jsonPath"]));
    if spec.word(&["conversion", "strategy"]) == "Webhook" {
        spec.fill(REVIEW_VERSIONS[0], Node::list([Node::string("v1beta1")]));
    }
    for [old, new] in [CLIENT, REVIEW_VERSIONS] {
        spec.relocate(old, new);
    }
}

/// `v1beta1` kept unknown fields everywhere. `v1` keeps them only in each object that asks.
fn keep_unknown_fields(schema: &mut Node, is_root: bool) {
    if schema.get("properties").is_some() {
        schema.fill(&["type"], Node::string("object"));
    }
    let is_open = schema.word(&["type"]) == "object" || schema.get("type").is_none();
    if is_open && schema.get("additionalProperties").is_none() && !schema.is_true(&["x-kubernetes-int-or-string"]) {
        schema.fill(&["x-kubernetes-preserve-unknown-fields"], Node::bool(true));
    }
    for key in ["items", "additionalProperties"] {
        if let Some(inner) = schema.value_mut(&[key]) {
            keep_unknown_fields(inner, false);
        }
    }
    if let Some(properties) = schema.value_mut(&["properties"]).and_then(Node::as_map_mut) {
        let own = properties.entries.iter_mut().filter(|entry| !(is_root && entry.key.text == "metadata"));
        own.for_each(|entry| keep_unknown_fields(&mut entry.value, false));
    }
}

pub(super) fn down(Converted { root, .. }: &mut Converted) {
    let Some(spec) = root.value_mut(&["spec"]) else { return };
    spec.fill(&["preserveUnknownFields"], Node::bool(false));
    edit_each(spec, COLUMNS, |column| column.relocate(&["jsonPath"], &["JSONPath"]));
    // `v1beta1` refuses a field that is the same in every version.
    for (shared, own) in SHARED {
        let versions = spec.items_at(&["versions"]);
        let first = versions.first().and_then(|version| version.value(&[own]));
        if let Some(value) = first.filter(|&value| versions.iter().all(|it| it.get(own) == Some(value))).cloned() {
            spec.items_mut(&["versions"]).iter_mut().for_each(|version| drop(version.take(&[own])));
            spec.put(&[shared], value);
        }
    }
    for [old, new] in [CLIENT, REVIEW_VERSIONS] {
        spec.relocate(new, old);
    }
}
