//! Dresses egui's own widgets in our colours and sizes.

use egui::style::{ScrollStyle, Selection, Spacing, WidgetVisuals, Widgets};
use egui::{Color32, Margin, Shadow, Stroke, Style, TextStyle, Visuals, vec2};

use super::{Colors, font, radius, size, space};

pub(super) fn apply(style: &mut Style, colors: &Colors) {
    style.text_styles = [
        (TextStyle::Small, font::small()),
        (TextStyle::Body, font::body()),
        (TextStyle::Button, font::body()),
        (TextStyle::Heading, font::heading()),
        (TextStyle::Monospace, font::code()),
    ]
    .into();
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;
    style.animation_time = 0.08;
    apply_spacing(&mut style.spacing);
    apply_visuals(&mut style.visuals, colors);
}

fn apply_spacing(spacing: &mut Spacing) {
    spacing.item_spacing = vec2(space::MEDIUM, space::SMALL);
    spacing.button_padding = vec2(space::MEDIUM, space::SMALL);
    spacing.window_margin = Margin::from(space::LARGE);
    spacing.menu_margin = Margin::from(space::MEDIUM);
    spacing.indent = size::INDENT;
    spacing.interact_size = vec2(size::ROW, size::ROW);
    spacing.icon_width = size::ICON;
    spacing.icon_spacing = space::SMALL + space::TINY;
    spacing.tooltip_width = size::TOOLTIP;
    spacing.combo_height = 16.0 * size::ROW;
    spacing.scroll = ScrollStyle {
        bar_width: size::SCROLL_BAR,
        floating_width: space::SMALL,
        handle_min_length: size::ROW,
        dormant_handle_opacity: 0.2,
        active_handle_opacity: 0.3,
        interact_handle_opacity: 0.5,
        active_background_opacity: 0.0,
        interact_background_opacity: 0.0,
        ..ScrollStyle::floating()
    };
    // A fade would take the first and last rows of a list below readable contrast.
    spacing.scroll.fade.strength = 0.0;
}

fn apply_visuals(visuals: &mut Visuals, colors: &Colors) {
    visuals.widgets = widgets(colors);
    visuals.selection = Selection { bg_fill: colors.selection, stroke: Stroke::new(size::HAIRLINE, colors.accent) };
    visuals.weak_text_color = Some(colors.text_quiet);
    visuals.hyperlink_color = colors.accent;
    visuals.warn_fg_color = colors.warning;
    visuals.error_fg_color = colors.error;
    visuals.panel_fill = colors.panel;
    visuals.faint_bg_color = colors.current_line;
    visuals.code.bg_color = colors.control;
    visuals.extreme_bg_color = colors.canvas;
    visuals.text_edit_bg_color = Some(colors.canvas);
    visuals.window_fill = colors.popup;
    visuals.window_stroke = Stroke::new(size::HAIRLINE, colors.border);
    visuals.window_corner_radius = radius::POPUP.into();
    visuals.menu_corner_radius = radius::POPUP.into();
    visuals.window_shadow = Shadow { offset: [0, 12], blur: 40, spread: 0, color: colors.shadow };
    visuals.popup_shadow = Shadow { offset: [0, 6], blur: 20, spread: 0, color: colors.shadow };
    visuals.indent_has_left_vline = false;
    visuals.text_cursor.stroke = Stroke::new(2.0 * size::HAIRLINE, colors.accent);
    // A blinking cursor would repaint an idle window.
    visuals.text_cursor.blink = false;
}

fn widgets(colors: &Colors) -> Widgets {
    let widget = |fill: Color32, outline: Color32, text: Color32| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: Stroke::new(size::HAIRLINE, outline),
        corner_radius: radius::CONTROL.into(),
        fg_stroke: Stroke::new(size::HAIRLINE, text),
        expansion: 0.0,
    };
    Widgets {
        noninteractive: widget(colors.panel, colors.border, colors.text),
        inactive: widget(colors.control, colors.border, colors.text),
        hovered: widget(colors.hover, colors.border_strong, colors.text_strong),
        active: widget(colors.hover, colors.accent, colors.text_strong),
        open: widget(colors.hover, colors.border_strong, colors.text_strong),
    }
}
