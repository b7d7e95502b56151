//! The plan from one snapshot to another.
//!
//! Targets are matched first, and then their objects. Nothing is called created or deleted that may only be out of
//! sight: in a gap, in a target that does not build, or in another target of the same environment.

mod gaps;
mod matching;
mod objects;
mod random;
mod secret_variables;
mod target_pair;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use self::objects::Owners;
use self::target_pair::TargetPair;
use super::{Built, Snapshot};
use crate::analysis::plan::{FailingSide, Failure, Pair, Plan, TargetPlan, pair};
use crate::deploy::TargetKind;
use crate::manifest::Object;
use crate::source::{Finding, Span, map_in_turn};

struct Comparison<'a> {
    old: &'a Snapshot,
    new: &'a Snapshot,
    /// The folder of the baseline that stands for the new side's root.
    old_root: &'a Path,
    /// Of the old side and the new.
    owners: [OnceLock<Owners<'a>>; 2],
}

impl Snapshot {
    /// For a baseline whose files are at the same paths.
    pub fn plan_against(&self, old: &Self) -> Plan {
        let comparison = Comparison { old, new: self, old_root: &self.root, owners: Default::default() };
        comparison.plan(&comparison.matches())
    }

    /// For the given old and new builds of each target, be it shown or not. The objects in the result are not masked.
    pub(super) fn plan_targets(&self, old: &Self, targets: &[(&Arc<Built>, &Arc<Built>)]) -> Vec<TargetPlan> {
        let comparison = Comparison { old, new: self, old_root: &self.root, owners: Default::default() };
        map_in_turn(targets, |&(old, new)| comparison.plan_target(TargetPair { old: Some(old), new: Some(new) }))
    }

    /// For a baseline at other paths. None if the two have no target in common.
    pub fn plan_against_copy(&self, old: &Self) -> Option<Plan> {
        let comparison = Comparison { old, new: self, old_root: &old.root, owners: Default::default() };
        let matches = comparison.matches();
        matches.iter().any(|it| it.old.is_some() && it.new.is_some()).then(|| comparison.plan(&matches))
    }

    /// `sides` gives the live and the wanted objects to compare, for those of a target.
    pub fn plan_against_live(&self, sides: impl Fn(&[Arc<Object>]) -> Option<[Vec<Arc<Object>>; 2]>) -> Option<Plan> {
        let comparison = Comparison { old: self, new: self, old_root: &self.root, owners: Default::default() };
        let mut targets = Vec::new();
        for built in &self.built {
            let (both, mut plan) =
                (TargetPair { old: Some(built), new: Some(built) }, TargetPlan::new(built.target.key()));
            plan.failure = first_error(built).map(|error| self.failure(error, FailingSide::New));
            if plan.failure.is_none() {
                let [live, wanted] = sides(&built.build.objects)?;
                comparison.add_objects(&mut plan, both, pair(&live, &wanted, &built.discovery().schemas));
                plan.unseen = comparison.unseen(both, Vec::new());
            }
            targets.push(plan);
        }
        Some(comparison.finish(targets))
    }

    fn failure(&self, error: &Finding, side: FailingSide) -> Failure {
        let span = if side == FailingSide::Baseline { Span::NONE } else { error.span };
        Failure { side, message: self.masker().finding(error).message, place: self.place(error.span), span }
    }
}

fn first_error(built: &Built) -> Option<&Finding> {
    built.build.findings.iter().find(|finding| finding.is_error())
}

impl<'a> Comparison<'a> {
    fn plan(&self, matches: &[TargetPair<'a>]) -> Plan {
        self.finish(map_in_turn(matches, |&both| self.plan_target(both)))
    }

    fn finish(&self, targets: Vec<TargetPlan>) -> Plan {
        let error_of = |side: &Snapshot, name| {
            side.workspace_findings.iter().find(|finding| finding.is_error()).map(|error| side.failure(error, name))
        };
        let failure = error_of(self.new, FailingSide::New).or_else(|| error_of(self.old, FailingSide::Baseline));
        let targets = if failure.is_some() { Vec::new() } else { targets };
        let mut plan = Plan { targets, unseen: self.unseen_in_workspace(), failure, notices: Vec::new() };
        for side in [self.old, self.new] {
            side.masker().plan(&mut plan);
        }
        plan
    }

    /// Loose files are read one by one, so a template among them that is no YAML spoils no other.
    fn has_same_broken_files(&self, both: TargetPair<'a>) -> bool {
        let Some((old, new)) = both.old.zip(both.new).filter(|_| both.latest().target.kind == TargetKind::Files) else {
            return false;
        };
        let broken = |side: &Snapshot, built: &Built| -> Vec<_> {
            let errors = built.build.findings.iter().filter(|finding| finding.is_error());
            errors.map(|error| side.text(error.span.file).map(|source| source.text.clone())).collect()
        };
        broken(self.old, old) == broken(self.new, new)
    }

    fn plan_target(&self, both: TargetPair<'a>) -> TargetPlan {
        let mut plan = TargetPlan::new(both.latest().target.key());
        plan.failure = match [both.old, both.new].map(|built| built.and_then(|built| first_error(built))) {
            [None, Some(error)] => Some(self.new.failure(error, FailingSide::New)),
            [Some(_), Some(error)] => Some(self.new.failure(error, FailingSide::Both)),
            [Some(error), None] => Some(self.old.failure(error, FailingSide::Baseline)),
            [None, None] => None,
        };
        if plan.failure.is_some() && !self.has_same_broken_files(both) {
            return plan;
        }
        let [old, new] = [both.old, both.new].map(|built| built.map_or(&[][..], |built| &built.build.objects));
        let steady = self.without_random_values(both);
        let marked = secret_variables::with_former_values_marked(both);
        let old = marked.as_deref().unwrap_or(old);
        let mut pairs = pair(old, steady.as_deref().unwrap_or(new), &both.latest().discovery().schemas);
        let uncompared = pairs.extract_if(.., |pair| gaps::may_hide(both, pair)).map(|pair| match pair {
            Pair::Kept { new, .. } | Pair::Added { new, .. } => new.id(),
            Pair::Gone { old, .. } => old.id(),
        });
        plan.unseen = self.unseen(both, uncompared.collect());
        self.add_objects(&mut plan, both, pairs);
        plan
    }
}
