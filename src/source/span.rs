//! A byte range in one file.

use std::ops::Range;

use super::FileId;

/// Byte offsets into a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The place of a value that no file holds.
    pub const NONE: Self = Self { file: FileId::NONE, start: 0, end: 0 };

    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// For what concerns a file as a whole.
    pub fn start_of(file: FileId) -> Self {
        Self::new(file, 0..0)
    }

    pub fn is_none(self) -> bool {
        self.file == FileId::NONE
    }

    /// This span, or `fallback` when it is [`Span::NONE`].
    pub fn or(self, fallback: Self) -> Self {
        if self.is_none() { fallback } else { self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Both ends count, so a cursor just after a value is still on it.
    pub fn touches(self, offset: usize) -> bool {
        (self.start as usize..=self.end as usize).contains(&offset)
    }
}
