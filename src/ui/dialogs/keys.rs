//! The list of all keys.

use egui::{Align, Key, KeyboardShortcut, Layout, Modifiers, RichText, ScrollArea, Ui, vec2};

use super::{Answer, buttons, heading, is_entered};
use crate::ui::action::{Action, MENUS};
use crate::ui::editor;
use crate::ui::theme::{self, font, size, space};
use crate::ui::widgets::{caption, primary_button, remainder, section_title, shortcut_text};

const COLUMN_WIDTH: f32 = 340.0;
const MOST_COLUMNS: usize = 3;

/// What a key does, and the key.
type Binding = (&'static str, String);

fn sections(ui: &Ui) -> Vec<(&'static str, Vec<Binding>)> {
    let of_action = |label, action: Action| (label, action.shortcut_text(ui.ctx()));
    let of_key = |label, modifiers, key| (label, shortcut_text(ui.ctx(), KeyboardShortcut::new(modifiers, key)));
    let mut sections = Vec::new();
    for menu in &MENUS {
        let entries = menu.groups.iter().flat_map(|group| group.iter());
        let bindings = entries.map(|&(action, label, _)| of_action(label.trim_end_matches('…'), action));
        sections.push((menu.title, bindings.filter(|(_, keys)| !keys.is_empty()).collect()));
    }
    let in_no_menu = vec![
        of_action("Next match", Action::Edit(editor::Action::NextMatch)),
        of_action("Previous match", Action::Edit(editor::Action::PreviousMatch)),
        of_action("Select all", Action::Edit(editor::Action::SelectAll)),
        of_key("Indent", Modifiers::NONE, Key::Tab),
        of_key("Outdent", Modifiers::SHIFT, Key::Tab),
        ("Leave the editor", "Escape, then Tab".into()),
        ("Fold or unfold a row of a list", "Left, Right".into()),
        of_key("Rename, in the folder tree", Modifiers::NONE, Key::F2),
    ];
    sections.push(("Editor and lists", in_no_menu));
    sections
}

pub(super) fn show(ui: &mut Ui) -> Answer {
    let window = ui.ctx().content_rect().size();
    let columns = (((window.x - 4.0 * space::HUGE) / (COLUMN_WIDTH + space::HUGE)) as usize).clamp(1, MOST_COLUMNS);
    ui.set_width(columns as f32 * (COLUMN_WIDTH + space::HUGE));
    heading(ui, "Keys");
    let room = window.y - 6.0 * size::BAR;
    ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(space::HUGE, 0.0);
        // The scroll bar floats over the right edge.
        ui.set_max_width(ui.available_width() - space::LARGE);
        let mut sections = sections(ui);
        // Placing the longest first keeps the columns even.
        sections.sort_by_key(|(_, bindings)| std::cmp::Reverse(bindings.len()));
        ui.columns(columns, |columns| {
            for (title, bindings) in sections {
                let shortest = columns.iter_mut().min_by(|a, b| a.cursor().top().total_cmp(&b.cursor().top()));
                if let Some(ui) = shortest {
                    show_section(ui, title, bindings);
                }
            }
        });
    });
    buttons(ui, |ui| (primary_button(ui, "Close").clicked() || is_entered(ui)).then_some(Answer::Close))
}

fn show_section(ui: &mut Ui, title: &str, bindings: Vec<Binding>) {
    let colors = theme::colors(ui.ctx());
    section_title(ui, title);
    for (label, keys) in bindings {
        ui.allocate_ui_with_layout(
            vec2(ui.available_width(), size::LINE),
            Layout::right_to_left(Align::Center),
            |ui| {
                ui.spacing_mut().item_spacing.x = space::MEDIUM;
                ui.label(RichText::new(keys).font(font::small_code()).color(colors.text_strong));
                remainder(ui, |ui| caption(ui, label, colors.text));
            },
        );
    }
    ui.add_space(space::LARGE);
}
