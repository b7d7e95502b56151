//! The bars above the source and the preview. Each is filled from the right.

use egui::{Align, FontId, Layout, RichText, Ui};

use super::reading::{Form, Reading};
use crate::source::count;
use crate::ui::editor::Editor;
use crate::ui::theme::{self, Icon, font, space};
use crate::ui::widgets::{self, Piece, checkbox, icon_button};

pub fn show_for_source(ui: &mut Ui, editor: &mut Editor, label: &str) {
    if editor.has_secrets() {
        let revealed = editor.reveals_secrets();
        let (icon, name) =
            if revealed { (Icon::EyeOff, "Hide Secret values") } else { (Icon::Eye, "Reveal Secret values") };
        if icon_button(ui, icon, name).clicked() {
            editor.reveal_secrets(!revealed);
        }
    }
    if editor.buffer().is_read_only() {
        ui.add_space(space::SMALL);
        ui.label(RichText::new("Read-only").font(font::small()).weak());
    }
    show_title(ui, label, font::small_code());
}

/// `exact` is `None` where the tool's output is the preview itself.
pub fn show_for_preview(ui: &mut Ui, editor: &mut Editor, reading: &Reading, exact: Option<&mut bool>) {
    ui.add_space(space::SMALL);
    if let Some(exact) = exact {
        checkbox(ui, exact, RichText::new("Exact").font(font::small()))
            .on_hover_text("Show these objects as kustomize prints them: keys sorted, comments gone");
    }
    editor.show_change_buttons(ui);
    ui.add_space(space::SMALL);
    if reading.misses > 0 {
        let color = theme::colors(ui.ctx()).error;
        ui.label(RichText::new(format!("{} missed", reading.misses)).font(font::small_strong()).color(color));
        ui.add_space(space::SMALL);
    }
    if reading.form == Form::Spliced {
        let changes =
            if editor.change_count() == 0 { "No changes".into() } else { count(editor.change_count(), "change") };
        ui.label(RichText::new(changes).font(font::small()).weak());
    }
    show_title(ui, &reading.title(), font::strong());
}

fn show_title(ui: &mut Ui, title: &str, font: FontId) {
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let piece = Piece::new(title, font, theme::colors(ui.ctx()).text);
        let galley = widgets::elided(ui.painter(), &piece, ui.available_width());
        ui.label(galley).accessible_name(title).on_hover_text(title);
    });
}
