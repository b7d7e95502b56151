use std::process::Command;

use egui::{Key, Modifiers};

use super::copy_images;
use crate::ui::action::Action;
use crate::ui::app::scope_tests::{SHOP, previewed};
use crate::ui::harness::Window;

fn cursor_line(window: &Window) -> &str {
    let cursor = window.session().documents.current().unwrap().view.editor.buffer().cursor();
    window.source().lines().nth(window.source()[..cursor].matches('\n').count()).unwrap()
}

#[test]
fn a_cell_leads_to_the_line_that_sets_it_and_back_returns() {
    let mut window = Window::open(SHOP);
    assert!(window.shows("Images: 2 images. 1 missed, 1 differing"));
    assert!(window.shows("shop.test/mail in prod: 3.1 missed") && !window.shows("in staging: 3.1 missed"));
    window.click("shop.test/web in prod: 1.8.2");
    assert!(cursor_line(&window).contains("newTag: 1.8.2") && !window.shows("Images: 2 images"));
    window.send(Action::Back);
    window.click("shop.test/mail in staging: 3.1");
    assert_eq!(
        (cursor_line(&window), previewed(&window).as_str()),
        ("  image: shop.test/mail:3.1", "staging (staging)")
    );
}

#[test]
fn the_demo_has_a_flux_and_an_argo_cd_environment() {
    let mut window = Window::demo();
    window.search("everything scope");
    window.send(Action::ShowOverview);
    assert!(window.shows("2 environments") && window.shows("games/arena in staging: 1.6.0-rc.1"));
    assert!(window.shows("games/referee in prod: 0.9.0 missed") && window.shows("chat/server in prod: 5.2.1 fails"));
    window.click("games/arena in prod");
    assert_eq!((cursor_line(&window).trim(), previewed(&window).as_str()), ("newTag: 1.5.0", "argocd:games (prod)"));
}

#[test]
fn the_keyboard_reaches_each_origin() {
    let mut window = Window::open(SHOP);
    window.press(Modifiers::ALT, Key::O);
    for key in [Key::End, Key::ArrowRight, Key::ArrowDown, Key::Enter] {
        window.press(Modifiers::NONE, key);
    }
    assert!(cursor_line(&window).contains("name: shop.test/web, newTag"));
}

#[test]
fn the_copy_has_each_image_once_in_full() {
    let window = Window::open(SHOP);
    let crate::ui::command::Command::Copy { text, .. } = copy_images(window.session().model.as_ref().unwrap()) else {
        panic!("nothing is copied");
    };
    assert_eq!(text, "shop.test/mail:3.1\nshop.test/web:1.8.2\nshop.test/web:1.9.0\n");
}

#[test]
fn many_targets_give_a_list_of_versions_instead_of_columns() {
    let base = "#- base/kustomization.yaml\nresources: [a.yaml]\n#- base/a.yaml\n\
                {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: 'a.test/a:1'}]}}\n";
    let overlay = |number: usize| {
        let images = if number == 7 { "images: [{name: a.test/a, newTag: '2'}]\n" } else { "" };
        format!("#- o{number}/kustomization.yaml\nresources: [../base]\n{images}")
    };
    let mut window = Window::open(&(0..40).map(overlay).fold(base.to_owned(), |all, overlay| all + &overlay));
    assert!(window.shows("a.test/a: 1 ×39"));
    window.press(Modifiers::ALT, Key::O);
    for key in [Key::Home, Key::Enter] {
        window.press(Modifiers::NONE, key);
    }
    assert!(window.shows("Pod a 39 targets 1 base/a.yaml:1"));
    window.click("a.test/a: 2");
    assert_eq!(previewed(&window), "o7");
}

#[test]
fn a_gap_is_named_beside_the_images_and_leads_to_its_line() {
    let remote = "#- extra/kustomization.yaml\nresources:\n  - https://git.test/org/repo//base?ref=v1\n";
    let mut window = Window::open(&format!("{SHOP}{remote}"));
    assert!(window.shows("Not seen: 1 remote base not fetched"));
    window.click("Not seen: 1 gap");
    window.press(Modifiers::ALT, Key::O);
    window.press(Modifiers::NONE, Key::End);
    window.press(Modifiers::NONE, Key::Enter);
    assert!(cursor_line(&window).contains("git.test"));
}

#[test]
fn an_edit_since_the_last_commit_is_listed_with_its_environment() {
    let mut window = Window::open(SHOP);
    window.wait_until(|window| window.shows("not in git"));
    for arguments in ["init -q", "add .", "-c user.name=a -c user.email=a@a.test -c commit.gpgsign=false commit -qm a"]
    {
        assert!(
            Command::new("git").args(arguments.split(' ')).current_dir(window.path("")).status().unwrap().success()
        );
    }
    let edited = window.read("staging/kustomization.yaml").replace("1.9.0", "2.0.0");
    std::fs::write(window.path("staging/kustomization.yaml"), edited).unwrap();
    window.wait_until(|window| window.shows("Since the last commit: 1 object"));
    window.click("Since the last commit");
    window.click("shop.test/web:2.0.0\" staging");
    assert!(cursor_line(&window).contains("2.0.0"));
}
