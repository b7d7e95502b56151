//! Several targets, opened together.

use serde_json::{Value, json};

use crate::project::Project;

fn pod(name: &str, image: &str, more: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, labels: {{app: {name}}}}}\nspec:\n  containers:\n    - {{name: a, image: '{image}', {more}}}\n"
    )
}

const SETTINGS: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n";
const READS_SETTINGS: &str = "envFrom: [{configMapRef: {name: settings}}]";

fn overlays(more: &str) -> Project {
    let web = pod("web", "quay.io/shop/web:1", more);
    Project::new(&format!(
        "#- base/web.yaml\n{web}#- base/kustomization.yaml\nresources: [web.yaml]\n\
         #- staging/kustomization.yaml\nresources: [../base]\n#- prod/kustomization.yaml\nresources: [../base]\n"
    ))
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

fn crd(field: &str) -> String {
    format!(
        "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: kilns.example.com}},
          spec: {{group: example.com, scope: Namespaced, names: {{kind: Kiln, plural: kilns}}, versions: [{{name: v1, served: true,
          storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {{type: object,
          properties: {{{field}: {{type: string, description: The container image to run.}}}}}}}}}}}}}}]}}}}\n"
    )
}

fn kiln(field: &str) -> String {
    format!("{{apiVersion: example.com/v1, kind: Kiln, metadata: {{name: a}}, spec: {{{field}: 'quay.io/a/b:1'}}}}\n")
}

fn add_target(project: &Project, folder: &str, manifests: &str) {
    project.write(&format!("{folder}/a.yaml"), format!("---\n{manifests}"));
    project.write(&format!("{folder}/kustomization.yaml"), "resources: [a.yaml]\n");
}

#[test]
fn a_shared_finding_is_reported_once_and_names_its_targets() {
    let findings = &overlays("imagePullPolicy: Sometimes").run("check . -o json").json()["findings"];
    assert_eq!(column(findings, "targets"), json!([["prod", "staging"]]));
}

#[test]
fn a_reference_is_served_by_another_target_but_not_by_an_alternative() {
    let project = overlays(READS_SETTINGS);
    project.write("staging/c.yaml", SETTINGS);
    project.write("staging/kustomization.yaml", "namePrefix: s-\nresources: [../base]\n");
    add_target(&project, "infra", SETTINGS);
    assert_eq!(project.run("check . --target prod -o json").codes(), [""; 0]);

    std::fs::remove_dir_all(project.root().join("infra")).unwrap();
    project.write("staging/kustomization.yaml", "resources: [../base, c.yaml]\n");
    assert_eq!(column(&project.run("check . -o json").json()["findings"], "targets"), json!([["prod"]]));
}

#[test]
fn an_environment_bounds_references_and_finds_duplicates() {
    let project = overlays(READS_SETTINGS);
    add_target(&project, "infra", SETTINGS);
    let config = |live: &str| {
        format!("version: 1\nenvironments: {{test: {{paths: [staging, infra]}}, live: {{paths: [{live}]}}}}\n")
    };
    project.write(".kubeloupe.yaml", config("prod"));
    assert_eq!(column(&project.run("check . -o json").json()["findings"], "environment"), json!(["live"]));
    assert_eq!(project.run("check . --environment test -o json").codes(), [""; 0]);
    assert_eq!(
        column(&project.run("render . --environment test -o json").json()["items"], "kind"),
        json!(["Pod", "ConfigMap"])
    );
    assert!(project.run("check . --environment tset").stderr.contains("the environments are: test, live"));

    project.write(".kubeloupe.yaml", config("prod, staging, infra"));
    assert_eq!(project.run("check . -o json").codes(), ["duplicate-object"]);
}

#[test]
fn each_target_is_judged_by_its_own_variant_of_a_crd() {
    let project = Project::new("");
    for (folder, field) in [("new", "runner"), ("old", "worker")] {
        add_target(&project, folder, &format!("{}---\n{}", crd(field), kiln(field)));
    }
    assert_eq!(project.run("check . -o json").codes(), [""; 0]);
    add_target(&project, "apps", &kiln("runer"));
    assert_eq!(project.run("check . --target apps -o json").codes(), ["invalid-field"]);
}

#[test]
fn a_crd_in_the_build_guides_a_registry_move() {
    let project = Project::new("#- fields.yaml\nimages: [{kind: Kiln, path: spec/runner}]\n");
    project.write("a.yaml", format!("---\n{}---\n{}", crd("runner"), kiln("runner")));
    project.write("kustomization.yaml", "resources: [a.yaml]\nconfigurations: [fields.yaml]\n");
    assert!(project.run("render . --registry quay.io=m.test").stdout.contains("runner: m.test/a/b:1"));
}

