//! Recipes on the command line, and `export`.

use crate::project::Project;

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: \"hub.test/web:1\" # pinned
";

const FARM: &str = "{apiVersion: ci.test/v1, kind: Farm, metadata: {name: farm}, \
                    spec: {worker: {image: 'hub.test/web:1'}, configMapRef: {name: settings}}}\n";

#[test]
fn a_diff_changes_nothing_and_a_write_changes_only_the_value() {
    let project = Project::new(&format!("#- pod.yaml\n{POD}"));
    let diff = project.run("render . --image hub.test/web=:2 --diff");
    assert!(diff.stdout.contains("+      image: \"hub.test/web:2\" # pinned\n"), "{diff:?}");
    assert_eq!(project.read("pod.yaml"), POD);
    assert_eq!(project.run("render . --image hub.test/web=:2 --write").status, 0);
    assert_eq!(project.read("pod.yaml"), POD.replace(":1", ":2"));
}

#[test]
fn standard_input_is_never_written() {
    let run = Project::new("").run_with_input("render - --label a=b --write", POD);
    assert!(run.status == 2 && run.stderr.contains("standard input"), "{run:?}");
}

#[test]
fn a_write_goes_into_the_overlay_and_not_its_base() {
    let project = Project::new(&format!(
        "#- base/pod.yaml\n{POD}#- base/kustomization.yaml\nresources: [pod.yaml]\n#- dev/kustomization.yaml\nresources: [../base]\n"
    ));
    let preview = project.run("render dev --image hub.test/web=:2 --name-prefix dev-").stdout;
    assert_eq!(project.run("render dev --image hub.test/web=:2 --name-prefix dev- --write").status, 0);
    assert_eq!(project.run("render dev").stdout, preview);
    assert_eq!(project.read("base/pod.yaml"), POD);
}

#[test]
fn an_unused_rule_fails_check_but_not_render() {
    let project = Project::new(&format!("#- pod.yaml\n{POD}"));
    let render = project.run("render . --image hub.test/wbe=:2");
    assert_eq!((render.status, render.stdout.as_str()), (0, POD));
    assert!(render.stderr.contains("did you mean `hub.test/web`?"), "{render:?}");
    assert_eq!(project.run("check . --image hub.test/wbe=:2 -o json").codes(), ["unused-image-rule"]);
}

#[test]
fn a_rule_that_one_target_uses_is_not_unused() {
    let other = POD.replace("hub.test/web", "hub.test/db");
    let project = Project::new(&format!(
        "#- pod.yaml\n{POD}#- db/pod.yaml\n{other}#- db/kustomization.yaml\nresources: [pod.yaml]\n"
    ));
    assert!(project.run("check . --image hub.test/db=:2 -o json").codes().is_empty());
}

#[test]
fn an_exported_configuration_mends_the_misses() {
    let kustomization =
        "resources: [farm.yaml]\nimages: [{name: hub.test/web, newTag: '2'}]\nconfigMapGenerator: [{name: settings}]\n";
    let project = Project::new(&format!("#- farm.yaml\n{FARM}#- kustomization.yaml\n{kustomization}"));
    assert_eq!(project.run("check . -o json").codes(), ["missed-image", "missed-reference"]);
    project.write("fields.yaml", project.run("export kustomize .").stdout);
    project.write("kustomization.yaml", format!("{kustomization}configurations: [fields.yaml]\n"));
    assert!(project.run("check . -o json").codes().is_empty());
}

#[test]
fn an_export_names_what_it_cannot_reach() {
    let config = "apiVersion: skaffold/v4beta11\nkind: Config\nbuild: {artifacts: [{image: hub.test/web}]}\n";
    let pinned = POD.replace(":1", &format!("@sha256:{}", "a".repeat(64)));
    let project = Project::new(&format!("#- skaffold.yaml\n{config}#- k8s/farm.yaml\n{FARM}#- k8s/pod.yaml\n{pinned}"));
    let export = project.run("export skaffold skaffold.yaml");
    assert!(export.stdout.contains(".spec.worker.image") && export.stderr.contains("has a digest"), "{export:?}");
    project.write("skaffold.yaml", format!("{config}{}", export.stdout));
    assert!(project.run("render skaffold.yaml").stdout.contains("worker: {image: 'hub.test/web:skaffold-tag'}"));
}

#[test]
fn a_required_skaffold_config_is_no_target_of_its_own() {
    let project = Project::new(&format!(
        "#- skaffold.yaml\n{{apiVersion: skaffold/v3, kind: Config, requires: [{{path: web}}]}}\n\
         #- web/skaffold.yaml\n{{apiVersion: skaffold/v3, kind: Config}}\n#- web/k8s/pod.yaml\n{POD}"
    ));
    assert_eq!(project.run("render .").stdout, POD);
}

#[test]
fn a_shared_components_image_rule_needs_only_one_use() {
    let overlay = |name: &str| {
        format!(
            "#- {name}/kustomization.yaml\n{{resources: [a.yaml], components: [../pins]}}\n#- {name}/a.yaml\n\
             {{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: {name}}}]}}}}\n"
        )
    };
    let pins =
        "#- pins/kustomization.yaml\nkind: Component\nimages: [{name: web, newTag: '2'}, {name: gone, newTag: '2'}]\n";
    let project = Project::new(&(overlay("web") + &overlay("db") + pins));
    let run = project.run("check . -o json");
    assert_eq!(run.codes(), ["unused-image-rule"]);
    assert_eq!(run.json()["findings"][0]["message"], "`images: gone` matches no image");
}
