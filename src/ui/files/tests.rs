//! Getting around a repository in the whole window.

use std::fs;
use std::process::Command as Program;

use egui::{Key, Modifiers};

use super::FileCommand;
use crate::source::FileId;
use crate::ui::action::Action;
use crate::ui::harness::Window;

const PROJECT: &str = "\
#- base/kustomization.yaml
resources:
  - pod.yaml # the only workload
  - secret.yaml
secretGenerator:
  - {name: token, envs: [token.env]}
#- base/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  serviceAccountName: absent
  containers: [{name: app, image: 'nginx:1'}]
#- base/secret.yaml
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}
#- base/token.env
TOKEN=hunter3
#- prod/kustomization.yaml
resources: [../base]
#- dev/kustomization.yaml
resources: ['../base/']
#- NOTES.md
The hunter keeps the password.
";
const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

fn tabs(window: &Window) -> Vec<String> {
    let snapshot = &window.session().model.as_ref().unwrap().snapshot;
    window.session().documents.tabs().iter().map(|tab| snapshot.label(tab.file().path())).collect()
}

fn after_cursor(window: &Window) -> &str {
    let cursor = window.session().documents.current().unwrap().view.editor.cursor();
    window.source()[cursor.offset..].lines().next().unwrap()
}

fn go_to_file(window: &mut Window, query: &str) {
    window.press(Modifiers::COMMAND, Key::P);
    window.type_text(query);
    window.wait_until(|window| !window.shows("No file matches"));
    window.press(Modifiers::NONE, Key::Enter);
}

fn show(window: &mut Window, name: &str) {
    window.send(FileCommand::Show(FileId::of(&window.path(name))));
}

#[test]
fn a_few_letters_open_any_file_at_a_line() {
    let mut window = Window::open(PROJECT);
    go_to_file(&mut window, "bspod:4");
    assert_eq!(after_cursor(&window), "spec:");
    go_to_file(&mut window, "notes.md");
    window.type_text("# ");
    assert_eq!(window.source(), "# The hunter keeps the password.\n");
    assert_eq!(tabs(&window), ["base/pod.yaml", "NOTES.md"]);
}

#[test]
fn a_file_that_is_only_looked_at_gives_its_tab_to_the_next() {
    let mut window = Window::open(PROJECT);
    show(&mut window, "base/pod.yaml");
    show(&mut window, "dev/kustomization.yaml");
    assert_eq!(tabs(&window), ["dev/kustomization.yaml"]);
    window.press(Modifiers::NONE, Key::F6);
    window.type_text("#");
    show(&mut window, "prod/kustomization.yaml");
    assert_eq!(tabs(&window), ["dev/kustomization.yaml", "prod/kustomization.yaml"]);
    window.press(Modifiers::CTRL, Key::Tab);
    assert!(window.source().starts_with('#'));
    window.click("Tab prod/kustomization.yaml");
    window.click("Close prod/kustomization.yaml");
    window.press(Modifiers::COMMAND, Key::W);
    window.click("Save and close");
    assert!(tabs(&window).is_empty() && window.read("dev/kustomization.yaml").starts_with('#'));
}

#[test]
fn text_is_found_in_all_files_but_not_in_secrets() {
    let mut window = Window::open(PROJECT);
    window.press(SHIFTED, Key::F);
    window.type_text("hunter");
    window.wait_until(|window| window.shows("1 result in 1 file"));
    assert!(window.shows("The hunter keeps"));

    window.press(SHIFTED, Key::F);
    window.type_text("password");
    window.wait_until(|window| window.shows("2 results in 2 files"));
    assert!(window.shows("password: •••••••") && !window.shows("hunter2"));
    window.press(Modifiers::NONE, Key::Enter);
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(after_cursor(&window), "password.");
}

#[test]
fn the_search_sees_unsaved_edits() {
    let mut window = Window::open(PROJECT);
    go_to_file(&mut window, "notes.md");
    window.type_text("Zebra ");
    window.press(SHIFTED, Key::F);
    window.type_text("zebra");
    window.wait_until(|window| window.shows("Zebra The hunter"));
}

#[test]
fn the_folder_tree_marks_problems_and_changes() {
    let mut window = Window::open(PROJECT);
    for arguments in ["init -q", "add .", "-c user.name=a -c user.email=a@b.test -c commit.gpgsign=false commit -qm a"]
    {
        assert!(
            Program::new("git").current_dir(window.path("")).args(arguments.split(' ')).status().unwrap().success()
        );
    }
    fs::write(window.path("dev/kustomization.yaml"), "resources: [../base] # edited\n").unwrap();
    fs::write(window.path("TODO.md"), "").unwrap();
    window.press(SHIFTED, Key::D);
    window.wait_until(|window| window.shows("dev changed"));
    assert!(window.shows("TODO.md new") && !window.shows("prod changed"));
    window.click("base warnings 1");
    window.click("pod.yaml warnings 1");
    assert!(window.source().contains("kind: Pod"));
    window.press(Modifiers::NONE, Key::ArrowUp);
    assert!(window.source().contains("secretGenerator"));
}

