//! Claims and volumes.

use super::transition::Transition;
use crate::cluster::Quantity;
use crate::cluster::edit::Edit;
use crate::cluster::validate::VOLUME_SETTINGS;
use crate::yaml::Node;

const CLASS_ANNOTATION: [&str; 3] = ["metadata", "annotations", "volume.beta.kubernetes.io/storage-class"];
const SIZE: [&str; 4] = ["spec", "resources", "requests", "storage"];
const ATTRIBUTES_CLASS: [&str; 2] = ["spec", "volumeAttributesClassName"];

/// A claim names its source in two fields, which the server keeps alike.
pub(super) fn mirror_data_source(spec: &mut Node) {
    match (spec.value(&["dataSource"]).cloned(), spec.value(&["dataSourceRef"]).cloned()) {
        (Some(source), None) if matches!(source.word(&["kind"]), "PersistentVolumeClaim" | "VolumeSnapshot") => {
            spec.put(&["dataSourceRef"], source);
        }
        (Some(_), None) => drop(spec.take(&["dataSource"])),
        (None, Some(source)) if source.get("namespace").is_none() => spec.put(&["dataSource"], source),
        _ => {}
    }
}

pub(super) fn claim(update: &mut Transition<'_>) {
    let mut free = vec!["resources.requests.storage", "volumeAttributesClassName"];
    if update.old.value(&["spec", "volumeName"]).is_none() {
        free.push("volumeName");
    }
    let (annotated, class) = (update.old.value(&CLASS_ANNOTATION), update.new.value(&["spec", "storageClassName"]));
    let gains_class = update.old.value(&["spec", "storageClassName"]).is_none()
        && class.is_some()
        && (annotated.is_none() || annotated == class);
    if gains_class {
        free.push("storageClassName");
    }
    if !(gains_class && update.new.value(&CLASS_ANNOTATION).is_none()) {
        update.freeze(&CLASS_ANNOTATION, "immutable");
    }
    update.freeze_except(&["spec"], &free, "a claim's spec is immutable");
    if update.status.word(&["phase"]) == "Bound" {
        return bound_claim(update);
    }
    let reason = "only a bound claim can change this, and the baseline does not show that it is bound; \
                  plan against an export to be sure";
    update.freeze(&SIZE, reason);
    update.freeze(&ATTRIBUTES_CLASS, reason);
}

fn bound_claim(update: &mut Transition<'_>) {
    let size = |claim: &Node| claim.value(&SIZE).and_then(Quantity::of);
    let capacity = update.status.value(&["capacity", "storage"]).and_then(Quantity::of);
    if size(update.new) < size(update.old) && size(update.new) <= capacity {
        update.refuse(&SIZE, "a claim cannot shrink to its volume's capacity or below");
    }
    let is_in_force = update.status.value(&["currentVolumeAttributesClassName"]).is_some();
    if is_in_force && update.new.word(&ATTRIBUTES_CLASS).is_empty() {
        update.freeze(&ATTRIBUTES_CLASS, "cannot be removed once it is in force");
    }
}

pub(super) fn volume(update: &mut Transition<'_>) {
    let mut free = VOLUME_SETTINGS.to_vec();
    if update.old.value(&["spec", "csi", "controllerExpandSecretRef"]).is_none() {
        free.push("csi.controllerExpandSecretRef");
    }
    update.freeze_except(&["spec"], &free, "a volume's source is immutable");
    if update.old.value(&["spec", "nodeAffinity"]).is_some() {
        update.freeze(&["spec", "nodeAffinity"], "immutable once set");
    }
    if update.new.value(&ATTRIBUTES_CLASS).is_none() {
        update.freeze(&ATTRIBUTES_CLASS, "cannot be removed");
    }
}

pub(super) fn node_drivers(update: &mut Transition<'_>) {
    let keys = ["spec", "drivers"];
    let is_altered = |old: &Node| {
        let differs = |new: &Node| ["nodeID", "topologyKeys"].iter().any(|key| old.get(key) != new.get(key));
        update.new.items_at(&keys).iter().any(|new| new.get("name") == old.get("name") && differs(new))
    };
    if update.old.items_at(&keys).iter().any(is_altered) {
        update.refuse(&keys, "a driver can be added or removed, but not altered");
    }
}
