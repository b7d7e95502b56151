//! Faults that depend on how an object is sent: the server would store it, and one client or another cannot deliver it.

use indexmap::IndexMap;

use crate::manifest::Object;
use crate::schema::{Conversion, ListType, Schema, Schemas};
use crate::source::{Code, Finding, Severity};
use crate::yaml::{FieldPath, Node};

/// The server's limit on all annotations of an object.
const ANNOTATION_BYTES: usize = 256 << 10;
/// The most that JSON makes of one byte, as with `\u003c`.
const LONGEST_ESCAPE: usize = 6;

/// How an object gets to the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// `kubectl apply`, which merges on the client and keeps a copy of the object in an annotation.
    #[default]
    ClientSide,
    /// The same merge without the copy, as Helm 3 does it.
    ClientPatch,
    ServerSide,
    /// The whole object takes the place of the live one.
    Put,
}

/// Warnings about the object by itself.
pub fn client_faults(object: &Object, method: Method, schemas: &Schemas) -> Vec<Finding> {
    let mut faults = Vec::from_iter((method == Method::ClientSide).then(|| too_big(object)).flatten());
    let Some(schema) = built_in_schema(object, schemas).filter(|_| method != Method::Put) else { return faults };
    let mut visit = |path: &FieldPath, [items, _]: [&[Node]; 2], schema: &Schema, key: &str| {
        for (name, positions) in by_key(items, key) {
            // A list may be keyed by more fields than kubectl merges by, as ports are by their protocol.
            let identity = |position: usize| match &schema.list_type {
                ListType::Map(keys) => keys.iter().map(|key| key_of(&items[position], key, schema)).collect(),
                _ => Vec::new(),
            };
            let Some(&repeat) = positions[1..].iter().find(|&&later| identity(later) == identity(positions[0])) else {
                continue;
            };
            let is_refused = matches!(schema.list_type, ListType::Map(_));
            let outcome = match (method == Method::ServerSide, is_refused) {
                (true, true) => "so server-side apply refuses the object",
                (true, false) => continue,
                (false, true) => "which server-side apply refuses; and removing one copy makes kubectl drop both",
                (false, false) => "so removing one copy makes kubectl drop both",
            };
            let message = format!("`{name}` is listed twice in `{}`, {outcome}", path.last_key().unwrap_or_default());
            let first = object.locate(&path.child(positions[0]).child(key));
            let finding = warning(object, &path.child(repeat).child(key), message);
            faults.push(finding.with_related(first, "the first").with_help("keep one of them"));
        }
    };
    each_merged_list([object.root(); 2], schema, &mut FieldPath::default(), &mut visit);
    faults
}

/// Warnings about changes to list items that share a merge key. A client tells items apart by that key alone.
pub fn mismerged_lists(old: &Object, new: &Object, method: Method, schemas: &Schemas) -> Vec<Finding> {
    let mut faults = Vec::new();
    let merges_on_client = matches!(method, Method::ClientSide | Method::ClientPatch);
    let Some(schema) = built_in_schema(new, schemas).filter(|_| merges_on_client) else { return faults };
    let mut visit = |path: &FieldPath, [new_items, old_items]: [&[Node]; 2], _: &Schema, key: &str| {
        let in_old = by_key(old_items, key);
        for (name, now) in by_key(new_items, key) {
            let before = in_old.get(name).map_or(&[][..], Vec::as_slice);
            let is_same = now.iter().map(|&it| &new_items[it]).eq(before.iter().map(|&it| &old_items[it]));
            let outcome = match now.len().cmp(&before.len()) {
                _ if is_same || now.len().max(before.len()) < 2 => continue,
                std::cmp::Ordering::Less => "removing one removes them all",
                std::cmp::Ordering::Greater => "the added copy is lost",
                std::cmp::Ordering::Equal => "the change may land on the wrong one",
            };
            let message = format!("the client cannot tell apart the items whose `{key}` is `{name}`, so {outcome}");
            faults.push(
                warning(new, &path.child(now[0]), message).with_help("apply on the server, or replace the object"),
            );
        }
    };
    each_merged_list([new.root(), old.root()], schema, &mut FieldPath::default(), &mut visit);
    faults
}

fn warning(object: &Object, path: &FieldPath, message: String) -> Finding {
    object.finding(Code::InvalidField, path, message).with_severity(Severity::Warning)
}

fn built_in_schema<'a>(object: &Object, schemas: &'a Schemas) -> Option<&'a Schema> {
    schemas.kind(&object.group_kind()).filter(|kind| kind.conversion == Conversion::BuiltIn)?;
    schemas.schema(&object.gvk()).map(|schema| &**schema)
}