#[test]
fn a_new_file_opens_ready_for_typing_and_replaces_nothing() {
    let mut window = Window::open(PROJECT);
    show(&mut window, "base/pod.yaml");
    window.press(Modifiers::COMMAND, Key::N);
    window.type_text("pod.yaml");
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.shows("That exists already"));
    window.press(Modifiers::COMMAND, Key::A);
    window.type_text("../a.yaml");
    assert!(window.shows("outside the opened folder"));
    window.press(Modifiers::COMMAND, Key::A);
    window.type_text("extra/a.yaml");
    window.press(Modifiers::NONE, Key::Enter);
    window.type_text("# new");
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(window.read("extra/a.yaml"), "# new");
}

#[test]
fn a_renamed_file_keeps_its_tab_and_the_paths_to_it_follow() {
    let mut window = Window::open(PROJECT);
    go_to_file(&mut window, "pod.yaml:4");
    window.search("rename or move");
    window.type_text("web");
    window.press(Modifiers::NONE, Key::Enter);
    window.click("Write 1 file");
    assert!(window.read("base/kustomization.yaml").contains("- web.yaml # the only workload"));
    assert_eq!((tabs(&window), after_cursor(&window)), (vec!["base/web.yaml".to_owned()], "spec:"));
    assert!(!window.path("base/pod.yaml").exists());
}

#[test]
fn paths_into_and_out_of_a_moved_folder_follow_it() {
    let mut window = Window::open(PROJECT);
    for (from, to, button) in [("base", "apps/web", "Write 2 files"), ("prod", "envs/prod", "Write 1 file")] {
        window.send(FileCommand::Rename { from: window.path(from), to: window.path(to) });
        window.click(button);
    }
    assert_eq!(window.read("dev/kustomization.yaml"), "resources: ['../apps/web']\n");
    assert_eq!(window.read("envs/prod/kustomization.yaml"), "resources: [../../apps/web]\n");
}

#[test]
fn a_flux_path_follows_its_folder() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: web}\nspec:\n  \
                sourceRef: {kind: GitRepository, name: flux-system}\n  path: ./prod\n";
    let mut window = Window::open(&format!("{PROJECT}#- clusters/east/web.yaml\n{flux}"));
    window.send(FileCommand::Rename { from: window.path("prod"), to: window.path("live") });
    window.click("Write 1 file");
    assert_eq!(window.read("clusters/east/web.yaml"), flux.replace("./prod", "./live"));
}

#[test]
fn the_next_start_returns_to_the_same_scope_files_and_place() {
    let mut window = Window::open(PROJECT);
    window.search("prod target");
    for query in ["notes.md", "pod.yaml:5", "secret.yaml"] {
        go_to_file(&mut window, query);
    }
    window.click("Tab base/pod.yaml");
    window.send(Action::Quit);
    fs::remove_file(window.path("NOTES.md")).unwrap();
    let window = window.restart();
    assert_eq!(tabs(&window), ["base/pod.yaml", "base/secret.yaml"]);
    assert_eq!(after_cursor(&window), "  serviceAccountName: absent");
    let shown = &window.session().model.as_ref().unwrap().snapshot.built;
    assert!(shown.len() == 1 && shown[0].target.path.ends_with("prod"));
}

#[test]
fn the_released_window_s_state_opens_its_workspace_and_target() {
    let window = Window::open(PROJECT);
    let (root, prod) = (window.session().settings.paths[0].clone(), window.path("prod"));
    let released = serde_json::json!({
        "version": 1, "recent": [{"paths": [root], "target": prod}], "theme": "light", "zoom": 1.0,
        "windowSize": [1600.0, 940.0], "tree": {"size": 300.0, "open": true}, "rewrites": {"size": 250.0, "open": true},
        "tabs": {"size": 200.0, "open": true}, "split": 0.5, "tab": "problems", "grouping": "kind",
    });
    fs::write(root.with_file_name("home").join("window.json"), released.to_string()).unwrap();
    let window = window.restart();
    assert_eq!(window.session().model.as_ref().unwrap().built.target.path, prod);
    assert!(window.source().contains("kind: Pod") && window.harness.ctx.theme() == egui::Theme::Light);
}

#[test]
fn help_lists_the_keys_and_writes_the_manual() {
    let mut window = Window::open(PROJECT);
    window.press(Modifiers::NONE, Key::F1);
    assert!(["Ctrl+P", "Go to a file", "Delete line", "Next match"].iter().all(|text| window.shows(text)));
    window.press(Modifiers::NONE, Key::Escape);
    window.click("Help");
    window.click("Read the manual");
    let manual = window.session().settings.paths[0].with_file_name("home").join("manual.html");
    assert!(fs::read_to_string(manual).unwrap().contains("<h2 id=\"editor:keys\">Keys</h2>"));
}
