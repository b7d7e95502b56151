//! The Pull tab: every image with its verdict, and for the selected one its cause, fix and steps.
//!
//! A report holds the offline diagnoses. A pasted event, the cluster's pods and the registries' answers add steps to
//! them, and the last two are fetched only when the user asks.

mod detail;
mod event;
mod failing;
mod online;
mod pods;
mod report;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Align, Color32, Context, Layout, Panel, Response, ScrollArea, Ui};

use self::event::EventForm;
pub use self::failing::FailingImages;
use self::online::Online;
use self::pods::FailingPods;
use self::report::{Report, Reporter};
use crate::analysis::pull::{Diagnosis, Verdict, tally};
use crate::source::Severity;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::{Scene, Selection};
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, caption, empty_state, padded, toolbar};

/// The part of the tab's width that the list of images takes at first.
const LIST_SHARE: f32 = 0.3;

#[derive(Default)]
pub struct PullTab {
    reporter: Reporter,
    online: Online,
    event: EventForm,
    pods: FailingPods,
    failing: FailingImages,
    page: Page,
    /// The last image field that was selected, here or elsewhere in the window, with its target's position.
    chosen: Option<(usize, Selection)>,
    /// An event was just given, and its image is to be shown once it is known.
    awaits_event: bool,
    workspace: PathBuf,
}

/// What is shown beside the list.
#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Image,
    Options,
    Event,
    Cluster,
}

impl PullTab {
    /// While the tab is hidden, it works only to keep its marks true, or if they are wanted from the start.
    pub fn failing_images(&mut self, ctx: &Context, scene: &mut Scene<'_>, is_wanted: bool) -> FailingImages {
        let has_heard = !self.online.answers().is_empty() || self.pods.pulls().is_some();
        if is_wanted || has_heard || !self.failing.is_empty() || self.online.is_busy() || self.pods.is_busy() {
            self.update(ctx, scene);
        }
        self.failing.clone()
    }

    fn update(&mut self, ctx: &Context, scene: &mut Scene<'_>) -> Option<Arc<Report>> {
        let snapshot = &scene.model.snapshot;
        if self.workspace != snapshot.root {
            *self = Self { workspace: snapshot.root.clone(), ..Self::default() };
        }
        let has_new_pods = self.pods.poll(ctx, snapshot.settings.cluster.as_ref().map(|state| &state.context));
        self.awaits_event |= has_new_pods;
        if self.online.take_answers() || has_new_pods {
            self.reporter.invalidate();
        }
        let report = self.reporter.latest(ctx, scene, self.online.answers(), self.event.events(), self.pods.pulls())?;
        if self.failing != report.failing {
            self.failing = report.failing.clone();
            ctx.request_repaint();
        }
        Some(report)
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let Some(report) = self.update(ui.ctx(), scene) else {
            padded(ui, Ui::spinner);
            return;
        };
        if report.diagnoses.is_empty() {
            return empty_state(ui, Icon::Package, "No images here", "Open manifests that hold a workload.", |ui| {
                if ui.button(Action::OpenFolder.label()).clicked() {
                    scene.send(Action::OpenFolder);
                }
            });
        }
        self.follow(&report, scene);
        toolbar(ui, |ui| self.toolbar(ui, scene, &report));
        let chosen = self.chosen.as_ref().and_then(|(target, chosen)| report.find(*target, chosen));
        let (current, diagnosis) = chosen.unwrap_or((0, report.first_of(0)));
        let list = Panel::left("pull images").frame(egui::Frame::NONE).default_size(ui.available_width() * LIST_SHARE);
        list.show(ui, |ui| self.list(ui, scene, &report, current));
        ScrollArea::vertical().id_salt(("pull page", self.page as u8, current)).auto_shrink(false).show(ui, |ui| {
            padded(ui, |ui| match self.page {
                Page::Image => detail::show(ui, scene, &report, current, diagnosis),
                Page::Options => self.online.options(ui),
                Page::Event if self.event.show(ui, &report.strays) => {
                    self.reporter.invalidate();
                    self.awaits_event = true;
                    ui.ctx().request_repaint();
                }
                Page::Event => {}
                Page::Cluster => self.pods.page(ui, &report),
            });
        });
    }

