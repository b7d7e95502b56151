use std::process::Command;

use crate::project::Project;

pub const JOB: &str = "\
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: task, image: 'task:1'}]
";

pub fn git(project: &Project, line: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]);
    let output = command.args(shlex::split(line).unwrap()).current_dir(project.root()).output().unwrap();
    assert!(output.status.success(), "git {line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn repository(fixture: &str) -> Project {
    let project = Project::new(fixture);
    for line in ["init -q", "add .", "commit -qm first"] {
        git(&project, line);
    }
    project
}

/// `ACTION NAME in TARGET` for each object that something happens to, sorted.
pub fn actions(project: &Project, line: &str) -> Vec<String> {
    let json = project.run(&format!("plan {line} -o json")).json();
    let changes = json["changes"].as_array().unwrap().iter().filter(|change| change["action"] != "none");
    let describe =
        |it: &serde_json::Value| format!("{} {} in {}", it["action"], it["name"], it["target"]).replace('"', "");
    let mut actions: Vec<_> = changes.map(describe).collect();
    actions.sort();
    actions
}

pub fn config_map(name: &str, value: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}, namespace: shop}}\ndata: {{a: '{value}'}}\n")
}

pub const NOTHING: [&str; 0] = [];

#[test]
fn a_replacement_names_its_cause_and_fails_only_on_request() {
    let project = Project::new(&format!("#- job.yaml\n{JOB}"));
    let run = project.run("plan --from job.yaml job.yaml --image task=:2");
    let expected = "\
replace Job migrate
  ~ spec.template.spec.containers[0].image: \"task:1\" → \"task:2\"
  forced by: spec.template.spec.containers[0].image: a Job's pod template is immutable
  pods: all stop, then start again

1 to replace
";
    assert_eq!((run.status, run.stdout.as_str()), (0, expected));
    assert_eq!(project.run("plan --from job.yaml job.yaml --image task=:2 --fail-on delete,replace").status, 1);
    assert_eq!(project.run("plan --from job.yaml job.yaml --fail-on replace").stdout, "1 unchanged\n");
}

#[test]
fn a_broken_baseline_gives_no_plan() {
    let run =
        Project::new(&format!("#- old.yaml\nkind: a: b\n#- new.yaml\n{JOB}")).run("plan --from old.yaml new.yaml");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("old.yaml") && run.stderr.contains("baseline"), "{run:?}");
}

#[test]
fn no_format_shows_a_secret() {
    let secret =
        |value| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: db}}\nstringData: {{key: {value}}}\n");
    let project = Project::new(&format!("#- old.yaml\n{}#- new.yaml\n{}", secret("hunter2"), secret("hunter3")));
    for format in ["text", "json", "markdown"] {
        let shown = project.run(&format!("plan --from old.yaml new.yaml -o {format}")).stdout;
        assert!(shown.contains("update") && !shown.contains("hunter") && !shown.contains("aHVudGVy"), "{shown}");
    }
}

#[test]
fn a_revision_brings_its_own_bases_and_leaves_the_work_tree_alone() {
    let overlay = "resources: [../base]\n";
    let project = repository(&format!(
        "#- base/job.yaml\n{JOB}#- base/kustomization.yaml\nresources: [job.yaml]\n#- prod/kustomization.yaml\n{overlay}"
    ));
    project.write("base/job.yaml", JOB.replace("task:1", "task:2"));
    project.write("test/kustomization.yaml", overlay);
    let status = git(&project, "status --porcelain");
    assert_eq!(project.run("plan --from git:HEAD prod -o json").json()["changes"][0]["action"], "replace");
    let all = project.run("plan --from git:HEAD . -o json").json();
    let actions = all["changes"].as_array().unwrap().iter().map(|it| format!("{} {}", it["target"], it["action"]));
    assert_eq!(actions.collect::<Vec<_>>(), [r#""prod" "replace""#, r#""test" "create""#]);
    let run = project.run("plan --from git:HEAD test");
    assert!(run.stdout.starts_with("create Job") && run.stderr.contains("does not exist at HEAD"), "{run:?}");
    assert_eq!(git(&project, "status --porcelain"), status);
}

#[test]
fn a_revision_is_never_a_flag() {
    let project = repository(&format!("#- job.yaml\n{JOB}"));
    for revision in ["--output=written", "-h", "", "nonesuch", "HEAD:job.yaml"] {
        let run = project.run(&format!("plan --from git:{revision} job.yaml"));
        assert!(run.status == 2 && run.stderr.contains("is not a revision"), "{run:?}");
    }
    assert_eq!(git(&project, "status --porcelain"), "");
}

#[cfg(unix)]
#[test]
fn a_repository_cannot_make_git_run_a_program() {
    let project = repository(&format!("#- job.yaml\n{JOB}#- .gitattributes\n* filter=own diff=own\n"));
    let blob = git(&project, "rev-parse HEAD:job.yaml");
    let marker = project.root().join("ran");
    let touch = format!("touch {}; false", marker.display());
    for key in [
        "core.fsmonitor",
        "core.pager",
        "filter.own.smudge",
        "filter.own.clean",
        "filter.own.process",
        "diff.own.textconv",
        "remote.origin.uploadpack",
    ] {
        git(&project, &format!("config {key} '{touch}'"));
    }
    project.write("job.yaml", JOB);
    assert_eq!(project.run("plan --from git:HEAD job.yaml").stdout, "1 unchanged\n");
    assert_eq!(project.run("check . --staged --since HEAD").status, 0);
    assert_eq!(project.run("plan --from git::job.yaml job.yaml").status, 2);

    project.write("job.yaml", JOB.replace("task:1", "task:2"));
    // A partial clone would fetch a missing file through `uploadpack`.
    git(&project, "config remote.origin.url .");
    git(&project, "config remote.origin.promisor true");
    std::fs::remove_file(project.root().join(".git/objects").join(&blob[..2]).join(blob[2..].trim())).unwrap();
    let run = project.run("plan --from git:HEAD job.yaml");
    assert!(run.status == 2 && run.stderr.contains("lacks the content of job.yaml"), "{run:?}");
    assert!(!marker.exists());
}
