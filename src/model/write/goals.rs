//! What a recipe asks of the chosen targets, one site or object at a time.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::obstacle::Obstacle;
use super::scope::{Role, WriteScope, is_broken, is_visible};
use crate::deploy::{Edit, FieldChange, Mode, TargetKind, changed_lines, common_ends, require_selected_pods};
use crate::discover::{ImageParts, Inventory, ObjectIndex, Place, Site};
use crate::manifest::{ImageRef, Object, RuleId};
use crate::model::Built;
use crate::model::chart_entries::is_of_post_renderer_entry;
use crate::rewrite::{CompleteRewrite, ImageRules, Recipe, RuleKind, chart_moves, set_image};
use crate::source::{FileId, TextEdit};
use crate::tools::skaffold::{artifacts_above, bare_name};
use crate::yaml::{FieldPath, Node, differences};

pub(super) struct Goal {
    /// A position in `Snapshot::all`.
    pub target: usize,
    pub wanted: Wanted,
    /// For a value of a chart that is rendered. What the chart prints decides, so this may fail without a word.
    pub is_optional: bool,
    /// What keeps it from being tried at all.
    pub obstacle: Option<Obstacle>,
}

pub(super) enum Wanted {
    /// `object` is a position among [`objects_of`] the target.
    Fields { object: usize, changes: Vec<FieldChange>, image: Option<NewImage> },
    /// All or nothing, for rules whose changes depend on each other, as a name and the references to it do.
    Objects { recipe: Recipe, preview: Box<Built> },
    /// Edits to the `images` of a kustomization, for what is out of sight. They must change nothing that is in sight.
    Entries { file: FileId, edits: Vec<Edit> },
}

#[derive(Debug)]
pub(super) struct NewImage {
    pub old: SmolStr,
    pub new: SmolStr,
    /// Whether a rule asks for its tag or digest, and so leaves other versions.
    pub is_for_one_version: bool,
}

/// The goals of some rules, and what came up on the way.
#[derive(Default)]
pub(super) struct Goals {
    pub goals: Vec<Goal>,
    pub used_rules: FxHashSet<RuleId>,
    /// The images that are left because Skaffold finds them by their names.
    pub artifacts: IndexSet<String>,
}

/// Its objects, and then the stand-ins for the values of its charts that were not rendered.
pub(super) fn objects_of(built: &Built) -> impl Iterator<Item = &Arc<Object>> {
    built.build.objects.iter().chain(&built.build.charts.unrendered_values)
}

pub(super) fn object_at(built: &Built, position: usize) -> &Arc<Object> {
    let objects = &built.build.objects;
    objects.get(position).unwrap_or_else(|| &built.build.charts.unrendered_values[position - objects.len()])
}

/// What becomes of the images in one object.
enum Treatment {
    Required,
    Optional,
    Blocked,
    Skipped,
}

/// The images in a declaration are those of the targets that it declares.
fn treatment(scope: &WriteScope<'_>, target: usize, object: &Object) -> Treatment {
    let children = scope.declared_by(target, object);
    let has = |role| children.iter().any(|&child| scope.roles[child] == role);
    let are_visible = children.iter().all(|&child| is_visible(scope.built(child)));
    let has_chart = |&child: &usize| {
        let charts = &scope.built(child).build.charts;
        !charts.rendered.is_empty() || !charts.unrendered_values.is_empty()
    };
    if !has(Role::Chosen) {
        let is_wanted = scope.roles[target] == Role::Chosen && !has(Role::Other);
        return if is_wanted { Treatment::Required } else { Treatment::Skipped };
    }
    match (has(Role::Other) || has(Role::Ancestor), are_visible) {
        (false, false) => Treatment::Required,
        (false, true) if children.iter().any(has_chart) => Treatment::Optional,
        (true, false) => Treatment::Blocked,
        (_, true) => Treatment::Skipped,
    }
}

