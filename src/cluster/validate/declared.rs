//! The required fields and enums that the schemas of built-in kinds declare.
//!
//! The server validates with code of its own, which does not always bear its OpenAPI out. The exceptions are here.

use super::field::Field;
use crate::schema::{Schema, Type, is_gated_off};
use crate::yaml::Node;

/// Declared as required, yet the server takes their absence, or a rule of ours words it better.
fn may_be_absent(r#type: &str, key: &str) -> bool {
    matches!(
        (r#type, key),
        ("HTTPHeader" | "Sysctl" | "PriorityClass" | "Counter" | "DeviceCapacity", "value")
            | ("RoleRef", "apiGroup")
            | ("ControllerRevision", "revision")
            | ("ISCSIVolumeSource" | "ISCSIPersistentVolumeSource", "lun")
            | ("SleepAction", "seconds")
            | ("PodFailurePolicyOnPodConditionsPattern", "status")
            | ("PodFailurePolicy", "rules")
            | ("LimitRangeSpec", "limits")
            | ("EndpointSlice", "endpoints")
            | ("CSINodeSpec", "drivers")
            | ("TokenRequest", "audience")
            | ("ResourcePool", "generation")
            | ("CustomResourceDefinitionVersion", "served" | "storage")
            | ("ScaleIOVolumeSource" | "ScaleIOPersistentVolumeSource", "secretRef")
            | ("Event", _)
    )
}

/// Dropped before validation: what the server sets itself or cannot use.
fn is_dropped(r#type: &str, key: &str) -> bool {
    key == "status" && r#type != "PodFailurePolicyOnPodConditionsPattern"
        || matches!((r#type, key), ("PersistentVolumeClaimSpec", "dataSource") | ("ObjectMeta", "managedFields"))
}

/// Enums are those of the oldest known release. These values came later, before their field's gate was on.
fn is_later_value(r#type: &str, key: &str, value: &str) -> bool {
    matches!((r#type, key, value), ("DeviceTaint" | "DeviceToleration", "effect", "None"))
}

/// Enums that Go holds by pointer, so that an empty string is a wrong value and not a wish for the default.
fn refuses_empty(r#type: &str, key: &str) -> bool {
    let by_name = ["volumeMode", "mountPropagation", "preemptionPolicy", "completionMode", "procMount", "pathType"];
    let is_policy = key.ends_with("Policy") && !matches!(r#type, "PodSpec" | "Container" | "CronJobSpec");
    let by_value = [
        "podManagementPolicy",
        "persistentVolumeReclaimPolicy",
        "externalTrafficPolicy",
        "pullPolicy",
        "reclaimPolicy",
    ];
    by_name.contains(&key)
        || (is_policy && !by_value.contains(&key))
        || (r#type, key) == ("NetworkPolicyPort", "protocol")
}

pub fn check(field: Field<'_>, schema: &Schema) {
    if let Some(items) = &schema.items {
        return field.items().for_each(|item| {
            allowed_value(item, items, true);
            check(item, items);
        });
    }
    if schema.r#type != Type::Object || field.log.is_full() {
        return;
    }
    let r#type = schema.type_name.as_deref().and_then(|name| name.rsplit('.').next()).unwrap_or_default();
    for key in schema.required.iter().filter(|key| !may_be_absent(r#type, key)) {
        if schema.properties.get(key).is_some_and(|known| !is_implied(known) || requires_something(known)) {
            field.step(key.clone()).required();
        }
    }
    let is_kept = |key: &str| !is_dropped(r#type, key) && !is_gated_off(r#type, key, field.log.release);
    for (key, child) in field.entries().filter(|(key, child)| child.is_set() && is_kept(key)) {
        if let Some(known) = schema.field(key).filter(|_| !is_later_value(r#type, key, child.str())) {
            allowed_value(child, known, !known.allowed_values.is_empty() && refuses_empty(r#type, key));
            check(child, known);
        }
    }
    // Only these two are ever left out by mistake, and looking through every field would cost more than all the rest.
    for key in ["spec", "template"] {
        if let Some(known) = schema.properties.get(key).filter(|known| is_implied(known) && !field.has(key)) {
            check(field.get(key), known);
        }
    }
}

/// A struct that Go has even when the manifest does not.
fn is_implied(schema: &Schema) -> bool {
    schema.default.as_ref().is_some_and(|default| default.as_map().is_some())
}

fn requires_something(schema: &Schema) -> bool {
    !schema.required.is_empty() || schema.properties.get("spec").is_some_and(|spec| requires_something(spec))
}

fn allowed_value(field: Field<'_>, schema: &Schema, refuses_empty: bool) {
    let allowed = || schema.allowed_values.iter().filter_map(Node::as_str);
    let is_judged = !schema.allowed_values.is_empty() && (refuses_empty || field.is_given());
    if is_judged && !allowed().any(|value| value == field.str()) {
        field.log.add(field.not_among(&allowed().collect::<Vec<_>>()));
    }
}
