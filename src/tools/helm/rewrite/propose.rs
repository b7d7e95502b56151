//! The edits that are likely to turn one image into another.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::WriteRequest;
use crate::manifest::ImageRef;
use crate::source::{TextEdit, apply_edits};
use crate::tools::helm::RenderedChart;
use crate::tools::helm::edit::Edit;
use crate::tools::helm::inputs::{Leaf, Source};
use crate::tools::helm::trace::{Piece, RenderedImage, literal_ranges, mark, read_marks};
use crate::tools::helm::values::printed;
use crate::yaml::{FieldPath, Node, Step};

/// Where a new tag goes, in the order of preference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Approach {
    /// The key that supplies the old tag.
    PresentKey,
    /// An empty or absent key beside the one that supplies the name.
    KeyBesideName,
    /// Whichever empty key the chart would prefer to the present one.
    AnyEmptyKey,
    /// The chart's `appVersion`, the end of the name's value, or the template itself.
    NoKey,
}

impl Approach {
    pub const ALL: [Self; 4] = [Self::PresentKey, Self::KeyBesideName, Self::AnyEmptyKey, Self::NoKey];
}

/// An empty or absent key that could take a tag.
#[derive(Clone)]
struct SpareKey {
    key: FieldPath,
    /// A value in the same mapping.
    beside: Option<Leaf>,
}

/// A spare key that an image takes its tag from once it is set, with the text that the template puts around it.
struct TagKey {
    spare: SpareKey,
    prefix: String,
    suffix: String,
}

pub(super) struct Proposer<'a> {
    chart: &'a RenderedChart,
    request: &'a WriteRequest<'a>,
    has_own_values: bool,
    leaves: Vec<Leaf>,
    /// For each key, the position of the leaf that decides it.
    deciding: OnceCell<FxHashMap<FieldPath, usize>>,
}

type Result<T> = std::result::Result<T, String>;

impl<'a> Proposer<'a> {
    pub fn new(chart: &'a RenderedChart, request: &'a WriteRequest<'a>, has_own_values: bool) -> Self {
        Self { chart, request, has_own_values, leaves: chart.inputs.leaves(), deciding: OnceCell::new() }
    }

    /// For all uses of one image. Empty if the approach does not apply.
    pub fn edits(&self, uses: &[&RenderedImage], new: &str, approach: Approach) -> Result<Vec<Edit>> {
        let trace = self.chart.traced(self.request.discovery, self.request.programs);
        let pieces: Vec<_> = uses.iter().map(|image| trace.pieces(&image.fields)).collect();
        let (old, wanted) = (ImageRef::split(&uses[0].text), ImageRef::split(new));
        let has_new_version = (old.tag, old.digest) != (wanted.tag, wanted.digest);
        let tag_keys = match approach {
            Approach::KeyBesideName | Approach::AnyEmptyKey | Approach::NoKey if has_new_version => {
                self.tag_keys(uses, &self.spare_keys(uses, &pieces, approach))
            }
            _ => Vec::new(),
        };
        let mut edits = Vec::new();
        for (position, (image, pieces)) in uses.iter().zip(&pieces).enumerate() {
            let mut change = Change { proposer: self, image, pieces, stretches: Vec::new(), edits: Vec::new() };
            let tag_key = tag_keys.get(position).and_then(Option::as_ref);
            let is_possible = if pieces.is_empty() && tag_key.is_none() {
                change.in_template(&image.text, new)
            } else {
                change.name(wanted) && (!has_new_version || change.version(wanted, tag_key, approach)?)
            };
            if !is_possible {
                return Ok(Vec::new());
            }
            for edit in change.finish()? {
                edits.extend((!edits.contains(&edit)).then_some(edit));
            }
        }
        Ok(edits)
    }

