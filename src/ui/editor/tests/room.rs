//! Wrapping, folding, the collapsing preview and the keys for whole lines.

use super::*;

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

fn keys(count: usize) -> String {
    (1..=count).map(|line| format!("key{line}: x\n")).collect()
}

impl User {
    fn previews(&mut self, text: String) {
        self.gets_preview(text);
        self.0.run();
    }

    fn goes_to(&mut self, word: &str) {
        let start = self.editor().buffer().text().find(word).unwrap();
        self.editor().go_to(Side::Left, start..start);
        self.0.run();
    }

    fn chooses(&mut self, name: &str) {
        self.0.get_all_by_label(name).next().unwrap().click();
        self.0.run();
    }

    fn sees(&self, name: &str) -> bool {
        self.0.query_all_by_label(name).next().is_some()
    }

    fn rows(&self) -> usize {
        self.0.state().editor.layout.row_count()
    }

    fn is_level(&self, word: &str) -> bool {
        self.position(Side::Left, word).y == self.position(Side::Right, word).y
    }
}

#[test]
fn the_preview_shows_only_while_it_differs_unless_its_key_says_otherwise() {
    let mut user = User::opens(POD);
    user.previews(POD.into());
    assert!(!user.sees("Preview"));
    user.previews(POD.replace("spec:", "metadata: {}\nspec:"));
    assert!(user.sees("Preview") && user.rows() == 7);
    user.presses(Modifiers::COMMAND, &[Key::Backslash]);
    assert!(!user.sees("Preview") && user.rows() == 6, "the filler goes with the preview");
    user.previews(POD.into());
    user.presses(Modifiers::COMMAND, &[Key::Backslash]);
    assert!(user.sees("Preview"));
}

#[test]
fn wrapped_lines_stay_in_view_and_level_with_their_partners() {
    let text = format!("a: {}end\nb: 1\n", "word ".repeat(20));
    let mut user = User::opens(&text);
    user.previews(text.replace("a: ", &format!("a: {}", "more ".repeat(20))));
    user.0.key_press_modifiers(Modifiers::ALT, Key::Z);
    user.0.run();
    let grids = &user.0.state().grids;
    assert!(Side::BOTH.iter().all(|&side| grids[side as usize].text.contains(user.position(side, "end"))));
    assert!(user.is_level("b: 1") && user.position(Side::Right, "end").y > user.position(Side::Left, "end").y);

    user.presses(Modifiers::NONE, &[Key::ArrowDown]);
    assert!(user.text().contains("word ‸word"), "{}", user.text());
    user.clicks(user.position(Side::Left, "end"), PointerButton::Primary, Modifiers::NONE);
    assert!(user.text().contains("‸end"));
    user.presses(Modifiers::NONE, &[Key::ArrowDown]);
    assert!(user.text().contains("b: 1‸"));
}

#[test]
fn a_line_gains_a_row_when_typing_fills_it() {
    let mut user = User::opens("a: \n");
    user.presses(Modifiers::ALT, &[Key::Z]);
    user.presses(Modifiers::NONE, &[Key::End]);
    user.sends(Event::Text("word ".repeat(25)));
    assert_eq!(user.rows(), 3);
    user.presses(Modifiers::COMMAND, &[Key::Z]);
    assert_eq!(user.rows(), 2);
}

#[test]
fn the_letter_of_an_alt_shortcut_is_not_typed() {
    let mut user = User::opens("");
    let key = Event::Key { key: Key::Z, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::ALT };
    user.0.input_mut().events.extend([key, Event::Text("z".into())]);
    user.0.run();
    assert_eq!((user.text().as_str(), user.editor().options.wraps), ("‸", true));
}

#[test]
fn up_and_down_return_to_their_column() {
    let mut user = User::opens("long line\nx\nlong line");
    user.goes_to("line");
    user.presses(Modifiers::NONE, &[Key::ArrowDown, Key::ArrowDown]);
    assert_eq!(user.text(), "long line\nx\nlong ‸line");
    user.presses(Modifiers::NONE, &[Key::ArrowDown]);
    assert_eq!(user.text(), "long line\nx\nlong line‸");
}

#[test]
fn a_fold_hides_a_block_on_both_sides_and_follows_edits() {
    let text = format!("{POD}status: {{}}\n");
    let mut user = User::opens(&text);
    user.previews(text.replace("web\n", "web\n      tty: true\n"));
    user.goes_to("name");
    user.presses(COMMAND_SHIFT, &[Key::OpenCurlyBracket, Key::OpenCurlyBracket]);
    assert!(user.text().contains("containers:‸") && user.sees("2 lines, changed") && user.sees("3 lines, changed"));
    assert!(user.rows() == 5 && user.is_level("status"));
    user.presses(Modifiers::NONE, &[Key::ArrowDown]);
    assert!(user.text().contains("status: {}‸"));

    user.goes_to("kind");
    user.presses(Modifiers::NONE, &[Key::Enter]);
    user.chooses("Unfold line 4");
    assert!(user.sees("Unfold line 5"), "the inner fold is kept");
    user.goes_to("name");
    assert_eq!(user.rows(), 9);
}

