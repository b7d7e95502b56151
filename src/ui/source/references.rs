//! The list of all that refers to one object.

use egui::{Align, Frame, Layout, Panel, RichText, Ui};

use crate::ide::references_to;
use crate::manifest::ObjectId;
use crate::source::count;
use crate::ui::command::Command;
use crate::ui::scene::{Scene, Selection};
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets::{self, ListEvent, Piece, Row, RowList};

/// egui makes no scroll area lower than this.
const FEWEST_VISIBLE_ROWS: usize = 3;
const MOST_VISIBLE_ROWS: usize = 6;

/// Kept by identity, so that the list follows edits.
pub struct References(pub ObjectId);

impl References {
    /// Along the bottom of `ui`. Returns whether it stays open.
    pub fn show(&self, ui: &mut Ui, scene: &mut Scene) -> bool {
        let model = scene.model;
        let inventory = model.inventory();
        let Some(referrers) = references_to(&model.built, &self.0) else { return false };
        let title = match referrers.len() {
            0 => format!("Nothing in this target refers to {} {}", self.0.kind, self.0.name),
            found => format!("{} to {} {}", count(found, "reference"), self.0.kind, self.0.name),
        };
        let selection =
            |row: usize| Selection { object: referrers[row].object, path: referrers[row].site.path.clone() };
        let current = (0..referrers.len()).find(|&row| scene.selection == Some(&selection(row)));
        let show_row = |ui: &mut Ui, row: usize| {
            let colors = theme::colors(ui.ctx());
            let (object, site) = (inventory.object(referrers[row].object), referrers[row].site);
            Row::new()
                .selected(current == Some(row))
                .with(Piece::text(format!("{} {}", object.kind(), object.display_name()), colors.text))
                .with(Piece::path(&site.path, colors.text_quiet))
                .trailing(referrers[row].is_missed.then(|| Piece::small("missed", colors.error)))
                .trailing(Piece::code(model.snapshot.label(object.file().path()), colors.text_quiet))
                .show(ui)
        };
        let height =
            size::BAR + referrers.len().clamp(FEWEST_VISIBLE_ROWS, MOST_VISIBLE_ROWS) as f32 * size::ROW + space::SMALL;
        let frame = Frame::new().fill(theme::colors(ui.ctx()).panel);
        let shown = Panel::bottom("references").frame(frame).resizable(false).exact_size(height).show(ui, |ui| {
            let stays_open = widgets::toolbar(ui, |ui| show_title(ui, title));
            if let Some(ListEvent::Moved(row) | ListEvent::Activated(row)) =
                RowList::new("References", referrers.len(), current).show(ui, show_row)
            {
                scene.send(Command::Select(selection(row)));
            }
            stays_open
        });
        shown.inner
    }
}

fn show_title(ui: &mut Ui, title: String) -> bool {
    ui.label(RichText::new(title).font(font::strong()));
    let close = |ui: &mut Ui| widgets::icon_button(ui, Icon::X, "Close references");
    !ui.with_layout(Layout::right_to_left(Align::Center), close).inner.clicked()
}
