//! Lists that merge item by item. The rules are those that kustomize shows on random lists; see `tests/real_tools`.
//!
//! - Scalars: the patch's, then the object's, each once.
//! - Items with one key, such as containers: those that the patch names come first, in its order.
//! - Items with a further key, such as ports with a `protocol`: new ones come first, and the others stay in place.
//!
//! In both kinds of item, only the first of a patch's items with one key counts, and only the last of the object's.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::merge::{DIRECTIVE, Merger, is_unchanged, sides};
use crate::source::Finding;
use crate::tools::kustomize::api::Field;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Node, Style};

/// An item's values for the merge keys, such as a port and a protocol.
#[derive(Clone, PartialEq, Eq, Hash)]
struct ItemKey<'a> {
    first: &'a str,
    /// Empty if the item has none of the further keys.
    further: Vec<&'a str>,
}

/// The items of a list, each with its key if it has one.
type Keyed<'a> = Vec<(Option<ItemKey<'a>>, &'a Node)>;

fn with_keys<'a>(items: &'a [Node], names: &[SmolStr]) -> Keyed<'a> {
    let key = |item: &'a Node| {
        let mut further: Vec<&str> = names[1..].iter().map(|name| item.text_of(name).unwrap_or_default()).collect();
        if further.iter().all(|value| value.is_empty()) {
            further.clear();
        }
        Some(ItemKey { first: item.text_of(&names[0])?, further })
    };
    items.iter().map(|item| (key(item), item)).collect()
}

/// The first and the last item of each key.
fn by_key<'a>(items: &Keyed<'a>) -> FxHashMap<ItemKey<'a>, (usize, usize)> {
    let mut positions = FxHashMap::default();
    for (position, (key, _)) in items.iter().enumerate() {
        if let Some(key) = key {
            positions.entry(key.clone()).or_insert((position, position)).1 = position;
        }
    }
    positions
}

fn without_directive(item: &Node) -> Node {
    let mut item = item.clone();
    if item.get(DIRECTIVE).is_some() {
        item.as_map_mut().map(|map| map.remove(DIRECTIVE));
    }
    item
}

fn misfit(item: &Node, expected: &str) -> Box<Finding> {
    refusal(
        item.span,
        format!("kustomize merges this list as one of {expected}, and this item is {}", item.type_name()),
    )
}

fn merge_scalars(old: &[Node], patch: &[Node]) -> Result<Vec<Node>> {
    let mut merged = IndexMap::new();
    for (position, item) in patch.iter().chain(old).enumerate().filter(|(_, item)| !item.is_null()) {
        let kept = merged.entry(item.text().ok_or_else(|| misfit(item, "scalars"))?).or_insert(item);
        // `1` and `"1"` are one item, spelled as the object has it.
        if position >= patch.len() {
            *kept = item;
        }
    }
    Ok(merged.into_values().cloned().collect())
}

/// The keys in the order in which they are merged. One that lacks the further keys stands for a full one with the same
/// first key, if there is any: the first before it, or else the last after it. That one is then merged twice.
fn merge_order<'a>(keys: &IndexSet<&ItemKey<'a>>) -> Vec<ItemKey<'a>> {
    let mut full: FxHashMap<&str, (usize, usize)> = FxHashMap::default();
    for (position, key) in keys.iter().enumerate().filter(|(_, key)| !key.further.is_empty()) {
        full.entry(key.first).or_insert((position, position)).1 = position;
    }
    let stand_in = |position: usize| match full.get(keys[position].first).filter(|_| keys[position].further.is_empty())
    {
        Some(&(first, _)) if first < position => first,
        Some(&(_, last)) => last,
        None => position,
    };
    (0..keys.len()).map(|position| keys[stand_in(position)].clone()).collect()
}

/// An item gives way to a later one with the same key, or with the same first key and no further one.
fn without_overridden<'a>(items: impl DoubleEndedIterator<Item = (ItemKey<'a>, Node)>) -> Vec<Node> {
    let mut later = FxHashSet::default();
    let mut kept = Vec::new();
    for (key, item) in items.rev() {
        let is_overridden = later.contains(&ItemKey { first: key.first, further: Vec::new() });
        if later.insert(key) && !is_overridden {
            kept.push(item);
        }
    }
    kept.reverse();
    kept
}

