//! A recipe as the fields of a kustomization.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::image::move_registry;
use super::{ImageEdit, Recipe, Rule};
use crate::manifest::{Cause, ImageRef, RuleId};
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Debug)]
pub struct RecipeOverlay {
    /// A map such as `{namePrefix: dev-, images: [...]}`. `--var` has no counterpart and is left out.
    pub fields: Node,
    causes: FxHashMap<FieldPath, Arc<Cause>>,
}

impl RecipeOverlay {
    /// kustomize has no rule for a registry, so `--registry` becomes an entry for each of `images` that it moves.
    pub fn new(recipe: &Recipe, images: &[SmolStr]) -> Self {
        let mut overlay = Self { fields: Node::empty_map(), causes: FxHashMap::default() };
        let mut names: BTreeSet<SmolStr> = images.iter().map(|image| ImageRef::split(image).name.into()).collect();
        // Entries chain, and `--image` speaks of an image as it is before its registry moves.
        let (registries, others): (Vec<_>, Vec<_>) =
            recipe.iter().partition(|(_, rule)| matches!(rule, Rule::Registry { .. }));
        for (id, rule) in others.into_iter().chain(registries) {
            overlay.add(id, rule, &mut names);
        }
        overlay
    }

    /// The rule behind the field or list entry at or above `path`, such as `images[1]` or `commonAnnotations.team`.
    pub fn cause_at(&self, path: &FieldPath) -> Option<&Arc<Cause>> {
        std::iter::successors(Some(path.clone()), FieldPath::parent).find_map(|field| self.causes.get(&field))
    }

    fn add(&mut self, id: RuleId, rule: &Rule, image_names: &mut BTreeSet<SmolStr>) {
        let cause = rule.cause(id);
        let so_far = |key| self.fields.text_of(key).unwrap_or_default();
        match rule {
            Rule::Image { old, new } => {
                let edit = ImageEdit::parse(new);
                image_names.extend(edit.name.clone());
                self.push("images", image_entry(old, edit), cause);
            }
            Rule::Registry { old, new } => {
                for name in image_names.clone() {
                    let Some(moved) = move_registry(&name, old, new) else { continue };
                    image_names.remove(&name);
                    let edit = ImageEdit { name: Some(moved), ..ImageEdit::default() };
                    self.push("images", image_entry(&name, edit), cause.clone());
                }
            }
            Rule::NamePrefix(text) => {
                self.set(&["namePrefix"], format_smolstr!("{text}{}", so_far("namePrefix")), cause)
            }
            Rule::NameSuffix(text) => {
                self.set(&["nameSuffix"], format_smolstr!("{}{text}", so_far("nameSuffix")), cause)
            }
            Rule::Namespace(namespace) => self.set(&["namespace"], namespace.clone(), cause),
            Rule::Rename { kind, old, new } => self.push("patches", rename_patch(kind, old, new), cause),
            Rule::Replicas { name, count } => {
                let entry = [("name", Node::string(name.clone())), ("count", Node::int((*count).into()))];
                self.push("replicas", Node::map(entry), cause);
            }
            Rule::Label { key, value } => self.push("labels", label_entry(key, value, "includeTemplates"), cause),
            Rule::SelectorLabel { key, value } => {
                self.push("labels", label_entry(key, value, "includeSelectors"), cause)
            }
            Rule::Annotation { key, value } => self.set(&["commonAnnotations", key], value.clone(), cause),
            Rule::Var { .. } => {}
        }
    }

    fn set(&mut self, keys: &[&str], text: SmolStr, cause: Arc<Cause>) {
        let path = FieldPath::of_keys(keys);
        if let Some(slot) = self.fields.make(&path) {
            *slot = Node::string(text);
            self.causes.insert(path, cause);
        }
    }

    fn push(&mut self, key: &str, entry: Node, cause: Arc<Cause>) {
        let path = FieldPath::of_keys(&[key]);
        if let Some(list) = self.fields.make(&path) {
            self.causes.insert(path.child(list.items().len()), cause);
            match list.as_list_mut() {
                Some(items) => items.push(entry),
                None => *list = Node::list([entry]),
            }
        }
    }
}

fn image_entry(old: &str, edit: ImageEdit) -> Node {
    let fields = [("name", Some(old.into())), ("newName", edit.name), ("newTag", edit.tag), ("digest", edit.digest)];
    Node::map(fields.into_iter().filter_map(|(key, text)| Some((key, Node::string(text?)))))
}

fn label_entry(key: &str, value: &str, reach: &str) -> Node {
    Node::map([("pairs", Node::map([(key, Node::string(value))])), (reach, Node::bool(true))])
}

/// kustomize remembers the name that a JSON patch replaces, and so carries references along.
fn rename_patch(kind: &str, old: &str, new: &str) -> Node {
    let (kind, group) = kind.split_once('.').map_or((kind, None), |(kind, group)| (kind, Some(group)));
    let target = [("group", group), ("kind", Some(kind)), ("name", Some(old))];
    // A target's fields are regular expressions.
    let target = target.into_iter().filter_map(|(key, text)| Some((key, Node::string(text?.replace('.', "\\.")))));
    let patch = format!("- op: replace\n  path: /metadata/name\n  value: {}\n", serde_json::Value::from(new));
    Node::map([("target", Node::map(target)), ("patch", Node::string(patch))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::{node, path};

    #[test]
    fn each_field_knows_its_rule() {
        let recipe = Recipe::of_flags("--name-prefix a- --image web=:2 --registry gcr.io=hub.test --name-prefix b-");
        let overlay = RecipeOverlay::new(&recipe, &["gcr.io/x/y:1".into(), "redis".into()]);
        let expected =
            "{namePrefix: b-a-, images: [{name: web, newTag: '2'}, {name: gcr.io/x/y, newName: hub.test/x/y}]}";
        assert_eq!(overlay.fields, node(expected));
        assert_eq!(overlay.cause_at(&path("images[1].name")).unwrap().rule, Some(RuleId(2)));
    }
}
