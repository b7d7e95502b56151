//! Lists that merge item by item. The patch's items come first, and items that share a key collapse into one.

use smol_str::SmolStr;

use super::merge::{Directive, Merger, split_directive};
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
        let (directive, patch) = patch.map(split_directive).transpose()?.unzip();
        let start = match directive {
            Some(Directive::Delete) => return Ok(None),
            Some(Directive::Replace) => patch.as_ref(),
            _ => old.or(patch.as_ref()),
        };
        let Some(start) = start else { return Ok(None) };
        let patching = patch.as_ref().map_or(&[][..], Node::items);
        let is_own_patch = old.is_none() || directive == Some(Directive::Replace);
        let items = match keys {
            [] => merge_scalars(start.items(), patching),
            _ => self.merge_items(start.items().to_vec(), patching, is_own_patch, keys, field)?,
        };
        let is_same =
            items.len() == start.items().len() && items.iter().zip(start.items()).all(|(new, old)| new.shares(old));
        Ok(Some(if is_same { start.clone() } else { Node { value: Value::List(items.into()), ..start.clone() } }))
    }

    fn merge_items(
        &self,
        mut old: Vec<Node>,
        patching: &[Node],
        is_own_patch: bool,
        keys: &[SmolStr],
        field: Option<&Field>,
    ) -> Result<Vec<Node>> {
        if let Some(stray) = old.iter().chain(patching).find(|item| item.as_map().is_none() && !item.is_null()) {
            return Err(refusal(
                stray.span,
                format!("this list merges by `{}`, so its items must be mappings", keys[0]),
            ));
        }
        let identities = identities(patching.iter().chain(&old), keys);
        let is_used = |index: &usize| identities.iter().any(|identity| !identity[*index].is_empty());
        let mut used: Vec<usize> = (0..keys.len()).filter(is_used).collect();
        if used.is_empty() {
            used.extend(0..keys.len());
        }
        let mut merged = Vec::with_capacity(identities.len());
        for identity in &identities {
            let sought = Sought(used.iter().map(|&index| (&keys[index], identity[index].as_str())).collect());
            let (position, patch) =
                (old.iter().position(|item| sought.finds(item)), patching.iter().find(|item| sought.finds(item)));
            let Some(item) = self.value(position.map(|at| &old[at]), patch, field)?.filter(|item| !is_blank(item))
            else {
                old.retain(|item| !is_blank(item) && !sought.displaces(item));
                continue;
            };
            // A replacing item is merged apart from the old one, which then wins.
            let is_apart = !is_own_patch && patch.and_then(|patch| patch.text_of("$patch")) == Some("replace");
            if let Some(at) = position.filter(|_| !is_apart) {
                old[at] = item.clone();
            }
            sought.put(&mut merged, &item);
        }
        let keys: Vec<&SmolStr> = used.iter().map(|&index| &keys[index]).collect();
        old.iter().for_each(|item| settle(&mut merged, item, &keys));
        Ok(merged)
    }
}

/// Puts an item of the old list into the result. With several keys it moves to the end.
fn settle(merged: &mut Vec<Node>, item: &Node, keys: &[&SmolStr]) {
    let values: Vec<&str> = keys.iter().filter_map(|key| item.get(key)).map(raw_text).collect();
    if values.is_empty() {
        return merged.extend((!is_blank(item)).then(|| item.clone()));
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
