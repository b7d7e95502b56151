//! The tree as a flat run of lines, worked out away from the window's thread.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::discover::{ObjectIndex, Role, Site};
use crate::manifest::{GroupKind, ImageRef};
use crate::source::{Code, FileId, Finding, Severity, Span};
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SiteIndex {
    pub object: ObjectIndex,
    pub field: usize,
}

pub enum Content {
    Kind(GroupKind),
    Section(&'static str),
    /// `sample` is one of the sites at this path; there are `count` in these files.
    Path {
        kind: GroupKind,
        pattern: FieldPath,
        sample: Box<Site>,
        count: usize,
    },
    Image {
        name: String,
        versions: usize,
    },
    File(FileId),
    Object(ObjectIndex),
    Site(SiteIndex),
    Skipped(usize),
}

pub struct Line {
    pub depth: usize,
    pub content: Content,
    /// The lines below it end here.
    pub end: usize,
    /// The same in every model, so that folds outlast reloads.
    pub key: u64,
    pub starts_open: bool,
    /// The worst finding on it or below it.
    pub problem: Option<(Severity, Code)>,
    /// Whether an image on it or below it does not pull.
    pub fails_to_pull: bool,
}

pub struct Outline {
    pub model: Arc<Model>,
    pub query: Query,
    pub lines: Vec<Line>,
}

impl SiteIndex {
    pub fn site(self, model: &Model) -> &Site {
        &model.inventory().sites(self.object).fields[self.field]
    }
}

impl Outline {
    pub fn new(model: Arc<Model>, query: &Query) -> Self {
        let mut builder = Builder::new(&model, query);
        match query.grouping {
            Grouping::Kind => builder.by_kind(),
            Grouping::Image => builder.by_image(),
            Grouping::File => builder.by_file(),
        }
        builder.skipped();
        Self { lines: builder.lines, query: query.clone(), model }
    }
}

struct Builder<'a> {
    model: &'a Model,
    query: &'a Query,
    lines: Vec<Line>,
    /// The keys of the groups that are being filled.
    parents: Vec<u64>,
    /// The errors and warnings of each object that has any.
    problems: FxHashMap<ObjectIndex, Vec<&'a Finding>>,
}

