//! Claims, PersistentVolumes and the classes and drivers behind them.

use super::{metadata, resources, scheduling, volume_source};
use crate::cluster::validate::field::{Field, distinct, distinct_texts};
use crate::manifest::syntax::{ANY_CASE_QUALIFIED_NAME, DNS_LABEL, DRIVER_NAME, QUALIFIED_NAME, SUBDOMAIN};

/// The fields of a PersistentVolume's `spec` that are not a source.
pub const VOLUME_SETTINGS: [&str; 9] = [
    "accessModes",
    "capacity",
    "claimRef",
    "mountOptions",
    "nodeAffinity",
    "persistentVolumeReclaimPolicy",
    "storageClassName",
    "volumeAttributesClassName",
    "volumeMode",
];

pub fn claim_spec(spec: Field<'_>) {
    access_and_classes(spec);
    resources::positive(spec.get("resources").get("requests").get("storage").required());
    metadata::label_selector(spec.get("selector"));
    let (source, reference) = (spec.get("dataSource"), spec.get("dataSourceRef"));
    // Alone, a `dataSource` that is neither a claim nor a snapshot is dropped unjudged.
    for source in spec.each(&["dataSource", "dataSourceRef"]).filter(|_| reference.is_set()) {
        let (group, kind) = (source.get("apiGroup").is(&SUBDOMAIN), source.get("kind"));
        kind.must(
            group.is_given() || kind.str() == "PersistentVolumeClaim",
            "be `PersistentVolumeClaim` without an `apiGroup`",
        );
    }
    source.get("name").required_if(
        matches!(source.get("kind").str(), "PersistentVolumeClaim" | "VolumeSnapshot"),
        "in a `dataSource`",
    );
    let differs = ["apiGroup", "kind", "name"].into_iter().any(|key| source.get(key).str() != reference.get(key).str());
    source.fail_if(source.is_set() && reference.is_set() && differs, "must name the same object as `dataSourceRef`");
}

fn access_and_classes(spec: Field<'_>) {
    let modes = spec.get("accessModes").required();
    let is_mixed = modes.contains("ReadWriteOncePod") && modes.items().any(|mode| mode.str() != "ReadWriteOncePod");
    modes.fail_if(is_mixed, "cannot have `ReadWriteOncePod` together with another mode");
    for class in spec.each(&["storageClassName", "volumeAttributesClassName"]) {
        class.is(&SUBDOMAIN);
    }
}

pub fn persistent_volume(root: Field<'_>) {
    let spec = root.get("spec");
    access_and_classes(spec);
    resources::positive(spec.get("capacity").at_most_items(1).get("storage").required());
    spec.get("volumeAttributesClassName").not_empty().forbidden_if(!spec.has("csi"), "without `csi`");
    let affinity = spec.get("nodeAffinity").required_if(spec.has("local"), "for a `local` volume");
    scheduling::node_selector(affinity.get("required").required_if(affinity.is_set(), "in `nodeAffinity`"));
    let mut sources = spec.entries().filter(|(key, source)| !VOLUME_SETTINGS.contains(key) && source.is_set());
    match sources.next() {
        Some((kind, source)) => volume_source::check(kind, source),
        None => spec.lacks_if(true, "needs a source, such as `csi`, `nfs` or `hostPath`"),
    }
    for (_, other) in sources {
        other.forbidden_if(true, "here: a volume has one source");
    }
    let secrets =
        ["controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"];
    for secret in spec.get("csi").each(&secrets) {
        secret.get("name").required().is(&SUBDOMAIN);
        secret.get("namespace").required().is(&DNS_LABEL);
    }
    let policy = spec.get("persistentVolumeReclaimPolicy");
    policy.fail_if(
        policy.str() == "Recycle" && spec.get("hostPath").get("path").str() == "/",
        "cannot be `Recycle` for the host's `/`",
    );
}

pub fn storage_class(root: Field<'_>) {
    root.get("provisioner").is(&ANY_CASE_QUALIFIED_NAME);
    root.get("reclaimPolicy").one_of(&["Delete", "Retain"]);
    parameters(root.get("parameters"));
    for term in root.get("allowedTopologies").items() {
        for expression in term.get("matchLabelExpressions").unique("key").items() {
            expression.get("key").is(&QUALIFIED_NAME);
            distinct_texts(expression.get("values").items());
        }
    }
}

pub fn attributes_class(root: Field<'_>) {
    root.get("driverName").is(&ANY_CASE_QUALIFIED_NAME);
    let all = root.get("parameters");
    all.lacks_if(all.count() == 0, "is required");
    for (_, value) in all.entries() {
        value.required();
    }
    parameters(all);
}

fn parameters(parameters: Field<'_>) {
    parameters
        .at_most_items(512)
        .fail_if(parameters.entries().any(|(key, _)| key.is_empty()), "cannot have an empty key");
}

pub fn csi_driver(root: Field<'_>) {
    root.get("metadata").get("name").is(&DRIVER_NAME);
    let spec = root.get("spec");
    spec.get("fsGroupPolicy").not_empty().one_of(&["ReadWriteOnceWithFSType", "File", "None"]);
    spec.get("volumeLifecycleModes").each_one_of(&["Persistent", "Ephemeral"]);
    spec.get("nodeAllocatableUpdatePeriodSeconds").at_least(10);
    let tokens = spec.get("tokenRequests");
    for token in tokens.items() {
        token.get("expirationSeconds").within(600..=1 << 32);
    }
    distinct(
        tokens.items().map(|token| (token.get("audience").str(), token)),
        "has the same `audience` as an earlier one",
    );
}
