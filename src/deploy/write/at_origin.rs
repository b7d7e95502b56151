//! The edits that change a built field on the line that sets it.
//!
//! They are guesses, read off spans and texts. Whoever makes them must build the result to see what they did.

use std::ops::Range;

use smol_str::SmolStr;

use super::edit::{Edit, FieldPlace, Operation};
use super::history::{History, ImageHalf};
use super::locator::{Locator, Occurrence};
use crate::manifest::{ImageRef, Object};
use crate::rewrite::ImageRule;
use crate::source::Span;
use crate::yaml::{FieldPath, Node};

/// A new value for a field of a built object, or for a stretch of its text.
#[derive(Clone, Debug)]
pub struct FieldChange {
    pub path: FieldPath,
    pub part: Option<Range<usize>>,
    /// The whole field.
    pub old: Option<Node>,
    pub new: Node,
    /// Whether the old and the new text are images, with or without a version.
    pub is_image: bool,
}

/// A text that an edit replaces, which later `images` entries may match by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Renaming {
    pub setter: Span,
    pub half: ImageHalf,
    pub old: SmolStr,
    pub new: SmolStr,
}

#[derive(Debug, Default)]
pub struct OriginEdits {
    pub edits: Vec<Edit>,
    pub renamings: Vec<Renaming>,
    /// The halves of the image that a chart printed, and that its values must change.
    pub left_to_chart: Vec<ImageHalf>,
}

#[derive(Clone, Copy)]
pub struct Origins<'a, 'd> {
    pub locator: &'a Locator<'d>,
    /// The parameters and templates from which an ApplicationSet made the target.
    pub templates: &'a [Span],
}

impl FieldChange {
    pub fn old_text(&self) -> Option<&str> {
        let text = self.old.as_ref()?.text()?;
        self.part.clone().map_or(Some(text), |part| text.get(part))
    }

    /// What the field is to hold, if it holds `now`.
    pub fn applied_to(&self, now: Option<&Node>) -> Option<Node> {
        let Some(part) = &self.part else { return Some(self.new.clone()) };
        let text = now?.text()?;
        Some(Node::string([text.get(..part.start)?, self.new.text()?, text.get(part.end..)?].concat()))
    }

    /// The text to look for where the field is written, and which of its occurrences.
    fn sought<'a>(&'a self, history: &History<'a>) -> Option<(&'a str, Occurrence)> {
        let Some(part) = &self.part else { return Some((history.written.text()?, Occurrence::Last)) };
        let (whole, text) = (self.old.as_ref()?.text()?, self.old_text()?);
        Some((text, Occurrence::Nth(whole.get(..part.start)?.matches(text).count())))
    }
}

impl Renaming {
    /// Those of an image whose written value is replaced whole.
    pub fn all_of(change: &FieldChange, history: &History<'_>) -> Vec<Self> {
        let images = change.old_text().zip(change.new.text()).filter(|_| change.is_image);
        let Some((old, new)) = images.map(|(old, new)| (halves(old), halves(new))) else { return Vec::new() };
        let both = [(ImageHalf::Name, old.0, new.0), (ImageHalf::Version, old.1, new.1)];
        let renaming = |(half, old, new): (_, &str, &str)| {
            (old != new).then(|| Self { setter: history.written.span, half, old: old.into(), new: new.into() })
        };
        both.into_iter().filter_map(renaming).collect()
    }
}

pub fn halves(image: &str) -> (&str, &str) {
    image.split_at(ImageRef::split(image).name.len())
}

