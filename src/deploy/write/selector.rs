//! The `resourceSelector` that makes Skaffold reach what it missed.

use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::{Refusal, list_in, read, spliced};
use crate::deploy::{Build, BuildRequest, Miss, MissFix, TargetKind};
use crate::manifest::GroupKind;
use crate::source::FileUpdate;
use crate::tools::skaffold::{Filter, ResourceSelector, is_config, spell};
use crate::yaml::{Dialect, FieldPath, Node};

/// The whole `resourceSelector`, with the entries that the config already has. None if no miss has such a fix.
pub fn resource_selector(build: &Build, misses: &[Arc<Miss>]) -> Option<Node> {
    let selector = &build.reach.skaffold;
    let widened = widened_filters(selector, misses);
    if widened.is_empty() {
        return None;
    }
    let mut allowed = selector.allowed.clone();
    allowed.extend(widened);
    let lists =
        [("allow", &allowed), ("deny", &selector.denied)].into_iter().filter(|(_, filters)| !filters.is_empty());
    let lists = lists.map(|(key, filters)| (key, Node::list(filters.iter().map(|(kind, filter)| entry(kind, filter)))));
    Some(Node::map([("resourceSelector", Node::map(lists))]))
}

/// An entry replaces what Skaffold knew of the kind, so each repeats that.
fn widened_filters(selector: &ResourceSelector, misses: &[Arc<Miss>]) -> IndexMap<GroupKind, Filter> {
    let mut filters = IndexMap::new();
    for miss in misses.iter().filter(|miss| miss.fix == Some(MissFix::SkaffoldImage)) {
        let filter = filters.entry(miss.kind.clone()).or_insert_with(|| restated(selector.filter(&miss.kind)));
        if !filter.reaches_image(&miss.path) {
            filter.image.push(spell(&miss.path).into());
        }
    }
    filters
}

/// A user's entry cannot hold denied paths, so it lists the label paths that are safe instead.
fn restated(known: Option<&Filter>) -> Filter {
    match known {
        Some(known) if known.denied_labels.is_empty() => known.clone(),
        Some(known) => {
            let usual = [".metadata.labels", ".spec.template.metadata.labels"].map(SmolStr::from);
            let labels = usual.into_iter().filter(|path| !known.denied_labels.contains(path)).collect();
            Filter { image: known.image.clone(), labels, denied_labels: Vec::new() }
        }
        None => Filter { labels: vec![".metadata.labels".into()], ..Filter::default() },
    }
}

fn entry(kind: &GroupKind, filter: &Filter) -> Node {
    let paths =
        [("image", &filter.image), ("labels", &filter.labels)].into_iter().filter(|(_, paths)| !paths.is_empty());
    let paths = paths.map(|(key, paths)| (key, Node::list(paths.iter().cloned().map(Node::string))));
    Node::map([("groupKind", Node::string(kind.to_string()))].into_iter().chain(paths))
}

pub(super) fn update(
    request: &BuildRequest<'_>,
    build: &Build,
    misses: &[Arc<Miss>],
) -> Result<Option<FileUpdate>, Refusal> {
    let widened = widened_filters(&build.reach.skaffold, misses);
    if widened.is_empty() {
        return Ok(None);
    }
    if request.target.kind != TargetKind::Skaffold {
        return Err(
            "there is no skaffold.yaml to add the resourceSelector to; `kubeloupe export skaffold` prints it".into()
        );
    }
    let file = read(&request.target.path, Dialect::Kustomize, request.documents)?;
    // Selectors of all configs count, and for one kind the last entry wins.
    let config = file
        .documents
        .iter()
        .map(|document| &document.root)
        .rfind(|root| is_config(root))
        .ok_or("the file has no config")?;
    if let Some(version) = config.text_of("apiVersion").filter(|version| predates_selectors(version)) {
        return Err(format!("{version} has no resourceSelector; run `skaffold fix --overwrite` first"));
    }
    let mut changed = config.clone();
    let allow =
        changed.make(&FieldPath::of_keys(&["resourceSelector"])).and_then(|selector| list_in(selector, "allow"));
    let allow = allow.ok_or("`resourceSelector.allow` is not a list")?;
    for (kind, filter) in &widened {
        match allow.iter_mut().rfind(|known| known.text_of("groupKind").map(GroupKind::parse).as_ref() == Some(kind)) {
            Some(known) => {
                let paths = Node::list(filter.image.iter().cloned().map(Node::string));
                known.as_map_mut().map(|known| known.insert("image", paths));
            }
            None => allow.push(entry(kind, filter)),
        }
    }
    spliced(&file, [(config, &changed)]).map(Some)
}

fn predates_selectors(api_version: &str) -> bool {
    let version = api_version.trim_start_matches("skaffold/");
    let beta = version.strip_prefix("v2beta").and_then(|number| number.parse::<u32>().ok());
    version.starts_with("v1") || version.starts_with("v2alpha") || beta.is_some_and(|number| number < 28)
}
