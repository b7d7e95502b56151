//! A chart as a target, rendered by the real helm.

use std::fs;
use std::process::Command;

use crate::project::Project;

const CHART: &str = r#"#- -chart/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
#- -chart/values.yaml
tag: "1"
port: 80
#- -chart/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-web
spec:
  containers:
    - name: web
      image: "hub.test/web:{{ required "a tag is needed" .Values.tag }}"
      ports: [{containerPort: {{ .Values.port }}}]
"#;

#[test]
#[ignore = "needs helm"]
fn values_files_and_then_the_recipe_apply() {
    let project = Project::new(&format!("{CHART}#- a,b.yaml\ntag: '2'\n"));
    let run = project.run("render ./-chart --allow-exec --values a,b.yaml --registry hub.test=mirror.test -o json");
    assert_eq!(run.json()["items"][0]["spec"]["containers"][0]["image"], "mirror.test/web:2");
}

#[test]
#[ignore = "needs helm"]
fn a_finding_points_into_the_output() {
    let run = Project::new(&format!("{CHART}#- bad.yaml\nport: 70000\n"))
        .run("check ./-chart --allow-exec --values bad.yaml");
    assert!(run.status == 1 && run.stdout.contains("containerPort: 70000"), "{run:?}");
}

#[test]
#[ignore = "needs helm"]
fn helms_own_error_is_passed_on_and_nothing_is_printed() {
    let run =
        Project::new(&format!("{CHART}#- bad.yaml\ntag: null\n")).run("render ./-chart --allow-exec --values bad.yaml");
    assert!(run.status == 1 && run.stdout.is_empty() && run.stderr.contains("a tag is needed"), "{run:?}");
}

#[test]
#[ignore = "needs helm"]
fn helms_error_about_a_secret_does_not_quote_its_value() {
    let secret = "#- -chart/templates/secret.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: {{ .Values.word }}\n";
    let run = Project::new(&format!("{CHART}{secret}")).run("check ./-chart --allow-exec --set word=*hunter2");
    assert!(run.stdout.contains("unknown anchor ••••••") && !run.stdout.contains("hunter2"), "{run:?}");
}

