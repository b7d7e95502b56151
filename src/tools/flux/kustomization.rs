//! The kustomization that Flux builds: the folder's own or a generated one, with the spec written into it.

use std::path::Path;

use super::spec::Kustomization;
use crate::source::{Code, EntryKind, Finding, Span, limits, normalize_path, relative_path};
use crate::tools::kustomize;
use crate::yaml::{Documents, Node};

/// The fields of the spec that replace one of the kustomization.
const REPLACING: [(&str, &str); 3] =
    [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")];

/// `remarks` gains warnings about what the spec undoes.
pub fn edited(
    flux: &Kustomization,
    folder: &Path,
    documents: &dyn Documents,
    remarks: &mut Vec<Finding>,
) -> Result<Node, Box<Finding>> {
    let mut root = match kustomize::read_kustomization(folder, documents)? {
        Some(own) => own,
        None => generated(folder, flux.path_span(), documents)?,
    };
    for (from, to) in REPLACING {
        if let Some(value) = flux.spec.get(from).filter(|value| value.text().is_some_and(|text| !text.is_empty())) {
            set(&mut root, to, value.clone());
        }
    }
    let is_wanted = |component: &&Node| {
        let path = normalize_path(&folder.join(component.text().unwrap_or_default()));
        !flux.flag("ignoreMissingComponents") || documents.kind(&path).is_some()
    };
    let components = flux.list("components").iter().filter(is_wanted).cloned();
    let patches = flux.list("patches").iter().map(|patch| only(patch, &["patch", "target"]));
    let mut images = items(&root, "images");
    for image in flux.list("images").iter().map(|image| only(image, &["name", "newName", "newTag", "digest"])) {
        match images.iter_mut().find(|own| own.text_of("name") == image.text_of("name")) {
            Some(own) => remarks.extend(dropped_part(&std::mem::replace(own, image.clone()), &image)),
            None => images.push(image),
        }
    }
    let lists = [
        ("resources", items(&root, "resources")),
        ("components", items(&root, "components").into_iter().chain(components).collect()),
        ("patches", items(&root, "patches").into_iter().chain(patches).collect()),
        ("images", images),
    ];
    for (key, list) in lists {
        // A value that is no list stays, for kustomize to refuse. With `resources`, an empty kustomization builds.
        let is_list = field(&root, key).is_none_or(|own| own.is_null() || own.as_list().is_some());
        if is_list && (key == "resources" || !list.is_empty()) {
            set(&mut root, key, Node::list(list));
        }
    }
    Ok(root)
}

fn field<'a>(root: &'a Node, key: &str) -> Option<&'a Node> {
    root.entries().iter().find(|entry| entry.key.text.eq_ignore_ascii_case(key)).map(|entry| &entry.value)
}

fn items(root: &Node, key: &str) -> Vec<Node> {
    field(root, key).map_or_else(Vec::new, |list| list.items().to_vec())
}

fn set(root: &mut Node, key: &str, value: Node) {
    if let Some(map) = root.as_map_mut() {
        map.entries.retain(|entry| entry.key.text == key || !entry.key.text.eq_ignore_ascii_case(key));
        map.insert(key, value);
    }
}

fn only(node: &Node, keys: &[&str]) -> Node {
    let mut node = node.clone();
    if let Some(map) = node.as_map_mut() {
        map.entries.retain(|entry| keys.contains(&entry.key.text.as_str()));
    }
    node
}

fn dropped_part(own: &Node, replacement: &Node) -> Option<Finding> {
    let parts: [&[&str]; 2] = [&["newName"], &["newTag", "digest"]];
    let unset = parts.into_iter().filter(|keys| keys.iter().all(|key| replacement.get(key).is_none()));
    let (key, lost) = unset.flatten().find_map(|key| Some((key, own.get(key)?)))?;
    let message = format!("this entry replaces the kustomization's own for the same image, whose `{key}` is lost");
    let finding = Finding::new(Code::RuleOverreach, replacement.get("name")?.span, message);
    let help = format!("repeat `{key}` here; kustomize-controller merges the two only from 1.9.4");
    Some(finding.with_related(lost.span, "lost").with_help(help))
}

/// Lists every YAML file, depth first by name. A folder with a kustomization is one entry.
fn generated(folder: &Path, span: Span, documents: &dyn Documents) -> Result<Node, Box<Finding>> {
    let mut resources = Vec::new();
    let mut waiting: Vec<_> = documents.entries(folder).into_iter().rev().collect();
    while let Some(path) = waiting.pop() {
        let is_folder = documents.kind(&path) == Some(EntryKind::Folder);
        if is_folder && kustomize::file_in(&path, documents).is_none() {
            waiting.extend(documents.entries(&path).into_iter().rev());
        } else if is_folder || [".yaml", ".yml"].iter().any(|ending| path.to_string_lossy().ends_with(ending)) {
            resources.push(Node::string(relative_path(&path, folder)).with_span(span));
        }
        if resources.len() > limits::FILES {
            let message = format!("this folder is past the limit of {} files", limits::FILES);
            return Err(Box::new(Finding::new(Code::LimitExceeded, span, message)));
        }
    }
    Ok(Node::map([("resources", Node::list(resources).with_span(span))]).with_span(span))
}
