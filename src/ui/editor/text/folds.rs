//! The blocks of one text that the user has folded.

use std::ops::Range;

use super::{Buffer, Change, blocks};

/// The hidden lines of each fold, sorted by start. A fold's header is the line before them. Folds may nest.
#[derive(Default)]
pub struct Folds(Vec<Range<usize>>);

impl Folds {
    pub fn everything(buffer: &Buffer) -> Self {
        Self((0..buffer.line_count()).filter_map(|line| blocks::body(buffer, line)).collect())
    }

    pub fn all(&self) -> &[Range<usize>] {
        &self.0
    }

    pub fn under(&self, header: usize) -> Option<&Range<usize>> {
        self.position(header).ok().map(|index| &self.0[index])
    }

    /// Does nothing if no block starts at `header`.
    pub fn add(&mut self, buffer: &Buffer, header: usize) {
        if let (Err(index), Some(body)) = (self.position(header), blocks::body(buffer, header)) {
            self.0.insert(index, body);
        }
    }

    pub fn remove_if(&mut self, is_removed: impl Fn(&Range<usize>) -> bool) {
        self.0.retain(|fold| !is_removed(fold));
    }

    /// Only the folds next to an edit are measured again.
    pub fn follow(&mut self, buffer: &Buffer, changes: &[Change]) {
        let touched = Change::touched_lines(changes);
        self.0.retain_mut(|fold| {
            let (mut header, mut last) = (fold.start - 1, fold.end - 1);
            for change in changes {
                if change.removes_line(header) {
                    return false;
                }
                (header, last) = (change.follow_line(header), change.follow_line(last));
            }
            let is_touched = header < touched.end && last + 1 >= touched.start;
            let Some(body) = (if is_touched { blocks::body(buffer, header) } else { Some(header + 1..last + 1) })
            else {
                return false;
            };
            *fold = body;
            true
        });
        self.0.dedup_by_key(|fold| fold.start);
    }

    /// For a text that replaces `old` whole: the folds whose header is still on its line.
    pub fn carried_over(&self, old: &Buffer, new: &Buffer) -> Self {
        let headers = self.0.iter().map(|fold| fold.start - 1).filter(|&line| old.line(line) == new.line(line));
        Self(headers.filter_map(|line| blocks::body(new, line)).collect())
    }

    fn position(&self, header: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&(header + 1), |fold| fold.start)
    }
}
