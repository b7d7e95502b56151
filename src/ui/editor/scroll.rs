//! The one scroll that both sides share, and its bars.

use std::ops::Range;

use egui::{Color32, Id, Rangef, Rect, Response, Role, Sense, Ui, Vec2, WidgetInfo, vec2};

use super::geometry::{Grid, SCROLL_TRACK};
use super::{Editor, Place, sticky};
use crate::ui::theme::{self, radius, size, space};

/// Kept free around the cursor, and after the end of the text.
const MARGIN: Vec2 = vec2(2.0 * size::LINE, 2.0 * size::LINE);
const TICK_HEIGHT: f32 = 3.0;

/// How to bring the cursor into view.
#[derive(Clone, Copy)]
pub enum Reveal {
    Nearest,
    /// In the middle unless it is well in view already, and with this many bytes after it.
    Centered(usize),
}

#[derive(Default)]
pub struct Scroll {
    pub offset: Vec2,
    pub reveal: Option<Reveal>,
    /// The last jump, until the user scrolls or moves. It is repeated when the room or the rows change, as they do
    /// while a window opens and its first preview arrives.
    jump: Option<Reveal>,
    /// The narrower side's text area in the last frame.
    view: Vec2,
    content: Vec2,
}

impl Scroll {
    pub fn jump(&mut self, reveal: Reveal) {
        (self.reveal, self.jump) = (Some(reveal), Some(reveal));
    }

    pub fn repeat_jump(&mut self) {
        self.reveal = self.reveal.or(self.jump);
    }

    pub fn forget_jump(&mut self) {
        self.jump = None;
    }

    pub fn top_row(&self) -> usize {
        (self.offset.y / size::LINE) as usize
    }

    pub fn page_rows(&self) -> isize {
        ((self.view.y / size::LINE) as isize - 1).max(1)
    }

    pub fn shows_row(&self, row: usize) -> bool {
        (self.top_row()..=self.top_row().saturating_add_signed(self.page_rows())).contains(&row)
    }

    pub fn turn_page(&mut self, forward: bool) {
        self.offset.y += self.page_rows() as f32 * if forward { size::LINE } else { -size::LINE };
    }

    /// Keeps in place what moved from one row to another.
    pub fn shift(&mut self, from_row: usize, to_row: usize) {
        self.offset.y += (to_row as f32 - from_row as f32) * size::LINE;
    }

    /// `target` is measured from the start of the text. If it is too large, its start wins.
    fn bring_into_view(&mut self, target: Rect, view: Vec2, reveal: Reveal) {
        let mut room = target.expand2(MARGIN.min(view / 4.0));
        room.min.y = room
            .min
            .y
            .min(target.top() - (sticky::most_lines(view.y) + 1) as f32 * size::LINE)
            .max(target.top() - view.y / 3.0);
        if matches!(reveal, Reveal::Centered(_)) {
            room.max.y = room.max.y.max(target.bottom() + view.y / 5.0);
        }
        let nearest = self.offset.max(room.max.to_vec2() - view).min(room.min.to_vec2());
        let jumps = matches!(reveal, Reveal::Centered(_)) && nearest.y != self.offset.y;
        self.offset.y =
            if jumps { ((target.top() - view.y * 0.4) / size::LINE).round() * size::LINE } else { nearest.y };
        self.offset.x = if room.right() <= view.x { 0.0 } else { nearest.x };
    }

    fn clamp(&mut self) {
        self.offset = self.offset.min(self.content - self.view).max(Vec2::ZERO);
    }

    /// Lets the user drag along `axis`, and returns where the handle is on the track.
    fn drag_bar(&mut self, response: &Response, axis: usize) -> Rangef {
        let track = Rangef::new(response.rect.min[axis], response.rect.max[axis]);
        let length = (track.span() * self.view[axis] / self.content[axis]).max(size::ROW).min(track.span());
        let per_point = (self.content[axis] - self.view[axis]).max(1.0) / (track.span() - length).max(1.0);
        let handle_at =
            |offset: f32| Rangef::new(track.min + offset / per_point, track.min + offset / per_point + length);
        if let Some(pointer) = response.interact_pointer_pos() {
            if !response.ctx.input(|input| input.pointer.primary_pressed()) {
                self.offset[axis] += response.drag_delta()[axis] * per_point;
            } else if !handle_at(self.offset[axis]).contains(pointer[axis]) {
                self.offset[axis] = (pointer[axis] - track.min - length / 2.0) * per_point;
            }
            self.clamp();
            self.forget_jump();
            response.ctx.request_repaint();
        }
        handle_at(self.offset[axis])
    }
}

