//! Plans of many targets, each as its tool would deploy it.

use std::fs;

use crate::plan::{JOB, NOTHING, actions, config_map, repository};
use crate::project::Project;

const CLAIM: &str = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, namespace: shop}\n\
    spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";

fn deployment(image: &str, more: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web, namespace: shop}}\n\
         spec: {{{more} selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, \
         spec: {{containers: [{{name: web, image: '{image}'}}]}}}}}}\n"
    )
}

fn kustomization(name: &str, more: &str) -> String {
    format!(
        "#- clusters/prod/{name}.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: {name}, namespace: flux-system}}\n\
         spec: {{interval: 1h, sourceRef: {{kind: GitRepository, name: flux-system}}, path: ./apps/{name}, {more}}}\n"
    )
}

fn application(metadata: &str, policy: &str) -> String {
    format!(
        "#- argo/web.yaml\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: web, namespace: argocd, {metadata}}}\n\
         spec: {{project: default, destination: {{name: in-cluster, namespace: shop}}, syncPolicy: {{{policy}}}, \
         source: {{repoURL: 'https://git.test/a', path: apps/web}}}}\n"
    )
}

fn since_head(project: &Project) -> Vec<String> {
    actions(project, "--from git:HEAD .")
}

fn text(project: &Project) -> String {
    project.run("plan --from git:HEAD .").stdout
}

fn remove(project: &Project, name: &str) {
    fs::remove_file(project.root().join(name)).unwrap();
}

fn edit(project: &Project, name: &str, from: &str, to: &str) {
    assert!(project.read(name).contains(from));
    project.write(name, project.read(name).replace(from, to));
}

#[test]
fn risks_come_first_then_images_and_a_shared_change_is_told_once() {
    let project = repository(&format!(
        "#- base/kustomization.yaml\nresources: [web.yaml]\n#- base/web.yaml\n{}\
         #- dev/kustomization.yaml\nresources: [../base]\nnamePrefix: dev-\n\
         #- prod/kustomization.yaml\nresources: [../base, claim.yaml]\n#- prod/claim.yaml\n{CLAIM}\
         #- other/kustomization.yaml\nresources: [a.yaml]\n#- other/a.yaml\n{}",
        deployment("web:1", ""),
        config_map("a", "1")
    ));
    edit(&project, "base/web.yaml", "web:1", "web:2");
    edit(&project, "prod/kustomization.yaml", ", claim.yaml", "");
    let expected = "\
Can lose data or cause an outage

delete PersistentVolumeClaim shop/data
  in prod
  data at stake: the claim's volume is deleted too, unless its reclaim policy is Retain

Images

image web 1 → 2
  in dev, prod

Other changes

update Deployment web
  in dev, prod
  ~ spec.template.spec.containers[0].image: \"web:1\" → \"web:2\"
  pods: restart, a few at a time

1 to delete, 2 to update, 1 unchanged; 2 of 3 targets affected
";
    assert_eq!(text(&project), expected);
}

#[test]
fn flux_deletes_only_what_it_prunes() {
    let exempt =
        config_map("exempt", "1").replace("shop", "shop, labels: {kustomize.toolkit.fluxcd.io/prune: Disabled}");
    for (prune, expected) in [(true, &["delete data in flux:flux-system/web"][..]), (false, &[])] {
        let project = repository(&format!(
            "{}#- apps/web/a.yaml\n{}#- apps/web/gone.yaml\n{CLAIM}---\n{exempt}",
            kustomization("web", &format!("prune: {prune}")),
            config_map("a", "1")
        ));
        remove(&project, "apps/web/gone.yaml");
        assert_eq!(since_head(&project), expected);
        assert!(text(&project).contains("stays in the cluster: it is marked for Flux not to prune"));
    }
}

#[test]
fn a_removed_kustomization_takes_its_objects_though_their_files_stay() {
    let project = repository(&format!(
        "{}{}#- apps/web/claim.yaml\n{CLAIM}#- apps/web/kustomization.yaml\nresources: [claim.yaml]\n#- apps/mail/a.yaml\n{}",
        kustomization("web", "prune: true"),
        kustomization("mail", "prune: true"),
        config_map("a", "1")
    ));
    remove(&project, "clusters/prod/web.yaml");
    let expected = ["delete data in flux:flux-system/web", "delete web in clusters/prod"];
    assert_eq!(since_head(&project), expected);
}

