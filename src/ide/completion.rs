//! Suggestions and schema help, for text that may be newer than the snapshot.

use std::sync::Arc;

use super::assist::{Assistant, Completions};
use super::{FieldHelp, FileAnalysis, Place, Side};
use crate::schema::Schema;
use crate::yaml::FieldPath;

impl FileAnalysis {
    pub fn complete(&self, text: &str, offset: usize) -> Completions {
        self.assistant(&self.values_near(text, offset)).complete(text, offset)
    }

    pub fn describe(&self, text: &str, place: Place) -> Option<FieldHelp> {
        let values = if place.side == Side::Left { self.values_near(text, place.offset) } else { Vec::new() };
        self.assistant(&values).describe(text, place.offset)
    }

    fn assistant<'a>(&'a self, values: &'a [(FieldPath, Arc<Schema>)]) -> Assistant<'a> {
        Assistant { discovery: self.built.discovery(), inventory: self.built.inventory(), values }
    }
}
