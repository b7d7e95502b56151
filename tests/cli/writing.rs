//! `render --write` over many targets.

use std::collections::BTreeMap;

use crate::project::Project;

pub const MOVE: &str = "--registry quay.io=m.test";

pub fn pod(name: &str, image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n  - name: main\n    image: {image}\n"
    )
}

/// A base with one image, and the overlays `dev` and `prod` with these further fields.
pub fn overlays(dev: &str, prod: &str) -> String {
    format!(
        "#- .kubeloupe.yaml\nversion: 1\nenvironments: {{dev: {{paths: [dev]}}, prod: {{paths: [prod]}}}}\n\
         #- base/kustomization.yaml\nresources: [web.yaml]\n#- base/web.yaml\n{}\
         #- dev/kustomization.yaml\nresources: [../base]\n{dev}#- prod/kustomization.yaml\nresources: [../base]\n{prod}",
        pod("web", "quay.io/shop/web:1 # kept")
    )
}

pub fn flux(cluster: &str, path: &str, more: &str) -> String {
    format!(
        "#- clusters/{cluster}/apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: apps, namespace: flux-system}}\nspec:\n  interval: 5m\n  prune: true\n  \
         sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: ./{path}\n  targetNamespace: shop\n{more}"
    )
}

pub fn application(cluster: &str, path: &str, more: &str) -> String {
    format!(
        "#- argo/{cluster}.yaml\napiVersion: argoproj.io/v1alpha1\nkind: Application\n\
         metadata: {{name: {cluster}, namespace: argocd}}\nspec:\n  project: default\n  \
         destination: {{name: {cluster}, namespace: shop}}\n  source:\n    repoURL: https://git.test/shop.git\n    \
         path: {path}\n{more}"
    )
}

pub fn release(values: &str) -> String {
    format!(
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {{name: web}}\n\
         spec: {{interval: 5m, url: 'oci://quay.io/charts/web', ref: {{tag: '1'}}}}\n---\n\
         apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web}}\nspec:\n  interval: 5m\n  \
         chartRef: {{kind: OCIRepository, name: web}}\n{values}"
    )
}

fn texts(project: &Project) -> BTreeMap<String, String> {
    let files = ignore::WalkBuilder::new(project.root()).hidden(false).build().flatten();
    let names = files
        .filter(|entry| entry.path().is_file())
        .map(|entry| entry.path().strip_prefix(project.root()).unwrap().to_str().unwrap().replace('\\', "/"));
    names.map(|name| (name.clone(), project.read(&name))).collect()
}

/// The status, the new lines as `FILE: LINE`, and what was said.
pub fn write(project: &Project, arguments: &str) -> (i32, Vec<String>, String) {
    let before = texts(project);
    let run = project.run(&format!("render {arguments} --write"));
    let mut lines = Vec::new();
    for (name, text) in texts(project) {
        let is_new = |line: &&str| before.get(&name).is_none_or(|old| !old.lines().any(|known| known == *line));
        lines.extend(text.lines().filter(is_new).map(|line| format!("{name}: {}", line.trim())));
    }
    (run.status, lines, run.stderr)
}

#[track_caller]
pub fn assert_writes(fixture: &str, arguments: &str, expected: &[&str]) {
    let (status, lines, said) = write(&Project::new(fixture), arguments);
    assert_eq!(lines, expected, "{said}");
    assert_eq!(status, 0, "{said}");
}

#[test]
fn a_shared_image_is_written_once_and_the_entries_for_it_go_on_matching() {
    assert_writes(
        &overlays("", "images:\n- name: quay.io/shop/web\n  newName: other.test/web\n"),
        &format!(". {MOVE}"),
        &["base/web.yaml: image: m.test/shop/web:1 # kept", "prod/kustomization.yaml: - name: m.test/shop/web"],
    );
}

#[test]
fn a_tag_is_written_wherever_one_is_set() {
    assert_writes(
        &overlays("", "images:\n- name: quay.io/shop/web\n  newTag: v2\n"),
        ". --image quay.io/shop/web=:1.10",
        &["base/web.yaml: image: quay.io/shop/web:1.10 # kept", "prod/kustomization.yaml: newTag: \"1.10\""],
    );
}

