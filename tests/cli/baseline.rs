//! A git baseline has every change, and invents none.

use std::fs;

use sha2::{Digest, Sha256};

use crate::plan::{NOTHING, actions, config_map, git, repository};
use crate::project::Project;

const GENERATOR: &str = "#- kustomization.yaml\n\
    configMapGenerator: [{name: c, files: [app.conf], options: {disableNameSuffixHash: true}}]\n";

fn since_head(project: &Project) -> Vec<String> {
    actions(project, "--from git:HEAD .")
}

fn patch(project: &Project) -> String {
    project.run("plan --from git:HEAD .").stdout.lines().filter(|line| line.starts_with(' ')).map(str::trim).collect()
}

#[test]
fn three_dots_are_the_merge_base() {
    let project = repository(&format!("#- a.yaml\n{}", config_map("a", "1")));
    git(&project, "checkout -qb trunk");
    project.write("a.yaml", config_map("a", "2"));
    git(&project, "commit -qam later");
    git(&project, "checkout -qb topic HEAD~");
    project.write("b.yaml", config_map("b", "1"));
    assert_eq!(actions(&project, "--from git:trunk ."), ["create b in .", "update a in ."]);
    for revision in ["trunk...", "trunk...HEAD"] {
        assert_eq!(actions(&project, &format!("--from git:{revision} .")), ["create b in ."]);
    }
    git(&project, "checkout -q --orphan alone");
    git(&project, "commit -qm alone");
    assert!(project.run("plan --from git:trunk... .").stderr.contains("have no merge base"));
}

#[test]
fn removed_folders_come_back_and_ignored_inputs_stay() {
    let project = repository(&format!(
        "#- .gitignore\n.env\n#- app/.env\nA=b\n#- app/kustomization.yaml\nsecretGenerator: [{{name: s, envs: [.env]}}]\n\
         #- old/deep/a.yaml\n{}#- old/kustomization.yaml\nresources: [deep/a.yaml]\n",
        config_map("a", "1")
    ));
    fs::remove_dir_all(project.root().join("old")).unwrap();
    assert_eq!(since_head(&project), ["delete a in old"]);
}

#[test]
fn line_ends_are_those_of_a_checkout() {
    let by_attribute =
        repository(&format!("{GENERATOR}#- app.conf\na\r\nb\r\n#- .gitattributes\n*.conf text eol=crlf\n"));
    let by_setting = repository(&format!("{GENERATOR}#- app.conf\na\nb\n"));
    git(&by_setting, "config core.autocrlf true");
    for project in [by_attribute, by_setting] {
        project.write("app.conf", "a\r\nb\r\n");
        assert_eq!(since_head(&project), NOTHING);
        project.write("app.conf", "a\r\nc\r\n");
        assert_eq!(patch(&project), r#"~ data["app.conf"]:a- b+ c"#);
    }
    let unconverted = repository(&format!("{GENERATOR}#- app.conf\na\nb\n"));
    git(&unconverted, "config core.autocrlf false");
    unconverted.write("app.conf", "a\r\nb\r\n");
    assert_eq!(since_head(&unconverted), ["update c in ."]);
}

#[test]
fn an_lfs_pointer_stands_for_its_content() {
    let hash = format!("{:x}", Sha256::digest("old"));
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 3\n");
    let project = repository(&format!("{GENERATOR}#- app.conf\n{pointer}"));
    project.write("app.conf", "old");
    assert_eq!(since_head(&project), NOTHING);
    project.write("app.conf", "new");
    assert!(project.run("plan --from git:HEAD .").stderr.contains("app.conf is taken as it is now"));
    project.write(&format!(".git/lfs/objects/{}/{}/{hash}", &hash[..2], &hash[2..4]), "old");
    assert_eq!(patch(&project), r#"~ data["app.conf"]: "old" → "new""#);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let project = repository(&format!("#- in/a.yaml\n{}#- out/b.yaml\n{}", config_map("a", "1"), config_map("b", "1")));
    project.write("out/b.yaml", config_map("b", "2"));
    git(&project, "commit -qam second");
    git(&project, "sparse-checkout set in");
    assert_eq!(actions(&project, "--from git:HEAD~ ."), NOTHING);
}

#[test]
fn a_submodule_is_compared_at_its_own_commit() {
    let module = repository(&format!("#- a.yaml\n{}", config_map("a", "1")));
    let project = repository("#- kustomization.yaml\nresources: [vendor/a.yaml]\n");
    git(&project, &format!("-c protocol.file.allow=always submodule add -q '{}' vendor", module.root().display()));
    git(&project, "commit -qm vendor");
    assert_eq!(since_head(&project), NOTHING);
    project.write("vendor/a.yaml", config_map("a", "2"));
    assert_eq!(since_head(&project), ["update a in ."]);
    git(&project, "-C vendor commit -qam second");
    assert_eq!(since_head(&project), ["update a in ."]);
}

#[cfg(unix)]
#[test]
fn links_lead_where_they_led() {
    let project =
        Project::new(&format!("#- v1/a.yaml\n{}#- v2/a.yaml\n{}", config_map("a", "1"), config_map("a", "2")));
    let link = project.root().join("app/current");
    fs::create_dir(project.root().join("app")).unwrap();
    std::os::unix::fs::symlink("../v1", &link).unwrap();
    for line in ["init -q", "add .", "commit -qm first"] {
        git(&project, line);
    }
    let change = || project.run("plan --from git:HEAD app").stdout.lines().nth(1).unwrap_or_default().to_owned();
    project.write("v1/a.yaml", config_map("a", "3"));
    assert_eq!(change(), r#"  ~ data.a: "1" → "3""#);
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("../v2", &link).unwrap();
    assert_eq!(change(), r#"  ~ data.a: "1" → "2""#);
}

#[test]
fn only_what_a_change_reaches_is_built_again() {
    let app = |name: &str| {
        format!("#- {name}/kustomization.yaml\nresources: [a.yaml]\n#- {name}/a.yaml\n{}", config_map(name, "1"))
    };
    let project = repository(&(app("edited") + &app("untouched")));
    project.write("edited/b.yaml", config_map("b", "1"));
    project.write("edited/kustomization.yaml", "resources: [a.yaml, b.yaml]\n");
    let output =
        project.command("plan --from git:HEAD .").env("KUBELOUPE_LOG", "kubeloupe::deploy=info").output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        ["edited", "untouched"].map(|name| log.matches(&format!("build{{target={name}}}")).count()),
        [2, 1],
        "{log}"
    );
}
