//! Makes a preview ready to be drawn beside the source.

use super::pane::Pane;
use super::text::{Alignment, Difference};
use super::{Buffer, Fit, Preview, Side};

pub struct Prepared {
    /// Of the editor's buffer when it held the text that this was aligned with.
    pub revision: usize,
    pub pane: Pane,
    pub difference: Difference,
    pub is_compared: bool,
    pub is_rendered: bool,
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
        let is_rendered = matches!(self.fit, Fit::Rendered);
        let apart = |words| {
            let alignment = Alignment::from_the_top([source.split('\n').count(), pane.buffer.line_count()]);
            Difference { alignment, words: [Vec::new(), words] }
        };
        let mut difference = match self.fit {
            Fit::Compared => Difference::between([source, pane.buffer.text()]),
            Fit::Apart(words) => apart(words),
            Fit::Rendered => apart(Vec::new()),
        };
        pane.changed_words = std::mem::take(&mut difference.words[Side::Right]);
        Prepared { revision, pane, difference, is_compared, is_rendered }
    }
}
