//! What discovery finds in one object.

use serde::Serialize;
use smol_str::SmolStr;

use crate::source::Span;
use crate::yaml::FieldPath;

/// Ordered from the surest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Certain,
    Likely,
    Possible,
}

/// A field that holds an image or the name of another object.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub path: FieldPath,
    pub value: SmolStr,
    /// Where `value` sits in the field's text, when it is only a part: an argument, or a file in a ConfigMap.
    pub part: Option<std::ops::Range<usize>>,
    pub span: Span,
    pub role: Role,
    pub confidence: Confidence,
    /// A phrase for people: "a container of a pod spec".
    pub reason: SmolStr,
    /// Whether rewrites may touch it, after the user's allow and deny rules.
    pub allowed: bool,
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
    pub group: Option<SmolStr>,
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
    pub pods: Vec<PodSite>,
    pub selectors: Vec<SelectorSite>,
    /// The object's own `metadata.labels` is not listed, nor are its annotations.
    pub labels: Vec<MetadataSite>,
    pub annotations: Vec<MetadataSite>,
    /// Replica counts, present or not.
    pub replicas: Vec<FieldPath>,
    /// Strings in which `$(NAME)` is replaced.
    pub variables: Vec<FieldPath>,
}

impl Site {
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
}
