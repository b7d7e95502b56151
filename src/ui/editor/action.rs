//! What the editor can be told to do, by key, menu or palette.

use std::ops::Range;

use egui::{Context, Key, KeyboardShortcut, Modifiers};

use super::completion::Trigger;
use super::scroll::Reveal;
use super::text::{Motion, Selection, Vertical};
use super::{Buffer, Editor, Language, Side};
use crate::ui::widgets::shortcut_text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Undo,
    Redo,
    SelectAll,
    ToggleComment,
    Find,
    Replace,
    NextMatch,
    PreviousMatch,
    NextChange,
    PreviousChange,
    Suggest,
    Explain,
    Follow,
    FindReferences,
    Rename,
    DuplicateLineUp,
    DuplicateLineDown,
    MoveLineUp,
    MoveLineDown,
    DeleteLine,
    GoToLine,
    Fold,
    Unfold,
    FoldAll,
    UnfoldAll,
    ToggleWrap,
    TogglePreview,
    ToggleUnchanged,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const ALT_SHIFT: Modifiers = Modifiers::ALT.plus(Modifiers::SHIFT);

impl Action {
    const KEYS: [(Self, Modifiers, Key); 29] = [
        (Self::Undo, Modifiers::COMMAND, Key::Z),
        (Self::Redo, COMMAND_SHIFT, Key::Z),
        (Self::Redo, Modifiers::COMMAND, Key::Y),
        (Self::SelectAll, Modifiers::COMMAND, Key::A),
        (Self::ToggleComment, Modifiers::COMMAND, Key::Slash),
        (Self::Find, Modifiers::COMMAND, Key::F),
        // Cmd+H hides a window on macOS.
        (Self::Replace, Modifiers::CTRL, Key::H),
        (Self::NextMatch, Modifiers::NONE, Key::F3),
        (Self::PreviousMatch, Modifiers::SHIFT, Key::F3),
        (Self::NextChange, Modifiers::NONE, Key::F7),
        (Self::PreviousChange, Modifiers::SHIFT, Key::F7),
        (Self::Suggest, Modifiers::CTRL, Key::Space),
        (Self::Explain, Modifiers::COMMAND, Key::I),
        (Self::Follow, Modifiers::NONE, Key::F12),
        (Self::FindReferences, Modifiers::SHIFT, Key::F12),
        (Self::Rename, Modifiers::NONE, Key::F2),
        (Self::DuplicateLineUp, ALT_SHIFT, Key::ArrowUp),
        (Self::DuplicateLineDown, ALT_SHIFT, Key::ArrowDown),
        (Self::MoveLineUp, Modifiers::ALT, Key::ArrowUp),
        (Self::MoveLineDown, Modifiers::ALT, Key::ArrowDown),
        (Self::DeleteLine, COMMAND_SHIFT, Key::K),
        (Self::GoToLine, Modifiers::CTRL, Key::G),
        (Self::Fold, COMMAND_SHIFT, Key::OpenBracket),
        (Self::Unfold, COMMAND_SHIFT, Key::CloseBracket),
        // With Shift held, most keyboards report the brackets as braces.
        (Self::Fold, COMMAND_SHIFT, Key::OpenCurlyBracket),
        (Self::Unfold, COMMAND_SHIFT, Key::CloseCurlyBracket),
        (Self::ToggleWrap, Modifiers::ALT, Key::Z),
        (Self::TogglePreview, Modifiers::COMMAND, Key::Backslash),
        (Self::ToggleUnchanged, Modifiers::COMMAND, Key::U),
    ];

    pub fn for_key(pressed: Key, held: Modifiers) -> Option<Self> {
        // Many keyboards need Shift for a slash.
        let held = Modifiers { shift: held.shift && pressed != Key::Slash, ..held };
        let binding =
            Self::KEYS.into_iter().find(|&(_, modifiers, key)| key == pressed && held.matches_exact(modifiers));
        binding.map(|(action, ..)| action)
    }

    /// As this system writes it.
    pub fn shortcut_text(self, ctx: &Context) -> String {
        let binding = Self::KEYS.into_iter().find(|&(action, ..)| action == self);
        binding.map(|(_, modifiers, key)| shortcut_text(ctx, KeyboardShortcut::new(modifiers, key))).unwrap_or_default()
    }
}

