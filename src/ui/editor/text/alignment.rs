//! Which line of one text stands beside which line of another.

use std::ops::{Index, IndexMut, Range};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::Change;
use super::words::changed_words;

/// Past this, the result is still right but coarser.
const DIFF_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}

#[derive(Clone, Copy)]
struct Row {
    /// A side without a line shows a filler.
    has_line: [bool; 2],
    changed: bool,
}

impl Row {
    const SAME: Self = Self { has_line: [true, true], changed: false };
    /// A line that the other side has not caught up with.
    const PENDING: Self = Self { has_line: [true, false], changed: false };
}

pub struct Alignment {
    rows: Vec<Row>,
    /// For each side, the row of each line.
    line_rows: [Vec<usize>; 2],
    changes: Vec<Range<usize>>,
}

impl Alignment {
    /// For texts of these many lines that have nothing to do with each other.
    pub fn from_the_top(lines: [usize; 2]) -> Self {
        let row = |index| Row { has_line: lines.map(|count| index < count), changed: false };
        Self::new((0..lines[0].max(lines[1])).map(row).collect())
    }

    fn new(rows: Vec<Row>) -> Self {
        let mut line_rows = [Vec::new(), Vec::new()];
        let mut changes: Vec<Range<usize>> = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            for side in Side::BOTH {
                if row.has_line[side] {
                    line_rows[side].push(index);
                }
            }
            match changes.last_mut() {
                _ if !row.changed => {}
                Some(last) if last.end == index => last.end += 1,
                _ => changes.push(index..index + 1),
            }
        }
        Self { rows, line_rows, changes }
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The end of the rows, for a line that the side does not have.
    pub fn row_of(&self, side: Side, line: usize) -> usize {
        self.line_rows[side].get(line).copied().unwrap_or(self.rows.len())
    }

    /// `None` on a filler.
    pub fn line_in(&self, side: Side, row: usize) -> Option<usize> {
        self.line_rows[side].binary_search(&row).ok()
    }

    /// The line in a row or, on a filler, the one above.
    pub fn line_near(&self, side: Side, row: usize) -> usize {
        self.line_rows[side].partition_point(|&other| other <= row).saturating_sub(1)
    }

    pub fn is_changed(&self, row: usize) -> bool {
        self.rows.get(row).is_some_and(|row| row.changed)
    }

    /// Runs of changed rows.
    pub fn changes(&self) -> &[Range<usize>] {
        &self.changes
    }

    /// Keeps every line beside its partner through edits of the left text, until a new alignment arrives.
    pub fn follow(&mut self, changes: &[Change]) {
        let mut moving = changes.iter().filter(|change| change.inserted_lines != change.removed_lines).peekable();
        if moving.peek().is_none() {
            return;
        }
        let mut rows = std::mem::take(&mut self.rows);
        for change in moving {
            let kept = change.inserted_lines.min(change.removed_lines);
            let mut later =
                rows.iter_mut().enumerate().filter(|(_, row)| row.has_line[Side::Left]).skip(change.line + kept);
            if change.removed_lines > kept {
                later.take(change.removed_lines - kept).for_each(|(_, row)| row.has_line[Side::Left] = false);
            } else {
                let at = later.next().map(|(index, _)| index).unwrap_or(rows.len());
                rows.splice(at..at, vec![Row::PENDING; change.inserted_lines - kept]);
            }
        }
        rows.retain(|row| row.has_line.contains(&true));
        *self = Self::new(rows);
    }
}

/// How two texts differ.
pub struct Difference {
    pub alignment: Alignment,
    /// For each side, the bytes that differ within lines that stand side by side.
    pub words: [Vec<Range<usize>>; 2],
}

impl Difference {
    pub fn between(texts: [&str; 2]) -> Self {
        let lines = texts.map(|text| text.split('\n').collect::<Vec<_>>());
        let rows = pair_lines(&lines);
        let mut words = [Vec::new(), Vec::new()];
        let (mut next_line, mut offset) = ([0, 0], [0, 0]);
        for row in &rows {
            if row.changed && row.has_line == [true, true] {
                let changed = changed_words(Side::BOTH.map(|side| lines[side][next_line[side]]));
                for side in Side::BOTH {
                    words[side]
                        .extend(changed[side].iter().map(|word| offset[side] + word.start..offset[side] + word.end));
                }
            }
            for side in Side::BOTH.into_iter().filter(|&side| row.has_line[side]) {
                offset[side] += lines[side][next_line[side]].len() + 1;
                next_line[side] += 1;
            }
        }
        Self { alignment: Alignment::new(rows), words }
    }
}

/// Equal lines first; between those, lines with the same key, since a rewrite keeps keys and changes values.
fn pair_lines(lines: &[Vec<&str>; 2]) -> Vec<Row> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    let mut rows = Vec::with_capacity(lines[0].len());
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &lines[0], &lines[1], deadline) {
        let (old, new) = (&lines[0][operation.old_range()], &lines[1][operation.new_range()]);
        if operation.tag() == DiffTag::Equal {
            rows.extend(std::iter::repeat_n(Row::SAME, old.len()));
            continue;
        }
        let keys = [old, new].map(|lines| lines.iter().map(|line| key_of(line)).collect::<Vec<_>>());
        for part in capture_diff_slices_deadline(Algorithm::Myers, &keys[0], &keys[1], deadline) {
            let counts = [part.old_range().len(), part.new_range().len()];
            let row = |index| Row { has_line: counts.map(|count| index < count), changed: true };
            rows.extend((0..counts[0].max(counts[1])).map(row));
        }
    }
    rows
}

fn key_of(line: &str) -> &str {
    line.split_once(':').map_or(line, |(key, _)| key)
}

#[cfg(test)]
mod tests {
    use super::super::Buffer;
    use super::*;

    /// Each row as `left right`, with `.` for a filler and `*` after a change.
    fn picture(alignment: &Alignment) -> Vec<String> {
        let line = |side, row| alignment.line_in(side, row).map_or(".".into(), |line| line.to_string());
        let sign = |row| if alignment.is_changed(row) { "*" } else { "" };
        (0..alignment.row_count())
            .map(|row| [&line(Side::Left, row), &line(Side::Right, row), sign(row)].concat())
            .collect()
    }

    #[test]
    fn a_changed_line_stands_beside_the_line_with_its_key() {
        let texts = ["m:\n  name: a\nz", "m:\n  labels:\n    k: v\n  name: dev-a\nz"];
        let Difference { alignment, words } = Difference::between(texts);
        assert_eq!(picture(&alignment), ["00", ".1*", ".2*", "13*", "24"]);
        assert_eq!((alignment.changes().len(), &texts[1][words[1][0].clone()]), (1, "dev-"));
    }

    #[test]
    fn partners_stay_together_while_the_left_runs_ahead() {
        let mut buffer = Buffer::marked("a‸\nb: 1\nc");
        let mut alignment = Difference::between([buffer.text(), "a\nb: 2\nc"]).alignment;
        buffer.new_line();
        alignment.follow(buffer.changes_since(0));
        assert_eq!(picture(&alignment), ["00", "1.", "21*", "32"]);
        buffer.undo();
        alignment.follow(buffer.changes_since(1));
        assert_eq!(picture(&alignment), ["00", "11*", "22"]);
    }
}
