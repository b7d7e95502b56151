//! The tooltip for a place in the text. It stays while the pointer is in it, so that its links can be clicked.

use std::ops::Range;

use egui::{Context, Event, Popup, PopupKind, Pos2, Rect, RectAlign, Response, ScrollArea, Ui};

use super::geometry::Grid;
use super::{Editor, Host, Mark, Place};
use crate::ui::theme::{self, size, space};
use crate::ui::widgets::prose;

const TALLEST: f32 = 18.0 * size::LINE;

#[derive(Default)]
pub struct Tips {
    open: Option<Tip>,
    /// Whether the pointer has moved since a tip was last looked for or dismissed.
    is_armed: bool,
    asked: Option<Place>,
    /// Each tip is a new popup, which egui then measures afresh.
    count: usize,
}

struct Tip {
    anchor: Rect,
    marks: Vec<Mark>,
    host_has_more: bool,
    rect: Rect,
}

impl Tips {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn close(&mut self) {
        (self.open, self.is_armed) = (None, false);
    }

    pub fn ask_about(&mut self, place: Place) {
        self.asked = Some(place);
    }

    /// Where the pointer has just come to rest, if it has.
    fn resting_pointer(&mut self, ctx: &Context) -> Option<Pos2> {
        let pointer = ctx.input(|input| input.pointer.clone());
        let position = pointer.hover_pos();
        if ctx.input(|input| {
            input.events.iter().any(|event| matches!(event, Event::PointerMoved(_) | Event::PointerGone))
        }) {
            let is_near = |tip: &Tip, position| {
                [tip.anchor, tip.rect].iter().any(|rect| rect.expand(space::SMALL).contains(position))
            };
            self.open.take_if(|tip| !position.is_some_and(|position| is_near(tip, position)));
            self.is_armed = self.open.is_none();
        }
        self.is_armed &= !pointer.any_down() && !Popup::is_any_open(ctx);
        let wait = ctx.global_style().interaction.tooltip_delay - pointer.time_since_last_movement();
        if self.is_armed && wait > 0.0 {
            ctx.request_repaint_after_secs(wait);
            return None;
        }
        position.filter(|_| std::mem::take(&mut self.is_armed))
    }
}

impl Editor {
    pub(super) fn show_tip(&mut self, ui: &Ui, sides: &[(Grid, Response)], host: &mut impl Host) {
        let hovered = sides.iter().find(|(_, response)| response.hovered());
        self.tips.is_armed &= hovered.is_some();
        let resting = if hovered.is_some() || self.tips.is_open() { self.tips.resting_pointer(ui.ctx()) } else { None };
        if let Some(place) = self.tips.asked.take() {
            let side = sides.iter().find(|(grid, _)| grid.side == place.side);
            self.open_tip(side.and_then(|(grid, _)| self.tip_at(grid, place.offset, host)));
        } else if let Some((position, (grid, _))) = resting.zip(hovered) {
            self.open_tip(match grid.offset_under(&self.panes[grid.side], &self.layout, position) {
                Some(offset) => self.tip_at(grid, offset, host),
                None => self.tip_beside_text(grid, position, host),
            });
        }
        let Some(tip) = &mut self.tips.open else { return };
        let popup = Popup::new(self.id.with(("tip", self.tips.count)), ui.ctx().clone(), tip.anchor, ui.layer_id());
        let popup =
            popup.kind(PopupKind::Tooltip).align(RectAlign::BOTTOM_START).width(size::TOOLTIP).interactable(true);
        let Some(shown) = popup.show(|ui| ScrollArea::vertical().max_height(TALLEST).show(ui, |ui| tip.show(ui, host)))
        else {
            return;
        };
        tip.rect = shown.response.rect;
        if ui.input(|input| input.pointer.any_click()) {
            self.tips.close();
        }
    }

    fn open_tip(&mut self, tip: Option<Tip>) {
        self.tips.count += usize::from(tip.is_some());
        self.tips.open = tip;
    }

    fn tip_at(&self, grid: &Grid, offset: usize, host: &mut impl Host) -> Option<Tip> {
        let pane = &self.panes[grid.side];
        let touches = |range: Range<usize>| (range.start..=range.end).contains(&offset);
        let line = pane.buffer.line_of(offset);
        let marks: Vec<Mark> =
            pane.marks_on(line).iter().filter(|mark| touches(pane.underline(mark))).cloned().collect();
        let explained = host.prepare_tip(Place { side: grid.side, offset }, pane.buffer.text());
        let host_has_more = explained.is_some();
        let range = explained.or_else(|| marks.first().map(|mark| pane.underline(mark)))?;
        let row_start = pane.segment_at(offset).0.bytes.start;
        let anchor = grid.range_rect(pane, &self.layout, range.start.max(row_start)..range.end);
        Some(Tip { anchor: anchor.intersect(grid.text), marks, host_has_more, rect: Rect::NOTHING })
    }

    /// Over a gutter icon or a note, the tip tells of all the line's marks.
    fn tip_beside_text(&self, grid: &Grid, position: Pos2, host: &mut impl Host) -> Option<Tip> {
        let (row, pane) = (grid.row_at(position.y), &self.panes[grid.side]);
        let marks = pane.marks_on(pane.segment_in(&self.layout, grid.side, row)?.line);
        let first = marks.iter().find(|mark| mark.note.is_some() || position.x < grid.text.left())?;
        let tip = self.tip_at(grid, first.range.start, host)?;
        let anchor =
            Rect::from_x_y_ranges(position.x - size::LINE..=position.x + size::LINE, grid.row_rect(row).y_range());
        Some(Tip { anchor, marks: marks.to_vec(), ..tip })
    }
}

impl Tip {
    fn show(&self, ui: &mut Ui, host: &mut impl Host) {
        ui.set_max_width(size::TOOLTIP);
        ui.spacing_mut().interact_size.y = size::ICON;
        for mark in &self.marks {
            ui.horizontal_top(|ui| {
                let colors = theme::colors(ui.ctx());
                ui.label(theme::icon(theme::severity_icon(mark.severity)).color(colors.severity(mark.severity)));
                ui.vertical(|ui| {
                    prose(ui, &mark.message, colors.text);
                    if let Some(help) = &mark.help {
                        prose(ui, help, colors.text_quiet);
                    }
                });
            });
        }
        if self.host_has_more {
            if !self.marks.is_empty() {
                ui.separator();
            }
            host.show_tip(ui);
        }
    }
}
