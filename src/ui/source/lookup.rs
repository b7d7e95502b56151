//! From a place in the text to a field of a built object, and on to what that field names.

use std::ops::Range;

use super::reading::{Reading, Shown};
use crate::discover::{ObjectIndex, Site};
use crate::source::Span;
use crate::ui::editor::{Place, Side};
use crate::yaml::{FieldPath, Node, Step};

pub struct Field {
    pub object: ObjectIndex,
    /// In the built object.
    pub path: FieldPath,
    /// The key or value in the text that was asked about.
    pub word: Range<usize>,
    pub is_on_value: bool,
    /// Where a Flux variable or `path` at this place leads.
    pub flux_definition: Option<Span>,
}

/// Somewhere that a click leads.
#[derive(Clone)]
pub struct Link {
    /// `base/app.yaml:12`
    pub place: String,
    pub span: Span,
}

impl Reading {
    pub fn field_at(&self, place: Place) -> Option<Field> {
        let shown = self.shown_at(place)?;
        let path = shown.root.path_at(place.offset);
        let value = shown.root.at(&path).filter(|node| node.as_scalar().is_some() && node.span.touches(place.offset));
        let word = value.map_or_else(|| shown.root.locate_key(&path), |value| value.span).range();
        let (built, object) = (&self.model.built, self.object(shown.object));
        let variable = (place.side == Side::Left).then(|| built.variable_definition(&self.source.text, place.offset));
        Some(Field {
            object: shown.object,
            flux_definition: variable.flatten().or_else(|| self.model.snapshot.path_definition(built, object, &path)),
            path: counterpart(&path, &shown.root, object.root()),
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
        self.model.inventory().sites(object).fields.iter().find(|site| site.path == *path)
    }

    /// The object that a reference points to, or would if the deploy tool had not missed it.
    pub fn target_of(&self, field: &Field) -> Option<ObjectIndex> {
        self.model.inventory().intended(field.object, self.site_at(field.object, &field.path)?)
    }

    /// Where following the field leads.
    pub fn destination_of(&self, field: &Field) -> Option<Span> {
        field.flux_definition.or_else(|| Some(self.definition(self.target_of(field)?)))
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
        (!span.is_none()).then(|| Link { place: self.model.snapshot.place(span), span })
    }
}

/// The same field in another version of a tree, where a patch may have moved list items. Items go by their name.
pub fn counterpart(path: &FieldPath, from: &Node, to: &Node) -> FieldPath {
    let (mut from, mut to) = (Some(from), Some(to));
    let mut result = FieldPath::ROOT;
    for step in path.steps() {
        from = from.and_then(|node| node.step(step));
        let name = from.and_then(|item| item.text_of("name"));
        let has_name = |item: &Node| name.is_some() && item.text_of("name") == name;
        let step = match to {
            Some(list) if !list.step(step).is_some_and(has_name) => {
                list.items().iter().position(has_name).map_or(step.clone(), Step::from)
            }
            _ => step.clone(),
        };
        to = to.and_then(|node| node.step(&step));
        result.push(step);
    }
    result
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
