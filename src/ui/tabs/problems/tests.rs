use egui::{Key, Modifiers};

use crate::ui::harness::Window;

fn pod(name: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {{containers: [{{name: a, image: 'a:1'}}], {spec}}}}}\n"
    )
}

/// Each environment lacks the same account, and prod has a faulty field too.
fn three_environments() -> Window {
    let file = |folder| format!("#- envs/{folder}/pod.yaml\n{}", pod("web", "serviceAccountName: runner"));
    let folders = ["dev", "test", "prod"];
    let environments: String = folders.map(|it| format!("  {it}: {{paths: [envs/{it}]}}\n")).concat();
    let faulty = format!("#- envs/prod/[db].yaml\n{}", pod("db", "restartPolicy: Sometimes"));
    let files = folders.map(file).concat();
    Window::open(&format!("#- .kubeloupe.yaml\nversion: 1 # ours\nenvironments:\n{environments}{files}{faulty}"))
}

fn listed(window: &Window) -> usize {
    window.app().panels.tabs.problems.causes.values().map(Vec::len).sum()
}

fn choose_in_menu_of(window: &mut Window, row: &'static str, item: &'static str) {
    window.find(row).click_secondary();
    window.settle();
    window.click(item);
}

#[test]
fn problems_are_filtered_by_severity_code_environment_and_text() {
    let mut window = three_environments();
    assert_eq!(listed(&window), 4);
    window.click("Hide warnings");
    assert_eq!(listed(&window), 1);
    window.click("Show warnings");
    window.click("Filter by environment");
    window.click("In prod");
    assert_eq!(listed(&window), 2);
    window.click("Filter by code");
    window.click("dangling-reference (3)");
    assert_eq!(listed(&window), 1);
    window.click("Filter the problems");
    window.type_text("db");
    window.type_text(" sometimes");
    window.click("Clear the filters");
    window.click("Filter the problems");
    window.type_text("RUNNER envs/test");
    assert_eq!(listed(&window), 1);
}

#[test]
fn rows_that_are_folded_together_do_not_read_alike() {
    let mut window = three_environments();
    window.click("3 places");
    for folder in ["dev", "test", "prod"] {
        assert!(window.shows(&format!("Pod web spec.serviceAccountName {folder}/pod.yaml")), "{folder}");
    }
}

#[test]
fn a_code_is_silenced_for_a_file_or_everywhere_after_a_preview() {
    let mut window = three_environments();
    choose_in_menu_of(&mut window, "invalid-field Pod db", "Silence invalid-field in envs/prod/[db].yaml…");
    assert!(!window.read(".kubeloupe.yaml").contains("silence"));
    window.click("Write 1 file");
    assert_eq!(listed(&window), 3);
    choose_in_menu_of(&mut window, "3 places", "Silence dangling-reference everywhere…");
    window.click("Write 1 file");
    assert!(window.shows("No problems") && window.read(".kubeloupe.yaml").starts_with("version: 1 # ours"));
}

#[test]
fn a_name_is_marked_external_from_its_row() {
    let mut window = Window::open(&format!("#- pod.yaml\n{}", pod("web", "serviceAccountName: runner")));
    choose_in_menu_of(&mut window, "dangling-reference Pod web", "Mark ServiceAccount/runner as external…");
    window.click("Write 1 file");
    assert_eq!(window.read(".kubeloupe.yaml"), "version: 1\nexternal:\n  - ServiceAccount/runner\n");
}

#[test]
fn next_problem_starts_at_the_first() {
    let mut window = Window::demo();
    for kind in ["kind: Rollout", "kind: Tournament"] {
        window.press(Modifiers::NONE, Key::F8);
        assert!(window.source().contains(kind), "{kind}");
    }
}

#[test]
fn selecting_a_faulty_field_shows_its_finding() {
    let mut window = Window::demo();
    assert!(!window.shows("base/tournament.yaml:12"));
    window.click("winter-cup example.com/games/referee");
    assert!(window.shows("base/tournament.yaml:12"));
}

#[test]
fn gaps_fold_into_one_row() {
    let overlay = |name| format!("#- {name}/kustomization.yaml\nresources: ['https://git.test/{name}//base']\n");
    assert!(Window::open(&["a", "b", "c"].map(overlay).concat()).shows("3 places"));
}

#[test]
fn a_name_can_be_external_though_a_similar_one_exists_or_another_namespace_has_it() {
    for metadata in ["{name: runners}", "{name: runner, namespace: ops}"] {
        let account = format!("{{apiVersion: v1, kind: ServiceAccount, metadata: {metadata}}}");
        let pod = pod("web, namespace: shop", "serviceAccountName: runner");
        let mut window = Window::open(&format!("#- pod.yaml\n{pod}---\n{account}\n"));
        choose_in_menu_of(&mut window, "dangling-reference Pod web", "Mark ServiceAccount/runner as external…");
        window.click("Write 1 file");
        assert!(window.shows("No problems"), "{metadata}");
    }
}

#[test]
fn a_folded_row_marks_all_of_its_names_as_external() {
    let pods = ["a", "b", "c"].map(|name| pod(name, &format!("serviceAccountName: {name}")));
    let mut window = Window::open(&format!("#- pods.yaml\n{}", pods.join("---\n")));
    choose_in_menu_of(&mut window, "3 places", "Mark these 3 objects as external…");
    window.click("Write 1 file");
    assert!(window.read(".kubeloupe.yaml").ends_with("ServiceAccount/a\n  - ServiceAccount/b\n  - ServiceAccount/c\n"));
}

#[test]
fn the_keys_alone_fix_a_problem_from_its_line_and_silence_one_from_its_row() {
    let choose = |window: &mut Window, words: &str| {
        window.press(Modifiers::COMMAND, Key::Period);
        window.type_text(words);
        window.press(Modifiers::NONE, Key::Enter);
        window.press(Modifiers::NONE, Key::Enter);
    };
    let faulty = pod("web", "restartPolicy: Alwais") + "---\n" + &pod("db", "serviceAccountName: runner");
    let mut window = Window::open(&format!("#- pods.yaml\n{faulty}"));
    window.press(Modifiers::NONE, Key::F8);
    choose(&mut window, "change");
    assert!(window.read("pods.yaml").contains("restartPolicy: Always"));
    window.press(Modifiers::COMMAND, Key::Period);
    assert!(window.shows("This line has no problem"));
    window.press(Modifiers::COMMAND, Key::Num1);
    choose(&mut window, "everywhere");
    assert_eq!(window.read(".kubeloupe.yaml"), "version: 1\nsilence:\n  - dangling-reference\n");
}

#[test]
fn keys_for_a_quick_fix_stay_out_of_the_file_during_a_build_and_the_editor_gets_the_keyboard_back() {
    let mut window = Window::open(&format!("#- pod.yaml\n{}", pod("web", "restartPolicy: lways")));
    window.press(Modifiers::NONE, Key::F8);
    window.press(Modifiers::NONE, Key::F6);
    window.harness.event(egui::Event::Text("a".into()));
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Period);
    (0..4).for_each(|_| window.harness.step());
    window.type_text("change");
    window.press(Modifiers::NONE, Key::Enter);
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.source().contains("restartPolicy: Always"), "{}", window.source());
    window.type_text("!");
    assert!(window.source().contains('!') && !window.source().contains("change"), "{}", window.source());
}
