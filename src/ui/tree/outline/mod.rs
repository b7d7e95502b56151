//! The tree as a flat run of lines, worked out away from the window's thread.

mod targets;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::line::{Content, Line, ObjectRef, SiteRef};
use crate::discover::{Role, Site};
use crate::manifest::{GroupKind, ImageRef};
use crate::model::Masker;
use crate::source::{Code, FileId, Finding, Severity};
use crate::ui::scene::Model;
use crate::ui::tabs::FailingImages;
use crate::yaml::FieldPath;

/// A group with more than this starts folded.
const MOST_SHOWN_AT_FIRST: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    #[default]
    Kind,
    Target,
    Image,
    File,
}

#[derive(Clone, Default, PartialEq)]
pub struct Query {
    pub grouping: Grouping,
    /// Lower case; every word must occur.
    pub words: Vec<String>,
    pub shows_unused: bool,
    pub failing: FailingImages,
}

pub struct Outline {
    pub model: Arc<Model>,
    pub query: Query,
    pub lines: Vec<Line>,
}

impl Outline {
    pub fn new(model: Arc<Model>, query: &Query) -> Self {
        let mut builder = Builder::new(&model, query);
        match query.grouping {
            Grouping::Kind => builder.by_kind(),
            Grouping::Target => builder.by_target(),
            Grouping::Image => builder.by_image(),
            Grouping::File => builder.by_file(),
        }
        builder.skipped();
        let lines = builder.into_lines();
        Self { lines, query: query.clone(), model }
    }
}

/// One written object, as each target deploys it.
type Copies = Vec<ObjectRef>;

struct Builder<'a> {
    model: &'a Model,
    query: &'a Query,
    masker: Masker<'a>,
    lines: Vec<Line>,
    /// The keys of the groups that are being filled.
    parents: Vec<u64>,
    /// The errors and warnings of each object that has any.
    problems: FxHashMap<ObjectRef, Vec<&'a Finding>>,
}

impl<'a> Builder<'a> {
    fn new(model: &'a Model, query: &'a Query) -> Self {
        let mut problems = FxHashMap::default();
        for target in 0..model.snapshot.built.len() {
            let mut by_subject: FxHashMap<_, Vec<&Finding>> = FxHashMap::default();
            for finding in model.findings_of(target).take_while(|finding| finding.severity != Severity::Note) {
                if let Some(subject) = &finding.subject {
                    by_subject.entry(subject).or_default().push(finding);
                }
            }
            for copy in objects_of(model, target).take_while(|_| !by_subject.is_empty()) {
                problems.extend(by_subject.get(&copy.object(model).subject()).map(|own| (copy, own.clone())));
            }
        }
        Self { model, query, masker: model.snapshot.masker(), lines: Vec::new(), parents: Vec::new(), problems }
    }

    fn into_lines(self) -> Vec<Line> {
        self.lines
    }

    /// A group that ends up empty is left out, unless `stands_alone`.
    fn group(
        &mut self,
        name: impl Hash,
        content: Content,
        stands_alone: bool,
        fill: impl FnOnce(&mut Self),
    ) -> Option<&mut Line> {
        let (start, key) = (self.lines.len(), FxBuildHasher.hash_one((self.parents.last(), name)));
        let (problem, fails_to_pull) = match &content {
            Content::Object(copies) => (self.problem_of(copies[0], None), false),
            Content::Site { copies, .. } => (
                self.problem_of(copies[0].object, Some(copies[0].site(self.model))),
                copies.iter().any(|&copy| self.fails_to_pull(copy)),
            ),
            _ => (None, false),
        };
        let depth = self.parents.len();
        self.lines.push(Line { depth, content, end: start + 1, key, starts_open: true, problem, fails_to_pull });
        self.parents.push(key);
        fill(self);
        self.parents.pop();
        let end = self.lines.len();
        if end == start + 1 && !stands_alone {
            self.lines.pop();
            return None;
        }
        let children = self.lines[start..].iter().filter(|line| line.depth == depth + 1).count();
        let problem = self.lines[start..].iter().filter_map(|line| line.problem).min();
        let fails_to_pull = self.lines[start..].iter().any(|line| line.fails_to_pull);
        let line = &mut self.lines[start];
        line.fails_to_pull = fails_to_pull;
        (line.end, line.problem, line.starts_open) = (end, problem, children <= MOST_SHOWN_AT_FIRST);
        Some(line)
    }

