//! A build from texts that are not saved yet, which is how a write is proved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::deploy::{Build, BuildRequest, build};
use crate::manifest::{Object, ObjectId};
use crate::rewrite::Recipe;
use crate::source::{EntryKind, FileUpdate, ReadError, SourceText, Sources};
use crate::yaml::{Dialect, Documents, Node, ParsedFile, parse};

/// The files as they would be after some updates. Of two for one file, the later counts.
pub(super) struct Updated<'a> {
    pub documents: &'a dyn Documents,
    pub updates: &'a [FileUpdate],
}

/// What the target's own tool makes of the files after `updates`, with no recipe.
pub(super) fn build_after(request: &BuildRequest<'_>, updates: &[FileUpdate]) -> Build {
    let documents = &Updated { documents: request.documents, updates };
    let mode = if request.target.spec.is_some() { request.mode } else { request.target.kind.default_mode() };
    build(&BuildRequest { recipe: &Recipe::default(), documents, mode, ..*request })
}

/// Adds an update that was worked out from the result of the others.
pub fn follow_with(updates: &mut Vec<FileUpdate>, next: FileUpdate) {
    match updates.iter_mut().find(|known| known.file() == next.file()) {
        Some(known) => known.after = next.after,
        None => updates.push(next),
    }
}

/// Whether the build has no error and just these objects.
pub fn gives(build: &Build, objects: &[Arc<Object>]) -> bool {
    !build.findings.iter().any(|finding| finding.is_error()) && by_identity(&build.objects) == by_identity(objects)
}

fn by_identity(objects: &[Arc<Object>]) -> BTreeMap<ObjectId, &Node> {
    objects.iter().map(|object| (object.id(), object.root())).collect()
}

impl Updated<'_> {
    fn new_text(&self, path: &Path) -> Option<&Arc<SourceText>> {
        self.updates.iter().rfind(|update| update.file().path() == path).map(|update| &update.after)
    }
}

impl Sources for Updated<'_> {
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.new_text(path).map_or_else(|| self.documents.text(path), |text| Ok(text.clone()))
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.new_text(path).map_or_else(|| self.documents.bytes(path), |text| Ok(text.encode()))
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.documents.kind(path).or_else(|| self.new_text(path).map(|_| EntryKind::File))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.documents.real_path(path)
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        self.documents.entries(folder)
    }
}

impl Documents for Updated<'_> {
    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        match self.new_text(path) {
            Some(text) => Ok(Arc::new(parse(text.clone(), dialect))),
            None => self.documents.parsed(path, dialect),
        }
    }
}
