//! What a check or a diagnosis may read: one target's objects, and the targets that are deployed with it.

use std::sync::Arc;

use super::Peers;
use crate::cluster::ClusterState;
use crate::discover::{IndexKey, Inventory, ObjectIndex, Site};
use crate::schema::Schemas;
use crate::source::Finding;
use crate::yaml::ByTree;

/// What the API server says of each object, under one set of schemas.
pub type Validated = ByTree<Arc<[Finding]>>;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub inventory: &'a Inventory,
    pub schemas: &'a Schemas,
    /// Objects that the user says exist elsewhere, as `Kind/name`.
    pub external: &'a [String],
    /// What was read with `--context`.
    pub cluster: Option<&'a ClusterState>,
    pub peers: &'a dyn Peers,
    /// Where several targets may share an object.
    pub validated: Option<&'a Validated>,
}

impl<'a> Context<'a> {
    /// For objects that are looked at by themselves.
    #[cfg(test)]
    pub fn alone(inventory: &'a Inventory, schemas: &'a Schemas) -> Self {
        Self { inventory, schemas, external: &[], cluster: None, peers: &super::peers::NoPeers, validated: None }
    }

    pub fn is_external(&self, kind: &str, name: &str) -> bool {
        let mut known = self.external.iter().filter_map(|known| known.split_once('/'));
        known.any(|(known_kind, known_name)| known_kind == kind && (known_name == name || known_name == "*"))
    }

    pub fn is_in_cluster(&self, kind: &str, name: &str, namespace: Option<&str>) -> bool {
        self.cluster.is_some_and(|cluster| cluster.has(kind, namespace, name))
    }

    /// This target's inventory, and then those of the peers that may have something under `key`.
    pub fn inventories(&self, key: IndexKey) -> impl Iterator<Item = &'a Inventory> + use<'a> {
        let peers = self.peers;
        let of_peers = std::iter::once(()).flat_map(move |()| peers.with(key)).map(|peer| peer.inventory);
        std::iter::once(self.inventory).chain(of_peers)
    }

    /// The object that a reference of `from` points to, in this target or else in a peer.
    pub fn resolve(&self, from: ObjectIndex, site: &Site) -> Option<(&'a Inventory, ObjectIndex)> {
        site.referent()?;
        self.inventory.resolve(from, site).map(|index| (self.inventory, index)).or_else(|| {
            let mut peers = self.peers.with(IndexKey::name(&site.value)).into_iter();
            peers.find_map(|peer| Some((peer.inventory, peer.inventory.resolve_for(self.inventory, from, site)?)))
        })
    }

    /// Whether a controller makes such an object, on behalf of one in this target or in a peer.
    pub fn is_made(&self, kind: &str, name: &str, namespace: Option<&str>) -> bool {
        let of_peers = Inventory::keys_of_makers(name).flat_map(|key| self.peers.with(key));
        let mut inventories = std::iter::once(self.inventory).chain(of_peers.map(|peer| peer.inventory));
        inventories.any(|inventory| inventory.makes(Some(kind), name, namespace))
    }
}
