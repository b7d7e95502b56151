//! The small kinds that set a cluster up.

use super::{address, metadata, resources, scheduling};
use crate::cluster::validate::field::{Field, distinct};
use crate::manifest::syntax::{CIDR, DNS_LABEL, LABEL_VALUE, LETTER_FIRST_LABEL, QUALIFIED_NAME, SUBDOMAIN};

pub fn namespace(root: Field<'_>) {
    metadata::core_finalizers(root.get("spec").get("finalizers").each_is(&QUALIFIED_NAME));
}

pub fn node(root: Field<'_>) {
    let spec = root.get("spec");
    address::unambiguous(spec.get("podCIDR").is(&CIDR));
    let taints = spec.get("taints");
    for taint in taints.items() {
        taint.get("key").is(&QUALIFIED_NAME);
        taint.get("value").is(&LABEL_VALUE);
    }
    let identities = taints.items().map(|taint| ((taint.get("key").str(), taint.get("effect").str()), taint));
    distinct(identities, "has the same `key` and `effect` as an earlier one");
}

pub fn priority_class(root: Field<'_>) {
    let (name, value) = (root.get("metadata").get("name"), root.get("value"));
    if !matches!(name.str(), "system-node-critical" | "system-cluster-critical") {
        name.must(!name.str().starts_with("system-"), "not start with `system-`, which is reserved");
        value.must(value.int() <= Some(1_000_000_000), "be at most 1000000000");
    }
}

pub fn runtime_class(root: Field<'_>) {
    root.get("handler").is(&DNS_LABEL);
    resources::amounts(root.get("overhead").get("podFixed"), &resources::CONTAINER_RESOURCE);
    metadata::labels(root.get("scheduling").get("nodeSelector"));
    let tolerations = root.get("scheduling").get("tolerations").items();
    tolerations.clone().for_each(scheduling::toleration);
    let identities = tolerations.map(|it| (["key", "operator", "value", "effect"].map(|key| it.get(key).str()), it));
    distinct(identities, "repeats an earlier one");
}

pub fn lease(root: Field<'_>) {
    root.get("spec").get("leaseDurationSeconds").at_least(1);
    root.get("spec").get("leaseTransitions").at_least(0);
}

pub fn api_service(root: Field<'_>) {
    let (name, spec) = (root.get("metadata").get("name"), root.get("spec"));
    let (version, group) = (spec.get("version").required().is(&LETTER_FIRST_LABEL), spec.get("group").is(&SUBDOMAIN));
    let expected = format!("{}.{}", version.str(), group.str());
    name.must(name.str() == expected, format_args!("be the version and the group, `{expected}`"));
    spec.get("groupPriorityMinimum").within(1..=20000);
    spec.get("versionPriority").within(1..=1000);
    if let Some(service) = spec.find("service") {
        service.each_required(&["namespace", "name"]);
        service.get("port").port();
    }
    spec.get("caBundle").forbidden_if(spec.get("insecureSkipTLSVerify").is_true(), "with `insecureSkipTLSVerify`");
}
