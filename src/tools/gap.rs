//! Something that we could not see. It is our limit and not the user's fault, so it is never an error.

use smol_str::SmolStr;

use super::Remote;
use crate::source::{Code, Finding, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub span: Span,
    /// What was not seen, as a sentence. Never holds a login or a Secret's value.
    pub reason: String,
    /// How to close the gap.
    pub help: String,
    pub cause: GapCause,
    pub hides: Hides,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GapCause {
    NotFetched(Remote),
    /// A chart is at hand, and the user has not let helm run.
    HelmNotAllowed,
    /// A program that is not allowed, not installed or not ours to run, such as a plugin.
    NeedsProgram,
    /// A variable or a values file that is encrypted, or that only the cluster has.
    UnknownValue,
    NeedsServer,
    Unsupported,
}

/// What may be in a gap, and so must not be reported as missing.
#[derive(Clone, Debug, PartialEq)]
pub enum Hides {
    /// The objects are known, but not all of their values.
    Values,
    Objects,
    /// Objects in this namespace, and cluster-scoped ones.
    ObjectsIn(SmolStr),
}

impl Gap {
    /// It hides objects in any namespace, until [`Gap::hiding`] says otherwise.
    pub fn new(cause: GapCause, span: Span, reason: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span, reason: reason.into(), help: help.into(), cause, hides: Hides::Objects }
    }

    pub fn hiding(self, hides: Hides) -> Self {
        Self { hides, ..self }
    }

    pub fn finding(&self) -> Finding {
        let code = if self.cause == GapCause::HelmNotAllowed { Code::TemplateSkipped } else { Code::NotBuilt };
        Finding::new(code, self.span, &self.reason).with_help(&self.help)
    }
}

impl Hides {
    /// Whether an object that is sought in this namespace, or in none, may be hidden.
    pub fn covers(&self, namespace: Option<&str>) -> bool {
        match self {
            Self::Values => false,
            Self::Objects => true,
            Self::ObjectsIn(own) => namespace.is_none_or(|namespace| namespace == own),
        }
    }
}
