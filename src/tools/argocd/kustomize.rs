//! A source's `kustomize` options, written into the kustomization as `kustomize edit` writes them.

use std::collections::BTreeMap;
use std::path::Path;

use smol_str::SmolStr;

use super::merge::{Merge, merge};
use super::{Result, Variables, flag, given, items, refusal, text};
use crate::manifest::ImageRef;
use crate::source::{Code, Finding, normalize_path};
use crate::yaml::{Documents, FieldPath, Node};

/// `kustomization` is that of `folder`.
pub fn edit_kustomization(
    kustomization: &mut Node,
    folder: &Path,
    options: &Node,
    variables: &Variables<'_>,
    documents: &dyn Documents,
) -> Result<()> {
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        if let Some(value) = given(options, key) {
            set(kustomization, key, as_string(value));
        }
    }
    set_images(kustomization, items(options, "images"), variables)?;
    set_replicas(kustomization, items(options, "replicas"))?;
    add_labels(kustomization, options, variables)?;
    if let Some(annotations) = options.get("commonAnnotations").filter(|map| !map.entries().is_empty()) {
        let variables = flag(options, "commonAnnotationsEnvsubst").then_some(variables);
        let slot = kustomization.make(&FieldPath::of_keys(&["commonAnnotations"]));
        add_pairs(slot, annotations, variables, options, "forceCommonAnnotations")?;
    }
    append(kustomization, "patches", items(options, "patches").to_vec());
    let listed: rustc_hash::FxHashSet<_> = items(kustomization, "components").iter().filter_map(Node::text).collect();
    let is_added = |component: &&Node| {
        let path = component.text().unwrap_or_default();
        let is_missing = || documents.kind(&normalize_path(&folder.join(path))).is_none();
        !(listed.contains(path) || flag(options, "ignoreMissingComponents") && is_missing())
    };
    let components = items(options, "components").iter().filter(is_added).cloned().collect();
    append(kustomization, "components", components);
    for key in ["kubeVersion", "apiVersions"] {
        let Some(value) = options.get(key) else { continue };
        for chart in kustomization.get_mut("helmCharts").and_then(Node::as_list_mut).into_iter().flatten() {
            set(chart, key, value.clone());
        }
    }
    Ok(())
}

fn as_string(value: &Node) -> Node {
    Node::string(value.text().unwrap_or_default()).with_span(value.span)
}

fn set(map: &mut Node, key: &str, value: Node) {
    if let Some(map) = map.as_map_mut() {
        map.insert(key, value);
    }
}

fn append(kustomization: &mut Node, key: &str, added: Vec<Node>) {
    let Some(first) = added.first() else { return };
    let span = kustomization.get(key).map_or(first.span, |list| list.span);
    let all: Vec<_> = items(kustomization, key).iter().cloned().chain(added).collect();
    set(kustomization, key, Node::list(all).with_span(span));
}

/// The first entry of each name, sorted by name.
fn by_name<'a>(entries: impl IntoIterator<Item = &'a Node>) -> BTreeMap<SmolStr, Node> {
    let mut named = BTreeMap::new();
    for entry in entries {
        named.entry(text(entry, "name").into()).or_insert_with(|| entry.clone());
    }
    named
}

fn set_images(kustomization: &mut Node, overrides: &[Node], variables: &Variables<'_>) -> Result<()> {
    let Some(first) = overrides.first() else { return Ok(()) };
    let written = by_name(items(kustomization, "images").iter().chain(items(kustomization, "imageTags")));
    let mut entries = written.clone();
    for argument in overrides {
        let expanded = variables.expand(argument.text().unwrap_or_default());
        let (name, new) = match expanded.split_once('=') {
            Some((name, new)) => (name, ImageRef::split(new)),
            None => {
                let image = ImageRef::split(&expanded);
                if image.tag.is_none() && image.digest.is_none() {
                    let message = format!("`{expanded}` sets nothing, so `kustomize edit set image` refuses it");
                    let help = "write NAME:TAG, NAME@DIGEST or NAME=NEW_NAME";
                    return Err(Finding::new(Code::BuildFailed, argument.span, message).with_help(help).into());
                }
                (image.name, ImageRef { name: "", ..image })
            }
        };
        let mut fields = Vec::new();
        for (key, value) in
            [("name", Some(name)), ("newName", Some(new.name)), ("newTag", new.tag), ("digest", new.digest)]
        {
            let value = match value {
                Some("*") if key != "name" => written.get(name).and_then(|old| old.get(key)).cloned(),
                Some("") | None => None,
                Some(value) => Some(Node::string(value).with_span(argument.span)),
            };
            fields.extend(value.map(|value| (key, value)));
        }
        entries.insert(name.into(), Node::map(fields).with_span(argument.span));
    }
    kustomization.remove(&FieldPath::of_keys(&["imageTags"]));
    set(kustomization, "images", Node::list(entries.into_values()).with_span(first.span));
    Ok(())
}

