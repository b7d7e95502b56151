//! Asks for an object's new name.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Context, Frame, Id, Key, Layout, Modal, RichText, TextEdit, Ui};

use crate::ide::Renaming;
use crate::manifest::syntax::SUBDOMAIN;
use crate::source::count;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, font, size, space};
use crate::ui::widgets;

pub struct Rename {
    subject: Renaming,
    new: String,
    is_new: bool,
}

impl Rename {
    pub fn new(subject: Renaming) -> Self {
        Self { new: subject.old.to_string(), subject, is_new: true }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, scene: &mut Scene) -> bool {
        let frame = Frame::popup(&ctx.global_style()).inner_margin(space::HUGE);
        let modal = Modal::new(Id::unique("rename")).frame(frame).show(ctx, |ui| {
            ui.set_width(size::TOOLTIP);
            ui.spacing_mut().item_spacing.y = space::LARGE;
            ui.heading(format!("Rename {} {}", self.subject.kind, self.subject.old));
            self.show_field(ui);
            self.show_outlook(ui);
            let buttons = Layout::right_to_left(Align::Min);
            ui.horizontal(|ui| ui.with_layout(buttons, |ui| self.show_buttons(ui, scene)));
        });
        !modal.should_close()
    }

    fn show_field(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.new).hint_text("New name").font(font::code());
        let mut output = field.return_key(None).desired_width(f32::INFINITY).show(ui);
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            output.response.request_focus();
            output
                .state
                .cursor
                .set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(self.new.chars().count()))));
            output.state.store(ui.ctx(), output.response.id);
        }
    }

    fn show_outlook(&self, ui: &mut Ui) {
        let references = match self.subject.references {
            0 => "Nothing in this target refers to it.".into(),
            found => format!("It has {} in this target.", count(found, "reference")),
        };
        ui.weak(format!(
            "{references} The rename is added to Rewrites and previewed; no file changes until you apply it."
        ));
        // Only a warning: RBAC names, for one, may hold more.
        if !self.new.is_empty() && !(SUBDOMAIN.test)(&self.new) {
            let warning = format!("For most kinds, a name must be {}.", SUBDOMAIN.description);
            ui.label(RichText::new(warning).color(theme::colors(ui.ctx()).warning));
        }
    }

    fn show_buttons(&self, ui: &mut Ui, scene: &mut Scene) {
        let new = self.new.trim();
        let is_ready = !new.is_empty() && new != self.subject.old;
        let button = ui.add_enabled_ui(is_ready, |ui| widgets::primary_button(ui, "Preview rename")).inner;
        if button.clicked() || (is_ready && ui.input(|input| input.key_pressed(Key::Enter))) {
            scene.send(Command::AddRule(self.subject.rule(new)));
            ui.close();
        }
        if ui.button("Cancel").clicked() {
            ui.close();
        }
    }
}