#[test]
fn an_inline_patch_and_an_anchor_are_written_in_place() {
    let patch = "patches:\n- target: {kind: Pod}\n  patch: |\n    - op: replace\n      \
                 path: /spec/containers/0/image\n      value: quay.io/shop/debug:1\n";
    let anchored = pod("web", "&web quay.io/shop/web:1") + "  - name: side\n    image: *web\n";
    assert_writes(
        &format!("{}#- base/web.yaml\n{anchored}", overlays(patch, "")),
        &format!(". {MOVE}"),
        &["base/web.yaml: image: &web m.test/shop/web:1", "dev/kustomization.yaml: value: m.test/shop/debug:1"],
    );
}

#[test]
fn an_environment_gets_an_entry_of_its_own_for_what_it_shares() {
    let fixture = overlays("", "images:\n- name: quay.io/shop/web\n  newTag: v2\n");
    assert_writes(
        &fixture,
        &format!(". --environment prod {MOVE}"),
        &["prod/kustomization.yaml: newName: m.test/shop/web"],
    );
    // The tag in the base shows in no other environment, and is not this one's alone all the same.
    let added =
        ["images:", "- name: quay.io/shop/web", "newTag: v3"].map(|line| format!("dev/kustomization.yaml: {line}"));
    assert_writes(&fixture, ". --environment dev --image quay.io/shop/web=:v3", &added.each_ref().map(String::as_str));
}

#[test]
fn nothing_outside_the_opened_path_is_written() {
    let fixture = overlays("", "").replace("#- dev/", "#- sites/dev/").replace("#- prod/", "#- sites/prod/");
    let project = Project::new(&fixture.replace("../base", "../../base").replace(".kubeloupe.yaml", "unused.txt"));
    let (status, lines, said) = write(&project, &format!("sites {MOVE}"));
    assert!(status == 0 && lines.len() == 6 && lines.iter().all(|line| line.starts_with("sites/")), "{lines:?} {said}");
}

#[test]
fn a_flux_variable_and_a_flux_entry_are_origins() {
    let fixture = [
        flux("dev", "apps", "  postBuild:\n    substitute:\n      HUB: quay.io\n"),
        flux("prod", "apps", "  postBuild:\n    substituteFrom: [{kind: ConfigMap, name: site}]\n  images:\n  - name: db\n    newName: quay.io/shop/db\n"),
        "#- clusters/prod/site.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: site, namespace: flux-system}\ndata:\n  HUB: quay.io\n".into(),
        format!("#- apps/web.yaml\n{}---\n{}", pod("web", "${HUB}/shop/web:1"), pod("db", "db:1")),
    ];
    assert_writes(
        &fixture.concat(),
        &format!(". {MOVE}"),
        &[
            "clusters/dev/apps.yaml: HUB: m.test",
            "clusters/prod/apps.yaml: newName: m.test/shop/db",
            "clusters/prod/site.yaml: HUB: m.test",
        ],
    );
}

#[test]
fn a_variable_that_serves_something_else_too_is_not_changed() {
    let web = pod("web", "${HUB}/shop/web:1").replace("  name: web", "  name: web\n  labels: {hub: '${HUB}'}");
    let project = Project::new(&format!(
        "{}#- apps/web.yaml\n{web}",
        flux("dev", "apps", "  postBuild: {substitute: {HUB: quay.io}}\n")
    ));
    assert_eq!(write(&project, &format!(". {MOVE}")).0, 0);
    let output = project.run("render . --target flux:flux-system/apps").stdout;
    assert!(output.contains("hub: quay.io") && output.contains("image: m.test/shop/web:1"), "{output}");
}

#[test]
fn values_are_written_without_their_chart_and_its_address_only_on_request() {
    let values = release("  values:\n    image:\n      repository: quay.io/shop/web\n      tag: v1\n");
    let fixture = format!("{}#- apps/web.yaml\n{values}", flux("dev", "apps", ""));
    let moved = "apps/web.yaml: repository: m.test/shop/web";
    assert_writes(&fixture, &format!(". {MOVE}"), &[moved]);
    assert_writes(&fixture, &format!(". --target helm:shop/web {MOVE}"), &[moved]);
    let address = "apps/web.yaml: spec: {interval: 5m, url: 'oci://m.test/charts/web', ref: {tag: '1'}}";
    assert_writes(&fixture, &format!(". --charts {MOVE}"), &[address, moved]);
}