impl<'a> Builder<'a> {
    fn new(model: &'a Model, query: &'a Query) -> Self {
        let mut by_subject: FxHashMap<_, Vec<&Finding>> = FxHashMap::default();
        for finding in model.findings.iter().filter(|finding| finding.severity != Severity::Note) {
            by_subject.entry(finding.subject.as_ref()).or_default().push(finding);
        }
        let inventory = model.inventory();
        let of_object = |index| Some((index, by_subject.get(&Some(&inventory.object(index).subject()))?.clone()));
        let problems = inventory.indexes().filter_map(of_object).collect();
        Self { model, query, lines: Vec::new(), parents: Vec::new(), problems }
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
        let (depth, problem) = (self.parents.len(), self.problem_of(&content));
        let fails_to_pull = matches!(content, Content::Site(index)
            if self.query.failing.cause(self.model.inventory().object(index.object), index.site(self.model)).is_some());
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

    fn leaf(&mut self, content: Content) {
        self.group((), content, true, |_| {});
    }

    fn problem_of(&self, content: &Content) -> Option<(Severity, Code)> {
        let (index, site) = match content {
            Content::Object(index) => (*index, None),
            Content::Site(site) => (site.object, Some(site.site(self.model))),
            _ => return None,
        };
        let findings = self.problems.get(&index)?;
        let path = site.map(|site| site.path.to_string());
        let own = findings.iter().filter(|finding| path.is_none() || finding.path == path);
        own.map(|finding| (finding.severity, finding.code)).min()
    }

    fn matches(&self, text: impl FnOnce() -> String) -> bool {
        self.query.words.is_empty() || {
            let text = text().to_lowercase();
            self.query.words.iter().all(|word| text.contains(word))
        }
    }

    fn describe(&self, index: ObjectIndex) -> String {
        let object = self.model.inventory().object(index);
        format!("{} {} {}", object.group_kind(), object.id(), self.model.snapshot.label(object.file().path()))
    }

    fn sites_of(&self, object: ObjectIndex) -> Vec<SiteIndex> {
        let fields = self.model.inventory().sites(object).fields.iter().enumerate();
        let matching = fields
            .filter(|(_, site)| self.matches(|| format!("{} {} {}", self.describe(object), site.path, site.value)));
        matching.map(|(field, _)| SiteIndex { object, field }).collect()
    }

    /// Kinds that hold images come first, and kinds that hold nothing last.
    fn by_kind(&mut self) {
        let inventory = self.model.inventory();
        let mut kinds: BTreeMap<(&str, &str), Vec<ObjectIndex>> = BTreeMap::new();
        for index in inventory.indexes() {
            kinds.entry((inventory.object(index).kind(), inventory.object(index).group())).or_default().push(index);
        }
        let mut kinds: Vec<_> = kinds.into_iter().collect();
        kinds.sort_by_cached_key(|((kind, group), objects)| {
            let sites = || objects.iter().map(|&index| inventory.sites(index));
            let has_images = sites().any(|sites| sites.images().next().is_some());
            (!has_images, !sites().any(|sites| !sites.fields.is_empty()), crate::discover::is_built_in(group, kind))
        });
        for ((kind, group), objects) in kinds {
            self.kind(&GroupKind::new(group, kind), &objects);
        }
    }

    fn kind(&mut self, kind: &GroupKind, objects: &[ObjectIndex]) {
        let model = self.model;
        let mut paths: IndexMap<FieldPath, (&Site, Vec<SiteIndex>), FxBuildHasher> = IndexMap::default();
        for index in objects.iter().flat_map(|&object| self.sites_of(object)) {
            let site = index.site(model);
            paths.entry(site.path.pattern()).or_insert((site, Vec::new())).1.push(index);
        }
        let gvk = model.inventory().object(objects[0]).gvk();
        let possible =
            if self.query.shows_unused { model.snapshot.discovery().possible_sites(&gvk) } else { Default::default() };
        for site in possible.fields.iter().filter(|site| self.matches(|| format!("{kind} {}", site.path))) {
            paths.entry(site.path.pattern()).or_insert((site, Vec::new()));
        }
        let listed: Vec<_> = objects.iter().copied().filter(|&object| self.matches(|| self.describe(object))).collect();
        let list_objects = |builder: &mut Self| listed.iter().for_each(|&object| builder.leaf(Content::Object(object)));
        let line = self.group(kind, Content::Kind(kind.clone()), false, |builder| {
            for (title, holds_images) in [("Images", true), ("References", false)] {
                let section = builder.group(title, Content::Section(title), false, |builder| {
                    for (pattern, (sample, sites)) in
                        paths.iter().filter(|(_, (sample, _))| (sample.role == Role::Image) == holds_images)
                    {
                        let path = Content::Path {
                            kind: kind.clone(),
                            pattern: pattern.clone(),
                            sample: Box::new((*sample).clone()),
                            count: sites.len(),
                        };
                        builder.group(pattern, path, true, |builder| {
                            sites.iter().for_each(|&site| builder.leaf(Content::Site(site)))
                        });
                    }
                });
                section.into_iter().for_each(|section| section.starts_open = true);
            }
            match paths.is_empty() {
                true => list_objects(builder),
                false => builder
                    .group("Objects", Content::Section("Objects"), false, list_objects)
                    .into_iter()
                    .for_each(|line| line.starts_open = false),
            }
        });
        // A kind that holds nothing is of little interest, unless it is all there is.
        let is_alone = objects.len() == model.inventory().objects().len();
        line.into_iter().for_each(|line| line.starts_open &= !paths.is_empty() || is_alone);
    }

    fn by_image(&mut self) {
        let model = self.model;
        let mut images: BTreeMap<String, Vec<SiteIndex>> = BTreeMap::new();
        for index in model.inventory().indexes().flat_map(|object| self.sites_of(object)) {
            let site = index.site(model);
            if site.role == Role::Image {
                images.entry(ImageRef::split(&site.value).full_name()).or_default().push(index);
            }
        }
        for (full_name, mut sites) in images {
            let value = |index: &SiteIndex| -> &SmolStr { &index.site(model).value };
            sites.sort_by_key(value);
            let name = ImageRef::split(value(&sites[0])).name.to_owned();
            let image = Content::Image { name, versions: sites.chunk_by(|a, b| value(a) == value(b)).count() };
            self.group(full_name, image, false, |builder| {
                sites.iter().for_each(|&site| builder.leaf(Content::Site(site)))
            });
        }
    }

    /// Also lists the files that hold no object of this target, such as kustomizations and patches.
    fn by_file(&mut self) {
        let (inventory, snapshot) = (self.model.inventory(), &self.model.snapshot);
        let mut objects: FxHashMap<FileId, Vec<ObjectIndex>> = FxHashMap::default();
        inventory.indexes().for_each(|index| objects.entry(inventory.object(index).file()).or_default().push(index));
        let is_skipped = |file: &FileId| {
            snapshot.skipped().binary_search_by(|skipped| skipped.path.as_path().cmp(file.path())).is_ok()
        };
        for file in snapshot.files.texts_read().into_iter().filter(|file| !is_skipped(file)) {
            let is_match = self.matches(|| snapshot.label(file.path()));
            let line = self.group(file, Content::File(file), is_match, |builder| {
                for &object in objects.get(&file).into_iter().flatten() {
                    let (sites, is_match) = (builder.sites_of(object), builder.matches(|| builder.describe(object)));
                    builder.group(inventory.object(object).id(), Content::Object(object), is_match, |builder| {
                        sites.iter().for_each(|&site| builder.leaf(Content::Site(site)));
                    });
                }
            });
            line.into_iter().for_each(|line| line.starts_open = false);
        }
    }

    fn skipped(&mut self) {
        let snapshot = &self.model.snapshot;
        let line = self.group("Skipped", Content::Section("Skipped files"), false, |builder| {
            for (index, skipped) in snapshot.skipped().iter().enumerate() {
                if builder.matches(|| snapshot.label(&skipped.path)) {
                    builder.leaf(Content::Skipped(index));
                }
            }
        });
        line.into_iter().for_each(|line| line.starts_open = false);
    }
}

impl Content {
    /// The file that the line stands for, if it stands for one.
    pub fn place(&self, model: &Model) -> Option<Span> {
        match self {
            Self::File(file) => Some(Span::start_of(*file)),
            Self::Skipped(index) => Some(Span::start_of(FileId::of(&model.snapshot.skipped()[*index].path))),
            _ => None,
        }
    }
}
