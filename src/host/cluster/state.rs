//! A cluster's version, its CRDs, and the names of the objects that the files may refer to.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;

use super::Kubectl;
use super::kubectl::{Filter, Namespace, across_namespaces, in_parallel};
use super::objects::{is_kind_name, object_of};
use crate::cluster::ClusterState;
use crate::discover::{Confidence, Inventory};
use crate::schema::lifetime;

/// Names are read only for the kinds that some reference in `inventories` misses.
pub fn read_state<'a>(kubectl: &Kubectl, inventories: impl Iterator<Item = &'a Inventory>) -> ClusterState {
    let (mut kinds, mut namespaces) = (BTreeSet::new(), BTreeSet::from([kubectl.default_namespace()]));
    let mut uses_opt_in_api = false;
    for inventory in inventories {
        for from in inventory.indexes() {
            let object = inventory.object(from);
            uses_opt_in_api |= lifetime(object.api_version(), object.kind()).is_some_and(|life| life.is_opt_in);
            let sure = inventory.sites(from).references().filter(|site| site.confidence != Confidence::Possible);
            for referent in sure.filter(|site| inventory.resolve(from, site).is_none()).filter_map(|it| it.referent()) {
                let Some(kind) = referent.kind.as_deref().filter(|_| !referent.is_kind_guessed) else { continue };
                kinds.insert((kind, referent.group.as_deref().unwrap_or_default()));
                namespaces.extend(inventory.namespace_sought(from, referent).map(str::to_owned));
            }
        }
    }
    let kinds: Vec<_> = kinds.into_iter().filter(|&(kind, group)| is_kind_name(kind, group)).collect();
    let namespaces = Vec::from_iter(namespaces);

    let mut state = ClusterState {
        context: kubectl.context.clone(),
        read_at: SystemTime::now(),
        version: kubectl.version,
        api_versions: Vec::new(),
        crds: Vec::new(),
        names: Default::default(),
        problems: Vec::from_iter(kubectl.version.is_none().then(|| "cannot read the version".to_owned())),
    };
    if uses_opt_in_api {
        match kubectl.api_versions() {
            Ok(versions) => state.api_versions = versions,
            Err(fault) => state.problems.push(fault.about("API versions")),
        }
    }
    match kubectl.objects::<Value>("customresourcedefinitions.apiextensions.k8s.io", Namespace::All, Filter::All) {
        Ok(crds) => state.crds = crds.into_iter().map(|crd| Arc::new(object_of(&crd))).collect(),
        Err(fault) => state.problems.push(fault.about("CRDs")),
    }
    let read = in_parallel(&kinds, |&(kind, group)| {
        let resource = if group.is_empty() { kind.to_owned() } else { format!("{kind}.{group}") };
        let (what, mut problems) = (format!("the names of kind {kind}"), Vec::new());
        (
            across_namespaces(&what, &namespaces, &mut problems, |namespace| kubectl.names(&resource, namespace)),
            problems,
        )
    });
    for ((kind, _), (names, problems)) in kinds.into_iter().zip(read) {
        state.problems.extend(problems);
        let of_kind = state.names.entry(kind.to_owned()).or_default();
        for (namespace, name) in names {
            of_kind.entry(name).or_default().push(namespace);
        }
    }
    state
}
