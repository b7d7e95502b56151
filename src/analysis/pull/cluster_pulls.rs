//! The failed pulls of a whole cluster.

use super::{Diagnosis, Event, Platform};
use crate::source::count;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterPulls {
    pub events: Vec<Event>,
    /// Of the nodes that take any pod.
    pub platforms: Vec<Platform>,
    pub pods_read: usize,
    /// What could not be read.
    pub problems: Vec<String>,
}

impl ClusterPulls {
    /// `2 of 40 pods cannot pull`
    pub fn summary(&self) -> String {
        let pods = self.events.iter().filter_map(|event| event.pod.as_ref());
        let workloads: indexmap::IndexMap<_, _> = pods.map(|it| ((&it.namespace, &it.name), it.replicas)).collect();
        if self.pods_read == 0 {
            return "no pod was seen".to_owned();
        }
        format!("{} of {} cannot pull", workloads.values().sum::<usize>(), count(self.pods_read, "pod"))
    }

    /// Makes the registries be asked about the nodes' platforms. Call it before attaching the events.
    pub fn add_platforms(&self, diagnoses: &mut [Diagnosis]) {
        for request in diagnoses.iter_mut().filter_map(|diagnosis| diagnosis.request.as_mut()) {
            request.nodes.clone_from(&self.platforms);
        }
    }
}
