//! Takes the descriptions of built-in fields out of the k8s-openapi crate, so that the program need not link it.
//!
//! The table, which `schema::descriptions` reads, is a deflated run of `type NUL field NUL description NUL`.
//! A type's own description has an empty field.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use k8s_openapi::schemars::SchemaGenerator;
use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/build.rs");
    let file = File::create(Path::new(&std::env::var("OUT_DIR")?).join("descriptions.deflate"))?;
    let mut table = BufWriter::new(DeflateEncoder::new(file, Compression::default()));
    for (type_name, schema) in &definitions() {
        let fields = schema["properties"].as_object().into_iter().flatten();
        for (field, schema) in fields.map(|(field, schema)| (field.as_str(), schema)).chain([("", schema)]) {
            if let Some(description) = schema["description"].as_str() {
                write!(table, "{type_name}\0{field}\0{description}\0")?;
            }
        }
    }
    table.into_inner()?.finish()?;
    Ok(())
}

/// The schema of every kind and of every type that one uses, by type name.
fn definitions() -> Map<String, Value> {
    let mut generator = SchemaGenerator::default();
    macro_rules! add_kinds {
        ($($group:ident::$version:ident: $($kind:ident),+;)+) => {
            $($(generator.subschema_for::<k8s_openapi::api::$group::$version::$kind>();)+)+
        };
    }
    add_kinds! {
        admissionregistration::v1: MutatingWebhookConfiguration, ValidatingAdmissionPolicy,
            ValidatingAdmissionPolicyBinding, ValidatingWebhookConfiguration;
        admissionregistration::v1alpha1: MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding;
        admissionregistration::v1beta1: MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding;
        apiserverinternal::v1alpha1: StorageVersion;
        apps::v1: ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet;
        authentication::v1: SelfSubjectReview, TokenRequest, TokenReview;
        authorization::v1: LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview,
            SubjectAccessReview;
        autoscaling::v1: HorizontalPodAutoscaler, Scale;
        autoscaling::v2: HorizontalPodAutoscaler;
        batch::v1: CronJob, Job;
        certificates::v1: CertificateSigningRequest;
        certificates::v1alpha1: ClusterTrustBundle, PodCertificateRequest;
        certificates::v1beta1: ClusterTrustBundle;
        coordination::v1: Lease;
        coordination::v1alpha2: LeaseCandidate;
        coordination::v1beta1: LeaseCandidate;
        core::v1: Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node, PersistentVolume,
            PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota, Secret, Service,
            ServiceAccount;
        discovery::v1: EndpointSlice;
        events::v1: Event;
        flowcontrol::v1: FlowSchema, PriorityLevelConfiguration;
        networking::v1: IPAddress, Ingress, IngressClass, NetworkPolicy, ServiceCIDR;
        networking::v1beta1: IPAddress, ServiceCIDR;
        node::v1: RuntimeClass;
        policy::v1: Eviction, PodDisruptionBudget;
        rbac::v1: ClusterRole, ClusterRoleBinding, Role, RoleBinding;
        resource::v1: DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice;
        resource::v1alpha3: DeviceTaintRule;
        resource::v1beta1: DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice;
        resource::v1beta2: DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice;
        scheduling::v1: PriorityClass;
        storage::v1: CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttachment, VolumeAttributesClass;
        storage::v1alpha1: VolumeAttributesClass;
        storage::v1beta1: VolumeAttributesClass;
        storagemigration::v1alpha1: StorageVersionMigration;
    }
    generator.subschema_for::<CustomResourceDefinition>();
    generator.subschema_for::<APIService>();
    generator.take_definitions(false)
}
