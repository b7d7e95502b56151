//! A side panel that takes a share of its parent, so that it grows back with the window.

use egui::{Frame, Id, IdSalt, Panel, PanelState, Rangef, Ui, UiBuilder};

use crate::ui::theme::size;

/// Neither part of a split gets less than this share.
const SMALLEST_SHARE: f32 = 0.15;

#[derive(Clone, Copy)]
pub enum Edge {
    Left,
    Right,
    Bottom,
}

/// `name` must be unique in the window. The share starts as `default_share`, and changes only by a drag.
pub fn split_panel(ui: &mut Ui, name: &str, edge: Edge, default_share: f32, content: impl FnOnce(&mut Ui)) {
    let (panel, axis) = match edge {
        Edge::Left => (Panel::left(name), 0),
        Edge::Right => (Panel::right(name), 0),
        Edge::Bottom => (Panel::bottom(name), 1),
    };
    let (room, share_id) = (ui.available_size()[axis].max(1.0), Id::unique(("share", name)));
    let wanted = room * ui.data(|data| data.get_temp(share_id)).unwrap_or(default_share);
    // egui would go on from the size in points that the panel last had.
    let panel_id = ui.scope_id().with_salt(IdSalt::new(name));
    ui.data_mut(|data| data.remove::<PanelState>(panel_id));
    let range = Rangef::new(room * SMALLEST_SHARE, room * (1.0 - SMALLEST_SHARE));
    let panel = panel.frame(Frame::NONE).resizable(true).default_size(wanted.round()).size_range(range);
    let size = panel.show(ui, |ui| confined(ui, content)).response.rect.size()[axis];
    if ui.ctx().dragged_id().is_some() && (size - wanted).abs() > size::HAIRLINE {
        ui.data_mut(|data| data.insert_temp(share_id, size / room));
    }
}

/// Content that is too large is cut off; it must not push its panel open.
pub fn confined(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let rect = ui.available_rect_before_wrap();
    content(&mut ui.new_child(UiBuilder::new().max_rect(rect)));
    ui.take_available_space();
}
