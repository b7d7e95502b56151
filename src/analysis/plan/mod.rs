//! What applying new objects over a baseline would do, as the tool that deploys them would act.
//!
//! Each object gets a [`Planned`], and each target a [`TargetPlan`]. A [`GroupedPlan`] puts them in the order in which
//! a reviewer needs them, and is what the terminal, a pull request and the window all show.

mod effects;
mod fields;
mod grouping;
mod images;
mod markdown;
mod pairing;
mod targets;
#[cfg(test)]
mod tests;
mod wording;

use serde::Serialize;
use smol_str::SmolStr;

pub use self::effects::{PodEffect, selectors_hit};
pub use self::fields::{FieldChange, PatchOperation, changed_fields};
pub use self::grouping::{Entry, EntryKind, GroupedPlan, Section};
pub use self::images::{ImageChange, image_changes};
pub use self::markdown::markdown;
pub use self::pairing::{Identity, Pair, pair};
pub use self::targets::{FailingSide, Failure, Plan, TargetPlan, Unseen, UnseenChange};
pub use self::wording::{NO_CRD, Remark, RemarkKind};
use crate::cluster::{Refusal, apply, as_created, client_faults, is_export, mismerged_lists, validate_create};
use crate::deploy::{Handling, Role};
use crate::manifest::{Object, ObjectId};
use crate::schema::Schemas;
use crate::source::{Code, Finding, Span};
use crate::yaml::{FieldPath, differences};

/// Ordered from the most to the least alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, clap::ValueEnum)]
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
    /// Before any prefix or hash, so the same in every overlay.
    pub written_name: SmolStr,
    pub action: Action,
    /// The manifest is the same on both sides.
    pub is_untouched: bool,
    /// Where the new object is written; none for one that is only in the baseline.
    pub span: Span,
    /// In the order of a JSON patch on the object as the server holds it.
    pub fields: Vec<FieldChange>,
    pub forced_by: Vec<Refusal>,
    /// Why a fresh create is refused.
    pub errors: Vec<Finding>,
    /// What the client that sends it would get wrong.
    pub warnings: Vec<Finding>,
    /// What the tool that deploys it does, where the action does not say it all.
    pub by_tool: Option<ToolEffect>,
    /// The object is invalid, yet an apply over the baseline would pass.
    pub applies_over_old: bool,
    /// Fields that apply leaves other than a fresh create would make them.
    pub left_over: Vec<FieldPath>,
    pub pods: Option<PodEffect>,
    /// What would be lost.
    pub data_at_stake: Option<&'static str>,
    /// The former name of an object that was rehashed, renamed or moved; `fields` then compares the two.
    pub predecessor: Option<String>,
    /// It is deleted only because a generator gave its successor another hash.
    pub is_rehashed: bool,
    /// The target that deployed it before.
    pub moved_from: Option<String>,
    pub changes_image: bool,
    /// It is a changed custom resource whose CRD is not at hand.
    pub lacks_crd: bool,
    pub notes: Vec<String>,
}

