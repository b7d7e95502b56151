//! The one form that the API server gives to every spelling of an object.

mod built_in;
mod computed;
pub(super) mod spelling;

use super::edit::{Edit, gvk_of, is_empty_map};
use super::with_schema_defaults;
use crate::schema::{Conversion, Schemas};
use crate::yaml::Node;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Metadata that the server keeps for itself, whatever a manifest says.
const SERVER_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

const SERVER_ANNOTATIONS: [&str; 5] = [
    LAST_APPLIED,
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/current-metrics",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
];

/// The object with its defaults filled in and its values normalised, less its status and the server's bookkeeping.
///
/// Unknown fields and values of the wrong type stay, so that validation still finds them.
pub(super) fn defaulted(root: &Node, schemas: &Schemas) -> Node {
    let mut root = root.clone();
    clean_metadata(&mut root);
    let gvk = gvk_of(&root);
    let kind = schemas.kind(&gvk.group_kind());
    let Some((kind, version)) = kind.and_then(|kind| Some((kind, kind.version(&gvk.version)?))) else {
        // Nearly every kind has a status subresource.
        root.take(&["status"]);
        return root;
    };
    let is_built_in = kind.conversion == Conversion::BuiltIn;
    if is_built_in || version.has_status_subresource {
        root.take(&["status"]);
    }
    if is_built_in {
        // A field that any possible release keeps must show in a plan.
        built_in::normalize(&mut root, &version.schema, schemas.newest_release());
    } else {
        root = with_schema_defaults(&root, &version.schema);
    }
    root
}

fn clean_metadata(root: &mut Node) {
    for key in SERVER_ANNOTATIONS {
        root.take(&["metadata", "annotations", key]);
    }
    if let Some(metadata) = root.value_mut(&["metadata"]).and_then(Node::as_map_mut) {
        let is_empty = |node: &Node| node.is_null() || is_empty_map(node) || node.as_list() == Some(&[]);
        metadata.entries.retain(|entry| !SERVER_METADATA.contains(&entry.key.text.as_str()) && !is_empty(&entry.value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::{node, path};

    fn at(manifest: &str, field: &str) -> Option<Node> {
        defaulted(&node(manifest), &Schemas::default()).at(&path(field)).cloned()
    }

    fn container(fields: &str, field: &str) -> Option<Node> {
        let pod = format!("{{apiVersion: v1, kind: Pod, spec: {{containers: [{{{fields}}}]}}}}");
        at(&pod, &format!("spec.containers[0].{field}"))
    }

    #[test]
    fn the_pull_policy_follows_the_tag() {
        for (image, policy) in [("a", "Always"), ("a:latest", "Always"), ("host:5000/a:1", "IfNotPresent")] {
            assert_eq!(container(&format!("image: '{image}'"), "imagePullPolicy"), Some(Node::string(policy)));
        }
    }

    #[test]
    fn quantities_get_their_canonical_spelling() {
        let limits = "resources: {limits: {cpu: 0.5, memory: 1024Mi, a/b: 1000, c/d: 0.0001}}";
        assert_eq!(container(limits, "resources.requests"), Some(node("{cpu: 500m, memory: 1Gi, a/b: 1k, c/d: 1m}")));
    }

    #[test]
    fn false_is_absent_only_where_the_server_cannot_tell_them_apart() {
        assert_eq!(container("tty: false", "tty"), None);
        assert_eq!(container("resources: {limits: {}}", "resources"), None);
        assert_eq!(
            container("securityContext: {privileged: false}", "securityContext"),
            Some(node("privileged: false"))
        );
    }

    #[test]
    fn what_validation_must_see_stays() {
        assert_eq!(container("typo: ''", "typo"), Some(Node::string("")));
        assert_eq!(container("workingDir: []", "workingDir"), Some(Node::list([])));
    }

    #[test]
    fn a_job_has_one_completion_only_without_parallelism() {
        let job = |spec: &str| format!("{{apiVersion: batch/v1, kind: Job, spec: {spec}}}");
        assert_eq!(at(&job("{suspend: true}"), "spec.completions"), Some(Node::int(1)));
        assert_eq!(at(&job("{parallelism: 2}"), "spec.completions"), None);
    }
}
