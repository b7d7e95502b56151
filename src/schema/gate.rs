//! The feature gates that later releases turn on by default, from `assets/schema/gates.txt`.

use std::sync::LazyLock;

use super::KubeVersion;
use super::table::rows;

/// A gate that a rule asks about, named as in Kubernetes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate(&'static str);

impl Gate {
    pub const CLUSTER_TRUST_BUNDLE_PROJECTION: Self = Self("ClusterTrustBundleProjection");
    pub const CONTAINER_RESTART_RULES: Self = Self("ContainerRestartRules");
    pub const ENV_FILES: Self = Self("EnvFiles");
    pub const HOSTNAME_OVERRIDE: Self = Self("HostnameOverride");
    pub const HPA_CONFIGURABLE_TOLERANCE: Self = Self("HPAConfigurableTolerance");
    pub const HPA_SCALE_TO_ZERO: Self = Self("HPAScaleToZero");
    pub const IMAGE_VOLUME: Self = Self("ImageVolume");
    pub const MAX_UNAVAILABLE_STATEFUL_SET: Self = Self("MaxUnavailableStatefulSet");
    pub const MUTABLE_RESOURCES_FOR_SUSPENDED_JOBS: Self = Self("MutablePodResourcesForSuspendedJobs");
    pub const POD_CERTIFICATE_REQUEST: Self = Self("PodCertificateRequest");
    pub const RELAXED_SERVICE_NAMES: Self = Self("RelaxedServiceNameValidation");
    pub const RESTART_ALL_CONTAINERS: Self = Self("RestartAllContainersOnContainerExits");
    pub const STRICT_IP_CIDR: Self = Self("StrictIPCIDRValidation");

    pub fn is_on(self, release: KubeVersion) -> bool {
        GATES.iter().any(|gate| gate.name == self.0 && gate.is_on(release))
    }
}

struct Row {
    name: &'static str,
    on_since: Option<KubeVersion>,
    /// Each as the last word of its type's name, and its key.
    fields: Vec<(&'static str, &'static str)>,
}

impl Row {
    fn is_on(&self, release: KubeVersion) -> bool {
        self.on_since.is_some_and(|since| since <= release)
    }
}

static GATES: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let row = |[name, on_since, fields]: [&'static str; 3]| Row {
        name,
        on_since: KubeVersion::of_minor(on_since),
        fields: fields.split(',').filter_map(|field| field.split_once('.')).collect(),
    };
    rows(include_str!("../../assets/schema/gates.txt")).map(row).collect()
});

/// Whether the server drops this field because its gate is off. Past the known releases, any gate may be on.
pub fn is_gated_off(type_name: &str, key: &str, release: KubeVersion) -> bool {
    release <= KubeVersion::NEWEST
        && GATES.iter().any(|gate| !gate.is_on(release) && gate.fields.contains(&(type_name, key)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::builtin_type;

    #[test]
    fn the_table_names_only_real_fields() {
        for (type_name, key) in GATES.iter().flat_map(|gate| &gate.fields) {
            let groups = ["core.v1", "apps.v1", "autoscaling.v2", "resource.v1"].into_iter();
            let mut types = groups.filter_map(|group| builtin_type(&format!("io.k8s.api.{group}.{type_name}")));
            assert!(types.any(|schema| schema.properties.contains_key(*key)), "{type_name}.{key}");
        }
    }

    #[test]
    fn a_field_is_dropped_until_its_gate_is_on() {
        let dropped =
            |type_name, key| [34, 35, 37, 38].map(|minor| is_gated_off(type_name, key, KubeVersion { minor }));
        assert_eq!(dropped("Volume", "image"), [true, false, false, false]);
        assert_eq!(dropped("Lifecycle", "stopSignal"), [true, true, true, false]);
        assert_eq!(dropped("Container", "image"), [false; 4]);
    }
}
