//! ResourceQuotas and LimitRanges.

use super::metadata::operands;
use super::resources::{self, CONTAINER_RESOURCE, amount};
use crate::cluster::Quantity;
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{QUALIFIED_NAME, Syntax};

const COUNTED: [&str; 9] = [
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
];

const QUOTA_RESOURCE: Syntax = Syntax {
    description: "a resource that a quota knows, such as `requests.cpu`, `pods` or `count/jobs.batch`",
    test: |name| {
        let is_pages = name.strip_prefix("requests.").unwrap_or(name).starts_with("hugepages-");
        let is_storage = matches!(
            name,
            "requests.storage" | "ephemeral-storage" | "requests.ephemeral-storage" | "limits.ephemeral-storage"
        );
        (name.contains('/') || is_pages || is_storage || is_compute(name) || COUNTED.contains(&name))
            && (QUALIFIED_NAME.test)(name)
    },
};

const ANY_RESOURCE: Syntax = Syntax {
    description: "a known resource or one under a domain",
    test: |name| name == "storage" || (QUOTA_RESOURCE.test)(name),
};

fn is_compute(name: &str) -> bool {
    matches!(name.strip_prefix("requests.").or(name.strip_prefix("limits.")).unwrap_or(name), "cpu" | "memory")
}

pub fn resource_quota(root: Field<'_>) {
    let spec = root.get("spec");
    let hard = spec.get("hard");
    for (name, limit) in hard.entries() {
        let is_count = COUNTED.contains(&name) || (resources::is_extended(name) && !name.starts_with("requests."));
        resources::not_negative(limit.key_is(name, &QUOTA_RESOURCE));
        limit.must(!is_count || limit.quantity().is_none_or(Quantity::is_whole), "be a whole number");
    }
    let expressions = spec.get("scopeSelector").get("matchExpressions");
    for expression in expressions.items() {
        operands(expression);
        if !matches!(expression.get("scopeName").str(), "PriorityClass" | "VolumeAttributesClass") {
            expression.get("operator").one_of(&["Exists"]);
        }
    }
    scopes(spec.get("scopes").items().collect(), hard);
    scopes(expressions.items().map(|expression| expression.get("scopeName")).collect(), hard);
}

fn scopes(scopes: Vec<Field<'_>>, hard: Field<'_>) {
    for scope in &scopes {
        let tracks = |name: &str| match scope.str() {
            "BestEffort" => name == "pods",
            "VolumeAttributesClass" => matches!(name, "persistentvolumeclaims" | "requests.storage"),
            _ => name == "pods" || is_compute(name),
        };
        if let Some((name, _)) = hard.entries().find(|(name, _)| !name.contains('/') && !tracks(name)) {
            scope.fail_if(true, format_args!("is a scope that cannot limit `{name}`"));
        }
        let opposite =
            scope.str().strip_prefix("Not").filter(|&opposite| scopes.iter().any(|other| other.str() == opposite));
        scope.fail_if(opposite.is_some(), "contradicts another scope");
    }
}

pub fn limit_range(root: Field<'_>) {
    for limit in root.get("spec").get("limits").unique("type").items() {
        let r#type = limit.get("type");
        if !r#type.str().contains('/') {
            r#type.one_of(&["Pod", "Container", "PersistentVolumeClaim"]);
        }
        let names = if matches!(r#type.str(), "Pod" | "Container") { &CONTAINER_RESOURCE } else { &ANY_RESOURCE };
        let lists = limit.each(&["min", "defaultRequest", "default", "max", "maxLimitRequestRatio"]);
        for (name, amount) in lists.flat_map(Field::entries) {
            amount.key_is(name, names);
        }
        for defaults in limit.each(&["default", "defaultRequest"]) {
            defaults.forbidden_if(r#type.str() == "Pod" && defaults.count() > 0, "when `type` is `Pod`");
        }
        let bounds_storage = limit.each(&["min", "max"]).any(|bound| bound.has("storage"));
        limit.lacks_if(
            r#type.str() == "PersistentVolumeClaim" && !bounds_storage,
            "needs `storage` under `min` or `max`",
        );
        order(limit);
    }
}

fn order(limit: Field<'_>) {
    const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
    for (position, key) in RISING.into_iter().enumerate() {
        for (name, lower) in limit.get(key).entries() {
            for higher in &RISING[position + 1..] {
                let holds = amount(limit.get(higher).step(name)).is_none_or(|higher| amount(lower) <= Some(higher));
                lower.must(holds, format_args!("not be above the one under `{higher}`"));
            }
        }
    }
    for (name, request) in limit.get("defaultRequest").entries().filter(|(name, _)| !resources::can_overcommit(name)) {
        let default = amount(limit.get("default").step(name));
        request.must(default.is_none() || default == amount(request), "equal the one under `default`");
    }
    for (name, ratio) in limit.get("maxLimitRequestRatio").entries() {
        ratio.must(amount(ratio) >= Quantity::parse("1"), "be at least 1");
        let nanos = |field| amount(field).map(|amount| amount.nanos() as f64);
        if let (Some(ratio_nanos), Some(least), Some(most)) =
            (nanos(ratio), nanos(limit.get("min").step(name)), nanos(limit.get("max").step(name)))
        {
            ratio.must(ratio_nanos * least <= most * 1e9 * (1.0 + 1e-9), "not be above `max` divided by `min`");
        }
    }
}
