//! The ways to reach a goal, and the edits of each.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::goals::{Goal, NewImage, Wanted, object_at, sites_of};
use super::obstacle::Obstacle;
use super::scope::{Role, WriteScope, has_unseen_objects, is_broken};
use crate::deploy::{
    ApplicationSpec, Edit, FieldChange, FieldPlace, History, ImageHalf, Locator, Mode, OriginEdits, Origins, Overrides,
    Renaming, Target, TargetKind, halves, write_recipe,
};
use crate::manifest::Object;
use crate::model::{Built, Snapshot};
use crate::rewrite::{ImageRule, Recipe};
use crate::source::{FileId, Span};
use crate::tools::kustomize::is_kustomization_file;
use crate::yaml::{FieldPath, Node};

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Approach {
    /// The least text on the line that sets the value, be it a variable's.
    TextAtOrigin,
    /// The whole field, which parts it from an anchor.
    FieldAtOrigin,
    EntryInKustomization,
    EntryInDeclaration,
    PatchInKustomization,
    PatchInDeclaration,
}

impl Approach {
    pub fn next(self) -> Option<Self> {
        match self {
            Self::TextAtOrigin => Some(Self::FieldAtOrigin),
            Self::FieldAtOrigin => Some(Self::EntryInKustomization),
            Self::EntryInKustomization => Some(Self::EntryInDeclaration),
            Self::EntryInDeclaration => Some(Self::PatchInKustomization),
            Self::PatchInKustomization => Some(Self::PatchInDeclaration),
            Self::PatchInDeclaration => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Attempt {
    pub edits: Vec<Edit>,
    pub renamings: Vec<Renaming>,
    pub of_chart: Option<ChartImage>,
}

/// An image as a chart prints it, and what it is to print.
pub(super) struct ChartImage {
    /// A position among the target's rendered charts.
    pub chart: usize,
    pub old: SmolStr,
    pub new: SmolStr,
}

pub(super) struct Attempts<'a> {
    scope: &'a WriteScope<'a>,
    pub locator: Locator<'a>,
    /// For each target, what an ApplicationSet made it from.
    templates: Vec<Vec<Span>>,
    /// The `images` entries, each with a target that runs it, by the place that set what they match.
    entries: FxHashMap<(Span, ImageHalf), Vec<(usize, &'a ImageRule)>>,
    /// The names that images of each target get, which a new entry must not match.
    new_names: FxHashSet<(usize, &'a str)>,
    /// For the files of entries, as far as they were asked about.
    has_gap_below: RefCell<FxHashMap<FileId, bool>>,
}

impl<'a> Attempts<'a> {
    pub fn new(scope: &'a WriteScope<'a>, goals: &'a [Goal]) -> Self {
        let locator = Locator::new(&*scope.snapshot.files);
        let templates = scope.snapshot.targets().map(|target| templates_of(target, &locator)).collect();
        let mut entries = FxHashMap::<_, Vec<_>>::default();
        for target in (0..scope.roles.len()).filter(|&target| scope.roles[target] != Role::Other) {
            let built = scope.built(target);
            for (position, object, sites) in sites_of(built) {
                for history in sites.filter_map(|site| History::of(&built.build, position, object, &site.path)) {
                    for half in [ImageHalf::Name, ImageHalf::Version] {
                        for (setter, entry) in history.entries_by_setter(half) {
                            entries.entry((setter, half)).or_default().push((target, entry));
                        }
                    }
                }
            }
        }
        let new_name = |goal: &'a Goal| match &goal.wanted {
            Wanted::Fields { image: Some(NewImage { old, new, .. }), .. } if halves(old).0 != halves(new).0 => {
                Some((goal.target, halves(new).0))
            }
            _ => None,
        };
        let new_names = goals.iter().filter_map(new_name).collect();
        Self { scope, locator, templates, entries, new_names, has_gap_below: RefCell::default() }
    }

    fn origins(&self, target: usize) -> Origins<'_, 'a> {
        Origins { locator: &self.locator, templates: &self.templates[target] }
    }

    /// The edits after which the entries that matched the old text match the new.
    pub fn keep_matching(&self, renaming: &Renaming) -> Result<Vec<Edit>, Obstacle> {
        let mut edits = Vec::new();
        for &(target, entry) in self.entries.get(&(renaming.setter, renaming.half)).into_iter().flatten() {
            let Some(edit) = self.origins(target).keep_matching(entry, renaming) else { continue };
            let built = self.scope.built(target);
            if self.may_match_unseen(built, entry) {
                let copy = self.origins(target).matching_copy(entry, renaming);
                edits.push(copy.ok_or_else(|| Obstacle::Unseen(built.target.key()))?);
            } else {
                edits.push(edit);
            }
        }
        Ok(edits)
    }

    /// Whether the entry runs over something that is in one of the target's gaps.
    fn may_match_unseen(&self, built: &Built, entry: &ImageRule) -> bool {
        let file = entry.cause.span.file;
        let find_out = || has_gap_below(self.scope.snapshot, file, &self.locator);
        has_unseen_objects(built) && *self.has_gap_below.borrow_mut().entry(file).or_insert_with(find_out)
    }

    pub fn of(&self, goal: &Goal, approach: Approach) -> Result<Attempt, Obstacle> {
        let built = self.scope.built(goal.target);
        let (position, changes, image) = match &goal.wanted {
            Wanted::Fields { object, changes, image } => (*object, changes, image.as_ref()),
            Wanted::Objects { recipe, preview } if approach == Approach::TextAtOrigin => {
                return self.as_one_target(built, recipe, preview);
            }
            Wanted::Entries { edits, .. } if approach == Approach::TextAtOrigin => {
                return Ok(Attempt { edits: edits.clone(), ..Attempt::default() });
            }
            Wanted::Objects { .. } | Wanted::Entries { .. } => return Err(Obstacle::NotFound),
        };
        let object = object_at(built, position);
        let overrides = match approach {
            Approach::TextAtOrigin | Approach::FieldAtOrigin => {
                return self.at_origin(goal.target, position, changes, image, approach);
            }
            _ if position >= built.build.objects.len() => None,
            Approach::EntryInKustomization | Approach::PatchInKustomization => {
                Overrides::in_kustomization(&built.target, &self.locator)
            }
            Approach::EntryInDeclaration | Approach::PatchInDeclaration => {
                Overrides::in_declaration(&built.target, &self.locator)
            }
        };
        let edits = overrides.and_then(|overrides| match (approach, &changes[..], image) {
            (Approach::PatchInKustomization | Approach::PatchInDeclaration, ..) => {
                Some(vec![overrides.patch(object, changes)?])
            }
            (.., Some(image)) if self.new_names.contains(&(goal.target, halves(&image.old).0)) => None,
            (_, [change], Some(image)) if is_in_reach_of_entries(built, object, change) => {
                let history = History::of(&built.build, position, object, &change.path)?;
                overrides.image_entry(change, &history, image.is_for_one_version, &self.locator)
            }
            _ => None,
        });
        Ok(Attempt { edits: edits.ok_or(Obstacle::NotFound)?, ..Attempt::default() })
    }

    fn at_origin(
        &self,
        target: usize,
        position: usize,
        changes: &[FieldChange],
        image: Option<&NewImage>,
        approach: Approach,
    ) -> Result<Attempt, Obstacle> {
        let (built, origins) = (self.scope.built(target), self.origins(target));
        let object = object_at(built, position);
        let (mut found, mut of_chart) = (OriginEdits::default(), None);
        let mut is_of_setting = position >= built.build.objects.len();
        for change in changes {
            let history = History::of(&built.build, position, object, &change.path);
            let written = history.as_ref().map_or(object.span(), |history| history.written.span);
            let chart = built.build.charts.rendered.iter().position(|chart| chart.holds(written));
            match (chart, image) {
                (Some(_), _) if approach != Approach::TextAtOrigin => return Err(Obstacle::NotFound),
                (Some(_), None) => return Err(Obstacle::Printed),
                (Some(chart), Some(image)) if change.old_text() != Some(image.old.as_str()) => {
                    of_chart = Some(ChartImage { chart, old: image.old.clone(), new: image.new.clone() });
                    continue;
                }
                _ => {}
            }
            let is_text = approach == Approach::TextAtOrigin && change.new.as_str().is_some();
            let Some(history) =
                history.as_ref().filter(|_| is_text && change.old_text().is_some_and(|it| !it.is_empty()))
            else {
                found.edits.push(origins.set_field(change, history.as_ref(), object).ok_or(Obstacle::NotFound)?);
                found.renamings.extend(history.iter().flat_map(|history| Renaming::all_of(change, history)));
                continue;
            };
            is_of_setting |=
                change.is_image && change.part.is_none() && is_copied_from_config_map(built, history.written);
            origins.replace_text(change, history, chart.is_some(), &mut found).ok_or(Obstacle::NotFound)?;
            if let Some((chart, image)) = chart.zip(image).filter(|_| !found.left_to_chart.is_empty()) {
                let old = history.written.text().filter(|_| change.part.is_none()).unwrap_or(&image.old);
                let from = |half| halves(if found.left_to_chart.contains(&half) { &image.new } else { old });
                let new = [from(ImageHalf::Name).0, from(ImageHalf::Version).1].concat();
                of_chart = Some(ChartImage { chart, old: old.into(), new: new.into() });
            }
        }
        let OriginEdits { mut edits, renamings, .. } = found;
        if is_of_setting {
            edits = edits.into_iter().map(Edit::of_setting).collect();
        }
        Ok(Attempt { edits, renamings, of_chart })
    }

    /// As if the target alone were chosen. For Flux and Argo CD, that is the kustomization which they build.
    fn as_one_target(&self, built: &Built, recipe: &Recipe, preview: &Built) -> Result<Attempt, Obstacle> {
        let snapshot = self.scope.snapshot;
        let write =
            |preview: &Built| write_recipe(&snapshot.request(&preview.target, preview.mode, recipe), &preview.build);
        let writes = match built.target.kind {
            TargetKind::Helm => return Err(Obstacle::Printed),
            TargetKind::Flux | TargetKind::ArgoCd => {
                if Overrides::in_kustomization(&built.target, &self.locator).is_none() {
                    return Err(Obstacle::Refused("it has no kustomization to hold these rules; give it one".into()));
                }
                let folder = Target::found(TargetKind::Kustomize, &built.target.path, &snapshot.root);
                write(&snapshot.build(&folder, Mode::Kustomize, recipe))
            }
            TargetKind::Kustomize | TargetKind::Files | TargetKind::Skaffold => write(preview),
        };
        let edits = writes.map_err(Obstacle::Refused)?.updates.iter().flat_map(Edit::all_of).collect();
        Ok(Attempt { edits, ..Attempt::default() })
    }
}

/// For a target with a gap: whether the entries in one of its files run over that gap.
pub(super) fn has_gap_below(snapshot: &Snapshot, file: FileId, locator: &Locator<'_>) -> bool {
    // A component, like Flux and Argo CD, runs over what others list.
    let root = locator.node(&FieldPlace { file, document: 0, path: FieldPath::ROOT });
    let is_component = root.is_none_or(|root| root.text_of("kind") == Some("Component"));
    let folder = file.path().parent().filter(|_| !is_component && is_kustomization_file(file.path()));
    folder.is_none_or(|folder| {
        let base = Target::found(TargetKind::Kustomize, folder, &snapshot.root);
        let alone = snapshot.build(&base, Mode::Kustomize, &Recipe::default());
        has_unseen_objects(&alone) || is_broken(&alone)
    })
}

/// Whether a ConfigMap holds just this image, and a replacement copied it from there.
fn is_copied_from_config_map(built: &Built, written: &Node) -> bool {
    let maps = built.build.objects.iter().filter(|object| object.is("", "ConfigMap"));
    let mut data = maps.filter_map(|map| map.root().get("data")).flat_map(Node::entries);
    data.any(|entry| entry.value.span == written.span && entry.value.text() == written.text())
}

fn is_in_reach_of_entries(built: &Built, object: &Object, change: &FieldChange) -> bool {
    let is_reached = built.build.reach.image(Mode::Kustomize, &object.gvk(), &change.path);
    change.is_image && change.part.is_none() && is_reached
}

/// The generator's element, and the strings of the ApplicationSet that have a parameter in them.
fn templates_of(target: &Target, locator: &Locator<'_>) -> Vec<Span> {
    let set = target.spec_as::<ApplicationSpec>().and_then(|spec| locator.node(&locator.place(spec.declared_by)?));
    let Some(set) = set.filter(|set| set.text_of("kind") == Some("ApplicationSet")) else { return Vec::new() };
    let element = locator.place(target.declared_at).and_then(|place| locator.node(&place));
    let mut spans = Vec::new();
    for (tree, is_element) in
        element.iter().filter(|element| element.span != set.span).map(|it| (it, true)).chain([(&set, false)])
    {
        tree.walk(&mut |_, node| {
            if node.text().is_some_and(|text| is_element || text.contains("{{")) {
                spans.push(node.span);
            }
        });
    }
    spans
}
