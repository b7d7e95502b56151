//! Compares every target, built from the edited texts, with what it was and what the goals ask of it.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::goals::{Goal, Wanted, object_at, objects_of};
use super::scope::{Role, WriteScope, is_visible};
use crate::deploy::{Edit, FieldChange, Locator, Operation, TargetKind, gives};
use crate::manifest::{ImageRef, Object, ObjectId};
use crate::model::{Built, Snapshot};
use crate::source::{Finding, Span};
use crate::yaml::{Difference, FieldPath, Node, Step, differences};

#[derive(Default)]
pub(super) struct Verdict {
    pub unreached: Vec<usize>,
    pub side_effects: Vec<SideEffect>,
}

/// A change that no goal asks for.
pub(super) struct SideEffect {
    pub target: usize,
    /// The places that gave the field its value.
    pub sources: Vec<Span>,
    /// Only for finding the cause. It may be a Secret's.
    pub old_text: SmolStr,
    /// As the end of a sentence.
    pub what: String,
}

pub(super) struct Proof<'a> {
    scope: &'a WriteScope<'a>,
    goals: &'a [Goal],
    by_target: Vec<Vec<usize>>,
    /// The targets that are meant to change in ways that no goal spells out.
    is_exempt: Vec<bool>,
}

/// One target before and after.
struct Comparison<'a, 'l> {
    proof: &'a Proof<'a>,
    target: usize,
    is_tried: &'a [bool],
    settings: &'a [&'a Edit],
    locator: &'a Locator<'l>,
    /// The old and new names of generated objects, whose hashes follow their content.
    rehashed: FxHashMap<&'a str, &'a str>,
    /// Whether values are edited, from which a chart may also make labels, checksums and names.
    has_new_values: bool,
}

impl<'a> Proof<'a> {
    pub fn new(scope: &'a WriteScope<'a>, goals: &'a [Goal]) -> Self {
        let mut by_target = vec![Vec::new(); scope.roles.len()];
        let mut is_exempt = vec![false; scope.roles.len()];
        for (number, goal) in goals.iter().enumerate() {
            by_target[goal.target].push(number);
            if let Wanted::Fields { object, image: Some(_), .. } = goal.wanted {
                for child in scope.declared_by(goal.target, object_at(scope.built(goal.target), object)) {
                    is_exempt[child] = true;
                }
            }
        }
        for target in 0..scope.roles.len() {
            let follows_parent = scope.built(target).target.kind == TargetKind::Helm
                || scope.parents[target].is_some_and(|parent| is_exempt[parent]);
            is_exempt[target] = scope.roles[target] == Role::Descendant && (is_exempt[target] || follows_parent);
        }
        Self { scope, goals, by_target, is_exempt }
    }

    /// For charts that move to another registry, from which they are not fetched yet.
    pub fn without_remote_charts(mut self) -> Self {
        for (target, is_exempt) in self.is_exempt.iter_mut().enumerate() {
            let built = self.scope.built(target);
            let is_release = built.target.kind == TargetKind::Helm || !built.build.charts.rendered.is_empty();
            *is_exempt |= is_release && self.by_target[target].is_empty() && self.scope.roles[target] != Role::Other;
        }
        self
    }

    /// `settings` are the edits to variables and to charts' values.
    pub fn judge(&self, after: &Snapshot, is_tried: &[bool], settings: &[&Edit], locator: &Locator<'a>) -> Verdict {
        let mut verdict = Verdict::default();
        let mut now: FxHashMap<_, _> = after.all.iter().map(|built| (built.target.key(), built)).collect();
        for (target, old) in self.scope.snapshot.all.iter().enumerate() {
            let new = now.remove(&old.target.key());
            let mut whole = |what: String, sources| {
                let what = format!("{} {what}", old.target.key());
                verdict.side_effects.push(SideEffect { target, sources, old_text: SmolStr::default(), what });
            };
            let Some(new) = new else {
                whole("would be gone".into(), Vec::new());
                continue;
            };
            if let Some(error) = errors(new).nth(errors(old).count()) {
                whole(format!("would not build ({})", after.masker().finding(error).message), vec![error.span]);
            } else if new.build.gaps.len() > old.build.gaps.len() && !self.is_exempt[target] {
                whole("could no longer be built in full".into(), Vec::new());
            } else if Arc::ptr_eq(&old.build, &new.build) {
                verdict.unreached.extend(&self.by_target[target]);
            } else if !self.is_exempt[target] {
                let has_new_values = self.by_target[target]
                    .iter()
                    .any(|&goal| matches!(self.goals[goal].wanted, Wanted::Fields { image: Some(_), .. }));
                let rehashed = FxHashMap::default();
                Comparison { proof: self, target, is_tried, settings, locator, rehashed, has_new_values }.run(
                    old,
                    new,
                    &mut verdict,
                );
            }
        }
        if let Some(key) = now.into_keys().min() {
            let (sources, old_text) = Default::default();
            verdict.side_effects.push(SideEffect { target: 0, sources, old_text, what: format!("{key} would be new") });
        }
        verdict
    }
}

