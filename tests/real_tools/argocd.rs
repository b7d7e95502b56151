//! An Application's options against the commands that Argo CD runs for them.

use crate::{Project, run_tool};

fn application(source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: web}}\nspec:\n  project: default\n  \
         destination: {{name: east}}\n  source: {{repoURL: 'https://git.test/a/b', {source}}}\n"
    )
}

fn documents(text: &str) -> Vec<serde_yaml::Value> {
    let read = |document| serde::Deserialize::deserialize(document).unwrap();
    serde_yaml::Deserializer::from_str(text).map(read).collect()
}

const KUSTOMIZATION: &str = "#- kustomization.yaml
resources: [web.yaml]
namePrefix: old-
labels: [{pairs: {team: a}}]
commonAnnotations: {note: a}
images: [{name: web, newName: shop/web, newTag: '1'}, {name: side, newTag: '1'}, {name: side, newTag: '9'}]
replicas: [{name: web, count: 2}]
#- web.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: a, image: web}, {name: b, image: side}]}
";

#[test]
#[ignore = "needs kustomize"]
fn kustomize_options_equal_kustomize_edit() {
    let cases = [
        ("namePrefix: new-", "set nameprefix new-"),
        ("namespace: other", "set namespace other"),
        ("images: ['web:2']", "set image web:2"),
        ("images: ['web=*:2', 'side=a:5000/b:*']", "set image web=*:2 side=a:5000/b:*"),
        ("images: ['shop/web:3', 'side@sha256:ab']", "set image shop/web:3 side@sha256:ab"),
        ("replicas: [{name: web, count: '5'}]", "set replicas web=5"),
        ("commonLabels: {team: b}", "add label team:b"),
        ("commonLabels: {a: b}, labelWithoutSelector: true", "add label --without-selector a:b"),
        (
            "commonLabels: {team: b}, labelWithoutSelector: true, labelIncludeTemplates: true",
            "add label --without-selector --include-templates team:b",
        ),
        ("commonAnnotations: {note: b}, forceCommonAnnotations: true", "add annotation --force note:b"),
    ];
    for (options, edit) in cases {
        let project = Project::new(KUSTOMIZATION);
        project.write("argocd/web.yaml", application(&format!("path: ., kustomize: {{{options}}}")));
        let ours = project.run("render . argocd --environment east");
        run_tool(&project, &format!("kustomize edit {edit}"));
        assert_eq!(documents(&ours.stdout), documents(&run_tool(&project, "kustomize build .")), "{options}: {ours:?}");
    }
}

#[test]
#[ignore = "needs helm"]
fn helm_values_come_in_argo_cds_order() {
    let project = Project::new(
        "#- chart/Chart.yaml\n{apiVersion: v2, name: c, version: 1.0.0}\n#- chart/values.yaml\n{a: 0, b: 0, c: 0, d: 0}\n\
         #- chart/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\n\
         data: {values: {{ toJson .Values | quote }}}\n\
         #- values/1.yaml\n{b: 1, c: 1, d: 1}\n#- values/2.yaml\n{b: 2}\n#- text.txt\na,b",
    );
    let options = "valueFiles: [/values/*.yaml, gone.yaml], ignoreMissingValueFiles: true, values: 'a: 9', \
                   valuesObject: {c: 3, d: 3}, fileParameters: [{name: f, path: ../text.txt}], \
                   parameters: [{name: d, value: '5', forceString: true}, {name: d, value: '4'}, {name: e, value: $ARGOCD_APP_NAME}]";
    project.write("web.yaml", application(&format!("path: chart, helm: {{{options}}}")));
    let json = project.run("render . --environment east --allow-exec -o json").json();
    assert_eq!(json["items"][0]["metadata"]["name"], "web");
    assert_eq!(json["items"][0]["data"]["values"], r#"{"a":0,"b":2,"c":3,"d":"5","e":"web","f":"a,b"}"#);
}
