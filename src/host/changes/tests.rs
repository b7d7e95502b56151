use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::*;
use crate::host::Home;
use crate::model::Snapshot;
use crate::rewrite::Recipe;

/// Pairs of text that an edit swaps, either way. They change images, references, identities, types and syntax.
const SWAPS: &[(&str, &str)] = &[
    (":1.4.0", ":1.4.1-longer"),
    ("games/arena", "games/referee"),
    ("games/lobby", "Games/lobby"),
    ("name: game-settings", "name: game-setings"),
    ("name: registry-login", "name: vendor-login"),
    ("type: kubernetes.io/dockerconfigjson", "type: Opaque"),
    ("example.com\":", "example.org\":"),
    ("app: lobby", "app: hall"),
    ("replicas: 2", "replicas: two"),
    ("players: 64", "players: 63"),
    ("apiVersion: ", "# a comment that moves everything\napiVersion: "),
    ("name: arena", "name: pit"),
    ("minimum: 2", "minimum: 100"),
    ("\nspec:", "\nspec: broken: x"),
    ("image: quay.io/shop/db:1", "size: large"),
    ("The container image", "The name of the person"),
    ("postBuild: {", "commonMetadata: {"),
    ("TAG: one", "TAG: two"),
    ("path: ./apps", "path: ./infra"),
    ("[no-schema]", "[{code: dangling-reference, path: apps}]"),
    ("ignore: [none]", "ignore: [loose/dev]"),
    ("paths: [sites/east]", "paths: [sites/east, infra]"),
    ("[../../apps]", "[../../apps, 'https://git.test/a//b']"),
    ("serviceAccountName: runner", "serviceAccountName: default"),
];

/// Several targets whose findings depend on each other, on CRDs, on the configuration and on chains of references.
const REPOSITORY: &str = r#"
#- .kubeloupe.yaml
version: 1
silence: [no-schema]
ignore: [none]
environments: {east: {paths: [sites/east]}}
#- infra/kustomization.yaml
resources: [crd.yaml, kiln.yaml, settings.yaml]
configurations: [fields.yaml]
#- infra/fields.yaml
images: [{kind: Kiln, path: spec/runner}]
#- infra/crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.com}
spec: {group: example.com, scope: Namespaced, names: {kind: Kiln, plural: kilns}, versions: [{name: v1, served: true,
  storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    replicas: {type: integer, minimum: 2}, runner: {type: string, description: The container image to run.}}}}}}}]}
#- infra/kiln.yaml
apiVersion: example.com/v1
kind: Kiln
metadata: {name: arena}
spec: {replicas: 2, runner: "quay.io/games/arena:1.4.0"}
#- infra/settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: game-settings}
---
apiVersion: v1
kind: Service
metadata: {name: lobby, labels: {app: lobby}}
spec: {selector: {app: lobby}, ports: [{port: 80}]}
#- apps/kustomization.yaml
resources: [lobby.yaml, account.yaml, login.yaml, db.yaml, db-service.yaml]
#- apps/lobby.yaml
apiVersion: v1
kind: Pod
metadata: {name: lobby, labels: {app: lobby}}
spec:
  serviceAccountName: runner
  containers: [{name: a, image: "example.com/games/lobby:${TAG}", envFrom: [{configMapRef: {name: game-settings}}]}]
#- apps/account.yaml
apiVersion: v1
kind: ServiceAccount
metadata: {name: runner}
imagePullSecrets: [{name: registry-login}]
#- apps/login.yaml
apiVersion: v1
kind: Secret
metadata: {name: registry-login}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths":{"example.com":{"auth":"dTpw"}}}'}
#- apps/db.yaml
apiVersion: data.test/v1
kind: Database
metadata: {name: db}
spec:
  image: quay.io/shop/db:1
#- apps/db-service.yaml
apiVersion: v1
kind: Service
metadata: {name: store}
spec: {selector: {app: db}, ports: [{port: 80}]}
#- sites/east/kustomization.yaml
resources: [../../apps]
#- sites/west/kustomization.yaml
resources: [../../apps]
images: [{name: example.com/games/lobby, newName: "example.com/games/arena"}]
#- loose/dev/a.yaml
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: arena}
spec: {selector: {matchLabels: {app: lobby}}}
#- loose/prod/a.yaml
apiVersion: example.com/v1
kind: Kiln
metadata: {name: pit}
spec: {replicas: 2}
#- clusters/prod/apps.yaml
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 1h, prune: true, sourceRef: {kind: GitRepository, name: flux-system}, targetNamespace: shop,
  path: ./apps, postBuild: {substitute: {TAG: one}}}
#- argocd/app.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: arena, namespace: argocd}
spec: {project: default, destination: {name: edge, namespace: shop}, source: {repoURL: "https://git.test/a", path: ./apps}}
"#;

