//! The keys that the top line is nested under stay at the top of the view once they have scrolled out of it.

use egui::{Rect, Ui, vec2};

use super::geometry::Grid;
use super::text::{Motion, Selection, blocks};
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
    /// Outermost first. Where there is no room for all, the innermost stay: the breadcrumb has the rest.
    pub(super) fn sticky_lines(&mut self, grid: &Grid) -> Vec<usize> {
        let (top, pane) = (grid.visible_rows().start, &mut self.panes[grid.side]);
        let line_in = |row| self.layout.line_near(grid.side, row);
        let parents = pane.parents.of(&pane.buffer, line_in(top));
        let parents = &parents[parents.len().saturating_sub(most_lines(grid.rect.height()))..];
        let depth = |line| blocks::depth(pane.buffer.line(line));
        // A key lets go when the row under it is no longer in its block.
        let holds = |&(index, &parent): &(usize, &usize)| {
            (top..=top + index + 1).all(|row| depth(line_in(row)).is_none_or(|below| Some(below) > depth(parent)))
        };
        parents.iter().enumerate().take_while(holds).map(|(_, &line)| line).collect()
    }

    /// Draws the edge under the lines. A click on one goes there.
    pub(super) fn show_sticky_controls(&mut self, ui: &Ui, grid: &Grid, lines: &[usize]) {
        if lines.is_empty() {
            return;
        }
        let (colors, painter) = (theme::colors(ui.ctx()), ui.painter_at(grid.rect));
        let bottom = grid.rect.top() + lines.len() as f32 * size::LINE;
        painter.hline(grid.rect.x_range(), bottom - size::HAIRLINE / 2.0, (size::HAIRLINE, colors.border));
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
