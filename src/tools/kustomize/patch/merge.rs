//! Strategic merge, as kustomize does it. The walk covers the whole object, so it also tidies what the patch leaves alone.

use crate::tools::kustomize::api::{Api, Field, Type};
use crate::tools::kustomize::tree::{is_quoted, raw_text, string_at, unfolded};
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Entry, Lookup, Node, Value};

pub const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

/// `object` with `patch` merged in; None if the patch deletes it.
pub fn merge(object: &Node, patch: &Node, api: &Api) -> Result<Option<Node>> {
    // kustomize merges in place, so a replacement for the whole object is lost.
    if patch.text_of(DIRECTIVE) == Some("replace") {
        return Ok(Some(object.clone()));
    }
    Merger { api }.value(Some(object), Some(patch), None)
}

pub fn is_unchanged(old: &Node, new: &Node) -> bool {
    old.shares(new) || (old.as_scalar().is_some() && old.span == new.span && old == new)
}

/// The `$patch` of a map or of a list, and the patch without it.
fn split_directive(patch: &Node) -> Result<(Directive, Node)> {
    let mut rest = patch.clone();
    let is_directive_item = |item: &&Node| item.entries().len() == 1 && item.get(DIRECTIVE).is_some();
    let written = patch.items().iter().find(is_directive_item).unwrap_or(patch).get(DIRECTIVE);
    if written.is_some() {
        // Items that carry the same directive go with it.
        if let Some(items) = rest.as_list_mut() {
            items.retain(|item| item.get(DIRECTIVE) != written);
        }
        rest.as_map_mut().map(|map| map.remove(DIRECTIVE));
    }
    let directive = match written.map(|value| (raw_text(value), value.span)) {
        None | Some(("merge", _)) => Directive::Merge,
        Some(("replace", _)) => Directive::Replace,
        Some(("delete", _)) => Directive::Delete,
        Some((_, span)) => return Err(refusal(span, "`$patch` must be merge, replace or delete")),
    };
    Ok((directive, rest))
}

/// The collection to start from and the patch to merge into it; None if it is deleted.
/// A patch that adds or replaces is merged into itself, which removes the nulls and directives inside it.
pub fn sides(old: Option<&Node>, patch: Option<&Node>) -> Result<Option<(Node, Option<Node>)>> {
    let Some(patch) = patch else { return Ok(old.map(|old| (old.clone(), None))) };
    if old.is_none() && patch.as_list().is_some() {
        // In a list that the object lacks, a directive is taken for an item.
        return Ok(Some((patch.clone(), Some(patch.clone()))));
    }
    Ok(match (split_directive(patch)?, old.filter(|old| !old.shares(patch))) {
        ((Directive::Delete, _), _) => None,
        ((Directive::Merge, rest), Some(old)) => Some((old.clone(), Some(rest))),
        ((_, rest), _) => Some((rest.clone(), Some(rest))),
    })
}

pub struct Merger<'a> {
    api: &'a Api,
}

impl Merger<'_> {
    /// What a field or an item becomes; None if it goes.
    pub fn value(&self, old: Option<&Node>, patch: Option<&Node>, field: Option<&Field>) -> Result<Option<Node>> {
        let present = old.filter(|old| !old.is_null());
        let leading = match (present, patch) {
            (_, Some(patch)) if patch.is_null() => return Ok(None),
            // A blank value is dropped, and a `null` that is spelled out is kept.
            (None, None) => return Ok(old.filter(|null| !raw_text(null).is_empty()).cloned()),
            (Some(old), Some(patch)) if std::mem::discriminant(&old.value) != std::mem::discriminant(&patch.value) => {
                let fault = refusal(
                    patch.span,
                    format!("the patch has {} where the object has {}", patch.type_name(), old.type_name()),
                );
                return Err(Box::new(fault.with_related(old.span, "the object's value")));
            }
            (Some(leading), _) | (None, Some(leading)) => leading,
        };
        match (&leading.value, field.and_then(|field| field.merge_keys.as_deref())) {
            (Value::Map(_), _) => self.map(present, patch, field.and_then(|field| self.api.type_of_field(field))),
            (Value::List(_), Some(keys)) => self.keyed_list(present, patch, keys, field),
            (Value::Scalar(_), _) if present.is_some_and(is_quoted) => Ok(Some(patch.map_or_else(
                || leading.clone(),
                |patch| Node { style: leading.style, ..string_at(raw_text(patch), patch) },
            ))),
            // The object's value keeps its style, so a folded patch value is no longer folded.
            (Value::Scalar(_), _) if present.is_some() => Ok(patch.or(present).map(unfolded)),
            _ => Ok(patch.or(present).cloned()),
        }
    }

    fn map(&self, old: Option<&Node>, patch: Option<&Node>, declared: Option<&Type>) -> Result<Option<Node>> {
        let shape = declared.or_else(|| old.into_iter().chain(patch).find_map(|map| self.api.type_of_object(map)));
        let Some((start, patch)) = sides(old, patch)? else { return Ok(None) };
        let field = |entry: &Entry| shape.and_then(|shape| shape.field(&entry.key.text));
        let mut merged = start.clone();
        // An empty map takes the patch's style, which decides how blanks inside it are read.
        merged.style = patch.as_ref().filter(|_| start.entries().is_empty()).unwrap_or(&start).style;
        let patch_entries = patch.as_ref().map_or(&[][..], Node::entries);
        let (in_start, in_patch) = (Lookup::new(start.entries()), Lookup::new(patch_entries));
        let mut removed = Vec::new();
        for (index, entry) in start.entries().iter().enumerate() {
            match self.value(Some(&entry.value), in_patch.get(&entry.key.text, index), field(entry))? {
                Some(value) if is_unchanged(&entry.value, &value) => {}
                Some(value) => {
                    if let Some(map) = merged.as_map_mut() {
                        map.entries[index].value = value;
                    }
                }
                None => removed.push(index),
            }
        }
        if !removed.is_empty()
            && let Some(map) = merged.as_map_mut()
        {
            let mut positions = 0..;
            map.entries.retain(|_| positions.next().is_some_and(|at| removed.binary_search(&at).is_err()));
        }
        for (index, entry) in patch_entries.iter().enumerate() {
            if in_start.get(&entry.key.text, index).is_none()
                && let Some(value) = self.value(None, Some(&entry.value), field(entry))?
                && let Some(map) = merged.as_map_mut()
            {
                map.entries.push(Entry { key: entry.key.clone(), value });
            }
        }
        Ok(Some(merged))
    }
}
