//! A graph that is laid out and ready to draw.

use std::path::PathBuf;

use crate::analysis::checks::Context;
use crate::analysis::graph::{Drawing, Extent, Graph, before_rewrites};
use crate::ui::scene::Model;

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
    target: PathBuf,
    pub graph: Graph,
    pub drawing: Drawing,
}

impl Picture {
    pub fn cost(model: &Model) -> usize {
        model.inventory().objects().len() * TYPICAL_OBJECT_BYTES
    }

    pub fn of(model: &Model, subject: Subject) -> Self {
        let context = model.built.context();
        let graph = match subject.stage {
            Stage::After => Graph::new(&context, model.built.findings(), subject.extent, MOST_OBJECTS),
            Stage::Before => {
                let inventory = &before_rewrites(context.inventory, model.snapshot.discovery());
                Graph::new(&Context { inventory, ..context }, &[], subject.extent, MOST_OBJECTS)
            }
        };
        Self { subject, target: model.built.target.path.clone(), drawing: Drawing::compact(&graph), graph }
    }

    pub fn has_topic_of(&self, other: &Self) -> bool {
        (&self.target, self.subject.extent) == (&other.target, other.subject.extent)
    }
}
