//! JSON patches (RFC 6902), with the liberties that Go's library takes.

use smol_str::SmolStr;

use crate::source::Finding;
use crate::tools::kustomize::tree::through_json;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Node, ScalarKind, Size, Style, Value, check_path_length, check_size};

pub struct JsonPatch {
    operations: Vec<Node>,
}

/// A place in a map or a list, which need not be filled.
struct Slot<'a> {
    parent: &'a mut Node,
    key: SmolStr,
}

impl JsonPatch {
    pub fn read(list: &Node) -> Result<Self> {
        let stray = if list.as_list().is_some() || list.is_null() {
            list.items().iter().find(|item| item.as_map().is_none())
        } else {
            Some(list)
        };
        match stray {
            Some(stray) => {
                Err(refusal(stray.span, "a JSON patch is a list of mappings, each with an `op` and a `path`"))
            }
            None => {
                let mut list = list.clone();
                forget_yaml(&mut list);
                Ok(Self { operations: through_json(&list).items().to_vec() })
            }
        }
    }

    /// About how many bytes it takes.
    pub fn in_memory(&self) -> usize {
        self.operations.iter().map(|operation| Size::of(operation).in_memory()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    /// On a fault, `root` holds what the operations before it did.
    pub fn apply(&self, root: &mut Node) -> Result<()> {
        self.operations.iter().try_for_each(|operation| Operation(operation).apply(root))
    }
}

/// A patch is turned into JSON by another library than objects are, which takes any key and leaves dates alone.
fn forget_yaml(node: &mut Node) {
    node.style = Style::Made;
    for item in node.as_list_mut().into_iter().flatten() {
        forget_yaml(item);
    }
    for entry in node.as_map_mut().into_iter().flat_map(|map| &mut map.entries) {
        entry.key.kind = ScalarKind::String;
        forget_yaml(&mut entry.value);
    }
}

struct Operation<'a>(&'a Node);

impl Operation<'_> {
    fn apply(&self, root: &mut Node) -> Result<()> {
        let value = || self.0.get("value").cloned().unwrap_or_else(Node::null);
        let is_whole = self.0.text_of("path") == Some("");
        match self.0.text_of("op").unwrap_or_default() {
            "add" => self.put(root, value()),
            "remove" => self.slot(root, "path")?.take().map(drop).ok_or_else(|| self.missing("path")),
            "replace" if is_whole && value().as_map().is_some() => {
                *root = value();
                Ok(())
            }
            "replace" => self.slot(root, "path")?.replace(value()).ok_or_else(|| self.missing("path")),
            "move" => {
                let moved = self.slot(root, "from")?.take().ok_or_else(|| self.missing("from"))?;
                self.put(root, moved)?;
                check_size(root, self.0.span)
            }
            "copy" => {
                let copy = self.slot(root, "from")?.get().ok_or_else(|| self.missing("from"))?;
                self.put(root, copy)?;
                check_size(root, self.0.span)
            }
            "test" => {
                let found = if is_whole { Some(root.clone()) } else { self.slot(root, "path")?.get() };
                if found == Some(value()) {
                    Ok(())
                } else {
                    Err(self.fault("path", "fails: the object has another value"))
                }
            }
            _ => Err(refusal(self.0.span, "`op` must be add, remove, replace, move, copy or test")),
        }
    }

    fn put(&self, root: &mut Node, value: Node) -> Result<()> {
        self.slot(root, "path")?.insert(value).ok_or_else(|| self.fault("path", "is past the end of the list"))
    }

    /// Whatever stands before the first slash is ignored.
    fn slot<'a>(&self, root: &'a mut Node, key: &str) -> Result<Slot<'a>> {
        let pointer =
            self.0.text_of(key).ok_or_else(|| refusal(self.0.span, format!("this operation needs a `{key}`")))?;
        let mut keys: Vec<SmolStr> =
            pointer.split('/').skip(1).map(|part| part.replace("~1", "/").replace("~0", "~").into()).collect();
        check_path_length(keys.len(), self.0.get(key).unwrap_or(self.0).span)?;
        let last = keys.pop().ok_or_else(|| self.fault(key, "has a path that does not start with `/`"))?;
        let parent = keys.iter().try_fold(root, |node, key| match node.as_list().map(<[Node]>::len) {
            Some(length) => node.as_list_mut()?.get_mut(position(key, length)?),
            None => node.get_mut(key),
        });
        let parent = parent.filter(|parent| parent.as_scalar().is_none());
        Ok(Slot {
            parent: parent.ok_or_else(|| self.fault(key, "leads through a field that the object lacks"))?,
            key: last,
        })
    }

    fn missing(&self, key: &str) -> Box<Finding> {
        self.fault(key, "finds nothing there")
    }

    fn fault(&self, key: &str, what: &str) -> Box<Finding> {
        let text = |key| self.0.text_of(key).unwrap_or_default();
        refusal(self.0.get(key).unwrap_or(self.0).span, format!("`{} {}` {what}", text("op"), text(key)))
    }
}

/// A negative index counts from the end.
fn position(key: &str, length: usize) -> Option<usize> {
    let index: isize = key.parse().ok()?;
    usize::try_from(index).ok().or(length.checked_add_signed(index)).filter(|&index| index < length)
}

impl Slot<'_> {
    /// A key that a map lacks reads as null.
    fn get(&self) -> Option<Node> {
        match &self.parent.value {
            Value::List(items) => items.get(position(&self.key, items.len())?).cloned(),
            _ => Some(self.parent.get(&self.key).cloned().unwrap_or_else(Node::null)),
        }
    }

    fn take(self) -> Option<Node> {
        match self.parent.as_list_mut() {
            Some(items) => Some(items.remove(position(&self.key, items.len())?)),
            None => self.parent.as_map_mut()?.remove(&self.key),
        }
    }

    fn insert(self, value: Node) -> Option<()> {
        let Some(items) = self.parent.as_list_mut() else { return self.replace(value) };
        items.insert(if self.key == "-" { items.len() } else { position(&self.key, items.len() + 1)? }, value);
        Some(())
    }

    /// A key that a map lacks is added.
    fn replace(self, value: Node) -> Option<()> {
        match self.parent.as_list_mut() {
            Some(items) => {
                let index = position(&self.key, items.len())?;
                items[index] = value;
            }
            None => drop(self.parent.as_map_mut()?.insert(&self.key, value)),
        }
        Some(())
    }
}
