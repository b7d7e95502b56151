//! Argo CD's rules: what an Application's sources give, and which Applications an ApplicationSet makes.
//!
//! Nothing here runs kustomize or helm. A source becomes an edited kustomization, a release, or plain files, whose
//! values keep the spans of the lines that set them. What would need Argo CD's server is a gap, never an error.

mod application;
mod destination;
mod directory;
mod kustomize;
mod merge;
mod release;
mod set;
mod settings;
mod template;
mod variables;

pub use application::{Application, Source, Tool};
pub use destination::{Destination, LOCAL_NAME, LOCAL_SERVER, into_namespace};
pub use directory::read_directory;
pub use kustomize::edit_kustomization;
pub use release::{ReleaseInputs, release};
pub use set::{Cluster, Generated, Inputs, expand, is_unresolved, searched_paths};
pub use settings::{BuildOptions, Settings};
pub use variables::Variables;

use super::{Gap, GapCause};
use crate::source::{Code, Finding, Span};
use crate::yaml::Node;

pub const GROUP: &str = "argoproj.io";

const CLUSTERS_HELP: &str = "list the clusters, with their labels, under `clusters` in .kubeloupe.yaml";

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Debug)]
pub enum Fault {
    /// Argo CD would fail too.
    Refused(Box<Finding>),
    Unknown(Box<Gap>),
}

impl From<Finding> for Fault {
    fn from(finding: Finding) -> Self {
        Self::Refused(Box::new(finding))
    }
}

impl From<Box<Finding>> for Fault {
    fn from(finding: Box<Finding>) -> Self {
        Self::Refused(finding)
    }
}

impl From<Gap> for Fault {
    fn from(gap: Gap) -> Self {
        Self::Unknown(Box::new(gap))
    }
}

impl Fault {
    pub fn add_to(self, findings: &mut Vec<Finding>, gaps: &mut Vec<Gap>) {
        match self {
            Self::Refused(finding) => findings.push(*finding),
            Self::Unknown(gap) => gaps.push(*gap),
        }
    }

    fn is_past_limit(&self) -> bool {
        matches!(self, Self::Refused(finding) if finding.code == Code::LimitExceeded)
    }
}

pub fn refusal(span: Span, message: impl Into<String>) -> Fault {
    Finding::new(Code::BuildFailed, span, message).into()
}

fn unsupported(span: Span, reason: impl Into<String>, help: &str) -> Fault {
    Gap::new(GapCause::Unsupported, span, reason, help).into()
}

// A value of the wrong type counts as absent here, since validation reports it.

pub fn items<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).map_or(&[], Node::items)
}

fn flag(node: &Node, key: &str) -> bool {
    node.get(key).and_then(Node::as_bool) == Some(true)
}

/// A scalar that is not empty.
fn given<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.get(key).filter(|value| value.text().is_some_and(|text| !text.is_empty()))
}

fn text<'a>(node: &'a Node, key: &str) -> &'a str {
    node.text_of(key).unwrap_or_default()
}
