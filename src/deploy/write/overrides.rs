//! The edits that change a field for one target alone: an `images` entry or a patch, on top of what it shares.

use super::at_origin::{FieldChange, entry_mapping, halves, set_version};
use super::edit::{Edit, FieldPlace, Operation};
use super::history::History;
use super::locator::Locator;
use crate::deploy::{ApplicationSpec, FluxSpec, Target, TargetKind};
use crate::manifest::{Change, ImageRef, Object};
use crate::source::{FileId, Span};
use crate::tools::kustomize;
use crate::yaml::{FieldPath, Node, to_yaml};

/// A mapping that takes `images` and `patches` for one target.
#[derive(Debug)]
pub struct Overrides {
    place: FieldPlace,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Kustomization,
    Flux,
    ArgoCd,
}

impl Overrides {
    /// The kustomization that the target builds.
    pub fn in_kustomization(target: &Target, locator: &Locator<'_>) -> Option<Self> {
        if !matches!(target.kind, TargetKind::Kustomize | TargetKind::Flux | TargetKind::ArgoCd) {
            return None;
        }
        let file = FileId::of(&kustomize::file_in(&target.path, locator.documents)?);
        Some(Self { place: FieldPlace { file, document: 0, path: FieldPath::ROOT }, form: Form::Kustomization })
    }

    /// The Flux Kustomization or the Application that declares the target.
    pub fn in_declaration(target: &Target, locator: &Locator<'_>) -> Option<Self> {
        if let Some(flux) = target.spec_as::<FluxSpec>() {
            let place = locator.place(flux.kustomization.written_at)?;
            let is_kustomization = locator.node(&place)?.text_of("kind") == Some("Kustomization");
            return is_kustomization.then(|| Self { place: place.child("spec"), form: Form::Flux });
        }
        // These options would turn a plain folder into a broken kustomization.
        Self::in_kustomization(target, locator)?;
        let source = locator.place(target.spec_as::<ApplicationSpec>()?.declared_by)?.child("spec").child("source");
        locator.node(&source)?;
        Some(Self { place: source.child("kustomize"), form: Form::ArgoCd })
    }

    /// `is_for_one_version` if other versions of the image are to stay.
    pub fn image_entry(
        &self,
        change: &FieldChange,
        history: &History<'_>,
        is_for_one_version: bool,
        locator: &Locator<'_>,
    ) -> Option<Vec<Edit>> {
        let (old, new) = (change.old_text()?, change.new.text()?);
        let ((old_name, old_version), (new_name, new_version)) = (halves(old), halves(new));
        let list = self.place.child("images");
        let is_own = |place: &FieldPlace| place.parent().as_ref() == Some(&list);
        // An entry whose name is a pattern serves other images too.
        let is_pattern = |name: &str| name.contains(['*', '+', '?', '(', '[', '|']);
        if let Some(&last) = history.entries.last().filter(|last| !is_for_one_version && !is_pattern(&last.old)) {
            let source = last.cause.span;
            if let Some(entry) = entry_mapping(last, locator).filter(is_own) {
                let name = Edit::new(source, Operation::Set(entry.child("newName"), Some(Node::string(new_name))));
                let version = (old_version != new_version).then(|| set_version(&entry, ImageRef::split(new), source));
                return Some(
                    (old_name != new_name).then_some(name).into_iter().chain(version.into_iter().flatten()).collect(),
                );
            }
            if let Some(entry) = locator.place(source).filter(is_own) {
                let text = Node::string(format!("{}={new}", last.old));
                return Some(vec![Edit::new(source, Operation::Set(entry, Some(text)))]);
            }
        }
        let name = if is_for_one_version { old } else { old_name };
        // Flux and Argo CD put their entry in the place of one with the same name.
        let replaces = self.form != Form::Kustomization && history.entries.iter().any(|entry| entry.old == name);
        let version = if old_version != new_version || replaces { new_version } else { "" };
        let item = match self.form {
            Form::ArgoCd if name == new_name => Node::string(format!("{name}{version}")),
            Form::ArgoCd => Node::string(format!("{name}={new_name}{version}")),
            Form::Kustomization | Form::Flux => {
                let ImageRef { tag, digest, .. } = ImageRef::split(version);
                let new_name = Some(new_name).filter(|_| new_name != old_name);
                let fields = [("name", Some(name)), ("newName", new_name), ("newTag", tag), ("digest", digest)];
                Node::map(fields.into_iter().filter_map(|(key, text)| Some((key, Node::string(text?)))))
            }
        };
        Some(vec![Edit::new(Span::NONE, Operation::Append(list, item))])
    }