impl Goals {
    /// `--image` and `--registry`, at every site that discovery is sure of.
    pub fn of_images(scope: &WriteScope<'_>, recipe: &Recipe, mode: Option<Mode>) -> Self {
        let (rules, mut all) = (ImageRules::new(recipe.iter()), Self::default());
        let mut artifacts = FxHashMap::<PathBuf, _>::default();
        let is_as_kustomize = mode == Some(Mode::Kustomize);
        for target in (0..scope.roles.len()).filter(|&it| matches!(scope.roles[it], Role::Chosen | Role::Ancestor)) {
            let built = scope.built(target);
            for (position, object, sites) in sites_of(built).filter(|_| !is_broken(built)) {
                let (is_optional, obstacle) = match treatment(scope, target, object) {
                    Treatment::Required => (false, None),
                    Treatment::Optional => (true, None),
                    Treatment::Blocked => (false, Some(Obstacle::SharedDeclaration)),
                    Treatment::Skipped => continue,
                };
                for site in sites.filter(|site| site.allowed && !is_of_post_renderer_entry(&site.path)) {
                    let is_reached = || built.build.reach.image(Mode::Kustomize, &object.gvk(), &site.path);
                    if is_as_kustomize && site.parts.is_none() && !(site.part.is_none() && is_reached()) {
                        continue;
                    }
                    let Some((image, used)) = all.new_image(site, &rules) else { continue };
                    let is_move = used.iter().all(|rule| recipe.rules[rule.0].kind() == RuleKind::Registry);
                    let name = bare_name(&site.value);
                    let is_artifact = [object.file().path(), &built.target.path].into_iter().any(|path| {
                        let folder = if path.extension().is_some() { path.parent().unwrap_or(path) } else { path };
                        let files = &*scope.snapshot.files;
                        artifacts
                            .entry(folder.to_owned())
                            .or_insert_with(|| artifacts_above(folder, files))
                            .contains(&name)
                    });
                    if is_artifact && (is_move || built.target.kind == TargetKind::Skaffold) {
                        all.artifacts.insert(format!("`{name}`"));
                        continue;
                    }
                    let Some(changes) = image_changes(object, site, &image.new) else { continue };
                    let wanted = Wanted::Fields { object: position, changes, image: Some(image) };
                    all.goals.push(Goal { target, wanted, is_optional, obstacle: obstacle.clone() });
                }
            }
        }
        all.add_unseen_entries(scope, &rules);
        all
    }

    /// With the rules that make it. None if they leave the image as it is.
    fn new_image(&mut self, site: &Site, rules: &ImageRules) -> Option<(NewImage, Vec<RuleId>)> {
        let (mut new, mut used) = (site.value.clone(), Vec::new());
        let meant = || rules.images.iter().filter(|rule| rule.is_meant_for(&site.value));
        if let Some(parts) = &site.parts {
            for edit in rules.edits(parts).into_iter().filter(|edit| edit.result.is_ok()) {
                new = edit.image;
                used.extend(edit.cause.rule);
            }
        } else {
            for rule in meant() {
                new = rule.edit.apply(&new);
                used.extend(rule.cause.rule);
            }
            if let Some((moved, cause)) = rules.moved(&new) {
                new = moved;
                used.extend(cause.rule);
            }
        }
        self.used_rules.extend(&used);
        let is_for_one_version = meant().any(|rule| ImageRef::split(&rule.old).name != rule.old);
        (new != site.value).then(|| (NewImage { old: site.value.clone(), new, is_for_one_version }, used))
    }

    /// `--registry` with `--charts`.
    pub fn of_chart_addresses(scope: &WriteScope<'_>, recipe: &Recipe) -> Self {
        let (rules, mut all) = (ImageRules::new(recipe.iter()), Self::default());
        for target in (0..scope.roles.len()).filter(|&target| !is_broken(scope.built(target))) {
            let objects = &scope.built(target).build.objects;
            for (position, object) in objects.iter().enumerate() {
                for moved in chart_moves(object, objects, &rules) {
                    let children = scope.declared_by(target, object);
                    let is_wanted = |&it: &usize| matches!(scope.roles[it], Role::Chosen | Role::Descendant);
                    if !children.iter().all(is_wanted) || children.is_empty() && scope.roles[target] != Role::Chosen {
                        continue;
                    }
                    all.used_rules.extend(moved.cause.rule);
                    let changes = vec![field_change(object, moved.path, Node::string(moved.new))];
                    all.require(target, Wanted::Fields { object: position, changes, image: None }, None);
                }
            }
        }
        all
    }

