//! What was read from a running cluster, for judging files against it.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::manifest::Object;
use crate::schema::KubeVersion;

/// The name of a kubectl context. It is never empty, which kubectl would take for the current context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContextName(String);

#[derive(Debug)]
pub struct ClusterState {
    pub context: ContextName,
    pub read_at: SystemTime,
    pub version: Option<KubeVersion>,
    /// Every `apiVersion` that it serves. Read only if the files use one that is opt-in.
    pub api_versions: Vec<String>,
    pub crds: Vec<Arc<Object>>,
    /// By kind and name, the namespaces that have such an object. None stands for the cluster itself.
    pub names: FxHashMap<String, FxHashMap<String, Vec<Option<String>>>>,
    /// What could not be read.
    pub problems: Vec<String>,
}

impl FromStr for ContextName {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err("expected a name that `kubectl config get-contexts` lists");
        }
        Ok(Self(name.to_owned()))
    }
}

impl fmt::Display for ContextName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ClusterState {
    /// Files that name no namespace may be applied to any.
    pub fn has(&self, kind: &str, namespace: Option<&str>, name: &str) -> bool {
        let places = self.names.get(kind).and_then(|names| names.get(name));
        places
            .into_iter()
            .flatten()
            .any(|place| namespace.is_none() || place.is_none() || place.as_deref() == namespace)
    }
}

/// One reading is told from another without comparing every CRD.
impl PartialEq for ClusterState {
    fn eq(&self, other: &Self) -> bool {
        (&self.context, self.read_at) == (&other.context, other.read_at)
    }
}
