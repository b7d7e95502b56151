//! The editor driven as a user drives it.

mod room;

use std::ops::Range;

use egui::{Event, ImeEvent, Key, Modifiers, OutputCommand, PointerButton, Pos2, Role, Ui};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::geometry::Grid;
use super::*;
use crate::source::Severity;
use crate::ui::theme::{self, Icon};

const POD: &str = "kind: Pod\nspec:\n  containers:\n    - image: nginx\n      name: web\n";
const SECRET: &str = "apiVersion: v1\nkind: Secret\nstringData:\n  password: hunter2\n";

struct Bench {
    editor: Editor,
    aids: EditorHelp,
    grids: Vec<Grid>,
    edits: usize,
    asked: Option<Action>,
    copied: String,
}

#[derive(Default)]
struct EditorHelp {
    link_was_clicked: bool,
}

impl Host for EditorHelp {
    fn prepare_tip(&mut self, place: Place, text: &str) -> Option<Range<usize>> {
        text.find("kind").map(|start| start..start + 4).filter(|word| word.contains(&place.offset))
    }

    fn show_tip(&mut self, ui: &mut Ui) {
        self.link_was_clicked |= ui.link("More about kinds").clicked();
    }

    fn menu_items(&self, place: Place) -> Vec<(String, Action)> {
        vec![(format!("Rename at {}", place.offset), Action::Rename)]
    }

    fn suggest(&mut self, offset: usize, text: &str) -> Option<Suggestions> {
        let start = text[..offset].rfind([' ', '\n']).map_or(0, |space| space + 1);
        let labels = ["Always", "Allow"].into_iter().filter(|label| label.starts_with(&text[start..offset]));
        let item = |label: &str| Suggestion {
            icon: Icon::Type,
            label: label.into(),
            insert: label.into(),
            detail: String::new(),
            description: None,
        };
        Some(Suggestions { range: start..offset, items: labels.map(item).collect() })
    }
}

