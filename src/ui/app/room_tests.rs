//! The class layout, and how panels share the window.

use egui::{Key, Modifiers, vec2};

use crate::ui::action::Action;
use crate::ui::command::{Command, Export};
use crate::ui::editor::Editor;
use crate::ui::harness::Window;
use crate::ui::tabs::Tab;

const POD: &str = "\
#- pod.yaml
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: first
      image: nginx:1
    - name: second
      image: redis:7
";

fn editor(window: &Window) -> &Editor {
    &window.session().documents.current().unwrap().view.editor
}

fn after_cursor(window: &Window) -> &str {
    window.source()[editor(window).cursor().offset..].lines().next().unwrap()
}

fn with_schema(mut window: Window, command: impl Into<Command>) -> Window {
    window.send(command);
    window.wait_until(|window| window.shows("Fields of the kind"));
    window.settle();
    window
}

#[test]
fn in_the_class_layout_the_editor_and_the_schema_follow_each_other() {
    let mut window = Window::open(POD);
    window.harness.set_size(vec2(960.0, 540.0));
    let mut window = with_schema(window, Action::ToggleClass);
    let [source, fields] = ["Source", "Fields of the kind"].map(|name| window.find(name).rect());
    assert!(source.right() <= fields.left() && source.height() > 400.0 && fields.height() > 250.0);

    window.press(Modifiers::CTRL, Key::G);
    window.type_text("9:14");
    window.press(Modifiers::NONE, Key::Enter);
    window.find("spec.containers[*].name");
    window.click("image string");
    assert_eq!(after_cursor(&window), "redis:7");
    window.press(Modifiers::NONE, Key::ArrowDown);
    window.find("spec.containers[*].imagePullPolicy");

    window.press(Modifiers::NONE, Key::F9);
    assert!(window.shows("Problems tab") && window.app().preferences.editor.is_default());
}

#[test]
fn a_file_started_from_a_schema_is_checked_as_it_is_typed() {
    let mut window = Window::demo();
    window.search("tournament winter-cup");
    let mut window = with_schema(window, Command::ShowTab(Tab::Schema));
    window.wait_until(|window| window.shows("games.example.com/v1"));
    window.click("New example");
    window.click("Start a file…");
    window.click("Create");
    window.wait_until(|window| window.shows("Created example-tournament.yaml"));
    window.settle();
    assert_eq!(window.source(), window.read("example-tournament.yaml"));
    window.press(Modifiers::COMMAND, Key::End);
    window.type_text("  colour: red");
    let findings = &window.session().model.as_ref().unwrap().findings;
    assert!(findings.iter().any(|finding| finding.message.contains("colour")), "{findings:?}");
    assert!(window.shows("Fields of the kind"));
}

#[test]
fn in_the_class_layout_a_mistake_is_spelt_out_and_the_schema_follows_the_typing() {
    let mut window = with_schema(Window::open(POD), Action::ToggleClass);
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::COMMAND, Key::End);
    window.type_text("  restartPolicy: Sometimes");
    window.wait_until(|window| window.shows("spec.restartPolicy"));
    window.find("line 11");
}

#[test]
fn in_the_class_layout_the_keys_alone_reach_the_schema_and_start_an_example() {
    let mut window = with_schema(Window::open(POD), Action::ToggleClass);
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::COMMAND, Key::Num4);
    window.press(Modifiers::NONE, Key::ArrowDown);
    window.find("spec.containers[*].imagePullPolicy");
    window.search("new example of this kind");
    window.wait_until(|window| window.shows("Start a new file"));
    window.settle();
    window.type_text("lesson");
    window.press(Modifiers::NONE, Key::Enter);
    window.wait_until(|window| window.shows("Created lesson.yaml"));
    assert!(window.read("lesson.yaml").contains("kind: Pod"));
}

#[test]
fn a_typed_export_path_starts_at_the_workspace_and_enter_on_cancel_writes_nothing() {
    let mut window = Window::open(POD);
    let ask = |window: &mut Window, name: &str| {
        window.send(Command::AskWhereToExport(Export::Bytes { file_name: "a.txt".into(), bytes: b"new".into() }));
        window.press(Modifiers::COMMAND, Key::A);
        window.type_text(name);
    };
    ask(&mut window, "pod.yaml");
    window.find("Replace");
    window.press(Modifiers::NONE, Key::Enter);
    window.find("Cancel").focus();
    window.settle();
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.read("pod.yaml").contains("kind: Pod") && !window.shows("The file to write"));
    ask(&mut window, "b.txt");
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.read("b.txt"), "new");
}

#[test]
fn ctrl_shift_k_deletes_a_line_though_its_keys_are_up_again_within_the_frame() {
    let mut window = Window::open(POD);
    window.press(Modifiers::NONE, Key::F6);
    let modifiers = Modifiers::COMMAND | Modifiers::SHIFT;
    window.harness.event(egui::Event::Key { key: Key::K, physical_key: None, pressed: true, repeat: false, modifiers });
    window.settle();
    assert!(!window.source().contains("nginx"));
}

