//! The faults found so far in one tree, and the way to each field that was looked at.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::schema::KubeVersion;
use crate::source::Fix;
use crate::yaml::{FieldPath, Step};

/// Past this many faults in one object, more would only bury the first.
pub const MOST_FAULTS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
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
    pub flaw: Flaw,
    pub problem: Problem,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

/// The end of a sentence that starts with the field's name.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    /// What the value must do. The value itself is put in later, unless it is secret.
    Must(String),
    Said(String),
}

/// A position in a [`Verdict`]'s record of steps. It spares each field a path of its own until one is at fault.
#[derive(Clone, Copy, Default)]
pub struct Trail(Option<usize>);

#[derive(Default)]
pub struct Verdict {
    /// The release whose fields and rules apply.
    pub release: KubeVersion,
    steps: RefCell<Vec<(Trail, Step)>>,
    faults: RefCell<Vec<Fault>>,
    /// Fields about which enough is said, with all below them.
    settled: RefCell<FxHashSet<FieldPath>>,
    /// Fields that seem missing only because they are misspelt or misplaced.
    excused: RefCell<Vec<FieldPath>>,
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

impl Verdict {
    pub fn new(release: KubeVersion) -> Self {
        Self { release, ..Self::default() }
    }

    pub fn extend(&self, trail: Trail, step: Step) -> Trail {
        let mut steps = self.steps.borrow_mut();
        steps.push((trail, step));
        Trail(Some(steps.len() - 1))
    }

    pub fn path(&self, trail: Trail) -> FieldPath {
        let Some(index) = trail.0 else { return FieldPath::ROOT };
        let (parent, step) = self.steps.borrow()[index].clone();
        let mut path = self.path(parent);
        path.push(step);
        path
    }

    /// Leaves out a fault that only follows from an earlier one.
    pub fn add(&self, fault: Fault) {
        let settled = |path: &FieldPath| self.settled.borrow().contains(path);
        if self.is_full() || std::iter::successors(Some(fault.path.clone()), FieldPath::parent).any(|at| settled(&at)) {
            return;
        }
        if matches!(fault.flaw, Flaw::UnknownField | Flaw::OtherRelease | Flaw::WrongType | Flaw::Missing) {
            self.settled.borrow_mut().insert(fault.path.clone());
        }
        // A mapping that "needs `a` or `b`" is excused by a misspelt `a`.
        let explains = |meant: &FieldPath| meant.covers(&fault.path) || meant.parent().as_ref() == Some(&fault.path);
        let mut faults = self.faults.borrow_mut();
        let is_repeat = fault.flaw == Flaw::Invalid && faults.iter().any(|known| known.repeats(&fault));
        let is_excused = fault.flaw == Flaw::Missing && self.excused.borrow().iter().any(explains);
        if !is_repeat && !is_excused {
            faults.push(fault);
        }
    }

    pub fn excuse(&self, path: FieldPath) {
        self.excused.borrow_mut().push(path);
    }

    pub fn is_full(&self) -> bool {
        self.faults.borrow().len() >= MOST_FAULTS
    }

    pub fn has(&self, is_meant: impl Fn(Flaw) -> bool) -> bool {
        self.faults.borrow().iter().any(|fault| is_meant(fault.flaw))
    }

    pub fn into_faults(self) -> Vec<Fault> {
        self.faults.into_inner()
    }
}
