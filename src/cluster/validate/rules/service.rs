//! Services.

use rustc_hash::FxHashMap;

use super::{address, endpoints, metadata};
use crate::cluster::validate::field::{Field, distinct, distinct_texts};
use crate::manifest::syntax::{CIDR, DNS_LABEL, IP, LETTER_FIRST_LABEL, QUALIFIED_NAME, SUBDOMAIN, Syntax, ip};
use crate::schema::Gate;

const EXTERNAL_NAME: Syntax =
    Syntax { test: |text| (SUBDOMAIN.test)(text.strip_suffix('.').unwrap_or(text)), ..SUBDOMAIN };
const SOURCE_RANGE: Syntax = Syntax { test: |text| (CIDR.test)(text.trim()), ..CIDR };
const CLUSTER_IP: Syntax =
    Syntax { description: "an IP address or `None`", test: |text| text == "None" || (IP.test)(text) };

/// The name of a Service, wherever in an object `field` is.
pub fn name_syntax(field: Field<'_>) -> &'static Syntax {
    if field.has_gate(Gate::RELAXED_SERVICE_NAMES) { &DNS_LABEL } else { &LETTER_FIRST_LABEL }
}

pub fn service(root: Field<'_>) {
    let spec = root.get("spec");
    let r#type = spec.get("type").str_or("ClusterIP");
    let is_headless = spec.get("clusterIP").str() == "None";
    metadata::labels(spec.get("selector"));
    ports(
        spec.get("ports").required_if(!is_headless && r#type != "ExternalName", "unless the Service is headless"),
        r#type,
    );
    addresses(spec, r#type);
    load_balancer(root, r#type == "LoadBalancer");
    let is_external =
        matches!(r#type, "LoadBalancer" | "NodePort") || (r#type == "ClusterIP" && spec.has("externalIPs"));
    spec.get("externalTrafficPolicy").forbidden_if(!is_external, "on a Service that is not reached from outside");
    spec.get("trafficDistribution").not_empty().one_of(&["PreferClose", "PreferSameZone", "PreferSameNode"]);
    if spec.get("sessionAffinity").str() == "ClientIP" {
        spec.get("sessionAffinityConfig").get("clientIP").get("timeoutSeconds").within(1..=86400);
    }
}

fn ports(ports: Field<'_>, r#type: &str) {
    for port in ports.unique("name").items() {
        port.get("name").required_if(ports.count() > 1, "when a Service has several ports").is(&DNS_LABEL);
        port.get("port").port();
        port.find("targetPort")
            .filter(|target| target.is_given())
            .into_iter()
            .for_each(|target| _ = target.nonzero().port());
        port.get("appProtocol").not_empty().is(&QUALIFIED_NAME);
        let node_port =
            port.get("nodePort").nonzero().forbidden_if(r#type == "ClusterIP", "when `type` is `ClusterIP`");
        if matches!(r#type, "NodePort" | "LoadBalancer") {
            in_node_port_range(node_port);
        }
    }
    for key in ["port", "nodePort"].into_iter().filter(|_| ports.count() > 1) {
        let taken = ports
            .items()
            .filter_map(|port| Some(((port.get(key).nonzero().int()?, port.get("protocol").str_or("TCP")), port)));
        distinct(taken, format_args!("has the same `{key}` and `protocol` as an earlier one"));
    }
    // Two protocols can share a node port only where they share the port too.
    let numbers = |port: Field<'_>| (port.get("nodePort").nonzero().int(), port.get("port").int());
    let mut first_with = FxHashMap::default();
    for port in ports.items().filter(|_| ports.count() > 1) {
        if let (Some(node_port), own) = numbers(port) {
            let is_taken = *first_with.entry(node_port).or_insert(own) != own;
            port.get("nodePort").fail_if(is_taken, "is taken by an earlier entry with another `port`");
        }
    }
}

fn in_node_port_range(port: Field<'_>) {
    let is_inside = port.int().is_none_or(|number| (30000..=32767).contains(&number));
    port.must(is_inside, "be from 30000 to 32767, unless the cluster has changed that range");
}

fn addresses(spec: Field<'_>, r#type: &str) {
    spec.get("externalIPs").items().for_each(endpoints::routable);
    let (first, all) = (spec.get("clusterIP"), spec.get("clusterIPs"));
    if r#type == "ExternalName" {
        spec.get("externalName").required_if(true, "when `type` is `ExternalName`").is(&EXTERNAL_NAME);
        let inner = spec.each(&["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"]);
        return inner.for_each(|field| _ = field.forbidden_if(true, "when `type` is `ExternalName`"));
    }
    address::unambiguous(first);
    let needs_address = matches!(r#type, "LoadBalancer" | "NodePort");
    first
        .is(&CLUSTER_IP)
        .fail_if(first.str() == "None" && needs_address, format_args!("cannot be `None` when `type` is `{}`", r#type));
    if let Some(listed) = all.at_most_items(2).each_is(&CLUSTER_IP).items().next() {
        listed.must(listed.str() == first.str(), "equal `clusterIP`");
    }
    let families = spec.get("ipFamilies");
    distinct_texts(families.items());
    if let Some((address, family)) = ip(first.str()).zip(families.items().next()) {
        family.must(address.is_ipv4() == (family.str() == "IPv4"), "be the family of `clusterIP`");
    }
    let is_single = spec.get("ipFamilyPolicy").str() == "SingleStack";
    spec.get("ipFamilyPolicy")
        .fail_if(is_single && families.count().max(all.count()) > 1, "cannot be `SingleStack` with two IP families");
}

fn load_balancer(root: Field<'_>, is_balanced: bool) {
    let spec = root.get("spec");
    let own = spec.each(&["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"]);
    for field in own {
        field.forbidden_if(!is_balanced, "unless `type` is `LoadBalancer`");
    }
    spec.get("loadBalancerSourceRanges").each_is(&SOURCE_RANGE).items().for_each(address::unambiguous);
    spec.get("loadBalancerClass").not_empty().is(&QUALIFIED_NAME);
    let ranges = root.get("metadata").get("annotations").get("service.beta.kubernetes.io/load-balancer-source-ranges");
    if ranges.is_given() && !spec.has("loadBalancerSourceRanges") {
        ranges.forbidden_if(!is_balanced, "unless `type` is `LoadBalancer`");
        ranges.must(ranges.str().split(',').all(SOURCE_RANGE.test), "be address ranges with commas between them");
        address::each_unambiguous(ranges);
    }
    let is_checked = is_balanced && spec.get("externalTrafficPolicy").str() == "Local";
    let port = spec.get("healthCheckNodePort").nonzero();
    in_node_port_range(
        port.forbidden_if(!is_checked, "except on a `LoadBalancer` with `externalTrafficPolicy: Local`"),
    );
}
