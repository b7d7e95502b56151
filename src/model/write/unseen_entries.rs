//! The `images` entries that run over a chart which is not rendered.
//!
//! No object shows what they match, so no build can prove them. Each is rewritten as the image that it gives. One that
//! names an image which moves gets a copy for the new name, and stays for the defaults of the chart. Entries that depend
//! on each other, and patterns, cannot be followed so; they and their images are left.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use super::attempt::has_gap_below;
use super::goals::{Goal, Goals, Wanted, field_change, object_at};
use super::obstacle::Obstacle;
use super::scope::{Role, WriteScope, has_unseen_objects, is_broken};
use crate::deploy::{ApplicationSpec, Applier, Edit, FieldPlace, Locator, Operation, halves};
use crate::manifest::ImageRef;
use crate::model::Built;
use crate::model::chart_entries::{is_pattern, matches, post_renderers};
use crate::rewrite::ImageRules;
use crate::source::Span;
use crate::tools::kustomize::is_kustomization_file;
use crate::yaml::{FieldPath, Node};

/// The new name of each image that moves, by its old name in full.
type NewNames = FxHashMap<String, SmolStr>;

/// The `images` of a kustomization.
struct EntryList {
    place: FieldPlace,
    /// With their positions. An entry that matches an image in sight is edited for that image's sake.
    unmatched: Vec<(usize, Node)>,
}

/// Whether the target is a release that is not rendered, with a post-renderer's entry that the rules bear on.
pub(super) fn has_entry_to_rewrite(release: &Built, rules: &ImageRules) -> bool {
    let Applier::Helm(Some(spec)) = release.target.applier() else { return false };
    let is_affected = |entry: &Node| {
        rewritten(entry, rules).is_some() || entry.text_of("name").is_some_and(|name| rules.apply(name) != name)
    };
    has_unseen_objects(release) && post_renderers(&spec).any(|(_, entries)| entries.iter().any(is_affected))
}

pub(super) fn entries_of_application(built: &Built) -> impl Iterator<Item = &Node> {
    let sources = built.target.spec_as::<ApplicationSpec>().into_iter().flat_map(|spec| &spec.application.sources);
    sources.filter_map(|source| source.0.dig(&["kustomize", "images"])).flat_map(Node::items)
}

impl Goals {
    /// To be called once the goals for the images in sight are there.
    pub(super) fn add_unseen_entries(&mut self, scope: &WriteScope<'_>, rules: &ImageRules) {
        let locator = Locator::new(&*scope.snapshot.files);
        let mut new_names = vec![NewNames::default(); scope.roles.len()];
        for goal in &self.goals {
            if let Some((old, new)) = moved_name(goal) {
                new_names[goal.target].insert(old, new.into());
            }
        }
        let mut lists = FxHashMap::default();
        let mut held_files = FxHashMap::default();
        for target in (0..scope.roles.len()).filter(|&it| has_unrendered_inflation(scope.built(it))) {
            let (built, own) = (scope.built(target), unseen_lists(scope, target, &locator));
            let entries: Vec<_> = own.iter().flat_map(|list| &list.unmatched).map(|(_, entry)| entry).collect();
            if scope.roles[target] != Role::Chosen || are_entangled(&entries, &new_names[target], rules) {
                held_files.extend(own.iter().map(|list| (list.place.file, Obstacle::Unseen(built.target.key()))));
            }
            lists.insert(target, own);
        }
        for target in (0..scope.roles.len()).filter(|&it| matches!(scope.roles[it], Role::Chosen | Role::Descendant)) {
            let built = scope.built(target);
            if is_broken(built) || !has_unseen_objects(built) {
                continue;
            }
            self.keep_names_of_entries(scope, target);
            if let Some((parent, position)) = release_of(scope, target) {
                self.add_post_renderers(scope, target, (parent, position), rules);
            } else if let Some(lists) = lists.get(&target).filter(|_| scope.roles[target] == Role::Chosen) {
                for list in lists {
                    self.add_kustomization(
                        scope,
                        target,
                        list,
                        &new_names[target],
                        rules,
                        held_files.get(&list.place.file),
                    );
                }
                self.hold_back_for_application(built, target);
            }
        }
        self.hold_back_shared_lines();
    }

    /// An image that is left for one target must not move for another that reads the same line.
    fn hold_back_shared_lines(&mut self) {
        let lines = |goal: &Goal| match &goal.wanted {
            Wanted::Fields { changes, .. } if moved_name(goal).is_some() => changes
                .iter()
                .filter_map(|change| Some(change.old.as_ref()?.span))
                .filter(|span| !span.is_none())
                .collect(),
            _ => Vec::new(),
        };
        let mut held = FxHashMap::default();
        for goal in self.goals.iter().filter(|goal| matches!(goal.obstacle, Some(Obstacle::Unseen(_)))) {
            held.extend(lines(goal).into_iter().map(|span| (span, goal.obstacle.clone())));
        }
        for goal in self.goals.iter_mut().filter(|goal| goal.obstacle.is_none()) {
            goal.obstacle = lines(goal).iter().find_map(|span| held.get(span)?.clone());
        }
    }

