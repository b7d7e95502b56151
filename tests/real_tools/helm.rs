//! A chart as a target, rendered by the real helm.

use crate::project::Project;

const CHART: &str = r#"#- -chart/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
#- -chart/values.yaml
tag: "1"
port: 80
#- -chart/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-web
spec:
  containers:
    - name: web
      image: "hub.test/web:{{ required "a tag is needed" .Values.tag }}"
      ports: [{containerPort: {{ .Values.port }}}]
"#;

#[test]
#[ignore = "needs helm"]
fn values_files_and_then_the_recipe_apply() {
    let project = Project::new(&format!("{CHART}#- a,b.yaml\ntag: '2'\n"));
    let run = project.run("render ./-chart --allow-exec --values a,b.yaml --registry hub.test=mirror.test -o json");
    assert_eq!(run.json()["items"][0]["spec"]["containers"][0]["image"], "mirror.test/web:2");
}

#[test]
#[ignore = "needs helm"]
fn a_finding_points_into_the_output() {
    let run = Project::new(&format!("{CHART}#- bad.yaml\nport: 70000\n"))
        .run("check ./-chart --allow-exec --values bad.yaml");
    assert!(run.status == 1 && run.stdout.contains("containerPort: 70000"), "{run:?}");
}

#[test]
#[ignore = "needs helm"]
fn helms_own_error_is_passed_on_and_nothing_is_printed() {
    let run =
        Project::new(&format!("{CHART}#- bad.yaml\ntag: null\n")).run("render ./-chart --allow-exec --values bad.yaml");
    assert!(run.status == 1 && run.stdout.is_empty() && run.stderr.contains("a tag is needed"), "{run:?}");
}
