//! `plan` against `kubectl apply` on a real API server, over seeded edits of the objects in `updates.yaml`.
//!
//! `KUBELOUPE_CASES` and `KUBELOUPE_SEED` ask for a longer or another run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::apiserver::ApiServer;
use crate::setting;

struct Case {
    name: String,
    old: Value,
    new: Value,
}

/// Objects, or planned changes, by name.
type Named = HashMap<String, Value>;

struct Bench {
    server: ApiServer,
    folder: TempDir,
    definition: PathBuf,
}

fn pool() -> Value {
    serde_yaml::from_str(include_str!("updates.yaml")).unwrap()
}

fn cases() -> Vec<Case> {
    let (pool, mut rng) = (pool(), Rng::with_seed(setting("KUBELOUPE_SEED", 1)));
    let seeds = pool["seeds"].as_array().unwrap().iter().cycle();
    let case = |(number, seed): (u64, &Value)| {
        let fields = fields_of(seed, &pool);
        let name = format!("case-{number}");
        let mut old = seed["object"].clone();
        old["metadata"] = json!({"name": name});
        let mut edited: Vec<_> = (0..rng.usize(0..4)).map(|_| rng.choice(&fields).unwrap()).collect();
        edited.iter().for_each(|field| edit(&mut old, field, number, &mut rng));
        let mut new = old.clone();
        for _ in 0..rng.usize(1..3) {
            // Going back to an edited field tries changes and removals, not just additions.
            let field = edited.pop().filter(|_| rng.bool()).unwrap_or_else(|| rng.choice(&fields).unwrap());
            edit(&mut new, field, number, &mut rng);
        }
        Case { name, old, new }
    };
    (0..setting("KUBELOUPE_CASES", 500)).zip(seeds).map(case).collect()
}

type Field = (String, Vec<Value>);

fn fields_of(seed: &Value, pool: &Value) -> Vec<Field> {
    let pod = seed["pod"].as_str().map(|pod| (format!("/{pod}/"), &pool["podFields"]));
    let groups = [("/".to_owned(), &seed["fields"]), ("/metadata/".to_owned(), &pool["metadataFields"])];
    let mut fields = Vec::new();
    for (prefix, group) in groups.into_iter().chain(pod) {
        let entries = group.as_object().into_iter().flatten();
        fields.extend(entries.map(|(key, values)| (format!("{prefix}{key}"), values.as_array().unwrap().clone())));
    }
    fields
}

/// Gives the field one of its values, or removes it.
fn edit(object: &mut Value, (pointer, values): &Field, number: u64, rng: &mut Rng) {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let is_removal = object.pointer(pointer).is_some() && key != "apiVersion" && rng.usize(0..3) == 0;
    let mut holder = Some(object);
    for step in parent.split('/').skip(1) {
        holder = holder.and_then(|node| match step.parse::<usize>() {
            Ok(index) => node.get_mut(index),
            Err(_) => Some(node.as_object_mut()?.entry(step).or_insert(json!({}))),
        });
    }
    let Some(holder) = holder.and_then(Value::as_object_mut) else { return };
    match rng.choice(values).unwrap() {
        _ if is_removal => holder.remove(key),
        value if value == "$N" => holder.insert(key.into(), json!(30_000 + number / 15 % 28 * 3 + number % 3)),
        value => holder.insert(key.into(), value.clone()),
    };
}

fn by_name(items: &Value, pointer: &str) -> Named {
    let named = |item: &Value| (item.pointer(pointer).unwrap().as_str().unwrap().to_owned(), item.clone());
    items.as_array().into_iter().flatten().map(named).collect()
}

impl Bench {
    fn start() -> Self {
        let (server, folder) = (ApiServer::start(), TempDir::new().unwrap());
        let definition = folder.path().join("definition.json");
        std::fs::write(&definition, pool()["definition"].to_string()).unwrap();
        for arguments in [&["create"][..], &["wait", "--for=condition=Established"]] {
            assert!(server.kubectl().args(arguments).arg("-f").arg(&definition).output().unwrap().status.success());
        }
        Self { server, folder, definition }
    }

    fn file<'a>(&self, name: &str, objects: impl IntoIterator<Item = &'a Value>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, objects.into_iter().map(|object| format!("{object}\n")).collect::<String>()).unwrap();
        path
    }

    /// The objects that the server answers with. kubectl goes on past those that it refuses.
    fn kubectl<'a>(&self, arguments: &[&str], objects: impl IntoIterator<Item = &'a Value>) -> Named {
        let file = self.file("request.json", objects);
        let output = self.server.kubectl().args(arguments).args(["-o", "json", "-f"]).arg(file).output().unwrap();
        let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
        let lists = replies.map(|reply| reply.get("items").cloned().unwrap_or_else(|| json!([reply])));
        lists.flat_map(|items| by_name(&items, "/metadata/name")).collect()
    }

    /// The names of the objects that the command succeeds for.
    fn accepted<'a>(&self, arguments: &[&str], objects: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
        let file = self.file("request.json", objects);
        let output = self.server.kubectl().args(arguments).args(["-o", "name", "-f"]).arg(file).output().unwrap();
        String::from_utf8(output.stdout).unwrap().lines().map(|line| line.rsplit('/').next().unwrap().into()).collect()
    }

    fn plan(&self, old: &Path, new: &Path) -> Named {
        let mut command = Command::new(crate::project::binary());
        command
            .args(["plan", "--kube-version=1.34", "-o", "json", "--crd"])
            .arg(&self.definition)
            .arg("--from")
            .args([old, new]);
        by_name(&serde_json::from_slice::<Value>(&command.output().unwrap().stdout).unwrap()["changes"], "/name")
    }
}

