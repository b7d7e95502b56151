//! The files that a Kustomization is built from, as [`Documents`]. Their spans stay those of the repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::artifact::{Artifact, Copies, merge};
use super::checkout::{Checkout, GitSource, Omission};
use super::spec::Kustomization;
use crate::source::{EntryKind, Finding, ReadError, SourceText, Sources};
use crate::yaml::{Dialect, Documents, ParsedFile, emit, parse};

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Git(GitSource),
    Artifact(Artifact),
}

impl Source {
    /// The folder of the repository that `kustomization` builds, if this source has it.
    pub fn folder(&self, kustomization: &Kustomization, documents: &dyn Documents) -> Option<PathBuf> {
        let files = SourceFiles::new(self, documents, &mut Vec::new());
        let folder = kustomization.folder(files.root);
        files.original(&folder).filter(|_| files.kind(&folder) == Some(EntryKind::Folder))
    }
}

pub struct SourceFiles<'a> {
    pub root: &'a Path,
    documents: &'a dyn Documents,
    contents: Contents<'a>,
    /// The first file that was asked for by name and that Flux leaves out.
    omitted: Mutex<Option<(PathBuf, Omission)>>,
    ignored: Mutex<BTreeSet<PathBuf>>,
}

enum Contents<'a> {
    Git(Checkout<'a>),
    Artifact(Copies),
}

impl<'a> SourceFiles<'a> {
    /// `findings` gains the reasons for which an artifact cannot be made.
    pub fn new(source: &'a Source, documents: &'a dyn Documents, findings: &mut Vec<Finding>) -> Self {
        let (root, contents) = match source {
            Source::Git(git) => (&git.root, Contents::Git(Checkout::new(git, documents))),
            Source::Artifact(artifact) => {
                (&artifact.root, Contents::Artifact(Copies::of(artifact, documents, findings)))
            }
        };
        Self { root, documents, contents, omitted: Mutex::default(), ignored: Mutex::default() }
    }

    /// Where the repository has the file or folder.
    pub fn original(&self, path: &Path) -> Option<PathBuf> {
        match self.copies_holding(path) {
            Some(copies) => copies.original_folder(path).map(Path::to_owned),
            None => Some(path.to_owned()),
        }
    }

    pub fn first_omitted(&self) -> Option<(PathBuf, Omission)> {
        self.omitted.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The files and folders that the user's patterns took out of the folders that were listed.
    pub fn ignored(&self) -> BTreeSet<PathBuf> {
        self.ignored.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn copies_holding(&self, path: &Path) -> Option<&Copies> {
        match &self.contents {
            Contents::Artifact(copies) if path.starts_with(self.root) => Some(copies),
            _ => None,
        }
    }

    /// The last of the files that make up `path`, and those that it is merged over.
    fn originals<'p>(&'p self, path: &'p Path) -> Result<(&'p Path, &'p [PathBuf]), ReadError> {
        match self.copies_holding(path) {
            Some(copies) => copies.originals(path).split_last().map(|(last, earlier)| (last.as_path(), earlier)),
            None => self.kind(path).map(|_| (path, &[][..])),
        }
        .ok_or(ReadError::NotFound)
    }
}

impl Sources for SourceFiles<'_> {
    /// Nothing is left out here: an inline patch is placed by the text of its file, which need not be in the source.
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.documents.text(&self.original(path).ok_or(ReadError::NotFound)?)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.originals(path)? {
            (file, []) => self.documents.bytes(file),
            _ => Ok(self
                .parsed(path, Dialect::Kubectl)?
                .documents
                .iter()
                .flat_map(|document| emit(&document.root).into_bytes())
                .collect()),
        }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        if let Some(copies) = self.copies_holding(path) {
            return copies.kind(path);
        }
        if let Contents::Git(checkout) = &self.contents
            && let Some(omission) = checkout.omission(path)
        {
            self.omitted.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert((path.to_owned(), omission));
            return None;
        }
        self.documents.kind(path)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        if path.starts_with(self.root) { path.to_owned() } else { self.documents.real_path(path) }
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        match &self.contents {
            Contents::Git(checkout) => {
                let (kept, ignored) = checkout.kept_and_ignored(folder);
                self.ignored.lock().unwrap_or_else(PoisonError::into_inner).extend(ignored);
                kept
            }
            Contents::Artifact(copies) if folder.starts_with(self.root) => copies.entries(folder),
            Contents::Artifact(_) => self.documents.entries(folder),
        }
    }
}

impl Documents for SourceFiles<'_> {
    fn text_for_places(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.documents.text_for_places(&self.original(path).ok_or(ReadError::NotFound)?)
    }

    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        let (last, earlier) = self.originals(path)?;
        if earlier.is_empty() {
            return self.documents.parsed(last, dialect);
        }
        let mut merged = parse(self.documents.text(last)?, dialect);
        for file in earlier.iter().rev() {
            let file = self.documents.parsed(file, dialect)?;
            merged.findings.extend(file.findings.iter().cloned());
            if let (Some(under), Some(over)) = (file.documents.first(), merged.documents.first_mut()) {
                over.root = merge(&under.root, &over.root);
            }
        }
        Ok(Arc::new(merged))
    }
}