    fn folded_group(&mut self, name: impl Hash, content: Content, stands_alone: bool, fill: impl FnOnce(&mut Self)) {
        if let Some(line) = self.group(name, content, stands_alone, fill) {
            line.starts_open = false;
        }
    }

    fn leaf(&mut self, content: Content) {
        self.group((), content, true, |_| {});
    }

    fn object(&self, copies: &[ObjectRef]) -> Content {
        let mut copies = copies.to_vec();
        copies.sort_by_key(|&copy| worst_first(self.problem_of(copy, None)));
        Content::Object(copies)
    }

    fn site_leaves(&mut self, sites: Vec<Vec<SiteRef>>) {
        for mut copies in sites {
            let distinct: IndexMap<_, _, FxBuildHasher> =
                copies.iter().map(|&it| (&it.site(self.model).value, it)).collect();
            let values = distinct.into_values().map(|copy| self.value_of(copy).into()).collect();
            copies.sort_by_cached_key(|&copy| {
                (worst_first(self.problem_of(copy.object, Some(copy.site(self.model)))), !self.fails_to_pull(copy))
            });
            self.leaf(Content::Site { copies, values });
        }
    }

    /// A variable may have brought a Secret's value here. What a file states outright needs no search for one.
    fn value_of(&self, copy: SiteRef) -> Cow<'a, str> {
        let (snapshot, site) = (&self.model.snapshot, copy.site(self.model));
        let source = snapshot.text(site.span.file).filter(|source| !snapshot.files.is_provided(source.id.path()));
        let is_written =
            source.is_some_and(|it| it.text.get(site.span.range()).is_some_and(|it| it.contains(&*site.value)));
        let is_public = is_written && site.span.file == copy.object.object(self.model).file();
        if is_public { Cow::Borrowed(&site.value) } else { self.masker.text(&site.value) }
    }

    fn problem_of(&self, copy: ObjectRef, site: Option<&Site>) -> Option<(Severity, Code)> {
        let findings = self.problems.get(&copy)?;
        let path = site.map(|site| site.path.to_string());
        let own = findings.iter().filter(|finding| path.is_none() || finding.path == path);
        own.map(|finding| (finding.severity, finding.code)).min()
    }

    fn fails_to_pull(&self, copy: SiteRef) -> bool {
        let (target, object) = (&copy.object.built(self.model).target, copy.object.object(self.model));
        self.query.failing.cause(target, object, &copy.site(self.model).value).is_some()
    }

    fn matches(&self, text: impl FnOnce() -> String) -> bool {
        self.query.words.is_empty() || {
            let text = text().to_lowercase();
            self.query.words.iter().all(|word| text.contains(word))
        }
    }

    fn describe(&self, copy: ObjectRef) -> String {
        let object = copy.object(self.model);
        let text =
            format!("{} {} {}", object.group_kind(), object.id(), self.model.snapshot.label(object.file().path()));
        match self.query.grouping {
            Grouping::Target => format!("{text} {}", self.model.target_title(&copy.built(self.model).target)),
            _ => text,
        }
    }

    fn is_listed(&self, copies: &[ObjectRef]) -> bool {
        copies.iter().any(|&copy| self.matches(|| self.describe(copy)))
    }

    /// The objects of the scope, with what several targets make of one written object side by side.
    fn written_objects(&self) -> Vec<Copies> {
        let mut written = IndexMap::<_, Copies, FxBuildHasher>::default();
        for target in 0..self.model.snapshot.built.len() {
            // A base that one target includes twice gives two objects.
            let mut seen = FxHashMap::<_, usize>::default();
            for copy in objects_of(self.model, target) {
                let object = copy.object(self.model);
                let place = (object.span(), object.kind(), object.span().is_none().then(|| object.name()));
                let number = seen.entry(place).or_default();
                *number += 1;
                written.entry((place, *number)).or_default().push(copy);
            }
        }
        written.into_values().collect()
    }

    /// The fields that match the filter, each with its copies.
    fn sites_of(&self, copies: &[ObjectRef]) -> Vec<Vec<SiteRef>> {
        let mut fields = IndexMap::<_, Vec<SiteRef>, FxBuildHasher>::default();
        for &object in copies {
            // One field may hold several sites, as a ConfigMap's text does.
            let mut seen = FxHashMap::<_, usize>::default();
            let is_values = object.built(self.model).is_values(object.index);
            let sites = object.sites(self.model).iter().enumerate();
            for (field, site) in sites.filter(|(_, site)| !is_values || site.role == Role::Image) {
                let number = seen.entry(&site.path).or_default();
                *number += 1;
                if self.matches(|| {
                    format!("{} {} {}", self.describe(object), site.path, self.value_of(SiteRef { object, field }))
                }) {
                    fields.entry((&site.path, *number)).or_default().push(SiteRef { object, field });
                }
            }
        }
        fields.into_values().collect()
    }

    /// Kinds that hold images come first, and kinds that hold nothing last.
    fn by_kind(&mut self) {
        let model = self.model;
        let mut kinds: BTreeMap<(&str, &str), Vec<Copies>> = BTreeMap::new();
        for copies in self.written_objects() {
            let object = copies[0].object(model);
            kinds.entry((object.kind(), object.group())).or_default().push(copies);
        }
        let mut kinds: Vec<_> = kinds.into_iter().collect();
        kinds.sort_by_cached_key(|((kind, group), objects)| {
            let sites = || objects.iter().flatten().flat_map(|copy| copy.sites(model));
            let has_images = sites().any(|site| site.role == Role::Image);
            (!has_images, sites().next().is_none(), crate::discover::is_built_in(group, kind))
        });
        let is_alone = kinds.len() == 1;
        for ((kind, group), objects) in kinds {
            self.kind(&GroupKind::new(group, kind), &objects, is_alone);
        }
    }

    fn kind(&mut self, kind: &GroupKind, objects: &[Copies], is_alone: bool) {
        let model = self.model;
        let mut paths: IndexMap<FieldPath, (&Site, Vec<Vec<SiteRef>>), FxBuildHasher> = IndexMap::default();
        for copies in objects.iter().flat_map(|copies| self.sites_of(copies)) {
            let site = copies[0].site(model);
            paths.entry(site.path.pattern()).or_insert((site, Vec::new())).1.push(copies);
        }
        let first = objects[0][0];
        let possible = match self.query.shows_unused {
            true => first.built(model).discovery().possible_sites(&first.object(model).gvk()),
            false => Default::default(),
        };
        for site in possible.fields.iter().filter(|site| self.matches(|| format!("{kind} {}", site.path))) {
            paths.entry(site.path.pattern()).or_insert((site, Vec::new()));
        }
        let has_paths = !paths.is_empty();
        let (images, references): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|(_, (sample, _))| sample.role == Role::Image);
        let list_objects = |builder: &mut Self| {
            for copies in objects {
                if builder.is_listed(copies) {
                    builder.leaf(builder.object(copies));
                }
            }
        };
        let line = self.group(kind, Content::Kind(kind.clone()), false, |builder| {
            for (title, paths) in [("Images", images), ("References", references)] {
                let section = builder.group(title, Content::Section(title), false, |builder| {
                    for (pattern, (sample, sites)) in paths {
                        let (kind, sample) = (kind.clone(), Box::new(sample.clone()));
                        let path = Content::Path { kind, pattern: pattern.clone(), sample, count: sites.len() };
                        builder.group(pattern, path, true, |builder| builder.site_leaves(sites));
                    }
                });
                if let Some(section) = section {
                    section.starts_open = true;
                }
            }
            match has_paths {
                true => builder.folded_group("Objects", Content::Section("Objects"), false, list_objects),
                false => list_objects(builder),
            }
        });
        // A kind that holds nothing is of little interest, unless it is all there is.
        if let Some(line) = line {
            line.starts_open &= has_paths || is_alone;
        }
    }

    fn object_with_sites(&mut self, copies: &[ObjectRef]) {
        let (id, sites) = (copies[0].object(self.model).id(), self.sites_of(copies));
        self.group(id, self.object(copies), self.is_listed(copies), |builder| builder.site_leaves(sites));
    }

    fn by_image(&mut self) {
        let model = self.model;
        let mut images: BTreeMap<String, Vec<Vec<SiteRef>>> = BTreeMap::new();
        for copies in self.written_objects().iter().flat_map(|copies| self.sites_of(copies)) {
            // Two targets may put different images in one field.
            let mut by_name = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
            for copy in copies.into_iter().filter(|copy| copy.site(model).role == Role::Image) {
                by_name.entry(ImageRef::split(&copy.site(model).value).name).or_default().push(copy);
            }
            for (name, copies) in by_name {
                images.entry(ImageRef::split(name).full_name()).or_default().push(copies);
            }
        }
        for (full_name, mut sites) in images {
            let value = |copy: &SiteRef| copy.site(model).value.as_str();
            sites.sort_by_key(|copies| value(&copies[0]));
            let name = self.masker.text(ImageRef::split(value(&sites[0][0])).name).into_owned();
            let versions: IndexSet<_, FxBuildHasher> = sites.iter().flatten().map(value).collect();
            let image = Content::Image { name, versions: versions.len() };
            self.group(full_name, image, false, |builder| builder.site_leaves(sites));
        }
    }

    /// Also lists the files that hold no object, such as kustomizations and patches.
    fn by_file(&mut self) {
        let snapshot = &self.model.snapshot;
        let mut objects: FxHashMap<FileId, Vec<Copies>> = FxHashMap::default();
        for copies in self.written_objects() {
            objects.entry(copies[0].object(self.model).file()).or_default().push(copies);
        }
        let is_skipped = |file: &FileId| {
            snapshot.skipped().binary_search_by(|skipped| skipped.path.as_path().cmp(file.path())).is_ok()
        };
        let is_in_scope = |file: &FileId| {
            snapshot.built.len() == snapshot.all.len()
                || objects.contains_key(file)
                || snapshot.built.iter().any(|built| built.uses(*file))
        };
        for file in snapshot.files.texts_read().into_iter().filter(|file| !is_skipped(file) && is_in_scope(file)) {
            let is_match = self.matches(|| snapshot.label(file.path()));
            self.folded_group(file, Content::File(file), is_match, |builder| {
                for copies in objects.get(&file).into_iter().flatten() {
                    builder.object_with_sites(copies);
                }
            });
        }
    }

    fn skipped(&mut self) {
        let snapshot = &self.model.snapshot;
        self.folded_group("Skipped", Content::Section("Skipped files"), false, |builder| {
            for (index, skipped) in snapshot.skipped().iter().enumerate() {
                if builder.matches(|| snapshot.label(&skipped.path)) {
                    builder.leaf(Content::Skipped(index));
                }
            }
        });
    }
}

fn objects_of(model: &Model, target: usize) -> impl Iterator<Item = ObjectRef> {
    model.snapshot.built[target].indexes_with_values().map(move |index| ObjectRef { target, index })
}

fn worst_first(problem: Option<(Severity, Code)>) -> impl Ord {
    (problem.is_none(), problem)
}
