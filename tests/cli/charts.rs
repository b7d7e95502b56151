//! What is known of charts without helm.

use serde_json::json;

use crate::project::Project;

const REMOTE: &str = "#- release.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: shop}
spec:
  chartRef: {kind: OCIRepository, name: source}
  values:
    image: {repository: hub.test/shop, tag: v1}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: source, namespace: shop}
spec:
  url: oci://hub.test/charts/shop
  ref: {tag: 1.2.0}
#- wrapper/Chart.yaml
name: wrapper
dependencies:
  - {name: db, version: 2.0.0, repository: 'oci://hub.test/charts'}
  - {name: mail, version: 3.0.0, repository: 'https://charts.test'}
#- inflated/kustomization.yaml
helmCharts: [{name: cache, repo: 'oci://hub.test/charts', version: 4.0.0}]
";

#[test]
fn chart_artifacts_are_listed_only_when_asked_for() {
    let project = Project::new(REMOTE);
    assert_eq!(project.run("images .").stdout, "hub.test/shop:v1\n");
    let run = project.run("images . --charts");
    let expected =
        ["hub.test/charts/cache:4.0.0", "hub.test/charts/db:2.0.0", "hub.test/charts/shop:1.2.0", "hub.test/shop:v1"];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
    assert!(run.stderr.contains("left out 1 chart from Helm or git repositories"), "{run:?}");
}

#[test]
fn a_chart_points_at_the_line_of_its_version() {
    let listing = Project::new(REMOTE).run("images . --charts -o json").json();
    let (chart, other) = (&listing["images"][2], &listing["otherCharts"][0]);
    let place = json!({
        "target": "helm:shop/shop", "environment": null, "kind": "OCIRepository", "namespace": "shop", "name": "source",
        "path": "spec.ref.tag", "file": "release.yaml", "line": 14,
    });
    assert_eq!([&chart["kind"], &chart["uses"]], [&json!("chart"), &json!([place])]);
    assert_eq!(
        [&other["chart"], &other["uses"][0]["line"]],
        [&json!("mail 3.0.0 from https://charts.test"), &json!(4)]
    );
}

#[test]
fn many_gaps_take_one_line_each() {
    let run = Project::new(REMOTE).run("images . --strict");
    let line = "\n  the chart `shop` 1.2.0 from oci://hub.test/charts is not fetched  release.yaml:3\n";
    assert!(run.status == 1 && run.stderr.contains(line) && !run.stderr.contains("-->"), "{run:?}");
}

#[test]
fn a_file_stays_listed_when_its_target_takes_yaml_from_a_string_in_it() {
    let application = "#- app.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {server: 'https://kubernetes.default.svc'}
  source:
    repoURL: hub.test/charts
    chart: web
    targetRevision: 2.0.0
    helm:
      values: |
        image: {repository: hub.test/web, tag: v1}
";
    assert_eq!(
        Project::new(application).run("images . --charts").stdout,
        "hub.test/charts/web:2.0.0\nhub.test/web:v1\n"
    );
}

#[test]
fn an_artifact_without_a_release_is_a_chart_if_its_layer_says_so() {
    let artifact = |name, layer| {
        format!(
            "#- {name}.yaml\napiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {{name: {name}}}\n\
             spec: {{url: 'oci://hub.test/{name}', ref: {{tag: v1}}, layerSelector: {{mediaType: application/{layer}}}}}\n"
        )
    };
    let files = artifact("chart", "vnd.cncf.helm.chart.content.v1.tar+gzip") + &artifact("manifests", "gzip");
    assert_eq!(Project::new(&files).run("images . --charts").stdout, "hub.test/chart:v1\n");
}

#[test]
fn a_fault_in_generated_values_is_reported_in_their_own_file() {
    let release = REMOTE
        .split("#- wrapper")
        .next()
        .unwrap()
        .replace("  values:", "  valuesFrom: [{kind: ConfigMap, name: v}]\n  values:");
    let others = "#- v.yaml\na: 1\nb: c: d\n#- kustomization.yaml\nnamespace: shop\nresources: [release.yaml]\n\
                  configMapGenerator: [{name: v, files: [values.yaml=v.yaml], options: {disableNameSuffixHash: true}}]\n";
    let report = Project::new(&(release + others)).run("check . -o json").json();
    assert_eq!([&report["findings"][0]["file"], &report["findings"][0]["line"]], [&json!("v.yaml"), &json!(2)]);
}

