//! The bar for finding and replacing.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Align2, Id, Key, Layout, Margin, Rect, RichText, TextEdit, Ui, UiBuilder, vec2};
use regex::RegexBuilder;

use super::action::Direction;
use super::pane::Pane;
use super::scroll::Reveal;
use super::text::Selection;
use super::{Action, Editor, Side};
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets::icon_button;

const WIDTH: f32 = 440.0;
const FIELD_WIDTH: f32 = 260.0;

pub struct Find {
    side: Side,
    query: String,
    /// `None` until searched, and again when the text has changed.
    matches: Option<Vec<Range<usize>>>,
    /// `None` while the bar only finds.
    replacement: Option<String>,
    wants_focus: bool,
}

impl Find {
    pub fn matches_on(&self, side: Side) -> &[Range<usize>] {
        self.matches.as_deref().filter(|_| side == self.side).unwrap_or_default()
    }

    /// Case counts only once the query has a capital.
    fn search(&mut self, panes: &[Pane; 2]) -> &[Range<usize>] {
        self.matches.get_or_insert_with(|| {
            let pane = &panes[self.side];
            let ignores_case = !self.query.chars().any(char::is_uppercase);
            let pattern = RegexBuilder::new(&regex::escape(&self.query)).case_insensitive(ignores_case).build();
            let Some(pattern) = pattern.ok().filter(|_| !self.query.is_empty()) else { return Vec::new() };
            let found = pattern.find_iter(pane.buffer.text()).map(|found| found.range());
            found.filter(|range| pane.hidden(range.clone()).next().is_none()).collect()
        })
    }

    fn status(&mut self, panes: &[Pane; 2]) -> String {
        let (selection, is_blank) = (panes[self.side].buffer.selection().range(), self.query.is_empty());
        let matches = self.search(panes);
        match matches.binary_search_by_key(&(selection.start, selection.end), |found| (found.start, found.end)) {
            Ok(index) => format!("{} of {}", index + 1, matches.len()),
            Err(_) if is_blank => String::new(),
            Err(_) if matches.is_empty() => "No match".into(),
            Err(_) => format!("{} found", matches.len()),
        }
    }
}

impl Editor {
    /// Searches the active side, for the selected text if that is within a line.
    pub(super) fn open_find(&mut self) {
        let pane = &self.panes[self.active];
        let selected = pane.shown(pane.buffer.selection().range());
        let earlier = self.find.take().map(|find| find.query).unwrap_or_default();
        let query = if selected.is_empty() || selected.contains('\n') { earlier } else { selected.into_owned() };
        self.line_prompt = None;
        self.find = Some(Find { side: self.active, query, matches: None, replacement: None, wants_focus: true });
    }

    /// Only the source can be changed, so that is the side searched.
    pub(super) fn open_replace(&mut self) {
        self.active = Side::Left;
        self.open_find();
        let is_editable = self.is_editable();
        if let Some(find) = &mut self.find {
            find.replacement = is_editable.then(String::new);
        }
    }

    /// Replaces the selection if it is a match, and goes to the next match.
    fn replace_match(&mut self) {
        let selected = self.buffer().selection().range();
        let Some(find) = &mut self.find else { return };
        let is_on_match = find.search(&self.panes).contains(&selected);
        self.active = Side::Left;
        if let Some(replacement) = find.replacement.clone().filter(|_| is_on_match) {
            self.with_buffer(|buffer| buffer.paste_over(selected, &replacement));
        }
        self.select_match_from(self.buffer().cursor());
    }

    /// One step to undo.
    fn replace_every_match(&mut self) {
        let Some(find) = &mut self.find else { return };
        let Some(replacement) = find.replacement.clone() else { return };
        let text = self.panes[Side::Left].buffer.text();
        let (mut replaced, mut copied_to) = (String::with_capacity(text.len()), 0);
        for found in find.search(&self.panes) {
            replaced.extend([&text[copied_to..found.start], &replacement]);
            copied_to = found.end;
        }
        replaced.push_str(&text[copied_to..]);
        self.active = Side::Left;
        self.with_buffer(|buffer| buffer.replace_all(&replaced));
    }

    pub(super) fn forget_matches(&mut self) {
        if let Some(find) = &mut self.find {
            find.matches = None;
        }
    }

    /// Brings the matches up to date for painting.
    pub(super) fn search(&mut self) {
        self.find.take_if(|find| find.side == Side::Right && !self.shows_preview);
        if let Some(find) = &mut self.find {
            find.search(&self.panes);
        }
    }

    pub(super) fn step_to_match(&mut self, direction: Direction) {
        let Some(find) = &self.find else { return self.open_find() };
        let start = self.buffer_of(find.side).selection().range().start;
        self.select_match(|matches| direction.pick(matches, start, |found| found.start));
    }

    /// How many rows of controls the bar above the text has.
    pub(super) fn bar_rows(&self) -> usize {
        match &self.find {
            Some(find) => 1 + usize::from(find.replacement.is_some()),
            None => usize::from(self.line_prompt.is_some()),
        }
    }

