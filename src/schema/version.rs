//! Kubernetes releases.

use std::fmt;
use std::str::FromStr;

/// A Kubernetes release, `1.minor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KubeVersion {
    pub minor: u32,
}

impl KubeVersion {
    /// The oldest release whose fields and rules are known. Earlier ones are judged by these too.
    pub const OLDEST: Self = Self { minor: 34 };
    /// The newest release whose fields and rules are known.
    pub const NEWEST: Self = Self { minor: 37 };

    /// From [`OLDEST`](Self::OLDEST) to [`NEWEST`](Self::NEWEST).
    pub fn known() -> impl Iterator<Item = Self> {
        (Self::OLDEST.minor..=Self::NEWEST.minor).map(|minor| Self { minor })
    }

    /// A column of an embedded table, where `-` is none.
    pub(super) fn of_minor(minor: &str) -> Option<Self> {
        minor.parse().ok().map(|minor| Self { minor })
    }
}

impl Default for KubeVersion {
    fn default() -> Self {
        Self::OLDEST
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
