//! Labels, selectors and annotations.

use std::sync::Arc;

use super::{CompleteRewrite, Draft};
use crate::discover::{MetadataSite, ObjectIndex, SelectorForm, SelectorRole, SelectorSite};
use crate::manifest::{Cause, Object};
use crate::rewrite::{Existing, Missing, Rule, add_entry};
use crate::yaml::{FieldPath, Node};

type Pair<'a> = (&'a str, &'a str);

impl CompleteRewrite<'_> {
    pub(super) fn rewrite_metadata(&self, index: ObjectIndex, draft: &mut Draft) {
        let sites = self.inventory.sites(index);
        for (rule, cause) in &self.rules {
            let (maps, pair) = match rule {
                Rule::Label { key, value } | Rule::SelectorLabel { key, value } => {
                    (self.metadata_maps(index, "labels", &sites.labels), (key.as_str(), value.as_str()))
                }
                Rule::Annotation { key, value } => {
                    (self.metadata_maps(index, "annotations", &sites.annotations), (key.as_str(), value.as_str()))
                }
                _ => continue,
            };
            for (path, missing) in maps {
                add_entry(&mut draft.object, &path, pair, (missing, Existing::Replace), cause);
            }
            if matches!(rule, Rule::SelectorLabel { .. }) {
                for selector in &sites.selectors {
                    self.extend_selector(index, selector, pair, &mut draft.object, cause);
                }
            }
            draft.hit(cause);
        }
    }

    /// The object's own map under `key`, its pods', and those of its other templates.
    fn metadata_maps(&self, index: ObjectIndex, key: &str, templates: &[MetadataSite]) -> Vec<(FieldPath, Missing)> {
        let own = FieldPath::of_keys(&["metadata", key]);
        let pods = self.inventory.sites(index).pods.iter().filter_map(|pod| Some(pod.metadata.as_ref()?.child(key)));
        // A StatefulSet whose claim templates change can no longer be updated.
        let is_claim = |path: &FieldPath| path.steps().iter().any(|step| step.as_key() == Some("volumeClaimTemplates"));
        let templates = templates.iter().filter(|site| !is_claim(&site.path));
        let templates =
            templates.map(|site| (site.path.clone(), if site.create { Missing::Create } else { Missing::Skip }));
        [own].into_iter().chain(pods).map(|path| (path, Missing::Create)).chain(templates).collect()
    }

    fn extend_selector(
        &self,
        index: ObjectIndex,
        site: &SelectorSite,
        pair: Pair<'_>,
        object: &mut Object,
        cause: &Arc<Cause>,
    ) {
        // No selector, or one that takes every pod, would come to mean something else.
        let Some(selector) = site.read(self.inventory.object(index).root()).filter(|selector| !selector.is_empty())
        else {
            return;
        };
        if self.inventory.matching(index, site).next().is_none() {
            return;
        }
        // One that also takes pods elsewhere only follows a label that it already asks for.
        if site.role != SelectorRole::PodsElsewhere || selector.required_pairs().any(|(key, _)| key == pair.0) {
            add_entry(object, &site.labels_path(), pair, (Missing::Create, Existing::Replace), cause);
        }
        if site.form == SelectorForm::LabelSelector {
            admit_value(object, &site.path.child("matchExpressions"), pair, cause);
        }
    }
}

/// Lets each `In` expression on the label's key take its new value.
fn admit_value(object: &mut Object, expressions: &FieldPath, (key, value): Pair<'_>, cause: &Arc<Cause>) {
    let written = object.root().at(expressions).cloned();
    for (position, expression) in written.iter().flat_map(Node::items).enumerate() {
        let values = expression.get("values").map_or(&[][..], Node::items);
        let is_on_key = expression.text_of("key") == Some(key) && expression.text_of("operator") == Some("In");
        if is_on_key && !values.iter().any(|known| known.text() == Some(value)) {
            let widened = Node::list(values.iter().cloned().chain([Node::string(value)]));
            object.set(&expressions.child(position).child("values"), widened, cause);
        }
    }
}
