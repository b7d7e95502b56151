//! Where a pod may run: selectors, affinity, tolerations and spread.

use super::metadata::{label_selector, labels, operands};
use crate::cluster::validate::field::{Field, distinct};
use crate::manifest::syntax::{DNS_LABEL, LABEL_VALUE, QUALIFIED_NAME, SUBDOMAIN};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub fn pod(spec: Field<'_>) {
    labels(spec.get("nodeSelector"));
    spec.get("tolerations").items().for_each(toleration);
    if let Some(written) = spec.find("affinity") {
        affinity(written);
    }
    if let Some(constraints) = spec.find("topologySpreadConstraints") {
        spread(constraints);
    }
}

pub fn toleration(toleration: Field<'_>) {
    let (key, operator) = (toleration.get("key").is(&QUALIFIED_NAME), toleration.get("operator"));
    let matches_any_value = operator.str() == "Exists";
    operator.must(key.is_given() || matches_any_value, "be `Exists` when there is no `key`");
    toleration.get("value").forbidden_if(matches_any_value, "with the operator `Exists`").is(&LABEL_VALUE);
    let effect = toleration.get("effect");
    let is_timed = toleration.has("tolerationSeconds");
    effect.must(!is_timed || effect.str() == "NoExecute", "be `NoExecute` when there are `tolerationSeconds`");
}

fn affinity(affinity: Field<'_>) {
    let nodes = affinity.get("nodeAffinity");
    node_selector(nodes.get(REQUIRED));
    for preference in nodes.get(PREFERRED).items() {
        preference.get("weight").within(1..=100);
        node_term(preference.get("preference"));
    }
    for pods in affinity.each(&["podAffinity", "podAntiAffinity"]) {
        for preference in pods.get(PREFERRED).items() {
            preference.get("weight").within(1..=100);
        }
    }
    pod_terms(affinity).for_each(pod_term);
}

fn pod_terms(affinity: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    affinity.each(&["podAffinity", "podAntiAffinity"]).flat_map(|pods| {
        let preferred = pods.get(PREFERRED).items().map(|preference| preference.get("podAffinityTerm"));
        pods.get(REQUIRED).items().chain(preferred)
    })
}

/// The server adds a Pod's own value for each of these keys to the selector, which must not have the key already.
pub fn own_label_keys(pod: Field<'_>) {
    let (spec, labels) = (pod.get("spec"), pod.get("metadata").get("labels"));
    for term in pod_terms(spec.get("affinity")).chain(spec.get("topologySpreadConstraints").items()) {
        let selected = term.get("labelSelector").get("matchLabels");
        for key in term.get("matchLabelKeys").items() {
            let is_twice = [labels, selected].iter().all(|map| map.step(key.str()).is_set());
            key.fail_if(is_twice, "is in the `labelSelector` too");
        }
    }
}

pub fn node_selector(selector: Field<'_>) {
    for term in selector.get("nodeSelectorTerms").items() {
        node_term(term);
        // A mere preference may name values that no label can have.
        let values = term.get("matchExpressions").items().flat_map(|expression| expression.get("values").items());
        for value in values {
            value.is(&LABEL_VALUE);
        }
    }
}

fn node_term(term: Field<'_>) {
    for expression in term.get("matchExpressions").items() {
        expression.get("key").is(&QUALIFIED_NAME);
        operands(expression);
        let (compares, values) = (matches!(expression.get("operator").str(), "Gt" | "Lt"), expression.get("values"));
        values.must(!compares || values.count() == 1, "be a single value with `Gt` and `Lt`");
    }
    for field in term.get("matchFields").items() {
        field.get("key").one_of(&["metadata.name"]);
        field.get("operator").one_of(&["In", "NotIn"]);
        field.get("values").required().at_most_items(1).each_is(&SUBDOMAIN);
    }
}

fn pod_term(term: Field<'_>) {
    term.each(&["labelSelector", "namespaceSelector"]).for_each(label_selector);
    term.get("namespaces").each_is(&DNS_LABEL);
    term.get("topologyKey").is(&QUALIFIED_NAME);
    label_keys(term);
    for key in term.get("matchLabelKeys").items() {
        key.fail_if(term.get("mismatchLabelKeys").contains(key.str()), "is in `mismatchLabelKeys` too");
    }
}

fn label_keys(holder: Field<'_>) {
    for keys in holder.each(&["matchLabelKeys", "mismatchLabelKeys"]) {
        keys.each_is(&QUALIFIED_NAME).forbidden_if(!holder.has("labelSelector"), "without a `labelSelector`");
    }
}

fn spread(constraints: Field<'_>) {
    for constraint in constraints.items() {
        constraint.get("maxSkew").at_least(1);
        let is_soft = constraint.get("whenUnsatisfiable").str() == "ScheduleAnyway";
        constraint.get("minDomains").at_least(1).forbidden_if(is_soft, "with `ScheduleAnyway`");
        label_selector(constraint.get("labelSelector"));
        label_keys(constraint);
    }
    let identities =
        constraints.items().map(|it| ((it.get("topologyKey").str(), it.get("whenUnsatisfiable").str()), it));
    distinct(identities, "has the same `topologyKey` and `whenUnsatisfiable` as an earlier one");
}
