//! The Plan tab: what applying this target over a baseline would do.

mod chooser;
mod detail;
mod planner;
mod revision;
#[cfg(test)]
mod tests;

use egui::{Align, Color32, Layout, Ui};

use self::chooser::Chooser;
use self::detail::Detail;
use self::planner::{Planner, Report};
use crate::analysis::plan::{self, Planned, PodEffect, markdown};
use crate::discover::ObjectIndex;
use crate::host::Baseline;
use crate::manifest::ObjectId;
use crate::source::Severity;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Colors, Icon};
use crate::ui::widgets::{
    Edge, ListEvent, Piece, Row, RowList, banner, caption, empty_state, icon_button, padded, split_panel, toolbar,
};

/// Of the tab's width.
const LIST_SHARE: f32 = 0.38;

#[derive(Default)]
pub struct PlanTab {
    chooser: Chooser,
    planner: Planner,
    detail: Detail,
    /// Kept by identity, so that it outlasts a new plan.
    chosen: Option<ObjectId>,
    /// The object that was selected elsewhere in the window when the tab last looked.
    followed: Option<ObjectIndex>,
}

impl PlanTab {
    /// Reads the baseline again.
    pub fn reload(&mut self) {
        self.planner.reload();
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let baseline = self.chooser.baseline(&scene.model.snapshot);
        let outcome = baseline.as_ref().and_then(|baseline| self.planner.latest(ui.ctx(), scene.model, baseline));
        toolbar(ui, |ui| self.toolbar(ui, scene, outcome.as_deref().and_then(|outcome| outcome.as_ref().ok())));
        match (baseline, outcome.as_deref()) {
            (None, _) => empty_state(ui, Icon::GitCompare, "Choose a baseline", self.chooser.hint(), |_| ()),
            (_, None) => drop(padded(ui, Ui::spinner)),
            (_, Some(Err(message))) => empty_state(ui, Icon::CircleX, "No plan can be made", message, |ui| {
                if ui.button("Try again").clicked() {
                    self.planner.reload();
                }
            }),
            (Some(baseline), Some(Ok(report))) => self.report(ui, scene, &baseline, report),
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, report: Option<&Report>) {
        self.chooser.show(ui, &scene.model.snapshot);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let Some(report) = report else { return };
            if icon_button(ui, Icon::Copy, "Copy as Markdown").clicked() {
                scene.send(Command::Copy { what: "the plan", text: markdown(None, &report.objects) });
            }
            if icon_button(ui, Icon::RefreshCw, "Read the baseline again").clicked() {
                self.planner.reload();
            }
            caption(ui, &report.summary, theme::colors(ui.ctx()).text_quiet);
        });
    }

    fn report(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, baseline: &Baseline, report: &Report) {
        for notice in &report.notices {
            banner(ui, Severity::Warning, notice, |_| ());
        }
        let rows = report.notable();
        if rows.is_empty() {
            return self.no_changes(ui, scene, baseline);
        }
        self.follow_selection(scene, report);
        let current = self.chosen.as_ref().and_then(|id| report.row_of(id)).unwrap_or_default();
        split_panel(ui, "planned objects", Edge::Left, LIST_SHARE, |ui| {
            let list = RowList::new("Planned objects", rows.len(), Some(current));
            let event = list
                .show(ui, |ui, index| row(&rows[index], theme::colors(ui.ctx())).selected(index == current).show(ui));
            if let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event {
                let planned = &rows[index];
                self.chosen = Some(planned.id.clone());
                self.detail.rewind();
                let span = planned.fields.first().map_or(planned.span, |field| field.span);
                if !span.is_none() {
                    scene.send(Command::Track(span));
                }
            }
        });
        self.detail.show(ui, scene, &rows[current]);
    }

    /// Only a change of selection counts: a plan opens at its gravest row.
    fn follow_selection(&mut self, scene: &Scene<'_>, report: &Report) {
        let Some((selection, object)) = scene.selection.zip(scene.selected_object()) else { return };
        if self.followed.replace(selection.object).is_some_and(|former| former != selection.object) {
            let id = object.id();
            if self.chosen.as_ref() != Some(&id) && report.row_of(&id).is_some() {
                self.chosen = Some(id);
                self.detail.rewind();
            }
        }
    }

    fn no_changes(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, baseline: &Baseline) {
        if *baseline != Baseline::BeforeRecipe || !scene.model.snapshot.recipe.is_empty() {
            let hint =
                "The cluster would store the same objects. Edit a file or add a rewrite to see what it would do.";
            return empty_state(ui, Icon::CircleCheck, "Nothing would change", hint, |_| ());
        }
        let hint = "Add a rewrite to see what it would update and what it would recreate, or compare with a commit.";
        empty_state(ui, Icon::GitCompare, "No rewrites to plan", hint, |ui| {
            if ui.button(Action::AddImageRule.label()).clicked() {
                scene.send(Action::AddImageRule);
            }
            if ui.button("Compare with the last commit").clicked() {
                self.chooser.choose_last_commit();
            }
        });
    }
}

fn look(action: plan::Action, colors: &Colors) -> (Icon, Color32) {
    match action {
        plan::Action::Invalid => (Icon::CircleX, colors.error),
        plan::Action::Replace => (Icon::RefreshCcwDot, colors.warning),
        plan::Action::Delete => (Icon::CircleMinus, colors.error),
        plan::Action::Create => (Icon::CirclePlus, colors.success),
        plan::Action::Update => (Icon::CircleArrowUp, colors.accent),
        plan::Action::None => (Icon::Info, colors.text_quiet),
    }
}

fn row(planned: &Planned, colors: &Colors) -> Row {
    let (icon, color) = look(planned.action, colors);
    let restarts = planned.pods.is_some_and(|effect| effect != PodEffect::NewPodsOnly);
    Row::new()
        .with(Piece::icon(icon, color, ""))
        .with(Piece::text(&planned.id.kind, colors.text_quiet))
        .with(Piece::text(&planned.id.name, colors.text))
        .trailing(planned.data_at_stake.map(|_| Piece::icon(Icon::Database, colors.error, "data at stake")))
        .trailing(restarts.then(|| Piece::small("affects pods", colors.text_quiet)))
        .trailing(Piece::small(planned.action.name(), color))
}
