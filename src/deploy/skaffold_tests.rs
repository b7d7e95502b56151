use crate::deploy::Mode;
use crate::deploy::fixture::{Fixture, farm, pod};
use crate::tools::skaffold_inputs;

const IMAGE: &str = "spec.containers[0].image";

fn project(config: &str, files: &str, flags: &str) -> Fixture {
    let head = "apiVersion: skaffold/v4beta11\nkind: Config\nbuild: {artifacts: [{image: web}]}";
    Fixture::new(&format!("#- /skaffold.yaml\n{head}\n{config}\n{files}"), flags)
}

#[test]
fn a_tag_comes_from_the_recipe_then_the_build_file_then_a_placeholder() {
    let files = format!(
        "#- /k8s/a.yaml\n{}#- /built.json\n{{\"builds\": [{{\"imageName\": \"web\", \"tag\": \"hub.test/web:1\"}}]}}",
        pod("a", "web:old")
    );
    assert_eq!(project("", &files, "").values(IMAGE), ["web:skaffold-tag"]);
    for (flags, expected) in [("", "hub.test/web:1"), ("--image web=:2", "hub.test/web:2")] {
        let mut fixture = project("", &files, flags);
        fixture.options.skaffold.build_artifacts = Some("/built.json".into());
        assert_eq!(fixture.values(IMAGE), [expected]);
    }
}

#[test]
fn a_glob_keeps_to_its_level_and_no_file_counts_twice() {
    let files = format!(
        "#- /m/a.yaml\n{}#- /m/deep/b.yaml\n{}#- /m/c.yml\n{}",
        pod("a", "web"),
        pod("b", "web"),
        pod("c", "web")
    );
    assert_eq!(project("manifests: {rawYaml: [m/c.yml, 'm/*.y*ml']}", &files, "").values("metadata.name"), ["c", "a"]);
    project("manifests: {rawYaml: [m/a.yaml, 'n/*']}", &files, "")
        .assert_reports(&["warning unused-rule: `n/*` matches no"]);
}

#[test]
fn profiles_replace_lists_and_then_patch() {
    let config = "manifests: {rawYaml: [a.yaml]}\nprofiles:\n- name: prod\n  manifests: {rawYaml: [b.yaml]}\n  patches:\n  \
                  - {op: add, path: /manifests/rawYaml/-, value: c.yaml}\n  - {path: /build/artifacts/0/image, value: shop}";
    let files =
        format!("#- /a.yaml\n{}#- /b.yaml\n{}#- /c.yaml\n{}", pod("a", "web"), pod("b", "web"), pod("c", "shop"));
    let mut fixture = project(config, &files, "");
    assert_eq!(
        skaffold_inputs("/skaffold.yaml".as_ref(), fixture.request().documents),
        ["/a.yaml", "/b.yaml", "/c.yaml"].map(std::path::PathBuf::from)
    );
    fixture.options.skaffold.profiles = vec!["prod".into()];
    assert_eq!(fixture.values(IMAGE), ["web", "shop:skaffold-tag"]);
    fixture.options.skaffold.profiles = vec!["prd".into()];
    fixture.assert_reports(&["error build-failed: no config has a profile named `prd` (the profiles are prod)"]);
}

#[test]
fn a_profile_of_today_replaces_a_deployer_whole() {
    let config = "deploy: {kubectl: {manifests: [a.yaml]}}\nprofiles: [{name: p, deploy: {kubectl: {flags: {}}}}]";
    let mut fixture =
        project(config, &format!("#- /a.yaml\n{}#- /k8s/b.yaml\n{}", pod("a", "web"), pod("b", "web")), "");
    for (profile, deployed) in [("p", "b"), ("-p", "a")] {
        fixture.options.skaffold.profiles = vec![profile.into()];
        assert_eq!(fixture.values("metadata.name"), [deployed]);
    }
}

#[test]
fn required_configs_come_first_share_artifacts_and_may_form_a_circle() {
    let files = format!(
        "#- /k8s/a.yaml\n{}#- /db/skaffold.yaml\napiVersion: skaffold/v2beta29\nrequires: [{{path: ..}}]\ndeploy: {{kustomize: {{}}}}\n\
         #- /db/kustomization.yaml\n{{resources: [b.yaml], namePrefix: db-}}\n#- /db/b.yaml\n{}",
        pod("a", "redis"),
        pod("b", "web")
    );
    let fixture = project("requires: [{path: db}]\nmanifests: {rawYaml: [k8s/a.yaml]}", &files, "");
    assert_eq!(fixture.values("metadata.name"), ["db-b", "a"]);
    assert_eq!(fixture.values(IMAGE), ["web:skaffold-tag", "redis"]);
}

#[test]
fn a_faulty_config_says_what_is_wrong() {
    for (config, fault) in [
        ("build: {artifacts: [{context: web}]}", "has no `image`"),
        ("manifests: {rawYaml: k8s}", "`rawYaml` takes a list"),
        ("manifests: {kustomize: {paths: [gone]}}", "`gone` is not a folder"),
        ("resourceSelectors: {}", "no field `resourceSelectors` (did you mean `resourceSelector`?)"),
        ("requires: [{configs: [db]}]", "no config named `db`"),
    ] {
        Fixture::new(&format!("#- /skaffold.yaml\napiVersion: skaffold/v3\n{config}"), "").assert_reports(&[fault]);
    }
}

#[test]
fn labels_keep_existing_keys_and_spare_a_jobs_pods() {
    let job =
        "{apiVersion: batch/v1, kind: Job, metadata: {name: j, labels: {team: a}}, spec: {template: {metadata: {}}}}";
    let fixture = project("", &format!("#- /k8s/a.yaml\n{job}\n{}", farm("")), "--label team=b --label ring=c");
    assert_eq!(fixture.values("metadata.labels[*]"), ["a", "c"]);
    assert!(fixture.values("spec.template.metadata.labels[*]").is_empty());
}

