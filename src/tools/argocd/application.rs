//! An Application and its sources, as written.

use std::path::Path;

use smol_str::SmolStr;

use super::merge::{Merge, is_empty, merge};
use super::{Destination, Result, given, items, refusal, text};
use crate::source::{EntryKind, FileId, ReadError, Span};
use crate::tools::kustomize::file_in;
use crate::yaml::{Dialect, Documents, Node};

#[derive(Clone, Debug)]
pub struct Application {
    pub name: SmolStr,
    pub project: SmolStr,
    pub destination: Destination,
    pub sources: Vec<Source>,
}

/// One entry of `sources`.
#[derive(Clone, Debug)]
pub struct Source(pub Node);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Kustomize,
    Helm,
    Directory,
    Plugin,
}

const TOOL_KEYS: [(&str, Tool); 4] =
    [("kustomize", Tool::Kustomize), ("helm", Tool::Helm), ("directory", Tool::Directory), ("plugin", Tool::Plugin)];

impl Application {
    /// `root` holds `metadata` and `spec`, as an Application and an ApplicationSet's template both do.
    pub fn read(root: &Node) -> Option<Self> {
        let spec = root.get("spec")?;
        let single = spec.dig(&["sourceHydrator", "drySource"]).or(spec.get("source"));
        let sources = match items(spec, "sources") {
            [] => single.map(std::slice::from_ref).unwrap_or_default(),
            several => several,
        };
        Some(Self {
            name: given(root.get("metadata")?, "name")?.text()?.into(),
            project: text(spec, "project").into(),
            destination: spec.get("destination").map(Destination::read).unwrap_or_default(),
            sources: sources.iter().filter(|source| source.as_map().is_some()).cloned().map(Source).collect(),
        })
    }

    /// The paths that are taken from the repository of one of the sources: its own, and those that follow its `$ref/`.
    pub fn paths_of<'a>(&'a self, source: &'a Source) -> Vec<&'a str> {
        let Some(reference) = source.reference() else { return Vec::from_iter(source.path()) };
        let options = self.sources.iter().filter_map(|other| other.options(Tool::Helm));
        let files = options.flat_map(|helm| items(helm, "valueFiles")).filter_map(Node::text);
        let paths = files.filter_map(|file| file.strip_prefix('$')?.strip_prefix(reference)?.strip_prefix('/'));
        source.path().into_iter().chain(paths).collect()
    }
}

impl Source {
    pub fn url(&self) -> &str {
        text(&self.0, "repoURL")
    }

    pub fn revision(&self) -> &str {
        text(&self.0, "targetRevision")
    }

    pub fn path(&self) -> Option<&str> {
        given(&self.0, "path")?.text()
    }

    pub fn chart(&self) -> Option<&str> {
        given(&self.0, "chart")?.text()
    }

    /// The name under which the Helm options of other sources reach this one's files.
    pub fn reference(&self) -> Option<&str> {
        given(&self.0, "ref")?.text()
    }

    pub fn span(&self, key: &str) -> Span {
        self.0.get(key).map_or(Span::NONE, |value| value.span).or(self.0.span)
    }

    pub fn options(&self, tool: Tool) -> Option<&Node> {
        let (key, _) = TOOL_KEYS.iter().find(|(_, own)| *own == tool)?;
        self.0.get(key).filter(|options| !is_empty(options))
    }

    /// With the overrides that `folder`, its path, holds for all Applications and for this one.
    pub fn overridden(&self, folder: &Path, application: &str, documents: &dyn Documents) -> Result<Self> {
        let mut source = self.0.clone();
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{application}.yaml")] {
            let file = folder.join(name);
            let parsed = match documents.parsed(&file, Dialect::Kubectl) {
                Ok(parsed) => parsed,
                Err(ReadError::NotFound | ReadError::NotAFile) => continue,
                Err(error) => {
                    return Err(refusal(Span::start_of(FileId::of(&file)), format!("cannot read this file: {error}")));
                }
            };
            if let Some(fault) =
                parsed.findings.iter().find(|finding| finding.is_error()).filter(|_| parsed.is_broken())
            {
                return Err(fault.clone().into());
            }
            let Some(mut patch) = parsed.documents.first().map(|document| document.root.clone()) else { continue };
            let Some(map) = patch.as_map_mut() else {
                return Err(refusal(patch.span, format!("Argo CD needs a mapping here, not {}", patch.type_name())));
            };
            map.entries.retain(|entry| !["repoURL", "path", "chart", "targetRevision"].contains(&&*entry.key.text));
            merge(&mut source, &patch, Merge::Patch);
        }
        Ok(Self(source))
    }

    /// Options decide, and else what `folder` holds.
    pub fn tool(&self, folder: &Path, documents: &dyn Documents) -> Result<Tool> {
        let mut named = TOOL_KEYS.into_iter().filter(|&(_, tool)| self.options(tool).is_some());
        match (named.next(), named.next()) {
            (Some((first, _)), Some((second, _))) => {
                let span = self.0.locate_key(&crate::yaml::FieldPath::of_keys(&[second]));
                Err(refusal(span, format!("Argo CD refuses a source with both `{first}` and `{second}` options")))
            }
            (Some((_, tool)), None) => Ok(tool),
            _ if file_in(folder, documents).is_some() => Ok(Tool::Kustomize),
            _ if documents.kind(&folder.join("Chart.yaml")) == Some(EntryKind::File) => Ok(Tool::Helm),
            _ => Ok(Tool::Directory),
        }
    }
}
