//! What `export kustomize` prints, given to the real kustomize.

use crate::project::Project;
use crate::run_tool;

const KUSTOMIZATION: &str = "\
resources: [shared.yaml, subject.yaml]
namePrefix: dev-
namespace: new
labels: [{includeSelectors: true, pairs: {ring: blue}}]
images: [{name: hub.test/web, newTag: '2'}]
configMapGenerator: [{name: settings, namespace: old, literals: [a=b]}]
";

const SHARED: &str = "\
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: old}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: old}}
";

const TEMPLATE: &str = "template: {metadata: {labels: {app: web}}, spec: {\
    containers: [{name: a, image: 'hub.test/web:1', envFrom: [{configMapRef: {name: settings}}]}], \
    volumes: [{name: key, secret: {secretName: key}}]}}";

/// `expected` is the sorted, distinct codes before the fix.
fn export_leaves_nothing_missed(api_version: &str, kind: &str, spec: &str, expected: &[&str]) {
    let subject = format!(
        "{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: web, namespace: old}}, spec: {{{spec}}}}}"
    );
    let project = Project::new(&format!(
        "#- app/kustomization.yaml\n{KUSTOMIZATION}#- app/shared.yaml\n---\n{SHARED}#- app/subject.yaml\n---\n{subject}\n"
    ));
    let mut codes = project.run("check app -o json").codes();
    codes.sort();
    codes.dedup();
    assert_eq!(codes, expected);
    let meant = project.run("render app --as complete").stdout;
    assert_ne!(run_tool(&project, "kustomize build app"), meant.trim());

    project.write("app/fields.yaml", project.run("export kustomize app").stdout);
    project.write("app/kustomization.yaml", format!("{KUSTOMIZATION}configurations: [fields.yaml]\n"));
    let built = run_tool(&project, "kustomize build app");
    assert_eq!(built, meant.trim());
    assert!(!built.contains("web:1") && !built.contains(": old"), "{built}");
    let check = project.run_with_input("check - --strict", &built);
    assert_eq!(check.status, 0, "{check:?}");
}

#[test]
#[ignore = "needs kustomize"]
fn a_fleet() {
    let spec = format!("template: {{spec: {{{TEMPLATE}}}}}");
    export_leaves_nothing_missed("agones.dev/v1", "Fleet", &spec, &["missed-label", "missed-reference"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_rollout() {
    let spec =
        format!("selector: {{matchLabels: {{app: web}}}}, strategy: {{blueGreen: {{activeService: web}}}}, {TEMPLATE}");
    export_leaves_nothing_missed("argoproj.io/v1alpha1", "Rollout", &spec, &["missed-label", "missed-reference"]);
}

#[test]
#[ignore = "needs kustomize"]
fn a_made_up_kind() {
    let spec = format!(
        "agent: {{image: 'hub.test/web:1'}}, secretRef: {{name: key, namespace: old}}, pools: [{{{TEMPLATE}}}]"
    );
    export_leaves_nothing_missed("ci.test/v1", "Farm", &spec, &["missed-image", "missed-label", "missed-reference"]);
}
