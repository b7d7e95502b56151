//! The smallest value that a schema accepts, as far as that can be worked out without trying it.

use regex::Regex;
use smol_str::SmolStr;

use super::Shape;
use crate::schema::{Constraints, Schema, Type};
use crate::yaml::Node;

pub const NAME: &str = "example";
const IMAGE: &str = "registry.example.com/example:1.0";
/// A schema may ask for any size; an example larger than this would help nobody.
const LARGEST: usize = 256;
/// Lists in lists multiply, so the whole has a limit too. What it cuts short fails validation, and is marked.
const MOST_VALUES: usize = 2000;
/// More than the steps from the top of a CronJob to its pod spec.
const DEEPEST_POD: usize = 6;
/// Tried in turn against a pattern.
const TEXTS: [&str; 12] = [
    NAME,
    "example.com",
    "example.com/example",
    "https://example.com",
    "oci://registry.example.com/example",
    IMAGE,
    "1m",
    "1",
    "1Gi",
    "/",
    "Example",
    "EXAMPLE",
];

/// `key` is the name of the field, which hints at a fitting text.
pub fn sample(key: &str, schema: &Schema) -> Node {
    let mut budget = MOST_VALUES;
    value(key, schema, &mut budget)
}

/// `budget` is how many more values the sample may have. Once it is spent, objects stay empty.
fn value(key: &str, schema: &Schema, budget: &mut usize) -> Node {
    *budget = budget.saturating_sub(1);
    let none = Constraints::default();
    let limits = schema.constraints.as_deref().unwrap_or(&none);
    let default =
        schema.default.as_ref().filter(|default| default.text().is_some_and(|text| !matches!(text, "" | "0")));
    if let Some(given) = default.or(schema.allowed_values.iter().find(|value| value.text() != Some(""))) {
        return given.clone();
    }
    match schema.r#type {
        Type::Object | Type::Any if *budget == 0 => Node::empty_map(),
        Type::Object | Type::Any => object(schema, limits, budget),
        Type::Array => {
            let before = *budget;
            let item = schema.items.as_ref().map(|items| value(key, items, budget));
            let cost = (before - *budget).max(1);
            // Half is kept for the fields that follow.
            let copies = (limits.min_items.unwrap_or(1).clamp(1, LARGEST) - 1).min(*budget / 2 / cost);
            *budget -= copies * cost;
            Node::list(std::iter::repeat_n(item, 1 + copies).flatten())
        }
        Type::String => Node::string(text(key, schema.format.as_deref(), limits)),
        Type::Integer | Type::Number | Type::IntOrString => Node::int(number(key, limits)),
        Type::Quantity => Node::string("1"),
        Type::Boolean => Node::bool(false),
    }
}

fn object(schema: &Schema, limits: &Constraints, budget: &mut usize) -> Node {
    let branches = limits
        .all_of
        .iter()
        .chain(first_with_required_fields(&limits.one_of))
        .chain(first_with_required_fields(&limits.any_of));
    let required: Vec<&SmolStr> = schema.required.iter().chain(branches.flat_map(|branch| &branch.required)).collect();
    let holds_pod = schema.properties.iter().any(|(key, field)| leads_to_pod(key, field));
    let is_wanted = |key: &SmolStr, field: &Schema| {
        required.contains(&key) || leads_to_pod(key, field) || (holds_pod && key == "selector")
    };
    let fields = schema.properties.iter();
    let (mut chosen, spare): (Vec<_>, Vec<_>) = fields.partition(|(key, field)| is_wanted(key, field));
    let least = limits.min_properties.unwrap_or(0);
    chosen.extend(spare.into_iter().take(least.saturating_sub(chosen.len())));
    chosen.sort_by_key(|(key, _)| *key != "name");

    let mut entries: Vec<_> =
        chosen.into_iter().map(|(key, field)| (key.clone(), field_sample(key, field, holds_pod, budget))).collect();
    if let Some(values) = schema.additional_properties.as_ref().filter(|_| entries.len() < least) {
        entries.push((NAME.into(), value("", values, budget)));
    }
    let mut object = Node::map(entries);
    add_conventions(&mut object, schema, budget);
    object
}

