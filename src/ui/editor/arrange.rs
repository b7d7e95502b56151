//! Keeps the layout true to the texts, the folds, the options and the width. It is redone when one of them changes,
//! and not in other frames.

use std::ops::Range;

use egui::Context;

use super::geometry::Grid;
use super::text::{Alignment, Hidden};
use super::{Editor, Options, Place, Side};

/// Lines that stay in view on each side of a change.
const CONTEXT_LINES: usize = 3;
/// A shorter stretch is not worth the row that would stand for it.
const FEWEST_UNCHANGED_LINES: usize = 3;

/// What the user or the owner has said about one editor's preview, beyond the shared options.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PreviewVisibility {
    /// It is collapsed while it equals the source.
    WhenDifferent,
    EvenIfEqual,
    /// Neither side of a comparison can be hidden.
    Always,
}

impl Editor {
    pub fn shows_preview(&self) -> bool {
        self.shows_preview
    }

    /// Takes up the shared options, or publishes those that an action has changed.
    pub(super) fn sync_options(&mut self, ctx: &Context) {
        if let Some(options) = self.new_options.take() {
            options.store(ctx);
        }
        let options = Options::of(ctx);
        let shows_preview = self.wants_preview(options);
        if (options, shows_preview) == (self.options, self.shows_preview) {
            return;
        }
        if !shows_preview && self.active == Side::Right {
            self.active = Side::Left;
            self.wants_focus |= ctx.memory(|memory| memory.has_focus(self.id.with(Side::Right)));
        }
        self.rearrange(|editor| {
            if options.folds_unchanged != editor.options.folds_unchanged {
                editor.unfolded.clear();
            }
            (editor.options, editor.shows_preview) = (options, shows_preview);
        });
    }

    pub(super) fn change_options(&mut self, change: impl FnOnce(&mut Options)) {
        change(self.new_options.get_or_insert(self.options));
    }

    pub(super) fn toggle_preview(&mut self) {
        if self.preview_wish == PreviewVisibility::Always || !self.has_preview {
            return;
        }
        let hides = self.shows_preview;
        self.preview_wish =
            if hides || self.differs() { PreviewVisibility::WhenDifferent } else { PreviewVisibility::EvenIfEqual };
        self.change_options(|options| options.hides_preview = hides);
    }

    fn differs(&self) -> bool {
        !self.is_compared || self.change_count() > 0 || !self.panes[Side::Right].marks.is_empty()
    }

    fn wants_preview(&self, options: Options) -> bool {
        self.has_preview
            && match self.preview_wish {
                PreviewVisibility::WhenDifferent => !options.hides_preview && self.differs(),
                PreviewVisibility::EvenIfEqual => !options.hides_preview,
                PreviewVisibility::Always => true,
            }
    }

    /// Wraps each side to its width, and opens whatever hides the cursor.
    pub(super) fn fit_layout(&mut self, grids: &[Grid]) {
        for grid in grids {
            let columns = self.options.wraps.then(|| grid.wrap_columns());
            if self.panes[grid.side].wrapping.columns() != columns {
                self.rearrange(|editor| editor.panes[grid.side].wrap(columns));
            }
        }
        let pair = self.pair_of(self.cursor());
        match self.layout.hidden(pair) {
            Some(Hidden::Folded) => self.unfold_around(pair),
            Some(Hidden::Unchanged) => {
                self.unfold_unchanged(pair.saturating_sub(CONTEXT_LINES)..pair + CONTEXT_LINES + 1)
            }
            None => {}
        }
    }

    /// Makes a change to the layout while the cursor's line, or else the top line, stays where it is on the screen.
    pub(super) fn rearrange(&mut self, change: impl FnOnce(&mut Self)) {
        let cursor_line = self.buffer().line_of(self.buffer().cursor());
        let line = if self.scroll.shows_row(self.layout.row_of(Side::Left, cursor_line)) {
            cursor_line
        } else {
            self.layout.line_near(Side::Left, self.scroll.top_row())
        };
        let old_row = self.layout.row_of(Side::Left, line);
        change(self);
        self.arrange();
        if self.scroll.top_row() > 0 {
            self.scroll.shift(old_row, self.layout.row_of(Side::Left, line));
        }
        self.scroll.repeat_jump();
    }

    pub(super) fn arrange(&mut self) {
        if self.has_preview && !self.is_compared {
            let lines = Side::BOTH.map(|side| self.buffer_of(side).line_count());
            let (folds, head_start) = (self.panes.each_ref().map(|pane| pane.folds.all()), self.head_start());
            self.layout.alignment = Alignment::around_folds(lines, folds, head_start);
        }
        let alignment = &self.layout.alignment;
        let (mut folded, mut heights) = (Vec::new(), Vec::new());
        for side in self.sides() {
            let pane = &self.panes[side];
            folded.extend(pane.folds.outermost().map(|fold| self.folded_pairs(side, fold)));
            heights.extend(pane.wrapping.heights().map(|(line, rows)| (alignment.pair_of(side, line), rows)));
        }
        let unchanged = if self.folds_unchanged() { self.unchanged_stretches(&folded) } else { Vec::new() };
        if !self.shows_preview {
            folded.extend_from_slice(alignment.right_only());
        }
        let folded = folded.into_iter().map(|pairs| (pairs, Hidden::Folded));
        let hidden = folded.chain(unchanged.into_iter().map(|pairs| (pairs, Hidden::Unchanged))).collect();
        self.layout.arrange(hidden, heights);
    }

    pub(super) fn folds_unchanged(&self) -> bool {
        self.options.folds_unchanged && self.shows_preview && self.change_count() > 0
    }

    /// All that is not near a change or a problem, part of a fold, or unfolded by the user.
    fn unchanged_stretches(&self, folded: &[Range<usize>]) -> Vec<Range<usize>> {
        let alignment = &self.layout.alignment;
        let with_context = |pairs: &Range<usize>| pairs.start.saturating_sub(CONTEXT_LINES)..pairs.end + CONTEXT_LINES;
        let mut kept: Vec<_> = alignment.changes().iter().map(with_context).collect();
        for side in Side::BOTH {
            for mark in &self.panes[side].marks {
                let pair = self.pair_of(Place { side, offset: mark.range.start });
                kept.push(with_context(&(pair..pair + 1)));
            }
        }
        kept.extend(folded.iter().map(|pairs| pairs.start.saturating_sub(1)..pairs.end));
        let pair_of = |line| alignment.pair_of(Side::Left, line);
        kept.extend(self.unfolded.iter().map(|lines| pair_of(lines.start)..pair_of(lines.end)));
        kept.push(alignment.pair_count()..alignment.pair_count());
        kept.sort_by_key(|pairs| pairs.start);

        let (mut stretches, mut next) = (Vec::new(), 0);
        for pairs in kept {
            if pairs.start >= next + FEWEST_UNCHANGED_LINES {
                stretches.push(next..pairs.start);
            }
            next = next.max(pairs.end);
        }
        stretches
    }

    pub(super) fn unfold_unchanged(&mut self, pairs: Range<usize>) {
        let line_near = |pair| self.layout.alignment.line_near(Side::Left, pair);
        self.unfolded.push(line_near(pairs.start)..line_near(pairs.end - 1) + 1);
        self.arrange();
    }
}
