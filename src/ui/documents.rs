//! The files that are open in the editor, and how they stand against the disk.

use std::path::Path;
use std::sync::Arc;

use super::editor::Side;
use super::source::SourceView;
use crate::host::Serial;
use crate::model::Snapshot;
use crate::source::{EntryKind, FileId, FileUpdate, SourceText, normalize_path};

/// Files without a tab stay open up to this number, so that going back finds the scroll.
const MOST_KEPT: usize = 16;

pub struct Document {
    pub view: SourceView,
    /// The disk's text, as far as the buffer has taken it in.
    pub saved: Arc<SourceText>,
    pub is_dirty: bool,
    pub conflict: Option<Conflict>,
    /// A snapshot from before this request may still hold the text that we overwrote.
    pub saved_at: Serial,
    /// Orders the files that have tabs of their own. The others share one tab, which shows the latest of them.
    tab: Option<usize>,
}

/// The disk changed under unsaved edits.
#[derive(Clone, PartialEq)]
pub enum Conflict {
    Changed(Arc<SourceText>),
    Deleted,
}

/// The last one is shown.
#[derive(Default)]
pub struct Documents(Vec<Document>);

impl Document {
    pub fn file(&self) -> FileId {
        self.saved.id
    }

    pub fn has_own_tab(&self) -> bool {
        self.tab.is_some()
    }

    pub fn text(&self) -> &str {
        self.view.editor.buffer().text()
    }

    /// The buffer, in its file's encoding.
    pub fn contents(&self) -> Arc<SourceText> {
        Arc::new(self.saved.with_text(self.text().to_owned()))
    }

    /// `None` when there is nothing to save.
    pub fn unsaved(&mut self) -> Option<Arc<SourceText>> {
        self.is_dirty = self.text() != self.saved.text || self.conflict == Some(Conflict::Deleted);
        self.is_dirty.then(|| self.contents())
    }

    /// Writes `text` over what the buffer began from, or recreates a deleted file.
    pub fn update(&self, text: &str) -> FileUpdate {
        let before = (self.conflict != Some(Conflict::Deleted)).then(|| self.saved.clone());
        FileUpdate { before, after: Arc::new(self.saved.with_text(text.to_owned())) }
    }

    /// Makes the buffer a copy of what the disk now holds.
    pub fn take(&mut self, on_disk: Arc<SourceText>) {
        if self.text() != on_disk.text {
            self.view.editor.replace_all(&on_disk.text);
        }
        (self.saved, self.is_dirty, self.conflict) = (on_disk, false, None);
    }
}

impl Documents {
    pub fn current(&self) -> Option<&Document> {
        self.0.last()
    }

    pub fn current_mut(&mut self) -> Option<&mut Document> {
        self.0.last_mut()
    }

    pub fn get_mut(&mut self, file: FileId) -> Option<&mut Document> {
        self.0.iter_mut().find(|document| document.file() == file)
    }

    pub fn dirty(&self) -> impl Iterator<Item = &Document> {
        self.0.iter().filter(|document| document.is_dirty)
    }

    /// Returns false if the file is not open yet.
    pub fn bring_forward(&mut self, file: FileId) -> bool {
        self.0.iter_mut().filter(|document| document.file() != file).for_each(|document| document.view.release_model());
        let position = self.0.iter().position(|document| document.file() == file);
        position.map(|position| self.0[position..].rotate_left(1)).is_some()
    }

    pub fn add(&mut self, saved: Arc<SourceText>, read_only: bool) {
        let view = SourceView::new(saved.id, saved.text.clone(), read_only);
        let oldest_saved = self.0.iter().position(|document| !document.is_dirty && !document.has_own_tab());
        if let Some(oldest) = oldest_saved.filter(|_| self.0.len() >= MOST_KEPT) {
            self.0.remove(oldest);
        }
        self.0.push(Document { view, saved, is_dirty: false, conflict: None, saved_at: Serial::default(), tab: None });
    }

