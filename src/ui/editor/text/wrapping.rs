//! Where the lines of one text break when they are wider than their pane.

use std::ops::Range;

use super::{Buffer, Change, cells, indentation};

/// A narrower pane wraps as if it had this many columns.
const FEWEST_COLUMNS: usize = 12;
/// How much deeper than its line a continuation starts.
const HANGING_INDENT: usize = 2;

/// What a line's owner knows about it that affects its breaks.
#[derive(Clone, Copy, Default)]
pub struct Breaks {
    /// Breaks between words would show where the spaces in a masked value are.
    pub ignores_words: bool,
    /// Columns to keep free after the line, for a note.
    pub trailing: usize,
}

/// The part of a line that is on one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub line: usize,
    pub bytes: Range<usize>,
    /// The column at which it starts.
    pub indent: usize,
    pub is_first: bool,
    pub is_last: bool,
}

#[derive(Debug, PartialEq, Eq)]
struct WrappedLine {
    line: usize,
    indent: usize,
    /// The offset in the line at which each row after the first starts.
    breaks: Vec<usize>,
}

impl WrappedLine {
    /// Its number, and how many rows it has.
    fn height(&self) -> (usize, usize) {
        (self.line, self.breaks.len() + 1)
    }
}

/// Holds only the lines that wrap, in order.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Wrapping {
    /// `None` while wrapping is off.
    columns: Option<usize>,
    lines: Vec<WrappedLine>,
}

impl Wrapping {
    pub fn new(buffer: &Buffer, columns: Option<usize>, breaks: impl Fn(usize) -> Breaks) -> Self {
        Self { columns, lines: wrap_lines(buffer, 0..buffer.line_count(), columns, breaks) }
    }

    pub fn columns(&self) -> Option<usize> {
        self.columns
    }

    /// Only the edited lines are wrapped again. Returns whether any of them has a new number of rows.
    pub fn follow(&mut self, buffer: &Buffer, changes: &[Change], breaks: impl Fn(usize) -> Breaks) -> bool {
        for change in changes.iter().filter(|change| change.moves_lines()) {
            for wrapped in &mut self.lines {
                wrapped.line = change.follow_line(wrapped.line);
            }
        }
        let touched = Change::touched_lines(changes);
        let [start, end] = [touched.start, touched.end].map(|line| self.lines.partition_point(|it| it.line < line));
        let new = wrap_lines(buffer, touched.start..touched.end.min(buffer.line_count()), self.columns, breaks);
        let has_changed =
            !new.iter().map(WrappedLine::height).eq(self.lines[start..end].iter().map(WrappedLine::height));
        self.lines.splice(start..end, new);
        has_changed
    }

    /// Each line that wraps, with the number of its rows.
    pub fn heights(&self) -> impl Iterator<Item = (usize, usize)> {
        self.lines.iter().map(WrappedLine::height)
    }

    /// The row of a line that `offset` is on, counted from 0. An offset at a break is on the later row.
    pub fn part_at(&self, buffer: &Buffer, offset: usize) -> usize {
        let line = buffer.line_of(offset);
        self.of(line).0.partition_point(|&start| start <= offset - buffer.line_start(line))
    }

    /// `None` if the line has fewer rows.
    pub fn segment(&self, buffer: &Buffer, line: usize, part: usize) -> Option<Segment> {
        let ((breaks, indent), whole) = (self.of(line), buffer.line_range(line));
        let start = if part == 0 { 0 } else { *breaks.get(part - 1)? };
        let end = breaks.get(part).copied().unwrap_or(whole.len());
        Some(Segment {
            line,
            bytes: whole.start + start..whole.start + end,
            indent: if part == 0 { 0 } else { indent },
            is_first: part == 0,
            is_last: part == breaks.len(),
        })
    }

    fn of(&self, line: usize) -> (&[usize], usize) {
        match self.lines.binary_search_by_key(&line, |wrapped| wrapped.line) {
            Ok(index) => (&self.lines[index].breaks, self.lines[index].indent),
            Err(_) => (&[], 0),
        }
    }
}

impl Segment {
    /// An offset outside the segment counts as its nearer end.
    pub fn column_of(&self, buffer: &Buffer, offset: usize) -> usize {
        self.indent + cells::column_of(&buffer.text()[self.bytes.clone()], offset.saturating_sub(self.bytes.start))
    }

    /// Stays on this row: the offset at a break would put the cursor on the next.
    pub fn offset_at(&self, buffer: &Buffer, column: usize) -> usize {
        let text = &buffer.text()[self.bytes.clone()];
        let last = if self.is_last { text.len() } else { text.floor_char_boundary(text.len().saturating_sub(1)) };
        self.bytes.start + cells::offset_at(text, column.saturating_sub(self.indent)).min(last)
    }
}

fn wrap_lines(
    buffer: &Buffer,
    lines: Range<usize>,
    columns: Option<usize>,
    breaks: impl Fn(usize) -> Breaks,
) -> Vec<WrappedLine> {
    let Some(columns) = columns.map(|columns| columns.max(FEWEST_COLUMNS)) else { return Vec::new() };
    lines.filter_map(|line| wrap_line(line, buffer.line(line), columns, breaks(line))).collect()
}

/// Breaks after a space, a slash or a comma where there is one, and otherwise at the edge.
fn wrap_line(line: usize, text: &str, columns: usize, rules: Breaks) -> Option<WrappedLine> {
    if text.len() + rules.trailing <= columns && !text.contains('\t') {
        return None;
    }
    let content = indentation(text).len();
    let indent = (cells::column_of(text, content) + HANGING_INDENT).min(columns / 2);
    let (mut breaks, mut start, mut room) = (Vec::new(), 0, columns);
    loop {
        let rest = &text[start..];
        let mut fitting = cells::offset_at(rest, room);
        if fitting == rest.len() {
            fitting = cells::offset_at(rest, room.saturating_sub(rules.trailing));
        }
        if fitting == rest.len() || fitting == 0 {
            return (!breaks.is_empty()).then_some(WrappedLine { line, indent, breaks });
        }
        let after_word = rest[..fitting].rfind([' ', '/', ',']).map(|separator| separator + 1);
        start +=
            after_word.filter(|end| start + end > content + HANGING_INDENT && !rules.ignores_words).unwrap_or(fitting);
        breaks.push(start);
        room = columns - indent;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, columns: usize, rules: Breaks) -> Vec<String> {
        let buffer = Buffer::new(text.into());
        let wrapping = Wrapping::new(&buffer, Some(columns), |_| rules);
        let segments = (0..).map_while(|part| wrapping.segment(&buffer, 0, part));
        segments.map(|segment| " ".repeat(segment.indent) + &text[segment.bytes]).collect()
    }

    #[test]
    fn an_image_breaks_after_a_slash_and_hangs_under_its_key() {
        let rows = rows("  image: ghcr.io/acme/storefront:1.2", 20, Breaks::default());
        assert_eq!(rows, ["  image: ghcr.io/", "    acme/", "    storefront:1.2"]);
    }

    #[test]
    fn a_masked_line_breaks_at_the_edge() {
        let rules = Breaks { ignores_words: true, trailing: 0 };
        assert_eq!(rows("key: two words here", 12, rules), ["key: two wor", "  ds here"]);
    }

    #[test]
    fn a_note_gets_room_after_its_line() {
        let rules = Breaks { ignores_words: false, trailing: 8 };
        assert_eq!(rows("image: shop/web:1", 20, rules), ["image: shop/", "  web:1"]);
    }
}
