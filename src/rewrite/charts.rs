//! `--charts`: the addresses of charts in a registry, moved by `--registry`.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::ImageRules;
use crate::manifest::{Cause, Object};
use crate::yaml::{FieldPath, Node, Step};

const SCHEME: &str = "oci://";

pub struct ChartMove<'a> {
    pub path: FieldPath,
    pub new: SmolStr,
    pub cause: &'a Arc<Cause>,
}

/// The fields of `object` that name a chart's registry which the rules move. `others` are deployed with it.
pub fn chart_moves<'a>(object: &Object, others: &[Arc<Object>], rules: &'a ImageRules) -> Vec<ChartMove<'a>> {
    address_fields(object, others).into_iter().filter_map(|path| moved(object.root(), path, rules)).collect()
}

/// The same for a kustomization, a `Chart.yaml` or a Skaffold configuration.
pub fn listed_chart_moves<'a>(root: &Node, rules: &'a ImageRules) -> Vec<ChartMove<'a>> {
    let mut moves = Vec::new();
    root.walk(&mut |path, node| {
        let is_address = match path.steps() {
            [list, Step::Index(_), key] => matches!(
                (list.as_key(), key.as_key()),
                (Some("helmCharts"), Some("repo")) | (Some("dependencies"), Some("repository"))
            ),
            [.., tool, list, Step::Index(_), key] => matches!(
                (tool.as_key(), list.as_key(), key.as_key()),
                (Some("helm"), Some("releases"), Some("remoteChart" | "repo"))
            ),
            _ => false,
        };
        if is_address && node.as_str().is_some_and(|url| url.starts_with(SCHEME)) {
            moves.extend(moved(root, path.clone(), rules));
        }
    });
    moves
}

fn moved<'a>(root: &Node, path: FieldPath, rules: &'a ImageRules) -> Option<ChartMove<'a>> {
    let url = root.at(&path)?.text()?;
    let (scheme, address) = url.strip_prefix(SCHEME).map_or(("", url), |address| (SCHEME, address));
    if address.contains("://") {
        return None;
    }
    // The address may be a bare host, which with the chart's name behind it reads as an image does.
    let entry = root.at(&path.parent()?)?;
    let name = entry.text_of("chart").or(entry.text_of("remoteChart")).or(entry.text_of("name"));
    let name = name.filter(|_| path.last_key() != Some("remoteChart")).unwrap_or("chart");
    let (image, cause) = rules.moved(&format!("{}/{name}", address.trim_end_matches('/')))?;
    let address = image.strip_suffix(name)?.strip_suffix('/')?;
    let ending = if address.ends_with('/') { "/" } else { "" };
    Some(ChartMove { new: format_smolstr!("{scheme}{address}{ending}"), path, cause })
}

fn address_fields(object: &Object, others: &[Arc<Object>]) -> Vec<FieldPath> {
    let spec = match (object.group(), object.kind()) {
        ("source.toolkit.fluxcd.io", "OCIRepository") if holds_manifests(object, others) => return Vec::new(),
        ("source.toolkit.fluxcd.io", "OCIRepository" | "HelmRepository") => {
            return vec![FieldPath::of_keys(&["spec", "url"])];
        }
        ("argoproj.io", "Application") => FieldPath::of_keys(&["spec"]),
        ("argoproj.io", "ApplicationSet") => FieldPath::of_keys(&["spec", "template", "spec"]),
        _ => return Vec::new(),
    };
    let listed = object.root().at(&spec.child("sources")).map_or(0, |sources| sources.items().len());
    let sources = (0..listed).map(|index| spec.child("sources").child(index)).chain([spec.child("source")]);
    let is_chart = |source: &FieldPath| object.root().at(source).and_then(|source| source.get("chart")).is_some();
    sources.filter(is_chart).map(|source| source.child("repoURL")).collect()
}

/// Whether the artifact is the source of a Flux Kustomization, and so no chart.
fn holds_manifests(artifact: &Object, others: &[Arc<Object>]) -> bool {
    let names_it = |source: &Node| {
        source.text_of("kind") == Some(artifact.kind()) && source.text_of("name") == Some(artifact.name())
    };
    let mut kustomizations = others.iter().filter(|other| other.is("kustomize.toolkit.fluxcd.io", "Kustomization"));
    kustomizations.any(|other| other.root().dig(&["spec", "sourceRef"]).is_some_and(names_it))
}
