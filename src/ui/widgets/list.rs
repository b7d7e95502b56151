//! A scrolling list of rows that draws only those in view and is one stop for the keyboard.

use egui::accesskit::Role;
use egui::{EventFilter, Id, Key, Rect, Response, ScrollArea, Sense, Stroke, StrokeKind, Ui, WidgetInfo, vec2};

use crate::ui::theme::{self, size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListEvent {
    /// The arrow keys went to this row.
    Moved(usize),
    /// A click, or Enter.
    Activated(usize),
    /// The right or left arrow key asks for this row to be open, or closed.
    Folded { row: usize, open: bool },
}

pub struct RowList<'a> {
    name: &'a str,
    length: usize,
    current: Option<usize>,
    generation: Option<usize>,
}

impl<'a> RowList<'a> {
    /// `name` is the accessible name, and must be unique in the window. A new `current` row is scrolled into view.
    pub fn new(name: &'a str, length: usize, current: Option<usize>) -> Self {
        Self { name, length, current: current.filter(|&row| row < length), generation: None }
    }

    /// For rows that shift under the user: the current one is scrolled to only when `generation` changes.
    pub fn scroll_on(self, generation: usize) -> Self {
        Self { generation: Some(generation), ..self }
    }

    /// For moving the keyboard focus to the list of that name.
    pub fn id(name: &str) -> Id {
        Id::unique(("row list", name))
    }

    /// Gives the keyboard to the first list that `content` shows. Returns whether there was one.
    pub fn focus_first_in(ui: &mut Ui, content: impl FnOnce(&mut Ui)) -> bool {
        ui.data_mut(|data| data.insert_temp(focus_offer(), true));
        content(ui);
        !take_focus_offer(ui)
    }

    /// Fills the space that is left. `row` shows one [`super::Row`].
    pub fn show(self, ui: &mut Ui, mut row: impl FnMut(&mut Ui, usize) -> Response) -> Option<ListEvent> {
        let id = Self::id(self.name);
        let area = ui.available_rect_before_wrap();
        let whole = ui.interact(area, id, Sense::focusable_noninteractive());
        whole.widget_info(|| WidgetInfo::labeled(Role::List, true, self.name));
        if take_focus_offer(ui) {
            whole.request_focus();
        }
        let page = (area.height() / size::ROW) as usize;
        let mut event = whole.has_focus().then(|| self.read_keys(ui, id, page)).flatten();
        // A list that has moved to another panel has another scroll, in which the row must be found again.
        let place = self.current.map(|row| (self.generation.unwrap_or(row), ui.scope_id()));
        let is_new_place = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), place)) != place;

        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ScrollArea::vertical().id_salt(self.name).auto_shrink(false).animated(false).show_rows(
                ui,
                size::ROW,
                self.length,
                |ui, rows| {
                    let (top, first) = (ui.cursor().left_top(), rows.start as f32);
                    let rect_of = |index: usize| {
                        Rect::from_min_size(
                            top + vec2(0.0, (index as f32 - first) * size::ROW),
                            vec2(area.width(), size::ROW),
                        )
                    };
                    for index in rows {
                        if row(ui, index).clicked() {
                            event = Some(ListEvent::Activated(index));
                            whole.request_focus();
                        }
                    }
                    let Some(current) = self.current else { return };
                    if is_new_place {
                        // After a jump the row's surroundings matter; after a step, a steady view does.
                        let is_near = ui.clip_rect().expand(size::ROW).intersects(rect_of(current));
                        ui.scroll_to_rect(rect_of(current), (!is_near).then_some(egui::Align::Center));
                    }
                    if whole.has_focus() {
                        let stroke = Stroke::new(size::HAIRLINE, theme::colors(ui.ctx()).accent);
                        ui.painter().rect_stroke(rect_of(current), 0, stroke, StrokeKind::Inside);
                    }
                },
            );
        });
        event
    }

    fn read_keys(&self, ui: &Ui, id: Id, page: usize) -> Option<ListEvent> {
        let arrows = EventFilter { vertical_arrows: true, horizontal_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
        let last = self.length.checked_sub(1)?;
        let step = |by: isize| ListEvent::Moved(self.current.map_or(0, |row| row.saturating_add_signed(by).min(last)));
        let on_current = |event: fn(usize) -> ListEvent| self.current.map_or(ListEvent::Moved(0), event);
        let bindings = [
            (Key::ArrowDown, step(1)),
            (Key::ArrowUp, step(-1)),
            (Key::PageDown, step(page as isize)),
            (Key::PageUp, step(-(page as isize))),
            (Key::Home, ListEvent::Moved(0)),
            (Key::End, ListEvent::Moved(last)),
            (Key::Enter, on_current(ListEvent::Activated)),
            (Key::ArrowRight, on_current(|row| ListEvent::Folded { row, open: true })),
            (Key::ArrowLeft, on_current(|row| ListEvent::Folded { row, open: false })),
        ];
        ui.input(|input| bindings.into_iter().find(|&(key, _)| input.key_pressed(key) && input.modifiers.is_none()))
            .map(|(_, event)| event)
    }
}

fn focus_offer() -> Id {
    Id::unique("focus for the next list")
}

fn take_focus_offer(ui: &Ui) -> bool {
    ui.data_mut(|data| std::mem::take(data.get_temp_mut_or_default::<bool>(focus_offer())))
}
