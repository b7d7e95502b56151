//! The server's own rules for the built-in kinds, a file per area.
//!
//! Each was confirmed against a real server. What a schema declares (types, required fields, enums) is not repeated.

mod address;
mod admission;
mod autoscaling;
mod cluster;
mod config;
mod container;
mod crd;
mod crd_schema;
mod cron;
mod endpoints;
mod env;
mod ingress;
mod job;
mod metadata;
mod network_policy;
mod pod;
mod pod_context;
mod quota;
mod rbac;
mod resources;
mod scheduling;
mod security;
mod service;
mod storage;
mod volume;
mod volume_source;
mod workload;

pub use metadata::{embedded_resource, labels_and_annotations};
pub use pod::spec as pod_spec;
pub use storage::VOLUME_SETTINGS;

use super::field::Field;
use crate::manifest::syntax::{CONFIG_KEY, DNS_LABEL, IP, PATH_SEGMENT, SUBDOMAIN, Syntax};
use crate::schema::{KindSchema, Scope};

/// By the first word of the group's name.
const WITH_STRICT_FINALIZERS: [&str; 9] =
    ["", "apps", "autoscaling", "batch", "networking", "rbac", "resource", "scheduling", "storage"];

pub fn built_in(root: Field<'_>, kind: &KindSchema) {
    let (name, rules): (&Syntax, fn(Field<'_>)) = match kind.id.kind.as_str() {
        "Pod" => (&SUBDOMAIN, pod::pod),
        "PodTemplate" => (&SUBDOMAIN, |root| pod::template(root.get("template"))),
        "Deployment" => (&SUBDOMAIN, workload::deployment),
        "StatefulSet" => (&DNS_LABEL, workload::stateful_set),
        "DaemonSet" => (&SUBDOMAIN, workload::daemon_set),
        "ReplicaSet" => (&SUBDOMAIN, workload::replica_set),
        "ReplicationController" => (&SUBDOMAIN, workload::replication_controller),
        "PodDisruptionBudget" => (&PATH_SEGMENT, workload::disruption_budget),
        "Job" => (&SUBDOMAIN, job::job),
        "CronJob" => (&SUBDOMAIN, cron::cron_job),
        "HorizontalPodAutoscaler" => (&SUBDOMAIN, autoscaling::autoscaler),
        "Service" => (service::name_syntax(root), service::service),
        "Endpoints" => (&SUBDOMAIN, endpoints::endpoints),
        "EndpointSlice" => (&SUBDOMAIN, endpoints::endpoint_slice),
        "Ingress" => (&SUBDOMAIN, ingress::ingress),
        "IngressClass" => (&SUBDOMAIN, ingress::ingress_class),
        "NetworkPolicy" => (&SUBDOMAIN, network_policy::network_policy),
        "ConfigMap" => (&SUBDOMAIN, config::config_map),
        "Secret" => (&SUBDOMAIN, config::secret),
        "PersistentVolumeClaim" => (&SUBDOMAIN, |root| storage::claim_spec(root.get("spec"))),
        "PersistentVolume" => (&SUBDOMAIN, storage::persistent_volume),
        "StorageClass" => (&SUBDOMAIN, storage::storage_class),
        "VolumeAttributesClass" => (&SUBDOMAIN, storage::attributes_class),
        "CSIDriver" => (&SUBDOMAIN, storage::csi_driver),
        "Role" | "ClusterRole" => (&PATH_SEGMENT, rbac::role),
        "RoleBinding" | "ClusterRoleBinding" => (&PATH_SEGMENT, rbac::binding),
        "ResourceQuota" => (&SUBDOMAIN, quota::resource_quota),
        "LimitRange" => (&SUBDOMAIN, quota::limit_range),
        "Namespace" => (&DNS_LABEL, cluster::namespace),
        "Node" => (&SUBDOMAIN, cluster::node),
        "PriorityClass" => (&SUBDOMAIN, cluster::priority_class),
        "RuntimeClass" => (&SUBDOMAIN, cluster::runtime_class),
        "Lease" => (&SUBDOMAIN, cluster::lease),
        "APIService" => (&PATH_SEGMENT, cluster::api_service),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => (&SUBDOMAIN, admission::webhooks),
        "ValidatingAdmissionPolicy" => (&SUBDOMAIN, admission::policy),
        "ValidatingAdmissionPolicyBinding" => (&SUBDOMAIN, admission::policy_binding),
        "MutatingAdmissionPolicy" => (&SUBDOMAIN, admission::mutating_policy),
        "MutatingAdmissionPolicyBinding" => (&SUBDOMAIN, admission::mutating_policy_binding),
        "CustomResourceDefinition" => (&SUBDOMAIN, crd::definition),
        "IPAddress" => (&IP, |_| {}),
        "CertificateSigningRequest" | "ClusterTrustBundle" | "Event" => (&PATH_SEGMENT, |_| {}),
        // Named like the keys of a ConfigMap.
        "LeaseCandidate" => (&CONFIG_KEY, |_| {}),
        // These are questions to the server, which stores nothing and so wants no name.
        review if review.ends_with("Review") => return,
        _ => (&SUBDOMAIN, |_| {}),
    };
    // The server makes up a name for a LimitRange that has none.
    if kind.id.kind != "LimitRange" {
        metadata::has_name(root.get("metadata"));
    }
    metadata::object(root.get("metadata"), name, kind.scope);
    if WITH_STRICT_FINALIZERS.contains(&kind.id.group.split('.').next().unwrap_or_default()) {
        metadata::core_finalizers(root.get("metadata").get("finalizers"));
    }
    rules(root);
}

pub fn custom_resource(root: Field<'_>, scope: Scope) {
    metadata::has_name(root.get("metadata"));
    metadata::object(root.get("metadata"), &SUBDOMAIN, scope);
}
