//! What decoding into the server's own types does to a built-in object, driven by `assets/defaults.yaml`.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::computed;
use super::spelling::{Rounding, respell};
use crate::cluster::edit::{Edit, embedded, is_empty_map};
use crate::schema::{KubeVersion, Schema, Type, is_gated_off};
use crate::yaml::{Entry, Node};

struct Table {
    omit_zero: FxHashSet<SmolStr>,
    types: FxHashMap<SmolStr, Node>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let table = embedded(include_str!("../../../assets/defaults.yaml"));
    let omit_zero = table.items_at(&["omitZero"]).iter().filter_map(Node::text).map(SmolStr::from).collect();
    let types = table.get("types").map_or(&[][..], Node::entries);
    Table { omit_zero, types: types.iter().map(|entry| (entry.key.text.clone(), entry.value.clone())).collect() }
});

fn type_name(schema: &Schema) -> &str {
    schema.type_name.as_deref().and_then(|name| name.rsplit('.').next()).unwrap_or_default()
}

pub(super) fn normalize(node: &mut Node, schema: &Schema, release: KubeVersion) {
    if schema.r#type == Type::Quantity {
        respell(node, Rounding::Exact);
    } else if let Some(items) = &schema.items {
        node.items_mut(&[]).iter_mut().for_each(|item| normalize(item, items, release));
    } else if let Some(values) = &schema.additional_properties {
        for entry in node.as_map_mut().into_iter().flat_map(|map| &mut map.entries) {
            normalize_map_value(&mut entry.value, values, release);
        }
    } else if !schema.properties.is_empty() && node.as_map().is_some() {
        normalize_structure(node, schema, release);
    }
}

fn normalize_map_value(value: &mut Node, schema: &Schema, release: KubeVersion) {
    match schema.r#type {
        Type::String if value.is_null() => *value = Node::string(""),
        Type::Quantity => respell(value, Rounding::UpToMilli),
        _ => normalize(value, schema, release),
    }
}

fn normalize_structure(node: &mut Node, schema: &Schema, release: KubeVersion) {
    let rules = TABLE.types.get(type_name(schema));
    let lists = |list: &str, key: &str| {
        rules.is_some_and(|rules| rules.items_at(&[list]).iter().any(|name| name.text() == Some(key)))
    };
    let owner = type_name(schema);
    let is_gated = |key: &str| is_gated_off(owner, key, release);
    let is_dropped = |Entry { key, value }: &Entry| {
        let Some(field) = schema.properties.get(&key.text) else { return false };
        value.is_null() || is_gated(&key.text) || (is_zero(&key.text, value, field) && !lists("keepEmpty", &key.text))
    };
    if let Some(map) = node.as_map_mut() {
        map.entries.retain(|entry| !is_dropped(entry));
    }
    if let Some(rules) = rules {
        fill_from_table(node, rules);
    }
    if let Some(map) = node.as_map_mut() {
        map.entries.retain_mut(|Entry { key, value }| {
            let Some(field) = schema.properties.get(&key.text) else { return true };
            normalize(value, field, release);
            // A structure whose default is empty is always there. Any other, such as `emptyDir: {}`, means something.
            !(is_empty_map(value) && field.default.as_ref().is_some_and(is_empty_map))
        });
    }
    computed::fill(type_name(schema), node);
}

fn is_zero(key: &str, value: &Node, schema: &Schema) -> bool {
    let is_zero_number = || value.as_i64() == Some(0) && TABLE.omit_zero.contains(key);
    match schema.r#type {
        Type::String => value.as_str() == Some(""),
        Type::Integer | Type::IntOrString => is_zero_number(),
        Type::Boolean => value.as_bool() == Some(false) && TABLE.omit_zero.contains(key),
        Type::Array => value.as_list() == Some(&[]),
        Type::Object => schema.additional_properties.is_some() && is_empty_map(value),
        Type::Any | Type::Number | Type::Quantity => false,
    }
}

fn fill_from_table(node: &mut Node, rules: &Node) {
    let fill_all = |node: &mut Node, values: Option<&Node>| {
        for Entry { key, value } in values.map_or(&[][..], Node::entries) {
            if node.get(&key.text).is_none_or(|written| written.as_str() == Some("")) {
                node.put(&[&key.text], value.clone());
            }
        }
    };
    fill_all(node, rules.get("fill"));
    for case in rules.items_at(&["when"]) {
        let holds = |Entry { key, value }: &Entry| node.get(&key.text) == value.value(&[]);
        if case.get("if").is_some_and(|conditions| conditions.entries().iter().all(holds)) {
            fill_all(node, case.get("then"));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::schema::Schemas;

    fn collect<'a>(schema: &'a Arc<Schema>, found: &mut FxHashMap<&'a str, Vec<&'a Schema>>) {
        let known = found.entry(type_name(schema)).or_default();
        if schema.type_name.is_some() && known.iter().any(|other| other.type_name == schema.type_name) {
            return;
        }
        known.push(schema);
        let below = schema.properties.values().chain(&schema.items).chain(&schema.additional_properties);
        below.for_each(|child| collect(child, found));
    }

    #[test]
    fn the_table_names_only_real_types_and_fields() {
        let schemas = Schemas::default();
        let mut types = FxHashMap::default();
        schemas.kinds().flat_map(|kind| &kind.versions).for_each(|version| collect(&version.schema, &mut types));
        assert!(TABLE.types.len() > 50);
        for name in TABLE.types.keys() {
            assert!(types.contains_key(name.as_str()), "{name}");
        }
        for (name, rules) in &TABLE.types {
            let filled = rules.get("fill").map_or(&[][..], Node::entries).iter().map(|entry| entry.key.text.as_str());
            let listed = rules.items_at(&["keepEmpty"]).iter();
            for field in filled.chain(listed.filter_map(Node::text)) {
                let exists = types[name.as_str()].iter().any(|schema| schema.properties.contains_key(field));
                assert!(exists, "{name}.{field}");
            }
        }
    }
}
