//! What a plan says of the client, against kubectl and a real server; and plans of what only a program can build.

use std::process::Command;

use serde_json::{Value, json};

use crate::apiserver::ApiServer;
use crate::project::{Project, Run};
use crate::run_tool;

const FLUX: &str = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: flux-system}\n\
    spec: {interval: 1h, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, path: ./app}\n";

fn deployment(container: &Value, strategy: &Value) -> Value {
    let mut container = container.clone();
    (container["name"], container["image"]) = (json!("a"), json!("a"));
    let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [container]}});
    let mut spec = json!({"selector": {"matchLabels": {"a": "b"}}, "template": template});
    if !strategy.is_null() {
        spec["strategy"] = strategy.clone();
    }
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec})
}

/// Pairs of an old and a new object.
fn cases() -> Vec<[Value; 2]> {
    let env = |items: &str| {
        let items: Vec<_> = items.split(' ').map(|item| json!({"name": item[..1], "value": item[1..]})).collect();
        deployment(&json!({"env": items}), &Value::Null)
    };
    let ports = |protocols: &str| {
        let items: Vec<_> = protocols.split(' ').map(|it| json!({"containerPort": 53, "protocol": it})).collect();
        deployment(&json!({"ports": items}), &Value::Null)
    };
    let strategy = |strategy: Value| deployment(&json!({}), &strategy);
    let map = |text: String| json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": text}});
    let recreate = json!({"type": "Recreate"});
    vec![
        [env("A1 B1"), env("A2 B1")],
        [env("A1 A2 B1"), env("A2 B1")],
        [env("A1 B1"), env("A1 A2 B1")],
        [env("A1 A2 B1"), env("A1 A3 B1")],
        [env("A1 A2 B1"), env("B1")],
        [ports("TCP"), ports("TCP UDP")],
        [ports("TCP UDP"), ports("TCP")],
        [ports("TCP"), ports("UDP")],
        [strategy(Value::Null), strategy(recreate.clone())],
        [strategy(json!({"rollingUpdate": {"maxSurge": 1}})), strategy(recreate)],
        [strategy(Value::Null), strategy(json!({"type": "Recreate", "rollingUpdate": null}))],
        [map("x".into()), map("x".repeat(261_000))],
        [map("x".into()), map("x".repeat(263_000))],
        [map("x".into()), map("<".repeat(50_000))],
    ]
}

