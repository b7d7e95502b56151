//! `fetch` with the real git and helm, against servers on loopback. The catalogue is one of them.

mod guards;
mod servers;

use std::time::{Duration, SystemTime};

use serde_json::json;
use servers::{Registry, World};

fn pod(name: &str, image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n  - name: main\n    image: {image}\n"
    )
}

fn base(folder: &str, name: &str, tag: &str) -> String {
    let pod = pod(name, &format!("a.test/{name}:{tag}"));
    format!("#- {folder}/kustomization.yaml\nresources: [pod.yaml]\n#- {folder}/pod.yaml\n{pod}")
}

fn application(name: &str, source: &str) -> String {
    format!(
        "#- {name}.yaml\n{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {name}}},
 spec: {{project: default, destination: {{name: in-cluster, namespace: {name}}}, source: {{{source}}}}}}}\n"
    )
}

fn images(world: &World) -> Vec<String> {
    world.ok("images . --strict --allow-exec").lines().map(|line| line.replace("a.test/", "")).collect()
}

#[test]
#[ignore = "needs git and kustomize"]
fn remote_bases_components_and_files_build_as_in_kustomize() {
    let world = World::new("");
    let git = |name: &str| format!("file://{}/{name}", world.web.files.root().display());
    world.push("inner", &base("base", "inner", "1"), "git tag -am a v1");
    let outer = format!(
        "{}#- top/kustomization.yaml\n{{namePrefix: o-, resources: [../base, '{}//base?ref=v1']}}
#- extra/kustomization.yaml\n{{kind: Component, labels: [{{pairs: {{a: b}}}}]}}\n",
        base("base", "outer", "1"),
        git("inner")
    );
    let commit = world.push("outer", &outer, "");
    world.web.files.write("pod.yaml", pod("file", "a.test/file:1"));
    world.web.files.write("bare", pod("bare", "a.test/bare:1"));
    world.web.files.write("patch.yaml", pod("file", "a.test/file:2"));
    let kustomization = "{buildMetadata: [originAnnotations], resources: ['GIT//top', WEB/pod.yaml, WEB/bare],
 components: ['GIT//extra?ref=COMMIT'], patches: [{path: WEB/patch.yaml}]}";
    let kustomization =
        kustomization.replace("GIT", &git("outer")).replace("WEB", &world.web.url).replace("COMMIT", &commit);
    world.project.write("kustomization.yaml", kustomization);
    let expected = world.shell(world.project.root(), "kustomize build");

    world.web.take_requests();
    assert_eq!(world.run("check . -o json").codes(), ["not-built"; 5]);
    assert!(world.ok("fetch . --dry-run").contains("this machine"));
    assert_eq!(world.web.take_requests(), [""; 0]);
    assert!(world.ok("fetch . --allow-exec").ends_with("Sources: 6 fetched\n"));
    assert!(world.ok("fetch .").ends_with("Sources: 6 up to date\n"));

    world.shell(world.web.files.root(), "rm -r *");
    assert_eq!(world.ok("render ."), expected);
    assert_eq!(world.shell(world.project.root(), "ls -A"), "kustomization.yaml\n");
}

#[test]
#[ignore = "needs git"]
fn a_branch_shows_its_age_and_is_fetched_again() {
    let world = World::new("#- kustomization.yaml\nresources: ['WEB/a/b/web?ref=main', 'WEB/a/b//db?ref=v1']");
    world.push("a/b", &(base("web", "web", "1") + &base("db", "db", "1")), "git tag v1");
    world.ok("fetch .");
    assert_eq!(world.run("images .").stderr, "");
    for entry in world.entries() {
        let record = std::fs::File::open(entry.join(".entry.json")).unwrap();
        record.set_modified(SystemTime::now() - Duration::from_hours(73)).unwrap();
    }
    let run = world.run("targets .");
    assert!(run.stderr.contains("/a/b main was fetched 3 days ago and may have moved;"), "{run:?}");
    assert_eq!(run.stdout.matches("fetched 3 days ago").count(), 1);

    world.push("a/b", &(base("web", "web", "2") + &base("db", "db", "2")), "");
    world.ok("fetch .");
    assert_eq!(images(&world), ["db:1", "web:2"]);

    world.shell(world.web.files.root(), "rm -r a");
    let run = world.run("fetch .");
    assert!(run.status == 1 && run.stdout.contains("the earlier copy stays"), "{run:?}");
    assert_eq!(images(&world), ["db:1", "web:2"]);
}

#[test]
#[ignore = "needs helm and docker-registry"]
fn charts_come_from_repositories_and_registries_by_range_and_with_their_dependencies() {
    let world = World::new(
        "#- own/Chart.yaml\n{apiVersion: v2, name: own, version: 1.0.0, dependencies: [{name: db, version: ~1.0, repository: 'WEB/charts'}]}
#- inflated/kustomization.yaml\nhelmCharts: [{name: web, repo: 'WEB/charts', version: 1.0.0, valuesFile: 'WEB/values.yaml'}]",
    );
    world.web.files.write("values.yaml", "image: {tag: remote}");
    for (name, version) in [("db", "1.0.1"), ("db", "1.1.0"), ("web", "1.0.0"), ("web", "1.5.0"), ("web", "2.0.0")] {
        world.package("charts", name, version, "");
    }
    let registry = Registry::start(&world.home);
    let mut digests = ["1.0.0", "1.1.0", "2.0.0"].into_iter().map(|version| {
        let archive = world.package("packed", "mail", version, "");
        let push = format!("helm push {} oci://{}/c --plain-http 2>&1", archive.display(), registry.address);
        world.shell(world.home.root(), &push).split("Digest: ").nth(1).unwrap().trim().to_owned()
    });
    let first = digests.next().unwrap();
    assert_eq!(digests.count(), 2);
    for (name, source) in [
        ("ranged", format!("repoURL: '{}/charts', chart: web, targetRevision: 1.x", world.web.url)),
        ("oci", format!("repoURL: '{}/c', chart: mail, targetRevision: '>=1.0.0 <2'", registry.address)),
        ("digest", format!("repoURL: 'oci://{}/c/mail', path: ., targetRevision: '{first}'", registry.address)),
    ] {
        world.project.write(&format!("{name}.yaml"), application(name, &source).split_once('\n').unwrap().1);
    }
    world.ok("fetch .");
    drop(registry);
    world.web.take_requests();
    assert_eq!(images(&world), ["db:1.0.1", "mail:1.0.0", "mail:1.1.0", "web:1.5.0", "web:remote"]);
    assert_eq!(world.web.take_requests(), [""; 0]);
}

