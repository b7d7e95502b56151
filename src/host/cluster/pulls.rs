//! The pods that cannot pull, with their events, their pull secrets and their nodes' platforms.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::Kubectl;
use super::error::KubectlError;
use super::kubectl::{Filter, Namespace, across_namespaces, in_parallel};
use super::objects::object_of;
use crate::analysis::pull::{ClusterPulls, Diagnosis, Event, LivePod, LiveSecret, Platform, SecretSource};
use crate::manifest::ImageRef;

/// The reasons for which the kubelet keeps a container waiting for its image.
const PULL_FAILURES: [&str; 7] = [
    "ErrImagePull",
    "ImagePullBackOff",
    "ErrImageNeverPull",
    "InvalidImageName",
    "ImageInspectError",
    "RegistryUnavailable",
    "SignatureValidationFailed",
];
const MISSING_SECRET: &str = "FailedToRetrieveImagePullSecret";

/// What the files deploy. Secrets are read only for the pods that use one of these images.
pub struct PullScope {
    names: BTreeSet<String>,
    namespaces: BTreeSet<String>,
}

/// The few fields that are needed of pods, events, nodes and accounts. A large cluster has far more.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    metadata: Metadata,
    spec: Spec,
    status: Status,
    image_pull_secrets: Vec<Named>,
    involved_object: Named,
    reason: String,
    message: String,
    last_timestamp: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: String,
    labels: BTreeMap<String, String>,
    owner_references: Vec<Named>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    containers: Vec<Container>,
    init_containers: Vec<Container>,
    image_pull_secrets: Vec<Named>,
    service_account_name: String,
    node_name: String,
    taints: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    container_statuses: Vec<Container>,
    init_container_statuses: Vec<Container>,
    node_info: Value,
}

/// A container, or its status.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    image: String,
    state: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
}

/// The pods of one workload that wait for one image, each with the `waiting` of its container.
struct Failure<'a> {
    image: &'a str,
    pods: Vec<(&'a Item, &'a Value)>,
}

impl PullScope {
    pub fn of(diagnoses: &[Diagnosis]) -> Self {
        let images = diagnoses.iter().flat_map(|diagnosis| [&diagnosis.value, &diagnosis.written]);
        Self {
            names: images.map(|image| ImageRef::split(image).full_name()).collect(),
            namespaces: diagnoses.iter().filter_map(|it| Some(it.subject.namespace.as_ref()?.to_string())).collect(),
        }
    }
}

pub fn read_failed_pulls(kubectl: &Kubectl, scope: &PullScope) -> ClusterPulls {
    let mut problems = Vec::new();
    let mut namespaces = scope.namespaces.clone();
    namespaces.insert(kubectl.default_namespace());
    let unfinished = Filter::Fields("status.phase!=Succeeded,status.phase!=Failed");
    let pods: Vec<Item> = across_namespaces("pods", &Vec::from_iter(namespaces), &mut problems, |namespace| {
        kubectl.objects("pods", namespace, unfinished)
    });
    let nodes: Vec<Item> = or_note(kubectl.objects("nodes", Namespace::All, Filter::All), "nodes", &mut problems);
    let platforms = nodes.iter().filter_map(|node| Some((node.metadata.name.as_str(), platform_of(node)?))).collect();

    let read = in_parallel(&failures_by_namespace(&pods), |(namespace, failures)| {
        let mut reader = NamespaceReader { kubectl, namespace, problems: Vec::new() };
        (reader.explain(failures, scope, &platforms), reader.problems)
    });
    let mut events = Vec::new();
    for (found, more_problems) in read {
        events.extend(found);
        problems.extend(more_problems);
    }
    // A pool of another architecture is usually tainted, to keep pods off it that were not made for it.
    let is_open = |node: &&Item| node.spec.taints.iter().all(|taint| taint["effect"] == "PreferNoSchedule");
    let mut open: BTreeSet<_> = nodes.iter().filter(is_open).filter_map(platform_of).collect();
    if open.is_empty() {
        open.extend(platforms.into_values());
    }
    ClusterPulls { events, platforms: open.into_iter().collect(), pods_read: pods.len(), problems }
}

fn or_note<T>(read: Result<Vec<T>, KubectlError>, what: &str, problems: &mut Vec<String>) -> Vec<T> {
    read.unwrap_or_else(|fault| {
        problems.push(fault.about(what));
        Vec::new()
    })
}

fn platform_of(node: &Item) -> Option<Platform> {
    let read = |field: &str, label: &str| {
        let reported = node.status.node_info[field].as_str().filter(|text| !text.is_empty());
        reported.or_else(|| node.metadata.labels.get(label).map(String::as_str))
    };
    let os = read("operatingSystem", "kubernetes.io/os").unwrap_or("linux");
    Some(Platform::new(os, read("architecture", "kubernetes.io/arch")?, None))
}

