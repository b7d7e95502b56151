use std::sync::Arc;

use super::*;
use crate::deploy::{TargetId, TargetKey};
use crate::manifest::fixture::objects;
use crate::manifest::{Cause, RuleId};
use crate::yaml::Node;
use crate::yaml::fixture::path;

const DEPLOYMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: 'web:1'}]}
";

const JOB: &str = "
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 1
  template: {spec: {restartPolicy: Never, containers: [{name: task, image: 'task:1'}]}}
";

const CLAIM: &str = "
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
";

fn plan(old: &[Arc<Object>], new: &[Arc<Object>], schemas: &Schemas) -> Vec<Planned> {
    pair(old, new, schemas).into_iter().map(|pair| plan_pair(pair, Handling::default(), schemas)).collect()
}

fn plan_of(old: &str, new: &str) -> Vec<Planned> {
    plan(&objects(old), &objects(new), &Schemas::default())
}

pub fn grouped(old: &str, new: &str) -> GroupedPlan {
    let key = TargetKey { environment: None, id: TargetId(".".into()) };
    let targets = vec![TargetPlan { objects: plan_of(old, new), ..TargetPlan::new(key) }];
    GroupedPlan::of(&Plan { targets, ..Plan::default() })
}

fn only(old: &str, new: &str) -> Planned {
    let [planned] = plan_of(old, new).try_into().unwrap();
    planned
}

fn edited(old: &str, from: &str, to: &str) -> Planned {
    assert!(old.contains(from));
    only(old, &old.replace(from, to))
}

fn forced_by(planned: &Planned) -> Vec<String> {
    planned.forced_by.iter().map(|refusal| refusal.path.to_string()).collect()
}

#[test]
fn a_new_image_rolls_a_deployment_and_replaces_a_job() {
    let deployment = edited(DEPLOYMENT, "web:1", "web:2");
    assert_eq!((deployment.action, deployment.pods), (Action::Update, Some(PodEffect::Roll)));
    assert_eq!(
        serde_json::to_value(deployment.patch()).unwrap(),
        serde_json::json!([{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "web:2"}])
    );
    let job = edited(JOB, "task:1", "task:2");
    assert_eq!(job.action, Action::Replace);
    assert_eq!(forced_by(&job), ["spec.template.spec.containers[0].image"]);
    assert_eq!(edited(JOB, "backoffLimit: 1", "backoffLimit: 2").action, Action::Update);
}

#[test]
fn spelling_out_a_default_is_no_change() {
    let planned = edited(DEPLOYMENT, "spec:\n", "spec:\n  replicas: 1\n  strategy: {rollingUpdate: {maxSurge: 25%}}\n");
    assert_eq!((planned.action, planned.is_notable()), (Action::None, false));
    assert_eq!(edited(CLAIM, "1Gi", "1024Mi").action, Action::None);
}

#[test]
fn a_computed_selector_lets_an_invalid_object_apply() {
    let new = DEPLOYMENT.replace("  selector: {matchLabels: {app: web}}\n", "");
    let planned = only(&new.replace("apps/v1", "extensions/v1beta1"), &new);
    assert_eq!((planned.action, planned.applies_over_old), (Action::Invalid, true));
    let planned = only(DEPLOYMENT, &new);
    assert_eq!((planned.action, planned.applies_over_old), (Action::Invalid, false));
}

#[test]
fn a_removal_that_apply_ignores_is_pointed_out() {
    let planned = only(&DEPLOYMENT.replace("{containers", "{serviceAccountName: a, containers"), DEPLOYMENT);
    assert_eq!(planned.action, Action::None);
    assert!(planned.left_over.contains(&path("spec.template.spec.serviceAccountName")));
}

#[test]
fn a_claim_grows_in_place_only_when_it_is_known_to_be_bound() {
    let unbound = edited(CLAIM, "1Gi", "2Gi");
    assert_eq!((unbound.action, unbound.data_at_stake.is_some()), (Action::Replace, true));
    let bound = format!("{CLAIM}status: {{phase: Bound, capacity: {{storage: 1Gi}}}}");
    assert_eq!(only(&bound, &CLAIM.replace("1Gi", "2Gi")).action, Action::Update);
    assert_eq!(only(&bound, &CLAIM.replace("1Gi", "1Mi")).action, Action::Replace);
}

