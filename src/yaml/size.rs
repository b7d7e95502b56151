//! The bounds on any tree that is made in memory. They are those of a parsed file, so whatever walks a tree may recurse.

use super::{Entry, Node};
use crate::source::{Code, Finding, Span, limits};

/// What a tree amounts to with every shared part counted each time. Counting stops once a limit is passed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub values: usize,
    text_bytes: usize,
    levels: usize,
}

impl Size {
    pub fn of(root: &Node) -> Self {
        Self::at_level(root, 0)
    }

    /// Of a value that stands `level` steps below the root of its tree.
    pub fn at_level(value: &Node, level: usize) -> Self {
        let mut size = Self::default();
        size.count(value, level);
        size
    }

    pub fn of_text(text_bytes: usize) -> Self {
        Self { values: 1, text_bytes, levels: 0 }
    }

    /// `span` is where the rule is written that made it so large.
    pub fn check(self, span: Span) -> Result<(), Box<Finding>> {
        if self.is_within_limits() {
            return Ok(());
        }
        let (values, mebibytes, levels) = (limits::TREE_VALUES, limits::TREE_BYTES >> 20, limits::NESTING);
        let message =
            format!("this grows an object past the size limit of {values} values, {mebibytes} MiB or {levels} levels");
        Err(Box::new(Finding::new(Code::LimitExceeded, span, message)))
    }

    fn count(&mut self, node: &Node, level: usize) {
        self.values += 1;
        self.text_bytes += node.text().map_or(0, str::len);
        self.levels = self.levels.max(level);
        let items = node.items().iter().map(|item| (0, item));
        for (key_bytes, child) in items.chain(node.entries().iter().map(|entry| (entry.key.text.len(), &entry.value))) {
            if !self.is_within_limits() {
                return;
            }
            self.text_bytes += key_bytes;
            self.count(child, level + 1);
        }
    }

    fn is_within_limits(self) -> bool {
        self.levels <= limits::NESTING && self.values <= limits::TREE_VALUES && self.text_bytes <= limits::TREE_BYTES
    }

    /// About how many bytes a copy takes that shares nothing.
    pub fn in_memory(self) -> usize {
        self.values * size_of::<Entry>() + self.text_bytes
    }
}

/// For a tree that has grown by what is written at `span`.
pub fn check_size(root: &Node, span: Span) -> Result<(), Box<Finding>> {
    Size::of(root).check(span)
}

/// For a path in any syntax, before it is followed or made.
pub fn check_path_length(steps: usize, span: Span) -> Result<(), Box<Finding>> {
    if steps <= limits::NESTING {
        return Ok(());
    }
    let message = format!("this path has {steps} steps, past the nesting limit of {} levels", limits::NESTING);
    Err(Box::new(Finding::new(Code::LimitExceeded, span, message)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_that_doubles_is_refused_without_being_walked_whole() {
        let doubled = |times| (0..times).fold(Node::null(), |half, _| Node::list([half.clone(), half]));
        assert_eq!(check_size(&doubled(10), Span::NONE), Ok(()));
        assert_eq!(check_size(&doubled(100), Span::NONE).unwrap_err().code, Code::LimitExceeded);
    }
}
