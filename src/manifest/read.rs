//! Which documents of a file are objects.

use std::sync::Arc;

use super::Object;
use crate::source::{Code, Finding};
use crate::yaml::{FieldPath, Node, ParsedFile};

#[derive(Debug, Default)]
pub struct FileContents {
    pub objects: Vec<Arc<Object>>,
    /// Documents that are meant as objects and cannot be one.
    pub findings: Vec<Finding>,
    /// How many documents are something else, such as a CI job or Helm values.
    pub other_documents: usize,
}

/// Groups whose documents configure a tool and never reach a cluster.
const TOOL_GROUPS: [&str; 6] =
    ["kustomize.config.k8s.io", "skaffold", "builtin", "kind.x-k8s.io", "kubeadm.k8s.io", "k3d.io"];

/// Reads a file as `kubectl apply -f` would, with the items of a `List` as objects of their own.
pub fn read_objects(file: &ParsedFile) -> FileContents {
    let mut contents = FileContents::default();
    for document in &file.documents {
        contents.read(&document.root);
    }
    if !contents.objects.is_empty() && contents.other_documents > 0 {
        contents.findings.extend(file.documents.iter().filter_map(|document| stray(&document.root)));
    }
    contents
}

/// A document among objects that is none, most often the rest of one that a `---` cut in two.
fn stray(root: &Node) -> Option<Finding> {
    let (code, what) = match root.as_map() {
        Some(_) if root.get("apiVersion").or(root.get("kind")).is_some() => return None,
        Some(_) => (Code::InvalidField, "has no `apiVersion` and `kind`".to_owned()),
        None => (Code::YamlSyntax, format!("is {} and not an object", root.type_name())),
    };
    let finding = Finding::new(code, root.span, format!("this document {what}, so kubectl refuses it"));
    Some(finding.with_help("delete it, or the `---` before it if it belongs to the object above"))
}

impl FileContents {
    fn read(&mut self, root: &Node) {
        let (api_version, kind) = (root.text_of("apiVersion"), root.text_of("kind"));
        let group = api_version.and_then(|text| text.split('/').next()).unwrap_or_default();
        let is_kubeconfig = (api_version, kind) == (Some("v1"), Some("Config"));
        let is_list = kind.is_some_and(|kind| kind.ends_with("List"))
            && root.get("items").is_some_and(|items| items.is_null() || items.as_list().is_some());
        match (api_version, kind) {
            _ if TOOL_GROUPS.contains(&group) || is_kubeconfig => self.other_documents += 1,
            _ if is_list => {
                for item in root.get("items").map_or(&[][..], Node::items) {
                    self.read(item);
                }
            }
            (Some(_), Some(_)) => self.objects.push(Arc::new(Object::written(root.clone()))),
            (Some(_), None) if root.get("metadata").is_some() => self.lacks(root, "kind"),
            (None, Some(_)) if root.get("metadata").is_some() => self.lacks(root, "apiVersion"),
            _ => self.other_documents += 1,
        }
    }

    fn lacks(&mut self, root: &Node, key: &str) {
        let path = FieldPath::of_keys(&[key]);
        let message = format!("this object has no `{key}`, so kubectl refuses it");
        let mut finding = Object::written(root.clone()).finding(Code::InvalidField, &path, message);
        let keys = root.entries().iter().map(|entry| entry.key.text.as_str()).filter(|&written| written != key);
        finding.help = crate::source::nearest(key, keys).map(|typo| format!("`{typo}` is probably meant as `{key}`"));
        self.findings.push(finding);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Dialect, parse_str};

    #[test]
    fn lists_are_opened_and_other_yaml_is_counted() {
        let text = "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod}, {apiVersion: v1, kind: Service}]}\n\
                    ---\njobs: {}\n---\n{apiVersion: skaffold/v4, kind: Config}\n---\n{apiversion: v1, kind: Pod, metadata: {}}";
        let contents = read_objects(&parse_str(text, Dialect::Kubectl));
        assert_eq!(contents.objects.iter().map(|object| object.kind()).collect::<Vec<_>>(), ["Pod", "Service"]);
        assert_eq!(contents.other_documents, 2);
        assert_eq!(contents.findings[0].help.as_deref(), Some("`apiversion` is probably meant as `apiVersion`"));
    }

    #[test]
    fn other_yaml_is_a_fault_only_beside_objects() {
        let codes = |text: &str| -> Vec<_> {
            read_objects(&parse_str(text, Dialect::Kubectl)).findings.iter().map(|finding| finding.code).collect()
        };
        let others = "spec: {}\n---\nEOF\n";
        assert_eq!(codes(others), []);
        let pod = "{apiVersion: v1, kind: Pod}";
        assert_eq!(codes(&format!("{pod}\n---\n{others}")), [Code::InvalidField, Code::YamlSyntax]);
    }
}
