//! What a CRD's schema does to a custom resource before anything judges it.

use crate::schema::Schema;
use crate::source::limits;
use crate::yaml::{Node, Size};

/// `node` without the nulls that its schema does not allow, and with every default filled in.
/// None if defaults within defaults multiply past the limit.
pub fn try_schema_defaults(node: &Node, schema: &Schema) -> Option<Node> {
    let (mut node, mut values_left) = (node.clone(), limits::DEFAULTED_VALUES);
    fill(&mut node, schema, &mut values_left)?;
    Some(node)
}

/// Leaves `node` as it is past the limit, which validating the object reports.
pub fn with_schema_defaults(node: &Node, schema: &Schema) -> Node {
    try_schema_defaults(node, schema).unwrap_or_else(|| node.clone())
}

fn take(default: &Node, values_left: &mut usize) -> Option<Node> {
    *values_left = values_left.checked_sub(Size::of(default).values)?;
    Some(default.clone())
}

fn fill(node: &mut Node, schema: &Schema, values_left: &mut usize) -> Option<()> {
    if let Some(default) = schema.default.as_ref().filter(|_| node.is_null() && !schema.nullable) {
        *node = take(default, values_left)?;
    }
    if let Some(item_schema) = &schema.items {
        for item in node.as_list_mut().into_iter().flatten() {
            fill(item, item_schema, values_left)?;
        }
    }
    let Some(map) = node.as_map_mut() else { return Some(()) };
    for entry in &mut map.entries {
        if let Some(field) = schema.field(&entry.key.text) {
            fill(&mut entry.value, field, values_left)?;
        }
    }
    map.entries
        .retain(|entry| !entry.value.is_null() || schema.field(&entry.key.text).is_none_or(|field| field.nullable));
    for (key, field) in &schema.properties {
        if let Some(default) = field.default.as_ref().filter(|_| map.get(key).is_none()) {
            let mut value = take(default, values_left)?;
            fill(&mut value, field, values_left)?;
            map.insert(key, value);
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::read_resource;
    use crate::yaml::fixture::node;

    #[test]
    fn defaults_fill_gaps_and_nulls_at_any_depth() {
        let schema = "properties: {a: {default: {}, properties: {b: {default: 1}}}, c: {default: 2}, d: {}, e: {nullable: true}}";
        let filled = with_schema_defaults(&node("{c: null, d: null, e: null}"), &read_resource(&node(schema)));
        assert_eq!(filled, node("{a: {b: 1}, c: 2, e: null}"));
    }

    #[test]
    fn defaults_that_multiply_stop_at_the_limit() {
        let fills = |levels| {
            let schema =
                "{properties: {a: {default: [{}, {}, {}], items: ".repeat(levels) + "{}" + &"}}}".repeat(levels);
            try_schema_defaults(&node("{}"), &read_resource(&node(&schema))).is_some()
        };
        assert_eq!([fills(5), fills(18)], [true, false]);
    }
}
