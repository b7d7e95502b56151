//! What can be said of a change to something that was not seen.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::{Comparison, TargetPair};
use crate::analysis::plan::{FieldChange, ImageChange, Pair, Unseen, UnseenChange, changed_fields, image_changes};
use crate::deploy::{ApplicationSpec, Applier};
use crate::manifest::{Object, ObjectId};
use crate::model::{Built, Snapshot};
use crate::source::{FileId, Span};
use crate::tools::{Gap, GapCause, Hides, Remote};
use crate::yaml::{FieldPath, Node};

fn hiding(built: &Built) -> impl Iterator<Item = &Gap> {
    built.gaps().filter(|gap| gap.hides != Hides::Values)
}

/// With as many gaps on both sides, what is in sight can be compared.
pub(super) fn hides_more(built: &Built, other: &Built) -> bool {
    hiding(built).count() > hiding(other).count()
}

/// Whether an object that only one side has may be in a gap of the other.
pub(super) fn may_hide(both: TargetPair<'_>, pair: &Pair<'_>) -> bool {
    let Some((old, new)) = both.old.zip(both.new) else { return false };
    let (lacking, having) = match pair {
        Pair::Kept { .. } | Pair::Added { predecessor: Some(_), .. } | Pair::Gone { successor: Some(_), .. } => {
            return false;
        }
        Pair::Added { .. } => (old, new),
        Pair::Gone { .. } => (new, old),
    };
    hides_more(lacking, having)
}

fn reasons<'a>(gaps: impl Iterator<Item = &'a Gap>) -> IndexSet<&'a String> {
    gaps.map(|gap| &gap.reason).collect()
}

fn between(old: &[&Gap], new: &[&Gap]) -> Option<Unseen> {
    let span = new.first().map(|gap| gap.span).or(old.first().map(|_| Span::NONE))?;
    let (before, now) = (reasons(old.iter().copied()), reasons(new.iter().copied()));
    let mut former: IndexSet<_> = before.difference(&now).copied().collect();
    let mut inputs = Vec::new();
    for gap in new.iter().filter(|gap| !before.contains(&gap.reason)) {
        let bumped =
            old.iter().filter(|was| former.contains(&was.reason)).find_map(|&was| Some((was, bump(was, gap)?)));
        if let Some((was, change)) = bumped {
            former.shift_remove(&was.reason);
            inputs.push(change);
        }
    }
    Some(Unseen {
        change: (before != now).then_some(UnseenChange::Inputs),
        reasons: now.into_iter().cloned().collect(),
        former_reasons: former.into_iter().cloned().collect(),
        span,
        identities: if new.is_empty() { old } else { new }.iter().map(|gap| (gap.span, gap.reason.clone())).collect(),
        inputs,
        ..Unseen::default()
    })
}

/// Another version of the same chart or repository.
fn bump(old: &Gap, new: &Gap) -> Option<FieldChange> {
    let (GapCause::NotFetched(was), GapCause::NotFetched(is)) = (&old.cause, &new.cause) else { return None };
    let (key, before, now) = match (was, is) {
        (
            Remote::Chart { repository: a, name: x, version: before, .. },
            Remote::Chart { repository: b, name: y, version: now, .. },
        ) if (a, x) == (b, y) => ("version", before, now),
        (Remote::Git { url: a, revision: before, .. }, Remote::Git { url: b, revision: now, .. }) if a == b => {
            ("revision", before, now)
        }
        _ => return None,
    };
    let [old_value, new_value] = [before, now].map(|version| version.as_deref().map(Node::string));
    (before != now).then(|| FieldChange {
        path: FieldPath::of_keys(&[key]),
        old: old_value,
        new: new_value,
        span: new.span,
    })
}

/// The values of each unrendered chart, on both sides.
fn values_of<'a>(old: &'a Built, new: &'a Built) -> impl Iterator<Item = [&'a Arc<Object>; 2]> {
    new.build.charts.unrendered_values.iter().filter_map(move |now| {
        let before = old.build.charts.unrendered_values.iter().find(|before| before.id() == now.id())?;
        (before.root() != now.root()).then_some([before, now])
    })
}

