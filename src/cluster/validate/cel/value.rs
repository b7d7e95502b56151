//! Trees as CEL values, typed by their schema.

use std::collections::HashMap;
use std::sync::Arc;

use kube_cel::cel::Value;

use super::program::compiled;
use crate::cluster::validate::custom::identity;
use crate::cluster::validate::formats::base64;
use crate::schema::{ListType, Schema, Type};
use crate::yaml::{self, Node, ScalarKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    AsWritten,
    /// For comparing, since sets and keyed lists are equal in any order.
    Sorted,
}

pub fn to_value(node: &Node, schema: &Schema, order: Order) -> Value {
    match &node.value {
        yaml::Value::Map(map) => {
            // To a rule, a declared field that is null is not there.
            let entries = map.entries.iter().filter(|entry| !entry.value.is_null() || schema.properties.is_empty());
            let entry = |entry: &yaml::Entry| {
                (entry.key.text.to_string(), child(&entry.value, schema.field(&entry.key.text), order))
            };
            entries.map(entry).collect::<HashMap<_, _>>().into()
        }
        yaml::Value::List(items) => {
            let mut items: Vec<_> = items.iter().collect();
            if order == Order::Sorted && schema.list_type != ListType::Atomic {
                items.sort_by_cached_key(|item| identity(item, &schema.list_type));
            }
            items.into_iter().map(|item| child(item, schema.items.as_ref(), order)).collect::<Vec<_>>().into()
        }
        yaml::Value::Scalar(scalar) => match (scalar.kind, scalar.as_i64()) {
            (ScalarKind::Null, _) => Value::Null,
            (ScalarKind::Bool, _) => Value::Bool(scalar.as_bool() == Some(true)),
            (ScalarKind::String, _) => string(&scalar.text, schema.format.as_deref()),
            (_, Some(whole)) if schema.r#type != Type::Number => Value::Int(whole),
            _ => Value::Float(scalar.as_f64().unwrap_or_default()),
        },
    }
}

fn child(node: &Node, schema: Option<&Arc<Schema>>, order: Order) -> Value {
    match schema {
        Some(schema) => to_value(node, schema, order),
        None => to_value(node, &Schema::default(), order),
    }
}

fn string(text: &str, format: Option<&str>) -> Value {
    let plain = Value::from(text);
    let converted = |conversion: &str| compiled(conversion).run(&plain, None).ok();
    let typed = match format {
        Some("duration") => converted("duration(self)"),
        Some("date-time") => converted("timestamp(self)"),
        Some("date") => converted("timestamp(self + 'T00:00:00Z')"),
        Some("byte") => base64(text).map(Value::from),
        _ => None,
    };
    typed.unwrap_or(plain)
}
