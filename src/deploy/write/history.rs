//! How a built field came by its value: what was written, then `images` entries, then Flux's variables.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::deploy::Build;
use crate::manifest::{Change, Object};
use crate::rewrite::{ImagePass, ImageRule};
use crate::source::Span;
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Debug)]
pub struct History<'a> {
    /// What last set the whole field: a manifest's value, a patch's or a replacement's.
    pub written: &'a Node,
    /// The entries that matched it since, in order, whether or not they changed it.
    pub entries: Vec<&'a ImageRule>,
    /// Where the values of its variables are written.
    pub variables: Vec<Span>,
}

/// The two halves of an image, which different lines may set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageHalf {
    Name,
    /// The tag and the digest.
    Version,
}

impl ImageHalf {
    pub fn is_set_by(self, entry: &ImageRule) -> bool {
        let edit = &entry.edit;
        match self {
            Self::Name => edit.name.is_some(),
            Self::Version => edit.tag.is_some() || edit.digest.is_some() || edit.tag_suffix.is_some(),
        }
    }
}

impl<'a> History<'a> {
    /// `position` is that of `object` in the build.
    pub fn of(build: &'a Build, position: usize, object: &'a Object, path: &FieldPath) -> Option<Self> {
        let passes = build.trace.passes_over(position);
        let entry_of = |change: &Change| matched(passes).find(|entry| Arc::ptr_eq(&entry.cause, &change.cause));
        let mut history = Self { written: object.root().at(path)?, entries: Vec::new(), variables: Vec::new() };
        let (mut earlier, mut after_entries) = (object.changes(), history.written);
        while let Some(last) = earlier.iter().rposition(|change| wrote(change, history.written, path)) {
            let change = &earlier[last];
            let Some(old) = change.old.as_ref().filter(|old| old.text().is_some()) else { break };
            if let Some(entry) = entry_of(change) {
                history.entries.insert(0, entry);
            } else if old.span == history.written.span && old.text().is_some_and(|text| text.contains('$')) {
                // A variable that is not set has the field's own place.
                history.variables.extend(Some(change.cause.span).filter(|&span| span != old.span));
                after_entries = old;
            } else {
                break;
            }
            (history.written, earlier) = (old, &earlier[..last]);
        }
        let since = earlier.iter().rposition(|change| change.path.covers(path)).map_or(0, |last| last + 1);
        let later = &passes[passes.partition_point(|pass| pass.changes_before < since)..];
        let (entries, result) = replay(later, history.written.text().unwrap_or_default());
        if after_entries.text() == Some(result.as_str()) {
            history.entries = entries;
        }
        Some(history)
    }

    /// The last entry that sets this half. Without one, the written value does.
    pub fn setter(&self, half: ImageHalf) -> Option<&'a ImageRule> {
        self.entries.iter().copied().rfind(|entry| half.is_set_by(entry))
    }

    /// Each entry, with the place that set this half as the entry saw it.
    pub fn entries_by_setter(&self, half: ImageHalf) -> Vec<(Span, &'a ImageRule)> {
        let mut setter = self.written.span;
        let mut pairs = Vec::new();
        for &entry in &self.entries {
            pairs.push((setter, entry));
            if half.is_set_by(entry) {
                setter = entry.cause.span;
            }
        }
        pairs
    }
}

fn matched(passes: &[ImagePass]) -> impl Iterator<Item = &ImageRule> {
    passes.iter().flat_map(|pass| pass.matched.iter().map(|&entry| &pass.rules[entry]))
}

/// By value and not by position, since patches move list items.
fn wrote(change: &Change, node: &Node, path: &FieldPath) -> bool {
    change.new.as_ref().is_some_and(|new| new.span == node.span && new.text() == node.text())
        && (change.path == *path || change.path.pattern() == path.pattern())
}

/// The entries that match `image` in turn, and what they make of it. One that changes nothing leaves no other trace.
fn replay<'a>(passes: &'a [ImagePass], image: &str) -> (Vec<&'a ImageRule>, SmolStr) {
    let (mut entries, mut image) = (Vec::<&ImageRule>::new(), SmolStr::from(image));
    for entry in matched(passes) {
        let rest = image.strip_prefix(entry.old.as_str());
        let is_repeated = entries.last().is_some_and(|&last| std::ptr::eq(last, entry));
        if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '@'])) && !is_repeated {
            image = entry.edit.apply(&image);
            entries.push(entry);
        }
    }
    (entries, image)
}
