//! The top bar, the status bar and the strip of tabs.

use std::time::Duration;

use egui::containers::menu::MenuButton;
use egui::{Align, Button, Layout, MenuBar, RichText, ScrollArea, Ui};

use super::Panels;
use crate::deploy::Mode;
use crate::host::Watching;
use crate::source::{Severity, count};
use crate::ui::action::{Action, MENUS};
use crate::ui::command::Command;
use crate::ui::preferences::Preferences;
use crate::ui::scene::{Model, Scene};
use crate::ui::session::Session;
use crate::ui::tabs::Tab;
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets::{Cut, Piece, elided, flat_button, icon_button, toolbar};

/// Work that ends sooner than this is not worth a flicker.
const NOTICEABLE: Duration = Duration::from_millis(150);
const LONGEST_TARGET_NAME: f32 = 260.0;
/// Below this, the top bar drops its captions.
const ROOMY: f32 = 1150.0;

const MODES: [(Mode, &str, &str); 3] = [
    (Mode::Complete, "complete", "What you meant: every image and reference, in any kind"),
    (Mode::Kustomize, "kustomize", "Exactly what kustomize does, misses included"),
    (Mode::Skaffold, "Skaffold", "Exactly what Skaffold does, with its allow-list"),
];

pub fn top(
    ui: &mut Ui,
    session: Option<&Session>,
    preferences: &Preferences,
    panels: &mut Panels,
    commands: &mut Vec<Command>,
) {
    let is_roomy = ui.available_width() > ROOMY;
    toolbar(ui, |ui| {
        MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding = egui::vec2(space::MEDIUM, space::SMALL);
            ui.spacing_mut().item_spacing.x = space::TINY;
            menus(ui, preferences, commands);
            if let Some(Session { model: Some(model), settings, shows_overview, .. }) = session {
                ui.add_space(space::LARGE);
                if model.snapshot.all.len() > 1 {
                    overview_button(ui, *shows_overview, is_roomy, commands);
                }
                panels.scope.show(ui, model, is_roomy, commands);
                // The targets of a wider scope each follow their own tool.
                if model.snapshot.built.len() == 1 || settings.mode.is_some() {
                    mode_picker(ui, model, is_roomy, commands);
                }
                // The targets say which names to look up in a cluster.
                if !model.is_partial() {
                    panels.cluster.show(ui, settings, model, commands);
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for (icon, action) in [
                    (Icon::PanelRight, Action::ToggleRewrites),
                    (Icon::PanelLeft, Action::ToggleTree),
                    (Icon::SunMoon, Action::ToggleTheme),
                ] {
                    commands.extend(icon_button(ui, icon, action.label()).clicked().then_some(action.into()));
                }
                let keys = RichText::new(Action::Palette.shortcut_text(ui.ctx())).font(font::small()).weak();
                let search = if is_roomy {
                    flat_button(ui, (theme::icon(Icon::Search), "Search", keys))
                } else {
                    icon_button(ui, Icon::Search, "Search")
                };
                commands.extend(search.accessible_name("Search").clicked().then_some(Action::Palette.into()));
            });
        });
    });
}

fn menus(ui: &mut Ui, preferences: &Preferences, commands: &mut Vec<Command>) {
    for menu in &MENUS {
        let items = |ui: &mut Ui| {
            for (position, group) in menu.groups.iter().enumerate() {
                if position > 0 {
                    ui.separator();
                }
                for &(action, label, _) in *group {
                    if ui.add(Button::new(label).shortcut_text(action.shortcut_text(ui.ctx()))).clicked() {
                        commands.push(action.into());
                    }
                    if action == Action::OpenPath {
                        ui.menu_button("Open recent", |ui| recent_menu(ui, preferences, commands));
                    }
                }
            }
        };
        // Zoomed in for a projector, the longer menus are higher than the window.
        let room = ui.ctx().content_rect().height() - 2.0 * size::BAR;
        ui.menu_button(menu.title, |ui| {
            ui.spacing_mut().scroll.floating_allocated_width = size::SCROLL_BAR + space::TINY;
            ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, items)
        });
    }
}

fn recent_menu(ui: &mut Ui, preferences: &Preferences, commands: &mut Vec<Command>) {
    if preferences.recent.is_empty() {
        ui.weak("Nothing has been opened yet");
    }
    for recent in &preferences.recent {
        commands.extend(ui.button(recent.label()).clicked().then(|| Command::Open(recent.paths.clone())));
    }
}

fn overview_button(ui: &mut Ui, is_shown: bool, is_roomy: bool, commands: &mut Vec<Command>) {
    let icon = theme::icon(Icon::LayoutDashboard);
    let button =
        if is_roomy { Button::selectable(is_shown, (icon, "Overview")) } else { Button::selectable(is_shown, icon) };
    let keys = Action::ShowOverview.shortcut_text(ui.ctx());
    if ui.add(button).accessible_name("Overview").on_hover_text(format!("The overview ({keys})")).clicked() {
        commands.push(Action::ShowOverview.into());
    }
    ui.add_space(space::SMALL);
}

/// A button that opens a menu, and says what is chosen in it.
pub(super) fn picker_button(ui: &Ui, caption: &str, value: &str, is_roomy: bool) -> MenuButton<'static> {
    let colors = theme::colors(ui.ctx());
    let shown = elided(ui.painter(), &Piece::strong(value, colors.text_strong).cut(Cut::Segments), LONGEST_TARGET_NAME);
    let lead = RichText::new(if is_roomy { caption } else { "" }).color(colors.text_quiet);
    MenuButton::new((lead, shown, theme::icon(Icon::ChevronDown)))
}

