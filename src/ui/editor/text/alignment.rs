//! Which line of one text stands beside which line of another. Two such lines, or one and a filler, are a pair.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::words::changed_words;
use super::{Change, Side};

/// Past this, the result is still right but coarser.
const DIFF_TIME: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
struct Pair {
    /// A side without a line shows a filler.
    has_line: [bool; 2],
    changed: bool,
}

impl Pair {
    const SAME: Self = Self { has_line: [true, true], changed: false };
    /// A line that the other side has not caught up with.
    const PENDING: Self = Self { has_line: [true, false], changed: false };
}

pub struct Alignment {
    pairs: Vec<Pair>,
    /// For each side, the pair of each line.
    line_pairs: [Vec<usize>; 2],
    changes: Vec<Range<usize>>,
    right_only: Vec<Range<usize>>,
}

impl Alignment {
    /// For texts of these many lines that have nothing to do with each other.
    pub fn from_the_top(lines: [usize; 2]) -> Self {
        let pair = |index| Pair { has_line: lines.map(|count| index < count), changed: false };
        Self::new((0..lines[0].max(lines[1])).map(pair).collect())
    }

    /// Like [`Alignment::from_the_top`], but a folded line gets no partner, so that a fold hides its own side only.
    ///
    /// `head_start` lines of one side stand above the first line of the other.
    pub fn around_folds(lines: [usize; 2], folds: [&[Range<usize>]; 2], head_start: [usize; 2]) -> Self {
        let mut folds = folds.map(|folds| folds.iter().peekable());
        let (mut pairs, mut next) = (Vec::with_capacity(lines[0].max(lines[1])), [0, 0]);
        while next[0] < lines[0] || next[1] < lines[1] {
            let is_ahead = Side::BOTH.map(|side| next[side] < head_start[side].min(lines[side]));
            let has_line =
                if is_ahead.contains(&true) { is_ahead } else { Side::BOTH.map(|side| next[side] < lines[side]) };
            pairs.push(Pair { has_line, changed: false });
            for side in Side::BOTH {
                next[side] += usize::from(has_line[side]);
                while let Some(fold) = folds[side].next_if(|fold| fold.start <= next[side]) {
                    let hidden = fold.end.min(lines[side]).saturating_sub(next[side]);
                    let alone = Pair { has_line: Side::BOTH.map(|other| other == side), changed: false };
                    pairs.extend(std::iter::repeat_n(alone, hidden));
                    next[side] += hidden;
                }
            }
        }
        Self::new(pairs)
    }

    fn new(pairs: Vec<Pair>) -> Self {
        let mut line_pairs = [Vec::new(), Vec::new()];
        let (mut changes, mut right_only) = (Vec::new(), Vec::new());
        for (index, pair) in pairs.iter().enumerate() {
            for side in Side::BOTH {
                if pair.has_line[side] {
                    line_pairs[side].push(index);
                }
            }
            if pair.changed {
                extend_runs(&mut changes, index);
            }
            if !pair.has_line[Side::Left] {
                extend_runs(&mut right_only, index);
            }
        }
        Self { pairs, line_pairs, changes, right_only }
    }

    pub fn pair_count(&self) -> usize {
        self.pairs.len()
    }

    /// The end of the pairs, for a line that the side does not have.
    pub fn pair_of(&self, side: Side, line: usize) -> usize {
        self.line_pairs[side].get(line).copied().unwrap_or(self.pairs.len())
    }

    /// `None` on a filler.
    pub fn line_in(&self, side: Side, pair: usize) -> Option<usize> {
        self.line_pairs[side].binary_search(&pair).ok()
    }

    /// The line in a pair or, on a filler, the one above.
    pub fn line_near(&self, side: Side, pair: usize) -> usize {
        self.line_pairs[side].partition_point(|&other| other <= pair).saturating_sub(1)
    }

    pub fn is_changed(&self, pair: usize) -> bool {
        self.pairs.get(pair).is_some_and(|pair| pair.changed)
    }

    /// Runs of changed pairs.
    pub fn changes(&self) -> &[Range<usize>] {
        &self.changes
    }

