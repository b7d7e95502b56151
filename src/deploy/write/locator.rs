//! From the span of a built value to the text and the field that it was read from.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::edit::{Edit, FieldPlace, Operation};
use crate::source::{FileId, SourceText, Span, normalize_path};
use crate::tools::kustomize;
use crate::yaml::{Dialect, Documents, Node, is_mistakable};

pub struct Locator<'a> {
    pub documents: &'a dyn Documents,
    places: RefCell<FxHashMap<FileId, FxHashMap<Span, FieldPlace>>>,
}

/// Which occurrence of a text is meant.
#[derive(Clone, Copy, Debug)]
pub enum Occurrence {
    Nth(usize),
    Last,
}

impl<'a> Locator<'a> {
    pub fn new(documents: &'a dyn Documents) -> Self {
        Self { documents, places: RefCell::default() }
    }

    /// None for a value in YAML that a string holds, as an inline patch does.
    pub fn place(&self, span: Span) -> Option<FieldPlace> {
        if span.is_none() {
            return None;
        }
        self.places.borrow_mut().entry(span.file).or_insert_with(|| self.places_in(span.file)).get(&span).cloned()
    }

    fn places_in(&self, file: FileId) -> FxHashMap<Span, FieldPlace> {
        let mut places = FxHashMap::default();
        let Ok(parsed) = self.documents.parsed(file.path(), Dialect::Kubectl) else { return places };
        for (document, written) in parsed.documents.iter().enumerate() {
            written.root.walk(&mut |path, node| {
                places.entry(node.span).or_insert_with(|| FieldPlace { file, document, path: path.clone() });
            });
        }
        places
    }

    pub fn node(&self, place: &FieldPlace) -> Option<Node> {
        let parsed = self.documents.parsed(place.file.path(), Dialect::Kubectl).ok()?;
        parsed.documents.get(place.document)?.root.at(&place.path).cloned()
    }

    /// Where the text of the value at `span` stands: there, at its anchor, or in the file that a generator names there.
    pub fn text_behind(&self, span: Span) -> Option<(Arc<SourceText>, Range<usize>)> {
        if span.is_none() {
            return None;
        }
        let source = self.documents.text(span.file.path()).ok()?;
        let written = source.text.get(span.range())?;
        if let Some(name) = written.strip_prefix('*') {
            let anchor = format!("&{name} ");
            let start = source.text[..span.range().start].rfind(&anchor)? + anchor.len();
            let length = source.text[start..].find(['\r', '\n', ',', '#']).unwrap_or(0);
            let end = start + source.text[start..start + length].trim_end().len();
            return Some((source, start..end));
        }
        let is_of_generator = || self.place(span).is_some_and(|place| place.path.last_key() == Some("files"));
        if kustomize::is_kustomization_file(span.file.path()) && is_of_generator() {
            let name = written.trim_matches(['"', '\'']).rsplit('=').next()?;
            let file = self.documents.text(&normalize_path(&span.file.path().with_file_name(name))).ok()?;
            let whole = 0..file.text.len();
            return Some((file, whole));
        }
        Some((source, span.range()))
    }

    /// Finds `old` in the value at `span`, and replaces the stretch `part` of it.
    pub fn replace_part(
        &self,
        span: Span,
        (old, occurrence): (&str, Occurrence),
        part: Range<usize>,
        new: &str,
    ) -> Option<Edit> {
        let (source, range) = self.text_behind(span).filter(|_| !old.is_empty())?;
        let written = &source.text[range.clone()];
        let start = occurrence.among(written.match_indices(old).map(|(start, _)| start))?;
        Some(replacement(span, &source, range, start + part.start..start + part.end, new))
    }

    /// Replaces `old` where it stands in the value at `span` as a whole word.
    pub fn replace_word(&self, span: Span, (old, occurrence): (&str, Occurrence), new: &str) -> Option<Edit> {
        let (source, range) = self.text_behind(span).filter(|_| !old.is_empty())?;
        let written = &source.text[range.clone()];
        let is_letter = |letter: char| letter.is_alphanumeric() || "._".contains(letter);
        let is_word = |&start: &usize| {
            let continues_one = written[..start].ends_with(is_letter) && old.starts_with(is_letter);
            !continues_one && !written[start + old.len()..].starts_with(|next| is_letter(next) || next == '-')
        };
        let start = occurrence.among(written.match_indices(old).map(|(start, _)| start).filter(is_word))?;
        Some(replacement(span, &source, range, start..start + old.len(), new))
    }
}

impl Occurrence {
    fn among(self, mut starts: impl Iterator<Item = usize>) -> Option<usize> {
        match self {
            Self::Nth(number) => starts.nth(number),
            Self::Last => starts.last(),
        }
    }
}

/// `part` counts from the start of `value`. A whole scalar gets quotes if it would otherwise be no string.
fn replacement(origin: Span, source: &SourceText, value: Range<usize>, part: Range<usize>, new: &str) -> Edit {
    let needs_quotes = part.len() == value.len() && is_mistakable(new);
    let text = if needs_quotes { format!("\"{new}\"") } else { new.to_owned() };
    let span = Span::new(source.id, value.start + part.start..value.start + part.end);
    Edit::new(origin, Operation::Replace(span, text))
}
