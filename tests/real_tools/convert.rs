//! `convert` against kubectl-convert. That spells out every default, so both results go through it before comparing.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// The objects of `conversions.yaml`, by the version to convert them to.
fn originals() -> BTreeMap<String, Vec<Value>> {
    let groups: Vec<Value> = serde_yaml::from_str(include_str!("conversions.yaml")).unwrap();
    let mut by_target = BTreeMap::<_, Vec<_>>::new();
    for group in &groups {
        let list = |key: &str| group[key].as_array().into_iter().flatten();
        for (from, to) in list("from").flat_map(|from| list("from").chain(list("to")).map(move |to| (from, to))) {
            for mut object in list("objects").filter(|_| from != to).cloned() {
                object["apiVersion"] = from.clone();
                object["metadata"]["name"] = json!("a");
                object["metadata"]["labels"] = json!({"own": "label"});
                by_target.entry(to.as_str().unwrap().to_owned()).or_default().push(object);
            }
        }
    }
    by_target
}

fn stdout(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
#[ignore = "needs kubectl-convert"]
fn our_result_means_what_kubectl_convert_gives() {
    let folder = TempDir::new().unwrap();
    let [original, ours, no_cluster] = ["original.json", "ours.json", "kubeconfig"].map(|it| folder.path().join(it));
    std::fs::write(&no_cluster, "").unwrap();
    let mut compared = 0;
    for (to, objects) in originals() {
        std::fs::write(&original, objects.iter().map(|object| format!("{object}\n")).collect::<String>()).unwrap();
        std::fs::write(
            &ours,
            stdout(Command::new(crate::project::binary()).args(["convert", "--to", &to]).arg(&original)),
        )
        .unwrap();
        let [wanted, got] = [&original, &ours].map(|file| {
            let mut command = Command::new("kubectl-convert");
            command.arg("--kubeconfig").arg(&no_cluster).args(["--local", "-o", "json", "--output-version", &to]);
            let list: Value = serde_json::from_slice(&stdout(command.arg("-f").arg(file))).unwrap();
            let mut items = list["items"].as_array().cloned().unwrap_or_else(|| vec![list]);
            items.iter_mut().for_each(|item| item["status"] = Value::Null);
            items
        });
        assert_eq!((wanted.len(), got.len()), (objects.len(), objects.len()));
        for ((object, wanted), got) in objects.iter().zip(wanted).zip(got) {
            assert!(got == wanted, "{object}\nto {to}\nours   {got}\ntheirs {wanted}");
        }
        compared += objects.len();
    }
    println!("{compared} conversions agree");
}
