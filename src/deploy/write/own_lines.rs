//! A changed field, written on its own line if that is in the kustomization's folder.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexMap;

use super::{Refusal, read, spliced};
use crate::manifest::{Change, Object};
use crate::source::{FileId, FileUpdate, Span};
use crate::yaml::{Dialect, Documents, FieldPath, Node};

/// All that some rules did to one field.
pub(super) struct FieldEdit<'a> {
    pub object: &'a Object,
    pub path: &'a FieldPath,
    old: Option<&'a Node>,
    pub new: &'a Node,
}

/// The fields of `object` that the chosen changes touch.
pub(super) fn field_edits(object: &Object, is_chosen: impl Fn(&Change) -> bool) -> Vec<FieldEdit<'_>> {
    let mut first = IndexMap::new();
    for change in object.changes().iter().filter(|change| is_chosen(change)) {
        first.entry(&change.path).or_insert(change.old.as_ref());
    }
    first
        .into_iter()
        .filter_map(|(path, old)| Some(FieldEdit { object, path, old, new: object.root().at(path)? }))
        .collect()
}

/// Edits to make in place, by file and by the place of the value that each replaces.
#[derive(Default)]
pub(super) struct OwnLines(BTreeMap<FileId, BTreeMap<Span, (Node, Node)>>);

impl OwnLines {
    /// False if the field's value is not written as it is in a file below `folder`.
    pub fn add(&mut self, edit: &FieldEdit<'_>, folder: &Path, documents: &dyn Documents) -> bool {
        let is_own =
            |span: Span| !span.is_none() && span.file.path().is_absolute() && span.file.path().starts_with(folder);
        let written = edit.object.as_written().filter(|root| root.at(edit.path) == edit.old && is_own(root.span));
        let is_from = |root: &&Node| edit.old.is_none_or(|old| old.span.file == root.span.file);
        if let Some(root) = written.filter(is_from) {
            let (_, changed) = self.entry(root);
            return changed.make(edit.path).map(|slot| *slot = edit.new.clone()).is_some();
        }
        // A patch's value: the same text must stand at its span, which rules out an `images` entry or a variable.
        let Some(old) = edit.old.filter(|old| old.text().is_some() && is_own(old.span)) else { return false };
        let Ok(file) = documents.parsed(old.span.file.path(), Dialect::Kubectl) else { return false };
        let start = old.span.start as usize;
        let root = file.document_at(start).map(|index| &file.documents[index].root);
        let Some((root, path)) = root.map(|root| (root, root.path_at(start))) else { return false };
        if root.at(&path).is_none_or(|there| there != old || there.span != old.span) {
            return false;
        }
        self.entry(root).1.make(&path).map(|slot| *slot = edit.new.clone()).is_some()
    }

    fn entry(&mut self, root: &Node) -> &mut (Node, Node) {
        self.0.entry(root.span.file).or_default().entry(root.span).or_insert_with(|| (root.clone(), root.clone()))
    }

    pub fn updates(&self, documents: &dyn Documents) -> Result<Vec<FileUpdate>, Refusal> {
        let update = |(file, roots): (&FileId, &BTreeMap<Span, (Node, Node)>)| {
            let file = read(file.path(), Dialect::Kubectl, documents)?;
            spliced(&file, roots.values().map(|(written, changed)| (written, changed)))
        };
        self.0.iter().map(update).collect()
    }
}
