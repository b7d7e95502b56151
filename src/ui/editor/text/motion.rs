//! Moving the cursor.

use std::ops::Range;

use memchr::memmem;

use super::words::Class;
use super::{Buffer, Selection, cells, indentation};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// To the first character that is not a space, and from there to the very start.
    LineStart,
    LineEnd,
    Start,
    End,
}

impl Buffer {
    pub fn move_cursor(&mut self, motion: Motion, extend_selection: bool) {
        let selection = self.selection();
        let collapses = !extend_selection && !selection.is_empty();
        let cursor = match motion {
            Motion::Left if collapses => selection.range().start,
            Motion::Right if collapses => selection.range().end,
            _ => self.destination(motion),
        };
        self.move_to(cursor, extend_selection);
    }

    pub fn move_to(&mut self, cursor: usize, extend_selection: bool) {
        self.select(Selection { anchor: if extend_selection { self.selection().anchor } else { cursor }, cursor });
    }

    pub fn column_of(&self, offset: usize) -> usize {
        let line = self.line_of(offset);
        cells::column_of(self.line(line), offset - self.line_start(line))
    }

    pub fn offset_at(&self, line: usize, column: usize) -> usize {
        self.line_start(line) + cells::offset_at(self.line(line), column)
    }

    /// The word at an offset, or else the run of spaces or signs there.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let offset = self.snap(offset);
        let (before, after) = self.line_around(offset);
        let neighbours = [after.chars().next(), before.chars().next_back()].map(|next| next.map(Class::of));
        let class = if neighbours.contains(&Some(Class::Word)) { Some(Class::Word) } else { neighbours[0] };
        let within = |character| Some(Class::of(character)) == class;
        let back = before.len() - before.trim_end_matches(within).len();
        offset - back..offset + after.len() - after.trim_start_matches(within).len()
    }

    /// The line at an offset, with its line end.
    pub fn whole_line_at(&self, offset: usize) -> Range<usize> {
        let line = self.line_of(offset);
        self.line_start(line)..self.line_start(line + 1)
    }

    pub(super) fn destination(&self, motion: Motion) -> usize {
        let cursor = self.cursor();
        let line = self.line_of(cursor);
        let (before, after) = self.line_around(cursor);
        let is_accent = |character| cells::width(character) == 0;
        match motion {
            Motion::Left | Motion::WordLeft if before.is_empty() => self.snap(cursor.saturating_sub(1)),
            Motion::Right | Motion::WordRight if after.is_empty() => self.line_start(line + 1),
            Motion::Left => cursor - before.len() + before.rfind(|previous| !is_accent(previous)).unwrap_or(0),
            Motion::Right => {
                cursor + after.len() - after[after.ceil_char_boundary(1)..].trim_start_matches(is_accent).len()
            }
            Motion::WordLeft => cursor - word_length(before.chars().rev()),
            Motion::WordRight => cursor + word_length(after.chars()),
            Motion::LineStart => {
                let indent = indentation(self.line(line)).len();
                self.line_start(line) + if before.len() == indent { 0 } else { indent }
            }
            Motion::LineEnd => cursor + after.len(),
            Motion::Start => 0,
            Motion::End => self.text().len(),
        }
    }

    /// The parts of a line before and after an offset.
    pub(super) fn line_around(&self, offset: usize) -> (&str, &str) {
        let line = self.line_of(offset);
        self.line(line).split_at(offset - self.line_start(line))
    }
}

/// From the `---` before a range to the one after it. Costs no more than those documents are long.
pub fn documents_around(text: &str, range: Range<usize>) -> Range<usize> {
    let start = memmem::rfind(&text.as_bytes()[..range.start], b"\n---").map_or(0, |at| at + 1);
    start..memmem::find(&text.as_bytes()[range.end..], b"\n---").map_or(text.len(), |at| range.end + at)
}

/// The bytes of any spaces and the run of one class that follows them.
fn word_length(characters: impl Iterator<Item = char>) -> usize {
    let mut run = Class::Space;
    let within = |character: &char| {
        if run == Class::Space {
            run = Class::of(*character);
        }
        run == Class::of(*character)
    };
    characters.take_while(within).map(char::len_utf8).sum()
}

#[cfg(test)]
mod tests {
    use super::Motion::*;
    use super::*;

    #[test]
    fn each_motion_ends_where_other_editors_do() {
        let cases: [(&str, &[Motion], &str); 8] = [
            ("a‸\r\nb", &[Right], "a\r\n‸b"),
            ("a\r\n‸b", &[Left], "a‸\r\nb"),
            ("‸e\u{301}x", &[Right], "e\u{301}‸x"),
            ("⌜ab‸c", &[Left], "‸abc"),
            ("‸  image: a", &[WordRight, WordRight], "  image:‸ a"),
            ("image: ghcr.io‸", &[WordLeft], "image: ghcr.‸io"),
            ("  a: ‸b", &[LineStart], "  ‸a: b"),
            ("  a: ‸b", &[LineStart, LineStart], "‸  a: b"),
        ];
        for (before, motions, after) in cases {
            let mut buffer = Buffer::marked(before);
            motions.iter().for_each(|&motion| buffer.move_cursor(motion, false));
            assert_eq!(buffer.to_marked(), after, "{motions:?} from {before:?}");
        }
    }
}
