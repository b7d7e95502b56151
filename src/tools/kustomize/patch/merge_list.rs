//! Lists that merge item by item. The patch's items come first, and items that share a key collapse into one.

use smol_str::SmolStr;

use super::merge::{Merger, sides, without_directive};
use crate::tools::kustomize::api::Field;
use crate::tools::kustomize::tree::raw_text;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Node, Value};

/// An item's value for each merge key, empty where it has none.
type Identity = Vec<SmolStr>;

fn identity(item: &Node, keys: &[SmolStr]) -> Identity {
    keys.iter().map(|key| item.text_of(key).unwrap_or_default().into()).collect()
}

/// Every identity once. A port with no protocol takes that of another entry for the same port.
fn identities<'a>(items: impl Iterator<Item = &'a Node>, keys: &[SmolStr]) -> Vec<Identity> {
    let distinct: indexmap::IndexSet<Identity> = items.map(|item| identity(item, keys)).collect();
    let mut all: Vec<Identity> = distinct.into_iter().collect();
    let completable = if keys.len() > 1 { all.len() } else { 0 };
    for first in 0..completable {
        let own = all[first].clone();
        for second in 0..completable {
            let pairs = || own.iter().zip(&all[second]);
            if pairs().any(|(a, b)| a == b) && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty()) {
                all[first] = pairs().map(|(a, b)| a.max(b).clone()).collect();
                all[second] = all[first].clone();
            }
        }
    }
    all
}

/// The keys that count in one list, with the values that are sought.
struct Sought<'a>(Vec<(&'a SmolStr, &'a str)>);

impl Sought<'_> {
    /// For finding an item to merge: keys without a value are passed over.
    fn finds(&self, item: &Node) -> bool {
        let mut filled = self.0.iter().filter(|(_, value)| !value.is_empty()).peekable();
        filled.peek().is_some()
            && filled.all(|(key, value)| item.get(key).is_some_and(|found| raw_text(found) == *value))
    }

    /// For replacing or removing an item: a key without a value must be there, with any value.
    fn displaces(&self, item: &Node) -> bool {
        self.0
            .iter()
            .all(|(key, value)| item.get(key).is_some_and(|found| value.is_empty() || raw_text(found) == *value))
    }

    fn put(&self, items: &mut Vec<Node>, item: &Node) {
        let mut displaced = items.iter_mut().filter(|old| self.displaces(old)).peekable();
        match displaced.peek() {
            Some(_) => displaced.for_each(|old| *old = item.clone()),
            None => items.push(item.clone()),
        }
    }
}

struct Lists {
    old: Vec<Node>,
    /// Empty when the old list is its own patch.
    patch: Vec<Node>,
    is_own_patch: bool,
}

impl Lists {
    fn items(&self) -> impl Iterator<Item = &Node> {
        self.patch.iter().chain(&self.old)
    }
}

fn is_blank(item: &Node) -> bool {
    item.is_null() || item.as_map().is_some_and(|map| map.entries.is_empty())
}

impl Merger<'_> {
    pub fn keyed_list(
        &self,
        old: Option<&Node>,
        patch: Option<&Node>,
        keys: &[SmolStr],
        field: Option<&Field>,
    ) -> Result<Option<Node>> {
        let Some((start, patch)) = sides(old, patch)? else { return Ok(None) };
        let is_own_patch = patch.as_ref().is_some_and(|patch| patch.shares(&start));
        let patching = patch.as_ref().filter(|_| !is_own_patch).map_or(&[][..], Node::items);
        let items = match keys {
            [] => merge_scalars(start.items(), patching),
            _ => self.merge_items(
                Lists { old: start.items().to_vec(), patch: patching.to_vec(), is_own_patch },
                keys,
                field,
            )?,
        };
        let is_same =
            items.len() == start.items().len() && items.iter().zip(start.items()).all(|(new, old)| new.shares(old));
        Ok(Some(if is_same { start.clone() } else { Node { value: Value::List(items.into()), ..start.clone() } }))
    }

    fn merge_items(&self, mut lists: Lists, keys: &[SmolStr], field: Option<&Field>) -> Result<Vec<Node>> {
        if let Some(stray) = lists.items().find(|item| item.as_map().is_none() && !item.is_null()) {
            return Err(refusal(
                stray.span,
                format!("this list merges by `{}`, so its items must be mappings", keys[0]),
            ));
        }
        let identities = identities(lists.items(), keys);
        let is_used = |index: &usize| identities.iter().any(|identity| !identity[*index].is_empty());
        let mut used: Vec<usize> = (0..keys.len()).filter(is_used).collect();
        if used.is_empty() {
            used.extend(0..keys.len());
        }
        let mut merged = Vec::with_capacity(identities.len());
        for identity in &identities {
            let sought = Sought(used.iter().map(|&index| (&keys[index], identity[index].as_str())).collect());
            match self.merge_item(&mut lists, &sought, field)?.filter(|item| !is_blank(item)) {
                Some(item) => sought.put(&mut merged, &item),
                None => lists.old.retain(|item| !is_blank(item) && !sought.displaces(item)),
            }
        }
        let keys: Vec<&SmolStr> = used.iter().map(|&index| &keys[index]).collect();
        lists.old.iter().filter(|item| !is_blank(item)).for_each(|item| settle(&mut merged, item, &keys));
        Ok(merged)
    }

    /// Both lists are changed in place, which shows when two identities lead to the same items.
    fn merge_item(&self, lists: &mut Lists, sought: &Sought<'_>, field: Option<&Field>) -> Result<Option<Node>> {
        let mut old = lists.old.iter_mut().find(|item| sought.finds(item));
        let mut patch =
            if lists.is_own_patch { old.take() } else { lists.patch.iter_mut().find(|item| sought.finds(item)) };
        let merged = self.value(old.as_deref(), patch.as_deref(), field)?;
        // A replacing item is merged apart from the old one, which then wins.
        let is_apart = patch.as_deref().and_then(|patch| patch.text_of("$patch")) == Some("replace");
        if let Some(patch) = &mut patch {
            **patch = without_directive(patch)?;
        }
        if let Some((home, merged)) = old.filter(|_| !is_apart).or(patch).zip(merged.clone()) {
            *home = merged;
        }
        Ok(merged)
    }
}

/// Puts an item of the old list into the result. With several keys it moves to the end.
fn settle(merged: &mut Vec<Node>, item: &Node, keys: &[&SmolStr]) {
    let values: Vec<&str> = keys.iter().filter_map(|key| item.get(key)).map(raw_text).collect();
    if values.is_empty() {
        // An item without a key displaces all before it.
        *merged = vec![item.clone()];
        return;
    }
    let sought = Sought(keys.iter().copied().zip(values).collect());
    if keys.len() > 1 {
        merged.retain(|other| !sought.displaces(other));
    }
    sought.put(merged, item);
}

fn merge_scalars(old: &[Node], patching: &[Node]) -> Vec<Node> {
    let mut seen = rustc_hash::FxHashSet::default();
    patching.iter().chain(old).filter(|item| !is_blank(item) && seen.insert(raw_text(item))).cloned().collect()
}