/// What the object that declares a target says of it.
fn declaration(built: &Built) -> Node {
    match (built.target.spec_as::<ApplicationSpec>(), built.target.applier()) {
        (Some(spec), _) => Node::map([("sources", Node::list(spec.application.sources.iter().map(|it| it.0.clone())))]),
        (_, Applier::Flux(spec) | Applier::Helm(Some(spec))) => spec,
        _ => Node::null(),
    }
}

impl<'a> Comparison<'a> {
    pub(super) fn unseen(&self, both: TargetPair<'a>, uncompared: Vec<ObjectId>) -> Option<Unseen> {
        let [old, new] =
            [both.old, both.new].map(|built| built.into_iter().flat_map(|it| it.gaps()).collect::<Vec<_>>());
        let mut unseen = Unseen { uncompared, ..between(&old, &new)? };
        match (both.old, both.new) {
            (None, Some(new)) if hiding(new).next().is_some() => unseen.change = Some(UnseenChange::NewTarget),
            (Some(old), None) if hiding(old).next().is_some() => {
                let any_object = Object::written(Node::empty_map());
                let stays = old.target.applier().handling(&any_object, &old.build.charts).orphaned;
                let stays = stays.or_else(|| self.why_it_lasts(old)).is_some();
                unseen.change = Some(if stays { UnseenChange::Orphaned } else { UnseenChange::Deleted });
            }
            _ => {}
        }
        let Some((old, new)) = both.old.zip(both.new).filter(|(old, new)| !Arc::ptr_eq(&old.build, &new.build)) else {
            return Some(unseen);
        };
        if hiding(old).chain(hiding(new)).next().is_none() {
            return Some(unseen);
        }
        let (before, now) = (declaration(old), declaration(new));
        // Any other declaration is an object, whose own change is in the plan.
        if new.target.spec_as::<ApplicationSpec>().is_some_and(|spec| spec.is_generated) {
            unseen.inputs.extend(changed_fields(
                &before,
                &now,
                &Object::generated(now.clone(), new.target.declared_at),
            ));
        }
        unseen.files = self.changed_inputs(old, new);
        for [before, now] in values_of(old, new) {
            unseen.inputs.extend(changed_fields(before.root(), now.root(), now));
        }
        if !unseen.inputs.is_empty() || !unseen.files.is_empty() {
            unseen.change = Some(UnseenChange::Inputs);
        } else if before != now {
            unseen.change = unseen.change.or(Some(UnseenChange::Declaration));
        }
        Some(unseen)
    }

    /// The changed files that a target reads, but for those whose effect on a known object is in the plan.
    fn changed_inputs(&self, old: &Built, new: &Built) -> Vec<String> {
        let own_path = |file: FileId| self.path_in(self.new, file);
        let of_old = old.build.objects.iter().map(|object| own_path(object.file()));
        let shown: FxHashSet<_> =
            of_old.chain(new.build.objects.iter().map(|it| it.file().path().to_owned())).collect();
        let read = old.stage.files_read().map(own_path).chain(new.stage.files_read().map(|it| it.path().to_owned()));
        let differs = |path: &PathBuf| {
            let former = self.path_in(self.old, FileId::of(path));
            !self.new.files.is_provided(path) && self.old.files.bytes(&former) != self.new.files.bytes(path)
        };
        let unshown: BTreeSet<_> = read.filter(|path| !shown.contains(path)).collect();
        unshown.into_iter().filter(differs).map(|path| self.new.label(&path)).collect()
    }

    pub(super) fn images_in_values(&self, both: TargetPair<'a>) -> Vec<ImageChange> {
        let Some((old, new)) = both.old.zip(both.new) else { return Vec::new() };
        values_of(old, new).flat_map(|[before, now]| image_changes(Some(before), Some(now), new.discovery())).collect()
    }

    pub(super) fn unseen_in_workspace(&self) -> Option<Unseen> {
        let of = |side: &'a Snapshot| {
            side.gaps().filter(|(target, _)| target.is_none()).map(|(_, gap)| gap).collect::<Vec<_>>()
        };
        between(&of(self.old), &of(self.new))
    }
}