/// Without what changes with every write.
fn content(object: &Value) -> Value {
    let mut object = object.clone();
    object.as_object_mut().unwrap().remove("status");
    let metadata = object["metadata"].as_object_mut().unwrap();
    metadata.retain(|key, _| ["name", "labels", "annotations", "finalizers"].contains(&key.as_str()));
    if let Some(annotations) = metadata.entry("annotations").or_insert(json!({})).as_object_mut() {
        annotations.retain(|key, _| !key.starts_with("kubectl.") && !key.starts_with("deprecated."));
    }
    object
}

fn verdict(change: &Value) -> &str {
    if change["appliesOverOld"] == true { "invalid, yet applies" } else { change["action"].as_str().unwrap() }
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_planned_action_is_what_apply_does() {
    let (bench, mut cases) = (Bench::start(), cases());
    let valid = bench.accepted(&["create", "--dry-run=server"], cases.iter().map(|case| &case.new));
    let created = bench.accepted(&["apply"], cases.iter().map(|case| &case.old));
    cases.retain(|case| created.contains(&case.name));
    let news = |is_valid: bool| -> Vec<_> {
        cases.iter().filter(|case| valid.contains(&case.name) == is_valid).map(|case| &case.new).collect()
    };
    let exported = bench.kubectl(&["get"], cases.iter().map(|case| &case.old));
    let before = bench.kubectl(&["get"], cases.iter().map(|case| &case.new));
    let applied_though_invalid = bench.accepted(&["apply"], news(false));
    // With --force, kubectl deletes and creates what it cannot update.
    bench.accepted(&["apply", "--force"], news(true));
    let after = bench.kubectl(&["get"], news(true));

    let real = |name: &String| match after.get(name) {
        None if applied_though_invalid.contains(name) => "invalid, yet applies",
        None => "invalid",
        Some(after) if after["metadata"]["uid"] != before[name]["metadata"]["uid"] => "replace",
        Some(after) if content(after) != content(&before[name]) => "update",
        Some(_) => "none",
    };
    let new = bench.file("new.json", cases.iter().map(|case| &case.new));
    let manifests = bench.file("old.json", cases.iter().map(|case| &case.old));
    let export = bench.file("export.json", cases.iter().map(|case| &exported[&case.name]));
    for baseline in [manifests, export] {
        let plan = bench.plan(&baseline, &new);
        let misses: Vec<_> = cases.iter().filter(|case| verdict(&plan[&case.name]) != real(&case.name)).collect();
        for Case { name, old, new } in &misses {
            println!("the server says {}\n  old {old}\n  new {new}\n  plan {}", real(name), plan[name]);
        }
        println!("{} of {} agree, from {:?}", cases.len() - misses.len(), cases.len(), baseline.file_name().unwrap());
        assert!(misses.len() * 100 <= cases.len(), "more than 1% disagree");
    }
    for action in ["none", "update", "replace", "invalid", "invalid, yet applies"] {
        let number = cases.iter().filter(|case| real(&case.name) == action).count();
        println!("{action}: {number}");
        assert!(number > 0, "no case is {action}");
    }
}

#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn spelling_out_all_that_the_server_fills_in_changes_nothing() {
    let (bench, mut cases) = (Bench::start(), cases());
    let mut stored = bench.kubectl(&["create", "--dry-run=server"], cases.iter().map(|case| &case.old));
    cases.retain(|case| stored.contains_key(&case.name));
    for case in &cases {
        let spelled = stored.get_mut(&case.name).unwrap();
        *spelled = content(spelled);
        forget_allocations(spelled, &case.old);
    }
    let old = bench.file("old.json", cases.iter().map(|case| &case.old));
    let plan = bench.plan(&old, &bench.file("new.json", stored.values()));
    let changed: Vec<_> = plan.values().filter(|change| change["action"] != "none").map(Value::to_string).collect();
    assert!(plan.len() > 300 && changed.is_empty(), "of {}:\n{}", plan.len(), changed.join("\n"));
}

/// Takes out the addresses, ports and UIDs that the server picked.
fn forget_allocations(stored: &mut Value, written: &Value) {
    const PICKED: [&str; 4] = ["clusterIP", "clusterIPs", "healthCheckNodePort", "nodePort"];
    match stored {
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(at, it)| forget_allocations(it, &written[at])),
        Value::Object(fields) => {
            let is_made_up = |key: &str, value: &Value| {
                PICKED.contains(&key)
                    || key.ends_with("controller-uid")
                    || value.pointer("/matchLabels/batch.kubernetes.io~1controller-uid").is_some()
            };
            fields.retain(|key, value| !is_made_up(key, value) || written.get(key) == Some(value));
            fields.iter_mut().for_each(|(key, value)| forget_allocations(value, &written[key]));
        }
        _ => {}
    }
}
