//! Folders and files as they are found in the wild.

use std::process::Stdio;

use crate::project::{Project, Run};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: web\n      image: nginx:1.27\n";

fn beside_a_pod(name: &str, content: impl AsRef<[u8]>) -> Project {
    let project = Project::new(&format!("#- pod.yaml\n{POD}"));
    project.write(name, content);
    project
}

fn still_lists_the_pod(project: &Project) -> bool {
    project.run("list .").stdout.contains("nginx:1.27")
}

#[test]
fn paths_may_hold_spaces_and_any_script() {
    let project = Project::new(&format!("#- my apps/défilé 猫.yaml\n{POD}"));
    assert_eq!(project.run("render 'my apps' --image nginx=:2 --write").status, 0);
    assert_eq!(project.run("list . -o json").json()["objects"][0]["file"], "my apps/défilé 猫.yaml");
    assert!(project.read("my apps/défilé 猫.yaml").contains("nginx:2"));
}

#[test]
fn a_binary_file_is_named_and_the_rest_loads() {
    let project = beside_a_pod("blob.yaml", [0x89, b'P', b'N', b'G', 0, 0xFF]);
    let finding = &project.run("check . -o json").json()["findings"][0];
    assert_eq!((finding["code"].as_str(), finding["file"].as_str()), (Some("yaml-syntax"), Some("blob.yaml")));
    assert!(still_lists_the_pod(&project));
}

#[test]
fn a_merge_conflict_is_called_one() {
    let project = beside_a_pod("merged.yaml", "kind: Pod\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> main\n");
    assert!(project.run("check .").stdout.contains("unresolved merge conflict"));
}

#[test]
fn a_megabyte_line_is_rewritten_around_and_never_quoted() {
    let blob = "x".repeat(1 << 20);
    let project = Project::new(&format!("#- a.yaml\n{POD}      args: [{blob}, 1]\n"));
    assert!(
        project.run("render a.yaml --image nginx=:2").stdout.ends_with(&format!("nginx:2\n      args: [{blob}, 1]\n"))
    );
    let run = project.run("check a.yaml");
    assert!(run.status == 1 && run.stdout.len() < 2000, "{}", run.stdout.len());
}

#[test]
fn exports_encrypted_secrets_and_placeholders_raise_no_error() {
    let project = Project::new(&format!(
        "#- export.yaml
apiVersion: v1
kind: List
metadata: {{resourceVersion: ''}}
items:
- apiVersion: v1
  kind: ConfigMap
  metadata: {{name: c, uid: 0b1d, resourceVersion: '7', creationTimestamp: '2026-01-01T00:00:00Z', managedFields: []}}
#- secret.yaml
apiVersion: v1
kind: Secret
metadata: {{name: s}}
data:
  password: ENC[AES256_GCM,data:p673w==,iv:YY=,tag:UQ=,type:str]
sops: {{version: 3.9.0, mac: 'ENC[AES256_GCM,data:x,type:str]'}}
#- template.yaml
{}",
        POD.replace("name: web\nspec", "name: web-${STAGE}\nspec").replace("1.27", "${TAG:-1.27}")
    ));
    let run = project.run("check .");
    assert_eq!(run.status, 0, "{}", run.stdout);
}