fn too_big(object: &Object) -> Option<Finding> {
    if most_json_bytes(object.root()) <= ANNOTATION_BYTES / 2 {
        return None;
    }
    let json = object.root().to_json().to_string();
    // Go escapes these, and serde does not.
    let copy = json.len() + json.matches(['<', '>', '&']).count() * (LONGEST_ESCAPE - 1);
    let own = object.root().dig(&["metadata", "annotations"]).map_or(&[][..], Node::entries);
    let own: usize = own.iter().map(|entry| entry.key.text.len() + entry.value.text().map_or(0, str::len)).sum();
    // Past the limit by its own annotations, no client can create it, which is an error of its own.
    if copy + own <= ANNOTATION_BYTES || own > ANNOTATION_BYTES {
        return None;
    }
    let message = format!(
        "this {} is too big for client-side apply: its copy in an annotation takes {} KiB, and the limit is {}",
        object.kind(),
        (copy + own).div_ceil(1024),
        ANNOTATION_BYTES >> 10
    );
    let help = "apply it on the server: `kubectl apply --server-side`, or Argo CD's `ServerSideApply=true`";
    Some(warning(object, &FieldPath::ROOT, message).with_help(help))
}

/// An upper bound, which spares most objects being printed.
fn most_json_bytes(node: &Node) -> usize {
    let entries = node.entries().iter().map(|it| (it.key.text.len() + 1) * LONGEST_ESCAPE + most_json_bytes(&it.value));
    let children: usize = entries.chain(node.items().iter().map(most_json_bytes)).sum();
    (node.text().map_or(0, str::len) + 1) * LONGEST_ESCAPE + children
}

fn key_of<'a>(item: &'a Node, key: &str, list: &'a Schema) -> Option<&'a str> {
    item.text_of(key).or_else(|| list.items.as_ref()?.field(key)?.default.as_ref()?.text())
}

fn by_key<'a>(items: &'a [Node], key: &str) -> IndexMap<&'a str, Vec<usize>> {
    let mut positions = IndexMap::<_, Vec<_>>::new();
    for (position, item) in items.iter().enumerate() {
        if let Some(name) = item.text_of(key) {
            positions.entry(name).or_default().push(position);
        }
    }
    positions
}

/// Visits each list that has a merge key and could repeat it, in the first tree, with its counterpart in the second.
fn each_merged_list(
    [node, other]: [&Node; 2],
    schema: &Schema,
    path: &mut FieldPath,
    visit: &mut impl FnMut(&FieldPath, [&[Node]; 2], &Schema, &str),
) {
    for entry in node.entries().iter().filter(|entry| entry.value.as_scalar().is_none()) {
        let key = entry.key.text.as_str();
        if let Some((field, other)) = schema.properties.get(key).and_then(|field| Some((field, other.get(key)?))) {
            path.push(entry.key.text.clone());
            each_merged_list([&entry.value, other], field, path, visit);
            path.pop();
        }
    }
    let Some((key, item_schema)) = schema.merge_key.as_deref().zip(schema.items.as_deref()) else { return };
    let (items, others) = (node.items(), other.items());
    if items.len().max(others.len()) > 1 {
        visit(path, [items, others], schema, key);
    }
    for (position, item) in items.iter().enumerate() {
        let is_counterpart = |other: &&Node| other.text_of(key) == item.text_of(key);
        if let Some(other) = others.get(position).filter(is_counterpart).or_else(|| others.iter().find(is_counterpart))
        {
            path.push(position);
            each_merged_list([item, other], item_schema, path, visit);
            path.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;

    fn pod(container: &str) -> Object {
        object(&format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, {container}}}]}}}}"
        ))
    }

    fn paths(findings: Vec<Finding>) -> Vec<String> {
        findings.into_iter().map(|finding| finding.path.unwrap_or_default()).collect()
    }

    #[test]
    fn one_port_under_two_protocols_is_no_repeat_until_a_client_must_change_it() {
        let schemas = Schemas::default();
        let (one, both) = (
            pod("ports: [{containerPort: 53}]"),
            pod("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
        );
        assert_eq!(client_faults(&both, Method::ClientSide, &schemas), []);
        assert_eq!(mismerged_lists(&both, &both, Method::ClientSide, &schemas), []);
        assert_eq!(mismerged_lists(&one, &both, Method::ServerSide, &schemas), []);
        assert_eq!(paths(mismerged_lists(&one, &both, Method::ClientSide, &schemas)), ["spec.containers[0].ports[0]"]);
        let twice = pod("ports: [{containerPort: 53}, {containerPort: 53, protocol: TCP}]");
        assert_eq!(
            paths(client_faults(&twice, Method::ServerSide, &schemas)),
            ["spec.containers[0].ports[1].containerPort"]
        );
    }

    #[test]
    fn only_the_client_that_keeps_a_copy_minds_the_size() {
        let faults = |text: String, method| {
            let map =
                object(&format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: '{text}'}}}}"));
            client_faults(&map, method, &Schemas::default()).len()
        };
        assert_eq!(faults("x".repeat(250_000), Method::ClientSide), 0);
        assert_eq!(faults("<".repeat(50_000), Method::ClientSide), 1);
        assert_eq!(faults("x".repeat(270_000), Method::ServerSide), 0);
    }
}
