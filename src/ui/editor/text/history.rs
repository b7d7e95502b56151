//! Undo and redo.

use super::Selection;

/// Runs of typing and runs of deleting are undone as one step; anything else stands alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    Typing,
    Deleting,
    Other,
}

pub struct Replacement {
    pub at: usize,
    pub old: String,
    pub new: String,
}

pub struct Step {
    pub kind: EditKind,
    /// In the order in which they were made.
    pub replacements: Vec<Replacement>,
    pub before: Selection,
    pub after: Selection,
}

#[derive(Default)]
pub struct History {
    pub done: Vec<Step>,
    pub undone: Vec<Step>,
}

impl History {
    pub fn record(&mut self, step: Step) {
        match self.done.last_mut() {
            Some(last) if self.undone.is_empty() && step.continues(last) => {
                last.replacements.extend(step.replacements);
                last.after = step.after;
            }
            _ => self.done.push(step),
        }
        self.undone.clear();
    }
}

impl Step {
    fn continues(&self, last: &Self) -> bool {
        let starts_word = self.kind == EditKind::Typing && last.ends_in_space() && !self.ends_in_space();
        self.kind != EditKind::Other && self.kind == last.kind && self.before == last.after && !starts_word
    }

    fn ends_in_space(&self) -> bool {
        self.replacements.last().is_some_and(|replacement| replacement.new.ends_with(' '))
    }
}
