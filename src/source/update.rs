//! A file's next text, ready to be shown as a diff or saved.

use std::sync::Arc;

use super::{FileId, SourceText};

#[derive(Clone, Debug, PartialEq)]
pub struct FileUpdate {
    /// What the text was worked out from; none for a new file. Saving is refused if the disk now differs.
    pub before: Option<Arc<SourceText>>,
    pub after: Arc<SourceText>,
}

impl FileUpdate {
    pub fn edit(before: &Arc<SourceText>, text: String) -> Self {
        Self { before: Some(before.clone()), after: Arc::new(before.with_text(text)) }
    }

    pub fn create(file: FileId, text: String) -> Self {
        Self { before: None, after: Arc::new(SourceText::new(file, text)) }
    }

    pub fn file(&self) -> FileId {
        self.after.id
    }

    pub fn old_text(&self) -> &str {
        self.before.as_ref().map_or("", |before| &before.text)
    }

    pub fn changes_something(&self) -> bool {
        self.before.as_ref() != Some(&self.after)
    }
}
