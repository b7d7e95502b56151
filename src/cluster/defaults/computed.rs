//! Defaults that depend on other fields.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::cluster::convert::autoscaler;
use crate::cluster::edit::Edit;
use crate::manifest::ImageRef;
use crate::yaml::{Entry, Node};

const TEMPLATE_LABELS: [&str; 4] = ["spec", "template", "metadata", "labels"];

/// Runs on a structure whose fields are already normalised.
pub(super) fn fill(type_name: &str, node: &mut Node) {
    match type_name {
        "Container" | "EphemeralContainer" => pull_policy(node),
        "PodSpec" => service_account_alias(node),
        "Volume" if node.entries().len() == 1 => node.put(&["emptyDir"], Node::empty_map()),
        "Pod" => node.value_mut(&["spec"]).into_iter().for_each(pod),
        "Job" => job(node),
        "ReplicationController" => {
            copy_if_absent(node, &TEMPLATE_LABELS, &["spec", "selector"]);
            copy_if_absent(node, &TEMPLATE_LABELS, &["metadata", "labels"]);
        }
        // Only a claim template still has a status here.
        "PersistentVolumeClaim" => drop(node.take(&["status"])),
        "HorizontalPodAutoscaler" if node.word(&["apiVersion"]) == "autoscaling/v2" => autoscaler::fill_defaults(node),
        "ServicePort" => copy_if_absent(node, &["port"], &["targetPort"]),
        "ServiceSpec" => service(node),
        "NetworkPolicySpec" => {
            let egress = node.get("egress").map(|_| "Egress");
            node.fill(&["policyTypes"], Node::list(["Ingress"].into_iter().chain(egress).map(Node::string)));
        }
        "Secret" => {
            unwrap_base64(node, "data");
            encode_string_data(node);
        }
        "ServiceAccount" => node.items_mut(&["secrets"]).iter_mut().for_each(keep_only_name),
        "NodeSpec" => pod_ranges(node),
        "ConfigMap" => unwrap_base64(node, "binaryData"),
        "Namespace" => {
            let name = Node::string(node.word(&["metadata", "name"]));
            node.put(&["metadata", "labels", "kubernetes.io/metadata.name"], name);
        }
        "LimitRangeItem" if node.word(&["type"]) == "Container" => {
            fill_resources(node, "max", "default");
            fill_resources(node, "default", "defaultRequest");
            fill_resources(node, "min", "defaultRequest");
        }
        "Subject" if node.get("name").is_some() && matches!(node.word(&["kind"]), "User" | "Group") => {
            node.fill(&["apiGroup"], Node::string("rbac.authorization.k8s.io"));
        }
        "CustomResourceDefinitionNames" => {
            let kind = node.word(&["kind"]).to_owned();
            node.fill(&["singular"], Node::string(kind.to_lowercase()));
            node.fill(&["listKind"], Node::string(kind + "List"));
        }
        _ => {}
    }
}

fn copy_if_absent(node: &mut Node, from: &[&str], to: &[&str]) {
    if let Some(value) = node.value(from).cloned() {
        node.fill(to, value);
    }
}

/// Copies each resource that the list under `to` lacks.
fn fill_resources(node: &mut Node, from: &str, to: &str) {
    let Some(source) = node.get(from).cloned() else { return };
    source.entries().iter().for_each(|Entry { key, value }| node.fill(&[to, &key.text], value.clone()));
}

fn pull_policy(container: &mut Node) {
    let is_latest = ImageRef::parse(container.word(&["image"])).is_ok_and(|image| match image.tag {
        Some(tag) => tag == "latest",
        None => image.digest.is_none(),
    });
    container.fill(&["imagePullPolicy"], Node::string(if is_latest { "Always" } else { "IfNotPresent" }));
}

/// The server stores both spellings, so removing one from a manifest leaves the other in force.
fn service_account_alias(spec: &mut Node) {
    copy_if_absent(spec, &["serviceAccount"], &["serviceAccountName"]);
    if let Some(name) = spec.get("serviceAccountName").cloned() {
        spec.put(&["serviceAccount"], name);
    }
}

