//! Skaffold's pass over the manifests.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::artifacts::{bare_name, image_rules};
use super::{Filter, Options, Project, ResourceSelector};
use crate::discover::Discovery;
use crate::manifest::{Cause, ImageRef, Object};
use crate::rewrite::{
    Draft, Existing, ImageRule, Missing, Recipe, Rewritten, Rule, add_entry, edit_image, set_namespace,
};
use crate::source::{Code, Finding, Span};
use crate::yaml::{Documents, Node};

/// The one label that Skaffold overwrites.
const RUN_ID: &str = "skaffold.dev/run-id";

#[derive(Debug, Default)]
pub struct Rewriter {
    /// Whether the project's artifacts may serve things that are not previewed.
    is_partial: bool,
    selector: ResourceSelector,
    used_elsewhere: FxHashSet<String>,
    images: IndexMap<String, ImageRule>,
    rules: Vec<(Rule, Arc<Cause>)>,
}

impl Rewriter {
    pub fn new(
        project: &Project,
        recipe: &Recipe,
        options: &Options,
        documents: &dyn Documents,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let images = image_rules(project, recipe, options, documents).unwrap_or_else(|finding| {
            findings.push(*finding);
            IndexMap::new()
        });
        let mut rules = Vec::new();
        for (id, rule) in recipe.iter() {
            match rule {
                Rule::Image { .. } => {}
                Rule::Label { .. } | Rule::Namespace(_) => rules.push((rule.clone(), rule.cause(id))),
                _ => findings.push(
                    Finding::new(
                        Code::UnusedRule,
                        Span::NONE,
                        format!("`{rule}` does nothing: Skaffold has no such rewrite"),
                    )
                    .with_help("preview it with `--as complete`"),
                ),
            }
        }
        let used_elsewhere = project.used_elsewhere.iter().map(|image| bare_name(image)).collect();
        let is_partial = project.is_partial || (!project.has_manifests() && !project.artifacts.is_empty());
        Self { is_partial, selector: project.selector.clone(), used_elsewhere, images, rules }
    }

    /// In any spelling, unlike Skaffold.
    pub fn rules_meant_for(&self, image: &str) -> impl Iterator<Item = &ImageRule> + use<'_> {
        let name = bare_name(image);
        self.images.values().filter(move |rule| rule.is_meant_for(&name))
    }

    /// The rules that have no purpose but to change a manifest that is previewed.
    pub fn rules_for_manifests(&self) -> impl Iterator<Item = &ImageRule> {
        self.images
            .values()
            .filter(|rule| !self.used_elsewhere.contains(rule.old.as_str()))
            .filter(|rule| !self.is_partial || rule.cause.rule.is_some())
    }

    /// `in_lists` has the positions, in order, of the items of a `List`.
    pub fn apply_to_all(&self, objects: &[Arc<Object>], in_lists: &[usize], discovery: &Discovery) -> Vec<Rewritten> {
        let apply = |(position, object)| self.apply(object, in_lists.binary_search(&position).is_ok(), discovery);
        objects.par_iter().enumerate().map(apply).collect()
    }

    pub fn apply(&self, object: &Arc<Object>, is_in_list: bool, discovery: &Discovery) -> Rewritten {
        let mut draft = Draft::of(object);
        let filter = self.selector.filter(&object.group_kind()).filter(|_| !is_in_list);
        if let Some(filter) = filter {
            self.replace_images(object.root(), filter, &mut draft);
        }
        for (rule, cause) in &self.rules {
            match (rule, filter) {
                (Rule::Label { key, value }, Some(filter)) => {
                    add_label(object.root(), filter, (key, value), &mut draft, cause)
                }
                (Rule::Namespace(namespace), _)
                    if object.namespace().is_none() && !discovery.is_cluster_scoped(object) =>
                {
                    set_namespace(&mut draft.object, namespace, cause);
                    draft.hit(cause);
                }
                _ => {}
            }
        }
        draft.finish(object)
    }

    fn replace_images(&self, root: &Node, filter: &Filter, draft: &mut Draft) {
        root.walk(&mut |path, node| {
            // Only the value of a key counts, never an item of a list.
            let is_candidate =
                path.steps().last().is_some_and(|step| step.as_key().is_some()) && filter.reaches_image(path);
            let image = node.as_str().filter(|image| is_candidate && ImageRef::split(image).digest.is_none());
            if let Some(rule) = image.and_then(|image| self.images.get(&bare_name(image))) {
                edit_image(&mut draft.object, path, &rule.edit, &rule.cause);
                draft.hit(&rule.cause);
            }
        });
    }
}

fn add_label(root: &Node, filter: &Filter, pair: (&str, &str), draft: &mut Draft, cause: &Arc<Cause>) {
    let existing = if pair.0 == RUN_ID { Existing::Replace } else { Existing::Keep };
    root.walk(&mut |path, node| {
        if let Some(key) = node.as_map().and_then(|_| filter.labels_key(path)) {
            add_entry(&mut draft.object, &path.child(key), pair, (Missing::Create, existing), cause);
            draft.hit(cause);
        }
    });
}
