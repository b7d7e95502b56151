//! One field of a kind. Its children are made when asked for, since a large CRD has thousands.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Shape;
use super::infer::infer;
use super::shape::POD_TEMPLATE_KIND;
use crate::schema::{KubeVersion, Schema, Type, describe_field, describe_type};
use crate::yaml::{FieldPath, Node, Step};

/// The top-level fields that every kind has.
const HEADER: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// Lists and maps are no level of their own: the children of `containers` are the fields of a container.
#[derive(Clone, Debug)]
pub struct Field {
    /// With `[*]` for each list or map on the way.
    pub path: FieldPath,
    pub schema: Arc<Schema>,
    pub required: bool,
    /// No schema declares it: objects have it, or it belongs to a built-in type that they seem to embed.
    pub inferred: bool,
    /// The built-in type that is embedded here. Types nested in it, such as its containers, are not marked again.
    pub shape: Option<Shape>,
    is_within_shape: bool,
    /// The built-in type that declares a field like this one, and so describes it.
    owner: Option<SmolStr>,
    /// The same field in that built-in type.
    built_in: Option<Arc<Schema>>,
    /// The schema inferred from the values that objects have in this field.
    observed: Option<Arc<Schema>>,
    /// Built-in fields that this release lacks are left out.
    release: Option<KubeVersion>,
}

impl Field {
    /// The top of a kind. `objects` fill in wherever `schema` is missing or accepts anything.
    pub fn root(schema: Option<&Arc<Schema>>, objects: &[&Node]) -> Self {
        let open = || Schema { r#type: Type::Object, preserves_unknown_fields: true, ..Schema::default() };
        let mut whole = schema.map_or_else(open, |schema| Schema::clone(schema));
        if schema.is_none() {
            whole
                .properties
                .extend(HEADER.iter().filter_map(|&name| Some((name.into(), POD_TEMPLATE_KIND.field(name)?.clone()))));
        }
        let built_in = schema.filter(|schema| schema.type_name.is_some()).cloned();
        Self {
            path: FieldPath::ROOT,
            schema: Arc::new(whole),
            required: false,
            inferred: schema.is_none(),
            shape: None,
            is_within_shape: false,
            owner: None,
            observed: built_in.is_none().then(|| infer(objects)),
            built_in,
            release: None,
        }
    }

    pub fn in_release(self, release: Option<KubeVersion>) -> Self {
        Self { release, ..self }
    }

    pub fn name(&self) -> &str {
        self.path.last_key().unwrap_or_default()
    }

    /// The schema of one value of this field, inside any lists and maps.
    pub fn element(&self) -> &Arc<Schema> {
        element(&self.schema)
    }

    /// In alphabetical order.
    pub fn children(&self) -> Vec<Self> {
        let mut names: Vec<_> = self.child_names().collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().filter_map(|name| self.child(name)).collect()
    }

    pub fn has_children(&self) -> bool {
        self.child_names().next().is_some()
    }

    pub fn child(&self, name: &str) -> Option<Self> {
        let field_of = |schema: &Arc<Schema>| element(schema).properties.get(name).cloned();
        let declared = field_of(&self.schema);
        let observed = self.observed.as_ref().and_then(field_of);
        let built_in = self.built_in.as_ref().and_then(field_of);
        let mut inferred = declared.is_none() || (self.inferred && !self.is_header(name));
        let mut schema = declared.or_else(|| built_in.clone().or(observed.clone()).filter(|_| self.is_open()))?;
        if self.release.is_some_and(|release| !schema.is_in(release)) {
            return None;
        }

        // Where a CRD declares no fields, only the objects can show that a pod is embedded.
        let is_undeclared = is_open(element(&schema)) && element(&schema).properties.is_empty();
        let evidence = observed.as_ref().filter(|_| is_undeclared).unwrap_or(&schema);
        let shape = if self.is_within_shape { None } else { Shape::of(element(evidence)) };
        if let Some(observed) = observed.as_ref().filter(|_| is_undeclared && schema.r#type == Type::Any) {
            (schema, inferred) =
                (Arc::new(Schema { description: schema.description.clone(), ..(**observed).clone() }), true);
        }

        let owner = if self.is_header(name) { Some(&*POD_TEMPLATE_KIND) } else { self.built_in.as_ref().map(element) };
        Some(Self {
            path: self.element_path().child(name),
            required: !inferred && self.element().required.iter().any(|required| required == name),
            inferred,
            shape,
            is_within_shape: self.is_within_shape || shape.is_some(),
            owner: owner.and_then(|owner| owner.type_name.clone()),
            built_in: (element(&schema).type_name.is_some().then(|| schema.clone()))
                .or(built_in)
                .or_else(|| shape?.built_in().cloned()),
            observed,
            schema,
            release: self.release,
        })
    }

    /// Follows an object's own path as far as there are fields, and returns the steps that are left over.
    /// Those lead into the field's lists and maps, or to something unknown.
    pub fn follow<'a>(&self, mut steps: &'a [Step]) -> (Self, &'a [Step]) {
        let mut field = self.clone();
        while let Some([Step::Key(name), rest @ ..]) = steps.get(field.levels()..)
            && let Some(child) = field.child(name)
        {
            (field, steps) = (child, rest);
        }
        (field, steps)
    }

