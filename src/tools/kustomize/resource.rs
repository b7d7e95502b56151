//! An object during a build, with what kustomize remembers about it.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::Result;
use super::aliased_fields::AliasedFields;
use super::api::Api;
use super::shared::SharedObject;
use super::transform::Layers;
use super::tree::{annotation, stringify_annotations};
use crate::discover::FieldSpec;
use crate::manifest::{Cause, Gvk};
use crate::rewrite::ImagePass;
use crate::source::{Code, FileId, Finding, Span};
use crate::yaml::{FieldPath, Node};

/// What kustomize takes for the namespace of a cluster-scoped object. Patterns are matched against it too.
const NO_NAMESPACE: &str = "_non_namespaceable_";

/// Stands in for the annotations in which kustomize keeps an object's history.
const HISTORY_MARK: &str = "internal.config.kubernetes.io/previousNames";

/// How a generator asks for a hash, which also works when written by hand.
pub const NEEDS_HASH: &str = "internal.config.kubernetes.io/needsHashSuffix";

/// Unlike a cluster, kustomize tells versions apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    pub gvk: Gvk,
    pub name: SmolStr,
    /// `default` when none is written.
    pub namespace: SmolStr,
}

impl Id {
    pub fn new(gvk: Gvk, name: &str, namespace: &str, api: &Api) -> Self {
        let namespace = match namespace {
            _ if api.is_cluster_scoped(&gvk) => NO_NAMESPACE,
            "" => "default",
            written => written,
        };
        Self { gvk, name: name.into(), namespace: namespace.into() }
    }

    pub fn of(root: &Node, api: &Api) -> Self {
        let text = |keys: &[&str]| root.dig(keys).and_then(Node::text).unwrap_or_default();
        let gvk = Gvk::new(text(&["apiVersion"]), text(&["kind"]));
        Self::new(gvk, text(&["metadata", "name"]), text(&["metadata", "namespace"]), api)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.namespace == NO_NAMESPACE
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            NO_NAMESPACE | "default" => write!(f, "{} {}", self.gvk, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.gvk, self.name),
        }
    }
}

/// kustomize keeps this in annotations of the object, so a patch that drops the annotations drops it too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct History {
    /// Oldest first.
    pub former: Vec<Id>,
    pub prefixes: Vec<SmolStr>,
    pub suffixes: Vec<SmolStr>,
    pub is_generated: bool,
    pub needs_hash: bool,
    /// Helm has placed it, so `namespace` passes it over.
    pub is_from_chart: bool,
}

/// Which object of which file.
#[derive(Clone, Copy)]
pub struct Source {
    pub file: FileId,
    pub ordinal: usize,
}

#[derive(Clone)]
pub struct Resource {
    pub object: SharedObject,
    pub id: Id,
    pub history: History,
    /// The vars that take their value from it.
    pub vars: Vec<SmolStr>,
    pub image_passes: Vec<ImagePass>,
    pub aliases: AliasedFields,
    /// Folded texts whose value kustomize has changed.
    pub altered_texts: Vec<(FieldPath, Span)>,
    pub is_deleted: bool,
    /// A patch or another transform selected it by its name, and may fail without it.
    pub is_named: bool,
    /// Where it was read. None if it cannot be replayed alone, because other objects depend on its content.
    pub source: Option<Source>,
    /// The transforms that have run over it.
    pub layers: Layers,
    /// A digest of its first id, of which transforms selected it, and of its id after each.
    pub trace: u64,
}

impl Resource {
    pub fn new(object: SharedObject, source: Option<Source>, api: &Api) -> Self {
        let id = Id::of(object.root(), api);
        let needs_hash =
            object.root().dig(&["metadata", "annotations", NEEDS_HASH]).and_then(Node::text) == Some("enabled");
        let history = History { needs_hash, ..History::default() };
        let (vars, image_passes, aliases, altered_texts, layers) = Default::default();
        let trace = FxBuildHasher.hash_one(&id);
        Self {
            object,
            id,
            history,
            vars,
            image_passes,
            aliases,
            altered_texts,
            is_deleted: false,
            is_named: false,
            source,
            layers,
            trace,
        }
    }

    pub fn root(&self) -> &Node {
        self.object.root()
    }

