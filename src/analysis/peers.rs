//! The other targets that are deployed together with the one being checked.

use crate::deploy::Target;
use crate::discover::{IndexKey, Inventory};

pub trait Peers: Sync {
    /// Those that may have something under this key.
    fn with(&self, key: IndexKey) -> Vec<Peer<'_>>;

    /// Whether a gap, of this target or of a peer, may hold an object that is sought in this namespace.
    fn may_hide(&self, namespace: Option<&str>) -> bool;

    /// The same, but for the gaps of Helm releases.
    fn may_hide_outside_releases(&self, namespace: Option<&str>) -> bool;

    /// Of the target being checked.
    fn placement(&self) -> Placement;

    /// The target being checked. A check that asks for it is run again for every overlay of a base.
    fn own(&self) -> Option<&Target>;
}

/// Whether a target is known to land in some cluster, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Placement {
    NoEnvironment,
    /// It was found among the files of an environment.
    Found,
    /// An object or the configuration declares it in an environment.
    Declared,
}

impl Placement {
    pub fn of(target: &Target) -> Self {
        match target.environment {
            None => Self::NoEnvironment,
            Some(_) if target.declared_at.is_none() => Self::Found,
            Some(_) => Self::Declared,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Peer<'a> {
    pub target: &'a Target,
    pub inventory: &'a Inventory,
    /// Whether it stands before the target being checked, so that only one of a pair reports.
    pub is_earlier: bool,
}

/// For objects that are looked at by themselves.
#[cfg(test)]
pub struct NoPeers;

#[cfg(test)]
impl Peers for NoPeers {
    fn with(&self, _: IndexKey) -> Vec<Peer<'_>> {
        Vec::new()
    }

    fn may_hide(&self, _: Option<&str>) -> bool {
        false
    }

    fn may_hide_outside_releases(&self, _: Option<&str>) -> bool {
        false
    }

    fn placement(&self) -> Placement {
        Placement::NoEnvironment
    }

    fn own(&self) -> Option<&Target> {
        None
    }
}
