//! Which fields of each built-in kind an update may not change.

use super::transition::Transition;
use super::{job, pod, service, storage};
use crate::cluster::edit::Edit;
use crate::yaml::{FieldPath, Node};

const IMMUTABLE: &str = "immutable";

/// Fields that never change, by group and kind.
const FIXED: &[(&str, &str, &[&[&str]])] = &[
    ("", "PersistentVolume", &[&["spec", "volumeMode"]]),
    ("", "Secret", &[&["type"]]),
    ("apiextensions.k8s.io", "CustomResourceDefinition", &[&["spec", "scope"], &["spec", "names", "kind"]]),
    ("apps", "ControllerRevision", &[&["data"]]),
    ("apps", "DaemonSet", &[SELECTOR]),
    ("apps", "Deployment", &[SELECTOR]),
    ("apps", "ReplicaSet", &[SELECTOR]),
    ("apps", "StatefulSet", &[SELECTOR]),
    (
        "batch",
        "Job",
        &[
            SELECTOR,
            &["spec", "backoffLimitPerIndex"],
            &["spec", "completionMode"],
            &["spec", "managedBy"],
            &["spec", "podFailurePolicy"],
            &["spec", "successPolicy"],
        ],
    ),
    ("discovery.k8s.io", "EndpointSlice", &[&["addressType"]]),
    ("networking.k8s.io", "IPAddress", &[&["spec", "parentRef"]]),
    ("networking.k8s.io", "IngressClass", &[&["spec", "controller"]]),
    ("node.k8s.io", "RuntimeClass", &[&["handler"]]),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding", &[&["roleRef"]]),
    ("rbac.authorization.k8s.io", "RoleBinding", &[&["roleRef"]]),
    ("resource.k8s.io", "ResourceClaim", &[&["spec"]]),
    ("resource.k8s.io", "ResourceClaimTemplate", &[&["spec"]]),
    ("resource.k8s.io", "ResourceSlice", &[&["spec", "driver"], &["spec", "nodeName"], &["spec", "pool", "name"]]),
    ("scheduling.k8s.io", "PriorityClass", &[&["value"], &["preemptionPolicy"]]),
    ("storage.k8s.io", "CSIDriver", &[&["spec", "attachRequired"], &["spec", "volumeLifecycleModes"]]),
    ("storage.k8s.io", "CSIStorageCapacity", &[&["nodeTopology"], &["storageClassName"]]),
    (
        "storage.k8s.io",
        "StorageClass",
        &[&["parameters"], &["provisioner"], &["reclaimPolicy"], &["volumeBindingMode"]],
    ),
    ("storage.k8s.io", "VolumeAttachment", &[&["spec"]]),
    ("storage.k8s.io", "VolumeAttributesClass", &[&["driverName"], &["parameters"]]),
];

const SELECTOR: &[&str] = &["spec", "selector"];

fn fixed_fields(group: &str, kind: &str) -> &'static [&'static [&'static str]] {
    FIXED.iter().find(|row| (row.0, row.1) == (group, kind)).map_or(&[], |row| row.2)
}

/// Where the kind keeps a label selector that cannot change.
pub fn immutable_selector(group: &str, kind: &str) -> Option<FieldPath> {
    fixed_fields(group, kind).contains(&SELECTOR).then(|| FieldPath::of_keys(SELECTOR))
}

pub(super) fn judge(group: &str, kind: &str, update: &mut Transition<'_>) {
    for keys in fixed_fields(group, kind) {
        update.freeze(keys, IMMUTABLE);
    }
    match (group, kind) {
        ("", "ConfigMap" | "Secret") => sealed_data(update),
        ("", "Node") => node(update),
        ("", "PersistentVolume") => storage::volume(update),
        ("", "PersistentVolumeClaim") => storage::claim(update),
        ("", "Pod") => pod::judge(update),
        ("", "ResourceQuota") => quota(update),
        ("", "Service") => service::judge(update),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => stored_versions(update),
        ("apps", "StatefulSet") => stateful_set(update),
        ("batch", "Job") => job::judge(update),
        ("events.k8s.io", "Event") => update.freeze_except(&[], &["metadata", "series"], IMMUTABLE),
        ("networking.k8s.io", "ServiceCIDR") => service_ranges(update),
        ("storage.k8s.io", "CSINode") => storage::node_drivers(update),
        _ => {}
    }
}

fn sealed_data(update: &mut Transition<'_>) {
    if update.old.is_true(&["immutable"]) {
        for key in ["immutable", "data", "binaryData"] {
            update.freeze(&[key], "immutable once `immutable: true` is set");
        }
    }
}

fn stateful_set(update: &mut Transition<'_>) {
    for key in ["podManagementPolicy", "serviceName", "volumeClaimTemplates"] {
        update.freeze(&["spec", key], IMMUTABLE);
    }
}

fn node(update: &mut Transition<'_>) {
    for key in ["podCIDR", "podCIDRs", "providerID"] {
        if update.old.value(&["spec", key]).is_some() {
            update.freeze(&["spec", key], "immutable once set");
        }
    }
    update.freeze(&["spec", "externalID"], IMMUTABLE);
}

fn quota(update: &mut Transition<'_>) {
    let (old, new) = (update.old.items_at(&["spec", "scopes"]), update.new.items_at(&["spec", "scopes"]));
    if !old.iter().all(|scope| new.contains(scope)) || !new.iter().all(|scope| old.contains(scope)) {
        update.refuse(&["spec", "scopes"], IMMUTABLE);
    }
}

fn service_ranges(update: &mut Transition<'_>) {
    if !update.new.items_at(&["spec", "cidrs"]).starts_with(update.old.items_at(&["spec", "cidrs"])) {
        update.refuse(&["spec", "cidrs"], "a second range can be added, and nothing else");
    }
}

fn stored_versions(update: &mut Transition<'_>) {
    let (old, new) = (update.old.items_at(&["spec", "versions"]), update.new.items_at(&["spec", "versions"]));
    let storage = old.iter().filter(|version| version.is_true(&["storage"])).map(|version| version.word(&["name"]));
    let mut stored = storage.chain(update.status.items_at(&["storedVersions"]).iter().filter_map(Node::text));
    if let Some(name) = stored.find(|name| new.iter().all(|version| version.word(&["name"]) != *name)) {
        let reason =
            format!("objects may be stored as {name}, so it must stay until it leaves `status.storedVersions`");
        update.refuse(&["spec", "versions"], reason);
    }
}
