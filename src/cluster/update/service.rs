//! Services: what the server allocates, keeps across updates, and clears when the type changes.
//!
//! Addresses and ports that the server would pick are left absent, as a manifest cannot know them.

use super::transition::Transition;
use crate::cluster::edit::Edit;
use crate::yaml::Node;

fn has_cluster_ip(spec: &Node) -> bool {
    spec.word(&["type"]) != "ExternalName"
}

fn has_node_ports(spec: &Node) -> bool {
    matches!(spec.word(&["type"]), "NodePort" | "LoadBalancer")
}

fn is_balanced(spec: &Node) -> bool {
    spec.word(&["type"]) == "LoadBalancer"
}

fn has_health_check(spec: &Node) -> bool {
    is_balanced(spec) && spec.word(&["externalTrafficPolicy"]) == "Local"
}

fn is_external(spec: &Node) -> bool {
    has_node_ports(spec) || (has_cluster_ip(spec) && spec.get("externalIPs").is_some())
}

/// Headless and without a selector: the server routes nothing for it.
fn is_only_a_name(spec: &Node) -> bool {
    spec.word(&["clusterIP"]) == "None" && spec.get("selector").is_none()
}

type Condition = fn(&Node) -> bool;

/// Fields that make sense only while a condition holds.
const DEPENDENT_FIELDS: [(&str, Condition); 8] = [
    ("clusterIP", has_cluster_ip),
    ("clusterIPs", has_cluster_ip),
    ("ipFamilies", has_cluster_ip),
    ("ipFamilyPolicy", has_cluster_ip),
    ("healthCheckNodePort", has_health_check),
    ("allocateLoadBalancerNodePorts", is_balanced),
    ("loadBalancerClass", is_balanced),
    ("externalTrafficPolicy", is_external),
];

/// Takes the cluster for single-stack, and for IPv4 unless an address says otherwise.
pub(super) fn allocate(spec: &mut Node) {
    fill_families(spec);
    add_second_family(spec);
}

fn fill_families(spec: &mut Node) {
    if !has_cluster_ip(spec) {
        return;
    }
    if let Some(address) = spec.value(&["clusterIP"]).cloned() {
        spec.fill(&["clusterIPs"], Node::list([address]));
    }
    let policy = if is_only_a_name(spec) { "RequireDualStack" } else { "SingleStack" };
    let family = if spec.word(&["clusterIP"]).contains(':') { "IPv6" } else { "IPv4" };
    spec.fill(&["ipFamilyPolicy"], Node::string(policy));
    spec.fill(&["ipFamilies"], Node::list([Node::string(family)]));
}

fn add_second_family(spec: &mut Node) {
    if is_only_a_name(spec) && spec.word(&["ipFamilyPolicy"]) != "SingleStack" {
        let families = spec.value_mut(&["ipFamilies"]).and_then(Node::as_list_mut);
        if let Some(families) = families.filter(|families| families.len() == 1) {
            families.push(Node::string(if families[0].text() == Some("IPv4") { "IPv6" } else { "IPv4" }));
        }
    }
}

pub(super) fn carry_over(old: &Node, new: &mut Node) {
    keep_allocations(old, new);
    for (key, is_needed) in DEPENDENT_FIELDS {
        if is_needed(old) && !is_needed(new) && old.get(key) == new.get(key) {
            new.take(&[key]);
        }
    }
    let old_ports = || old.items_at(&["ports"]).iter().filter_map(|port| port.get("nodePort"));
    let is_known = |port: &Node| port.get("nodePort").is_none_or(|number| old_ports().any(|old| old == number));
    if has_node_ports(old) && !has_node_ports(new) && new.items_at(&["ports"]).iter().all(is_known) {
        new.items_mut(&["ports"]).iter_mut().for_each(|port| drop(port.take(&["nodePort"])));
    }
    if new.get("clusterIP") != old.get("clusterIP") && new.get("clusterIPs") == old.get("clusterIPs") {
        new.take(&["clusterIPs"]);
    }
    if new.word(&["ipFamilyPolicy"]) == "SingleStack" {
        for key in ["clusterIPs", "ipFamilies"] {
            if new.get(key) == old.get(key)
                && let Some(list) = new.value_mut(&[key]).and_then(Node::as_list_mut)
            {
                list.truncate(1);
            }
        }
    }
    let names_no_family = new.get("ipFamilies").is_none();
    fill_families(new);
    if names_no_family || old.items_at(&["ipFamilies"]).len() < 2 {
        add_second_family(new);
    }
}

