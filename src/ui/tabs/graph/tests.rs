use egui::{Event, vec2};

use crate::ui::command::Command;
use crate::ui::harness::Window;
use crate::ui::tabs::Tab;

const SHOP: &str = "\
#- kustomization.yaml
namePrefix: prod-
resources: [widget.yaml, settings.yaml]
#- widget.yaml
apiVersion: example.com/v1
kind: Widget
metadata: {name: cart}
spec: {image: shop/cart, configMapRef: {name: settings}}
#- settings.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
";

fn graph() -> Window {
    let mut window = Window::open(SHOP);
    window.send(Command::ShowTab(Tab::Graph));
    window
}

#[test]
fn a_missed_link_is_whole_before_the_rewrite() {
    let mut window = graph();
    window.find("ConfigMap prod-settings");
    let counts_a_miss = |window: &Window| window.shows("1 missed link");
    assert!(counts_a_miss(&window));
    window.click("Before rewrite");
    assert!(window.shows("ConfigMap settings") && !counts_a_miss(&window));
}

#[test]
fn a_click_selects_the_object() {
    let mut window = graph();
    window.click("ConfigMap prod-settings");
    assert!(window.source().contains("kind: ConfigMap"), "{}", window.source());
}

#[test]
fn hovering_an_arrow_shows_its_path() {
    let mut window = graph();
    let on_the_arrow = window.find("ConfigMap prod-settings").rect().left_center() - vec2(60.0, 0.0);
    window.harness.event(Event::PointerMoved(on_the_arrow));
    window.wait_until(|window| window.shows("changed one end of this link"));
    window.find("spec.configMapRef.name");
}

#[test]
fn zooming_grows_the_boxes_and_fitting_undoes_it() {
    let mut window = graph();
    let widths = ["Fit the graph", "Zoom in", "Fit the graph"].map(|button| {
        window.click(button);
        window.find("ConfigMap prod-settings").rect().width()
    });
    assert!(widths[0] < widths[1] && widths[0] == widths[2], "{widths:?}");
}

#[test]
fn a_pod_with_ten_config_maps_and_a_dozen_policies_opens_whole() {
    let sources: Vec<_> = (0..10).map(|n| format!("{{configMapRef: {{name: settings-{n}}}}}")).collect();
    let mut text = format!(
        "#- a.yaml\n{{apiVersion: v1, kind: Pod, metadata: {{name: web, labels: {{app: web}}}},
          spec: {{containers: [{{name: a, image: 'nginx:1', envFrom: [{}]}}]}}}}\n",
        sources.join(", ")
    );
    for n in 0..10 {
        text += &format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings-{n}}}}}\n");
    }
    for n in 0..12 {
        text += &format!(
            "---\n{{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {{name: allow-{n}}},
              spec: {{podSelector: {{matchLabels: {{app: web}}}}}}}}\n"
        );
    }
    let mut window = Window::open(&text);
    window.send(Command::ShowTab(Tab::Graph));
    let canvas = window.find("Graph of references").rect().shrink(1.0);
    for name in ["ConfigMap settings-0", "ConfigMap settings-9", "NetworkPolicy allow-0", "NetworkPolicy allow-11"] {
        let rect = window.find(name).rect();
        assert!(canvas.contains_rect(rect) && rect.height() > 30.0, "{name} is at {rect} in {canvas}");
    }
}

#[test]
fn a_link_into_another_target_of_the_environment_is_drawn_and_followed() {
    let mut window = Window::open(
        "#- .kubeloupe.yaml\nversion: 1\nenvironments: {prod: {paths: [app, shared]}}\n\
         #- app/kustomization.yaml\nresources: [a.yaml]\n#- shared/kustomization.yaml\nresources: [a.yaml]\n\
         #- app/a.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: web}, \
           spec: {containers: [{name: a, image: 'a:1', envFrom: [{configMapRef: {name: settings}}]}]}}\n\
         #- shared/a.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n",
    );
    window.send(Command::ShowTab(Tab::Graph));
    assert!(window.shows("Whole environment") && window.shows("1 link in all"));
    window.click("ConfigMap settings");
    assert!(window.source().contains("kind: ConfigMap"));
}
