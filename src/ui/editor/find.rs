//! The find bar.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Frame, Key, Layout, Rect, RichText, Sense, TextEdit, Ui, UiBuilder, vec2};
use regex::RegexBuilder;

use super::action::Direction;
use super::pane::Pane;
use super::scroll::Reveal;
use super::text::Selection;
use super::{Action, Editor, Side};
use crate::ui::theme::{Icon, font, size, space};
use crate::ui::widgets::icon_button;

const WIDTH: f32 = 330.0;

pub struct Find {
    side: Side,
    query: String,
    /// `None` until searched, and again when the text has changed.
    matches: Option<Vec<Range<usize>>>,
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
        self.find = Some(Find { side: self.active, query, matches: None, wants_focus: true });
    }

    pub(super) fn forget_matches(&mut self) {
        if let Some(find) = &mut self.find {
            find.matches = None;
        }
    }

    /// Brings the matches up to date for painting.
    pub(super) fn search(&mut self) {
        self.find.take_if(|find| find.side == Side::Right && !self.has_preview);
        if let Some(find) = &mut self.find {
            find.search(&self.panes);
        }
    }

    pub(super) fn step_to_match(&mut self, direction: Direction) {
        let Some(find) = &self.find else { return self.open_find() };
        let start = self.buffer_of(find.side).selection().range().start;
        self.select_match(|matches| direction.pick(matches, start, |found| found.start));
    }

    pub(super) fn show_find(&mut self, ui: &mut Ui, areas: [Rect; 2]) {
        let Some(find) = &self.find else { return };
        let area = areas[find.side].shrink(space::MEDIUM);
        let rect = area.with_min_x((area.right() - WIDTH).max(area.left())).with_max_y(area.top() + size::BAR);
        let layout = Layout::right_to_left(Align::Center);
        let mut ui = ui.new_child(
            UiBuilder::new().id_salt("find").max_rect(rect).layout(layout).sense(Sense::CLICK | Sense::DRAG),
        );
        Frame::popup(ui.style()).inner_margin(space::SMALL).show(&mut ui, |ui| self.show_find_controls(ui));
    }

    fn show_find_controls(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(space::TINY, 0.0);
        let mut closes = icon_button(ui, Icon::X, "Close find").clicked();
        self.action_button(ui, Icon::ChevronDown, "Next match", Action::NextMatch);
        self.action_button(ui, Icon::ChevronUp, "Previous match", Action::PreviousMatch);
        let Some(find) = &mut self.find else { return };
        ui.add_space(space::SMALL);
        ui.label(RichText::new(find.status(&self.panes)).font(font::small()).weak());
        let field =
            TextEdit::singleline(&mut find.query).id(self.id.with("query")).hint_text("Find").font(font::code());
        let frame = Frame::new().inner_margin(space::SMALL);
        let mut output = field.frame(frame).return_key(None).desired_width(ui.available_width()).show(ui);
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
            self.select_match(|matches| matches.iter().find(|found| found.start >= start).or(matches.first()));
        }
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        if response.has_focus() && (pressed(Key::Enter) || pressed(Key::F3)) {
            self.step_to_match(if ui.input(|input| input.modifiers.shift) {
                Direction::Previous
            } else {
                Direction::Next
            });
        }
        closes |= response.lost_focus() && pressed(Key::Escape);
        if closes {
            self.find = None;
            self.focus();
        }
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
