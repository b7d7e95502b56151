//! Charts in the window, as far as they need no helm.

use egui::{Key, Modifiers};

use crate::deploy::{TargetId, TargetKey};
use crate::host::Consent;
use crate::source::{FileId, Span};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::harness::Window;
use crate::ui::scope::Scope;

const CHART: &str = "#- web/Chart.yaml\n{name: web}\n#- web/templates/a.yaml\n# {{ .Values.replicas }}\n\
                     #- web/values.yaml\nreplicas: 1\nimage:\n  # -- When to pull\n  pullPolicy: Always\n";
const QUESTION: &str = "May your installed helm";

#[test]
fn the_question_about_helm_is_asked_once() {
    let mut window = Window::open(CHART);
    assert!(window.shows(QUESTION));
    window.click("Don't allow");
    let window = window.restart();
    assert!(!window.shows(QUESTION) && !window.session().settings.allow_exec);
    assert_eq!(window.session().consent, Some(Consent::Refused));
}

#[test]
fn a_chart_outside_the_scope_raises_no_question() {
    let app = "#- app/kustomization.yaml\nresources: [a.yaml]\n#- app/a.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: a}}";
    let mut window = Window::open(&format!("{CHART}{app}"));
    assert!(window.shows(QUESTION));
    let key = TargetKey { environment: None, id: TargetId("app".into()) };
    window.send(Command::SetScope(Scope::Target(key)));
    assert!(!window.shows(QUESTION));
}

#[test]
fn programs_stay_allowed_in_their_workspace_alone() {
    let mut window = Window::open("#- a/pod.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: a}}");
    window.send(Action::AllowPrograms);
    let window = window.restart();
    assert!(window.session().settings.allow_exec);
    let inner = window.path("a");
    assert!(!window.restart_on(vec![inner]).session().settings.allow_exec);
}

#[test]
fn a_helm_releases_values_are_completed_from_its_chart_while_the_text_is_broken() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n  \
                   chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}\n  \
                   values:\n    image:\n      tag: a\n      ";
    let mut window = Window::open(&format!("{CHART}#- release.yaml\n{release}"));
    window.send(Command::GoTo(Span::start_of(FileId::of(&window.path("release.yaml")))));
    window.send(Action::FocusEditor);
    window.press(Modifiers::COMMAND, Key::End);
    window.type_text("p");
    window.type_text("u");
    window.press(Modifiers::CTRL, Key::Space);
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.source(), format!("{release}pullPolicy: "));
}

#[test]
fn an_image_in_values_is_in_the_tree_and_leads_to_its_file() {
    let values = "db:\n  image: {repository: hub.test/db, tag: v1}\n";
    let pod = "#- app/a.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: a}}";
    let mut window = Window::open(&format!("#- web/Chart.yaml\n{{name: web}}\n#- web/values.yaml\n{values}{pod}"));
    window.click("By image");
    window.click("HelmValues web :v1");
    assert_eq!(window.source().trim_end(), values.trim_end());
}