fn errors(built: &Built) -> impl Iterator<Item = &Finding> {
    built.build.findings.iter().filter(|finding| finding.is_error())
}

impl<'a> Comparison<'a, '_> {
    fn run(mut self, old: &'a Built, new: &'a Built, verdict: &mut Verdict) {
        let mut by_object = FxHashMap::<_, Vec<_>>::default();
        for &goal in &self.proof.by_target[self.target] {
            match &self.proof.goals[goal].wanted {
                Wanted::Fields { object, changes, .. } => {
                    by_object.entry(*object).or_default().push((goal, &changes[..]))
                }
                Wanted::Entries { .. } => verdict.unreached.extend(Some(goal).filter(|&goal| !self.is_tried[goal])),
                Wanted::Objects { preview, .. } if gives(&new.build, &preview.build.objects) => return,
                Wanted::Objects { .. } => {
                    verdict.unreached.push(goal);
                    if self.is_tried[goal] {
                        return;
                    }
                }
            }
        }
        let mut unpaired = FxHashMap::<_, VecDeque<_>>::default();
        for object in objects_of(new) {
            unpaired.entry(lasting_id(object)).or_default().push_back(object);
        }
        let pair =
            |object: &'a Arc<Object>| (object, unpaired.get_mut(&lasting_id(object)).and_then(VecDeque::pop_front));
        let pairs: Vec<_> = objects_of(old).map(pair).collect();
        let names = pairs.iter().filter_map(|&(old, new)| Some((old.name(), new?.name())));
        self.rehashed = names.filter(|(old, new)| old != new).collect();
        for (position, (object, counterpart)) in pairs.into_iter().enumerate() {
            let goals = by_object.get(&position).map_or(&[][..], Vec::as_slice);
            match counterpart {
                Some(counterpart) => self.compare(old, object, counterpart, goals, verdict),
                None if self.follows_values(old, object) => {}
                None => verdict.side_effects.push(self.effect(object, &FieldPath::ROOT, None, "would be gone")),
            }
        }
        if let Some(added) = unpaired.values().flatten().find(|object| !self.follows_values(new, object)) {
            verdict.side_effects.push(self.effect(added, &FieldPath::ROOT, None, "would be new"));
        }
    }

    fn follows_values(&self, built: &Built, object: &Object) -> bool {
        self.has_new_values && built.build.charts.holding(object.span()).is_some()
    }

    fn compare(
        &self,
        built: &Built,
        old: &Object,
        new: &Object,
        goals: &[(usize, &[FieldChange])],
        verdict: &mut Verdict,
    ) {
        let follows_values = self.follows_values(built, old);
        let (mut made, mut has_failed_attempt) = (Vec::new(), false);
        for &(goal, changes) in goals {
            if changes.iter().all(|change| is_made(change, new, follows_values)) {
                made.extend(changes);
            } else {
                verdict.unreached.push(goal);
                has_failed_attempt |= self.is_tried[goal];
            }
        }
        // Its next attempt is judged afresh.
        if has_failed_attempt {
            return;
        }
        // From the end of a text to its start, so that no change moves a part that is still to come.
        made.sort_by_key(|change| change.part.as_ref().map(|part| std::cmp::Reverse(part.start)));
        let mut expected = old.root().clone();
        for change in &made {
            if let Some(value) = change.applied_to(expected.at(&change.path)) {
                put(&mut expected, &change.path, value);
            }
        }
        let mut unasked = differences(&expected, new.root());
        if !unasked.is_empty() && self.declares_what_is_compared(old) {
            unasked.retain(|field| is_borrowed_value(old, &field.path));
        }
        if unasked.is_empty() {
            return;
        }
        if follows_values {
            let sites = built.discovery().scan(old);
            let is_image = |path: &FieldPath| sites.images().any(|site| site.allowed && site.path == *path);
            unasked.retain(|field| is_image(&field.path) && !made.iter().any(|change| change.path == field.path));
        }
        unasked.retain(|field| !self.is_new_hash(field) && !self.is_edited_setting(old, field));
        let effect =
            |field: &Difference<'_>| self.effect(old, &field.path, old.root().at(&field.path), "would change too");
        verdict.side_effects.extend(unasked.iter().map(effect));
    }

    /// A declaration may change for the sake of its targets, where the effect shows.
    fn declares_what_is_compared(&self, object: &Object) -> bool {
        let scope = self.proof.scope;
        let children = scope.declared_by(self.target, object);
        children.iter().any(|&child| matches!(scope.roles[child], Role::Chosen | Role::Ancestor))
            && children.iter().all(|&child| is_visible(scope.built(child)))
    }

    fn is_new_hash(&self, field: &Difference<'_>) -> bool {
        let names = field.old.and_then(Node::text).zip(field.new.and_then(Node::text));
        names.is_some_and(|(old, new)| self.rehashed.get(old).is_some_and(|known| *known == new))
    }

    /// Whether the field is where a ConfigMap or a Secret holds a variable or values that are edited.
    fn is_edited_setting(&self, object: &Object, field: &Difference<'_>) -> bool {
        let is_holder = object.is("", "ConfigMap") || object.is("", "Secret");
        let is_in_scope = matches!(self.proof.scope.roles[self.target], Role::Chosen | Role::Ancestor);
        let span = object.root().at(&field.path).map(|node| node.span).filter(|_| is_holder && is_in_scope);
        let Some((source, range)) = span.and_then(|span| self.locator.text_behind(span)) else { return false };
        self.settings.iter().any(|edit| match &edit.operation {
            Operation::Replace(at, _) => {
                at.file == source.id && at.range().start <= range.end && range.start <= at.range().end
            }
            _ => edit.file() == source.id && range.len() == source.text.len() || Some(edit.source) == span,
        })
    }

    fn effect(&self, object: &Object, path: &FieldPath, old: Option<&Node>, verb: &str) -> SideEffect {
        let changes = object.changes_at(path).filter(|_| !path.is_root());
        let earlier =
            changes.flat_map(|change| [change.cause.span, change.old.as_ref().map_or(Span::NONE, |old| old.span)]);
        let field = if path.is_root() { String::new() } else { format!("`{path}` of ") };
        let key = self.proof.scope.built(self.target).target.key();
        SideEffect {
            target: self.target,
            sources: earlier.chain([old.map_or(object.span(), |old| old.span)]).collect(),
            old_text: old.and_then(Node::text).unwrap_or_default().into(),
            what: format!("{field}{} {} in {key} {verb}", object.kind(), object.display_name()),
        }
    }
}

