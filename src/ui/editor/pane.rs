//! One side of the editor: a text and all that points into it.

use std::borrow::Cow;
use std::ops::Range;

use super::text::{Change, Secrets};
use super::{Buffer, Mark};

pub struct Pane {
    pub buffer: Buffer,
    /// Each of these lists is sorted by start.
    pub marks: Vec<Mark>,
    pub changed_words: Vec<Range<usize>>,
    pub outline: Option<Range<usize>>,
    pub secrets: Secrets,
    pub reveals_secrets: bool,
    /// The revision of the buffer that the ranges above point into.
    revision: usize,
}

impl Pane {
    pub fn new(buffer: Buffer) -> Self {
        Self {
            marks: Vec::new(),
            changed_words: Vec::new(),
            outline: None,
            secrets: Secrets::find(buffer.text()),
            reveals_secrets: false,
            revision: buffer.revision(),
            buffer,
        }
    }

    pub fn set_marks(&mut self, mut marks: Vec<Mark>) {
        marks.sort_by_key(|mark| mark.range.start);
        self.marks = marks;
    }

    /// Moves every range through the edits since the last call, and returns those edits.
    pub fn catch_up(&mut self) -> &[Change] {
        let changes = self.buffer.changes_since(self.revision);
        if !changes.is_empty() {
            let marks = self.marks.iter_mut().map(|mark| &mut mark.range);
            for range in marks.chain(&mut self.changed_words).chain(&mut self.outline) {
                changes.iter().for_each(|change| *range = change.follow_range(range));
            }
            self.secrets.follow(&self.buffer, self.revision);
            self.revision = self.buffer.revision();
        }
        changes
    }

    /// The marks that start on a line.
    pub fn marks_on(&self, line: usize) -> &[Mark] {
        let range = self.buffer.line_range(line);
        let first = self.marks.partition_point(|mark| mark.range.start < range.start);
        &self.marks[first..self.marks.partition_point(|mark| mark.range.start <= range.end)]
    }

    /// Only a mark's first line is underlined, and a mark that covers nothing gets the rest of that line.
    pub fn underline(&self, mark: &Mark) -> Range<usize> {
        let line = self.buffer.line_range(self.buffer.line_of(mark.range.start));
        let end = if mark.range.is_empty() { line.end } else { mark.range.end.min(line.end) };
        mark.range.start.min(end)..end
    }

    /// The parts of `range` that must not be shown, found or copied.
    pub fn hidden(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.secrets.within(range).filter(|_| !self.reveals_secrets)
    }

    /// A part of the text as it may leave the editor.
    pub fn shown(&self, range: Range<usize>) -> Cow<'_, str> {
        let text = self.buffer.text();
        if self.reveals_secrets { Cow::Borrowed(&text[range]) } else { self.secrets.mask(text, range) }
    }
}
