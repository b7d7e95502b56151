//! `--as complete`: a recipe applied to every site that discovery is sure of, in any kind.
//!
//! Each object is rewritten by itself, from the inventory as it was before any rule, so an edited object can be redone
//! alone. Every change records the rule that made it, and an object without any stays the same `Arc`.

mod fields;
mod identity;
mod labels;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::fields::{makes, namespace_field};
use super::{Escapes, ImageRule, ImageRules, Recipe, Rule, RuleKind, expand_variables, set_object_image, set_replicas};
use crate::discover::{Discovery, ImageParts, Inventory, ObjectIndex, is_built_in};
use crate::manifest::{Cause, Object, RuleId};
use crate::source::FileId;
use crate::yaml::Node;

/// One object after a recipe.
#[derive(Debug)]
pub struct Rewritten {
    /// The very `Arc` that went in, if nothing changed.
    pub object: Arc<Object>,
    /// A rule for each match, whether or not it changed anything.
    pub hits: Vec<RuleId>,
}

/// An object that is being rewritten.
pub struct Draft {
    pub object: Object,
    hits: Vec<RuleId>,
}

impl Draft {
    pub fn of(object: &Object) -> Self {
        Self { object: object.clone(), hits: Vec::new() }
    }

    pub fn hit(&mut self, cause: &Cause) {
        self.hits.extend(cause.rule);
    }

    pub fn rewrite_parts(&mut self, parts: &ImageParts, rules: &ImageRules) {
        for edit in rules.edits(parts) {
            if edit.result.and_then(|()| set_object_image(&mut self.object, parts, &edit.image, &edit.cause)).is_ok() {
                self.hit(&edit.cause);
            }
        }
    }

    pub fn finish(self, original: &Arc<Object>) -> Rewritten {
        let is_changed = self.object.changes().len() > original.changes().len();
        Rewritten { object: if is_changed { Arc::new(self.object) } else { original.clone() }, hits: self.hits }
    }
}

/// The recipe's image rules on the images in parts alone. None if no object is of a kind that could have one.
pub fn rewrite_parts(objects: &[Arc<Object>], recipe: &Recipe, discovery: &Discovery) -> Option<Vec<Rewritten>> {
    let is_custom = |object: &Arc<Object>| !is_built_in(object.group(), object.kind());
    if !(recipe.has(RuleKind::Image) || recipe.has(RuleKind::Registry)) || !objects.iter().any(is_custom) {
        return None;
    }
    let rules = ImageRules::new(recipe.iter());
    let rewrite = |object: &Arc<Object>| {
        let mut draft = Draft::of(object);
        if is_custom(object) {
            for parts in
                discovery.scan(object).images().filter(|site| site.allowed).filter_map(|site| site.parts.as_ref())
            {
                draft.rewrite_parts(parts, &rules);
            }
        }
        draft.finish(object)
    };
    Some(objects.par_iter().map(rewrite).collect())
}

/// Every rule speaks of the objects as they are before the recipe, so each object can be rewritten on its own.
pub struct CompleteRewrite<'a> {
    inventory: &'a Inventory,
    discovery: &'a Discovery,
    rules: Vec<(&'a Rule, Arc<Cause>)>,
    images: ImageRules,
    /// The Namespace object, if there is just one. `--namespace` renames it.
    home: Option<ObjectIndex>,
    /// An object of each namespace that `--namespace` empties.
    inhabitants: FxHashMap<&'a str, ObjectIndex>,
    /// The objects of these files keep their names, and so do the references to them.
    fixed_files: &'a [FileId],
}

impl<'a> CompleteRewrite<'a> {
    pub fn new(
        rules: impl Iterator<Item = (RuleId, &'a Rule)>,
        inventory: &'a Inventory,
        discovery: &'a Discovery,
    ) -> Self {
        let rules: Vec<_> = rules.collect();
        let images = ImageRules::new(rules.iter().copied());
        let rules: Vec<_> = rules.into_iter().map(|(id, rule)| (rule, rule.cause(id))).collect();
        let moves = rules.iter().any(|(rule, _)| matches!(rule, Rule::Namespace(_)));
        let mut namespaces = inventory.indexes().filter(|&index| moves && inventory.object(index).is("", "Namespace"));
        let home = namespaces.next().filter(|_| namespaces.next().is_none());
        let moved = inventory.indexes().take_while(|_| moves);
        let inhabitants = moved.filter_map(|index| Some((inventory.namespace(index)?, index))).collect();
        Self { inventory, discovery, images, rules, home, inhabitants, fixed_files: &[] }
    }

    pub fn keeping_names_in(self, fixed_files: &'a [FileId]) -> Self {
        Self { fixed_files, ..self }
    }

    pub fn image_rules(&self) -> &[ImageRule] {
        &self.images.images
    }

    pub fn apply_to_all(&self) -> Vec<Rewritten> {
        (0..self.inventory.objects().len()).into_par_iter().map(|index| self.apply(ObjectIndex(index))).collect()
    }

    pub fn apply(&self, index: ObjectIndex) -> Rewritten {
        let original = self.inventory.object(index);
        let mut draft = Draft::of(original);
        self.rewrite_fields(index, &mut draft);
        self.expand_variables(index, &mut draft);
        self.rewrite_identity(index, &mut draft);
        self.rewrite_metadata(index, &mut draft);
        self.scale(index, &mut draft);
        draft.finish(original)
    }

    fn scale(&self, index: ObjectIndex, draft: &mut Draft) {
        for (rule, cause) in &self.rules {
            let Rule::Replicas { name, count } = rule else { continue };
            if self.inventory.object(index).has_had_name(name) {
                for path in &self.inventory.sites(index).replicas {
                    set_replicas(&mut draft.object, path, (*count).into(), cause);
                    draft.hit(cause);
                }
            }
        }
    }

    fn expand_variables(&self, index: ObjectIndex, draft: &mut Draft) {
        // Backwards, so that the last value given for a name is the one that counts.
        for (rule, cause) in self.rules.iter().rev() {
            let Rule::Var { name, value } = rule else { continue };
            for path in &self.inventory.sites(index).variables {
                let Some(text) = draft.object.root().at(path).and_then(Node::as_str) else { continue };
                let value_of = |asked: &str| (asked == name).then(|| Node::string(value.clone()));
                let expanded = expand_variables(text, Escapes::Keep, value_of);
                if draft.object.set(path, expanded, cause) {
                    draft.hit(cause);
                }
            }
        }
    }
}