    fn add_post_renderers(
        &mut self,
        scope: &WriteScope<'_>,
        release_target: usize,
        (target, position): (usize, usize),
        rules: &ImageRules,
    ) {
        let release = &scope.built(target).build.objects[position];
        let lists: Vec<_> = release.root().get("spec").into_iter().flat_map(post_renderers).collect();
        if lists.is_empty() {
            return;
        }
        let is_in_values = |goal: &Goal| {
            goal.target == release_target
                || goal.target == target && matches!(goal.wanted, Wanted::Fields { object, .. } if object == position)
        };
        let moved = self.goals.iter().filter(|goal| is_in_values(goal)).filter_map(moved_name);
        let new_names: NewNames = moved.map(|(old, new)| (old, new.into())).collect();
        let all: Vec<_> = lists.iter().flat_map(|(_, entries)| *entries).collect();
        let obstacle =
            are_entangled(&all, &new_names, rules).then(|| Obstacle::Unseen(scope.built(release_target).target.key()));
        if let Some(obstacle) = &obstacle {
            self.hold_back(is_in_values, &all, obstacle);
        }
        let mut changes = Vec::new();
        for (list, entries) in lists {
            let mut length = entries.len();
            for (at, entry) in entries.iter().enumerate() {
                let [in_place, copy] = follow(entry, &new_names, rules);
                changes.extend(in_place.map(|new| field_change(release, list.child(at), new)));
                if let Some(copy) = copy.filter(|copy| !entries.contains(copy)) {
                    changes.push(field_change(release, list.child(length), copy));
                    length += 1;
                }
            }
        }
        if !changes.is_empty() {
            self.require(target, Wanted::Fields { object: position, changes, image: None }, obstacle);
        }
    }

    fn add_kustomization(
        &mut self,
        scope: &WriteScope<'_>,
        target: usize,
        list: &EntryList,
        new_names: &NewNames,
        rules: &ImageRules,
        obstacle: Option<&Obstacle>,
    ) {
        if let Some(obstacle) = obstacle {
            let first_stand_in = scope.built(target).build.objects.len();
            let is_in_values = |goal: &Goal| {
                goal.target == target
                    && matches!(goal.wanted, Wanted::Fields { object, .. } if object >= first_stand_in)
            };
            self.hold_back(is_in_values, &Vec::from_iter(list.unmatched.iter().map(|(_, entry)| entry)), obstacle);
        }
        let mut edits = Vec::new();
        for (at, entry) in &list.unmatched {
            let [in_place, copy] = follow(entry, new_names, rules);
            let place = FieldPlace { path: list.place.path.child(*at), ..list.place };
            edits.extend(in_place.map(|new| Edit::new(Span::NONE, Operation::Set(place, Some(new)))));
            let copy = copy.filter(|copy| !list.unmatched.iter().any(|(_, other)| other == copy));
            edits.extend(copy.map(|copy| Edit::new(Span::NONE, Operation::Append(list.place.clone(), copy))));
        }
        if !edits.is_empty() {
            self.require(target, Wanted::Entries { file: list.place.file, edits }, obstacle.cloned());
        }
    }

    /// Leaves the names of the images in values that one of `entries` matches.
    fn hold_back(&mut self, is_in_values: impl Fn(&Goal) -> bool, entries: &[&Node], obstacle: &Obstacle) {
        let is_matched = |(old, _): (String, &str)| entries.iter().any(|entry| matches(entry, &old));
        for goal in self.goals.iter_mut().filter(|goal| is_in_values(goal) && moved_name(goal).is_some_and(is_matched))
        {
            goal.obstacle = Some(obstacle.clone());
        }
    }

    /// The name in an Application's `NAME:TAG` is also what it matches, so under a new one it would match nothing.
    fn keep_names_of_entries(&mut self, scope: &WriteScope<'_>, target: usize) {
        let Some(parent) = scope.parents[target] else { return };
        let is_entry = |path: &FieldPath| {
            path.steps().iter().rev().filter_map(|step| step.as_key()).take(2).eq(["images", "kustomize"])
        };
        for goal in self.goals.iter_mut().filter(|goal| goal.target == parent && moved_name(goal).is_some()) {
            if let Wanted::Fields { object, changes, .. } = &goal.wanted
                && changes.iter().any(|change| is_entry(&change.path))
                && scope.declared_by(parent, object_at(scope.built(parent), *object)).contains(&target)
            {
                goal.obstacle = Some(Obstacle::Unseen(scope.built(target).target.key()));
            }
        }
    }

    /// Argo CD sorts its entries, so a copy could run in another order. The image is left, and the user is told.
    fn hold_back_for_application(&mut self, built: &Built, target: usize) {
        let names = entries_of_application(built).filter_map(|entry| entry.text()?.split('=').next());
        let named: FxHashSet<_> = names.map(|name| ImageRef::split(name).full_name()).collect();
        for goal in self.goals.iter_mut().filter(|goal| goal.target == target) {
            if let Wanted::Fields { object, image: Some(image), .. } = &goal.wanted
                && *object >= built.build.objects.len()
                && named.contains(&ImageRef::split(&image.old).full_name())
            {
                goal.obstacle = Some(Obstacle::Unseen(built.target.key()));
            }
        }
    }
}

