//! Two versions of a kind, side by side.

use egui::{Align, Color32, Layout, Response, Sense, Ui, UiBuilder, vec2};

use super::page::Page;
use crate::analysis::explain::{Alteration, FieldChange};
use crate::ui::theme::{self, Icon, size};
use crate::ui::widgets::{self, ListEvent, Piece, Row, RowList};

#[derive(Default)]
pub struct Changes {
    current: Option<usize>,
}

impl Changes {
    pub fn show(&mut self, ui: &mut Ui, page: &Page) {
        let gvk = &page.explanation.gvk;
        let Some(comparison) = &page.comparison else {
            let title = format!("{} has only one version", gvk.kind);
            return widgets::empty_state(
                ui,
                Icon::GitCompare,
                &title,
                "Choose a kind with several, such as `hpa`.",
                |_| (),
            );
        };
        if comparison.changes.is_empty() {
            let title = format!("{} and {} have the same fields", comparison.since, gvk.version);
            return widgets::empty_state(
                ui,
                Icon::Equal,
                &title,
                "Limits, defaults and rules may still differ: see Fields.",
                |_| (),
            );
        }
        let colors = theme::colors(ui.ctx());
        let title = |version: &str| (Row::new().with(Piece::strong(version, colors.text_strong)), Some(colors.control));
        side_by_side(ui, [title(&comparison.since), title(&gvk.version)]);
        let event = RowList::new("Changed fields", comparison.changes.len(), self.current).show(ui, |ui, index| {
            let change = &comparison.changes[index];
            let old = side(ui, change, change.old_type.as_deref(), Alteration::Removed);
            let new = side(ui, change, change.new_type.as_deref(), Alteration::Added);
            side_by_side(ui, [old, new])
        });
        if let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event {
            self.current = Some(index);
        }
    }
}

/// One half of a change. `only_here` is the alteration that leaves the field on this side alone.
fn side(ui: &Ui, change: &FieldChange, r#type: Option<&str>, only_here: Alteration) -> (Row, Option<Color32>) {
    let colors = theme::colors(ui.ctx());
    let Some(r#type) = r#type else {
        return (Row::new().with(Piece::small("not in this version", colors.text_quiet)), None);
    };
    let (color, wash) = match change.alteration {
        Alteration::Added => (colors.success, colors.success_wash),
        Alteration::Removed => (colors.error, colors.error_wash),
        _ => (colors.warning, colors.warning_wash),
    };
    let is_labelled = only_here == Alteration::Added || change.alteration == only_here;
    let row = Row::new()
        .with(Piece::path(&change.field.path, colors.text_strong))
        .with(Piece::code(r#type, colors.text_quiet))
        .trailing(is_labelled.then(|| Piece::small(change.alteration.label(), color)));
    (row, Some(wash))
}

fn side_by_side(ui: &mut Ui, halves: [(Row, Option<Color32>); 2]) -> Response {
    let (rect, mut response) = ui.allocate_exact_size(vec2(ui.available_width(), size::ROW), Sense::hover());
    let (left, right) = rect.split_left_right_at_fraction(0.5);
    for (half, (row, wash)) in [left, right].into_iter().zip(halves) {
        if let Some(wash) = wash {
            ui.painter().rect_filled(half.shrink(size::HAIRLINE / 2.0), 0, wash);
        }
        response |= row.show(&mut ui.new_child(UiBuilder::new().max_rect(half).layout(Layout::top_down(Align::Min))));
    }
    response
}
