//! The table of images: a row for each name, and a column for each environment, or else for each target.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cards::{Card, Tone};
use super::problems::holder;
use crate::manifest::ImageRef;
use crate::model::{ImageUse, Snapshot};
use crate::source::{Code, Finding, Severity, Span, Subject, count};
use crate::ui::command::Command;
use crate::ui::scene::Model;
use crate::ui::scope::Scope;
use crate::ui::tabs::FailingImages;
use crate::yaml::Dialect;

/// As many as git shows of a hash.
const DIGEST_DIGITS: usize = 7;
/// About how many characters a mark takes.
const MARK_LENGTH: usize = 10;
/// Where a chart that was not seen supplies it.
pub const UNKNOWN_TAG: &str = "tag unknown";

pub struct ImageTable {
    pub card: Card,
    pub columns: Vec<Column>,
    pub images: Vec<Image>,
    /// The column of each target that has an image, by its position in the scope.
    column_of: FxHashMap<usize, usize>,
    /// In characters, with room for a mark.
    pub longest_version: usize,
}

pub struct Column {
    pub name: String,
    /// None for the targets that are in no environment.
    pub scope: Option<Scope>,
}

pub struct Image {
    /// In full, without a tag.
    pub name: String,
    /// By their first target.
    pub origins: Vec<Origin>,
    /// Whether it runs in several versions.
    pub varies: bool,
    /// What the filter looks at, in lower case.
    pub search_text: String,
}

/// A line that sets an image, with the targets that get the same from it.
pub struct Origin {
    /// The tag, with the start of a digest, or [`UNKNOWN_TAG`].
    pub version: String,
    /// None if no node could pull it.
    pub full: Option<String>,
    pub span: Span,
    /// Positions in the scope.
    pub targets: Vec<usize>,
    pub holder: String,
    /// The first object that it lands in.
    pub owner: String,
    pub mark: Option<Mark>,
}

/// The gravest sorts first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub fault: Fault,
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Fault {
    Missed,
    Failing,
    Doubtful,
}

impl Fault {
    pub fn word(self) -> &'static str {
        match self {
            Self::Missed => "missed",
            Self::Failing => "fails",
            Self::Doubtful => "warning",
        }
    }

    pub fn severity(self) -> Severity {
        if self == Self::Doubtful { Severity::Warning } else { Severity::Error }
    }
}

impl Image {
    pub fn fault(&self) -> Option<Fault> {
        self.origins.iter().filter_map(|origin| Some(origin.mark.as_ref()?.fault)).min()
    }
}

impl ImageTable {
    pub fn new(model: &Model, failing: &FailingImages) -> Self {
        let mut uses = model.snapshot.image_uses();
        uses.retain(|found| found.is_listed);
        let (columns, column_of) = columns(model, &uses);
        let (masker, marks) = (model.snapshot.masker(), Marks::new(model, failing));
        let mut by_origin = IndexMap::<_, (Option<Mark>, Vec<&ImageUse>), FxBuildHasher>::default();
        for found in &uses {
            let (text, mark) = (found.full.as_deref().unwrap_or(&found.written), marks.of(found));
            let key = (text, found.origin, mark.as_ref().map(|mark| mark.fault));
            by_origin.entry(key).or_insert((mark, Vec::new())).1.push(found);
        }
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for ((text, span, _), (mark, uses)) in by_origin {
            let (first, text) = (uses[0], masker.text(text));
            let mut targets: Vec<_> = uses.iter().map(|found| found.target).collect();
            targets.dedup();
            let image = ImageRef::split(&text);
            by_name.entry(image.name.to_owned()).or_default().push(Origin {
                version: version(&image),
                full: first.full.as_ref().map(|_| text.to_string()),
                span: new_tag_of_entry(&model.snapshot, span).unwrap_or(span),
                holder: holder(model, &targets),
                targets,
                owner: format!("{} {}", first.object.kind(), masker.text(first.object.display_name())),
                mark,
            });
        }
        let images: Vec<_> = by_name.into_iter().map(|(name, origins)| image(name, origins)).collect();
        let length = |origin: &Origin| origin.version.len() + origin.mark.as_ref().map_or(0, |_| MARK_LENGTH);
        let longest_version = images.iter().flat_map(|image| &image.origins).map(length).max().unwrap_or(0);
        let card = match model.is_partial() {
            true => Card::new(Tone::Accent, count(images.len(), "image"), "so far"),
            false => card(&images),
        };
        Self { card, columns, images, column_of, longest_version }
    }

    /// The first target of that column which gets the image from this line.
    pub fn target_in(&self, column: usize, origin: &Origin) -> Option<usize> {
        origin.targets.iter().copied().find(|target| self.column_of[target] == column)
    }
}

/// The origin of an `images` entry is its `name`, but the line to edit is the one below.
fn new_tag_of_entry(snapshot: &Snapshot, origin: Span) -> Option<Span> {
    let source = snapshot.text(origin.file)?;
    if !source.text.contains("newTag") {
        return None;
    }
    let (file, offset) = (snapshot.files.parsed(origin.file.path(), Dialect::Kustomize).ok()?, origin.range().start);
    let root = &file.documents.iter().find(|document| document.range.contains(&offset))?.root;
    let path = Some(root.path_at(offset)).filter(|path| path.last_key() == Some("name"))?;
    Some(root.at(&path.parent()?)?.get("newTag")?.span)
}

