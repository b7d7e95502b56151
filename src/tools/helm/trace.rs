//! Which value supplies which part of a rendered image.
//!
//! Each value that could be such a part gets a mark of its own, where it is written, and the chart is rendered again.
//! The marks that arrive are those of the values that won, so none of Helm's rules for merging is repeated here.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::RenderedChart;
use super::inputs::{Inputs, Leaf, Source};
use super::output::{ObjectKey, Output, TemplateName};
use super::values::printed;
use crate::discover::{Discovery, Place, Site};
use crate::manifest::{ImageRef, Object};
use crate::source::{FileId, Span};
use crate::tools::Programs;
use crate::yaml::{FieldPath, Node};

/// How often the marks are halved when the chart refuses some of them.
const MOST_SPLITS: usize = 3;
const IMAGE_WORDS: [&str; 9] = ["image", "repo", "registry", "hub", "tag", "version", "digest", "sha", "flavor"];

/// Written as a version's build metadata, which `semverCompare` ignores. Labels get the `+` replaced.
static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[+_-]zq([0-9]+)qz").expect("the pattern is valid"));

/// Where a rendered value comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// None for a value from the command line.
    pub span: Span,
    /// The values key, from the top chart. None for `appVersion`, and for text in a template.
    pub key: Option<FieldPath>,
}

/// A stretch of rendered text that is a stretch of one value.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub range: Range<usize>,
    pub leaf: Leaf,
    /// Where the stretch starts in the value.
    pub start_in_leaf: usize,
}

/// The pieces of each rendered scalar that has any, by its place in the output.
#[derive(Debug, Default)]
pub(super) struct Trace(FxHashMap<Span, Vec<Piece>>);

#[derive(Clone, Debug)]
pub(super) struct RenderedImage {
    pub object: ObjectKey,
    pub text: SmolStr,
    /// Whether rewrites may touch it.
    pub is_allowed: bool,
    pub fields: Vec<ImageField>,
}

/// A field that holds an image, or a part of it.
#[derive(Clone, Debug)]
pub(super) struct ImageField {
    pub path: FieldPath,
    pub span: Span,
    range: Range<usize>,
    start_in_image: usize,
}

/// A mark at `at` in the text of a value.
struct Mark {
    leaf: Leaf,
    text: String,
    at: usize,
}

pub(super) fn mark(number: usize) -> String {
    format!("+zq{number}qz")
}

/// The text without its marks, and each mark's number with its position in that text.
pub(super) fn read_marks(marked: &str) -> (String, Vec<(usize, usize)>) {
    let (mut plain, mut marks, mut copied) = (String::new(), Vec::new(), 0);
    for found in MARK.captures_iter(marked) {
        let whole = found.get_match();
        plain += &marked[copied..whole.start()];
        copied = whole.end();
        marks.extend(found[1].parse().ok().map(|number| (number, plain.len())));
    }
    (plain + &marked[copied..], marks)
}

pub(super) fn fields_of(object: &Object, site: &Site) -> Vec<ImageField> {
    let field = |path: &FieldPath, range, start_in_image| {
        Some(ImageField { path: path.clone(), span: object.origin(path)?.span, range, start_in_image })
    };
    let Some(parts) = &site.parts else {
        return field(&site.path, site.part.clone().unwrap_or(0..site.value.len()), 0).into_iter().collect();
    };
    let (mut fields, mut searched) = (Vec::new(), 0);
    for part in parts.all().filter(|part| !part.text.is_empty()) {
        let (Place::Field(path), Some(at)) = (&part.place, site.value[searched..].find(part.text.as_str())) else {
            continue;
        };
        fields.extend(field(path, 0..part.text.len(), searched + at));
        searched += at + part.text.len();
    }
    fields
}

pub(super) fn images_of(output: &Output, discovery: &Discovery) -> Vec<RenderedImage> {
    let mut images = Vec::new();
    for (key, object) in output.keyed().filter(|(_, object)| object.kind() != "CustomResourceDefinition") {
        for site in discovery.scan(object).images() {
            let fields = fields_of(object, site);
            images.push(RenderedImage {
                object: key.clone(),
                text: site.value.clone(),
                is_allowed: site.allowed,
                fields,
            });
        }
    }
    images
}

impl Inputs {
    /// A schema would refuse the marks, and CRDs hold none.
    pub(super) fn render_marked(&self, programs: &dyn Programs) -> Option<Output> {
        let mut inputs = self.clone();
        (inputs.flags.skip_schema_validation, inputs.flags.skip_crds) = (true, true);
        inputs.render(FileId::NONE, programs).ok().map(|(output, _)| output)
    }

