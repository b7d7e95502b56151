//! Which rows of the screen each pair of lines takes.

use std::ops::Range;

use super::{Alignment, Side};

/// Why a run of pairs is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// A folded block, or lines of a preview that is out of sight. It takes no row.
    Folded,
    /// It takes one row, which says how many lines it stands for.
    Unchanged,
}

/// What a row shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `part` counts the rows of a pair that wraps.
    Pair {
        pair: usize,
        part: usize,
    },
    Unchanged(Range<usize>),
}

/// Pairs that do not take one row each.
struct Span {
    pairs: Range<usize>,
    rows: Range<usize>,
    hidden: Option<Hidden>,
}

/// Stores only the exceptions to one row a pair, so a lookup is a binary search and plain text costs nothing.
pub struct Layout {
    pub alignment: Alignment,
    spans: Vec<Span>,
}

impl Layout {
    pub fn new(alignment: Alignment) -> Self {
        Self { alignment, spans: Vec::new() }
    }

    /// `heights` gives the rows of pairs that wrap; of two for one pair the larger counts. Either list may overlap.
    pub fn arrange(&mut self, hidden: Vec<(Range<usize>, Hidden)>, heights: Vec<(usize, usize)>) {
        let hidden = hidden.into_iter().map(|(pairs, why)| (pairs, usize::from(why == Hidden::Unchanged), Some(why)));
        let wrapped = heights.into_iter().map(|(pair, height)| (pair..pair + 1, height, None));
        let mut wanted: Vec<_> = hidden.chain(wrapped).collect();
        wanted.sort_by_key(|(pairs, height, hidden)| (pairs.start, hidden.is_none(), std::cmp::Reverse(*height)));
        self.spans.clear();
        let (mut next_pair, mut next_row) = (0, 0);
        for (pairs, height, hidden) in wanted {
            let pairs = pairs.start.max(next_pair)..pairs.end.min(self.alignment.pair_count());
            if !pairs.is_empty() {
                let row = next_row + pairs.start - next_pair;
                (next_pair, next_row) = (pairs.end, row + height);
                self.spans.push(Span { pairs, rows: row..next_row, hidden });
            }
        }
    }

    pub fn row_count(&self) -> usize {
        self.row_of_pair(self.alignment.pair_count())
    }

    /// The first row of a pair. For a hidden one, the row that stands for it.
    pub fn row_of_pair(&self, pair: usize) -> usize {
        match self.span_from(pair) {
            None => pair,
            Some(span) if pair >= span.pairs.end => span.rows.end + pair - span.pairs.end,
            Some(span) if span.rows.is_empty() => span.rows.start.saturating_sub(1),
            Some(span) => span.rows.start,
        }
    }

    pub fn row_of(&self, side: Side, line: usize) -> usize {
        self.row_of_pair(self.alignment.pair_of(side, line))
    }

    pub fn hidden(&self, pair: usize) -> Option<Hidden> {
        self.span_from(pair).filter(|span| span.pairs.contains(&pair))?.hidden
    }

    /// `None` past the last row.
    pub fn slot(&self, row: usize) -> Option<Slot> {
        let (pair, part) = match self.spans[..self.spans.partition_point(|span| span.rows.start <= row)].last() {
            None => (row, 0),
            Some(span) if row >= span.rows.end => (span.pairs.end + row - span.rows.end, 0),
            Some(span) if span.hidden.is_some() => return Some(Slot::Unchanged(span.pairs.clone())),
            Some(span) => (span.pairs.start, row - span.rows.start),
        };
        (pair < self.alignment.pair_count()).then_some(Slot::Pair { pair, part })
    }

    /// A side's line in a row or, where it has none, the one above.
    pub fn line_near(&self, side: Side, row: usize) -> usize {
        let pair = match self.slot(row) {
            Some(Slot::Pair { pair, .. }) => pair,
            Some(Slot::Unchanged(pairs)) => pairs.start,
            None => self.alignment.pair_count(),
        };
        self.alignment.line_near(side, pair)
    }

    /// The last span that starts at or before a pair.
    fn span_from(&self, pair: usize) -> Option<&Span> {
        self.spans[..self.spans.partition_point(|span| span.pairs.start <= pair)].last()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_and_pairs_map_to_each_other() {
        let mut layout = Layout::new(Alignment::from_the_top([10, 10]));
        let hidden = vec![(2..5, Hidden::Folded), (3..4, Hidden::Folded), (6..9, Hidden::Unchanged)];
        layout.arrange(hidden, vec![(1, 2), (3, 4), (1, 3)]);
        let show = |slot| match slot {
            Slot::Pair { pair, part } => format!("{pair}.{part}"),
            Slot::Unchanged(pairs) => format!("{pairs:?}"),
        };
        let rows: Vec<_> = (0..).map_while(|row| layout.slot(row)).map(show).collect();
        assert_eq!(rows, ["0.0", "1.0", "1.1", "1.2", "5.0", "6..9", "9.0"]);
        assert_eq!([0, 1, 3, 5, 7, 9, 10].map(|pair| layout.row_of_pair(pair)), [0, 1, 3, 4, 5, 6, 7]);
    }
}