/// Whether a chart's value comes from a variable or an anchor, and so changes by accident when an image shares that.
/// Only a chart's images are compared, so such a change would not show there.
fn is_borrowed_value(declaration: &Object, path: &FieldPath) -> bool {
    let is_value =
        path.steps().iter().any(|step| matches!(step.as_key(), Some("values" | "valuesObject" | "parameters")));
    let has_variable =
        declaration.changes_at(path).any(|change| change.old_text().is_some_and(|old| old.contains("${")));
    is_value && (has_variable || declaration.root().at(path).is_some_and(|node| node.is_alias))
}

/// The id without the hash that kustomize gives to what it generates.
fn lasting_id(object: &Object) -> ObjectId {
    const HASH_WITH_DASH: usize = 11;
    let adds_hash = |name: &&str| object.name().strip_prefix(name).is_some_and(|rest| rest.len() == HASH_WITH_DASH);
    let former = object.metadata_changes("name").last().and_then(|change| change.old_text());
    let name = former.filter(|_| object.as_written().is_none()).filter(adds_hash).unwrap_or(object.name());
    ObjectId { name: name.into(), ..object.id() }
}

/// For a part of a text this is only a sign, and the comparison of the whole text decides.
fn is_made(change: &FieldChange, object: &Object, is_printed: bool) -> bool {
    let Some(now) = object.root().at(&change.path) else { return false };
    match (now.text().zip(change.new.text()), &change.part) {
        (Some((text, new)), Some(_)) => Some(now) != change.old.as_ref() && text.contains(new),
        (Some((text, new)), None) if is_printed && change.is_image => is_same_image(text, new),
        _ => *now == change.new,
    }
}

/// A chart may spell out Docker Hub, and keep its tag before a digest, where a node ignores it.
fn is_same_image(printed: &str, wanted: &str) -> bool {
    let (printed, wanted) = (ImageRef::split(printed), ImageRef::split(wanted));
    (printed.full_name(), printed.digest) == (wanted.full_name(), wanted.digest)
        && (printed.tag == wanted.tag || wanted.tag.is_none() && wanted.digest.is_some())
}

fn put(root: &mut Node, path: &FieldPath, value: Node) {
    if root.at(path).is_none() && matches!(path.steps().last(), Some(Step::Index(_))) {
        let list = path.parent().and_then(|list| root.at_mut(&list)?.as_list_mut());
        if let Some(list) = list {
            list.push(value);
        }
    } else if let Some(slot) = root.make(path) {
        *slot = value;
    }
}