fn has_unrendered_inflation(built: &Built) -> bool {
    let charts = &built.build.charts;
    built.build.went_through_kustomize() && has_unseen_objects(built) && charts.releases.len() > charts.rendered.len()
}

/// The `images` of the target's kustomizations that run over a gap.
fn unseen_lists(scope: &WriteScope<'_>, target: usize, locator: &Locator<'_>) -> Vec<EntryList> {
    let built = scope.built(target);
    let matched: FxHashSet<_> = built.build.matched_image_entries().collect();
    let mut files: Vec<_> = built.stage.files_read().filter(|file| is_kustomization_file(file.path())).collect();
    files.sort_by_key(|file| file.path());
    let list = |file| {
        let place = FieldPlace { file, document: 0, path: FieldPath::of_keys(&["images"]) };
        let mut unmatched: Vec<_> = locator.node(&place)?.items().iter().cloned().enumerate().collect();
        unmatched.retain(|(_, entry)| entry.get("name").is_some_and(|name| !matched.contains(&name.span)));
        (!unmatched.is_empty() && has_gap_below(scope.snapshot, file, locator))
            .then_some(EntryList { place, unmatched })
    };
    files.into_iter().filter_map(list).collect()
}

/// Whether an entry that must change hands its image on to another, or a pattern matches an image that moves.
fn are_entangled(entries: &[&Node], new_names: &NewNames, rules: &ImageRules) -> bool {
    let is_affected = |entry: &Node| follow(entry, new_names, rules) != [None, None];
    let feeds = |giver: &Node, taker: &Node| given_name(giver).is_some_and(|name| matches(taker, name));
    let is_linked = |at: usize| {
        let mut others = entries.iter().enumerate().filter(|&(other, _)| other != at);
        others.any(|(_, other)| feeds(entries[at], other) || feeds(other, entries[at]))
    };
    let mut patterns = entries.iter().filter(|entry| entry.text_of("name").is_some_and(is_pattern));
    (0..entries.len()).any(|at| is_affected(entries[at]) && is_linked(at))
        || patterns.any(|entry| new_names.keys().any(|old| matches(entry, old)))
}

fn given_name(entry: &Node) -> Option<&str> {
    entry.text_of("newName").or_else(|| Some(halves(entry.text_of("name")?).0))
}

/// The old name in full, and the new one.
fn moved_name(goal: &Goal) -> Option<(String, &str)> {
    let Wanted::Fields { image: Some(image), .. } = &goal.wanted else { return None };
    let (old, new) = (ImageRef::split(&image.old), halves(&image.new).0);
    (old.name != new).then(|| (old.full_name(), new))
}

/// The target that deploys the HelmRelease of `target`, and its position there.
fn release_of(scope: &WriteScope<'_>, target: usize) -> Option<(usize, usize)> {
    let parent =
        scope.parents[target].filter(|&parent| matches!(scope.roles[parent], Role::Chosen | Role::Ancestor))?;
    let mut objects = scope.built(parent).build.objects.iter();
    let position = objects.position(|it| it.kind() == "HelmRelease" && scope.declared_by(parent, it).contains(&target));
    Some((parent, position?))
}

/// What the entry becomes, and its copy for the new name of what it matches.
fn follow(entry: &Node, new_names: &NewNames, rules: &ImageRules) -> [Option<Node>; 2] {
    let Some(name) = entry.text_of("name").map(ImageRef::split) else { return [None, None] };
    let in_place = rewritten(entry, rules);
    let copy = new_names.get(&name.full_name()).and_then(|new_name| {
        let mut copy = in_place.clone().unwrap_or_else(|| entry.clone());
        *copy.get_mut("name")? = Node::string(ImageRef { name: new_name, ..name }.to_smolstr());
        if copy.text_of("newName") == Some(new_name.as_str()) {
            copy.as_map_mut()?.remove("newName");
        }
        Some(copy).filter(|copy| copy.entries().len() > 1)
    });
    [in_place, copy]
}

/// The entry, if it must change to give what the rules make of its image.
fn rewritten(entry: &Node, rules: &ImageRules) -> Option<Node> {
    let name = given_name(entry)?;
    // A pattern or a variable names no one image, and a suffix would be added again by the copy.
    if is_pattern(name) || name.contains('$') || entry.get("tagSuffix").is_some() {
        return None;
    }
    let old = ImageRef { name, tag: entry.text_of("newTag"), digest: entry.text_of("digest") };
    let new = rules.apply(&old.to_smolstr());
    let (new, mut changed) = (ImageRef::split(&new), entry.clone());
    let fields = changed.as_map_mut()?;
    if new.name != old.name {
        fields.insert("newName", Node::string(new.name));
    }
    if (new.tag, new.digest) != (old.tag, old.digest) {
        for (key, text) in [("newTag", new.tag), ("digest", new.digest)] {
            match text {
                Some(text) => fields.insert(key, Node::string(text)),
                None => fields.remove(key),
            };
        }
    }
    (changed != *entry).then_some(changed)
}