    /// Any other rules. `rules` are numbered as in the whole recipe.
    pub fn of_rules(
        scope: &WriteScope<'_>,
        whole: &Recipe,
        mode: Option<Mode>,
        is_wanted: impl Fn(RuleKind) -> bool,
    ) -> Self {
        let rules = || whole.iter().filter(|(_, rule)| is_wanted(rule.kind()));
        let recipe = Recipe { rules: rules().map(|(_, rule)| rule.clone()).collect() };
        let is_made_of = |kinds: &[RuleKind]| recipe.rules.iter().all(|rule| kinds.contains(&rule.kind()));
        let (snapshot, mut all) = (scope.snapshot, Self::default());
        for target in scope.chosen().filter(|&target| !is_broken(scope.built(target))) {
            let built = scope.built(target);
            let rewritten = CompleteRewrite::new(rules(), built.inventory(), built.discovery()).apply_to_all();
            all.used_rules.extend(rewritten.iter().flat_map(|rewritten| &rewritten.hits));
            let objects: Vec<_> = rewritten.into_iter().map(|rewritten| rewritten.object).collect();
            if objects.iter().zip(&built.build.objects).all(|(new, old)| Arc::ptr_eq(new, old)) {
                continue;
            }
            // A kustomization has fields for labels and annotations, which are shorter than a line in each object.
            let goes_by_field = is_made_of(&[RuleKind::Replicas])
                || is_made_of(&[RuleKind::Label, RuleKind::Annotation]) && built.target.kind != TargetKind::Kustomize;
            if !goes_by_field {
                let preview = Box::new(snapshot.build(&built.target, mode.unwrap_or(built.mode), &recipe));
                all.require(target, Wanted::Objects { recipe: recipe.clone(), preview }, None);
                continue;
            }
            let request = snapshot.request(&built.target, Mode::Complete, whole);
            let refusal = require_selected_pods(&request, &objects).err().map(Obstacle::Refused);
            for (position, (old, new)) in built.build.objects.iter().zip(&objects).enumerate() {
                let differing = differences(old.root(), new.root()).into_iter();
                let changes: Vec<_> =
                    differing.filter_map(|field| Some(field_change(old, field.path, field.new?.clone()))).collect();
                if !changes.is_empty() {
                    all.require(target, Wanted::Fields { object: position, changes, image: None }, refusal.clone());
                }
            }
        }
        all
    }

    pub fn require(&mut self, target: usize, wanted: Wanted, obstacle: Option<Obstacle>) {
        self.goals.push(Goal { target, wanted, is_optional: false, obstacle });
    }
}

/// The image sites of [`objects_of`] a target, each object with its position.
pub(super) fn sites_of(built: &Built) -> impl Iterator<Item = (usize, &Arc<Object>, impl Iterator<Item = &Site>)> {
    fn listed(inventory: &Inventory) -> impl Iterator<Item = (&Inventory, ObjectIndex)> {
        inventory.indexes().map(move |index| (inventory, index))
    }
    let all = listed(built.inventory()).chain(listed(built.unrendered_values())).enumerate();
    all.map(|(position, (inventory, index))| (position, inventory.object(index), inventory.sites(index).images()))
}

pub(super) fn field_change(object: &Object, path: FieldPath, new: Node) -> FieldChange {
    FieldChange { old: object.root().at(&path).cloned(), path, part: None, new, is_image: false }
}

fn image_changes(object: &Object, site: &Site, image: &SmolStr) -> Option<Vec<FieldChange>> {
    let Some(parts) = &site.parts else {
        let whole = field_change(object, site.path.clone(), Node::string(image.clone()));
        return Some(vec![FieldChange { part: site.part.clone(), is_image: true, ..whole }]);
    };
    let mut changed = object.root().clone();
    set_image(&mut changed, parts, image).ok()?;
    let mut changes = Vec::new();
    for field in differences(object.root(), &changed) {
        let change = field_change(object, field.path, field.new?.clone());
        changes.extend(lines_of(&change, parts).unwrap_or_else(|| {
            let is_image =
                parts.repository.as_ref().is_some_and(|part| part.place == Place::Field(change.path.clone()));
            vec![FieldChange { is_image, ..change }]
        }));
    }
    Some(changes).filter(|changes| !changes.is_empty())
}

/// A change to values in a string as the words that differ, since other images may change in the same string.
fn lines_of(change: &FieldChange, parts: &ImageParts) -> Option<Vec<FieldChange>> {
    if !parts.all().any(|part| matches!(&part.place, Place::InText { field, .. } if *field == change.path)) {
        return None;
    }
    let whole = change.old_text()?;
    let word = |TextEdit { range, text }: TextEdit| {
        let line = &whole[range.clone()];
        if line.lines().count() != 1 || text.lines().count() != 1 {
            return None;
        }
        let (front, back) = common_ends(line, &text);
        let front = line[..front].rfind(' ').map_or(0, |space| space + 1);
        let back = back - line[line.len() - back..].find(char::is_whitespace).unwrap_or(back);
        let (part, new) = (range.start + front..range.end - back, Node::string(&text[front..text.len() - back]));
        Some(FieldChange { part: Some(part), new, ..change.clone() })
    };
    changed_lines(whole, change.new.text()?).into_iter().map(word).collect()
}