#[test]
fn loose_folders_with_the_same_object_are_alternatives() {
    let web = pod("web", "web:1", READS_SETTINGS);
    let project = Project::new(&format!("#- dev/web.yaml\n{web}#- dev/c.yaml\n{SETTINGS}#- prod/web.yaml\n{web}"));
    assert_eq!(column(&project.run("check . -o json").json()["findings"], "file"), json!(["prod/web.yaml"]));
    project.write("prod/web.yaml", pod("web", "web:1", ""));
    project.write("dev/copy.yaml", web);
    assert_eq!(project.run("check . -o json").codes(), ["duplicate-object"]);
}

#[test]
fn a_gap_is_one_warning_hides_what_may_be_in_it_and_stops_render() {
    let project = overlays(READS_SETTINGS);
    project.write("prod/kustomization.yaml", "resources: [../base, 'https://git.test/shop//base?ref=v1']\n");
    assert_eq!(project.run("check . --target prod -o json").codes(), ["not-built"]);
    assert!(project.run("check prod").stdout.contains("1 warning, with 1 gap"));
    let (refused, allowed) = (project.run("render prod"), project.run("render prod --allow-gaps"));
    assert_eq!((refused.status, refused.stdout.as_str(), allowed.status), (1, "", 0));
    assert!(allowed.stdout.contains("kind: Pod") && allowed.stderr.contains("not-built"));
    assert_eq!([project.run("images prod").status, project.run("images prod --strict").status], [0, 1]);
}

#[test]
fn a_rule_of_a_component_is_unused_only_if_no_target_uses_it() {
    let project = overlays("");
    let patch = "patches: [{target: {kind: ConfigMap}, patch: '- {op: add, path: /data, value: {}}'}]";
    project.write(
        "part/kustomization.yaml",
        format!("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{patch}\n"),
    );
    project.write("prod/kustomization.yaml", "resources: [../base]\ncomponents: [../part]\n");
    assert_eq!(project.run("check . -o json").codes(), ["unused-rule"]);
    project.write("staging/c.yaml", SETTINGS);
    project.write("staging/kustomization.yaml", "resources: [../base, c.yaml]\ncomponents: [../part]\n");
    assert_eq!(project.run("check . --target prod -o json").codes(), [""; 0]);
}

#[test]
fn a_chart_is_listed_without_helm_and_its_broken_data_is_no_error() {
    let project = overlays("");
    project.write("prod/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}\n");
    project.write("chart/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}\n");
    project.write("chart/files/data.yaml", "a: {{ b }}: [\n");
    let run = project.run("targets . -o json");
    assert_eq!(
        (run.status, column(&run.json()["targets"], "id")),
        (0, json!(["prod", "staging", "chart", "helm:prod"]))
    );
}

#[test]
fn no_tag_is_invented_for_an_image_that_skaffold_builds() {
    let project = Project::new(
        "#- skaffold.yaml\napiVersion: skaffold/v4beta11\nkind: Config\nbuild: {artifacts: [{image: a.test/web}]}\n\
         manifests: {rawYaml: [pod.yaml]}\n",
    );
    project.write("pod.yaml", pod("web", "a.test/web", ""));
    assert_eq!(project.run("images .").stdout, "a.test/web\n");
}

#[test]
fn images_are_listed_once_in_full_with_the_line_that_sets_the_tag() {
    let project = overlays("");
    project.write("prod/kustomization.yaml", "resources: [../base]\nimages: [{name: quay.io/shop/web, newTag: '2'}]\n");
    project.write(
        "staging/kustomization.yaml",
        "resources: [../base]\nimages: [{name: quay.io/shop/web, newName: m.test/web}]\n",
    );
    add_target(
        &project,
        "more",
        &[pod("a", "redis", ""), pod("b", "docker.io/redis:latest", ""), pod("c", "a:${TAG}", "")].join("---\n"),
    );
    let run = project.run("images .");
    assert_eq!(run.stdout, "docker.io/library/redis:latest\nm.test/web:1\nquay.io/shop/web:2\n");
    assert!(run.stderr.contains("`a:${TAG}` is left out"), "{run:?}");
    let json = project.run("images . -o json").json();
    let origins: Vec<_> = [1, 2].map(|at| json["images"][at]["uses"][0].clone()).into();
    assert_eq!(column(&json!(origins), "file"), json!(["base/web.yaml", "prod/kustomization.yaml"]));
}

#[test]
fn the_log_names_targets_and_no_secret() {
    let project = overlays("");
    add_target(
        &project,
        "keys",
        "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: hunter2-hunter2}}\n",
    );
    let log = project.command("check .").env("KUBELOUPE_LOG", "trace").output().unwrap().stderr;
    let log = String::from_utf8_lossy(&log);
    assert!(log.contains("build{target=keys}") && !log.contains("hunter2"), "{log}");
}

