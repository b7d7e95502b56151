//! `explain`

use serde_json::json;

use crate::project::Project;

const FILES: &str = "\
#- crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: farms.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Farm, plural: farms}
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: string}}}}}}
  - name: v1
    served: true
    storage: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size]
            properties:
              size: {type: integer, minimum: 2, description: \"How many.\\e[2J\"}
              worker:
                type: object
                properties:
                  containers: {type: array, items: {type: object, properties: {name: {type: string}, image: {type: string}}}}
#- note.yaml
{apiVersion: example.com/v1, kind: Note, metadata: {name: a}, spec: {pages: 3}}
";

#[test]
fn a_built_in_field_needs_no_files() {
    let run = Project::new("").run("explain po.spec.containers.imagePullPolicy");
    assert!(run.stdout.contains("ALLOWED     Always, IfNotPresent, Never\n"), "{run:?}");
    assert!(run.stdout.contains("Image pull policy."), "{run:?}");
}

#[test]
fn the_tree_folds_an_embedded_pod() {
    let run = Project::new(FILES).run("explain farms.spec --recursive --crd crd.yaml");
    assert!(run.stdout.contains("FIELDS\n  size <integer> required\n  worker <Object> (pod spec) ...\n"), "{run:?}");
}

#[test]
fn a_description_cannot_steer_the_terminal() {
    let run = Project::new(FILES).run("explain farm.spec.size .");
    assert!(run.stdout.ends_with("LIMITS      at least 2\n\n  How many.\\u{1b}[2J\n"), "{run:?}");
}

#[test]
fn marks_say_which_tool_reaches_a_field() {
    let json = Project::new(FILES).run("explain farm.spec.worker --marked . -o json").json();
    let image = &json["fields"][0]["fields"][0];
    assert_eq!(image["path"], "spec.worker.containers[*].image");
    assert_eq!(image["mark"], json!({"holds": "image", "target": null, "kustomize": true, "skaffold": false}));
}

#[test]
fn two_versions_are_compared() {
    let run = Project::new(FILES).run("explain farm . --compare v1beta1");
    let expected = "\
Farm from v1beta1 to v1: 2 differences
  retyped      spec.size <string> -> <integer>
  added        spec.worker <Object>
";
    assert_eq!(run.stdout, expected);
}

#[test]
fn an_inferred_structure_says_so_and_has_no_example() {
    let project = Project::new(FILES);
    let run = project.run("explain notes.spec .");
    assert!(run.stdout.contains("INFERRED    from 1 object") && run.stdout.contains("pages <integer>"), "{run:?}");
    let run = project.run("explain notes --example .");
    assert_eq!((run.status, run.stdout.as_str()), (2, ""));
}

#[test]
fn an_example_passes_check() {
    let project = Project::new(FILES);
    for kind in ["farm", "cronjob"] {
        let example = project.run(&format!("explain {kind} --example --crd crd.yaml")).stdout;
        let run = project.run_with_input("check - --strict --crd crd.yaml", &example);
        assert_eq!(run.stdout, "Checked 1 object: no problems\n", "{example}");
    }
}

#[test]
fn a_kind_is_exported_as_one_page() {
    let project = Project::new(FILES);
    let page = project.run("explain farm . -o html").stdout;
    assert!(page.starts_with("<!DOCTYPE html>") && page.contains(r#"data-path="spec.worker.containers[*].image""#));
    assert!(page.contains("<p>How many.\\u{1b}[2J</p>") && page.contains("<pre>apiVersion: example.com/v1"), "{page}");
    assert_eq!(project.run("explain farm . -o html --example").status, 2);
}
