//! One Kubernetes object: an untyped tree that remembers where it came from and what changed it.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{Cause, Change, GroupKind, Gvk, ObjectId};
use crate::source::{Code, FileId, Finding, Span, Subject};
use crate::yaml::{FieldPath, Node, Size, Step};

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    root: Node,
    header: Header,
    origin: Origin,
    changes: Vec<Change>,
}

/// A copy of the fields that every index and check asks for. Each method that writes to the tree renews it.
#[derive(Clone, Debug, PartialEq)]
struct Header {
    api_version: SmolStr,
    group_length: usize,
    kind: SmolStr,
    name: SmolStr,
    namespace: SmolStr,
}

impl Header {
    fn of(root: &Node) -> Self {
        let text = |keys: &[&str]| {
            let scalar = root.dig(keys).filter(|value| !value.is_null()).and_then(Node::as_scalar);
            scalar.map(|scalar| scalar.text.clone()).unwrap_or_default()
        };
        let api_version = text(&["apiVersion"]);
        Self {
            group_length: api_version.find('/').unwrap_or(0),
            api_version,
            kind: text(&["kind"]),
            name: text(&["metadata", "name"]),
            namespace: text(&["metadata", "namespace"]),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Origin {
    /// The tree as its file has it: a document, or an item of a `List`.
    Written(Node),
    /// Made by the generator or program that is configured at this place.
    Generated(Span),
}

impl Object {
    pub fn written(root: Node) -> Self {
        Self { origin: Origin::Written(root.clone()), header: Header::of(&root), root, changes: Vec::new() }
    }

    pub fn generated(root: Node, by: Span) -> Self {
        Self { header: Header::of(&root), root, origin: Origin::Generated(by), changes: Vec::new() }
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The tree before any rewrite, if a file holds it.
    pub fn as_written(&self) -> Option<&Node> {
        match &self.origin {
            Origin::Written(root) => Some(root),
            Origin::Generated(_) => None,
        }
    }

    /// Oldest first.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Where the object is written or generated. Rewrites do not move it, so it tells objects apart across builds.
    pub fn span(&self) -> Span {
        match &self.origin {
            Origin::Written(root) => root.span,
            Origin::Generated(span) => *span,
        }
    }

    pub fn file(&self) -> FileId {
        self.span().file
    }

    pub fn api_version(&self) -> &str {
        &self.header.api_version
    }

    pub fn group(&self) -> &str {
        &self.api_version()[..self.header.group_length]
    }

    pub fn kind(&self) -> &str {
        &self.header.kind
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    pub fn gvk(&self) -> Gvk {
        Gvk::new(self.api_version(), self.kind())
    }

    pub fn group_kind(&self) -> GroupKind {
        GroupKind::new(self.group(), self.kind())
    }

    /// Empty for a nameless object.
    pub fn name(&self) -> &str {
        &self.header.name
    }

    /// The name, or else the `generateName`.
    pub fn display_name(&self) -> &str {
        self.metadata_text("name").or_else(|| self.metadata_text("generateName")).unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        Some(self.header.namespace.as_str()).filter(|namespace| !namespace.is_empty())
    }

    /// The changes to `metadata.name` or `metadata.namespace`, oldest first.
    pub fn metadata_changes<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Change> {
        self.changes
            .iter()
            .filter(move |change| change.path.steps().iter().map(Step::as_key).eq([Some("metadata"), Some(key)]))
    }

    /// Whether this is its name now, or was before some rewrite.
    pub fn has_had_name(&self, name: &str) -> bool {
        self.name() == name || self.metadata_changes("name").any(|change| change.old_text() == Some(name))
    }

    /// Whether it has a template for a claim of this name, which its controller gives its pods as a volume.
    pub fn has_claim_template(&self, name: &str) -> bool {
        let mut is_found = false;
        self.root().walk(&mut |path, node| {
            is_found |= path.last_key() == Some("metadata")
                && node.text_of("name") == Some(name)
                && path.steps().iter().filter_map(|step| step.as_key()).any(|key| key.starts_with("volumeClaim"));
        });
        is_found
    }

    /// Whether two folders or targets that both define it must be alternatives. Parts of one whole often repeat these kinds.
    pub fn tells_alternatives_apart(&self) -> bool {
        !self.name().is_empty() && !self.is("", "Namespace")
    }

    pub fn labels(&self) -> Option<&Node> {
        self.root.dig(&["metadata", "labels"])
    }

    fn metadata_text(&self, key: &str) -> Option<&str> {
        self.root.get("metadata")?.text_of(key).filter(|text| !text.is_empty())
    }

    pub fn id(&self) -> ObjectId {
        let namespace = self.namespace().map(Into::into);
        ObjectId { kind: self.kind().into(), group: self.group().into(), namespace, name: self.name().into() }
    }

    /// Whether it is a Secret, or would be but for a typo in its `kind` or `apiVersion`.
    pub fn may_be_secret(&self) -> bool {
        super::secrets::is_like_secret(self.kind()) && !self.group().contains('.')
    }

    /// Whether the value at `path` may be, or hold, a Secret's data: all of a Secret but what is known to be harmless.
    pub fn is_secret(&self, path: &FieldPath) -> bool {
        if !self.may_be_secret() {
            return false;
        }
        let keys: Vec<_> = path.steps().iter().map(|step| step.as_key().unwrap_or_default()).collect();
        let is_harmless = match keys[..] {
            ["metadata", "ownerReferences" | "finalizers", ..] => return false,
            ["apiVersion" | "kind" | "type" | "immutable"] => true,
            ["metadata", "name" | "generateName" | "namespace" | "uid" | "resourceVersion" | "creationTimestamp"] => {
                true
            }
            ["metadata", "labels" | "annotations", key] => !super::secrets::holds_copy_of_object(key),
            _ => false,
        };
        !is_harmless || self.root.at(path).is_some_and(|value| value.as_scalar().is_none())
    }

    /// Writes `value`, making missing maps on the way. Returns whether anything changed.
    pub fn set(&mut self, path: &FieldPath, value: Node, cause: &Arc<Cause>) -> bool {
        let old = self.root.at(path).cloned();
        if old.as_ref() == Some(&value) {
            return false;
        }
        let Some(slot) = self.root.make(path) else { return false };
        // A recipe is in no file, so its values keep pointing at what they replace.
        let span = value.span.or(cause.span).or(slot.span);
        *slot = value.with_span(span);
        self.changes.push(Change { path: path.clone(), old, new: Some(slot.clone()), cause: cause.clone() });
        if path.steps().len() <= 2 {
            self.header = Header::of(&self.root);
        }
        true
    }

    /// Takes a whole new tree, as a patch gives it, and records each difference.
    pub fn replace(&mut self, root: Node, cause: &Arc<Cause>) {
        for difference in crate::yaml::differences(&self.root, &root) {
            let (old, new) = (difference.old.cloned(), difference.new.cloned());
            self.changes.push(Change { path: difference.path, old, new, cause: cause.clone() });
        }
        (self.header, self.root) = (Header::of(&root), root);
    }

    /// Takes back the chosen replacements of values, as if they had never been made.
    pub fn undo(&mut self, is_chosen: impl Fn(&Change) -> bool) {
        let undone: Vec<_> = self.changes.extract_if(.., |change| is_chosen(change)).collect();
        for change in undone.into_iter().rev() {
            if let (Some(slot), Some(old)) = (self.root.at_mut(&change.path), change.old) {
                *slot = old;
            }
        }
        self.header = Header::of(&self.root);
    }

    /// For changes of form that nobody caused, such as retyping scalars for output.
    pub fn restyle(&mut self, edit: impl FnOnce(&mut Node)) {
        edit(&mut self.root);
        self.header = Header::of(&self.root);
    }

    /// About how many bytes a build has added to what the object's file holds.
    pub fn added_bytes(&self) -> usize {
        let generated = if self.as_written().is_none() { Size::of(&self.root).in_memory() } else { 0 };
        generated + self.changes.iter().map(Change::in_memory).sum::<usize>()
    }

    /// The changes that touched `path`, something below it or something that holds it.
    pub fn changes_at<'a>(&'a self, path: &'a FieldPath) -> impl Iterator<Item = &'a Change> {
        self.changes.iter().filter(move |change| change.path.covers(path) || path.covers(&change.path))
    }

    /// The text at `path` before any rule replaced it. It is traced by value, since patches move list items.
    pub fn origin(&self, path: &FieldPath) -> Option<&Node> {
        let mut node = self.root.at(path)?;
        let mut earlier = &self.changes[..];
        loop {
            let wrote_it = |change: &Change| {
                change.new.as_ref().is_some_and(|new| new.span == node.span && new.text() == node.text())
            };
            let in_place = earlier.iter().rposition(|change| change.path == *path && wrote_it(change));
            let moved =
                || earlier.iter().rposition(|change| wrote_it(change) && change.path.pattern() == path.pattern());
            let Some(position) = in_place.or_else(moved) else { return Some(node) };
            let Some(old) = earlier[position].old.as_ref().filter(|old| old.text().is_some()) else {
                return Some(node);
            };
            (node, earlier) = (old, &earlier[..position]);
        }
    }

    /// The place that gave `path` its value: the object's file, or the patch or rule that set it.
    pub fn locate(&self, path: &FieldPath) -> Span {
        self.root.locate(path).or(self.span())
    }

    pub fn subject(&self) -> Subject {
        Subject {
            kind: self.kind().into(),
            namespace: self.namespace().map(Into::into),
            name: self.display_name().into(),
        }
    }

    /// A finding about one field, or about the object when `path` is the root.
    pub fn finding(&self, code: Code, path: &FieldPath, message: impl Into<String>) -> Finding {
        Finding {
            subject: Some(self.subject()),
            path: (!path.is_root()).then(|| path.to_string()),
            ..Finding::new(code, self.locate(path), message)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;
    use crate::yaml::fixture::path;

    #[test]
    fn only_real_changes_are_recorded() {
        let mut pod = object("{apiVersion: v1, kind: Pod, metadata: {name: web}}");
        let cause = Cause::written("test", Span::NONE);
        assert!(!pod.set(&path("metadata.name"), Node::string("web"), &cause));
        assert!(pod.set(&path("metadata.labels.ring"), Node::string("blue"), &cause));
        let changed: Vec<_> = pod.changes().iter().map(|change| change.path.to_string()).collect();
        assert_eq!(changed, ["metadata.labels.ring"]);
        assert!(pod.as_written().unwrap().dig(&["metadata", "labels"]).is_none());
    }

    #[test]
    fn secret_data_is_recognised() {
        let secret = object("{apiVersion: v1, kind: Secret, metadata: {name: s}}");
        let secrecy =
            ["data.key", "stringData", "metadata", "metadata.name", "type"].map(|at| secret.is_secret(&path(at)));
        assert_eq!(secrecy, [true, true, true, false, false]);
    }
}
