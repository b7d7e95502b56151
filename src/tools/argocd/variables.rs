//! The `$ARGOCD_APP_…` variables, which Argo CD expands in some options of a source.

use super::{Application, Source};
use crate::yaml::Node;

pub struct Variables<'a> {
    pub application: &'a Application,
    pub source: &'a Source,
    /// The commit that is built.
    pub commit: &'a str,
    pub kube_version: &'a str,
}

impl Variables<'_> {
    fn value(&self, name: &str) -> &str {
        let commit = |length: usize| self.commit.get(..length).unwrap_or(self.commit);
        match name {
            "ARGOCD_APP_NAME" => &self.application.name,
            "ARGOCD_APP_NAMESPACE" => self.application.destination.namespace().unwrap_or_default(),
            "ARGOCD_APP_PROJECT_NAME" => &self.application.project,
            "ARGOCD_APP_REVISION" => self.commit,
            "ARGOCD_APP_REVISION_SHORT" => commit(7),
            "ARGOCD_APP_REVISION_SHORT_8" => commit(8),
            "ARGOCD_APP_SOURCE_PATH" => self.source.path().unwrap_or_default(),
            "ARGOCD_APP_SOURCE_REPO_URL" => self.source.url(),
            "ARGOCD_APP_SOURCE_TARGET_REVISION" => self.source.revision(),
            "KUBE_VERSION" => self.kube_version,
            "$" => "$",
            _ => "",
        }
    }

    /// `$NAME` and `${NAME}`. An unknown name gives nothing, and `$$` gives `$`.
    pub fn expand(&self, text: &str) -> String {
        let (mut output, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            output.push_str(before);
            let word = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let (name, next) = match after.strip_prefix('{') {
                Some(inner) => match inner.split_once('}') {
                    Some(parts) => parts,
                    None => return output + inner,
                },
                None if after.starts_with(|c: char| c == '$' || c.is_ascii_digit()) => after.split_at(1),
                None if word == 0 => ("$", after),
                None => after.split_at(word),
            };
            output.push_str(self.value(name));
            rest = next;
        }
        output + rest
    }

    /// A string in the same place.
    pub fn expand_node(&self, node: &Node) -> Node {
        Node::string(self.expand(node.text().unwrap_or_default())).with_span(node.span)
    }
}
