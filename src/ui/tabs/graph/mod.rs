//! The Graph tab: references and selector matches, around the selection or in the whole target or environment.

mod camera;
mod canvas;
mod picture;
#[cfg(test)]
mod tests;

use egui::{Align, Layout, Ui};

use self::camera::Camera;
use self::picture::{Picture, Stage, Subject, drawn_targets};
use crate::analysis::graph::{Extent, Health};
use crate::source::{Severity, count, printable};
use crate::ui::action::Action;
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{caption, empty_state, flat_button, icon_button, padded, remainder, segmented, toolbar};

/// With less than this beside the switches, the export buttons are icons alone.
const ROOM_FOR_LABELS: f32 = 600.0;

#[derive(Default)]
pub struct GraphTab {
    shows_whole_target: bool,
    stage: Stage,
    camera: Camera,
    requested: Option<Subject>,
    work: Background<Picture>,
    picture: Option<Picture>,
}

impl GraphTab {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        if drawn_targets(scene.model).iter().all(|built| built.build.objects.is_empty()) {
            return empty_state(
                ui,
                Icon::Workflow,
                "Nothing to draw",
                "Open manifests to see what refers to what.",
                |ui| {
                    if ui.button(Action::OpenFolder.label()).clicked() {
                        scene.send(Action::OpenFolder);
                    }
                },
            );
        }
        toolbar(ui, |ui| self.toolbar(ui, scene));
        self.refresh(ui, scene);
        match &self.picture {
            Some(picture) => canvas::show(ui, scene, picture, &mut self.camera),
            None => _ = padded(ui, Ui::spinner),
        }
    }

    fn refresh(&mut self, ui: &Ui, scene: &mut Scene<'_>) {
        let centre = scene.selection.filter(|_| !self.shows_whole_target).map(|selection| selection.object);
        let extent = centre.map_or(Extent::Whole, Extent::Around);
        let subject = Subject { revision: scene.model.revision, extent, stage: self.stage };
        if self.requested.replace(subject) != Some(subject) {
            let model = scene.model.clone();
            self.work.request(Picture::cost(&model), move || Picture::of(&model, subject));
        }
        match self.work.poll(ui.ctx()) {
            Some(Ok(picture)) => {
                // An edit or a change of stage leaves the view where the user put it.
                if self.picture.as_ref().is_none_or(|old| !old.has_topic_of(&picture)) {
                    self.camera = Camera::default();
                }
                self.picture = Some(picture);
                ui.ctx().request_repaint();
            }
            Some(Err(fault)) => scene.send(Command::Notify(Severity::Error, format!("The graph failed: {fault}"))),
            None => {}
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let mut is_whole = self.shows_whole_target || scene.selection.is_none();
        let (model, is_joined) = (scene.model, drawn_targets(scene.model).len() > 1);
        let extents =
            [(false, "Around selection"), (true, if is_joined { "Whole environment" } else { "Whole target" })];
        let switch = ui.add_enabled_ui(scene.selection.is_some(), |ui| segmented(ui, &mut is_whole, &extents));
        if switch.inner {
            self.shows_whole_target = is_whole;
        }
        switch.response.on_disabled_hover_text("Select an object to see its neighbourhood");
        segmented(ui, &mut self.stage, &[(Stage::Before, "Before rewrite"), (Stage::After, "After rewrite")]);
        let Some(picture) = &self.picture else { return };
        let is_roomy = ui.available_width() > ROOM_FOR_LABELS;
        let export_button = |ui: &mut Ui, icon, name: &str| match is_roomy {
            true => flat_button(ui, (theme::icon(icon), name)).accessible_name(name),
            false => icon_button(ui, icon, name),
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if export_button(ui, Icon::Copy, "Copy Mermaid").clicked() {
                scene.send(Command::Copy { what: "Mermaid", text: picture.graph.to_mermaid() });
            }
            if export_button(ui, Icon::Download, "Export SVG").clicked() {
                scene.send(Command::Export { file_name: "graph.svg".into(), bytes: picture.graph.to_svg().into() });
            }
            ui.separator();
            if icon_button(ui, Icon::Scan, "Fit the graph").clicked() {
                self.camera = Camera::Fitted;
            }
            for (icon, name, factor) in [(Icon::ZoomIn, "Zoom in", 1.25), (Icon::ZoomOut, "Zoom out", 0.8)] {
                if icon_button(ui, icon, name).clicked() {
                    self.camera.zoom_by(factor);
                }
            }
            remainder(ui, |ui| {
                let name = match &model.built.target.environment {
                    Some(environment) if is_joined => environment.to_string(),
                    _ => model.target_title(&model.built.target),
                };
                if model.snapshot.built.len() > 1 {
                    caption(ui, &printable(&name), theme::colors(ui.ctx()).text);
                }
                summary(ui, picture);
            });
        });
    }
}

fn summary(ui: &mut Ui, picture: &Picture) {
    let (colors, graph) = (theme::colors(ui.ctx()), &picture.graph);
    let links = |health| graph.links.iter().filter(|link| link.health == health).count();
    let mut note = |text: String, color| caption(ui, &text, color);
    for (number, noun, color) in [
        (links(Health::Missed), "missed link", colors.error),
        (links(Health::Dangling), "dangling link", colors.warning),
    ] {
        if number > 0 {
            note(count(number, noun), color);
        }
    }
    if graph.left_out > 0 {
        note(format!("{} not shown", count(graph.left_out, "more object")), colors.warning)
            .on_hover_text("Select an object to see its neighbourhood, or draw all with kubeloupe list -o svg");
    }
    note(format!("{} in all", count(graph.links.len(), "link")), colors.text_quiet);
}
