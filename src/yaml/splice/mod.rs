//! Tree changes to the smallest text edits, proved by parsing the result.
//!
//! Each changed document is compared with the tree that it was parsed into, and only the values that differ are written
//! anew, so comments and layout stay. If the new text does not parse to the changed tree, the result is a [`SpliceError`].

mod collections;
mod layout;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;

use self::values::Splicer;
use super::builder::{Builder, MergeKeys};
use super::parse::read_document;
use super::write::Quoting;
use super::{Document, Node, ParsedFile};
use crate::source::{Code, Finding, SourceText, Span, TextEdit, apply_edits};

/// The change could not be made without putting other content at risk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this document's layout cannot take the change safely; make it by hand")]
pub struct SpliceError {
    pub span: Span,
}

impl From<SpliceError> for Finding {
    fn from(error: SpliceError) -> Self {
        Self::new(Code::BuildFailed, error.span, error.to_string())
    }
}

/// The file's text with each `(written, changed)` pair applied, and all else as it was.
///
/// `written` is a document's root, or any value in it, from `file`.
pub fn splice<'a>(
    file: &ParsedFile,
    changes: impl IntoIterator<Item = (&'a Node, &'a Node)>,
) -> Result<String, SpliceError> {
    let mut roots: BTreeMap<usize, Node> = BTreeMap::new();
    for (written, changed) in changes.into_iter().filter(|(written, changed)| written != changed) {
        let error = SpliceError { span: written.span };
        let index = file.document_at(written.span.start as usize).ok_or(error)?;
        let root = &file.documents[index].root;
        let path = layout::path_to(root, written).ok_or(error)?;
        *roots.entry(index).or_insert_with(|| root.clone()).at_mut(&path).ok_or(error)? = changed.clone();
    }
    let edits = roots.iter().map(|(&index, root)| splice_document(file, &file.documents[index], root));
    Ok(apply_edits(&file.source.text, &edits.collect::<Result<Vec<_>, _>>()?))
}

fn splice_document(file: &ParsedFile, document: &Document, changed: &Node) -> Result<TextEdit, SpliceError> {
    let error = SpliceError { span: document.root.locate(&super::FieldPath::ROOT) };
    // A file is taken for JSON by its first bracket, so without one it would be read as YAML.
    if file.is_json() && changed.text().is_some() {
        return Err(error);
    }
    let read = |source: &SourceText, range, merge_keys| {
        read_document(source, range, file.syntax, &mut Builder::new(file.dialect, merge_keys)).ok().flatten()
    };
    let written = match file.source.text[document.range.clone()].contains("<<") {
        true => read(&file.source, document.range.clone(), MergeKeys::Keep).ok_or(error)?,
        false => document.root.clone(),
    };
    let attempts: &[Quoting] = if file.is_json() { &[Quoting::Json] } else { &[Quoting::WhereNeeded, Quoting::Values] };
    // The proof reads the document alone, so it would not notice a last line that runs into the next `---`.
    let needs_line_end = !file.is_json() && document.range.end < file.source.text.len();
    let proved = attempts.iter().find_map(|&quoting| {
        let result = file.source.with_text(Splicer::new(file, document, quoting).run(&written, changed)?);
        let is_equal = read(&result, 0..result.text.len(), MergeKeys::Apply).as_ref() == Some(changed);
        (is_equal && (!needs_line_end || result.text.ends_with('\n'))).then_some(result.text)
    });
    Ok(TextEdit { range: document.range.clone(), text: proved.ok_or(error)? })
}
