//! What applying a set of objects over a baseline would do to each of them.

mod effects;
mod fields;
mod markdown;
mod pairing;
#[cfg(test)]
mod tests;
mod wording;

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

pub use self::effects::{PodEffect, selectors_hit};
pub use self::fields::{FieldChange, PatchOperation};
pub use self::markdown::markdown;
use self::pairing::Pair;
pub use self::wording::{Remark, RemarkKind, summary};
use crate::cluster::{Applied, Refusal, apply, as_created, is_export, validate_create};
use crate::manifest::{Object, ObjectId};
use crate::schema::Schemas;
use crate::source::{Code, Finding, Span};
use crate::yaml::{FieldPath, differences};

/// Ordered from the most to the least alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Invalid,
    Replace,
    Delete,
    Create,
    Update,
    None,
}

/// The fate of one object. No Secret's value is in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    pub id: ObjectId,
    pub action: Action,
    /// Where the new object is written; none for one that is only in the baseline.
    pub span: Span,
    /// In the order of a JSON patch on the object as the server holds it.
    pub fields: Vec<FieldChange>,
    pub forced_by: Vec<Refusal>,
    /// Why a fresh create is refused.
    pub errors: Vec<Finding>,
    /// The object is invalid, yet an apply over the baseline would pass.
    pub applies_over_old: bool,
    /// Fields that apply leaves other than a fresh create would make them.
    pub left_over: Vec<FieldPath>,
    pub pods: Option<PodEffect>,
    /// What would be lost.
    pub data_at_stake: Option<&'static str>,
    /// The former name of an object that was rehashed, renamed or moved; `fields` then compares the two.
    pub predecessor: Option<String>,
    pub notes: Vec<String>,
}

/// Every object of either side: the new ones in their order, then those that are gone.
pub fn plan(old: &[Arc<Object>], new: &[Arc<Object>], schemas: &Schemas) -> Vec<Planned> {
    pairing::pair(old, new, schemas).into_par_iter().map(|pair| plan_pair(pair, schemas)).collect()
}

fn plan_pair(pair: Pair<'_>, schemas: &Schemas) -> Planned {
    match pair {
        Pair::Kept { old, new } => kept(old, new, schemas),
        Pair::Added { new, predecessor } => added(new, predecessor, schemas),
        Pair::Gone { old, successor } => gone(old, successor),
    }
}

impl Planned {
    fn new(object: &Object, action: Action) -> Self {
        Self {
            id: ObjectId { name: object.display_name().into(), ..object.id() },
            action,
            span: object.locate(&FieldPath::ROOT),
            fields: Vec::new(),
            forced_by: Vec::new(),
            errors: Vec::new(),
            applies_over_old: false,
            left_over: Vec::new(),
            pods: None,
            data_at_stake: None,
            predecessor: None,
            notes: Vec::new(),
        }
    }

    fn validated(object: &Object, action_if_valid: Action, schemas: &Schemas) -> Self {
        let mut errors = validate_create(object, schemas);
        errors.retain(Finding::is_error);
        let action = if errors.is_empty() { action_if_valid } else { Action::Invalid };
        Self { errors, ..Self::new(object, action) }
    }

    /// Whether a report should list it.
    pub fn is_notable(&self) -> bool {
        self.action != Action::None || !self.left_over.is_empty()
    }

    /// An object that is created has none, even where `fields` compares it with a predecessor.
    pub fn has_patch(&self) -> bool {
        !self.fields.is_empty() && self.predecessor.is_none()
    }

    pub fn patch(&self) -> Vec<PatchOperation<'_>> {
        self.fields.iter().filter(|_| self.has_patch()).map(FieldChange::operation).collect()
    }
}

fn added(new: &Object, predecessor: Option<&Object>, schemas: &Schemas) -> Planned {
    let mut planned = Planned::validated(new, Action::Create, schemas);
    if let Some(old) = predecessor {
        planned.predecessor = Some(name_beside(old, new));
        planned.fields = fields::compare(&as_created(old, schemas), &as_created(new, schemas), new);
        let identity = [["metadata", "name"], ["metadata", "namespace"]].map(|keys| FieldPath::of_keys(&keys));
        planned.fields.retain(|field| !identity.contains(&field.path));
    }
    planned
}

/// With the namespace only where it is not that of `other`.
fn name_beside(object: &Object, other: &Object) -> String {
    match object.namespace().filter(|_| object.namespace() != other.namespace()) {
        Some(namespace) => format!("{namespace}/{}", object.name()),
        None => object.name().to_owned(),
    }
}

fn gone(old: &Object, successor: Option<&Object>) -> Planned {
    if pairing::is_made_by_cluster(old) {
        let notes = vec!["the cluster made it, so no manifest is expected".to_owned()];
        return Planned { span: Span::NONE, notes, ..Planned::new(old, Action::None) };
    }
    Planned {
        span: Span::NONE,
        pods: effects::on_removal(old),
        data_at_stake: effects::lost_with(old),
        notes: successor.map(|new| format!("gives way to {}", name_beside(new, old))).into_iter().collect(),
        ..Planned::new(old, Action::Delete)
    }
}

fn kept(old: &Object, new: &Object, schemas: &Schemas) -> Planned {
    let mut planned = Planned::validated(new, Action::None, schemas);
    if old.root() == new.root() {
        return planned;
    }
    if new.name().is_empty() {
        return added(new, None, schemas);
    }
    let applied = apply(old, new, &planned.errors, schemas);
    planned.fields = fields::compare(&applied.before, &applied.after, new);
    planned.notes = caveats(&applied, new, schemas);
    let is_accepted = applied.refusals.is_empty() && applied.merge_faults.is_empty();
    if planned.action == Action::Invalid {
        let is_served = planned.errors.iter().all(|error| error.code == Code::InvalidField);
        planned.applies_over_old = is_accepted && is_served;
    } else if is_accepted {
        planned.action = if planned.fields.is_empty() { Action::None } else { Action::Update };
        planned.pods = effects::on_update(new, &applied.after, &planned.fields);
        planned.data_at_stake = effects::lost_by_update(new, &applied);
        // An export also differs from a fresh create in all that the cluster has added.
        if !is_export(old) {
            let left_over = differences(&applied.fresh, &applied.after).into_iter();
            planned.left_over = left_over.map(|difference| difference.path).collect();
        }
    } else {
        planned.action = Action::Replace;
        planned.pods = effects::on_replacement(new);
        planned.data_at_stake = effects::lost_with(old);
        planned.forced_by = applied.refusals;
        if planned.forced_by.is_empty() {
            planned.forced_by = applied.merge_faults;
            planned.notes.push("only apply's merge with the live object is refused; try `kubectl replace`".to_owned());
        }
    }
    planned
}

fn caveats(applied: &Applied, new: &Object, schemas: &Schemas) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(error) = &applied.unconverted {
        notes.push(format!("the two versions were compared as they are written: {error}"));
    } else if schemas.kind(&new.group_kind()).is_none() && applied.before != applied.after {
        notes.push("no CRD is at hand, so its defaults and immutable fields are not known".to_owned());
    }
    notes
}
