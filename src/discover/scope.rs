//! Whether a kind has a namespace: by its CRD, by its operator's rules, or else as a guess.

use super::rules;
use crate::manifest::Object;
use crate::schema::{Schemas, Scope};

/// None where only the object itself could tell, by having a namespace.
pub fn known_scope(object: &Object, schemas: &Schemas) -> Option<Scope> {
    if let Some(scope) = schemas.scope(&object.group_kind()) {
        return Some(scope);
    }
    let (group, kind) = (object.group(), object.kind());
    if rules::lists_as_cluster_scoped(group, kind) {
        return Some(Scope::Cluster);
    }
    // Rules for all kinds of a group say nothing of this one.
    (rules::names_kind(group, kind) && !is_named_like_cluster_scoped(kind)).then_some(Scope::Namespaced)
}

/// The custom of naming such kinds `ClusterIssuer` or `GatewayClass`. A `ClusterClass` has a namespace.
fn is_named_like_cluster_scoped(kind: &str) -> bool {
    kind.strip_prefix("Cluster").is_some_and(|rest| !rest.is_empty()) != kind.ends_with("Class")
}

pub(super) fn is_cluster_scoped(object: &Object, schemas: &Schemas) -> bool {
    let by_name = || object.namespace().is_none() && is_named_like_cluster_scoped(object.kind());
    known_scope(object, schemas).map_or_else(by_name, |scope| scope == Scope::Cluster)
}
