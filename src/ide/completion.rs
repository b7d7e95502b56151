//! Suggestions and schema help, for text that may be newer than the snapshot.

use super::assist::{Assistant, Completions};
use super::{FieldHelp, FileAnalysis};

impl FileAnalysis {
    pub fn complete(&self, text: &str, offset: usize) -> Completions {
        self.assistant().complete(text, offset)
    }

    pub fn describe(&self, text: &str, offset: usize) -> Option<FieldHelp> {
        self.assistant().describe(text, offset)
    }

    fn assistant(&self) -> Assistant<'_> {
        Assistant { discovery: self.built.discovery(), inventory: self.built.inventory() }
    }
}
