//! Two texts side by side, neither of which can be edited.

use egui::{Align, Label, Layout, RichText, Ui};

use super::arrange::PreviewVisibility;
use super::{Action, Buffer, Editor, Language, Preview, Side};
use crate::manifest::Secrecy;
use crate::source::count;
use crate::ui::theme::font;

pub struct Comparison {
    editor: Editor,
    has_shown_first_change: bool,
}

impl Comparison {
    pub fn new(titles: [String; 2], [left, right]: [String; 2], language: Language) -> Self {
        let mut editor = Editor::new(Buffer::new(left.clone()).read_only(), language);
        editor.names = titles;
        editor.preview_wish = PreviewVisibility::Always;
        editor.set_preview(left, 0, Preview::new(right));
        Self { editor, has_shown_first_change: false }
    }

    /// For two texts of a file that may hold a Secret's values without saying so.
    pub fn concealed(mut self, secrecy: Secrecy) -> Self {
        self.editor.conceal(secrecy);
        self
    }

    /// Fills the space that is left.
    pub fn show(&mut self, ui: &mut Ui) {
        self.editor.show_headers(ui, show_header);
        if self.editor.is_aligned()
            && !std::mem::replace(&mut self.has_shown_first_change, true)
            && !self.editor.layout.alignment.is_changed(0)
        {
            self.editor.perform(Action::NextChange);
        }
        self.editor.show(ui, &mut ());
    }
}

fn show_header(ui: &mut Ui, editor: &mut Editor, side: Side) {
    if !editor.is_aligned() {
        ui.weak("Comparing…");
    } else if side == Side::Right {
        editor.show_wrap_button(ui);
        editor.show_change_buttons(ui);
        ui.weak(match editor.change_count() {
            0 => "No difference".into(),
            changes => count(changes, "change"),
        });
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add(Label::new(RichText::new(&editor.names[side]).font(font::strong())).truncate());
    });
}
