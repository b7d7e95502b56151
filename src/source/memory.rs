//! A whole project described by one string, for tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{EntryKind, FileId, ReadError, Revision, SourceText, Sources};

pub struct MemorySources(BTreeMap<PathBuf, Arc<SourceText>>, Revision);

impl MemorySources {
    /// Each file starts with a line such as `#- /base/app.yaml`.
    pub fn new(fixture: &str) -> Self {
        let files = fixture.split("#- ").skip(1).map(|file| {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            (PathBuf::from(path), Arc::new(SourceText::new(FileId::of(Path::new(path)), text.to_owned())))
        });
        Self(files.collect(), Revision::new())
    }
}

impl Sources for MemorySources {
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.0.get(path).cloned().ok_or(ReadError::NotFound)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        Ok(self.text(path)?.encode())
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        if self.0.contains_key(path) {
            return Some(EntryKind::File);
        }
        self.0.keys().any(|file| file.starts_with(path)).then_some(EntryKind::Folder)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let below = self.0.keys().filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
        below.map(|name| folder.join(name)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn revision(&self) -> Option<Revision> {
        Some(self.1)
    }
}
