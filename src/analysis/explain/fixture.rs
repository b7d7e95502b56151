//! Shorthand for tests.

use super::Field;
use crate::manifest::Gvk;
use crate::manifest::fixture::object;
use crate::schema::Schemas;
use crate::yaml::Node;
use crate::yaml::fixture::{node, path};

pub fn widget() -> Gvk {
    Gvk::new("example.com/v1", "Widget")
}

/// The built-in kinds and a Widget whose `spec` has this schema.
pub fn schemas_with(spec: &str) -> Schemas {
    let mut schemas = Schemas::default();
    schemas.add_crd(&object(&format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Widget, plural: widgets, shortNames: [wg]}}
  versions:
  - {{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {}}}}}}}}}",
        node(spec).to_json()
    )));
    schemas
}

/// A Widget whose `spec` has these properties.
pub fn root_of(properties: &str, objects: &[&Node]) -> Field {
    let schemas = schemas_with(&format!("{{type: object, properties: {}}}", node(properties).to_json()));
    Field::root(schemas.schema(&widget()), objects)
}

pub fn field(root: &Field, at: &str) -> Field {
    let path = path(at);
    let (field, rest) = root.follow(path.steps());
    assert_eq!(rest, [], "{at}");
    field
}
