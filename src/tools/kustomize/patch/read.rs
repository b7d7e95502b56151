//! The entries that name or hold patches.

use std::sync::Arc;

use super::{Allowed, Body, JsonPatch, Patch, Selection};
use crate::manifest::Cause;
use crate::source::{EntryKind, Span};
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::load::{Folder, parse_inline, patch_roots, roots};
use crate::tools::kustomize::resource::Id;
use crate::tools::kustomize::select::ObjectSelector;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Dialect, FieldPath, Node, Record};

pub const PATCH_KEYS: &str = "path patch target options";

/// The text of a patch, in a file or in the entry.
enum Text<'a> {
    File(&'a str),
    Inline(&'a str),
}

impl Text<'_> {
    fn of<'a>(path: &'a str, inline: &'a str, entry: &Record<'_>) -> Result<Text<'a>> {
        match (path.is_empty(), inline.is_empty()) {
            (false, true) => Ok(Text::File(path)),
            (true, false) => Ok(Text::Inline(inline)),
            _ => Err(refusal(entry.node.span, "a patch needs either a `path` or a text of its own, and not both")),
        }
    }

    fn documents(&self, span: Span, dialect: Dialect, folder: &Folder<'_>) -> Result<Vec<Node>> {
        match self {
            Self::File(path) => roots(&*folder.parsed(path, span, dialect)?),
            Self::Inline(text) => parse_inline(text, span, dialect, folder.documents),
        }
    }

    /// JSON patches are read as YAML 1.1, in which `yes` is a boolean.
    fn json_patch(&self, span: Span, folder: &Folder<'_>) -> Result<JsonPatch> {
        let operations = self.documents(span, Dialect::Kubectl, folder)?.into_iter().next().unwrap_or_else(Node::null);
        let opens_as_json = match self {
            Self::File(path) => Some(folder.bytes(path, span)?),
            Self::Inline(text) => Some(text.as_bytes().to_vec()),
        }
        .filter(|bytes| bytes.starts_with(b"["));
        if opens_as_json.is_some_and(|bytes| serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_err()) {
            return Err(refusal(
                operations.span,
                "a patch that starts with `[` must be strict JSON, with every key in quotes",
            ));
        }
        JsonPatch::read(&operations)
    }

    fn cause(&self, field: &str, span: Span) -> Arc<Cause> {
        Cause::written(format!("{field}: {}", if let Self::File(path) = self { path } else { "inline" }), span)
    }
}

fn own_id(patch: &Node, api: &Api) -> (Selection, Span) {
    (Selection::OwnId(Id::of(patch, api)), patch.locate(&FieldPath::of_keys(&["metadata", "name"])))
}

/// An entry of `patches`, which is a JSON patch if it is a list.
pub fn read_patch_entry(
    entry: &Record<'_>,
    cause: Option<Arc<Cause>>,
    folder: &Folder<'_>,
    api: &Api,
) -> Result<Vec<Patch>> {
    let (path, inline) = (entry.text("path")?, entry.text("patch")?);
    let text = Text::of(&path, inline.trim(), entry)?;
    let span = entry.span(if path.is_empty() { "patch" } else { "path" });
    let cause = cause.unwrap_or_else(|| text.cause("patches", span));
    let mut target =
        ObjectSelector::read_under(entry, "target")?.map(|target| (Selection::Target(target), entry.span("target")));
    let documents = text.documents(span, Dialect::Kustomize, folder)?;
    if documents.first().is_some_and(|first| !first.items().is_empty()) {
        let (selection, selection_span) = target.ok_or_else(|| refusal(span, "a JSON patch needs a `target`"))?;
        return Ok(vec![Patch {
            selection,
            selection_span,
            body: Body::Json { patch: text.json_patch(span, folder)?, remembers_id: true },
            cause,
        }]);
    }
    let patches = patch_roots(documents)?;
    if target.is_some() && patches.len() > 1 {
        return Err(refusal(span, "a patch of several objects cannot have a `target`"));
    }
    let allowed = read_options(entry)?;
    let patch = |patch: Node| {
        let is_adapted = target.is_some();
        let (selection, selection_span) = target.take().unwrap_or_else(|| own_id(&patch, api));
        Patch {
            selection,
            selection_span,
            cause: cause.with_merge_patch(&patch),
            body: Body::Merge { patch, is_adapted, allowed },
        }
    };
    Ok(patches.into_iter().map(patch).collect())
}

fn read_options(entry: &Record<'_>) -> Result<Allowed> {
    let Some(options) = entry.record("options", "allowNameChange allowKindChange")? else {
        return Ok(Allowed::default());
    };
    Ok(Allowed { name_change: options.flag("allowNameChange")?, kind_change: options.flag("allowKindChange")? })
}

/// An entry of `patchesJson6902`, whose own text is under `inline_key`.
pub fn read_json_entry(entry: &Record<'_>, inline_key: &str, folder: &Folder<'_>) -> Result<Patch> {
    let (path, inline) = (entry.text("path")?, entry.text(inline_key)?);
    let text = Text::of(&path, &inline, entry)?;
    let span = entry.span(if path.is_empty() { inline_key } else { "path" });
    let named = ObjectSelector::read_under(entry, "target")?.filter(|target| !target.name.is_any());
    let target = named.ok_or_else(|| refusal(entry.span("target"), "this patch needs a `target` with a `name`"))?;
    let patch = text.json_patch(span, folder)?;
    if patch.is_empty() {
        return Err(refusal(span, "this patch is empty"));
    }
    let body = Body::Json { patch, remembers_id: false };
    Ok(Patch {
        selection: Selection::Target(target),
        selection_span: entry.span("target"),
        body,
        cause: text.cause("patchesJson6902", span),
    })
}

/// The entries of `patchesStrategicMerge`, each a path or a patch itself.
pub fn read_merge_entries(entries: &[(smol_str::SmolStr, Span)], folder: &Folder<'_>, api: &Api) -> Result<Vec<Patch>> {
    let mut patches = Vec::new();
    for (entry, span) in entries {
        let is_inline =
            entry.is_empty() || (entry.contains([':', '\n']) && folder.kind_of(entry) != Some(EntryKind::File));
        let text = if is_inline { Text::Inline(entry) } else { Text::File(entry) };
        let cause = text.cause("patchesStrategicMerge", *span);
        for patch in patch_roots(text.documents(*span, Dialect::Kustomize, folder)?)? {
            let (selection, selection_span) = own_id(&patch, api);
            let cause = cause.with_merge_patch(&patch);
            let body = Body::Merge { patch, is_adapted: true, allowed: Allowed::default() };
            patches.push(Patch { selection, selection_span, body, cause });
        }
    }
    match entries.first() {
        Some((_, span)) if patches.is_empty() => Err(refusal(*span, "every one of these patches is empty")),
        _ => Ok(patches),
    }
}
