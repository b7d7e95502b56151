use serde_json::json;

use crate::project::Project;

const MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: NAME\n";

fn config_map(name: &str) -> String {
    MAP.replace("NAME", name)
}

fn rendered_names(project: &Project, path: &str) -> Vec<String> {
    let json = project.run(&format!("render {path} -o json")).json();
    json["items"].as_array().unwrap().iter().map(|item| item["metadata"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_folder_passes_over_ignored_files_and_leftovers() {
    let project = Project::new("#- .gitignore\nbuild/\n#- ci.yaml\njobs: {}\n#- tsconfig.json\n{ // comment\n");
    for name in ["app.yaml", "more/b.YML", "build/c.yaml", ".#app.yaml", "app.yaml~", "app_BACKUP_12.yaml"] {
        project.write(name, config_map(if name.ends_with("YML") { "b" } else { "app" }));
    }
    assert_eq!(rendered_names(&project, "."), ["app", "b"]);
    let reason = "not a Kubernetes manifest";
    let skipped = json!([{"file": "ci.yaml", "reason": reason}, {"file": "tsconfig.json", "reason": reason}]);
    assert_eq!(project.run("check . -o json").json()["skipped"], skipped);
}

#[test]
fn a_broken_document_is_placed_and_nothing_is_rendered() {
    let project = Project::new(&format!("#- a.yaml\n{}---\ndata: a: b\n", config_map("a")));
    let finding = &project.run("check a.yaml -o json").json()["findings"][0];
    assert_eq!(
        json!([finding["code"], finding["file"], finding["line"], finding["column"]]),
        json!(["yaml-syntax", "a.yaml", 6, 8])
    );
    let run = project.run("render a.yaml");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("a.yaml:6:8"), "{run:?}");
}

#[test]
fn one_file_without_a_recipe_comes_back_byte_for_byte() {
    let project = Project::new("");
    let bytes: Vec<u8> =
        format!("\u{feff}# é\r\n{}", config_map("a")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write("a.yaml", &bytes);
    assert_eq!(project.command("render a.yaml").output().unwrap().stdout, bytes);
}

#[test]
fn standard_input_and_lists_are_read() {
    let list = r#"{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}]}"#;
    assert_eq!(Project::new("").run_with_input("render - -o json", list).json()["items"][0]["kind"], "Namespace");
}

#[test]
fn a_missing_path_is_wrong_usage() {
    let run = Project::new("").run("check nowhere");
    assert_eq!((run.status, run.stderr.as_str()), (2, "error: cannot open nowhere: no such file or folder\n"));
}

#[test]
fn helm_templates_are_skipped_with_a_warning() {
    let project = Project::new("#- c/Chart.yaml\nname: c\n#- c/templates/a.yaml\nkind: {{ .Values.kind }}\n");
    assert_eq!(project.run("check . -o json").codes(), ["template-skipped"]);
}

#[test]
fn a_generators_env_file_is_never_quoted() {
    let project =
        Project::new("#- kustomization.yaml\nsecretGenerator: [{name: s, envs: [e.env]}]\n#- e.env\nA B=x: hunter2\n");
    let run = project.run("check .");
    assert!(run.stdout.contains("e.env:1:1") && !run.stdout.contains("hunter2"), "{run:?}");
}

#[test]
fn what_a_command_passes_over_is_named() {
    let project = Project::new(
        "#- kustomization.yaml\nconfigMapGenerator: [{name: c}]\n#- skaffold.yaml\napiVersion: skaffold/v3\n",
    );
    let run = project.run("list . --profile dev");
    assert!(run.stdout.contains("skipped skaffold.yaml: the folder means its kustomization"), "{run:?}");
    assert!(run.stderr.contains("--profile does nothing: no target is a Skaffold config"), "{run:?}");
    assert_eq!(project.run("render . -o yaml").stdout, project.run("render .").stdout);
}