fn mode_picker(ui: &mut Ui, model: &Model, is_roomy: bool, commands: &mut Vec<Command>) {
    let name = MODES.iter().find(|mode| mode.0 == model.built.mode).map_or("", |mode| mode.1);
    let (button, _) = picker_button(ui, "Preview as", name, is_roomy).ui(ui, |ui| {
        for (mode, name, meaning) in MODES {
            let entry = Button::selectable(mode == model.built.mode, name).shortcut_text(meaning);
            commands.extend(ui.add(entry).accessible_name(name).clicked().then_some(Command::SetMode(mode)));
        }
    });
    button.accessible_name(format!("Preview as: {name}"));
}

pub fn status(
    ui: &mut Ui,
    session: Option<&Session>,
    notice: Option<&(Severity, String)>,
    commands: &mut Vec<Command>,
) {
    let colors = theme::colors(ui.ctx());
    ui.style_mut().override_font_id = Some(font::small());
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add_space(space::LARGE);
        if let Some((session, model)) = session.and_then(|session| Some((session, session.model.as_deref()?))) {
            activity(ui, session);
            ui.add_space(space::MEDIUM);
            ui.weak(format!("Kubernetes {}", model.snapshot.schemas().releases()));
            ui.add_space(space::MEDIUM);
            ui.weak(extent(model));
            let counts = [
                (model.gap_count, "gap", Icon::EyeOff, colors.text_quiet),
                (model.warning_count(), "warning", theme::severity_icon(Severity::Warning), colors.warning),
                (model.count_of(Severity::Error), "error", theme::severity_icon(Severity::Error), colors.error),
            ];
            for (number, noun, icon, color) in counts.into_iter().filter(|entry| entry.0 > 0 && !model.is_partial()) {
                let text = count(number, noun);
                if flat_button(ui, (theme::icon(icon).color(color), text.as_str())).accessible_name(&text).clicked() {
                    commands.push(Command::ShowTab(Tab::Problems));
                }
            }
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add_space(space::LARGE);
            if let Some((severity, text)) = notice {
                let (icon, color) = match severity {
                    Severity::Note => (Icon::Check, colors.success),
                    _ => (theme::severity_icon(*severity), colors.severity(*severity)),
                };
                ui.label(theme::icon(icon).color(color));
                ui.add(egui::Label::new(crate::source::printable(text)).truncate());
            }
        });
    });
}

/// `2 environments · 93 targets · 519 objects`, as far as the scope has several.
fn extent(model: &Model) -> String {
    let several = [(model.environments().len(), "environment"), (model.snapshot.built.len(), "target")];
    let parts = several.into_iter().filter(|&(number, _)| number > 1).chain([(model.object_count(), "object")]);
    parts.map(|(number, noun)| count(number, noun)).collect::<Vec<_>>().join(" · ")
}

fn activity(ui: &mut Ui, session: &Session) {
    let colors = theme::colors(ui.ctx());
    let waited = session.busy_since.map(|since| since.elapsed());
    if let Some(left) = waited.and_then(|waited| NOTICEABLE.checked_sub(waited)) {
        ui.ctx().request_repaint_after(left);
    }
    let (icon, color, text, detail) = match &session.watching {
        _ if waited.is_some_and(|waited| waited >= NOTICEABLE) => {
            (Icon::Hourglass, colors.accent, "Building", "The rest follows in a moment.".to_owned())
        }
        Watching::Events => (Icon::Eye, colors.success, "Watching", "Changes on disk show here at once.".to_owned()),
        Watching::Rescanned => (
            Icon::Eye,
            colors.warning,
            "Watching, after a rescan",
            "The system dropped events, so every file was checked again.".to_owned(),
        ),
        Watching::Polling(reason) => {
            (Icon::RefreshCw, colors.warning, "Polling", format!("Files are checked every second, because {reason}."))
        }
    };
    ui.weak(text).on_hover_text(detail);
    ui.label(theme::icon(icon).color(color));
}

/// `shown` is `None` while the tabs are folded.
pub fn tab_strip(ui: &mut Ui, shown: Option<Tab>, scene: &mut Scene<'_>) {
    let colors = theme::colors(ui.ctx());
    toolbar(ui, |ui| {
        ui.spacing_mut().item_spacing.x = space::TINY;
        for tab in Tab::ALL {
            let is_shown = shown == Some(tab);
            let title = RichText::new(tab.title()).color(if is_shown { colors.text_strong } else { colors.text_quiet });
            let problems = scene.model.count_of(Severity::Error) + scene.model.warning_count();
            let badge = RichText::new(problems.to_string()).font(font::small_strong()).color(colors.text_quiet);
            let button = if tab == Tab::Problems && problems > 0 {
                flat_button(ui, (title, badge))
            } else {
                flat_button(ui, title)
            };
            if is_shown {
                let underline = button.rect.x_range().shrink(space::MEDIUM);
                ui.painter().hline(
                    underline,
                    ui.max_rect().bottom() - size::HAIRLINE,
                    (2.0 * size::HAIRLINE, colors.accent),
                );
            }
            if button.accessible_name(format!("{} tab", tab.title())).clicked() {
                scene.send(Command::ShowTab(tab));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let fold = if shown.is_some() { Icon::ChevronDown } else { Icon::ChevronUp };
            for (icon, action) in [(fold, Action::ToggleTabs), (Icon::Maximize2, Action::MaximizeTabs)] {
                if icon_button(ui, icon, action.label()).clicked() {
                    scene.send(action);
                }
            }
        });
    });
}