/// What a Pod gets and a pod template does not.
fn pod(spec: &mut Node) {
    spec.fill(&["enableServiceLinks"], Node::bool(true));
    if spec.get("terminationGracePeriodSeconds").and_then(Node::as_i64).is_some_and(i64::is_negative) {
        spec.put(&["terminationGracePeriodSeconds"], Node::int(1));
    }
    // Where containers ask for resources too, the server adds those up instead.
    if spec.items_at(&["containers"]).iter().all(|container| container.get("resources").is_none()) {
        spec.value_mut(&["resources"])
            .into_iter()
            .for_each(|resources| fill_resources(resources, "limits", "requests"));
    }
    let uses_host_network = spec.is_true(&["hostNetwork"]);
    for list in ["containers", "initContainers"] {
        for container in spec.items_mut(&[list]) {
            if let Some(resources) = container.value_mut(&["resources"]) {
                fill_resources(resources, "limits", "requests");
            }
            for port in container.items_mut(&["ports"]).iter_mut().filter(|_| uses_host_network) {
                copy_if_absent(port, &["containerPort"], &["hostPort"]);
            }
        }
    }
}

/// A CronJob's job template gets none of these.
fn job(job: &mut Node) {
    copy_if_absent(job, &TEMPLATE_LABELS, &["metadata", "labels"]);
    let Some(spec) = job.value_mut(&["spec"]) else { return };
    if spec.get("parallelism").is_none() {
        spec.fill(&["completions"], Node::int(1));
    }
    let retries = if spec.get("backoffLimitPerIndex").is_some() { i32::MAX } else { 6 };
    let replacement = if spec.get("podFailurePolicy").is_some() { "Failed" } else { "TerminatingOrFailed" };
    spec.fill(&["parallelism"], Node::int(1));
    spec.fill(&["backoffLimit"], Node::int(retries.into()));
    spec.fill(&["completionMode"], Node::string("NonIndexed"));
    spec.fill(&["manualSelector"], Node::bool(false));
    spec.fill(&["suspend"], Node::bool(false));
    spec.fill(&["podReplacementPolicy"], Node::string(replacement));
}

fn service(spec: &mut Node) {
    if spec.word(&["sessionAffinity"]) == "None" {
        spec.take(&["sessionAffinityConfig"]);
    }
    match spec.word(&["type"]) {
        "ExternalName" => drop(spec.take(&["internalTrafficPolicy"])),
        "ClusterIP" if spec.get("externalIPs").is_some() => {
            spec.fill(&["externalTrafficPolicy"], Node::string("Cluster"));
        }
        _ => {}
    }
}

fn keep_only_name(reference: &mut Node) {
    if let Some(map) = reference.as_map_mut() {
        map.entries.retain(|entry| entry.key.text == "name");
    }
}

/// The server stores both fields, and the older one wins where they disagree.
fn pod_ranges(spec: &mut Node) {
    match (spec.get("podCIDR").cloned(), spec.items_at(&["podCIDRs"]).first().cloned()) {
        (Some(only), first) if Some(&only) != first.as_ref() => spec.put(&["podCIDRs"], Node::list([only])),
        (None, Some(first)) => spec.put(&["podCIDR"], first),
        _ => {}
    }
}

fn unwrap_base64(object: &mut Node, key: &str) {
    for Entry { value, .. } in
        object.value_mut(&[key]).and_then(Node::as_map_mut).into_iter().flat_map(|map| &mut map.entries)
    {
        if let Some(text) = value.as_str().filter(|text| text.contains('\n')) {
            *value = Node::string(text.replace(['\r', '\n'], "")).with_span(value.span);
        }
    }
}

fn encode_string_data(secret: &mut Node) {
    let is_text = |entry: &Entry| entry.value.as_str().is_some();
    let is_usable = |data: &&Node| data.as_map().is_some() && data.entries().iter().all(is_text);
    let Some(plain) = secret.get("stringData").filter(is_usable).cloned() else { return };
    secret.take(&["stringData"]);
    for Entry { key, value } in plain.entries() {
        secret.put(&["data", &key.text], Node::string(BASE64.encode(value.word(&[]))).with_span(value.span));
    }
}
