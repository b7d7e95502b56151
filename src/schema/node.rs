//! The schema of one value.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use super::KubeVersion;
use crate::yaml::{FieldPath, Node, Step};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    #[default]
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ListType {
    #[default]
    Atomic,
    Set,
    /// Items are told apart by these fields.
    Map(Vec<SmolStr>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub r#type: Type,
    /// For built-in types, such as `io.k8s.api.core.v1.PodSpec`.
    pub type_name: Option<SmolStr>,
    /// Built-in schemas have none here.
    pub description: Option<SmolStr>,
    pub properties: IndexMap<SmolStr, Arc<Schema>, FxBuildHasher>,
    pub required: Vec<SmolStr>,
    pub items: Option<Arc<Schema>>,
    pub additional_properties: Option<Arc<Schema>>,
    /// In built-in types, `{}` marks a struct that is there even when it is not written.
    pub default: Option<Node>,
    pub allowed_values: Vec<Node>,
    pub format: Option<SmolStr>,
    pub nullable: bool,
    pub preserves_unknown_fields: bool,
    pub is_embedded_resource: bool,
    /// The type named `type_name` again, inside itself. It is left empty here.
    pub is_recursion: bool,
    pub list_type: ListType,
    /// The field by which `kubectl apply` merges this list.
    pub merge_key: Option<SmolStr>,
    pub constraints: Option<Box<Constraints>>,
    /// The first release with this built-in field, unless its type has had it in all known releases.
    pub introduced: Option<KubeVersion>,
    /// The first release without this built-in field.
    pub removed: Option<KubeVersion>,
}

/// What few schemas have, kept apart so that the rest stay small.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constraints {
    pub pattern: Option<SmolStr>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_minimum: bool,
    pub exclusive_maximum: bool,
    pub multiple_of: Option<f64>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,
    pub min_properties: Option<usize>,
    pub max_properties: Option<usize>,
    pub all_of: Vec<Arc<Schema>>,
    pub any_of: Vec<Arc<Schema>>,
    pub one_of: Vec<Arc<Schema>>,
    pub not: Option<Arc<Schema>>,
    pub rules: Vec<CelRule>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CelRule {
    pub rule: SmolStr,
    pub message: Option<SmolStr>,
    pub message_expression: Option<SmolStr>,
    pub field_path: Option<SmolStr>,
    pub optional_old_self: bool,
}

impl Type {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "object" => Self::Object,
            "array" => Self::Array,
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            _ => Self::Any,
        }
    }
}

impl Schema {
    pub(super) fn of(r#type: Type) -> Self {
        Self { r#type, ..Self::default() }
    }

    /// Takes any value as it is.
    pub(super) fn open() -> Self {
        Self { preserves_unknown_fields: true, ..Self::default() }
    }

    /// The schema of the value under `key`, be it a named field or an entry of a map.
    pub fn field(&self, key: &str) -> Option<&Arc<Schema>> {
        self.properties.get(key).or(self.additional_properties.as_ref())
    }

    pub fn step(&self, step: &Step) -> Option<&Arc<Schema>> {
        match step {
            Step::Key(key) => self.field(key),
            Step::Index(_) => self.items.as_ref(),
            Step::Any => self.items.as_ref().or(self.additional_properties.as_ref()),
        }
    }

    pub fn at(&self, path: &FieldPath) -> Option<&Schema> {
        path.steps().iter().try_fold(self, |schema, step| schema.step(step).map(Arc::as_ref))
    }

    /// Whether that release has this field.
    pub fn is_in(&self, release: KubeVersion) -> bool {
        self.introduced.is_none_or(|first| first <= release) && self.removed.is_none_or(|removed| release < removed)
    }

    pub fn rules(&self) -> &[CelRule] {
        self.constraints.as_ref().map_or(&[], |constraints| &constraints.rules)
    }
}
