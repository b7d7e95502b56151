//! Keys, the clipboard and input methods.

use std::ops::Range;

use egui::output::IMEOutput;
use egui::{Context, Event, EventFilter, IMEPurpose, ImeEvent, Key, Modifiers, Rect, Response};

use super::completion::{CompletionPopup, Trigger};
use super::text::Motion;
use super::{Action, Buffer, Editor};

impl Editor {
    /// For the side that has the keyboard.
    pub(super) fn read_keyboard(&mut self, response: &Response) {
        let ctx = &response.ctx;
        let tab = self.is_editable() && !self.tab_leaves;
        let filter = EventFilter { tab, horizontal_arrows: true, vertical_arrows: true, escape: true };
        ctx.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
        let mut follows_shortcut = false;
        for event in ctx.input(|input| input.filtered_events(&filter)) {
            let is_shortcut_text = std::mem::take(&mut follows_shortcut);
            match event {
                // A letter pressed with Alt also arrives as text.
                Event::Text(_) if is_shortcut_text => {}
                Event::Text(text) | Event::Ime(ImeEvent::Commit(text)) => self.type_text(&text),
                Event::Ime(ImeEvent::Preedit { text, .. }) => self.composition = text,
                Event::Copy => self.copy(ctx),
                Event::Cut => self.cut(ctx),
                Event::Paste(text) => self.with_buffer(|buffer| buffer.paste(&text)),
                Event::Key { key, modifiers, pressed: true, .. } if self.composition.is_empty() => {
                    let is_taken = self.press_key(key, modifiers, ctx.os().is_mac());
                    follows_shortcut = is_taken && modifiers.alt;
                    ctx.input_mut(|input| is_taken && input.consume_key(modifiers, key));
                }
                _ => {}
            }
        }
    }

    /// Tells the system where to put an input method's candidates.
    pub(super) fn place_input_method(&self, response: &Response, cursor_rect: Rect) {
        if self.is_editable() && response.ctx.memory(|memory| memory.owns_ime_events(response.id)) {
            let purpose = IMEPurpose::Normal;
            let output = IMEOutput { purpose, rect: cursor_rect, cursor_rect, should_interrupt_composition: false };
            response.ctx.output_mut(|platform| platform.ime = Some(output));
        }
    }

    pub(super) fn is_editable(&self) -> bool {
        !self.buffer_of(self.active).is_read_only()
    }

    pub(super) fn copy(&self, ctx: &Context) {
        ctx.copy_text(self.panes[self.active].shown(self.clipboard_range()).into_owned());
    }

    pub(super) fn cut(&mut self, ctx: &Context) {
        self.copy(ctx);
        let range = self.clipboard_range();
        // The clipboard got a mask in place of any secret, so deleting it would lose it.
        if self.is_editable() && self.panes[self.active].hidden(range.clone()).next().is_none() {
            self.with_buffer(|buffer| buffer.paste_over(range, ""));
        }
    }

    /// The selection, or else the cursor's line.
    fn clipboard_range(&self) -> Range<usize> {
        let buffer = self.buffer_of(self.active);
        if buffer.selection().is_empty() { buffer.whole_line_at(buffer.cursor()) } else { buffer.selection().range() }
    }

    fn type_text(&mut self, text: &str) {
        self.composition.clear();
        if !text.is_empty() && !text.contains(['\n', '\r']) {
            self.with_buffer(|buffer| buffer.type_text(text));
            self.completion.trigger = Some(Trigger::Typed);
        }
    }

