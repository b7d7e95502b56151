//! The controllers that keep pods running, and disruption budgets.

use super::{metadata, pod, storage};
use crate::cluster::validate::faults::{FaultKind, Problem};
use crate::cluster::validate::field::Field;
use crate::manifest::Selector;
use crate::manifest::syntax::{DNS_LABEL, PERCENTAGE, percent};
use crate::schema::Gate;

pub fn deployment(root: Field<'_>) {
    replica_set(root);
    let spec = root.get("spec");
    spec.get("revisionHistoryLimit").at_least(0);
    let deadline = spec.get("progressDeadlineSeconds");
    let is_reachable = deadline.int().unwrap_or(600) > spec.get("minReadySeconds").int().unwrap_or(0);
    deadline.must(is_reachable, "be more than `minReadySeconds` (it is 600 unless set)");
    let strategy = spec.get("strategy");
    let Some(rolling) = strategy.find("rollingUpdate") else { return };
    rolling.forbidden_if(strategy.get("type").str() == "Recreate", "when `type` is `Recreate`");
    let (surge, unavailable) = (count_or_share(rolling.get("maxSurge")), share_of_pods(rolling.get("maxUnavailable")));
    rolling
        .get("maxUnavailable")
        .fail_if((surge, unavailable) == (Some(0), Some(0)), "cannot be 0 when `maxSurge` is 0");
}

pub fn replica_set(root: Field<'_>) {
    selects_own_pods(root.get("spec"));
    keeps_running(root.get("spec"));
    pod::template(root.get("spec").get("template"));
}

pub fn replication_controller(root: Field<'_>) {
    let spec = root.get("spec");
    let (selector, template) = (spec.get("selector"), spec.get("template").required());
    let labels = template.get("metadata").get("labels");
    selector.lacks_if(selector.count() == 0 && labels.count() == 0, "is required when the template has no labels");
    matches_labels(selector.node().map(Selector::of_labels), labels);
    keeps_running(spec);
    pod::template(template);
}

pub fn stateful_set(root: Field<'_>) {
    let spec = root.get("spec");
    selects_own_pods(spec);
    keeps_running(spec);
    let claims = spec.get("volumeClaimTemplates");
    pod::template_with_claims(spec.get("template"), Some(claims));
    for claim in claims.items() {
        claim.get("metadata").get("name").required().is(&DNS_LABEL);
        storage::claim_spec(claim.get("spec"));
    }
    spec.get("serviceName").is(&DNS_LABEL);
    spec.get("ordinals").get("start").at_least(0);
    let retention = spec.get("persistentVolumeClaimRetentionPolicy");
    for policy in retention.each(&["whenDeleted", "whenScaled"]) {
        policy.one_of(&["Retain", "Delete"]);
    }
    let strategy = spec.get("updateStrategy");
    let rolling = strategy
        .get("rollingUpdate")
        .forbidden_if(strategy.get("type").str() == "OnDelete", "when `type` is `OnDelete`");
    rolling.get("partition").at_least(0);
    if let Some(unavailable) = rolling.find_gated("maxUnavailable", Gate::MAX_UNAVAILABLE_STATEFUL_SET) {
        unavailable.fail_if(share_of_pods(unavailable) == Some(0), "cannot be 0");
    }
}

pub fn daemon_set(root: Field<'_>) {
    replica_set(root);
    let spec = root.get("spec");
    spec.get("revisionHistoryLimit").at_least(0);
    let strategy = spec.get("updateStrategy");
    let Some(rolling) = strategy.find("rollingUpdate").filter(|_| strategy.get("type").str() != "OnDelete") else {
        return;
    };
    let (surge, unavailable) = (rolling.get("maxSurge"), rolling.get("maxUnavailable"));
    match (share_of_pods(surge).unwrap_or(0), share_of_pods(unavailable).unwrap_or(1)) {
        (0, 0) => unavailable.say(FaultKind::Invalid, "cannot be 0 when `maxSurge` is 0"),
        (1.., 1..) => surge.say(FaultKind::Invalid, "needs `maxUnavailable: 0`, which is 1 unless set"),
        _ => {}
    }
}

pub fn disruption_budget(root: Field<'_>) {
    let spec = root.get("spec").at_most_one(&["minAvailable", "maxUnavailable"]);
    for bound in spec.each(&["minAvailable", "maxUnavailable"]) {
        share_of_pods(bound);
    }
    metadata::label_selector(spec.get("selector"));
}

fn selects_own_pods(spec: Field<'_>) {
    let Some(selector) = spec.find("selector") else { return };
    let requirements: usize = selector.each(&["matchLabels", "matchExpressions"]).map(Field::count).sum();
    selector.lacks_if(requirements == 0, "needs `matchLabels` or `matchExpressions`");
    selects_template(spec);
}

pub fn selects_template(spec: Field<'_>) {
    let selector = spec.get("selector");
    metadata::label_selector(selector);
    matches_labels(
        selector.node().and_then(Selector::of_label_selector),
        spec.get("template").get("metadata").get("labels"),
    );
}

fn matches_labels(selector: Option<Selector>, labels: Field<'_>) {
    if let Some(selector) = selector.filter(|selector| !selector.matches(labels.node())) {
        let problem = Problem::Text(format!("of the pod template do not match the `selector`, `{selector}`"));
        labels.log.add(labels.fault(FaultKind::Missing, problem));
    }
}

fn keeps_running(spec: Field<'_>) {
    for count in spec.each(&["replicas", "minReadySeconds"]) {
        count.at_least(0);
    }
    let pod = spec.get("template").get("spec");
    pod.get("restartPolicy").one_of(&["Always"]);
    pod.get("activeDeadlineSeconds").forbidden_if(true, "in pods that are meant to keep running");
}

/// The number in `3` or `25%`.
fn count_or_share(field: Field<'_>) -> Option<i64> {
    field.at_least(0).not_empty().is(&PERCENTAGE).int().or_else(|| percent(field.str()))
}

fn share_of_pods(field: Field<'_>) -> Option<i64> {
    field.must(percent(field.str()).is_none_or(|share| share <= 100), "be at most 100%");
    count_or_share(field)
}
