//! Argo CD: Applications and ApplicationSets as targets.

use crate::project::Project;

const URL: &str = "https://git.test/shop/deploy.git";

fn deployment(file: &str, name: &str, image: &str) -> String {
    format!(
        "#- {file}\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec:\n  \
         selector: {{matchLabels: {{app: {name}}}}}\n  template:\n    metadata: {{labels: {{app: {name}}}}}\n    \
         spec: {{containers: [{{name: main, image: '{image}'}}]}}\n"
    )
}

/// `sources` are the fields of each source besides its address.
fn application(file: &str, name: &str, cluster: &str, sources: &[&str]) -> String {
    let sources: String = sources.iter().map(|source| format!("  - {{repoURL: '{URL}', {source}}}\n")).collect();
    format!(
        "#- {file}\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}, namespace: argocd}}\n\
         spec:\n  project: default\n  destination: {{name: {cluster}, namespace: shop}}\n  sources:\n{sources}"
    )
}

fn application_set(file: &str, generator: &str, path: &str) -> String {
    format!(
        "#- {file}\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all, namespace: argocd}}\n\
         spec:\n  generators: [{generator}]\n  template:\n    metadata: {{name: 'web-{{{{name}}}}'}}\n    spec:\n      \
         project: default\n      source: {{repoURL: '{URL}', path: '{path}'}}\n      \
         destination: {{server: '{{{{server}}}}', namespace: shop}}\n"
    )
}

fn web() -> String {
    deployment("apps/web/web.yaml", "web", "web:1") + "#- apps/web/kustomization.yaml\nresources: [web.yaml]\n"
}

/// Each Deployment as `ENVIRONMENT TARGET NAMESPACE/NAME IMAGE`.
fn deployed(project: &Project) -> Vec<String> {
    let json = project.run("list . -o json").json();
    let objects = json["objects"].as_array().unwrap().iter().filter(|object| object["kind"] == "Deployment");
    let describe = |object: &serde_json::Value| {
        let [environment, target, namespace, name] =
            ["environment", "target", "namespace", "name"].map(|key| object[key].as_str().unwrap_or("-"));
        format!("{environment} {target} {namespace}/{name} {}", object["images"][0]["value"].as_str().unwrap())
    };
    let mut lines: Vec<_> = objects.map(describe).collect();
    lines.sort();
    lines
}

#[test]
fn each_destination_is_an_environment_with_its_own_options() {
    let east =
        application("argocd/a.yaml", "a", "east", &["path: apps/web, kustomize: {images: ['web:2'], namePrefix: e-}"]);
    let project = Project::new(&[web(), east, application("argocd/b.yaml", "b", "west", &["path: apps/web"])].concat());
    assert_eq!(deployed(&project), ["east argocd:a shop/e-web web:2", "west argocd:b shop/web web:1"]);
    assert_eq!(project.run("check . -o json").codes(), [""; 0]);

    project.write("apps/web/.argocd-source.yaml", "path: elsewhere\nkustomize: {images: ['web:$ARGOCD_APP_NAME']}\n");
    project.write("apps/web/.argocd-source-a.yaml", "kustomize: {namePrefix: null}\n");
    assert_eq!(deployed(&project), ["east argocd:a shop/web web:a", "west argocd:b shop/web web:b"]);
}

#[test]
fn a_set_that_cannot_be_expanded_fails_the_list_of_images() {
    let set = application_set(
        "set.yaml",
        &format!("{{git: {{repoURL: '{URL}', files: [{{path: east.json}}]}}}}"),
        "apps/web",
    );
    let project = Project::new(&[web(), set, "#- east.json\n// note\n{\n\"name\": \"east\"\n}\n".into()].concat());
    let run = project.run("images .");
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("east.json:3"), "{}", run.stderr);
    assert_eq!(project.run("render . --target .").status, 0);
}

#[test]
fn a_directory_is_filtered_and_the_last_duplicate_wins() {
    let sources = ["path: plain, directory: {recurse: true, exclude: '{old/*,x.yaml}'}", "path: later"];
    let files = [
        application("app.yaml", "a", "east", &sources),
        deployment("plain/deep/er/web.yaml", "web", "web:1"),
        deployment("plain/mail.yml", "mail", "mail:1"),
        deployment("plain/old/er/gone.yaml", "gone", "gone:1"),
        deployment("plain/skipped.yaml", "skipped", "skipped:1") + "# +argocd:skip-file-rendering\n",
        "#- plain/values.yaml\nnot: [closed\n".to_owned(),
        deployment("later/web.yaml", "web", "web:2"),
    ];
    let project = Project::new(&files.concat());
    let expected = ["- . -/gone gone:1", "east argocd:a shop/mail mail:1", "east argocd:a shop/web web:2"];
    assert_eq!(deployed(&project), expected);
    let check = project.run("check . -o json");
    assert_eq!((check.status, check.codes()), (0, vec!["duplicate-object".to_owned()]));
}