impl Editor {
    /// Applies the wheel and any wish to see the cursor.
    pub(super) fn settle_scroll(&mut self, ui: &Ui, area: Rect, grids: &[Grid]) {
        if ui.rect_contains_pointer(area) {
            let wheel = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta));
            if wheel != Vec2::ZERO {
                self.scroll.offset -= wheel;
                self.scroll.forget_jump();
                self.tips.close();
            }
        }
        if area.height() != self.scroll.view.y {
            self.scroll.repeat_jump();
        }
        // A strip that appears while the user types must not cover the cursor.
        if let Some(grid) =
            grids.iter().find(|grid| grid.side == self.active && grid.text.height() < self.scroll.view.y)
            && self.has_keyboard(ui.ctx())
        {
            let at = self.cursor().offset;
            let cursor = Grid { scroll: Vec2::ZERO, ..*grid }.range_rect(&self.panes[grid.side], &self.layout, at..at);
            if (0.0..self.scroll.view.y).contains(&(cursor.top() - grid.text.top() - self.scroll.offset.y)) {
                self.scroll.reveal.get_or_insert(Reveal::Nearest);
            }
        }
        // A view that is only being measured has no size to centre in.
        if !ui.is_sizing_pass()
            && let Some(grid) = grids.iter().find(|grid| grid.side == self.active)
            && let Some(reveal) = self.scroll.reveal.take()
        {
            let start = self.cursor().offset;
            let end = start + if let Reveal::Centered(length) = reveal { length } else { 0 };
            let target =
                Grid { scroll: Vec2::ZERO, ..*grid }.range_rect(&self.panes[grid.side], &self.layout, start..end);
            self.scroll.bring_into_view(target.translate(-grid.text.min.to_vec2()), grid.text.size(), reveal);
        }
        self.scroll.view = grids.iter().fold(area.size(), |view, grid| view.min(grid.text.size()));
        let widest = grids.iter().map(|grid| self.widest_in_view(grid)).fold(0.0, f32::max) + MARGIN.x;
        // Scrolling down to shorter lines must not pull the view back to the left.
        let held = if self.scroll.offset.x > 0.0 { self.scroll.content.x } else { 0.0 };
        let width = if self.options.wraps { 0.0 } else { widest.max(held) };
        self.scroll.content = vec2(width, self.layout.row_count() as f32 * size::LINE + MARGIN.y);
        self.scroll.clamp();
    }

    pub(super) fn show_scroll_bars(&mut self, ui: &Ui, track: Rect, grids: &[Grid]) {
        ui.painter().rect_filled(track, 0, theme::colors(ui.ctx()).canvas);
        self.paint_ticks(ui, track);
        if self.scroll.content.y > self.scroll.view.y {
            let track = track.with_max_y(track.bottom() - ui.style().interaction.resize_grab_radius_side);
            self.show_bar(ui, track, self.id.with("down"), 1);
        }

        if self.scroll.content.x - MARGIN.x > self.scroll.view.x || self.scroll.offset.x > 0.0 {
            for grid in grids {
                let bottom = grid.pointer_rect(ui).bottom();
                let track = grid.text.with_min_y(bottom - SCROLL_TRACK).with_max_y(bottom);
                let id = self.id.with(("across", grid.side));
                // It lies over the last line, so it is there only when wanted.
                if ui.rect_contains_pointer(grid.rect) || ui.ctx().is_being_dragged(id) {
                    self.show_bar(ui, track, id, 0);
                }
            }
        }
    }

    fn show_bar(&mut self, ui: &Ui, track: Rect, id: Id, axis: usize) {
        let response = ui.interact(track, id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, ["Scroll sideways", "Scroll"][axis]));
        let mut handle = track;
        Rangef { min: handle.min[axis], max: handle.max[axis] } = self.scroll.drag_bar(&response, axis);
        let opacity = if response.hovered() || response.dragged() { 0.55 } else { 0.25 };
        let color = theme::colors(ui.ctx()).text_quiet.gamma_multiply(opacity);
        ui.painter().rect_filled(handle.shrink((SCROLL_TRACK - size::SCROLL_BAR) / 2.0), radius::CONTROL, color);
    }

    /// Changes along the edge of the track, problems across it.
    fn paint_ticks(&self, ui: &Ui, track: Rect) {
        let colors = theme::colors(ui.ctx());
        let per_row = track.height() * size::LINE / self.scroll.content.y.max(track.height());
        let (changes, problems) = track.split_left_right_at_x(track.left() + TICK_HEIGHT);
        let problems = problems.shrink2(vec2(space::TINY, 0.0));
        let paint = |lane: Rect, ticks: &mut dyn Iterator<Item = (Range<usize>, Color32)>| {
            let mut painted_to = f32::MIN;
            for (rows, color) in ticks {
                let top = (track.top() + (rows.start as f32 + 0.5) * per_row - TICK_HEIGHT / 2.0).max(track.top());
                let bottom = top + rows.len().saturating_sub(1) as f32 * per_row + TICK_HEIGHT;
                if bottom > painted_to + size::HAIRLINE {
                    ui.painter().rect_filled(Rect::from_x_y_ranges(lane.x_range(), top..=bottom), 0, color);
                    painted_to = bottom;
                }
            }
        };
        let rows_of =
            |pairs: &Range<usize>| self.layout.row_of_pair(pairs.start)..self.layout.row_of_pair(pairs.end - 1) + 1;
        paint(changes, &mut self.layout.alignment.changes().iter().map(|pairs| (rows_of(pairs), colors.success)));
        for side in self.sides() {
            let mut ticks = self.panes[side].marks.iter().map(|mark| {
                let row = self.layout.row_of_pair(self.pair_of(Place { side, offset: mark.range.start }));
                (row..row + 1, colors.severity(mark.severity))
            });
            paint(problems, &mut ticks);
        }
    }

    fn widest_in_view(&self, grid: &Grid) -> f32 {
        let pane = &self.panes[grid.side];
        let rows = Grid { scroll: self.scroll.offset, ..*grid }.visible_rows();
        let segments = rows.filter_map(|row| pane.segment_in(&self.layout, grid.side, row));
        let columns = segments.map(|it| it.column_of(&pane.buffer, it.bytes.end) + pane.note_columns(it.line));
        columns.max().unwrap_or(0) as f32 * grid.cell_width
    }
}
