//! All the kinds that a workspace knows.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{KindSchema, Schema, Scope};
use crate::manifest::{GroupKind, Gvk, Object};
use crate::source::Finding;
use crate::yaml::ParsedFile;

/// A Kubernetes release, `1.minor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KubeVersion {
    pub minor: u32,
}

/// The release that the built-in table was taken from.
impl Default for KubeVersion {
    fn default() -> Self {
        Self { minor: 34 }
    }
}

impl FromStr for KubeVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let minor =
            text.trim_start_matches('v').strip_prefix("1.").and_then(|rest| rest.split('.').next()?.parse().ok());
        minor.map(|minor| Self { minor }).ok_or_else(|| format!("`{text}` is not a Kubernetes version such as 1.34"))
    }
}

impl TryFrom<String> for KubeVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<KubeVersion> for String {
    fn from(version: KubeVersion) -> Self {
        version.to_string()
    }
}

impl fmt::Display for KubeVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

/// The built-in kinds, overlaid with those of CRDs and of a cluster's own OpenAPI.
#[derive(Clone, Debug, Default)]
pub struct Schemas {
    pub kube_version: KubeVersion,
    added: FxHashMap<GroupKind, Arc<KindSchema>>,
}

impl Schemas {
    pub fn new(kube_version: KubeVersion) -> Self {
        Self { kube_version, added: FxHashMap::default() }
    }

    /// Does nothing for an object that is no usable CRD.
    pub fn add_crd(&mut self, _crd: &Object) {}

    pub fn add_openapi(&mut self, _file: &ParsedFile) -> Result<(), Box<Finding>> {
        Ok(())
    }

    pub fn kind(&self, id: &GroupKind) -> Option<&Arc<KindSchema>> {
        self.added.get(id)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Arc<KindSchema>> {
        self.added.values()
    }

    pub fn schema(&self, gvk: &Gvk) -> Option<&Arc<Schema>> {
        Some(&self.kind(&gvk.group_kind())?.version(&gvk.version)?.schema)
    }

    pub fn scope(&self, id: &GroupKind) -> Option<Scope> {
        self.kind(id).map(|kind| kind.scope)
    }
}