impl Editor {
    pub fn perform(&mut self, action: Action) {
        match action {
            Action::Undo => self.with_source(Buffer::undo),
            Action::Redo => self.with_source(Buffer::redo),
            Action::SelectAll => self.select(Selection::of(0..usize::MAX)),
            Action::ToggleComment if self.language == Language::Json => {}
            Action::ToggleComment => self.with_buffer(Buffer::toggle_comment),
            Action::Find => self.open_find(),
            Action::Replace => self.open_replace(),
            Action::NextMatch => self.step_to_match(Direction::Next),
            Action::PreviousMatch => self.step_to_match(Direction::Previous),
            Action::NextChange => self.step_to_change(Direction::Next),
            Action::PreviousChange => self.step_to_change(Direction::Previous),
            Action::Suggest => self.completion.trigger = Some(Trigger::Asked),
            Action::Explain => self.tips.ask_about(self.cursor()),
            Action::Follow | Action::FindReferences | Action::Rename => self.events.asked = Some(action),
            Action::DuplicateLineUp => self.with_buffer(|buffer| buffer.duplicate_lines(Vertical::Up)),
            Action::DuplicateLineDown => self.with_buffer(|buffer| buffer.duplicate_lines(Vertical::Down)),
            Action::MoveLineUp => self.with_buffer(|buffer| buffer.move_lines(Vertical::Up)),
            Action::MoveLineDown => self.with_buffer(|buffer| buffer.move_lines(Vertical::Down)),
            Action::DeleteLine => self.with_buffer(Buffer::delete_lines),
            Action::GoToLine => (self.find, self.line_prompt) = (None, Some(Default::default())),
            Action::Fold => self.fold_at_cursor(),
            Action::Unfold => self.unfold_at_cursor(),
            Action::FoldAll => self.fold_all(),
            Action::UnfoldAll => self.unfold_all(),
            Action::ToggleWrap => self.change_options(|options| options.wraps ^= true),
            Action::TogglePreview => self.toggle_preview(),
            Action::ToggleUnchanged => self.change_options(|options| options.folds_unchanged ^= true),
        }
    }

    /// Does something to the active side on the user's behalf: it is reported, and the cursor stays in view.
    pub(super) fn with_buffer(&mut self, act: impl FnOnce(&mut Buffer)) {
        let buffer = &mut self.panes[self.active].buffer;
        let revision = buffer.revision();
        act(buffer);
        self.events.edited |= buffer.revision() != revision;
        self.events.moved = Some(self.cursor());
        self.scroll.reveal = Some(Reveal::Nearest);
        self.scroll.forget_jump();
        self.catch_up();
    }

    /// Leaves the scroll alone.
    pub(super) fn select(&mut self, selection: Selection) {
        self.panes[self.active].buffer.select(selection);
        self.scroll.forget_jump();
        self.events.moved = Some(self.cursor());
    }

    fn with_source(&mut self, act: impl FnOnce(&mut Buffer)) {
        self.active = Side::Left;
        self.with_buffer(act);
        self.scroll.reveal = Some(Reveal::Centered(0));
    }

    fn step_to_change(&mut self, direction: Direction) {
        let side = self.active;
        let line_of = |pairs: &Range<usize>| self.layout.alignment.line_near(side, pairs.start);
        let line = self.buffer_of(side).line_of(self.cursor().offset);
        let Some(change) = direction.pick(self.layout.alignment.changes(), line, line_of) else { return };
        let start = self.buffer_of(side).line_start(line_of(change));
        self.with_buffer(|buffer| {
            buffer.select(Selection::at(start));
            buffer.move_cursor(Motion::LineStart, false);
        });
        self.scroll.reveal = Some(Reveal::Centered(0));
    }
}

#[derive(Clone, Copy)]
pub enum Direction {
    Next,
    Previous,
}

impl Direction {
    /// Among items sorted by position, the nearest beyond `from`, wrapping around at the ends.
    pub fn pick<T>(self, items: &[T], from: usize, position: impl Fn(&T) -> usize) -> Option<&T> {
        match self {
            Self::Next => items.get(items.partition_point(|item| position(item) <= from)).or(items.first()),
            Self::Previous => items[..items.partition_point(|item| position(item) < from)].last().or(items.last()),
        }
    }
}
