//! Plain manifests, read as `kubectl apply -f` reads them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::manifest::{Object, read_objects};
use crate::source::{FileId, Finding, Span};
use crate::yaml::{Dialect, Documents, ParsedFile};

#[derive(Debug, Default)]
pub struct Loaded {
    pub objects: Vec<Arc<Object>>,
    pub findings: Vec<Finding>,
    /// The positions, in order, of the objects that are items of a `List`.
    pub in_lists: Vec<usize>,
}

impl Loaded {
    pub fn read(files: &[PathBuf], documents: &dyn Documents) -> Self {
        let each: Vec<_> = files.par_iter().map(|file| Self::read_one(file, documents)).collect();
        let mut all = Self::default();
        for loaded in each {
            all.append(loaded);
        }
        all
    }

    pub fn read_one(file: &Path, documents: &dyn Documents) -> Self {
        match documents.parsed(file, Dialect::Kubectl) {
            Ok(parsed) => Self::of(&parsed),
            Err(error) => {
                let message = format!("cannot read this file: {error}");
                Self {
                    findings: vec![Finding::new(error.code(), Span::start_of(FileId::of(file)), message)],
                    ..Self::default()
                }
            }
        }
    }

    pub fn of(file: &ParsedFile) -> Self {
        let contents = read_objects(file);
        let is_document =
            |span: Span| file.documents.binary_search_by_key(&span, |document| document.root.span).is_ok();
        let in_lists =
            (0..contents.objects.len()).filter(|&position| !is_document(contents.objects[position].span())).collect();
        let findings = file.findings.iter().cloned().chain(contents.findings).collect();
        Self { objects: contents.objects, findings, in_lists }
    }

    fn append(&mut self, other: Self) {
        self.in_lists.extend(other.in_lists.iter().map(|position| position + self.objects.len()));
        self.objects.extend(other.objects);
        self.findings.extend(other.findings);
    }
}
