//! Keeps what is typed right after a shortcut for the field that the shortcut opens.
//!
//! A field gets the keyboard a few frames after its key. On a busy machine the next letters arrive sooner, and would
//! land in the open file.

use std::collections::VecDeque;

use egui::{Context, Event, Key, Plugin, RawInput};

/// The most that the keyboard takes to move, which it does when a dialog closes.
const FRAMES_TO_MOVE: u8 = 3;

#[derive(Default)]
pub struct TypeAhead {
    held: VecDeque<Event>,
    /// The key whose effect is awaited, and for how many more frames.
    awaited: Option<(Key, u8)>,
}

impl Plugin for TypeAhead {
    fn debug_name(&self) -> &'static str {
        "type ahead"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.held.extend(input.events.drain(..));
        input.events = self.take_frame();
    }

    fn on_end_pass(&mut self, ui: &mut egui::Ui) {
        if self.awaited.is_some() {
            ui.ctx().request_repaint();
        }
    }
}

impl TypeAhead {
    fn take_frame(&mut self) -> Vec<Event> {
        self.awaited = self.awaited.and_then(|(key, frames)| Some((key, frames.checked_sub(1)?)));
        let mut events = Vec::new();
        while let Some(next) = self.held.front() {
            let moving = key_that_moves_the_keyboard(next);
            // A key that is held down repeats at its own pace, or it would go on after its release.
            if self.awaited.is_some_and(|(key, _)| moving != Some(key)) {
                break;
            }
            events.extend(self.held.pop_front());
            if let Some(key) = moving {
                self.awaited = Some((key, FRAMES_TO_MOVE));
                // A letter pressed with Alt also arrives as text, which is dropped only in the frame of its key.
                if has_alt(events.last()) && matches!(self.held.front(), Some(Event::Text(_))) {
                    events.extend(self.held.pop_front());
                }
            }
        }
        events
    }
}

fn has_alt(event: Option<&Event>) -> bool {
    matches!(event, Some(Event::Key { modifiers, .. }) if modifiers.alt)
}

fn key_that_moves_the_keyboard(event: &Event) -> Option<Key> {
    let &Event::Key { key, modifiers, pressed: true, .. } = event else { return None };
    let is_character = key.symbol_or_name().len() == 1;
    let is_shortcut = is_character && (modifiers.command || modifiers.ctrl || modifiers.alt);
    let moves =
        is_shortcut || matches!(key, Key::Enter | Key::Escape | Key::Tab) || (Key::F1..=Key::F12).contains(&key);
    moves.then_some(key)
}

#[cfg(test)]
mod tests {
    use egui::Modifiers;

    use super::*;
    use crate::ui::harness::Window;

    fn down(modifiers: Modifiers, key: Key) -> Event {
        Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }
    }

    fn stroke(modifiers: Modifiers, key: Key) -> Vec<Event> {
        let up = Event::Key { key, physical_key: None, pressed: false, repeat: false, modifiers };
        vec![Event::ModifiersChanged(modifiers), down(modifiers, key), up, Event::ModifiersChanged(Modifiers::NONE)]
    }

    #[test]
    fn keys_that_all_arrive_in_one_frame_each_reach_their_field() {
        let mut window = Window::open("#- a.yaml\n{apiVersion: v1, kind: Pod}\n");
        window.press(Modifiers::NONE, Key::F6);
        window.harness.ctx.add_plugin(TypeAhead::default());
        let (text, enter) = (|text: &str| vec![Event::Text(text.into())], || stroke(Modifiers::NONE, Key::Enter));
        let go_to_line = stroke(Modifiers::CTRL | Modifiers::COMMAND, Key::G);
        window.harness.input_mut().events = [go_to_line, text("1:2"), enter(), text("x: 1, ")].concat();
        window.wait_until(|window| window.source().contains("x: 1"));
        assert_eq!(window.source(), "{x: 1, apiVersion: v1, kind: Pod}\n");

        let palette = stroke(Modifiers::COMMAND, Key::K);
        window.harness.input_mut().events = [palette, text("duplicate line down"), enter(), text("y: 2, ")].concat();
        window.wait_until(|window| window.source().contains("y: 2"));
        assert_eq!(window.source(), "{x: 1, apiVersion: v1, kind: Pod}\n{x: 1, y: 2, apiVersion: v1, kind: Pod}\n");
    }

    #[test]
    fn plain_typing_and_a_repeating_key_never_wait() {
        let events = [Event::Text("a".into()), down(Modifiers::NONE, Key::ArrowDown)];
        let events = [&events[..], &vec![down(Modifiers::COMMAND, Key::Z); 5]].concat();
        let mut queue = TypeAhead { held: events.clone().into(), awaited: None };
        assert_eq!(queue.take_frame(), events);
    }
}
