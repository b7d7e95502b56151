//! HorizontalPodAutoscalers, at v1 and v2.

use super::{metadata, resources};
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{DNS_LABEL, PATH_SEGMENT};
use crate::schema::Gate;

/// Each `type` of metric, with the field that describes it.
const SOURCES: [(&str, &str); 5] = [
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
    ("Pods", "pods"),
    ("Object", "object"),
    ("External", "external"),
];

pub fn autoscaler(root: Field<'_>) {
    let spec = root.get("spec");
    let least = min_replicas(spec);
    let most = spec.get("maxReplicas").at_least(1);
    most.must(most.int().is_none_or(|most| most >= least), format_args!("be at least `minReplicas`, {least}"));
    let target = spec.get("scaleTargetRef");
    object_reference(target);
    let (api_version, is_core) = (target.get("apiVersion"), target.get("kind").str() == "ReplicationController");
    api_version.must(is_core || api_version.str().contains('/'), "name the target's group, as in `apps/v1`");
    spec.get("targetCPUUtilizationPercentage").at_least(1);
    spec.get("metrics").items().for_each(metric);
    spec.get("behavior").each(&["scaleUp", "scaleDown"]).for_each(scaling);
}

fn min_replicas(spec: Field<'_>) -> i64 {
    let (least, can_be_zero) = (spec.get("minReplicas"), spec.has_gate(Gate::HPA_SCALE_TO_ZERO));
    least.at_least(if can_be_zero { 0 } else { 1 });
    let needs_no_pod = |metric: Field<'_>| matches!(metric.get("type").str(), "Object" | "External");
    let is_stuck = least.int() == Some(0) && !spec.get("metrics").items().any(needs_no_pod);
    least.must(!is_stuck, "be at least 1 without an `Object` or `External` metric");
    least.int().unwrap_or(1)
}

fn object_reference(reference: Field<'_>) {
    for part in reference.each(&["kind", "name"]) {
        part.is(&PATH_SEGMENT);
    }
    metadata::api_version(reference.get("apiVersion"));
}

fn metric(metric: Field<'_>) {
    let chosen = metric.get("type").one_of(&SOURCES.map(|(name, _)| name)).str();
    let Some((_, key)) = SOURCES.into_iter().find(|&(name, _)| name == chosen) else { return };
    for (name, key) in SOURCES {
        metric.get(key).exactly_if(name == chosen, format_args!("when `type` is `{name}`"));
    }
    let source = metric.get(key);
    source.get("metric").get("name").is(&PATH_SEGMENT);
    object_reference(source.get("describedObject"));
    if key == "containerResource" {
        source.get("container").is(&DNS_LABEL);
        source.get("name").is(&resources::CONTAINER_RESOURCE);
    }
    let target = source.get("target");
    target.get("type").one_of(&["Utilization", "Value", "AverageValue"]);
    for value in target.each(&["value", "averageValue"]) {
        resources::positive(value);
    }
    target.get("averageUtilization").at_least(1);
    match key {
        "pods" => target.at_least_one(&["averageValue"]),
        "object" => target.at_least_one(&["value", "averageValue"]),
        "external" => target.exactly_one(&["value", "averageValue"]),
        _ => target.exactly_one(&["averageUtilization", "averageValue"]),
    };
}

fn scaling(rules: Field<'_>) {
    rules.get("stabilizationWindowSeconds").within(0..=3600);
    rules.get("selectPolicy").not_empty().one_of(&["Max", "Min", "Disabled"]);
    if let Some(tolerance) = rules.find_gated("tolerance", Gate::HPA_CONFIGURABLE_TOLERANCE) {
        resources::not_negative(tolerance);
    }
    let policies = rules.get("policies");
    for policy in policies.required_if(policies.is_set(), "to have an item, or to be left out").items() {
        policy.get("type").one_of(&["Pods", "Percent"]);
        policy.get("value").at_least(1);
        policy.get("periodSeconds").within(1..=1800);
    }
}