/// Each text is our own, and never from a manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolEffect {
    Does(&'static str),
    /// Why a change is not applied.
    Skips(&'static str),
    /// Why an object stays in the cluster, though it is no longer in the files.
    Keeps(&'static str),
}

/// For an object that is gone, `handling.unpruned` decides whether it is deleted.
pub fn plan_pair(pair: Pair<'_>, handling: Handling, schemas: &Schemas) -> Planned {
    let (old, new, mut planned) = match pair {
        Pair::Gone { old, successor } => return gone(old, successor.map(|it| &**it), handling),
        Pair::Kept { old, new } => (Some(old), new, kept(old, new, handling, schemas)),
        Pair::Added { new, predecessor } => (None, new, added(new, predecessor.map(|it| &**it), schemas)),
    };
    match (handling.role, old) {
        (Role::Ignored(why), _) | (Role::CreateOnly(why), Some(_)) => {
            let by_tool = (planned.action != Action::None && !planned.is_untouched).then_some(ToolEffect::Skips(why));
            let Planned { fields, is_untouched, .. } = planned;
            return Planned { by_tool, fields, is_untouched, ..Planned::new(new, Action::None) };
        }
        _ if planned.is_untouched || planned.action == Action::Invalid => return planned,
        (Role::Hook, _) => {
            planned.by_tool = Some(ToolEffect::Does("it is a hook, so by design each run creates it anew"))
        }
        _ => {}
    }
    planned.warnings = client_faults(new, handling.method, schemas);
    if let Some(old) = old.filter(|_| handling.role == Role::Applied) {
        planned.warnings.extend(mismerged_lists(old, new, handling.method, schemas));
    }
    planned
}

impl Planned {
    pub fn new(object: &Object, action: Action) -> Self {
        let (written_name, span) = (pairing::written_name(object).into(), object.locate(&FieldPath::ROOT));
        Self { written_name, span, ..Self::of(Self::id_of(object), action) }
    }

    pub fn id_of(object: &Object) -> ObjectId {
        ObjectId { name: object.display_name().into(), ..object.id() }
    }

    fn of(id: ObjectId, action: Action) -> Self {
        Self {
            written_name: id.name.clone(),
            id,
            action,
            is_untouched: false,
            span: Span::NONE,
            fields: Vec::new(),
            forced_by: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            by_tool: None,
            applies_over_old: false,
            left_over: Vec::new(),
            pods: None,
            data_at_stake: None,
            predecessor: None,
            is_rehashed: false,
            moved_from: None,
            changes_image: false,
            lacks_crd: false,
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
        self.action != Action::None
            || !self.left_over.is_empty()
            || !self.warnings.is_empty()
            || self.moved_from.is_some()
            || matches!(self.by_tool, Some(ToolEffect::Skips(_) | ToolEffect::Keeps(_)))
    }

    /// Whether it can lose data, cause an outage or stop a deploy.
    pub fn is_risky(&self) -> bool {
        matches!(self.action, Action::Invalid | Action::Replace | Action::Delete) && !self.is_rehashed
            || self.data_at_stake.is_some()
            || !self.warnings.is_empty()
            || matches!(self.pods, Some(PodEffect::Stop | PodEffect::Recreate))
    }

    /// Notes that another target deployed it. If that one prunes, it may delete the object before this one takes over.
    pub fn move_from(&mut self, target: String, old: &Object, former: Handling) {
        // Flux's labels name the owner, so they are the move itself.
        let names_owner = |key: &str| {
            key.starts_with("helm.toolkit.fluxcd.io/") || key.starts_with("kustomize.toolkit.fluxcd.io/name")
        };
        self.fields.retain(|field| !field.path.last_key().is_some_and(names_owner));
        if self.action == Action::Update && self.fields.is_empty() {
            self.action = Action::None;
        }
        if former.unpruned.is_none() && self.data_at_stake.is_none() && effects::lost_with(old).is_some() {
            self.data_at_stake = Some("the target that it leaves may prune it before this one takes it over");
        }
        self.moved_from = Some(target);
    }

    /// An object that is created has none, even where `fields` compares it with a predecessor.
    pub fn has_patch(&self) -> bool {
        !self.fields.is_empty() && self.predecessor.is_none() && self.action != Action::None
    }

    pub fn patch(&self) -> Vec<PatchOperation<'_>> {
        self.fields.iter().filter(|_| self.has_patch()).map(FieldChange::operation).collect()
    }
}

fn added(new: &Object, predecessor: Option<&Object>, schemas: &Schemas) -> Planned {
    let mut planned = Planned::validated(new, Action::Create, schemas);
    if let Some(old) = predecessor {
        planned.predecessor = Some(name_beside(old, new));
        planned.fields = changed_fields(&as_created(old, schemas), &as_created(new, schemas), new);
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

fn gone(old: &Object, successor: Option<&Object>, handling: Handling) -> Planned {
    if pairing::is_made_by_cluster(old) {
        let notes = vec!["the cluster made it, so no manifest is expected".to_owned()];
        return Planned { span: Span::NONE, notes, ..Planned::new(old, Action::None) };
    }
    let is_rehashed = successor.is_some_and(|new| pairing::is_rehash(old, new));
    if let Some(why) = handling.unpruned {
        // Nobody is surprised that these are not deleted.
        let is_expected = is_rehashed || handling.role != Role::Applied;
        let by_tool = Some(if is_expected { ToolEffect::Does(why) } else { ToolEffect::Keeps(why) });
        return Planned { span: Span::NONE, by_tool, ..Planned::new(old, Action::None) };
    }
    Planned {
        span: Span::NONE,
        is_rehashed,
        pods: effects::on_removal(old),
        data_at_stake: effects::lost_with(old),
        notes: successor.map(|new| format!("gives way to {}", name_beside(new, old))).into_iter().collect(),
        ..Planned::new(old, Action::Delete)
    }
}

fn kept(old: &Object, new: &Object, handling: Handling, schemas: &Schemas) -> Planned {
    let mut planned = Planned::validated(new, Action::None, schemas);
    if old.root() == new.root() {
        return Planned { is_untouched: true, ..planned };
    }
    if new.name().is_empty() {
        return added(new, None, schemas);
    }
    if matches!(handling.role, Role::Hook | Role::Recreated(_)) {
        return recreated(old, new, handling.role, planned, schemas);
    }
    let applied = apply(old, new, &planned.errors, handling.method, schemas);
    planned.fields = changed_fields(&applied.before, &applied.after, new);
    match &applied.unconverted {
        Some(error) => planned.notes.push(format!("the two versions were compared as they are written: {error}")),
        None => planned.lacks_crd = !planned.fields.is_empty() && schemas.kind(&new.group_kind()).is_none(),
    }
    let is_accepted = applied.refusals.is_empty() && applied.merge_faults.is_empty();
    if planned.action == Action::Invalid {
        let is_served = planned.errors.iter().all(|error| error.code == Code::InvalidField);
        planned.applies_over_old = is_accepted && is_served;
    } else if is_accepted {
        planned.action = if planned.fields.is_empty() { Action::None } else { Action::Update };
        planned.pods = effects::on_update(new, &applied, &planned.fields);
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
        planned.by_tool = handling.on_refusal.map(ToolEffect::Does);
        planned.forced_by = applied.refusals;
        if planned.forced_by.is_empty() {
            planned.forced_by = applied.merge_faults;
            planned.notes.push("only apply's merge with the live object is refused; try `kubectl replace`".to_owned());
        }
    }
    planned
}

/// For an object that its tool deletes and creates, so that no update is ever refused.
fn recreated(old: &Object, new: &Object, role: Role, mut planned: Planned, schemas: &Schemas) -> Planned {
    planned.fields = changed_fields(&as_created(old, schemas), &as_created(new, schemas), new);
    if planned.action == Action::Invalid || planned.fields.is_empty() {
        return planned;
    }
    planned.data_at_stake = effects::lost_with(old);
    match role {
        Role::Recreated(why) => {
            let (by_tool, pods) = (Some(ToolEffect::Does(why)), effects::on_replacement(new));
            Planned { action: Action::Replace, by_tool, pods, ..planned }
        }
        _ => Planned { action: Action::Update, ..planned },
    }
}