impl Origins<'_, '_> {
    /// Adds to `found` what replaces the old text. None if some of it is not found.
    pub fn replace_text(
        self,
        change: &FieldChange,
        history: &History<'_>,
        is_printed: bool,
        found: &mut OriginEdits,
    ) -> Option<()> {
        let (old, new) = (change.old_text()?, change.new.as_str()?);
        if !change.is_image {
            let words = differing_parts(old, new);
            let sought = change.sought(history).filter(|(text, _)| *text == old);
            let edit = (self.in_variables(history, &words))
                .or_else(|| self.locator.replace_part(history.written.span, sought?, 0..old.len(), new))
                .or_else(|| Some(self.in_value(history.written.span, &words, Occurrence::Last)?.0))?;
            found.edits.push(edit);
            return Some(());
        }
        let ((old_name, old_version), (new_name, new_version)) = (halves(old), halves(new));
        for (half, old_half, new_half) in
            [(ImageHalf::Name, old_name, new_name), (ImageHalf::Version, old_version, new_version)]
        {
            if old_half == new_half {
                continue;
            }
            let words = match half {
                ImageHalf::Name => differing_parts(old_half, new_half),
                ImageHalf::Version => differing_versions(old_half, new_half),
            };
            if let Some(edit) = self.in_variables(history, &words) {
                found.edits.push(edit);
                continue;
            }
            let entry = history.setter(half);
            let (from, to) = match entry {
                Some(entry) => self.in_entry(entry, half, &words, ImageRef::split(new), &mut found.edits)?,
                None if is_printed => {
                    found.left_to_chart.push(half);
                    (old_half, new_half)
                }
                None => {
                    let exact = self.in_written(change, history, half, old_half, new_half);
                    let (edit, replaced) = (exact.map(|edit| (edit, (old_half, new_half))))
                        .or_else(|| self.in_value(history.written.span, &words, Occurrence::Last))?;
                    found.edits.push(edit);
                    replaced
                }
            };
            let setter = entry.map_or(history.written.span, |entry| entry.cause.span);
            found.renamings.push(Renaming { setter, half, old: from.into(), new: to.into() });
        }
        Some(())
    }

    fn in_written(
        self,
        change: &FieldChange,
        history: &History<'_>,
        half: ImageHalf,
        old: &str,
        new: &str,
    ) -> Option<Edit> {
        let (image, occurrence) = change.sought(history)?;
        let name = halves(image).0;
        let part = if half == ImageHalf::Name { 0..name.len() } else { name.len()..image.len() };
        if image[part.clone()] != *old {
            return None;
        }
        self.locator.replace_part(history.written.span, (image, occurrence), part, new)
    }

    fn in_variables(self, history: &History<'_>, words: &[(&str, &str)]) -> Option<Edit> {
        let in_variable = |&span: &Span| {
            words.iter().find_map(|(old, new)| self.locator.replace_word(span, (old, Occurrence::Last), new))
        };
        history.variables.iter().find_map(in_variable).map(Edit::of_setting)
    }

