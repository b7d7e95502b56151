//! Assembles one document's tree: keys, merge keys, anchors and the limits on them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr};

use super::{Dialect, Entry, Key, Map, Node, ScalarKind, Style, Value};
use crate::source::{Code, Finding, Span, limits};

pub const MERGE_KEY: &str = "<<";

/// Ends the reading of a document.
pub type Fault = Box<Finding>;

pub fn syntax_fault(span: Span, message: impl Into<String>) -> Fault {
    Box::new(Finding::new(Code::YamlSyntax, span, message))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MergeKeys {
    Apply,
    /// Leave `<<` as an entry, for edits that need the layout.
    Keep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    List,
    Map,
}

/// What a value amounts to once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct ExpandedSize {
    nodes: usize,
    bytes: usize,
    height: usize,
}

struct OpenCollection {
    collection: Collection,
    style: Style,
    span: Span,
    anchor: Option<String>,
    first_child: usize,
    size: ExpandedSize,
}

/// Serves all documents of a file, which share one alias budget.
pub struct Builder {
    pub dialect: Dialect,
    merge_keys: MergeKeys,
    open: Vec<OpenCollection>,
    children: Vec<Node>,
    anchors: FxHashMap<String, (Node, ExpandedSize)>,
    expanded: ExpandedSize,
    /// The keys and values that the text has spelled out so far.
    written: usize,
    /// Faults that leave the document usable.
    pub findings: Vec<Finding>,
    /// Whether the other dialect may read something else.
    pub depends_on_dialect: bool,
}

impl Builder {
    pub fn new(dialect: Dialect, merge_keys: MergeKeys) -> Self {
        let (open, children, anchors, expanded, findings) = Default::default();
        Self { dialect, merge_keys, open, children, anchors, expanded, written: 0, findings, depends_on_dialect: false }
    }

    pub fn start_document(&mut self) {
        self.open.clear();
        self.children.clear();
        self.anchors.clear();
    }

    pub fn finish_document(&mut self) -> Option<Node> {
        self.children.pop()
    }

    pub fn is_in_flow(&self) -> bool {
        self.open.last().is_some_and(|open| open.style == Style::Flow)
    }

    pub fn scalar(&mut self, node: Node, anchor: Option<String>) {
        let text = node.text().unwrap_or_default();
        self.written += 1;
        self.depends_on_dialect |= node.style == Style::Plain && ScalarKind::depends_on_dialect(text);
        let size = ExpandedSize { nodes: 1, bytes: text.len(), height: 0 };
        self.add(node, size, anchor);
    }

    pub fn alias(&mut self, name: &str, span: Span) -> Result<(), Fault> {
        let Some((node, size)) = self.anchors.get(name).cloned() else {
            let inside_itself = self.open.iter().any(|open| open.anchor.as_deref() == Some(name));
            let cause = if inside_itself { "is inside the value that it names" } else { "has no anchor before it" };
            return Err(syntax_fault(span, format!("the alias `*{name}` {cause}")));
        };
        self.expanded.nodes += size.nodes;
        self.expanded.bytes += size.bytes;
        self.written += 1;
        let nodes = limits::TREE_VALUES.min(limits::ALIAS_ALLOWANCE + limits::ALIAS_RATIO * self.written);
        if self.expanded.nodes > nodes || self.expanded.bytes > limits::TREE_BYTES {
            let mebibytes = limits::TREE_BYTES >> 20;
            let message = format!(
                "aliases expand past the alias expansion limit for a text of this size: {nodes} values or {mebibytes} MiB"
            );
            return Err(Box::new(Finding::new(Code::LimitExceeded, span, message)));
        }
        self.check_nesting(size.height, span)?;
        self.add(Node { span, is_alias: true, ..node }, size, None);
        Ok(())
    }

    pub fn open(
        &mut self,
        collection: Collection,
        style: Style,
        span: Span,
        anchor: Option<String>,
    ) -> Result<(), Fault> {
        self.check_nesting(1, span)?;
        self.written += 1;
        let size = ExpandedSize { nodes: 1, bytes: 0, height: 1 };
        self.open.push(OpenCollection { collection, style, span, anchor, first_child: self.children.len(), size });
        Ok(())
    }

