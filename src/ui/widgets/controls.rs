//! Buttons and inputs, each with an accessible name.

use egui::accesskit::Role;
use egui::{
    Align2, Button, Context, Frame, IntoAtoms, KeyboardShortcut, Margin, Response, RichText, Sense, Stroke, TextEdit,
    Ui, Vec2, WidgetInfo, vec2,
};

use crate::ui::theme::{self, Icon, font, radius, size, space};

/// No outline, and a fill only on hover.
pub fn flat_button<'a>(ui: &mut Ui, content: impl IntoAtoms<'a>) -> Response {
    ui.add(Button::new(content).frame_when_inactive(false))
}

/// The one action that a panel or dialog is for.
pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    let colors = theme::colors(ui.ctx());
    ui.add(Button::new(RichText::new(text).color(colors.on_accent)).fill(colors.accent_fill).stroke(Stroke::NONE))
}

pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    square_button(ui, icon, name, false)
}

/// An icon that stays pressed.
pub fn toggle_button(ui: &mut Ui, is_on: &mut bool, icon: Icon, name: &str) -> Response {
    let mut response = square_button(ui, icon, name, *is_on);
    if response.clicked() {
        *is_on = !*is_on;
        response.mark_changed();
    }
    response
}

fn square_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool) -> Response {
    let colors = theme::colors(ui.ctx());
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(size::ROW), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_on, name));
    let is_lit = response.hovered() || response.has_focus();
    if is_on || is_lit {
        ui.painter().rect_filled(rect, radius::CONTROL, if is_on { colors.selection } else { colors.hover });
    }
    theme::paint_icon(
        ui.painter(),
        rect.center(),
        icon,
        if is_lit || is_on { colors.text_strong } else { colors.text_quiet },
    );
    response.on_hover_text(name)
}

/// Outlined strongly enough to be seen while it is off.
pub fn checkbox(ui: &mut Ui, is_on: &mut bool, label: impl Into<RichText>) -> Response {
    let outlined = |ui: &mut Ui| {
        ui.visuals_mut().widgets.inactive.bg_stroke.color = theme::colors(ui.ctx()).text_quiet;
        ui.checkbox(is_on, label.into())
    };
    ui.scope(outlined).inner
}

/// As this system writes it, with `=` rather than `Equals`.
pub fn shortcut_text(ctx: &Context, keys: KeyboardShortcut) -> String {
    let (text, key) = (ctx.format_shortcut(&keys), keys.logical_key);
    let symbol = if key == egui::Key::Minus { "-" } else { key.symbol_or_name() };
    // Our fonts lack egui's symbols for the arrows.
    if symbol.is_ascii() { text.replace(key.name(), symbol) } else { text }
}

/// A place that a click goes to, such as `app.yaml:12`.
pub fn link(ui: &mut Ui, text: &str) -> Response {
    ui.link(RichText::new(text).font(font::small_code()))
}

/// A choice among a few. Returns whether it changed.
pub fn segmented<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, choices: &[(T, &str)]) -> bool {
    let colors = theme::colors(ui.ctx());
    let before = *chosen;
    let is_reversed = ui.layout().prefer_right_to_left();
    Frame::new().fill(colors.control).corner_radius(radius::CONTROL).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for index in 0..choices.len() {
                let (value, label) = choices[if is_reversed { choices.len() - 1 - index } else { index }];
                let is_chosen = value == before;
                let text = RichText::new(label).font(if is_chosen { font::small_strong() } else { font::small() });
                let text = text.color(if is_chosen { colors.text_strong } else { colors.text_quiet });
                if ui.add(Button::selectable(is_chosen, text).min_size(vec2(0.0, size::ROW))).clicked() {
                    *chosen = value;
                }
            }
        });
    });
    *chosen != before
}

/// A drop-down list whose arrow is of our icon family.
pub fn drop_down(name: &str) -> egui::ComboBox<'_> {
    egui::ComboBox::from_id_salt(name).icon(|ui, rect, visuals, _| {
        theme::paint_icon(ui.painter(), rect.center(), Icon::ChevronDown, visuals.text_color());
    })
}

pub fn text_field(ui: &mut Ui, text: &mut String, name: &str, hint: &str, width: f32) -> Response {
    let field = TextEdit::singleline(text).hint_text(hint).align(Align2::LEFT_CENTER);
    let field = field.margin(Margin::symmetric(space::MEDIUM as i8, space::TINY as i8));
    ui.add_sized(vec2(width.min(ui.available_width()).max(size::ROW), size::ROW), field).accessible_name(name)
}

/// For one line of text that should be seen whole: it takes the full width, and more rows as it needs them.
pub fn wrapping_field(ui: &mut Ui, text: &mut String, name: &str, hint: &str) -> Response {
    let field = TextEdit::multiline(text).hint_text(hint).desired_rows(1).return_key(None);
    let field = field.margin(Margin::symmetric(space::MEDIUM as i8, space::SMALL as i8));
    let response = ui.add(field.desired_width(f32::INFINITY)).accessible_name(name);
    if response.changed() {
        text.retain(|character| !matches!(character, '\n' | '\r'));
    }
    response
}