#[test]
fn an_export_differs_only_in_what_apply_would_change() {
    let export = "
apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  uid: 5f1c
  labels: {mine: a, theirs: b}
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{\"metadata\":{\"labels\":{\"mine\":\"a\"}}}'}
spec: {clusterIP: 10.96.0.7, clusterIPs: [10.96.0.7], type: NodePort, ports: [{port: 80, nodePort: 30007}]}
status: {loadBalancer: {}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web-1, namespace: shop, uid: 77, ownerReferences: [{name: web}]}}";
    let new = "{apiVersion: v1, kind: Service, metadata: {name: web, labels: {}}, spec: {type: NodePort, ports: [{port: 80}]}}";
    let [service, pod] = plan_of(export, new).try_into().unwrap();
    assert_eq!(service.fields.iter().map(ToString::to_string).collect::<Vec<_>>(), ["metadata.labels.mine: \"a\""]);
    assert_eq!((service.action, pod.action), (Action::Update, Action::None));
}

#[test]
fn a_rehashed_secret_meets_its_predecessor_and_shows_no_value() {
    let secret =
        |name: &str, data: &str| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, {data}}}");
    let old = secret("db-2456789bcd", "stringData: {password: hunter2}");
    let plan = plan_of(&old, &secret("db-fghkmt2456", "stringData: {password: hunter3}"));
    assert_eq!(plan.iter().map(|planned| planned.action).collect::<Vec<_>>(), [Action::Create, Action::Delete]);
    assert_eq!(plan[0].predecessor.as_deref(), Some("db-2456789bcd"));
    assert_eq!(plan[0].fields[0].to_string(), r#"data.password: "(hidden)" → "(hidden)""#);

    let filled = only(&secret("db", "type: Opaque"), &secret("db", "data: {password: aHVudGVyMg==}"));
    let patch = serde_json::to_string(&filled.patch()).unwrap();
    assert_eq!(patch, r#"[{"op":"add","path":"/data","value":{"password":"(hidden)"}}]"#);
}

#[test]
fn annotations_that_others_added_outlast_an_apply() {
    let applied = r#"'{"metadata":{"annotations":{}}}'"#;
    let annotations = format!("{{theirs: a, kubectl.kubernetes.io/last-applied-configuration: {applied}}}");
    let export = DEPLOYMENT.replace("{name: web}", &format!("{{name: web, uid: a1, annotations: {annotations}}}"));
    assert_eq!(only(&export, DEPLOYMENT).action, Action::None);
}

#[test]
fn a_suspended_job_may_change_its_scheduling_but_not_lose_its_generated_labels() {
    let job = JOB.replace("backoffLimit: 1", "suspend: true").replace("{spec:", "{metadata: {labels: {a: b}}, spec:");
    assert_eq!(edited(&job, "restartPolicy", "nodeSelector: {a: b}, restartPolicy").action, Action::Update);
    assert_eq!(forced_by(&edited(&job, "metadata: {labels: {a: b}}, ", "")), ["spec.template.metadata.labels"]);
}

#[test]
fn a_suspended_job_may_change_its_resources_from_1_36_on() {
    let old = JOB.replace("backoffLimit: 1", "suspend: true");
    let new = old.replace("name: task,", "name: task, resources: {requests: {cpu: 1}},");
    let action = |release: &str| plan(&objects(&old), &objects(&new), &Schemas::new(release.parse().ok()))[0].action;
    assert_eq!(["1.35", "1.36"].map(action), [Action::Replace, Action::Update]);
}

#[test]
fn a_gated_field_is_a_change_unless_the_named_release_drops_it() {
    let old = DEPLOYMENT.replace("{containers:", "{volumes: [{name: a, image: {reference: 'model:1'}}], containers:");
    let (old, new) = (objects(&old), objects(&old.replace("model:1", "model:2")));
    let action =
        |release: Option<&str>| plan(&old, &new, &Schemas::new(release.map(|it| it.parse().unwrap())))[0].action;
    assert_eq!([None, Some("1.34"), Some("1.35")].map(action), [Action::Update, Action::None, Action::Update]);
}

#[test]
fn a_headless_service_that_gains_a_selector_must_give_up_its_second_family() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {clusterIP: None}}";
    assert_eq!(forced_by(&edited(service, "None", "None, selector: {a: b}")), ["spec.ipFamilyPolicy"]);
    assert_eq!(edited(service, "None", "None, selector: {a: b}, ipFamilyPolicy: SingleStack").action, Action::Update);
}

