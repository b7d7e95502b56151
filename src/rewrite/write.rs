//! The writes that `complete`, kustomize and Skaffold share. They differ only in where they apply them.
//!
//! Each returns whether the object changed.

use std::ops::Range;
use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::ImageEdit;
use crate::manifest::{Cause, Object};
use crate::yaml::{FieldPath, Node};

/// What to do when the map to add to is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Create,
    Skip,
}

/// What to do when the map already has the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Replace,
    Keep,
}

/// Rewrites the text of the scalar at `path`, or only `part` of it. The result is a string.
pub fn edit_text(
    object: &mut Object,
    path: &FieldPath,
    part: Option<Range<usize>>,
    edit: impl FnOnce(&str) -> SmolStr,
    cause: &Arc<Cause>,
) -> bool {
    let edited = object.root().at(path).and_then(Node::text).and_then(|text| {
        let part = part.unwrap_or(0..text.len());
        let new = edit(text.get(part.clone())?);
        let whole = format_smolstr!("{}{new}{}", &text[..part.start], &text[part.end..]);
        (whole != text).then_some(whole)
    });
    edited.is_some_and(|text| object.set(path, Node::string(text), cause))
}

/// A field, or a part of its text, that may be written several times over.
pub struct TextField<'a> {
    pub path: &'a FieldPath,
    pub part: Option<Range<usize>>,
}

impl TextField<'_> {
    pub fn write(&mut self, object: &mut Object, text: &str, cause: &Arc<Cause>) {
        edit_text(object, self.path, self.part.clone(), |_| text.into(), cause);
        if let Some(part) = &mut self.part {
            part.end = part.start + text.len();
        }
    }
}

pub fn edit_image(object: &mut Object, path: &FieldPath, edit: &ImageEdit, cause: &Arc<Cause>) -> bool {
    edit_text(object, path, None, |image| edit.apply(image), cause)
}

pub fn add_affixes(object: &mut Object, path: &FieldPath, prefix: &str, suffix: &str, cause: &Arc<Cause>) -> bool {
    edit_text(object, path, None, |name| format_smolstr!("{prefix}{name}{suffix}"), cause)
}

/// Adds a label or an annotation to the map at `path`.
pub fn add_entry(
    object: &mut Object,
    path: &FieldPath,
    (key, value): (&str, &str),
    (missing, existing): (Missing, Existing),
    cause: &Arc<Cause>,
) -> bool {
    let is_wanted = match object.root().at(path).and_then(Node::as_map) {
        Some(map) => existing == Existing::Replace || map.get(key).is_none(),
        None => missing == Missing::Create,
    };
    is_wanted && object.set(&path.child(key), Node::string(value), cause)
}

pub fn rename(object: &mut Object, name: &str, cause: &Arc<Cause>) -> bool {
    object.set(&FieldPath::of_keys(&["metadata", "name"]), Node::string(name), cause)
}

pub fn set_namespace(object: &mut Object, namespace: &str, cause: &Arc<Cause>) -> bool {
    object.set(&FieldPath::of_keys(&["metadata", "namespace"]), Node::string(namespace), cause)
}

pub fn set_replicas(object: &mut Object, path: &FieldPath, count: i64, cause: &Arc<Cause>) -> bool {
    object.set(path, Node::int(count), cause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;
    use crate::source::Span;
    use crate::yaml::fixture::{node, path};

    #[test]
    fn a_part_is_edited_in_place() {
        let mut pod = object("{arg: '--image=web:1 --fast'}");
        edit_text(&mut pod, &path("arg"), Some(8..13), |_| "web:22".into(), &Cause::written("test", Span::NONE));
        assert_eq!(pod.root(), &node("{arg: '--image=web:22 --fast'}"));
    }

    #[test]
    fn entries_follow_the_policy() {
        let mut pod = object("{a: {k: old}}");
        let cause = Cause::written("test", Span::NONE);
        for (at, policy) in [
            ("a", (Missing::Create, Existing::Keep)),
            ("b", (Missing::Skip, Existing::Replace)),
            ("c", (Missing::Create, Existing::Keep)),
        ] {
            add_entry(&mut pod, &path(at), ("k", "new"), policy, &cause);
        }
        assert_eq!(pod.root(), &node("{a: {k: old}, c: {k: new}}"));
    }
}