    fn follow(&mut self, report: &Report, scene: &mut Scene<'_>) {
        let target = scene.model.position;
        if let Some(selection) = scene.selection.filter(|selection| report.find(target, selection).is_some()) {
            self.chosen = Some((target, selection.clone()));
        }
        if self.reporter.is_current()
            && std::mem::take(&mut self.awaits_event)
            && let Some(position) = report.diagnoses.iter().position(Diagnosis::has_event)
        {
            self.choose(report, position, scene);
        }
    }

    fn choose(&mut self, report: &Report, position: usize, scene: &mut Scene<'_>) {
        (self.chosen, self.page) = (Some((report.targets[position], report.selection_of(position))), Page::Image);
        report.reveal(position, scene);
    }

    fn toolbar(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, report: &Report) {
        if let Err(message) = self.online.controls(ui, report) {
            scene.send(Command::Notify(Severity::Error, message));
            self.page = Page::Options;
        }
        if self.pods.button(ui, report) {
            self.page = Page::Cluster;
        }
        for (page, icon, name) in
            [(Page::Options, Icon::Settings2, "Options"), (Page::Event, Icon::ClipboardPaste, "Paste an event")]
        {
            let is_open = self.page == page;
            if ui.selectable_label(is_open, (theme::icon(icon), name)).accessible_name(name).clicked() {
                self.page = if is_open { Page::Image } else { page };
                self.event.focus_when_shown();
            }
        }
        if let Some((status, has_more)) = self.pods.status(ui.ctx(), report) {
            let (colors, is_open) = (theme::colors(ui.ctx()), self.page == Page::Cluster);
            let text = egui::RichText::new(status).color(if has_more { colors.warning } else { colors.text_quiet });
            if ui.selectable_label(is_open, text).clicked() {
                self.page = if is_open { Page::Image } else { Page::Cluster };
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (verdict, words) in tally(&report.verdicts).collect::<Vec<_>>().into_iter().rev() {
                caption(ui, &words, look(ui, verdict).1);
            }
        });
    }

    fn list(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, report: &Report, current: usize) {
        let list = RowList::new("Images to pull", report.groups.len(), Some(current));
        let event = list.show(ui, |ui, group| row(ui, report, group, group == current && self.page == Page::Image));
        if let Some(ListEvent::Moved(group) | ListEvent::Activated(group)) = event {
            let uses = &report.groups[group];
            let previewed = uses.iter().find(|&&position| report.targets[position] == scene.model.position);
            self.choose(report, *previewed.unwrap_or(&uses[0]), scene);
        }
    }
}

fn row(ui: &mut Ui, report: &Report, group: usize, is_selected: bool) -> Response {
    let (colors, diagnosis, verdict) = (theme::colors(ui.ctx()), report.first_of(group), report.verdicts[group]);
    let (icon, color) = look(ui, verdict);
    let others = report.groups[group].len() - 1;
    let users =
        if others == 0 { diagnosis.subject.name.to_string() } else { format!("{} +{others}", diagnosis.subject.name) };
    Row::new()
        .selected(is_selected)
        .with(Piece::icon(icon, color, verdict.name()))
        .with(Piece::code(&diagnosis.value, colors.text))
        .trailing(Piece::small(users, colors.text_quiet))
        .show(ui)
}

fn look(ui: &Ui, verdict: Verdict) -> (Icon, Color32) {
    let colors = theme::colors(ui.ctx());
    match verdict {
        Verdict::Fails => (Icon::CircleX, colors.error),
        Verdict::Suspect => (Icon::TriangleAlert, colors.warning),
        Verdict::Unverified => (Icon::CircleDashed, colors.text_quiet),
        Verdict::Pullable => (Icon::CircleCheck, colors.success),
    }
}
