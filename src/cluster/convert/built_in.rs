//! Built-in kinds: up to the shape of the newest version, then down to the one that was asked for.

use std::sync::LazyLock;

use super::{Converted, autoscaler, definition, shapes};
use crate::cluster::edit::{Edit, edit_each, embedded};
use crate::yaml::{Entry, Node};

static TABLE: LazyLock<Node> = LazyLock::new(|| embedded(include_str!("../../../assets/conversions.yaml")));

/// A way in which some versions of some kinds differ from the newest.
struct Shape {
    kinds: &'static [&'static str],
    versions: &'static [&'static str],
    up: fn(&mut Converted),
    down: fn(&mut Converted),
}

const SHAPES: &[Shape] = &[
    Shape {
        kinds: &["Deployment"],
        versions: &["extensions/v1beta1", "apps/v1beta1"],
        up: shapes::rollback_up,
        down: shapes::rollback_down,
    },
    Shape {
        kinds: &["DaemonSet"],
        versions: &["extensions/v1beta1"],
        up: shapes::template_generation_up,
        down: shapes::template_generation_down,
    },
    Shape {
        kinds: &["Ingress"],
        versions: &["extensions/v1beta1", "networking.k8s.io/v1beta1"],
        up: shapes::backends_up,
        down: shapes::backends_down,
    },
    Shape {
        kinds: &["PodDisruptionBudget"],
        versions: &["policy/v1beta1"],
        up: shapes::empty_selector_up,
        down: shapes::empty_selector_down,
    },
    Shape {
        kinds: &["RoleBinding", "ClusterRoleBinding"],
        versions: &["rbac.authorization.k8s.io/v1alpha1"],
        up: shapes::subjects_up,
        down: shapes::subjects_down,
    },
    Shape {
        kinds: &["EndpointSlice"],
        versions: &["discovery.k8s.io/v1beta1"],
        up: shapes::topology_up,
        down: shapes::topology_down,
    },
    Shape {
        kinds: &["ResourceClaim", "ResourceClaimTemplate", "ResourceSlice"],
        versions: &["resource.k8s.io/v1beta1"],
        up: shapes::devices_up,
        down: shapes::devices_down,
    },
    Shape {
        kinds: &["HorizontalPodAutoscaler"],
        versions: &["autoscaling/v1"],
        up: autoscaler::cpu_target_up,
        down: autoscaler::cpu_target_down,
    },
    Shape {
        kinds: &["HorizontalPodAutoscaler"],
        versions: &["autoscaling/v2beta1"],
        up: autoscaler::metrics_up,
        down: autoscaler::metrics_down,
    },
    Shape {
        kinds: &["HorizontalPodAutoscaler"],
        versions: &["autoscaling/v1", "autoscaling/v2beta1"],
        up: autoscaler::behavior_up,
        down: autoscaler::behavior_down,
    },
    Shape {
        kinds: &["CustomResourceDefinition"],
        versions: &["apiextensions.k8s.io/v1beta1"],
        up: definition::up,
        down: definition::down,
    },
];

pub(super) fn convert(converted: &mut Converted, kind: &str, from: &str, to: &str) {
    let root = &mut converted.root;
    if matches!(from, "extensions/v1beta1" | "apps/v1beta1") {
        shapes::spell_out_selector(root);
    }
    for rule in TABLE.items_at(&["defaults", kind]) {
        keep_default(root, rule, from, to);
    }
    // A change of shape that both versions share is left as it is.
    let only_in = |has: &'_ str, lacks: &'_ str| -> Vec<&Shape> {
        let applies = |shape: &&Shape| shape.versions.contains(&has) && !shape.versions.contains(&lacks);
        SHAPES.iter().filter(|shape| shape.kinds.contains(&kind)).filter(applies).collect()
    };
    move_fields(root, kind, [from, to], ["was", "newest"]);
    only_in(from, to).iter().for_each(|shape| (shape.up)(converted));
    only_in(to, from).iter().for_each(|shape| (shape.down)(converted));
    move_fields(&mut converted.root, kind, [to, from], ["newest", "was"]);
}

fn keys(path: &str) -> Vec<&str> {
    path.split('.').collect()
}

fn keep_default(root: &mut Node, rule: &Node, from: &str, to: &str) {
    let default_at = |version| rule.dig(&["was", version]).or(rule.get("newest"));
    let is_required = rule.get("newest").is_none();
    let Some(value) = default_at(from).filter(|value| is_required || Some(*value) != default_at(to)) else { return };
    let holds = |Entry { key, value }: &Entry| root.dig(&keys(&key.text)) == Some(value);
    if rule.get("unless").is_some_and(|conditions| conditions.entries().iter().any(holds)) {
        return;
    }
    let mut fill = |holder: &mut Node| holder.fill(&keys(rule.word(&["field"])), Node::from_json(&value.to_json()));
    match rule.text_of("each") {
        Some(pattern) => edit_each(root, pattern, &mut fill),
        None => fill(root),
    }
}

fn move_fields(root: &mut Node, kind: &str, [has, lacks]: [&str; 2], [from, to]: [&str; 2]) {
    for rule in TABLE.items_at(&["moves", kind]) {
        let lists = |version| rule.items_at(&["versions"]).iter().any(|listed| listed.text() == Some(version));
        if lists(has) && !lists(lacks) {
            root.relocate(&keys(rule.word(&[from])), &keys(rule.word(&[to])));
        }
    }
}