fn keep_allocations(old: &Node, new: &mut Node) {
    let kept: [(&str, Condition); 4] = [
        ("clusterIP", has_cluster_ip),
        ("clusterIPs", has_cluster_ip),
        ("ipFamilyPolicy", |spec| has_cluster_ip(spec) && !is_only_a_name(spec)),
        ("healthCheckNodePort", has_health_check),
    ];
    for (key, is_needed) in kept {
        if is_needed(old) && is_needed(new) && new.get(key).is_none() {
            new.copy_from(old, &[key]);
        }
    }
    let allocates = |spec: &Node| {
        spec.word(&["type"]) == "NodePort" || (is_balanced(spec) && spec.is_true(&["allocateLoadBalancerNodePorts"]))
    };
    if !allocates(old) || !allocates(new) {
        return;
    }
    let taken: Vec<_> = new.items_at(&["ports"]).iter().filter_map(|port| port.get("nodePort").cloned()).collect();
    for port in new.items_mut(&["ports"]) {
        let former = old.items_at(&["ports"]).iter().find(|former| former.get("name") == port.get("name"));
        if let Some(number) = former.and_then(|former| former.get("nodePort")).filter(|it| !taken.contains(it)) {
            port.fill(&["nodePort"], number.clone());
        }
    }
}

pub(super) fn judge(update: &mut Transition<'_>) {
    let (Some(old), Some(new)) = (update.old.get("spec"), update.new.get("spec")) else { return };
    let both = |is_needed: Condition| is_needed(old) && is_needed(new);
    let is_primary_changed = |key: &str| old.items_at(&[key]).first() != new.items_at(&[key]).first();
    if both(has_cluster_ip) {
        if update.is_changed(&["spec", "clusterIP"]) {
            let reason = match old.get("clusterIP") {
                Some(_) => "a Service keeps its address",
                None => "a Service keeps the address that it was given, which the baseline does not show",
            };
            update.refuse(&["spec", "clusterIP"], reason);
        } else if is_primary_changed("clusterIPs") {
            update.refuse(&["spec", "clusterIPs"], "a Service keeps its address");
        }
        if is_primary_changed("ipFamilies") && !is_only_a_name(new) {
            update.refuse(&["spec", "ipFamilies"], "a Service keeps its first IP family");
        }
        if is_only_a_name(old) && !is_only_a_name(new) && new.word(&["ipFamilyPolicy"]) == "RequireDualStack" {
            let reason = "without a selector it was made dual-stack; a single-stack cluster needs SingleStack here";
            update.refuse(&["spec", "ipFamilyPolicy"], reason);
        }
        let has_fewer_families = new.items_at(&["ipFamilies"]).len() < old.items_at(&["ipFamilies"]).len();
        if has_fewer_families && new.word(&["ipFamilyPolicy"]) != "SingleStack" {
            update.refuse(&["spec", "ipFamilyPolicy"], "must be SingleStack for the second IP family to go");
        }
    }
    if both(has_health_check) {
        update.freeze(&["spec", "healthCheckNodePort"], "immutable while `externalTrafficPolicy` is Local");
    }
    if both(is_balanced) {
        update.freeze(&["spec", "loadBalancerClass"], "immutable while the type is LoadBalancer");
    }
}