    /// Replaces the first of `words` that the value holds, or else a template behind it.
    fn in_value<'w>(
        self,
        span: Span,
        words: &[(&'w str, &'w str)],
        occurrence: Occurrence,
    ) -> Option<(Edit, (&'w str, &'w str))> {
        let places = || [span].into_iter().chain(self.templates.iter().copied());
        words.iter().find_map(|&(old, new)| {
            let edit = places().find_map(|place| self.locator.replace_word(place, (old, occurrence), new))?;
            Some((Edit { source: span, ..edit }, (old, new)))
        })
    }

    /// Returns the pair of `words` that it has used.
    fn in_entry<'w>(
        self,
        entry: &ImageRule,
        half: ImageHalf,
        words: &[(&'w str, &'w str)],
        new: ImageRef<'_>,
        edits: &mut Vec<Edit>,
    ) -> Option<(&'w str, &'w str)> {
        let source = entry.cause.span;
        let value = match (entry_mapping(entry, self.locator), half) {
            (Some(mapping), ImageHalf::Version) => {
                edits.extend(set_version(&mapping, new, source));
                return words.first().copied();
            }
            (Some(mapping), ImageHalf::Name) => self.locator.node(&mapping.child("newName"))?.span,
            // Argo CD's `NAME=NEW_NAME:TAG`.
            (None, _) => source,
        };
        let (edit, replaced) = self.in_value(value, words, Occurrence::Last)?;
        edits.push(Edit { source, ..edit });
        Some(replaced)
    }

    /// What makes `entry` match after `renaming`. None if it does not name the old text, or cannot be found.
    pub fn keep_matching(self, entry: &ImageRule, renaming: &Renaming) -> Option<Edit> {
        let (name, version) = halves(&entry.old);
        let named = if renaming.half == ImageHalf::Name { name } else { version };
        if !named.contains(renaming.old.as_str()) {
            return None;
        }
        let words = match renaming.half {
            ImageHalf::Name => differing_parts(&renaming.old, &renaming.new),
            ImageHalf::Version => vec![(renaming.old.as_str(), renaming.new.as_str())],
        };
        Some(self.in_value(entry.cause.span, &words, Occurrence::Nth(0))?.0)
    }

    /// A copy of `entry` that matches after `renaming`, for an entry that other images may still need.
    pub fn matching_copy(self, entry: &ImageRule, renaming: &Renaming) -> Option<Edit> {
        let mapping = entry_mapping(entry, self.locator)?;
        let mut copy = self.locator.node(&mapping)?;
        *copy.get_mut("name")? = Node::string(entry.old.replacen(renaming.old.as_str(), &renaming.new, 1));
        Some(Edit::new(entry.cause.span, Operation::Append(mapping.parent()?, copy)))
    }

    /// Sets the whole field where it is written, or adds it to the object's own document.
    pub fn set_field(self, change: &FieldChange, history: Option<&History<'_>>, object: &Object) -> Option<Edit> {
        let value = Some(change.applied_to(change.old.as_ref())?);
        let in_document = || Some(self.locator.place(object.as_written()?.span)?.below(&change.path));
        let Some(history) = history else {
            let beside_siblings = || {
                let mapping = self.locator.place(object.root().at(&change.path.parent()?)?.span)?;
                Some(mapping.child(change.path.last_key()?))
            };
            let place = in_document().or_else(beside_siblings)?;
            let operation = match change.path.steps().last()?.as_key() {
                Some(_) => Operation::Set(place, value),
                None => Operation::Append(place.parent()?, value?),
            };
            return Some(Edit::new(object.span(), operation));
        };
        let source = history.written.span;
        let elsewhere = self.locator.place(source);
        // A `replicas` entry is known by its name.
        let count = elsewhere.as_ref().and_then(FieldPlace::parent).map(|entry| entry.child("count"));
        let holds_it = |place: &FieldPlace| self.locator.node(place) == change.old;
        let own = in_document().filter(|place| self.locator.node(place).is_some_and(|node| node.span == source));
        let place = [own, elsewhere, count].into_iter().flatten().find(holds_it)?;
        Some(Edit::new(source, Operation::Set(place, value)))
    }
}

/// The mapping of an `images` entry, if it is one and not a string.
pub(super) fn entry_mapping(entry: &ImageRule, locator: &Locator<'_>) -> Option<FieldPlace> {
    let name = locator.place(entry.cause.span)?;
    let is_name = name.path.steps().last()?.as_key() == Some("name");
    name.parent().filter(|_| is_name)
}

pub(super) fn set_version(entry: &FieldPlace, image: ImageRef<'_>, source: Span) -> [Edit; 3] {
    [("newTag", image.tag), ("digest", image.digest), ("tagSuffix", None)]
        .map(|(key, text)| Edit::new(source, Operation::Set(entry.child(key), text.map(Node::string))))
}

/// Both names, then both without the steps that they end with alike, then without those that they start with alike.
fn differing_parts<'a>(old: &'a str, new: &'a str) -> Vec<(&'a str, &'a str)> {
    let mut pairs = vec![(old, new)];
    for from_end in [true, false] {
        let cut =
            |name: &'a str| if from_end { name.rsplit_once('/') } else { name.split_once('/').map(|(a, b)| (b, a)) };
        let mut rest = (old, new);
        while let Some(((old, _), (new, _))) = cut(rest.0).zip(cut(rest.1)).filter(|(old, new)| old.1 == new.1) {
            rest = (old, new);
            pairs.push(rest);
        }
    }
    pairs
}

/// Both versions, then both without the colon, and without a `v` too.
fn differing_versions<'a>(old: &'a str, new: &'a str) -> Vec<(&'a str, &'a str)> {
    let without = |front: &str| old.strip_prefix(front).zip(new.strip_prefix(front));
    ["", ":", "@", ":v"].into_iter().filter_map(without).collect()
}
