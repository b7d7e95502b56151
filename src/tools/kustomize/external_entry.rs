//! The entries of a kustomization that we cannot build ourselves.

use super::resource::Resource;
use crate::source::Span;
use crate::tools::{Gap, GapCause, GitFolder, Remote};
use crate::yaml::{FieldPath, Node};

/// An entry that needs the network or another program.
#[derive(Clone)]
pub struct ExternalEntry {
    pub span: Span,
    /// What the entry is, as the start of a sentence.
    pub what: String,
    pub cause: GapCause,
}

impl ExternalEntry {
    pub fn remote(remote: Remote, span: Span) -> Self {
        Self { span, what: format!("`{remote}` must be fetched from the network"), cause: GapCause::NotFetched(remote) }
    }

    pub fn submodule(named: &GitFolder, span: Span) -> Self {
        let what = format!("`{}` is in a git submodule of {}", named.folder.display(), named.repository());
        Self { span, what, cause: GapCause::Unsupported }
    }

    pub fn chart(entry: &Node) -> Self {
        let name = entry.get("name").or(entry.get("chartName")).unwrap_or(entry);
        Self {
            span: name.span,
            what: format!("the chart `{}` needs the installed kustomize", name.text().unwrap_or_default()),
            cause: GapCause::Unsupported,
        }
    }

    pub fn unfetched_chart(gap: Gap) -> Self {
        Self { span: gap.span, what: gap.reason, cause: gap.cause }
    }

    pub fn plugin(plugin: &Resource) -> Self {
        let is_plugin = plugin.object.api_version() != "builtin";
        let cause = if is_plugin { GapCause::NeedsProgram } else { GapCause::Unsupported };
        let what =
            format!("{} {}", plugin.id, if is_plugin { "is a plugin, which runs a program" } else { "needs Helm" });
        Self { span: plugin.object.locate(&FieldPath::of_keys(&["kind"])), what, cause }
    }
}
