//! The untyped tree. Cloning is cheap, and a write copies only the path to what it changes.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::{Scalar, ScalarKind};
use crate::source::Span;

const SMALL_MAP: usize = 16;

/// Equality is by value: places, styles and the order of keys do not count.
#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    /// Where the value was written. It travels with the value, so a patched field points into its patch.
    pub span: Span,
    pub style: Style,
    /// The span is that of an alias, while any children point into the anchored value.
    pub is_alias: bool,
}

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Scalar),
    List(Arc<Vec<Node>>),
    Map(Arc<Map>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Not read from YAML, so a writer chooses.
    Made,
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    Block,
    Flow,
}

/// Entries in written order, each key once.
#[derive(Clone, Debug, Default)]
pub struct Map {
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    pub value: Node,
}

#[derive(Clone, Debug)]
pub struct Key {
    /// As it is once in JSON: the key `0x10` has the text `16`.
    pub text: SmolStr,
    pub kind: ScalarKind,
    pub span: Span,
}

impl Key {
    pub fn new(text: impl Into<SmolStr>) -> Self {
        Self { text: text.into(), kind: ScalarKind::String, span: Span::NONE }
    }
}

impl Node {
    pub fn new(value: Value) -> Self {
        Self { value, span: Span::NONE, style: Style::Made, is_alias: false }
    }

    pub fn scalar(kind: ScalarKind, text: impl Into<SmolStr>) -> Self {
        Self::new(Value::Scalar(Scalar { kind, text: text.into() }))
    }

    pub fn null() -> Self {
        Self::scalar(ScalarKind::Null, "null")
    }

    pub fn string(text: impl Into<SmolStr>) -> Self {
        Self::scalar(ScalarKind::String, text)
    }

    pub fn int(value: i64) -> Self {
        Self::scalar(ScalarKind::Int, value.to_smolstr())
    }

    pub fn bool(value: bool) -> Self {
        Self::scalar(ScalarKind::Bool, value.to_smolstr())
    }

    pub fn list(items: impl IntoIterator<Item = Node>) -> Self {
        Self::new(Value::List(Arc::new(items.into_iter().collect())))
    }

