//! The record of one edit, with which anything that points into a text can follow it.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Change {
    /// The bytes that were replaced.
    pub range: Range<usize>,
    pub inserted_bytes: usize,
    /// The first line whose start was removed or pushed down.
    pub line: usize,
    pub removed_lines: usize,
    pub inserted_lines: usize,
}

impl Change {
    /// Where an offset is now. One in the replaced bytes, or at an insertion, goes after the new text.
    pub fn follow(&self, offset: usize) -> usize {
        if offset < self.range.start {
            offset
        } else {
            offset.max(self.range.end) - self.range.len() + self.inserted_bytes
        }
    }

    /// Where a range is now. It takes in new text that touches it.
    pub fn follow_range(&self, range: &Range<usize>) -> Range<usize> {
        let start =
            if range.start <= self.range.end { range.start.min(self.range.start) } else { self.follow(range.start) };
        start..self.follow(range.end)
    }

    /// The lines, numbered as they are after all of `changes`, that any of them may have touched.
    pub fn touched_lines(changes: &[Self]) -> Range<usize> {
        let start = changes.iter().map(|change| change.line.saturating_sub(1)).min().unwrap_or(0);
        let end = |end, change: &Self| change.follow_line(end).max(change.line + change.inserted_lines + 1);
        start..changes.iter().fold(0, end)
    }

    pub fn moves_lines(&self) -> bool {
        self.inserted_lines != self.removed_lines
    }

    pub fn removes_line(&self, line: usize) -> bool {
        (self.line + self.inserted_lines..self.line + self.removed_lines).contains(&line)
    }

    /// Where a line is now. One that was replaced keeps its number as far as the new lines reach.
    pub fn follow_line(&self, line: usize) -> usize {
        if line >= self.line + self.removed_lines {
            line - self.removed_lines + self.inserted_lines
        } else {
            line.min(self.line + self.inserted_lines)
        }
    }
}
