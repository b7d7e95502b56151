//! Where the panels go.

use egui::{CentralPanel, Frame, IdSalt, Panel, Rangef, Ui, Vec2};

use super::{App, bars, centre, teaching};
use crate::ui::command::Command;
use crate::ui::files::Sidebar;
use crate::ui::preferences::PanelState;
use crate::ui::scene::Scene;
use crate::ui::tabs::{Placement, Tab, Tabs};
use crate::ui::theme::{self, size};
use crate::ui::widgets::{Edge, confined, split_panel};

const NARROWEST: f32 = 190.0;
const LOWEST: f32 = 120.0;
const LOWEST_EDITOR: f32 = 260.0;
/// In a narrower window the rewrites go below the tree, so that source and preview stay readable side by side.
const WIDTH_FOR_THREE_COLUMNS: f32 = 1400.0;
const CLASS_SCHEMA_SHARE: f32 = 0.52;
/// The title and two whole rows.
const EMPTY_REWRITES_HEIGHT: f32 = 108.0;
const UNDO_APPLY_HEIGHT: f32 = 48.0;
const STACKED_REWRITES_SHARE: f32 = 0.5;

impl App {
    pub(super) fn show_panels(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let colors = theme::colors(ui.ctx());
        let (panel, canvas) = (Frame::new().fill(colors.panel), Frame::new().fill(colors.canvas));
        let bar = |panel_of: Panel, height| {
            panel_of.frame(panel).resizable(false).show_separator_line(false).exact_size(height)
        };
        bar(Panel::top("top bar"), size::BAR + size::HAIRLINE)
            .show(ui, |ui| bars::top(ui, self.session.as_ref(), &self.preferences, &mut self.panels, commands));
        bar(Panel::bottom("status bar"), size::ROW + size::HAIRLINE).show_separator_line(true).show(ui, |ui| {
            bars::status(ui, self.session.as_ref(), self.notice.as_ref(), commands);
        });
        let recovered = centre::PendingBanner::of_recovered(&self.offered_edits(), self.model().ok().as_deref());
        let ready = self
            .session
            .as_mut()
            .and_then(|session| Some((session.model.clone()?, session.selection.clone(), session)));
        let Some((model, selection, session)) = ready else {
            CentralPanel::no_frame().frame(canvas).show(ui, |ui| {
                if let Some(offer) = recovered {
                    offer.show(ui, commands);
                }
                centre::without_model(ui, self.session.as_ref(), commands);
            });
            return;
        };
        let scene = &mut Scene { model: &model, selection: selection.as_ref(), commands };
        let (panels, preferences) = (&mut self.panels, &mut self.preferences);
        panels.tour.show(ui, scene);
        let failing = panels.tabs.pull.failing_images(ui.ctx(), scene, session.shows_overview && !model.is_partial());
        if self.class.is_some() {
            CentralPanel::no_frame().frame(panel).show(ui, |ui| {
                split_panel(ui, "class schema", Edge::Right, CLASS_SCHEMA_SHARE, |ui| {
                    panels.tabs.show(Tab::Schema, Placement::BesideEditor, ui, scene);
                });
                CentralPanel::no_frame().frame(canvas).show(ui, |ui| {
                    centre::banners(ui, session, scene);
                    teaching::show_first_problem(ui, session, scene);
                    centre::documents(ui, session, scene);
                });
            });
            return;
        }
        let room = ui.available_size();
        let stacks_rewrites = room.x < WIDTH_FOR_THREE_COLUMNS && preferences.tree.open;

        Sidebar::show_switch(ui, preferences.tree.open.then_some(preferences.sidebar), scene);
        resizable(ui, Dock::Tree, &mut preferences.tree, room, |ui| {
            let is_wanted = preferences.sidebar == Sidebar::Objects || !panels.rewrites.is_empty();
            if stacks_rewrites && is_wanted && preferences.rewrites.open && !self.are_tabs_maximized {
                let height = match (panels.rewrites.is_empty(), &panels.rewrites.applied) {
                    (true, None) => EMPTY_REWRITES_HEIGHT,
                    (true, Some(_)) => EMPTY_REWRITES_HEIGHT + UNDO_APPLY_HEIGHT,
                    (false, _) => room.y * STACKED_REWRITES_SHARE,
                };
                bar(Panel::bottom("stacked rewrites"), height)
                    .show_separator_line(true)
                    .show(ui, |ui| confined(ui, |ui| panels.rewrites.show(ui, scene)));
            }
            match preferences.sidebar {
                Sidebar::Objects => panels.tree.show(ui, &mut preferences.grouping, &failing, scene),
                Sidebar::Folders => panels.files.folders.show(ui, &session.documents, scene),
                Sidebar::Search => panels.files.search.show(ui, scene),
            }
        });
        let show_tabs = |ui: &mut Ui, tabs: &mut Tabs, scene: &mut Scene<'_>, shown: Option<Tab>| {
            bars::tab_strip(ui, shown, scene);
            match shown {
                Some(_) if model.is_partial() => centre::progress(ui, session, &model),
                Some(tab) => tabs.show(tab, Placement::AmongTabs, ui, scene),
                None => {}
            }
        };
        if self.are_tabs_maximized {
            CentralPanel::no_frame()
                .frame(panel)
                .show(ui, |ui| show_tabs(ui, &mut panels.tabs, scene, Some(preferences.tab)));
            return;
        }
        resizable(ui, Dock::Tabs, &mut preferences.tabs, room, |ui| {
            show_tabs(ui, &mut panels.tabs, scene, Some(preferences.tab))
        });
        if !preferences.tabs.open {
            bar(Panel::bottom("folded tabs"), size::BAR)
                .show_separator_line(true)
                .show(ui, |ui| show_tabs(ui, &mut panels.tabs, scene, None));
        }
        if !stacks_rewrites {
            resizable(ui, Dock::Rewrites, &mut preferences.rewrites, room, |ui| panels.rewrites.show(ui, scene));
        }
        CentralPanel::no_frame().frame(canvas).show(ui, |ui| {
            if let Some(offer) = recovered {
                offer.show(ui, scene.commands);
            }
            centre::banners(ui, session, scene);
            panels.files.tabs.show(ui, &session.documents, session.shows_overview, scene);
            if session.shows_overview || session.documents.current().is_none() && model.snapshot.built.len() > 1 {
                return panels.overview.show(ui, &failing, scene);
            }
            if let Some(document) = session.documents.current() {
                panels.users.show(ui, document.file(), scene);
            }
            centre::documents(ui, session, scene);
        });
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            centre::drop_hint(ui);
        }
    }
}

