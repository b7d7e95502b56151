//! Changed fields, with Secret values masked before anything can show them.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::manifest::Object;
use crate::source::Span;
use crate::yaml::{Entry, FieldPath, Node, Step, differences};

const MASK: &str = "(hidden)";
/// A map with more keys is indexed, since each of them may have changed.
const WIDE_MAP: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    pub path: FieldPath,
    /// None when the field is added.
    pub old: Option<Node>,
    /// None when the field is removed.
    pub new: Option<Node>,
    /// The place in the new files that is nearest to it.
    pub span: Span,
}

/// One step of an RFC 6902 patch.
#[derive(Debug, Serialize)]
pub struct PatchOperation<'a> {
    op: &'static str,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a Node>,
}

/// `source` is the manifest behind `after`.
pub fn changed_fields(before: &Node, after: &Node, source: &Object) -> Vec<FieldChange> {
    let mut locator = Locator { object: source, wide_maps: FxHashMap::default() };
    let changes = differences(before, after).into_iter().map(|difference| {
        let shown = |value: Option<&Node>| value.map(|value| masked(value, &difference.path, source));
        let (old, new) = (shown(difference.old), shown(difference.new));
        let span = locator.locate(&difference.path);
        FieldChange { path: difference.path, old, new, span }
    });
    changes.collect()
}

struct Locator<'a> {
    object: &'a Object,
    wide_maps: FxHashMap<*const Node, FxHashMap<&'a str, &'a Entry>>,
}

impl<'a> Locator<'a> {
    fn locate(&mut self, path: &FieldPath) -> Span {
        let mut node: &'a Node = self.object.root();
        for (depth, step) in path.steps().iter().enumerate() {
            if let Some(key) = step.as_key().filter(|_| node.entries().len() > WIDE_MAP) {
                let index = || node.entries().iter().map(|entry| (entry.key.text.as_str(), entry)).collect();
                let entry = self.wide_maps.entry(std::ptr::from_ref(node)).or_insert_with(index).get(key);
                let rest: FieldPath = path.steps()[depth + 1..].iter().cloned().collect();
                return entry.map_or(node.span, |it| it.value.locate(&rest).or(it.key.span)).or(self.object.span());
            }
            let Some(child) = node.step(step) else { break };
            node = child;
        }
        self.object.locate(path)
    }
}

fn masked(value: &Node, path: &FieldPath, owner: &Object) -> Node {
    if !owner.is_secret(path) {
        return value.clone();
    }
    let Some(map) = value.as_map() else { return Node::string(MASK) };
    let mask_entry = |key: &str, value| masked(value, &path.child(key), owner);
    Node::map(map.entries.iter().map(|entry| (entry.key.text.clone(), mask_entry(&entry.key.text, &entry.value))))
}

impl FieldChange {
    pub fn operation(&self) -> PatchOperation<'_> {
        let op = match (&self.old, &self.new) {
            (None, _) => "add",
            (_, None) => "remove",
            _ => "replace",
        };
        let token = |step: &Step| match step {
            Step::Index(index) => format!("/{index}"),
            step => format!("/{}", step.as_key().unwrap_or_default().replace('~', "~0").replace('/', "~1")),
        };
        PatchOperation { op, path: self.path.steps().iter().map(token).collect(), value: self.new.as_ref() }
    }
}
