//! The selected range of a text.

use std::ops::Range;

/// Byte offsets. The cursor is the end that moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub cursor: usize,
}

impl Selection {
    pub fn at(offset: usize) -> Self {
        Self { anchor: offset, cursor: offset }
    }

    pub fn of(range: Range<usize>) -> Self {
        Self { anchor: range.start, cursor: range.end }
    }

    pub fn range(self) -> Range<usize> {
        self.anchor.min(self.cursor)..self.anchor.max(self.cursor)
    }

    pub fn is_empty(self) -> bool {
        self.anchor == self.cursor
    }
}