    /// The bar has room of its own, so that it covers no text. Its controls stand over the side that they act on.
    pub(super) fn show_bar_above(&mut self, ui: &mut Ui, bar: Rect, areas: [Rect; 2]) {
        if !bar.is_positive() {
            return;
        }
        let colors = theme::colors(ui.ctx());
        ui.painter().rect_filled(bar, 0, colors.panel);
        ui.painter().hline(bar.x_range(), bar.bottom() - size::HAIRLINE / 2.0, (size::HAIRLINE, colors.border));
        let area = areas[self.find.as_ref().map_or(self.active, |find| find.side)];
        let left = area.left().min(bar.right() - WIDTH).max(bar.left());
        let rect =
            bar.with_min_x(left).with_max_x(bar.right().min(left + WIDTH)).shrink2(vec2(space::LARGE, space::SMALL));
        let mut ui = ui.new_child(UiBuilder::new().id_salt("bar").max_rect(rect).layout(Layout::top_down(Align::Min)));
        ui.spacing_mut().item_spacing.y = space::SMALL;
        if self.find.is_none() {
            return self.show_line_prompt(&mut ui);
        }
        bar_row(&mut ui, |ui| self.show_find_controls(ui));
        if self.bar_rows() > 1 {
            bar_row(&mut ui, |ui| self.show_replace_controls(ui));
        }
    }

    fn show_replace_controls(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(space::TINY, 0.0);
        if icon_button(ui, Icon::ReplaceAll, "Replace all").clicked() {
            self.replace_every_match();
        }
        let is_clicked = icon_button(ui, Icon::Replace, "Replace this match").clicked();
        let Some(replacement) = self.find.as_mut().and_then(|find| find.replacement.as_mut()) else { return };
        let response = field(ui, replacement, self.id.with("replacement"), "Replace with").show(ui).response;
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        if is_clicked || (response.has_focus() && pressed(Key::Enter)) {
            self.replace_match();
        } else if response.lost_focus() && pressed(Key::Escape) {
            self.close_find();
        }
    }

    fn show_find_controls(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(space::TINY, 0.0);
        let mut closes = icon_button(ui, Icon::X, "Close find").clicked();
        self.action_button(ui, Icon::ChevronDown, "Next match", Action::NextMatch);
        self.action_button(ui, Icon::ChevronUp, "Previous match", Action::PreviousMatch);
        let Some(find) = &mut self.find else { return };
        let replaces = find.replacement.is_some();
        ui.add_space(space::SMALL);
        ui.label(RichText::new(find.status(&self.panes)).font(font::small()).weak());
        let mut output = field(ui, &mut find.query, self.id.with("query"), "Find").lock_focus(replaces).show(ui);
        let response = &output.response;
        if std::mem::take(&mut find.wants_focus) {
            response.request_focus();
            let everything = CCursorRange::two(CCursor::new(0), CCursor::new(find.query.chars().count()));
            output.state.cursor.set_char_range(Some(everything));
            output.state.store(ui.ctx(), response.id);
        }
        if response.changed() {
            find.matches = None;
            let start = self.panes[find.side].buffer.selection().range().start;
            self.select_match_from(start);
        }
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        if response.has_focus() && (pressed(Key::Enter) || pressed(Key::F3)) {
            self.step_to_match(if ui.input(|input| input.modifiers.shift) {
                Direction::Previous
            } else {
                Direction::Next
            });
        }
        // The next control is a button, and whoever has typed what to find wants to type what replaces it.
        if replaces && response.has_focus() && pressed(Key::Tab) {
            ui.memory_mut(|memory| memory.request_focus(self.id.with("replacement")));
        }
        closes |= response.lost_focus() && pressed(Key::Escape);
        if closes {
            self.close_find();
        }
    }

    fn close_find(&mut self) {
        self.find = None;
        self.focus();
    }

    fn select_match_from(&mut self, start: usize) {
        self.select_match(|matches| matches.iter().find(|found| found.start >= start).or(matches.first()));
    }

    fn select_match(&mut self, pick: impl FnOnce(&[Range<usize>]) -> Option<&Range<usize>>) {
        let Some(find) = &mut self.find else { return };
        self.active = find.side;
        if let Some(found) = pick(find.search(&self.panes)).cloned() {
            self.select(Selection::of(found));
            self.scroll.reveal = Some(Reveal::Centered(0));
        }
    }
}

/// A row of the bar, to be filled from the right.
pub(super) fn bar_row<R>(ui: &mut Ui, controls: impl FnOnce(&mut Ui) -> R) -> R {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), size::ROW), Layout::right_to_left(Align::Center), controls)
        .inner
}

/// Starts at the left of a row of the bar. Enter does not take the keyboard from it.
pub(super) fn field<'a>(ui: &mut Ui, text: &'a mut String, id: Id, name: &'a str) -> TextEdit<'a> {
    ui.add_space((ui.available_width() - FIELD_WIDTH).max(space::SMALL));
    let field = TextEdit::singleline(text).id(id).hint_text(name).font(font::code()).return_key(None);
    let field = field.margin(Margin::symmetric(space::MEDIUM as i8, space::TINY as i8)).align(Align2::LEFT_CENTER);
    field.min_size(vec2(0.0, size::ROW)).desired_width(ui.available_width())
}
