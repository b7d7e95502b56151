//! Telling a workspace what changed since its last snapshot.
//!
//! Changes add up to one of two kinds: only texts differ, or files may also have come and gone. The first lets the
//! next snapshot skip the search for files, so any doubt counts as the second.

use std::path::PathBuf;
use std::sync::Arc;

use super::Workspace;
use super::files::{Compare, Freshness};
use super::watch::PendingChanges;
use crate::deploy::FileChanges;
use crate::model::Settings;
use crate::source::{FileId, SourceText, Sources};

impl Workspace {
    pub fn is_stale(&self) -> bool {
        self.changes.is_some()
    }

    pub fn configure(&mut self, settings: Settings) {
        if *self.settings != settings {
            self.settings = Arc::new(settings);
            self.note(Freshness::NewContent);
        }
    }

    pub fn set_buffer(&mut self, file: FileId, buffer: Option<Arc<SourceText>>) {
        self.has_new_paths |= buffer.is_none() && !self.files.has_buffer(file.path());
        if buffer.is_some() || self.files.has_buffer(file.path()) {
            let kind = self.files.kind(file.path());
            Arc::make_mut(&mut self.files).set_buffer(file, buffer);
            self.note(if self.files.kind(file.path()) == kind { Freshness::NewContent } else { Freshness::NewShape });
        } else {
            _ = self.files.text(file.path());
        }
    }

    pub(super) fn look_again(&mut self, pending: &PendingChanges) {
        let compare =
            |path: &PathBuf| if pending.named.contains(path) { Compare::Content } else { Compare::SizeAndTime };
        for (_, freshness) in Arc::make_mut(&mut self.files).refresh_all(compare) {
            self.note(freshness);
        }
        self.notice_fetched();
        if pending.needs_search
            && self.changes != Some(FileChanges::Any)
            && self.last.as_ref().is_some_and(|last| !last.has_current_listing(&*self.files))
        {
            self.note(Freshness::NewShape);
        }
        self.has_new_paths |= pending.needs_search || self.last.is_none();
    }

    fn note(&mut self, freshness: Freshness) {
        let is_text = freshness == Freshness::NewContent && self.changes != Some(FileChanges::Any);
        self.changes = Some(if is_text { FileChanges::OnlyTexts } else { FileChanges::Any });
    }

    pub(super) fn take_new_paths(&mut self) -> bool {
        std::mem::take(&mut self.has_new_paths)
    }

    pub(super) fn searched_folders(&self) -> &[PathBuf] {
        self.last.as_ref().map_or(&[], |last| &last.survey.listing.folders)
    }
}

#[cfg(test)]
mod tests;
