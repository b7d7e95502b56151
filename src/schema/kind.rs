//! One kind, with all of its versions.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Schema;
use crate::manifest::GroupKind;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Namespaced,
    Cluster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    BuiltIn,
    /// Only `apiVersion` changes, and then unknown fields are pruned.
    None,
    Webhook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    BuiltIn,
    Crd(Span),
    OpenApi(Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct KindSchema {
    pub id: GroupKind,
    pub plural: SmolStr,
    pub singular: SmolStr,
    pub short_names: Vec<SmolStr>,
    pub scope: Scope,
    pub conversion: Conversion,
    pub provenance: Provenance,
    pub versions: Vec<VersionSchema>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VersionSchema {
    pub name: SmolStr,
    pub served: bool,
    pub storage: bool,
    pub deprecated: bool,
    pub has_status_subresource: bool,
    pub schema: Arc<Schema>,
}

impl Scope {
    pub(super) fn named(name: &str) -> Self {
        if name == "Cluster" { Self::Cluster } else { Self::Namespaced }
    }
}

impl KindSchema {
    pub fn version(&self, name: &str) -> Option<&VersionSchema> {
        self.versions.iter().find(|version| version.name == name)
    }
}