fn failures_by_namespace(pods: &[Item]) -> Vec<(&str, Vec<Failure<'_>>)> {
    let mut found: BTreeMap<&str, IndexMap<_, Failure<'_>>> = BTreeMap::new();
    for pod in pods {
        for status in pod.status.init_container_statuses.iter().chain(&pod.status.container_statuses) {
            let waiting = &status.state["waiting"];
            if !PULL_FAILURES.contains(&waiting["reason"].as_str().unwrap_or_default()) {
                continue;
            }
            let mut containers = pod.spec.init_containers.iter().chain(&pod.spec.containers);
            let image = containers.find(|container| container.name == status.name).unwrap_or(status).image.as_str();
            let owner = pod.metadata.owner_references.first().map_or(&pod.metadata.name, |owner| &owner.name);
            let failure = found.entry(&pod.metadata.namespace).or_default().entry((owner, image));
            failure.or_insert_with(|| Failure { image, pods: Vec::new() }).pods.push((pod, waiting));
        }
    }
    found.into_iter().map(|(namespace, failures)| (namespace, failures.into_values().collect())).collect()
}

struct NamespaceReader<'a> {
    kubectl: &'a Kubectl,
    namespace: &'a str,
    problems: Vec<String>,
}

impl NamespaceReader<'_> {
    fn explain(
        &mut self,
        failures: &[Failure<'_>],
        scope: &PullScope,
        platforms: &FxHashMap<&str, Platform>,
    ) -> Vec<Event> {
        let mut events: Vec<Item> = self.read("events", Filter::Fields("involvedObject.kind=Pod")).unwrap_or_default();
        events.sort_by(|a, b| b.last_timestamp.cmp(&a.last_timestamp));
        let mut events_of: FxHashMap<&str, Vec<&Item>> = FxHashMap::default();
        for event in &events {
            events_of.entry(&event.involved_object.name).or_default().push(event);
        }
        let mut explained = Vec::new();
        for Failure { image, pods } in failures {
            let (first, waiting) = pods[0];
            let events = || pods.iter().filter_map(|(pod, _)| events_of.get(pod.metadata.name.as_str())).flatten();
            let quoted = format!("\"{image}\"");
            // The likeliest to hold the present cause come first.
            let mut messages: Vec<_> = pods.iter().filter_map(|(_, waiting)| waiting["message"].as_str()).collect();
            messages.extend(events().filter(|it| it.message.contains(&quoted)).map(|it| it.message.as_str()));
            messages.extend(events().filter(|it| it.reason == MISSING_SECRET).map(|it| it.message.as_str()));
            messages.extend(waiting["reason"].as_str());
            let is_ours = scope.names.contains(&ImageRef::split(image).full_name());
            let (source, secrets) = if is_ours { self.pull_secrets(first) } else { (SecretSource::Unread, Vec::new()) };
            let on_nodes = pods.iter().filter_map(|(pod, _)| platforms.get(pod.spec.node_name.as_str()).cloned());
            let pod = LivePod {
                namespace: self.namespace.to_owned(),
                name: first.metadata.name.clone(),
                replicas: pods.len(),
                platforms: BTreeSet::from_iter(on_nodes).into_iter().collect(),
                source,
                secrets,
            };
            explained.push(Event::of_pod(image, &messages, pod));
        }
        explained
    }

    fn pull_secrets(&mut self, pod: &Item) -> (SecretSource, Vec<(String, LiveSecret)>) {
        let accounts: Vec<Item>;
        let (source, listed) = if pod.spec.image_pull_secrets.is_empty() {
            let account = Some(pod.spec.service_account_name.as_str()).filter(|it| !it.is_empty()).unwrap_or("default");
            let Some(read) = self.read("serviceaccounts", Filter::Names(&[account])) else {
                return (SecretSource::Unread, Vec::new());
            };
            accounts = read;
            (SecretSource::Account(account.to_owned()), accounts.first().map_or(&[][..], |it| &it.image_pull_secrets))
        } else {
            (SecretSource::Pod, &pod.spec.image_pull_secrets[..])
        };
        let read = |Named { name }: &Named| {
            // No Secret has such a name, and kubectl would read more into it.
            let found = match name.is_empty() || name.contains('/') {
                true => Some(Vec::new()),
                false => self.read::<Value>("secrets", Filter::Names(&[name])),
            };
            let secret = match found.as_deref() {
                None => LiveSecret::Unread,
                Some([]) => LiveSecret::Missing,
                Some([secret, ..]) => LiveSecret::of(&object_of(secret)),
            };
            (name.clone(), secret)
        };
        (source, listed.iter().map(read).collect())
    }

    fn read<T: serde::de::DeserializeOwned>(&mut self, resource: &str, filter: Filter<'_>) -> Option<Vec<T>> {
        let fault = match self.kubectl.objects(resource, Namespace::Named(self.namespace), filter) {
            Ok(items) => return Some(items),
            Err(fault) => fault,
        };
        let problem = fault.about(&format!("{resource} in `{}`", self.namespace));
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
        None
    }
}
