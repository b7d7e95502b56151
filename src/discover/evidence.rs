//! How sure discovery is of a site, and why.

use serde::Serialize;

/// Ordered from the surest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Certain,
    Likely,
    Possible,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Evidence {
    pub confidence: Confidence,
    pub reason: &'static str,
}

impl Evidence {
    pub const fn certain(reason: &'static str) -> Self {
        Self { confidence: Confidence::Certain, reason }
    }

    pub const fn likely(reason: &'static str) -> Self {
        Self { confidence: Confidence::Likely, reason }
    }

    pub const fn possible(reason: &'static str) -> Self {
        Self { confidence: Confidence::Possible, reason }
    }

    pub fn only_possible(self) -> Self {
        Self::possible(self.reason)
    }
}
