//! The tour, walked in the real window.

use crate::ui::harness::Window;

#[test]
fn each_step_does_what_it_says() {
    let mut window = Window::demo();
    assert!(window.shows("Find the image") && window.source().contains("kind: Fleet"));

    window.click("Next");
    window.wait_until(|window| window.preview().contains("games/arena:2.0.0"));

    window.click("Next");
    assert!(window.source().contains("kind: Tournament") && window.shows("missed-image Tournament"));

    window.click("Next");
    window.wait_until(|window| window.shows("Job migrate replace"));
    assert!(window.shows("Fleet arena update"));

    window.click("Next");
    window.wait_until(|window| window.shows("fails example.net/chat/server") && window.shows("has the type Opaque"));

    window.click("Next");
    window.wait_until(|window| {
        window.shows("image string = example.com/games/arena:2.0.0") && window.shows("kustomize and Skaffold reach it")
    });

    window.click("Finish");
    assert!(!window.shows("Read the CRD") && window.session().settings.recipe.is_empty());
}

#[test]
fn the_first_start_shows_the_overview() {
    let window = Window::first_start();
    assert!(window.shows("See the whole repository") && window.shows("games/arena in prod: 1.5.0"));
}

#[test]
fn going_back_undoes_a_step() {
    let mut window = Window::demo();
    window.click("Next");
    window.click("Previous");
    assert!(window.shows("Find the image") && window.session().settings.recipe.is_empty());
}

#[test]
fn a_skipped_tour_starts_again_from_the_palette() {
    let mut window = Window::demo();
    window.click("Next");
    window.click("Skip the tour");
    assert!(!window.shows("of 7"));
    window.search("take the tour");
    assert!(window.shows("1 of 7") && window.shows("Scope: everything"));
}
