//! The diagnoses that the tab shows, worked out off the window's thread.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::FailingImages;
use crate::analysis::pull::{self, Answers, ClusterPulls, Diagnosis, Event, Verdict};
use crate::discover::ObjectIndex;
use crate::source::Severity;
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene, Selection};
use crate::yaml::FieldPath;

/// About the text of one object.
const OBJECT_BYTES: usize = 1024;

pub struct Report {
    pub model: Arc<Model>,
    pub diagnoses: Vec<Diagnosis>,
    /// For each diagnosis, the position of its target in the scope.
    pub targets: Vec<usize>,
    /// Positions in `diagnoses`, a row each.
    pub groups: Vec<Vec<usize>>,
    /// One per group.
    pub verdicts: Vec<Verdict>,
    /// Those that a check would contact.
    pub registries: BTreeSet<SmolStr>,
    /// Events that fit no image.
    pub strays: Vec<Event>,
    pub failing: FailingImages,
    /// The group and the position of each image field.
    by_field: FxHashMap<(usize, ObjectIndex, FieldPath), (usize, usize)>,
}

impl Report {
    fn new(model: Arc<Model>, answers: &Answers, mut events: Vec<Event>, live: Option<&ClusterPulls>) -> Self {
        let scope = &model.snapshot.built;
        let each = model.snapshot.diagnoses(|target| model.findings_of(target).cloned().collect());
        let (mut diagnoses, targets): (Vec<_>, Vec<_>) = each.into_iter().unzip();
        if let Some(live) = live {
            live.add_platforms(&mut diagnoses);
            events.extend(live.events.iter().cloned());
        }
        let strays = pull::attach_events(&events, &mut diagnoses).into_iter().cloned().collect();
        for (diagnosis, &target) in diagnoses.iter_mut().zip(&targets) {
            diagnosis.add_answer(answers);
            model.snapshot.trace_origin(&scope[target], diagnosis);
        }
        let groups = pull::group(&diagnoses);
        let field = |position: usize| (targets[position], diagnoses[position].object, diagnoses[position].path.clone());
        let members = groups.iter().enumerate().flat_map(|(row, group)| group.iter().map(move |&at| (at, row)));
        Self {
            by_field: members.map(|(position, row)| (field(position), (row, position))).collect(),
            verdicts: groups.iter().map(|group| diagnoses[group[0]].verdict()).collect(),
            registries: diagnoses.iter().filter_map(|image| Some(image.request.as_ref()?.registry.clone())).collect(),
            failing: FailingImages::of(targets.iter().map(|&target| &scope[target].target).zip(&diagnoses)),
            model,
            diagnoses,
            targets,
            groups,
            strays,
        }
    }

    pub fn first_of(&self, group: usize) -> &Diagnosis {
        &self.diagnoses[self.groups[group][0]]
    }

    pub fn selection_of(&self, position: usize) -> Selection {
        Selection { object: self.diagnoses[position].object, path: self.diagnoses[position].path.clone() }
    }

    /// An object's position means something only in the snapshot that the report was made from.
    pub fn reveal(&self, position: usize, scene: &mut Scene<'_>) {
        if self.model.snapshot_revision == scene.model.snapshot_revision {
            let (built, diagnosis) = (&self.model.snapshot.built[self.targets[position]], &self.diagnoses[position]);
            scene.send(match built.is_values(diagnosis.object) {
                true => Command::GoToIn(built.target.key(), diagnosis.origin),
                false => Command::SelectIn(built.target.key(), self.selection_of(position)),
            });
        }
    }

    /// The group and the diagnosis of a selected image field.
    pub fn find(&self, target: usize, selection: &Selection) -> Option<(usize, &Diagnosis)> {
        let &(group, position) = self.by_field.get(&(target, selection.object, selection.path.clone()))?;
        Some((group, &self.diagnoses[position]))
    }
}

/// Keeps the last report on show while the next is made.
#[derive(Default)]
pub struct Reporter {
    shown: Option<Arc<Report>>,
    work: Background<Report>,
    /// The revision of the model that was last asked about, unless something else has changed since.
    asked: Option<u64>,
}

impl Reporter {
    pub fn invalidate(&mut self) {
        self.asked = None;
    }

    pub fn is_current(&self) -> bool {
        self.asked.is_some() && !self.work.is_busy()
    }

    pub fn latest(
        &mut self,
        ctx: &egui::Context,
        scene: &mut Scene<'_>,
        answers: &Answers,
        events: &[Event],
        live: Option<&Arc<ClusterPulls>>,
    ) -> Option<Arc<Report>> {
        if self.asked.replace(scene.model.snapshot_revision) != Some(scene.model.snapshot_revision) {
            let (model, answers, events, live) = (scene.model.clone(), answers.clone(), events.to_vec(), live.cloned());
            let may_run_helm = model.snapshot.settings.allow_exec;
            let bytes = if may_run_helm { usize::MAX } else { model.object_count() * OBJECT_BYTES };
            self.work.request(bytes, move || Report::new(model, &answers, events, live.as_deref()));
        }
        match self.work.poll(ctx) {
            Some(Ok(report)) => self.shown = Some(Arc::new(report)),
            Some(Err(panic)) => {
                scene.send(Command::Notify(Severity::Error, format!("The images could not be diagnosed: {panic}")))
            }
            None => {}
        }
        self.shown.clone()
    }
}
