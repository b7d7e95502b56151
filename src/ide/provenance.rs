//! Who set this? The chain from a field as written to its built value.

use crate::analysis::explain::inline;
use crate::manifest::{Change, Object};
use crate::source::Span;
use crate::yaml::{FieldPath, Node, Step};

#[derive(Debug, PartialEq)]
pub struct Setter {
    pub label: String,
    /// What the field held afterwards. Left out for a map, a list and a Secret's data.
    pub value: Option<String>,
    /// None for a rule of the recipe.
    pub span: Span,
}

/// Oldest first.
pub fn setters(object: &Object, path: &FieldPath) -> Vec<Setter> {
    let setter = |label: &str, node: Option<&Node>, span| {
        let shown = node.filter(|node| node.as_scalar().is_some() && !object.is_secret(path));
        Setter {
            label: label.into(),
            value: if node.is_some() { shown.map(inline) } else { Some("(removed)".into()) },
            span,
        }
    };
    let built = object.root().at(path);
    let changes: Vec<&Change> = object.changes().iter().filter(|change| change.path.covers(path)).collect();
    let written = object.as_written().and_then(|root| root.at(&counterpart(path, object.root(), root)));
    let mut value = match (object.as_written(), changes.first()) {
        (Some(_), _) => written,
        (None, Some(first)) => part_of(first, first.old.as_ref(), path),
        (None, None) => built,
    };
    let label = if written.is_some() { "written" } else { "generated" };
    let mut chain: Vec<Setter> =
        value.iter().map(|node| setter(label, Some(node), node.span.or(object.span()))).collect();
    for change in changes {
        let new = part_of(change, change.new.as_ref(), path);
        if new != value {
            // A patch knows the very line; any other value only points back at the one that it replaced.
            let own = new.map(|new| new.span).filter(|&span| Some(span) != value.map(|old| old.span));
            let span =
                if change.cause.span.is_none() { Span::NONE } else { own.unwrap_or(Span::NONE).or(change.cause.span) };
            chain.push(setter(&change.cause.label, new, span));
            value = new;
        }
    }
    // Changes name list items by the position that they had then. If those have moved since, say only what is sure.
    let is_sound = value == built || built.is_some_and(|node| node.as_scalar().is_none());
    if is_sound { chain } else { vec![setter("set", built, object.locate(path))] }
}

/// The field at `path` within the old or new value of a change that covers it.
fn part_of<'a>(change: &Change, value: Option<&'a Node>, path: &FieldPath) -> Option<&'a Node> {
    path.steps()[change.path.steps().len()..].iter().try_fold(value?, |node, step| node.step(step))
}

/// The same field in another version of a tree, where a patch may have moved list items. Items go by their name.
pub fn counterpart(path: &FieldPath, from: &Node, to: &Node) -> FieldPath {
    let (mut from, mut to) = (Some(from), Some(to));
    let mut result = FieldPath::ROOT;
    for step in path.steps() {
        from = from.and_then(|node| node.step(step));
        let name = from.and_then(|item| item.text_of("name"));
        let has_name = |item: &Node| name.is_some() && item.text_of("name") == name;
        let step = match to {
            Some(list) if !list.step(step).is_some_and(has_name) => {
                list.items().iter().position(has_name).map_or(step.clone(), Step::from)
            }
            _ => step.clone(),
        };
        to = to.and_then(|node| node.step(&step));
        result.push(step);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::{Cause, RuleId};
    use crate::yaml::fixture::node;

    fn chain(object: &Object, path: &str) -> Vec<String> {
        let describe = |setter: Setter| format!("{} {}", setter.label, setter.value.unwrap_or_default());
        setters(object, &path.parse().unwrap()).into_iter().map(describe).collect()
    }

    #[test]
    fn a_change_to_a_parent_counts_only_for_the_fields_that_it_altered() {
        let mut object = Object::written(node("spec: {a: 1, b: 1}"));
        object.set(&"spec".parse().unwrap(), node("{a: 2, b: 1}"), &Cause::of_rule("patch", RuleId(0)));
        object.set(&"spec.a".parse().unwrap(), node("3"), &Cause::of_rule("replicas", RuleId(1)));
        assert_eq!(chain(&object, "spec.a"), ["written 1", "patch 2", "replicas 3"]);
        assert_eq!(chain(&object, "spec.b"), ["written 1"]);
    }

    #[test]
    fn a_secret_keeps_its_value_to_itself() {
        let object = Object::written(node("apiVersion: v1\nkind: Secret\ndata: {a: hunter2}"));
        assert_eq!(chain(&object, "data.a"), ["written "]);
    }
}
