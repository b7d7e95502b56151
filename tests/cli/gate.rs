//! `check --since` and `check --staged`.

use crate::plan::{NOTHING, config_map, git, repository};
use crate::project::Project;

fn faulty(name: &str) -> String {
    config_map(name, "1") + "imutable: true\n"
}

fn files(project: &Project, flags: &str) -> Vec<String> {
    let json = project.run(&format!("check . {flags} -o json")).json();
    json["findings"].as_array().unwrap().iter().map(|finding| finding["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn an_old_finding_stays_old_when_its_line_file_or_object_is_renamed() {
    let project = repository(&format!("#- a.yaml\n{}#- broken.yaml\napiVersion: v1\nkind: a: b\n", faulty("a")));
    project.write("a.yaml", format!("# A new line.\n{}", faulty("renamed")));
    git(&project, "mv broken.yaml still-broken.yaml");
    assert_eq!(files(&project, "--since HEAD"), NOTHING);
    project.write("a.yaml", faulty("a"));
    git(&project, "mv a.yaml z.yaml");
    let run = project.run("check . --since HEAD");
    assert!(run.status == 0 && run.stdout.contains("no new problems (2 known)"), "{run:?}");
}

#[test]
fn a_copy_of_an_old_finding_is_new() {
    let project = repository(&format!("#- z/a.yaml\n{}", faulty("a")));
    project.write("a/a.yaml", faulty("a"));
    assert_eq!(files(&project, "--since HEAD"), ["a/a.yaml"]);
    assert_eq!(project.run("check . --since HEAD").status, 1);
}

#[test]
fn a_fault_that_the_other_branch_has_since_fixed_is_not_new() {
    let project = repository(&format!("#- a.yaml\n{}", faulty("a")));
    git(&project, "checkout -qb trunk");
    project.write("a.yaml", config_map("a", "1"));
    git(&project, "commit -qam fix");
    git(&project, "checkout -qb topic HEAD~");
    assert_eq!(files(&project, "--since trunk"), NOTHING);
    assert_eq!(project.run("check . --since nonesuch").status, 2);
}

#[test]
fn what_is_staged_is_checked_and_not_the_work_tree() {
    let project = repository(&format!("#- a.yaml\n{}", config_map("a", "1")));
    project.write("a.yaml", faulty("a"));
    project.write("untracked.yaml", faulty("b"));
    assert_eq!(files(&project, "--staged"), NOTHING);
    git(&project, "add a.yaml");
    project.write("a.yaml", config_map("a", "1"));
    assert_eq!(files(&project, "--staged --since HEAD"), ["a.yaml"]);
    assert!(project.run("check . --staged").stdout.contains("imutable: true"));
}

#[cfg(unix)]
#[test]
fn the_documented_hook_stops_a_faulty_commit_from_the_first_one_on() {
    use std::os::unix::fs::PermissionsExt;
    let page = include_str!("../../docs/review-rewrites.md");
    let hook = page.split("```sh\n").find(|block| block.starts_with("#!/bin/sh")).unwrap().split("```").next().unwrap();
    let project = Project::new(&format!("#- a.yaml\n{}", faulty("a")));
    git(&project, "init -q");
    project.write(
        ".git/hooks/pre-commit",
        hook.replace("kubeloupe", &format!("'{}'", crate::project::binary().display())),
    );
    std::fs::set_permissions(project.root().join(".git/hooks/pre-commit"), PermissionsExt::from_mode(0o755)).unwrap();
    let commits = || {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]);
        git.args(["-c", "core.hooksPath=.git/hooks", "commit", "-am", "change"]);
        git.current_dir(project.root()).output().unwrap().status.success()
    };
    git(&project, "add .");
    assert!(!commits());
    // `commit -a` stages into an index of its own.
    project.write("a.yaml", config_map("a", "1"));
    assert!(commits());
    project.write("a.yaml", faulty("a"));
    assert!(!commits());
}

#[test]
fn an_old_finding_stays_old_when_its_base_moves_and_another_overlay_comes_first() {
    let overlay = |name: &str, base: &str| format!("namespace: {name}\nnamePrefix: {name}-\nresources: [../{base}]\n");
    let project = repository(&format!(
        "#- base/kustomization.yaml\nresources: [a.yaml]\n#- base/a.yaml\n{}#- prod/kustomization.yaml\n{}",
        faulty("a"),
        overlay("prod", "base")
    ));
    git(&project, "mv base common");
    for name in ["dev", "prod"] {
        project.write(&format!("{name}/kustomization.yaml"), overlay(name, "common"));
    }
    assert_eq!(files(&project, "--since HEAD"), NOTHING);
    project.write("common/a.yaml", faulty("b"));
    assert_eq!(files(&project, "--since HEAD"), ["common/a.yaml"]);
}

#[test]
fn a_fault_in_a_new_configuration_is_new() {
    let project = repository(&format!("#- a.yaml\n{}", config_map("a", "1")));
    project.write(".kubeloupe.yaml", "ignore: [\n");
    assert_eq!(files(&project, "--since HEAD"), [".kubeloupe.yaml"]);
}