    /// Returns whether the key meant anything here.
    fn press_key(&mut self, key: Key, modifiers: Modifiers, is_mac: bool) -> bool {
        self.tab_leaves = false;
        if key == Key::Escape {
            self.dismiss();
            return true;
        }
        self.tips.close();
        if modifiers.is_none() && self.steer_completion(key) {
            return true;
        }
        let motion_of = |key| motion(key, modifiers, is_mac);
        if let Some(action) = Action::for_key(key, modifiers) {
            self.perform(action);
        } else if let Some(motion) = motion_of(key) {
            self.with_buffer(|buffer| buffer.move_cursor(motion, modifiers.shift));
        } else if let Some(rows) = vertical_step(key, self.scroll.page_rows()).filter(|_| !modifiers.alt) {
            if matches!(key, Key::PageUp | Key::PageDown) {
                self.scroll.turn_page(key == Key::PageDown);
            }
            self.move_by_rows(rows, modifiers.shift);
        } else if let Some(motion) = deletion_arrow(key).and_then(motion_of) {
            self.with_buffer(|buffer| buffer.delete(motion));
            self.completion.trigger = self.completion.is_open().then_some(Trigger::Typed);
        } else {
            match key {
                _ if modifiers.command || modifiers.alt => return false,
                Key::Enter => self.with_buffer(Buffer::new_line),
                Key::Tab => self.with_buffer(if modifiers.shift { Buffer::outdent } else { Buffer::indent }),
                _ => return false,
            }
        }
        true
    }

    /// Goes by the rows on the screen: through the parts of a wrapped line, and past folds and fillers.
    fn move_by_rows(&mut self, count: isize, extend_selection: bool) {
        let (side, pane) = (self.active, &self.panes[self.active]);
        let (here, part) = pane.segment_at(pane.buffer.cursor());
        let goal = pane.buffer.goal_column.unwrap_or_else(|| here.column_of(&pane.buffer, pane.buffer.cursor()));
        let last_row = self.layout.row_count().saturating_sub(1);
        let row = self.layout.row_of(side, here.line) + part;
        let aim = row.saturating_add_signed(count).min(last_row);
        let rows = std::iter::successors(Some(aim), |row| row.checked_add_signed(count.signum()));
        let segment = rows.take_while(|&row| row <= last_row).find_map(|row| pane.segment_in(&self.layout, side, row));
        let offset = match segment.filter(|segment| *segment != here) {
            Some(segment) => segment.offset_at(&pane.buffer, goal),
            None if count < 0 => 0,
            None => pane.buffer.line_range(self.layout.line_near(side, last_row)).end,
        };
        self.with_buffer(|buffer| {
            buffer.move_to(offset, extend_selection);
            buffer.goal_column = Some(goal);
        });
    }

    fn dismiss(&mut self) {
        if !self.completion.is_open() && !self.tips.is_open() {
            self.tab_leaves = self.find.take().is_none();
        }
        self.completion = CompletionPopup::default();
        self.tips.close();
    }
}

/// Backspace and Delete reach as far as these arrows would move.
fn deletion_arrow(key: Key) -> Option<Key> {
    match key {
        Key::Backspace => Some(Key::ArrowLeft),
        Key::Delete => Some(Key::ArrowRight),
        _ => None,
    }
}

fn vertical_step(key: Key, page_rows: isize) -> Option<isize> {
    match key {
        Key::ArrowUp => Some(-1),
        Key::ArrowDown => Some(1),
        Key::PageUp => Some(-page_rows),
        Key::PageDown => Some(page_rows),
        _ => None,
    }
}

fn motion(key: Key, modifiers: Modifiers, is_mac: bool) -> Option<Motion> {
    let by_word = if is_mac { modifiers.alt } else { modifiers.ctrl };
    Some(match key {
        _ if modifiers.alt && !is_mac => return None,
        Key::ArrowLeft if modifiers.mac_cmd => Motion::LineStart,
        Key::ArrowRight if modifiers.mac_cmd => Motion::LineEnd,
        Key::ArrowUp if modifiers.mac_cmd => Motion::Start,
        Key::ArrowDown if modifiers.mac_cmd => Motion::End,
        Key::ArrowLeft if by_word => Motion::WordLeft,
        Key::ArrowRight if by_word => Motion::WordRight,
        Key::Home if modifiers.command => Motion::Start,
        Key::End if modifiers.command => Motion::End,
        Key::ArrowLeft => Motion::Left,
        Key::ArrowRight => Motion::Right,
        Key::Home => Motion::LineStart,
        Key::End => Motion::LineEnd,
        _ => return None,
    })
}
