//! The bars above the source and the preview. Each is filled from the right.

use egui::{Align, FontId, Layout, RichText, Ui};

use crate::ide::{FileAnalysis, Form};
use crate::source::count;
use crate::ui::editor::Editor;
use crate::ui::theme::{self, Icon, font, space};
use crate::ui::widgets::{self, Piece, checkbox, icon_button};

/// What the preview's bar tells and offers. `exact` is `None` where the tool's output is the preview itself.
pub struct PreviewControls<'a> {
    pub analysis: &'a FileAnalysis,
    pub exact: Option<&'a mut bool>,
}

/// `collapsed` is given while the preview is out of sight, and this bar speaks for it.
pub fn show_for_source(ui: &mut Ui, editor: &mut Editor, label: &str, collapsed: Option<PreviewControls<'_>>) {
    if !editor.shows_preview() {
        editor.show_preview_button(ui);
    }
    editor.show_wrap_button(ui);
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
    if let Some(PreviewControls { analysis, exact }) = collapsed {
        if editor.change_count() == 0 {
            show_exact_switch(ui, exact);
        }
        show_summary(ui, editor, analysis);
        if analysis.form != Form::Spliced {
            ui.label(RichText::new(analysis.title()).font(font::small()).weak());
        }
    }
    show_title(ui, label, font::small_code());
}

pub fn show_for_preview(ui: &mut Ui, editor: &mut Editor, PreviewControls { analysis, exact }: PreviewControls<'_>) {
    editor.show_preview_button(ui);
    show_exact_switch(ui, exact);
    editor.show_change_buttons(ui);
    show_summary(ui, editor, analysis);
    show_title(ui, &analysis.title(), font::strong());
}

fn show_exact_switch(ui: &mut Ui, exact: Option<&mut bool>) {
    if let Some(exact) = exact {
        ui.add_space(space::SMALL);
        checkbox(ui, exact, RichText::new("Exact").font(font::small()))
            .on_hover_text("Show these objects as kustomize prints them: keys sorted, comments gone");
    }
}

fn show_summary(ui: &mut Ui, editor: &Editor, analysis: &FileAnalysis) {
    ui.add_space(space::SMALL);
    if analysis.misses > 0 {
        let color = theme::colors(ui.ctx()).error;
        ui.label(RichText::new(format!("{} missed", analysis.misses)).font(font::small_strong()).color(color));
        ui.add_space(space::SMALL);
    }
    if analysis.form == Form::Spliced {
        let changes =
            if editor.change_count() == 0 { "No changes".into() } else { count(editor.change_count(), "change") };
        ui.label(RichText::new(changes).font(font::small()).weak());
    }
}

fn show_title(ui: &mut Ui, title: &str, font: FontId) {
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        let piece = Piece::new(title, font, theme::colors(ui.ctx()).text);
        let galley = widgets::elided(ui.painter(), &piece, ui.available_width());
        ui.label(galley).accessible_name(title).on_hover_text(title);
    });
}