#[test]
fn apps_of_apps_that_are_alternatives_get_an_environment_each() {
    let mut files = vec![web()];
    for (ring, tag) in [("prod", 2), ("test", 3)] {
        let source = format!("path: apps/web, kustomize: {{images: ['web:{tag}']}}");
        files.push(application(&format!("start/{ring}.yaml"), ring, "in-cluster", &[&format!("path: rings/{ring}")]));
        files.push(application(&format!("rings/{ring}/web.yaml"), "web", "in-cluster", &[&source]));
    }
    assert_eq!(
        deployed(&Project::new(&files.concat())),
        ["prod argocd:web shop/web web:2", "test argocd:web shop/web web:3"]
    );
}

#[test]
fn an_application_may_deploy_itself() {
    let root = application("argocd/root.yaml", "root", "in-cluster", &["path: argocd"]);
    let project =
        Project::new(&[web(), root, application("argocd/web.yaml", "web", "in-cluster", &["path: apps/web"])].concat());
    assert_eq!(deployed(&project), ["in-cluster argocd:web shop/web web:1"]);
    assert_eq!(project.run("check . -o json").codes(), [""; 0]);
}

#[test]
fn clusters_come_from_the_configuration() {
    let generator = "{clusters: {selector: {matchLabels: {ring: prod}}}}";
    let project = Project::new(&(web() + &application_set("set.yaml", generator, "apps/web")));
    assert_eq!(project.run("check . -o json").codes(), ["not-built"]);
    project.write(".kubeloupe.yaml", "version: 1\nclusters: [{name: east, labels: {ring: prod}}, {name: west}]\n");
    assert_eq!(deployed(&project), ["east argocd:web-east shop/web web:1"]);
    assert_eq!(project.run("check . -o json").codes(), [""; 0]);
}

#[test]
fn a_missing_path_is_reported_at_the_element_that_names_it() {
    let elements = "{list: {elements: [{name: web, server: 'https://a'},\n    {name: wep, server: 'https://a'}]}}";
    let project = Project::new(&(application("a.yaml", "a", "east", &["path: apps/web"]) + &web()));
    project.write("set.yaml", application_set("", elements, "apps/{{name}}").split_once('\n').unwrap().1);
    let json = project.run("check . -o json").json();
    let finding = json["findings"].as_array().unwrap().iter().find(|it| it["code"] == "build-failed").unwrap();
    assert_eq!((&finding["file"], &finding["line"]), (&"set.yaml".into(), &6.into()));
    assert!(finding["help"].as_str().unwrap().starts_with("did you mean `apps/web`?"));
}

#[test]
fn what_is_elsewhere_or_needs_a_program_is_a_gap() {
    for source in
        ["path: apps/web, plugin: {name: p}", "path: apps/web, targetRevision: v1.0.0", "path: code", "chart: c"]
    {
        let files = [web(), "#- code/a.jsonnet\n{}".to_owned(), application("a.yaml", "a", "east", &[source])];
        let check = Project::new(&files.concat()).run("check . -o json");
        assert_eq!((check.status, check.codes()), (0, vec!["not-built".to_owned()]), "{source}");
    }
    let other = application("a.yaml", "a", "east", &["path: gone"]).replace("https://", "https://me:hunter2@");
    let gaps = Project::new(&other).run("targets . -o json").stdout;
    assert!(gaps.contains("https://git.test/shop/deploy.git is not") && !gaps.contains("hunter2"), "{gaps}");
}

#[test]
fn build_options_come_from_argocd_cm() {
    let outside = "#- apps/web/kustomization.yaml\nresources: [../web.yaml]\n";
    let project = Project::new(
        &(application("a.yaml", "a", "east", &["path: apps/web"])
            + &deployment("apps/web.yaml", "web", "web:1")
            + outside),
    );
    assert_eq!(project.run("check .").status, 1);
    project.write(
        "argocd-cm.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd},\n \
         data: {kustomize.buildOptions: --load-restrictor LoadRestrictionsNone}}",
    );
    assert_eq!(project.run("check .").status, 0);
    assert_eq!(deployed(&project), ["east argocd:a shop/web web:1"]);
}

#[test]
fn an_override_that_sorts_before_its_rename_is_unused() {
    let project = Project::new(
        &(web() + &application("a.yaml", "a", "east", &["path: apps/web, kustomize: {images: ['shop/web:2']}"])),
    );
    project.write("apps/web/kustomization.yaml", "resources: [web.yaml]\nimages: [{name: web, newName: shop/web}]\n");
    assert_eq!(deployed(&project), ["east argocd:a shop/web shop/web:1"]);
    assert_eq!(project.run("check . -o json").codes(), ["unused-image-rule"]);
}

