//! Jobs: the selector that the server makes up, and the little that may change afterwards.

use super::transition::Transition;
use crate::cluster::edit::Edit;
use crate::manifest::Selector;
use crate::schema::Gate;
use crate::yaml::Node;

/// Stands for the Job's UID, which a manifest cannot know.
const UID: &str = "generated-uid";

/// What may change in the template of a Job that has not started.
const SCHEDULING: [&str; 6] = [
    "metadata.annotations",
    "metadata.labels",
    "spec.affinity.nodeAffinity",
    "spec.nodeSelector",
    "spec.schedulingGates",
    "spec.tolerations",
];

pub(super) fn generate_selector(job: &mut Node) {
    if job.is_true(&["spec", "manualSelector"]) {
        return;
    }
    let name = job.word(&["metadata", "name"]).to_owned();
    for prefix in ["", "batch.kubernetes.io/"] {
        for (key, value) in [("job-name", name.as_str()), ("controller-uid", UID)] {
            job.fill(&["spec", "template", "metadata", "labels", &format!("{prefix}{key}")], Node::string(value));
        }
    }
    job.fill(&["spec", "selector", "matchLabels", "batch.kubernetes.io/controller-uid"], Node::string(UID));
}

pub(super) fn judge(update: &mut Transition<'_>) {
    let has_started = update.status.value(&["startTime"]).is_some();
    if update.old.is_true(&["spec", "suspend"]) && !has_started {
        let reason = "a suspended Job's template can change only in its labels, annotations and scheduling";
        let mut free = SCHEDULING.to_vec();
        if Gate::MUTABLE_RESOURCES_FOR_SUSPENDED_JOBS.is_on(update.release) {
            free.extend(["spec.containers[*].resources", "spec.initContainers[*].resources"]);
        }
        update.freeze_except(&["spec", "template"], &free, reason);
        let labels = ["spec", "template", "metadata", "labels"];
        let selector = update.old.value(&["spec", "selector"]).and_then(Selector::of_label_selector);
        if selector.is_some_and(|selector| !selector.matches(update.new.value(&labels))) {
            update.refuse(&labels, "apply would also remove the labels that the Job's selector needs");
        }
    } else {
        update.freeze(&["spec", "template"], "a Job's pod template is immutable");
    }
    let completions = ["spec", "completions"];
    if update.new.word(&["spec", "completionMode"]) != "Indexed" {
        update.freeze(&completions, "immutable; without `parallelism` it defaults to 1");
    } else if update.new.value(&completions) != update.new.value(&["spec", "parallelism"]) {
        update.freeze(&completions, "can change only to the same value as `parallelism`");
    }
}