    /// Runs of pairs that have a filler on the left.
    pub fn right_only(&self) -> &[Range<usize>] {
        &self.right_only
    }

    /// Keeps every line beside its partner through edits of the left text, until a new alignment arrives.
    pub fn follow(&mut self, changes: &[Change]) {
        let mut moving = changes.iter().filter(|change| change.moves_lines()).peekable();
        if moving.peek().is_none() {
            return;
        }
        let mut pairs = std::mem::take(&mut self.pairs);
        for change in moving {
            let kept = change.inserted_lines.min(change.removed_lines);
            let mut later =
                pairs.iter_mut().enumerate().filter(|(_, pair)| pair.has_line[Side::Left]).skip(change.line + kept);
            if change.removed_lines > kept {
                later.take(change.removed_lines - kept).for_each(|(_, pair)| pair.has_line[Side::Left] = false);
            } else {
                let at = later.next().map(|(index, _)| index).unwrap_or(pairs.len());
                pairs.splice(at..at, vec![Pair::PENDING; change.inserted_lines - kept]);
            }
        }
        pairs.retain(|pair| pair.has_line.contains(&true));
        *self = Self::new(pairs);
    }
}

fn extend_runs(runs: &mut Vec<Range<usize>>, index: usize) {
    match runs.last_mut() {
        Some(last) if last.end == index => last.end += 1,
        _ => runs.push(index..index + 1),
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
        let pairs = pair_lines(&lines);
        let mut words = [Vec::new(), Vec::new()];
        let (mut next_line, mut offset) = ([0, 0], [0, 0]);
        for pair in &pairs {
            if pair.changed && pair.has_line == [true, true] {
                let changed = changed_words(Side::BOTH.map(|side| lines[side][next_line[side]]));
                for side in Side::BOTH {
                    words[side]
                        .extend(changed[side].iter().map(|word| offset[side] + word.start..offset[side] + word.end));
                }
            }
            for side in Side::BOTH.into_iter().filter(|&side| pair.has_line[side]) {
                offset[side] += lines[side][next_line[side]].len() + 1;
                next_line[side] += 1;
            }
        }
        Self { alignment: Alignment::new(pairs), words }
    }
}

/// Equal lines first; between those, lines with the same key, since a rewrite keeps keys and changes values.
fn pair_lines(lines: &[Vec<&str>; 2]) -> Vec<Pair> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    let mut pairs = Vec::with_capacity(lines[0].len());
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &lines[0], &lines[1], deadline) {
        let (old, new) = (&lines[0][operation.old_range()], &lines[1][operation.new_range()]);
        if operation.tag() == DiffTag::Equal {
            pairs.extend(std::iter::repeat_n(Pair::SAME, old.len()));
            continue;
        }
        let keys = [old, new].map(|lines| lines.iter().map(|line| key_of(line)).collect::<Vec<_>>());
        for part in capture_diff_slices_deadline(Algorithm::Myers, &keys[0], &keys[1], deadline) {
            let counts = [part.old_range().len(), part.new_range().len()];
            let pair = |index| Pair { has_line: counts.map(|count| index < count), changed: true };
            pairs.extend((0..counts[0].max(counts[1])).map(pair));
        }
    }
    pairs
}

fn key_of(line: &str) -> &str {
    line.split_once(':').map_or(line, |(key, _)| key)
}

#[cfg(test)]
mod tests {
    use super::super::Buffer;
    use super::*;

    /// Each pair as `left right`, with `.` for a filler and `*` after a change.
    fn picture(alignment: &Alignment) -> Vec<String> {
        let line = |side, pair| alignment.line_in(side, pair).map_or(".".into(), |line| line.to_string());
        let sign = |pair| if alignment.is_changed(pair) { "*" } else { "" };
        (0..alignment.pair_count())
            .map(|pair| [&line(Side::Left, pair), &line(Side::Right, pair), sign(pair)].concat())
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
    fn folded_lines_of_unrelated_texts_get_no_partner() {
        let alignment = Alignment::around_folds([5, 3], [&[1..4, 2..3], &[]], [0, 0]);
        assert_eq!(picture(&alignment), ["00", "1.", "2.", "3.", "41", ".2"]);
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