fn unpack_repository(root: &Path) {
    for (path, text) in REPOSITORY.split("\n#- ").skip(1).filter_map(|file| file.split_once('\n')) {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
}

fn edit(text: &str, rng: &mut Rng) -> String {
    let swaps = SWAPS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let places: Vec<_> =
        swaps.flat_map(|(from, to)| text.match_indices(from).map(move |(at, _)| (at, from, to))).collect();
    rng.choice(places)
        .map_or(text.to_owned(), |(at, from, to)| format!("{}{to}{}", &text[..at], &text[at + from.len()..]))
}

/// Targets, objects with the place of every value, their changes with causes, sites, and all findings.
fn describe(snapshot: &Snapshot) -> String {
    let mut text = format!("{:#?}\n{:?}\n", snapshot.reported(), snapshot.skipped());
    for built in snapshot.all.iter() {
        let sites: Vec<_> = built.inventory().indexes().map(|index| built.inventory().sites(index)).collect();
        let (target, build) = (&built.target, &built.build);
        _ = writeln!(
            text,
            "{} {:?} {:?}\n{:?}\n{:?}\n{sites:?}",
            target.key(),
            target.parent,
            target.files,
            build.hits,
            build.objects
        );
    }
    text
}

type Buffers = BTreeMap<FileId, Arc<SourceText>>;

fn take_a_step(path: &Path, workspace: &mut Workspace, buffers: &mut Buffers, rng: &mut Rng) {
    let Some(text) = workspace.files.text(path).ok().filter(|_| path.exists()) else { return };
    let (file, text) = (FileId::of(path), &text.text);
    match rng.u8(..40) {
        0 => fs::remove_file(path).unwrap(),
        1 => fs::rename(path, path.with_file_name("moved.yaml")).unwrap(),
        2..10 => fs::write(path, edit(text, rng)).unwrap(),
        10..14 => return workspace.set_buffer(file, buffers.remove(&file).and(None)),
        _ => {
            buffers.insert(file, Arc::new(SourceText::new(file, edit(text, rng))));
            return workspace.set_buffer(file, buffers.get(&file).cloned());
        }
    }
    let named = [path.with_file_name("moved.yaml"), path.to_owned()].into_iter().collect();
    workspace.look_again(&PendingChanges { named, needs_search: true });
}

/// Returns how many targets were patched rather than built again.
fn assert_kept_equals_fresh(root: &Path, opened: &str, steps: usize, seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let flags = [
        "",
        "",
        "--image example.com/games/lobby=:9 --name-prefix p-",
        "--selector-label ring=blue",
        "--registry quay.io=m.test",
    ];
    let recipe = |rng: &mut Rng| Recipe::of_flags(rng.choice(flags).unwrap());
    let mut settings = Settings {
        paths: vec![root.join(opened).components().collect()],
        recipe: recipe(&mut rng),
        ..Settings::default()
    };
    let (mut workspace, mut buffers, mut patched) = (Workspace::new(settings.clone()), Buffers::new(), 0);
    let mut last = workspace.snapshot().unwrap();
    let files: Vec<_> = last.files.texts_read().into_iter().map(FileId::path).collect();
    for step in 0..steps {
        for _ in 0..rng.usize(1..3) {
            take_a_step(rng.choice(&files).unwrap(), &mut workspace, &mut buffers, &mut rng);
        }
        if rng.u8(..10) == 0 {
            settings.recipe = recipe(&mut rng);
            workspace.configure(settings.clone());
        }
        let mut fresh = Workspace::new(settings.clone());
        for (&file, text) in &buffers {
            fresh.set_buffer(file, Some(text.clone()));
        }
        let Ok(fresh) = fresh.snapshot() else { break };
        if workspace.is_stale() {
            let next = workspace.snapshot().unwrap();
            let pairs = last.all.iter().zip(next.all.iter()).map(|(old, new)| (&old.build.objects, &new.build.objects));
            patched +=
                pairs.filter(|(old, new)| old != new && old.iter().zip(*new).any(|(a, b)| Arc::ptr_eq(a, b))).count();
            last = next;
        }
        // Some snapshots are never judged, as when the next edit comes first.
        if rng.u8(..6) > 0 {
            let (kept, fresh) = (describe(&last), describe(&fresh));
            let difference = kept.lines().zip(fresh.lines()).find(|(kept, fresh)| kept != fresh);
            assert!(kept == fresh, "seed {seed}, step {step}: {difference:?}");
        }
    }
    patched
}

#[test]
fn after_any_run_of_changes_one_target_equals_a_fresh_one() {
    let run = |seed: u64| {
        let folder = tempfile::tempdir().unwrap();
        let root = Home::at(folder.path()).unpack_demo().unwrap();
        let opened = ["overlays/prod", "skaffold.yaml", "base"][seed as usize % 3];
        if opened == "base" {
            fs::remove_file(root.join("base/kustomization.yaml")).unwrap();
        }
        assert_kept_equals_fresh(&root, opened, 12, seed)
    };
    let patched: usize = (0..24).map(run).sum();
    assert!(patched > 20, "only {patched} builds took the incremental way");
}

#[test]
fn so_does_a_repository() {
    let run = |seed: u64| {
        let folder = tempfile::tempdir().unwrap();
        unpack_repository(folder.path());
        assert_kept_equals_fresh(folder.path(), "", 20, seed)
    };
    let patched: usize = (0..30).map(run).sum();
    assert!(patched > 50, "only {patched} builds took the incremental way");
}

#[test]
fn a_finding_follows_an_object_that_nothing_refers_to() {
    let folder = tempfile::tempdir().unwrap();
    unpack_repository(folder.path());
    let mut workspace = Workspace::new(Settings { paths: vec![folder.path().join("apps")], ..Settings::default() });
    let is_reported = |snapshot: Snapshot| snapshot.findings().iter().any(|it| it.message.contains("`app=db`"));
    assert!(!is_reported(workspace.snapshot().unwrap()));
    let db = workspace.files.text(&folder.path().join("apps/db.yaml")).unwrap();
    workspace.set_buffer(db.id, Some(Arc::new(db.with_text(db.text.replace("image: quay.io/shop/db:1", "size: 1")))));
    assert!(is_reported(workspace.snapshot().unwrap()));
}

#[test]
fn an_edit_leaves_the_builds_of_other_targets_alone() {
    let folder = tempfile::tempdir().unwrap();
    unpack_repository(folder.path());
    let mut workspace = Workspace::new(Settings { paths: vec![folder.path().into()], ..Settings::default() });
    let before = workspace.snapshot().unwrap();
    let kiln = workspace.files.text(&folder.path().join("infra/kiln.yaml")).unwrap();
    workspace.set_buffer(kiln.id, Some(Arc::new(kiln.with_text(kiln.text.replace("1.4.0", "2")))));
    let after = workspace.snapshot().unwrap();
    let rebuilt = before.all.iter().zip(after.all.iter()).filter(|(old, new)| !Arc::ptr_eq(&old.build, &new.build));
    let rebuilt: Vec<_> = rebuilt.map(|(_, new)| new.target.id.to_string()).collect();
    assert!(
        rebuilt.contains(&"infra".to_owned())
            && !rebuilt.iter().any(|id| id.contains("sites") || id.ends_with("/apps")),
        "{rebuilt:?}"
    );
}

#[test]
fn a_partial_preview_shows_a_file_as_the_whole_build_will() {
    let folder = tempfile::tempdir().unwrap();
    let root = Home::at(folder.path()).unpack_demo().unwrap();
    let (file, recipe) =
        (FileId::of(&root.join("base/job.yaml")), Recipe::of_flags("--name-prefix p- --label ring=blue"));
    let base =
        Workspace::new(Settings { paths: vec![root.join("overlays/prod")], ..Settings::default() }).snapshot().unwrap();
    let whole = base.build(&base.built[0].target, base.built[0].mode, &recipe);
    let partial_preview =
        base.partial_preview(&base.built[0], base.built[0].around(|other| other == file), &recipe).unwrap();
    let job = |built: &crate::model::Built| {
        built.build.objects.iter().find(|object| object.file() == file).unwrap().root().to_json()
    };
    assert_eq!(job(&partial_preview.built[0]), job(&whole));
    assert!(partial_preview.built[0].build.objects.len() < whole.build.objects.len() / 2);
}

#[test]
fn a_file_is_hidden_as_soon_as_a_generator_is_typed_that_reads_it() {
    let folder = tempfile::tempdir().unwrap();
    let root = crate::model::absolute(folder.path());
    let [kustomization, input] = ["kustomization.yaml", "login.yaml"].map(|name| FileId::of(&root.join(name)));
    std::fs::write(kustomization.path(), "configMapGenerator: [{name: a, files: [login.yaml]}]\n").unwrap();
    std::fs::write(input.path(), "word: hunter2\n").unwrap();
    let mut workspace = Workspace::new(Settings { paths: vec![root], ..Settings::default() });
    let mut secrecy_after = |text: &str| {
        workspace.set_buffer(kustomization, Some(Arc::new(SourceText::new(kustomization, text.to_owned()))));
        workspace.snapshot().unwrap().masker().secrecy(input)
    };
    let after = ["configMapGenerator", "secretGenerator"]
        .map(|key| secrecy_after(&format!("{key}: [{{name: a, files: [login.yaml]}}]\n")));
    assert_eq!(after, [crate::manifest::Secrecy::ByText, crate::manifest::Secrecy::Input]);
}