    pub fn patch(&self, object: &Object, changes: &[FieldChange]) -> Option<Edit> {
        let mut fields: Vec<(&FieldPath, Node)> = Vec::new();
        // From the end of a text to its start, so that no change moves a part that is still to come.
        for change in changes.iter().rev() {
            match fields.iter_mut().find(|(path, _)| **path == change.path) {
                Some((_, value)) => *value = change.applied_to(Some(value))?,
                None => fields.insert(0, (&change.path, change.applied_to(change.old.as_ref())?)),
            }
        }
        let entry = patch_entry(object, fields.iter().map(|(path, value)| (*path, value)));
        Some(Edit::new(Span::NONE, Operation::Append(self.place.child("patches"), entry)))
    }
}

/// An item of `patches` that gives these fields of `object` these values.
pub(super) fn patch_entry<'a>(object: &Object, fields: impl Iterator<Item = (&'a FieldPath, &'a Node)>) -> Node {
    let operation = |(path, value): (&FieldPath, &Node)| {
        // `add` sets a key, but in a list it inserts.
        let is_item =
            path.steps().last().is_some_and(|step| step.as_key().is_none()) && object.root().at(path).is_some();
        Node::map([
            ("op", Node::string(if is_item { "replace" } else { "add" })),
            ("path", Node::string(path.pointer())),
            ("value", value.clone()),
        ])
    };
    // A target also matches the name that an object had first, and its fields are regular expressions.
    let first_name = object.metadata_changes("name").find_map(Change::old_text).unwrap_or(object.name());
    let first_namespace = object.as_written().and_then(|root| root.dig(&["metadata", "namespace"])?.text());
    let target = [("kind", Some(object.kind())), ("name", Some(first_name)), ("namespace", first_namespace)];
    let target = target.into_iter().filter_map(|(key, text)| Some((key, Node::string(text?.replace('.', "\\.")))));
    let fields: Vec<_> = fields.collect();
    let patch =
        merge_patch(object, first_name, &fields).unwrap_or_else(|| Node::list(fields.into_iter().map(operation)));
    Node::map([("target", Node::map(target)), ("patch", Node::string(to_yaml(&patch)))])
}

/// For labels and annotations of an object that is written without any. Those that it ends up with may come after the
/// patches, and then `add` would find no map to add to.
fn merge_patch(object: &Object, name: &str, fields: &[(&FieldPath, &Node)]) -> Option<Node> {
    let maps = ["labels", "annotations"].map(|key| FieldPath::of_keys(&["metadata", key]));
    let is_written = |map: &FieldPath| object.as_written().is_some_and(|root| root.at(map).is_some());
    let lacks_map = |path: &FieldPath| path.parent().is_some_and(|map| maps.contains(&map) && !is_written(&map));
    let is_in_maps = |path: &FieldPath| path.steps().iter().all(|step| step.as_key().is_some());
    if !fields.iter().any(|(path, _)| lacks_map(path)) || !fields.iter().all(|(path, _)| is_in_maps(path)) {
        return None;
    }
    let mut patch = Node::map([
        ("apiVersion", Node::string(object.api_version())),
        ("kind", Node::string(object.kind())),
        ("metadata", Node::map([("name", Node::string(name))])),
    ]);
    for (path, value) in fields {
        *patch.make(path)? = (*value).clone();
    }
    Some(patch)
}
