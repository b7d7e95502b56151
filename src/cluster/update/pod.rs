//! The few fields of a Pod that may change.

use super::transition::Transition;
use crate::cluster::edit::Edit;
use crate::yaml::{Entry, Node};

const REQUIRED_TERMS: [&str; 5] =
    ["spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];

pub(super) fn judge(update: &mut Transition<'_>) {
    let mut free = vec![
        "containers[*].image",
        "initContainers[*].image",
        "activeDeadlineSeconds",
        "schedulingGates",
        "tolerations",
    ];
    if !update.old.items_at(&["spec", "schedulingGates"]).is_empty() {
        free.extend(["nodeSelector", "affinity.nodeAffinity"]);
        narrowed_placement(update);
    }
    update.freeze_except(&["spec"], &free, "a Pod can change only its images, deadline, tolerations and gates");
    deadline(update);
    tolerations(update);
    gates(update);
    sealed_annotations(update);
}

fn deadline(update: &mut Transition<'_>) {
    let keys = ["spec", "activeDeadlineSeconds"];
    let seconds = |pod: &Node| pod.value(&keys).and_then(Node::as_i64).unwrap_or(i64::MAX);
    if seconds(update.new) > seconds(update.old) {
        update.refuse(&keys, "a Pod's deadline can only be set or lowered");
    }
}

fn tolerations(update: &mut Transition<'_>) {
    let keys = ["spec", "tolerations"];
    let is_same =
        |a: &Node, b: &Node| ["key", "operator", "value", "effect"].iter().all(|key| a.get(key) == b.get(key));
    let is_kept = |old: &Node| update.new.items_at(&keys).iter().any(|new| is_same(old, new));
    if !update.old.items_at(&keys).iter().all(is_kept) {
        update.refuse(&keys, "a Pod's tolerations can only be added to, or change their `tolerationSeconds`");
    }
}

fn gates(update: &mut Transition<'_>) {
    let keys = ["spec", "schedulingGates"];
    if !update.new.items_at(&keys).iter().all(|gate| update.old.items_at(&keys).contains(gate)) {
        update.refuse(&keys, "a Pod's scheduling gates can only be removed");
    }
}

fn narrowed_placement(update: &mut Transition<'_>) {
    let reason = "a gated Pod's choice of nodes can only be narrowed";
    let (old, new) = (update.old, update.new);
    for Entry { key, .. } in old.value(&["spec", "nodeSelector"]).map_or(&[][..], Node::entries) {
        update.freeze(&["spec", "nodeSelector", &key.text], reason);
    }
    let (old, new) = (old.items_at(&REQUIRED_TERMS), new.items_at(&REQUIRED_TERMS));
    let is_extended = |(old, new): (&Node, &Node)| {
        ["matchExpressions", "matchFields"].iter().all(|key| new.items_at(&[key]).starts_with(old.items_at(&[key])))
    };
    if !old.is_empty() && (old.len() != new.len() || !old.iter().zip(new).all(is_extended)) {
        update.refuse(&REQUIRED_TERMS, reason);
    }
}

fn sealed_annotations(update: &mut Transition<'_>) {
    let annotations = [update.old, update.new].into_iter().filter_map(|pod| pod.value(&["metadata", "annotations"]));
    for Entry { key, .. } in annotations.flat_map(Node::entries) {
        if key.text.starts_with("container.apparmor.security.beta.kubernetes.io/")
            || key.text == "kubernetes.io/config.mirror"
        {
            update.freeze(&["metadata", "annotations", &key.text], "immutable");
        }
    }
}