    /// How many lists and maps lie between the field and its [`Field::element`].
    pub fn levels(&self) -> usize {
        std::iter::successors(inner(&self.schema), |schema| inner(schema)).count()
    }

    /// Whether a tree shows it closed at first. A Pod's own `spec` is not embedded in anything.
    pub fn is_folded(&self) -> bool {
        self.shape.is_some() && self.path.steps().len() > 1
    }

    pub fn description(&self) -> Option<SmolStr> {
        let own = self.schema.description.as_ref().or(self.element().description.as_ref());
        let of_built_in_type = || {
            let of_field = self.owner.as_ref().and_then(|owner| describe_field(owner, self.name()));
            of_field.or_else(|| describe_type(element(self.built_in.as_ref()?).type_name.as_ref()?))
        };
        own.filter(|text| !text.trim().is_empty()).cloned().or_else(|| of_built_in_type().map(SmolStr::new_static))
    }

    /// Spelt as kubectl spells it: `[]Container`, `map[string]string`.
    pub fn type_label(&self) -> String {
        type_label(&self.schema)
    }

    pub(super) fn is_built_in(&self) -> bool {
        self.built_in.as_ref().is_some_and(|built_in| Arc::ptr_eq(built_in, &self.schema))
    }

    fn is_header(&self, name: &str) -> bool {
        self.path.is_root() && HEADER.contains(&name)
    }

    fn is_open(&self) -> bool {
        is_open(self.element()) || (self.inferred && self.element().type_name.is_none())
    }

    fn child_names(&self) -> impl Iterator<Item = &SmolStr> {
        let undeclared = self.observed.iter().chain(&self.built_in).filter(|_| self.is_open());
        std::iter::once(&self.schema).chain(undeclared).flat_map(|schema| element(schema).properties.keys())
    }

    fn element_path(&self) -> FieldPath {
        self.path.steps().iter().cloned().chain(std::iter::repeat_n(Step::Any, self.levels())).collect()
    }
}

fn inner(schema: &Schema) -> Option<&Arc<Schema>> {
    schema.items.as_ref().or(schema.additional_properties.as_ref().filter(|_| schema.properties.is_empty()))
}

fn element(schema: &Arc<Schema>) -> &Arc<Schema> {
    inner(schema).map_or(schema, element)
}

fn is_open(schema: &Schema) -> bool {
    schema.preserves_unknown_fields || schema.r#type == Type::Any
}

