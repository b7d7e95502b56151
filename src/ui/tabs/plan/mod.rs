//! The Plan tab: what applying the scope over a baseline would do.
//!
//! `chooser` picks the baseline, `planner` makes the plan in the background, and `detail` shows one entry of it.

mod chooser;
mod detail;
mod planner;
mod revision;
#[cfg(test)]
mod tests;

use egui::{Align, Color32, Layout, Ui};

use self::chooser::Chooser;
use self::detail::Detail;
use self::planner::{Line, Planner, Report};
use crate::analysis::plan::{self, Entry, EntryKind, RemarkKind, Section, markdown};
use crate::deploy::TargetKey;
use crate::discover::ObjectIndex;
use crate::host::Baseline;
use crate::source::{Severity, count};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Colors, Icon};
use crate::ui::widgets::{
    Edge, ListEvent, Piece, Row, RowList, banner, caption, empty_state, icon_button, padded, split_panel, toolbar,
};

const LIST: &str = "Planned objects";
/// Of the tab's width.
const LIST_SHARE: f32 = 0.38;

#[derive(Default)]
pub struct PlanTab {
    chooser: Chooser,
    planner: Planner,
    detail: Detail,
    /// Kept by its first title and target, so that it outlasts a new plan.
    chosen: Option<(String, Option<TargetKey>)>,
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
                scene.send(Command::Copy { what: "the plan", text: markdown(&report.plan) });
            }
            if icon_button(ui, Icon::RefreshCw, "Read the baseline again").clicked() {
                self.planner.reload();
            }
            caption(ui, &report.plan.summary, theme::colors(ui.ctx()).text_quiet);
        });
    }

    fn report(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, baseline: &Baseline, report: &Report) {
        for notice in &report.plan.notices {
            banner(ui, Severity::Warning, notice, |_| ());
        }
        if report.plan.entries.iter().all(|entry| entry.section == Section::Gaps) {
            return self.no_changes(ui, scene, baseline, report);
        }
        let is_in_list =
            ui.memory(|memory| [LIST, detail::LIST].iter().any(|name| memory.has_focus(RowList::id(name))));
        self.follow_selection(scene, report, is_in_list);
        let is_chosen = |entry: &Entry| {
            self.chosen
                .as_ref()
                .is_some_and(|(title, target)| (title, target.as_ref()) == (&entry.titles[0], entry.targets.first()))
        };
        // The first row is a heading.
        let current = report.row_where(is_chosen).unwrap_or(1);
        split_panel(ui, "planned objects", Edge::Left, LIST_SHARE, |ui| {
            let list = RowList::new(LIST, report.lines.len(), Some(current));
            let event = list
                .show(ui, |ui, index| row(report, index, theme::colors(ui.ctx())).selected(index == current).show(ui));
            let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event else { return };
            let is_going_up = event == Some(ListEvent::Moved(index)) && index < current && index > 0;
            let past_heading = || report.entry_at(if is_going_up { index - 1 } else { index + 1 });
            if let Some(entry) = report.entry_at(index).or_else(past_heading) {
                self.choose(entry);
                if !entry.span.is_none() {
                    scene.send(Command::Track(entry.span));
                }
            }
        });
        if let Some(entry) = report.entry_at(current) {
            self.detail.show(ui, scene, entry, report.plan.has_several_targets);
        }
    }

    fn choose(&mut self, entry: &Entry) {
        self.chosen = Some((entry.titles[0].clone(), entry.targets.first().cloned()));
        self.detail.rewind();
    }

    /// Only a change of selection counts: a plan opens at its gravest row.
    fn follow_selection(&mut self, scene: &Scene<'_>, report: &Report, is_in_list: bool) {
        let Some((selection, object)) = scene.selection.zip(scene.selected_object()) else { return };
        let has_moved = self.followed.replace(selection.object).is_some_and(|former| former != selection.object);
        // A click on an entry moves the selection too, and that must not lead to another entry.
        if !has_moved || is_in_list {
            return;
        }
        let (id, target) = (object.id(), scene.model.built.target.key());
        let row = report.row_where(|entry| entry.objects.contains(&id) && entry.targets.contains(&target));
        if let Some(entry) = row.and_then(|row| report.entry_at(row)) {
            self.choose(entry);
        }
    }

    fn no_changes(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, baseline: &Baseline, report: &Report) {
        if *baseline != Baseline::BeforeRecipe || !scene.model.snapshot.recipe.is_empty() {
            if !report.plan.entries.is_empty() {
                let hint = "There are gaps, which Problems lists. What they are built from is the same on both sides.";
                return empty_state(ui, Icon::CircleCheck, "Nothing in sight would change", hint, |_| ());
            }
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

fn look(kind: &EntryKind, colors: &Colors) -> (Icon, Color32) {
    match kind {
        EntryKind::Objects { action: plan::Action::Invalid, .. } | EntryKind::BrokenTarget => {
            (Icon::CircleX, colors.error)
        }
        EntryKind::Objects { action: plan::Action::Replace, .. } => (Icon::RefreshCcwDot, colors.warning),
        EntryKind::Objects { action: plan::Action::Delete, .. } => (Icon::CircleMinus, colors.error),
        EntryKind::Objects { action: plan::Action::Create, .. } => (Icon::CirclePlus, colors.success),
        EntryKind::Objects { action: plan::Action::Update, .. } => (Icon::CircleArrowUp, colors.accent),
        EntryKind::Objects { action: plan::Action::None, .. } => (Icon::Info, colors.text_quiet),
        EntryKind::Image(_) => (Icon::Container, colors.accent),
        EntryKind::Gap => (Icon::EyeOff, colors.warning),
    }
}

/// Where the tags differ, the old digest would only push the new tag out of the row.
fn version_step(versions: [String; 2]) -> String {
    let tags = versions.each_ref().map(|version| version.split('@').next().filter(|tag| !tag.is_empty()));
    match tags {
        [Some(old), Some(new)] if old != new => format!("{old} → {new}"),
        _ => versions.join(" → "),
    }
}

fn row(report: &Report, index: usize, colors: &Colors) -> Row {
    let entry = match report.lines[index] {
        Line::Entry(position) => &report.plan.entries[position],
        Line::Heading(section, total) => {
            let color = if section == Section::Risks { colors.error } else { colors.text_strong };
            let title = Piece::strong(section.title(index == 0), color);
            return Row::new().with(title).with(Piece::small(total.to_string(), colors.text_quiet));
        }
    };
    let (icon, color) = look(&entry.kind, colors);
    let (row, title) = (Row::new().with(Piece::icon(icon, color, "")), &entry.titles[0]);
    let row = match &entry.kind {
        EntryKind::Objects { .. } => {
            let (kind, name) = title.split_once(' ').unwrap_or(("", title));
            row.with(Piece::text(kind, colors.text_quiet))
                .with(Piece::text(name.rsplit('/').next().unwrap_or(name), colors.text))
        }
        EntryKind::Image(change) => {
            let (name, [old, new]) = change.columns();
            let versions = version_step([old, new].map(|side| side.unwrap_or_else(|| "none".to_owned())));
            let row = row.with(Piece::text(name.rsplit('/').next().unwrap_or(name), colors.text));
            let moved = || Piece::small(format!("→ {}", name.split('/').next().unwrap_or(name)), colors.text_quiet);
            row.with(if change.is_renamed() { moved() } else { Piece::small(versions, colors.text_quiet) })
        }
        EntryKind::Gap | EntryKind::BrokenTarget => row.with(Piece::prose(title, colors.text)),
    };
    let others = entry.titles.len() - 1;
    let places = match (&entry.places()[..], entry.targets.len()) {
        _ if !report.plan.has_several_targets => None,
        ([], _) => None,
        ([(environments, _)], _) if matches!(environments.len(), 1 | 2) => Some(environments.join(", ")),
        ([(_, ids)], 1) => Some(ids[0].to_owned()),
        (_, targets) => Some(count(targets, "target")),
    };
    let loses_data = entry.remarks.iter().any(|remark| remark.kind == RemarkKind::Data);
    row.with((others > 0).then(|| Piece::small(format!("and {others} more"), colors.text_quiet)))
        .trailing(loses_data.then(|| Piece::icon(Icon::Database, colors.error, "data at stake")))
        .trailing(places.map(|places| Piece::small(places, colors.text_quiet)))
        .trailing(matches!(entry.kind, EntryKind::Objects { .. }).then(|| Piece::small(entry.label(), color)))
}
