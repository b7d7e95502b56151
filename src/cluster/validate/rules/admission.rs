//! Admission webhooks and policies.

use super::metadata::{kind_name, label_selector};
use crate::cluster::validate::cel::{self, Usage};
use crate::cluster::validate::faults::FaultKind;
use crate::cluster::validate::field::{Field, distinct_texts};
use crate::manifest::syntax::{
    ABSOLUTE_PATH, LETTER_FIRST_LABEL, PATH_SEGMENT, QUALIFIED_NAME, SUBDOMAIN, Syntax, is_made_of,
};
use crate::schema::Type;

const WEBHOOK_NAME: Syntax = Syntax {
    description: "a lower-case domain of three or more parts, such as `pods.example.com`",
    test: |text| (SUBDOMAIN.test)(text) && text.matches('.').count() >= 2,
};

const WEBHOOK_URL: Syntax = Syntax {
    description: "an `https://` URL with no user, query or fragment",
    test: |text| {
        let is_bare = |url: url::Url| {
            url.username().is_empty() && [url.query(), url.fragment()].iter().all(|part| part.is_none_or(str::is_empty))
        };
        text.to_ascii_lowercase().starts_with("https://") && url::Url::parse(text).is_ok_and(is_bare)
    },
};

const IDENTIFIER: Syntax = Syntax {
    description: "a CEL identifier",
    test: |text| is_made_of(text, b"_") && !text.starts_with(|c: char| c.is_ascii_digit()),
};

pub fn webhooks(root: Field<'_>) {
    for webhook in root.get("webhooks").unique("name").items() {
        webhook.get("name").is(&WEBHOOK_NAME);
        webhook.get("sideEffects").one_of(&["None", "NoneOnDryRun"]);
        webhook.get("reinvocationPolicy").not_empty().one_of(&["Never", "IfNeeded"]);
        webhook.get("timeoutSeconds").within(1..=30);
        review_versions(webhook.get("admissionReviewVersions"));
        client_config(webhook.get("clientConfig"));
        matching(webhook);
        match_conditions(webhook);
    }
}

pub fn review_versions(versions: Field<'_>) {
    distinct_texts(versions.each_is(&LETTER_FIRST_LABEL).items());
    versions.must(versions.contains("v1") || versions.contains("v1beta1"), "include `v1` or `v1beta1`");
}

pub fn client_config(config: Field<'_>) {
    config.exactly_one(&["service", "url"]).get("url").not_empty().is(&WEBHOOK_URL);
    config.get("service").get("port").port();
    let path = config.get("service").get("path").is(&ABSOLUTE_PATH);
    let inner = path.str().strip_prefix('/').map(|inner| inner.strip_suffix('/').unwrap_or(inner));
    path.must(
        inner.is_none_or(|inner| inner.is_empty() || inner.split('/').all(SUBDOMAIN.test)),
        "be made of lower-case DNS names",
    );
}

fn matching(holder: Field<'_>) {
    holder.each(&["namespaceSelector", "objectSelector"]).for_each(label_selector);
    for rule in holder.each(&["rules", "resourceRules", "excludeResourceRules"]).flat_map(Field::items) {
        rule.each_required(&["operations", "apiGroups", "apiVersions", "resources"]);
        for list in rule.each(&["operations", "apiGroups", "apiVersions"]) {
            list.fail_if(list.contains("*") && list.count() > 1, "cannot have anything beside `*`");
        }
        for item in rule.each(&["apiVersions", "resources"]).flat_map(Field::items) {
            item.required();
        }
        let resources = rule.get("resources");
        let is_covered = |name: &str| name != "*" && !name.contains('/') && resources.contains("*");
        let overlaps = resources.items().last().is_some_and(|last| is_covered(last.str()));
        resources.fail_if(
            overlaps || (resources.contains("*/*") && resources.count() > 1),
            "lists what its wildcard covers already",
        );
        rule.get("scope").not_empty().one_of(&["*", "Cluster", "Namespaced"]);
    }
}

fn match_conditions(holder: Field<'_>) {
    for condition in holder.get("matchConditions").at_most_items(64).unique("name").items() {
        condition.get("name").is(&QUALIFIED_NAME);
        expression(condition.get("expression"), Usage::Admission, Type::Boolean);
    }
}

