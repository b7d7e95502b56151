//! A config with its active profiles applied.

use smol_str::SmolStr;

use crate::source::Finding;
use crate::tools::kustomize::JsonPatch;
use crate::yaml::{FieldPath, Node, Step};

/// The keys of a profile that are not part of the pipeline which it overlays.
const OWN_KEYS: [&str; 4] = ["name", "activation", "requiresAllActivations", "patches"];

fn profiles(config: &Node) -> &[Node] {
    config.get("profiles").map_or(&[], Node::items)
}

pub(super) fn names(config: &Node) -> impl Iterator<Item = SmolStr> {
    profiles(config).iter().filter_map(|profile| profile.text_of("name").map(SmolStr::from))
}

/// The sections that a profile merges into key by key. Any other, such as `deploy.kubectl`, it replaces whole.
const MERGED_SECTIONS: [&str; 4] = ["build", "deploy", "manifests", "resourceSelector"];

/// In the order of `active`, each with its fields first and then its patches.
pub(super) fn apply(config: &Node, active: &[SmolStr]) -> Result<Node, Box<Finding>> {
    let mut result = config.clone();
    let distinct = active.iter().enumerate().filter(|&(position, name)| !active[..position].contains(name));
    for profile in
        distinct.filter_map(|(_, name)| profiles(config).iter().find(|profile| profile.text_of("name") == Some(name)))
    {
        let mut pipeline = profile.clone();
        OWN_KEYS.iter().for_each(|key| drop(pipeline.remove(&FieldPath::of_keys(&[key]))));
        overlay(&mut result, &pipeline);
        let Some(patches) = profile.get("patches").map(with_default_op) else { continue };
        JsonPatch::read(&patches)?;
        for patch in patches.items() {
            JsonPatch::read(&with_plain_paths(patch, &result))?.apply(&mut result)?;
        }
    }
    Ok(result)
}

/// The operation once for each place that its path leads to. A step `key=value` picks the maps below that have this pair.
fn with_plain_paths(patch: &Node, config: &Node) -> Node {
    let Some(path) = patch.get("path").filter(|path| path.as_str().is_some_and(|path| path.contains('='))) else {
        return Node::list([patch.clone()]);
    };
    let mut places = vec![(String::new(), Some(config))];
    for step in path.as_str().unwrap_or_default().split('/').skip(1) {
        let plain = step.replace("~1", "/").replace("~0", "~");
        let mut next = Vec::new();
        for (pointer, node) in places {
            let Some((key, value)) = plain.split_once('=') else {
                let item = || node?.items().get(plain.parse::<usize>().ok()?);
                next.push((format!("{pointer}/{step}"), node.and_then(|node| node.get(&plain)).or_else(item)));
                continue;
            };
            let Some(node) = node else { continue };
            node.walk(&mut |below, map| {
                // The profiles are still in the config, but no patch is for them.
                let is_profile = pointer.is_empty() && below.steps().first().and_then(Step::as_key) == Some("profiles");
                if !is_profile && map.text_of(key) == Some(value) {
                    next.push((format!("{pointer}{}", below.pointer()), Some(map)));
                }
            });
        }
        places = next;
    }
    let at = |(pointer, _): (String, _)| {
        let mut patch = patch.clone();
        patch.as_map_mut().map(|map| map.insert("path", Node::string(pointer).with_span(path.span)));
        patch
    };
    // Backwards, so that a removal does not move the places that are still to come. With none, the patch fails as written.
    if places.is_empty() { Node::list([patch.clone()]) } else { Node::list(places.into_iter().rev().map(at)) }
}

fn with_default_op(patches: &Node) -> Node {
    let mut patches = patches.clone();
    for patch in patches.as_list_mut().into_iter().flatten().filter_map(Node::as_map_mut) {
        if patch.get("op").is_none() {
            patch.insert("op", Node::string("replace"));
        }
    }
    patches
}

/// Null and an empty list replace nothing.
fn overlay(base: &mut Node, over: &Node) {
    let Some(map) = base.as_map_mut() else { return *base = over.clone() };
    let is_set = |value: &Node| !value.is_null() && value.as_list().is_none_or(|items| !items.is_empty());
    for entry in over.entries().iter().filter(|entry| is_set(&entry.value)) {
        match map.get_mut(&entry.key.text) {
            Some(known) if MERGED_SECTIONS.contains(&entry.key.text.as_str()) => overlay(known, &entry.value),
            Some(known) => *known = entry.value.clone(),
            None => map.entries.push(entry.clone()),
        }
    }
}
