//! What an action means beyond the object itself: for its pods, and for data.

use std::sync::Arc;

use serde::Serialize;

use super::FieldChange;
use crate::cluster::{Applied, home_group, immutable_selector};
use crate::manifest::{Object, RuleId};
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PodEffect {
    /// Replaced a few at a time.
    Roll,
    /// All stop before any starts.
    Recreate,
    /// The pod stays, and its changed containers start again.
    RestartContainers,
    Stop,
    /// Running pods keep the old template.
    NewPodsOnly,
    /// A custom resource's pod template changes, and its controller decides.
    UpToController,
}

/// More fields than any type has; a map with more is data.
const SAMPLE: usize = 64;

fn text<'a>(root: &'a Node, keys: &[&str]) -> &'a str {
    root.dig(keys).and_then(Node::text).unwrap_or_default()
}

fn replicas(root: &Node) -> Option<i64> {
    root.dig(&["spec", "replicas"])?.as_i64()
}

fn runs_pods(object: &Object) -> bool {
    matches!(
        (home_group(object.api_version(), object.kind()), object.kind()),
        ("", "Pod" | "ReplicationController")
            | ("apps", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
            | ("batch", "Job")
    )
}

pub(super) fn on_removal(object: &Object) -> Option<PodEffect> {
    runs_pods(object).then_some(PodEffect::Stop)
}

pub(super) fn on_replacement(object: &Object) -> Option<PodEffect> {
    runs_pods(object).then_some(PodEffect::Recreate)
}

pub(super) fn on_update(object: &Object, applied: &Applied, fields: &[FieldChange]) -> Option<PodEffect> {
    let after = &applied.after;
    if runs_pods(object) && replicas(after) == Some(0) {
        return (replicas(&applied.before) != Some(0)).then_some(PodEffect::Stop);
    }
    if object.is("", "Pod") {
        let changes_image = fields.iter().any(|field| field.path.last_key() == Some("image"));
        return changes_image.then_some(PodEffect::RestartContainers);
    }
    // The fields of one map stand together, and a few of them answer for a wide one.
    let mut of_each_map =
        fields.chunk_by(|a, b| a.path.parent() == b.path.parent()).flat_map(|run| run.iter().take(SAMPLE));
    of_each_map.find(|field| is_in_pod_template(after, &field.path))?;
    let strategy = ["strategy", "updateStrategy"].map(|key| text(after, &["spec", key, "type"]));
    let is_paused = after.dig(&["spec", "paused"]).and_then(Node::as_bool) == Some(true);
    Some(match (object.group(), object.kind()) {
        ("apps", _) if strategy.contains(&"RollingUpdate") && !is_paused => PodEffect::Roll,
        ("apps", _) if strategy.contains(&"Recreate") && !is_paused => PodEffect::Recreate,
        ("" | "apps" | "batch", _) => PodEffect::NewPodsOnly,
        _ => PodEffect::UpToController,
    })
}

fn is_in_pod_template(root: &Node, path: &FieldPath) -> bool {
    let mut below_root = path.steps().iter().scan(root, |node, step| {
        *node = node.step(step)?;
        Some(*node)
    });
    below_root.any(|node| node.dig(&["spec", "containers"]).is_some() || node.get("containers").is_some())
}

fn deletes_claims(stateful_set: &Node, when: &str) -> bool {
    let has_claims = stateful_set.dig(&["spec", "volumeClaimTemplates"]).is_some_and(|it| !it.items().is_empty());
    has_claims && text(stateful_set, &["spec", "persistentVolumeClaimRetentionPolicy", when]) == "Delete"
}

/// What goes with an object when it is deleted.
pub(super) fn lost_with(object: &Object) -> Option<&'static str> {
    let root = object.root();
    match (object.group(), object.kind()) {
        ("", "Namespace") => Some("everything in the namespace is deleted with it"),
        ("", "PersistentVolumeClaim") => Some("the claim's volume is deleted too, unless its reclaim policy is Retain"),
        ("", "PersistentVolume") if text(root, &["spec", "persistentVolumeReclaimPolicy"]) == "Delete" => {
            Some("the reclaim policy is Delete, so the storage behind the volume can go with it")
        }
        ("", "PersistentVolume") => Some("the storage stays, but a claim that is bound to the volume loses it"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of this kind is deleted with it"),
        ("apps", "StatefulSet") if deletes_claims(root, "whenDeleted") => Some("its claims are deleted with it"),
        ("snapshot.storage.k8s.io", "VolumeSnapshot" | "VolumeSnapshotContent") => {
            Some("the snapshot is deleted too, unless its deletion policy is Retain")
        }
        _ => None,
    }
}

pub(super) fn lost_by_update(object: &Object, applied: &Applied) -> Option<&'static str> {
    let is_scaled_down = object.is("apps", "StatefulSet") && replicas(&applied.after) < replicas(&applied.before);
    (is_scaled_down && deletes_claims(&applied.after, "whenScaled"))
        .then_some("the claims of the removed pods are deleted")
}

/// The objects in which a recipe's rule changed a selector that no update may change.
pub fn selectors_hit(objects: &[Arc<Object>], rule: RuleId) -> Vec<&Arc<Object>> {
    let is_hit = |object: &&Arc<Object>| {
        let mut changes = object.changes().iter().filter(|change| change.cause.rule == Some(rule)).peekable();
        let selector = changes.peek().and_then(|_| immutable_selector(object.group(), object.kind()));
        selector.is_some_and(|selector| changes.any(|change| selector.covers(&change.path)))
    };
    objects.iter().filter(is_hit).collect()
}
