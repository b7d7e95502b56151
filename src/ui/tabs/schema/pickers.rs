//! Choosing a kind and a version.

use egui::containers::menu::MenuButton;
use egui::{Key, Popup, PopupCloseBehavior, RichText, Ui};
use smol_str::SmolStr;

use super::page::Page;
use crate::manifest::GroupKind;
use crate::ui::theme::{self, Icon, font, size};
use crate::ui::widgets::{self, ListEvent, Piece, Row, RowList};

const VISIBLE_KINDS: f32 = 9.0;

#[derive(Default)]
pub struct KindPicker {
    text: String,
    current: usize,
}

impl KindPicker {
    /// Returns the kind that was just chosen.
    pub fn show(&mut self, ui: &mut Ui, page: &Page) -> Option<GroupKind> {
        let name = RichText::new(page.explanation.gvk.kind.as_str()).font(font::strong());
        let button = ui.button((name, theme::icon(Icon::ChevronDown))).accessible_name("Choose a kind");
        if button.clicked() {
            *self = Self::default();
        }
        let popup = Popup::from_toggle_button_response(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let chosen = popup.accessible_name("Kind picker").show(|ui| self.show_choices(ui, page))?.inner?;
        Popup::close_all(ui.ctx());
        Some(chosen)
    }

    fn show_choices(&mut self, ui: &mut Ui, page: &Page) -> Option<GroupKind> {
        ui.set_width(size::TOOLTIP);
        ui.set_height((VISIBLE_KINDS + 1.0) * size::ROW);
        let field = widgets::text_field(ui, &mut self.text, "Find a kind", "Kind, short name or group", f32::INFINITY);
        field.request_focus();
        let text = self.text.trim().to_lowercase();
        let mut kinds: Vec<_> = page.kinds.iter().filter(|kind| kind.names.contains(&text)).collect();
        kinds.sort_by_key(|kind| !kind.names.split([' ', '.']).any(|name| !name.is_empty() && name == text));

        let pressed = |key| ui.input(|input| input.key_pressed(key));
        let step = isize::from(pressed(Key::ArrowDown)) - isize::from(pressed(Key::ArrowUp));
        let moved = if field.changed() { 0 } else { self.current.saturating_add_signed(step) };
        self.current = moved.min(kinds.len().saturating_sub(1));
        let entered = pressed(Key::Enter).then_some(self.current);
        if kinds.is_empty() {
            widgets::section_title(ui, "No such kind. Open its CRD, or a file with one of its objects.");
            return None;
        }

        let colors = theme::colors(ui.ctx());
        let event = RowList::new("Kinds", kinds.len(), Some(self.current)).show(ui, |ui, index| {
            Row::new()
                .selected(index == self.current)
                .with(Piece::text(&kinds[index].id.kind, colors.text))
                .with(Piece::small(&kinds[index].id.group, colors.text_quiet))
                .trailing(Piece::small(kinds[index].source.label(), colors.text_quiet))
                .show(ui)
        });
        let index = if let Some(ListEvent::Activated(index)) = event { index } else { entered? };
        Some(kinds.get(index)?.id.clone())
    }
}

/// Returns the version that was just chosen.
pub fn version(ui: &mut Ui, name: &str, current: &SmolStr, versions: &[SmolStr]) -> Option<SmolStr> {
    let mut chosen = current;
    let (button, _) = MenuButton::new((current.as_str(), theme::icon(Icon::ChevronDown))).ui(ui, |ui| {
        for version in versions {
            ui.selectable_value(&mut chosen, version, version.as_str());
        }
    });
    button.accessible_name(name);
    (chosen != current).then(|| chosen.clone())
}
