//! Answers the editor's questions from the analysis of its file.

use std::ops::Range;

use egui::Ui;

use super::tooltip;
use crate::ide::{Completion, CompletionKind, FileAnalysis, Hover};
use crate::ui::editor::{Action, Host, Place, Suggestion, Suggestions};
use crate::ui::scene::Scene;
use crate::ui::theme::Icon;

pub struct EditorHelp<'a, 'scene> {
    pub analysis: &'a FileAnalysis,
    /// Whether the analysis is of the text on the screen.
    pub is_current: bool,
    pub hover: &'a mut Hover,
    pub scene: &'a mut Scene<'scene>,
}

impl Host for EditorHelp<'_, '_> {
    fn prepare_tip(&mut self, place: Place, text: &str) -> Option<Range<usize>> {
        *self.hover = self.analysis.hover(place, text, self.is_current);
        self.hover.range.clone()
    }

    fn show_tip(&mut self, ui: &mut Ui) {
        tooltip::show(ui, self.hover, self.scene);
    }

    fn link_at(&self, place: Place) -> Option<Range<usize>> {
        if !self.is_current || self.analysis.field_at(place).is_some_and(|field| !field.is_on_value) {
            return None;
        }
        Some(self.analysis.definition_at(place)?.word)
    }

    fn menu_items(&self, place: Place) -> Vec<(String, Action)> {
        if !self.is_current {
            return Vec::new();
        }
        let definition = self.analysis.definition_at(place);
        let mut items = Vec::from_iter(definition.map(|it| (format!("Go to {}", it.title), Action::Follow)));
        if let Some(field) = self.analysis.field_at(place) {
            let subject = self.analysis.title_of(self.analysis.subject_of(&field));
            items.push((format!("Find references to {subject}"), Action::FindReferences));
            items.push((format!("Rename {subject}…"), Action::Rename));
        }
        items
    }

    fn suggest(&mut self, offset: usize, text: &str) -> Option<Suggestions> {
        let completions = self.analysis.complete(text, offset);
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