fn helm(project: &Project, line: &str) -> String {
    let output = Command::new("helm").args(line.split(' ')).current_dir(project.root()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn images(manifests: &str) -> Vec<&str> {
    let mut images: Vec<_> = manifests.lines().filter_map(|line| line.trim().strip_prefix("image: ")).collect();
    images.sort_unstable();
    images
}

/// `store` is someone else's chart, kept as an archive and used twice.
const UMBRELLA: &str = r#"#- shop/Chart.yaml
apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: store, alias: orders, version: 1.0.0, repository: "https://charts.test"}
  - {name: store, alias: carts, version: 1.0.0, repository: "https://charts.test"}
#- shop/values.yaml
global:
  registry: hub.test # for all
carts:
  image: {repository: kv/fast}
#- store/Chart.yaml
{apiVersion: v2, name: store, version: 1.0.0, appVersion: 7.2.0}
#- store/values.yaml
image: {registry: other.test, repository: kv/store, tag: ""}
#- store/templates/pod.yaml
{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
{{- if semverCompare "<7.0.0" $tag }}{{ fail "too old" }}{{ end }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Chart.Name }}
spec:
  containers:
    - name: store
      image: {{ .Values.global.registry | default .Values.image.registry }}/{{ .Values.image.repository }}:v{{ $tag }}
"#;

#[test]
#[ignore = "needs helm"]
fn images_are_written_through_aliases_globals_and_app_version() {
    let project = Project::new(UMBRELLA);
    helm(&project, "package store -d shop/charts");
    let run = project
        .run("render shop --allow-exec --image hub.test/kv/store=:v7.10 --registry hub.test=mirror.test --write");
    assert_eq!(run.status, 0, "{run:?}");
    assert_eq!(images(&helm(&project, "template shop")), ["mirror.test/kv/fast:v7.2.0", "mirror.test/kv/store:v7.10"]);
    let expected = "global:\n  registry: mirror.test # for all\ncarts:\n  image: {repository: kv/fast}\norders:\n  image:\n    tag: \"7.10\"\n";
    assert_eq!(project.read("shop/values.yaml"), expected);

    let run = project.run("render shop --allow-exec --image mirror.test/kv/store=:v6.0.0 --write");
    assert!(run.status != 0 && run.stderr.contains("helm refuses the chart with the new value"), "{run:?}");
    assert_eq!(project.read("shop/values.yaml"), expected);
}

#[test]
#[ignore = "needs helm"]
fn a_tag_from_app_version_names_the_key_that_would_override_it() {
    let listing = Project::new(UMBRELLA).run("list store --allow-exec --set global.registry=a.test -o json").json();
    assert_eq!(
        listing["objects"][0]["images"][0]["origin"],
        serde_json::json!({"key": null, "file": "store/Chart.yaml", "line": 1, "unsetKey": "image.tag"})
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs helm, and Python with PyYAML"]
fn every_image_of_helms_own_starter_chart_takes_a_new_tag() {
    let project = Project::new("");
    helm(&project, "create web");
    let (script, binary) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/real_tools/chart_writes.py"), crate::project::binary());
    let line = format!(
        "env XDG_CACHE_HOME='{}/cache' /usr/bin/python3 '{script}' '{}' .",
        project.root().display(),
        binary.display()
    );
    assert_eq!(crate::run_tool(&project, &line), "charts: 1, images: 2, written alone: 2, only together: 0");
}

#[test]
#[ignore = "needs helm"]
fn a_key_that_a_template_repeats_stops_no_write() {
    let project = Project::new(&format!("{CHART}  hostname: a\n  hostname: b\n"));
    assert_eq!(project.run("check ./-chart --allow-exec -o json").codes(), ["duplicate-key"]);
    let run = project.run("render ./-chart --allow-exec --image hub.test/web=:2 --write");
    assert_eq!(images(&helm(&project, "template ./-chart")), ["\"hub.test/web:2\""], "{run:?}");
}

#[test]
#[ignore = "needs helm"]
fn a_helm_release_with_an_inline_patch_is_listed_with_its_patched_objects() {
    let release = "#- web.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  chart: {spec: {chart: ./-chart, sourceRef: {kind: GitRepository, name: flux-system}}}
  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Pod}
            patch: |
              - {op: replace, path: /spec/containers/0/image, value: 'hub.test/patched:1'}
";
    let project = Project::new(&format!("{CHART}{release}"));
    let listing = project.run("list . --allow-exec -o json").json();
    let kinds: Vec<_> = listing["objects"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["HelmRelease", "Pod"]);
    assert!(project.run("images . --allow-exec").stdout.contains("hub.test/patched:1\n"));
}

fn printing(data: &str) -> Project {
    let template =
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  a: {{{{ {data} | quote }}}}\n");
    Project::new(&format!(
        "#- c/Chart.yaml\n{{apiVersion: v2, name: c, version: 1.0.0}}\n#- c/templates/a.yaml\n{template}"
    ))
}

#[test]
#[ignore = "needs helm"]
fn values_and_files_arrive_as_with_helm_itself() {
    let project = printing(r#"print .Values (.Files.Glob "**" | toJson)"#);
    project.write("c/values.yaml", "{gone: 1, list: [1, 2], map: {a: 1}}");
    project.write("c/.helmignore", "*.md\nci/\n/top\n.helmignore\n");
    for file in ["a.md", "b/c.md", "ci/d", "b/ci", "top", "b/top"] {
        project.write(&format!("c/{file}"), "x");
    }
    project.write("v.yaml", "\u{feff}big: 1000000\r\nflag: yes\r\nmode: 0644\r\ntext: \"1.10\"\r\nmap: {b: [x]}\r\nlong: \"a\\n b\\u2028\"\r\n");
    let flags = r"--values v.yaml --set gone=null,int=1000000,zero=007,list[1]=x,map.b[1]={2000000,b},dot\.ted=a\,b";
    let ours = project.run(&format!("render c --allow-exec {}", flags.replace('\\', "\\\\")));
    assert_eq!(ours.stdout, helm(&project, &format!("template c {flags}")), "{ours:?}");
}

#[test]
#[ignore = "needs helm"]
fn helm_learns_the_release_and_its_cluster() {
    let has = ["apiregistration.k8s.io/v1", "apps/v1/Deployment", "a.test/v1", "own.test/v1/Sweep", "b.test/v1"]
        .map(|api| format!("(.Capabilities.APIVersions.Has \"{api}\")"));
    let project =
        printing(&format!("list .Release.Name .Release.Namespace .Capabilities.KubeVersion.Minor {}", has.join(" ")));
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sweeps.own.test}, \
               spec: {group: own.test, names: {kind: Sweep}, versions: [{name: v1}]}}";
    project.write("c/crds/a.yaml", crd);
    let run = project.run(
        "render c --allow-exec --release web --namespace shop --kube-version 1.31 --api-versions a.test/v1 -o json",
    );
    assert_eq!(run.json()["items"][1]["data"]["a"], "[web shop 31 true true true true false]");
}

#[test]
#[ignore = "needs helm"]
fn a_check_reuses_a_render_and_render_never_does() {
    let project = printing("randAlphaNum 20");
    // The finding quotes the random text.
    project
        .write("c/templates/b.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, {{ randAlpha 20 }}: 1}");
    let twice = |line| [project.run(line).stdout, project.run(line).stdout];
    let [first, second] = twice("check c --allow-exec");
    assert!(first == second && first.contains("invalid-field"), "{first}{second}");
    let [first, second] = twice("render c --allow-exec");
    assert_ne!(first, second);
}

#[test]
#[ignore = "needs helm"]
fn a_chart_finds_the_crds_of_its_own_environment() {
    let project = printing(r#".Capabilities.APIVersions.Has "ops.test/v1/Sweep""#);
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: sweeps.ops.test}, \
               spec: {group: ops.test, names: {kind: Sweep}, versions: [{name: v1, served: true}]}}";
    project.write("prod/crd.yaml", crd);
    let releases = "releases: [{name: a, chart: c, environment: prod}, {name: a, chart: c, environment: dev}]";
    project.write(
        ".kubeloupe.yaml",
        format!("version: 1\nenvironments: {{prod: {{paths: [prod]}}, dev: {{}}}}\n{releases}"),
    );
    let has = |environment| project.run(&format!("render . --allow-exec --environment {environment}")).stdout;
    assert!(
        has("prod").contains("a: \"true\"") && has("dev").contains("a: \"false\""),
        "{}{}",
        has("prod"),
        has("dev")
    );
}

