//! IP addresses and ranges, which later releases take only in spellings that every program reads alike.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::cluster::validate::faults::{FaultKind, Problem};
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{Cidr, ip};
use crate::schema::Gate;

/// A field with one address or range. A value that is neither is for its syntax rule to refuse.
pub fn unambiguous(field: Field<'_>) {
    let Some((expectation, meant)) = ambiguity(field, field.str().trim()) else { return };
    let mut fault = field.fault(FaultKind::Invalid, Problem::Must(expectation.into()));
    fault.help = meant.map(|meant| format!("the whole range is `{meant}`"));
    field.log.add(fault);
}

/// An annotation with commas between its ranges.
pub fn each_unambiguous(field: Field<'_>) {
    if let Some((expectation, _)) = field.str().split(',').find_map(|range| ambiguity(field, range.trim())) {
        field.must(false, expectation);
    }
}

fn ambiguity(field: Field<'_>, text: &str) -> Option<(&'static str, Option<IpNet>)> {
    if !field.has_gate(Gate::STRICT_IP_CIDR) {
        return None;
    }
    let range = Cidr::parse(text);
    let address = range.map(|range| range.address).or_else(|| ip(text))?;
    let (written, prefix) = text.split_once('/').unwrap_or((text, ""));
    if written.parse::<IpAddr>().is_err() || (prefix.len() > 1 && prefix.starts_with('0')) {
        return Some(("have no leading zeros", None));
    }
    if address.to_canonical() != address {
        return Some(("not be an IPv4 address written as IPv6", None));
    }
    let range = IpNet::new(address, range?.prefix.try_into().ok()?).ok()?;
    (range.trunc() != range).then(|| ("have no bits set beyond its prefix length", Some(range.trunc())))
}
