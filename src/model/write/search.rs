//! Tries the goals' edits together, and moves each goal that fails on to its next approach, until the rest is proved.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::attempt::{Approach, Attempt, Attempts};
use super::chart_values::{ChartEdits, ChartJob, edit_values};
use super::goals::{Goal, Wanted};
use super::obstacle::Obstacle;
use super::proof::{Proof, SideEffect, Verdict};
use super::scope::WriteScope;
use crate::deploy::{Edit, EditFault, apply_all, halves};
use crate::model::Snapshot;
use crate::source::{FileId, FileUpdate, Span, map_in_turn};

/// Each build moves at least one goal on, and most often all that fail.
const MOST_BUILDS: usize = 32;

pub(super) struct Outcome {
    pub updates: Vec<FileUpdate>,
    pub after: Snapshot,
    /// The goals that were not reached, by position.
    pub left: Vec<(usize, Obstacle)>,
}

struct Progress {
    /// None once the goal is given up.
    current: Option<(Approach, Attempt)>,
    /// Why the line that sets the value could not take the change.
    obstacle: Option<Obstacle>,
}

/// Edits that stand or fall together, and the goals that need them.
struct Batch {
    goals: Vec<usize>,
    edits: Vec<Edit>,
}

type Failures = Vec<(usize, Obstacle)>;

pub(super) struct Search<'a> {
    scope: &'a WriteScope<'a>,
    goals: &'a [Goal],
    attempts: Attempts<'a>,
    progress: Vec<Progress>,
    file_obstacles: FxHashMap<FileId, Option<Obstacle>>,
    chart_edits: FxHashMap<ChartJob, ChartEdits>,
}

impl<'a> Search<'a> {
    pub fn new(scope: &'a WriteScope<'a>, goals: &'a [Goal]) -> Self {
        let progress = goals.iter().map(|goal| Progress { current: None, obstacle: goal.obstacle.clone() }).collect();
        let (file_obstacles, chart_edits) = Default::default();
        let mut search =
            Self { scope, goals, attempts: Attempts::new(scope, goals), progress, file_obstacles, chart_edits };
        for goal in (0..goals.len()).filter(|&goal| goals[goal].obstacle.is_none()) {
            search.start(goal, Some(Approach::TextAtOrigin));
        }
        search
    }

    pub fn run(mut self, proof: &Proof<'a>) -> Result<Outcome, String> {
        let mut builds = 0;
        while builds < MOST_BUILDS {
            let prepared = self.batches().and_then(|batches| Ok((self.updates(&batches)?, batches)));
            let (updates, batches) = match prepared {
                Ok(prepared) => prepared,
                Err(failures) => {
                    self.move_on(failures);
                    continue;
                }
            };
            builds += 1;
            let after = self.scope.after(&updates)?;
            let is_tried: Vec<_> = self.progress.iter().map(|progress| progress.current.is_some()).collect();
            let settings: Vec<_> = batches.iter().flat_map(|it| &it.edits).filter(|it| it.is_of_setting).collect();
            let Verdict { unreached, side_effects } = proof.judge(&after, &is_tried, &settings, &self.attempts.locator);
            let mut failures = self.blame(&side_effects, &batches);
            failures.extend(unreached.iter().filter(|&&goal| is_tried[goal]).map(|&goal| (goal, Obstacle::NoEffect)));
            if let Some(effect) = side_effects.first().filter(|_| failures.is_empty()) {
                return Err(format!("nothing is written, since even with no edit {}", effect.what));
            }
            if failures.is_empty() {
                let required = unreached.into_iter().filter(|&goal| !self.goals[goal].is_optional);
                let obstacle = |goal: usize| self.progress[goal].obstacle.clone().unwrap_or(Obstacle::NotFound);
                return Ok(Outcome { updates, after, left: required.map(|goal| (goal, obstacle(goal))).collect() });
            }
            self.move_on(failures);
        }
        Err("nothing is written: no edits were found that give the preview; try fewer rules or targets at once".into())
    }

    /// Takes the first approach, from `next` on, that has edits for the goal.
    fn start(&mut self, goal: usize, mut next: Option<Approach>) {
        self.progress[goal].current = None;
        while let Some(approach) = next.filter(|&approach| self.may_try(goal, approach)) {
            match self.attempts.of(&self.goals[goal], approach) {
                Ok(attempt) => {
                    self.progress[goal].current = Some((approach, attempt));
                    return;
                }
                Err(obstacle) => self.note(goal, approach, obstacle),
            }
            next = approach.next();
        }
    }

