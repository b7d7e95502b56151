//! One update as the server sees it, and the ways in which a rule refuses it.

use crate::cluster::Quantity;
use crate::cluster::edit::Edit;
use crate::schema::{KubeVersion, Schema, Type};
use crate::source::Finding;
use crate::yaml::{FieldPath, Node, differences};

/// Why the server refuses an update.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub path: FieldPath,
    pub reason: String,
}

impl Refusal {
    pub fn of(finding: &Finding) -> Self {
        let path = finding.path.as_ref().and_then(|path| path.parse().ok()).unwrap_or_default();
        Self { path, reason: finding.message.clone() }
    }
}

pub(super) struct Transition<'a> {
    pub old: &'a Node,
    pub new: &'a Node,
    /// The live object's, or null when the baseline is a manifest.
    pub status: &'a Node,
    pub schema: Option<&'a Schema>,
    pub release: KubeVersion,
    pub refusals: Vec<Refusal>,
}

impl Transition<'_> {
    /// The innermost changed fields at or below `keys`. Two spellings of one quantity are no change.
    pub fn changes(&self, keys: &[&str]) -> Vec<FieldPath> {
        let base = FieldPath::of_keys(keys);
        let (Some(old), Some(new)) = (self.old.value(keys), self.new.value(keys)) else {
            return if self.old.value(keys) == self.new.value(keys) { Vec::new() } else { vec![base] };
        };
        let changes = differences(old, new).into_iter().filter_map(|difference| {
            let path = base.join(&difference.path);
            let is_quantity = self.schema.and_then(|it| it.at(&path)).is_some_and(|it| it.r#type == Type::Quantity);
            let (old, new) = (difference.old.and_then(Quantity::of), difference.new.and_then(Quantity::of));
            (!(is_quantity && old.is_some() && old == new)).then_some(path)
        });
        changes.collect()
    }

    pub fn is_changed(&self, keys: &[&str]) -> bool {
        !self.changes(keys).is_empty()
    }

    pub fn refuse(&mut self, keys: &[&str], reason: impl Into<String>) {
        self.refusals.push(Refusal { path: FieldPath::of_keys(keys), reason: reason.into() });
    }

    /// Refuses every change at or below `keys` but those under `free`, which are patterns relative to `keys`.
    pub fn freeze_except(&mut self, keys: &[&str], free: &[&str], reason: &str) {
        let changes = self.changes(keys);
        if changes.is_empty() {
            return;
        }
        let base = FieldPath::of_keys(keys);
        let free: Vec<_> = free.iter().filter_map(|text| text.parse().ok()).map(|rest| base.join(&rest)).collect();
        for path in changes {
            if !self.is_within(&path, &free) {
                self.refusals.push(Refusal { path, reason: reason.into() });
            }
        }
    }

    pub fn freeze(&mut self, keys: &[&str], reason: &str) {
        self.freeze_except(keys, &[], reason);
    }

    /// Also true for a whole added or removed value that holds nothing but free fields.
    fn is_within(&self, path: &FieldPath, free: &[FieldPath]) -> bool {
        if free.iter().any(|pattern| pattern.covers(path)) {
            return true;
        }
        let leads_to_free = free.iter().any(|pattern| path.covers(pattern));
        let mut values = [self.old, self.new].into_iter().filter_map(|side| side.at(path));
        leads_to_free && values.all(|value| value.children().all(|(step, _)| self.is_within(&path.child(step), free)))
    }
}