#[test]
fn values_in_a_generated_config_map_are_written_in_their_file() {
    let fixture = format!(
        "{}#- apps/web.yaml\n{}#- apps/values.yaml\nimage:\n  repository: quay.io/shop/web\n  tag: v1\n\
         #- apps/kustomization.yaml\nresources: [web.yaml]\nconfigurations: [names.yaml]\n\
         configMapGenerator: [{{name: values, files: [values.yaml]}}]\n#- apps/names.yaml\n\
         nameReference: [{{kind: ConfigMap, fieldSpecs: [{{kind: HelmRelease, path: spec/valuesFrom/name}}]}}]\n",
        flux("dev", "apps", ""),
        release("  valuesFrom: [{kind: ConfigMap, name: values}]\n")
    );
    assert_writes(&fixture, &format!(". {MOVE}"), &["apps/values.yaml: repository: m.test/shop/web"]);
}

#[test]
fn an_application_s_images_and_parameters_are_origins() {
    let chart = "    helm:\n      parameters:\n      - {name: image.repository, value: quay.io/shop/mail}\n";
    let fixture = [
        format!(
            "#- base/kustomization.yaml\nresources: [web.yaml]\n#- base/web.yaml\n{}",
            pod("web", "quay.io/shop/web:1")
        ),
        application("dev", "base", "    kustomize:\n      images:\n      - quay.io/shop/web:2\n"),
        application("prod", "base", "    kustomize:\n      images:\n      - quay.io/shop/web=quay.io/shop/next:3\n"),
        application("mail", "mail", chart)
            .replace("path: mail", "chart: mail\n    targetRevision: 1.0.0")
            .replace("git.test/shop.git", "charts.test"),
    ];
    assert_writes(
        &fixture.concat(),
        &format!(". {MOVE}"),
        &[
            "argo/dev.yaml: - m.test/shop/web:2",
            "argo/mail.yaml: - {name: image.repository, value: m.test/shop/mail}",
            "argo/prod.yaml: - m.test/shop/web=m.test/shop/next:3",
            "base/web.yaml: image: m.test/shop/web:1",
        ],
    );
}

#[test]
fn an_application_set_is_written_in_its_template_or_its_element() {
    let fixture = format!(
        "#- base/kustomization.yaml\nresources: [web.yaml]\n#- base/web.yaml\n{}#- argo/set.yaml\n\
         apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all, namespace: argocd}}\nspec:\n  \
         generators:\n  - list:\n      elements:\n      - {{site: dev, tag: v1}}\n      - {{site: prod, tag: v1}}\n  \
         template:\n    metadata: {{name: '{{{{site}}}}'}}\n    spec:\n      project: default\n      \
         destination: {{name: '{{{{site}}}}', namespace: shop}}\n      source:\n        repoURL: https://git.test/shop.git\n        \
         path: base\n        kustomize:\n          images: ['web=quay.io/shop/web:{{{{tag}}}}']\n",
        pod("web", "web")
    );
    assert_writes(&fixture, &format!(". {MOVE}"), &["argo/set.yaml: images: ['web=m.test/shop/web:{{tag}}']"]);
    let bump = ". --environment prod --image quay.io/shop/web=:v2";
    assert_writes(&fixture, bump, &["argo/set.yaml: - {site: prod, tag: v2}"]);
}

#[test]
fn what_cannot_be_written_is_listed_and_the_rest_is_written() {
    let sealed = pod("mail", "quay.io/shop/mail:1") + "sops:\n  mac: ENC[x]\n";
    let more = format!(
        "#- mail/kustomization.yaml\nresources: [mail.yaml]\n#- mail/mail.yaml\n{sealed}\
         #- broken/kustomization.yaml\nresources: [db.yaml, absent.yaml]\n#- broken/db.yaml\n{}",
        pod("db", "quay.io/shop/db:1")
    );
    let (status, lines, said) = write(&Project::new(&(overlays("", "") + &more)), &format!(". {MOVE}"));
    assert_eq!((status, lines), (1, vec!["base/web.yaml: image: m.test/shop/web:1 # kept".into()]));
    assert!(said.contains("`quay.io/shop/mail:1` in mail is left as it is: sops encrypted mail/mail.yaml"), "{said}");
    assert!(said.contains("broken is left as it is: a target must build"), "{said}");
}

#[test]
fn a_base_that_is_not_fetched_fails_the_write_unless_gaps_are_allowed() {
    let fixture = overlays("", "") + "#- vendor/kustomization.yaml\nresources: ['https://git.test/a//b?ref=v1']\n";
    let (status, lines, _) = write(&Project::new(&fixture), &format!(". {MOVE}"));
    assert_eq!((status, lines.len()), (1, 1));
    assert_eq!(write(&Project::new(&fixture), &format!(". {MOVE} --allow-gaps")).0, 0);
}

