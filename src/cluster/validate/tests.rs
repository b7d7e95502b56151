//! Verdicts and wording. `tests/real_tools/create.rs` holds the rules to a real server; these need none.

use super::*;
use crate::manifest::fixture::{object, objects};
use crate::source::{Fix, Severity};
use crate::yaml::fixture::node;

fn findings(text: &str) -> Vec<Finding> {
    validate_create(&object(text), &Schemas::default())
}

fn only(text: &str) -> Finding {
    let mut all = findings(text);
    assert_eq!(all.len(), 1, "{all:#?}");
    all.remove(0)
}

fn paths(findings: Vec<Finding>) -> Vec<String> {
    findings.into_iter().map(|finding| finding.path.unwrap_or_default()).collect()
}

fn fixed(text: &str) -> String {
    let Some(Fix::Replace { span, text: new, .. }) = only(text).fix else { panic!("no fix for {text}") };
    [&text[..span.range().start], &new, &text[span.range().end..]].concat()
}

fn pod(container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: a, {container}}}]}}}}"
    )
}

fn crd(spec_schema: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: notes.a.io}},
          spec: {{group: a.io, scope: Cluster, names: {{plural: notes, kind: Note}}, versions: [{{name: v1, served: true,
          storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {spec_schema}}}}}}}}}]}}}}"
    )
}

fn schemas_with(crd: &Object) -> Schemas {
    let mut schemas = Schemas::default();
    schemas.add_crd(crd);
    schemas
}

fn note(spec: &str) -> Object {
    object(&format!("{{apiVersion: a.io/v1, kind: Note, metadata: {{name: a}}, spec: {spec}}}"))
}

fn judged_by_rule(schema: &str, rule: &str, spec: &str) -> Vec<Code> {
    let crd = object(&crd(&format!("{{{schema}, x-kubernetes-validations: [{{rule: {rule:?}}}]}}")));
    validate_create(&note(spec), &schemas_with(&crd)).iter().map(|finding| finding.code).collect()
}

#[test]
fn the_seeds_that_a_real_server_accepts_are_valid() {
    let seeds = [
        include_str!("../../../tests/real_tools/seeds/custom.yaml"),
        include_str!("../../../tests/real_tools/seeds/pods.yaml"),
        include_str!("../../../tests/real_tools/seeds/workloads.yaml"),
        include_str!("../../../tests/real_tools/seeds/network.yaml"),
        include_str!("../../../tests/real_tools/seeds/cluster.yaml"),
    ];
    let seeds: Vec<_> = seeds.into_iter().flat_map(objects).collect();
    let schemas = schemas_with(&seeds[0]);
    seeds.iter().for_each(|seed| assert_eq!(validate_create(seed, &schemas), []));
}

#[test]
fn each_recorded_refusal_is_found_at_its_field() {
    for case in node(include_str!("refusals.yaml")).items() {
        let found = validate_create(&Object::written(case.get("object").unwrap().clone()), &Schemas::default());
        assert!(found.iter().all(Finding::is_error), "{found:#?}");
        let mut expected: Vec<_> = case.get("at").unwrap().items().iter().filter_map(Node::text).collect();
        let mut found = paths(found);
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn slips_come_with_their_fixes() {
    let slips = [
        ("env: [{name: A, value: yes}]", "env: [{name: A, value: \"yes\"}]"),
        ("ports: [{containerPort: '80'}]", "ports: [{containerPort: 80}]"),
        ("ports: [{containerport: 80}]", "ports: [{containerPort: 80}]"),
        ("imagePullPolicy: always", "imagePullPolicy: Always"),
        ("resources: {limits: {memory: 512MiB}}", "resources: {limits: {memory: 512Mi}}"),
    ];
    slips.into_iter().for_each(|(slip, meant)| assert_eq!(fixed(&pod(slip)), pod(meant)));
}

#[test]
fn a_misplaced_field_is_told_where_it_belongs() {
    let help = |container| only(&pod(container)).help.unwrap();
    assert_eq!(help("securityContext: {fsGroup: 1}"), "it belongs under `spec.securityContext`");
    assert_eq!(help("limits: {cpu: 1}"), "it belongs under `spec.containers[0].resources`");
    assert_eq!(help("volumes: []"), "it belongs under `spec`");
    assert_eq!(help("resources: {memory: 1Gi}"), "it may belong under `limits` or `requests`");
    assert!(help("warpDrive: true").contains("--openapi"));
}

#[test]
fn versions_are_judged_for_the_release_asked_for() {
    let verdict = |api_version: &str, release: &str| {
        let budget =
            object(&format!("{{apiVersion: {api_version}, kind: PodDisruptionBudget, metadata: {{name: a}}}}"));
        let found = validate_create(&budget, &Schemas::new(release.parse().unwrap()));
        found.into_iter().next().map(|finding| (finding.code, finding.fix))
    };
    let convert = Some(Fix::Convert { to: "policy/v1".into() });
    assert_eq!(verdict("policy/v1beta1", "1.25"), Some((Code::RemovedApi, convert.clone())));
    assert_eq!(verdict("policy/v1beta1", "1.24"), Some((Code::DeprecatedApi, convert)));
    assert_eq!(verdict("policy/v1", "1.20"), Some((Code::UnknownApi, None)));
    assert_eq!(verdict("policy/v2", "1.34"), Some((Code::UnknownApi, None)));
    assert_eq!(verdict("policy.example.com/v1", "1.34"), Some((Code::NoSchema, None)));
    assert_eq!(verdict("policy/v1", "1.34"), None);
}

#[test]
fn a_secret_value_is_in_no_message_and_no_fix() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: hunter2}, stringData: {b: 90210}}";
    let told = format!("{:?}", findings(secret));
    assert_eq!(paths(findings(secret)), ["data.a", "stringData.b"]);
    assert!(!told.contains("hunter2") && !told.contains("90210"), "{told}");
}

