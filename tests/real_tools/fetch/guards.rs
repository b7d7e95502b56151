//! What a hostile or broken source cannot do.

use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use super::servers::World;
use super::{application, base, images};

/// A chart's archive with one more file, of this many zeros.
fn archive(path: &str, size: u64) -> Vec<u8> {
    let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    let metadata = b"{apiVersion: v2, name: a, version: 1.0.0}";
    let files: [(&str, u64, &mut dyn Read); 2] =
        [("a/Chart.yaml", metadata.len() as u64, &mut &metadata[..]), (path, size, &mut std::io::repeat(0).take(size))];
    for (path, size, content) in files {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(size);
        header.set_cksum();
        builder.append(&header, content).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

#[test]
#[ignore = "needs helm"]
fn an_archive_that_escapes_or_explodes_is_not_kept_and_stops_no_other() {
    let names = ["escapes", "explodes", "garbage", "web"];
    let of = |name| application(name, &format!("repoURL: 'WEB/{name}', chart: {name}, targetRevision: 1.0.0"));
    let world = World::new(&names.map(of).concat());
    let contents = [archive("a/../../../escaped", 1), archive("a/zeros", 101 << 20), b"no archive".to_vec()];
    for (name, content) in names.into_iter().zip(contents) {
        std::fs::write(world.package(name, name, "1.0.0", ""), content).unwrap();
        // Without a digest in the index, helm passes the archive on.
        world.shell(&world.web.files.root().join(name), "grep -v digest: index.yaml > new; mv new index.yaml");
    }
    world.package("web", "web", "1.0.0", "");
    let run = world.run("fetch . --no-schemas");
    assert_eq!(run.status, 1);
    for text in ["leads out of the chart", "past the limit", "Sources: 1 fetched, 3 failed"] {
        assert!(run.stdout.contains(text), "{text}: {run:?}");
    }
    assert_eq!(world.entries().len(), 1);
    assert_eq!(world.shell(world.home.root(), "find . -name escaped"), "");
}

#[test]
#[ignore = "needs git and helm"]
fn no_address_or_attribute_runs_a_program() {
    let world = World::new("");
    let (home, web) = (world.home.root().display().to_string(), &world.web.url);
    world.home.write("mark", format!("#!/bin/sh\ntouch {home}/ran; cat\n"));
    world.shell(world.home.root(), "chmod +x mark; git config --global protocol.ext.allow always");
    world.push("a/b", &format!("{}#- .gitattributes\n* filter=mark\n", base("web", "web", "1")), "");
    world.shell(world.home.root(), &format!("git config --global filter.mark.smudge {home}/mark"));
    let sources = [
        format!("repoURL: 'ext::{home}/mark', path: a"),
        format!("repoURL: '--upload-pack={home}/mark', path: a"),
        format!("repoURL: 'file://{home}/git/a/b', path: a, targetRevision: '--upload-pack={home}/mark'"),
        "repoURL: 'mark://127.0.0.1', chart: a".to_owned(),
        format!("repoURL: '{web}', chart: '--destination={home}/ran'"),
        format!("repoURL: '{web}/a/b', path: web"),
    ];
    for (position, source) in sources.iter().enumerate() {
        let text = application(&format!("a{position}"), source);
        world.project.write(&format!("{position}.yaml"), text.split_once('\n').unwrap().1);
    }
    let run = world.run("fetch . --no-schemas");
    assert_eq!((run.stdout.matches("it was not tried").count(), world.entries().len()), (5, 1), "{run:?}");
    assert!(!world.home.root().join("ran").exists());
}

#[test]
#[ignore = "needs git"]
fn a_fetched_base_reads_nothing_outside_its_repository() {
    let world = World::new("");
    world.home.write("own/kustomization.yaml", "configMapGenerator: [{name: a, literals: [a=private-text]}]");
    let fixture =
        "#- up/kustomization.yaml\nresources: [../../../../../../own]\n#- link/kustomization.yaml\nresources: [own]\n";
    let link = format!("ln -s {}/own link/own; git add -A; git commit -qm b", world.home.root().display());
    world.push("a/b", fixture, &link);
    for folder in ["up", "link"] {
        world.project.write("kustomization.yaml", format!("resources: ['{}/a/b//{folder}']", world.web.url));
        world.ok("fetch .");
        let run = world.run("render .");
        assert!(run.status == 1 && !run.stdout.contains("private-text"), "{run:?}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_token_in_an_address_is_neither_shown_nor_stored() {
    let world = World::new("");
    world.push("private/git", &base("web", "web", "1"), "");
    world.web.files.write("private/pod.yaml", super::pod("file", "a.test/file:1"));
    let url = world.web.url.replace("://", "://me:right-password@");
    let resources = format!("resources: ['{url}/private/git//web', '{url}/private/pod.yaml']");
    world.project.write("kustomization.yaml", resources.replace("private/", "private/gone/"));
    let failed = world.run("fetch .");
    world.project.write("kustomization.yaml", resources);
    let said = [failed.stdout, failed.stderr, world.ok("fetch . -o json"), world.ok("targets .")].concat();
    assert!(failed.status == 1 && !said.contains("right-password"), "{said}");
    assert_eq!(images(&world), ["file:1", "web:1"]);
    assert_eq!(world.shell(world.home.root(), "grep -rl right-password . || true"), "");
}

#[test]
#[ignore = "needs git"]
fn an_interrupted_fetch_leaves_no_entry() {
    let world = World::new("#- kustomization.yaml\nresources: ['WEB/stalled/a//b']");
    let mut fetch = world.command("fetch .").stdout(Stdio::null()).spawn().unwrap();
    while world.web.take_requests().is_empty() {
        assert!(fetch.try_wait().unwrap().is_none(), "it ended before it asked");
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(world.entries().len(), 1);
    world.shell(world.home.root(), &format!("kill -TERM {}", fetch.id()));
    assert!(!fetch.wait().unwrap().success());
    assert_eq!(world.entries().len(), 0);
}

#[test]
#[ignore = "starts a server on loopback"]
fn the_configuration_cannot_choose_the_catalogue() {
    let world = World::new(
        "#- .kubeloupe.yaml\nschemaCatalog: WEB/other\n#- a.yaml\n{apiVersion: a.test/v1, kind: Note, metadata: {name: a}}",
    );
    world.run("fetch .");
    assert_eq!(world.web.take_requests(), ["/catalog/a.test/note_v1.json"]);
}
