//! Where things are on the screen.

use std::ops::Range;

use egui::{Pos2, Rangef, Rect, Ui, Vec2, pos2};

use super::Side;
use super::pane::Pane;
use super::text::Layout;
use crate::ui::theme::{size, space};

pub const SCROLL_TRACK: f32 = size::SCROLL_BAR + space::SMALL + space::TINY;
const NARROWEST_PANE: f32 = 120.0;
const SIGN_COLUMN: f32 = 14.0;
const FOLD_COLUMN: f32 = 14.0;
const FEWEST_DIGITS: u32 = 3;

/// The horizontal extent of each side. Without a preview, the right one is empty.
pub fn columns(across: Rangef, split: Option<f32>) -> [Rangef; 2] {
    let margin = NARROWEST_PANE.min(across.span().max(0.0) / 2.0);
    let divider = |split: f32| (across.min + across.span() * split).max(across.min + margin).min(across.max - margin);
    let divider = split.map_or(across.max, |split| divider(split).round());
    [Rangef::new(across.min, divider), Rangef::new(divider, across.max)]
}

/// One side's place on the screen in this frame. From the left: problem icons, line numbers, change signs, fold arrows, text.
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
        let gutter = (size::LINE + digits as f32 * cell_width + SIGN_COLUMN + FOLD_COLUMN).round();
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

    /// Around the part of `range` that is on its first row.
    pub fn range_rect(&self, pane: &Pane, layout: &Layout, range: Range<usize>) -> Rect {
        let (segment, part) = pane.segment_at(range.start);
        let column = |offset: usize| segment.column_of(&pane.buffer, offset);
        let row = layout.row_of(self.side, segment.line) + part;
        self.cells_rect(row, column(range.start)..column(range.end.max(range.start)))
    }

    /// Where a click puts the cursor.
    pub fn offset_near(&self, pane: &Pane, layout: &Layout, position: Pos2) -> usize {
        let row = self.row_at(position.y);
        match pane.segment_in(layout, self.side, row) {
            Some(segment) => segment.offset_at(&pane.buffer, self.column_at(position.x).round() as usize),
            None => {
                // The last row may be the header of a fold, which a click below the text must not open.
                let last_row = layout.row_count().saturating_sub(1);
                pane.buffer.line_range(layout.line_near(self.side, row.min(last_row))).end
            }
        }
    }

    /// The character under a point, if there is one.
    pub fn offset_under(&self, pane: &Pane, layout: &Layout, position: Pos2) -> Option<usize> {
        let segment = pane.segment_in(layout, self.side, self.row_at(position.y))?;
        let column = self.column_at(position.x) as usize;
        let columns = segment.indent..segment.column_of(&pane.buffer, segment.bytes.end);
        (self.text.contains(position) && columns.contains(&column)).then(|| segment.offset_at(&pane.buffer, column))
    }

    /// How many columns fit, with room for the cursor after the last.
    pub fn wrap_columns(&self) -> usize {
        ((self.text.width() - space::MEDIUM) / self.cell_width) as usize
    }

    /// The part that takes the pointer. The edges are left to the borders of the panels around, which can be dragged.
    pub fn pointer_rect(&self, ui: &Ui) -> Rect {
        let border = ui.style().interaction.resize_grab_radius_side;
        self.rect.with_min_x(self.rect.left() + border).with_max_y(self.rect.bottom() - border)
    }

    pub fn fold_arrow_rect(&self, row: usize) -> Rect {
        Rect::from_x_y_ranges(self.text.left() - FOLD_COLUMN..=self.text.left(), self.row_rect(row).y_range())
    }

    /// Where a changed line has its `+` or `−`. The line's number ends at its left edge.
    pub fn sign_rect(&self, row: usize) -> Rect {
        let arrow = self.fold_arrow_rect(row);
        Rect::from_x_y_ranges(arrow.left() - SIGN_COLUMN..=arrow.left(), arrow.y_range())
    }

    pub fn icon_center(&self, row: usize) -> Pos2 {
        pos2(self.rect.left() + size::LINE / 2.0 + space::TINY, self.row_rect(row).center().y)
    }
}
