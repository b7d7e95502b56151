use crate::project::Project;

const CRON_JOB: &str = "\
apiVersion: batch/v1beta1 # nightly
kind: CronJob
metadata: {name: report}
spec:
  schedule: '@daily'
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: untouched}}
";

const BOXES: &str = "\
#- crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Box, plural: boxes}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {lid: {type: string}}}}}
  - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
#- box.yaml
apiVersion: example.com/v1
kind: Box
metadata: {name: a}
lid: red
";

#[test]
fn removed_versions_move_to_their_successors_and_nothing_else_changes() {
    let project = Project::new(&format!("#- a.yaml\n{CRON_JOB}"));
    let converted = CRON_JOB.replace("v1beta1", "v1");
    assert_eq!(project.run("convert a.yaml").stdout, converted);
    assert_eq!(project.run("convert a.yaml --kube-version 1.24").stdout, CRON_JOB);
    assert!(project.run("convert a.yaml --diff").stdout.contains("+apiVersion: batch/v1 # nightly\n"));
    assert_eq!(project.read("a.yaml"), CRON_JOB);
    assert_eq!(project.run("convert . --write").status, 0);
    assert_eq!(project.read("a.yaml"), converted);
}

#[test]
fn no_command_writes_an_encrypted_file() {
    let encrypted = CRON_JOB.replace("---", "sops:\n  mac: ENC[AES256_GCM,data:AAAA]\n---");
    let project = Project::new(&format!("#- a.yaml\n{encrypted}"));
    for command in ["convert . --write", "render . --label a=b --write"] {
        let run = project.run(command);
        assert!(run.stderr.contains("a.yaml is left as it is: sops"), "{}", run.stderr);
        assert_eq!(project.read("a.yaml"), encrypted);
    }
}

#[test]
fn a_loss_is_named_and_written_only_when_allowed() {
    let project = Project::new(BOXES);
    let command = "convert box.yaml --crd crd.yaml --to example.com/v2 --write";
    let refused = project.run(command);
    assert!(refused.status == 1 && refused.stderr.contains("lossy-conversion") && refused.stderr.contains("`lid`"));
    assert!(project.read("box.yaml").contains("lid: red"));
    assert_eq!(project.run(&format!("{command} --allow-loss")).status, 0);
    assert_eq!(project.read("box.yaml"), "apiVersion: example.com/v2\nkind: Box\nmetadata: {name: a}\n");
}

#[test]
fn a_version_that_cannot_be_reached_is_an_error_and_prints_nothing() {
    let project = Project::new(BOXES);
    for (flags, status, cause) in [
        ("--crd crd.yaml --to example.com/v3", 2, "does not exist"),
        ("--crd crd.yaml --to example.com/__internal", 2, "__internal"),
        ("--crd crd.yaml --to apps/v1", 2, "fits no object"),
        ("--to example.com/v2", 1, "--crd"),
    ] {
        let run = project.run(&format!("convert box.yaml {flags}"));
        assert!(run.status == status && run.stdout.is_empty() && run.stderr.contains(cause), "{run:?}");
    }
}