#[test]
fn a_closed_stdout_ends_the_command_quietly() {
    let project = Project::new(&format!("#- a.yaml\n{}", format!("{POD}---\n").repeat(3000)));
    let mut child = project.command("render a.yaml").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let hostile = POD.replace("name: web", r#"name: "\e]0;owned\a\e[2J""#).replace("nginx:1.27", r#""a\e[31m\rb""#);
    let project = Project::new(&format!("#- a.yaml\n{hostile}#- empty/.gitignore\n"));
    for command in
        ["list a.yaml", "check a.yaml", "pull a.yaml", "plan --from empty a.yaml", "render a.yaml --label a=b --diff"]
    {
        let run =
            Run::from(project.command(command).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR").output().unwrap());
        let said = run.stdout + &run.stderr;
        assert!(said.contains("owned"), "{command}: {said}");
        assert!(
            !said.contains(['\u{7}', '\r']) && !said.contains("\u{1b}]") && !said.contains("\u{1b}[2J"),
            "{command}: {said:?}"
        );
    }
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let project = beside_a_pod("broken.yaml", "a: b: c");
    let has_colour = |variables: &[(&str, &str)]| {
        project
            .command("check .")
            .env_remove("NO_COLOR")
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(!has_colour(&[]) && has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[cfg(all(target_os = "linux", feature = "window"))]
#[test]
fn without_a_display_the_window_points_to_the_commands() {
    let project = Project::new("");
    let run = Run::from(project.command(".").env_clear().env("KUBELOUPE_HOME", project.root()).output().unwrap());
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("no display") && run.stderr.contains("kubeloupe list"), "{run:?}");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;

    /// Runs the product under a shell's `ulimit` flags.
    fn run_capped(project: &Project, limits: &str, line: &str) -> std::process::Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$0\" {line}")]).arg(crate::project::binary());
        shell.env("RAYON_NUM_THREADS", "2").current_dir(project.root()).output().unwrap()
    }

    #[test]
    fn loops_dead_links_and_pipes_are_skipped_by_name() {
        let project = beside_a_pod("sub/.keep", "");
        symlink("..", project.root().join("sub/loop")).unwrap();
        symlink("nowhere", project.root().join("dead.yaml")).unwrap();
        symlink("pod.yaml", project.root().join("same.yaml")).unwrap();
        assert!(Command::new("mkfifo").arg(project.root().join("pipe.yaml")).status().unwrap().success());
        let report = project.run("check . -o json").json();
        let skipped: Vec<_> = report["skipped"].as_array().unwrap().iter().map(|skipped| &skipped["file"]).collect();
        assert_eq!(skipped, ["dead.yaml", "pipe.yaml", "same.yaml", "sub/loop"]);
        assert_eq!(report["findings"], serde_json::json!([]));
    }

    /// Permissions do not stop root, but nobody can read the start of a process's memory.
    #[cfg(target_os = "linux")]
    #[test]
    fn an_unreadable_file_is_named_and_the_rest_loads() {
        let project = beside_a_pod(".keep", "");
        symlink("/proc/self/mem", project.root().join("locked.yaml")).unwrap();
        assert_eq!(project.run("check . -o json").codes(), ["unreadable-file"]);
        assert!(still_lists_the_pod(&project));
    }

    #[test]
    fn a_full_disk_or_a_kill_leaves_every_file_whole() {
        let long = format!("{POD}{}", "# padding\n".repeat(5000)).replace("name: web\nspec", "name: long\nspec");
        let project = beside_a_pod("z-long.yaml", &long);
        let line = "render . --image nginx=:2 --write";
        let refused = Run::from(run_capped(&project, "trap '' XFSZ; ulimit -f 8", line));
        assert!(refused.status == 2 && refused.stderr.contains("no file was changed"), "{refused:?}");
        assert_eq!(run_capped(&project, "ulimit -c 0; ulimit -f 8", line).status.code(), None);
        assert_eq!((project.read("pod.yaml"), project.read("z-long.yaml")), (POD.to_owned(), long));
        assert_eq!(project.run("check . -o json").codes(), [""; 0]);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn each_limit_is_named_within_little_memory_and_time() {
        let layer = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9));
        let bomb = "l0: &l0 x\n".to_owned() + &(1..40).map(layer).collect::<String>();
        let huge = beside_a_pod("huge.yaml", "");
        std::fs::File::create(huge.root().join("huge.yaml")).unwrap().set_len(4 << 30).unwrap();
        let deep = beside_a_pod("o/100/kustomization.yaml", "namePrefix: a");
        (0..100).for_each(|n| deep.write(&format!("o/{n}/kustomization.yaml"), format!("resources: [../{}]", n + 1)));
        let pattern =
            beside_a_pod("o/kustomization.yaml", "resources: [a.yaml]\nimages: [{name: '(a{999}){999}', newTag: x}]");
        pattern.write("o/a.yaml", POD);
        let cases = [
            ("alias expansion", beside_a_pod("bomb.yaml", &bomb)),
            ("alias expansion", beside_a_pod(".kubeloupe.yaml", &bomb)),
            ("nesting", beside_a_pod("deep.yaml", "[".repeat(100_000))),
            ("file size", huge),
            ("64", deep),
            ("pattern", pattern),
        ];
        for (limit, project) in cases {
            let report = Run::from(run_capped(&project, "ulimit -v 3000000; ulimit -t 20", "check . -o json")).json();
            let finding = &report["findings"][0];
            assert!(
                finding["code"] == "limit-exceeded" && finding["message"].as_str().unwrap().contains(limit),
                "{limit}: {report}"
            );
            assert!(still_lists_the_pod(&project), "{limit}");
        }
    }

    #[test]
    fn a_cycle_of_overlays_is_reported() {
        let project =
            Project::new("#- a/kustomization.yaml\nresources: [../b]\n#- b/kustomization.yaml\nresources: [../a]\n");
        let run = Run::from(run_capped(&project, "ulimit -t 20", "check ."));
        assert!(run.status == 1 && run.stdout.contains("cycle"), "{run:?}");
    }
}
