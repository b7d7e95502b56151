//! Which targets are deployed together, and finding objects across them.
//!
//! In an environment, a target's peers are that environment's other targets. Without one, they are all targets that
//! are not alternatives to it.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::built::{Contents, once};
use super::siblings::{self, SharedChecks};
use crate::analysis::{Context, Peer, Peers, Placement};
use crate::deploy::{Environment, Target, TargetKind};
use crate::discover::IndexKey;
use crate::manifest::Object;
use crate::source::map_in_turn;
use crate::tools::Hides;

/// Which targets are worth asking about something. A target looks only at the holders that may be its peers.
#[derive(Default)]
struct Directory {
    by_environment: FxHashMap<Environment, Holders>,
    /// All targets, for those that have no environment. Empty if there are no such.
    everywhere: Holders,
    /// For each target that has siblings, the position of the first of them.
    first_siblings: Vec<Option<usize>>,
}

/// Targets by their positions, in order.
#[derive(Default)]
struct Holders {
    by_key: FxHashMap<IndexKey, Vec<u32>>,
    gaps: Vec<(usize, Hides)>,
}

impl Holders {
    fn add(&mut self, position: usize, member: &Contents, keys: impl Iterator<Item = IndexKey>) {
        self.gaps.extend(
            member.gaps().map(|gap| (position, gap.hides.clone())).filter(|(_, hides)| *hides != Hides::Values),
        );
        for key in keys {
            let holders = self.by_key.entry(key).or_default();
            if holders.last() != Some(&(position as u32)) {
                holders.push(position as u32);
            }
        }
    }
}

/// All targets of a snapshot.
pub(super) struct Group {
    members: Vec<Arc<Contents>>,
    /// What each gap may hold, with the position of its target.
    gaps: Vec<(usize, Hides)>,
    directory: OnceLock<Arc<Directory>>,
    /// By the position of the first sibling.
    shared_checks: Vec<OnceLock<SharedChecks>>,
}

/// What may have happened to a target's peers since the former snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PeerChange {
    None,
    /// Their objects have the same names and labels, and their gaps are the same.
    Values,
    Any,
}

/// How far a check looked into the peers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PeerUse {
    None,
    /// It asked for a key that none has, or about gaps.
    Directory,
    Objects,
}

impl PeerChange {
    pub fn outdates(self, used: PeerUse) -> bool {
        matches!((self, used), (Self::Any, PeerUse::Directory) | (Self::Any | Self::Values, PeerUse::Objects))
    }
}

impl Group {
    /// Also says for each member what has happened to its peers.
    pub fn new(members: Vec<Arc<Contents>>, former: Option<&Self>) -> (Arc<Self>, Vec<PeerChange>) {
        let hiding = members.iter().enumerate().flat_map(|(at, it)| it.gaps().map(move |gap| (at, gap.hides.clone())));
        let gaps: Vec<_> = hiding.filter(|(_, hides)| *hides != Hides::Values).collect();
        let is_alike = |(old, new): (&Arc<Contents>, &Arc<Contents>)| {
            Arc::ptr_eq(old, new) || old.target == new.target && old.is_indexed_like(new)
        };
        let former = former.filter(|it| {
            it.members.len() == members.len() && it.gaps == gaps && it.members.iter().zip(&members).all(is_alike)
        });
        let changes = match former {
            None => vec![PeerChange::Any; members.len()],
            Some(former) => {
                let is_edited: Vec<_> = former.members.iter().zip(&members).map(|(a, b)| !Arc::ptr_eq(a, b)).collect();
                let edits = is_edited.iter().filter(|&&is_edited| is_edited).count();
                let change = |&own: &bool| if edits > usize::from(own) { PeerChange::Values } else { PeerChange::None };
                is_edited.iter().map(change).collect()
            }
        };
        let directory = former.map(|former| former.directory.clone()).unwrap_or_default();
        let shared_checks = members.iter().map(|_| OnceLock::new()).collect();
        (Arc::new(Self { members, gaps, directory, shared_checks }), changes)
    }

    fn directory(&self) -> &Directory {
        once::<Arc<_>>(&self.directory, || {
            let mut directory =
                Directory { first_siblings: siblings::index_all(&self.members), ..Directory::default() };
            let keys = map_in_turn(&self.members, |member| member.inventory().keys().collect::<Vec<_>>());
            let is_any_outside = self.members.iter().any(|member| member.target.environment.is_none());
            for (position, (member, keys)) in self.members.iter().zip(keys).enumerate() {
                if is_any_outside {
                    directory.everywhere.add(position, member, keys.iter().copied());
                }
                if let Some(environment) = &member.target.environment {
                    let holders = directory.by_environment.entry(environment.clone()).or_default();
                    holders.add(position, member, keys.into_iter().chain(member.inventory().placed_keys()));
                }
            }
            Arc::new(directory)
        })
    }
}

/// A group as one of its members sees it.
pub(super) struct PeerView {
    pub group: Arc<Group>,
    position: usize,
    is_alternative: Mutex<FxHashMap<usize, bool>>,
}

impl PeerView {
    pub fn new(group: Arc<Group>, position: usize) -> Self {
        Self { group, position, is_alternative: Mutex::default() }
    }

    pub fn own_contents(&self) -> &Arc<Contents> {
        &self.group.members[self.position]
    }

    pub fn has_other_targets(&self) -> bool {
        self.group.members.len() > 1
    }

    /// Indexes all targets. Left to the first of many parallel checks, that work would be started many times.
    pub fn prepare(&self) {
        if self.has_other_targets() {
            self.group.directory();
        }
    }