fn set_replicas(kustomization: &mut Node, overrides: &[Node]) -> Result<()> {
    let Some(first) = overrides.first() else { return Ok(()) };
    let mut entries = by_name(items(kustomization, "replicas"));
    for entry in overrides {
        let written = entry.get("count").unwrap_or(entry);
        let count = written.as_i64().or_else(|| written.text()?.parse().ok());
        let count = count.ok_or_else(|| refusal(written.span, "Argo CD needs a whole number as `count`"))?;
        let mut entry = entry.clone();
        set(&mut entry, "count", Node::int(count).with_span(written.span));
        entries.insert(text(&entry, "name").into(), entry);
    }
    set(kustomization, "replicas", Node::list(entries.into_values()).with_span(first.span));
    Ok(())
}

fn add_labels(kustomization: &mut Node, options: &Node, variables: &Variables<'_>) -> Result<()> {
    let Some(labels) = options.get("commonLabels").filter(|map| !map.entries().is_empty()) else { return Ok(()) };
    let includes_templates = flag(options, "labelIncludeTemplates");
    let path = if flag(options, "labelWithoutSelector") {
        let fits =
            |entry: &Node| !flag(entry, "includeSelectors") && flag(entry, "includeTemplates") == includes_templates;
        let entries = items(kustomization, "labels");
        let position = entries.iter().position(fits).unwrap_or(entries.len());
        if position == entries.len() {
            let entry = Node::map([("includeTemplates", Node::bool(includes_templates))]).with_span(labels.span);
            append(kustomization, "labels", vec![entry]);
        }
        FieldPath::of_keys(&["labels"]).child(position).child("pairs")
    } else if includes_templates {
        let span = options.locate_key(&FieldPath::of_keys(&["labelIncludeTemplates"]));
        return Err(refusal(span, "`labelIncludeTemplates` works only with `labelWithoutSelector: true`"));
    } else {
        FieldPath::of_keys(&["commonLabels"])
    };
    add_pairs(kustomization.make(&path), labels, Some(variables), options, "forceCommonLabels")
}

/// A key that `slot` already has is refused, unless the option `force` is set.
fn add_pairs(
    slot: Option<&mut Node>,
    pairs: &Node,
    variables: Option<&Variables<'_>>,
    options: &Node,
    force: &str,
) -> Result<()> {
    let Some(slot) = slot else { return Ok(()) };
    let known: BTreeMap<_, _> = slot.entries().iter().map(|entry| (&entry.key.text, entry.key.span)).collect();
    let mut pairs = pairs.clone();
    for entry in pairs.as_map_mut().into_iter().flat_map(|map| &mut map.entries) {
        if let Some(&earlier) = known.get(&entry.key.text).filter(|_| !flag(options, force)) {
            let message = format!("the kustomization already sets `{}`, so Argo CD cannot add it", entry.key.text);
            let finding = Finding::new(Code::BuildFailed, entry.key.span, message)
                .with_related(earlier, "it is set here")
                .with_help(format!("set `{force}: true` to replace it"));
            return Err(finding.into());
        }
        entry.value =
            variables.map_or_else(|| as_string(&entry.value), |variables| variables.expand_node(&entry.value));
    }
    merge(slot, &pairs, Merge::Replace);
    Ok(())
}
