//! The faults found so far in one tree, and the way to each field that was looked at.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::schema::KubeVersion;
use crate::source::Fix;
use crate::yaml::{FieldPath, Step};

/// Past this many faults in one object, more would only bury the first.
pub const MOST_FAULTS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    UnknownField,
    /// A field that only earlier or later releases have.
    OtherRelease,
    /// The server cannot read the value as the type that it must have.
    WrongType,
    /// Something that the field needs is not there, be it in the field or elsewhere in the object.
    Missing,
    Invalid,
    InvalidKey,
    /// No fault of the object's: a rule was beyond us.
    Unchecked,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub path: FieldPath,
    pub kind: FaultKind,
    pub problem: Problem,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

/// The end of a sentence that starts with the field's name.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    /// What the value must do. The value itself is put in later, unless it is secret.
    Must(String),
    Text(String),
}

/// A field's path, as an index into the steps of a [`FaultLog`]. The path itself is built only for a fault.
#[derive(Clone, Copy, Default)]
pub struct PathId(Option<usize>);

#[derive(Default)]
pub struct FaultLog {
    /// The release whose fields and rules apply.
    pub release: KubeVersion,
    steps: RefCell<Vec<(PathId, Step)>>,
    found: RefCell<Vec<Fault>>,
    /// Fields with a fault that hides any other at or below them.
    blocked: RefCell<FxHashSet<FieldPath>>,
    /// Fields that seem missing only because they are misspelt or misplaced.
    meant: RefCell<Vec<FieldPath>>,
}

impl Fault {
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// One demand on a value is enough at a time.
    fn repeats(&self, other: &Self) -> bool {
        let demands = matches!((&self.problem, &other.problem), (Problem::Must(_), Problem::Must(_)));
        self.path == other.path && (demands || self.problem == other.problem)
    }
}

impl FaultLog {
    pub fn new(release: KubeVersion) -> Self {
        Self { release, ..Self::default() }
    }

    pub fn extend(&self, path_id: PathId, step: Step) -> PathId {
        let mut steps = self.steps.borrow_mut();
        steps.push((path_id, step));
        PathId(Some(steps.len() - 1))
    }

    pub fn path(&self, path_id: PathId) -> FieldPath {
        let Some(index) = path_id.0 else { return FieldPath::ROOT };
        let (parent, step) = self.steps.borrow()[index].clone();
        let mut path = self.path(parent);
        path.push(step);
        path
    }

    /// Leaves out a fault that only follows from an earlier one.
    pub fn add(&self, fault: Fault) {
        let blocked = |path: &FieldPath| self.blocked.borrow().contains(path);
        if self.is_full() || std::iter::successors(Some(fault.path.clone()), FieldPath::parent).any(|at| blocked(&at)) {
            return;
        }
        if matches!(
            fault.kind,
            FaultKind::UnknownField | FaultKind::OtherRelease | FaultKind::WrongType | FaultKind::Missing
        ) {
            self.blocked.borrow_mut().insert(fault.path.clone());
        }
        // A mapping that "needs `a` or `b`" is explained by a misspelt `a`.
        let explains = |meant: &FieldPath| meant.covers(&fault.path) || meant.parent().as_ref() == Some(&fault.path);
        let mut faults = self.found.borrow_mut();
        let is_repeat = fault.kind == FaultKind::Invalid && faults.iter().any(|known| known.repeats(&fault));
        let is_explained = fault.kind == FaultKind::Missing && self.meant.borrow().iter().any(explains);
        if !is_repeat && !is_explained {
            faults.push(fault);
        }
    }

    pub fn mark_as_meant(&self, path: FieldPath) {
        self.meant.borrow_mut().push(path);
    }

    pub fn is_full(&self) -> bool {
        self.found.borrow().len() >= MOST_FAULTS
    }

    pub fn has(&self, is_meant: impl Fn(FaultKind) -> bool) -> bool {
        self.found.borrow().iter().any(|fault| is_meant(fault.kind))
    }

    pub fn into_faults(self) -> Vec<Fault> {
        self.found.into_inner()
    }
}