impl Merger<'_> {
    /// None if the patch deletes the list. With no `keys`, it is one of scalars.
    pub fn keyed_list(
        &self,
        old: Option<&Node>,
        patch: Option<&Node>,
        keys: &[SmolStr],
        field: Option<&Field>,
    ) -> Result<Option<Node>> {
        let Some((mut list, patch)) = sides(old, patch)? else { return Ok(None) };
        let (old, patch) = (list.items(), patch.as_ref().map_or(&[][..], Node::items));
        let merged =
            if keys.is_empty() { merge_scalars(old, patch)? } else { self.merge_maps(old, patch, keys, field)? };
        if merged.len() == old.len() && old.iter().zip(&merged).all(|(old, new)| is_unchanged(old, new)) {
            return Ok(Some(list));
        }
        if old.is_empty() {
            list.style = Style::Block;
        }
        list.value = Node::list(merged).value;
        Ok(Some(list))
    }

    fn merge_maps(&self, old: &[Node], patch: &[Node], names: &[SmolStr], field: Option<&Field>) -> Result<Vec<Node>> {
        if let Some(stray) = old.iter().find(|item| item.as_map().is_none() && !item.is_null()) {
            return Err(misfit(stray, "mappings"));
        }
        // An item of the object that lacks the key takes the place of the whole list.
        if let Some(keyless) = old.iter().rfind(|item| !item.entries().is_empty() && item.get(&names[0]).is_none()) {
            return Ok(vec![keyless.clone()]);
        }
        let (old, patch) = (with_keys(old, names), with_keys(patch, names));
        if old.iter().chain(&patch).any(|(key, _)| key.as_ref().is_some_and(|key| !key.further.is_empty())) {
            self.merge_in_place(&old, &patch, field)
        } else {
            self.merge_in_patch_order(&old, &patch, field)
        }
    }

    /// None if it is deleted. `$patch: replace` does nothing to an item that the object has.
    fn merge_item(&self, old: Option<&Node>, patch: Option<&Node>, field: Option<&Field>) -> Result<Option<Node>> {
        match (old, patch) {
            (Some(old), Some(patch)) if patch.text_of(DIRECTIVE) == Some("replace") && !old.shares(patch) => {
                Ok(Some(old.clone()))
            }
            _ => self.value(old, patch, field),
        }
    }

    fn merge_in_patch_order(&self, old: &Keyed<'_>, patch: &Keyed<'_>, field: Option<&Field>) -> Result<Vec<Node>> {
        let (mut in_old, in_patch) = (by_key(old), by_key(patch));
        let is_new_list = old.first().zip(patch.first()).is_some_and(|(old, patch)| std::ptr::eq(old.1, patch.1));
        let keys: IndexSet<Option<&ItemKey<'_>>> = patch.iter().chain(old).map(|(key, _)| key.as_ref()).collect();
        let mut merged = Vec::new();
        for key in keys {
            let Some(key) = key else {
                // An item without a key, such as a container patched without its name, drops all that is not yet merged.
                if is_new_list {
                    break;
                }
                in_old.clear();
                continue;
            };
            let (own, patching) = (in_old.get(key), in_patch.get(key).map(|&(first, _)| patch[first].1));
            let Some(item) = self.merge_item(own.map(|&(first, _)| old[first].1), patching, field)? else { continue };
            // The patch goes into the first of a repeated key, and the last is kept.
            merged.push(own.filter(|(first, last)| first != last).map_or(item, |&(_, last)| old[last].1.clone()));
        }
        Ok(merged)
    }

    fn merge_in_place(&self, old: &Keyed<'_>, patch: &Keyed<'_>, field: Option<&Field>) -> Result<Vec<Node>> {
        let (in_old, in_patch) = (by_key(old), by_key(patch));
        let keys = patch.iter().chain(old).filter_map(|(key, _)| key.as_ref()).collect();
        let mut items: Vec<Node> = old.iter().map(|&(_, item)| item.clone()).collect();
        let (mut added, mut deleted, mut merged_before) = (IndexMap::new(), FxHashSet::default(), FxHashSet::default());
        for key in merge_order(&keys) {
            let position = in_old.get(&key).filter(|_| !deleted.contains(&key)).map(|&(first, _)| first);
            let written = in_patch.get(&key).map(|&(first, _)| patch[first].1);
            // A directive acts only once.
            let is_first_time = merged_before.insert(key.clone());
            let patching = written.map(|item| if is_first_time { item.clone() } else { without_directive(item) });
            match (self.merge_item(position.map(|at| &items[at]), patching.as_ref(), field)?, position) {
                (Some(item), Some(at)) => items[at] = item,
                (Some(item), None) => {
                    added.entry(key).or_insert(item);
                }
                // Deleting takes every key.
                (None, Some(at)) if key.further.is_empty() => items[at] = without_directive(&items[at]),
                (None, _) => {
                    deleted.insert(key);
                }
            }
        }
        // A blank item drops those before it.
        let after_blanks = old.iter().rposition(|(key, _)| key.is_none()).map_or(0, |blank| blank + 1);
        let own = old.iter().zip(items).skip(after_blanks).filter_map(|((key, _), item)| Some((key.clone()?, item)));
        Ok(without_overridden(added.into_iter().chain(own.filter(|(key, _)| !deleted.contains(key)))))
    }
}
