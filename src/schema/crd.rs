//! The kind that a CustomResourceDefinition declares, at v1 or v1beta1.

use super::lazy::{LazyKind, LazyVersion, Source};
use super::{Conversion, KindSchema, Provenance, Scope, VersionSchema};
use crate::manifest::{GroupKind, Gvk, Object};
use crate::yaml::Node;

pub(super) fn read_crd(crd: &Object) -> Option<LazyKind> {
    let spec = crd.root().get("spec").filter(|_| crd.is("apiextensions.k8s.io", "CustomResourceDefinition"))?;
    let names = spec.get("names")?;
    let kind_name = names.text_of("kind")?;
    let strategy = spec.dig(&["conversion", "strategy"]).and_then(Node::text);
    let mut kind = LazyKind::new(KindSchema {
        id: GroupKind::new(spec.text_of("group")?, kind_name),
        plural: names.text_of("plural").unwrap_or_default().into(),
        singular: names.text_of("singular").map_or_else(|| kind_name.to_lowercase().into(), Into::into),
        short_names: super::read::texts(names.get("shortNames")),
        scope: Scope::named(spec.text_of("scope").unwrap_or_default()),
        conversion: if strategy == Some("Webhook") { Conversion::Webhook } else { Conversion::None },
        provenance: Provenance::Crd(crd.span()),
        versions: Vec::new(),
    });
    // v1beta1 keeps unknown fields unless told not to.
    let prunes = !crd.api_version().ends_with("v1beta1") || flag(spec, "preserveUnknownFields") == Some(false);
    let only_version = spec.get("version").map(|name| Node::map([("name", name.clone())]));
    let versions = spec.get("versions").and_then(Node::as_list).unwrap_or(only_version.as_slice());
    for version in versions.iter().filter_map(|version| read_version(version, spec, prunes)) {
        kind.add_version(version);
    }
    (!kind.versions.is_empty()).then_some(kind)
}

/// As much of a kind as the schema of one of its versions tells.
pub(super) fn from_json_schema(gvk: &Gvk, schema: &Node) -> KindSchema {
    let version = VersionSchema {
        name: gvk.version.clone(),
        served: true,
        storage: true,
        deprecated: false,
        has_status_subresource: schema.dig(&["properties", "status"]).is_some(),
        schema: super::read_resource(schema),
    };
    KindSchema {
        id: gvk.group_kind(),
        plural: Default::default(),
        singular: gvk.kind.to_lowercase().into(),
        short_names: Vec::new(),
        scope: Scope::Namespaced,
        conversion: Conversion::None,
        provenance: Provenance::Crd(schema.span),
        versions: vec![version],
    }
}

fn read_version(version: &Node, spec: &Node, prunes: bool) -> Option<LazyVersion> {
    let subresources = version.get("subresources").or(spec.get("subresources"));
    let outline = VersionSchema {
        name: version.text_of("name")?.into(),
        served: flag(version, "served").unwrap_or(spec.get("versions").is_none()),
        storage: flag(version, "storage") == Some(true),
        deprecated: flag(version, "deprecated") == Some(true),
        has_status_subresource: subresources.and_then(|all| all.get("status")).is_some_and(|status| !status.is_null()),
        schema: Default::default(),
    };
    let written = version.get("schema").or(spec.get("validation")).and_then(|holder| holder.get("openAPIV3Schema"));
    let mut schema = written.cloned().unwrap_or_else(Node::empty_map);
    if written.is_none() || !prunes {
        keep_unknown_fields(&mut schema);
    }
    Some(LazyVersion { outline, source: Source::Inline(schema) })
}

fn keep_unknown_fields(schema: &mut Node) {
    let Some(map) = schema.as_map_mut() else { return };
    map.insert("x-kubernetes-preserve-unknown-fields", Node::bool(true));
    for entry in &mut map.entries {
        match (entry.key.text.as_str(), &mut entry.value) {
            ("items" | "additionalProperties", child) => keep_unknown_fields(child),
            ("properties", fields) => {
                let fields = fields.as_map_mut().into_iter().flat_map(|fields| &mut fields.entries);
                fields.for_each(|field| keep_unknown_fields(&mut field.value));
            }
            _ => {}
        }
    }
}

fn flag(node: &Node, key: &str) -> Option<bool> {
    node.get(key)?.as_bool()
}
