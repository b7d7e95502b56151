use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::rewrite::Recipe;
use crate::ui::command::Command;
use crate::ui::harness::Window;

const JOB: &str = "\
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: task, image: 'task:1'}]}}}
";

#[test]
fn a_typed_baseline_gives_the_action_its_cause_and_the_patch() {
    let mut window = Window::open(&format!("#- job.yaml\n{JOB}#- ../old.yaml\n{}", JOB.replace("task:1", "task:0")));
    window.press(Modifiers::COMMAND, Key::Num2);
    window.wait_until(|window| window.shows("No rewrites to plan"));
    window.harness.get_by_role_and_label(Role::ComboBox, "Compare with").click();
    window.settle();
    window.click("A folder or an export…");
    window.type_text("../old.yaml");
    window.press(Modifiers::NONE, Key::Enter);
    window.wait_until(|window| window.shows("1 to replace"));
    assert!(window.shows("forced by spec.template.spec.containers[0].image"));
    window.click("Patch");
    assert!(window.shows(r#"{"op":"replace","path":"/spec/template/spec/containers/0/image","value":"task:1"}"#));
}

#[test]
fn a_plan_opens_at_its_gravest_row_and_then_follows_the_selection() {
    let mut window = Window::demo();
    window.send(Command::SetRecipe(Recipe::of_flags("--registry example.com=mirror.example.com")));
    window.press(Modifiers::COMMAND, Key::Num2);
    window.wait_until(|window| window.shows("Job games/migrate"));
    window.search("rollout lobby");
    assert!(window.shows("Rollout games/lobby") && !window.shows("Job games/migrate"));
}

#[test]
fn the_baseline_is_read_again_on_reload() {
    let mut window = Window::open(&format!("#- job.yaml\n{JOB}#- ../old.yaml\n{}", JOB.replace("task:1", "task:0")));
    window.press(Modifiers::COMMAND, Key::Num2);
    window.harness.get_by_role_and_label(Role::ComboBox, "Compare with").click();
    window.settle();
    window.click("A folder or an export…");
    window.type_text("../old.yaml");
    window.press(Modifiers::NONE, Key::Enter);
    window.wait_until(|window| window.shows("1 to replace"));
    std::fs::write(window.path("../old.yaml"), JOB).unwrap();
    window.press(Modifiers::NONE, Key::F5);
    window.wait_until(|window| window.shows("Nothing would change"));
}

#[test]
fn a_plan_against_the_last_commit_follows_a_new_commit() {
    let mut window = Window::open(&format!("#- job.yaml\n{JOB}"));
    let root = window.path("");
    let git = |arguments: &str| {
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        assert!(git.args(arguments.split(' ')).current_dir(&root).output().unwrap().status.success());
    };
    git("init");
    git("commit --allow-empty -m first");
    window.press(Modifiers::COMMAND, Key::Num2);
    window.wait_until(|window| window.shows("No rewrites to plan"));
    window.click("Compare with the last commit");
    window.wait_until(|window| window.shows("1 to create"));
    git("add .");
    git("commit -m second");
    window.wait_until(|window| window.shows("Nothing would change"));
}

#[test]
fn a_refusal_shows_no_backticks() {
    let mut window = Window::open(&format!("#- job.yaml\n{}", JOB.replace("Never", "Sometimes")));
    window.send(Command::SetRecipe(Recipe::of_flags("--image task=:2")));
    window.press(Modifiers::COMMAND, Key::Num2);
    window.wait_until(|window| window.shows("Planned changes"));
    assert!(window.shows("Sometimes") && !window.shows("`"));
}

#[test]
fn an_image_s_row_shows_digests_only_where_the_tags_do_not_differ() {
    let step = |old: &str, new: &str| super::version_step([old.into(), new.into()]);
    assert_eq!(step("1.0@sha256:aa", "2.0"), "1.0 → 2.0");
    assert_eq!(step("1.0@sha256:aa", "1.0@sha256:bb"), "1.0@sha256:aa → 1.0@sha256:bb");
}