fn kubectl_apply(server: &ApiServer, project: &Project, side: &str, flag: &str) -> Option<Value> {
    let mut command: Command = server.kubectl();
    command.args(["apply", "-o", "json", flag, "-f"]).arg(project.root().join(side).join("app/a.yaml"));
    let run = Run::from(command.output().unwrap());
    (run.status == 0).then(|| run.json())
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn a_plan_warns_exactly_where_the_client_fails_or_stores_something_else() {
    let server = ApiServer::start();
    let (mut misses, mut faults) = (Vec::new(), 0);
    for (on_server, flag) in [(false, "--server-side=false"), (true, "--server-side=true")] {
        for (number, sides) in cases().into_iter().enumerate() {
            let project = Project::new("");
            for (side, object) in ["old", "new"].into_iter().zip(&sides) {
                let mut object = object.clone();
                object["metadata"] = json!({"name": format!("case-{number}-{on_server}"), "namespace": "default"});
                project.write(&format!("{side}/app/a.yaml"), object.to_string());
                if on_server {
                    project.write(&format!("{side}/clusters/prod/a.yaml"), FLUX);
                }
            }
            if kubectl_apply(&server, &project, "old", flag).is_none() {
                assert!(on_server, "case {number} cannot be created");
                continue;
            }
            let lists = ["env", "ports"].map(|key| format!("/spec/template/spec/containers/0/{key}"));
            let is_as_written = |stored: Value| lists.iter().all(|at| stored.pointer(at) == sides[1].pointer(at));
            let goes_wrong = !kubectl_apply(&server, &project, "new", flag).is_some_and(is_as_written);
            let plan = project.run("plan --from old new -o json").json();
            let change = plan["changes"].as_array().unwrap().iter().find(|it| it["kind"] != "Kustomization").unwrap();
            faults += usize::from(goes_wrong);
            if goes_wrong != (change["action"] == "replace" || change["warnings"] != json!([])) {
                misses.push(format!("case {number} with {flag} goes wrong: {goes_wrong}"));
            }
        }
    }
    assert_eq!((misses, faults), (Vec::<String>::new(), 10));
}

fn commit(project: &Project) {
    for line in
        ["init -q", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm first"]
    {
        run_tool(project, &format!("git {line}"));
    }
}

#[test]
#[ignore = "needs helm"]
fn random_values_are_no_change_even_when_the_chart_changes() {
    let project = Project::new(
        "#- c/Chart.yaml\n{apiVersion: v2, name: c, version: 1.0.0}\n#- c/values.yaml\nlevel: info\npassword: ''\n\
         #- c/templates/all.yaml\n{apiVersion: v1, kind: Secret, metadata: {name: s}, \
         stringData: {key: '{{ .Values.password | default (randAlphaNum 9) }}'}}\n---\n\
         {apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {level: '{{ .Values.level }}', id: '{{ uuidv4 }}'}}\n",
    );
    commit(&project);
    project.write("c/values.yaml", "level: debug\npassword: ''\n");
    let plan = || project.run("plan --from git:HEAD c --allow-exec").stdout;
    assert_eq!(plan(), "update ConfigMap m\n  ~ data.level: \"info\" → \"debug\"\n\n1 to update, 1 unchanged\n");
    project.write("c/values.yaml", "level: info\npassword: hunter2\n");
    assert!(plan().starts_with("update Secret s\n  ~ data.key: \"(hidden)\" → \"(hidden)\"\n\n1 to update"));
}

#[test]
#[ignore = "needs helm"]
fn a_write_counts_neither_random_values_nor_a_hook_as_a_replacement() {
    let project = Project::new(
        "#- pod.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: quay.io/p}]}}\n\
         #- c/Chart.yaml\n{apiVersion: v2, name: c, version: 1.0.0}\n#- c/values.yaml\nimage: quay.io/job:1\n\
         #- c/templates/all.yaml\n{apiVersion: v1, kind: Secret, metadata: {name: s}, immutable: true, \
         stringData: {key: '{{ randAlphaNum 9 }}'}}\n---\n\
         {apiVersion: batch/v1, kind: Job, metadata: {name: j, annotations: {helm.sh/hook: pre-upgrade}}, \
         spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: '{{ .Values.image }}'}]} } } }\n",
    );
    let run = project.run("render . --registry quay.io=m.test --write --allow-exec");
    assert!(run.stderr.contains("2 of 2 targets change: 1 workload rolls.\n"), "{run:?}");
}

#[cfg(unix)]
#[test]
#[ignore = "needs kustomize"]
fn the_installed_kustomize_builds_the_baseline_from_the_old_files() {
    let script = |value: &str| {
        format!("#!/bin/sh\necho '{{apiVersion: v1, kind: ConfigMap, metadata: {{name: m}}, data: {{a: {value}}}}}'\n")
    };
    let project = Project::new(&format!(
        "#- kustomization.yaml\ngenerators: [make.yaml]\n#- make.yaml\napiVersion: a.test/v1\nkind: Make\nmetadata:\n  name: m\n  \
         annotations: {{config.kubernetes.io/function: 'exec: {{path: ./make.sh}}'}}\n#- make.sh\n{}",
        script("old")
    ));
    run_tool(&project, "chmod +x make.sh");
    commit(&project);
    project.write("make.sh", script("new"));
    let run = project.run("plan --from git:HEAD . --allow-exec");
    assert!(run.stdout.contains("~ data.a: \"old\" → \"new\""), "{run:?}");
}

#[test]
#[ignore = "needs helm"]
fn an_object_with_a_random_name_is_compared_with_its_old_self() {
    let project = Project::new(
        "#- c/Chart.yaml\n{apiVersion: v2, name: c, version: 1.0.0}\n#- c/values.yaml\nlevel: info\n\
         #- c/templates/all.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: 'm-{{ randAlpha 9 | lower }}'}, \
         data: {level: '{{ .Values.level }}'}}\n",
    );
    commit(&project);
    let plan = || project.run("plan --from git:HEAD c --allow-exec").stdout;
    project.write("c/values.yaml", "level: info\nunused: 1\n");
    assert_eq!(plan(), "1 unchanged\n");
    project.write("c/values.yaml", "level: debug\n");
    assert!(plan().ends_with("  ~ data.level: \"info\" → \"debug\"\n\n1 to update\n"), "{}", plan());
}
