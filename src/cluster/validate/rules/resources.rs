//! Requests and limits.

use super::pod_context::Pod;
use crate::cluster::Quantity;
use crate::cluster::validate::field::{Field, distinct};
use crate::manifest::syntax::{DNS_LABEL, QUALIFIED_NAME, Syntax};

pub const CONTAINER_RESOURCE: Syntax = Syntax {
    description: "`cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a resource under a domain",
    test: |name| {
        matches!(name, "cpu" | "memory" | "ephemeral-storage")
            || ((name.starts_with("hugepages-") || name.contains('/'))
                && !name.starts_with("requests.")
                && (QUALIFIED_NAME.test)(name))
    },
};

const POD_RESOURCE: Syntax = Syntax {
    description: "`cpu`, `memory` or `hugepages-SIZE`",
    test: |name| matches!(name, "cpu" | "memory") || name.starts_with("hugepages-"),
};

/// A device, such as `example.com/gpu`.
pub fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

pub fn can_overcommit(name: &str) -> bool {
    !is_extended(name) && !name.starts_with("hugepages-")
}

pub fn container(container: Field<'_>, pod: Pod<'_>) {
    let Some(resources) = container.find("resources") else { return };
    requirements(resources, &CONTAINER_RESOURCE);
    let claims = resources.get("claims");
    for claim in claims.items() {
        let name = claim.get("name");
        name.lacks_if(
            pod.spec.get("resourceClaims").item_named(name.str()).is_none(),
            "is not among the pod's `resourceClaims`",
        );
        claim.get("request").is(&DNS_LABEL);
    }
    distinct(
        claims.items().map(|claim| ((claim.get("name").str(), claim.get("request").str()), claim)),
        "is listed twice",
    );
}

pub fn pod(pod: Pod<'_>) {
    amounts(pod.spec.get("overhead"), &CONTAINER_RESOURCE);
    let Some(resources) = pod.spec.find("resources") else { return };
    requirements(resources, &POD_RESOURCE);
    resources.get("claims").forbidden_if(true, "on the pod as a whole");
    let of_containers = |bound: &'static str, name| {
        pod.spec.get("containers").items().map(move |container| container.get("resources").get(bound).step(name))
    };
    let requested = |name| of_containers("requests", name).filter_map(amount).fold(Quantity::ZERO, |a, b| a + b);
    for (name, request) in resources.get("requests").entries() {
        let sum = requested(name);
        request.must(amount(request).is_none_or(|total| total >= sum), "cover what the containers request together");
    }
    for (name, limit) in resources.get("limits").entries().filter(|(_, limit)| limit.quantity().is_some()) {
        limit.must(amount(limit) >= Some(requested(name)), "cover what the containers request together");
        for own in of_containers("limits", name) {
            own.must(own.quantity() <= limit.quantity(), "not be above the limit of the whole pod");
        }
    }
}

fn requirements(resources: Field<'_>, names: &Syntax) {
    let (limits, requests) = (resources.get("limits"), resources.get("requests"));
    amounts(limits, names);
    amounts(requests, names);
    for (name, request) in requests.entries() {
        let limit =
            limits.step(name).required_if(!can_overcommit(name), "as a limit too, since it cannot be overcommitted");
        let (Some(requested), Some(most), Some(text)) = (amount(request), amount(limit), limit.written) else {
            continue;
        };
        let text = text.text().unwrap_or("0");
        request.must(requested <= most, format_args!("not be above its limit, {text}"));
        request.must(can_overcommit(name) || requested == most, format_args!("equal its limit, {text}"));
    }
    let named = || limits.entries().chain(requests.entries()).map(|(name, _)| name);
    let has_pages = named().any(|name| name.starts_with("hugepages-"));
    resources.lacks_if(
        has_pages && !named().any(|name| matches!(name, "cpu" | "memory")),
        "needs `cpu` or `memory` beside huge pages",
    );
}

/// In a list of resources, null is zero and the smallest step is a thousandth.
pub fn amount(field: Field<'_>) -> Option<Quantity> {
    field
        .written
        .and_then(|node| if node.is_null() { Some(Quantity::ZERO) } else { Quantity::of(node) })
        .map(Quantity::rounded_up_to_milli)
}

pub fn amounts(list: Field<'_>, names: &Syntax) {
    for (name, field) in list.entries() {
        let Some(amount) = amount(field.key_is(name, names)) else { continue };
        not_negative(field).must(!is_extended(name) || amount.is_whole(), "be a whole number");
        if let Some(page) = name.strip_prefix("hugepages-") {
            field.must(
                Quantity::parse(page).is_some_and(|page| amount.is_multiple_of(page)),
                "be a whole number of pages",
            );
        }
    }
}

pub fn not_negative(field: Field<'_>) -> Field<'_> {
    field.must(field.quantity().is_none_or(|amount| amount >= Quantity::ZERO), "not be negative")
}

pub fn positive(field: Field<'_>) -> Field<'_> {
    field.must(field.quantity().is_none_or(|amount| amount > Quantity::ZERO), "be more than zero")
}
