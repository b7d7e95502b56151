//! JSON in and out. JSON has escapes and long keys that YAML refuses, so it gets a reader of its own.

use std::ops::Range;

use serde::ser::{Serialize, Serializer};
use smol_str::ToSmolStr;

use super::builder::{Builder, Collection, Fault, syntax_fault};
use super::{Dialect, Node, Scalar, ScalarKind, Style, Value};
use crate::source::{SourceText, Span};

/// The top-level values of `text`, if all of it is a run of JSON objects.
pub fn split(text: &str) -> Option<Vec<Range<usize>>> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let mut ranges = Vec::new();
    let mut start = 0;
    while let Some(value) = values.next() {
        value.ok()?;
        ranges.push(start..values.byte_offset());
        start = values.byte_offset();
    }
    ranges.last_mut()?.end = text.len();
    Some(ranges)
}

/// Feeds `builder` a value that [`split`] has found well-formed.
pub fn read(source: &SourceText, range: Range<usize>, builder: &mut Builder) -> Result<(), Fault> {
    let mut at = range.start;
    while at < range.end {
        let rest = &source.text[at..range.end];
        let span = |length: usize| Span::new(source.id, at..at + length);
        let mut length = 1;
        match rest.as_bytes()[0] {
            b'{' => builder.open(Collection::Map, Style::Flow, span(1), None)?,
            b'[' => builder.open(Collection::List, Style::Flow, span(1), None)?,
            b'}' | b']' => builder.close(span(1))?,
            b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => {}
            b'"' => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<smol_str::SmolStr>();
                let text = strings.next().and_then(Result::ok);
                let text = text.ok_or_else(|| syntax_fault(span(1), "this string has an invalid escape"))?;
                length = strings.byte_offset();
                builder.scalar(Node { style: Style::DoubleQuoted, ..Node::string(text).with_span(span(length)) }, None);
            }
            _ => {
                length = rest.find([',', ']', '}', ' ', '\t', '\r', '\n']).unwrap_or(rest.len());
                let value = Value::Scalar(Scalar::plain(rest[..length].into(), Dialect::Kustomize));
                builder.scalar(Node { value, span: span(length), style: Style::Plain, is_alias: false }, None);
            }
        }
        at += length;
    }
    Ok(())
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Scalar(scalar) if scalar.kind == ScalarKind::String => serializer.serialize_str(&scalar.text),
            Value::Scalar(scalar) => scalar.to_json().serialize(serializer),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(map) => serializer.collect_map(map.entries.iter().map(|entry| (&entry.key.text, &entry.value))),
        }
    }
}

impl Node {
    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Scalar(scalar) => scalar.to_json(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(map) => {
                map.entries.iter().map(|entry| (entry.key.text.as_str(), entry.value.to_json())).collect()
            }
        }
    }

    pub fn from_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::null(),
            Json::Bool(value) => Self::bool(*value),
            Json::Number(number) if number.is_f64() => Self::scalar(ScalarKind::Float, number.to_smolstr()),
            Json::Number(number) => Self::scalar(ScalarKind::Int, number.to_smolstr()),
            Json::String(text) => Self::string(text),
            Json::Array(items) => Self::list(items.iter().map(Self::from_json)),
            Json::Object(entries) => Self::map(entries.iter().map(|(key, value)| (key, Self::from_json(value)))),
        }
    }
}
