//! Input that multiplies is refused with the name of its limit, whichever tool multiplies it.

use crate::project::Project;

const THING: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a, namespace: a}\n";

fn refusal(fixture: &str) -> String {
    let run = Project::new(fixture).run("check . -o json");
    let json = run.json();
    let finding = json["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == "limit-exceeded");
    assert_eq!(run.status, 1);
    finding.unwrap_or_else(|| panic!("no limit in {json}"))["message"].as_str().unwrap().to_owned()
}

fn list(item: &str, times: usize) -> String {
    format!("[{}]", vec![item; times].join(","))
}

fn nested(levels: usize) -> String {
    format!("{}{{}}{}", "{a: ".repeat(levels), "}".repeat(levels))
}

/// A Flux Kustomization with `more` in its spec, over objects that each use the variable `V`.
fn flux(more: &str, objects: usize) -> String {
    let object = |number| THING.replace("name: a", &format!("name: a{number}")) + "spec:\n  x: ${V}\n---\n";
    format!(
        "#- clusters/prod/a.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: a, namespace: flux-system}}\n\
         spec: {{interval: 1h, prune: true, sourceRef: {{kind: GitRepository, name: flux-system}}, path: ./a, {more}}}\n\
         #- a/a.yaml\n{}",
        (0..objects).map(object).collect::<String>()
    )
}

fn substituting(value: &str, objects: usize) -> String {
    flux(&format!("postBuild: {{substitute: {{V: '{value}'}}}}"), objects)
}

#[test]
fn a_variable_is_held_to_the_limits_of_a_file() {
    let aliases = format!("{{a: &a {}, b: &b {}, c: {}}}", list("x", 30), list("*a", 30), list("*b", 30));
    assert!(refusal(&substituting(&aliases, 1)).contains("alias expansion limit"));
    assert!(refusal(&substituting(&nested(199), 1)).contains("nesting limit of 200"));
}

#[test]
fn the_values_that_variables_turn_into_add_up() {
    let aliases = format!("{{a: &a {}, b: {}}}", list("x", 90), list("*a", 1000));
    assert!(refusal(&substituting(&aliases, 100)).contains("64 MiB for what one Kustomization substitutes"));
}

#[test]
fn common_metadata_counts_for_each_object() {
    let labels: String = (0..20_000).map(|number| format!("k{number}: v,")).collect();
    assert!(refusal(&flux(&format!("commonMetadata: {{labels: {{{labels}}}}}"), 500)).contains("1024 MiB"));
}

#[test]
fn a_var_cannot_multiply_its_value_without_end() {
    let fixture = format!(
        "#- kustomization.yaml\nresources: [a.yaml]\n\
         vars: [{{name: V, objref: {{apiVersion: example.com/v1, kind: Thing, name: a}}, fieldref: {{fieldPath: spec}}}}]\n\
         #- a.yaml\n{THING}spec: {}\n---\napiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\n\
         spec: {{containers: [{{name: a, image: a, args: ['{}']}}]}}\n",
        "x".repeat(100_000),
        "$(V)".repeat(100_000)
    );
    assert!(refusal(&fixture).contains("size limit"));
}

#[test]
fn a_path_and_its_value_count_together_against_the_nesting_limit() {
    let fixture = format!(
        "#- kustomization.yaml\nresources: [a.yaml]\npatches: [{{target: {{name: a}}, path: patch.yaml}}]\n\
         #- patch.yaml\n- {{op: add, path: /spec{}, value: {deep}}}\n#- a.yaml\n{THING}spec: {deep}\n",
        "/a".repeat(120),
        deep = nested(120)
    );
    assert!(refusal(&fixture).contains("200 levels"));
}

#[test]
fn all_targets_together_have_a_limit() {
    let mut fixture =
        format!("#- base/kustomization.yaml\nresources: [a.yaml]\ncommonAnnotations: {{a: {}}}\n", "x".repeat(1 << 20));
    fixture += "#- base/a.yaml\n";
    for number in 0..100 {
        fixture += &(THING.replace("name: a", &format!("name: a{number}")) + "---\n");
    }
    for number in 0..20 {
        fixture += &format!("#- overlay{number}/kustomization.yaml\nresources: [../base]\n");
    }
    assert!(refusal(&fixture).contains("the targets together are past the limit of 1024 MiB"));
}