    /// `bracket` is the closing bracket, and empty for a collection that has none.
    pub fn close(&mut self, bracket: Span) -> Result<(), Fault> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let last_child = self.children[open.first_child..].last().map(|child| child.span.end);
        let end = last_child.filter(|_| bracket.start == bracket.end).unwrap_or(bracket.end);
        let value = match open.collection {
            Collection::List => Value::List(Arc::new(self.children.drain(open.first_child..).collect())),
            Collection::Map => Value::Map(Arc::new(self.take_map(open.first_child)?)),
        };
        let node = Node { value, span: Span { end, ..open.span }, style: open.style, is_alias: false };
        self.add(node, open.size, open.anchor);
        Ok(())
    }

    fn check_nesting(&self, height: usize, span: Span) -> Result<(), Fault> {
        if self.open.len() + height <= limits::NESTING {
            return Ok(());
        }
        let message = format!("values are nested past the nesting limit of {} levels", limits::NESTING);
        Err(Box::new(Finding::new(Code::LimitExceeded, span, message)))
    }

    fn add(&mut self, node: Node, size: ExpandedSize, anchor: Option<String>) {
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.size.nodes += size.nodes;
            parent.size.bytes += size.bytes;
            parent.size.height = parent.size.height.max(size.height + 1);
        }
        self.children.push(node);
    }

    fn take_map(&mut self, first_child: usize) -> Result<Map, Fault> {
        let mut map = MapBuilder::new((self.children.len() - first_child) / 2);
        let mut children = self.children.drain(first_child..);
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let is_merge = key.style == Style::Plain && key.as_str() == Some(MERGE_KEY);
            self.depends_on_dialect |= is_merge;
            let key = to_key(key)?;
            if is_merge && self.merge_keys == MergeKeys::Apply {
                map.merge(&value, self.dialect)?;
            } else if let Some(first) = map.write(Entry { key: key.clone(), value }, self.dialect) {
                let outcome = match self.dialect {
                    Dialect::Kubectl => "only the last value counts",
                    Dialect::Kustomize => "kustomize refuses that",
                };
                let message = format!("the key `{}` is set twice; {outcome}", key.text);
                self.findings
                    .push(Finding::new(Code::DuplicateKey, key.span, message).with_related(first, "first set here"));
            }
        }
        Ok(Map { entries: map.entries })
    }
}

fn to_key(node: Node) -> Result<Key, Fault> {
    let span = node.span;
    let scalar = match node.value {
        Value::Scalar(scalar) if scalar.kind != ScalarKind::Null => scalar,
        Value::Map(_) if node.style == Style::Flow => {
            let mut fault = syntax_fault(span, "a mapping cannot be a key");
            fault.help = Some("`{{ … }}` is template syntax: render the template first, or quote the value".into());
            return Err(fault);
        }
        _ => return Err(syntax_fault(span, format!("{} cannot be a key", node.type_name()))),
    };
    let kind = scalar.kind;
    let text = if kind == ScalarKind::String { scalar.text } else { scalar.to_json().to_smolstr() };
    Ok(Key { text, kind, span })
}

struct MapBuilder {
    entries: Vec<Entry>,
    /// Positions by key, kept once a scan would cost more.
    index: FxHashMap<SmolStr, usize>,
    /// Keys that came through `<<`, which may be set again without fault.
    merged: rustc_hash::FxHashSet<usize>,
}

impl MapBuilder {
    const SCAN_UP_TO: usize = 16;

    fn new(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), index: FxHashMap::default(), merged: Default::default() }
    }

    fn position(&self, key: &str) -> Option<usize> {
        let scanned = self.entries.iter().take(Self::SCAN_UP_TO).position(|entry| entry.key.text == key);
        scanned.or_else(|| self.index.get(key).copied())
    }

    fn append(&mut self, entry: Entry) {
        if self.entries.len() >= Self::SCAN_UP_TO {
            self.index.insert(entry.key.text.clone(), self.entries.len());
        }
        self.entries.push(entry);
    }

    /// Returns the place of the key that this one repeats.
    fn write(&mut self, entry: Entry, dialect: Dialect) -> Option<Span> {
        let Some(position) = self.position(&entry.key.text) else {
            self.append(entry);
            return None;
        };
        let repeated = (!self.merged.remove(&position)).then_some(self.entries[position].key.span);
        // In a patch kustomize lets a repeat pass, and sees the first value.
        if repeated.is_none() || dialect == Dialect::Kubectl {
            self.entries[position] = entry;
        }
        repeated
    }

    fn merge(&mut self, value: &Node, dialect: Dialect) -> Result<(), Fault> {
        // The list must be written in place; an alias of one is refused.
        let sources = value.as_list().filter(|_| !value.is_alias).unwrap_or(std::slice::from_ref(value));
        if sources.iter().any(|source| source.as_map().is_none()) {
            return Err(syntax_fault(value.span, "`<<` takes a mapping or a list of mappings"));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        for entry in sources.iter().flat_map(Node::entries).filter(|entry| seen.insert(&entry.key.text)) {
            match (self.position(&entry.key.text), dialect) {
                (Some(_), Dialect::Kustomize) => {}
                (Some(position), Dialect::Kubectl) => self.entries[position] = entry.clone(),
                (None, _) => {
                    self.merged.insert(self.entries.len());
                    self.append(entry.clone());
                }
            }
        }
        Ok(())
    }
}
