//! What happens to trees as kustomize passes them between its YAML and JSON libraries.

use smol_str::{SmolStr, ToSmolStr};

use crate::yaml::{Dialect, Entry, FieldPath, Key, Map, Node, ScalarKind, Style, Value, is_mistakable, rfc3339};

/// A scalar's text, `null` included; nothing for a collection.
pub fn raw_text(node: &Node) -> &str {
    node.as_scalar().map_or("", |scalar| &scalar.text)
}

pub fn annotation(key: &str) -> FieldPath {
    FieldPath::of_keys(&["metadata", "annotations", key])
}

/// Whether kustomize holds the scalar in quotes, which then make a string of any value that replaces it.
pub fn is_quoted(node: &Node) -> bool {
    node.as_str().is_some_and(|text| match node.style {
        Style::Plain => false,
        Style::Made => text.contains('\n') || is_mistakable(text),
        _ => true,
    })
}

/// A string that stands where `place` was written.
pub fn string_at(text: impl Into<SmolStr>, place: &Node) -> Node {
    Node::string(text).with_span(place.span)
}

/// `node` with the scalars that `change` has a new value for. None if there is none, so that trees stay shared.
/// `change` is also told whether the scalar is inside `[]` or `{}`.
pub fn map_scalars(node: &Node, change: &impl Fn(&Node, bool) -> Option<Node>) -> Option<Node> {
    map_scalars_within(node, false, change)
}

fn map_scalars_within(node: &Node, in_flow: bool, change: &impl Fn(&Node, bool) -> Option<Node>) -> Option<Node> {
    let in_flow = in_flow || node.style == Style::Flow;
    let mut copy = None;
    match &node.value {
        Value::Scalar(_) => return change(node, in_flow),
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let Some(new) = map_scalars_within(item, in_flow, change) else { continue };
                copy.get_or_insert_with(|| node.clone()).as_list_mut()?[index] = new;
            }
        }
        Value::Map(map) => {
            for (index, entry) in map.entries.iter().enumerate() {
                let Some(new) = map_scalars_within(&entry.value, in_flow, change) else { continue };
                copy.get_or_insert_with(|| node.clone()).as_map_mut()?.entries[index].value = new;
            }
        }
    }
    copy
}

/// kustomize gets JSON by printing YAML and reading it again. A date becomes a time, unless the printer has to
/// quote it, and a blank inside `[]` or `{}` becomes an empty string. Folded text may gain or lose line breaks.
pub fn reread(node: &Node, in_flow: bool) -> Option<Node> {
    let text = raw_text(node);
    if node.style == Style::Folded && !in_flow {
        return super::folded::reprinted(text).map(|text| string_at(text, node));
    }
    if node.style != Style::Plain || (in_flow && text.contains(':')) {
        return None;
    }
    let new = if in_flow && text.is_empty() { Some(String::new()) } else { rfc3339(text) };
    new.map(|text| string_at(text, node))
}

/// The tree after a trip through JSON, which forgets quotes and spellings and keeps 53 bits of a number.
pub fn through_json(root: &Node) -> Node {
    let respelled = |node: &Node| {
        let scalar = node.as_scalar()?;
        let (kind, text) = match scalar.kind {
            ScalarKind::String if matches!(node.style, Style::Plain | Style::Made) => return None,
            ScalarKind::String => return Some(string_at(scalar.text.clone(), node)),
            ScalarKind::Null | ScalarKind::Bool => (scalar.kind, scalar.to_json().to_smolstr()),
            ScalarKind::Int | ScalarKind::Float => {
                let text = scalar.as_f64()?.to_smolstr();
                (ScalarKind::of_plain(&text, Dialect::Kustomize), text)
            }
        };
        (text != scalar.text).then(|| Node::scalar(kind, text).with_span(node.span))
    };
    map_scalars(root, &|node, in_flow| reread(node, in_flow).or_else(|| respelled(node)))
        .unwrap_or_else(|| root.clone())
}

pub fn unfolded(node: &Node) -> Node {
    if node.style == Style::Folded { string_at(raw_text(node), node) } else { node.clone() }
}

/// Whether [`text_entries`] would leave it as it is.
pub fn is_text_entry(Entry { key, value }: &Entry) -> bool {
    key.kind == ScalarKind::String
        && value.as_str().is_some()
        && value.style != Style::Folded
        && reread(value, false).is_none()
}

/// The entries of a map with every value as its text, which is how kustomize rewrites labels and annotations.
pub fn text_entries(map: Option<&Node>) -> Vec<Entry> {
    let as_text = |Entry { key, value }: &Entry| Entry {
        key: Key { kind: ScalarKind::String, ..key.clone() },
        value: match value.as_str() {
            Some(_) if reread(value, false).is_none() => unfolded(value),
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
    map.value = Value::Map(Map { entries }.into());
    parent.insert(key, map);
}

/// Turns the annotations' values into strings, and removes the map if it is empty.
pub fn stringify_annotations(root: &mut Node) {
    let Some(annotations) = root.dig(&["metadata", "annotations"]) else { return };
    let mut entries = text_entries(Some(annotations));
    // Folded text stays folded until the end of the build, so a JSON patch changes its line breaks.
    for (entry, old) in entries.iter_mut().zip(annotations.entries()) {
        if old.value.style == Style::Folded {
            entry.value = old.value.clone();
        }
    }
    if let Some(metadata) = root.get_mut("metadata") {
        set_entries(metadata, "annotations", entries);
    }
}

/// Compact JSON as Go writes it: keys sorted, and `<`, `>` and `&` escaped.
pub fn go_json(node: &Node, pretty: bool) -> String {
    let mut json = node.to_json();
    json.sort_all_objects();
    let text = if pretty { format!("{json:#}") } else { json.to_string() };
    let escape = |text: String, character: char| text.replace(character, &format!("\\u{:04x}", u32::from(character)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(text, escape)
}
