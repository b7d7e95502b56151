//! The user's own allow and deny rules.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::yaml::FieldPath;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserRules {
    /// Rewrite only what `allow` names.
    pub strict: bool,
    pub allow: Vec<PathRule>,
    pub deny: Vec<PathRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathRule {
    /// `Fleet.agones.dev`; `Fleet` for that kind in any group; `*` for every kind.
    pub kind: SmolStr,
    /// Covers all below it. Without one, the whole kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<FieldPath>,
    /// Declares a site that discovery does not find: `image`, or the kind that the field refers to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holds: Option<SmolStr>,
}
