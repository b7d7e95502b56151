//! Clicks, drags and the context menu.

use std::ops::Range;

use egui::{Button, CursorIcon, PointerButton, Pos2, Response, Ui, ViewportCommand};

use super::geometry::Grid;
use super::scroll::Reveal;
use super::text::Selection;
use super::{Action, Buffer, Editor, Host, Place};
use crate::ui::theme::space;

/// What a click selects, and a drag then adds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Character,
    Word,
    Line,
}

impl Unit {
    fn around(self, buffer: &Buffer, offset: usize) -> Range<usize> {
        match self {
            Self::Character => offset..offset,
            Self::Word => buffer.word_at(offset),
            Self::Line => buffer.whole_line_at(offset),
        }
    }
}

/// The last press of the primary button. egui counts clicks on release, too late to drag by words.
pub struct Press {
    time: f64,
    position: Pos2,
    unit: Unit,
    origin: Range<usize>,
}

impl Editor {
    pub(super) fn read_pointer(&mut self, ui: &Ui, response: &Response, grid: &Grid) {
        if response.hover_pos().is_some_and(|position| grid.text.contains(position)) {
            ui.ctx().set_cursor_icon(CursorIcon::Text);
        }
        let Some(position) = response.interact_pointer_pos() else { return };
        let offset = grid.offset_near(&self.panes[grid.side], &self.layout, position);
        let pressed = |button| ui.input(|input| input.pointer.button_pressed(button));
        if pressed(PointerButton::Primary) || pressed(PointerButton::Secondary) {
            response.request_focus();
            (self.active, self.tab_leaves) = (grid.side, false);
            self.tips.close();
        }
        if pressed(PointerButton::Primary) {
            self.press_at(ui, grid, position, offset);
        } else if response.dragged_by(PointerButton::Primary) {
            self.drag_to(offset);
            if !grid.rect.contains(position) {
                self.scroll.reveal = Some(Reveal::Nearest);
                ui.ctx().request_repaint();
            }
        } else if pressed(PointerButton::Secondary) && !self.buffer_of(grid.side).selection().range().contains(&offset)
        {
            self.select(Selection::at(offset));
        }
        if response.clicked() && ui.input(|input| input.modifiers.command) {
            self.perform(Action::Follow);
        }
    }

    /// The link under the pointer while Ctrl is held.
    pub(super) fn hovered_link(&self, response: &Response, grid: &Grid, host: &impl Host) -> Option<Range<usize>> {
        let position = response.hover_pos().filter(|_| response.ctx.input(|input| input.modifiers.command))?;
        let offset = grid.offset_under(&self.panes[grid.side], &self.layout, position)?;
        let link = host.link_at(Place { side: grid.side, offset })?;
        response.ctx.set_cursor_icon(CursorIcon::PointingHand);
        Some(link)
    }

    pub(super) fn show_menu(&mut self, ui: &mut Ui, host: &impl Host) {
        let items = host.menu_items(self.cursor());
        if !items.is_empty() {
            items.iter().for_each(|(label, action)| self.show_menu_item(ui, label, *action));
            ui.separator();
        }
        let is_editable = self.is_editable();
        if ui.add_enabled(is_editable, Button::new("Cut")).clicked() {
            self.cut(ui.ctx());
        }
        if ui.button("Copy").clicked() {
            self.copy(ui.ctx());
        }
        if ui.add_enabled(is_editable, Button::new("Paste")).clicked() {
            self.focus();
            ui.ctx().send_viewport_cmd(ViewportCommand::RequestPaste);
        }
        ui.separator();
        self.show_menu_item(ui, "Select all", Action::SelectAll);
        self.show_menu_item(ui, "Find", Action::Find);
    }

    fn show_menu_item(&mut self, ui: &mut Ui, label: &str, action: Action) {
        if ui.add(Button::new(label).shortcut_text(action.shortcut_text(ui.ctx()))).clicked() {
            self.focus();
            self.perform(action);
        }
    }

    fn press_at(&mut self, ui: &Ui, grid: &Grid, position: Pos2, offset: usize) {
        let (time, extends) = ui.input(|input| (input.time, input.modifiers.shift));
        let delay = ui.ctx().options(|options| options.input_options.max_double_click_delay);
        let repeated = self
            .press
            .take()
            .filter(|last| time - last.time < delay && last.position.distance(position) < space::SMALL);
        let unit = match repeated.map(|last| last.unit) {
            _ if position.x < grid.text.left() - space::MEDIUM => Unit::Line,
            None => Unit::Character,
            Some(Unit::Character) => Unit::Word,
            Some(Unit::Word | Unit::Line) => Unit::Line,
        };
        let buffer = self.buffer_of(grid.side);
        let origin =
            if extends { Selection::at(buffer.selection().anchor).range() } else { unit.around(buffer, offset) };
        self.press = Some(Press { time, position, unit, origin });
        self.drag_to(offset);
        self.events.moved = Some(self.cursor());
    }

    fn drag_to(&mut self, offset: usize) {
        let Some(Press { unit, origin, .. }) = &self.press else { return };
        let reached = unit.around(self.buffer_of(self.active), offset);
        let selection = if reached.start < origin.start {
            Selection { anchor: origin.end, cursor: reached.start }
        } else {
            Selection { anchor: origin.start, cursor: reached.end.max(origin.end) }
        };
        if selection != self.buffer_of(self.active).selection() {
            self.select(selection);
        }
    }
}
