//! The selection, and moving between places in the files.

use std::sync::Arc;

use super::Session;
use crate::discover::ObjectIndex;
use crate::manifest::Object;
use crate::source::{FileId, Span};
use crate::ui::editor::Side;
use crate::ui::scene::{Model, Selection};
use crate::yaml::FieldPath;

/// Where going back leads.
pub(super) enum Place {
    Overview,
    File(Span),
}

impl Session {
    pub(super) fn carry_selection_over(&mut self, former: Option<&Model>, model: &Model) {
        let selected = self.selection.take().zip(former);
        let selected =
            selected.map(|(selection, former)| (former.inventory().object(selection.object).clone(), selection));
        if let Some((old, selection)) = selected.or(self.lost_selection.take()) {
            match counterpart(&old, selection.object, model) {
                Some(object) => self.selection = Some(Selection { object, ..selection }),
                None => self.lost_selection = Some((old, selection)),
            }
        }
    }

    /// A changed image, else any image, else any object, else whatever kept the target from loading.
    pub(super) fn show_something(&mut self, model: &Model) {
        let inventory = model.inventory();
        let images =
            || inventory.indexes().flat_map(|object| inventory.sites(object).images().map(move |site| (object, site)));
        let changed = images().find(|(object, site)| inventory.object(*object).changes_at(&site.path).next().is_some());
        let image =
            changed.or_else(|| images().next()).map(|(object, site)| Selection { object, path: site.path.clone() });
        match image.or_else(|| Some(Selection { object: inventory.indexes().next()?, path: FieldPath::ROOT })) {
            Some(selection) => self.select(selection),
            None => _ = model.findings.first().map(|finding| self.show(finding.span)),
        }
    }

    pub fn select(&mut self, selection: Selection) {
        let Some(object) = self.model.as_ref().and_then(|model| model.inventory().objects().get(selection.object.0))
        else {
            return;
        };
        let span = object.as_written().map_or(object.span(), |written| written.locate(&selection.path));
        self.trail.extend(self.shows_overview.then_some(Place::Overview));
        let position = self.model.as_ref().map(|model| model.position);
        _ = self.show(span);
        // A patch may have written the field, in a file that would bring another target's preview.
        if let Some(position) = position {
            self.preview_at(position);
        }
        self.selection = Some(selection);
    }

    pub fn show_overview(&mut self) {
        if !self.shows_overview {
            self.trail.extend(self.place());
            self.shows_overview = true;
        }
    }

    fn place(&self) -> Option<Place> {
        if self.shows_overview {
            return Some(Place::Overview);
        }
        let document = self.documents.current()?;
        let cursor = document.view.editor.buffer().cursor();
        Some(Place::File(Span::new(document.file(), cursor..cursor)))
    }

    /// Like [`Session::go_to`]. If a finding is there, the preview is that of a target which has it.
    pub fn go_to_finding(&mut self, span: Span) -> Result<(), String> {
        let model = self.model.as_ref().filter(|_| !span.is_none());
        if let Some(position) = model.and_then(|model| model.target_with(|finding| finding.span == span)) {
            self.preview_at(position);
        }
        self.go_to(span)
    }

    /// Like [`Session::show`], but leaves a trail and selects what is written there.
    pub fn go_to(&mut self, span: Span) -> Result<(), String> {
        let here = self.place();
        self.show(span)?;
        self.trail.extend(here);
        self.select_at(span);
        Ok(())
    }

    pub fn go_back(&mut self) {
        match self.trail.pop() {
            Some(Place::Overview) => self.shows_overview = true,
            Some(Place::File(span)) if self.show(span).is_ok() => self.select_at(span),
            _ => {}
        }
    }

    /// Selects the file's first object, unless one of its objects is selected.
    pub(super) fn select_in(&mut self, file: FileId) {
        let Some(objects) = self.model.as_ref().map(|model| model.inventory().objects()) else { return };
        let selected = self.selection.as_ref().and_then(|selection| objects.get(selection.object.0));
        if selected.is_none_or(|object| object.file() != file)
            && let Some(index) = objects.iter().position(|object| object.file() == file)
        {
            self.selection = Some(Selection { object: ObjectIndex(index), path: FieldPath::ROOT });
        }
    }

    fn select_at(&mut self, span: Span) {
        let Some(model) = &self.model else { return };
        let holds = |object: &Arc<Object>| object.file() == span.file && object.span().touches(span.start as usize);
        if let Some(index) = model.inventory().objects().iter().position(holds) {
            let written = model.inventory().objects()[index].as_written();
            let path = written.map(|written| written.path_at(span.start as usize)).unwrap_or_default();
            self.selection = Some(Selection { object: ObjectIndex(index), path });
        }
    }

    fn show(&mut self, span: Span) -> Result<(), String> {
        if span.is_none() {
            return Ok(());
        }
        self.open_file(span.file)?;
        if let Some(document) = self.documents.current_mut() {
            document.view.editor.go_to(Side::Left, span.range());
        }
        Ok(())
    }
}

/// The same object in a newer model. Rewrites change names, so it goes by what is written.
fn counterpart(old: &Object, index: ObjectIndex, model: &Model) -> Option<ObjectIndex> {
    fn written_name(object: &Object) -> Option<&str> {
        object.as_written().unwrap_or(object.root()).get("metadata")?.text_of("name")
    }
    let objects = model.inventory().objects();
    let is_alike = |new: &Arc<Object>| new.file() == old.file() && new.kind() == old.kind();
    let is_same = |new: &Arc<Object>| is_alike(new) && written_name(new) == written_name(old);
    let in_place = |test: &dyn Fn(&Arc<Object>) -> bool| objects.get(index.0).is_some_and(test).then_some(index);
    in_place(&is_same).or_else(|| objects.iter().position(is_same).map(ObjectIndex)).or_else(|| in_place(&is_alike))
}
