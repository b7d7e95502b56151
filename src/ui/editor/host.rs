//! What the editor asks of the view that holds it, and what it reports back.

use std::ops::Range;

use egui::Ui;

use super::{Action, Place};
use crate::ui::theme::Icon;

/// What the user did since the last frame.
#[derive(Debug, Default)]
pub struct Events {
    pub edited: bool,
    /// Where they put the cursor.
    pub moved: Option<Place>,
    /// An action at the cursor that takes knowledge which the editor lacks.
    pub asked: Option<Action>,
}

pub struct Suggestions {
    /// The bytes that a suggestion replaces.
    pub range: Range<usize>,
    pub items: Vec<Suggestion>,
}

pub struct Suggestion {
    pub icon: Icon,
    pub label: String,
    pub insert: String,
    pub detail: String,
    pub description: Option<String>,
}

/// The knowledge behind the editor's aids. `text` is always the present text of the side in question.
pub trait Host {
    /// Called once when the pointer comes to rest. Returns the bytes that there is something to say about.
    fn prepare_tip(&mut self, _place: Place, _text: &str) -> Option<Range<usize>> {
        None
    }

    /// Draws what was last prepared.
    fn show_tip(&mut self, _ui: &mut Ui) {}

    /// The bytes around a place that lead somewhere when followed.
    fn link_at(&self, _place: Place) -> Option<Range<usize>> {
        None
    }

    /// The first items of the context menu, with their labels.
    fn menu_items(&self, _place: Place) -> Vec<(String, Action)> {
        Vec::new()
    }

    fn suggest(&mut self, _offset: usize, _text: &str) -> Option<Suggestions> {
        None
    }
}

/// For an editor without aids.
impl Host for () {}
