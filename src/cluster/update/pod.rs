//! The few fields of a Pod that may change.

use super::transition::Transition;
use crate::cluster::edit::{Edit, edit_each};
use crate::yaml::{Entry, Node};

const REQUIRED_TERMS: [&str; 5] =
    ["spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];

const TERMS_WITH_LABEL_KEYS: [&str; 5] = [
    "spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[*]",
    "spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm",
    "spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[*]",
    "spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm",
    "spec.topologySpreadConstraints[*]",
];

/// On a create, and never again, the server adds the Pod's values for `matchLabelKeys` to the selector beside them.
pub(super) fn expand_label_keys(pod: &mut Node) {
    let Some(labels) = pod.value(&["metadata", "labels"]).cloned() else { return };
    let expand = |term: &mut Node| {
        for (list, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            let expression = |key: &Node| {
                let values = Node::list([labels.get(key.text()?)?.clone()]);
                Some(Node::map([("key", key.clone()), ("operator", Node::string(operator)), ("values", values)]))
            };
            let keys = ["labelSelector", "matchExpressions"];
            let written = term.items_at(&keys);
            let added = term.items_at(&[list]).iter().filter_map(expression).filter(|new| !written.contains(new));
            let all: Vec<_> = written.iter().cloned().chain(added).collect();
            if all.len() > written.len() {
                term.put(&keys, Node::list(all));
            }
        }
    };
    TERMS_WITH_LABEL_KEYS.iter().for_each(|pattern| edit_each(pod, pattern, expand));
}

pub(super) fn judge(update: &mut Transition<'_>) {
    let mut free = vec![
        "containers[*].image",
        "initContainers[*].image",
        "activeDeadlineSeconds",
        "schedulingGates",
        "tolerations",
    ];
    if !update.old.items_at(&["spec", "schedulingGates"]).is_empty() {
        free.push("nodeSelector");
        free.extend(update.is_changed(&REQUIRED_TERMS[..3]).then_some("affinity.nodeAffinity"));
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