#[test]
fn an_object_in_another_namespace_is_new_and_is_compared_with_the_one_it_follows() {
    let placed = |namespace: &str| DEPLOYMENT.replace("name: web}", &format!("name: web, namespace: {namespace}}}"));
    let [new, old] = plan_of(&placed("test"), &placed("live").replace("web:1", "web:2")).try_into().unwrap();
    assert_eq!((new.action, old.action), (Action::Create, Action::Delete));
    assert_eq!((new.predecessor.as_deref(), new.fields.len(), new.has_patch()), (Some("test/web"), 1, false));
    let of_two = plan_of(&format!("{}---{}", placed("a"), placed("b")), &placed("c"));
    assert_eq!(of_two[0].predecessor, None);
}

#[test]
fn line_breaks_in_base64_are_no_change() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: \"YWJjZGVm\"}}";
    assert_eq!(edited(secret, "YWJj", "YWJj\\n").action, Action::None);
}

#[test]
fn nothing_applies_at_a_version_that_is_gone() {
    let planned = edited(DEPLOYMENT, "apps/v1", "apps/v1beta2");
    assert_eq!((planned.action, planned.applies_over_old), (Action::Invalid, false));
}

#[test]
fn long_values_show_where_they_differ() {
    let config = |end: &str| {
        format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a/b: {}{end}}}}}", "x".repeat(200))
    };
    let planned = only(&config("1"), &config("2"));
    assert_eq!(planned.fields[0].excerpts().1, Some(format!("…{}2\"", "x".repeat(25))));
    assert_eq!(serde_json::to_value(planned.patch()).unwrap()[0]["path"], "/data/a~1b");
}

#[test]
fn a_file_in_a_config_map_shows_its_changed_lines() {
    let config =
        |text: &str| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: {text:?}}}}}");
    let planned = only(&config("a\nb\nc\nd\n"), &config("a\nb\nC\nd\n"));
    let expected = [(' ', "b"), ('-', "c"), ('+', "C")].map(|(sign, line)| (sign, line.to_owned()));
    assert_eq!(planned.fields[0].changed_lines().unwrap(), expected);
}

#[test]
fn a_field_of_a_wide_map_points_at_its_own_line() {
    let config = |last: &str| {
        let keys: String = (0..100).map(|n| format!("  k{n}: a\n")).collect();
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n{keys}  last: {last}\n")
    };
    let new = config("new");
    assert_eq!(&new[only(&config("old"), &new).fields[0].span.range()], "new");
}

#[test]
fn scaling_to_zero_is_a_risk() {
    let planned = edited(DEPLOYMENT, "spec:\n", "spec:\n  replicas: 0\n");
    assert_eq!((planned.action, planned.pods, planned.is_risky()), (Action::Update, Some(PodEffect::Stop), true));
}

#[test]
fn a_rule_hits_only_selectors_that_are_immutable() {
    let mut objects = objects(&format!("{DEPLOYMENT}---\n{{apiVersion: v1, kind: Service, metadata: {{name: web}}}}"));
    for object in &mut objects {
        let object = Arc::make_mut(object);
        object.set(&path("metadata.labels.a"), Node::string("b"), &Cause::of_rule("label", RuleId(0)));
        object.set(&path("spec.selector.matchLabels.a"), Node::string("b"), &Cause::of_rule("selector", RuleId(1)));
    }
    assert!(selectors_hit(&objects, RuleId(0)).is_empty());
    assert_eq!(selectors_hit(&objects, RuleId(1)), [&objects[0]]);
}

#[test]
fn what_the_server_drops_or_mirrors_is_no_change() {
    let unchanged = |kind: &str, old: &str, new: &str| {
        let object = |fields| format!("{{apiVersion: {kind}, metadata: {{name: a}}, {fields}}}");
        assert_eq!(only(&object(old), &object(new)).action, Action::None, "{old}");
    };
    unchanged("v1, kind: ServiceAccount", "secrets: [{name: a, namespace: b}]", "secrets: [{name: a}]");
    unchanged("v1, kind: Node", "spec: {podCIDR: 10.0.0.0/24}", "spec: {podCIDRs: [10.0.0.0/24]}");
    unchanged("a.io/v1, kind: Note", "spec: {a: b, owner: null}", "spec: {a: b}");
}

#[test]
fn a_pod_keeps_the_affinity_that_it_was_created_with() {
    let pod = |fields: &str| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a, labels: {{ring: one}}}},
              spec: {{containers: [{{name: a, image: a}}], schedulingGates: [{{name: a}}], {fields}}}}}"
        )
    };
    assert_eq!(only(&pod(""), &pod("affinity: {}")).action, Action::Replace);
    // Apply sends the list of terms whole, without what the server added to the selector.
    let keyed = pod("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        [{topologyKey: zone, matchLabelKeys: [ring], labelSelector: {}}]}}");
    assert_eq!(edited(&keyed, "image: a", "image: b").action, Action::Replace);
}
