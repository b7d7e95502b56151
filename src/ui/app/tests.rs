use std::fs;

use egui::accesskit::Toggled;
use egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;

use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::editor;
use crate::ui::harness::Window;

pub(super) const FLEET: &str = "\
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  template:
    spec:
      template:
        spec:
          containers:
            - name: server
              image: gcr.io/games/arena:1.0 # pinned
";
const IMAGE_PATH: &str = "spec.template.spec.template.spec.containers[*].image";

pub(super) fn fleet() -> Window {
    Window::open(&format!("#- fleet.yaml\n{FLEET}"))
}

fn type_a_comment(window: &mut Window) {
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::COMMAND, Key::Home);
    window.type_text("# mine");
    window.press(Modifiers::NONE, Key::Enter);
}

#[test]
fn a_fleet_s_image_is_found_retagged_previewed_and_saved() {
    let mut window = fleet();
    assert!(window.shows(IMAGE_PATH));
    window.click("arena gcr.io/games/arena:1.0");
    window.click("Rewrite the selected image");
    window.type_text(":2.0");
    let retagged = FLEET.replace(":1.0", ":2.0");
    window.wait_until(|window| window.preview() == retagged);
    assert!(window.shows("1 hit") && window.shows("arena becomes :2.0"));
    assert_eq!(window.read("fleet.yaml"), FLEET);

    window.click("Apply to files…");
    window.click("Write 1 file");
    assert_eq!((window.read("fleet.yaml").as_str(), window.source()), (retagged.as_str(), retagged.as_str()));
    assert!(window.session().settings.recipe.is_empty());
}

#[test]
fn an_image_is_completed_from_the_workspace() {
    let mut window = fleet();
    window.click("Add a rule for images");
    window.click("Image");
    window.type_text("are");
    window.press(Modifiers::NONE, Key::Enter);
    window.type_text(":3");
    assert_eq!(window.session().settings.recipe.rules[0].argument(), "gcr.io/games/arena=:3");
}

#[test]
fn a_path_is_denied_from_its_menu() {
    let mut window = fleet();
    window.find(IMAGE_PATH).click_secondary();
    window.settle();
    window.click("Deny rewrites of this path");
    assert!(
        window.read(".kubeloupe.yaml").contains(&format!("deny:\n  - kind: Fleet.agones.dev\n    path: {IMAGE_PATH}"))
    );
    assert!(window.shows("denied"));
}

#[test]
fn the_window_follows_the_disk_and_keeps_its_selection() {
    let mut window = fleet();
    let selected = window.session().selection.clone().unwrap().path;
    let other = "apiVersion: v1\nkind: Namespace\nmetadata: {name: games}\n---\n";
    fs::write(window.path("fleet.yaml"), format!("{other}{FLEET}")).unwrap();
    window.wait_until(|window| window.source().starts_with(other));
    let selection = window.session().selection.clone().unwrap();
    assert_eq!((selection.object.0, selection.path), (1, selected));
}

#[test]
fn unsaved_edits_are_never_overwritten() {
    let mut window = fleet();
    type_a_comment(&mut window);
    fs::write(window.path("fleet.yaml"), format!("# theirs\n{FLEET}")).unwrap();
    window.wait_until(|window| window.shows("Keep mine"));
    assert!(window.source().starts_with("# mine") && window.shows("Reload") && window.shows("Compare"));

    window.press(Modifiers::COMMAND, Key::S);
    assert!(window.read("fleet.yaml").starts_with("# theirs"));
    window.click("OK");
    window.click("Keep mine");
    window.press(Modifiers::COMMAND, Key::S);
    assert!(window.read("fleet.yaml").starts_with("# mine"));
}

#[test]
fn closing_with_unsaved_edits_asks_first() {
    let mut window = fleet();
    type_a_comment(&mut window);
    window.send(Action::Quit);
    assert!(!window.app().may_close);
    window.click("Save and go on");
    assert!(window.app().may_close && window.read("fleet.yaml").starts_with("# mine"));
}

#[test]
fn unsaved_edits_are_offered_after_a_crash() {
    let mut window = fleet();
    type_a_comment(&mut window);
    let mut window = window.restart();
    assert_eq!(window.source(), FLEET);
    window.click("Restore");
    assert_eq!((window.source(), window.read("fleet.yaml").as_str()), (format!("# mine\n{FLEET}").as_str(), FLEET));
}

#[test]
fn zoom_and_folds_are_remembered() {
    let mut window = fleet();
    window.press(Modifiers::COMMAND, Key::Equals);
    window.press(Modifiers::COMMAND, Key::B);
    let window = window.restart();
    assert_eq!(window.harness.ctx.zoom_factor(), 1.1);
    assert!(!window.shows(IMAGE_PATH));
}

#[test]
fn the_demo_s_misses_are_fixed_with_one_quick_fix() {
    let mut window = Window::demo();
    let misses = |window: &Window| window.session().model.as_ref().unwrap().built.misses().len();
    assert_eq!(misses(&window), 2);
    window.click("missed-image Tournament");
    window.click("Teach kustomize this path…");
    window.click("Write 2 files");
    assert_eq!(misses(&window), 0);
}

#[test]
fn the_palette_reaches_targets_and_objects() {
    let mut window = Window::demo();
    window.search("staging flux target");
    window.search("job migrate");
    assert!(window.session().model.as_ref().unwrap().built.target.path.ends_with("staging"));
    assert!(window.source().contains("kind: Job"));
}

#[test]
fn a_panic_in_background_work_becomes_a_message() {
    let mut window = fleet();
    window.app().outbox.send_when_done(|| panic!("out of its depth"));
    window.wait_until(|window| window.shows("out of its depth"));
    window.click("OK");
    assert!(window.shows(IMAGE_PATH));
}