#[test]
fn an_object_that_moves_between_kustomizations_is_not_new() {
    let project = repository(&format!(
        "{}{}#- apps/web/claim.yaml\n{CLAIM}#- apps/web/a.yaml\n{}#- apps/storage/b.yaml\n{}",
        kustomization("web", "prune: true"),
        kustomization("storage", "prune: true"),
        config_map("a", "1"),
        config_map("b", "1")
    ));
    remove(&project, "apps/web/claim.yaml");
    project.write("apps/storage/claim.yaml", CLAIM);
    assert_eq!(since_head(&project), NOTHING);
    let text = text(&project);
    assert!(text.contains("moves from: flux:flux-system/web") && text.contains("may prune it before"), "{text}");
}

#[test]
fn flux_applies_on_the_server_and_recreates_only_when_forced() {
    for (force, note) in [(true, "`force` is on"), (false, "`force` is off")] {
        let files = kustomization("web", &format!("prune: true, force: {force}"));
        let project = repository(&format!("{files}#- apps/web/web.yaml\n{}", deployment("web:1", "")));
        project.write("apps/web/web.yaml", deployment("web:1", "strategy: {type: Recreate},"));
        assert_eq!(since_head(&project), ["replace web in flux:flux-system/web"]);
        assert!(text(&project).contains(note));
    }
}

#[test]
fn argo_cd_goes_by_its_sync_policy_and_finalizer() {
    let files = format!("#- apps/web/a.yaml\n{}#- apps/web/claim.yaml\n{CLAIM}", config_map("a", "1"));
    for (policy, deletes) in [("automated: {prune: true}", 1), ("automated: {}", 0), ("", 1)] {
        let project = repository(&(application("", policy) + &files));
        remove(&project, "apps/web/claim.yaml");
        assert_eq!(since_head(&project).len(), deletes, "{policy}");
    }
    for (metadata, deletes) in [("finalizers: [resources-finalizer.argocd.argoproj.io]", 3), ("", 1)] {
        let project = repository(&(application(metadata, "") + &files));
        remove(&project, "argo/web.yaml");
        let actions = since_head(&project);
        assert!(actions.len() == deletes && actions.iter().all(|it| it.starts_with("delete")), "{actions:?}");
    }
}

#[test]
fn a_hook_is_no_replacement_and_a_forced_replace_always_is() {
    let with = |annotation: &str, object: &str| {
        object.replacen("metadata: {", &format!("metadata: {{annotations: {{{annotation}}}, "), 1)
    };
    let project = repository(&format!(
        "{}#- apps/web/job.yaml\n{}#- apps/web/a.yaml\n{}",
        application("", ""),
        with("argocd.argoproj.io/hook: PreSync", JOB),
        with("argocd.argoproj.io/sync-options: 'Force=true,Replace=true'", &config_map("a", "1"))
    ));
    edit(&project, "apps/web/job.yaml", "task:1", "task:2");
    edit(&project, "apps/web/a.yaml", "'1'", "'2'");
    assert_eq!(since_head(&project), ["replace a in argocd:web", "update migrate in argocd:web"]);
}

#[test]
fn a_gap_shows_its_changed_inputs_and_deletes_nothing() {
    let project = repository(&format!(
        "#- chart/kustomization.yaml\nhelmCharts: [{{name: db, repo: 'https://charts.test', version: 1.0.0, valuesFile: values.yaml}}]\n\
         #- chart/values.yaml\nreplicas: 1\n#- vendor/kustomization.yaml\nresources: [claim.yaml]\n#- vendor/claim.yaml\n{CLAIM}"
    ));
    edit(&project, "chart/kustomization.yaml", "1.0.0", "1.1.0");
    project.write("chart/values.yaml", "replicas: 2\n");
    project.write("vendor/kustomization.yaml", "resources: ['https://git.test/a//base?ref=v1']\n");
    let run = project.run("plan --from git:HEAD . --fail-on delete");
    assert_eq!(run.status, 0, "{run:?}");
    for part in [r#"version: "1.0.0" → "1.1.0""#, "values.replicas: 1 → 2", "1 object on one side", "; 2 gaps"] {
        assert!(run.stdout.contains(part), "{part}: {}", run.stdout);
    }
}

