//! Changes to what a release reads, made alike in memory, where they are proved, and in the files.

use std::collections::BTreeMap;
use std::ops::Range;

use smol_str::SmolStr;

use super::inputs::{Inputs, Layer};
use super::{OwnValues, values};
use crate::source::{FileId, FileUpdate, ReadError, Span, TextEdit, apply_edits};
use crate::tools::kustomize::parse_inline;
use crate::yaml::{Dialect, Documents, FieldPath, Node, Style, parse_str, splice, to_yaml};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Edit {
    /// A new text for the scalar that is written at `span`.
    Replace { span: Span, old: SmolStr, new: SmolStr },
    /// A new key in the mapping that holds the scalar at `span`.
    Beside { span: Span, key: SmolStr, new: SmolStr },
    /// A key for the user's own values. Lists do not merge, so for a key inside one, `list` is the default to copy.
    Add { key: FieldPath, list: Option<(FieldPath, Node)>, new: SmolStr },
    /// Text in a template of the chart at this position.
    Template { chart: usize, path: String, range: Range<usize>, new: SmolStr },
}

impl Edit {
    /// Changes each place in `tree` that was read from the edit's span. An alias makes several.
    fn apply(&self, tree: &mut Node) -> bool {
        let (Self::Replace { span, new, .. } | Self::Beside { span, new, .. }) = self else { return false };
        let mut paths = Vec::new();
        tree.walk(&mut |path, node| {
            let Some(scalar) = node.as_scalar().filter(|_| node.span == *span) else { return };
            match self {
                Self::Beside { key, .. } => paths.extend(path.parent().map(|parent| parent.child(key.clone()))),
                Self::Replace { old, .. } if scalar.text == *old => paths.push(path.clone()),
                _ => {}
            }
        });
        for path in &paths {
            if let Some(node) = tree.make(path) {
                *node = Node { span: node.span, style: quotes_of(node), ..Node::string(new.clone()) };
            }
        }
        !paths.is_empty()
    }
}

fn quotes_of(node: &Node) -> Style {
    if node.is_null() { Style::Made } else { node.style }
}

/// What the edits add to the user's own values.
fn additions(edits: &[Edit]) -> Option<Node> {
    let mut added = Node::null();
    for edit in edits {
        let Edit::Add { key, list, new } = edit else { continue };
        if let Some((at, list)) = list.as_ref().filter(|(at, _)| added.at(at).is_none()) {
            super::parameter::set(&mut added, at.steps(), list.clone());
        }
        super::parameter::set(&mut added, key.steps(), Node::string(new.clone()));
    }
    (!added.is_null()).then_some(added)
}

/// The edits of each template, by its chart and path, in order.
fn template_edits(edits: &[Edit]) -> BTreeMap<(usize, &str), Vec<TextEdit>> {
    let mut by_file = BTreeMap::<_, Vec<TextEdit>>::new();
    for edit in edits {
        if let Edit::Template { chart, path, range, new } = edit {
            by_file
                .entry((*chart, path.as_str()))
                .or_default()
                .push(TextEdit { range: range.clone(), text: new.to_string() });
        }
    }
    for edits in by_file.values_mut() {
        edits.sort_by_key(|edit| edit.range.start);
        edits.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    }
    by_file
}

impl Inputs {
    pub(super) fn edited(&self, edits: &[Edit]) -> Self {
        let mut edited = self.clone();
        for source in self.sources() {
            let mut tree = self.tree(source).clone();
            if edits.iter().filter(|edit| edit.apply(&mut tree)).count() > 0 {
                edited.set_tree(source, tree);
            }
        }
        edited.layers.extend(additions(edits).map(Layer::tree));
        for ((chart, path), edits) in template_edits(edits) {
            let text = self.charts[chart]
                .file(path)
                .and_then(|file| crate::source::SourceText::decode(FileId::NONE, file.bytes.to_vec()).ok());
            if let Some(text) = text {
                edited.charts[chart].put_file(path, &apply_edits(&text.text, &edits));
            }
        }
        edited
    }
}

/// The files with the edits made. The error is a sentence for the user.
pub(super) fn file_updates(
    edits: &[Edit],
    inputs: &Inputs,
    own_values: Option<&OwnValues>,
    documents: &dyn Documents,
) -> Result<Vec<FileUpdate>, String> {
    let mut by_file = BTreeMap::<FileId, Vec<&Edit>>::new();
    for edit in edits {
        if let Edit::Replace { span, .. } | Edit::Beside { span, .. } = edit {
            by_file.entry(span.file).or_default().push(edit);
        }
    }
    let added = additions(edits);
    let addition = own_values.zip(added.as_ref());
    by_file.extend(
        addition
            .map(|(own, _)| own.anchor.file)
            .filter(|file| !by_file.contains_key(file))
            .map(|file| (file, Vec::new())),
    );
    let mut updates = Vec::new();
    for (file, edits) in by_file {
        let addition = addition.filter(|(own, _)| own.anchor.file == file);
        updates.push(
            update(file, &edits, addition, documents).map_err(|why| format!("{}: {why}", file.path().display()))?,
        );
    }
    for ((chart, path), edits) in template_edits(edits) {
        let file = inputs.charts[chart].location.join(path);
        let before = documents.text(&file).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        updates.push(FileUpdate::edit(&before, apply_edits(&before.text, &edits)));
    }
    Ok(updates)
}

