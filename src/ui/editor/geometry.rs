//! Where things are on the screen.

use std::ops::Range;

use egui::{Pos2, Rangef, Rect, Vec2, pos2};

use super::Side;
use super::text::{Alignment, Buffer, cells};
use crate::ui::theme::{size, space};

pub const SCROLL_TRACK: f32 = size::SCROLL_BAR + space::SMALL + space::TINY;
const NARROWEST_PANE: f32 = 120.0;
const FEWEST_DIGITS: u32 = 3;

/// The horizontal extent of each side. Without a preview, the right one is empty.
pub fn columns(across: Rangef, split: Option<f32>) -> [Rangef; 2] {
    let margin = NARROWEST_PANE.min(across.span().max(0.0) / 2.0);
    let divider = |split: f32| (across.min + across.span() * split).max(across.min + margin).min(across.max - margin);
    let divider = split.map_or(across.max, |split| divider(split).round());
    [Rangef::new(across.min, divider), Rangef::new(divider, across.max)]
}

/// One side's place on the screen in this frame. From the left: problem icons, line numbers, change signs, text.
#[derive(Clone, Copy)]
pub struct Grid {
    pub side: Side,
    pub rect: Rect,
    /// The part of `rect` to the right of the gutter.
    pub text: Rect,
    pub cell_width: f32,
    pub scroll: Vec2,
}

impl Grid {
    pub fn new(side: Side, rect: Rect, line_count: usize, cell_width: f32) -> Self {
        let digits = (line_count.max(1).ilog10() + 1).max(FEWEST_DIGITS);
        let gutter = (2.0 * size::LINE + digits as f32 * cell_width).round();
        Self { side, rect, text: rect.with_min_x(rect.left() + gutter), cell_width, scroll: Vec2::ZERO }
    }

    pub fn visible_rows(&self) -> Range<usize> {
        self.row_at(self.rect.top())..self.row_at(self.rect.bottom()) + 1
    }

    pub fn visible_columns(&self) -> Range<usize> {
        self.column_at(self.text.left()) as usize..self.column_at(self.text.right()) as usize + 2
    }

    pub fn row_at(&self, y: f32) -> usize {
        ((y - self.rect.top() + self.scroll.y) / size::LINE) as usize
    }

    pub fn column_at(&self, x: f32) -> f32 {
        (x - self.x_of(0)) / self.cell_width
    }

    pub fn x_of(&self, column: usize) -> f32 {
        self.text.left() + space::TINY + (column as f32 * self.cell_width - self.scroll.x)
    }

    /// Gutter included.
    pub fn row_rect(&self, row: usize) -> Rect {
        let top = self.rect.top() + (row as f32 * size::LINE - self.scroll.y).round();
        Rect::from_x_y_ranges(self.rect.x_range(), top..=top + size::LINE)
    }

    pub fn cells_rect(&self, row: usize, columns: Range<usize>) -> Rect {
        Rect::from_x_y_ranges(self.x_of(columns.start)..=self.x_of(columns.end), self.row_rect(row).y_range())
    }

    /// Around the part of `range` that is on its first line.
    pub fn range_rect(&self, buffer: &Buffer, alignment: &Alignment, range: Range<usize>) -> Rect {
        let line = buffer.line_of(range.start);
        let column = |offset: usize| cells::column_of(buffer.line(line), offset - buffer.line_start(line));
        self.cells_rect(alignment.row_of(self.side, line), column(range.start)..column(range.end.max(range.start)))
    }

    /// Where a click puts the cursor.
    pub fn offset_near(&self, buffer: &Buffer, alignment: &Alignment, position: Pos2) -> usize {
        let row = self.row_at(position.y);
        if row >= alignment.row_count() {
            return buffer.text().len();
        }
        buffer.offset_at(alignment.line_near(self.side, row), self.column_at(position.x).round() as usize)
    }

    /// The character under a point, if there is one.
    pub fn offset_under(&self, buffer: &Buffer, alignment: &Alignment, position: Pos2) -> Option<usize> {
        let line = alignment.line_in(self.side, self.row_at(position.y))?;
        let offset = buffer.offset_at(line, self.column_at(position.x) as usize);
        (self.text.contains(position) && offset < buffer.line_range(line).end).then_some(offset)
    }

    pub fn icon_center(&self, row: usize) -> Pos2 {
        pos2(self.rect.left() + size::LINE / 2.0 + space::TINY, self.row_rect(row).center().y)
    }
}
