//! Takes Secret values out of a plan, where they have got into objects that are no Secrets.

use super::Masker;
use super::findings::masked_path;
use crate::analysis::plan::Planned;
use crate::manifest::{MASK, secret_ranges};
use crate::source::{TextEdit, apply_edits};
use crate::yaml::Node;

impl Masker<'_> {
    /// A plan has values of both its sides, so it passes through the masker of each.
    pub fn planned(&self, planned: &mut Planned) {
        let text = |text: &str| self.text(text).into_owned();
        // A patch to a ConfigMap's data cannot be told from one to a Secret's, but by its outcome.
        let goes_by_place = !matches!(planned.id.kind.as_str(), "ConfigMap" | "Secret");
        for field in &mut planned.fields {
            field.path = masked_path(&field.path, text);
            for value in field.old.iter_mut().chain(&mut field.new) {
                *value = self.node(value, goes_by_place);
            }
        }
        for error in &mut planned.errors {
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
        planned.id.name = text(&planned.id.name).into();
        planned.id.namespace = planned.id.namespace.as_deref().map(|namespace| text(namespace).into());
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
