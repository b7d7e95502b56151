//! Drawing the visible rows of one side.

use std::ops::Range;

use egui::{Align2, Color32, Painter, Rect, Shape, Stroke, StrokeKind, pos2, vec2};

use super::Mark;
use super::geometry::Grid;
use super::highlight::LineColors;
use super::pane::Pane;
use super::text::{Layout, Segment, Slot, cells};
use crate::source::Severity;
use crate::ui::theme::{self, Colors, font, radius, size, space};

const MASK_SIGN: char = '•';
const INVISIBLE_SIGN: char = '\u{fffd}';
const WAVE_STEP: f32 = 2.0;
/// The width of the bar that marks a changed line while the preview is hidden.
const CHANGE_BAR: f32 = 2.0;

pub struct PanePainter<'a> {
    /// Clipped to the side.
    pub painter: Painter,
    /// Clipped to the right of the gutter.
    pub text_painter: Painter,
    pub colors: &'static Colors,
    pub grid: &'a Grid,
    pub pane: &'a Pane,
    pub layout: &'a Layout,
    /// The pair of the cursor, whichever side it is on.
    pub current_pair: usize,
    pub is_beside_other: bool,
    pub is_active: bool,
    pub has_keyboard: bool,
    pub is_stale: bool,
    pub matches: &'a [Range<usize>],
    pub link: Option<Range<usize>>,
}

/// The part of a line that is on a visible row.
struct Line {
    row: usize,
    pair: usize,
    segment: Segment,
    /// The whole line.
    bytes: Range<usize>,
    /// The bytes that are scrolled into view, and the column of the first.
    in_view: Range<usize>,
    first_column: usize,
}

/// Syntax colours by line number, in order.
pub type Syntax = [(usize, LineColors)];