    fn may_try(&self, goal: usize, approach: Approach) -> bool {
        let obstacle = self.progress[goal].obstacle.as_ref();
        approach <= Approach::FieldAtOrigin
            || !self.goals[goal].is_optional && obstacle.is_none_or(|it| it.allows_override(self.scope.is_narrowed))
    }

    fn note(&mut self, goal: usize, approach: Approach, obstacle: Obstacle) {
        let known = &mut self.progress[goal].obstacle;
        if approach <= Approach::FieldAtOrigin && matches!(known, None | Some(Obstacle::NotFound)) {
            *known = Some(obstacle);
        }
    }

    fn move_on(&mut self, failures: Failures) {
        let mut first_of_each = IndexMap::new();
        for (goal, obstacle) in failures {
            first_of_each.entry(goal).or_insert(obstacle);
        }
        for (goal, obstacle) in first_of_each {
            let Some((approach, _)) = self.progress[goal].current else { continue };
            self.note(goal, approach, obstacle);
            self.start(goal, approach.next());
        }
    }

    /// Those of charts come first and those of optional goals last, since of two in conflict the earlier is kept.
    fn batches(&mut self) -> Result<Vec<Batch>, Failures> {
        let mut failures = Vec::new();
        let mut batches = self.chart_batches(&mut failures);
        let mut renamings = IndexMap::<_, Vec<_>>::new();
        for (goal, attempt) in self.current() {
            batches.push(Batch { goals: vec![goal], edits: attempt.edits.clone() });
            for renaming in &attempt.renamings {
                renamings.entry(renaming).or_default().push(goal);
            }
        }
        for (renaming, goals) in renamings {
            match self.attempts.keep_matching(renaming) {
                Ok(edits) => batches.push(Batch { goals, edits }),
                Err(obstacle) => failures.extend(goals.into_iter().map(|goal| (goal, obstacle.clone()))),
            }
        }
        batches.sort_by_key(|batch| self.is_optional(batch));
        for batch in &batches {
            let mut obstacles = batch.edits.iter().map(Edit::file).filter_map(|file| {
                self.file_obstacles.entry(file).or_insert_with(|| self.scope.obstacle_to(file.path())).clone()
            });
            if let Some(obstacle) = obstacles.next() {
                failures.extend(batch.goals.iter().map(|&goal| (goal, obstacle.clone())));
            }
        }
        if failures.is_empty() { Ok(batches) } else { Err(failures) }
    }

    fn current(&self) -> impl Iterator<Item = (usize, &Attempt)> {
        self.progress.iter().enumerate().filter_map(|(goal, progress)| Some((goal, &progress.current.as_ref()?.1)))
    }

    fn is_optional(&self, batch: &Batch) -> bool {
        batch.goals.iter().all(|&goal| self.goals[goal].is_optional)
    }

    fn chart_batches(&mut self, failures: &mut Failures) -> Vec<Batch> {
        let mut by_chart = BTreeMap::<_, (BTreeMap<_, _>, Vec<_>)>::new();
        for (goal, image) in self.current().filter_map(|(goal, attempt)| Some((goal, attempt.of_chart.as_ref()?))) {
            let (wanted, goals) = by_chart.entry((self.goals[goal].target, image.chart)).or_default();
            wanted.insert(image.old.clone(), image.new.clone());
            goals.push((goal, image.old.clone()));
        }
        let (jobs, goals): (Vec<ChartJob>, Vec<_>) =
            by_chart.into_iter().map(|((target, chart), (wanted, goals))| ((target, chart, wanted), goals)).unzip();
        let new_jobs: Vec<_> = jobs.iter().filter(|job| !self.chart_edits.contains_key(job)).cloned().collect();
        let scope = self.scope;
        let results = map_in_turn(&new_jobs, |job| edit_values(scope, job));
        for (job, (edits, left)) in new_jobs.into_iter().zip(results) {
            // The next round asks for the same without the images that are left.
            let mut rest = job.clone();
            rest.2.retain(|image, _| !left.contains_key(image));
            self.chart_edits.insert(rest, (edits.clone(), FxHashMap::default()));
            self.chart_edits.insert(job, (edits, left));
        }
        let mut batches = Vec::new();
        for (job, goals) in jobs.iter().zip(goals) {
            let (edits, left) = &self.chart_edits[job];
            failures
                .extend(goals.iter().filter_map(|(goal, old)| Some((*goal, Obstacle::Chart(left.get(old)?.clone())))));
            batches.push(Batch { goals: goals.into_iter().map(|(goal, _)| goal).collect(), edits: edits.clone() });
        }
        batches
    }