#[test]
fn the_tree_reveals_an_object_that_the_palette_chose() {
    let mut window = Window::demo();
    assert!(!window.shows("winter-cup games"));
    window.search("tournament winter-cup");
    assert!(window.shows("winter-cup games"));
}

#[test]
fn a_tag_typed_without_its_colon_is_pointed_out() {
    let mut window = fleet();
    window.click("Rewrite the selected image");
    window.type_text("2.0");
    window.click("Use the tag :2.0");
    window.wait_until(|window| window.preview() == FLEET.replace(":1.0", ":2.0"));
}

#[test]
fn the_divider_is_remembered() {
    let mut window = fleet();
    editor::set_split(&window.harness.ctx, 0.25);
    window.settle();
    assert_eq!(editor::split(&window.restart().harness.ctx), 0.25);
}

#[test]
fn a_small_window_gives_the_editor_the_width_of_the_rewrites() {
    let mut window = fleet();
    window.harness.set_size([1024.0, 640.0].into());
    window.settle();
    assert!(window.find("Rewrite the selected image").rect().right() < window.find("Source").rect().left());
}

#[test]
fn matches_are_replaced_one_by_one_or_all_in_one_step() {
    let mut window = fleet();
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::COMMAND, Key::Home);
    window.press(Modifiers::CTRL, Key::H);
    window.type_text("spec");
    window.press(Modifiers::NONE, Key::Tab);
    window.type_text("inspect");
    window.press(Modifiers::NONE, Key::Enter);
    window.press(Modifiers::NONE, Key::Enter);
    let twice = FLEET.replacen("spec", "inspect", 2);
    assert_eq!(window.source(), twice);
    window.click("Replace all");
    assert_eq!(window.source(), twice.replace("spec", "inspect"));
    window.send(Action::Edit(editor::Action::Undo));
    assert_eq!(window.source(), twice);
}

#[test]
fn the_selected_row_stays_selected_when_the_tree_is_regrouped() {
    let mut window = Window::demo();
    window.click("winter-cup example.com/games/referee");
    window.click("By image");
    assert_eq!(window.find("Tournament winter-cup :0.9.0").accesskit_node().toggled(), Some(Toggled::True));
}

#[test]
fn a_dialog_gives_the_keyboard_back() {
    let mut window = fleet();
    type_a_comment(&mut window);
    window.send(Action::Quit);
    window.press(Modifiers::NONE, Key::Escape);
    window.type_text("# more");
    assert!(window.source().starts_with("# mine\n# more"));
}

#[test]
fn panels_regain_their_size_when_the_window_does() {
    let mut window = fleet();
    let before = window.find("Source").rect();
    for size in [[900.0, 520.0], [1600.0, 940.0]] {
        window.harness.set_size(size.into());
        window.settle();
    }
    assert_eq!(window.find("Source").rect(), before);
}

#[test]
fn a_long_image_name_does_not_widen_the_rewrites() {
    let button = |window: Window| window.find("Rewrite the selected image").rect();
    let long = FLEET.replace("arena:", "a-game-server-with-a-very-long-name:");
    assert_eq!(button(Window::open(&format!("#- fleet.yaml\n{long}"))), button(fleet()));
}

#[test]
fn a_missed_reference_counts_among_those_of_its_object() {
    let mut window = Window::demo();
    window.click("lobby game-settings");
    window.send(Action::Edit(editor::Action::FindReferences));
    assert!(window.shows("2 references to ConfigMap game-settings-") && window.shows("configMapRef.name missed"));
}

#[test]
fn a_tip_does_not_outlive_the_build_that_it_tells_of() {
    let mut window = Window::demo();
    window.send(Action::Edit(editor::Action::Explain));
    assert!(window.shows("Who set this"));
    window.send(Command::SetTarget(window.path("overlays/staging")));
    window.wait_until(|window| !window.shows("Who set this"));
}

#[test]
fn the_selection_outlasts_half_typed_text() {
    let mut window = fleet();
    let selection = window.session().selection.clone();
    window.press(Modifiers::NONE, Key::F6);
    window.type_text("@");
    assert_eq!(window.session().selection, None);
    window.press(Modifiers::NONE, Key::Backspace);
    assert!(selection.is_some() && window.session().selection == selection);
}

#[test]
fn half_typed_text_in_a_large_target_is_reported_once_the_typing_pauses() {
    let config_map = |number| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{number}}}}}\n");
    let crowd: String = (0..crate::ui::scene::LARGE_TARGET_OBJECTS).map(config_map).collect();
    let mut window = Window::open(&format!("#- fleet.yaml\n{FLEET}#- crowd.yaml\n{crowd}"));
    let errors = |window: &Window| window.session().model.as_ref().unwrap().count_of(crate::source::Severity::Error);
    window.press(Modifiers::NONE, Key::F6);
    window.type_text("@");
    assert_eq!(errors(&window), 1);
    window.press(Modifiers::NONE, Key::Backspace);
    assert_eq!(errors(&window), 0);
}

#[test]
fn a_pull_secret_that_lacks_only_its_type_has_a_quick_fix() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, \
               spec: {imagePullSecrets: [{name: login}], containers: [{name: a, image: 'depot.test/a:1'}]}}";
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\ntype: 'Opaque' # by hand\nstringData:\n  \
                  .dockerconfigjson: '{\"auths\": {\"depot.test\": {\"auth\": \"YTpi\"}}}'\n";
    let mut window = Window::open(&format!("#- pod.yaml\n{pod}\n#- secret.yaml\n{secret}"));
    window.click("Correct the Secret's type…");
    window.click("Write 1 file");
    assert_eq!(window.read("secret.yaml"), secret.replace("'Opaque'", "kubernetes.io/dockerconfigjson"));
}