#[test]
fn an_example_outside_the_workspace_joins_it() {
    let (mut window, elsewhere) = (Window::open(POD), tempfile::tempdir().unwrap());
    let text = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n";
    let content = Export::Example { file_name: String::new(), text: text.into(), crd: None };
    window.send(Command::WriteExport { path: elsewhere.path().join("a.yaml"), content });
    window.wait_until(|window| window.source() == text);
    assert_eq!(window.session().model.as_ref().unwrap().inventory().objects().len(), 2);
}

#[test]
fn a_link_in_a_maximised_tab_brings_the_editor_back() {
    let mut window = with_schema(Window::demo(), Command::ShowTab(Tab::Schema));
    window.send(Action::MaximizeTabs);
    assert!(!window.shows("Wrap long lines"));
    window.click("crds/fleet.yaml");
    assert!(window.shows("Wrap long lines") && window.source().contains("CustomResourceDefinition"));
}

#[test]
fn so_does_a_use_of_an_image_in_the_pull_tab() {
    let mut window = Window::open(POD);
    window.send(Command::ShowTab(Tab::Pull));
    window.send(Action::MaximizeTabs);
    window.wait_until(|window| window.shows("pod.yaml:"));
    window.click("pod.yaml:");
    assert!(window.shows("Wrap long lines"));
}

#[test]
fn the_schema_s_details_grow_back_with_the_window() {
    let mut window = with_schema(Window::open(POD), Command::ShowTab(Tab::Schema));
    let widths = [1600.0, 900.0, 1600.0].map(|width| {
        window.harness.set_size(vec2(width, 940.0));
        window.settle();
        window.find("Fields of the kind").rect().width()
    });
    assert!(widths[0] > widths[1] && widths[0] == widths[2], "{widths:?}");
}

#[test]
fn the_border_of_the_tabs_can_be_dragged_from_just_above_it() {
    let mut window = Window::open(POD);
    let before = window.app().preferences.tabs.size;
    let border = egui::pos2(800.0, 940.0 - 8.0 - 25.0 - before - 2.0);
    window.harness.hover_at(border);
    window.settle();
    window.harness.drag_at(border);
    for step in [20.0, 100.0] {
        window.harness.hover_at(border - vec2(0.0, step));
        window.settle();
    }
    assert!(window.app().preferences.tabs.size > before + 90.0 && editor(&window).buffer().selection().is_empty());
}

#[test]
fn a_long_image_shows_whole_in_its_rule() {
    let mut window = Window::open(POD);
    window.send(Command::RewriteImage("nginx".into()));
    window.type_text("europe-west1-docker.pkg.dev/a-project/a-repository/nginx:1.27");
    let field = egui_kittest::kittest::Queryable::get_by(&window.harness, |node| node.is_focused());
    assert!(field.rect().height() > 35.0, "{}", field.rect());
}

#[test]
fn ctrl_shift_k_reaches_the_editor_and_wrapping_is_remembered() {
    let mut window = Window::open(POD);
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::K);
    assert!(!window.source().contains("nginx"));
    window.press(Modifiers::ALT, Key::Z);
    assert!(window.restart().app().preferences.editor.wraps);
}

#[test]
fn the_keys_alone_rewrite_an_object_s_image_and_step_through_the_pulls() {
    let mut window = Window::open(POD);
    window.search("pod web");
    window.press(Modifiers::COMMAND, Key::R);
    window.type_text(":2");
    assert_eq!(after_cursor(&window), "nginx:1");
    window.press(Modifiers::COMMAND, Key::Num3);
    window.wait_until(|window| window.shows("Images to pull"));
    window.press(Modifiers::NONE, Key::ArrowDown);
    assert_eq!(after_cursor(&window), "redis:7");
}

#[test]
fn the_keyboard_and_the_selection_follow_a_jump_to_another_file() {
    let mut window = Window::open(&format!(
        "{POD}#- kustomization.yaml\nresources: [pod.yaml, map.yaml]\n#- map.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}}}\n"
    ));
    let kustomization = crate::source::FileId::of(&window.path("kustomization.yaml"));
    window.send(Command::GoTo(crate::source::Span::new(kustomization, 24..24)));
    window.press(Modifiers::NONE, Key::F6);
    window.press(Modifiers::NONE, Key::F12);
    let (session, model) = (window.session(), window.session().model.clone().unwrap());
    assert_eq!(model.inventory().object(session.selection.as_ref().unwrap().object).kind(), "ConfigMap");
    window.type_text(" ");
    assert!(window.source().starts_with(" {apiVersion"), "{}", window.source());
}
