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
        include_str!("../../../tests/real_tools/seeds/later.yaml"),
    ];
    let seeds: Vec<_> = seeds.into_iter().flat_map(objects).collect();
    let schemas = schemas_with(&seeds[0]);
    seeds.iter().for_each(|seed| assert_eq!(validate_create(seed, &schemas), []));
}

#[test]
fn each_recorded_refusal_is_found_at_its_field() {
    let oldest = Schemas::new(Some(KubeVersion::OLDEST));
    for case in node(include_str!("refusals.yaml")).items() {
        let found = validate_create(&Object::written(case.get("object").unwrap().clone()), &oldest);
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
    for (slip, meant) in slips {
        assert_eq!(fixed(&pod(slip)), pod(meant));
    }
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
    let judged = |api_version: &str, release: &str| {
        let budget =
            object(&format!("{{apiVersion: {api_version}, kind: PodDisruptionBudget, metadata: {{name: a}}}}"));
        let found = validate_create(&budget, &Schemas::new(release.parse().ok()));
        found.into_iter().next().map(|finding| (finding.code, finding.fix))
    };
    let convert = Some(Fix::Convert { to: "policy/v1".into() });
    assert_eq!(judged("policy/v1beta1", "1.25"), Some((Code::RemovedApi, convert.clone())));
    assert_eq!(judged("policy/v1beta1", "1.24"), Some((Code::DeprecatedApi, convert)));
    assert_eq!(judged("policy/v1", "1.20"), Some((Code::UnknownApi, None)));
    assert_eq!(judged("policy/v2", "1.34"), Some((Code::UnknownApi, None)));
    assert_eq!(judged("policy.example.com/v1", "1.34"), Some((Code::NoSchema, None)));
    assert_eq!(judged("policy/v1", "1.34"), None);
}

/// Whether the object is refused with no release named, and then by 1.34, 1.35, 1.36, 1.37 and 1.45: `x` for refused.
fn refused_by(text: &str) -> String {
    let releases = [None, Some(34), Some(35), Some(36), Some(37), Some(45)];
    let schemas = releases.map(|minor| Schemas::new(minor.map(|minor| KubeVersion { minor })));
    let is_refused = |schemas| validate_create(&object(text), schemas).iter().any(Finding::is_error);
    schemas.iter().map(|schemas| if is_refused(schemas) { 'x' } else { '.' }).collect()
}

fn named(api_version: &str, kind: &str, name: &str, spec: &str) -> String {
    format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}")
}

fn pod_with(spec: &str) -> String {
    named("v1", "Pod", "a", &format!("containers: [{{name: a, image: a}}], {spec}"))
}

#[test]
fn a_kind_is_valid_in_the_releases_that_serve_it() {
    let binding = |version: &str, spec: &str| {
        named(&format!("admissionregistration.k8s.io/{version}"), "MutatingAdmissionPolicyBinding", "a", spec)
    };
    assert_eq!(refused_by(&binding("v1", "policyName: a")), ".xx...");
    assert_eq!(refused_by(&binding("v1beta1", "policyName: a")), ".xxxxx");
    assert_eq!(refused_by(&binding("v1alpha1", "policyName: a")), "xxxxxx");
    for version in ["v1", "v1beta1"] {
        assert_eq!(only(&binding(version, "policyNmae: a")).help.unwrap(), "did you mean `policyName`?");
    }
    let group = named("scheduling.k8s.io/v1alpha3", "PodGroup", "a", "");
    assert!(only(&group).message.ends_with("is not served unless the cluster turns it on"));
}