struct User(Harness<'static, Bench>);

impl User {
    fn opens(text: &str) -> Self {
        let mut editor = Editor::new(Buffer::new(text.into()), Language::Yaml);
        editor.focus();
        let bench = Bench {
            editor,
            aids: EditorHelp::default(),
            grids: Vec::new(),
            edits: 0,
            asked: None,
            copied: String::new(),
        };
        let show = |ui: &mut Ui, bench: &mut Bench| {
            let area = ui.available_rect_before_wrap();
            let events = bench.editor.show(ui, &mut bench.aids);
            let area = area.with_min_y(area.top() + bench.editor.bar_height);
            bench.grids = bench.editor.grids(ui, bench.editor.areas(ui, area));
            bench.edits += usize::from(events.edited);
            bench.asked = events.asked.or(bench.asked);
            if let Some(OutputCommand::CopyText(text)) = ui.output(|output| output.commands.last().cloned()) {
                bench.copied = text;
            }
        };
        let builder = Harness::builder().with_context_setup(theme::install).allow_missing_glyphs();
        let mut user = Self(builder.with_step_dt(0.02).with_max_steps(50).build_ui_state(show, bench));
        user.0.run();
        user
    }

    fn editor(&mut self) -> &mut Editor {
        &mut self.0.state_mut().editor
    }

    fn gets_preview(&mut self, text: String) {
        let editor = self.editor();
        editor.set_preview(editor.buffer().text().into(), editor.buffer().revision(), Preview::new(text));
    }

    fn sends(&mut self, event: Event) {
        self.0.event(event);
        self.0.run();
    }

    fn types(&mut self, text: &str) {
        text.chars().for_each(|letter| self.sends(Event::Text(letter.into())));
    }

    fn presses(&mut self, modifiers: Modifiers, keys: &[Key]) {
        for &key in keys {
            self.0.key_press_modifiers(modifiers, key);
            self.0.run();
        }
    }

    /// Just inside the first letter of `word`.
    fn position(&self, side: Side, word: &str) -> Pos2 {
        let Bench { editor, grids, .. } = self.0.state();
        let start = editor.buffer_of(side).text().find(word).unwrap();
        grids[side as usize].range_rect(&editor.panes[side], &editor.layout, start..start).center() + egui::Vec2::X
    }

    fn clicks(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.0.hover_at(pos);
        for pressed in [true, false] {
            self.0.event_modifiers(Event::PointerButton { pos, button, pressed, modifiers }, modifiers);
        }
        self.0.step();
    }

    fn rests_on(&mut self, word: &str) {
        self.0.hover_at(self.position(Side::Left, word));
        self.0.run_steps(30);
    }

    fn selected(&self) -> &str {
        let editor = &self.0.state().editor;
        let buffer = editor.buffer_of(editor.active);
        &buffer.text()[buffer.selection().range()]
    }

    fn text(&self) -> String {
        self.0.state().editor.buffer().to_marked()
    }
}

fn mark(range: Range<usize>) -> Mark {
    Mark { range, severity: Severity::Error, message: "No such image".into(), help: None, note: None }
}

#[test]
fn typing_indents_and_undoes() {
    let mut user = User::opens("");
    user.types("spec:");
    user.presses(Modifiers::NONE, &[Key::Enter, Key::Tab]);
    user.types("x");
    assert_eq!((user.text().as_str(), user.0.state().edits), ("spec:\n    x‸", 8));
    user.presses(Modifiers::COMMAND, &[Key::Z, Key::Z, Key::Z]);
    assert_eq!(user.text(), "spec:‸");
}

#[test]
fn tab_leaves_the_editor_only_after_escape() {
    let mut user = User::opens("");
    user.gets_preview("a".into());
    user.presses(Modifiers::NONE, &[Key::Tab, Key::Escape, Key::Tab]);
    assert_eq!(user.text(), "  ‸");
    assert!(user.0.get_by_label("Preview").is_focused());
}

#[test]
fn an_input_method_changes_the_text_only_when_it_commits() {
    let mut user = User::opens("");
    user.sends(Event::Ime(ImeEvent::Preedit { text: "ni".into(), active_range_chars: None }));
    user.presses(Modifiers::NONE, &[Key::Enter]);
    assert_eq!(user.text(), "‸");
    user.sends(Event::Ime(ImeEvent::Commit("你".into())));
    assert_eq!(user.text(), "你‸");
}

#[test]
fn repeated_clicks_select_a_word_and_then_the_line() {
    let mut user = User::opens(POD);
    let position = user.position(Side::Left, "ginx");
    for expected in ["", "nginx", "    - image: nginx\n"] {
        user.clicks(position, PointerButton::Primary, Modifiers::NONE);
        assert_eq!(user.selected(), expected);
    }
}

#[test]
fn the_preview_can_be_selected_and_copied_but_not_edited() {
    let mut user = User::opens(POD);
    user.gets_preview(POD.replace("nginx", "nginx:2"));
    user.0.run();
    let (from, to) = (user.position(Side::Right, "image"), user.position(Side::Right, "\n      name"));
    user.0.hover_at(from);
    user.0.drag_at(from);
    user.0.hover_at(to);
    user.0.run();
    user.0.drop_at(to);
    user.types("x");
    user.sends(Event::Cut);
    assert_eq!((user.0.state().copied.as_str(), user.0.state().edits), ("image: nginx:2", 0));
}

#[test]
fn find_counts_steps_and_wraps() {
    let mut user = User::opens("a: Web\nb: web\n");
    user.presses(Modifiers::COMMAND, &[Key::F]);
    user.types("web");
    user.0.get_by_label("1 of 2");
    user.presses(Modifiers::NONE, &[Key::Enter]);
    assert_eq!(user.text(), "a: Web\nb: ⌜web‸\n");
    user.presses(Modifiers::NONE, &[Key::Enter, Key::Escape]);
    user.types("x");
    assert_eq!(user.text(), "a: x‸\nb: web\n");
}

#[test]
fn a_secret_is_not_found_copied_cut_or_spoken_until_revealed() {
    let mut user = User::opens(SECRET);
    user.editor().go_to(Side::Left, SECRET.len() - 2..SECRET.len());
    user.sends(Event::Cut);
    assert_eq!((user.0.state().copied.as_str(), user.0.state().edits), ("  password: *******\n", 0));
    assert_eq!(user.0.get_by_label("Source").value().unwrap(), "  password: *******");
    user.presses(Modifiers::COMMAND, &[Key::F]);
    user.types("hunter");
    user.0.get_by_label("No match");
    user.editor().reveal_secrets(true);
    user.0.run();
    user.0.get_by_label("1 found");
}

#[test]
fn a_suggestion_is_chosen_by_key() {
    let mut user = User::opens("");
    user.types("policy: Al");
    user.0.get_by_role_and_label(Role::ListBoxOption, "Always");
    user.presses(Modifiers::NONE, &[Key::ArrowDown, Key::Enter]);
    assert_eq!(user.text(), "policy: Allow‸");
}

#[test]
fn a_finished_word_leaves_enter_alone() {
    let mut user = User::opens("");
    user.types("Always");
    user.presses(Modifiers::NONE, &[Key::Enter]);
    assert_eq!(user.text(), "Always\n‸");
}

#[test]
fn a_mark_follows_edits_and_explains_itself() {
    let mut user = User::opens(POD);
    let start = POD.find("nginx").unwrap();
    user.editor().set_marks(0, vec![mark(start..start + 5)]);
    user.presses(Modifiers::NONE, &[Key::Enter]);
    user.rests_on("nginx");
    user.0.get_by_label("No such image");
    user.rests_on("spec");
    assert!(user.0.query_by_label("No such image").is_none());
}

#[test]
fn a_link_in_a_tip_can_be_clicked() {
    let mut user = User::opens(POD);
    user.rests_on("kind");
    user.0.get_by_label("More about kinds").click();
    user.0.run();
    assert!(user.0.state().aids.link_was_clicked);
}

#[test]
fn the_host_hears_of_ctrl_clicks_and_adds_to_the_menu() {
    let mut user = User::opens(POD);
    user.clicks(user.position(Side::Left, "Pod"), PointerButton::Primary, Modifiers::COMMAND);
    assert_eq!((user.0.state().asked, user.editor().cursor().offset), (Some(Action::Follow), 6));
    user.clicks(user.position(Side::Left, "spec"), PointerButton::Secondary, Modifiers::NONE);
    user.0.run();
    user.0.get_by_label_contains("Rename at 10").click();
    user.0.run();
    assert_eq!(user.0.state().asked, Some(Action::Rename));
}

#[test]
fn the_cursor_stays_put_when_lines_appear_above_it() {
    let text: String = (0..200).map(|line| format!("key{line}: x\n")).collect();
    let mut user = User::opens(&text);
    let start = text.find("key150").unwrap();
    user.editor().go_to(Side::Left, start..start);
    user.0.run();
    let before = user.position(Side::Left, "key150");
    assert!(user.0.state().grids[0].rect.contains(before));
    user.editor().replace_all(&format!("# reloaded\n{text}"));
    user.gets_preview(format!("# reloaded\nadded: 1\nadded: 2\n{text}"));
    user.0.run();
    assert_eq!([Side::Left, Side::Right].map(|side| user.position(side, "key150").y), [before.y; 2]);
}

#[test]
fn the_end_of_a_line_of_a_megabyte_comes_into_view() {
    let mut user = User::opens(&format!("data: {}end", "x".repeat(1 << 20)));
    user.presses(Modifiers::NONE, &[Key::End]);
    assert!(user.0.state().grids[0].text.contains(user.position(Side::Left, "end")));
}

#[test]
fn a_comparison_opens_at_its_first_change_and_steps_on() {
    let texts = ["a: 1\nb: 1\nc: 1\nd: 1\n", "a: 1\nb: 2\nc: 1\nd: 2\n"].map(String::from);
    let comparison = Comparison::new(["Before", "After"].map(String::from), texts, Language::Yaml);
    let builder = Harness::builder().with_context_setup(theme::install).with_max_steps(50);
    let mut harness = builder.build_ui_state(|ui, comparison: &mut Comparison| comparison.show(ui), comparison);
    let line =
        |harness: &Harness<Comparison>| harness.get_by_role_and_label(Role::MultilineTextInput, "Before").value();
    harness.get_by_label("2 changes");
    assert_eq!(line(&harness).unwrap(), "b: 1");
    harness.get_by_label("Next change").click();
    harness.run();
    assert_eq!(line(&harness).unwrap(), "d: 1");
}

#[test]
fn a_comparison_of_a_secret_s_env_file_masks_both_sides() {
    let texts = ["A=one\n", "A=other\n"].map(String::from);
    let comparison = Comparison::new(["Before", "After"].map(String::from), texts, Language::Yaml);
    let builder = Harness::builder().with_context_setup(theme::install).with_max_steps(50);
    let comparison = comparison.concealed(crate::manifest::Secrecy::Input);
    let harness = builder.build_ui_state(|ui, comparison: &mut Comparison| comparison.show(ui), comparison);
    let line = |side| harness.get_by_role_and_label(Role::MultilineTextInput, side).value().unwrap();
    assert_eq!([line("Before"), line("After")], ["*****", "*******"]);
}
