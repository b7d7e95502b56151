//! What the server drops from a custom resource, as its CRD's schema directs.

use crate::cluster::edit::Edit;
use crate::schema::Schema;
use crate::yaml::{Entry, FieldPath, Node};

/// Fields that every resource has, which no schema prunes.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Removes the fields that the schema does not know, and returns their paths.
pub(super) fn prune(root: &mut Node, schema: &Schema) -> Vec<FieldPath> {
    let mut pruned = Vec::new();
    prune_below(root, schema, false, &mut FieldPath::default(), &mut pruned);
    pruned
}

/// A list that preserves unknown fields does so for its items, which `in_open_list` carries down.
fn prune_below(
    node: &mut Node,
    schema: &Schema,
    in_open_list: bool,
    here: &mut FieldPath,
    pruned: &mut Vec<FieldPath>,
) {
    let is_open = in_open_list || schema.preserves_unknown_fields;
    if let Some(items) = &schema.items {
        for (index, item) in node.items_mut(&[]).iter_mut().enumerate() {
            here.push(index);
            prune_below(item, items, is_open, here, pruned);
            here.pop();
        }
    }
    let is_resource = here.is_root() || schema.is_embedded_resource;
    let Some(map) = node.as_map_mut() else { return };
    map.entries.retain_mut(|Entry { key, value }| {
        if is_resource && RESOURCE_FIELDS.contains(&key.text.as_str()) {
            return true;
        }
        let field = schema.field(&key.text);
        here.push(key.text.clone());
        match field {
            Some(field) => prune_below(value, field, false, here, pruned),
            None if is_open => {}
            None => pruned.push(here.clone()),
        }
        here.pop();
        is_open || field.is_some()
    });
}