fn image(name: String, origins: Vec<Origin>) -> Image {
    let words = origins.iter().flat_map(|origin| [&origin.version, &origin.owner]);
    let words: IndexSet<_> = std::iter::once(&name).chain(words).map(String::as_str).collect();
    let search_text = Vec::from_iter(words).join(" ").to_lowercase();
    let known = origins.iter().filter(|origin| origin.version != UNKNOWN_TAG);
    let varies = known.map(|origin| (&origin.version, &origin.full)).collect::<BTreeSet<_>>().len() > 1;
    Image { name, origins, varies, search_text }
}

fn version(image: &ImageRef<'_>) -> String {
    let digits = image.digest.map(|digest| digest.rsplit(':').next().unwrap_or(digest));
    let digest = digits.map(|digits| format!("@{}", &digits[..digits.floor_char_boundary(DIGEST_DIGITS)]));
    match (image.tag, digest) {
        (None, None) => UNKNOWN_TAG.into(),
        (tag, digest) => format!("{}{}", tag.unwrap_or_default(), digest.unwrap_or_default()),
    }
}

/// Only those with an image. Also gives the column of each such target.
fn columns(model: &Model, uses: &[ImageUse]) -> (Vec<Column>, FxHashMap<usize, usize>) {
    let target = |position: usize| &model.snapshot.built[position].target;
    let mut positions = Vec::from_iter(uses.iter().map(|found| found.target).collect::<BTreeSet<_>>());
    positions.sort_by_key(|&position| target(position).environment.is_none());
    let has_environments = positions.iter().any(|&position| target(position).environment.is_some());
    let (mut columns, mut column_of) = (Vec::<Column>::new(), FxHashMap::default());
    for position in positions {
        let (name, scope) = match &target(position).environment {
            Some(environment) => (environment.to_string(), Some(Scope::Environment(environment.clone()))),
            None if has_environments => ("No environment".to_owned(), None),
            None => (model.target_name(target(position)), Some(Scope::Target(target(position).key()))),
        };
        let known = has_environments.then(|| columns.iter().position(|column| column.scope == scope)).flatten();
        column_of.insert(position, known.unwrap_or(columns.len()));
        if known.is_none() {
            columns.push(Column { name, scope });
        }
    }
    (columns, column_of)
}

fn card(images: &[Image]) -> Card {
    let having = |fault| images.iter().filter(|image| image.fault() == Some(fault)).count();
    let (missed, failing) = (having(Fault::Missed), having(Fault::Failing));
    let parts = [(missed, "missed"), (failing, "failing"), (images.iter().filter(|it| it.varies).count(), "differing")];
    let parts: Vec<_> =
        parts.iter().filter(|part| part.0 > 0).map(|(number, state)| format!("{number} {state}")).collect();
    let detail = match images.len() {
        _ if !parts.is_empty() => parts.join(", "),
        0 => "in what could be built".into(),
        _ => "each in one version".into(),
    };
    Card::new(if missed + failing > 0 { Tone::Error } else { Tone::Accent }, count(images.len(), "image"), detail)
}

/// What is wrong with each image field.
struct Marks<'a> {
    model: &'a Model,
    failing: &'a FailingImages,
    findings: FxHashMap<(usize, &'a Subject), Vec<&'a Finding>>,
}

impl<'a> Marks<'a> {
    fn new(model: &'a Model, failing: &'a FailingImages) -> Self {
        let mut findings = FxHashMap::<_, Vec<&Finding>>::default();
        for (index, finding) in model.findings.iter().enumerate() {
            let Some(subject) = finding.subject.as_ref().filter(|_| finding.severity != Severity::Note) else {
                continue;
            };
            for &target in model.targets_of(index) {
                findings.entry((target, subject)).or_default().push(finding);
            }
        }
        Self { model, failing, findings }
    }

    fn of(&self, found: &ImageUse) -> Option<Mark> {
        let (subject, target) = (found.object.subject(), &self.model.snapshot.built[found.target].target);
        let findings: &FxHashMap<(usize, &Subject), Vec<&Finding>> = &self.findings;
        let own = findings.get(&(found.target, &subject)).into_iter().flatten();
        let of_findings = own.filter(|finding| finding.path == Some(found.path.to_string())).map(|finding| {
            let fault = match finding.code {
                Code::MissedImage => Fault::Missed,
                _ if finding.is_error() => Fault::Failing,
                _ => Fault::Doubtful,
            };
            Mark { fault, cause: finding.message.clone() }
        });
        let of_pull = self.failing.cause(target, &found.object, &found.written);
        of_findings.chain(of_pull.map(|cause| Mark { fault: Fault::Failing, cause: cause.into() })).min()
    }
}

/// Each in full, sorted, one a line.
pub fn copy<'a>(images: impl Iterator<Item = &'a Image>) -> Command {
    let all: BTreeSet<_> = images.flat_map(|image| &image.origins).filter_map(|origin| origin.full.as_ref()).collect();
    Command::Copy { what: "the images", text: all.into_iter().map(|image| format!("{image}\n")).collect() }
}
