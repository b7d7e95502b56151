//! The objects of one target, each planned as its tool would treat it.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, TargetPair};
use crate::analysis::plan::{Action, Identity, ImageChange, Pair, Planned, TargetPlan, image_changes, plan_pair};
use crate::cluster::validate_create;
use crate::deploy::{Environment, Handling, TargetKind};
use crate::manifest::{Object, ObjectId};
use crate::model::{Built, Snapshot};
use crate::source::{Finding, Span};

type Owner<'a> = (&'a Arc<Built>, &'a Arc<Object>);

/// The targets that deploy each object of an environment.
pub(super) type Owners<'a> = FxHashMap<(Environment, ObjectId), Vec<Owner<'a>>>;

#[derive(Clone, Copy)]
enum Side {
    Old,
    New,
}

enum Outcome {
    Unchanged(ObjectId),
    Planned(Box<(Planned, Vec<ImageChange>)>),
}

fn is_accepted(built: &Built, object: &Object) -> bool {
    let validate = || !validate_create(object, &built.discovery().schemas).iter().any(Finding::is_error);
    built.view.is_accepted.get(object.root(), validate)
}

fn owners_in(snapshot: &Snapshot) -> Owners<'_> {
    let mut owners = Owners::default();
    for built in snapshot.all.iter() {
        let Some(environment) = &built.target.environment else { continue };
        for object in &built.build.objects {
            let key = (environment.clone(), Identity::of(object, &built.discovery().schemas).to_id());
            owners.entry(key).or_default().push((built, object));
        }
    }
    owners
}

