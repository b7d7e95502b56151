//! No edit is lost.

use std::fs;

use egui::{Key, Modifiers, RawInput, ViewportCommand, ViewportEvent, ViewportId};

use super::App;
use super::tests::{FLEET, fleet};
use crate::rewrite::Recipe;
use crate::ui::action::Action;
use crate::ui::command::{Command, Export};
use crate::ui::harness::Window;

fn type_first_line(window: &mut Window, line: &str) {
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::COMMAND, Key::Home);
    window.type_text(line);
    window.press(Modifiers::NONE, Key::Enter);
}

fn offers_edits(window: &Window) -> bool {
    window.shows("Unsaved edits to fleet.yaml")
}

fn app(window: &mut Window) -> &mut App {
    window.harness.state_mut().as_mut().unwrap()
}

fn is_close_refused_while_minimised(window: &mut Window) -> bool {
    let mut input = RawInput::default();
    input.viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    let output = window.harness.ctx.clone().run_logic(&input, |ctx| app(window).answer_close_request(ctx));
    output.viewport_commands.values().flatten().any(|command| *command == ViewportCommand::CancelClose)
}

#[test]
fn a_minimised_window_with_an_edit_asks_before_it_closes() {
    let mut window = fleet();
    assert!(!is_close_refused_while_minimised(&mut window));
    type_first_line(&mut window, "# mine");
    assert!(is_close_refused_while_minimised(&mut window));
    window.settle();
    assert!(window.shows("Save your edits first?"));
}

#[test]
fn rules_that_were_not_applied_come_back_in_their_own_workspace() {
    let mut window = fleet();
    let (root, recipe) = (window.session().settings.paths.clone(), Recipe::of_flags("--name-prefix dev- --label a=b"));
    window.send(Command::SetRecipe(recipe.clone()));
    let mut window = window.restart();
    assert_eq!(window.session().settings.recipe, recipe);
    window.send(Action::OpenDemo);
    assert!(window.session().settings.recipe.is_empty());
    window.send(Command::Open(root));
    assert_eq!(window.session().settings.recipe, recipe);
    window.send(Action::ClearRewrites);
    assert!(window.restart().session().settings.recipe.is_empty());
}

#[test]
fn restoring_over_a_newer_edit_offers_a_choice() {
    let mut window = fleet();
    type_first_line(&mut window, "# first");
    let mut window = window.restart();
    type_first_line(&mut window, "# second");
    window.click("Restore");
    assert!(window.shows("Two unsaved edits to fleet.yaml") && window.source().starts_with("# second"));
    window.click("Cancel");
    window.click("Restore");
    window.click("Discard the earlier edit");
    assert!(window.source().starts_with("# second") && !offers_edits(&window));
}

#[test]
fn of_two_kept_edits_to_one_file_either_can_be_had() {
    let mut window = fleet();
    for line in ["# first", "# second"] {
        type_first_line(&mut window, line);
        window = window.restart();
    }
    window.click("Restore");
    assert!(window.source().starts_with("# second"));
    window.click("Use the earlier edit");
    assert_eq!(window.source(), format!("# first\n{FLEET}"));
    assert!(!offers_edits(&window));
}

#[test]
fn kept_edits_are_offered_in_their_own_workspace_only() {
    let mut window = fleet();
    let root = window.session().settings.paths.clone();
    type_first_line(&mut window, "# mine");
    let other = root[0].with_file_name("other");
    fs::create_dir(&other).unwrap();
    fs::write(other.join("fleet.yaml"), FLEET).unwrap();
    let mut window = window.restart_on(vec![other]);
    assert!(!window.shows("Unsaved edits to"));
    window.send(Command::Open(root));
    assert!(offers_edits(&window));
    window.click("Discard");
    assert!(!offers_edits(&window.restart()));
}

#[test]
fn the_tour_asks_before_it_resets_a_changed_demo() {
    let mut window = Window::demo();
    fs::write(window.path("base/job.yaml"), format!("# mine\n{}", window.read("base/job.yaml"))).unwrap();
    window.send(Action::Tour);
    assert!(window.shows("base/job.yaml"));
    window.click("Keep my changes");
    assert!(window.read("base/job.yaml").starts_with("# mine") && window.shows("Tour, 1 of"));
    window.send(Action::Tour);
    window.click("Reset the demo");
    assert!(!window.read("base/job.yaml").starts_with("# mine"));
}

fn edit_in_a_deleted_folder() -> Window {
    let mut window = fleet();
    type_first_line(&mut window, "# mine");
    fs::remove_dir_all(window.path("")).unwrap();
    window.wait_until(|window| window.session().failure.is_some());
    window
}

#[test]
fn saving_brings_back_a_deleted_folder() {
    let mut window = edit_in_a_deleted_folder();
    window.press(Modifiers::COMMAND, Key::S);
    assert_eq!(window.read("fleet.yaml"), format!("# mine\n{FLEET}"));
    assert_eq!(window.session().failure, None);
}

#[test]
fn an_edit_can_be_saved_under_another_name() {
    let mut window = edit_in_a_deleted_folder();
    let copy = window.path("").with_file_name("fleet.yaml");
    assert!(window.shows("Save as…"));
    let text = window.session().documents.current().unwrap().contents();
    window.send(Command::AskWhereToExport(Export::Edit(text)));
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(fs::read_to_string(copy).unwrap(), format!("# mine\n{FLEET}"));
    assert_eq!(window.app().unsaved_files(), []);
}

#[test]
fn an_edit_whose_workspace_is_gone_is_still_offered() {
    let window = edit_in_a_deleted_folder().restart();
    assert!(window.shows("fleet.yaml were kept") && window.shows("Save as…"));
}

#[test]
fn a_load_that_never_finished_is_not_repeated() {
    let mut window = fleet();
    let (ctx, settings) = (window.harness.ctx.clone(), window.session().settings.clone());
    app(&mut window).open(&ctx, settings.clone());
    let mut window = window.restart().restart();
    assert!(window.shows("Nothing is open") && window.shows("nothing was reopened"));
    window.send(Command::Open(settings.paths));
    assert_eq!(window.restart().source(), FLEET);
}

#[test]
fn saving_an_encrypted_file_warns_first() {
    let text = format!("{FLEET}sops:\n  mac: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]\n  version: 3.13.1\n");
    let mut window = Window::open(&format!("#- fleet.yaml\n{text}"));
    type_first_line(&mut window, "extra: 1");
    window.press(Modifiers::COMMAND, Key::S);
    window.click("Cancel");
    window.send(Action::Quit);
    window.click("Save and go on");
    assert!(window.shows("Save over what SOPS encrypted?") && window.read("fleet.yaml") == text);
    window.click("Save anyway");
    assert!(window.read("fleet.yaml").starts_with("extra: 1") && window.app().may_close);
}
