//! What a CRD's schema does to a custom resource before anything judges it.

use crate::schema::Schema;
use crate::yaml::Node;

/// `node` without the nulls that its schema does not allow, and with every default filled in.
pub fn with_schema_defaults(node: &Node, schema: &Schema) -> Node {
    let mut node = node.clone();
    fill(&mut node, schema);
    node
}

fn fill(node: &mut Node, schema: &Schema) {
    if let Some(default) = schema.default.as_ref().filter(|_| node.is_null() && !schema.nullable) {
        *node = default.clone();
    }
    if let Some(item_schema) = &schema.items {
        node.as_list_mut().into_iter().flatten().for_each(|item| fill(item, item_schema));
    }
    let Some(map) = node.as_map_mut() else { return };
    map.entries.retain_mut(|entry| {
        let Some(field) = schema.field(&entry.key.text) else { return true };
        fill(&mut entry.value, field);
        !entry.value.is_null() || field.nullable
    });
    for (key, field) in &schema.properties {
        if let Some(default) = field.default.as_ref().filter(|_| map.get(key).is_none()) {
            map.insert(key, with_schema_defaults(default, field));
        }
    }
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
}
