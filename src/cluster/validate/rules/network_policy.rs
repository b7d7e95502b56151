//! NetworkPolicies.

use super::address;
use super::metadata::label_selector;
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{CIDR, Cidr};

pub fn network_policy(root: Field<'_>) {
    let spec = root.get("spec");
    label_selector(spec.get("podSelector"));
    spec.get("policyTypes").at_most_items(2);
    for rule in spec.each(&["ingress", "egress"]).flat_map(Field::items) {
        rule.get("ports").items().for_each(port);
        rule.each(&["from", "to"]).flat_map(Field::items).for_each(peer);
    }
}

fn port(port: Field<'_>) {
    let first = port.get("port").port().int();
    let last = port.get("endPort").port().forbidden_if(first.is_none(), "without a `port` that is a number");
    last.must(last.int().is_none() || last.int() >= first, "be at least `port`");
}

fn peer(peer: Field<'_>) {
    peer.at_least_one(&["podSelector", "namespaceSelector", "ipBlock"]);
    peer.each(&["podSelector", "namespaceSelector"]).for_each(label_selector);
    let Some(block) = peer.find("ipBlock") else { return };
    block
        .forbidden_if(peer.has("podSelector") || peer.has("namespaceSelector"), "together with a selector in one peer");
    let range = Cidr::parse(block.get("cidr").is(&CIDR).str());
    address::unambiguous(block.get("cidr"));
    for exception in block.get("except").each_is(&CIDR).items() {
        address::unambiguous(exception);
        let is_inside =
            range.zip(Cidr::parse(exception.str())).is_none_or(|(range, part)| range.strictly_contains(part));
        exception.must(is_inside, "be a smaller range inside `cidr`");
    }
}
