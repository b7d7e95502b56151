//! From a place in the text to a field of a built object, and on to what that field names.

use std::ops::Range;

use super::file_analysis::Shown;
use super::provenance::counterpart;
use super::{FileAnalysis, Place, Side};
use crate::discover::{ObjectIndex, Site};
use crate::source::Span;
use crate::yaml::FieldPath;

pub struct Field {
    pub object: ObjectIndex,
    /// In the built object.
    pub path: FieldPath,
    /// The key or value in the text that was asked about.
    pub word: Range<usize>,
    pub is_on_value: bool,
}

/// Where F12 leads from a word.
pub struct Definition {
    pub word: Range<usize>,
    pub span: Span,
    /// What is there, for a menu: `ConfigMap settings`, `base/app.yaml`.
    pub title: String,
}

/// Somewhere that a click leads.
#[derive(Clone)]
pub struct Link {
    /// `base/app.yaml:12`
    pub place: String,
    pub span: Span,
}

impl FileAnalysis {
    pub fn field_at(&self, place: Place) -> Option<Field> {
        let shown = self.shown_at(place)?;
        let path = shown.root.path_at(place.offset);
        let value = shown.root.at(&path).filter(|node| node.as_scalar().is_some() && node.span.touches(place.offset));
        let word = value.map_or_else(|| shown.root.locate_key(&path), |value| value.span).range();
        Some(Field {
            object: shown.object,
            path: counterpart(&path, &shown.root, self.object(shown.object).root()),
            word,
            is_on_value: value.is_some(),
        })
    }

    /// Where the object at a place has the key at `path`.
    pub fn key_in_document(&self, place: Place, path: &FieldPath) -> Option<Range<usize>> {
        Some(self.shown_at(place)?.root.locate_key(path).range())
    }

    fn shown_at(&self, place: Place) -> Option<&Shown> {
        let shown = &self.shown[place.side];
        let last = shown[..shown.partition_point(|shown| shown.root.span.start as usize <= place.offset)].last();
        last.filter(|shown| shown.root.span.touches(place.offset))
    }

    pub fn site_at(&self, object: ObjectIndex, path: &FieldPath) -> Option<&Site> {
        self.built.inventory().sites(object).fields.iter().find(|site| site.path == *path)
    }

    /// The object that a reference points to, or would if the deploy tool had not missed it.
    pub fn target_of(&self, field: &Field) -> Option<ObjectIndex> {
        self.built.inventory().intended(field.object, self.site_at(field.object, &field.path)?)
    }

    /// Follows a Flux variable, a path or a reference.
    pub fn definition_at(&self, place: Place) -> Option<Definition> {
        let field = self.field_at(place);
        let Self { snapshot, built, source, .. } = self;
        let in_file = |word, span: Span| Definition { word, span, title: snapshot.label(span.file.path()) };
        if let Some(field) = &field {
            let object = self.object(field.object);
            let variable = (place.side == Side::Left).then(|| built.variable_definition(&source.text, place.offset));
            let declared = variable
                .flatten()
                .or_else(|| snapshot.path_definition(built, object, &field.path))
                .or_else(|| snapshot.source_definition(built, object, &field.path));
            if let Some(span) = declared {
                return Some(in_file(field.word.clone(), span));
            }
            if let Some(target) = self.target_of(field) {
                let (span, title) = (self.definition(target), self.title_of(target));
                return Some(Definition { word: field.word.clone(), span, title });
            }
        }
        if place.side == Side::Right {
            let field = field?;
            let origin = self.chart_origin(self.written_at(field.object, &field.path))?;
            let value = origin.values.iter().map(|value| value.span).rfind(|span| !span.is_none());
            return Some(in_file(field.word, value.unwrap_or(origin.template)));
        }
        let (word, file) = super::paths::file_named_at(snapshot, source.id, place.offset)?;
        Some(in_file(word, Span::start_of(file)))
    }

    /// What a reference points to, or else the object that the field is in.
    pub fn subject_of(&self, field: &Field) -> ObjectIndex {
        self.target_of(field).unwrap_or(field.object)
    }

    /// Where a field is written, before any rule moved its place to the rule's own.
    pub fn written_at(&self, object: ObjectIndex, path: &FieldPath) -> Span {
        let object = self.object(object);
        let written = object.as_written().and_then(|root| root.at(&counterpart(path, object.root(), root)));
        written.map_or_else(|| object.locate(path), |node| node.span)
    }

    pub fn definition(&self, index: ObjectIndex) -> Span {
        match self.object(index).as_written() {
            Some(_) => self.written_at(index, &FieldPath::of_keys(&["metadata", "name"])),
            None => self.object(index).span(),
        }
    }

    /// `ConfigMap settings`
    pub fn title_of(&self, index: ObjectIndex) -> String {
        format!("{} {}", self.object(index).kind(), self.object(index).display_name())
    }

    pub fn link(&self, span: Span) -> Option<Link> {
        (!span.is_none()).then(|| Link { place: self.snapshot.place(span), span })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn an_item_is_followed_by_its_name_when_a_patch_moves_it() {
        let (written, built) = (node("c: [{name: app, image: a}]"), node("c: [{name: proxy}, {name: app, image: a}]"));
        assert_eq!(counterpart(&"c[0].image".parse().unwrap(), &written, &built).to_string(), "c[1].image");
        assert_eq!(counterpart(&"c[1].image".parse().unwrap(), &built, &written).to_string(), "c[0].image");
    }
}
