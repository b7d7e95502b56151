//! What must hold for any conversion, and the meanings that single ones must keep.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::manifest::fixture::object;
use crate::yaml::fixture::{node, path};
use crate::yaml::{differences, to_yaml};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Box, plural: boxes}
  versions:
  - {name: v0, served: false, storage: false, schema: &any {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  - {name: v1, served: true, storage: true, schema: *any}
  - name: v2
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              a: {x-kubernetes-preserve-unknown-fields: true}
              b: {type: array, items: {type: object, properties: {a: {type: string}}}}
              c: {type: object, additionalProperties: {type: object, properties: {b: {type: string}}}}
              size: {type: integer, default: 3}
";

/// Objects that use every field whose shape or default differs, each with the versions that can hold it.
const SAMPLES: &[(&str, &[&str])] = &[
    (
        "{apiVersion: extensions/v1beta1, kind: Deployment, spec: {rollbackTo: {revision: 2}, template: {metadata: {labels: {a: b}}}}}",
        &["apps/v1beta1", "apps/v1beta2", "apps/v1"],
    ),
    ("{apiVersion: extensions/v1beta1, kind: DaemonSet, spec: {templateGeneration: 4}}", &["apps/v1beta2", "apps/v1"]),
    (
        "{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {name: b}}},
          rules: [{http: {paths: [{pathType: Exact, backend: {service: {name: c, port: {number: 80}}}}]}}]}}",
        &["extensions/v1beta1", "networking.k8s.io/v1beta1"],
    ),
    (
        "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {behavior: {scaleDown: {selectPolicy: Min}}, metrics: [
          {type: Object, object: {describedObject: {kind: A, name: a}, metric: {name: m}, target: {type: AverageValue, averageValue: 1k}}},
          {type: External, external: {metric: {name: m, selector: {matchLabels: {a: b}}}, target: {type: Value, value: '2'}}},
          {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}}",
        &["autoscaling/v1", "autoscaling/v2beta1", "autoscaling/v2beta2"],
    ),
    ("{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {selector: {}}}", &["policy/v1beta1"]),
    (
        "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, endpoints: [{zone: a, deprecatedTopology: {b: c}}]}",
        &["discovery.k8s.io/v1beta1"],
    ),
    (
        "{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: {devices: {requests: [{name: a, exactly: {count: 2}}]}}}",
        &["resource.k8s.io/v1beta1", "resource.k8s.io/v1beta2"],
    ),
    (CRD, &["apiextensions.k8s.io/v1beta1"]),
];

fn schemas() -> Schemas {
    let mut schemas = Schemas::default();
    schemas.add_crd(&object(CRD));
    schemas
}

fn converted(text: &str, to: &str) -> Node {
    convert(&node(text), to, &schemas()).unwrap().root
}

fn any_value() -> impl Strategy<Value = Value> {
    let awkward = prop::sample::select(vec!["", "yes", "0644", "1e3", "null", "a: b", " a", "a\n", "# a", "~"]);
    let text = prop_oneof![awkward.prop_map(String::from), any::<String>()];
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        let key = prop::sample::select(vec!["a", "b", "c", "d.e", "on"]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map(key, inner, 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// The places at which `back` lacks or alters something that `original` has.
fn damage(original: &Node, back: &Node) -> Vec<FieldPath> {
    let mut damaged = Vec::new();
    original.walk(&mut |path, value| {
        let is_intact = back.at(path).is_some_and(|it| value.as_scalar().is_none() || it == value);
        if !is_intact && !damaged.iter().any(|parent: &FieldPath| parent.covers(path)) {
            damaged.push(path.clone());
        }
    });
    damaged
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_object_survives_writing_reading_and_conversion_to_its_own_version(spec in any_value()) {
        let original = Node::from_json(&json!({"apiVersion": "example.com/v2", "kind": "Box", "spec": spec}));
        let read = node(&to_yaml(&original));
        prop_assert_eq!(convert(&read, "example.com/v2", &schemas()), Ok(Converted { root: original, losses: vec![] }));
    }

    #[test]
    fn a_custom_resource_loses_exactly_what_is_reported(spec in any_value()) {
        let original = Node::from_json(&json!({"apiVersion": "example.com/v1", "kind": "Box", "spec": spec}));
        let there = convert(&original, "example.com/v2", &schemas()).unwrap();
        let back = convert(&there.root, "example.com/v1", &schemas()).unwrap();
        let reported: Vec<_> = there.losses.into_iter().chain(back.losses).map(|loss| loss.path).collect();
        prop_assert_eq!(damage(&original, &back.root), reported);
    }

    #[test]
    fn a_built_in_object_comes_back_whole_with_fields_that_we_do_not_know(extra in any_value()) {
        for (text, versions) in SAMPLES {
            let mut original = node(text);
            original.put(&["spec", "unknown"], Node::from_json(&extra));
            for version in *versions {
                let there = convert(&original, version, &Schemas::default()).unwrap();
                let back = convert(&there.root, original.word(&["apiVersion"]), &Schemas::default()).unwrap();
                prop_assert_eq!(there.root.word(&["apiVersion"]), *version);
                prop_assert_eq!(damage(&original, &back.root), [], "through {}", version);
            }
        }
    }
}

#[test]
fn only_defaults_that_change_are_written() {
    let added = |text: &str, to| {
        let (old, new) = (node(text), converted(text, to));
        differences(&old, &new).iter().skip(1).map(|it| it.path.to_string()).collect::<Vec<_>>()
    };
    let recreated = "{apiVersion: extensions/v1beta1, kind: Deployment, spec: {strategy: {type: Recreate}}}";
    assert_eq!(added(recreated, "apps/v1"), ["spec.revisionHistoryLimit", "spec.progressDeadlineSeconds"]);
    assert_eq!(added("{apiVersion: apps/v1beta2, kind: Deployment, spec: {}}", "apps/v1"), [""; 0]);
    assert_eq!(added("{apiVersion: example.com/v2, kind: Box, spec: {}}", "example.com/v1"), ["spec.size"]);
    assert_eq!(added("{apiVersion: example.com/v1, kind: Box, spec: {}}", "example.com/v2"), [""; 0]);
}

#[test]
fn an_old_definition_goes_on_keeping_unknown_fields() {
    let old = "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, spec: {version: v1}}";
    let versions = "[{name: v1, served: true, storage: true,
                      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]";
    assert_eq!(converted(old, "apiextensions.k8s.io/v1").at(&path("spec.versions")), Some(&node(versions)));
}

#[test]
fn what_cannot_be_done_is_an_error() {
    let error = |to, schemas: &Schemas| {
        convert(&node("{apiVersion: example.com/v1, kind: Box}"), to, schemas).unwrap_err().to_string()
    };
    assert!(error("example.com/v9", &schemas()).contains("example.com/v9 Box does not exist"));
    assert!(error("example.com/v0", &schemas()).contains("does not serve"));
    assert!(error("example.com/__internal", &schemas()).contains("__internal"));
    assert!(error("example.com/v2", &Schemas::default()).contains("--crd"));
    let mut hooked = Schemas::default();
    hooked.add_crd(&object(&format!("{CRD}  conversion: {{strategy: Webhook}}")));
    assert!(error("example.com/v2", &hooked).contains("webhook"));
}
