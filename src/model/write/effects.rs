//! What a write does to the cluster, once it is deployed.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::plan::{Action, FailingSide, Planned, PodEffect, TargetPlan, ToolEffect};
use crate::cluster::validate_create;
use crate::manifest::Object;
use crate::model::{Built, Snapshot};
use crate::source::{Code, Finding, count};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub changed_targets: usize,
    pub all_targets: usize,
    /// The most alarming first.
    pub objects: Vec<Effect>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    /// `Deployment web`, or what is missed, or why a target does not build.
    pub subject: String,
    /// The target, or for a miss its line.
    pub place: String,
}

/// Ordered from the most to the least alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EffectKind {
    Broken,
    Refused,
    Replaced,
    Deleted,
    Missed,
    Rolls,
}

impl EffectKind {
    /// `3 workloads roll`
    pub fn phrase(self, number: usize) -> String {
        let (noun, of_one, of_many) = match self {
            Self::Broken => ("target", "no longer builds", "no longer build"),
            Self::Refused => ("object", "is refused", "are refused"),
            Self::Replaced => ("object", "is replaced", "are replaced"),
            Self::Deleted => ("object", "is deleted or left behind", "are deleted or left behind"),
            Self::Missed => ("field", "is missed", "are missed"),
            Self::Rolls => ("workload", "rolls", "roll"),
        };
        format!("{} {}", count(number, noun), if number == 1 { of_one } else { of_many })
    }
}

impl Effects {
    /// `missed` are the fields that the recipe does not reach.
    pub(super) fn between(before: &Snapshot, after: &Snapshot, missed: Vec<Effect>) -> Self {
        let earlier: FxHashMap<_, _> = before.all.iter().map(|built| (built.target.key(), built)).collect();
        let pairs = after.all.iter().filter_map(|new| Some((*earlier.get(&new.target.key())?, new)));
        let changed: Vec<_> = pairs.filter(|(old, new)| differs(old, new)).collect();
        let plans = after.plan_targets(before, &changed);
        let planned = changed.iter().zip(&plans).flat_map(|((old, _), plan)| of_target(old, plan));
        let mut objects: Vec<_> = planned.chain(missed).collect();
        objects.sort_by_key(|effect| effect.kind);
        Self { changed_targets: changed.len(), all_targets: after.all.len(), objects }
    }

    /// What happens alike in several places, told once.
    pub fn merged(&self) -> Vec<Effect> {
        let mut places = IndexMap::<_, Vec<&str>>::new();
        for effect in &self.objects {
            places.entry((effect.kind, &effect.subject)).or_default().push(&effect.place);
        }
        let merge = |((kind, subject), places): ((EffectKind, &String), Vec<&str>)| {
            let place = match places[..] {
                [first, _, _, ..] => format!("{first} and {} more", places.len() - 1),
                _ => places.join(", "),
            };
            Effect { kind, subject: subject.clone(), place }
        };
        places.into_iter().map(merge).collect()
    }

    fn by_kind(&self) -> impl Iterator<Item = &[Effect]> {
        self.objects.chunk_by(|a, b| a.kind == b.kind)
    }

    /// `3 of 5 targets change: 1 object is replaced, 3 workloads roll`
    pub fn summary(&self) -> String {
        let targets = match (self.changed_targets, self.all_targets) {
            (1, 1) => "The target changes".to_owned(),
            (1, all) => format!("1 of {all} targets changes"),
            (changed, all) => format!("{changed} of {} change", count(all, "target")),
        };
        let phrases: Vec<_> = self.by_kind().map(|alike| alike[0].kind.phrase(alike.len())).collect();
        if phrases.is_empty() { targets } else { format!("{targets}: {}", phrases.join(", ")) }
    }
}

fn differs(old: &Built, new: &Built) -> bool {
    let values = |built: &Built| -> Vec<_> {
        built.build.charts.unrendered_values.iter().map(|values| values.root().clone()).collect()
    };
    !Arc::ptr_eq(&old.build, &new.build) && (lacks_any(old, new) || lacks_any(new, old) || values(old) != values(new))
}

/// Whether `built` lacks an object of `other`, or has it with another content.
fn lacks_any(built: &Built, other: &Built) -> bool {
    let mut own = FxHashMap::<_, Vec<_>>::default();
    for object in &built.build.objects {
        own.entry(object.id()).or_default().push(object.root());
    }
    let is_kept = |object: &Arc<Object>| own.get(&object.id()).is_some_and(|roots| roots.contains(&object.root()));
    !other.build.objects.iter().all(is_kept)
}

fn of_target(old: &Built, plan: &TargetPlan) -> Vec<Effect> {
    let invalid: FxHashSet<_> =
        plan.objects.iter().filter(|it| it.action == Action::Invalid).map(|it| &it.id).collect();
    let was_refused: FxHashSet<_> = (old.build.objects.iter())
        .map(|object| (Planned::id_of(object), object))
        .filter(|(id, _)| invalid.contains(id))
        .filter(|(_, object)| validate_create(object, &old.discovery().schemas).iter().any(Finding::is_error))
        .map(|(id, _)| id)
        .collect();
    let effect = |kind, subject| Effect { kind, subject, place: plan.key.to_string() };
    let of_objects = plan.objects.iter().filter_map(|planned| {
        let kind = match (planned.action, planned.pods) {
            (Action::Invalid, _) if !was_refused.contains(&planned.id) => EffectKind::Refused,
            (Action::Replace, _) => EffectKind::Replaced,
            (Action::Delete, _) => EffectKind::Deleted,
            _ if matches!(planned.by_tool, Some(ToolEffect::Keeps(_))) => EffectKind::Deleted,
            (_, None | Some(PodEffect::NewPodsOnly)) => return None,
            (_, Some(_)) => EffectKind::Rolls,
        };
        Some(effect(kind, format!("{} {}", planned.id.kind, planned.id.name)))
    });
    let failure = plan.failure.iter().filter(|failure| failure.side == FailingSide::New);
    failure.map(|failure| effect(EffectKind::Broken, failure.message.clone())).chain(of_objects).collect()
}

/// Sentences on the references and selectors that find something before, and nothing after.
///
/// A rule follows a name within its own target, and another target may use that name too.
pub(super) fn lost_references(before: &Snapshot, after: &Snapshot) -> IndexSet<String> {
    let unresolved = |built: &Built| -> Vec<_> {
        let is_unresolved = |code| matches!(code, Code::DanglingReference | Code::EmptySelector);
        built.findings().iter().filter(|finding| is_unresolved(finding.code)).cloned().collect()
    };
    let earlier: FxHashMap<_, _> = before.all.iter().map(|built| (built.target.key(), built)).collect();
    let mut sentences = IndexSet::new();
    for new in after.all.iter() {
        let known = earlier.get(&new.target.key()).map_or_else(Vec::new, |old| unresolved(old));
        let mut found = unresolved(new);
        if found.len() > known.len() {
            found.retain(|finding| !known.iter().any(|old| old.message == finding.message));
            let sentence = |message: &str| format!("After this, in {}: {message}.", new.target.key());
            sentences.extend(after.masker().findings(found).iter().map(|finding| sentence(&finding.message)));
        }
    }
    sentences
}
