//! Which target of the baseline each new target is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, TargetPair, first_error, gaps};
use crate::analysis::plan::Identity;
use crate::deploy::{Environment, Target, TargetKind};
use crate::model::{Built, Snapshot};
use crate::source::{FileId, Finding, relative_path};

/// The id of a found target depends on which paths were opened, and its place does not.
fn name_of<'a>(target: &'a Target, root: &Path) -> (Option<&'a Environment>, TargetKind, String) {
    let name = if target.spec.is_some() { target.id.to_string() } else { relative_path(&target.path, root) };
    (target.environment.as_ref(), target.kind, name)
}

impl<'a> Comparison<'a> {
    pub(super) fn matches(&self) -> Vec<TargetPair<'a>> {
        let (old, new): (&'a Snapshot, &'a Snapshot) = (self.old, self.new);
        if let ([old], [new]) = (&old.built[..], &new.built[..]) {
            return vec![TargetPair { old: Some(old), new: Some(new) }];
        }
        let mut olds: indexmap::IndexMap<_, _> =
            old.built.iter().map(|built| (name_of(&built.target, self.old_root), Some(built))).collect();
        let mut take = |built: &'a Arc<Built>| olds.get_mut(&name_of(&built.target, &new.root))?.take();
        let mut matches: Vec<_> =
            new.built.iter().map(|built| TargetPair { old: take(built), new: Some(built) }).collect();
        let mut removed: Vec<_> = olds.into_values().filter(Option::is_some).collect();
        // The configuration may have put a folder into another environment.
        for both in matches.iter_mut().filter(|both| both.old.is_none() && both.latest().target.spec.is_none()) {
            let (_, kind, name) = name_of(&both.latest().target, &new.root);
            let is_same =
                |old: &Target| old.spec.is_none() && old.kind == kind && name_of(old, self.old_root).2 == name;
            both.old =
                removed.iter_mut().find(|old| old.is_some_and(|old| is_same(&old.target))).and_then(Option::take);
        }
        self.follow_renames(&mut matches, &mut removed);
        matches.extend(removed.into_iter().flatten().map(|built| TargetPair { old: Some(built), new: None }));
        matches.retain(|both| match (both.old, both.new) {
            (Some(old), None) => !self.is_elsewhere(old, self.old, self.new),
            (None, Some(new)) => !self.is_elsewhere(new, self.new, self.old),
            _ => true,
        });
        matches
    }

    /// Within an environment, objects are followed one by one. Outside of one, or where the environment itself has a
    /// new name, a new target is a removed one if it has most of its objects.
    fn follow_renames(&self, matches: &mut [TargetPair<'a>], removed: &mut [Option<&'a Arc<Built>>]) {
        let lasting: FxHashSet<_> = self.old.environments().into_iter().collect();
        let lasting: FxHashSet<_> = self.new.environments().into_iter().filter(|it| lasting.contains(it)).collect();
        let is_free = |built: &Built| built.target.environment.as_ref().is_none_or(|own| !lasting.contains(own));
        let identities = |built: &'a Arc<Built>| {
            let has_environment = built.target.environment.is_some();
            built.build.objects.iter().map(move |it| (has_environment, Identity::of(it, &built.discovery().schemas)))
        };
        let mut holders = FxHashMap::<_, Vec<usize>>::default();
        for (position, built) in removed.iter().enumerate().filter_map(|(position, built)| Some((position, (*built)?)))
        {
            for identity in identities(built).filter(|_| is_free(built)) {
                holders.entry(identity).or_default().push(position);
            }
        }
        for both in matches.iter_mut().filter(|both| both.old.is_none() && is_free(both.latest())) {
            let mut votes = std::collections::BTreeMap::<usize, usize>::new();
            for &position in identities(both.latest()).filter_map(|identity| holders.get(&identity)).flatten() {
                *votes.entry(position).or_default() += 1;
            }
            let is_most = |&(position, shared): &(usize, usize)| {
                removed[position].is_some_and(|old| 2 * shared > old.build.objects.len())
            };
            if let Some((position, _)) = votes.into_iter().rev().filter(is_most).max_by_key(|&(_, shared)| shared) {
                both.old = removed[position].take();
            }
        }
    }

    /// Whether a target that only one side lists is still there on the other, as a part of something or out of sight.
    fn is_elsewhere(&self, built: &Built, own: &Snapshot, other: &Snapshot) -> bool {
        let Some(parent) = built.target.parent.as_ref().and_then(|key| own.find(key)) else {
            let file = own.definition_of(&built.target).filter(|_| built.target.spec.is_none());
            return file.is_some_and(|span| self.is_used_by(other, span.file))
                || self.is_undeployed_folder(built, other);
        };
        let is_loose = parent.target.kind == TargetKind::Files && parent.target.environment.is_none();
        if is_loose && self.is_deployed_by(other, built.target.declared_at.file) {
            return true;
        }
        let Some(counterpart) = other.find(&parent.target.key()) else { return self.is_elsewhere(parent, own, other) };
        first_error(counterpart).is_some()
            || counterpart.declaration_findings.iter().any(|error| is_new_error(error, parent))
            || gaps::hides_more(counterpart, parent)
    }

    /// Loose files with a Flux Kustomization among them pass for a cluster's entry while nothing deploys them.
    fn is_undeployed_folder(&self, built: &Built, other: &Snapshot) -> bool {
        let is_deployed = |file: &PathBuf| {
            let file = FileId::of(&self.path_in(other, FileId::of(file)));
            other.all.iter().any(|it| it.target.spec.is_some() && it.uses(file))
        };
        let target = &built.target;
        target.kind == TargetKind::Files && target.environment.is_some() && target.files.iter().all(is_deployed)
    }

    /// A base is a target only while no overlay includes it, and a folder only while nothing deploys it.
    fn is_used_by(&self, side: &Snapshot, file: FileId) -> bool {
        let path = self.path_in(side, file);
        let is_user = |built: &Arc<Built>| {
            built.uses(FileId::of(&path)) || built.target.spec.is_some() && Some(&*built.target.path) == path.parent()
        };
        side.files.kind(&path).is_some() && side.all.iter().any(is_user)
    }

    /// Whether a declared target of that side deploys a file of the other.
    pub(super) fn is_deployed_by(&self, side: &Snapshot, file: FileId) -> bool {
        side.tree.deploys(&self.path_in(side, file))
    }

    /// Where that side has a file of the other.
    pub(super) fn path_in(&self, side: &Snapshot, file: FileId) -> PathBuf {
        let roots = [self.old_root, self.new.root.as_path()];
        let [from, to] = if std::ptr::eq(side, self.new) { roots } else { [roots[1], roots[0]] };
        file.path().strip_prefix(from).map_or_else(|_| file.path().to_owned(), |rest| to.join(rest))
    }

    /// Why the objects of a removed target stay all the same: the object that declares it is not pruned.
    pub(super) fn why_it_lasts(&self, removed: &Built) -> Option<&'static str> {
        let parent = self.old.find(removed.target.parent.as_ref()?)?;
        let kind = match removed.target.kind {
            TargetKind::Flux => "Kustomization",
            TargetKind::ArgoCd => "Application",
            _ => "HelmRelease",
        };
        let name = removed.target.id.0.split('@').next()?.rsplit([':', '/']).next()?;
        let object = parent.build.objects.iter().find(|object| object.kind() == kind && object.name() == name)?;
        let handling = |built: &Built| built.target.applier().handling(object, &parent.build.charts);
        let stays = match self.new.find(&parent.target.key()) {
            Some(now) => handling(now).unpruned,
            None => handling(parent).orphaned.or_else(|| self.why_it_lasts(parent)),
        };
        stays.map(|_| "the object that declares its target is not pruned")
    }
}

fn is_new_error(finding: &Finding, other: &Built) -> bool {
    finding.is_error() && other.declaration_findings.iter().all(|known| known.message != finding.message)
}
