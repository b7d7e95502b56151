//! The three-way merge of an apply, on the client or on the server.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Method;
use crate::schema::Schema;
use crate::yaml::{Entry, Lookup, Node};

/// Types whose fields exclude each other, so that a client clears those which the manifest does not name.
const UNIONS: [&str; 3] = [".DeploymentStrategy", ".Volume", ".PodResourceClaim"];

/// What apply makes of `live`: it writes what `new` says, removes what only `last` said, and leaves the rest.
///
/// With a built-in schema, lists that have a merge key are merged item by item. Any other list is replaced.
pub(super) fn merge(last: Option<&Node>, new: &Node, live: Option<&Node>, schema: Option<&Schema>, by: Method) -> Node {
    if new.as_map().is_some() {
        return merge_maps(last, new, live, schema, by);
    }
    let list_schema = schema.and_then(|schema| Some((schema.merge_key.as_ref()?, schema.items.as_deref())));
    match (list_schema, new.as_list(), live.and_then(Node::as_list)) {
        (Some((key, items)), Some(new), Some(live)) => {
            merge_lists(last.map_or(&[], Node::items), new, live, key, items, by)
        }
        _ => new.clone(),
    }
}

fn merge_maps(last: Option<&Node>, new: &Node, live: Option<&Node>, schema: Option<&Schema>, by: Method) -> Node {
    let type_name = schema.and_then(|schema| schema.type_name.as_deref()).unwrap_or_default();
    let on_server = by == Method::ServerSide;
    let is_union = !on_server && !new.entries().is_empty() && UNIONS.iter().any(|union| type_name.ends_with(union));
    let [in_last, in_new, in_live] = [last, Some(new), live].map(|side| Lookup::new(side.map_or(&[], Node::entries)));
    let written = new.entries().iter().enumerate().filter(|(_, entry)| !entry.value.is_null());
    let written = written.map(|(index, Entry { key, value })| {
        let (last, live) = (in_last.get(&key.text, index), in_live.get(&key.text, index));
        let value = match key.text.as_str() {
            "selector" if type_name.ends_with(".PodDisruptionBudgetSpec") => value.clone(),
            "finalizers" if type_name.ends_with(".ObjectMeta") && value.as_list().is_some() => {
                let last = last.map_or(&[][..], Node::items);
                let others = live.map_or(&[][..], Node::items).iter();
                let others = others.filter(|item| !last.contains(item) && !value.items().contains(item));
                Node::list(value.items().iter().chain(others).cloned())
            }
            key => merge(last, value, live, schema.and_then(|it| it.field(key)).map(Arc::as_ref), by),
        };
        (key.text.clone(), value)
    });
    let left_alone = live.map_or(&[][..], Node::entries).iter().enumerate().filter(|(index, entry)| {
        // On the server, a null removes nothing that the last apply did not write.
        let is_unnamed = in_new.get(&entry.key.text, *index).is_none_or(|value| on_server && value.is_null());
        !is_union && is_unnamed && in_last.get(&entry.key.text, *index).is_none()
    });
    Node::map(written.chain(left_alone.map(|(_, entry)| (entry.key.text.clone(), entry.value.clone()))))
        .with_span(new.span)
}

/// Items that others added to the live list stay, in front of the item that they were in front of.
fn merge_lists(last: &[Node], new: &[Node], live: &[Node], key: &str, schema: Option<&Schema>, by: Method) -> Node {
    let (mut last_positions, mut live_positions) = (positions(last, key), positions(live, key));
    let new_positions = positions(new, key);
    let is_foreign = |item: &Node| {
        let name = item.text_of(key);
        !new_positions.contains_key(&name) && !last_positions.contains_key(&name)
    };
    let mut foreign: VecDeque<_> = live.iter().enumerate().filter(|(_, item)| is_foreign(item)).collect();
    let mut merged = Vec::with_capacity(new.len() + foreign.len());
    for item in new {
        let name = item.text_of(key);
        let in_last = last_positions.get_mut(&name).and_then(VecDeque::pop_front);
        let in_live = live_positions.get_mut(&name).and_then(VecDeque::pop_front);
        while let Some((_, earlier)) = foreign.pop_front_if(|(position, _)| Some(*position) < in_live) {
            merged.push(earlier.clone());
        }
        merged.push(merge(in_last.map(|index| &last[index]), item, in_live.map(|index| &live[index]), schema, by));
    }
    Node::list(merged.into_iter().chain(foreign.into_iter().map(|(_, item)| item.clone())))
}

fn positions<'a>(items: &'a [Node], key: &str) -> FxHashMap<Option<&'a str>, VecDeque<usize>> {
    let mut positions = FxHashMap::<_, VecDeque<_>>::default();
    for (index, item) in items.iter().enumerate() {
        positions.entry(item.text_of(key)).or_default().push_back(index);
    }
    positions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Gvk;
    use crate::schema::Schemas;
    use crate::yaml::fixture::{node, path};

    fn merged(field: &str, last: &str, new: &str, live: &str) -> Node {
        let schemas = Schemas::default();
        let schema = schemas.schema(&Gvk::new("apps/v1", "Deployment")).unwrap().at(&path(field));
        merge(Some(&node(last)), &node(new), Some(&node(live)), schema, Method::ClientSide)
    }

    #[test]
    fn only_what_was_applied_before_is_removed() {
        let labels = merged("metadata.labels", "{a: x, b: x}", "{a: z, d: null}", "{a: x, b: x, c: x, d: x}");
        assert_eq!(labels, node("{a: z, c: x}"));
    }

    #[test]
    fn an_injected_container_keeps_its_place() {
        let live = "[{name: proxy}, {name: app, image: a, tty: true}, {name: gone}]";
        let containers =
            merged("spec.template.spec.containers", "[{name: app}, {name: gone}]", "[{name: app, image: b}]", live);
        assert_eq!(containers, node("[{name: proxy}, {name: app, image: b, tty: true}]"));
    }

    #[test]
    fn a_union_loses_the_member_that_was_defaulted() {
        let strategy = merged("spec.strategy", "{}", "{type: Recreate}", "{type: RollingUpdate, rollingUpdate: {}}");
        assert_eq!(strategy, node("{type: Recreate}"));
    }
}
