//! The result of a conversion.

use crate::manifest::{GroupKind, Gvk};
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Debug, PartialEq)]
pub struct Converted {
    pub root: Node,
    pub losses: Vec<Loss>,
}

/// A field of the original that the result lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    pub path: FieldPath,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConvertError {
    #[error("`__internal` is the API server's own form of an object, and no manifest can have it")]
    Internal,
    #[error("{gvk} does not exist; the kind's versions are {}", known.join(", "))]
    UnknownVersion { gvk: Gvk, known: Vec<String> },
    #[error("the CRD does not serve {0}")]
    NotServed(Gvk),
    #[error("{0} is converted by a webhook, which only a cluster can run")]
    Webhook(GroupKind),
    #[error("the versions of {0} are not known; pass its CRD with --crd")]
    NoSchema(GroupKind),
}
