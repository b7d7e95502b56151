//! Targets that deploy the same objects but for a few values, such as small overlays of one base.
//!
//! Siblings share one index, and the first to be checked keeps its findings with what each check read. Another sibling
//! takes an object's findings if none of that differs for it, so a base is checked once.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};

use super::built::Contents;
use crate::analysis::checks::check_object;
use crate::analysis::{Context, Peer, Peers, Placement};
use crate::deploy::Target;
use crate::discover::{IndexKey, ObjectIndex, ObjectReads};
use crate::source::{Finding, map_in_turn};

/// Indexes all targets. For each that has siblings, returns the position of the first of them.
pub(super) fn index_all(members: &[Arc<Contents>]) -> Vec<Option<usize>> {
    let digests = map_in_turn(members, |member| digest(member));
    let mut first_with_digest = FxHashMap::default();
    let pairs = digests.iter().enumerate().map(|(own, digest)| (own, *first_with_digest.entry(digest).or_insert(own)));
    let (firsts, others): (Vec<_>, Vec<_>) = pairs.partition(|(own, first)| own == first);
    map_in_turn(&firsts, |&(own, _)| _ = members[own].inventory());
    let is_sibling = map_in_turn(&others, |&(own, first)| members[own].take_index_of(&members[first]));
    let mut first_siblings = vec![None; members.len()];
    for (&(own, first), _) in others.iter().zip(is_sibling).filter(|(_, is_sibling)| *is_sibling) {
        (first_siblings[own], first_siblings[first]) = (Some(first), Some(first));
    }
    first_siblings
}

/// Equal for siblings.
fn digest(contents: &Contents) -> u64 {
    let mut hasher = FxHasher::default();
    (Arc::as_ptr(&contents.view), Placement::of(&contents.target)).hash(&mut hasher);
    for object in &contents.build.objects {
        (object.span(), object.name(), object.namespace()).hash(&mut hasher);
    }
    hasher.finish()
}

/// What the checks found in one of the siblings.
pub(super) struct SharedChecks {
    contents: Arc<Contents>,
    /// None where the result holds for that target alone.
    objects: Vec<Option<ObjectChecks>>,
}

struct ObjectChecks {
    findings: Vec<Arc<Finding>>,
    read: Vec<ObjectIndex>,
    /// What it asked the peers for, none of which had it.
    absent: Vec<IndexKey>,
}

impl SharedChecks {
    pub fn new(contents: &Arc<Contents>, context: &Context<'_>) -> Self {
        let check = |position| {
            let peers = AbsenceRecorder { inner: context.peers, absent: Mutex::new(Some(Vec::new())) };
            let (findings, reads) = context.inventory.recording(|inventory| {
                check_object(&Context { inventory, peers: &peers, ..*context }, ObjectIndex(position))
            });
            let ObjectReads::These(read) = reads else { return None };
            let absent = peers.absent.into_inner().unwrap_or_else(PoisonError::into_inner)?;
            Some(ObjectChecks { findings: findings.into_iter().map(Arc::new).collect(), read, absent })
        };
        let objects = (0..contents.build.objects.len()).into_par_iter().with_min_len(16).map(check).collect();
        Self { contents: contents.clone(), objects }
    }

    /// The findings of an object of a sibling, if the checks would read the same there. It makes those reads through
    /// `context`, so that a record of them is complete.
    pub fn findings_in(&self, context: &Context<'_>, index: ObjectIndex) -> Option<Vec<Arc<Finding>>> {
        let known = self.objects[index.0].as_ref()?;
        let is_same =
            |&read: &ObjectIndex| Arc::ptr_eq(context.inventory.object(read), &self.contents.build.objects[read.0]);
        let holds =
            known.read.iter().all(is_same) && known.absent.iter().all(|&key| context.peers.with(key).is_empty());
        holds.then(|| known.findings.clone())
    }
}

struct AbsenceRecorder<'a> {
    inner: &'a dyn Peers,
    /// None once the check has learnt more of its peers than that something is absent.
    absent: Mutex<Option<Vec<IndexKey>>>,
}

impl AbsenceRecorder<'_> {
    fn note(&self, absent_key: Option<IndexKey>) {
        let mut absent = self.absent.lock().unwrap_or_else(PoisonError::into_inner);
        match (&mut *absent, absent_key) {
            (Some(keys), Some(key)) => keys.push(key),
            _ => *absent = None,
        }
    }
}

impl Peers for AbsenceRecorder<'_> {
    fn with(&self, key: IndexKey) -> Vec<Peer<'_>> {
        let peers = self.inner.with(key);
        self.note(peers.is_empty().then_some(key));
        peers
    }

    fn may_hide(&self, namespace: Option<&str>) -> bool {
        self.note(None);
        self.inner.may_hide(namespace)
    }

    fn may_hide_outside_releases(&self, namespace: Option<&str>) -> bool {
        self.note(None);
        self.inner.may_hide_outside_releases(namespace)
    }

    fn placement(&self) -> Placement {
        self.inner.placement()
    }

    fn own(&self) -> Option<&Target> {
        self.note(None);
        self.inner.own()
    }
}
