//! A text with its lines, its selection and its history.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::history::{EditKind, History, Replacement, Step};
use super::{Change, Selection};
use crate::source::TextEdit;

/// Each edit moves the rest of the text, so past this many a replacement is made in one piece.
const MOST_SEPARATE_EDITS: usize = 500;
const REPLACE_DIFF_TIME: Duration = Duration::from_millis(50);

/// Lines count from 0. Line ends are kept as they are, mixed ones too.
pub struct Buffer {
    text: String,
    line_starts: Vec<usize>,
    selection: Selection,
    /// The column that moving up and down returns to after a short line.
    pub goal_column: Option<usize>,
    history: History,
    changes: Vec<Change>,
    read_only: bool,
}

impl Buffer {
    pub fn new(text: String) -> Self {
        Self {
            line_starts: std::iter::once(0).chain(starts_after_breaks(&text, 0)).collect(),
            text,
            selection: Selection::default(),
            goal_column: None,
            history: History::default(),
            changes: Vec::new(),
            read_only: false,
        }
    }

    /// Nothing but [`Buffer::replace_all`] changes it.
    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Grows with every change of the text, undoing included.
    pub fn revision(&self) -> usize {
        self.changes.len()
    }

    pub fn changes_since(&self, revision: usize) -> &[Change] {
        self.changes.get(revision..).unwrap_or_default()
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The end of the text, for a line past the last.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line).copied().unwrap_or(self.text.len())
    }

    /// Without the line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.line_start(line)..self.line_start(line) + self.line(line).len()
    }

    /// Without the line end.
    pub fn line(&self, line: usize) -> &str {
        let whole = &self.text[self.line_start(line)..self.line_start(line + 1)];
        whole.strip_suffix("\r\n").or_else(|| whole.strip_suffix('\n')).unwrap_or(whole)
    }

    pub fn selection(&self) -> Selection {
        self.selection
    }

    pub fn cursor(&self) -> usize {
        self.selection.cursor
    }

    /// Takes any offsets: they are moved to the nearest place where a cursor can stand.
    pub fn select(&mut self, selection: Selection) {
        self.selection = Selection { anchor: self.snap(selection.anchor), cursor: self.snap(selection.cursor) };
        self.goal_column = None;
    }

    /// Inside the text, and not within a character or a CRLF.
    pub fn snap(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        offset - usize::from(self.text[..offset].ends_with('\r') && self.text[offset..].starts_with('\n'))
    }

    /// One step to undo. Only lines that differ are touched, so the cursor and all that follows changes stay put.
    pub fn replace_all(&mut self, text: &str) {
        let line = self.line_of(self.cursor());
        let column = self.cursor() - self.line_start(line);
        let revision = self.revision();
        let edits = line_edits(&self.text, text);
        self.record(EditKind::Other, edits, |buffer| {
            let line = buffer.changes_since(revision).iter().fold(line, |line, change| change.follow_line(line));
            let range = buffer.line_range(line);
            Selection::at(range.end.min(range.start + column))
        });
    }

    /// The edits must be in order and must not overlap. The selection follows them.
    pub(super) fn edit(&mut self, kind: EditKind, edits: Vec<TextEdit>) {
        if self.read_only {
            return;
        }
        let (revision, Selection { anchor, cursor }) = (self.revision(), self.selection);
        self.record(kind, edits, |buffer| {
            let follow = |offset| buffer.changes_since(revision).iter().fold(offset, |at, change| change.follow(at));
            Selection { anchor: follow(anchor), cursor: follow(cursor) }
        });
    }

    pub fn undo(&mut self) {
        let Some(step) = self.history.done.pop_if(|_| !self.read_only) else { return };
        for Replacement { at, old, new } in step.replacements.iter().rev() {
            self.splice(*at..at + new.len(), old);
        }
        self.select(step.before);
        self.history.undone.push(step);
    }

    pub fn redo(&mut self) {
        let Some(step) = self.history.undone.pop() else { return };
        for Replacement { at, old, new } in &step.replacements {
            self.splice(*at..at + old.len(), new);
        }
        self.select(step.after);
        self.history.done.push(step);
    }

    pub(super) fn record(
        &mut self,
        kind: EditKind,
        mut edits: Vec<TextEdit>,
        selection: impl FnOnce(&Self) -> Selection,
    ) {
        edits.retain(|edit| !(edit.range.is_empty() && edit.text.is_empty()));
        if edits.is_empty() {
            return;
        }
        let before = self.selection;
        let mut replacements = Vec::with_capacity(edits.len());
        for TextEdit { range, text } in edits.into_iter().rev() {
            let old = self.text[range.clone()].to_owned();
            self.splice(range.clone(), &text);
            replacements.push(Replacement { at: range.start, old, new: text });
        }
        self.select(selection(self));
        self.history.record(Step { kind, replacements, before, after: self.selection });
    }

    fn splice(&mut self, range: Range<usize>, text: &str) {
        let (first, last) = (self.line_of(range.start), self.line_of(range.end));
        let whole_lines = [range.start, range.end] == [self.line_starts[first], self.line_starts[last]]
            && (text.is_empty() || text.ends_with('\n'));
        for start in &mut self.line_starts[last + 1..] {
            *start = *start - range.len() + text.len();
        }
        let inserted: Vec<usize> = starts_after_breaks(text, range.start).collect();
        self.changes.push(Change {
            range: range.clone(),
            inserted_bytes: text.len(),
            line: first + usize::from(!whole_lines),
            removed_lines: last - first,
            inserted_lines: inserted.len(),
        });
        self.line_starts.splice(first + 1..last + 1, inserted);
        self.text.replace_range(range, text);
    }
}

