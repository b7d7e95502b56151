//! What happens to trees as kustomize passes them between its YAML and JSON libraries.

use std::fmt::Write;

use smol_str::{SmolStr, ToSmolStr};

use super::Result;
use crate::source::{Code, Finding, Span, limits};
use crate::yaml::{Entry, Node, ScalarKind, Style, Value, rfc3339};

/// A scalar's text, `null` included; nothing for a collection.
pub fn raw_text(node: &Node) -> &str {
    node.as_scalar().map_or("", |scalar| &scalar.text)
}

/// A string that stands where `place` was written.
pub fn string_at(text: impl Into<SmolStr>, place: &Node) -> Node {
    Node::string(text).with_span(place.span)
}

/// `node` with the scalars that `change` has a new value for. None if there is none, so that trees stay shared.
pub fn map_scalars(node: &Node, change: &impl Fn(&Node) -> Option<Node>) -> Option<Node> {
    let mut copy = None;
    match &node.value {
        Value::Scalar(_) => return change(node),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let Some(new) = map_scalars(item, change) else { continue };
                copy.get_or_insert_with(|| node.clone()).as_list_mut()?[index] = new;
            }
        }
        Value::Map(map) => {
            for (index, entry) in map.entries.iter().enumerate() {
                let Some(new) = map_scalars(&entry.value, change) else { continue };
                copy.get_or_insert_with(|| node.clone()).as_map_mut()?.entries[index].value = new;
            }
        }
    }
    copy
}

/// An unquoted date as the time that it becomes in JSON.
pub fn date_as_time(node: &Node) -> Option<Node> {
    node.as_str().filter(|_| node.style == Style::Plain).and_then(rfc3339).map(|time| string_at(time, node))
}

/// The tree after a trip through JSON, which forgets quotes and spellings and keeps 53 bits of a number.
pub fn through_json(root: &Node) -> Node {
    let change = |node: &Node| {
        let scalar = node.as_scalar()?;
        let (kind, text) = match scalar.kind {
            ScalarKind::String if node.style == Style::Plain => return date_as_time(node),
            ScalarKind::String => return (node.style != Style::Made).then(|| string_at(scalar.text.clone(), node)),
            ScalarKind::Null | ScalarKind::Bool => (scalar.kind, scalar.to_json().to_smolstr()),
            ScalarKind::Int | ScalarKind::Float => {
                let text = scalar.as_f64()?.to_smolstr();
                (ScalarKind::of_plain(&text, crate::yaml::Dialect::Kustomize), text)
            }
        };
        (text != scalar.text).then(|| Node::scalar(kind, text).with_span(node.span))
    };
    map_scalars(root, &change).unwrap_or_else(|| root.clone())
}

/// The entries of a map with every value as its text, which is how kustomize rewrites labels and annotations.
pub fn text_entries(map: Option<&Node>) -> Vec<Entry> {
    let as_text = |Entry { key, value }: &Entry| Entry {
        key: crate::yaml::Key { kind: ScalarKind::String, ..key.clone() },
        value: match value.as_str() {
            Some(_) if date_as_time(value).is_none() => value.clone(),
            _ => string_at(raw_text(value), value),
        },
    };
    map.map_or(&[][..], Node::entries).iter().map(as_text).collect()
}

/// Puts `entries` under `key`, or removes the key when there are none.
pub fn set_entries(parent: &mut Node, key: &str, entries: Vec<Entry>) {
    let Some(parent) = parent.as_map_mut() else { return };
    if entries.is_empty() {
        parent.remove(key);
        return;
    }
    let mut map = parent.get(key).filter(|map| map.as_map().is_some()).cloned().unwrap_or_else(Node::empty_map);
    map.value = Value::Map(crate::yaml::Map { entries }.into());
    parent.insert(key, map);
}

/// Turns the values of `metadata.labels` or `metadata.annotations` into strings.
pub fn stringify_metadata(root: &mut Node, key: &str) {
    let Some(entries) = root.dig(&["metadata", key]).map(|map| text_entries(Some(map))) else { return };
    if let Some(metadata) = root.get_mut("metadata") {
        set_entries(metadata, key, entries);
    }
}

/// Compact JSON as Go writes it: keys sorted, and `<`, `>` and `&` escaped.
pub fn go_json(node: &Node, pretty: bool) -> String {
    let mut json = node.to_json();
    json.sort_all_objects();
    let text = if pretty { format!("{json:#}") } else { json.to_string() };
    text.chars().fold(String::with_capacity(text.len()), |mut out, character| {
        let _ = match character {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => write!(out, "\\u{:04x}", u32::from(character)),
            _ => out.write_char(character),
        };
        out
    })
}

/// A value that is copied into itself doubles each time, so copies are held to the limits that aliases have.
pub fn check_size(root: &Node, span: Span) -> Result<()> {
    fn fits(node: &Node, depth: usize, nodes: &mut usize, bytes: &mut usize) -> bool {
        *nodes += 1;
        *bytes += raw_text(node).len();
        let mut children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
        depth <= limits::NESTING
            && *nodes <= limits::ALIAS_NODES
            && *bytes <= limits::ALIAS_BYTES
            && children.all(|child| fits(child, depth + 1, nodes, bytes))
    }
    if fits(root, 0, &mut 0, &mut 0) {
        return Ok(());
    }
    let (nodes, mebibytes, levels) = (limits::ALIAS_NODES, limits::ALIAS_BYTES >> 20, limits::NESTING);
    let message =
        format!("this grows an object past the size limit of {nodes} values, {mebibytes} MiB or {levels} levels");
    Err(Box::new(Finding::new(Code::LimitExceeded, span, message)))
}