    /// For an image to which no approach applies.
    pub fn why_none(&self, image: &RenderedImage) -> String {
        let pieces = self.chart.traced(self.request.discovery, self.request.programs).pieces(&image.fields);
        let template = &image.object.0;
        let keys = pieces.iter().filter_map(|piece| self.chart.inputs.key_for(&piece.leaf, template));
        match keys.map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ") {
            keys if keys.is_empty() => format!("no value sets it in {}", template.0),
            keys => format!("{} makes it from {keys} in a form that the new image does not fit", template.0),
        }
    }

    /// None unless the tag comes from `Chart.yaml`.
    pub fn unset_tag_key(&self, image: &RenderedImage) -> Option<FieldPath> {
        let pieces = self.chart.traced(self.request.discovery, self.request.programs).pieces(&image.fields);
        if !pieces.iter().any(|piece| matches!(piece.leaf.source, Source::Metadata(_))) {
            return None;
        }
        let spares = self.spare_keys(&[image], &[pieces], Approach::AnyEmptyKey);
        self.tag_keys(&[image], &spares).pop().flatten().map(|found| found.spare.key)
    }

    fn deciding(&self, key: &FieldPath) -> Option<&Leaf> {
        let index = || {
            let keyed = self.leaves.iter().enumerate().rev();
            keyed
                .flat_map(|(position, leaf)| self.chart.inputs.keys(leaf).into_iter().map(move |key| (key, position)))
                .collect()
        };
        self.deciding.get_or_init(index).get(key).map(|&position| &self.leaves[position])
    }

    fn is_writable(&self, leaf: &Leaf) -> bool {
        let inputs = &self.chart.inputs;
        let is_users = match leaf.source {
            Source::Layer(layer) => !inputs.layers[layer].is_secret,
            Source::Defaults(chart) | Source::Metadata(chart) => inputs.charts[chart].is_own,
        };
        let file = leaf.node.span.file.path();
        let is_in_foreign_chart =
            || inputs.charts.iter().any(|chart| !chart.is_own && file.starts_with(&chart.location));
        is_users && !leaf.node.span.is_none() && !is_in_foreign_chart() && (self.request.may_write)(file)
    }

    /// Changes the leaf where it is written or, for a default of someone else's chart, overrides `key`.
    fn set_leaf(&self, leaf: &Leaf, key: Option<FieldPath>, new: &str) -> Result<Edit> {
        let old = leaf.node.as_scalar().map(|scalar| scalar.text.clone()).unwrap_or_default();
        match (key, leaf.source) {
            _ if self.is_writable(leaf) => Ok(Edit::Replace { span: leaf.node.span, old, new: new.into() }),
            (Some(key), Source::Defaults(_)) => self.add(key, Some(leaf), new),
            (Some(key), Source::Layer(layer)) if self.chart.inputs.layers[layer].is_secret => {
                Err(format!("`{key}` is set in a Secret or an encrypted file"))
            }
            (Some(key), _) if leaf.node.span.is_none() => Err(format!("`{key}` is set on the command line")),
            (Some(key), _) => {
                Err(format!("`{key}` is set in {}, which is not written to", leaf.node.span.file.path().display()))
            }
            (None, _) => Err("it takes its tag from the `appVersion` of a chart that is not yours".into()),
        }
    }

    fn set_spare(&self, SpareKey { key, beside }: &SpareKey, new: &str) -> Result<Edit> {
        match (self.deciding(key), beside, key.last_key()) {
            (Some(leaf), ..) => self.set_leaf(leaf, Some(key.clone()), new),
            (None, Some(leaf), Some(name)) if self.is_writable(leaf) && !leaf.path.is_root() => {
                Ok(Edit::Beside { span: leaf.node.span, key: name.into(), new: new.into() })
            }
            _ => self.add(key.clone(), beside.as_ref(), new),
        }
    }

    /// `near` is the default at the key, or one beside it.
    fn add(&self, key: FieldPath, near: Option<&Leaf>, new: &str) -> Result<Edit> {
        if !self.has_own_values {
            return Err(format!(
                "`{key}` is a default of a chart that is not yours, and there is no values file to set it in"
            ));
        }
        let before_index = |path: &FieldPath| -> FieldPath {
            path.steps().iter().take_while(|step| !matches!(step, Step::Index(_))).cloned().collect()
        };
        let list = near.filter(|_| before_index(&key) != key).and_then(|leaf| {
            Some((before_index(&key), self.chart.inputs.tree(leaf.source).at(&before_index(&leaf.path))?.clone()))
        });
        Ok(Edit::Add { key, list, new: new.into() })
    }

    fn is_empty(&self, key: &FieldPath) -> bool {
        self.deciding(key).is_none_or(|leaf| leaf.node.text().is_none_or(str::is_empty))
    }

    /// The key called `name` in the mapping of each piece.
    fn beside<'p>(
        &'p self,
        image: &'p RenderedImage,
        pieces: &'p [Piece],
        name: &'p str,
    ) -> impl Iterator<Item = SpareKey> + 'p {
        pieces.iter().filter_map(move |piece| {
            let key = self.chart.inputs.key_for(&piece.leaf, &image.object.0)?.parent()?.child(name);
            self.is_empty(&key).then(|| SpareKey { key, beside: Some(piece.leaf.clone()) })
        })
    }

    fn spare_keys(&self, uses: &[&RenderedImage], pieces: &[Vec<Piece>], approach: Approach) -> Vec<SpareKey> {
        let mut spares = Vec::new();
        for (image, pieces) in uses.iter().zip(pieces) {
            spares.extend(["tag", "imageTag"].into_iter().flat_map(|name| self.beside(image, pieces, name)));
        }
        if approach != Approach::KeyBesideName {
            let says_tag = |key: &FieldPath| {
                let name = key.last_key().unwrap_or_default().to_lowercase();
                name.ends_with("tag") || name.ends_with("version") && key.to_string().to_lowercase().contains("image")
            };
            let keys = self.leaves.iter().flat_map(|leaf| self.chart.inputs.keys(leaf));
            spares.extend(
                keys.filter(|key| says_tag(key) && self.is_empty(key)).map(|key| SpareKey { key, beside: None }),
            );
        }
        spares.sort_by(|a, b| a.key.cmp(&b.key));
        spares.dedup_by(|a, b| a.key == b.key);
        spares
    }

    /// Renders with each spare key set to the present tag and a mark, to see which of them each use takes.
    fn tag_keys(&self, uses: &[&RenderedImage], spares: &[SpareKey]) -> Vec<Option<TagKey>> {
        let tag = ImageRef::split(&uses[0].text).tag.unwrap_or("1.0.0");
        let fill = |(number, spare)| self.set_spare(spare, &format!("{tag}{}", mark(number))).ok();
        let edits: Vec<_> = spares.iter().enumerate().filter_map(fill).collect();
        if edits.is_empty() {
            return Vec::new();
        }
        let Some(output) = self.chart.inputs.edited(&edits).render_marked(self.request.programs) else {
            return Vec::new();
        };
        let objects: FxHashMap<_, _> = output.keyed().collect();
        let is_in_tag = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        let key_in = |field: &Node| {
            let (plain, marks) = read_marks(field.as_str()?);
            let &(number, at) = marks.first()?;
            let before = plain[..at].strip_suffix(tag).or(plain[..at].strip_suffix(tag.trim_start_matches('v')))?;
            let prefix = &before[before.trim_end_matches(is_in_tag).len()..];
            let suffix = &plain[at..plain.len() - plain[at..].trim_start_matches(is_in_tag).len()];
            Some(TagKey { spare: spares.get(number)?.clone(), prefix: prefix.to_owned(), suffix: suffix.to_owned() })
        };
        let key_of = |image: &&RenderedImage| {
            let root = objects.get(&image.object)?.root();
            image.fields.iter().find_map(|field| key_in(root.at(&field.path)?))
        };
        uses.iter().map(key_of).collect()
    }
}

