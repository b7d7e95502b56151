//! A guided tour of the demo. It sends the commands that a user's own clicks would send.

mod steps;
#[cfg(test)]
mod tests;

use egui::{Align, Frame, Layout, Margin, Panel, RichText, Ui};

use self::steps::STEPS;
use super::command::Command;
use super::scene::Scene;
use super::theme::{self, font, space};
use super::widgets;

#[derive(Default)]
pub struct Tour {
    /// Nothing when the tour is not running.
    step: Option<usize>,
    has_set_scope: bool,
    has_acted: bool,
}

impl Tour {
    /// The demo must be the open workspace, or on its way.
    pub fn start(&mut self) {
        self.go_to(Some(0));
    }

    fn go_to(&mut self, step: Option<usize>) {
        *self = Self { step: step.filter(|&step| step < STEPS.len()), ..Self::default() };
    }

    /// A strip across the top, which covers nothing that a step points at.
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let Some(step) = self.step else { return };
        if !std::mem::replace(&mut self.has_set_scope, true) {
            scene.send(STEPS[step].scope(scene.model));
        }
        if !self.has_acted
            && let Some(commands) = STEPS[step].commands(scene.model)
        {
            for command in commands {
                scene.send(command);
            }
            self.has_acted = true;
        }
        let colors = theme::colors(ui.ctx());
        let margin = Margin::symmetric(space::LARGE as i8, space::MEDIUM as i8);
        let frame = Frame::new().fill(colors.selection).inner_margin(margin);
        Panel::top("tour").frame(frame).resizable(false).show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                self.show_buttons(ui, step, scene);
                ui.add_space(space::LARGE);
                ui.with_layout(Layout::top_down(Align::Min), |ui| {
                    let title = format!("Tour, {} of {}: {}", step + 1, STEPS.len(), STEPS[step].title);
                    ui.label(RichText::new(title).font(font::strong()).color(colors.text_strong));
                    widgets::prose(ui, STEPS[step].text, colors.text);
                });
            });
        });
    }

    /// From the right.
    fn show_buttons(&mut self, ui: &mut Ui, step: usize, scene: &mut Scene<'_>) {
        let is_last = step + 1 == STEPS.len();
        if widgets::primary_button(ui, if is_last { "Finish" } else { "Next" }).clicked() {
            self.go_to(Some(step + 1));
        }
        if step > 0 && widgets::flat_button(ui, "Previous").clicked() {
            self.go_to(Some(step - 1));
        }
        if !is_last && widgets::flat_button(ui, "Skip the tour").clicked() {
            self.go_to(None);
        }
        // The tour takes its rules away with it, unless the user has made them their own.
        if self.step.is_none() && scene.model.snapshot.recipe == STEPS[step].recipe() {
            scene.send(Command::SetRecipe(Default::default()));
        }
    }
}
