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

    /// Only the folds next to an edit are measured again. Returns whether any of them came out differently.
    pub fn follow(&mut self, buffer: &Buffer, changes: &[Change]) -> bool {
        for change in changes.iter().filter(|change| change.moves_lines()) {
            self.0.retain(|fold| !change.removes_line(fold.start - 1));
            for fold in &mut self.0 {
                *fold = change.follow_line(fold.start - 1) + 1..change.follow_line(fold.end - 1) + 1;
            }
        }
        let (touched, mut has_changed) = (Change::touched_lines(changes), false);
        let before_end = self.0.partition_point(|fold| fold.start <= touched.end);
        for fold in self.0[..before_end].iter_mut().filter(|fold| fold.end >= touched.start) {
            let body = blocks::body(buffer, fold.start - 1).unwrap_or_default();
            has_changed |= std::mem::replace(fold, body.clone()) != body;
        }
        if has_changed {
            self.0.retain(|fold| !fold.is_empty());
        }
        has_changed
    }

    /// The folds that are not inside another.
    pub fn outermost(&self) -> impl Iterator<Item = &Range<usize>> {
        let mut end = 0;
        self.0.iter().filter(move |fold| {
            let is_outermost = fold.end > end;
            end = end.max(fold.end);
            is_outermost
        })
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