    /// The key that sets the leaf for this template: a chart with several aliases has one for each.
    pub(super) fn key_for(&self, leaf: &Leaf, template: &TemplateName) -> Option<FieldPath> {
        let section = template.split().0;
        let shared = |key: &FieldPath| key.steps().iter().zip(section.steps()).take_while(|(a, b)| a == b).count();
        self.keys(leaf).into_iter().min_by_key(|key| Reverse(shared(key)))
    }
}

impl Mark {
    /// None for a value that is no part of any of the images.
    fn of(leaf: Leaf, inputs: &Inputs, images: &[&str]) -> Option<Self> {
        let text = printed(&leaf.node).filter(|text| !text.is_empty())?;
        let says_image = || {
            let key = inputs.keys(&leaf).first().unwrap_or(&leaf.path).to_string().to_lowercase();
            IMAGE_WORDS.iter().any(|word| key.contains(word))
        };
        // Templates often drop the `v` of a version, or add their own.
        let core = text.trim_start_matches('v');
        let at = if images.iter().any(|image| image.contains(core)) {
            let is_image = images.contains(&text.as_str()) && text.contains(':');
            (is_image || text.contains('/') || says_image()).then_some(text.find('@').unwrap_or(text.len()))?
        } else if let Some(at) = end_of_literal(&text, images) {
            at
        } else {
            let mut holding = images.iter().filter(|image| image.contains(['/', ':']));
            holding.find_map(|image| Some(text.find(image)? + image.len()))?
        };
        Some(Self { leaf, text, at })
    }

    /// As much of the value as stands around `at` in `rendered`.
    fn piece(&self, rendered: &str, at: usize) -> Piece {
        fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
            a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
        }
        let before = shared(rendered[..at].chars().rev(), self.text[..self.at].chars().rev());
        let after = shared(rendered[at..].chars(), self.text[self.at..].chars());
        Piece { range: at - before..at + after, leaf: self.leaf.clone(), start_in_leaf: self.at - before }
    }
}

/// In a value that is itself a template, the end of the text after or before its actions that an image shares.
fn end_of_literal(text: &str, images: &[&str]) -> Option<usize> {
    let (start, end) = (text.split_once("{{")?.0.trim_end_matches([':', '/']), text.rsplit_once("}}")?.1);
    if end.len() > 1 && end.contains([':', '/']) && images.iter().any(|image| image.ends_with(end)) {
        return Some(text.len());
    }
    (start.contains(['.', '/']) && images.iter().any(|image| image.starts_with(start))).then_some(start.len())
}

impl Trace {
    fn of(chart: &RenderedChart, discovery: &Discovery, programs: &dyn Programs) -> Self {
        let images = images_of(&chart.output, discovery);
        let mut texts: Vec<_> = images.iter().map(|image| image.text.as_str()).collect();
        texts.sort_unstable();
        texts.dedup();
        let leaves = chart.inputs.leaves().into_iter();
        let marks: Vec<_> = leaves.filter_map(|leaf| Mark::of(leaf, &chart.inputs, &texts)).collect();
        let mut trace = Self::default();
        trace.follow(&marks, chart, programs, MOST_SPLITS);
        for pieces in trace.0.values_mut() {
            pieces.sort_by_key(|piece| piece.range.start);
        }
        trace
    }

    fn follow(&mut self, marks: &[Mark], chart: &RenderedChart, programs: &dyn Programs, splits_left: usize) {
        if marks.is_empty() {
            return;
        }
        let mut inputs = chart.inputs.clone();
        for source in chart.inputs.sources().filter(|&source| marks.iter().any(|mark| mark.leaf.source == source)) {
            let mut tree = inputs.tree(source).clone();
            for (number, Mark { leaf, text, at }) in marks.iter().enumerate() {
                if let Some(node) = tree.at_mut(&leaf.path).filter(|_| leaf.source == source) {
                    *node = Node::string([&text[..*at], &mark(number), &text[*at..]].concat());
                }
            }
            inputs.set_tree(source, tree);
        }
        let Some(marked) = inputs.render_marked(programs) else {
            if splits_left > 0 && marks.len() > 1 {
                let (first, second) = marks.split_at(marks.len() / 2);
                self.follow(first, chart, programs, splits_left - 1);
                self.follow(second, chart, programs, splits_left - 1);
            }
            return;
        };
        let originals: FxHashMap<_, _> = chart.output.keyed().collect();
        for (key, object) in marked.keyed() {
            let Some(original) = originals.get(&key) else { continue };
            object.root().walk(&mut |path, node| {
                let Some(text) = node.as_str().filter(|text| text.contains("qz")) else { return };
                let (plain, found) = read_marks(text);
                let Some(field) = original.root().at(path).filter(|field| field.text() == Some(&plain)) else { return };
                let pieces = found.into_iter().filter_map(|(number, at)| Some(marks.get(number)?.piece(&plain, at)));
                self.0.entry(field.span).or_default().extend(pieces.filter(|piece| !piece.range.is_empty()));
            });
        }
    }

