//! The scope and the previewed target, in a repository of two environments.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use crate::ui::action::Action;
use crate::ui::harness::Window;

/// Two overlays of one base, of which production's `images` entry misses the custom kind.
pub const SHOP: &str = "\
#- .kubeloupe.yaml
version: 1
environments:
  staging: {paths: [staging]}
  prod: {paths: [prod]}
#- base/kustomization.yaml
resources: [web.yaml, mail.yaml]
#- base/web.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: web, image: 'shop.test/web:1.0'}
#- base/mail.yaml
apiVersion: shop.test/v1
kind: Mailer
metadata: {name: mail}
spec:
  image: shop.test/mail:3.1
#- staging/kustomization.yaml
resources: [../base, debug.yaml]
images:
  - {name: shop.test/web, newTag: 1.9.0}
#- staging/debug.yaml
{apiVersion: v1, kind: ConfigMap, metadata: {name: debug}}
#- prod/kustomization.yaml
resources: [../base]
images:
  - {name: shop.test/web, newTag: 1.8.2}
  - {name: shop.test/mail, newTag: '3.2'}
";

pub fn previewed(window: &Window) -> String {
    window.session().model.as_ref().unwrap().built.target.key().to_string()
}

#[test]
fn the_picker_narrows_the_scope_and_the_next_start_keeps_it() {
    let mut window = Window::open(SHOP);
    assert!(window.shows("2 environments · 2 targets · 5 objects") && window.shows("1 error"));
    window.click("Scope: everything");
    window.type_text("stag");
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.shows("Scope: staging") && window.shows("3 objects") && !window.shows("1 error"));
    let mut window = window.restart();
    assert!(window.shows("Scope: staging"));
    window.search("everything scope");
    assert!(window.shows("2 environments"));
}

#[test]
fn a_line_that_two_targets_deploy_is_one_row() {
    let mut window = Window::open(SHOP);
    assert_eq!(window.harness.query_all_by_label_contains("web 1.").count(), 1);
    assert!(window.shows("web 1.9.0, 1.8.2 2 targets"));
    window.click("mail shop.test/mail:3.1 2 targets missed");
    assert_eq!(previewed(&window), "prod (prod)");
}

#[test]
fn one_click_changes_whose_preview_a_shared_file_has() {
    let mut window = Window::open(SHOP);
    window.search("pod web");
    assert!(window.shows("Used by 2 targets"));
    for (button, tag) in [("Preview for prod", "web:1.8.2"), ("Preview for staging", "web:1.9.0")] {
        window.click(button);
        window.wait_until(|window| window.preview().contains(tag));
    }
    assert!(window.shows("Scope: everything") && window.session().selection.is_some());
}

#[test]
fn a_user_outside_the_scope_takes_the_scope_along() {
    let mut window = Window::open(SHOP);
    window.search("staging environment");
    window.search("pod web");
    window.click("Preview for prod");
    window.wait_until(|window| window.preview().contains("web:1.8.2"));
    assert!(window.shows("Scope: prod"));
}

#[test]
fn a_problem_and_a_file_bring_the_preview_of_their_target() {
    let mut window = Window::open(SHOP);
    window.search("staging/debug.yaml");
    assert_eq!(previewed(&window), "staging (staging)");
    window.send(Action::NextProblem);
    assert_eq!(previewed(&window), "prod (prod)");
    assert!(window.source().contains("kind: Mailer"));
}

#[test]
fn the_tree_by_target_lists_each_target_s_objects() {
    let mut window = Window::open(SHOP);
    window.click("By target");
    assert!(!window.shows("ConfigMap debug"));
    window.click("staging kustomize");
    assert!(window.shows("ConfigMap debug") && window.source().contains("debug.yaml"));
}

#[test]
fn the_pull_tab_covers_the_scope() {
    let mut window = Window::open(SHOP);
    window.click("Pull tab");
    window.wait_until(|window| window.shows("unverified shop.test/web:1.9.0"));
    window.click("unverified shop.test/web:1.8.2");
    assert_eq!(previewed(&window), "prod (prod)");
}

#[test]
fn a_workspace_of_one_target_has_no_overview_button_and_opens_on_a_file() {
    let window = super::tests::fleet();
    assert!(!window.shows("Overview") && !window.shows("By target") && window.source().contains("kind: Fleet"));
}

#[test]
fn many_targets_are_nested_in_their_folders() {
    let target = |number: usize| {
        let folder = format!("apps/{}/overlays/o{number}", if number < 7 { "shop" } else { "mail" });
        format!("#- {folder}/kustomization.yaml\nconfigMapGenerator: [{{name: c{number}}}]\n")
    };
    let mut window = Window::open(&(0..13).map(target).collect::<String>());
    window.click("By target");
    assert!(window.shows("apps 13 targets") && !window.shows("o7 kustomize"));
    window.click("mail/overlays 6 targets");
    assert!(window.shows("o7 kustomize") && !window.shows("o6 kustomize"));
}

#[test]
fn a_secret_s_value_that_flux_puts_into_an_image_stays_masked() {
    let mut window = Window::open(
        "#- clusters/a/apps.yaml\n\
         {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps, namespace: flux-system}, \
          spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}, \
                 postBuild: {substituteFrom: [{kind: Secret, name: settings}]}}}\n---\n\
         {apiVersion: v1, kind: Secret, metadata: {name: settings, namespace: flux-system}, stringData: {HOST: hidden.test}}\n\
         #- apps/web.yaml\napiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: a}\n\
         spec:\n  containers:\n    - name: a\n      image: ${HOST}/web:1\n",
    );
    for grouping in ["By kind", "By image"] {
        window.click(grouping);
        assert!(window.shows("/web") && !window.shows("hidden.test"), "{grouping}");
    }
}

#[test]
fn users_in_one_environment_are_named_by_what_differs() {
    let flux = |name| {
        format!(
            "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
             metadata: {{name: {name}, namespace: flux-system}}\n\
             spec: {{path: ./app, targetNamespace: {name}, sourceRef: {{kind: GitRepository, name: flux-system}}}}\n"
        )
    };
    let app = "#- app/map.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}\n";
    let mut window = Window::open(&format!("#- clusters/prod/apps.yaml\n{}{}{app}", flux("east"), flux("west")));
    window.search("configmap shared");
    assert!(window.shows("Preview for flux:east") && window.shows("Preview for flux:west"));
}
