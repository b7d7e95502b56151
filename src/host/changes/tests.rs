use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;

use super::*;
use crate::host::{Files, Home};
use crate::rewrite::Recipe;

/// Pairs of text that an edit swaps, either way. They change images, references, identities, types and syntax.
const SWAPS: [(&str, &str); 14] = [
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
];

fn edit(text: &str, rng: &mut Rng) -> String {
    let swaps = SWAPS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let places: Vec<_> =
        swaps.flat_map(|(from, to)| text.match_indices(from).map(move |(at, _)| (at, from, to))).collect();
    rng.choice(places)
        .map_or(text.to_owned(), |(at, from, to)| format!("{}{to}{}", &text[..at], &text[at + from.len()..]))
}

/// Objects with the place of every value, their changes with causes, and all findings.
fn describe(snapshot: &Snapshot) -> String {
    let built = &snapshot.built[0];
    let sites: Vec<_> = built.inventory().indexes().map(|index| built.inventory().sites(index)).collect();
    format!(
        "{:#?}\n{:#?}\n{:?}\n{:?}\n{sites:?}",
        snapshot.findings(),
        snapshot.targets(),
        built.build.hits,
        built.build.objects
    )
}

fn take_a_step(root: &Path, workspace: &mut Workspace, buffers: &mut BTreeMap<FileId, Arc<SourceText>>, rng: &mut Rng) {
    let folder = root.join(rng.choice(["base", "base", "base", "overlays/prod", "crds"]).unwrap());
    let Some(path) = rng.choice(Files::default().entries(&folder)) else { return };
    let (file, text) = (FileId::of(&path), workspace.files.text(&path).unwrap().text.clone());
    match rng.u8(..40) {
        0 => fs::remove_file(&path).unwrap(),
        1 => fs::rename(&path, path.with_file_name("moved.yaml")).unwrap(),
        2..10 => fs::write(&path, edit(&text, rng)).unwrap(),
        10..14 => return workspace.set_buffer(file, buffers.remove(&file).and(None)),
        _ => {
            buffers.insert(file, Arc::new(SourceText::new(file, edit(&text, rng))));
            return workspace.set_buffer(file, buffers.get(&file).cloned());
        }
    }
    let named = [path.with_file_name("moved.yaml"), path].into_iter().collect();
    workspace.look_again(&Suspicion { named, needs_search: true });
}

#[test]
fn after_any_run_of_changes_a_snapshot_equals_a_fresh_one() {
    let mut amended = 0;
    for seed in 0..36 {
        let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let root = Home::at(folder.path()).unpack_demo().unwrap();
        let opened = ["overlays/prod", "skaffold.yaml", "base"][seed as usize % 3];
        if opened == "base" {
            fs::remove_file(root.join("base/kustomization.yaml")).unwrap();
        }
        let flags = ["", "--image example.com/games/lobby=:9 --name-prefix p-", "--selector-label ring=blue"];
        let recipe = Recipe::of_flags(rng.choice(flags).unwrap());
        let settings = Settings { paths: vec![root.join(opened)], recipe, ..Settings::default() };
        let (mut workspace, mut buffers) = (Workspace::new(settings.clone()), BTreeMap::new());
        let mut last = workspace.snapshot().unwrap();
        for step in 0..12 {
            (0..rng.usize(1..3)).for_each(|_| take_a_step(&root, &mut workspace, &mut buffers, &mut rng));
            if workspace.is_stale() {
                let next = workspace.snapshot().unwrap();
                amended += usize::from(Arc::ptr_eq(&next.survey, &last.survey));
                last = next;
            }
            let mut fresh = Workspace::new(settings.clone());
            buffers.iter().for_each(|(&file, text)| fresh.set_buffer(file, Some(text.clone())));
            let (kept, fresh) = (describe(&last), describe(&fresh.snapshot().unwrap()));
            let difference = kept.lines().zip(fresh.lines()).find(|(kept, fresh)| kept != fresh);
            assert!(kept == fresh, "seed {seed}, step {step}: {difference:?}");
        }
    }
    assert!(amended > 30, "only {amended} snapshots took the incremental way");
}

#[test]
fn a_glimpse_shows_a_file_as_the_whole_build_will() {
    let folder = tempfile::tempdir().unwrap();
    let root = Home::at(folder.path()).unpack_demo().unwrap();
    let (file, recipe) =
        (FileId::of(&root.join("base/job.yaml")), Recipe::of_flags("--name-prefix p- --label ring=blue"));
    let base =
        Workspace::new(Settings { paths: vec![root.join("overlays/prod")], ..Settings::default() }).snapshot().unwrap();
    let whole = base.build(&base.built[0].target, base.built[0].mode, &recipe);
    let glimpse = base.glimpse(&base.built[0], base.built[0].around(file), &recipe).unwrap();
    let job = |built: &crate::model::Built| {
        built.build.objects.iter().find(|object| object.file() == file).unwrap().root().to_json()
    };
    assert_eq!(job(&glimpse.built[0]), job(&whole));
    assert!(glimpse.built[0].build.objects.len() < whole.build.objects.len() / 2);
}