/// The edits for one use of an image. Each step says whether it found a way.
struct Change<'a> {
    proposer: &'a Proposer<'a>,
    image: &'a RenderedImage,
    pieces: &'a [Piece],
    /// New text for ranges of the image, each within the piece at that position.
    stretches: Vec<(usize, Range<usize>, String)>,
    edits: Vec<Edit>,
}

impl Change<'_> {
    /// Replaces `range` through the one piece that can, given the text that the rest of the range keeps.
    fn replace(&mut self, range: Range<usize>, new: &str, is_usable: impl Fn(&Piece) -> bool) -> bool {
        let text = &self.image.text;
        if text[range.clone()] == *new {
            return true;
        }
        let mut fitting =
            self.pieces.iter().enumerate().filter(|(_, piece)| is_usable(piece)).filter_map(|(position, piece)| {
                let (start, end) = (piece.range.start.max(range.start), piece.range.end.min(range.end));
                if start > end || start == end && !range.is_empty() {
                    return None;
                }
                let middle = new.strip_prefix(&text[range.start..start])?.strip_suffix(&text[end..range.end])?;
                Some((position, start..end, middle.to_owned()))
            });
        let found = fitting.next();
        let is_found = found.is_some();
        self.stretches.extend(found);
        is_found
    }

    fn name(&mut self, wanted: ImageRef<'_>) -> bool {
        let image = self.image;
        let old = ImageRef::split(&image.text);
        if old.name == wanted.name {
            return true;
        }
        let has_host_key = |host: &&str| self.pieces.iter().any(|piece| piece.range == (0..host.len()));
        if let Some(host) = old.written_registry().filter(has_host_key) {
            let (new_host, path) = match wanted.written_registry() {
                Some(host) => (host, wanted.name[host.len() + 1..].to_owned()),
                None => (wanted.registry(), wanted.repository()),
            };
            if self.replace(0..host.len(), new_host, |_| true)
                && self.replace(host.len() + 1..old.name.len(), &path, |_| true)
            {
                return true;
            }
            self.stretches.clear();
        }
        if self.replace(0..old.name.len(), wanted.name, |_| true) {
            return true;
        }
        let is_literal = self.pieces.iter().all(|piece| piece.range.start > old.name.len());
        if is_literal {
            return self.in_template(old.name, wanted.name);
        }
        let (Some((head, _)), Some((new_head, new_last))) = (old.name.rsplit_once('/'), wanted.name.rsplit_once('/'))
        else {
            return false;
        };
        self.replace(0..head.len(), new_head, |_| true)
            && self.replace(head.len() + 1..old.name.len(), new_last, |_| true)
    }

    fn version(&mut self, wanted: ImageRef<'_>, tag_key: Option<&TagKey>, approach: Approach) -> Result<bool> {
        let (proposer, image) = (self.proposer, self.image);
        let old = ImageRef::split(&image.text);
        let (mut end, mut digest) = (image.text.len(), wanted.digest);
        let digest_start = end - old.digest.map_or(0, str::len);
        if let Some(position) = self.pieces.iter().position(|piece| piece.range.start >= digest_start) {
            // The template may print the `sha256:` itself.
            let range = self.pieces[position].range.clone();
            let new =
                digest.take().map_or("", |new| new.strip_prefix(&image.text[digest_start..range.start]).unwrap_or(new));
            self.stretches.push((position, range, new.to_owned()));
            end = digest_start - 1;
        } else if let Some(new) = digest.filter(|_| old.digest.is_none() && approach != Approach::NoKey) {
            let bare = new.split_once(':').map_or(new, |(_, bare)| bare);
            let declared =
                |name| proposer.beside(image, self.pieces, name).find(|spare| proposer.deciding(&spare.key).is_some());
            if let Some((spare, new)) = declared("digest").zip(Some(new)).or(declared("sha").zip(Some(bare))) {
                self.edits.push(proposer.set_spare(&spare, new)?);
                digest = None;
            }
        }
        let tag = wanted.tag.or(old.tag.filter(|_| wanted.digest.is_some()));
        let version = ImageRef { name: "", tag, digest }.to_string();
        let range = old.name.len()..end;
        if image.text[range.clone()] == version {
            return Ok(true);
        }
        if let Some(TagKey { spare, prefix, suffix }) = tag_key {
            let value = tag.and_then(|tag| tag.strip_prefix(prefix.as_str())?.strip_suffix(suffix.as_str()));
            let Some(value) = value.filter(|value| !value.is_empty()) else {
                return Err(format!("the chart writes its tag as `{prefix}…{suffix}`, which the new one does not fit"));
            };
            let value = digest.map_or(value.to_owned(), |digest| format!("{value}@{digest}"));
            self.edits.push(proposer.set_spare(spare, &value)?);
            return Ok(true);
        }
        let is_last_resort = approach == Approach::NoKey;
        let is_usable = |piece: &Piece| is_last_resort || !matches!(piece.leaf.source, Source::Metadata(_));
        Ok((is_last_resort || !range.is_empty()) && self.replace(range, &version, is_usable))
    }

    fn in_template(&mut self, old: &str, new: &str) -> bool {
        let Proposer { chart, request, .. } = self.proposer;
        let charts = &chart.inputs.charts;
        let Some((position, path)) = self.image.object.0.find(charts) else { return false };
        let own = &charts[position];
        if !own.is_own || !(request.may_write)(&own.location.join(path)) {
            return false;
        }
        let ranges = own.text(path, request.programs).map(|text| literal_ranges(&text.text, old)).unwrap_or_default();
        let edit = |range: &Range<usize>| Edit::Template {
            chart: position,
            path: path.to_owned(),
            range: range.clone(),
            new: SmolStr::from(new),
        };
        self.edits.extend(ranges.iter().map(edit));
        !ranges.is_empty()
    }

    fn finish(mut self) -> Result<Vec<Edit>> {
        self.stretches.sort_by_key(|(position, range, _)| (*position, range.start));
        for stretches in self.stretches.chunk_by(|a, b| a.0 == b.0) {
            let piece = &self.pieces[stretches[0].0];
            let in_leaf = |offset: usize| offset - piece.range.start + piece.start_in_leaf;
            let edit = |(_, range, text): &(usize, Range<usize>, String)| TextEdit {
                range: in_leaf(range.start)..in_leaf(range.end),
                text: text.clone(),
            };
            let new = apply_edits(
                &printed(&piece.leaf.node).unwrap_or_default(),
                &stretches.iter().map(edit).collect::<Vec<_>>(),
            );
            let key = self.proposer.chart.inputs.key_for(&piece.leaf, &self.image.object.0);
            self.edits.push(self.proposer.set_leaf(&piece.leaf, key, &new)?);
        }
        Ok(self.edits)
    }
}