#[test]
fn overlays_share_the_findings_of_a_base_only_where_the_checks_read_the_same() {
    let login = "{apiVersion: v1, kind: Secret, metadata: {name: login}, type: kubernetes.io/dockerconfigjson,
        stringData: {.dockerconfigjson: '{\"auths\": {\"quay.io\": {\"username\": \"a\", \"password\": \"b\"}}}'}}\n";
    let web = pod("web", "quay.io/shop/web:1", "") + "  imagePullSecrets: [{name: login}]\n";
    let spoils_login = "patches: [{target: {name: login}, patch: '- {op: replace, path: /type, value: Opaque}'}]\n";
    for (faulty, sound) in [("prod", "staging"), ("staging", "prod")] {
        let project = overlays("");
        project.write("base/web.yaml", format!("{web}---\n{login}---\n{SETTINGS}"));
        project.write(&format!("{faulty}/kustomization.yaml"), format!("resources: [../base]\n{spoils_login}"));
        let findings = &project.run("check . -o json").json()["findings"];
        assert_eq!(
            [column(findings, "code"), column(findings, "targets")],
            [json!(["pull-secret-type"]), json!([[faulty]])]
        );

        project.write(&format!("{faulty}/kustomization.yaml"), "resources: [../base]\n");
        add_target(&project, "infra", SETTINGS);
        let config = format!(
            "version: 1\nenvironments: {{{faulty}: {{paths: [infra, {faulty}]}}, {sound}: {{paths: [{sound}]}}}}\n"
        );
        project.write(".kubeloupe.yaml", config);
        let findings = &project.run("check . -o json").json()["findings"];
        assert_eq!(
            [column(findings, "code"), column(findings, "targets")],
            [json!(["duplicate-object"]), json!([[faulty]])]
        );
    }
}

#[test]
fn only_a_deployed_crd_says_which_versions_are_served() {
    let project = Project::new(&format!("#- old.yaml\n{}", kiln("image").replace("/v1", "/v1beta1")));
    add_target(&project, "app", SETTINGS);
    project.write("app/test/crd.yaml", crd("image"));
    assert_eq!(column(&project.run("check . -o json").json()["findings"], "code"), json!(["no-schema"]));
    add_target(&project, "app", &crd("image"));
    assert_eq!(project.run("check . -o json").codes(), ["unknown-api"]);
}

#[test]
fn a_jinja_template_is_skipped_but_a_broken_manifest_that_holds_jinja_is_not() {
    let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n";
    let project = Project::new(&format!(
        "#- a.yaml\n{head}  {{% for key in keys %}}\n  a: b\n  {{% endfor %}}\n#- b.yaml\n{SETTINGS}"
    ));
    assert_eq!(project.run("check .").status, 0);
    assert_eq!(project.run("list . -o json").json()["skipped"][0]["reason"], "a Jinja template");
    project.write("a.yaml", format!("{head}  a: |\n    {{% if on %}}\n  b: @\n"));
    assert_eq!(project.run("check . -o json").codes(), ["yaml-syntax"]);
}

#[test]
fn a_gap_that_targets_share_is_counted_once() {
    let project = overlays("");
    project.write("base/kustomization.yaml", "resources: [web.yaml, 'https://git.test/shop/base//app?ref=v1']\n");
    let targets = project.run("targets .").stdout;
    assert!(targets.ends_with(", 1 gap\n"), "{targets}");
}

#[test]
fn variants_in_a_charts_folder_are_no_duplicates() {
    let map = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n";
    let in_folder = |folder| {
        let chart = "#- chart/Chart.yaml\n{apiVersion: v2, name: chart, version: 1.0.0}\n";
        Project::new(&format!("{chart}#- {folder}/a.yaml\n{map}#- {folder}/b.yaml\n{map}"))
            .run("check . -o json")
            .codes()
    };
    assert_eq!(in_folder("chart/files"), [""; 0]);
    assert_eq!(in_folder("files"), ["duplicate-object"]);
}

#[test]
fn a_gap_does_not_hide_the_error_of_a_base_beside_it() {
    let project = Project::new(&format!(
        "#- kustomization.yaml\nresources: ['https://git.test/shop//base', app]\n#- app/map.yaml\n{SETTINGS}\
         #- app/kustomization.yaml\nresources: [map.yaml]\npatches: [{{path: patch.yaml}}]\n#- app/patch.yaml\n{}",
        SETTINGS.replace("settings", "absent")
    ));
    let run = project.run("check .");
    assert!(run.status == 1 && run.stdout.matches("error[build-failed]").count() == 1, "{run:?}");
}

#[test]
fn a_plan_counts_a_gap_once_though_it_is_not_the_first_of_each_target() {
    let project = Project::new(
        "#- base/kustomization.yaml\nresources: ['https://git.test/a//b']\n#- dev/kustomization.yaml\nresources: [../base]\n\
         #- prod/kustomization.yaml\nresources: ['https://git.test/c//d', ../base]\n",
    );
    let run = project.run("plan --from . .");
    assert!(run.stdout.contains("; 2 gaps"), "{run:?}");
}
