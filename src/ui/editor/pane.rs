//! One side of the editor: a text and all that points into it.

use std::borrow::Cow;
use std::ops::Range;

use super::sticky::Parents;
use super::text::{Breaks, Change, Folds, Layout, Secrets, Segment, Side, Slot, Wrapping};
use super::{Buffer, Mark};
use crate::manifest::Secrecy;

/// The columns that a note takes besides its text.
const NOTE_PADDING: usize = 2;

pub struct Pane {
    pub buffer: Buffer,
    /// Each of these lists is sorted by start.
    pub marks: Vec<Mark>,
    pub changed_words: Vec<Range<usize>>,
    pub outline: Option<Range<usize>>,
    pub secrets: Secrets,
    pub reveals_secrets: bool,
    pub folds: Folds,
    pub wrapping: Wrapping,
    pub parents: Parents,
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
            folds: Folds::default(),
            wrapping: Wrapping::default(),
            parents: Parents::default(),
            revision: buffer.revision(),
            buffer,
        }
    }

    /// Never masks less than before. Returns whether anything changed.
    pub fn conceal(&mut self, secrecy: Secrecy) -> bool {
        if secrecy == Secrecy::ByText || secrecy == self.secrets.secrecy {
            return false;
        }
        self.secrets = Secrets::with_secrecy(self.buffer.text(), secrecy);
        self.wrap(self.wrapping.columns());
        true
    }

    pub fn set_marks(&mut self, mut marks: Vec<Mark>) {
        marks.sort_by_key(|mark| mark.range.start);
        self.marks = marks;
    }

    /// Moves every range through the edits since the last call. Returns those edits, and whether they change which
    /// rows the lines take.
    pub fn catch_up(&mut self) -> (&[Change], bool) {
        let changes = self.buffer.changes_since(self.revision);
        let mut changes_rows = changes.iter().any(Change::moves_lines);
        if !changes.is_empty() {
            let marks = self.marks.iter_mut().map(|mark| &mut mark.range);
            for range in marks.chain(&mut self.changed_words).chain(&mut self.outline) {
                changes.iter().for_each(|change| *range = change.follow_range(range));
            }
            self.secrets.follow(&self.buffer, self.revision);
            changes_rows |= self.folds.follow(&self.buffer, changes);
            let mut wrapping = std::mem::take(&mut self.wrapping);
            changes_rows |= wrapping.follow(&self.buffer, changes, |line| self.breaks_of(line));
            self.wrapping = wrapping;
            self.revision = self.buffer.revision();
        }
        (changes, changes_rows)
    }

    /// `None` turns wrapping off.
    pub fn wrap(&mut self, columns: Option<usize>) {
        self.wrapping = Wrapping::new(&self.buffer, columns, |line| self.breaks_of(line));
    }

    fn breaks_of(&self, line: usize) -> Breaks {
        if self.marks.is_empty() && self.secrets.is_empty() {
            return Breaks::default();
        }
        Breaks {
            ignores_words: self.secrets.within(self.buffer.line_range(line)).next().is_some(),
            trailing: self.note_columns(line),
        }
    }

    /// The room that a mark's note takes after a line.
    pub fn note_columns(&self, line: usize) -> usize {
        self.marks_on(line).iter().find_map(|mark| mark.note.as_ref()).map_or(0, |note| note.len() + NOTE_PADDING)
    }

    pub fn segment(&self, line: usize, part: usize) -> Option<Segment> {
        self.wrapping.segment(&self.buffer, line, part)
    }

    /// The part of a line that this pane, which is on `side`, has in a row.
    pub fn segment_in(&self, layout: &Layout, side: Side, row: usize) -> Option<Segment> {
        let Slot::Pair { pair, part } = layout.slot(row)? else { return None };
        self.segment(layout.alignment.line_in(side, pair)?, part)
    }

    /// The segment that an offset is in, and which of its line's rows that is.
    pub fn segment_at(&self, offset: usize) -> (Segment, usize) {
        let part = self.wrapping.part_at(&self.buffer, offset);
        (self.segment(self.buffer.line_of(offset), part).expect("every offset is on a row"), part)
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
