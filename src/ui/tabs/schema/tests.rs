//! The tab, used in the real window.

use egui::{Key, Modifiers};

use crate::discover::ObjectIndex;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::harness::Window;
use crate::ui::scene::Selection;
use crate::ui::tabs::Tab;
use crate::yaml::fixture::path;

fn with_cursor_at(fixture: &str, at: &str) -> Window {
    let mut window = Window::open(fixture);
    window.send(Command::FollowCursor(Selection { object: ObjectIndex(0), path: path(at) }));
    window.send(Command::ShowTab(Tab::Schema));
    window.wait_until(|window| window.shows("Choose a kind"));
    window.settle();
    window
}

fn on_a_pod() -> Window {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: 'nginx:1'}]}}";
    with_cursor_at(&format!("#- pod.yaml\n{pod}\n"), "spec.containers[0].image")
}

#[test]
fn the_tree_opens_at_the_cursor_and_shows_the_value() {
    let window = on_a_pod();
    assert!(window.shows("image string = nginx:1") && window.shows("Container image name."));
}

#[test]
fn a_search_narrows_the_tree() {
    let mut window = on_a_pod();
    window.click("Search fields");
    window.type_text("hostAlias");
    assert!(window.shows("hostAliases []HostAlias") && !window.shows("containers []Container"));
    window.type_text("x");
    assert!(window.shows("No field matches"));
}

#[test]
fn a_kind_is_picked_by_its_short_name_then_compared_and_exemplified() {
    let mut window = on_a_pod();
    window.click("Choose a kind");
    window.type_text("hpa");
    window.press(Modifiers::NONE, Key::Enter);
    window.wait_until(|window| window.shows("autoscaling/v2"));
    window.click("Compare");
    window.wait_until(|window| window.shows("spec.targetCPUUtilizationPercentage integer removed"));
    assert!(window.shows("spec.metrics []MetricSpec added"));
    window.click("New example");
    window.click("Copy the example");
    assert!(window.shows("Copied the example"));
}

#[test]
fn an_inferred_structure_says_so() {
    let window = with_cursor_at(
        "#- a.yaml\n{apiVersion: a.io/v1, kind: Note, metadata: {name: a}, spec: {pages: 3}}\n",
        "spec.pages",
    );
    assert!(window.shows("pages integer = 3") && window.shows("inferred, not declared"));
}

#[test]
fn the_data_of_a_secret_is_masked() {
    let window = with_cursor_at(
        "#- a.yaml\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: hunter2}}\n",
        "stringData.key",
    );
    assert!(window.shows("stringData map[string]string = ••••••") && !window.shows("hunter2"));
}

#[test]
fn a_small_kind_starts_unfolded_so_that_its_marks_show() {
    let mut window = Window::demo();
    window.search("tournament winter-cup");
    window.send(Action::MaximizeTabs);
    window.send(Command::ShowTab(Tab::Schema));
    window.wait_until(|window| window.shows("= example.com/games/referee:0.9.0 marked image"));
}

#[test]
fn the_current_field_stays_in_view_when_the_tab_is_maximised() {
    let pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {volumes: [{name: a, secret: {secretName: b}}]}}";
    let mut window = with_cursor_at(&format!("#- pod.yaml\n{pod}\n"), "spec.volumes[0].secret.secretName");
    window.send(Action::MaximizeTabs);
    assert!(window.shows("secretName string = b"));
}

#[test]
fn the_picker_offers_the_workspace_s_own_kinds_first() {
    let mut window = Window::demo();
    window.send(Command::ShowTab(Tab::Schema));
    window.wait_until(|window| window.shows("Choose a kind"));
    window.click("Choose a kind");
    assert!(window.shows("Tournament games.example.com CRD"));
}
