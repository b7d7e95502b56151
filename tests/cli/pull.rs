//! `pull`, offline. Registries are in the library's own tests and in `real_tools`.

use crate::project::Project;

const SHOP: &str = "\
#- web.yaml
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  imagePullSecrets: [{name: login}]
  containers:
    - {name: cache, image: redis}
    - {name: web, image: 'depot.test:5000/web:1'}
#- login.yaml
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{\"auths\": {\"depot.test\": {\"username\": \"me\", \"password\": \"hunter2\"}}}'}
";

#[test]
fn the_worst_comes_first_with_its_cause_and_no_password() {
    let run = Project::new(SHOP).run("pull .");
    let start = "\
suspect    depot.test:5000/web:1
  cause    no pull secret of the pod has a login for depot.test:5000: the key `depot.test` of `login` does not match, \
because the ports must be equal [pull-secret-registry]
  fix      add a login under the key `depot.test:5000`
  at       web.yaml:8  Pod web, spec.containers[1].image
";
    assert!(run.stdout.starts_with(start) && run.status == 0, "{run:?}");
    assert!(!format!("{run:?}").contains("hunter2"));
}

#[test]
fn offline_the_best_verdict_is_unverified() {
    let image = Project::new(SHOP).run("pull . -o json").json()["images"][1].take();
    assert_eq!([&image["resolved"], &image["verdict"]], ["docker.io/library/redis:latest", "unverified"]);
    let steps: Vec<_> = image["steps"].as_array().unwrap().iter().map(|step| &step["step"]).collect();
    assert_eq!(steps, ["reference", "intent", "node", "credential", "registry"]);
}

#[test]
fn an_image_is_judged_after_the_recipe() {
    let run = Project::new(SHOP).run("pull . --image depot.test:5000/web=depot.test/web:2 -o json");
    let image = &run.json()["images"][0];
    assert_eq!([&image["written"], &image["value"]], ["depot.test:5000/web:1", "depot.test/web:2"]);
    assert_eq!(image["verdict"], "unverified");
}

#[test]
fn an_event_narrows_the_report_to_its_image() {
    let event = "Warning Failed kubelet Failed to pull image \"redis\": 429 Too Many Requests";
    let run = Project::new(SHOP).run_with_input("pull . --event - -o json", event);
    let images = run.json()["images"].take();
    assert_eq!((run.status, images.as_array().unwrap().len(), &images[0]["line"]), (1, 1, &7.into()));
    assert!(images[0]["cause"].as_str().unwrap().contains("the registry limits pulls"));
}

#[test]
fn a_rewrite_that_is_only_previewed_is_not_blamed_on_the_way_of_deploying() {
    let pod = "#- pod.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: 'db:1'}]}}\n";
    let fix = |files: &str, flags: &str| {
        let line = format!("pull . --event - -o json{flags}");
        let run = Project::new(files).run_with_input(&line, "Failed to pull image \"db:1\": manifest unknown");
        run.json()["images"][0]["fix"].take()
    };
    assert_eq!(fix(pod, " --image db=:2"), "write it to the files, and deploy them");
    let overlay = format!("{pod}#- kustomization.yaml\nresources: [pod.yaml]\nimages: [{{name: db, newTag: '2'}}]\n");
    assert_eq!(fix(&overlay, ""), "deploy the target with its tool, rather than applying its files directly");
}

#[test]
fn an_event_about_another_image_is_still_explained() {
    let run = Project::new(SHOP).run_with_input("pull . --event -", "Failed to pull image \"db:1\": manifest unknown");
    assert!(run.stdout.starts_with("event      db:1 is not in these files\n") && run.status == 1, "{run:?}");
}

#[test]
fn an_image_that_skaffold_does_not_push_must_not_always_be_pulled() {
    let verdict = |push: bool, policy: &str| {
        let project = Project::new(&format!(
            "#- skaffold.yaml
apiVersion: skaffold/v4beta11
kind: Config
build: {{local: {{push: {push}}}, artifacts: [{{image: notes}}]}}
#- k8s/pod.yaml
{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: notes, imagePullPolicy: {policy}}}]}}}}
"
        ));
        project.run("pull skaffold.yaml -o json").json()["images"][0]["verdict"].take()
    };
    let found = [verdict(false, "Always"), verdict(false, "IfNotPresent"), verdict(true, "Always")];
    assert_eq!(found, ["suspect", "unverified", "unverified"]);
}

#[test]
fn a_secret_in_another_target_of_the_environment_is_followed() {
    let project = Project::new(&SHOP.replace("#- web", "#- app/web").replace("#- login", "#- base/login"));
    project.write("app/kustomization.yaml", "resources: [web.yaml]");
    project.write("base/kustomization.yaml", "resources: [login.yaml]");
    let worst = || project.run("pull . -o json").json()["images"][0].take();
    assert_eq!(worst()["verdict"], "unverified");
    project.write(".kubeloupe.yaml", "version: 1\nenvironments: {prod: {paths: [app, base]}}");
    let image = worst();
    assert_eq!([&image["code"], &image["target"], &image["environment"]], ["pull-secret-registry", "app", "prod"]);
}

#[test]
fn wrong_usage_is_refused() {
    let project = Project::new(SHOP);
    for line in ["pull . --event web.yaml", "pull - --event -", "pull . --docker-login", "pull . --platform arm64"] {
        assert_eq!(project.run(line).status, 2, "{line}");
    }
}

#[test]
fn what_an_overlay_misses_is_the_cause() {
    let project = Project::new(
        "\
#- kustomization.yaml
resources: [app.yaml]
images: [{name: farm, newName: depot.test/farm, newTag: '2'}]
#- app.yaml
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: main, image: 'farm:1'}]}}
---
{apiVersion: example.com/v1, kind: Farm, metadata: {name: nightly}, spec: {image: 'farm:1'}}
",
    );
    let images = project.run("pull . -o json").json()["images"].take();
    assert_eq!([&images[0]["name"], &images[0]["verdict"], &images[0]["code"]], ["nightly", "fails", "missed-image"]);
    assert_eq!([&images[1]["file"], &images[1]["origin"]["file"]], ["app.yaml", "kustomization.yaml"]);
    assert!(images[1]["steps"][1]["detail"].as_str().unwrap().contains("changed farm:1 to depot.test/farm:2"));
}
