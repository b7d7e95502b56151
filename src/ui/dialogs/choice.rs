//! A question whose every answer is a command.

use egui::{RichText, Ui};

use super::{Answer, buttons, cancel, heading, large_area};
use crate::source::printable;
use crate::ui::command::Command;
use crate::ui::editor::Comparison;
use crate::ui::theme::{self, font};
use crate::ui::widgets::{primary_button, prose};

const MOST_FILES_NAMED: usize = 12;

pub struct Choice {
    pub title: String,
    pub explanation: &'static str,
    pub evidence: Evidence,
    /// The first is the one suggested.
    pub answers: Vec<(&'static str, Command)>,
}

/// What the question is about.
pub enum Evidence {
    Files(Vec<String>),
    Difference(Box<Comparison>),
}

impl Choice {
    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        heading(ui, &printable(&self.title));
        prose(ui, self.explanation, theme::colors(ui.ctx()).text);
        match &mut self.evidence {
            Evidence::Files(names) => {
                for name in names.iter().take(MOST_FILES_NAMED) {
                    ui.label(RichText::new(printable(name)).font(font::small_code()));
                }
                if names.len() > MOST_FILES_NAMED {
                    ui.weak(format!("And {} more.", names.len() - MOST_FILES_NAMED));
                }
            }
            Evidence::Difference(comparison) => large_area(ui, |ui| comparison.show(ui)),
        }
        buttons(ui, |ui| {
            let mut chosen = None;
            for (position, (label, command)) in self.answers.iter().enumerate() {
                let button = if position == 0 { primary_button(ui, label) } else { ui.button(*label) };
                if button.clicked() {
                    chosen = Some(Answer::Send(command.clone()));
                }
            }
            cancel(ui).or(chosen)
        })
    }
}