#[test]
fn each_miss_says_why() {
    let digest = format!("web@sha256:{}", "a".repeat(64));
    let list =
        format!("---\n{{apiVersion: v1, kind: List, items: [{}]}}\n", pod("c", "web").trim_start_matches("---\n"));
    let manifests =
        [pod("a", &digest), pod("b", "docker.io/library/web"), list, farm("containers: [{name: a, image: web}]")];
    let fixture = project("", &format!("#- /k8s/a.yaml\n{}", manifests.concat()), "");
    fixture.assert_reports(&[
        "error missed-image…has a digest",
        "error missed-image…compares names as text",
        "error missed-image…inside a List",
        "error missed-image…Farm.ci.test is not on its allow-list",
    ]);
    let meant = fixture.in_mode(Mode::Complete);
    assert_eq!(meant.values(IMAGE), ["web:skaffold-tag"; 4]);
    meant.assert_reports(&[]);
}

#[test]
fn a_denial_is_a_miss_only_if_it_did_not_name_the_image() {
    let denying = |paths| {
        project(
            &format!("resourceSelector: {{deny: [{{groupKind: Pod, {paths}}}]}}"),
            &format!("#- /k8s/a.yaml\n{}", pod("a", "web")),
            "",
        )
    };
    denying("image: ['.*']").assert_reports(&[]);
    denying("labels: [.metadata.labels]").assert_reports(&["error missed-image…takes all of Pod off"]);
}

#[test]
fn an_artifact_is_unused_only_if_nothing_else_needs_it() {
    let files = format!("#- /k8s/a.yaml\n{}", pod("a", "webb"));
    project("", &files, "").assert_reports(&["error unused-image-rule…did you mean `webb`?"]);
    project("verify: [{container: {image: web}}]", &files, "").assert_reports(&[]);
    project("deploy: {helm: {releases: [{name: a}]}}", "", "").assert_reports(&["warning template-skipped"]);
    project("", "", "").assert_reports(&["warning unused-rule: this config deploys nothing"]);
}

#[test]
fn an_artifact_that_a_switched_off_part_uses_is_not_unused() {
    project("", &format!("#- /k8s/a.yaml\n{}#- /extras/b.yaml\n{}", pod("a", "redis"), pod("b", "web")), "")
        .assert_reports(&[]);
}

#[test]
fn image_paths_count_after_the_wildcard() {
    let selector = "resourceSelector: {allow: [{groupKind: Farm.ci.test, image: ['.*', .spec.initImage]}]}";
    let fixture = project(selector, &format!("#- /k8s/a.yaml\n{}", farm("initImage: web")), "");
    assert_eq!(fixture.values("spec.initImage"), ["web:skaffold-tag"]);
}

#[test]
fn an_old_config_is_upgraded_before_its_profiles_apply() {
    let deployed = |version: &str, config: &str, flags| {
        let files = format!("#- /a.yaml\n{}#- /b.yaml\n{}", pod("a", "web"), pod("b", "web"));
        let mut fixture =
            Fixture::new(&format!("#- /skaffold.yaml\napiVersion: skaffold/{version}\n{config}\n{files}"), flags);
        fixture.options.skaffold.profiles.extend(config.contains("profiles").then(|| "p".into()));
        [fixture.values("metadata.name"), fixture.values("metadata.namespace")].concat()
    };
    let with_profile =
        |profile: &str| format!("deploy: {{kubectl: {{manifests: [a.yaml]}}}}\nprofiles: [{{name: p, {profile}}}]");
    let in_prod = with_profile("deploy: {kubectl: {defaultNamespace: prod}}");
    assert_eq!(deployed("v2beta29", &in_prod, ""), ["a", "prod"]);
    assert_eq!(deployed("v2beta29", &in_prod, "--namespace dev"), ["a", "dev"]);
    let patched = with_profile("patches: [{path: /deploy/kubectl/manifests/0, value: b.yaml}]");
    assert_eq!(deployed("v2beta29", &patched, ""), ["b"]);
    assert_eq!(deployed("v1alpha1", "deploy: {kubectl: {manifests: [{paths: [a.yaml, b.yaml]}]}}", ""), ["a", "b"]);
}

#[test]
fn a_patch_path_picks_an_item_by_a_key() {
    let profile = "profiles: [{name: p, patches: [{path: /build/artifacts/image=web/image, value: shop}]}]";
    let mut fixture = project(profile, &format!("#- /k8s/a.yaml\n{}", pod("a", "shop")), "");
    fixture.options.skaffold.profiles = vec!["p".into()];
    assert_eq!(fixture.values(IMAGE), ["shop:skaffold-tag"]);
}

#[test]
fn modules_share_a_base_and_have_no_default_manifests() {
    let module = "---\napiVersion: skaffold/v3\nmanifests: {kustomize: {paths: [base]}}\n";
    let files = format!(
        "#- /base/kustomization.yaml\nresources: [a.yaml]\n#- /base/a.yaml\n{}#- /k8s/b.yaml\n{}",
        pod("a", "web"),
        pod("b", "web")
    );
    assert_eq!(project(&module.repeat(2), &files, "").values("metadata.name"), ["a"]);
    assert_eq!(project("deploy: {docker: {images: [web]}}", &files, "").values("metadata.name"), [""; 0]);
    let remote = project("requires: [{path: 'https://configs.test/skaffold.yaml'}]", &files, "");
    remote.assert_reports(&["warning…is remote"]);
}
