//! What differs between two trees.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{FieldPath, Lookup, Node, Value};

#[derive(Debug)]
pub struct Difference<'a> {
    /// List positions are those once the earlier differences are applied, as in a JSON patch.
    pub path: FieldPath,
    pub old: Option<&'a Node>,
    pub new: Option<&'a Node>,
}

/// The innermost values that were added, removed or replaced.
pub fn differences<'a>(old: &'a Node, new: &'a Node) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    compare(Some(old), Some(new), &mut FieldPath::default(), &mut found);
    found
}

fn compare<'a>(old: Option<&'a Node>, new: Option<&'a Node>, here: &mut FieldPath, found: &mut Vec<Difference<'a>>) {
    let mut below = |step: super::Step, old, new| {
        here.push(step);
        compare(old, new, here, found);
        here.pop();
    };
    match (old.map(|node| &node.value), new.map(|node| &node.value)) {
        _ if old == new => {}
        (Some(Value::Map(old)), Some(Value::Map(new))) => {
            let (in_old, in_new) = (Lookup::new(&old.entries), Lookup::new(&new.entries));
            for (index, entry) in old.entries.iter().enumerate() {
                below(entry.key.text.clone().into(), Some(&entry.value), in_new.get(&entry.key.text, index));
            }
            for (index, entry) in new.entries.iter().enumerate() {
                if in_old.get(&entry.key.text, index).is_none() {
                    below(entry.key.text.clone().into(), None, Some(&entry.value));
                }
            }
        }
        (Some(Value::List(old)), Some(Value::List(new))) => {
            let mut position = 0;
            for (from, to) in align(old, new) {
                below(position.into(), from.map(|index| &old[index]), to.map(|index| &new[index]));
                position += usize::from(to.is_some());
            }
        }
        _ => found.push(Difference { path: here.clone(), old, new }),
    }
}

/// Pairs each item of `old` with what it became, keeping the order of both lists.
pub(super) fn align(old: &[Node], new: &[Node]) -> Vec<(Option<usize>, Option<usize>)> {
    let identities = |items: &[Node]| items.iter().map(identity).collect::<Vec<_>>();
    let mut pairs = Vec::with_capacity(old.len().max(new.len()));
    for operation in capture_diff_slices(Algorithm::Myers, &identities(old), &identities(new)) {
        let (tag, from, to) = operation.as_tag_tuple();
        let length = if tag == DiffTag::Equal { from.len() } else { from.len().max(to.len()) };
        pairs.extend((0..length).map(|offset| (from.clone().nth(offset), to.clone().nth(offset))));
    }
    pairs
}

/// Items of Kubernetes lists are mostly told apart by their `name`.
fn identity(item: &Node) -> u64 {
    fingerprint(item.get("name").unwrap_or(item))
}

fn fingerprint(node: &Node) -> u64 {
    let mut hasher = FxHasher::default();
    node.text().hash(&mut hasher);
    for item in node.items() {
        fingerprint(item).hash(&mut hasher);
    }
    let entry_hash = |entry: &super::Entry| {
        std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (&entry.key.text, fingerprint(&entry.value)))
    };
    node.entries().iter().map(entry_hash).fold(hasher.finish(), u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn named_items_are_followed_when_they_move() {
        let old = node("{env: [{name: a, value: '1'}, {name: b}], gone: 1}");
        let new = node("{env: [{name: z}, {name: a, value: '2'}]}");
        let found: Vec<_> =
            differences(&old, &new).iter().map(|d| (d.path.to_string(), d.old.is_some(), d.new.is_some())).collect();
        let expected =
            [("env[0]", false, true), ("env[1].value", true, true), ("env[2]", true, false), ("gone", true, false)];
        assert_eq!(found, expected.map(|(path, old, new)| (path.to_owned(), old, new)));
    }
}
