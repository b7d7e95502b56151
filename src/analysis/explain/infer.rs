//! A schema inferred from values, for kinds and fields that have none.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::schema::{Schema, Type};
use crate::yaml::{Node, ScalarKind, Value};

/// Fields that are maps with keys of the user's choosing.
const FREE_MAPS: [&str; 4] = ["annotations", "labels", "matchLabels", "nodeSelector"];

/// Says nothing of what is required or allowed: examples cannot show that.
pub fn infer(values: &[&Node]) -> Arc<Schema> {
    infer_under("", values)
}

fn infer_under(key: &str, values: &[&Node]) -> Arc<Schema> {
    let r#type = values.iter().filter_map(|value| type_of(value)).reduce(common_type).unwrap_or_default();
    let mut schema = Schema { r#type, ..Schema::default() };
    let entries = || values.iter().flat_map(|value| value.entries());
    match r#type {
        Type::Array => {
            let items: Vec<_> = values.iter().flat_map(|value| value.items()).collect();
            schema.items = Some(infer(&items));
        }
        Type::Object if FREE_MAPS.contains(&key) => {
            let held: Vec<_> = entries().map(|entry| &entry.value).collect();
            schema.additional_properties = Some(infer(&held));
        }
        _ => {
            let mut by_name: IndexMap<_, Vec<_>> = IndexMap::new();
            for entry in entries() {
                by_name.entry(&entry.key.text).or_default().push(&entry.value);
            }
            schema.properties = by_name.iter().map(|(&name, held)| (name.clone(), infer_under(name, held))).collect();
        }
    }
    Arc::new(schema)
}

fn type_of(value: &Node) -> Option<Type> {
    match &value.value {
        Value::Map(_) => Some(Type::Object),
        Value::List(_) => Some(Type::Array),
        Value::Scalar(scalar) => match scalar.kind {
            ScalarKind::Null => None,
            ScalarKind::Bool => Some(Type::Boolean),
            ScalarKind::Int => Some(Type::Integer),
            ScalarKind::Float => Some(Type::Number),
            ScalarKind::String => Some(Type::String),
        },
    }
}

fn common_type(a: Type, b: Type) -> Type {
    match (a, b) {
        _ if a == b => a,
        (Type::Integer | Type::Number, Type::Integer | Type::Number) => Type::Number,
        (Type::Integer | Type::String | Type::IntOrString, Type::Integer | Type::String) => Type::IntOrString,
        _ => Type::Any,
    }
}
