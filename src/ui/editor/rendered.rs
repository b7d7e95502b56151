//! A preview that a program makes from the source, as Helm does from values.
//!
//! Its lines have no partners, so the first one that an edit changes is moved beside the cursor.

use std::ops::Range;

use super::pane::Pane;
use super::text::Difference;
use super::{Editor, Side};

/// The top rows may be covered by the keys that enclose them.
const ROWS_UNDER_PINNED_KEYS: usize = 6;

#[derive(Clone, Copy, Default)]
pub struct Rendered {
    /// Of the source that it was made from.
    revision: usize,
    /// How many lines of one side stand above the first line of the other.
    head_start: [usize; 2],
}

impl Editor {
    pub(super) fn head_start(&self) -> [usize; 2] {
        self.rendered.unwrap_or_default().head_start
    }

    /// Marks in `new` what differs from the render on the screen.
    pub(super) fn follow_render(&self, new: &mut Pane, revision: usize) -> Rendered {
        let Some(last) = self.rendered else { return Rendered { revision, head_start: [0, 0] } };
        let old = &self.panes[Side::Right];
        let Some((start, words)) = changes([old.buffer.text(), new.buffer.text()]) else {
            new.changed_words.clone_from(&old.changed_words);
            return Rendered { revision, ..last };
        };
        new.changed_words = words;
        if revision == last.revision {
            return last;
        }
        let highest = self.layout.line_near(Side::Left, self.scroll.top_row()) + ROWS_UNDER_PINNED_KEYS;
        let (cursor, changed) = (self.buffer().line_of(self.buffer().cursor()), new.buffer.line_of(start));
        let cursor = cursor.max(highest.min(changed));
        Rendered { revision, head_start: [cursor.saturating_sub(changed), changed.saturating_sub(cursor)] }
    }

    /// Like [`Editor::rearrange`], but beside a render the source stays where it is even at the very top.
    pub(super) fn rearrange_in_place(&mut self, change: impl FnOnce(&mut Self)) {
        let (is_at_top, old_row) = (self.scroll.top_row() == 0, self.layout.row_of(Side::Left, 0));
        self.rearrange(change);
        if is_at_top && self.rendered.is_some() {
            self.scroll.shift(old_row, self.layout.row_of(Side::Left, 0));
        }
    }
}

/// Where the second text starts to differ, and its new words and lines. None if the two are equal.
fn changes([old, new]: [&str; 2]) -> Option<(usize, Vec<Range<usize>>)> {
    if old == new {
        return None;
    }
    let Difference { alignment, mut words } = Difference::between([old, new]);
    let starts: Vec<_> = [0].into_iter().chain(new.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut words = std::mem::take(&mut words[Side::Right]);
    for line in alignment.right_only().iter().cloned().flatten().filter_map(|pair| alignment.line_in(Side::Right, pair))
    {
        let text = new[starts[line]..].lines().next().unwrap_or_default();
        words.push(starts[line] + text.len() - text.trim_start().len()..starts[line] + text.len());
    }
    words.sort_by_key(|word| word.start);
    Some((starts[alignment.line_near(Side::Right, alignment.changes().first()?.start)], words))
}
