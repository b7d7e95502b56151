//! Flux repositories, opened at their root.

use serde_json::{Value, json};

use crate::project::Project;

fn kustomization(name: &str, path: &str, more: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  interval: 1h\n  prune: true\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: {path}\n  {more}\n"
    )
}

fn pod(container: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: web}}\nspec:\n  containers:\n    - {{name: a, {container}}}\n"
    )
}

/// One cluster that deploys one Pod, with more files after it.
fn cluster(spec: &str, container: &str, more: &str) -> Project {
    let web = kustomization("web", "./apps/web", &format!("targetNamespace: shop\n  {spec}"));
    Project::new(&format!("#- clusters/prod/web.yaml\n{web}#- apps/web/web.yaml\n{}{more}", pod(container)))
}

/// The environment, namespace and image of each Pod.
fn pods(project: &Project, path: &str) -> Value {
    let list = project.run(&format!("list {path} -o json")).json();
    let pods = list["objects"].as_array().unwrap().iter().filter(|object| object["kind"] == "Pod");
    let mut pods: Vec<_> =
        pods.map(|pod| json!([pod["environment"], pod["namespace"], pod["images"][0]["value"]])).collect();
    pods.sort_by_key(Value::to_string);
    pods.into()
}

fn codes(project: &Project) -> Vec<String> {
    project.run("check . -o json").codes()
}

#[test]
fn each_entry_folder_is_an_environment_with_its_own_variables() {
    let web = kustomization(
        "web",
        "./apps/web",
        "targetNamespace: shop\n  postBuild: {substituteFrom: [{kind: ConfigMap, name: site}]}",
    );
    let site = |folder, tag| {
        let bootstrap = kustomization("flux-system", &format!("./clusters/{folder}"), "");
        format!(
            "#- clusters/{folder}/flux-system/gotk-sync.yaml\n{bootstrap}#- clusters/{folder}/web.yaml\n{web}---\n\
             {{apiVersion: v1, kind: ConfigMap, metadata: {{name: site, namespace: flux-system}}, data: {{TAG: {tag}}}}}\n"
        )
    };
    let sites = site("eu/prod", "a") + &site("us/prod", "b") + &site("staging", "c");
    let project = Project::new(&format!("{sites}#- apps/web/web.yaml\n{}", pod("image: 'web:${TAG}'")));
    let expected = json!([["eu/prod", "shop", "web:a"], ["staging", "shop", "web:c"], ["us/prod", "shop", "web:b"]]);
    assert_eq!((pods(&project, "."), codes(&project)), (expected, vec![]));
}

#[test]
fn flux_operator_names_the_entry_in_a_release_and_may_patch_it() {
    let patch = "- {op: add, path: /spec/targetNamespace, value: shop}";
    let release = format!(
        "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: flux}}, spec: {{values: {{instance: \
         {{sync: {{path: home}}, kustomize: {{patches: [{{target: {{kind: Kustomization}}, patch: '{patch}'}}]}}}}}}}}}}"
    );
    let project = Project::new(&format!("#- setup/flux.yaml\n{release}\n#- home/web.yaml\n{}", pod("image: web")));
    assert_eq!(pods(&project, "."), json!([["home", "shop", "web"]]));
}

#[test]
fn an_oci_artifact_may_hold_a_subfolder() {
    let web = kustomization("web", "./apps/web", "targetNamespace: shop").replace("GitRepository", "OCIRepository");
    let project =
        Project::new(&format!("#- k8s/clusters/prod/web.yaml\n{web}#- k8s/apps/web/web.yaml\n{}", pod("image: web")));
    assert_eq!((pods(&project, "."), codes(&project)), (json!([["prod", "shop", "web"]]), vec![]));
}

#[test]
fn an_app_that_is_switched_off_is_no_environment() {
    let off = format!(
        "#- apps/off/ks.yaml\n{}#- apps/off/app/web.yaml\n{}",
        kustomization("off", "./apps/off/app", ""),
        pod("image: old")
    );
    let project =
        cluster("", "image: web", &format!("{off}#- .archive/ks.yaml\n{}", kustomization("gone", "./gone", "")));
    assert_eq!((pods(&project, "."), codes(&project)), (json!([["prod", "shop", "web"], [null, null, "old"]]), vec![]));
}

#[test]
fn a_cycle_ends() {
    let back = format!("#- apps/web/back.yaml\n{}", kustomization("back", "./clusters/prod", ""));
    let project =
        cluster("", "image: web", &back.replace("name: flux-system}", "name: flux-system, namespace: flux-system}"));
    assert_eq!(pods(&project, "."), json!([["prod", "shop", "web"]]));
}

#[test]
fn a_rule_that_a_parent_hands_down_may_match_nothing_and_an_own_one_may_not() {
    let idle = "patches: [{target: {kind: Job}, patch: '- {op: remove, path: /spec}'}]";
    let handed_down = format!(
        "patches:\n    - target: {{kind: Kustomization}}\n      patch: |\n        \
         {{apiVersion: a/v1, kind: Kustomization, metadata: {{name: all}}, spec: {{targetNamespace: shop, {idle}}}}}"
    );
    let project = Project::new(&format!(
        "#- clusters/prod/all.yaml\n{}#- tenants/web.yaml\n{}#- apps/web/web.yaml\n{}",
        kustomization("all", "./tenants", &handed_down),
        kustomization("web", "./apps/web", ""),
        pod("image: web")
    ));
    assert_eq!((pods(&project, "."), codes(&project)), (json!([["prod", "shop", "web"]]), vec![]));
    assert_eq!(codes(&cluster(idle, "image: web", "")), ["unused-rule"]);
}

