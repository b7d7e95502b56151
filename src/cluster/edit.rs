//! Reading and writing through a run of keys, where null counts as absent, as it does for the API server.

use crate::manifest::Gvk;
use crate::yaml::{Dialect, Entry, FieldPath, Key, Node, parse_str};

pub(super) trait Edit {
    fn value(&self, keys: &[&str]) -> Option<&Node>;
    /// Empty when absent.
    fn word(&self, keys: &[&str]) -> &str;
    fn is_true(&self, keys: &[&str]) -> bool;
    fn items_at(&self, keys: &[&str]) -> &[Node];
    fn value_mut(&mut self, keys: &[&str]) -> Option<&mut Node>;
    fn items_mut(&mut self, keys: &[&str]) -> &mut [Node];
    /// Does nothing when a scalar or a list is in the way.
    fn put(&mut self, keys: &[&str], value: Node);
    /// Writes only where there is no value yet.
    fn fill(&mut self, keys: &[&str], value: Node);
    fn take(&mut self, keys: &[&str]) -> Option<Node>;
    /// Takes the value, and with it the parents that it leaves empty.
    fn take_with_parents(&mut self, keys: &[&str]) -> Option<Node>;
    /// Moves a value. Within one map it keeps its position.
    fn relocate(&mut self, from: &[&str], to: &[&str]);
    /// Gives the field the value that `other` has for it, or none.
    fn copy_from(&mut self, other: &Node, keys: &[&str]);
}

impl Edit for Node {
    fn value(&self, keys: &[&str]) -> Option<&Node> {
        self.dig(keys).filter(|node| !node.is_null())
    }

    fn word(&self, keys: &[&str]) -> &str {
        self.dig(keys).and_then(Node::text).unwrap_or_default()
    }

    fn is_true(&self, keys: &[&str]) -> bool {
        self.dig(keys).and_then(Node::as_bool) == Some(true)
    }

    fn items_at(&self, keys: &[&str]) -> &[Node] {
        self.dig(keys).map_or(&[], Node::items)
    }

    fn value_mut(&mut self, keys: &[&str]) -> Option<&mut Node> {
        // Looking first spares shared parents a copy.
        self.value(keys)?;
        keys.iter().try_fold(self, |node, key| node.get_mut(key))
    }

    fn items_mut(&mut self, keys: &[&str]) -> &mut [Node] {
        self.value_mut(keys).and_then(Node::as_list_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    fn put(&mut self, keys: &[&str], value: Node) {
        if let Some(slot) = self.make(&FieldPath::of_keys(keys)) {
            *slot = value;
        }
    }

    fn fill(&mut self, keys: &[&str], value: Node) {
        if self.value(keys).is_none() {
            self.put(keys, value);
        }
    }

    fn take(&mut self, keys: &[&str]) -> Option<Node> {
        self.dig(keys)?;
        let (last, parents) = keys.split_last()?;
        self.value_mut(parents)?.as_map_mut()?.remove(last).filter(|node| !node.is_null())
    }

    fn take_with_parents(&mut self, keys: &[&str]) -> Option<Node> {
        let value = self.take(keys)?;
        for depth in (1..keys.len()).rev() {
            if self.dig(&keys[..depth]).is_some_and(is_empty_map) {
                self.take(&keys[..depth]);
            }
        }
        Some(value)
    }

    fn relocate(&mut self, from: &[&str], to: &[&str]) {
        let (Some((old, parent)), Some(_)) = (from.split_last(), self.value(from)) else { return };
        let new_sibling = to.strip_prefix(parent).and_then(<[_]>::split_first);
        let Some(map) = self.value_mut(parent).and_then(Node::as_map_mut) else { return };
        if let Some((new, below)) = new_sibling.filter(|(new, _)| map.get(new).is_none()) {
            for entry in map.entries.iter_mut().filter(|entry| entry.key.text == *old) {
                let value = below.iter().rfold(entry.value.clone(), |value, key| Node::map([(*key, value)]));
                *entry = Entry { key: Key::new(*new), value };
            }
        } else if let Some(value) = self.take_with_parents(from) {
            self.put(to, value);
        }
    }

    fn copy_from(&mut self, other: &Node, keys: &[&str]) {
        match other.value(keys) {
            Some(value) => self.put(keys, value.clone()),
            None => drop(self.take(keys)),
        }
    }
}

pub(super) fn is_empty_map(node: &Node) -> bool {
    node.as_map().is_some_and(|map| map.entries.is_empty())
}

pub(super) fn gvk_of(root: &Node) -> Gvk {
    Gvk::new(root.word(&["apiVersion"]), root.word(&["kind"]))
}

/// Reads one of the YAML tables in `assets`.
pub(super) fn embedded(text: &str) -> Node {
    let parsed = parse_str(text, Dialect::Kubectl);
    parsed.documents.first().map_or_else(Node::null, |document| document.root.clone())
}

/// Runs `edit` on each value that `pattern` selects.
pub(super) fn edit_each(root: &mut Node, pattern: &str, mut edit: impl FnMut(&mut Node)) {
    let Ok(pattern) = pattern.parse::<FieldPath>() else { return };
    let paths: Vec<_> = root.select(&pattern).into_iter().map(|(path, _)| path).collect();
    for path in paths {
        if let Some(value) = root.at_mut(&path) {
            edit(value);
        }
    }
}
