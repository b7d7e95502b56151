//! `check` against a real API server, over seeded mutations of the objects in `seeds/`.
//!
//! `KUBELOUPE_CASES` and `KUBELOUPE_SEED` ask for a longer or another run. Every create is a dry run.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value;

use crate::apiserver::{ApiServer, Reply};
use crate::mutate::Mutator;
use crate::project::Project;
use crate::setting;

const SEEDS: [&str; 5] = [
    include_str!("seeds/custom.yaml"),
    include_str!("seeds/pods.yaml"),
    include_str!("seeds/workloads.yaml"),
    include_str!("seeds/network.yaml"),
    include_str!("seeds/cluster.yaml"),
];

const POLICY_BETA: &str = "admissionregistration.k8s.io/v1beta1";

/// Gates of later releases that the server at hand does not have.
const UNKNOWN_GATES: [&str; 2] = ["MutablePodResourcesForSuspendedJobs", "RestartAllContainersOnContainerExits"];

struct Mutant {
    object: Value,
    edit: String,
}

fn seeds(more: &[&'static str]) -> Vec<Value> {
    let documents = SEEDS.iter().chain(more).copied().flat_map(serde_yaml::Deserializer::from_str);
    documents.map(|document| Value::deserialize(document).unwrap()).collect()
}

fn mutants(seeds: &[Value]) -> Vec<Mutant> {
    let (mutator, mut rng) = (Mutator::new(seeds), Rng::with_seed(setting("KUBELOUPE_SEED", 1)));
    let by_size: Vec<_> = seeds.iter().flat_map(|seed| std::iter::repeat_n(seed, Mutator::size(seed))).collect();
    let mutant = |_| {
        let mut object = (*rng.choice(&by_size).unwrap()).clone();
        Mutant { edit: mutator.mutate(&mut object, &mut rng), object }
    };
    (0..setting("KUBELOUPE_CASES", 2000)).map(mutant).collect()
}

fn dry_run(server: &ApiServer, object: &Value) -> Reply {
    let (api_version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
    let tables = [
        include_str!("../../assets/schema/kinds.txt"),
        include_str!("../../assets/schema/more-kinds.txt"),
        "pottery.example.com/v1 Kiln kilns - Namespaced",
    ];
    let rows = tables.into_iter().flat_map(str::lines);
    let row = rows.map(|row| row.split(' ').collect::<Vec<_>>()).find(|row| row[..2] == [api_version, kind]).unwrap();
    // The server at hand has mutating policies only as a beta, with the same fields.
    let api_version = if kind.starts_with("MutatingAdmissionPolicy") { POLICY_BETA } else { api_version };
    let mut object = object.clone();
    object["apiVersion"] = api_version.into();
    let root = if api_version == "v1" { "api" } else { "apis" };
    let namespace = if row[4] == "Namespaced" { "namespaces/default/" } else { "" };
    server.request(
        "POST",
        &format!("/{root}/{api_version}/{namespace}{}?dryRun=All&fieldValidation=Strict", row[2]),
        Some(&object),
    )
}

/// For each object, the message with which `check` says that the server refuses it.
fn refusals(project: &Project, release: &str, objects: &[&Value]) -> Vec<Option<String>> {
    project.write("objects.json", objects.iter().map(|object| format!("{object}\n")).collect::<String>());
    let report = project.run(&format!("check objects.json --crd kilns.json --kube-version {release} -o json")).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let errors = findings.filter(|finding| finding["severity"] == "error" && finding["code"] == "invalid-field");
    let by_line: BTreeMap<_, _> =
        errors.map(|error| (error["line"].as_u64().unwrap(), error["message"].to_string())).collect();
    (1..=objects.len() as u64).map(|line| by_line.get(&line).cloned()).collect()
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn check_agrees_with_the_server_on_fresh_creates() {
    compare(&ApiServer::start(), "1.34", seeds(&[]));
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn check_of_the_newest_release_agrees_with_the_server_that_has_its_gates_on() {
    let rows = include_str!("../../assets/schema/gates.txt").lines().filter(|row| !row.starts_with('#'));
    let on = rows.filter_map(|row| row.split_once(' ')).filter(|(_, since)| !since.starts_with('-'));
    let gates =
        on.filter(|(gate, _)| !UNKNOWN_GATES.contains(gate)).map(|(gate, _)| format!("--feature-gates={gate}=true"));
    let flags: Vec<_> = gates.chain([format!("--runtime-config={POLICY_BETA}=true")]).collect();
    // Thrice, so that a good share of the edits falls on what is new.
    compare(&ApiServer::start_with(&flags), "1.37", seeds(&[include_str!("seeds/later.yaml"); 3]));
}

fn compare(server: &ApiServer, release: &str, mut seeds: Vec<Value>) {
    let project = Project::new("");
    project.write("kilns.json", seeds.remove(0).to_string());
    for arguments in [&["create"][..], &["wait", "--for=condition=Established"]] {
        assert!(
            server
                .kubectl()
                .args(arguments)
                .arg("-f")
                .arg(project.root().join("kilns.json"))
                .status()
                .unwrap()
                .success()
        );
    }
    for (seed, refusal) in seeds.iter().zip(refusals(&project, release, &seeds.iter().collect::<Vec<_>>())) {
        let reply = dry_run(server, seed);
        assert!(reply.accepted && refusal.is_none(), "a seed is not valid: {} {refusal:?}", reply.body);
    }

    let mutants = mutants(&seeds);
    let batches = mutants.chunks(500).map(|batch| batch.iter().map(|mutant| &mutant.object).collect::<Vec<_>>());
    let (mut refused, mut misses, mut false_alarms) = (0, 0, 0);
    for (Mutant { object, edit }, ours) in
        mutants.iter().zip(batches.flat_map(|batch| refusals(&project, release, &batch)))
    {
        let reply = dry_run(server, object);
        refused += usize::from(!reply.accepted);
        match (reply.accepted, ours) {
            (true, Some(message)) => {
                false_alarms += 1;
                println!("false alarm: {} {edit}: {message}", object["kind"]);
            }
            (false, None) => {
                misses += 1;
                println!("miss: {} {edit}: {}", object["kind"], reply.body["message"]);
            }
            _ => {}
        }
    }
    println!(
        "{} mutants, {refused} refused by the server: {misses} missed, {false_alarms} false alarms",
        mutants.len()
    );
    assert!(refused > mutants.len() / 4, "the mutations are too tame to prove anything");
    assert_eq!(false_alarms, 0);
    assert!(misses * 100 <= refused, "more than one refusal in a hundred was missed");
}