#[test]
fn an_unknown_variable_is_one_gap_until_the_configuration_gives_it() {
    let project =
        cluster("postBuild: {substituteFrom: [{kind: Secret, name: site}]}", "image: '${HOST}/web:${TAG}'", "");
    assert_eq!(codes(&project), ["not-built"]);
    project.write(".kubeloupe.yaml", "version: 1\nenvironments: {prod: {variables: {HOST: depot.test, TAG: v1}}}\n");
    assert_eq!((pods(&project, "."), codes(&project)), (json!([["prod", "shop", "depot.test/web:v1"]]), vec![]));
}

#[test]
fn a_secrets_value_is_only_in_the_printed_manifests() {
    let secret = "#- clusters/prod/site.yaml\n\
                  {apiVersion: v1, kind: Secret, metadata: {name: site, namespace: flux-system}, stringData: {TAG: hunter2}}\n";
    let project = cluster("postBuild: {substituteFrom: [{kind: Secret, name: site}]}", "image: 'web:${TAG}'", secret);
    assert_eq!(codes(&project), [""; 0]);
    for line in ["list . -o json", "pull .", "render . --image web=mirror/web --diff"] {
        assert!(!format!("{:?}", project.run(line)).contains("hunter2"), "{line}");
    }
    assert!(project.run("render . --environment prod").stdout.contains("image: web:hunter2"));
}

#[test]
fn a_quoted_variable_that_turns_into_a_number_is_reported_with_a_remedy_that_works() {
    let with_port = |port| {
        let farm = "#- apps/web/farm.yaml\n{apiVersion: ci.test/v1, kind: Farm, metadata: {name: a}, spec: {port: '${PORT}'}}\n";
        cluster(
            &format!("postBuild: {{substitute: {{PORT: '{port}'}}}}"),
            "image: web, env: [{name: P, value: '${PORT}'}]",
            farm,
        )
    };
    let run = with_port("80").run("check . -o json");
    assert_eq!(run.codes(), ["invalid-field", "retyped-variable"]);
    assert_eq!(run.stdout.matches("put them in the variable's value").count(), 2);
    assert_eq!(codes(&with_port("\"80\"")), [""; 0]);
}

#[test]
fn what_names_nothing_is_reported() {
    assert_eq!(
        codes(&cluster("dependsOn: [{name: flux-system}, {name: wbe}]", "image: web", "")),
        ["dangling-reference"]
    );
    let lost = kustomization("lost", "./elsewhere", "").replace("name: flux-system}", "name: other}");
    let mut found = codes(&cluster("", "image: web", &format!("#- clusters/prod/lost.yaml\n{lost}")));
    found.sort();
    assert_eq!(found, ["dangling-reference", "not-built"]);
}

#[test]
fn a_source_that_is_pinned_elsewhere_is_a_gap() {
    let source = "#- clusters/prod/source.yaml\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, \
                  metadata: {name: flux-system, namespace: flux-system}, spec: {url: 'https://git.test/a/b', ref: {tag: v1}}}\n";
    let run = cluster("", "image: web", source).run("check .");
    assert!(run.status == 0 && run.stdout.contains("pinned to `v1`"), "{run:?}");
}

#[test]
fn what_sourceignore_leaves_out_is_skipped_and_not_judged_as_a_loose_file() {
    let draft = pod("image: 'depot.test/web:${TAG}'");
    let more =
        format!("#- apps/web/.sourceignore\ndraft*\n#- apps/web/draft.yaml\n{draft}#- apps/web/drafts/a.yaml\n{draft}");
    let project = cluster("", "image: 'depot.test/web:1'", &more);
    assert_eq!(pods(&project, "."), json!([["prod", "shop", "depot.test/web:1"]]));
    assert_eq!(project.run("check .").status, 0);
    let list = project.run("list . -o json").json();
    let skipped: Vec<_> = list["skipped"].as_array().unwrap().iter().map(|it| it["file"].as_str().unwrap()).collect();
    assert_eq!(skipped, ["apps/web/draft.yaml", "apps/web/drafts/a.yaml"]);
}

#[test]
fn the_origin_of_a_tag_is_the_variable_that_sets_it() {
    let origin = |image: &str| {
        let spec = "postBuild: {substitute: {HOST: depot.test,\n    TAG: v2}}";
        let images = cluster(spec, &format!("image: '{image}'"), "").run("images . -o json").json();
        let used = &images["images"][0]["uses"][0];
        json!([used["file"], used["line"]])
    };
    assert_eq!(origin("${HOST}/web:${TAG}"), json!(["clusters/prod/web.yaml", 12]));
    assert_eq!(origin("${HOST}/web:1"), json!(["apps/web/web.yaml", 6]));
    assert_eq!(origin("${HOST}/web:${OTHER:=1}"), json!(["apps/web/web.yaml", 6]));
}