    /// Former ids, then the present one.
    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.history.former.iter().chain([&self.id])
    }

    pub fn original_id(&self) -> &Id {
        self.history.former.first().unwrap_or(&self.id)
    }

    /// Keeps the present id, so that patches and references can still use it after a change.
    pub fn remember_id(&mut self) {
        self.history.former.push(self.id.clone());
        self.rewrite_annotations();
    }

    /// kustomize writes all of an object's annotations anew whenever it notes something among them.
    pub fn rewrite_annotations(&mut self) {
        self.aliases.unlink(&FieldPath::of_keys(&["metadata", "annotations"]));
    }

    /// Reads the id again. Only kinds, names and namespaces are remembered, so former ids follow a new `apiVersion`.
    pub fn refresh_id(&mut self, api: &Api) {
        self.id = Id::of(self.object.root(), api);
        for former in &mut self.history.former {
            former.gvk.group.clone_from(&self.id.gvk.group);
            former.gvk.version.clone_from(&self.id.gvk.version);
        }
    }

    /// The tree as patches and replacements meet it: an object with a history always has annotations.
    pub fn marked_root(&self) -> Node {
        let mut root = self.root().clone();
        self.mark(&mut root);
        root
    }

    pub fn mark(&self, root: &mut Node) {
        if self.history != History::default() {
            stringify_annotations(root);
            if let Some(mark) = root.make(&annotation(HISTORY_MARK)) {
                *mark = Node::string("");
            }
        }
    }

    /// Takes a tree that came from [`Resource::marked_root`]. If it has lost the mark, the history is lost too.
    pub fn take_marked(&mut self, mut root: Node, cause: &Arc<Cause>) {
        match root.remove(&annotation(HISTORY_MARK)) {
            Some(_) => stringify_annotations(&mut root),
            None => self.history = History::default(),
        }
        self.object.replace(root, cause);
    }

    /// The fields that `spec` leads to, if it is for this kind.
    pub fn reach(&mut self, spec: &FieldSpec, cause: &Arc<Cause>) -> Result<Vec<FieldPath>> {
        if spec.gvk.matches(&self.id.gvk) { self.follow(spec, spec.create, cause) } else { Ok(Vec::new()) }
    }

    /// The fields that `spec` leads to, whatever the kind, with the empty collections that kustomize creates on the way.
    pub fn follow(&mut self, spec: &FieldSpec, create: bool, cause: &Arc<Cause>) -> Result<Vec<FieldPath>> {
        let reach = spec.reach(self.root(), create);
        if let Some(path) = reach.obstacle {
            let message = format!("kustomize cannot follow the field spec `{}` past this value", spec.path);
            return Err(Box::new(self.refusal(&path, message).with_related(spec.span, "the field spec")));
        }
        for (path, empty) in reach.leftovers {
            self.object.set(&path, empty, cause);
        }
        Ok(reach.fields)
    }

    /// The text of the scalar at `path`; empty if it is missing.
    pub fn scalar_at(&self, path: &FieldPath, cause: &Cause) -> Result<&str> {
        match self.root().at(path) {
            Some(node) if node.as_scalar().is_none() => Err(self.mistyped(path, "a scalar", cause)),
            node => Ok(node.map_or("", super::tree::raw_text)),
        }
    }

    /// For the altered texts that no later patch has replaced.
    pub fn altered_text_warnings(&self) -> impl Iterator<Item = Finding> {
        let is_kept = |(path, span): &&(FieldPath, Span)| self.root().at(path).is_some_and(|text| text.span == *span);
        self.altered_texts.iter().filter(is_kept).map(|(path, _)| {
            let message =
                "kustomize changes the line breaks of this folded text, so the deployed value is not the written one";
            let finding = self.object.finding(Code::AlteredText, path, message);
            Finding { span: self.root().locate_key(path).or(finding.span), ..finding }
                .with_help("write it as a literal block (`|`), with each line break where it is meant")
        })
    }

    pub fn mistyped(&self, path: &FieldPath, expected: &str, cause: &Cause) -> Box<Finding> {
        let found = self.root().at(path).map_or("nothing", Node::type_name);
        let message = format!("`{}` needs {expected} at `{path}`, and finds {found}", cause.label);
        Box::new(self.refusal(path, message).with_related(cause.span, "the rule"))
    }

    pub fn refusal(&self, path: &FieldPath, message: impl Into<String>) -> Box<Finding> {
        Box::new(self.object.finding(Code::BuildFailed, path, message))
    }
}
