//! The field into which an event is pasted.

use egui::{ScrollArea, TextEdit, Ui};

use super::detail;
use crate::analysis::pull::{Event, read_events};
use crate::ui::theme::{self, font, size};
use crate::ui::widgets::{prose, section_title};

const ROWS: usize = 4;

#[derive(Default)]
pub struct EventForm {
    text: String,
    events: Vec<Event>,
    wants_focus: bool,
}

impl EventForm {
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn focus_when_shown(&mut self) {
        self.wants_focus = true;
    }

    /// Returns whether the events have changed.
    pub fn show(&mut self, ui: &mut Ui, strays: &[Event]) -> bool {
        let field = TextEdit::multiline(&mut self.text).font(font::small_code()).desired_rows(ROWS);
        let field = field.desired_width(f32::INFINITY).hint_text("Paste an event, or all of kubectl describe pod");
        let area = ScrollArea::vertical().id_salt("pull event").max_height(ROWS as f32 * size::LINE);
        let field = area.show(ui, |ui| ui.add(field)).inner.accessible_name("Event");
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let is_cleared = !self.text.is_empty() && ui.button("Clear").clicked();
        if is_cleared {
            self.text.clear();
        }
        if !self.text.trim().is_empty() && self.events.is_empty() {
            let hint = "This tells of no failed pull. Look for `Failed to pull image` among the pod's events.";
            prose(ui, hint, theme::colors(ui.ctx()).text_quiet);
        }
        for event in strays.iter().filter(|event| event.pod.is_none()) {
            section_title(ui, &event.stray_title());
            detail::cause(ui, &event.explanation, |_| ());
        }
        (field.changed() || is_cleared) && std::mem::replace(&mut self.events, read_events(&self.text)) != self.events
    }
}
