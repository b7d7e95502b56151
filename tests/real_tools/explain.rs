//! `explain` against `kubectl explain`, and its examples against the API server.

use std::process::Command;

use serde_json::Value;

use crate::apiserver::{ApiServer, script};
use crate::project::binary;

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn explain(kind: &str, flag: &str) -> Value {
    let mut command = Command::new(binary());
    command
        .args(["explain", kind, flag, "--kube-version=1.34", "-o", "json", "--crd"])
        .arg(script("explain-crds.yaml"));
    serde_json::from_str(&stdout(&mut command)).unwrap()
}

fn server_with_crds() -> ApiServer {
    let server = ApiServer::start();
    for action in [&["create"][..], &["wait", "--for=condition=Established"]] {
        stdout(server.kubectl().args(action).arg("-f").arg(script("explain-crds.yaml")));
    }
    server
}

/// The lines that `kubectl explain --recursive` would print for these fields.
fn as_kubectl_lists(fields: &Value, depth: usize) -> Vec<String> {
    let lines = |field: &Value| {
        let (name, r#type) = (field["name"].as_str().unwrap(), field["type"].as_str().unwrap());
        let required = if field["required"] == true { " -required-" } else { "" };
        let own = format!("{}{name}\t<{type}>{required}", "  ".repeat(depth));
        std::iter::once(own).chain(as_kubectl_lists(&field["fields"], depth + 1))
    };
    fields.as_array().into_iter().flatten().flat_map(lines).collect()
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn names_types_and_required_fields_agree_with_kubectl() {
    let server = server_with_crds();
    for kind in ["deployment", "cronjob", "service", "beacon", "relay"] {
        // The server publishes a new CRD's OpenAPI a moment after it has established it.
        let ask = || server.kubectl().args(["explain", "--recursive", kind]).output().unwrap();
        let answer = std::iter::repeat_with(ask).take(100).find(|output| output.status.success()).unwrap();
        let text = String::from_utf8(answer.stdout).unwrap();
        let theirs: Vec<_> = text.lines().filter(|line| line.contains("\t<")).collect();
        let ours = as_kubectl_lists(&explain(kind, "--recursive")["fields"], 1);
        assert_eq!(ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs), None, "{kind}");
        assert_eq!(ours.len(), theirs.len(), "{kind}");
    }
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_server_accepts_the_examples() {
    let server = server_with_crds();
    let folder = tempfile::tempdir().unwrap();
    let kinds = "beacon relay pod deploy sts ds rs rc job cronjob svc ing ingressclass netpol cm secret sa pv pvc sc \
        hpa pdb role rolebinding clusterrole clusterrolebinding ns quota limits priorityclass runtimeclass crd";
    for kind in kinds.split_whitespace() {
        let example = explain(kind, "--example");
        assert_eq!(example["placeholders"], Value::Array(Vec::new()), "{kind}");
        std::fs::write(folder.path().join(format!("{kind}.json")), example["object"].to_string()).unwrap();
    }
    let created = stdout(server.kubectl().args(["create", "--dry-run=server", "-f"]).arg(folder.path()));
    assert_eq!(created.lines().count(), kinds.split_whitespace().count());
}
