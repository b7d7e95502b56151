//! Writing buffers to disk, and settling between a buffer and its file.

use std::sync::Arc;

use super::Session;
use crate::host::{Request, SaveError, UnsavedEdit, save};
use crate::source::{FileId, FileUpdate, SourceText};
use crate::ui::documents::Conflict;

impl Session {
    /// What saving these files' buffers writes.
    pub fn updates_of(&mut self, files: &[FileId]) -> Vec<FileUpdate> {
        let mut updates = Vec::new();
        for &file in files {
            let Some(document) = self.documents.get_mut(file).filter(|document| document.is_dirty) else { continue };
            // With the opened folder gone there is no snapshot that would tell of it.
            if file.path().try_exists().is_ok_and(|exists| !exists) {
                document.conflict = Some(Conflict::Deleted);
            }
            updates.push(document.update(document.text()));
        }
        updates
    }

    /// An update that was worked out from a buffer saves that buffer's edits with it.
    pub fn save(&mut self, asked: &[FileUpdate]) -> Result<(), SaveError> {
        let against_disk = |update: &FileUpdate| match self.documents.get_mut(update.file()) {
            Some(document) if document.text() == update.old_text() => document.update(&update.after.text),
            _ => update.clone(),
        };
        let updates: Vec<_> = asked.iter().map(against_disk).collect();
        let outcome = save(&updates);
        let written = &updates[..outcome.as_ref().err().map_or(updates.len(), |error| error.written.len())];
        let serial =
            self.send(Request::Refresh(updates.iter().map(|update| update.file().path().to_owned()).collect()));
        for (update, asked) in written.iter().zip(asked) {
            let is_superseded = |text: &str| text == update.after.text || text == asked.old_text();
            if let Some(document) = self.documents.get_mut(update.file()) {
                if !document.is_dirty || is_superseded(document.text()) {
                    document.take(update.after.clone());
                }
                document.saved_at = serial;
            }
            self.note_edit(update.file());
        }
        outcome
    }

    /// Drops a file's unsaved edits. Undo brings them back.
    pub fn revert(&mut self, file: FileId) {
        let Some(document) = self.documents.get_mut(file) else { return };
        match document.conflict.take() {
            Some(Conflict::Changed(on_disk)) => document.take(on_disk),
            Some(Conflict::Deleted) | None => document.take(document.saved.clone()),
        }
        self.note_edit(file);
    }

    /// Settles a conflict for the buffer: the next save replaces the disk's newer text.
    pub fn keep_mine(&mut self, file: FileId) {
        if let Some(document) = self.documents.get_mut(file)
            && let Some(Conflict::Changed(on_disk)) =
                document.conflict.take_if(|conflict| *conflict != Conflict::Deleted)
        {
            document.saved = on_disk;
            self.note_edit(file);
        }
    }

    pub fn restore(&mut self, edit: &UnsavedEdit) {
        let file = FileId::of(&edit.path);
        if self.open_file(file).is_err() {
            self.documents.add(Arc::new(SourceText::new(file, edit.base.clone())), false);
        }
        if let Some(document) = self.documents.get_mut(file) {
            document.saved = Arc::new(document.saved.with_text(edit.base.clone()));
            document.view.editor.replace_all(&edit.text);
            self.note_edit(file);
        }
    }
}