#[test]
fn an_entry_that_may_match_unseen_images_is_kept_beside_a_renamed_copy() {
    let partial = "#- vendor/kustomization.yaml\nresources: [../base, 'https://git.test/a//b?ref=v1']\n\
                   images: [{name: quay.io/shop/web, newTag: v2}]\n";
    let project = Project::new(&(overlays("", "") + partial));
    write(&project, &format!(". {MOVE}"));
    let entries = "[{name: quay.io/shop/web, newTag: v2}, {name: m.test/shop/web, newTag: v2}]";
    assert!(project.read("vendor/kustomization.yaml").ends_with(&format!("images: {entries}\n")));
}

#[cfg(unix)]
#[test]
fn a_file_that_a_link_shares_with_another_environment_is_not_written() {
    let project = Project::new(&format!(
        "{}{}#- apps/dev/web.yaml\n{}#- apps/prod/README\n",
        flux("dev", "apps/dev", ""),
        flux("prod", "apps/prod", ""),
        pod("web", "quay.io/shop/web:1")
    ));
    std::os::unix::fs::symlink("../dev/web.yaml", project.root().join("apps/prod/web.yaml")).unwrap();
    let before = project.run("render . --environment prod").stdout;
    assert_eq!(write(&project, &format!(". --environment dev {MOVE}")).0, 0);
    assert_eq!(project.run("render . --environment prod").stdout, before);
}

#[test]
fn replicas_go_to_their_origins_and_other_rules_into_each_kustomization() {
    let deployment =
        "#- base/web.yaml\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 1\n";
    assert_writes(
        &(overlays("", "replicas:\n- name: web\n  count: 9\n") + deployment),
        ". --replicas web=3 --name-prefix x-",
        &[
            "base/web.yaml: replicas: 3",
            "dev/kustomization.yaml: namePrefix: x-",
            "prod/kustomization.yaml: count: 3",
            "prod/kustomization.yaml: namePrefix: x-",
        ],
    );
}

#[test]
fn a_generated_object_is_labelled_though_its_other_labels_come_after_the_patches() {
    let kustomization = "#- app/kustomization.yaml\nlabels: [{pairs: {app: web}}]\nconfigMapGenerator: [{name: env, literals: [a=b]}]\n";
    let project = Project::new(&(application("prod", "app", "") + kustomization));
    let (status, _, said) = write(&project, ". --label team=blue");
    assert_eq!(status, 0, "{said}");
    let built = project.run("render app -o json").json();
    assert_eq!(built["items"][0]["metadata"]["labels"], serde_json::json!({"app": "web", "team": "blue"}));
}

#[test]
fn a_diff_changes_no_file_and_tells_what_rolls() {
    let project = Project::new(&overlays("", ""));
    let before = texts(&project);
    let run = project.run(&format!("render . {MOVE} --diff"));
    assert!(run.stdout.contains("+    image: m.test/shop/web:1 # kept\n"), "{run:?}");
    assert!(run.stderr.contains("2 of 2 targets change: 2 workloads roll."), "{run:?}");
    assert_eq!(texts(&project), before);
}

#[test]
fn an_image_that_a_replacement_copies_is_written_in_its_config_map() {
    let replacement = "configMapGenerator: [{name: images, envs: [params.env]}]\nreplacements:\n\
                       - source: {kind: ConfigMap, name: images, fieldPath: data.WEB}\n  \
                       targets: [{select: {kind: Pod}, fieldPaths: [spec.containers.0.image]}]\n\
                       #- prod/params.env\nWEB=quay.io/shop/copied:1\n";
    let (status, lines, said) = write(&Project::new(&overlays("", replacement)), &format!(". {MOVE}"));
    assert_eq!(lines, ["base/web.yaml: image: m.test/shop/web:1 # kept", "prod/params.env: WEB=m.test/shop/copied:1"]);
    assert!(status == 0 && !said.contains("misses"), "{said}");
}

#[test]
fn an_entry_with_a_pattern_is_followed_by_one_for_the_image_alone() {
    let prod = format!(
        "- other.yaml\nimages:\n- name: quay.io/shop/.*\n  newTag: all\n#- prod/other.yaml\n{}",
        pod("other", "quay.io/shop/other:1")
    );
    let project = Project::new(&overlays("", &prod).replace("[../base]\n- other", "\n- ../base\n- other"));
    let (status, _, said) = write(&project, ". --image quay.io/shop/web=:v2");
    assert_eq!(status, 0, "{said}");
    assert_eq!(project.run("images . --environment prod").stdout, "quay.io/shop/other:all\nquay.io/shop/web:v2\n");
}
