//! HorizontalPodAutoscaler. What an older version has no field for, it carries as JSON in an annotation.

use super::{Converted, Loss};
use crate::cluster::defaults::spelling::{Rounding, respell};
use crate::cluster::edit::Edit;
use crate::yaml::{Entry, FieldPath, Key, Node};

const METRICS: [&str; 2] = ["spec", "metrics"];
const CPU_TARGET: [&str; 2] = ["spec", "targetCPUUtilizationPercentage"];
const UTILIZATION: [&str; 3] = ["resource", "target", "averageUtilization"];
const METRICS_ANNOTATION: [&str; 3] = ["metadata", "annotations", "autoscaling.alpha.kubernetes.io/metrics"];
const BEHAVIOR_ANNOTATION: [&str; 3] = ["metadata", "annotations", "autoscaling.alpha.kubernetes.io/behavior"];

/// A field's flat name and its place in v2.
type Move = (&'static str, &'static [&'static str]);

const AVERAGE_UTILIZATION: Move = ("targetAverageUtilization", &["target", "averageUtilization"]);
const AVERAGE_VALUE: Move = ("targetAverageValue", &["target", "averageValue"]);
const VALUE: Move = ("targetValue", &["target", "value"]);
const NAME: Move = ("metricName", &["metric", "name"]);
const SELECTOR: Move = ("selector", &["metric", "selector"]);

/// The fields of each metric source, in the order in which the server writes them into the annotation.
const SOURCES: [(&str, &[Move]); 5] = [
    ("resource", &[("name", &["name"]), AVERAGE_UTILIZATION, AVERAGE_VALUE]),
    ("containerResource", &[("name", &["name"]), AVERAGE_UTILIZATION, AVERAGE_VALUE, ("container", &["container"])]),
    ("pods", &[NAME, AVERAGE_VALUE, SELECTOR]),
    (
        "object",
        &[("target", &["describedObject"]), NAME, VALUE, SELECTOR, ("averageValue", &["target", "averageValue"])],
    ),
    ("external", &[NAME, ("metricSelector", &["metric", "selector"]), VALUE, AVERAGE_VALUE]),
];

/// The defaults of `autoscaling/v2` that a table cannot hold.
pub(in crate::cluster) fn fill_defaults(root: &mut Node) {
    root.fill(&METRICS, Node::list([cpu_metric(default_cpu_target())]));
    if let Some(behavior) = root.value_mut(&["spec", "behavior"]) {
        fill_behavior(behavior);
    }
}

fn default_cpu_target() -> Node {
    Node::int(80)
}

fn cpu_metric(percent: Node) -> Node {
    let target = Node::map([("type", Node::string("Utilization")), ("averageUtilization", percent)]);
    let resource = Node::map([("name", Node::string("cpu")), ("target", target)]);
    Node::map([("type", Node::string("Resource")), ("resource", resource)])
}

fn fill_behavior(behavior: &mut Node) {
    let policy = |kind, value| {
        Node::map([("type", Node::string(kind)), ("value", Node::int(value)), ("periodSeconds", Node::int(15))])
    };
    behavior.fill(&["scaleUp", "stabilizationWindowSeconds"], Node::int(0));
    behavior.fill(&["scaleUp", "selectPolicy"], Node::string("Max"));
    behavior.fill(&["scaleUp", "policies"], Node::list([policy("Pods", 4), policy("Percent", 100)]));
    behavior.fill(&["scaleDown", "selectPolicy"], Node::string("Max"));
    behavior.fill(&["scaleDown", "policies"], Node::list([policy("Percent", 100)]));
}

pub(super) fn metrics_up(converted: &mut Converted) {
    drop_status(converted);
    converted.root.items_mut(&METRICS).iter_mut().for_each(nest_metric);
}

pub(super) fn metrics_down(converted: &mut Converted) {
    drop_status(converted);
    converted.root.items_mut(&METRICS).iter_mut().for_each(flatten_metric);
}

fn nest_metric(metric: &mut Node) {
    for (name, moves) in SOURCES {
        let Some(source) = metric.value_mut(&[name]) else { continue };
        moves.iter().filter(|(flat, nested)| [*flat] != **nested).for_each(|(flat, to)| source.relocate(&[flat], to));
        let Some(target) = source.value_mut(&["target"]) else { continue };
        let types = [("averageUtilization", "Utilization"), ("averageValue", "AverageValue"), ("value", "Value")];
        let Some((_, kind)) = types.into_iter().find(|(key, _)| target.get(key).is_some()) else { continue };
        // The flat shape demands a value even beside an average, where it means nothing.
        if kind == "AverageValue" && target.word(&["value"]) == "0" {
            target.take(&["value"]);
        }
        target.take(&["type"]);
        if let Some(target) = target.as_map_mut() {
            target.entries.insert(0, Entry { key: Key::new("type"), value: Node::string(kind) });
        }
    }
}

fn flatten_metric(metric: &mut Node) {
    for (name, moves) in SOURCES {
        let Some(source) = metric.value_mut(&[name]) else { continue };
        source.take_with_parents(&["target", "type"]);
        // Backwards, because an Object's `target` must be vacated before it can take the described object.
        for (flat, nested) in moves.iter().rev().filter(|(flat, nested)| [*flat] != **nested) {
            source.relocate(nested, &[flat]);
        }
        if name == "object" {
            source.fill(&["targetValue"], Node::string("0"));
        }
        if let Some(source) = source.as_map_mut() {
            source.entries.sort_by_key(|entry| moves.iter().position(|(flat, _)| entry.key.text == *flat));
        }
    }
}

pub(super) fn cpu_target_up(converted: &mut Converted) {
    drop_status(converted);
    let root = &mut converted.root;
    let mut metrics = take_json(root, &METRICS_ANNOTATION).map_or_else(Vec::new, |list| list.items().to_vec());
    metrics.iter_mut().for_each(nest_metric);
    let percent = root.value(&CPU_TARGET).cloned().or_else(|| metrics.is_empty().then(default_cpu_target));
    metrics.extend(percent.map(cpu_metric));
    root.relocate(&CPU_TARGET, &METRICS);
    root.put(&METRICS, Node::list(metrics));
}

pub(super) fn cpu_target_down(converted: &mut Converted) {
    drop_status(converted);
    let Converted { root, losses } = converted;
    let metrics = root.items_at(&METRICS).to_vec();
    let mut percent = metrics.is_empty().then(default_cpu_target);
    let mut others = Vec::new();
    for (index, metric) in metrics.into_iter().enumerate() {
        match metric.value(&UTILIZATION).filter(|_| metric.word(&["resource", "name"]) == "cpu") {
            None => others.push(as_annotated(metric)),
            Some(value) if percent.is_none() => percent = Some(value.clone()),
            Some(_) => losses.push(Loss {
                path: FieldPath::of_keys(&METRICS).child(index),
                reason: "autoscaling/v1 has room for one CPU target".into(),
            }),
        }
    }
    root.take(&METRICS);
    if let Some(percent) = percent {
        root.put(&CPU_TARGET, percent);
    }
    if !others.is_empty() {
        root.put(&METRICS_ANNOTATION, Node::string(Node::list(others).to_json().to_string()));
    }
}

/// Spelled as the server would, so that reading the object back shows no change.
fn as_annotated(mut metric: Node) -> Node {
    flatten_metric(&mut metric);
    order_keys(&mut metric, &["type"]);
    for (name, _) in SOURCES {
        let Some(source) = metric.value_mut(&[name]) else { continue };
        if let Some(target) = source.value_mut(&["target"]) {
            order_keys(target, &["kind", "name"]);
        }
        for key in ["targetValue", "targetAverageValue", "averageValue"] {
            if let Some(value) = source.value_mut(&[key]) {
                respell(value, Rounding::Exact);
            }
        }
    }
    metric
}

fn order_keys(node: &mut Node, first: &[&str]) {
    if let Some(map) = node.as_map_mut() {
        map.entries.sort_by_key(|entry| first.iter().position(|key| entry.key.text == *key).unwrap_or(first.len()));
    }
}

pub(super) fn behavior_up(Converted { root, .. }: &mut Converted) {
    if let Some(behavior) = take_json(root, &BEHAVIOR_ANNOTATION) {
        root.put(&["spec", "behavior"], recase(&behavior, char::to_ascii_lowercase, |value| !value.is_null()));
    }
}

/// The annotation holds the server's internal form: every field, with a capital.
pub(super) fn behavior_down(Converted { root, .. }: &mut Converted) {
    const RULES: [&str; 4] = ["stabilizationWindowSeconds", "selectPolicy", "policies", "tolerance"];
    let Some(mut behavior) = root.take(&["spec", "behavior"]) else { return };
    fill_behavior(&mut behavior);
    order_keys(&mut behavior, &["scaleUp"]);
    for direction in ["scaleUp", "scaleDown"] {
        let Some(rules) = behavior.value_mut(&[direction]) else { continue };
        RULES.iter().for_each(|key| rules.fill(&[key], Node::null()));
        order_keys(rules, &RULES);
        rules.items_mut(&["policies"]).iter_mut().for_each(|policy| order_keys(policy, &["type", "value"]));
    }
    let json = recase(&behavior, char::to_ascii_uppercase, |_| true).to_json();
    root.put(&BEHAVIOR_ANNOTATION, Node::string(json.to_string()));
}

/// Changes the first letter of every key.
fn recase(node: &Node, change: fn(&char) -> char, keep: fn(&Node) -> bool) -> Node {
    if let Some(items) = node.as_list() {
        return Node::list(items.iter().map(|item| recase(item, change, keep)));
    }
    let Some(map) = node.as_map() else { return node.clone() };
    let mut recased = Node::empty_map();
    for Entry { key, value } in map.entries.iter().filter(|entry| keep(&entry.value)) {
        let key: String =
            key.text.chars().take(1).map(|first| change(&first)).chain(key.text.chars().skip(1)).collect();
        recased.put(&[&key], recase(value, change, keep));
    }
    recased
}

/// An annotation that does not parse stays where it is.
fn take_json(root: &mut Node, annotation: &[&str]) -> Option<Node> {
    let json: serde_json::Value = serde_json::from_str(root.word(annotation)).ok()?;
    let has_right_shape = if annotation == METRICS_ANNOTATION { json.is_array() } else { json.is_object() };
    if !has_right_shape {
        return None;
    }
    root.take_with_parents(annotation);
    Some(Node::from_json(&json))
}

/// The readings in an exported autoscaler differ in shape too, and the controller writes them anew.
fn drop_status(Converted { root, losses }: &mut Converted) {
    for key in ["currentMetrics", "currentCPUUtilizationPercentage"] {
        if root.take(&["status", key]).is_some() {
            let reason = "readings are not converted; the autoscaler takes new ones".into();
            losses.push(Loss { path: FieldPath::of_keys(&["status", key]), reason });
        }
    }
}
