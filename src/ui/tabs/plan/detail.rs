//! One planned object: what to know of it, then its changed fields or its patch.

use egui::{Align, Label, Layout, RichText, Ui};

use super::look;
use crate::analysis::plan::{Action, FieldChange, Planned, Remark, RemarkKind};
use crate::source::printable;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Colors, Icon, font};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, icon_button, padded, prose, remainder, segmented, toolbar};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Changes,
    Patch,
}

#[derive(Default)]
pub struct Detail {
    page: Page,
    current: Option<usize>,
}

impl Detail {
    /// For when another object is chosen.
    pub fn rewind(&mut self) {
        self.current = None;
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, planned: &Planned) {
        let colors = theme::colors(ui.ctx());
        toolbar(ui, |ui| self.header(ui, scene, planned));
        let page = if planned.has_patch() { self.page } else { Page::Changes };
        let remarks = if page == Page::Changes { planned.remarks() } else { Vec::new() };
        let length = remarks.len() + planned.fields.len();
        if length == 0 {
            let is_new = planned.action == Action::Create;
            let text = if is_new { "The baseline does not have it." } else { "Only the baseline has it." };
            return drop(padded(ui, |ui| prose(ui, text, colors.text_quiet)));
        }
        let field = |index: usize| &planned.fields[index - remarks.len()];
        let event = RowList::new("Planned changes", length, self.current).show(ui, |ui, index| {
            let row = match (remarks.get(index), page) {
                (Some(remark), _) => remark_row(remark, colors),
                (None, Page::Changes) => field_row(field(index), colors),
                (None, Page::Patch) => Row::new().with(Piece::code(json(&field(index).operation()), colors.text)),
            };
            row.selected(self.current == Some(index)).show(ui)
        });
        if let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event {
            self.current = Some(index);
            let span = remarks.get(index).map_or_else(|| field(index).span, |remark| remark.span);
            if !span.is_none() {
                scene.send(if event == Some(ListEvent::Moved(index)) {
                    Command::Track(span)
                } else {
                    Command::GoTo(span)
                });
            }
        }
    }

    fn header(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, planned: &Planned) {
        let colors = theme::colors(ui.ctx());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if planned.has_patch() {
                if icon_button(ui, Icon::Braces, "Copy the JSON patch").clicked() {
                    scene.send(Command::Copy { what: "the patch", text: json(&planned.patch()) });
                }
                if segmented(ui, &mut self.page, &[(Page::Changes, "Changes"), (Page::Patch, "Patch")]) {
                    self.rewind();
                }
            }
            remainder(ui, |ui| {
                let title = |text: &str, color| Label::new(RichText::new(text).font(font::strong()).color(color));
                ui.add(title(planned.action.name(), look(planned.action, colors).1));
                ui.add(title(&printable(&planned.id.to_string()), colors.text_strong).truncate());
            });
        });
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn remark_row(remark: &Remark, colors: &Colors) -> Row {
    let (icon, color) = match remark.kind {
        RemarkKind::Error => (Icon::CircleX, colors.error),
        RemarkKind::AppliesOverOld => (Icon::TriangleAlert, colors.warning),
        RemarkKind::ForcedBy => (Icon::Lock, colors.warning),
        RemarkKind::Data => (Icon::Database, colors.error),
        RemarkKind::Pods => (Icon::RotateCw, colors.text_quiet),
        RemarkKind::Note => (Icon::Info, colors.text_quiet),
    };
    Row::new()
        .with(Piece::icon(icon, color, ""))
        .with(Piece::text(remark.kind.label(), color))
        .with(remark.path.as_ref().map(|path| Piece::path(path, colors.text_strong)))
        .with(Piece::prose(&remark.text, colors.text))
}

fn field_row(field: &FieldChange, colors: &Colors) -> Row {
    let (old, new) = field.excerpts();
    let (icon, meaning) = match (&old, &new) {
        (None, _) => (Icon::Plus, "added"),
        (_, None) => (Icon::Minus, "removed"),
        _ => (Icon::Pencil, "changed"),
    };
    let arrow = (old.is_some() && new.is_some()).then(|| Piece::icon(Icon::ArrowRight, colors.text_quiet, "to"));
    Row::new()
        .with(Piece::icon(icon, colors.text_quiet, meaning))
        .with(Piece::path(&field.path, colors.text))
        .with(old.map(|text| Piece::code(text, colors.error)))
        .with(arrow)
        .with(new.map(|text| Piece::code(text, colors.success)))
}
