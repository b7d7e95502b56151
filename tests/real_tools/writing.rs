//! A write over many targets, where the real helm renders a chart that two environments share.

use crate::project::Project;

const CHART: &str = r#"#- charts/web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0, appVersion: v1}
#- charts/web/values.yaml
image: {repository: quay.io/shop/web, tag: "", pullPolicy: Always}
#- charts/web/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
    imagePullPolicy: {{ .Values.image.pullPolicy }}
  - {name: side, image: "quay.io/shop/side:1"}
#- apps/base/kustomization.yaml
resources: [web.yaml]
#- apps/base/web.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart: {spec: {chart: charts/web, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
#- apps/prod/kustomization.yaml
resources: [../base]
#- apps/dev/kustomization.yaml
resources: [../base]
patches:
- target: {kind: HelmRelease}
  patch: '- {op: add, path: /spec/values, value: {image: {pullPolicy: Never}}}'
"#;

fn repository() -> Project {
    let cluster = |name| {
        format!(
            "#- clusters/{name}/apps.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
             metadata: {{name: apps, namespace: flux-system}}\n\
             spec: {{sourceRef: {{kind: GitRepository, name: flux-system}}, path: ./apps/{name}, targetNamespace: shop}}\n"
        )
    };
    Project::new(&[CHART, &cluster("dev"), &cluster("prod")].concat())
}

fn rendered(project: &Project, environment: &str) -> String {
    project.run(&format!("render . --allow-exec --environment {environment} --target helm:shop/web")).stdout
}

#[test]
#[ignore = "needs helm"]
fn a_default_is_written_once_and_a_template_is_left() {
    let project = repository();
    let run = project.run("render . --allow-exec --registry quay.io=m.test --write");
    assert!(run.status == 1 && run.stderr.contains("Wrote 1 file\n  charts/web/values.yaml"), "{run:?}");
    assert!(run.stderr.contains("`quay.io/shop/side:1` in helm:shop/web (dev)"), "{run:?}");
    assert!(rendered(&project, "prod").contains("m.test/shop/web:v1"));
}

#[test]
#[ignore = "needs helm"]
fn a_variable_that_sets_another_value_too_is_not_changed() {
    let project = repository();
    let values = "  values: {image: {repository: '${HUB}/shop/web', pullPolicy: '${HUB}'}}\n";
    project.write("apps/base/web.yaml", project.read("apps/base/web.yaml") + values);
    let declaration = project.read("clusters/prod/apps.yaml");
    project.write(
        "clusters/prod/apps.yaml",
        declaration.replace("shop}", "shop, postBuild: {substitute: {HUB: quay.io}}}"),
    );
    project.run("render . --allow-exec --environment prod --registry quay.io=m.test --write");
    assert!(rendered(&project, "prod").contains("imagePullPolicy: quay.io"));
}

#[test]
#[ignore = "needs helm"]
fn one_environment_gets_a_patch_for_a_release_that_it_shares() {
    let project = repository();
    let [dev, prod] = ["dev", "prod"].map(|environment| rendered(&project, environment));
    let run = project.run("render . --allow-exec --environment dev --image quay.io/shop/web=:1.10 --write");
    assert!(run.status == 0 && run.stderr.contains("Wrote 1 file\n  apps/dev/kustomization.yaml"), "{run:?}");
    assert_eq!([rendered(&project, "dev"), rendered(&project, "prod")], [dev.replace("web:v1", "web:1.10"), prod]);
}
