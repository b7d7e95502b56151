//! `kubeloupe list`

use serde_json::json;

use crate::project::Project;

const GAME: &str = "\
#- game.yaml
apiVersion: example.com/v1
kind: Arena
metadata: {name: duel, namespace: games}
spec:
  pod:
    containers:
      - image: quay.io/games/duel:1
        envFrom: [{configMapRef: {name: rules}}, {secretRef: {name: keys}}]
  refereeImage: referee:2
  entry: worker
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules, namespace: games}
";

#[test]
fn text_is_grouped_by_kind_and_path() {
    let expected = "\
Arena  example.com  1 object
  Images
    spec.pod.containers[*].image
      games/duel  quay.io/games/duel:1  game.yaml:7
    spec.refereeImage
      games/duel  referee:2             game.yaml:9  likely
  References
    spec.pod.containers[*].envFrom[*].configMapRef.name
      games/duel  ConfigMap rules  game.yaml:8
    spec.pod.containers[*].envFrom[*].secretRef.name
      games/duel  Secret keys      game.yaml:8  not found

ConfigMap  1 object

2 images and 2 references in 2 objects
";
    let run = Project::new(GAME).run("list .");
    assert_eq!((run.status, run.stdout.as_str()), (0, expected));
}

#[test]
fn json_says_where_each_reference_leads() {
    let listing = Project::new(GAME).run("list . -o json").json();
    let expected = json!({
        "path": "spec.pod.containers[0].envFrom[0].configMapRef.name", "value": "rules", "line": 8,
        "confidence": "certain", "reason": "a container of a pod spec", "target": "ConfigMap", "resolved": true,
    });
    assert_eq!(listing["objects"][0]["references"][0], expected);
    assert_eq!(listing["objects"][0]["references"][1]["resolved"], false);
}

#[test]
fn a_transformer_configuration_adds_paths() {
    let project = Project::new(GAME);
    project.write("paths.yaml", "images: [{kind: Arena, path: spec/entry}]");
    let listing = project.run("list game.yaml --config paths.yaml -o json").json();
    assert_eq!(listing["objects"][0]["images"][2]["value"], "worker");
}

#[test]
fn the_graph_is_printed_as_mermaid_or_svg() {
    let project = Project::new(GAME);
    let mermaid = project.run("list . -o mermaid").stdout;
    assert!(mermaid.contains("n0 -->|\"configMapRef\"| n1\n  n0 -->|\"secretRef: dangling\"| n2\n"), "{mermaid}");
    assert!(project.run("list . -o svg").stdout.contains(">Secret · not found</text>"));
}

#[test]
fn lines_stay_true_when_a_patch_moves_list_items() {
    let project = Project::new(
        "#- kustomization.yaml\nresources: [base]\npatches: [{path: patch.yaml}]\n\
         #- patch.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: p},\n spec: {containers: [{name: log, image: log}]}}\n\
         #- base/kustomization.yaml\nresources: [pod.yaml]\nimages: [{name: web, newTag: '2'}]\n\
         #- base/pod.yaml\napiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: web, image: web}]}\n",
    );
    let listed = project.run("list .").stdout;
    assert!(listed.contains("log    patch.yaml:2") && listed.contains("web:2  base/pod.yaml:4"), "{listed}");
}
