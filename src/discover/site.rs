//! What discovery finds in one object.

use std::sync::Arc;

use smol_str::SmolStr;

use super::evidence::Evidence;
use super::{Confidence, ImageParts};
use crate::manifest::Selector;
use crate::source::Span;
use crate::yaml::{FieldPath, Node};

/// A field that holds an image or the name of another object.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// For an image in parts, the field of its repository.
    pub path: FieldPath,
    /// For an image in parts, the whole image.
    pub value: SmolStr,
    /// Set for an image that is kept in several fields, or in a chart's values inside a text.
    pub parts: Option<Arc<ImageParts>>,
    /// Where `value` sits in the field's text, when it is only a part: an argument, or a file in a ConfigMap.
    pub part: Option<std::ops::Range<usize>>,
    pub span: Span,
    pub role: Role,
    pub confidence: Confidence,
    /// A phrase for people: "a container of a pod spec".
    pub reason: SmolStr,
    /// Whether rewrites may touch it, after the user's allow and deny rules.
    pub allowed: bool,
    /// A possible site that leaves no doubt that it is an image, as in `--executor-image=quay.io/a/b:1`.
    pub is_plainly_image: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Image,
    Reference(Referent),
}

/// What a reference points to, as far as is known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Referent {
    pub kind: Option<SmolStr>,
    /// The kind was read off the field's name, and may be only the end of the real one.
    pub is_kind_guessed: bool,
    pub group: Option<SmolStr>,
    /// The namespace of a value written as `namespace/name`.
    pub namespace: Option<SmolStr>,
    /// The field that names the referent's namespace, present or not, if the reference can have one.
    pub namespace_path: Option<FieldPath>,
    /// Marked `optional: true`, or something that a controller makes, so its absence is no fault.
    pub may_be_absent: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PodSite {
    /// The map that holds `containers`.
    pub spec: FieldPath,
    /// The pods' `metadata`, present or not, if the kind has a place for it.
    pub metadata: Option<FieldPath>,
}