    /// The keys must be distinct.
    pub fn map<K: Into<SmolStr>>(entries: impl IntoIterator<Item = (K, Node)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| Entry { key: Key::new(key), value }).collect();
        Self::new(Value::Map(Arc::new(Map { entries })))
    }

    pub fn empty_map() -> Self {
        Self::new(Value::Map(Arc::default()))
    }

    pub fn with_span(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        match &self.value {
            Value::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// Only for a string; see [`Node::text`].
    pub fn as_str(&self) -> Option<&str> {
        self.as_scalar().filter(|scalar| scalar.kind == ScalarKind::String).map(|scalar| scalar.text.as_str())
    }

    /// The text of any scalar but null, as written.
    pub fn text(&self) -> Option<&str> {
        self.as_scalar().filter(|scalar| scalar.kind != ScalarKind::Null).map(|scalar| scalar.text.as_str())
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_scalar()?.as_bool()
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_scalar()?.as_i64()
    }

    pub fn as_f64(&self) -> Option<f64> {
        self.as_scalar()?.as_f64()
    }

    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(|scalar| scalar.kind == ScalarKind::Null)
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_list_mut(&mut self) -> Option<&mut Vec<Node>> {
        match &mut self.value {
            Value::List(items) => Some(Arc::make_mut(items)),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match &self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match &mut self.value {
            Value::Map(map) => Some(Arc::make_mut(map)),
            _ => None,
        }
    }

    /// A list's items; nothing for any other value.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// A map's entries; nothing for any other value.
    pub fn entries(&self) -> &[Entry] {
        self.as_map().map_or(&[], |map| &map.entries)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.get(key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.as_map_mut()?.get_mut(key)
    }

    /// Follows a run of keys.
    pub fn dig(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The [`Node::text`] under a key.
    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The value's type, for a message: "a string", "a list".
    pub fn type_name(&self) -> &'static str {
        match &self.value {
            Value::List(_) => "a list",
            Value::Map(_) => "a mapping",
            Value::Scalar(scalar) => match scalar.kind {
                ScalarKind::Null => "null",
                ScalarKind::Bool => "a boolean",
                ScalarKind::Int | ScalarKind::Float => "a number",
                ScalarKind::String => "a string",
            },
        }
    }

    /// Equal in value, in the order of keys, and in the place and style of every value.
    pub fn is_identical(&self, other: &Node) -> bool {
        let same_entry = |(a, b): (&Entry, &Entry)| {
            (&a.key.text, a.key.kind, a.key.span) == (&b.key.text, b.key.kind, b.key.span)
                && a.value.is_identical(&b.value)
        };
        (self.span, self.style) == (other.span, other.style)
            && match (&self.value, &other.value) {
                _ if self.shares(other) => true,
                (Value::Scalar(a), Value::Scalar(b)) => a.kind == b.kind && a.text == b.text,
                (Value::List(a), Value::List(b)) => {
                    a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is_identical(b))
                }
                (Value::Map(a), Value::Map(b)) => {
                    a.entries.len() == b.entries.len() && a.entries.iter().zip(&b.entries).all(same_entry)
                }
                _ => false,
            }
    }

    /// Whether both are the very same collection in memory, which proves them equal at no cost.
    pub fn shares(&self, other: &Node) -> bool {
        match (&self.value, &other.value) {
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Scalar(a), Value::Scalar(b)) => a == b,
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b) || a == b,
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl Map {
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key.text == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// [`Map::get`] that first tries position `hint`, so two maps in like order pair up in linear time.
    pub fn get_near(&self, key: &str, hint: usize) -> Option<&Node> {
        let (before, after) = self.entries.split_at(hint.min(self.entries.len()));
        let found = after.iter().take(8).chain(before.iter().rev()).chain(after).find(|entry| entry.key.text == key);
        found.map(|entry| &entry.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.entries.iter_mut().find(|entry| entry.key.text == key).map(|entry| &mut entry.value)
    }

    /// A known key keeps its position; a new one goes last. Returns the former value.
    pub fn insert(&mut self, key: &str, value: Node) -> Option<Node> {
        if let Some(slot) = self.get_mut(key) {
            return Some(std::mem::replace(slot, value));
        }
        // Rewrites add a key or two to a copy of every object's small maps, and doubling would waste half of each.
        self.entries.reserve_exact(usize::from(self.entries.len() < SMALL_MAP));
        self.entries.push(Entry { key: Key::new(key), value });
        None
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let index = self.entries.iter().position(|entry| entry.key.text == key)?;
        Some(self.entries.remove(index).value)
    }
}

/// For looking up every key of one map in another, in linear time whatever their order.
pub struct Lookup<'a> {
    entries: &'a [Entry],
    index: OnceCell<FxHashMap<&'a str, &'a Node>>,
}

impl<'a> Lookup<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        Self { entries, index: OnceCell::new() }
    }

    /// Position `hint` is tried first.
    pub fn get(&self, key: &str, hint: usize) -> Option<&'a Node> {
        let is_sought = |entry: &&Entry| entry.key.text == key;
        if let Some(entry) = self.entries.get(hint).filter(is_sought) {
            return Some(&entry.value);
        }
        if self.entries.len() <= SMALL_MAP {
            return self.entries.iter().find(is_sought).map(|entry| &entry.value);
        }
        let index = || self.entries.iter().map(|entry| (entry.key.text.as_str(), &entry.value)).collect();
        self.index.get_or_init(index).get(key).copied()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let others = Lookup::new(&other.entries);
        let matched = |(index, entry): (usize, &Entry)| others.get(&entry.key.text, index) == Some(&entry.value);
        self.entries.len() == other.entries.len() && self.entries.iter().enumerate().all(matched)
    }
}
