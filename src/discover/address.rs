//! The Service that a host name in an argument or an environment value may mean.

use std::ops::Range;

use super::evidence::Evidence;
use super::field::{Field, is_label};
use super::words::{has_any, words};
use super::{Referent, Role, Site};

const HOST_WORDS: &[&str] = &["addr", "address", "endpoint", "host", "hostname", "server", "uri", "url"];

/// `text` is the end of the field's text, and `label` the variable or flag that it is the value of.
pub(super) fn service_in(field: &Field<'_>, label: &str, text: &str, evidence: Evidence) -> Option<Site> {
    let (name, namespace) = host(label, text)?;
    let start = field.text.len() - text.len();
    let referent = Referent {
        kind: Some("Service".into()),
        group: Some("".into()),
        // A host of that name can as well be outside the cluster.
        may_be_absent: true,
        ..Referent::default()
    };
    let own_namespace = field.root.dig(&["metadata", "namespace"]).and_then(|node| node.text());
    let is_elsewhere = namespace.zip(own_namespace).is_some_and(|(named, own)| named != own);
    (!is_elsewhere)
        .then(|| field.partial_site(start + name.start..start + name.end, Role::Reference(referent), evidence))
}

/// Where the Service's name is in `text`, and the namespace that follows it.
fn host<'a>(label: &str, text: &'a str) -> Option<(Range<usize>, Option<&'a str>)> {
    let after_scheme = text.find("://").map(|at| at + "://".len());
    let authority = text[after_scheme.unwrap_or(0)..].split(['/', '?', ',']).next()?;
    let start = after_scheme.map_or(0, |at| at + authority.rfind('@').map_or(0, |login| login + 1));
    let authority = &authority[start - after_scheme.unwrap_or(0)..];
    let (host, port) = authority.split_once(':').map_or((authority, None), |(host, port)| (host, Some(port)));
    let (name, namespace) = match host.split_once('.') {
        Some((name, rest)) => (name, Some(rest.strip_suffix(".cluster.local").unwrap_or(rest).strip_suffix(".svc")?)),
        None => (host, None),
    };
    let is_name = is_label(name) && name.starts_with(|c: char| c.is_ascii_lowercase()) && name != "localhost";
    let is_called_a_host =
        || authority == text && words(label).last().is_some_and(|last| has_any(std::slice::from_ref(last), HOST_WORDS));
    let is_address = match port {
        Some(port) => port.parse::<u16>().is_ok_and(|port| port > 0) && !label.to_ascii_lowercase().contains("image"),
        None => after_scheme.is_some() || namespace.is_some() || is_name && is_called_a_host(),
    };
    (is_name && is_address).then_some((start..start + name.len(), namespace))
}
