//! The choice of the scope, in the top bar.

use egui::containers::menu::MenuConfig;
use egui::{Key, Modifiers, PopupCloseBehavior, Ui, vec2};

use super::bars::picker_button;
use crate::deploy::{TargetKey, TargetKind};
use crate::source::count;
use crate::ui::command::Command;
use crate::ui::scene::Model;
use crate::ui::scope::{Choice, Scope};
use crate::ui::theme::{self, Colors, Icon, size};
use crate::ui::widgets::{Cut, ListEvent, Piece, Row, RowList, confined, segmented, text_field};

const WIDTH: f32 = 520.0;
const MOST_ROWS: usize = 18;

#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    #[default]
    Show,
    Compare,
}

#[derive(Default)]
pub struct ScopePicker {
    filter: String,
    purpose: Purpose,
    /// The row that Enter takes, once the user has typed or stepped.
    highlighted: Option<usize>,
}

impl ScopePicker {
    pub fn show(&mut self, ui: &mut Ui, model: &Model, is_roomy: bool, commands: &mut Vec<Command>) {
        let only_target = || Scope::Target(model.built.target.key());
        let scope = if model.snapshot.all.len() > 1 { Scope::of(&model.snapshot) } else { only_target() };
        let value = match &scope {
            Scope::Target(_) if model.snapshot.built.len() == 1 => model.target_title(&model.built.target),
            _ => scope.to_string(),
        };
        let caption = if model.snapshot.all.len() > 1 { "Scope" } else { "Target" };
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (button, menu) = picker_button(ui, caption, &value, is_roomy).config(config).ui(ui, |ui| {
            if let Some(command) = self.menu(ui, model, &scope) {
                commands.push(command);
                ui.close();
            }
        });
        button.accessible_name(format!("{caption}: {value}"));
        if menu.is_none() {
            *self = Self::default();
        }
    }

    fn menu(&mut self, ui: &mut Ui, model: &Model, scope: &Scope) -> Option<Command> {
        ui.set_width(WIDTH);
        if model.snapshot.built.len() == 1 && model.snapshot.all.len() > 1 {
            segmented(
                ui,
                &mut self.purpose,
                &[(Purpose::Show, "Show"), (Purpose::Compare, "Compare side by side with")],
            );
        }
        let pressed = |ui: &Ui, key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let step = isize::from(pressed(ui, Key::ArrowDown)) - isize::from(pressed(ui, Key::ArrowUp));
        let is_entered = pressed(ui, Key::Enter);
        let field = text_field(ui, &mut self.filter, "Filter the scopes", "An environment or a target", WIDTH);
        field.request_focus();
        if field.changed() {
            self.highlighted = Some(0);
        }
        let mut choices = Scope::choices(model);
        // The menu keeps its height while the filter is typed.
        let height = choices.len().min(MOST_ROWS) as f32 * size::ROW;
        choices.retain(|choice| self.offers(choice, model, scope));
        let Some(last) = choices.len().checked_sub(1) else {
            ui.weak("Nothing matches");
            return None;
        };
        let current = self.highlighted.or_else(|| choices.iter().position(|choice| choice.scope == *scope));
        let current = current.unwrap_or(0).saturating_add_signed(step).min(last);
        self.highlighted = Some(current);
        let (colors, is_nested) =
            (theme::colors(ui.ctx()), self.filter.trim().is_empty() && self.purpose == Purpose::Show);
        let mut chosen = is_entered.then_some(current);
        ui.allocate_ui(vec2(WIDTH, height), |ui| {
            confined(ui, |ui| {
                let event = RowList::new("Scopes", choices.len(), Some(current))
                    .show(ui, |ui, index| row(&choices[index], is_nested, colors).selected(index == current).show(ui));
                if let Some(ListEvent::Activated(index)) = event {
                    chosen = Some(index);
                }
            })
        });
        Some(match (choices.swap_remove(chosen?).scope, self.purpose) {
            (Scope::Target(key), Purpose::Compare) => Command::CompareWithTarget(key),
            (scope, _) => Command::SetScope(scope),
        })
    }

    fn offers(&self, choice: &Choice, model: &Model, current: &Scope) -> bool {
        let title = choice.title.to_lowercase();
        let is_useful = match self.purpose {
            Purpose::Show => choice.tool.is_some() || model.snapshot.all.len() > 1,
            Purpose::Compare => choice.tool.is_some() && choice.scope != *current,
        };
        is_useful && self.filter.to_lowercase().split_whitespace().all(|word| title.contains(word))
    }
}

fn row(choice: &Choice, is_nested: bool, colors: &Colors) -> Row {
    let group = |icon| {
        Row::new()
            .with(Piece::icon(icon, colors.text_quiet, ""))
            .with(Piece::strong(&choice.name, colors.text_strong))
            .trailing(Piece::small(count(choice.target_count, "target"), colors.text_quiet))
    };
    match &choice.scope {
        Scope::Everything => group(Icon::Layers),
        Scope::Environment(_) => group(Icon::Server),
        Scope::Target(TargetKey { environment, .. }) => {
            let tool = choice.tool.filter(|&tool| tool != TargetKind::Files);
            Row::new()
                .depth(usize::from(is_nested && environment.is_some()))
                .with(Piece::icon(Icon::Target, colors.text_quiet, ""))
                .with(Piece::text(if is_nested { &choice.name } else { &choice.title }, colors.text).cut(Cut::Middle))
                .trailing(tool.map(|tool| Piece::small(tool.title(), colors.text_quiet)))
        }
    }
}
