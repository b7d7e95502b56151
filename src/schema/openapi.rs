//! The kinds in a cluster's own OpenAPI document, v2 or v3.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builtin::KINDS;
use super::lazy::LazyVersion;
use super::read::{Definition, Definitions};
use super::{Conversion, KindSchema, Provenance, Scope};
use crate::manifest::Gvk;
use crate::yaml::Node;

const GVK: &str = "x-kubernetes-group-version-kind";

/// Types that the server decodes into Go structs. All others in a document come from CRDs.
const NATIVE_PREFIXES: [&str; 3] = ["io.k8s.api.", "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator."];

/// Each version of each kind, with its kind's outline. Empty if `document` is no OpenAPI of Kubernetes.
pub(super) fn read_openapi(document: &Node) -> Vec<(KindSchema, LazyVersion)> {
    let types = document.get("definitions").or(document.dig(&["components", "schemas"])).map_or(&[][..], Node::entries);
    let named = types.iter().map(|entry| (entry.key.text.clone(), Definition::Tree(entry.value.clone())));
    let definitions = Arc::new(Definitions::new(named));
    let paths = document.get("paths");
    let collections = collections(paths.map_or(&[], Node::entries));
    let mut kinds = Vec::new();
    for entry in types {
        for gvk in entry.value.get(GVK).map_or(&[][..], Node::items).iter().filter_map(gvk) {
            let collection = collections.get(&gvk).copied();
            if collection.is_none() && !collections.is_empty() {
                continue;
            }
            let has_status = match collection {
                Some(url) => paths.and_then(|paths| paths.get(&format!("{url}/{{name}}/status"))).is_some(),
                None => entry.value.dig(&["properties", "status"]).is_some(),
            };
            let version = LazyVersion::defined(&gvk.version, &entry.key.text, &definitions, has_status);
            kinds.push((outline(&gvk, &entry.key.text, collection, &entry.value), version));
        }
    }
    kinds
}

fn outline(gvk: &Gvk, type_name: &str, collection: Option<&str>, definition: &Node) -> KindSchema {
    let provenance = Provenance::OpenApi(definition.span);
    if let Some(builtin) = KINDS.get(&gvk.group_kind()) {
        return KindSchema { provenance, ..builtin.outline.clone() };
    }
    let is_native = NATIVE_PREFIXES.iter().any(|prefix| type_name.starts_with(prefix));
    KindSchema {
        id: gvk.group_kind(),
        plural: collection.and_then(|url| url.rsplit('/').next()).unwrap_or_default().into(),
        singular: gvk.kind.to_lowercase().into(),
        short_names: Vec::new(),
        scope: if collection.is_none_or(|url| url.contains("{namespace}")) {
            Scope::Namespaced
        } else {
            Scope::Cluster
        },
        conversion: if is_native { Conversion::BuiltIn } else { Conversion::None },
        provenance,
        versions: Vec::new(),
    }
}

/// The URL at which each kind is created.
fn collections(paths: &[crate::yaml::Entry]) -> FxHashMap<Gvk, &str> {
    let collections = paths.iter().filter(|path| !path.key.text.contains("{name}"));
    collections.filter_map(|path| Some((gvk(path.value.dig(&["post", GVK])?)?, path.key.text.as_str()))).collect()
}

fn gvk(node: &Node) -> Option<Gvk> {
    let group = node.text_of("group").unwrap_or_default().into();
    Some(Gvk { group, version: node.text_of("version")?.into(), kind: node.text_of("kind")?.into() })
}
