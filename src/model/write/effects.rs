//! What a write does to the cluster, once it is deployed.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::plan::{Action, PodEffect, plan};
use crate::manifest::Object;
use crate::model::{Built, Snapshot};
use crate::source::{Code, count, map_in_turn};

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
    /// `Deployment web`, or for a miss what is missed.
    pub subject: String,
    /// The target, or for a miss its line.
    pub place: String,
}

/// Ordered from the most to the least alarming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum EffectKind {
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
        let rebuilt: Vec<_> = pairs.filter(|(old, new)| !Arc::ptr_eq(&old.build, &new.build)).collect();
        let changed: Vec<_> = map_in_turn(&rebuilt, |(old, new)| of_target(old, new)).into_iter().flatten().collect();
        let changed_targets = changed.len();
        let mut objects: Vec<_> = changed.into_iter().flatten().chain(missed).collect();
        objects.sort_by_key(|effect| effect.kind);
        Self { changed_targets, all_targets: after.all.len(), objects }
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

/// None if the target is as it was.
fn of_target(old: &Built, new: &Built) -> Option<Vec<Effect>> {
    let (old_objects, new_objects) = (differing(&old.build.objects, new), differing(&new.build.objects, old));
    if old_objects.is_empty() && new_objects.is_empty() {
        let values = |built: &Built| -> Vec<_> {
            built.build.charts.unrendered_values.iter().map(|values| values.root().clone()).collect()
        };
        return (values(old) != values(new)).then(Vec::new);
    }
    let applier = new.target.applier();
    let handling = |object: &Object| applier.handling(object, &new.build.charts);
    let was_refused: FxHashSet<_> = plan(&[], &old_objects, handling, &old.discovery().schemas)
        .into_iter()
        .filter(|planned| planned.action == Action::Invalid)
        .map(|planned| planned.id)
        .collect();
    let effects =
        plan(&old_objects, &new_objects, handling, &new.discovery().schemas).into_iter().filter_map(|planned| {
            let kind = match (planned.action, planned.pods) {
                (Action::Invalid, _) if !was_refused.contains(&planned.id) => EffectKind::Refused,
                (Action::Replace, _) => EffectKind::Replaced,
                (Action::Delete, _) => EffectKind::Deleted,
                (_, None | Some(PodEffect::NewPodsOnly)) => return None,
                (_, Some(_)) => EffectKind::Rolls,
            };
            let subject = format!("{} {}", planned.id.kind, planned.id.name);
            Some(Effect { kind, subject, place: new.target.key().to_string() })
        });
    Some(effects.collect())
}

fn differing(objects: &[Arc<Object>], other: &Built) -> Vec<Arc<Object>> {
    let mut others = FxHashMap::<_, Vec<_>>::default();
    for object in &other.build.objects {
        others.entry(object.id()).or_default().push(object.root());
    }
    let is_kept = |object: &Object| others.get(&object.id()).is_some_and(|roots| roots.contains(&object.root()));
    objects.iter().filter(|object| !is_kept(object)).cloned().collect()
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
