//! The smaller changes of shape between versions. `up` is towards the newest version.

use super::{Converted, Loss};
use crate::cluster::edit::{Edit, edit_each, is_empty_map};
use crate::yaml::{Entry, FieldPath, Node};

/// The oldest workloads took their selector, and their own labels, from the pod template.
pub(super) fn spell_out_selector(root: &mut Node) {
    let labels = root.value(&["spec", "template", "metadata", "labels"]).filter(|labels| !labels.entries().is_empty());
    let Some(labels) = labels.map(|labels| Node::from_json(&labels.to_json())) else { return };
    if root.value(&["metadata", "labels"]).is_none_or(is_empty_map) {
        root.put(&["metadata", "labels"], labels.clone());
    }
    if root.value(&["spec", "selector"]).is_none() {
        root.take(&["spec", "selector"]);
        let Some(spec) = root.value_mut(&["spec"]).and_then(Node::as_map_mut) else { return };
        let template = spec.entries.iter().position(|entry| entry.key.text == "template").unwrap_or_default();
        spec.insert("selector", Node::map([("matchLabels", labels)]));
        spec.entries[template..].rotate_right(1);
    }
}

const ROLLBACK: [&str; 3] = ["metadata", "annotations", "deprecated.deployment.rollback.to"];
const TEMPLATE_GENERATION: [&str; 3] = ["metadata", "annotations", "deprecated.daemonset.template.generation"];

pub(super) fn rollback_up(Converted { root, .. }: &mut Converted) {
    if let Some(rollback) = root.take(&["spec", "rollbackTo"]) {
        root.put(&ROLLBACK, Node::string(rollback.text_of("revision").unwrap_or("0")));
    }
}

pub(super) fn rollback_down(Converted { root, .. }: &mut Converted) {
    annotation_to_number(root, &ROLLBACK, &["spec", "rollbackTo", "revision"]);
}

pub(super) fn template_generation_up(Converted { root, .. }: &mut Converted) {
    if let Some(generation) = root.take(&["spec", "templateGeneration"]) {
        root.put(&TEMPLATE_GENERATION, Node::string(generation.word(&[])).with_span(generation.span));
    }
}

pub(super) fn template_generation_down(Converted { root, .. }: &mut Converted) {
    annotation_to_number(root, &TEMPLATE_GENERATION, &["spec", "templateGeneration"]);
}

fn annotation_to_number(root: &mut Node, annotation: &[&str], field: &[&str]) {
    if let Ok(number) = root.word(annotation).parse() {
        root.take_with_parents(annotation);
        root.put(field, Node::int(number));
    }
}

const BACKENDS: [&str; 2] = ["spec.defaultBackend", "spec.rules[*].http.paths[*].backend"];

pub(super) fn backends_up(Converted { root, .. }: &mut Converted) {
    for pattern in BACKENDS {
        edit_each(root, pattern, |backend| {
            let port = if backend.get("servicePort").and_then(Node::as_str).is_some() { "name" } else { "number" };
            backend.relocate(&["serviceName"], &["service", "name"]);
            backend.relocate(&["servicePort"], &["service", "port", port]);
        });
    }
}

pub(super) fn backends_down(Converted { root, .. }: &mut Converted) {
    for pattern in BACKENDS {
        edit_each(root, pattern, |backend| {
            let port = if backend.word(&["service", "port", "name"]).is_empty() { "number" } else { "name" };
            backend.relocate(&["service", "name"], &["serviceName"]);
            backend.relocate(&["service", "port", port], &["servicePort"]);
        });
    }
}

/// An empty selector matched no pod in `policy/v1beta1` and matches every pod in `policy/v1`.
/// Kubernetes spells the other meaning with a label that no pod has.
fn marker_selector(operator: &str) -> Node {
    let key = Node::string("pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match");
    Node::map([("matchExpressions", Node::list([Node::map([("key", key), ("operator", Node::string(operator))])]))])
}

