//! The fields of a Flux Kustomization that decide what it deploys. Reading is lenient: the CRD judges the object.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use smol_str::SmolStr;

use crate::manifest::Object;
use crate::source::{Span, normalize_path};
use crate::yaml::{FieldPath, Node};

pub const KUSTOMIZE_GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// The namespace that Flux is installed in, and the name of the source and Kustomization that it bootstraps.
pub const BOOTSTRAP: &str = "flux-system";

#[derive(Clone, Debug, PartialEq)]
pub struct Kustomization {
    pub name: SmolStr,
    pub namespace: SmolStr,
    /// As its parent has built it.
    pub spec: Node,
    /// Of its name, which stands for the object in findings.
    pub span: Span,
    /// The whole document.
    pub written_at: Span,
}

/// One object as another names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub kind: SmolStr,
    pub namespace: SmolStr,
    pub name: SmolStr,
    /// Of the name.
    pub span: Span,
}

impl Reference {
    /// `kind` and `namespace` apply where `node` has none.
    pub fn read(node: &Node, kind: &str, namespace: &str) -> Option<Self> {
        let text = |key| node.text_of(key).filter(|text| !text.is_empty());
        Some(Self {
            kind: text("kind").unwrap_or(kind).into(),
            namespace: text("namespace").unwrap_or(namespace).into(),
            name: text("name")?.into(),
            span: node.get("name")?.span,
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}/{}`", self.kind, self.namespace, self.name)
    }
}

impl Kustomization {
    pub fn read(object: &Object) -> Option<Self> {
        if !object.is(KUSTOMIZE_GROUP, "Kustomization") {
            return None;
        }
        Some(Self {
            name: object.name().into(),
            namespace: object.namespace().unwrap_or(BOOTSTRAP).into(),
            spec: object.root().get("spec")?.clone(),
            span: object.locate(&FieldPath::of_keys(&["metadata", "name"])),
            written_at: object.span(),
        })
    }

    /// The Kustomization that `flux bootstrap` or Flux Operator makes for an entry folder.
    pub fn bootstrap(source_kind: &str, path: Node) -> Self {
        let source =
            Node::map([("kind", Node::string(source_kind)), ("name", Node::string(BOOTSTRAP).with_span(path.span))]);
        let span = path.span;
        let spec = Node::map([("path", path), ("sourceRef", source)]);
        Self { name: BOOTSTRAP.into(), namespace: BOOTSTRAP.into(), spec, span, written_at: span }
    }

    pub fn source(&self) -> Option<Reference> {
        Reference::read(self.spec.get("sourceRef")?, "GitRepository", &self.namespace)
    }

    /// As written.
    pub fn path_text(&self) -> &str {
        self.spec.text_of("path").unwrap_or(".")
    }

    pub fn path_span(&self) -> Span {
        self.spec.get("path").map_or(Span::NONE, |path| path.span).or(self.span)
    }

    /// The folder that it builds, in a source that starts at `root`.
    pub fn folder(&self, root: &Path) -> PathBuf {
        inside(root, self.path_text())
    }

    pub fn list(&self, key: &str) -> &[Node] {
        self.spec.get(key).map_or(&[], Node::items)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.spec.get(key).and_then(Node::as_bool).unwrap_or(false)
    }

    pub fn post_build(&self, key: &str) -> Option<&Node> {
        self.spec.dig(&["postBuild", key])
    }

    pub fn post_build_span(&self) -> Span {
        self.spec.locate(&FieldPath::of_keys(&["postBuild"])).or(self.span)
    }

    pub fn decrypts(&self) -> bool {
        self.spec.dig(&["decryption", "provider"]).is_some()
    }
}

/// `path` below `root`, which neither a leading `/` nor `..` can leave.
pub fn inside(root: &Path, path: &str) -> PathBuf {
    let rooted = normalize_path(&Path::new("/").join(path));
    let mut folder = root.to_owned();
    folder.extend(rooted.components().filter(|part| matches!(part, Component::Normal(_))));
    folder
}
