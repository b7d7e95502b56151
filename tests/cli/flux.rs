//! Flux repositories, opened at their root.

use serde_json::{Value, json};

use crate::plan::{actions, repository};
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
    assert_eq!((pods(&project, "."), codes(&project)), (json!([["prod", "shop", "web"]]), vec![]));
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

#[test]
fn pull_does_not_fail_an_image_whose_variable_is_unknown() {
    let verdict =
        |spec| cluster(spec, "image: 'web:${TAG}'", "").run("pull . -o json").json()["images"][0]["verdict"].clone();
    assert_eq!(verdict("postBuild: {substituteFrom: [{kind: Secret, name: site}]}"), "unverified");
    assert_eq!(verdict(""), "fails");
}

#[test]
fn a_changed_secret_variable_updates_what_uses_it_and_stays_hidden() {
    let secret = |value| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: site, namespace: flux-system}}, stringData: {{A: {value}, B: b}}}}\n"
        )
    };
    let map = |name: &str| {
        let variable = name.to_uppercase();
        format!(
            "#- apps/web/{name}.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{k: '${{{variable}}}'}}}}\n"
        )
    };
    let spec = "targetNamespace: shop\n  postBuild: {substituteFrom: [{kind: Secret, name: site}]}";
    let web = kustomization("web", "./apps/web", spec);
    let project =
        repository(&format!("#- prod/web.yaml\n{web}#- prod/site.yaml\n{}{}{}", secret("hunter2"), map("a"), map("b")));
    project.write("prod/site.yaml", secret("hunter3"));
    assert_eq!(actions(&project, "--from git:HEAD ."), ["update a in flux:flux-system/web", "update site in prod"]);
    assert!(!format!("{:?}", project.run("plan --from git:HEAD .")).contains("hunter"));
}

fn unfetched_release(name: &str) -> String {
    format!(
        "#- clusters/prod/{name}.yaml\n{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, \
         metadata: {{name: {name}, namespace: flux-system}}, spec: {{chartRef: {{kind: OCIRepository, name: chart}}}}}}\n"
    )
}

const CHART: &str = "#- clusters/prod/chart.yaml\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, \
                     metadata: {name: chart, namespace: flux-system}, spec: {url: 'oci://depot.test/chart'}}\n";

#[test]
fn an_unseen_chart_may_only_make_a_dependency_that_is_named_after_its_release() {
    let is_dangling = |name| {
        let project =
            cluster(&format!("dependsOn: [{{name: {name}}}]"), "image: web", &(unfetched_release("sync") + CHART));
        codes(&project).iter().any(|code| code == "dangling-reference")
    };
    assert_eq!(["infra", "sync"].map(is_dangling), [true, false]);
}

#[test]
fn every_summary_counts_the_same_gaps() {
    let web = kustomization("web", "./apps/web", "");
    let releases = unfetched_release("a") + &unfetched_release("b");
    let project = repository(&format!("#- clusters/prod/web.yaml\n{web}#- apps/web/README\n{releases}{CHART}"));
    for line in ["targets .", "check .", "plan --from git:HEAD ."] {
        let run = project.run(line);
        assert!(format!("{}{}", run.stdout, run.stderr).contains(" 2 gaps"), "{run:?}");
    }
}

#[test]
fn a_miscased_kind_or_a_missing_name_is_an_error_without_a_crd() {
    let with = |from, to| {
        let other = kustomization("other", "./apps/other", "").replace(from, to);
        codes(&cluster("", "image: web", &format!("#- clusters/prod/other.yaml\n{other}#- apps/other/README\n")))
    };
    assert_eq!(with("kind: Kustomization", "kind: kustomization"), ["unknown-api"]);
    assert_eq!(with("name: other, ", ""), ["invalid-field"]);
}

#[test]
fn an_instance_that_is_pinned_elsewhere_has_a_gap() {
    let with = |pin| {
        codes(&Project::new(&format!(
            "#- prod/flux.yaml\n{{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, \
             metadata: {{name: flux, namespace: flux-system}}, spec: {{sync: {{path: prod, ref: {pin}}}}}}}\n"
        )))
    };
    assert_eq!(with("refs/tags/v1"), ["not-built"]);
    assert_eq!(with("refs/heads/main"), [""; 0]);
}

#[test]
fn apps_that_depend_on_each_other_share_an_environment() {
    let app = |ring, name: &str, more: &str| {
        let spec = kustomization(name, &format!("./{ring}/{name}/app"), &format!("targetNamespace: {name}\n  {more}"));
        format!("#- {ring}/{name}/ks.yaml\n{spec}#- {ring}/{name}/app/pod.yaml\n{}", pod("image: web"))
    };
    let ring = |ring| app(ring, "db", "") + &app(ring, "web", "dependsOn: [{name: db}]");
    let project = Project::new(&(ring("dev") + &ring("prod")));
    let placed = json!([["dev", "db", "web"], ["dev", "web", "web"], ["prod", "db", "web"], ["prod", "web", "web"]]);
    assert_eq!((pods(&project, "."), codes(&project)), (placed, vec![]));
}

#[test]
fn an_images_entry_is_no_miss_when_its_target_shows_the_image() {
    let project = cluster("images: [{name: hub.test/web, newTag: '2'}]", "image: 'hub.test/web:1'", "");
    for rule in ["--image hub.test/web=:3", "--registry hub.test=mirror.test"] {
        let (check, diff) = (project.run(&format!("check . {rule}")), project.run(&format!("render . {rule} --diff")));
        assert!(!check.stdout.contains("misses") && !diff.stderr.contains("misses"), "{check:?} {diff:?}");
    }
}
