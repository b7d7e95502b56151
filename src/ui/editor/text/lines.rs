//! Duplicating, moving and deleting whole lines. Each acts on the selected lines and is one step to undo.

use std::ops::Range;

use super::history::EditKind;
use super::{Buffer, Selection};
use crate::source::TextEdit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vertical {
    Up,
    Down,
}

impl Buffer {
    /// The selection ends up in the upper or the lower copy.
    pub fn duplicate_lines(&mut self, direction: Vertical) {
        let block = self.bytes_of(self.selected_lines());
        let text = [&self.text()[block.clone()], self.line_end()].concat();
        let selection = self.shifted_selection(if direction == Vertical::Down { text.len() as isize } else { 0 });
        self.edit_and_select(TextEdit { range: block.start..block.start, text }, selection);
    }

    pub fn move_lines(&mut self, direction: Vertical) {
        let lines = self.selected_lines();
        let (upper, lower) = match direction {
            Vertical::Up if lines.start > 0 => (lines.start - 1..lines.start, lines),
            Vertical::Down if lines.end < self.line_count() => (lines.clone(), lines.end..lines.end + 1),
            _ => return,
        };
        let (upper, lower, text) = (self.bytes_of(upper), self.bytes_of(lower), self.text());
        let selection = self.shifted_selection(match direction {
            Vertical::Up => -((lower.start - upper.start) as isize),
            Vertical::Down => (lower.end - upper.end) as isize,
        });
        // The line end between the two stays in place, since the last line of a file may have none of its own.
        let text = [&text[lower.clone()], &text[upper.end..lower.start], &text[upper.clone()]].concat();
        self.edit_and_select(TextEdit { range: upper.start..lower.end, text }, selection);
    }

    pub fn delete_lines(&mut self) {
        let (lines, column) = (self.selected_lines(), self.column_of(self.cursor()));
        let mut range = self.line_start(lines.start)..self.line_start(lines.end);
        let cursor = if lines.end == self.line_count() && lines.start > 0 {
            range.start = self.line_range(lines.start - 1).end;
            self.offset_at(lines.start - 1, column)
        } else {
            self.offset_at(lines.end, column) - range.len()
        };
        self.edit_and_select(TextEdit { range, text: String::new() }, Selection::at(cursor));
    }

    /// Without the last line's end.
    fn bytes_of(&self, lines: Range<usize>) -> Range<usize> {
        self.line_start(lines.start)..self.line_range(lines.end - 1).end
    }

    fn shifted_selection(&self, by: isize) -> Selection {
        let Selection { anchor, cursor } = self.selection();
        Selection { anchor: anchor.saturating_add_signed(by), cursor: cursor.saturating_add_signed(by) }
    }

    fn edit_and_select(&mut self, edit: TextEdit, selection: Selection) {
        if !self.is_read_only() {
            self.record(EditKind::Other, vec![edit], |_| selection);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Vertical::*;
    use super::*;
    use crate::ui::editor::text::buffer::after;

    #[test]
    fn a_line_is_duplicated_with_the_line_end_of_the_file() {
        assert_eq!(after("a\r\nb‸c", |buffer| buffer.duplicate_lines(Down)), "a\r\nbc\r\nb‸c");
        assert_eq!(after("⌜a\nb‸\n", |buffer| buffer.duplicate_lines(Up)), "⌜a\nb‸\na\nb\n");
    }

    #[test]
    fn lines_move_with_their_selection_and_stop_at_the_ends() {
        assert_eq!(after("⌜a\nb‸\nlast", |buffer| buffer.move_lines(Down)), "last\n⌜a\nb‸");
        assert_eq!(after("one\r\nt‸wo", |buffer| buffer.move_lines(Up)), "t‸wo\r\none");
        assert_eq!(after("‸a\nb", |buffer| buffer.move_lines(Up)), "‸a\nb");
    }

    #[test]
    fn deleting_a_line_keeps_the_column() {
        assert_eq!(after("a\nb‸b\ncc\n", Buffer::delete_lines), "a\nc‸c\n");
        assert_eq!(after("aa\r\nb‸b", Buffer::delete_lines), "a‸a");
        assert_eq!(after("only‸", Buffer::delete_lines), "‸");
    }
}