#[test]
fn an_argument_or_variable_is_listed_if_it_is_plainly_an_image() {
    let pod = "#- pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
    - image: hub.test/main:1
      args: [--executor-image, 'busybox:1', '--reloader=quay.io/a/reloader:2', '--module=code.test/a/b:v3']
      env:
        - {name: RELATED_IMAGE_DB, value: 'hub.test/db:4'}
        - {name: IMAGE_SERVICE, value: 'thumbs:8888'}
        - {name: IMAGE_REPO, value: hub.test/shop}
        - {name: HINT, value: 'try the image quay.io/a/example:5'}
";
    let run = Project::new(pod).run("images .");
    let expected = ["docker.io/library/busybox:1", "hub.test/db:4", "hub.test/main:1", "quay.io/a/reloader:2"];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
    assert!(run.stderr.contains("left out 4 values"), "{run:?}");
}

#[test]
fn every_chart_that_is_listed_moves_with_its_registry() {
    let skaffold = "#- skaffold.yaml
apiVersion: skaffold/v4beta11
kind: Config
manifests: {helm: {releases: [{name: queue, remoteChart: 'oci://hub.test/charts/queue', version: 5.0.0}]}}
#- wrapper/Chart.lock
dependencies: []
";
    let project = Project::new(&format!("{REMOTE}{skaffold}"));
    let before = project.run("images . --charts").stdout;
    let run = project.run("render . --registry hub.test=mirror.test --charts --write");
    assert!(run.status == 0 && run.stderr.contains("wrapper/Chart.lock is then out of date"), "{run:?}");
    assert_eq!(before.lines().count(), 5);
    assert_eq!(project.run("images . --charts").stdout, before.replace("hub.test", "mirror.test"));
    assert!(project.read("wrapper/Chart.yaml").contains("repository: 'oci://mirror.test/charts'}"));
}

#[test]
fn pull_reads_the_values_of_a_chart_that_is_not_rendered() {
    let chart =
        "#- web/Chart.yaml\n{name: web}\n#- web/values.yaml\nimage:\n  repository: k8s.gcr.io/pause\n  tag: '3'\n";
    let report = Project::new(chart).run("pull web -o json").json();
    let image = &report["images"][0];
    assert_eq!(
        json!([image["value"], image["verdict"], image["origin"]]),
        json!(["k8s.gcr.io/pause:3", "suspect", {"file": "web/values.yaml", "line": 3}])
    );
}

#[test]
fn the_values_of_a_dependency_that_is_turned_off_hold_no_image() {
    let images = |is_on: bool| {
        let chart = "{name: w, dependencies: [{name: db, repository: 'https://charts.test', condition: db.enabled}]}";
        let values = format!("db: {{enabled: {is_on}, image: {{repository: quay.io/a/db, tag: v1}}}}");
        Project::new(&format!("#- w/Chart.yaml\n{chart}\n#- w/values.yaml\n{values}\n")).run("images w").stdout
    };
    assert_eq!([true, false].map(images), ["quay.io/a/db:v1\n", ""]);
}

#[test]
fn another_global_registry_makes_an_image_in_values_suspect() {
    let verdict = |registry| {
        let values = format!("global: {{imageRegistry: '{registry}'}}\nimage: {{repository: quay.io/a/db, tag: v1}}");
        let project = Project::new(&format!("#- w/Chart.yaml\n{{name: w}}\n#- w/values.yaml\n{values}\n"));
        project.run("pull w -o json").json()["images"][0]["verdict"].clone()
    };
    assert_eq!(["", "quay.io", "mirror.test"].map(verdict), ["unverified", "unverified", "suspect"]);
}

#[test]
fn a_rule_for_one_chart_moves_the_address_of_that_dependency_alone() {
    let dependency = |name, address| format!("  - {{name: {name}, version: 1.0.0, repository: 'oci://{address}'}}\n");
    let chart =
        |first| format!("name: w\ndependencies:\n{}{}", dependency("db", first), dependency("web", "a.test/charts"));
    let project = Project::new(&format!("#- w/Chart.yaml\n{}", chart("a.test/charts")));
    let run = project.run("render . --registry a.test/charts/db=m.test/x/db --charts --write");
    assert_eq!(project.read("w/Chart.yaml"), chart("m.test/x"), "{run:?}");
}