    fn updates(&self, batches: &[Batch]) -> Result<Vec<FileUpdate>, Failures> {
        let numbered =
            batches.iter().enumerate().flat_map(|(at, batch)| batch.edits.iter().map(move |edit| (at, edit)));
        let first_names: FxHashMap<_, _> =
            self.file_obstacles.keys().map(|&file| (file, self.scope.names_of(file)[0])).collect();
        apply_all(numbered, &|file| first_names[&file], &*self.scope.snapshot.files).map_err(|faults| {
            let failures = |(number, fault): (usize, EditFault)| {
                let Batch { goals, edits } = &batches[number];
                let obstacle = match fault {
                    EditFault::Conflict => Obstacle::Conflict,
                    EditFault::Layout => Obstacle::Layout(edits[0].file()),
                };
                goals.iter().map(move |&goal| (goal, obstacle.clone()))
            };
            faults.into_iter().flat_map(failures).collect()
        })
    }

    /// The goals whose edits most likely have these effects. A wrong guess costs a goal its best approach, and no more.
    fn blame(&self, effects: &[SideEffect], batches: &[Batch]) -> Failures {
        let mut by_source = FxHashMap::<Span, Vec<usize>>::default();
        let mut by_file = FxHashMap::<FileId, Vec<usize>>::default();
        let mut by_image = FxHashMap::<_, Vec<usize>>::default();
        for (number, batch) in batches.iter().enumerate().filter(|_| !effects.is_empty()) {
            for edit in &batch.edits {
                by_source.entry(edit.source).or_default().push(number);
                by_file.entry(edit.file()).or_default().push(number);
            }
            if let (&[goal], [_, ..]) = (&batch.goals[..], &batch.edits[..])
                && let Wanted::Fields { image: Some(image), .. } = &self.goals[goal].wanted
            {
                by_image.entry(halves(&image.old).0).or_default().push(number);
            }
        }
        by_source.remove(&Span::NONE);
        let mut blamed = IndexMap::new();
        let mut unexplained = IndexMap::new();
        for effect in effects {
            let mut suspects: Vec<_> =
                effect.sources.iter().filter_map(|it| by_source.get(it)).flatten().copied().collect();
            if let Some(of_image) = by_image.get(halves(&effect.old_text).0).filter(|_| suspects.is_empty()) {
                let is_near = |&number: &usize| self.scope.may_read(effect.target, batches[number].edits[0].file());
                suspects.extend(of_image.iter().copied().filter(is_near));
            }
            if suspects.is_empty() {
                unexplained.entry(effect.target).or_insert(effect);
            }
            self.accuse(suspects, effect, batches, &mut blamed);
        }
        // An effect that is explained may be the cause of the others.
        if !blamed.is_empty() {
            unexplained.clear();
        }
        for effect in unexplained.into_values() {
            let near = by_file.iter().filter(|(file, _)| self.scope.may_read(effect.target, **file));
            let mut suspects: Vec<_> = near.flat_map(|(_, numbers)| numbers).copied().collect();
            if suspects.is_empty() {
                suspects.extend(by_file.values().flatten());
            }
            self.accuse(suspects, effect, batches, &mut blamed);
        }
        let failures = |(number, what): (usize, &String)| {
            let obstacle = Obstacle::SideEffect(what.clone());
            batches[number].goals.iter().map(move |&goal| (goal, obstacle.clone()))
        };
        blamed.into_iter().flat_map(failures).collect()
    }

    fn accuse<'e>(
        &self,
        mut suspects: Vec<usize>,
        effect: &'e SideEffect,
        batches: &[Batch],
        blamed: &mut IndexMap<usize, &'e String>,
    ) {
        if suspects.iter().any(|&number| self.is_optional(&batches[number])) {
            suspects.retain(|&number| self.is_optional(&batches[number]));
        }
        for number in suspects {
            blamed.entry(number).or_insert(&effect.what);
        }
    }
}