#[test]
#[ignore = "needs git and helm"]
fn other_git_sources_of_flux_and_argo_cd_are_followed_until_nothing_is_new() {
    let flux = "#- clusters/prod/all.yaml
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: other, namespace: flux-system},
 spec: {interval: 1h, url: 'WEB/a/other', ref: {semver: 1.x}}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: other, namespace: flux-system},
 spec: {interval: 1h, prune: true, path: ./deploy, sourceRef: {kind: GitRepository, name: other}}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: flux-system, namespace: flux-system},
 spec: {interval: 1h, prune: true, path: ./clusters/prod, sourceRef: {kind: GitRepository, name: flux-system}}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: wrapper, namespace: flux-system},
 spec: {interval: 1h, chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: other}}}}}\n";
    let world = World::new(&(flux.to_owned() + &application("argo", "repoURL: 'WEB/a/third', path: argo")));
    world.package("charts", "db", "1.0.0", "");
    let commit = world.push("a/third", &(base("nested", "nested", "1") + &base("argo", "argo", "1")), "");
    let other = format!(
        "#- deploy/kustomization.yaml\nresources: [../base, 'WEB/a/third//nested?ref={commit}']\n{}
#- chart/Chart.yaml\n{{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{{name: db, version: 1.0.0, repository: 'WEB/charts'}}]}}\n",
        base("base", "flux", "1")
    );
    world.push("a/other", &other, "git tag v1.2.0");
    world.push("a/other", &base("base", "flux", "2"), "git tag v2.0.0");
    assert!(world.run("check .").stdout.contains("run `kubeloupe fetch`"));
    assert!(world.ok("fetch . --no-schemas").ends_with("Sources: 4 fetched\n"));
    assert_eq!(images(&world), ["argo:1", "db:1.0.0", "flux:1", "nested:1"]);

    let contents = || world.shell(world.home.root(), "find . -path '*/fetched-v1/*' -type f | sort | xargs cksum");
    let before = contents();
    world.run("render . --allow-exec --registry a.test=mirror.test --label a=b --write");
    assert_eq!(contents(), before);
}

#[test]
#[ignore = "needs git and helm"]
fn the_users_logins_are_used() {
    let world = World::new(
        &(application("chart", "repoURL: 'WEB/private/charts', chart: web, targetRevision: 1.0.0")
            + &application("git", "repoURL: 'WEB/private/git', path: db")),
    );
    world.package("private/charts", "web", "1.0.0", "");
    world.push("private/git", &base("db", "db", "1"), "");
    assert!(world.run("fetch . --no-schemas").stdout.ends_with("Sources: 2 failed\n"));

    let url = &world.web.url;
    world.home.write(".git-credentials", url.replace("://", "://me:right-password@") + "\n");
    let add = format!("helm repo add mine {url}/private/charts --username me --password right-password");
    world.shell(world.home.root(), &format!("git config --global credential.helper store; {add}"));
    world.ok("fetch .");
    assert_eq!(images(&world), ["db:1", "web:1.0.0"]);
}

#[test]
#[ignore = "needs helm"]
fn a_charts_crd_comes_before_the_catalogue_whose_refusal_is_a_warning() {
    let object = |kind: &str| {
        format!("#- {kind}.yaml\n{{apiVersion: a.test/v1, kind: {kind}, metadata: {{name: a}}, spec: {{pages: x}}}}\n")
    };
    let chart = application("chart", "repoURL: 'WEB/charts', chart: web, targetRevision: 1.0.0");
    let world = World::new(&(chart + &["Book", "Note", "Rare"].map(object).concat()));
    let schema = json!({"type": "object", "additionalProperties": false,
        "properties": {"spec": {"type": "object", "properties": {"pages": {"type": "integer"}}}}});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "books.a.test"},
        "spec": {"group": "a.test", "scope": "Namespaced", "names": {"kind": "Book", "plural": "books"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}]}});
    world.package("charts", "web", "1.0.0", &format!("#- crds/book.yaml\n{crd}"));
    world.web.files.write("mirror/a.test/note_v1.json", schema.to_string());

    let report = world.ok(&format!("fetch . --schema-catalog {}/mirror", world.web.url));
    assert!(report.ends_with("Schemas: 1 fetched, 2 not in the catalogue\n"), "{report}");
    assert!(!world.web.take_requests().iter().any(|path| path.contains("book") || path.starts_with("/catalog")));
    let json = world.run("check . -o json").json();
    let about = |file: &str| {
        let found = json["findings"].as_array().unwrap().iter().filter(|finding| finding["file"] == file);
        found
            .map(|it| format!("{} {}", it["severity"].as_str().unwrap(), it["code"].as_str().unwrap()))
            .collect::<String>()
    };
    assert_eq!(
        ["Book.yaml", "Note.yaml", "Rare.yaml"].map(about),
        ["error invalid-field", "warning invalid-field", "note no-schema"]
    );
}
