//! Small edits that are worked out one by one, and made together.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{DiffTag, TextDiff};

use super::list_at;
use crate::source::{FileId, FileUpdate, SourceText, Span, TextEdit, apply_edits};
use crate::yaml::{Dialect, Documents, FieldPath, Node, parse, splice, to_yaml};

/// A field of a file, written or not. Unlike a span, it outlasts edits to the file's scalars.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldPlace {
    pub file: FileId,
    pub document: usize,
    pub path: FieldPath,
}

#[derive(Clone, Debug)]
pub struct Edit {
    /// The span that built values carry if they come from what is edited.
    pub source: Span,
    /// Whether it changes a variable or a chart's values, which a ConfigMap may hold.
    pub is_of_setting: bool,
    pub operation: Operation,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Replace(Span, String),
    /// None removes the field.
    Set(FieldPlace, Option<Node>),
    Append(FieldPlace, Node),
    Create(FileId, String),
}

/// Why an edit cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditFault {
    /// An earlier edit gives the same text another value.
    Conflict,
    Layout,
}

impl FieldPlace {
    pub fn below(&self, path: &FieldPath) -> Self {
        Self { path: self.path.join(path), ..*self }
    }

    pub fn child(&self, key: &str) -> Self {
        Self { path: self.path.child(key), ..*self }
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { path: self.path.parent()?, ..*self })
    }
}

impl Edit {
    pub fn new(source: Span, operation: Operation) -> Self {
        Self { source, is_of_setting: false, operation }
    }

    pub fn of_setting(self) -> Self {
        Self { is_of_setting: true, ..self }
    }

    pub fn file(&self) -> FileId {
        match &self.operation {
            Operation::Replace(span, _) => span.file,
            Operation::Set(place, _) | Operation::Append(place, _) => place.file,
            Operation::Create(file, _) => *file,
        }
    }

    /// A whole new text as the lines that differ, so that it can be made along with other edits of its file.
    pub fn all_of(update: &FileUpdate) -> Vec<Self> {
        let (file, new) = (update.file(), &update.after.text);
        let Some(before) = &update.before else {
            return vec![Self::new(Span::start_of(file), Operation::Create(file, new.clone()))];
        };
        let edit = |TextEdit { range, text }| {
            let span = Span::new(file, range);
            Self::new(span, Operation::Replace(span, text))
        };
        changed_lines(&before.text, new).into_iter().map(edit).collect()
    }
}

/// The edits that turn `old` into `new`, a line each where lines correspond.
pub fn changed_lines(old: &str, new: &str) -> Vec<TextEdit> {
    let starts = |text: &str| -> Vec<usize> {
        let ends = text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        [0].into_iter().chain(ends).collect()
    };
    let (old_starts, new_starts) = (starts(old), starts(new));
    let edit = |from: Range<usize>, to: Range<usize>| TextEdit {
        range: old_starts[from.start]..old_starts[from.end],
        text: new[new_starts[to.start]..new_starts[to.end]].to_owned(),
    };
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let mut edits = Vec::new();
    for operation in TextDiff::from_slices(&old_lines, &new_lines).ops() {
        match operation.as_tag_tuple() {
            (DiffTag::Equal, ..) => {}
            (_, from, to) if from.len() == to.len() => {
                edits.extend(from.zip(to).map(|(from, to)| edit(from..from + 1, to..to + 1)));
            }
            (_, from, to) => edits.push(edit(from, to)),
        }
    }
    edits
}

/// How many bytes both texts start with, and how many of the rest both end with.
pub fn common_ends(old: &str, new: &str) -> (usize, usize) {
    let length = |(own, other): (char, char)| (own == other).then(|| own.len_utf8());
    let front: usize = old.chars().zip(new.chars()).map_while(length).sum();
    (front, old[front..].chars().rev().zip(new[front..].chars().rev()).map_while(length).sum())
}

