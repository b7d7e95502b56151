//! Answers the editor's questions from a reading of the file.

use std::ops::Range;

use egui::Ui;

use super::explanation::Explanation;
use super::lookup::Field;
use super::reading::Reading;
use crate::analysis::assist::{Assistant, Completion, CompletionKind};
use crate::ui::editor::{Action, Host, Place, Suggestion, Suggestions};
use crate::ui::scene::Scene;
use crate::ui::theme::Icon;

pub struct Aids<'a, 'scene> {
    pub reading: &'a Reading,
    /// Whether the reading's offsets are those of the text on the screen.
    pub is_current: bool,
    pub explanation: &'a mut Explanation,
    pub scene: &'a mut Scene<'scene>,
}

impl Aids<'_, '_> {
    fn field_at(&self, place: Place) -> Option<Field> {
        self.is_current.then(|| self.reading.field_at(place)).flatten()
    }

    fn assistant(&self) -> Assistant<'_> {
        Assistant { discovery: self.reading.model.snapshot.discovery(), inventory: self.reading.model.inventory() }
    }
}

impl Host for Aids<'_, '_> {
    fn prepare_tip(&mut self, place: Place, text: &str) -> Option<Range<usize>> {
        let help = self.assistant().describe(text, place.offset);
        *self.explanation = Explanation::new(self.is_current.then_some(self.reading), place, help);
        self.explanation.range.clone()
    }

    fn show_tip(&mut self, ui: &mut Ui) {
        self.explanation.show(ui, self.scene);
    }

    fn link_at(&self, place: Place) -> Option<Range<usize>> {
        let field = self.field_at(place).filter(|field| field.is_on_value)?;
        self.reading.destination_of(&field).map(|_| field.word)
    }

    fn menu_items(&self, place: Place) -> Vec<(String, Action)> {
        let Some(field) = self.field_at(place) else { return Vec::new() };
        let subject = self.reading.title_of(self.reading.subject_of(&field));
        let destination = if field.flux_definition.is_some() { "definition" } else { &subject };
        let follow = self.reading.destination_of(&field).map(|_| (format!("Go to {destination}"), Action::Follow));
        let others = [
            (format!("Find references to {subject}"), Action::FindReferences),
            (format!("Rename {subject}…"), Action::Rename),
        ];
        follow.into_iter().chain(others).collect()
    }

    fn suggest(&mut self, offset: usize, text: &str) -> Option<Suggestions> {
        let completions = self.assistant().complete(text, offset);
        Some(Suggestions { range: completions.range, items: completions.items.into_iter().map(suggestion).collect() })
    }
}

fn suggestion(Completion { label, insert, kind, detail, description }: Completion) -> Suggestion {
    let icon = match kind {
        CompletionKind::Field => Icon::Braces,
        CompletionKind::Value => Icon::Equal,
        CompletionKind::Object => Icon::Link,
    };
    Suggestion { icon, label: label.into(), insert, detail, description: description.map(Into::into) }
}