/// CEL that must give a `wanted` value.
pub fn expression(field: Field<'_>, usage: Usage<'_>, wanted: Type) {
    if let Some(why) = field.is_given().then(|| cel::refusal(field.str(), usage, wanted)).flatten() {
        field.say(FaultKind::Invalid, format_args!("does not compile: {why}"));
    }
}

pub fn policy(root: Field<'_>) {
    let spec = root.get("spec").at_least_one(&["validations", "auditAnnotations"]);
    policy_inputs(spec);
    for validation in spec.get("validations").items() {
        expression(validation.get("expression"), Usage::Admission, Type::Boolean);
        expression(validation.get("messageExpression"), Usage::Admission, Type::String);
        one_line(validation.get("message"));
        validation.get("reason").not_empty().one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    }
    spec.get("auditAnnotations").unique("key");
}

pub fn mutating_policy(root: Field<'_>) {
    let spec = root.get("spec");
    policy_inputs(spec);
    no_deletes(spec.get("matchConstraints"));
    spec.get("failurePolicy").not_empty().one_of(&["Fail", "Ignore"]);
    spec.get("reinvocationPolicy").required().one_of(&["Never", "IfNeeded"]);
    for mutation in spec.get("mutations").required().items() {
        let chosen = mutation.get("patchType").required().one_of(&["ApplyConfiguration", "JSONPatch"]).str();
        let patches =
            [("ApplyConfiguration", "applyConfiguration", Type::Object), ("JSONPatch", "jsonPatch", Type::Array)];
        for (name, key, wanted) in patches {
            let patch = mutation.get(key).exactly_if(name == chosen, format_args!("when `patchType` is `{name}`"));
            if patch.is_set() {
                expression(patch.get("expression").required(), Usage::Admission, wanted);
            }
        }
    }
}

/// An object that is being deleted cannot be changed.
fn no_deletes(matching: Field<'_>) {
    for rule in matching.get("resourceRules").items() {
        rule.get("operations").each_one_of(&["*", "CONNECT", "CREATE", "UPDATE"]);
    }
}

/// What validating and mutating policies have in common.
fn policy_inputs(spec: Field<'_>) {
    let constraints = spec.get("matchConstraints").required();
    constraints.get("resourceRules").required();
    matching(constraints);
    match_conditions(spec);
    if let Some(parameters) = spec.find("paramKind") {
        let api_version = parameters.get("apiVersion").required();
        let (group, version) = api_version.str().split_once('/').unwrap_or(("", api_version.str()));
        api_version.must(
            (group.is_empty() || (SUBDOMAIN.test)(group)) && (LETTER_FIRST_LABEL.test)(version),
            "be `version` or `group/version`",
        );
        kind_name(parameters.get("kind").required());
    }
    for variable in spec.get("variables").items() {
        variable.get("name").is(&IDENTIFIER);
        expression(variable.get("expression"), Usage::Admission, Type::Any);
    }
}

pub fn one_line(message: Field<'_>) {
    let text = message.str().trim();
    message.fail_if(message.is_given() && (text.is_empty() || text.contains(['\n', '\r'])), "must be one line of text");
}

pub fn policy_binding(root: Field<'_>) {
    let spec = root.get("spec");
    let actions = spec.get("validationActions").required();
    distinct_texts(actions.items());
    actions.fail_if(actions.contains("Deny") && actions.contains("Warn"), "cannot have both `Deny` and `Warn`");
    binding(spec);
}

pub fn mutating_policy_binding(root: Field<'_>) {
    binding(root.get("spec"));
    no_deletes(root.get("spec").get("matchResources"));
}

fn binding(spec: Field<'_>) {
    spec.get("policyName").required().is(&SUBDOMAIN);
    matching(spec.get("matchResources"));
    if let Some(parameters) = spec.find("paramRef") {
        label_selector(parameters.exactly_one(&["name", "selector"]).get("selector"));
        parameters.get("name").is(&PATH_SEGMENT);
        parameters.get("parameterNotFoundAction").required().one_of(&["Allow", "Deny"]);
    }
}
