//! CustomResourceDefinitions: names, versions and conversion.

use super::{admission, crd_schema, metadata};
use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{LETTER_FIRST_LABEL, SUBDOMAIN};

pub fn definition(root: Field<'_>) {
    let spec = root.get("spec");
    names(root);
    spec.get("scope").one_of(&["Namespaced", "Cluster"]);
    let preserves = spec.get("preserveUnknownFields");
    preserves.must(!preserves.is_true(), "be false; use `x-kubernetes-preserve-unknown-fields` in the schema");
    let versions = spec.get("versions").unique("name");
    let stored = versions.items().filter(|version| version.get("storage").is_true()).count();
    versions.must(stored == 1, "have exactly one version with `storage: true`");
    versions.items().for_each(version);
    if let Some(conversion) = spec.find("conversion") {
        let calls_out = conversion.get("strategy").one_of(&["None", "Webhook"]).str() == "Webhook";
        let webhook = conversion.get("webhook").exactly_if(calls_out, "when `strategy` is `Webhook`");
        if calls_out {
            admission::client_config(webhook.get("clientConfig"));
            admission::review_versions(webhook.get("conversionReviewVersions"));
        }
    }
}

fn names(root: Field<'_>) {
    let (group, names) = (root.get("spec").get("group").is(&SUBDOMAIN), root.get("spec").get("names"));
    group.must(group.str().contains('.'), "be a domain with at least one dot");
    let (name, expected) = (root.get("metadata").get("name"), format!("{}.{}", names.get("plural").str(), group.str()));
    let is_known = group.is_given() && names.has("plural");
    name.must(!is_known || name.str() == expected, format_args!("be the plural and the group, `{expected}`"));
    for name in names.each(&["plural", "singular"]) {
        name.is(&LETTER_FIRST_LABEL);
    }
    for list in names.each(&["shortNames", "categories"]) {
        list.each_is(&LETTER_FIRST_LABEL);
    }
    names.each(&["kind", "listKind"]).for_each(metadata::kind_name);
    let list_kind = names.get("listKind");
    list_kind.must(!list_kind.is_given() || list_kind.str() != names.get("kind").str(), "differ from `kind`");
    if ["k8s.io", "kubernetes.io"].iter().any(|domain| format!(".{}", group.str()).ends_with(&format!(".{domain}"))) {
        let approval = root.get("metadata").get("annotations").get("api-approved.kubernetes.io");
        approval.required_if(true, "as an annotation, for a group that Kubernetes keeps for itself");
        approval.must(
            approval.str().starts_with("unapproved") || approval.str().contains("://"),
            "be a URL, or start with `unapproved`",
        );
    }
}

fn version(version: Field<'_>) {
    version.get("name").is(&LETTER_FIRST_LABEL);
    version
        .get("deprecationWarning")
        .at_most_bytes(256)
        .forbidden_if(!version.get("deprecated").is_true(), "unless `deprecated` is true");
    let schema = version.get("schema").get("openAPIV3Schema").required();
    crd_schema::root(schema, version.get("subresources").has("status"));
    for column in version.get("additionalPrinterColumns").items() {
        column.get("type").one_of(&["string", "integer", "number", "boolean", "date"]);
        column.get("format").one_of(&["int32", "int64", "float", "double", "byte", "date", "date-time", "password"]);
        json_path(column.get("jsonPath"), &["."]);
    }
    let scale = version.get("subresources").get("scale");
    json_path(scale.get("specReplicasPath"), &[".spec."]);
    json_path(scale.get("statusReplicasPath"), &[".status."]);
    json_path(scale.get("labelSelectorPath"), &[".spec.", ".status."]);
    for selectable in version.get("selectableFields").at_most_items(8).unique("jsonPath").items() {
        let path = selectable.get("jsonPath");
        json_path(path, &["."]);
        let target = path.str().split('.').skip(1).fold(schema, |schema, key| {
            schema.find("additionalProperties").unwrap_or_else(|| schema.get("properties").step(key))
        });
        let is_scalar = matches!(target.get("type").str(), "string" | "integer" | "boolean");
        path.must(
            is_scalar && !path.str().starts_with(".metadata"),
            "lead to a string, integer or boolean outside `metadata`",
        );
    }
}

fn json_path(path: Field<'_>, starts: &[&str]) {
    let holds = !path.is_given() || starts.iter().any(|start| path.str().starts_with(start));
    path.must(holds, format_args!("start with `{}`", starts.join("` or `")));
}
