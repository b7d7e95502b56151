//! The diff of every file that is about to be written.

use egui::{Frame, Panel, Ui};

use super::{Answer, buttons, cancel, heading, large_area};
use crate::model::Remedy;
use crate::source::{FileUpdate, Severity, count};
use crate::ui::command::Command;
use crate::ui::editor::{Comparison, Language};
use crate::ui::scene::Model;
use crate::ui::theme;
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, banner, primary_button};

const LIST_WIDTH: f32 = 260.0;
const MOST_CAVEATS: usize = 4;

pub struct Review {
    title: String,
    remedy: Remedy,
    clears_recipe: bool,
    current: usize,
    /// Of the current file.
    comparison: Option<Comparison>,
}

impl Review {
    pub fn new(title: String, remedy: Remedy, clears_recipe: bool) -> Self {
        Self { title, remedy, clears_recipe, current: 0, comparison: None }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, model: Option<&Model>) -> Answer {
        let name =
            |update: &FileUpdate| model.map(|model| model.snapshot.label(update.file().path())).unwrap_or_default();
        heading(ui, &self.title);
        let Remedy { updates, caveats } = &self.remedy;
        for caveat in caveats.iter().take(MOST_CAVEATS) {
            banner(ui, Severity::Warning, caveat, |_| {});
        }
        if caveats.len() > MOST_CAVEATS {
            ui.weak(format!("And {} more.", caveats.len() - MOST_CAVEATS))
                .on_hover_text(caveats[MOST_CAVEATS..].join("\n"));
        }
        large_area(ui, |ui| {
            if updates.len() > 1 {
                let colors = theme::colors(ui.ctx());
                Panel::left("files to write").frame(Frame::new().fill(colors.panel)).default_size(LIST_WIDTH).show(
                    ui,
                    |ui| {
                        let event =
                            RowList::new("Files to write", updates.len(), Some(self.current)).show(ui, |ui, index| {
                                let new = updates[index].before.is_none().then(|| Piece::small("new", colors.success));
                                Row::new()
                                    .with(Piece::code(name(&updates[index]), colors.text))
                                    .trailing(new)
                                    .selected(index == self.current)
                                    .show(ui)
                            });
                        if let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event {
                            (self.current, self.comparison) = (index, None);
                        }
                    },
                );
            }
            let update = &updates[self.current];
            let titles = [name(update), "After writing".to_owned()];
            let compare = || {
                Comparison::new(
                    titles,
                    [update.old_text().into(), update.after.text.clone()],
                    Language::of(update.file().path()),
                )
            };
            self.comparison.get_or_insert_with(compare).show(ui);
        });
        buttons(ui, |ui| {
            let write = primary_button(ui, &format!("Write {}", count(updates.len(), "file")));
            if ui.memory(|memory| memory.focused().is_none()) {
                write.request_focus();
            }
            let command = || Command::Write { updates: updates.clone(), clears_recipe: self.clears_recipe };
            cancel(ui).or(write.clicked().then(|| Answer::Send(command())))
        })
    }
}
