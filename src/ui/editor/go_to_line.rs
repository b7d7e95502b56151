//! The bar that asks for a line to go to.

use egui::{Key, RichText, Ui};

use super::Editor;
use super::find::{bar_row, field};
use super::scroll::Reveal;
use super::text::{Selection, indentation};
use crate::ui::theme::{self, Icon, font};
use crate::ui::widgets::icon_button;

#[derive(Default)]
pub struct LinePrompt {
    text: String,
    has_had_focus: bool,
}

/// `12` or `12:5`, counted from 1.
fn parse(text: &str) -> Option<(usize, Option<usize>)> {
    let number = |text: &str| text.trim().parse::<usize>().ok().map(|number| number.saturating_sub(1));
    let text = text.trim().trim_matches(':');
    match text.split_once(':') {
        Some((line, column)) => Some((number(line)?, Some(number(column)?))),
        None => Some((number(text)?, None)),
    }
}

impl Editor {
    pub(super) fn show_line_prompt(&mut self, ui: &mut Ui) {
        let Some(mut prompt) = self.line_prompt.take() else { return };
        let (lines, colors) = (self.buffer_of(self.active).line_count(), theme::colors(ui.ctx()));
        let (response, is_closed) = bar_row(ui, |ui| {
            let is_closed = icon_button(ui, Icon::X, "Close").clicked();
            let is_wrong = !prompt.text.trim().is_empty() && parse(&prompt.text).is_none();
            let color = if is_wrong { colors.error } else { colors.text_quiet };
            ui.label(RichText::new(format!("A line from 1 to {lines}")).font(font::small()).color(color));
            (field(ui, &mut prompt.text, self.id.with("line"), "Go to line").show(ui).response, is_closed)
        });
        let is_new = !std::mem::replace(&mut prompt.has_had_focus, true);
        if is_new {
            response.request_focus();
        }
        let pressed = |key| !is_new && ui.input(|input| input.key_pressed(key));
        if let Some((line, column)) = parse(&prompt.text).filter(|_| pressed(Key::Enter)) {
            let (buffer, line) = (self.buffer_of(self.active), line.min(lines - 1));
            let first_word = buffer.line_start(line) + indentation(buffer.line(line)).len();
            self.select(Selection::at(column.map_or(first_word, |column| buffer.offset_at(line, column))));
            self.scroll.jump(Reveal::Centered(0));
            self.focus();
        } else if is_closed || pressed(Key::Escape) {
            self.focus();
        } else if !response.lost_focus() {
            self.line_prompt = Some(prompt);
        }
    }
}
