//! The tab in the whole window. Only tests whose every image is on a server of their own check registries.

use egui_kittest::kittest::Queryable;

use crate::analysis::pull::fixture::pod;
use crate::host::stub::{DIGEST, Say, Stub, image, reply};
use crate::ui::harness::Window;

fn pull_tab(images: &[&str]) -> Window {
    let mut window = Window::open(&format!("#- pod.yaml\n{}", pod("", images)));
    window.click("Pull tab");
    window
}

#[test]
fn each_failure_of_the_demo_is_explained_within_two_clicks() {
    let mut window = Window::demo();
    window.click("Pull tab");
    for (row, cause) in [
        ("fails example.com/games/referee", "should become"),
        ("fails example.net/Chat/archive", "must be lowercase"),
        ("fails example.net/chat/server", "has the type Opaque"),
    ] {
        window.wait_until(|window| window.shows(row));
        window.click(row);
        assert!(window.shows(cause), "{row}");
    }
}

#[test]
fn only_a_click_goes_online_and_a_served_image_can_be_pinned() {
    let registry = Stub::start(|_| image());
    let mut window = pull_tab(&[&format!("{}/cart:1", registry.address)]);
    assert_eq!(registry.asked().len(), 0);
    window.click("Check registries");
    window.wait_until(|window| window.shows("1 pullable"));
    window.click("Pin to this digest");
    window.wait_until(|window| window.shows(&format!("cart:1@{DIGEST}")));
}

#[test]
fn a_suggested_tag_is_one_click_and_the_fix_links_to_the_overlay() {
    let registry = Stub::start(|asked| match asked.line.contains("tags/list") {
        true => reply(200, &[], r#"{"tags": ["1.4.1"]}"#),
        false => reply(404, &[], ""),
    });
    let cart = format!("{}/cart", registry.address);
    let overlay = format!("resources: [pod.yaml]\nimages: [{{name: '{cart}', newTag: 1.4.2}}]\n");
    let mut window = Window::open(&format!("#- kustomization.yaml\n{overlay}#- pod.yaml\n{}", pod("", &[&cart])));
    window.click("Pull tab");
    window.click("Check registries");
    window.wait_until(|window| window.shows("Use 1.4.1"));
    let links = window.harness.query_all_by_label_contains("kustomization.yaml:2").count();
    assert_eq!(links, 2, "one link in the fix, and one in the steps");
    window.wait_until(|window| window.shows("does not pull"));
    window.click("Use 1.4.1");
    window.wait_until(|window| window.shows(&format!("{cart}:1.4.1")) && !window.shows("does not pull"));
    window.click("Apply to files");
    window.click("Write 1 file");
    assert_eq!(window.read("kustomization.yaml"), overlay.replace("1.4.2", "1.4.1"));
}

#[test]
fn a_check_that_hangs_can_be_cancelled() {
    let registry = Stub::start(|_| Say::Nothing);
    let mut window = pull_tab(&[&format!("{}/cart:1", registry.address)]);
    window.click("Check registries");
    assert!(window.shows("0 of 1"));
    window.click("Cancel");
    assert!(window.shows("Check registries") && window.shows("has not been asked"));
}

#[test]
fn a_pasted_event_selects_its_image() {
    let mut window = pull_tab(&["a:", "cart:1"]);
    window.click("Paste an event");
    window.type_text("Failed to pull image \"cart:1\": manifest unknown");
    window.wait_until(|window| window.shows("has no such tag or digest") && window.shows("What did the cluster say?"));
}

#[test]
fn a_cause_is_told_once_and_its_fix_is_a_button() {
    let mut window = Window::demo();
    window.click("Pull tab");
    window.wait_until(|window| window.shows("fails example.com/games/referee"));
    window.click("fails example.com/games/referee");
    assert!(window.shows("See the cause above") && !window.shows("kubeloupe export"));
    window.click("Preview the fix");
    window.click("Write 2 files");
    window.wait_until(|window| window.shows("unverified example.com/games/referee:1.0.0"));
}
