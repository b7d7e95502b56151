//! A graph that is laid out and ready to draw.

use std::sync::Arc;

use crate::analysis::checks::Context;
use crate::analysis::graph::{Drawing, Extent, Graph, before_rewrites};
use crate::deploy::TargetKey;
use crate::discover::{Inventory, ObjectIndex};
use crate::model::Built;
use crate::ui::command::Command;
use crate::ui::scene::{Model, Selection};

/// More than this cannot be read at any zoom.
const MOST_OBJECTS: usize = 200;
const TYPICAL_OBJECT_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    Before,
    #[default]
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject {
    pub revision: u64,
    pub extent: Extent,
    pub stage: Stage,
}

pub struct Picture {
    pub subject: Subject,
    /// The targets that are drawn, each with its number of objects. The previewed one comes first.
    targets: Vec<(TargetKey, usize)>,
    pub graph: Graph,
    pub drawing: Drawing,
}

impl Picture {
    pub fn cost(model: &Model) -> usize {
        drawn_targets(model).iter().map(|built| built.build.objects.len()).sum::<usize>() * TYPICAL_OBJECT_BYTES
    }

    pub fn of(model: &Model, subject: Subject) -> Self {
        let drawn = drawn_targets(model);
        let objects = || drawn.iter().flat_map(|built| built.inventory().objects()).cloned().collect();
        let joined = (drawn.len() > 1).then(|| Inventory::new(objects(), model.built.discovery()));
        let context = Context { inventory: joined.as_ref().unwrap_or(model.inventory()), ..model.built.context() };
        let findings: Vec<_> = drawn.iter().flat_map(|built| built.findings()).cloned().collect();
        let graph = match subject.stage {
            Stage::After => Graph::new(&context, &findings, subject.extent, MOST_OBJECTS),
            Stage::Before => {
                let inventory = &before_rewrites(context.inventory, model.built.discovery());
                Graph::new(&Context { inventory, ..context }, &[], subject.extent, MOST_OBJECTS)
            }
        };
        let targets = drawn.iter().map(|built| (built.target.key(), built.inventory().objects().len())).collect();
        Self { subject, targets, drawing: Drawing::compact(&graph), graph }
    }

    /// Selects a drawn object in the target that deploys it.
    pub fn select(&self, drawn: Selection) -> Option<Command> {
        let mut index = drawn.object.0;
        for (key, length) in &self.targets {
            if index < *length {
                return Some(Command::SelectIn(key.clone(), Selection { object: ObjectIndex(index), ..drawn }));
            }
            index -= length;
        }
        None
    }

    pub fn has_topic_of(&self, other: &Self) -> bool {
        (&self.targets[0].0, self.subject.extent) == (&other.targets[0].0, other.subject.extent)
    }
}

/// The previewed target, and the others of the scope that land in its cluster.
pub fn drawn_targets(model: &Model) -> Vec<&Arc<Built>> {
    let environment = &model.built.target.environment;
    let others = model.snapshot.built.iter().filter(|built| !Arc::ptr_eq(built, &model.built));
    let peers = others.filter(|built| environment.is_some() && built.target.environment == *environment);
    std::iter::once(&model.built).chain(peers).collect()
}
