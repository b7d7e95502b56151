use std::fs;
use std::path::Path;

use super::*;

/// Only a bound on a hang: no test depends on being quick.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watched {
    engine: Engine,
    reports: Receiver<Report>,
}

fn write(path: &Path, name: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, manifest(name)).unwrap();
}

fn manifest(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n")
}

impl Watched {
    fn open(path: &Path) -> Self {
        let (sender, reports) = mpsc::channel();
        let settings = Settings { paths: vec![path.to_owned()], ..Settings::default() };
        Self { engine: Engine::start(settings, move |report| _ = sender.send(report)), reports }
    }

    #[track_caller]
    fn comes_to_hold(&self, names: &[&str]) {
        loop {
            let Some(Ok(snapshot)) = self.reports.recv_timeout(PATIENCE).expect("the change was not noticed").snapshot
            else {
                continue;
            };
            if snapshot.built[0].build.objects.iter().map(|object| object.name()).eq(names.iter().copied()) {
                return;
            }
        }
    }
}

#[test]
fn files_that_come_change_and_go_are_followed() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    write(&root.join("a.yaml"), "a");
    let watched = Watched::open(root);
    watched.comes_to_hold(&["a"]);
    write(&root.join("new/deep/b.yaml"), "b");
    watched.comes_to_hold(&["a", "b"]);
    write(&root.join("a.tmp"), "renamed");
    fs::rename(root.join("a.tmp"), root.join("a.yaml")).unwrap();
    watched.comes_to_hold(&["renamed", "b"]);
    write(&root.join("new/deep/b.yaml"), "c");
    watched.comes_to_hold(&["renamed", "c"]);
    fs::write(root.join(".gitignore"), "new\n").unwrap();
    watched.comes_to_hold(&["renamed"]);
    fs::remove_file(root.join("a.yaml")).unwrap();
    watched.comes_to_hold(&[]);
}

#[test]
fn a_recreated_folder_is_watched_again() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out/k8s/a.yaml");
    write(&file, "first");
    let watched = Watched::open(file.parent().unwrap());
    watched.comes_to_hold(&["first"]);
    for name in (0..20).map(|round| format!("round-{round}")) {
        fs::remove_dir_all(folder.path().join("out")).unwrap();
        write(&file, &name);
        watched.comes_to_hold(&[&name]);
    }
    write(&file, "fourth");
    watched.comes_to_hold(&["fourth"]);
}

#[cfg(unix)]
#[test]
fn a_swapped_link_and_a_write_behind_one_are_seen() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    write(&at("one/a.yaml"), "one");
    write(&at("two/a.yaml"), "two");
    fs::create_dir(at("root")).unwrap();
    symlink(at("one"), at("root/..data")).unwrap();
    symlink("..data/a.yaml", at("root/a.yaml")).unwrap();
    let watched = Watched::open(&at("root"));
    watched.comes_to_hold(&["one"]);
    symlink(at("two"), at("root/..next")).unwrap();
    fs::rename(at("root/..next"), at("root/..data")).unwrap();
    watched.comes_to_hold(&["two"]);
    write(&at("two/a.yaml"), "behind");
    watched.comes_to_hold(&["behind"]);
}

#[test]
fn a_buffer_outranks_the_disk_until_it_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.yaml");
    write(&path, "disk");
    let (mut watched, file) = (Watched::open(folder.path()), FileId::of(&path));
    watched.engine.send(Request::Buffer(file, Some(Arc::new(SourceText::new(file, manifest("typed"))))));
    write(&path, "newer");
    write(&folder.path().join("b.yaml"), "b");
    watched.comes_to_hold(&["typed", "b"]);
    watched.engine.send(Request::Buffer(file, None));
    watched.comes_to_hold(&["newer", "b"]);
}

#[test]
fn polling_says_so_and_still_follows() {
    let folder = tempfile::tempdir().unwrap();
    let mut watched = Watched::open(folder.path());
    watched.engine.send(Request::Poll(true));
    while !matches!(watched.reports.recv_timeout(PATIENCE).unwrap().watching, Watching::Polling(_)) {}
    write(&folder.path().join("a.yaml"), "a");
    watched.comes_to_hold(&["a"]);
}

#[test]
fn lost_events_lead_to_a_rescan_that_is_announced() {
    let folder = tempfile::tempdir().unwrap();
    let watched = Watched::open(folder.path());
    let overflow = notify::Event::new(notify::EventKind::Other).set_flag(notify::event::Flag::Rescan);
    watched.engine.messages.send(Message::Disk(Ok(overflow))).unwrap();
    let mut states = std::iter::from_fn(|| watched.reports.recv_timeout(PATIENCE).ok()).map(|report| report.watching);
    assert!(states.any(|watching| watching == Watching::Rescanned));
}

#[test]
fn a_large_workspace_is_published_in_growing_parts() {
    let folder = tempfile::tempdir().unwrap();
    for number in 0..80 {
        write(&folder.path().join(format!("{number}/a.yaml")), &format!("a{number}"));
        fs::write(folder.path().join(format!("{number}/kustomization.yaml")), "resources: [a.yaml]").unwrap();
    }
    let (sender, reports) = mpsc::channel();
    let settings = Settings { paths: vec![folder.path().into()], coverage: Coverage::Lenient, ..Settings::default() };
    let _engine = Engine::start(settings, move |report| _ = sender.send(report));
    let snapshots = std::iter::from_fn(|| reports.recv_timeout(PATIENCE).ok()).filter_map(|it| it.snapshot?.ok());
    let [first, second, whole] = &snapshots.take(3).collect::<Vec<_>>()[..] else { panic!("three were expected") };
    assert_eq!([first, second, whole].map(|snapshot| snapshot.built.len()), [10, 40, 80]);
    assert!(Arc::ptr_eq(&first.built[0].build, &whole.built[0].build));
}