    /// For a file that no snapshot before `saved_at` has.
    pub fn add_written(&mut self, saved: Arc<SourceText>, saved_at: Serial) {
        self.add(saved, false);
        if let Some(added) = self.current_mut() {
            added.saved_at = saved_at;
        }
    }

    pub fn latest_first(&self) -> impl Iterator<Item = FileId> {
        self.0.iter().rev().map(Document::file)
    }

    /// From left to right, with the shared tab last.
    pub fn tabs(&self) -> Vec<&Document> {
        let shared = self.in_shared_tab();
        let mut tabs: Vec<_> = self.0.iter().filter(|it| it.has_own_tab() || Some(it.file()) == shared).collect();
        tabs.sort_by_key(|document| document.tab.unwrap_or(usize::MAX));
        tabs
    }

    pub fn in_shared_tab(&self) -> Option<FileId> {
        self.0.iter().rfind(|document| !document.has_own_tab()).map(Document::file)
    }

    /// Gives a file a tab of its own.
    pub fn keep(&mut self, file: FileId) {
        self.keep_beside(file, self.in_shared_tab());
    }

    /// Like [`Documents::keep`]. The shared tab then shows `shared`, or is gone.
    pub fn keep_beside(&mut self, file: FileId, shared: Option<FileId>) {
        let next = self.0.iter().filter_map(|document| document.tab).max().map_or(0, |last| last + 1);
        if let Some(document) = self.get_mut(file).filter(|document| !document.has_own_tab()) {
            document.tab = Some(next);
            self.0.retain(|other| other.has_own_tab() || other.is_dirty || Some(other.file()) == shared);
        }
    }

    /// Files with unsaved edits stay open.
    pub fn close(&mut self, is_closed: impl Fn(FileId) -> bool) {
        let shared = self.in_shared_tab();
        self.0.retain(|it| it.is_dirty || !is_closed(it.file()) && (it.has_own_tab() || Some(it.file()) == shared));
    }

    /// Reopens the saved files that a rename has moved, with their tabs and cursors, and returns them.
    pub fn follow_move(&mut self, from: &Path, to: &Path, saved_at: Serial) -> Vec<FileId> {
        let mut moved = Vec::new();
        for document in &mut self.0 {
            let Ok(rest) = document.file().path().strip_prefix(from) else { continue };
            let mut saved = document.saved.with_text(document.saved.text.clone());
            saved.id = FileId::of(&normalize_path(&to.join(rest)));
            let (mut view, cursor) =
                (SourceView::new(saved.id, saved.text.clone(), false), document.view.editor.buffer().cursor());
            view.editor.go_to(Side::Left, cursor..cursor);
            view.editor.conceal(document.view.editor.secrecy());
            moved.push(saved.id);
            (document.view, document.saved, document.saved_at) = (view, Arc::new(saved), saved_at);
        }
        moved
    }

    /// Saved files follow the disk. Unsaved ones never do: they get a conflict for the user to settle.
    /// Returns the files whose edits the disk has caught up with.
    pub fn follow(&mut self, snapshot: &Snapshot, served: Serial) -> Vec<FileId> {
        let mut settled = Vec::new();
        self.0.retain_mut(|document| {
            let path = document.file().path();
            match snapshot.files.on_disk(path) {
                _ if served < document.saved_at => {}
                Ok(on_disk) if Arc::ptr_eq(&on_disk, &document.saved) || on_disk == document.saved => {
                    (document.saved, document.conflict) = (on_disk, None);
                }
                Ok(on_disk) if document.is_dirty && on_disk.text != document.text() => {
                    document.conflict = Some(Conflict::Changed(on_disk));
                }
                Ok(on_disk) => {
                    settled.extend(document.is_dirty.then_some(on_disk.id));
                    document.take(on_disk);
                }
                Err(_) if !document.is_dirty => return false,
                Err(_) if snapshot.files.on_disk_kind(path) == Ok(Some(EntryKind::File)) => {}
                Err(_) => document.conflict = Some(Conflict::Deleted),
            }
            true
        });
        settled
    }
}
