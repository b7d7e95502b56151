//! Strategic merge, as kustomize does it. The walk covers the whole object, so it also tidies what the patch leaves alone.

use crate::tools::kustomize::api::{Api, Field, Type};
use crate::tools::kustomize::tree::{raw_text, string_at};
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Entry, Node, Style, Value, is_mistakable};

const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directive {
    Merge,
    Replace,
    Delete,
}

/// `object` with `patch` merged in; None if the patch deletes it.
pub fn merge(object: &Node, patch: &Node, api: &Api) -> Result<Option<Node>> {
    Merger { api }.value(Some(object), Some(patch), None)
}

/// Whether kustomize holds the scalar in quotes, which then make a string of any value that replaces it.
pub fn is_quoted(node: &Node) -> bool {
    node.as_str().is_some_and(|text| match node.style {
        Style::Plain => false,
        Style::Made => text.contains('\n') || is_mistakable(text),
        _ => true,
    })
}

fn is_unchanged(old: &Node, new: &Node) -> bool {
    old.shares(new) || (old.as_scalar().is_some() && old.span == new.span && old == new)
}

/// The `$patch` of a map or of a list, and the patch without it.
pub fn split_directive(patch: &Node) -> Result<(Directive, Node)> {
    let mut rest = patch.clone();
    let is_directive_item = |item: &Node| item.entries().len() == 1 && item.get(DIRECTIVE).is_some();
    let written = match patch.items().iter().position(is_directive_item) {
        Some(index) => rest.as_list_mut().and_then(|items| items.remove(index).get(DIRECTIVE).cloned()),
        None => patch.get(DIRECTIVE).and_then(|_| rest.as_map_mut()?.remove(DIRECTIVE)),
    };
    let directive = match written.as_ref().map(|value| (raw_text(value), value.span)) {
        None | Some(("merge", _)) => Directive::Merge,
        Some(("replace", _)) => Directive::Replace,
        Some(("delete", _)) => Directive::Delete,
        Some((_, span)) => return Err(refusal(span, "`$patch` must be merge, replace or delete")),
    };
    Ok((directive, rest))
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
            _ => Ok(patch.or(present).cloned()),
        }
    }

    fn map(&self, old: Option<&Node>, patch: Option<&Node>, declared: Option<&Type>) -> Result<Option<Node>> {
        let shape = declared.or_else(|| old.into_iter().chain(patch).find_map(|map| self.api.type_of_object(map)));
        let (directive, patch) = patch.map(split_directive).transpose()?.unzip();
        let start = match directive {
            Some(Directive::Delete) => return Ok(None),
            Some(Directive::Replace) => patch.as_ref(),
            _ => old.or(patch.as_ref()),
        };
        let Some(start) = start else { return Ok(None) };
        let field = |entry: &Entry| shape.and_then(|shape| shape.field(&entry.key.text));
        let mut merged = start.clone();
        for (index, entry) in start.entries().iter().enumerate() {
            let patching = patch.as_ref().and_then(|patch| patch.as_map()?.get_near(&entry.key.text, index));
            match self.value(Some(&entry.value), patching, field(entry))? {
                Some(value) if is_unchanged(&entry.value, &value) => {}
                Some(value) => drop(merged.as_map_mut().map(|map| map.insert(&entry.key.text, value))),
                None => drop(merged.as_map_mut().map(|map| map.remove(&entry.key.text))),
            }
        }
        for entry in patch.iter().flat_map(Node::entries).filter(|entry| start.get(&entry.key.text).is_none()) {
            if let (Some(value), Some(map)) = (self.value(None, Some(&entry.value), field(entry))?, merged.as_map_mut())
            {
                map.entries.push(Entry { key: entry.key.clone(), value });
            }
        }
        Ok(Some(merged))
    }
}