impl<'a> Comparison<'a> {
    pub(super) fn add_objects(&self, plan: &mut TargetPlan, both: TargetPair<'a>, pairs: Vec<Pair<'_>>) {
        let lasts = both.old.filter(|_| both.new.is_none()).and_then(|removed| self.why_it_lasts(removed));
        let built = both.latest();
        let outcome = |pair: Pair<'_>| match pair {
            Pair::Kept { old, new } if old.root() == new.root() && is_accepted(built, new) => {
                Some(Outcome::Unchanged(Planned::id_of(new)))
            }
            _ => self.plan_object(pair, both, lasts).map(|planned| Outcome::Planned(Box::new(planned))),
        };
        let mut images = Vec::new();
        for outcome in pairs.into_par_iter().with_min_len(64).filter_map(outcome).collect::<Vec<_>>() {
            match outcome {
                Outcome::Unchanged(id) => plan.unchanged.push((plan.objects.len(), id)),
                Outcome::Planned(planned) => {
                    let (planned, own) = *planned;
                    plan.objects.push(planned);
                    images.extend(own);
                }
            }
        }
        images.extend(self.images_in_values(both));
        plan.images = distinct(images);
    }

    /// None for an object that another target's plan tells of, or that is no longer deployed from here.
    fn plan_object(
        &self,
        pair: Pair<'_>,
        both: TargetPair<'a>,
        lasts: Option<&'static str>,
    ) -> Option<(Planned, Vec<ImageChange>)> {
        let built = both.latest();
        let (applier, schemas) = (built.target.applier(), &built.discovery().schemas);
        let is_loose = built.target.kind == TargetKind::Files && built.target.environment.is_none();
        let (mut pair, mut moved) = (pair, None);
        let handling = match pair {
            Pair::Kept { new, .. } => applier.handling(new, &built.build.charts),
            Pair::Added { new, .. } if is_loose && self.is_deployed_by(self.old, new.file()) => return None,
            Pair::Added { new, .. } => {
                if let Some((former, old)) = self.other_owner(Side::Old, built, new) {
                    pair = Pair::Kept { old, new };
                    moved = Some((former, old)).filter(|_| !self.has(Side::New, former, new));
                }
                applier.handling(new, &built.build.charts)
            }
            Pair::Gone { old, .. } if is_loose && self.is_deployed_by(self.new, old.file()) => return None,
            Pair::Gone { old, .. } => {
                if let Some((heir, _)) = self.other_owner(Side::New, built, old) {
                    let is_told =
                        !self.has(Side::Old, heir, old) && self.new.built.iter().any(|it| Arc::ptr_eq(it, heir));
                    let notes = vec![format!("{} deploys it", heir.target.id)];
                    return (!is_told)
                        .then(|| (Planned { span: Span::NONE, notes, ..Planned::new(old, Action::None) }, Vec::new()));
                }
                let handling = self.on_leaving(both.old?, both.new, old);
                Handling { unpruned: lasts.or(handling.unpruned), ..handling }
            }
        };
        let mut planned = plan_pair(pair, handling, schemas);
        if let Some((former, old)) = moved {
            let handling = self.on_leaving(former, self.new.find(&former.target.key()), old);
            planned.move_from(former.target.id.to_string(), old, handling);
        }
        if planned.errors.iter().any(|error| self.new.rests_on_undeployed_crd(error)) {
            let action = if matches!(pair, Pair::Added { .. }) { Action::Create } else { Action::Update };
            (planned.action, planned.errors, planned.lacks_crd) = (action, Vec::new(), !planned.is_untouched);
        }
        if planned.is_untouched && planned.errors.iter().all(|error| self.new.config.silences(error)) {
            (planned.action, planned.errors) = (Action::None, Vec::new());
        }
        if planned.action == Action::None || planned.is_untouched {
            return Some((planned, Vec::new()));
        }
        if applier.is_suspended() {
            planned.notes.push("its target is suspended, so this waits until it is resumed".to_owned());
        }
        let images = match pair {
            Pair::Kept { old, new } => image_changes(Some(old), Some(new), built.discovery()),
            Pair::Added { new, predecessor } => image_changes(predecessor, Some(new), built.discovery()),
            Pair::Gone { old, successor: None } => image_changes(Some(old), None, built.discovery()),
            Pair::Gone { .. } => Vec::new(),
        };
        planned.changes_image = images.iter().any(|change| change.old.is_some() && change.new.is_some());
        Some((planned, images))
    }

    /// For an object that a target no longer has. Its present settings decide, or its last ones if it is removed.
    fn on_leaving(&self, former: &Built, now: Option<&Arc<Built>>, object: &Object) -> Handling {
        let applier = now.map_or(&former.target, |now| &now.target).applier();
        let handling = applier.handling(object, &former.build.charts);
        if now.is_some() { handling } else { Handling { unpruned: handling.orphaned, ..handling } }
    }

    /// The targets that deploy such an object in the environment of `built`.
    fn owners_of(&self, side: Side, built: &Built, object: &Object) -> Vec<Owner<'a>> {
        let Some(environment) = &built.target.environment else { return Vec::new() };
        let snapshot: &'a Snapshot = if matches!(side, Side::Old) { self.old } else { self.new };
        let owners = self.owners[side as usize].get_or_init(|| owners_in(snapshot));
        let key = (environment.clone(), Identity::of(object, &built.discovery().schemas).to_id());
        owners.get(&key).cloned().unwrap_or_default()
    }

    fn other_owner(&self, side: Side, built: &Built, object: &Object) -> Option<Owner<'a>> {
        self.owners_of(side, built, object).into_iter().find(|(owner, _)| owner.target.id != built.target.id)
    }

    fn has(&self, side: Side, built: &Built, object: &Object) -> bool {
        self.owners_of(side, built, object).iter().any(|(owner, _)| owner.target.id == built.target.id)
    }
}

/// Without repeats, and without an image that only passes from one object to another.
fn distinct(mut images: Vec<ImageChange>) -> Vec<ImageChange> {
    let mut seen = FxHashSet::default();
    images.retain(|change| seen.insert((change.old.clone(), change.new.clone())));
    images.retain(|it| it.old.is_some() && it.new.is_some() || !seen.contains(&(it.new.clone(), it.old.clone())));
    images
}
