//! The entries that kustomize would download, read from the copies that `fetch` has made.

use std::path::PathBuf;

use super::Folder;
use crate::source::{EntryKind, Span};
use crate::tools::kustomize::external_entry::ExternalEntry;
use crate::tools::kustomize::{Result, refusal};
use crate::tools::{GitFolder, Remote, is_web_address};

impl Folder<'_> {
    pub fn fetched_file(&self, entry: &str) -> Option<PathBuf> {
        is_web_address(entry).then(|| self.programs.fetched(&Remote::File(entry.to_owned()))).flatten()
    }

    /// The folder of a remote base or component, or why it is left out.
    pub fn enter_remote(&self, entry: &str, span: Span) -> Result<std::result::Result<Self, ExternalEntry>> {
        let fetched =
            GitFolder::parse(entry).and_then(|named| Some((self.programs.fetched(&named.repository())?, named)));
        let Some((top, named)) = fetched else {
            return Ok(Err(ExternalEntry::remote(Remote::Base(entry.to_owned()), span)));
        };
        let path = top.join(&named.folder).components().collect::<PathBuf>();
        // git keeps no empty folder, so one that is checked out stands for a submodule.
        let nearest = path.ancestors().find(|folder| self.documents.kind(folder) == Some(EntryKind::Folder));
        if nearest.is_some_and(|folder| folder != top && self.documents.entries(folder).is_empty()) {
            return Ok(Err(ExternalEntry::submodule(&named, span)));
        }
        if nearest != Some(&path) {
            return Err(refusal(span, format!("{} has no folder `{}`", named.repository(), named.folder.display())));
        }
        Ok(Ok(Self { path: self.documents.real_path(&path), ..*self }))
    }
}
