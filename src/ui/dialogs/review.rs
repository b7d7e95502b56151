//! The diff of every file that is about to be written, and what follows from it.

use egui::{Response, Ui};

use super::{Answer, LARGE_SHARE, buttons, cancel, heading, large_area};
use crate::model::{Effect, EffectKind};
use crate::source::{FileUpdate, Severity, count};
use crate::ui::command::Command;
use crate::ui::editor::{Comparison, Language};
use crate::ui::scene::Model;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{
    Cut, Edge, ListEvent, Piece, Row, RowList, banner, primary_button, prose, section_title, split_panel, toolbar,
};

const FILES_SHARE: f32 = 0.24;
const CONSEQUENCES_SHARE: f32 = 0.3;

/// Further remarks are listed with the consequences.
const MOST_BANNERS: usize = 3;

pub struct WriteReview {
    title: String,
    updates: Vec<FileUpdate>,
    /// What is left as it is, and then the caveats.
    remarks: Vec<(Severity, String)>,
    /// For rewrites, and not for a quick fix.
    summary: Option<String>,
    effects: Vec<Effect>,
    current: usize,
    /// Of the current file.
    comparison: Option<Comparison>,
}

impl WriteReview {
    pub fn of_fix(title: String, updates: Vec<FileUpdate>, caveats: Vec<String>) -> Self {
        let remarks = caveats.into_iter().map(|caveat| (Severity::Warning, caveat)).collect();
        Self { title, updates, remarks, summary: None, effects: Vec::new(), current: 0, comparison: None }
    }

    pub fn of_rewrites(
        summary: String,
        updates: Vec<FileUpdate>,
        left: Vec<String>,
        caveats: Vec<String>,
        effects: Vec<Effect>,
    ) -> Self {
        let mut review = Self::of_fix("Apply rewrites to files".into(), updates, caveats);
        review.remarks.splice(..0, left.into_iter().map(|sentence| (Severity::Error, sentence)));
        Self { summary: Some(summary), effects, ..review }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, model: Option<&Model>) -> Answer {
        let name =
            |update: &FileUpdate| model.map(|model| model.snapshot.label(update.file().path())).unwrap_or_default();
        ui.set_width(ui.ctx().content_rect().width() * LARGE_SHARE);
        heading(ui, &self.title);
        if let Some(summary) = &self.summary {
            prose(ui, summary, theme::colors(ui.ctx()).text);
        }
        for (severity, remark) in self.remarks.iter().take(MOST_BANNERS) {
            banner(ui, *severity, remark, |_| {});
        }
        large_area(ui, |ui| {
            self.show_consequences(ui);
            if self.updates.len() > 1 {
                split_panel(ui, "files to write", Edge::Left, FILES_SHARE, |ui| self.show_files(ui, name));
            }
            let update = &self.updates[self.current];
            let compare = || {
                let texts = [update.old_text().into(), update.after.text.clone()];
                let secrecy = model.map(|model| model.snapshot.masker().secrecy(update.file())).unwrap_or_default();
                Comparison::new([name(update), "After writing".to_owned()], texts, Language::of(update.file().path()))
                    .concealed(secrecy)
            };
            self.comparison.get_or_insert_with(compare).show(ui);
        });
        buttons(ui, |ui| {
            let write = primary_button(ui, &format!("Write {}", count(self.updates.len(), "file")));
            if ui.memory(|memory| memory.focused().is_none()) {
                write.request_focus();
            }
            let command = || Command::Write { updates: self.updates.clone(), clears_recipe: self.summary.is_some() };
            cancel(ui).or(write.clicked().then(|| Answer::Send(command())))
        })
    }

    fn show_files(&mut self, ui: &mut Ui, name: impl Fn(&FileUpdate) -> String) {
        let colors = theme::colors(ui.ctx());
        toolbar(ui, |ui| section_title(ui, &count(self.updates.len(), "file")));
        let event = RowList::new("Files to write", self.updates.len(), Some(self.current)).show(ui, |ui, index| {
            let update = &self.updates[index];
            Row::new()
                .with(Piece::code(name(update), colors.text).cut(Cut::Segments))
                .trailing(update.before.is_none().then(|| Piece::small("new", colors.success)))
                .selected(index == self.current)
                .show(ui)
        });
        if let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event {
            (self.current, self.comparison) = (index, None);
        }
    }

    fn show_consequences(&self, ui: &mut Ui) {
        let remarks = self.remarks.get(MOST_BANNERS..).unwrap_or_default();
        let effects = &self.effects;
        if remarks.is_empty() && effects.is_empty() {
            return;
        }
        let colors = theme::colors(ui.ctx());
        let row = |ui: &mut Ui, index: usize| -> Response {
            if let Some((severity, remark)) = remarks.get(index) {
                let icon = Piece::icon(theme::severity_icon(*severity), colors.severity(*severity), "note");
                return Row::new().with(icon).with(Piece::prose(remark, colors.text)).show(ui);
            }
            let effect = &effects[index - remarks.len()];
            let (icon, color, word) = match effect.kind {
                EffectKind::Broken => (Icon::CircleX, colors.error, "broken"),
                EffectKind::Refused => (Icon::CircleX, colors.error, "refused"),
                EffectKind::Replaced => (Icon::TriangleAlert, colors.error, "replaced"),
                EffectKind::Deleted => (Icon::Trash2, colors.warning, "deleted"),
                EffectKind::Missed => (Icon::TriangleAlert, colors.warning, "missed"),
                EffectKind::Rolls => (Icon::RefreshCw, colors.accent, "rolls"),
            };
            let row = Row::new().with(Piece::icon(icon, color, "")).with(Piece::small(word, color));
            row.with(Piece::prose(&effect.subject, colors.text))
                .trailing(Piece::small(&effect.place, colors.text_quiet))
                .show(ui)
        };
        split_panel(ui, "consequences", Edge::Bottom, CONSEQUENCES_SHARE, |ui| {
            toolbar(ui, |ui| section_title(ui, "Once it is deployed"));
            RowList::new("Consequences", remarks.len() + effects.len(), None).show(ui, row);
        });
    }
}