/// A `labels` or `annotations` map, present or not, that a template hands on to what it makes.
#[derive(Clone, Debug, PartialEq)]
pub struct MetadataSite {
    pub path: FieldPath,
    /// Whether to make the map when it is missing.
    pub create: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectorForm {
    /// A plain map, as a Service has.
    Labels,
    /// `matchLabels` and `matchExpressions`.
    LabelSelector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectorRole {
    /// Selects the pods of this object's own template.
    OwnPods,
    /// Selects pods in this object's namespace, whoever makes them.
    Pods,
    /// Selects pods that may be in other namespaces.
    PodsElsewhere,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SelectorSite {
    pub path: FieldPath,
    pub form: SelectorForm,
    pub role: SelectorRole,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sites {
    /// Images and references, in the order of the document.
    pub fields: Vec<Site>,
    /// Tags and digests in a chart's values whose repository only the chart knows.
    pub image_tags: Vec<ImageParts>,
    pub pods: Vec<PodSite>,
    pub selectors: Vec<SelectorSite>,
    /// The object's own `metadata.labels` is not listed, nor are its annotations.
    pub labels: Vec<MetadataSite>,
    pub annotations: Vec<MetadataSite>,
    /// Replica counts, present or not.
    pub replicas: Vec<FieldPath>,
    /// Strings in which `$(NAME)` is replaced.
    pub variables: Vec<FieldPath>,
    pub made: Vec<Made>,
    /// References that an inventory adds to `fields` when it has the object that they name.
    pub(super) candidates: Vec<Site>,
}

/// What a controller makes on behalf of an object, so that others can refer to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Made {
    Object {
        kind: SmolStr,
        name: SmolStr,
    },
    /// Objects of any kind with this name, or with it and a dash in front of theirs.
    Family(SmolStr),
}

impl Referent {
    /// The kind for people, with a question mark where it is a guess.
    pub fn label(&self) -> String {
        match &self.kind {
            Some(kind) if self.is_kind_guessed => format!("{kind}?"),
            Some(kind) => kind.to_string(),
            None => "object".into(),
        }
    }
}

impl PodSite {
    /// Never for pods whose labels are not written in `root`.
    pub fn is_matched_by(&self, selector: &Selector, root: &Node) -> bool {
        self.metadata.as_ref().is_some_and(|at| selector.matches(root.at(at).and_then(|node| node.get("labels"))))
    }
}

impl SelectorForm {
    /// For a selector that no rule describes.
    pub(super) fn of(selector: &Node) -> Self {
        let is_structured = selector.entries().iter().all(|entry| entry.value.text().is_none());
        if is_structured { Self::LabelSelector } else { Self::Labels }
    }
}

impl SelectorSite {
    /// The map, present or not, of the labels that it asks for.
    pub fn labels_path(&self) -> FieldPath {
        match self.form {
            SelectorForm::Labels => self.path.clone(),
            SelectorForm::LabelSelector => self.path.child("matchLabels"),
        }
    }

    /// `None` if the selector is malformed, or is an empty plain map, which selects nothing.
    pub fn read(&self, root: &Node) -> Option<Selector> {
        let node = root.at(&self.path)?;
        match self.form {
            SelectorForm::Labels => Some(Selector::of_labels(node)).filter(|selector| !selector.is_empty()),
            SelectorForm::LabelSelector => Selector::of_label_selector(node),
        }
    }
}

impl Site {
    /// Whether a list of all images would be wrong without it, even if no rewrite may touch it.
    pub fn is_listed(&self) -> bool {
        self.confidence != Confidence::Possible || self.allowed || self.is_plainly_image
    }

    /// Whether this is an image in parts whose tag is left to a chart or an operator, so that it need not be `latest`.
    pub fn lacks_tag(&self) -> bool {
        self.parts.as_ref().is_some_and(|parts| parts.version().is_empty())
    }

    /// The value as its field has it: with a namespace in front, or only the repository of an image in parts.
    pub fn qualified_value(&self) -> String {
        if let Some(repository) = self.parts.as_ref().and_then(|parts| parts.repository.as_ref()) {
            return repository.text.to_string();
        }
        let namespace = self.referent().and_then(|referent| referent.namespace.as_ref());
        namespace.map_or_else(|| self.value.to_string(), |namespace| format!("{namespace}/{}", self.value))
    }

    pub fn referent(&self) -> Option<&Referent> {
        match &self.role {
            Role::Reference(referent) => Some(referent),
            Role::Image => None,
        }
    }
}

impl Sites {
    pub fn images(&self) -> impl Iterator<Item = &Site> {
        self.fields.iter().filter(|site| site.role == Role::Image)
    }

    pub fn references(&self) -> impl Iterator<Item = &Site> {
        self.fields.iter().filter(|site| site.role != Role::Image)
    }

    /// The labels of each pod template in `root`.
    pub fn pod_labels<'a>(&'a self, root: &'a Node) -> impl Iterator<Item = Option<&'a Node>> {
        self.pods.iter().filter_map(|pod| pod.metadata.as_ref()).map(|metadata| root.at(metadata)?.get("labels"))
    }

    /// Adds a site in the order of the document, in place of any other at its path.
    pub(super) fn put(&mut self, site: Site) {
        self.fields.retain(|known| known.path != site.path);
        let position = self.fields.iter().position(|known| known.span > site.span).unwrap_or(self.fields.len());
        self.fields.insert(position, site);
    }
}

impl ImageParts {
    pub(super) fn site(&self, evidence: Evidence) -> Option<Site> {
        let repository = self.repository.as_ref()?;
        Some(Site {
            path: repository.place.field(),
            value: self.image()?,
            part: None,
            parts: Some(Arc::new(self.clone())),
            span: repository.span,
            role: Role::Image,
            confidence: evidence.confidence,
            reason: SmolStr::new_static(evidence.reason),
            allowed: evidence.confidence != Confidence::Possible,
            is_plainly_image: false,
        })
    }
}