fn swap_empty_selector(root: &mut Node, empty_becomes: &str, becomes_empty: &str) {
    let Some(selector) = root.value_mut(&["spec", "selector"]) else { return };
    let is_blank = |Entry { value, .. }: &Entry| value.text().is_none() && value.children().next().is_none();
    if selector.as_map().is_some() && selector.entries().iter().all(is_blank) {
        *selector = marker_selector(empty_becomes);
    } else if *selector == marker_selector(becomes_empty) {
        *selector = Node::empty_map();
    }
}

pub(super) fn empty_selector_up(Converted { root, .. }: &mut Converted) {
    swap_empty_selector(root, "Exists", "DoesNotExist");
}

pub(super) fn empty_selector_down(Converted { root, .. }: &mut Converted) {
    swap_empty_selector(root, "DoesNotExist", "Exists");
}

pub(super) fn subjects_up(Converted { root, .. }: &mut Converted) {
    for subject in root.items_mut(&["subjects"]) {
        subject.take(&["apiVersion"]);
        if (subject.word(&["kind"]), subject.word(&["name"])) == ("User", "*") {
            subject.put(&["kind"], Node::string("Group"));
            subject.put(&["name"], Node::string("system:authenticated"));
        }
    }
}

pub(super) fn subjects_down(Converted { root, losses }: &mut Converted) {
    for (index, subject) in root.items_mut(&["subjects"]).iter_mut().enumerate() {
        let is_account = subject.word(&["kind"]) == "ServiceAccount";
        subject.take(&["apiGroup"]);
        subject
            .put(&["apiVersion"], Node::string(if is_account { "v1" } else { "rbac.authorization.k8s.io/v1alpha1" }));
        if (subject.word(&["kind"]), subject.word(&["name"])) == ("User", "*") {
            let path = FieldPath::of_keys(&["subjects"]).child(index);
            losses.push(Loss { path, reason: "in v1alpha1 the user `*` is everyone who is signed in".into() });
        }
    }
}

const ZONE: [&str; 2] = ["topology", "topology.kubernetes.io/zone"];

pub(super) fn topology_up(Converted { root, .. }: &mut Converted) {
    for endpoint in root.items_mut(&["endpoints"]) {
        let host = ["topology", "kubernetes.io/hostname"];
        if endpoint.value(&host) == endpoint.value(&["nodeName"]) {
            endpoint.take_with_parents(&host);
        }
        endpoint.relocate(&ZONE, &["zone"]);
        endpoint.relocate(&["topology"], &["deprecatedTopology"]);
    }
}

pub(super) fn topology_down(Converted { root, .. }: &mut Converted) {
    for endpoint in root.items_mut(&["endpoints"]) {
        endpoint.relocate(&["deprecatedTopology"], &["topology"]);
        endpoint.relocate(&["zone"], &ZONE);
    }
}

const DEVICE_REQUESTS: [&str; 2] = ["spec.devices.requests[*]", "spec.spec.devices.requests[*]"];

pub(super) fn devices_up(Converted { root, .. }: &mut Converted) {
    for pattern in DEVICE_REQUESTS {
        edit_each(root, pattern, |request| nest(request, "exactly", &["name", "firstAvailable"]));
    }
    root.items_mut(&["spec", "devices"]).iter_mut().for_each(|device| flatten(device, "basic"));
}

pub(super) fn devices_down(Converted { root, .. }: &mut Converted) {
    for pattern in DEVICE_REQUESTS {
        edit_each(root, pattern, |request| flatten(request, "exactly"));
    }
    root.items_mut(&["spec", "devices"]).iter_mut().for_each(|device| nest(device, "basic", &["name"]));
}

fn nest(node: &mut Node, under: &str, staying: &[&str]) {
    for Entry { key, .. } in node.clone().entries() {
        if key.text != under && !staying.contains(&key.text.as_str()) {
            node.relocate(&[&key.text], &[under, &key.text]);
        }
    }
}

fn flatten(node: &mut Node, under: &str) {
    let Some(inner) = node.get(under).cloned() else { return };
    inner.entries().iter().for_each(|Entry { key, .. }| node.relocate(&[under, &key.text], &[&key.text]));
}
