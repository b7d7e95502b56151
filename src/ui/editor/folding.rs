//! Folding blocks, and the controls that fold and unfold: arrows in the gutter, a badge after a folded line, and the
//! row that stands for unchanged lines.

use std::ops::Range;

use egui::{Align2, CursorIcon, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::geometry::Grid;
use super::text::{Folds, Segment, Selection, Slot, blocks};
use super::{Editor, Side};
use crate::source::count;
use crate::ui::theme::{self, Icon, font, radius, size, space};

impl Editor {
    /// Folds the innermost open block that the cursor is in or on.
    pub(super) fn fold_at_cursor(&mut self) {
        let (side, buffer) = (self.active, self.buffer_of(self.active));
        let line = buffer.line_of(buffer.cursor());
        let is_open_header = blocks::starts_block(buffer, line) && self.fold_under(side, line).is_none();
        if let Some(header) = if is_open_header { Some(line) } else { blocks::parents(buffer, line).pop() } {
            self.fold(side, header);
        }
    }

    pub(super) fn unfold_at_cursor(&mut self) {
        let buffer = self.buffer_of(self.active);
        self.unfold(self.active, buffer.line_of(buffer.cursor()));
    }

    pub(super) fn fold_all(&mut self) {
        let side = if self.is_compared { Side::Left } else { self.active };
        self.rearrange(|editor| editor.panes[side].folds = Folds::everything(editor.buffer_of(side)));
        self.move_cursor_out_of_folds();
    }

    pub(super) fn unfold_all(&mut self) {
        self.rearrange(|editor| {
            for pane in &mut editor.panes {
                pane.folds = Folds::default();
            }
        });
    }

    /// Opens every fold that hides a pair.
    pub(super) fn unfold_around(&mut self, pair: usize) {
        for side in self.sides() {
            let mut folds = std::mem::take(&mut self.panes[side].folds);
            folds.remove_if(|fold| self.folded_pairs(side, fold).contains(&pair));
            self.panes[side].folds = folds;
        }
        self.arrange();
    }

    /// The pairs that a fold hides. Between compared texts, that includes what the other side adds to the block.
    pub(super) fn folded_pairs(&self, side: Side, lines: &Range<usize>) -> Range<usize> {
        let alignment = &self.layout.alignment;
        let mut end = alignment.pair_of(side, lines.end - 1) + 1;
        if !self.is_compared {
            return alignment.pair_of(side, lines.start)..end;
        }
        let depth = blocks::depth(self.buffer_of(side).line(lines.start - 1));
        let is_inside = |line| blocks::depth(self.buffer_of(side.other()).line(line)) > depth;
        let next = alignment.pair_of(side, lines.end);
        while end < next && alignment.line_in(side.other(), end).is_some_and(is_inside) {
            end += 1;
        }
        alignment.pair_of(side, lines.start - 1) + 1..end
    }

    /// A line, and the one that it is compared with. They fold together.
    fn partners(&self, side: Side, line: usize) -> impl Iterator<Item = (Side, usize)> + use<> {
        let alignment = &self.layout.alignment;
        let other = alignment.line_in(side.other(), alignment.pair_of(side, line));
        let other = other.filter(|_| self.is_compared && self.shows_preview).map(|line| (side.other(), line));
        std::iter::once((side, line)).chain(other)
    }

    /// The pairs that are folded under a line.
    fn fold_under(&self, side: Side, line: usize) -> Option<Range<usize>> {
        let mut partners = self.partners(side, line);
        partners.find_map(|(side, line)| Some(self.folded_pairs(side, self.panes[side].folds.under(line)?)))
    }

    fn fold(&mut self, side: Side, header: usize) {
        // The source keeps its folds through edits, while each new preview is a new text.
        let in_source = self
            .partners(side, header)
            .find(|&(side, line)| side == Side::Left && blocks::starts_block(self.buffer(), line));
        let (side, header) = in_source.unwrap_or((side, header));
        let pane = &mut self.panes[side];
        pane.folds.add(&pane.buffer, header);
        self.arrange();
        self.move_cursor_out_of_folds();
    }

    fn unfold(&mut self, side: Side, header: usize) {
        for (side, header) in self.partners(side, header) {
            self.panes[side].folds.remove_if(|fold| fold.start == header + 1);
        }
        self.arrange();
    }

    fn move_cursor_out_of_folds(&mut self) {
        let pair = self.pair_of(self.cursor());
        if self.layout.hidden(pair).is_some() {
            let header = self.layout.line_near(self.active, self.layout.row_of_pair(pair));
            self.select(Selection::at(self.buffer_of(self.active).line_range(header).end));
        }
    }

    /// A click changes the layout, so it ends the pass and asks for another frame.
    pub(super) fn show_fold_controls(&mut self, ui: &Ui, grid: &Grid) {
        let shows_arrows = ui.rect_contains_pointer(grid.rect.with_max_x(grid.text.left()));
        for row in grid.visible_rows() {
            let is_clicked = match self.layout.slot(row) {
                Some(Slot::Unchanged(pairs)) => self.show_unchanged_row(ui, grid, row, pairs),
                _ => self.panes[grid.side]
                    .segment_in(&self.layout, grid.side, row)
                    .is_some_and(|segment| self.show_block_controls(ui, grid, row, &segment, shows_arrows)),
            };
            if is_clicked {
                self.scroll.forget_jump();
                return ui.ctx().request_repaint();
            }
        }
    }

    fn show_block_controls(&mut self, ui: &Ui, grid: &Grid, row: usize, segment: &Segment, shows_arrow: bool) -> bool {
        let (side, line) = (grid.side, segment.line);
        let folded = self.fold_under(side, line);
        let mut is_clicked = false;
        if segment.is_first && (folded.is_some() || (shows_arrow && blocks::starts_block(self.buffer_of(side), line))) {
            let (icon, verb) =
                if folded.is_some() { (Icon::ChevronRight, "Unfold") } else { (Icon::ChevronDown, "Fold") };
            let rect = grid.fold_arrow_rect(row);
            let response = self.control(ui, grid, rect, ("arrow", row), format!("{verb} line {}", line + 1));
            let colors = theme::colors(ui.ctx());
            let color = if response.hovered() { colors.text_strong } else { colors.text_quiet };
            theme::paint_icon(&ui.painter_at(grid.rect), rect.center(), icon, color);
            is_clicked = response.clicked();
        }
        if let Some(pairs) = folded.as_ref().filter(|_| segment.is_last) {
            is_clicked |= self.show_badge(ui, grid, row, segment, pairs).clicked();
        }
        match folded {
            Some(_) if is_clicked => self.unfold(side, line),
            None if is_clicked => self.fold(side, line),
            _ => {}
        }
        is_clicked
    }

    /// Says how much is folded, and whether a problem or a change is among it.
    fn show_badge(&self, ui: &Ui, grid: &Grid, row: usize, segment: &Segment, pairs: &Range<usize>) -> Response {
        let (colors, alignment, pane) = (theme::colors(ui.ctx()), &self.layout.alignment, &self.panes[grid.side]);
        let lines = segment.line + 1..alignment.line_near(grid.side, pairs.end - 1) + 1;
        let bytes = pane.buffer.line_start(lines.start)..pane.buffer.line_start(lines.end);
        let first_mark = pane.marks.get(pane.marks.partition_point(|mark| mark.range.start < bytes.start));
        let first_change = alignment.changes().get(alignment.changes().partition_point(|it| it.end <= pairs.start));
        let (remark, color, fill) = match first_mark.filter(|mark| mark.range.start < bytes.end) {
            Some(mark) => (", with a problem", colors.severity(mark.severity), colors.severity_wash(mark.severity)),
            None if first_change.is_some_and(|it| it.start < pairs.end) => {
                (", changed", colors.accent, colors.accent_wash)
            }
            None => ("", colors.text_quiet, colors.control),
        };
        let text = count(lines.len(), "line") + remark;
        let galley = ui.painter().layout_no_wrap(text.clone(), font::small(), color);
        let size = vec2(galley.size().x + 2.0 * space::MEDIUM, size::LINE - space::SMALL);
        let column = segment.column_of(&pane.buffer, segment.bytes.end) + 1 + pane.note_columns(segment.line);
        let left = grid.x_of(column).min(grid.text.right() - size.x - space::TINY);
        let rect = Align2::LEFT_CENTER.anchor_size(pos2(left, grid.row_rect(row).center().y), size);
        let response = self.control(ui, grid, rect.intersect(grid.text), ("badge", row), text);
        let painter = ui.painter_at(grid.text);
        painter.rect_filled(rect, radius::POPUP, if response.hovered() { colors.hover } else { fill });
        painter.galley(rect.center() - galley.size() / 2.0, galley, color);
        response
    }

    fn show_unchanged_row(&mut self, ui: &Ui, grid: &Grid, row: usize, pairs: Range<usize>) -> bool {
        let (colors, rect, painter) = (theme::colors(ui.ctx()), grid.row_rect(row), ui.painter_at(grid.rect));
        let text = count(pairs.len(), "unchanged line");
        let response = self.control(ui, grid, rect, ("unchanged", row), format!("Show {text}"));
        let color = if response.hovered() { colors.text_strong } else { colors.text_quiet };
        painter.rect_filled(rect, 0, if response.hovered() { colors.selection } else { colors.accent_wash });
        theme::paint_icon(&painter, grid.fold_arrow_rect(row).center(), Icon::ChevronsUpDown, color);
        painter.text(
            pos2(grid.text.left() + space::TINY, rect.center().y),
            Align2::LEFT_CENTER,
            text,
            font::small(),
            color,
        );
        if response.clicked() {
            self.unfold_unchanged(pairs);
        }
        response.clicked()
    }

    /// It takes drags too, or a press on it would also move the cursor in the text beneath.
    pub(super) fn control(&self, ui: &Ui, grid: &Grid, rect: Rect, key: (&str, usize), name: String) -> Response {
        let id = self.id.with((grid.side, key));
        let response = ui.interact(rect.intersect(grid.pointer_rect(ui)), id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        if response.clicked() && ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(self.id.with(self.active)));
        }
        response.on_hover_cursor(CursorIcon::PointingHand)
    }
}