    /// None for a target without siblings. `context` is this target's.
    pub fn shared_checks(&self, context: &Context<'_>) -> Option<&SharedChecks> {
        if !self.has_other_targets() {
            return None;
        }
        let first = self.group.directory().first_siblings[self.position]?;
        Some(once(&self.group.shared_checks[first], || SharedChecks::new(self.own_contents(), context)))
    }

    fn holders(&self) -> &Holders {
        let directory = self.group.directory();
        match &self.own_contents().target.environment {
            Some(environment) => &directory.by_environment[environment],
            None => &directory.everywhere,
        }
    }

    /// Whether a gap of this target, or of a peer that `counts`, may hold an object in this namespace.
    fn has_gap_for(&self, namespace: Option<&str>, counts: fn(&Target) -> bool) -> bool {
        let hides_it = |&(position, ref hides): &(usize, Hides)| {
            hides.covers(namespace) && counts(&self.group.members[position].target) && self.is_peer(position)
        };
        self.own_contents().gaps().any(|gap| gap.hides.covers(namespace))
            || self.has_other_targets() && self.holders().gaps.iter().any(hides_it)
    }

    /// For one of [`PeerView::holders`].
    fn is_peer(&self, position: usize) -> bool {
        let (own, other) = (self.own_contents(), &self.group.members[position]);
        if position == self.position || own.target.environment.is_some() {
            return position != self.position;
        }
        let mut known = self.is_alternative.lock().unwrap_or_else(PoisonError::into_inner);
        !*known.entry(position).or_insert_with(|| Fingerprints::of(own).are_alternatives(Fingerprints::of(other)))
    }
}

impl Peers for PeerView {
    fn with(&self, key: IndexKey) -> Vec<Peer<'_>> {
        if !self.has_other_targets() {
            return Vec::new();
        }
        let holders = self.holders().by_key.get(&key).into_iter().flatten().map(|&position| position as usize);
        let peer = |position: usize| {
            let member = &self.group.members[position];
            Peer { target: &member.target, inventory: member.inventory(), is_earlier: position < self.position }
        };
        holders.filter(|&position| self.is_peer(position)).map(peer).collect()
    }

    fn may_hide(&self, namespace: Option<&str>) -> bool {
        self.has_gap_for(namespace, |_| true)
    }

    fn may_hide_outside_releases(&self, namespace: Option<&str>) -> bool {
        self.has_gap_for(namespace, |target| target.kind != TargetKind::Helm)
    }

    fn placement(&self) -> Placement {
        Placement::of(&self.own_contents().target)
    }

    fn own(&self) -> Option<&Target> {
        Some(&self.own_contents().target)
    }
}

/// Sorted hashes of a target's objects.
#[derive(Debug)]
pub(super) struct Fingerprints {
    as_deployed: Vec<u64>,
    /// Of the file, and of the identity that is written there.
    as_written: Vec<u64>,
}

impl Fingerprints {
    fn of(contents: &Contents) -> &Self {
        contents.fingerprints.get_or_init(|| {
            let sorted = |hash: fn(&Object) -> u64| {
                let objects = contents.build.objects.iter().filter(|object| object.tells_alternatives_apart());
                let mut hashes: Vec<_> = objects.map(|object| hash(object)).collect();
                hashes.sort_unstable();
                hashes
            };
            let as_written = sorted(|object| {
                let name = object.as_written().and_then(|root| root.get("metadata")?.text_of("name"));
                FxBuildHasher.hash_one((object.file(), object.kind(), name))
            });
            let as_deployed = sorted(|it| FxBuildHasher.hash_one((it.kind(), it.group(), it.namespace(), it.name())));
            Self { as_deployed, as_written }
        })
    }

    /// They define the same object, or are overlays of one base under other names. A shared component is not enough.
    fn are_alternatives(&self, other: &Self) -> bool {
        fn shared<'a>(own: &'a [u64], other: &'a [u64]) -> impl Iterator<Item = &'a u64> {
            let (few, many) = if own.len() <= other.len() { (own, other) } else { (other, own) };
            few.iter().filter(move |hash| many.binary_search(hash).is_ok())
        }
        let half = self.as_written.len().min(other.as_written.len()).div_ceil(2);
        shared(&self.as_deployed, &other.as_deployed).next().is_some()
            || half > 0 && shared(&self.as_written, &other.as_written).nth(half - 1).is_some()
    }
}

pub(super) struct RecordingPeers<'a> {
    inner: &'a dyn Peers,
    used: Mutex<PeerUse>,
}

impl<'a> RecordingPeers<'a> {
    pub fn new(inner: &'a dyn Peers) -> Self {
        Self { inner, used: Mutex::new(PeerUse::None) }
    }

    pub fn finish(self) -> PeerUse {
        self.used.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, used: PeerUse) {
        let mut known = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        *known = used.max(*known);
    }
}

impl Peers for RecordingPeers<'_> {
    fn with(&self, key: IndexKey) -> Vec<Peer<'_>> {
        let peers = self.inner.with(key);
        self.note(if peers.is_empty() { PeerUse::Directory } else { PeerUse::Objects });
        peers
    }

    fn may_hide(&self, namespace: Option<&str>) -> bool {
        self.note(PeerUse::Directory);
        self.inner.may_hide(namespace)
    }

    fn may_hide_outside_releases(&self, namespace: Option<&str>) -> bool {
        self.note(PeerUse::Directory);
        self.inner.may_hide_outside_releases(namespace)
    }

    /// Not recorded, since a target with another placement is built and checked anew.
    fn placement(&self) -> Placement {
        self.inner.placement()
    }

    fn own(&self) -> Option<&Target> {
        self.note(PeerUse::Directory);
        self.inner.own()
    }
}
