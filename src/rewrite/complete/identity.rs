//! Names and namespaces.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::{CompleteRewrite, Draft};
use crate::discover::ObjectIndex;
use crate::manifest::{Cause, GroupKind, Object};
use crate::rewrite::{Rule, rename, set_namespace};

impl CompleteRewrite<'_> {
    pub(super) fn rewrite_identity(&self, index: ObjectIndex, draft: &mut Draft) {
        for (name, cause) in self.new_names(index) {
            rename(&mut draft.object, &name, cause);
            draft.hit(cause);
        }
        if let Some((namespace, cause)) = self.new_namespace(index) {
            set_namespace(&mut draft.object, namespace, cause);
            draft.hit(cause);
        }
    }

    /// The names that the object takes in turn: renames first, then prefixes and suffixes.
    pub(super) fn new_names(&self, index: ObjectIndex) -> Vec<(SmolStr, &Arc<Cause>)> {
        let object = self.inventory.object(index);
        let mut names = Vec::new();
        if self.fixed_files.contains(&object.file()) {
            return names;
        }
        for (rule, cause) in &self.rules {
            match rule {
                Rule::Namespace(name) if self.home == Some(index) => names.push((name.clone(), cause)),
                Rule::Rename { kind, old, new } if is_of_kind(object, kind) && object.has_had_name(old) => {
                    names.push((new.clone(), cause));
                }
                _ => {}
            }
        }
        for (rule, cause) in &self.rules {
            let (prefix, suffix) = match rule {
                Rule::NamePrefix(prefix) => (prefix.as_str(), ""),
                Rule::NameSuffix(suffix) => ("", suffix.as_str()),
                _ => continue,
            };
            if takes_affixes(object) {
                let name = names.last().map_or(object.name(), |(name, _)| name.as_str());
                names.push((format_smolstr!("{prefix}{name}{suffix}"), cause));
            }
        }
        names
    }

    pub(super) fn new_namespace(&self, index: ObjectIndex) -> Option<(&str, &Arc<Cause>)> {
        let last = self.rules.iter().rev().find_map(|(rule, cause)| match rule {
            Rule::Namespace(namespace) => Some((namespace.as_str(), cause)),
            _ => None,
        });
        last.filter(|_| !self.discovery.is_cluster_scoped(self.inventory.object(index)))
    }
}

/// `kind` is `Service` in any group, or `Service.serving.knative.dev`.
fn is_of_kind(object: &Object, kind: &str) -> bool {
    let GroupKind { kind, group } = GroupKind::parse(kind);
    // Only the shared name ties Endpoints to their Service.
    let own_kind =
        if object.is("", "Endpoints") && kind.eq_ignore_ascii_case("Service") { "Service" } else { object.kind() };
    own_kind.eq_ignore_ascii_case(&kind) && (group.is_empty() || group == object.group())
}

/// False where the name itself has a meaning to Kubernetes.
fn takes_affixes(object: &Object) -> bool {
    let name = object.name();
    let is_fixed = match (object.group(), object.kind()) {
        ("", "Namespace" | "Node")
        | ("apiextensions.k8s.io", "CustomResourceDefinition")
        | ("apiregistration.k8s.io", "APIService")
        | ("storage.k8s.io", "CSIDriver" | "CSINode") => true,
        ("", "ServiceAccount") => name == "default",
        ("", "ConfigMap") => name == "kube-root-ca.crt",
        ("", "Secret") => object.root().text_of("type") == Some("bootstrap.kubernetes.io/token"),
        _ => false,
    };
    !is_fixed && !name.is_empty()
}
