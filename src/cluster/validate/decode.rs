//! Whether the server can read an object at all: no unknown field, and every value of its type.

use super::faults::{FaultKind, Problem};
use super::field::Field;
use super::formats::{BASE64, DATE_TIME};
use super::types::{has_type, type_phrase};
use super::unknown;
use crate::cluster::Quantity;
use crate::schema::{Schema, Type, builtin_type};
use crate::yaml::{Dialect, Node, ScalarKind, Value};

const CRD_SCHEMA: &str = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decoding {
    /// Into Go structs, where null is every type's empty value.
    Native,
    /// As `Native`, but unknown fields are passed over.
    Lenient,
    /// A custom resource.
    Custom,
    /// A status that is pruned and then thrown away unjudged.
    Discarded,
}

#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    /// The schema of the whole object, searched for where a misplaced field belongs.
    pub root: &'a Schema,
    pub decoding: Decoding,
    pub has_status_subresource: bool,
}

impl<'a> Decoder<'a> {
    pub fn native(root: &'a Schema) -> Self {
        Self { root, decoding: Decoding::Native, has_status_subresource: false }
    }

    pub fn decode(self, field: Field<'_>, schema: &Schema) {
        let Some(node) = field.node().filter(|_| !field.log.is_full()) else { return };
        if schema.is_recursion {
            return schema
                .type_name
                .as_deref()
                .and_then(builtin_type)
                .into_iter()
                .for_each(|full| self.decode(field, &full));
        }
        // Go takes a list of numbers for bytes.
        let is_byte_list = || {
            schema.format.as_deref() == Some("byte")
                && node.as_list().is_some_and(|bytes| bytes.iter().all(|byte| byte.as_i64().is_some()))
        };
        if self.decoding != Decoding::Discarded && !has_type(node, schema.r#type) && !is_byte_list() {
            return wrong_type(field, node, schema);
        }
        if schema.type_name.as_deref().is_some_and(|name| name.contains(".JSONSchemaPropsOr")) {
            return self.nested_crd_schema(field, node);
        }
        match &node.value {
            Value::Map(_) => self.fields(field, schema),
            Value::List(_)
                if schema.preserves_unknown_fields || (schema.items.is_none() && schema.r#type != Type::Any) => {}
            Value::List(_) => {
                field.items().for_each(|item| self.decode(item, schema.items.as_deref().unwrap_or(schema)));
            }
            Value::Scalar(_) if self.decoding == Decoding::Native => native_scalar(field, node, schema),
            Value::Scalar(_) => {}
        }
    }

    /// Go decodes the `items` of a CRD's schema by code of its own, which minds types but not unknown fields.
    fn nested_crd_schema(self, field: Field<'_>, node: &Node) {
        if let Some(schema) = builtin_type(CRD_SCHEMA).filter(|_| node.as_map().is_some()) {
            Self { decoding: Decoding::Lenient, ..self }.decode(field, &schema);
        }
    }

    fn fields(self, map: Field<'_>, schema: &Schema) {
        let is_root = std::ptr::eq(schema, self.root);
        for (key, field) in map.entries() {
            let decoding = match (self.decoding, key) {
                (Decoding::Custom, "metadata") if is_root || schema.is_embedded_resource => Decoding::Native,
                (Decoding::Custom, "status") if is_root && self.has_status_subresource => Decoding::Discarded,
                (same, _) => same,
            };
            match schema.field(key) {
                Some(known) if unknown::report_if_of_another_release(field, known) => {}
                Some(known) => Self { decoding, ..self }.decode(field, known),
                None if schema.preserves_unknown_fields || self.decoding == Decoding::Lenient => {}
                None => unknown::report(map, key, schema, self.root),
            }
        }
    }
}

fn native_scalar(field: Field<'_>, node: &Node, schema: &Schema) {
    let expectation = match (schema.r#type, schema.format.as_deref()) {
        (Type::IntOrString, _) | (_, Some("int32")) if node.as_i64().is_some_and(|n| i32::try_from(n).is_err()) => {
            "a number that fits in 32 bits"
        }
        (_, Some("byte")) if !(BASE64.test)(field.str()) => BASE64.description,
        (_, Some("date-time")) if !(DATE_TIME.test)(field.str()) => DATE_TIME.description,
        _ => return,
    };
    let mut fault = field.fault(FaultKind::WrongType, Problem::Must(format!("be {expectation}")));
    if fault.path.steps().first().is_some_and(|step| step.as_key() == Some("data")) {
        fault = fault.with_help("encode it, or put plain text under `stringData`");
    }
    field.log.add(fault);
}

fn wrong_type(field: Field<'_>, node: &Node, schema: &Schema) {
    let expected = type_phrase(schema.r#type);
    let is_near_miss =
        matches!((schema.r#type, node.type_name()), (Type::Quantity, "a string") | (Type::Integer, "a number"));
    let problem = match is_near_miss {
        true => Problem::Must(format!("be {expected}")),
        false => Problem::Text(format!("is {}, but must be {expected}", node.type_name())),
    };
    let mut fault = field.fault(FaultKind::WrongType, problem);
    let unquoted = |text: &str| Node::scalar(ScalarKind::of_plain(text, Dialect::Kustomize), text);
    match (node.text(), schema.r#type) {
        (Some(text), Type::String | Type::IntOrString) => {
            fault.help = Some(format!("put it in quotes, or YAML reads it as {}", node.type_name()));
            fault.fix = field.replacement("Put it in quotes", format!("\"{text}\""));
        }
        (Some(text), Type::Integer | Type::Number | Type::Boolean) if has_type(&unquoted(text), schema.r#type) => {
            fault.help = Some("take away the quotes".into());
            fault.fix = field.replacement("Take away the quotes", text.into());
        }
        (Some(text), Type::Quantity) => {
            if let Some(meant) = meant_quantity(text) {
                fault.help = Some(format!("did you mean `{meant}`?"));
                fault.fix = field.replacement(&format!("Change to `{meant}`"), meant);
            }
        }
        (_, Type::Array) if schema.items.as_ref().is_some_and(|items| has_type(node, items.r#type)) => {
            fault.help = Some("each item of a list starts with `- `".into());
        }
        _ => {}
    }
    field.log.add(fault);
}

/// `512Mi` for `512MiB` or `512 mi`, and `512M` for `512MB`.
fn meant_quantity(text: &str) -> Option<String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let unit = unit.trim_end_matches(['B', 'b']);
    let known =
        ["Ki", "Mi", "Gi", "Ti", "k", "M", "G", "T"].into_iter().find(|known| known.eq_ignore_ascii_case(unit))?;
    Some(format!("{}{known}", number.trim())).filter(|meant| Quantity::parse(meant).is_some())
}