fn update(
    file: FileId,
    edits: &[&Edit],
    addition: Option<(&OwnValues, &Node)>,
    documents: &dyn Documents,
) -> Result<FileUpdate, String> {
    const NOT_WRITTEN_SO: &str = "the value is not written there as Helm gets it; a variable or a generator sets it";
    let parsed = match (documents.parsed(file.path(), Dialect::Kubectl), addition) {
        (Ok(parsed), _) => parsed,
        (Err(ReadError::NotFound), Some((_, added))) => return Ok(FileUpdate::create(file, to_yaml(added))),
        (Err(error), _) => return Err(error.to_string()),
    };
    if crate::manifest::is_encrypted(&parsed.source.text) {
        return Err("it is encrypted, and a change would break its signature".into());
    }
    if let Some(fault) = parsed.findings.first() {
        return Err(format!("it is not changed while it has a fault: {}", fault.message));
    }
    let written: Vec<_> =
        parsed.documents.iter().map(|document| &document.root).filter(|root| !root.is_null()).collect();
    let mut roots: Vec<Node> = written.iter().copied().cloned().collect();
    // Text inside a string is found by its place in the file, so all edits of one string are made together.
    let mut waiting: Vec<&Edit> = edits.to_vec();
    for root in &mut roots {
        waiting.retain(|edit| !edit.apply(root));
        edit_strings(root, &mut waiting, documents)?;
    }
    if !waiting.is_empty() {
        return Err(NOT_WRITTEN_SO.into());
    }
    if let Some((own, added)) = addition {
        if roots.is_empty() {
            return Ok(FileUpdate::edit(&parsed.source, appended(&parsed.source.text, added)));
        }
        let place = roots.iter_mut().rev().find_map(|root| {
            let path = anchor_path(root, own.anchor)?;
            root.make(&path.join(&own.path))
        });
        add_to(place.ok_or("the release's values are not written there")?, added)?;
    }
    let text = splice(&parsed, written.into_iter().zip(&roots)).map_err(|error| error.to_string())?;
    Ok(FileUpdate::edit(&parsed.source, text))
}

pub(super) fn anchor_path(root: &Node, anchor: Span) -> Option<FieldPath> {
    let mut found = (anchor == Span::start_of(anchor.file)).then_some(FieldPath::ROOT);
    root.walk(&mut |path, node| {
        if node.span == anchor && node.as_map().is_some() && found.is_none() {
            found = Some(path.clone());
        }
    });
    found
}

/// For a text that holds no more than comments.
fn appended(text: &str, values: &Node) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let separator = if text.is_empty() || text.ends_with('\n') { "" } else { line_end };
    format!("{text}{separator}{}", to_yaml(values).replace('\n', line_end))
}

fn add_to(place: &mut Node, added: &Node) -> Result<(), String> {
    let Some(text) = place.as_str() else {
        let span = place.span;
        values::merge(place, added);
        place.span = span;
        return Ok(());
    };
    let inner = parse_str(text, Dialect::Kubectl);
    let text = match inner.documents.last().map(|document| &document.root).filter(|root| !root.is_null()) {
        None => appended(text, added),
        Some(root) => {
            let mut changed = root.clone();
            values::merge(&mut changed, added);
            splice(&inner, [(root, &changed)]).map_err(|error| error.to_string())?
        }
    };
    place.value = Node::string(text).value;
    Ok(())
}

/// Makes those of the edits that lie in YAML inside a string, such as a ConfigMap's `values.yaml`.
fn edit_strings(root: &mut Node, waiting: &mut Vec<&Edit>, documents: &dyn Documents) -> Result<(), String> {
    let is_inside = |edit: &Edit, outer: Span| matches!(edit, Edit::Replace { span, .. } | Edit::Beside { span, .. } if outer.start < span.start && span.end <= outer.end);
    let mut strings = Vec::new();
    root.walk(&mut |path, node| {
        if node.as_str().is_some() && waiting.iter().any(|edit| is_inside(edit, node.span)) {
            strings.push(path.clone());
        }
    });
    for path in strings {
        let Some(node) = root.at_mut(&path) else { continue };
        let text = node.as_str().unwrap_or_default();
        let inner = parse_str(text, Dialect::Kubectl);
        let mut placed = parse_inline(text, node.span, Dialect::Kubectl, documents).map_err(|fault| fault.message)?;
        for tree in &mut placed {
            waiting.retain(|edit| !edit.apply(tree));
        }
        let changes = inner.documents.iter().map(|document| &document.root).zip(&placed);
        node.value = Node::string(splice(&inner, changes).map_err(|error| error.to_string())?).value;
    }
    Ok(())
}