/// The files with all edits made. Each edit comes with a number, by which a fault names it; lower ones prevail.
///
/// `real_file` gives one name to a file that links give several.
pub fn apply_all<'a>(
    edits: impl IntoIterator<Item = (usize, &'a Edit)>,
    real_file: &dyn Fn(FileId) -> FileId,
    documents: &dyn Documents,
) -> Result<Vec<FileUpdate>, Vec<(usize, EditFault)>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (number, edit) in edits {
        by_file.entry(real_file(edit.file()).path()).or_default().push((number, &edit.operation));
    }
    let (mut updates, mut faults) = (Vec::new(), Vec::new());
    for (path, operations) in by_file {
        match documents.text(path) {
            Ok(before) => {
                let replaced = with_replacements(&before.text, &operations, &mut faults);
                let text = with_fields(before.with_text(replaced), &operations, &mut faults);
                updates.push(FileUpdate::edit(&before, text));
            }
            Err(_) => updates.extend(created(&operations, &mut faults)),
        }
    }
    updates.retain(FileUpdate::changes_something);
    if faults.is_empty() { Ok(updates) } else { Err(faults) }
}

type Faults = Vec<(usize, EditFault)>;

fn created(operations: &[(usize, &Operation)], faults: &mut Faults) -> Option<FileUpdate> {
    let mut update: Option<FileUpdate> = None;
    for &(number, operation) in operations {
        match (operation, &update) {
            (Operation::Create(file, text), None) => update = Some(FileUpdate::create(*file, text.clone())),
            (Operation::Create(_, text), Some(known)) if *text == known.after.text => {}
            _ => faults.push((number, EditFault::Conflict)),
        }
    }
    update
}

fn with_replacements(text: &str, operations: &[(usize, &Operation)], faults: &mut Faults) -> String {
    let mut replacements = Vec::new();
    for &(number, operation) in operations {
        let Operation::Replace(span, new) = operation else { continue };
        let Some(old) = text.get(span.range()) else {
            faults.push((number, EditFault::Layout));
            continue;
        };
        // Without what stays, the same change is the same edit however much text it was found with.
        let (front, back) = common_ends(old, new);
        let range = span.range();
        replacements.push((range.start + front, range.end - back, &new[front..new.len() - back], number));
    }
    replacements.retain(|&(start, end, new, _)| start < end || !new.is_empty());
    replacements.sort_unstable();
    let mut kept: Vec<(TextEdit, usize)> = Vec::new();
    for (start, end, new, number) in replacements {
        match kept.last() {
            Some((last, _)) if last.range == (start..end) && last.text == new => {}
            Some((last, other)) if start < last.range.end || last.range == (start..end) => {
                faults.push((number.max(*other), EditFault::Conflict));
            }
            _ => kept.push((TextEdit { range: start..end, text: new.to_owned() }, number)),
        }
    }
    apply_edits(text, &kept.into_iter().map(|(edit, _)| edit).collect::<Vec<_>>())
}

fn with_fields(source: SourceText, operations: &[(usize, &Operation)], faults: &mut Faults) -> String {
    let is_of_field = |operation: &Operation| matches!(operation, Operation::Set(..) | Operation::Append(..));
    let of_fields: Vec<_> = operations.iter().filter(|(_, operation)| is_of_field(operation)).collect();
    if of_fields.is_empty() {
        return source.text;
    }
    let file = parse(Arc::new(source), Dialect::Kubectl);
    let mut roots: Vec<_> = file.documents.iter().map(|document| document.root.clone()).collect();
    let (mut values, mut items) = (FxHashMap::default(), FxHashSet::default());
    for &&(number, operation) in &of_fields {
        let made = match operation {
            Operation::Set(place, value) if *values.entry(place).or_insert(value) != value => {
                faults.push((number, EditFault::Conflict));
                continue;
            }
            Operation::Set(place, Some(value)) => {
                roots.get_mut(place.document).and_then(|root| root.make(&place.path)).map(|slot| *slot = value.clone())
            }
            Operation::Set(place, None) => roots.get_mut(place.document).map(|root| _ = root.remove(&place.path)),
            Operation::Append(place, item) if items.insert((place, to_yaml(item))) => {
                let list = roots.get_mut(place.document).and_then(|root| list_at(root, &place.path));
                list.map(|list| list.push(item.clone()))
            }
            _ => Some(()),
        };
        if made.is_none() {
            faults.push((number, EditFault::Layout));
        }
    }
    let written = file.documents.iter().map(|document| &document.root);
    splice(&file, written.zip(&roots)).ok().filter(|_| file.findings.is_empty()).unwrap_or_else(|| {
        faults.extend(of_fields.iter().map(|(number, _)| (*number, EditFault::Layout)));
        file.source.text.clone()
    })
}