fn type_label(schema: &Schema) -> String {
    let name = match (schema.r#type, inner(schema)) {
        (Type::Array, Some(items)) => return format!("[]{}", type_label(items)),
        (_, Some(values)) => return format!("map[string]{}", type_label(values)),
        (Type::Array, None) => "[]Object",
        (Type::Object | Type::Any, None) => {
            schema.type_name.as_ref().and_then(|name| name.rsplit('.').next()).unwrap_or("Object")
        }
        (Type::String, None) => "string",
        (Type::Integer, None) => "integer",
        (Type::Number, None) => "number",
        (Type::Boolean, None) => "boolean",
        (Type::IntOrString, None) => "IntOrString",
        (Type::Quantity, None) => "Quantity",
    };
    name.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::explain::fixture::{field, root_of};
    use crate::yaml::fixture::{node, path};

    const STRIPPED_POD: &str = "
        template:
          type: object
          properties:
            spec:
              type: object
              properties:
                containers: {type: array, items: {type: object, required: [name], properties: {
                  name: {type: string, description: Ours.}, image: {type: string}}}}";

    #[test]
    fn a_named_release_shows_only_its_own_fields() {
        let spec = crate::schema::builtin_type("io.k8s.api.core.v1.PodSpec");
        let has_field = |minor: Option<u32>| {
            let root = Field::root(spec.as_ref(), &[]).in_release(minor.map(|minor| KubeVersion { minor }));
            root.child("workloadRef").is_some()
        };
        assert_eq!([None, Some(34), Some(35), Some(36)].map(has_field), [true, false, true, false]);
    }

    #[test]
    fn an_embedded_pod_is_named_once_and_gets_its_descriptions_back() {
        let root = root_of(STRIPPED_POD, &[]);
        let shapes = ["spec", "spec.template", "spec.template.spec"].map(|at| field(&root, at).shape);
        assert_eq!(shapes, [None, Some(Shape::PodTemplate), None]);
        let image = field(&root, "spec.template.spec.containers[0].image");
        assert_eq!(image.path, path("spec.template.spec.containers[*].image"));
        assert_eq!(image.description().as_deref(), describe_field("io.k8s.api.core.v1.Container", "image"));
        let name = field(&root, "spec.template.spec.containers[0].name");
        assert_eq!((name.required, name.description().as_deref()), (true, Some("Ours.")));
    }

    #[test]
    fn a_list_of_containers_among_other_things_is_no_pod_spec() {
        let root = root_of("{containers: {type: array}, retention: {type: string}, shards: {type: integer}}", &[]);
        assert_eq!(field(&root, "spec").shape, None);
    }

    #[test]
    fn every_kind_has_the_standard_metadata() {
        let labels = field(&root_of("{}", &[]), "metadata.labels");
        assert_eq!(labels.type_label(), "map[string]string");
        assert!(labels.description().is_some() && !labels.inferred);
    }

    #[test]
    fn without_a_schema_the_fields_come_from_objects() {
        let objects = [node("spec: {port: 80, hosts: [{name: a}]}"), node("spec: {port: http, labels: {a: b}}")];
        let root = Field::root(None, &objects.each_ref());
        let fields = field(&root, "spec").children();
        let summary: Vec<_> = fields.iter().map(|field| format!("{} {}", field.name(), field.type_label())).collect();
        assert_eq!(summary, ["hosts []Object", "labels map[string]string", "port IntOrString"]);
        assert!(fields.iter().all(|field| field.inferred && !field.required));
    }

    #[test]
    fn objects_fill_in_only_where_a_crd_accepts_anything() {
        let object = node("spec: {stray: 1, free: {spec: {containers: [{image: a}]}}}");
        let root = root_of("free: {type: object, x-kubernetes-preserve-unknown-fields: true}", &[&object]);
        assert!(field(&root, "spec").child("stray").is_none());
        assert_eq!(field(&root, "spec.free").shape, Some(Shape::PodTemplate));
        let unset = field(&root, "spec.free.spec.containers[0].imagePullPolicy");
        assert!(unset.inferred && unset.description().is_some());
    }
}
