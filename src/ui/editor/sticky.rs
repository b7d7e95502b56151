//! The keys that the top line is nested under stay at the top of the view once they have scrolled out of it.

use egui::{Rect, Ui, vec2};

use super::geometry::Grid;
use super::text::{Motion, Selection, Slot, blocks};
use super::{Buffer, Editor};
use crate::ui::theme::{self, size};

const MOST_LINES: usize = 5;
/// They take at most one in this many of the visible rows.
const ROWS_PER_LINE: f32 = 6.0;

/// How many lines may stick in a view of this height.
pub fn most_lines(height: f32) -> usize {
    ((height / size::LINE / ROWS_PER_LINE) as usize).min(MOST_LINES)
}

/// Finding parents reads back through the text, so it is done only when the top line or the text has changed.
#[derive(Default)]
pub struct Parents {
    /// The line and the buffer's revision that `lines` were found for.
    found_for: Option<(usize, usize)>,
    lines: Vec<usize>,
}

impl Parents {
    fn of(&mut self, buffer: &Buffer, line: usize) -> &[usize] {
        if self.found_for.replace((line, buffer.revision())) != Some((line, buffer.revision())) {
            self.lines = blocks::parents(buffer, line);
        }
        &self.lines
    }
}

impl Editor {
    /// The innermost parents of the first row that they leave uncovered, outermost first. The breadcrumb has the rest.
    pub(super) fn sticky_lines(&mut self, grid: &Grid) -> Vec<usize> {
        let (top, pane) = (grid.visible_rows().start, &mut self.panes[grid.side]);
        let mut line = self.layout.line_near(grid.side, top);
        let mut parents = pane.parents.of(&pane.buffer, line).to_vec();
        let mut sticky = Vec::new();
        for covered in 1..=most_lines(grid.rect.height()) {
            if !matches!(self.layout.slot(top + covered - 1), Some(Slot::Pair { .. })) {
                break;
            }
            parents.push(std::mem::replace(&mut line, self.layout.line_near(grid.side, top + covered)));
            parents.retain(|&parent| blocks::is_deeper(&pane.buffer, line, parent));
            if let Some(first) = parents.len().checked_sub(covered) {
                sticky = parents[first..].to_vec();
            }
        }
        // Lines that are in view anyway need not stick.
        let is_in_view = |&first: &usize| self.layout.row_of(grid.side, first) as f32 * size::LINE >= grid.scroll.y;
        if sticky.first().is_some_and(is_in_view) { Vec::new() } else { sticky }
    }

    /// Draws the edge under the lines. A click on one goes there.
    pub(super) fn show_sticky_controls(&mut self, ui: &Ui, grid: &Grid, lines: &[usize]) {
        if lines.is_empty() {
            return;
        }
        let (colors, painter) = (theme::colors(ui.ctx()), ui.painter_at(grid.rect));
        let bottom = grid.rect.top() + lines.len() as f32 * size::LINE;
        painter.hline(grid.rect.x_range(), bottom - size::HAIRLINE / 2.0, (size::HAIRLINE, colors.border));
        for (step, opacity) in [0.35, 0.2, 0.08].into_iter().enumerate() {
            let y = bottom + (step as f32 + 0.5) * size::HAIRLINE;
            painter.hline(grid.rect.x_range(), y, (size::HAIRLINE, colors.shadow.gamma_multiply(opacity)));
        }
        for (index, &line) in lines.iter().enumerate() {
            let corner = grid.rect.min + vec2(0.0, index as f32 * size::LINE);
            let rect = Rect::from_min_size(corner, vec2(grid.rect.width(), size::LINE));
            if self.control(ui, grid, rect, ("sticky", index), format!("Go up to line {}", line + 1)).clicked() {
                self.active = grid.side;
                self.with_buffer(|buffer| {
                    buffer.select(Selection::at(buffer.line_start(line)));
                    buffer.move_cursor(Motion::LineStart, false);
                });
                self.focus();
            }
        }
    }
}
