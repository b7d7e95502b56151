//! The `images` entries that run over a chart which is not rendered.
//!
//! No object shows what they match, so no build can prove them. Each is rewritten as the image that it gives. One that
//! names an image which moves gets a copy for the new name, and stays for the defaults of the chart.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, ToSmolStr};

use super::attempt::has_gap_below;
use super::goals::{Goal, Goals, Wanted, field_change, object_at};
use super::obstacle::Obstacle;
use super::scope::{Role, WriteScope, has_unseen_objects, is_broken};
use crate::deploy::{ApplicationSpec, Applier, Edit, FieldPlace, Locator, Operation, halves};
use crate::manifest::ImageRef;
use crate::model::Built;
use crate::rewrite::ImageRules;
use crate::source::Span;
use crate::tools::kustomize::is_kustomization_file;
use crate::yaml::{FieldPath, Node};

/// The new name of each image that moves, by its old name in full.
type NewNames = FxHashMap<String, SmolStr>;

/// Whether the target is a release that is not rendered, with a post-renderer's entry that the rules bear on.
pub(super) fn has_entry_to_rewrite(release: &Built, rules: &ImageRules) -> bool {
    let Applier::Helm(Some(spec)) = release.target.applier() else { return false };
    let is_affected = |entry: &Node| {
        rewritten(entry, rules).is_some() || entry.text_of("name").is_some_and(|name| rules.apply(name) != name)
    };
    has_unseen_objects(release) && post_renderers(&spec).any(|(_, entries)| entries.iter().any(is_affected))
}

/// Such a field is a rule, though it looks like an image.
pub(super) fn is_of_post_renderer_entry(path: &FieldPath) -> bool {
    path.steps().iter().filter_map(|step| step.as_key()).take(4).eq(["spec", "postRenderers", "kustomize", "images"])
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
        for target in (0..scope.roles.len()).filter(|&it| matches!(scope.roles[it], Role::Chosen | Role::Descendant)) {
            let built = scope.built(target);
            if is_broken(built) || !has_unseen_objects(built) {
                continue;
            }
            self.keep_names_of_entries(scope, target);
            if let Some((parent, position)) = release_of(scope, target) {
                let names = new_names[parent].iter().chain(&new_names[target]);
                let names = names.map(|(old, new)| (old.clone(), new.clone())).collect();
                self.add_post_renderers(scope, (parent, position), names, rules);
            } else if scope.roles[target] == Role::Chosen
                && built.build.charts.releases.len() > built.build.charts.rendered.len()
            {
                self.add_kustomizations(scope, target, &new_names[target], rules, &locator);
                self.hold_back_for_application(built, target);
            }
        }
    }

    fn add_post_renderers(
        &mut self,
        scope: &WriteScope<'_>,
        (target, position): (usize, usize),
        mut new_names: NewNames,
        rules: &ImageRules,
    ) {
        let release = &scope.built(target).build.objects[position];
        let mut changes = Vec::new();
        for (list, entries) in release.root().get("spec").into_iter().flat_map(post_renderers) {
            let mut length = entries.len();
            for (at, entry) in entries.iter().enumerate() {
                let [in_place, copy] = follow(entry, &mut new_names, rules);
                changes.extend(in_place.map(|new| field_change(release, list.child(at), new)));
                if let Some(copy) = copy.filter(|copy| !entries.contains(copy)) {
                    changes.push(field_change(release, list.child(length), copy));
                    length += 1;
                }
            }
        }
        if !changes.is_empty() {
            self.require(target, Wanted::Fields { object: position, changes, image: None }, None);
        }
    }

    /// An entry that matches an image in sight is edited for that image's sake.
    fn add_kustomizations(
        &mut self,
        scope: &WriteScope<'_>,
        target: usize,
        new_names: &NewNames,
        rules: &ImageRules,
        locator: &Locator<'_>,
    ) {
        let built = scope.built(target);
        let matched: FxHashSet<_> = built.build.matched_image_entries().collect();
        let mut files: Vec<_> = built.stage.files_read().filter(|file| is_kustomization_file(file.path())).collect();
        files.sort_by_key(|file| file.path());
        for file in files {
            let list = FieldPlace { file, document: 0, path: FieldPath::of_keys(&["images"]) };
            let Some(entries) = locator.node(&list) else { continue };
            let (mut names, mut edits) = (new_names.clone(), Vec::new());
            for (at, entry) in entries.items().iter().enumerate() {
                if entry.get("name").is_none_or(|name| matched.contains(&name.span)) {
                    continue;
                }
                let [in_place, copy] = follow(entry, &mut names, rules);
                let place = FieldPlace { path: list.path.child(at), ..list };
                edits.extend(in_place.map(|new| Edit::new(Span::NONE, Operation::Set(place, Some(new)))));
                let copy = copy.filter(|copy| !entries.items().contains(copy));
                edits.extend(copy.map(|copy| Edit::new(Span::NONE, Operation::Append(list.clone(), copy))));
            }
            if !edits.is_empty() && has_gap_below(scope.snapshot, file, locator) {
                self.require(target, Wanted::Entries { file, edits }, None);
            }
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

/// The entries of each post-renderer, with the path of their list in the HelmRelease.
fn post_renderers(spec: &Node) -> impl Iterator<Item = (FieldPath, &[Node])> {
    let renderers = spec.get("postRenderers").map_or(&[][..], Node::items).iter().enumerate();
    renderers.filter_map(|(at, renderer)| {
        let path = FieldPath::of_keys(&["spec", "postRenderers"]).child(at).child("kustomize").child("images");
        Some((path, renderer.dig(&["kustomize", "images"])?.items()))
    })
}

/// What the entry becomes, and its copy for the new name of what it matches. Later entries may match what it gives.
fn follow(entry: &Node, new_names: &mut NewNames, rules: &ImageRules) -> [Option<Node>; 2] {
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
    if let Some(new) = in_place.as_ref().and_then(|new| new.text_of("newName")) {
        new_names.insert(ImageRef::split(entry.text_of("newName").unwrap_or(name.name)).full_name(), new.into());
    }
    [in_place, copy]
}

/// The entry, if it must change to give what the rules make of its image.
fn rewritten(entry: &Node, rules: &ImageRules) -> Option<Node> {
    let name = entry.text_of("newName").or_else(|| Some(halves(entry.text_of("name")?).0))?;
    // A pattern or a variable names no one image, and a suffix would be added again by the copy.
    if name.contains(['*', '+', '?', '(', '[', '|', '$']) || entry.get("tagSuffix").is_some() {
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
