//! A script written against a release keeps working: its flags, exit codes, JSON keys and finding codes remain.
//!
//! `interface.txt` is what this test saw of commit 0364bfd. Each run leaves what it saw in `tmp/interface.txt` of the
//! target folder. To hold a later release too, set `KUBELOUPE_BIN` to its program and add the new lines from there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::process::ExitCode;

use serde_json::Value;

use crate::project::Project;

/// The one public Rust item.
const _: fn(Vec<OsString>) -> ExitCode = kubeloupe::run;

const COMMANDS: [&str; 8] = ["list", "render", "check", "plan", "convert", "pull", "explain", "export"];

const RUNS: &[&str] = &[
    "list prod -o json",
    "list faulty -o json",
    "list prod -o mermaid",
    "list prod -o svg",
    "list absent",
    "render prod -o json",
    "render prod -o yaml",
    "render . --target prod",
    "render .",
    "render broken",
    "render prod --image example.com/web=:3 --diff",
    "render staging --name-suffix -b --label ring=1 --namespace shop --write",
    "render stored --recipe dev -o json",
    "render prod --no-such-flag",
    "check prod --crd crds -o json",
    "check staging --crd crds --strict -o json",
    "check faulty -o json",
    "check faulty -o sarif",
    "check broken -o json",
    "check old -o json",
    "check old --kube-version 1.24 -o json",
    "check old --kube-version 1.24 --strict",
    "check stored -o json",
    "plan staging --from staging --image example.com/web=:3 -o json",
    "plan staging --from staging --selector-label ring=1 --fail-on replace -o json",
    "plan prod --from staging -o json",
    "plan prod --from staging -o markdown",
    "plan prod",
    "convert old",
    "convert old --diff",
    "convert old --write",
    "pull staging -o json",
    "pull faulty -o json",
    "explain Farm --crd crds -o json",
    "explain Farm.spec --crd crds --recursive -o json",
    "explain Farm --crd crds --search image -o json",
    "explain Farm --crd crds --marked -o json",
    "explain Farm --crd crds --compare v2 -o json",
    "explain Farm --crd crds --example",
    "explain Absent",
    "export kustomize prod",
    "export skaffold prod",
    "completions bash",
];

/// Each key with the type of its value. The keys that scripts branch on come with the value itself.
fn json_facts(value: &Value, path: &str, facts: &mut BTreeSet<String>) {
    const ENUMS: [&str; 5] = [".code", ".severity", ".action", ".verdict", ".ruleId"];
    let fact = match value {
        Value::Object(map) => {
            for (key, value) in map {
                json_facts(value, &format!("{path}.{key}"), facts);
            }
            "object"
        }
        Value::Array(items) => {
            for item in items {
                json_facts(item, &format!("{path}[]"), facts);
            }
            "array"
        }
        Value::String(text) if ENUMS.iter().any(|key| path.ends_with(key)) => text,
        Value::String(_) => "string",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    facts.insert(format!("{path} is {fact}"));
}

fn interface() -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let flag = regex::Regex::new(r"(?m)^ +((?:-\w, )?--[a-z-]+)( <)?").unwrap();
    for command in COMMANDS {
        for found in flag.captures_iter(&Project::new("").run(&format!("{command} -h")).stdout) {
            let value = if found.get(2).is_some() { " VALUE" } else { "" };
            lines.insert(format!("{command}: takes {}{value}", &found[1]));
        }
    }
    for line in RUNS {
        let run = Project::new(include_str!("project.txt")).run(line);
        let mut facts = BTreeSet::from([format!("exits with {}", run.status)]);
        if let Ok(json) = serde_json::from_str(&run.stdout) {
            json_facts(&json, "$", &mut facts);
        }
        lines.extend(facts.iter().map(|fact| format!("{line}: {fact}")));
    }
    lines
}

#[test]
fn all_that_the_release_offered_remains() {
    let now = interface();
    let listing: String = now.iter().flat_map(|line| [line, "\n"]).collect();
    std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/interface.txt"), listing).unwrap();
    let released: Vec<_> = include_str!("interface.txt").lines().collect();
    assert!(RUNS.iter().all(|run| released.iter().any(|line| line.starts_with(&format!("{run}: exits")))));
    // A key that was null may gain a value.
    let remains = |line: &str| match line.strip_suffix("null") {
        Some(key) => now.iter().any(|fact| fact.starts_with(key)),
        None => now.contains(line),
    };
    assert_eq!(released.into_iter().filter(|line| !remains(line)).collect::<Vec<_>>(), [""; 0]);
}
