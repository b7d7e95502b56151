//! New names and namespaces that an object may not survive.

use crate::discover::known_scope;
use crate::manifest::{Change, Object};
use crate::schema::Schemas;
use crate::source::{Code, Finding, Severity};
use crate::yaml::{FieldPath, Node};

/// A SealedSecret is encrypted with its name and namespace, unless an annotation widens its scope.
pub fn broken_seal(object: &Object) -> Option<Finding> {
    if object.changes().is_empty() || !object.is("bitnami.com", "SealedSecret") {
        return None;
    }
    let template = object.root().dig(&["spec", "template", "metadata"]);
    let has_scope = |scope: &str| {
        let key = format!("sealedsecrets.bitnami.com/{scope}");
        let mut metadata = [object.root().get("metadata"), template].into_iter().flatten();
        metadata.any(|metadata| metadata.dig(&["annotations", &key]).and_then(Node::text) == Some("true"))
    };
    let bound: &[&str] = match (has_scope("cluster-wide"), has_scope("namespace-wide")) {
        (true, _) => &[],
        (false, true) => &["namespace"],
        (false, false) => &["namespace", "name"],
    };
    bound.iter().find_map(|&key| {
        let now = object.root().get("metadata")?.text_of(key)?;
        let by_recipe = object.metadata_changes(key).find(|change| change.cause.rule.is_some());
        // kubeseal repeats in the template what it sealed for. What a tool fills in was most likely foreseen.
        let sealed_for = template.and_then(|template| template.text_of(key));
        let change: &Change = by_recipe.or_else(|| object.metadata_changes(key).next())?;
        let old = sealed_for.or(change.old_text());
        if old == Some(now) || old.is_none() && by_recipe.is_none() {
            return None;
        }
        let was = old.map(|old| format!(" `{old}`")).unwrap_or_default();
        let message = format!(
            "SealedSecret `{}` is sealed for its {key}{was}, and `{}` makes that `{now}`, so it will not be unsealed",
            object.name(),
            change.cause.label
        );
        let path = FieldPath::of_keys(&["metadata", key]);
        let span = object.as_written().map_or(object.span(), |root| root.locate(&path));
        let severity = if by_recipe.is_some() && old.is_some() { Severity::Error } else { Severity::Warning };
        let finding = Finding { span, ..object.finding(Code::BrokenSeal, &path, message) };
        Some(finding.with_severity(severity).with_help(format!("seal it again with kubeseal, for the new {key}")))
    })
}

/// `--namespace` gave a namespace to an object that had none, and nothing says that its kind takes one.
pub fn guessed_scope(object: &Object, schemas: &Schemas) -> Option<Finding> {
    let change = object.metadata_changes("namespace").next()?;
    if change.cause.rule.is_none() || change.old.is_some() || known_scope(object, schemas).is_some() {
        return None;
    }
    let message = format!("`{}` takes kind {} for namespaced, which is a guess", change.cause.label, object.kind());
    let finding = object.finding(Code::GuessedScope, &FieldPath::of_keys(&["metadata", "namespace"]), message);
    Some(finding.with_help("give its CRD with --crd"))
}
