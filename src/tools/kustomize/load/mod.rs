//! Reading what a kustomization names, within kustomize's load restriction.
//!
//! Every read goes through a [`Folder`], which applies the restriction and notes the files that are not resources.

mod documents;
mod inline;
mod kustomization;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use documents::{check_identity, object_roots, patch_roots};
pub use inline::parse_inline;
pub use kustomization::{Kind, Kustomization, file_in, is_kustomization_file, read_kustomization, references};
use rustc_hash::FxHashSet;

use super::tree::{map_scalars, string_at};
use super::{Cache, Result, refusal};
use crate::source::{Code, EntryKind, FileId, Finding, ReadError, Span, normalize_path};
use crate::yaml::{Dialect, Documents, Node, ParsedFile, Style};

/// The files that a build has read as anything but resources.
#[derive(Default)]
pub struct AuxiliaryFiles(Mutex<FxHashSet<FileId>>);

impl AuxiliaryFiles {
    pub fn note(&self, path: &Path) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(FileId::of(path));
    }

    pub fn add_all(&self, other: &Self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(other.to_set());
    }

    pub fn to_set(&self) -> FxHashSet<FileId> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// What a kustomization may load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadRestriction<'a> {
    /// kustomize's default: files in or below its own folder, and other kustomizations anywhere.
    RootOnly,
    /// `LoadRestrictionsNone` in a copy of one source: whatever lies under this folder.
    Within(&'a Path),
}

/// A kustomization's folder, through which it reads.
#[derive(Clone)]
pub struct Folder<'a> {
    /// With symbolic links resolved.
    pub path: PathBuf,
    pub restriction: LoadRestriction<'a>,
    pub documents: &'a dyn Documents,
    pub auxiliary: &'a AuxiliaryFiles,
    pub cache: &'a Cache,
    /// For `helmCharts`.
    pub programs: &'a dyn crate::tools::Programs,
}

impl Folder<'_> {
    pub fn resolve(&self, entry: &str) -> PathBuf {
        normalize_path(&self.path.join(entry))
    }

    pub fn kind_of(&self, entry: &str) -> Option<EntryKind> {
        self.documents.kind(&self.resolve(entry))
    }

    /// The folder of a base or a component.
    pub fn enter(&self, entry: &str, span: Span) -> Result<Self> {
        match self.kind_of(entry) {
            None => Err(unreadable(entry, span, &ReadError::NotFound)),
            Some(EntryKind::File) => Err(refusal(span, format!("`{entry}` is a file, and a folder is needed here"))),
            Some(_) if Path::new(entry).is_absolute() => {
                Err(refusal(span, "kustomize takes only relative paths to folders"))
            }
            Some(_) => {
                let path = self.documents.real_path(&self.resolve(entry));
                self.check_in_source(&path, entry, span)?;
                Ok(Self { path, ..*self })
            }
        }
    }

    fn check_in_source(&self, real_path: &Path, entry: &str, span: Span) -> Result<()> {
        if let Some(copy) = self.programs.copy_holding(&self.path) {
            return match real_path.starts_with(&copy.path) {
                true => Ok(()),
                false => Err(refusal(span, format!("`{entry}` is outside {}, so it cannot be loaded", copy.remote))),
            };
        }
        match self.restriction {
            LoadRestriction::Within(root) if !real_path.starts_with(self.documents.real_path(root)) => {
                Err(refusal(span, format!("`{entry}` is outside the source that is deployed, so it cannot be loaded")))
            }
            _ => Ok(()),
        }
    }

    /// The path of a file that the load restriction allows.
    pub fn permitted(&self, entry: &str, span: Span) -> Result<PathBuf> {
        if let Some(path) = self.fetched_file(entry) {
            return Ok(path);
        }
        let path = self.resolve(entry);
        let real_path = self.documents.real_path(&path);
        if real_path.starts_with(&self.path) || self.documents.kind(&path).is_none() {
            return Ok(path);
        }
        if self.restriction != LoadRestriction::RootOnly {
            return self.check_in_source(&real_path, entry, span).map(|()| path);
        }
        let fault =
            refusal(span, format!("`{entry}` is outside this kustomization's folder, so kustomize does not load it"));
        Err(Box::new(fault.with_help("move the file in, or give its folder a kustomization and list the folder")))
    }

    /// A patch or a file of settings.
    pub fn parsed(&self, entry: &str, span: Span, dialect: Dialect) -> Result<Arc<ParsedFile>> {
        let path = self.permitted(entry, span)?;
        self.auxiliary.note(&path);
        self.documents.parsed(&path, dialect).map_err(|error| unreadable(entry, span, &error))
    }

    /// The first document of a file of settings; null if it has none.
    pub fn settings(&self, entry: &str, span: Span) -> Result<Node> {
        first_root(&*self.parsed(entry, span, Dialect::Kubectl)?)
    }

    pub fn bytes(&self, entry: &str, span: Span) -> Result<Vec<u8>> {
        let path = self.permitted(entry, span)?;
        self.auxiliary.note(&path);
        self.documents.bytes(&path).map_err(|error| unreadable(entry, span, &error))
    }
}

pub fn unreadable(entry: &str, span: Span, error: &ReadError) -> Box<Finding> {
    let code = if *error == ReadError::TooLarge { Code::LimitExceeded } else { Code::BuildFailed };
    Box::new(Finding::new(code, span, format!("cannot read `{entry}`: {error}")))
}

/// The documents of a file in which a key may be repeated.
pub fn roots(file: &ParsedFile) -> Result<Vec<Node>> {
    match file.findings.iter().find(|finding| finding.code != Code::DuplicateKey) {
        Some(fault) => Err(Box::new(fault.clone())),
        None => {
            // Of JSON values in a row, kustomize reads only the first.
            let documents = file.documents.iter().take(if file.is_json() { 1 } else { usize::MAX });
            Ok(documents.map(|document| without_added_line_end(&document.root, &file.source.text)).collect())
        }
    }
}

/// The parser ends an unfinished last line as kubectl does. kustomize does not, which shows in a block scalar.
fn without_added_line_end(root: &Node, text: &str) -> Node {
    let is_unfinished = root.span.end as usize == text.len() && !text.trim_end_matches(' ').ends_with('\n');
    let shortened = |node: &Node, _| {
        let is_last_block = matches!(node.style, Style::Literal | Style::Folded) && node.span.end == root.span.end;
        let value = node.as_str().filter(|_| is_last_block)?.strip_suffix('\n')?;
        Some(Node { style: node.style, ..string_at(value, node) })
    };
    is_unfinished.then(|| map_scalars(root, &shortened)).flatten().unwrap_or_else(|| root.clone())
}

pub fn first_root(file: &ParsedFile) -> Result<Node> {
    Ok(roots(file)?.into_iter().next().unwrap_or_else(Node::null))
}

/// Whether kustomize would fetch the entry from the network.
pub fn is_remote(entry: &str) -> bool {
    let has_user = entry.split_once('@').is_some_and(|(user, rest)| !user.contains('/') && rest.contains([':', '/']));
    !entry.contains('\n') && (entry.contains("://") || entry.starts_with("github.com") || has_user)
}