#[derive(Clone, Copy, Debug, Hash)]
enum Dock {
    Tree,
    Tabs,
    Rewrites,
}

/// The remembered size changes only by a drag, so a window that was small for a while does not shrink it for good.
fn resizable(ui: &mut Ui, dock: Dock, state: &mut PanelState, room: Vec2, content: impl FnOnce(&mut Ui)) {
    if !state.open {
        return;
    }
    let (panel, axis, least, most) = match dock {
        Dock::Tree => (Panel::left(dock), 0, NARROWEST, room.x * 0.3),
        Dock::Rewrites => (Panel::right(dock), 0, NARROWEST, room.x * 0.22),
        Dock::Tabs => (Panel::bottom(dock), 1, LOWEST, (room.y - LOWEST_EDITOR).max(room.y / 2.0)),
    };
    let range = Rangef::new(least, most.max(least));
    // egui would go on from the size that the panel was last squeezed to.
    let id = ui.scope_id().with_salt(IdSalt::new(dock));
    ui.data_mut(|data| data.remove::<egui::PanelState>(id));
    let frame = Frame::new().fill(theme::colors(ui.ctx()).panel);
    let panel = panel.frame(frame).resizable(true).default_size(state.size).size_range(range);
    let size = panel.show(ui, |ui| confined(ui, content)).response.rect.size()[axis];
    let is_dragging = ui.ctx().dragged_id().is_some();
    if is_dragging && (size - range.clamp(state.size)).abs() > size::HAIRLINE {
        state.size = size.round();
    }
}
