//! Which objects the documents of a file hold, as kustomize sees it.

use std::collections::VecDeque;

use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{FieldPath, Node, ParsedFile};

/// The objects of a file of resources, in which a repeated key is an error.
pub fn object_roots(file: &ParsedFile) -> Result<Vec<Node>> {
    match file.findings.first() {
        Some(fault) => Err(Box::new(fault.clone())),
        None => patch_roots(super::roots(file)?),
    }
}

/// Passes over empty documents and opens lists, whose items go behind all that is waiting.
pub fn patch_roots(documents: Vec<Node>) -> Result<Vec<Node>> {
    let mut waiting = VecDeque::from(documents);
    let mut roots = Vec::with_capacity(waiting.len());
    while let Some(root) = waiting.pop_front() {
        if root.is_null() || (root.as_scalar().is_none() && root.children().next().is_none()) {
            continue;
        }
        check_identity(&root)?;
        match root.get("items").filter(|_| is_list(&root)) {
            None => roots.push(root),
            Some(items) if items.is_null() || items.as_list().is_some() => {
                waiting.extend(items.items().iter().cloned())
            }
            Some(items) => return Err(refusal(items.span, "the `items` of a list kind must be a list")),
        }
    }
    Ok(roots)
}

fn is_list(root: &Node) -> bool {
    root.text_of("kind").is_some_and(|kind| kind.ends_with("List"))
}

pub fn check_identity(root: &Node) -> Result<()> {
    let lacks = |keys: &[&str]| root.dig(keys).and_then(Node::text).is_none_or(str::is_empty);
    let missing = match root.as_map() {
        None => return Err(refusal(root.span, format!("expected a Kubernetes object, found {}", root.type_name()))),
        Some(_) if lacks(&["kind"]) => FieldPath::of_keys(&["kind"]),
        Some(_) if lacks(&["metadata", "name"]) && !is_list(root) => FieldPath::of_keys(&["metadata", "name"]),
        Some(_) => return Ok(()),
    };
    Err(refusal(root.locate(&missing), format!("this object has no `{missing}`, which kustomize needs")))
}
