//! The divider between source and preview. Every editor is split alike, so that it stays put from file to file.

use egui::{Context, CursorIcon, Id, Rangef, Rect, Role, Sense, Ui, WidgetInfo};

use super::geometry::SCROLL_TRACK;
use crate::ui::theme::{self, size, space};

pub const EVEN_SPLIT: f32 = 0.5;

/// The share of the width that the source takes.
pub fn split(ctx: &Context) -> f32 {
    ctx.data(|data| data.get_temp(split_id())).unwrap_or(EVEN_SPLIT)
}

pub fn set_split(ctx: &Context, share: f32) {
    ctx.data_mut(|data| data.insert_temp(split_id(), share.clamp(0.0, 1.0)));
}

fn split_id() -> Id {
    Id::unique("editor split")
}

pub(super) fn show(ui: &Ui, id: Id, rect: Rect, x: f32) {
    let handle = Rect::from_x_y_ranges(Rangef::point(x).expand(space::TINY), rect.y_range());
    let response =
        ui.interact(handle, id, Sense::CLICK | Sense::DRAG).on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Divider"));
    if response.double_clicked() {
        set_split(ui.ctx(), EVEN_SPLIT);
    } else if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        set_split(ui.ctx(), (pointer.x - rect.left()) / (rect.width() - SCROLL_TRACK));
    }
    let colors = theme::colors(ui.ctx());
    let color = if response.hovered() || response.dragged() { colors.accent } else { colors.border };
    ui.painter().vline(x, rect.y_range(), (size::HAIRLINE, color));
}
