//! Keeps the plan up to date, away from the window's thread.

use std::sync::{Arc, OnceLock};

use egui::{Context, Event};

use super::revision::RevisionWatch;
use crate::analysis::plan::{Entry, FailingSide, GroupedPlan, Section};
use crate::host::{Baseline, LoadedBaseline};
use crate::model::{Settings, Snapshot};
use crate::ui::background::Background;
use crate::ui::scene::Model;

pub struct Report {
    pub plan: GroupedPlan,
    pub lines: Vec<Line>,
}

/// One row of the list.
#[derive(Clone, Copy)]
pub enum Line {
    /// With the number of its entries.
    Heading(Section, usize),
    /// A position among the plan's entries.
    Entry(usize),
}

/// The error says why there is no plan.
pub type Outcome = Result<Report, String>;

/// Filled by the first job that needs it.
type BaselineCell = Arc<OnceLock<Result<LoadedBaseline, String>>>;

#[derive(Default)]
pub struct Planner {
    background: Background<(Baseline, Outcome)>,
    /// The baseline, the settings that it was read with, and its files.
    loaded: Option<(Baseline, Settings, BaselineCell)>,
    requested_revision: Option<u64>,
    latest: Option<(Baseline, Arc<Outcome>)>,
    last_shown: u64,
    watch: Option<RevisionWatch>,
}

impl Report {
    pub fn entry_at(&self, row: usize) -> Option<&Entry> {
        match self.lines.get(row)? {
            Line::Entry(position) => Some(&self.plan.entries[*position]),
            Line::Heading(..) => None,
        }
    }

    pub fn row_where(&self, is_wanted: impl Fn(&Entry) -> bool) -> Option<usize> {
        (0..self.lines.len()).find(|&row| self.entry_at(row).is_some_and(&is_wanted))
    }
}

impl Planner {
    pub fn reload(&mut self) {
        self.loaded = None;
    }

    /// While a new plan is being made, the previous one against the same baseline.
    pub fn latest(&mut self, ctx: &Context, model: &Arc<Model>, baseline: &Baseline) -> Option<Arc<Outcome>> {
        // While the user was away they may have made a commit or an export.
        let frame = ctx.cumulative_frame_nr();
        let was_hidden = std::mem::replace(&mut self.last_shown, frame) + 1 < frame;
        let has_moved = self.watch_of(ctx, model, baseline).is_some_and(|watch| watch.has_moved(frame));
        let may_be_stale =
            was_hidden || has_moved || ctx.input(|input| input.events.contains(&Event::WindowFocused(true)));
        // A cluster is read only for a click.
        if may_be_stale && !matches!(baseline, Baseline::Cluster(_)) {
            self.reload();
        }
        self.request(model, baseline);
        match self.background.poll(ctx) {
            Some(Ok((baseline, outcome))) => self.latest = Some((baseline, Arc::new(outcome))),
            Some(Err(panic)) => self.latest = Some((baseline.clone(), Arc::new(Err(panic)))),
            None => {}
        }
        self.latest.as_ref().filter(|(planned, _)| planned == baseline).map(|(_, outcome)| outcome.clone())
    }

    fn watch_of(&mut self, ctx: &Context, model: &Model, baseline: &Baseline) -> Option<&RevisionWatch> {
        let Baseline::Revision(revision) = baseline else {
            self.watch = None;
            return None;
        };
        self.watch.take_if(|watch| watch.revision != *revision);
        Some(self.watch.get_or_insert_with(|| RevisionWatch::start(ctx, model.snapshot.root.clone(), revision)))
    }

    fn request(&mut self, model: &Arc<Model>, baseline: &Baseline) {
        let is_current = self.requested_revision == Some(model.revision);
        if is_current && self.loaded.as_ref().is_some_and(|(loaded, ..)| loaded == baseline) {
            return;
        }
        let settings = Settings { recipe: Default::default(), ..(*model.snapshot.settings).clone() };
        // The other baselines are built from the files that are being edited.
        let is_apart = matches!(baseline, Baseline::Revision(_) | Baseline::Path(_) | Baseline::Cluster(_));
        let reusable = self.loaded.take().filter(|loaded| is_apart && (&loaded.0, &loaded.1) == (baseline, &settings));
        let cell = reusable.map(|(.., cell)| cell).unwrap_or_default();
        self.loaded = Some((baseline.clone(), settings, cell.clone()));
        self.requested_revision = Some(model.revision);
        let (model, baseline) = (model.clone(), baseline.clone());
        self.background.request(usize::MAX, move || {
            let loaded = cell.get_or_init(|| model.snapshot.load_baseline(&baseline).map_err(|it| it.to_string()));
            (baseline, loaded.as_ref().map_err(String::clone).and_then(|loaded| report(&model.snapshot, loaded)))
        });
    }
}

fn report(snapshot: &Snapshot, baseline: &LoadedBaseline) -> Outcome {
    let plan = snapshot.plan(baseline).map_err(|error| error.to_string())?;
    if let Some(failure) = plan.blocker() {
        let name = if failure.side == FailingSide::Baseline { "The baseline has" } else { "These files have" };
        return Err(format!("{name} an error at `{}`: {}", failure.place, failure.message));
    }
    let plan = GroupedPlan::of(&plan);
    let (mut lines, mut first) = (Vec::new(), 0);
    for (section, entries) in plan.sections() {
        lines.push(Line::Heading(section, entries.iter().map(|entry| entry.titles.len()).sum()));
        lines.extend((first..first + entries.len()).map(Line::Entry));
        first += entries.len();
    }
    Ok(Report { plan, lines })
}
