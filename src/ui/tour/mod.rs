//! A guided tour of the demo. It sends the commands that a user's own clicks would send.

mod steps;
#[cfg(test)]
mod tests;

use egui::{Align, Align2, Area, Context, Frame, Id, Layout, Order, RichText, Ui, vec2};

use self::steps::STEPS;
use super::scene::Scene;
use super::theme::{self, font, size, space};
use super::widgets;

const WIDTH: f32 = size::TOOLTIP * 0.6;

#[derive(Default)]
pub struct Tour {
    /// Nothing when the tour is not running.
    step: Option<usize>,
    has_acted: bool,
}

impl Tour {
    /// The demo must be the open workspace, or on its way.
    pub fn start(&mut self) {
        self.go_to(Some(0));
    }

    fn go_to(&mut self, step: Option<usize>) {
        *self = Self { step: step.filter(|&step| step < STEPS.len()), has_acted: false };
    }

    pub fn show(&mut self, ctx: &Context, scene: &mut Scene<'_>) {
        let Some(step) = self.step else { return };
        if !self.has_acted
            && let Some(commands) = STEPS[step].commands(scene.model)
        {
            commands.into_iter().for_each(|command| scene.send(command));
            self.has_acted = true;
        }
        let corner = ctx.content_rect().left_bottom() + vec2(space::LARGE, -space::LARGE);
        let card = Area::new(Id::unique("tour")).accessible_name("Tour").order(Order::Foreground);
        card.pivot(Align2::LEFT_BOTTOM).default_pos(corner).show(ctx, |ui| {
            let frame = Frame::popup(ui.style()).stroke((size::HAIRLINE, theme::colors(ctx).accent));
            frame.inner_margin(space::LARGE).show(ui, |ui| self.show_card(ui, step));
        });
    }

    fn show_card(&mut self, ui: &mut Ui, step: usize) {
        let colors = theme::colors(ui.ctx());
        ui.set_width(WIDTH);
        widgets::section_title(ui, &format!("Tour · {} of {}", step + 1, STEPS.len()));
        ui.label(RichText::new(STEPS[step].title).font(font::heading()).color(colors.text_strong));
        widgets::prose(ui, STEPS[step].text, colors.text);
        ui.add_space(space::SMALL);
        let is_last = step + 1 == STEPS.len();
        ui.horizontal(|ui| {
            if !is_last && widgets::flat_button(ui, "Skip the tour").clicked() {
                self.go_to(None);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if widgets::primary_button(ui, if is_last { "Finish" } else { "Next" }).clicked() {
                    self.go_to(Some(step + 1));
                }
                if step > 0 && widgets::flat_button(ui, "Previous").clicked() {
                    self.go_to(Some(step - 1));
                }
            });
        });
    }
}