#[test]
fn unfinished_objects_get_one_calm_finding() {
    let sops = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: 'ENC[AES256_GCM]'}, sops: {mac: a}}";
    assert_eq!(only(sops).severity, Severity::Note);
    let variables = only(&pod("ports: [{containerPort: '${PORT}'}], imagePullPolicy: '${PULL}'"));
    assert_eq!(variables.message, "2 fields cannot be checked until placeholders such as `${PORT}` are filled in");
    let export = "{apiVersion: v1, kind: Namespace, status: {phase: Odd},
                   metadata: {name: a, resourceVersion: '7', uid: a, managedFields: [{fieldsV1: {'f:spec': {}}}]}}";
    assert_eq!(only(export).severity, Severity::Warning);
}

#[test]
fn a_custom_resource_is_judged_with_its_defaults() {
    let schema = "{type: object, required: [size], properties: {size: {type: integer, default: 1, maximum: 3},
        ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [protocol],
                items: {type: object, properties: {protocol: {type: string, default: TCP}}}}}}";
    let schemas = schemas_with(&object(&crd(schema)));
    let refused = |spec| paths(validate_create(&note(spec), &schemas));
    assert_eq!(refused("{size: null}"), [""; 0]);
    assert_eq!(refused("{size: 4, ports: [{}, {protocol: TCP}]}"), ["spec.size", "spec.ports[1]"]);
}

#[test]
fn rules_run_as_they_do_in_kubernetes() {
    let fields =
        "type: object, properties: {max-age: {type: integer}, a: {type: object, properties: {b: {type: string}}}}";
    let cases = [
        ("type: string", "self.size() == 2", "éé", "abc"),
        ("type: string", "duration(self) < duration('2h')", "1h", "1hx"),
        ("type: number", "self / 2.0 > 0.25", "1", "0"),
        ("x-kubernetes-int-or-string: true", "type(self) == int", "1", "a"),
        (fields, "has(self.?a.b)", "{a: {b: c}}", "{}"),
        ("type: array, x-kubernetes-list-type: set, items: {type: integer}", "self == [1, 2]", "[2, 1]", "[1]"),
        (fields, "self.max__dash__age > 0", "{max-age: 1}", "{}"),
        (fields, "self.?a.b.orValue('x') == 'x'", "{}", "{a: {b: c}}"),
    ];
    for (schema, rule, good, bad) in cases {
        assert_eq!(
            [good, bad].map(|spec| judged_by_rule(schema, rule, spec)),
            [vec![], vec![Code::InvalidField]],
            "{rule}"
        );
    }
}

#[test]
fn a_rule_beyond_us_is_neither_a_pass_nor_an_alarm() {
    let doubling = format!("[self]{}.size() > 0", ".map(a, a + a)".repeat(40));
    let deep = format!("{}true{}", "(".repeat(500), ")".repeat(500));
    for rule in ["self.novel()", "lists.range(9999999999).size() > 0", &doubling, &deep] {
        assert_eq!(judged_by_rule("type: string", rule, "a"), [Code::NotChecked], "{rule}");
    }
}

#[test]
fn transition_rules_pair_the_items_of_keyed_lists() {
    let schema =
        "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object, properties:
        {id: {type: integer}, size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}}";
    let schemas = schemas_with(&object(&crd(schema)));
    let (old, new) = (note("[{id: 1, size: 1}, {id: 2, size: 5}]"), note("[{id: 2, size: 4}, {id: 1, size: 1}]"));
    assert_eq!(paths(validate_transition(old.root(), &new, schemas.schema(&new.gvk()).unwrap())), ["spec[0].size"]);
}

#[test]
fn a_crd_is_refused_for_what_its_schema_gets_wrong() {
    let faults = [
        ("{type: array}", "`items` must be one schema"),
        ("{type: integer, default: a}", "`default` is a string"),
        ("{type: string, pattern: '(?=a)'}", "look-around"),
        ("{type: integer, x-kubernetes-validations: [{rule: self >}]}", "syntax error"),
        ("{type: object, x-kubernetes-validations: [{rule: has(self.a)}]}", "no field `a`"),
        ("{type: string, x-kubernetes-validations: [{rule: len(self) > 1}]}", "no function `len`"),
        ("{type: string, x-kubernetes-validations: [{rule: self.isEmpty()}]}", "no method `isEmpty`"),
        ("{type: string, x-kubernetes-validations: [{rule: self.matches('(')}]}", "unclosed group"),
        (
            "{type: array, items: {type: string, x-kubernetes-validations: [{rule: self.matches('a')}]}}",
            "cost too much",
        ),
    ];
    for (schema, reason) in faults {
        let message = only(&crd(schema)).message;
        assert!(message.contains(reason), "{message}");
    }
}
