//! Takes Secret values out of a plan, where they have got into objects that are no Secrets.

use std::borrow::Cow;

use super::Masker;
use super::findings::masked_path;
use crate::analysis::plan::{FieldChange, Plan, Planned, Unseen};
use crate::manifest::{MASK, ObjectId, secret_ranges};
use crate::source::{TextEdit, apply_edits};
use crate::yaml::Node;

impl Masker<'_> {
    /// A plan has values of both its sides, so it passes through the masker of each.
    pub fn plan(&self, plan: &mut Plan) {
        for target in &mut plan.targets {
            for planned in &mut target.objects {
                self.planned(planned);
            }
            for (_, id) in &mut target.unchanged {
                self.id(id);
            }
            for image in target.images.iter_mut().flat_map(|change| change.old.iter_mut().chain(&mut change.new)) {
                *image = self.text(image).as_ref().into();
            }
        }
        for unseen in plan.targets.iter_mut().filter_map(|target| target.unseen.as_mut()).chain(&mut plan.unseen) {
            let Unseen { reasons, former_reasons, inputs, uncompared, .. } = unseen;
            for id in uncompared {
                self.id(id);
            }
            for reason in reasons.iter_mut().chain(former_reasons) {
                *reason = self.text(reason).into_owned();
            }
            self.fields(inputs, true);
        }
    }

    fn fields(&self, fields: &mut [FieldChange], goes_by_place: bool) {
        for field in fields {
            field.path = masked_path(&field.path, |key| self.text(key).into_owned());
            for value in field.old.iter_mut().chain(&mut field.new) {
                *value = self.node(value, goes_by_place);
            }
        }
    }

    fn planned(&self, planned: &mut Planned) {
        let text = |text: &str| self.text(text).into_owned();
        // A patch to a ConfigMap's data cannot be told from one to a Secret's, but by its outcome.
        let goes_by_place = !matches!(planned.id.kind.as_str(), "ConfigMap" | "Secret");
        self.fields(&mut planned.fields, goes_by_place);
        for error in planned.errors.iter_mut().chain(&mut planned.warnings) {
            *error = self.finding(error);
        }
        for refusal in &mut planned.forced_by {
            (refusal.path, refusal.reason) = (masked_path(&refusal.path, text), text(&refusal.reason));
        }
        for path in &mut planned.left_over {
            *path = masked_path(path, text);
        }
        for note in planned.notes.iter_mut().chain(&mut planned.predecessor) {
            *note = text(note);
        }
        planned.written_name = text(&planned.written_name).into();
        self.id(&mut planned.id);
    }

    fn id(&self, id: &mut ObjectId) {
        for name in id.namespace.iter_mut().chain([&mut id.name]) {
            if let Cow::Owned(masked) = self.text(name) {
                *name = masked.into();
            }
        }
    }

    fn node(&self, node: &Node, goes_by_place: bool) -> Node {
        if let Some(items) = node.as_list() {
            return Node::list(items.iter().map(|item| self.node(item, goes_by_place)));
        }
        let Some(text) = node.text() else {
            let entries = node.as_map().map(|map| map.entries.iter());
            return entries.map_or_else(
                || node.clone(),
                |entries| {
                    Node::map(
                        entries.map(|entry| {
                            (self.text(&entry.key.text).into_owned(), self.node(&entry.value, goes_by_place))
                        }),
                    )
                },
            );
        };
        // An inline patch, or a manifest in a string, keeps all but its values.
        let embedded: Vec<_> =
            secret_ranges(text).into_iter().map(|range| TextEdit { range, text: MASK.into() }).collect();
        let is_in_hidden_place = || self.file(node.span.file).is_some_and(|file| file.hides(node.span.range()));
        if embedded.is_empty() && goes_by_place && is_in_hidden_place() {
            return Node::string(MASK);
        }
        let masked = self.text(&apply_edits(text, &embedded)).into_owned();
        if masked == text { node.clone() } else { Node::string(masked) }
    }
}
