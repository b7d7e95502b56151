//! Trees to the values that Go templates work on, and back.

use std::collections::BTreeMap;
use std::sync::Arc;

use gotmpl::Value;

use crate::yaml::{self, Node, ScalarKind};

pub type Dictionary = BTreeMap<Arc<str>, Value>;

/// Every number is a float, as it is for Argo CD, which decodes parameters from JSON.
pub fn of_node(node: &Node) -> Value {
    match &node.value {
        yaml::Value::List(items) => Value::List(items.iter().map(of_node).collect()),
        yaml::Value::Map(map) => {
            let entries = map.entries.iter().map(|entry| (entry.key.text.as_str().into(), of_node(&entry.value)));
            Value::Map(Arc::new(entries.collect()))
        }
        yaml::Value::Scalar(scalar) => match scalar.kind {
            ScalarKind::Null => Value::Nil,
            ScalarKind::Bool => Value::Bool(scalar.as_bool() == Some(true)),
            ScalarKind::Int | ScalarKind::Float => scalar.as_f64().map_or(Value::Nil, Value::Float),
            ScalarKind::String => Value::String(scalar.text.as_str().into()),
        },
    }
}

pub fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Nil | Value::Function(_) => serde_json::Value::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Uint(number) => (*number).into(),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e18 => (*number as i64).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => (&**text).into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(map) => map.iter().map(|(key, item)| (&**key, to_json(item))).collect(),
    }
}

/// A value as Go's `%v` prints it.
pub fn printed(node: &Node) -> String {
    of_node(node).to_string()
}