#[test]
fn options_that_argo_cd_refuses_are_errors() {
    let cases = [
        ("path: apps/web, kustomize: {images: [web]}", "sets nothing"),
        ("path: apps/web, kustomize: {commonLabels: {team: b}}", "forceCommonLabels"),
        ("path: apps/web, kustomize: {namePrefix: a}, helm: {releaseName: a}", "both `kustomize` and `helm`"),
        ("path: apps, kustomize: {namePrefix: a}", "holds no kustomization"),
        ("path: apps/web/web.yaml", "must be a folder"),
        ("chart: c, helm: {valueFiles: [$values/a.yaml]}", "`ref: values`"),
    ];
    for (source, expected) in cases {
        let project = Project::new(&(web() + &application("a.yaml", "a", "east", &[source])));
        project.write("apps/web/kustomization.yaml", "resources: [web.yaml]\ncommonLabels: {team: a}\n");
        let check = project.run("check .");
        assert!(check.status == 1 && check.stdout.contains(expected), "{source}: {check:?}");
    }
}

#[test]
fn a_plugin_that_only_runs_kustomize_is_built() {
    let project = Project::new(&(web() + &application("a.yaml", "a", "east", &["path: apps/web, plugin: {name: p}"])));
    project.write(
        "plugin.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cmp, namespace: argocd}\ndata:\n  plugin.yaml: |\n    \
         kind: ConfigManagementPlugin\n    metadata: {name: p}\n    spec: {generate: {command: [kustomize, build, .]}}\n",
    );
    assert_eq!(deployed(&project), ["east argocd:a shop/web web:1"]);
}

#[test]
fn a_missed_image_is_reached_by_a_configuration_in_the_sources_kustomization() {
    let runner = "#- apps/web/runner.yaml\n{apiVersion: shop.test/v1, kind: Runner, metadata: {name: r}, spec: {image: 'shop.test/web:1'}}\n";
    let source = "path: apps/web, kustomize: {images: ['shop.test/web:2']}";
    let project = Project::new(&(application("a.yaml", "a", "east", &[source]) + runner));
    project.write("apps/web/kustomization.yaml", "resources: [runner.yaml]\n");
    let check = project.run("check . -o json");
    assert_eq!(check.codes(), ["missed-image"]);
    assert!(check.stdout.contains("kubeloupe export kustomize"), "{check:?}");

    let export = project.run("export kustomize . --target argocd:a");
    project.write("apps/web/fields.yaml", &export.stdout);
    project.write("apps/web/kustomization.yaml", "resources: [runner.yaml]\nconfigurations: [fields.yaml]\n");
    assert_eq!(project.run("check . -o json").codes(), [""; 0], "{export:?}");
}

#[test]
fn a_selected_cluster_that_cannot_be_read_is_a_gap() {
    let labels = |ring| format!("labels: {{argocd.argoproj.io/secret-type: cluster, ring: {ring}}}");
    let east = format!(
        "#- argo/east.yaml\n{{apiVersion: v1, kind: Secret, metadata: {{name: east, {}}}, \
         stringData: {{name: east, server: 'https://east.test'}}}}\n",
        labels("prod")
    );
    let set = application_set("argo/set.yaml", "{clusters: {selector: {matchLabels: {ring: prod}}}}", "apps/web");
    let with_west = |ring| {
        let west = format!(
            "#- argo/west.yaml\n{{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {{name: west}}, \
             spec: {{template: {{metadata: {{{}}}}}}}}}\n",
            labels(ring)
        );
        Project::new(&format!("{}{set}{east}{west}", web())).run("check . -o json").codes()
    };
    assert_eq!(with_west("prod"), ["not-built"]);
    assert_eq!(with_west("test"), [""; 0]);
}

#[test]
fn build_options_are_unknown_while_argo_cds_own_manifests_are_not_fetched() {
    let with_base = |url| {
        let files = format!(
            "#- install/kustomization.yaml\nresources: ['{url}']\n\
             #- apps/web/kustomization.yaml\nresources: [../../web.yaml]\n{}{}",
            deployment("web.yaml", "web", "web:1"),
            application("argo/web.yaml", "web", "east", &["path: apps/web"])
        );
        Project::new(&files).run("check . -o json").codes()
    };
    assert_eq!(with_base("https://files.test/argoproj/argo-cd/v3/install.yaml"), ["not-built"]);
    assert_eq!(with_base("https://files.test/other/install.yaml"), ["build-failed", "not-built"]);
}
