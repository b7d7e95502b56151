//! OpenAPI schema objects to [`Schema`]s.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{CelRule, Constraints, KubeVersion, ListType, Schema, Type, object_meta};
use crate::source::limits::NESTING;
use crate::yaml::Node;

/// The named types of one OpenAPI document, each read once, when first needed.
#[derive(Debug, Default)]
pub(super) struct Definitions {
    written: FxHashMap<SmolStr, Definition>,
    read: Mutex<FxHashMap<SmolStr, Arc<Schema>>>,
}

#[derive(Debug)]
pub(super) enum Definition {
    Json(&'static str),
    Tree(Node),
}

impl Definitions {
    pub fn new(written: impl Iterator<Item = (SmolStr, Definition)>) -> Self {
        Self { written: written.collect(), read: Mutex::default() }
    }

    pub fn schema(&self, name: &str) -> Option<Arc<Schema>> {
        let mut read = self.read.lock().unwrap_or_else(PoisonError::into_inner);
        Reader { written: &self.written, read: &mut read, depth: 0 }.named(name)
    }
}

/// A schema that stands alone, as those in a CRD do.
fn read_schema(node: &Node) -> Arc<Schema> {
    Reader { written: &FxHashMap::default(), read: &mut FxHashMap::default(), depth: 0 }.schema(node)
}

/// A JSON schema that may refer to its own definitions, as a chart's `values.schema.json` does.
pub fn read_json_schema(node: &Node) -> Arc<Schema> {
    let named = ["definitions", "$defs"].into_iter().filter_map(|key| node.get(key)).flat_map(Node::entries);
    let written = named.map(|entry| (entry.key.text.clone(), Definition::Tree(entry.value.clone()))).collect();
    Reader { written: &written, read: &mut FxHashMap::default(), depth: 0 }.schema(node)
}

/// The schema of a whole custom resource.
pub fn read_resource(node: &Node) -> Arc<Schema> {
    let mut schema = read_schema(node);
    add_standard_fields(Arc::make_mut(&mut schema));
    schema
}

/// Every resource has these, and its CRD may only narrow the name.
fn add_standard_fields(schema: &mut Schema) {
    let mut metadata = object_meta();
    let declared = schema.properties.get("metadata");
    for key in ["name", "generateName"] {
        if let Some(narrowed) = declared.and_then(|declared| declared.properties.get(key)) {
            Arc::make_mut(&mut metadata).properties.insert(key.into(), narrowed.clone());
        }
    }
    schema.properties.insert("metadata".into(), metadata);
    for key in ["apiVersion", "kind"] {
        schema.properties.entry(key.into()).or_insert_with(|| Arc::new(Schema::of(Type::String)));
    }
}

struct Reader<'a> {
    written: &'a FxHashMap<SmolStr, Definition>,
    read: &'a mut FxHashMap<SmolStr, Arc<Schema>>,
    depth: usize,
}