impl PanePainter<'_> {
    pub fn paint_rows(&self, syntax: &Syntax) {
        for row in self.grid.visible_rows() {
            let Some(Slot::Pair { pair, .. }) = self.layout.slot(row) else { continue };
            let number = self.layout.alignment.line_in(self.grid.side, pair);
            let marks = number.map_or(&[][..], |number| self.pane.marks_on(number));
            let wash = if number.is_some() { self.wash(pair, marks) } else { self.colors.panel };
            self.painter.rect_filled(self.grid.row_rect(row), 0, wash);
            if number.is_some() && !self.is_beside_other && self.layout.alignment.is_changed(pair) {
                let sign = self.grid.sign_rect(row);
                self.painter.vline(sign.center().x, sign.y_range(), (CHANGE_BAR, self.colors.accent));
            }
            let Some(segment) = self.pane.segment_in(self.layout, self.grid.side, row) else { continue };
            let line = self.line(row, pair, segment);
            if line.segment.is_first {
                self.paint_gutter(&line, marks);
            }
            self.paint_behind_text(&line);
            self.paint_text(&line, syntax);
            self.paint_marks(&line, marks);
            if line.segment.is_last {
                self.paint_line_end(&line, marks, wash);
            }
        }
    }

    /// Puts these lines on the first rows, over whatever is there. The grid must not be scrolled down.
    pub fn paint_sticky(&self, lines: &[usize], syntax: &Syntax) {
        for (row, &number) in lines.iter().enumerate() {
            let Some(segment) = self.pane.segment(number, 0) else { continue };
            let line = self.line(row, self.layout.alignment.pair_of(self.grid.side, number), segment);
            self.painter.rect_filled(self.grid.row_rect(row), 0, self.colors.canvas);
            self.paint_gutter(&line, &[]);
            self.paint_text(&line, syntax);
        }
    }

    /// With any text that an input method is composing in front of it.
    pub fn paint_cursor(&self, mut cursor: Rect, composition: &str) {
        if !composition.is_empty() {
            let galley = self.painter.layout_no_wrap(composition.to_owned(), font::code(), self.colors.text_strong);
            let rect = cursor.with_max_x(cursor.left() + galley.size().x);
            self.text_painter.rect_filled(rect, 0, self.colors.control);
            self.text_painter.galley(
                Align2::LEFT_CENTER.align_size_within_rect(galley.size(), rect).min,
                galley,
                self.colors.text,
            );
            self.text_painter.hline(rect.x_range(), rect.bottom() - space::TINY, (size::HAIRLINE, self.colors.accent));
            cursor = cursor.translate(vec2(rect.width(), 0.0));
        }
        self.text_painter.rect_filled(cursor.expand2(vec2(size::HAIRLINE, -size::HAIRLINE)), 0, self.colors.accent);
    }

    fn line(&self, row: usize, pair: usize, segment: Segment) -> Line {
        let text = &self.pane.buffer.text()[segment.bytes.clone()];
        let columns = self.grid.visible_columns();
        let start = cells::offset_at(text, columns.start);
        let end = start + cells::offset_at(&text[start..], columns.len() + 1);
        Line {
            row,
            pair,
            bytes: self.pane.buffer.line_range(segment.line),
            in_view: segment.bytes.start + start..segment.bytes.start + end,
            first_column: segment.indent + cells::column_of(text, start),
            segment,
        }
    }

    /// Whether there is a second text on the screen, and it is up to date.
    fn marks_changes(&self) -> bool {
        self.is_beside_other && !self.is_stale
    }

    fn is_changed(&self, pair: usize) -> bool {
        self.layout.alignment.is_changed(pair) && self.marks_changes()
    }

    fn wash(&self, pair: usize, marks: &[Mark]) -> Color32 {
        let noted = marks.iter().find(|mark| mark.note.is_some() && !self.is_stale);
        match noted {
            Some(mark) => self.colors.severity_wash(mark.severity),
            None if self.is_changed(pair) => [self.colors.error_wash, self.colors.success_wash][self.grid.side],
            None if pair == self.current_pair => self.colors.current_line,
            None => self.colors.canvas,
        }
    }

    fn paint_gutter(&self, line: &Line, marks: &[Mark]) {
        let (colors, sign_rect) = (self.colors, self.grid.sign_rect(line.row));
        let color = if line.pair == self.current_pair { colors.text_strong } else { colors.text_quiet };
        self.painter.text(
            sign_rect.left_center(),
            Align2::RIGHT_CENTER,
            line.segment.line + 1,
            font::small_code(),
            color,
        );
        if self.is_changed(line.pair) {
            let (sign, color) = [('−', colors.error), ('+', colors.success)][self.grid.side];
            self.painter.text(sign_rect.right_center(), Align2::RIGHT_CENTER, sign, font::code(), color);
        }
        if let Some(severity) = marks.iter().map(|mark| mark.severity).min() {
            let icon = theme::severity_icon(severity);
            theme::paint_icon(&self.painter, self.grid.icon_center(line.row), icon, colors.severity(severity));
        }
    }

    fn paint_behind_text(&self, line: &Line) {
        let fill = |rect: Rect, color: Color32| self.text_painter.rect_filled(rect, radius::CONTROL / 2, color);
        let outline = |rect: Rect, color: Color32| {
            let rect = rect.expand2(vec2(space::TINY, 0.0));
            self.text_painter.rect_stroke(rect, radius::CONTROL, (size::HAIRLINE, color), StrokeKind::Inside);
        };
        if self.marks_changes() {
            for rect in self.rects(line, &self.pane.changed_words) {
                fill(rect, self.word_wash());
            }
        }
        for rect in self.rects(line, self.matches) {
            fill(rect, self.colors.found_word);
        }
        for rect in self.rects(line, self.pane.outline.as_slice()) {
            outline(rect, self.colors.accent);
        }
        let selection = self.pane.buffer.selection().range();
        if let Some(mut rect) = self.rect(line, &selection).filter(|_| !selection.is_empty()) {
            if selection.end > line.bytes.end && line.segment.is_last {
                rect.max.x += self.grid.cell_width;
            }
            self.text_painter.rect_filled(
                rect,
                0,
                if self.is_active { self.colors.selection } else { self.colors.hover },
            );
            if self.matches.binary_search_by_key(&selection.start, |found| found.start).is_ok() {
                fill(rect, self.colors.found_word);
                outline(rect, self.colors.warning);
            }
        }
    }

    /// Runs of ASCII in one colour are drawn whole. Any other character is put into its own cells.
    fn paint_text(&self, line: &Line, syntax: &Syntax) {
        let syntax =
            syntax.binary_search_by_key(&line.segment.line, |entry| entry.0).ok().map(|index| &syntax[index].1);
        let hidden: Vec<_> = self.pane.hidden(line.in_view.clone()).collect();
        let look = |offset: usize, character: char| match syntax {
            _ if hidden.iter().any(|range| range.contains(&offset)) => (MASK_SIGN, self.colors.text_quiet),
            _ if cells::is_invisible(character) => (INVISIBLE_SIGN, self.colors.error),
            _ if self.is_stale => (character, self.colors.text_quiet),
            Some(syntax) => (character, syntax.role_at(offset - line.bytes.start).color(self.colors)),
            None => (character, self.colors.code_string),
        };
        let mut runs: Vec<(usize, String, Color32)> = Vec::new();
        let (mut column, mut can_extend) = (line.first_column, false);
        for (offset, character) in self.pane.buffer.text()[line.in_view.clone()].char_indices() {
            let (shown, color) = look(line.in_view.start + offset, character);
            let is_regular = shown == ' ' || shown.is_ascii_graphic() || shown == MASK_SIGN;
            let width = cells::width(character);
            match runs.last_mut() {
                Some((_, run, run_color)) if width == 0 || (can_extend && is_regular && *run_color == color) => {
                    run.push(shown)
                }
                _ => runs.push((column, shown.to_string(), color)),
            }
            (column, can_extend) = (column + width, is_regular && width == 1);
        }
        for (column, run, color) in runs.into_iter().filter(|(_, run, _)| !run.trim_ascii().is_empty()) {
            let start = self.grid.cells_rect(line.row, column..column).center();
            self.text_painter.text(start, Align2::LEFT_CENTER, run, font::code(), color);
        }
    }

    fn paint_marks(&self, line: &Line, marks: &[Mark]) {
        // A note is no fault, and its icon in the gutter is enough.
        for mark in marks.iter().filter(|mark| mark.severity != Severity::Note) {
            if let Some(rect) = self.rect(line, &self.pane.underline(mark)) {
                let rect = rect.with_max_x(rect.right().max(rect.left() + self.grid.cell_width));
                self.text_painter.add(wave(rect, self.colors.severity(mark.severity)));
            }
        }
        if let Some(rect) = self.link.as_ref().and_then(|link| self.rect(line, link)) {
            self.text_painter.hline(rect.x_range(), rect.bottom() - space::TINY, (size::HAIRLINE, self.colors.accent));
        }
    }

    /// A mark's note after the line. If it or a changed word would be cut off, it is pinned to the edge instead:
    /// a new tag is at the very end of a long line.
    fn paint_line_end(&self, line: &Line, marks: &[Mark], wash: Color32) {
        let (galley, ground) =
            if let Some((note, mark)) = marks.iter().find_map(|mark| Some((mark.note.clone()?, mark))) {
                (self.painter.layout_no_wrap(note, font::small_strong(), self.colors.severity(mark.severity)), wash)
            } else if let Some((words, ground)) = self.end_cut_off(line) {
                (self.painter.layout_no_wrap(words, font::code(), self.colors.text_strong), ground)
            } else {
                return;
            };
        let line_end = self.grid.x_of(line.segment.column_of(&self.pane.buffer, line.bytes.end) + 1);
        let width = galley.size().x + 2.0 * space::SMALL;
        let left = line_end.min(self.grid.text.right() - width - space::TINY);
        let rect = Rect::from_x_y_ranges(left..=left + width, self.grid.row_rect(line.row).y_range());
        if left < line_end {
            self.text_painter.rect_filled(rect.expand2(vec2(space::SMALL, 0.0)), 0, wash);
        }
        self.text_painter.rect_filled(rect, radius::CONTROL, ground);
        self.text_painter.galley(rect.center() - galley.size() / 2.0, galley, self.colors.text);
    }

    /// The end of the line's last change or else of its outline, with the colour to put behind it, if that end is
    /// past the right edge and would not cover the cursor.
    fn end_cut_off(&self, line: &Line) -> Option<(String, Color32)> {
        let last_on_line = |ranges: &[Range<usize>]| {
            let last = ranges[..ranges.partition_point(|range| range.start < line.bytes.end)].last()?;
            (last.end > line.bytes.start).then(|| last.start.max(line.bytes.start)..last.end.min(line.bytes.end))
        };
        let changed = last_on_line(&self.pane.changed_words)
            .filter(|_| self.is_beside_other)
            .map(|range| (range, self.word_wash()));
        let (range, ground) =
            changed.or_else(|| Some((last_on_line(self.pane.outline.as_slice())?, self.colors.selection)))?;
        let is_edited = self.has_keyboard && line.pair == self.current_pair && !self.pane.buffer.is_read_only();
        let right = self.grid.x_of(line.segment.column_of(&self.pane.buffer, range.end));
        if self.is_stale || is_edited || right <= self.grid.text.right() {
            return None;
        }
        let longest = self.grid.visible_columns().len() / 3;
        let start = self.pane.buffer.snap(range.start.max(range.end.saturating_sub(longest)));
        let end = self.pane.shown(start..range.end);
        Some((format!("…{}", &end[end.rfind('/').unwrap_or(0)..]), ground))
    }

    fn word_wash(&self) -> Color32 {
        [self.colors.removed_word, self.colors.added_word][self.grid.side]
    }

    /// For each of the sorted ranges that starts on the line and is in view.
    fn rects(&self, line: &Line, ranges: &[Range<usize>]) -> impl Iterator<Item = Rect> {
        let is_before = |range: &Range<usize>| range.start < line.bytes.start || range.end <= line.in_view.start;
        let later = &ranges[ranges.partition_point(is_before)..];
        let on_line = later.iter().take_while(|range| range.start < line.in_view.end);
        on_line.filter(|range| !range.is_empty()).filter_map(|range| self.rect(line, range))
    }

    /// Around the part of a range that is in view on the line.
    fn rect(&self, line: &Line, range: &Range<usize>) -> Option<Rect> {
        let view = &line.in_view;
        let column = |offset: usize| {
            let text = &self.pane.buffer.text()[view.clone()];
            line.first_column + cells::column_of(text, offset.saturating_sub(view.start))
        };
        // A range that only touches a break belongs to the row on the other side of it.
        let starts_in_time = range.start < view.end || (range.start == view.end && line.segment.is_last);
        let ends_in_time = range.end > view.start || (range.end == view.start && line.segment.is_first);
        (starts_in_time && ends_in_time).then(|| self.grid.cells_rect(line.row, column(range.start)..column(range.end)))
    }
}

fn wave(rect: Rect, color: Color32) -> Shape {
    let point = |step: usize| {
        pos2(rect.left() + step as f32 * WAVE_STEP, rect.bottom() - size::HAIRLINE - (step % 2) as f32 * WAVE_STEP)
    };
    Shape::line((0..=(rect.width() / WAVE_STEP) as usize).map(point).collect(), Stroke::new(size::HAIRLINE, color))
}