#[test]
fn the_patch_of_a_mutating_policy_must_compile() {
    let spec = "reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: '1'}}],
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}";
    let found = only(&named("admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "a", spec));
    assert_eq!(found.message, "`expression` does not compile: it gives a whole number, not a list");
}

#[test]
fn a_field_is_valid_in_the_releases_that_have_it() {
    assert_eq!(refused_by(&pod_with("workloadRef: {name: a, podGroup: b}")), ".x.xxx");
    assert_eq!(refused_by(&pod_with("volumes: [{name: a, emptyDir: {mode: 448}}]")), ".xxx..");
    let mistyped = only(&pod_with("volumes: [{name: a, emptyDir: {mode: high}}]"));
    assert_eq!(mistyped.message, "`mode` is a string, but must be a whole number");
    let of_no_one_release = pod_with("workloadRef: {name: a, podGroup: b}, schedulingGroup: {podGroupName: a}");
    assert_eq!(refused_by(&of_no_one_release), "xxxxxx");
    let early = validate_create(&object(&pod_with("schedulingGroup: {}")), &Schemas::new("1.35".parse().ok()));
    assert_eq!(early[0].message, "`schedulingGroup` is not a field before Kubernetes 1.36");
}

#[test]
fn past_the_known_releases_only_a_near_miss_is_an_error() {
    assert_eq!(refused_by(&pod("readinesProbe: {}")), "xxxxxx");
    assert_eq!(refused_by(&pod("imagee: b")), "xxxxxx");
    assert_eq!(refused_by(&pod("warpDrive: true")), "xxxxx.");
}

#[test]
fn a_rule_changes_with_the_release_that_turns_its_gate_on() {
    let peer = |cidr: &str| {
        let spec = format!("ingress: [{{from: [{{ipBlock: {{cidr: '{cidr}'}}}}]}}]");
        named("networking.k8s.io/v1", "NetworkPolicy", "a", &spec)
    };
    let scaler = |more: &str| {
        let spec =
            format!("maxReplicas: 2, scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: a}}, {more}");
        named("autoscaling/v2", "HorizontalPodAutoscaler", "a", &spec)
    };
    let external = "metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}]";
    let projected = |source: &str| pod_with(&format!("volumes: [{{name: a, projected: {{sources: [{source}]}}}}]"));
    let from_file = "volumes: [{name: v}], initContainers: [{name: b, image: b,
        env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: p, key: K}}}]}]";
    let restart_all = "restartPolicy: Never,
        restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [1]}}]";
    let rolling = "updateStrategy: {rollingUpdate: {maxUnavailable: 0}}, selector: {matchLabels: {a: b}},
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}";
    let cases = [
        (named("v1", "Service", "1st", "ports: [{port: 80}]"), ".xx..."),
        (peer("10.1.2.3/8"), "...xxx"),
        (peer("010.0.0.0/8"), "...xxx"),
        (peer("::ffff:1.2.3.0/120"), "...xxx"),
        (peer("2001:DB8::/32"), "......"),
        (scaler(&format!("minReplicas: 0, {external}")), ".xxx.."),
        (scaler("minReplicas: 0"), "xxxxxx"),
        (scaler("behavior: {scaleUp: {tolerance: -1}}"), "..xxxx"),
        (pod_with(from_file), ".x...."),
        (pod(restart_all), "..x..."),
        (pod_with("hostnameOverride: A"), "..xxxx"),
        (pod_with("volumes: [{name: a, image: {}}]"), "..xxxx"),
        (projected("{clusterTrustBundle: {path: a}}"), "....xx"),
        (projected("{clusterTrustBundle: {name: a, path: a}}, {clusterTrustBundle: {name: b, path: a}}"), "....xx"),
        (projected("{clusterTrustBundle: {name: a, path: a}, secret: {name: b}}"), "....xx"),
        (projected("{podCertificate: {signerName: a.io/b, keyType: DSA, keyPath: a}}"), "....xx"),
        (named("apps/v1", "StatefulSet", "a", rolling), "....xx"),
    ];
    for (text, expected) in cases {
        assert_eq!(refused_by(&text), expected, "{text}");
    }
}

#[test]
fn a_message_expression_is_held_to_the_cost_budget() {
    let is_refused = |message: &str| {
        let schema = format!(
            "{{type: object, x-kubernetes-validations: [{{rule: 'true', messageExpression: {message:?}}}], properties: {{
              size: {{type: integer}}, text: {{type: string}}, all: {{type: array, items: {{type: string}}}},
              few: {{type: array, maxItems: 5, items: {{type: string, maxLength: 5}}}}}}}}"
        );
        findings(&crd(&schema)).iter().any(|finding| finding.is_error() && finding.message.contains("cost too much"))
    };
    let over = ["'a' + string(self.size)", "'a' + '%d'.format([self.size])", "self.all.join(',')"];
    assert_eq!(over.map(is_refused), [true; 3]);
    let within = ["string(self.size)", "'a %d'.format([self.size])", "'a' + self.text", "'a' + self.few.join(',')"];
    assert_eq!(within.map(is_refused), [false; 4]);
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