#[test]
fn a_broken_target_is_named_and_neither_it_nor_its_children_are_deleted() {
    let project = repository(&format!(
        "{}#- apps/web/claim.yaml\n{CLAIM}#- tool/kustomization.yaml\nresources: [a.yaml]\n#- tool/a.yaml\n{}",
        kustomization("all", "prune: true") + &kustomization("web", "prune: true").replace("clusters/prod", "apps/all"),
        config_map("a", "1")
    ));
    project.write("apps/all/kustomization.yaml", "resources: [missing.yaml]\n");
    project.write("tool/a.yaml", config_map("a", "2"));
    assert_eq!(since_head(&project), ["update a in tool"]);
    let run = project.run("plan --from git:HEAD .");
    assert!(run.status == 1 && run.stdout.contains("broken apps/all/kustomization.yaml:1"), "{run:?}");
}

#[test]
fn a_renamed_overlay_and_a_base_that_loses_its_overlay_are_not_new() {
    let base = format!("#- base/kustomization.yaml\nresources: [a.yaml]\n#- base/a.yaml\n{}", config_map("a", "1"));
    let other = format!("#- other/kustomization.yaml\nresources: [b.yaml]\n#- other/b.yaml\n{}", config_map("b", "1"));
    let overlay = "resources: [../base]\nnamePrefix: x-\n";
    let project = repository(&format!("{base}{other}#- prod/kustomization.yaml\n{overlay}"));
    remove(&project, "prod/kustomization.yaml");
    assert_eq!(since_head(&project), ["delete x-a in prod"]);
    project.write("production/kustomization.yaml", overlay);
    assert_eq!(since_head(&project), NOTHING);
}

#[test]
fn removing_a_target_that_was_not_seen_is_a_risk() {
    let project = repository(&format!(
        "#- vendor/kustomization.yaml\nresources: ['https://git.test/a//base?ref=v1']\n\
         #- tool/kustomization.yaml\nresources: [a.yaml]\n#- tool/a.yaml\n{}imutable: true\n",
        config_map("a", "1")
    ));
    remove(&project, "vendor/kustomization.yaml");
    let text = text(&project);
    assert!(text.starts_with("Can lose data") && text.contains("all that this holds is deleted"), "{text}");
    assert!(
        text.ends_with("1 invalid as before; 1 of 2 targets affected; 1 gap, with changes that were not seen\n"),
        "{text}"
    );
}

#[test]
fn a_loose_file_that_was_always_broken_does_not_hide_the_others() {
    let project =
        repository(&format!("#- a.yaml\n{}#- template.yaml\napiVersion: v1\nkind: a: b\n", config_map("a", "1")));
    project.write("a.yaml", config_map("a", "2"));
    assert_eq!(since_head(&project), ["update a in ."]);
    assert_eq!(project.run("plan --from git:HEAD .").status, 1);
}

#[test]
fn a_crd_that_nothing_deploys_makes_no_object_invalid() {
    let project = repository(
        "#- infra/kustomization.yaml\nresources: []\n#- infra/test/crd.yaml\n\
         {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: farms.ci.test}, \
         spec: {group: ci.test, scope: Namespaced, names: {kind: Farm, plural: farms}, \
         versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}\n\
         #- apps/farm.yaml\n{apiVersion: ci.test/v1, kind: Farm, metadata: {name: a}, spec: {size: 1}}\n",
    );
    assert_eq!(since_head(&project), NOTHING);
    edit(&project, "apps/farm.yaml", "size: 1", "size: 2");
    assert_eq!(since_head(&project), ["update a in ."]);
}

#[test]
fn a_folder_that_is_no_longer_deployed_is_no_new_cluster_for_holding_a_kustomization() {
    let nested = kustomization("inner", "prune: true").replace("clusters/prod", "apps/outer");
    let project = repository(&format!(
        "{}{}{nested}#- apps/inner/claim.yaml\n{CLAIM}#- apps/other/web.yaml\n{}",
        kustomization("outer", "prune: true"),
        kustomization("other", "prune: true"),
        deployment("web:1", "")
    ));
    remove(&project, "clusters/prod/outer.yaml");
    let text = text(&project);
    assert!(text.ends_with("3 to delete, 2 unchanged; 3 of 4 targets affected\n"), "{text}");
}