impl Reader<'_> {
    fn named(&mut self, name: &str) -> Option<Arc<Schema>> {
        if let Some(known) = self.read.get(name) {
            return Some(known.clone());
        }
        let (name, definition) = self.written.get_key_value(name).filter(|_| self.depth < NESTING)?;
        let node = match definition {
            Definition::Json(json) => Node::from_json(&serde_json::from_str(json).ok()?),
            Definition::Tree(node) => node.clone(),
        };
        // What a type finds when it meets itself, so that every schema is a finite tree.
        let stop = Schema { type_name: Some(name.clone()), is_recursion: true, ..Schema::open() };
        self.read.insert(name.clone(), Arc::new(stop));
        let mut schema = Arc::unwrap_or_clone(self.schema(&node));
        schema.type_name = Some(name.clone());
        if name.ends_with(".resource.Quantity") {
            schema = Schema { r#type: Type::Quantity, constraints: None, ..schema };
        }
        // A named object without fields, such as RawExtension, holds anything.
        schema.preserves_unknown_fields |= matches!(schema.r#type, Type::Object | Type::Any)
            && schema.properties.is_empty()
            && schema.additional_properties.is_none();
        let schema = Arc::new(schema);
        self.read.insert(name.clone(), schema.clone());
        Some(schema)
    }

    fn schema(&mut self, node: &Node) -> Arc<Schema> {
        self.depth += 1;
        // OpenAPI v3 allows nothing beside `$ref`, so it wraps the reference to add a default or a description.
        let wrapped = || node.get("allOf")?.items().first()?.text_of("$ref");
        let schema = match node.text_of("$ref").or_else(wrapped) {
            Some(reference) => self.reference(reference, node),
            None => Arc::new(self.inline(node)),
        };
        self.depth -= 1;
        schema
    }

    fn field(&mut self, node: &Node) -> Arc<Schema> {
        let mut schema = self.schema(node);
        // A CRD's schema, which has no named types, cannot set these.
        if self.written.is_empty() {
            return schema;
        }
        let [introduced, removed] =
            ["x-introduced", "x-removed"].map(|key| node.text_of(key)?.parse::<KubeVersion>().ok());
        if introduced.or(removed).is_some() {
            let schema = Arc::make_mut(&mut schema);
            (schema.introduced, schema.removed) = (introduced, removed);
        }
        schema
    }

    fn reference(&mut self, reference: &str, node: &Node) -> Arc<Schema> {
        let name = reference.rsplit('/').next().unwrap_or_default();
        let mut schema = self.named(name).unwrap_or_else(|| Arc::new(Schema::open()));
        if let Some(default) = node.get("default") {
            Arc::make_mut(&mut schema).default = Some(default.clone());
        }
        if let Some(description) = text(node, "description") {
            Arc::make_mut(&mut schema).description = Some(description);
        }
        schema
    }

    fn inline(&mut self, node: &Node) -> Schema {
        let mut schema = Schema::default();
        let mut constraints = Constraints::default();
        for entry in node.entries() {
            let value = &entry.value;
            match entry.key.text.as_str() {
                "type" => schema.r#type = Type::named(value.text().unwrap_or_default()),
                "description" => schema.description = shared_text(value),
                "properties" => {
                    let fields = value.entries().iter();
                    schema.properties =
                        fields.map(|field| (field.key.text.clone(), self.field(&field.value))).collect();
                }
                "required" => schema.required = texts(Some(value)),
                "items" => schema.items = Some(self.schema(value)),
                "additionalProperties" if is_true(value) => schema.additional_properties = Some(Arc::default()),
                "additionalProperties" => schema.additional_properties = value.as_map().map(|_| self.schema(value)),
                "default" if !value.is_null() => schema.default = Some(value.clone()),
                "enum" => schema.allowed_values = value.items().to_vec(),
                "format" => schema.format = shared_text(value),
                "nullable" => schema.nullable = is_true(value),
                "x-kubernetes-preserve-unknown-fields" => schema.preserves_unknown_fields = is_true(value),
                "x-kubernetes-embedded-resource" => schema.is_embedded_resource = is_true(value),
                "x-kubernetes-patch-merge-key" => schema.merge_key = shared_text(value),
                "x-kubernetes-list-type" => schema.list_type = list_type(value, node),
                key => self.constraint(key, value, &mut constraints),
            }
        }
        if node.get("x-kubernetes-int-or-string").is_some_and(is_true)
            || node.text_of("format") == Some("int-or-string")
        {
            schema.r#type = Type::IntOrString;
        }
        if schema.is_embedded_resource {
            add_standard_fields(&mut schema);
        }
        schema.constraints = (constraints != Constraints::default()).then(|| Box::new(constraints));
        schema
    }

    fn constraint(&mut self, key: &str, value: &Node, constraints: &mut Constraints) {
        let count = || value.as_i64().and_then(|count| count.try_into().ok());
        let mut each = || value.items().iter().map(|item| self.schema(item)).collect();
        match key {
            "pattern" => constraints.pattern = shared_text(value),
            "minimum" => constraints.minimum = value.as_f64(),
            "maximum" => constraints.maximum = value.as_f64(),
            "exclusiveMinimum" => constraints.exclusive_minimum = is_true(value),
            "exclusiveMaximum" => constraints.exclusive_maximum = is_true(value),
            "multipleOf" => constraints.multiple_of = value.as_f64(),
            "minLength" => constraints.min_length = count(),
            "maxLength" => constraints.max_length = count(),
            "minItems" => constraints.min_items = count(),
            "maxItems" => constraints.max_items = count(),
            "minProperties" => constraints.min_properties = count(),
            "maxProperties" => constraints.max_properties = count(),
            "allOf" => constraints.all_of = each(),
            "anyOf" => constraints.any_of = each(),
            "oneOf" => constraints.one_of = each(),
            "not" => constraints.not = value.as_map().map(|_| self.schema(value)),
            "x-kubernetes-validations" => constraints.rules = value.items().iter().filter_map(cel_rule).collect(),
            _ => {}
        }
    }
}

fn list_type(name: &Node, schema: &Node) -> ListType {
    match name.text() {
        Some("set") => ListType::Set,
        Some("map") => ListType::Map(texts(schema.get("x-kubernetes-list-map-keys"))),
        _ => ListType::Atomic,
    }
}

fn cel_rule(node: &Node) -> Option<CelRule> {
    Some(CelRule {
        rule: text(node, "rule")?,
        message: text(node, "message"),
        message_expression: text(node, "messageExpression"),
        field_path: text(node, "fieldPath"),
        optional_old_self: node.get("optionalOldSelf").is_some_and(is_true),
    })
}

fn is_true(node: &Node) -> bool {
    node.as_bool() == Some(true)
}

/// Shares the text with the tree, which matters for the megabytes of descriptions in CRDs.
fn shared_text(node: &Node) -> Option<SmolStr> {
    node.as_scalar().filter(|_| !node.is_null()).map(|scalar| scalar.text.clone())
}

fn text(node: &Node, key: &str) -> Option<SmolStr> {
    shared_text(node.get(key)?)
}

pub(super) fn texts(list: Option<&Node>) -> Vec<SmolStr> {
    list.map_or(&[][..], Node::items).iter().filter_map(shared_text).collect()
}