#[test]
fn an_arrow_in_the_gutter_folds_without_moving_the_cursor() {
    let mut user = User::opens(POD);
    user.0.hover_at(user.0.state().grids[0].fold_arrow_rect(1).center());
    user.0.run();
    user.chooses("Fold line 2");
    assert!(user.sees("3 lines") && user.text().starts_with('‸'));
}

#[test]
fn a_fold_leaves_an_unrelated_preview_whole() {
    let mut user = User::opens(POD);
    user.editor().set_preview(POD.into(), 0, Preview { text: keys(5), marks: Vec::new(), fit: Fit::Apart(Vec::new()) });
    user.0.run();
    user.editor().perform(Action::FoldAll);
    user.0.run();
    assert!(user.sees("3 lines") && user.rows() == 6);
}

#[test]
fn unchanged_stretches_fold_and_open_by_click_or_cursor() {
    let mut user = User::opens(&keys(60));
    user.previews(keys(60).replace("key20: x", "key20: y"));
    user.presses(Modifiers::COMMAND, &[Key::U]);
    assert!(user.sees("Show 12 unchanged lines") && user.sees("Show 38 unchanged lines") && user.is_level("key20"));
    user.goes_to("key40");
    assert!(user.sees("Show 13 unchanged lines"));
    user.chooses("Show 12 unchanged lines");
    assert!(!user.sees("Show 12 unchanged lines"));
}

#[test]
fn the_keys_above_the_view_stick_to_its_top() {
    let text = format!("spec:\n  items:\n{}", keys(200).replace("key", "    key"));
    let mut user = User::opens(&text);
    user.goes_to("key150");
    assert!(user.sees("Go up to line 1"));
    user.chooses("Go up to line 2");
    assert!(user.text().contains("‸items") && !user.sees("Go up to line 1"));
}

#[test]
fn lines_are_duplicated_moved_and_deleted_by_key() {
    let mut user = User::opens("a\nb\n");
    user.presses(Modifiers::ALT | Modifiers::SHIFT, &[Key::ArrowDown]);
    user.presses(Modifiers::ALT, &[Key::ArrowDown]);
    assert_eq!(user.text(), "a\nb\n‸a\n");
    user.presses(COMMAND_SHIFT, &[Key::K]);
    assert_eq!((user.text().as_str(), user.0.state().edits), ("a\nb\n‸", 3));
}

#[test]
fn a_line_is_reached_by_its_number() {
    let mut user = User::opens(&keys(200));
    user.presses(Modifiers::CTRL, &[Key::G]);
    user.types("150:4");
    user.presses(Modifiers::NONE, &[Key::Enter]);
    user.types("!");
    assert!(user.text().contains("key!‸150") && user.0.state().grids[0].rect.contains(user.position(Side::Left, "!")));
}

#[test]
fn the_find_bar_covers_no_text() {
    let mut user = User::opens(POD);
    user.presses(Modifiers::CTRL, &[Key::H]);
    assert!(user.0.get_by_label("Replace all").rect().bottom() < user.position(Side::Left, "kind").y - 10.0);
}

#[test]
fn the_line_that_was_jumped_to_stays_clear_of_the_edge_when_the_preview_arrives() {
    let mut user = User::opens(&keys(200));
    user.goes_to("key15:");
    user.previews(format!("{}{}", "added: 1\n".repeat(14), keys(200)));
    assert!(user.0.state().grids[0].rect.shrink(60.0).y_range().contains(user.position(Side::Left, "key15:").y));
}

#[test]
fn the_cause_of_a_stale_preview_shows_no_backticks() {
    let mut user = User::opens(POD);
    user.previews(POD.into());
    user.editor().set_stale(Some("`a.yaml` is gone".into()));
    user.0.run();
    assert!(user.sees("Out of date: a.yaml is gone"));
}

#[test]
fn what_an_edit_changes_in_a_render_is_marked_and_comes_beside_the_cursor() {
    let mut user = User::opens("a: 1\n");
    let gets_render = |user: &mut User, changing: &str| {
        let (editor, text) = (user.editor(), format!("{0}{changing}{0}", "same: 0\n".repeat(80)));
        let (source, revision) = (editor.buffer().text().to_owned(), editor.buffer().revision());
        editor.set_preview(source, revision, Preview { text, marks: Vec::new(), fit: Fit::Rendered });
        user.0.run();
    };
    gets_render(&mut user, "last: old\n");
    user.types("b");
    gets_render(&mut user, "last: new\n  added: 1\n");
    let editor = user.editor();
    let pane = &editor.panes[Side::Right];
    let marked: Vec<_> = pane.changed_words.iter().map(|word| &pane.buffer.text()[word.clone()]).collect();
    assert_eq!(marked, ["new", "added: 1"]);
    let rows = [editor.layout.row_of(Side::Left, 0), editor.layout.row_of(Side::Right, 80), editor.scroll.top_row()];
    assert_eq!(rows, [74, 80, 74]);
}
