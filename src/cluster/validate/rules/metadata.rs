//! Names, labels, annotations and label selectors.

use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{
    ANY_CASE_QUALIFIED_NAME, DNS_LABEL, LABEL_VALUE, LETTER_FIRST_LABEL, PATH_SEGMENT, QUALIFIED_NAME, Syntax,
};
use crate::schema::Scope;

const ANNOTATION_BYTES: usize = 256 << 10;
/// The server keeps this much of a `generateName`, and adds five characters.
const GENERATED_STEM: usize = 58;

pub fn has_name(metadata: Field<'_>) {
    metadata.get("name").required_if(!metadata.has("generateName"), "unless there is a `generateName`");
}

pub fn object(metadata: Field<'_>, name_syntax: &Syntax, scope: Scope) {
    let (name, stem) = (metadata.get("name"), metadata.get("generateName"));
    name.is(name_syntax);
    if stem.is_given() {
        let generated: String = stem.str().chars().take(GENERATED_STEM).chain(['x']).collect();
        let whole = stem.str().strip_suffix('-').map_or(stem.str().into(), |rest| format!("{rest}x"));
        let holds = (name_syntax.test)(&generated) && (name_syntax.test)(&whole);
        stem.must(holds, format_args!("be the start of {}", name_syntax.description));
    }
    if scope == Scope::Namespaced {
        metadata.get("namespace").is(&DNS_LABEL);
    }
    labels_and_annotations(metadata);
    if let Some(finalizers) = metadata.find("finalizers") {
        finalizers.each_is(&QUALIFIED_NAME);
        let is_torn = finalizers.contains("orphan") && finalizers.contains("foregroundDeletion");
        finalizers.fail_if(is_torn, "cannot hold both `orphan` and `foregroundDeletion`");
    }
    if let Some(owners) = metadata.find("ownerReferences") {
        owners.items().for_each(|owner| owner.each_required(&["apiVersion", "kind", "name", "uid"]));
        let controllers = owners.items().filter(|owner| owner.get("controller").is_true());
        // The server drops an owner that is listed twice.
        let uids: Vec<_> = controllers.map(|owner| owner.get("uid").str()).collect();
        owners.fail_if(uids.iter().any(|uid| Some(uid) != uids.first()), "may have only one controller");
    }
}

/// Most built-in kinds take no finalizer without a domain but the server's own.
pub fn core_finalizers(finalizers: Field<'_>) {
    for finalizer in finalizers.items() {
        let is_known = matches!(finalizer.str(), "kubernetes" | "orphan" | "foregroundDeletion");
        finalizer.must(is_known || finalizer.str().contains('/'), "start with a domain, as in `example.com/name`");
    }
}

/// A whole object inside a custom resource.
pub fn embedded_resource(resource: Field<'_>) {
    api_version(resource.get("apiVersion").required());
    kind_name(resource.get("kind").required());
    let metadata = resource.get("metadata");
    metadata.get("name").is(&PATH_SEGMENT);
    metadata.get("namespace").is(&DNS_LABEL);
    labels_and_annotations(metadata);
}

pub fn api_version(field: Field<'_>) {
    field.must(field.str().matches('/').count() <= 1, "be `version` or `group/version`");
}

pub fn kind_name(kind: Field<'_>) {
    let holds = !kind.is_given() || (LETTER_FIRST_LABEL.test)(&kind.str().to_ascii_lowercase());
    kind.must(holds, "be up to 63 letters, digits and `-`, starting with a letter");
}

pub fn labels_and_annotations(metadata: Field<'_>) {
    if let Some(written) = metadata.find("labels") {
        labels(written);
    }
    if let Some(annotations) = metadata.find("annotations") {
        let sizes = annotations
            .entries()
            .map(|(key, value)| key.len() + value.key_is(key, &ANY_CASE_QUALIFIED_NAME).str().len());
        let size: usize = sizes.sum();
        annotations
            .fail_if(size > ANNOTATION_BYTES, format_args!("hold {size} bytes, and the limit is {ANNOTATION_BYTES}"));
    }
}

pub fn labels(labels: Field<'_>) {
    for (key, value) in labels.entries() {
        value.key_is(key, &QUALIFIED_NAME).is(&LABEL_VALUE);
    }
}

pub fn label_selector(selector: Field<'_>) {
    labels(selector.get("matchLabels"));
    for expression in selector.get("matchExpressions").items() {
        expression.get("key").is(&QUALIFIED_NAME);
        expression.get("operator").one_of(&["In", "NotIn", "Exists", "DoesNotExist"]);
        operands(expression);
        for value in expression.get("values").items() {
            value.is(&LABEL_VALUE);
        }
    }
}

/// The `values` that an expression's `operator` calls for.
pub fn operands(expression: Field<'_>) {
    let (operator, values) = (expression.get("operator").str(), expression.get("values"));
    let circumstance = format_args!("with the operator `{operator}`");
    values.required_if(matches!(operator, "In" | "NotIn"), circumstance);
    values.forbidden_if(matches!(operator, "Exists" | "DoesNotExist"), circumstance);
}
