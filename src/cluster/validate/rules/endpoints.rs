//! Endpoints and EndpointSlices.

use std::net::IpAddr;

use crate::cluster::validate::field::{Field, distinct};
use crate::manifest::syntax::{DNS_LABEL, IP, QUALIFIED_NAME, SUBDOMAIN, ip};

pub fn endpoints(root: Field<'_>) {
    for subset in root.get("subsets").items() {
        subset.at_least_one(&["addresses", "notReadyAddresses"]);
        for address in subset.each(&["addresses", "notReadyAddresses"]).flat_map(Field::items) {
            routable(address.get("ip"));
            host(address);
        }
        let ports = subset.get("ports");
        for port in ports.items() {
            port.get("name").required_if(ports.count() > 1, "when there are several ports");
            port.get("port").port();
            port_names(port);
        }
    }
}

pub fn endpoint_slice(root: Field<'_>) {
    let family = root.get("addressType").str();
    for endpoint in root.get("endpoints").at_most_items(1000).items() {
        host(endpoint);
        for address in endpoint.get("addresses").at_most_items(100).items() {
            if family == "FQDN" {
                let name = address.str().strip_suffix('.').unwrap_or(address.str());
                address.must((SUBDOMAIN.test)(name) && name.contains('.'), "be a full domain name");
            } else {
                routable(address);
                let is_of_family = ip(address.str()).is_none_or(|ip| ip.is_ipv4() == (family == "IPv4"));
                address.must(is_of_family, "be of the slice's `addressType`");
            }
        }
    }
    let ports = root.get("ports");
    ports.items().for_each(port_names);
    distinct(ports.items().map(|port| (port.get("name").str(), port)), "has the same `name` as an earlier one");
}

/// An address that traffic from another machine can be sent to.
pub fn routable(address: Field<'_>) {
    super::address::unambiguous(address);
    let is_special = ip(address.required().is(&IP).str()).is_some_and(|ip| {
        let is_link_local = match ip {
            IpAddr::V4(ip) => ip.is_link_local() || ip.octets().starts_with(&[224, 0, 0]),
            IpAddr::V6(ip) => ip.is_unicast_link_local() || ip.segments()[0] & 0xff0f == 0xff02,
        };
        ip.is_unspecified() || ip.is_loopback() || is_link_local
    });
    address.must(!is_special, "not be a loopback, link-local or unspecified address");
}

fn host(endpoint: Field<'_>) {
    endpoint.get("hostname").is(&DNS_LABEL);
    endpoint.get("nodeName").not_empty().is(&SUBDOMAIN);
}

fn port_names(port: Field<'_>) {
    port.get("name").is(&DNS_LABEL);
    port.get("appProtocol").not_empty().is(&QUALIFIED_NAME);
}