#[test]
#[ignore = "needs helm"]
fn list_names_the_key_and_line_of_each_image() {
    let project = Project::new(&format!("{CHART}#- prod.yaml\n\ntag: '2'\n"));
    let listing = project.run("list ./-chart --allow-exec --values prod.yaml -o json").json();
    assert_eq!(
        listing["objects"][0]["images"][0]["origin"],
        serde_json::json!({"key": "tag", "file": "prod.yaml", "line": 2})
    );
}

#[test]
#[ignore = "needs helm"]
fn each_overlay_renders_a_helm_release_with_its_own_values() {
    let overlay = |name| {
        format!(
            "#- {name}/kustomization.yaml\nresources: [../base]\n\
             configMapGenerator: [{{name: v, files: [values.yaml], options: {{disableNameSuffixHash: true}}}}]\n\
             #- {name}/values.yaml\nport: 81\ntag: {name}\n"
        )
    };
    let base = "#- base/kustomization.yaml\nresources: [web.yaml]\n#- base/web.yaml\n\
        {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {valuesFrom: [{kind: ConfigMap, name: v}], \
        chart: {spec: {chart: ./-chart, sourceRef: {kind: GitRepository, name: flux-system}}}}}\n";
    let project = Project::new(&[CHART, base, &overlay("dev"), &overlay("prod")].concat());
    let listing = project.run("list . --allow-exec -o json").json();
    let pods = listing["objects"].as_array().unwrap().iter().filter(|object| object["kind"] == "Pod");
    let described = pods.map(|pod| {
        let (image, origin) = (&pod["images"][0], &pod["images"][0]["origin"]);
        format!("{} {} {}:{}", pod["target"], image["value"], origin["file"], origin["line"]).replace('"', "")
    });
    let expected = [
        "helm:default/web hub.test/web:dev dev/values.yaml:2",
        "helm:default/web@prod hub.test/web:prod prod/values.yaml:2",
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
}

/// A kustomization whose HelmRelease gives `values` to a chart with an image in parts.
fn release_with(values: &str) -> Project {
    Project::new(&format!(
        "#- web/Chart.yaml\n{{apiVersion: v2, name: web, version: 1.0.0}}\n\
         #- web/values.yaml\nimage: {{registry: docker.io, repository: acme/web, tag: v1}}\n\
         #- web/templates/pod.yaml\napiVersion: v1\nkind: Pod\nmetadata: {{name: web}}\nspec:\n  containers:\n  - name: web\n    \
         image: {{{{ .Values.image.registry }}}}/{{{{ .Values.image.repository }}}}:{{{{ .Values.image.tag }}}}\n\
         #- .git/HEAD\nref: refs/heads/main\n\
         #- app/kustomization.yaml\nresources: [web.yaml]\n\
         #- app/web.yaml\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web}}\nspec:\n  \
         chart: {{spec: {{chart: ./web, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}\n  values:\n    {values}\n"
    ))
}

#[test]
#[ignore = "needs helm"]
fn a_render_settles_the_registry_of_a_repository_without_a_host() {
    let project = release_with("image: {repository: acme/shop, tag: v2}");
    let is_missed = |flags: &str| {
        let run = project.run(&format!("check . --registry docker.io=m.test -o json{flags}"));
        run.codes().iter().any(|code| code.contains("missed-image"))
    };
    assert_eq!([is_missed(""), is_missed(" --allow-exec")], [true, false]);
    let run = project.run("render . --allow-exec --registry docker.io=m.test --write");
    assert!(run.status == 0 && !run.stderr.contains("leaves") && !run.stderr.contains("missed"), "{run:?}");
    assert_eq!(project.run("images . --allow-exec").stdout, "m.test/acme/shop:v2\n");
}

#[test]
#[ignore = "needs helm"]
fn a_lone_kustomization_takes_a_new_tag_for_the_default_of_its_release() {
    let project = release_with("replicas: 1");
    let run = project.run("render app --allow-exec --image acme/web=:1.10 --write");
    assert!(run.status == 0 && !run.stderr.contains("matches no"), "{run:?}");
    assert!(project.read("app/web.yaml").ends_with("    image:\n      tag: \"1.10\"\n"), "{run:?}");
    assert_eq!(project.run("images app --allow-exec").stdout, "docker.io/acme/web:1.10\n");
}

#[test]
fn without_helm_the_images_in_values_are_listed() {
    let chart = "#- c/Chart.yaml\n{name: c, dependencies: [{name: app, repository: 'https://charts.test'}]}\n\
                 #- c/values.yaml\napp:\n  image: {repository: hub.test/web, tag: v1}\n";
    let listing = Project::new(chart).run("list . -o json").json();
    let (values, image) = (&listing["objects"][0], &listing["objects"][0]["images"][0]);
    assert_eq!([&values["kind"], &image["image"], &image["file"]], ["HelmValues", "hub.test/web:v1", "c/values.yaml"]);
}

#[test]
#[ignore = "needs helm and kustomize"]
fn inflated_charts_equal_kustomizes() {
    let project = printing("list .Release.Name .Release.Namespace .Values");
    project.write("c/values.yaml", "{a: chart, list: [1], map: {x: 1, z: 1}}");
    project.write("c/templates/b.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: b, namespace: fixed, annotations: {helm.sh/hook: test}}}");
    project.write("base/v.yaml", "{a: file, b: file, list: [2], map: {x: 2}}");
    project.write("base/w.yaml", "b: more");
    let merged = |policy| {
        format!(
            "valuesMerge: {policy}, valuesFile: v.yaml, additionalValuesFiles: [w.yaml], valuesInline: {{a: inline, b: inline, map: {{z: null}}}}"
        )
    };
    let cases = [
        ("releaseName: r".to_owned(), "namespace: own", "namespace: top"),
        ("skipTests: true".to_owned(), "", "namespace: top\nnamePrefix: p-\nlabels: [{pairs: {a: b}}]"),
        ("namespace: entry, nameTemplate: t".to_owned(), "namespace: own", "buildMetadata: [originAnnotations]"),
        ("valuesMerge: merge, valuesInline: {a: inline, c: 1.10}".to_owned(), "", ""),
        (merged("override"), "", ""),
        (merged("merge"), "", ""),
        (merged("replace"), "", ""),
    ];
    fs::create_dir(project.root().join("base/charts")).unwrap();
    fs::rename(project.root().join("c"), project.root().join("base/charts/c")).unwrap();
    for (entry, base, top) in cases {
        project.write("base/kustomization.yaml", format!("helmCharts: [{{name: c, {entry}}}]\n{base}"));
        project.write("top/kustomization.yaml", format!("resources: [../base]\n{top}"));
        let real = Command::new("kustomize")
            .args(["build", "--enable-helm", "top"])
            .current_dir(project.root())
            .output()
            .unwrap();
        assert!(real.status.success(), "{real:?}");
        assert_eq!(project.run("render top --allow-exec").stdout, String::from_utf8(real.stdout).unwrap(), "{entry}");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_wrapper_without_values_gets_a_file_with_the_key_of_each_nested_alias() {
    let wrapper = "#- wrap/Chart.yaml
{apiVersion: v2, name: wrap, version: 1.0.0, dependencies: [{name: shop, version: 1.0.0, repository: 'https://charts.test'}]}
";
    let project =
        Project::new(&format!("{}{wrapper}", UMBRELLA.replace("carts:\n  image: {repository: kv/fast}\n", "")));
    // Opened at the root, `store` is a target too, and must build alone.
    project.write("store/values.yaml", project.read("store/values.yaml") + "global: {}\n");
    helm(&project, "package store -d shop/charts");
    helm(&project, "package shop -d wrap/charts");
    let run = project.run("render . --allow-exec --image hub.test/kv/store=hub.test/kv/other --write");
    assert_eq!(run.status, 0, "{run:?}");
    assert_eq!(images(&helm(&project, "template wrap")), ["hub.test/kv/other:v7.2.0"; 2]);
}

#[test]
#[ignore = "needs helm"]
fn a_value_that_is_a_template_is_written_around_its_actions() {
    let project = Project::new(
        r#"#- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0, appVersion: "1"}
#- web/values.yaml
host: b.test
images: ["a.test/web:{{ .Chart.AppVersion }}", "{{ .Values.host }}/db:2"]
#- web/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  {{- range $index, $image := .Values.images }}
    - name: c{{ $index }}
      image: {{ tpl $image $ }}
  {{- end }}
"#,
    );
    let run = project.run("render web --allow-exec --registry a.test=mirror.test --image b.test/db=:3 --write");
    assert_eq!(run.status, 0, "{run:?}");
    assert_eq!(images(&helm(&project, "template web")), ["b.test/db:3", "mirror.test/web:1"]);
}

#[test]
#[ignore = "needs helm"]
fn pull_goes_by_the_render_of_a_release_and_not_by_its_values() {
    let release = "#- release.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: store}
spec:
  chart: {spec: {chart: ./store, sourceRef: {kind: GitRepository, name: flux-system}}}
  values: {global: {registry: hub.test}, image: {repository: kv/own, tag: 8.0.0}}
";
    let store = &UMBRELLA[UMBRELLA.find("#- store/Chart.yaml").unwrap()..];
    let report = Project::new(&format!("{store}{release}")).run("pull . --allow-exec -o json").json();
    let values: Vec<_> = report["images"].as_array().unwrap().iter().map(|image| &image["value"]).collect();
    assert_eq!(values, ["hub.test/kv/own:v8.0.0"]);
}

#[test]
#[ignore = "needs helm"]
fn helms_errors_do_not_print_a_secrets_value_bare_or_from_a_helper() {
    let head = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n";
    let ranging = format!(
        "#- -chart/templates/s.yaml\n{head}{{{{- range $k, $v := .Values.word }}}}\n  {{{{ $k }}}}: {{{{ $v }}}}\n{{{{- end }}}}\n"
    );
    let helper = format!(
        "#- -chart/templates/s.yaml\n{{{{ include \"s\" . }}}}\n#- -chart/templates/_s.tpl\n{{{{ define \"s\" }}}}\n{head}  a: {{{{ .Values.word }}}}\n{{{{ end }}}}\n"
    );
    for templates in [ranging, helper] {
        let run = Project::new(&format!("{CHART}{templates}")).run("check ./-chart --allow-exec --set word=*hunter2");
        assert!(run.status == 1 && !run.stdout.contains("hunter2"), "{run:?}");
    }
}

#[test]
#[ignore = "needs helm"]
fn pull_names_a_tag_that_became_a_number() {
    let run = Project::new(&CHART.replace("tag: \"1\"", "tag: 1.10")).run("pull ./-chart --allow-exec");
    assert!(run.stdout.contains("suspect") && run.stdout.contains("`tag: 1.10` is a number"), "{run:?}");
}
