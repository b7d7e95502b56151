//! Sites that a kustomize transformer configuration declares.

use super::evidence::Evidence;
use super::meaning::{ReferenceRule, ReferentKind};
use super::{
    FieldSpec, GvkPattern, MetadataSite, Role, SelectorForm, SelectorRole, SelectorSite, Sites, TransformerConfig,
};
use crate::manifest::{Gvk, Object};
use crate::yaml::{FieldPath, Node};

const CONFIGURED: Evidence = Evidence::certain("a transformer configuration");

pub(super) fn add_configured(config: &TransformerConfig, object: &Object, sites: &mut Sites) {
    let (root, gvk) = (object.root(), object.gvk());
    for (path, _) in reached(&config.images, &gvk, root) {
        sites.declare(root, &path, |field| Some(field.site(Role::Image, CONFIGURED)));
    }
    for entry in &config.name_reference {
        for (path, _) in reached(&entry.referrers, &gvk, root) {
            let rule = ReferenceRule::to(target(&entry.target));
            for path in names_at(root, path) {
                sites.declare(root, &path, |field| field.reference(&rule, CONFIGURED));
            }
        }
    }
    for specs in [&config.common_labels, &config.labels, &config.template_labels] {
        for (path, create) in reached(specs, &gvk, root) {
            add_labels(path, create, sites);
        }
    }
    for (path, create) in reached(&config.common_annotations, &gvk, root) {
        add_metadata(&mut sites.annotations, MetadataSite { path, create });
    }
    for (path, _) in reached(&config.replicas, &gvk, root) {
        add_once(&mut sites.replicas, path);
    }
    for (path, _) in reached(&config.var_reference, &gvk, root) {
        if let Some(node) = root.at(&path) {
            add_variables(node, &path, sites);
        }
    }
}

/// Each field that the specs lead to, and whether it is to be made when missing.
fn reached<'a>(specs: &'a [FieldSpec], gvk: &'a Gvk, root: &'a Node) -> impl Iterator<Item = (FieldPath, bool)> {
    let fields = |spec: &'a FieldSpec| spec.reach(root, spec.create).fields.into_iter().map(|path| (path, spec.create));
    specs.iter().filter(|spec| spec.gvk.matches(gvk)).flat_map(fields)
}

fn target(pattern: &GvkPattern) -> ReferentKind {
    if pattern.kind.is_empty() {
        return ReferentKind::Stated;
    }
    ReferentKind::Kind {
        kind: pattern.kind.clone(),
        group: Some(pattern.group.clone()).filter(|group| !group.is_empty()),
    }
}

/// A spec may stop at the map, or the list of maps, that holds `name`.
fn names_at(root: &Node, path: FieldPath) -> Vec<FieldPath> {
    let Some(node) = root.at(&path) else { return Vec::new() };
    let in_items = (0..node.items().len()).map(|index| path.child(index).child("name"));
    in_items.chain([path.child("name"), path.clone()]).collect()
}

/// A configuration lists selectors and templates side by side; only the path tells them apart.
fn add_labels(path: FieldPath, create: bool, sites: &mut Sites) {
    let selector = match (path.last_key().unwrap_or_default(), path.parent()) {
        ("matchLabels", Some(parent)) => Some((parent, SelectorForm::LabelSelector)),
        (key, _) if key.to_ascii_lowercase().ends_with("selector") => Some((path.clone(), SelectorForm::Labels)),
        _ => None,
    };
    let Some((path, form)) = selector else { return add_metadata(&mut sites.labels, MetadataSite { path, create }) };
    if sites.selectors.iter().all(|known| known.path != path) {
        let role = if create && !sites.pods.is_empty() { SelectorRole::OwnPods } else { SelectorRole::Pods };
        sites.selectors.push(SelectorSite { path, form, role });
    }
}

fn add_metadata(known: &mut Vec<MetadataSite>, site: MetadataSite) {
    let is_the_objects_own = FieldPath::of_keys(&["metadata"]).covers(&site.path);
    if !is_the_objects_own && known.iter().all(|known| known.path != site.path) {
        known.push(site);
    }
}

fn add_variables(node: &Node, path: &FieldPath, sites: &mut Sites) {
    let strings = node.children().map(|(step, child)| (path.child(step), child)).chain([(path.clone(), node)]);
    for (path, _) in strings.filter(|(_, node)| node.as_str().is_some_and(|text| text.contains("$("))) {
        add_once(&mut sites.variables, path);
    }
}

fn add_once(paths: &mut Vec<FieldPath>, path: FieldPath) {
    if !paths.contains(&path) {
        paths.push(path);
    }
}