fn field_sample(key: &str, schema: &Schema, is_beside_pod: bool, budget: &mut usize) -> Node {
    match key {
        "selector" if is_beside_pod && schema.properties.contains_key("matchLabels") => {
            Node::map([("matchLabels", labels())])
        }
        "selector" if is_beside_pod && schema.additional_properties.is_some() => labels(),
        _ => value(key, schema, budget),
    }
}

/// Adds what Kubernetes requires of embedded built-in types, although their schemas call it optional.
fn add_conventions(object: &mut Node, schema: &Schema, budget: &mut usize) -> Option<()> {
    let map = object.as_map_mut()?;
    if schema.is_embedded_resource {
        map.insert("apiVersion", Node::string("v1"));
        map.insert("kind", Node::string("ConfigMap"));
    }
    match Shape::of(schema)? {
        Shape::PodTemplate => {
            let metadata = schema.field("metadata")?;
            if metadata.field("labels").is_none() && !metadata.preserves_unknown_fields {
                return None;
            }
            map.insert("metadata", Node::map([("labels", labels())]));
            map.entries.sort_by_key(|entry| entry.key.text != "metadata");
        }
        Shape::PodSpec => drop(map.insert("containers", value("containers", schema.field("containers")?, budget))),
        Shape::Container => drop(map.insert("image", Node::string(IMAGE))),
    }
    Some(())
}

/// Many CRDs make the pod template optional, but an example without one is of no use.
fn leads_to_pod(key: &str, schema: &Schema) -> bool {
    has_pod_within(key, schema, DEEPEST_POD)
}

fn has_pod_within(key: &str, schema: &Schema, levels: usize) -> bool {
    levels > 0
        && matches!(key, "spec" | "template" | "jobTemplate")
        && (Shape::of(schema) == Some(Shape::PodSpec)
            || schema.properties.iter().any(|(key, field)| has_pod_within(key, field, levels - 1)))
}

fn first_with_required_fields(branches: &[std::sync::Arc<Schema>]) -> Option<&std::sync::Arc<Schema>> {
    branches.iter().find(|branch| !branch.required.is_empty())
}

fn labels() -> Node {
    Node::map([("app", Node::string(NAME))])
}

fn text(key: &str, format: Option<&str>, limits: &Constraints) -> String {
    let usual = match (format.unwrap_or_default(), key) {
        ("date-time" | "datetime", _) => "2030-01-01T00:00:00Z",
        ("date", _) => "2030-01-01",
        ("duration", _) | (_, "interval" | "timeout") => "1m",
        ("byte", _) => "ZXhhbXBsZQ==",
        ("ipv4", _) => "192.0.2.1",
        ("ipv6", _) => "2001:db8::1",
        ("cidr", _) => "192.0.2.0/24",
        ("email", _) => "someone@example.com",
        ("uuid" | "uuid4", _) => "00000000-0000-4000-8000-000000000000",
        ("uri", _) | (_, "url") => "https://example.com",
        (_, "image") => IMAGE,
        (_, "schedule") => "0 * * * *",
        _ => NAME,
    };
    let (shortest, longest) = (limits.min_length.unwrap_or(0).min(LARGEST), limits.max_length.unwrap_or(usize::MAX));
    let fitted = |text: &str| format!("{text:x<shortest$}").chars().take(longest).collect::<String>();
    let pattern = limits.pattern.as_ref().and_then(|pattern| Regex::new(pattern).ok());
    let matching = pattern.and_then(|it| [usual].into_iter().chain(TEXTS).map(fitted).find(|text| it.is_match(text)));
    matching.unwrap_or_else(|| fitted(usual))
}

fn number(key: &str, limits: &Constraints) -> i64 {
    let step = limits.multiple_of.filter(|&step| step >= 1.0).unwrap_or(1.0);
    let lowest = limits
        .minimum
        .map(|low| if limits.exclusive_minimum { (low / step).floor() + 1.0 } else { (low / step).ceil() });
    let highest = limits
        .maximum
        .map(|high| if limits.exclusive_maximum { (high / step).ceil() - 1.0 } else { (high / step).floor() });
    let usual: f64 = if key.to_lowercase().ends_with("port") { 80.0 } else { 1.0 };
    (usual.max(lowest.unwrap_or(f64::MIN)).min(highest.unwrap_or(f64::MAX)) * step) as i64
}
