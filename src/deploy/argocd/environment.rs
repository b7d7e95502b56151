//! Which environment a destination is.

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::installation::{Holder, Installation, Variants};
use crate::deploy::{ClusterConfig, Environment, Surroundings, Target};
use crate::manifest::Object;
use crate::tools::argocd::{Cluster, Destination, LOCAL_NAME, LOCAL_SERVER};
use crate::tools::without_login;
use crate::yaml::Node;

/// The environments that the Applications of one object can go to.
pub struct Environments {
    pub clusters: Vec<Cluster>,
    /// By their labels. Clusters in the configuration stand in for them.
    pub unreadable_clusters: Vec<Node>,
    /// The positions of the clusters, by name and by address.
    positions: FxHashMap<SmolStr, usize>,
    own: Option<Environment>,
    variants: Variants,
}

impl Environments {
    pub fn new(object: &Object, parent: &Target, around: &Surroundings<'_>) -> Self {
        let holder = Holder::of(object, parent);
        let (mut clusters, variants) = around.ask(move |installation: &Installation| {
            (installation.clusters_for(&holder.target), installation.variants_of(&holder))
        });
        let configured: Vec<_> = around.layout.clusters.iter().map(configured_cluster).collect();
        let unreadable_clusters = if configured.is_empty() {
            around.ask(|installation: &Installation| installation.unreadable_clusters.clone())
        } else {
            Vec::new()
        };
        clusters.retain(|known| !configured.iter().any(|it| it.name == known.name || it.server == known.server));
        clusters.extend(configured);
        let keys = clusters.iter().zip(0..).flat_map(|(it, at)| [(it.name.clone(), at), (it.server.clone(), at)]);
        Self { positions: keys.collect(), clusters, unreadable_clusters, own: parent.environment.clone(), variants }
    }

    pub fn of(&self, destination: &Destination) -> Environment {
        let Some(name) = self.other_cluster(destination) else {
            return self.variants.local.clone().or_else(|| self.own.clone()).unwrap_or(Environment(LOCAL_NAME.into()));
        };
        Environment(match &self.variants.others {
            Some(variant) if variant.0 != name => format_smolstr!("{variant}/{name}"),
            _ => name,
        })
    }

    /// Whether this is one of several Argo CDs, of which any may be the one that manages the destination.
    pub fn is_guess(&self, destination: &Destination) -> bool {
        self.variants.others.is_some() && self.other_cluster(destination).is_some()
    }

    /// The cluster's name, unless it is the one that Argo CD runs in.
    fn other_cluster(&self, destination: &Destination) -> Option<SmolStr> {
        match self.positions.get(destination.cluster()).map(|&position| &self.clusters[position]) {
            Some(cluster) => (cluster.server != LOCAL_SERVER).then(|| cluster.name.clone()),
            None if destination.is_local() => None,
            None => without_login(destination.cluster()).rsplit("://").next().map(SmolStr::from),
        }
    }
}

fn configured_cluster(config: &ClusterConfig) -> Cluster {
    let map = |pairs: &indexmap::IndexMap<String, String>| {
        Node::map(pairs.iter().map(|(key, value)| (key, Node::string(value))))
    };
    let server = match &config.server {
        Some(server) => server.trim_end_matches('/').to_owned(),
        None if config.name == LOCAL_NAME => LOCAL_SERVER.to_owned(),
        None => format!("https://{}", config.name),
    };
    Cluster::new(&config.name, &server, map(&config.labels), map(&config.annotations))
}