fn starts_after_breaks(text: &str, base: usize) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'\n', text.as_bytes()).map(move |at| base + at + 1)
}

fn line_edits(old: &str, new: &str) -> Vec<TextEdit> {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let deadline = Instant::now() + REPLACE_DIFF_TIME;
    let mut edits = Vec::new();
    let mut at = 0;
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, Some(deadline)) {
        let end = at + old_lines[operation.old_range()].iter().map(|line| line.len()).sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            edits.push(TextEdit { range: at..end, text: new_lines[operation.new_range()].concat() });
        }
        at = end;
    }
    if edits.len() > MOST_SEPARATE_EDITS { vec![TextEdit { range: 0..old.len(), text: new.to_owned() }] } else { edits }
}

#[cfg(test)]
impl Buffer {
    /// `‸` stands for the cursor and `⌜` for the anchor, if that is elsewhere.
    pub fn marked(text: &str) -> Self {
        let find = |sign, other| text.replace(other, "").find(sign);
        let cursor = find('‸', '⌜').unwrap();
        let mut buffer = Self::new(text.replace(['‸', '⌜'], ""));
        buffer.select(Selection { anchor: find('⌜', '‸').unwrap_or(cursor), cursor });
        buffer
    }

    /// The inverse of [`Buffer::marked`].
    pub fn to_marked(&self) -> String {
        let Selection { anchor, cursor } = self.selection;
        let mut text = self.text.clone();
        text.insert(cursor, '‸');
        if anchor != cursor {
            text.insert(if anchor > cursor { anchor + '‸'.len_utf8() } else { anchor }, '⌜');
        }
        text
    }
}

/// The marked text that an edit makes of another.
#[cfg(test)]
pub fn after(before: &str, edit: impl FnOnce(&mut Buffer)) -> String {
    let mut buffer = Buffer::marked(before);
    edit(&mut buffer);
    buffer.to_marked()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reload_keeps_the_cursor_on_its_line_and_can_be_undone() {
        let mut buffer = Buffer::marked("a: 1\nimage: ng‸inx\nz: 1\n");
        buffer.replace_all("# new\na: 1\nimage: nginx:2\nz: 2\n");
        assert_eq!(buffer.to_marked(), "# new\na: 1\nimage: ng‸inx:2\nz: 2\n");
        buffer.undo();
        assert_eq!(buffer.to_marked(), "a: 1\nimage: ng‸inx\nz: 1\n");
    }

    #[test]
    fn a_reload_of_the_same_text_is_no_change() {
        let mut buffer = Buffer::marked("⌜a: 1‸\n");
        buffer.replace_all("a: 1\n");
        assert_eq!((buffer.revision(), buffer.to_marked().as_str()), (0, "⌜a: 1‸\n"));
    }

    #[test]
    fn typing_is_undone_a_word_at_a_time() {
        let mut buffer = Buffer::marked("‸");
        "name: web".chars().for_each(|letter| buffer.type_text(&letter.to_string()));
        buffer.undo();
        assert_eq!(buffer.text(), "name: ");
        buffer.undo();
        assert_eq!(buffer.text(), "");
        buffer.redo();
        assert_eq!(buffer.to_marked(), "name: ‸");
    }

    #[test]
    fn a_read_only_buffer_only_reloads() {
        let mut buffer = Buffer::marked("a‸").read_only();
        buffer.type_text("b");
        assert_eq!(buffer.text(), "a");
        buffer.replace_all("c");
        buffer.undo();
        assert_eq!(buffer.text(), "c");
    }
}
