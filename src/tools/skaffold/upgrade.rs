//! An old config in today's layout. Skaffold upgrades before it applies profiles, which changes what they replace.

use crate::yaml::{FieldPath, Node};

/// Where the manifests were named up to `v2beta29`, and where they are since.
const MOVES: [(&[&str], &[&str]); 2] = [
    (&["deploy", "kubectl", "manifests"], &["manifests", "rawYaml"]),
    (&["deploy", "kustomize"], &["manifests", "kustomize"]),
];

pub(super) fn upgraded(config: &Node) -> Node {
    let mut config = config.clone();
    let version = config.text_of("apiVersion").unwrap_or_default();
    if !version.starts_with("skaffold/v1") && !version.starts_with("skaffold/v2") {
        return config;
    }
    upgrade_pipeline(&mut config);
    for profile in config.get_mut("profiles").and_then(Node::as_list_mut).into_iter().flatten() {
        upgrade_pipeline(profile);
        for patch in profile.get_mut("patches").and_then(Node::as_list_mut).into_iter().flatten() {
            for key in ["path", "from"] {
                if let Some(pointer) = patch.get_mut(key) {
                    upgrade_pointer(pointer);
                }
            }
        }
    }
    config
}

fn upgrade_pipeline(pipeline: &mut Node) {
    // In `v1alpha1` each item is a map with a list of paths.
    if let Some(items) = pipeline.at_mut(&FieldPath::of_keys(MOVES[0].0)).and_then(Node::as_list_mut) {
        let paths = |item: &Node| item.get("paths").map_or_else(|| vec![item.clone()], |paths| paths.items().to_vec());
        *items = items.iter().flat_map(paths).collect();
    }
    if let Some(namespace) = pipeline.dig(&["deploy", "kustomize", "defaultNamespace"]).cloned() {
        put(pipeline, &["deploy", "kubectl", "defaultNamespace"], namespace);
    }
    for (old, new) in MOVES {
        if let Some(value) = pipeline.remove(&FieldPath::of_keys(old)) {
            put(pipeline, new, value);
        }
    }
}

fn put(pipeline: &mut Node, keys: &[&str], value: Node) {
    if let Some(slot) = pipeline.make(&FieldPath::of_keys(keys)) {
        *slot = value;
    }
}

fn upgrade_pointer(pointer: &mut Node) {
    let moved = MOVES.iter().find_map(|(old, new)| {
        let rest = pointer.as_str()?.strip_prefix('/')?.strip_prefix(&old.join("/"))?;
        Some(format!("/{}{rest}", new.join("/")))
    });
    if let Some(moved) = moved {
        *pointer = Node::string(moved).with_span(pointer.span);
    }
}
