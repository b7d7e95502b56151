//! The list of suggestions under the cursor.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Frame, Key, Label, Popup, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2};

use super::geometry::Grid;
use super::text::documents_around;
use super::{Editor, Host, Place, Suggestion, Suggestions};
use crate::ui::theme::{self, font, radius, size, space};

const WIDTH: f32 = 380.0;
const VISIBLE_ITEMS: usize = 8;
const DESCRIPTION_LINES: usize = 4;
/// Suggesting reads the whole document, which beyond this many bytes would slow down typing.
const LARGEST_UNASKED_DOCUMENT: usize = 128 * 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Asked,
    Typed,
}

#[derive(Default)]
pub struct CompletionPopup {
    /// Set when the host should be asked in this frame.
    pub trigger: Option<Trigger>,
    list: Option<List>,
}

struct List {
    suggestions: Suggestions,
    /// Where the cursor was when they were made. They close when it is elsewhere.
    cursor: Place,
    chosen: usize,
    first_visible: usize,
}

impl CompletionPopup {
    pub fn is_open(&self) -> bool {
        self.list.is_some()
    }
}

impl List {
    fn step(&mut self, by: isize) {
        self.chosen = (self.chosen as isize + by).rem_euclid(self.suggestions.items.len() as isize) as usize;
        self.first_visible = self.first_visible.clamp((self.chosen + 1).saturating_sub(VISIBLE_ITEMS), self.chosen);
    }

    /// Returns whether an item was clicked, which is then the chosen one.
    fn show(&mut self, ui: &mut Ui) -> bool {
        ui.spacing_mut().item_spacing.y = 0.0;
        let items = &self.suggestions.items;
        if ui.ui_contains_pointer() {
            let rows = (-ui.input(|input| input.smooth_scroll_delta.y) / size::LINE).round() as isize;
            self.first_visible =
                self.first_visible.saturating_add_signed(rows).min(items.len().saturating_sub(VISIBLE_ITEMS));
        }
        let mut visible = items.iter().enumerate().skip(self.first_visible).take(VISIBLE_ITEMS);
        let clicked = visible.find(|&(index, item)| show_item(ui, item, index == self.chosen).clicked());
        if items.len() > VISIBLE_ITEMS || items[self.chosen].description.is_some() {
            ui.separator();
            Frame::new().inner_margin(space::SMALL).show(ui, |ui| self.show_footer(ui));
        }
        clicked.inspect(|&(index, _)| self.chosen = index).is_some()
    }

    fn show_footer(&self, ui: &mut Ui) {
        let items = &self.suggestions.items;
        ui.spacing_mut().item_spacing.y = space::SMALL;
        if let Some(description) = &items[self.chosen].description {
            let mut job = LayoutJob::simple(description.clone(), font::small(), theme::colors(ui.ctx()).text, WIDTH);
            job.wrap = TextWrapping { max_rows: DESCRIPTION_LINES, ..job.wrap };
            ui.add(Label::new(job).wrap());
        }
        ui.label(RichText::new(format!("{} of {}", self.chosen + 1, items.len())).font(font::small()).weak());
    }
}

fn show_item(ui: &mut Ui, item: &Suggestion, is_chosen: bool) -> Response {
    let colors = theme::colors(ui.ctx());
    let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, size::ROW), Sense::CLICK);
    response.widget_info(|| WidgetInfo::selected(Role::ListBoxOption, true, is_chosen, &item.label));
    let painter = ui.painter_at(rect);
    if is_chosen || response.hovered() {
        painter.rect_filled(rect, radius::CONTROL, if is_chosen { colors.selection } else { colors.hover });
    }
    theme::paint_icon(&painter, rect.left_center() + vec2(size::ROW / 2.0, 0.0), item.icon, colors.text_quiet);
    let label_start = rect.left_center() + vec2(size::ROW, 0.0);
    let label = painter.text(label_start, Align2::LEFT_CENTER, &item.label, font::code(), colors.text_strong);
    let detail = painter.layout_no_wrap(item.detail.clone(), font::small(), colors.text_quiet);
    let mut start = Align2::RIGHT_CENTER.align_size_within_rect(detail.size(), rect.shrink(space::SMALL)).min;
    start.x = start.x.max(label.right() + space::LARGE);
    painter.galley(start, detail, colors.text_quiet);
    response
}

impl Editor {
    pub(super) fn update_completion(&mut self, host: &mut impl Host) {
        let cursor = self.cursor();
        let Some(trigger) = self.completion.trigger.take().filter(|_| self.is_editable()) else {
            self.completion.list.take_if(|list| list.cursor != cursor);
            return;
        };
        let text = self.buffer().text();
        if trigger == Trigger::Typed
            && documents_around(text, cursor.offset..cursor.offset).len() > LARGEST_UNASKED_DOCUMENT
            && !self.completion.is_open()
        {
            return;
        }
        // Unasked, it waits for a first letter and leaves a finished word alone, so that Enter still starts a line.
        let is_welcome = |suggestions: &Suggestions| {
            let typed = text.get(suggestions.range.start..cursor.offset).unwrap_or_default();
            trigger == Trigger::Asked || !(typed.is_empty() || suggestions.items.iter().any(|item| item.label == typed))
        };
        let suggestions =
            host.suggest(cursor.offset, text).filter(|found| !found.items.is_empty() && is_welcome(found));
        self.completion.list = suggestions.map(|suggestions| List { suggestions, cursor, chosen: 0, first_visible: 0 });
    }

    /// Returns whether the open list took the key.
    pub(super) fn steer_completion(&mut self, key: Key) -> bool {
        let cursor = self.cursor();
        let Some(list) = self.completion.list.as_mut().filter(|list| list.cursor == cursor) else { return false };
        match key {
            Key::ArrowUp => list.step(-1),
            Key::ArrowDown => list.step(1),
            Key::Enter | Key::Tab => self.accept_completion(),
            _ => return false,
        }
        true
    }

    pub(super) fn show_completion(&mut self, response: &Response, grid: &Grid) {
        let Some(list) = &mut self.completion.list else { return };
        let start = list.suggestions.range.start;
        let word = grid.range_rect(&self.panes[grid.side], &self.layout, start..start);
        // Puts the labels right under the word that they complete.
        let anchor = word.translate(vec2(-size::ROW - space::SMALL - size::HAIRLINE, 0.0));
        let popup = Popup::new(self.id.with("suggestions"), response.ctx.clone(), anchor, response.layer_id);
        let frame = Frame::popup(&response.ctx.global_style()).inner_margin(space::SMALL);
        let Some(shown) = popup.accessible_name("Suggestions").frame(frame).width(WIDTH).show(|ui| list.show(ui))
        else {
            return;
        };
        if shown.inner {
            self.accept_completion();
            self.focus();
        } else if !grid.rect.intersects(word) || !(response.has_focus() || shown.response.contains_pointer()) {
            self.completion.list = None;
        }
    }

    fn accept_completion(&mut self) {
        let Some(List { suggestions, chosen, .. }) = self.completion.list.take() else { return };
        let insert = &suggestions.items[chosen].insert;
        self.with_buffer(|buffer| buffer.paste_over(suggestions.range, insert));
        // After a field's name, its values are the next thing to choose from.
        self.completion.trigger = insert.ends_with(": ").then_some(Trigger::Asked);
    }
}
