//! The types of values, as a schema names them.

use crate::cluster::Quantity;
use crate::schema::Type;
use crate::yaml::Node;

pub fn has_type(node: &Node, r#type: Type) -> bool {
    match r#type {
        Type::Any => true,
        Type::Object => node.as_map().is_some(),
        Type::Array => node.as_list().is_some(),
        Type::String => node.as_str().is_some(),
        Type::Integer => node.as_i64().is_some(),
        Type::Number => node.as_f64().is_some(),
        Type::Boolean => node.as_bool().is_some(),
        Type::IntOrString => node.as_i64().is_some() || node.as_str().is_some(),
        Type::Quantity => Quantity::of(node).is_some(),
    }
}

pub fn type_phrase(r#type: Type) -> &'static str {
    match r#type {
        Type::Any => "a value",
        Type::Object => "a mapping",
        Type::Array => "a list",
        Type::String => "a string",
        Type::Integer => "a whole number",
        Type::Number => "a number",
        Type::Boolean => "`true` or `false`",
        Type::IntOrString => "a whole number or a string",
        Type::Quantity => "a quantity such as `500m`, `128Mi` or `1G`",
    }
}
