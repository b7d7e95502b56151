//! The plan of a whole workspace, target by target.

use std::borrow::Cow;

use super::wording::summary;
use super::{Action, FieldChange, ImageChange, Planned};
use crate::deploy::TargetKey;
use crate::manifest::ObjectId;
use crate::source::{Span, count};

/// No Secret's value is in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// Those of the new side in their order, then those that are gone.
    pub targets: Vec<TargetPlan>,
    /// What could not be seen and belongs to no target.
    pub unseen: Option<Unseen>,
    /// An error that belongs to no target, such as one in the configuration. With it, no target is compared.
    pub failure: Option<Failure>,
    /// What the user should know of how complete the baseline is.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TargetPlan {
    pub key: TargetKey,
    pub objects: Vec<Planned>,
    /// The objects that are valid and the same on both sides, which are most. Each has its position among `objects`.
    pub unchanged: Vec<(usize, ObjectId)>,
    pub images: Vec<ImageChange>,
    pub unseen: Option<Unseen>,
    /// With one it has no objects, since those that are missing would seem to be created or deleted. The exception is
    /// loose files of which both sides have the same broken ones.
    pub failure: Option<Failure>,
}

/// The first error of a build.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub side: FailingSide,
    pub message: String,
    /// `base/app.yaml:12`
    pub place: String,
    /// None in the baseline.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FailingSide {
    New,
    Baseline,
    Both,
}

/// The gaps of a target, and what is known of changes behind them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unseen {
    pub reasons: Vec<String>,
    /// Those that only the baseline has.
    pub former_reasons: Vec<String>,
    pub span: Span,
    /// Tells the gaps apart across targets, as `check` does. Those of the baseline if there are none now.
    pub identities: Vec<(Span, String)>,
    /// None if all that it is built from is the same on both sides.
    pub change: Option<UnseenChange>,
    /// Such as a chart's version and values.
    pub inputs: Vec<FieldChange>,
    /// The changed files that it reads and that hold none of its known objects.
    pub files: Vec<String>,
    /// The objects of one side that may be in the other's gap.
    pub uncompared: Vec<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnseenChange {
    Inputs,
    /// Only the object that declares the target differs.
    Declaration,
    NewTarget,
    /// The target is removed, and its tool deletes its objects.
    Deleted,
    Orphaned,
}

impl TargetPlan {
    pub fn new(key: TargetKey) -> Self {
        Self { key, objects: Vec::new(), unchanged: Vec::new(), images: Vec::new(), unseen: None, failure: None }
    }

    /// The new objects in their order, then those that are gone.
    pub fn every_object(&self) -> impl Iterator<Item = Cow<'_, Planned>> {
        let mut unchanged = self.unchanged.iter().peekable();
        let mut others = self.objects.iter().enumerate().peekable();
        std::iter::from_fn(move || {
            let next = others.peek().map_or(usize::MAX, |&(position, _)| position);
            match unchanged.next_if(|(position, _)| *position <= next) {
                Some((_, id)) => {
                    Some(Cow::Owned(Planned { is_untouched: true, ..Planned::of(id.clone(), Action::None) }))
                }
                None => others.next().map(|(_, planned)| Cow::Borrowed(planned)),
            }
        })
    }

    fn is_left_out(&self) -> bool {
        self.failure.is_some() && self.objects.is_empty() && self.unchanged.is_empty()
    }

    pub fn is_affected(&self) -> bool {
        self.objects.iter().any(|planned| planned.is_notable() && !planned.is_untouched || planned.moved_from.is_some())
            || self.unseen.as_ref().is_some_and(|unseen| unseen.change.is_some())
            || self.failure.as_ref().is_some_and(|failure| failure.side != FailingSide::Both)
    }
}

impl Plan {
    /// Without those that are valid and the same on both sides.
    pub fn objects(&self) -> impl Iterator<Item = &Planned> {
        self.targets.iter().flat_map(|target| &target.objects)
    }

    /// The error that leaves nothing to compare, if there is one.
    pub fn blocker(&self) -> Option<&Failure> {
        let first = self.targets.first().and_then(|target| target.failure.as_ref());
        self.failure.as_ref().or(first.filter(|_| self.targets.iter().all(TargetPlan::is_left_out)))
    }

    /// Whether a side has an error, or the server would refuse an object.
    pub fn has_errors(&self) -> bool {
        self.failure.is_some()
            || self.targets.iter().any(|target| target.failure.is_some())
            || self.objects().any(|planned| planned.action == Action::Invalid)
    }

    /// `2 to update, 9 unchanged; 2 of 7 targets affected; 1 gap`
    pub fn summary(&self) -> String {
        let mut parts = vec![summary(self.objects(), self.targets.iter().map(|target| target.unchanged.len()).sum())];
        if self.targets.len() > 1 {
            let affected = self.targets.iter().filter(|target| target.is_affected()).count();
            parts.push(format!("{affected} of {} targets affected", self.targets.len()));
        }
        let broken = self.targets.iter().filter(|target| target.is_left_out()).count();
        parts.extend((broken > 0).then(|| format!("{} not compared", count(broken, "broken target"))));
        let unseen = self.targets.iter().filter_map(|target| target.unseen.as_ref()).chain(&self.unseen);
        let gaps = unseen.flat_map(|it| &it.identities).collect::<rustc_hash::FxHashSet<_>>().len();
        let hides_change = self.targets.iter().filter_map(|it| it.unseen.as_ref()).any(|it| it.change.is_some());
        let caution = if hides_change { ", with changes that were not seen" } else { "" };
        parts.extend((gaps > 0).then(|| count(gaps, "gap") + caution));
        parts.join("; ")
    }
}
