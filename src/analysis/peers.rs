//! The other targets that are deployed together with the one being checked.

use crate::deploy::Target;
use crate::discover::{IndexKey, Inventory};

pub trait Peers: Sync {
    /// Those that may have something under this key.
    fn with(&self, key: IndexKey) -> Vec<Peer<'_>>;

    /// Whether a gap, of this target or of a peer, may hold an object that is sought in this namespace.
    fn may_hide(&self, namespace: Option<&str>) -> bool;

    /// The target being checked.
    fn own(&self) -> Option<&Target>;
}

#[derive(Clone, Copy)]
pub struct Peer<'a> {
    pub target: &'a Target,
    pub inventory: &'a Inventory,
    /// Whether it stands before the target being checked, so that only one of a pair reports.
    pub is_earlier: bool,
}

/// For objects that are looked at by themselves.
pub struct NoPeers;

impl Peers for NoPeers {
    fn with(&self, _: IndexKey) -> Vec<Peer<'_>> {
        Vec::new()
    }

    fn may_hide(&self, _: Option<&str>) -> bool {
        false
    }

    fn own(&self) -> Option<&Target> {
        None
    }
}
