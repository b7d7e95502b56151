//! `explain` for scripts.

use serde_json::{Value, json};

use crate::analysis::explain::{Explanation, Field, FieldChange, Row};
use crate::manifest::Gvk;

pub fn fields(explanation: &Explanation, top: &Field, rows: &[Row]) -> Value {
    let mut json = field(explanation, top, rows);
    json["apiVersion"] = explanation.gvk.api_version().as_str().into();
    json["kind"] = explanation.gvk.kind.as_str().into();
    json["about"] = json!(explanation.facts());
    json
}

/// `below` are the rows under this field, at any depth.
fn field(explanation: &Explanation, field: &Field, below: &[Row]) -> Value {
    let depth = below.first().map_or(0, |row| row.depth);
    let children = below.chunk_by(|_, next| next.depth > depth).filter_map(<[Row]>::split_first);
    json!({
        "name": field.name(),
        "path": field.path,
        "type": field.type_label(),
        "required": field.required,
        "inferred": field.inferred,
        "embeds": field.shape,
        "mark": explanation.marks.at(&field.path),
        "description": field.description(),
        "facts": field.facts(),
        "fields": children.map(|(child, below)| self::field(explanation, &child.field, below)).collect::<Vec<_>>(),
    })
}

pub fn changes(old: &Gvk, new: &Gvk, changes: &[FieldChange]) -> Value {
    let change = |it: &FieldChange| json!({"path": it.field.path, "change": it.alteration, "oldType": it.old_type, "newType": it.new_type});
    json!({
        "kind": new.kind,
        "from": old.api_version(),
        "to": new.api_version(),
        "changes": changes.iter().map(change).collect::<Vec<_>>(),
    })
}
