//! What stands to the right of the editor's text.

use std::ops::Range;

use super::pane::Pane;
use super::text::{Alignment, Difference};
use super::{Buffer, Mark, Side};

pub struct Preview {
    pub text: String,
    pub marks: Vec<Mark>,
    pub fit: Fit,
}

/// How a preview relates to the text beside it.
pub enum Fit {
    /// The same text with changes, which are found and marked.
    Compared,
    /// A text of its own, in which these sorted bytes are marked as new.
    Apart(Vec<Range<usize>>),
}

pub struct Prepared {
    /// Of the editor's buffer when it held the text that this was aligned with.
    pub revision: usize,
    pub pane: Pane,
    pub difference: Difference,
    pub is_compared: bool,
}

impl Preview {
    pub fn new(text: String) -> Self {
        Self { text, marks: Vec::new(), fit: Fit::Compared }
    }

    /// `columns` is the width to wrap at, as far as it is known.
    pub(super) fn prepare(self, source: &str, revision: usize, columns: Option<usize>) -> Prepared {
        let mut pane = Pane::new(Buffer::new(self.text).read_only());
        pane.set_marks(self.marks);
        pane.wrap(columns);
        let is_compared = matches!(self.fit, Fit::Compared);
        let mut difference = match self.fit {
            Fit::Compared => Difference::between([source, pane.buffer.text()]),
            Fit::Apart(words) => {
                let alignment = Alignment::from_the_top([source.split('\n').count(), pane.buffer.line_count()]);
                Difference { alignment, words: [Vec::new(), words] }
            }
        };
        pane.changed_words = std::mem::take(&mut difference.words[Side::Right]);
        Prepared { revision, pane, difference, is_compared }
    }
}