    /// The pieces of an image, in order, with their ranges in its text.
    pub(super) fn pieces(&self, fields: &[ImageField]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for field in fields {
            for piece in self.0.get(&field.span).into_iter().flatten() {
                let (start, end) = (piece.range.start.max(field.range.start), piece.range.end.min(field.range.end));
                let in_image = |offset: usize| offset - field.range.start + field.start_in_image;
                if start < end {
                    let start_in_leaf = piece.start_in_leaf + start - piece.range.start;
                    pieces.push(Piece {
                        range: in_image(start)..in_image(end),
                        leaf: piece.leaf.clone(),
                        start_in_leaf,
                    });
                }
            }
        }
        pieces
    }
}

/// Where `literal` stands as a whole on a line that is about images.
pub(super) fn literal_ranges(template: &str, literal: &str) -> Vec<Range<usize>> {
    let continues = |c: char| c.is_alphanumeric() || "._-/@".contains(c);
    let is_whole = |range: &Range<usize>| {
        let (before, after) = (&template[..range.start], &template[range.end..]);
        let line = before.rsplit('\n').next().unwrap_or_default();
        let has_other_tag = after.strip_prefix(':').is_some_and(|tag| tag.starts_with(continues));
        !before.ends_with(continues)
            && !after.starts_with(continues)
            && !has_other_tag
            && (literal.contains(['/', ':']) || line.to_lowercase().contains("image"))
    };
    template.match_indices(literal).map(|(at, _)| at..at + literal.len()).filter(is_whole).collect()
}

impl RenderedChart {
    /// Renders once more when it is first asked for.
    pub(super) fn traced(&self, discovery: &Discovery, programs: &dyn Programs) -> &Trace {
        // Not `get_or_init`: a rayon thread that waits inside may pick up a job that needs the same cell.
        self.trace.get().unwrap_or_else(|| {
            let trace = Trace::of(self, discovery, programs);
            self.trace.get_or_init(|| trace)
        })
    }

    /// Does now the work of the first question about an origin.
    pub fn prepare_origins(&self, discovery: &Discovery, programs: &dyn Programs) {
        self.traced(discovery, programs);
    }

    /// What sets the tag of an image in one of the chart's objects, or else its digest or its name.
    pub fn image_origin(
        &self,
        object: &Object,
        site: &Site,
        discovery: &Discovery,
        programs: &dyn Programs,
    ) -> Option<Origin> {
        let fields = fields_of(object, site);
        let template = self.output.template_at(fields.first()?.span)?;
        let pieces = self.traced(discovery, programs).pieces(&fields);
        let name_end = ImageRef::split(&site.value).name.len();
        let of_version = || pieces.iter().filter(|piece| piece.range.end > name_end + 1);
        let is_tag_key =
            |piece: &&Piece| piece.leaf.path.last_key().is_some_and(|key| key.to_lowercase().ends_with("tag"));
        if let Some(piece) = of_version().find(is_tag_key).or(of_version().next()).or(pieces.last()) {
            return Some(self.origin_of(piece, template));
        }
        let (chart, path) = template.find(&self.inputs.charts)?;
        let text = self.inputs.charts[chart].text(path, programs)?;
        let range = literal_ranges(&text.text, &site.value).into_iter().next()?;
        Some(Origin { span: Span::new(text.id, range), key: None })
    }

    /// The values in the scalar at this place of the output that are parts of an image, once those have been traced.
    pub(super) fn traced_origins(&self, span: Span, template: &TemplateName) -> Vec<Origin> {
        let pieces = self.trace.get().and_then(|trace| trace.0.get(&span)).into_iter().flatten();
        pieces.map(|piece| self.origin_of(piece, template)).collect()
    }

    fn origin_of(&self, piece: &Piece, template: &TemplateName) -> Origin {
        let key =
            self.inputs.key_for(&piece.leaf, template).filter(|_| !matches!(piece.leaf.source, Source::Metadata(_)));
        Origin { span: piece.leaf.node.span, key }
    }
}
