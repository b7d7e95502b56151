//! A custom resource, defaults filled in, against the constraints of its CRD.

use std::sync::Arc;

use super::faults::{FaultKind, FaultLog, Problem};
use super::field::{Field, alternatives, distinct};
use super::types::{has_type, type_phrase};
use super::{formats, pattern, rules};
use crate::schema::{Constraints, ListType, Schema};
use crate::source::count;
use crate::yaml::Node;

pub fn check(field: Field<'_>, schema: &Schema) {
    let Some(node) = field.written.filter(|_| !field.log.is_full()) else { return };
    let is_allowed_null = node.is_null() && schema.nullable;
    if !has_type(node, schema.r#type) && !is_allowed_null {
        let problem = format!("is {}, but must be {}", node.type_name(), type_phrase(schema.r#type));
        return field.say(FaultKind::WrongType, problem);
    }
    if !schema.allowed_values.is_empty() && !schema.allowed_values.contains(node) {
        let allowed: Vec<_> = schema.allowed_values.iter().map(|value| value.text().unwrap_or("null")).collect();
        field.log.add(field.not_among(&allowed));
    }
    format(field, node, schema);
    if let Some(constraints) = &schema.constraints {
        limits(field, node, constraints);
        combinations(field, node, constraints);
    }
    if node.as_map().is_some() {
        fields(field, node, schema);
    }
    if let Some(items) = &schema.items {
        field.items().for_each(|item| check(item, items));
    }
    list_identities(field, &schema.list_type);
}

fn fields(map: Field<'_>, node: &Node, schema: &Schema) {
    for key in schema.required.iter().filter(|key| node.get(key).is_none()) {
        map.step(key.clone()).required();
    }
    if schema.is_embedded_resource {
        rules::embedded_resource(map);
    }
    for (key, field) in map.entries() {
        match schema.field(key) {
            // Go decodes a resource's own metadata, and the CRD has a say in the name alone.
            Some(metadata) if key == "metadata" && metadata.properties.contains_key("managedFields") => {
                let narrowed =
                    ["name", "generateName"].into_iter().filter_map(|key| field.find(key).zip(metadata.field(key)));
                narrowed.for_each(|(name, schema)| check(name, schema));
            }
            Some(known) => check(field, known),
            None => {}
        }
    }
}

fn format(field: Field<'_>, node: &Node, schema: &Schema) {
    match (schema.format.as_deref(), node.as_str()) {
        (Some("int32"), None) => _ = field.within(i32::MIN.into()..=i32::MAX.into()),
        (Some(format), Some(text)) => {
            if let Some(syntax) = formats::named(format) {
                field.must((syntax.test)(text), format_args!("be {}", syntax.description));
            }
        }
        _ => {}
    }
}

fn limits(field: Field<'_>, node: &Node, limits: &Constraints) {
    let size = |size: usize, least: Option<usize>, most: Option<usize>, noun: &str| {
        let bound = least.filter(|&least| size < least).map(|least| ("at least", least));
        if let Some((side, bound)) = bound.or(most.filter(|&most| size > most).map(|most| ("at most", most))) {
            field.say(FaultKind::Invalid, format_args!("has {}, but must have {side} {bound}", count(size, noun)));
        }
    };
    if let Some(text) = node.as_str() {
        size(text.chars().count(), limits.min_length, limits.max_length, "character");
        match limits.pattern.as_ref().map(|pattern| (pattern, pattern::matches(pattern, text))) {
            Some((pattern, Some(matches))) => _ = field.must(matches, format_args!("match `{pattern}`")),
            Some((pattern, None)) => {
                field.say(FaultKind::Unchecked, format_args!("was not checked against `{pattern}`"))
            }
            None => {}
        }
    } else if let Some(number) = node.as_f64() {
        bounds(field, number, limits);
    } else if node.as_list().is_some() {
        size(field.count(), limits.min_items, limits.max_items, "item");
    } else if node.as_map().is_some() {
        size(field.count(), limits.min_properties, limits.max_properties, "field");
    }
}

fn bounds(field: Field<'_>, number: f64, limits: &Constraints) {
    match (limits.minimum, limits.exclusive_minimum) {
        (Some(least), true) => _ = field.must(number > least, format_args!("be more than {least}")),
        // The server compares a whole number with the whole part of a bound.
        (Some(least), false) => {
            _ = field.must(number >= least || number == least.trunc(), format_args!("be at least {least}"))
        }
        (None, _) => {}
    }
    match (limits.maximum, limits.exclusive_maximum) {
        (Some(most), true) => _ = field.must(number < most, format_args!("be less than {most}")),
        (Some(most), false) => {
            _ = field.must(number <= most || number == most.trunc(), format_args!("be at most {most}"))
        }
        (None, _) => {}
    }
    if let Some(unit) = limits.multiple_of.filter(|&unit| unit > 0.0) {
        let times = number / unit;
        field.must((times - times.round()).abs() <= 1e-9 * times.abs(), format_args!("be a multiple of {unit}"));
    }
}

fn combinations(field: Field<'_>, node: &Node, constraints: &Constraints) {
    constraints.all_of.iter().for_each(|schema| check(field, schema));
    let fits = |schema: &&Arc<Schema>| {
        let trial = FaultLog::default();
        check(Field::root(&trial, node), schema);
        !trial.has(|kind| kind != FaultKind::Unchecked)
    };
    let refuse = |problem: &str, forms: &[Arc<Schema>]| {
        let mut fault = field.fault(FaultKind::Invalid, Problem::Text(problem.into()));
        let keys: Vec<_> = forms.iter().flat_map(|form| &form.required).map(|key| key.as_str()).collect();
        fault.help = (!keys.is_empty()).then(|| format!("the forms turn on whether it has {}", alternatives(&keys)));
        field.log.add(fault);
    };
    if !constraints.any_of.is_empty() && !constraints.any_of.iter().any(|form| fits(&form)) {
        refuse("has none of the forms that its CRD allows (`anyOf`)", &constraints.any_of);
    }
    match constraints.one_of.iter().filter(fits).count() {
        0 if !constraints.one_of.is_empty() => {
            refuse("has none of the forms that its CRD allows (`oneOf`)", &constraints.one_of)
        }
        0 | 1 => {}
        _ => refuse("has several forms, of which its CRD allows one (`oneOf`)", &constraints.one_of),
    }
    if constraints.not.as_ref().is_some_and(|form| fits(&form)) {
        refuse("has a form that its CRD rules out (`not`)", constraints.not.as_slice());
    }
}

fn list_identities(list: Field<'_>, list_type: &ListType) {
    if list.count() > 1 && *list_type != ListType::Atomic {
        let identities = list.items().filter_map(|item| Some((identity(item.written?, list_type), item)));
        match list_type {
            ListType::Map(keys) => {
                distinct(identities, format_args!("has the same `{}` as an earlier item", keys.join("` and `")));
            }
            _ => distinct(identities, "repeats an earlier item"),
        }
    }
}

/// What tells an item of a set or a keyed list from the others.
pub fn identity(item: &Node, list_type: &ListType) -> String {
    let mut identity = match list_type {
        ListType::Map(keys) => keys.iter().map(|key| item.get(key).map(Node::to_json)).collect(),
        _ => item.to_json(),
    };
    identity.sort_all_objects();
    identity.to_string()
}
