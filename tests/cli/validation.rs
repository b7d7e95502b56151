use serde_json::json;

use crate::project::Project;

#[test]
fn a_fault_that_a_patch_brings_is_reported_in_the_patch() {
    let project = Project::new(
        "#- kustomization.yaml\nresources: [service.yaml]\npatches: [{path: patch.yaml}]\n\
         #- service.yaml\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}\n\
         #- patch.yaml\napiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {type: Loadbalancer}\n",
    );
    let run = project.run("check . -o json");
    let finding = &run.json()["findings"][0];
    assert_eq!((run.status, &finding["file"], &finding["line"]), (1, &json!("patch.yaml"), &json!(4)));
    assert_eq!(finding["help"], "did you mean `LoadBalancer`?");
}

#[test]
fn sarif_gives_the_rule_the_region_and_the_fix() {
    let project =
        Project::new("#- my app/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {debug: yes}\n");
    let run = project.run("check . -o sarif");
    let log = &run.json()["runs"][0];
    assert_eq!((run.status, &log["tool"]["driver"]["rules"][0]["id"]), (1, &json!("invalid-field")));
    let result = &log["results"][0];
    let region = json!({"startLine": 4, "startColumn": 15, "endLine": 4, "endColumn": 18});
    let place = json!({"artifactLocation": {"uri": "my%20app/a.yaml"}, "region": region});
    assert_eq!((&result["level"], &result["locations"][0]["physicalLocation"]), (&json!("error"), &place));
    assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "\"yes\"");
}

#[test]
fn the_schema_of_a_newer_cluster_takes_the_place_of_ours() {
    let definition = json!({
        "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "ConfigMap"}],
        "properties": {"apiVersion": {}, "kind": {}, "metadata": {"$ref": "#/definitions/Meta"}, "sealed": {"type": "boolean"}},
    });
    let project = Project::new("#- a.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, sealed: true}\n");
    project.write("openapi.json", json!({"definitions": {"io.k8s.api.core.v1.ConfigMap": definition}}).to_string());
    assert_eq!(project.run("check a.yaml").status, 1);
    assert_eq!(project.run("check a.yaml --openapi openapi.json --strict").status, 0);
}
