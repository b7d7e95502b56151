//! One line of the tree, and what it stands for.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::deploy::Environment;
use crate::discover::{ObjectIndex, Site};
use crate::manifest::{GroupKind, Object};
use crate::model::Built;
use crate::source::{Code, FileId, Severity, Span};
use crate::ui::scene::Model;
use crate::yaml::FieldPath;

/// An object as one target deploys it, or the values of one of its charts that was not rendered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectRef {
    /// A position in the scope.
    pub target: usize,
    pub index: ObjectIndex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SiteRef {
    pub object: ObjectRef,
    pub field: usize,
}

pub enum Content {
    Kind(GroupKind),
    Section(&'static str),
    /// `sample` is one of the sites at this path; there are `count` in these files.
    Path {
        kind: GroupKind,
        pattern: FieldPath,
        sample: Box<Site>,
        count: usize,
    },
    Image {
        name: String,
        versions: usize,
    },
    File(FileId),
    Environment(Environment),
    Folder {
        name: String,
        targets: usize,
    },
    /// `position` is in the scope. `name` leaves out the folders above it in the tree.
    Target {
        position: usize,
        name: String,
    },
    /// One written object, once for each target that deploys it. Those with a problem come first.
    Object(Vec<ObjectRef>),
    /// One written field, likewise, and the distinct values that it is given.
    Site {
        copies: Vec<SiteRef>,
        values: Vec<SmolStr>,
    },
    Skipped(usize),
}

pub struct Line {
    pub depth: usize,
    pub content: Content,
    /// The lines below it end here.
    pub end: usize,
    /// The same in every model, so that folds outlast reloads.
    pub key: u64,
    pub starts_open: bool,
    /// The worst finding on it or below it.
    pub problem: Option<(Severity, Code)>,
    /// Whether an image on it or below it does not pull.
    pub fails_to_pull: bool,
}

impl ObjectRef {
    pub fn built(self, model: &Model) -> &Built {
        &model.snapshot.built[self.target]
    }

    pub fn object(self, model: &Model) -> &Arc<Object> {
        let (inventory, index) = self.built(model).holder_of(self.index);
        inventory.object(index)
    }

    pub fn sites(self, model: &Model) -> &[Site] {
        let (inventory, index) = self.built(model).holder_of(self.index);
        &inventory.sites(index).fields
    }
}

impl SiteRef {
    pub fn site(self, model: &Model) -> &Site {
        &self.object.sites(model)[self.field]
    }
}

impl Content {
    /// The place that the line stands for, if it stands for no object.
    pub fn place(&self, model: &Model) -> Option<Span> {
        match self {
            Self::File(file) => Some(Span::start_of(*file)),
            Self::Target { position, .. } => model.snapshot.definition_of(&model.snapshot.built[*position].target),
            Self::Skipped(index) => Some(Span::start_of(FileId::of(&model.snapshot.skipped()[*index].path))),
            _ => None,
        }
    }
}

impl Line {
    /// The copy that a click means: one with the problem that the line shows, or else the previewed target's.
    pub fn meant<T: Copy>(&self, copies: &[T], is_previewed: impl Fn(T) -> bool) -> T {
        let is_healthy = self.problem.is_none() && !self.fails_to_pull;
        copies.iter().copied().find(|&copy| is_healthy && is_previewed(copy)).unwrap_or(copies[0])
    }
}
