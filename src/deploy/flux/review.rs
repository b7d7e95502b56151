//! What Flux will get wrong in objects that it has built, and which other findings its variables void.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::FluxSpec;
use crate::deploy::{Build, BuildRequest};
use crate::manifest::Object;
use crate::schema::Scope;
use crate::source::{Code, Finding, Fix, Severity, Span};
use crate::tools::flux::{Kustomization, Retyped, Substitutions};
use crate::yaml::FieldPath;

const KEEP_A_STRING: &str =
    "Flux drops the quotes before it substitutes; put them in the variable's value, as in `'\"8080\"'`";

/// What the checks must know of a Flux build.
#[derive(Debug)]
pub struct Applied {
    uncertain: BTreeSet<Span>,
    retyped: BTreeSet<Span>,
    substituted: BTreeSet<Span>,
    parent_patches: Vec<Span>,
    /// The names of the spec's `images` entries.
    image_rules: Vec<Span>,
}

impl Applied {
    pub fn new(substitutions: Substitutions, spec: &FluxSpec) -> Self {
        let image_rules =
            spec.kustomization.list("images").iter().filter_map(|entry| Some(entry.get("name")?.span)).collect();
        let parent_patches = spec.parent_patches.clone();
        let retyped =
            substitutions.retyped.iter().filter(|retyped| !retyped.is_empty).map(|retyped| retyped.span).collect();
        Self {
            uncertain: substitutions.uncertain,
            retyped,
            substituted: substitutions.places,
            parent_patches,
            image_rules,
        }
    }

    pub fn has_rule_at(&self, span: Span) -> bool {
        self.image_rules.contains(&span)
    }

    /// Whether the value here is not what gets deployed, or may not be.
    pub fn is_uncertain(&self, span: Span) -> bool {
        self.uncertain.contains(&span)
    }

    /// None for a finding about a value that we do not know, or about a rule that a parent gives all its children.
    fn judge(&self, mut finding: Arc<Finding>) -> Option<Arc<Finding>> {
        let span = finding.span;
        let is_inherited = |patch: &Span| patch.file == span.file && patch.start <= span.start && span.end <= patch.end;
        let is_void = match finding.code {
            Code::UnsetVariable => false,
            Code::UnusedRule | Code::UnusedImageRule => self.parent_patches.iter().any(is_inherited),
            _ => {
                self.uncertain.contains(&span)
                    || finding.related.iter().any(|related| self.uncertain.contains(&related.span))
            }
        };
        if is_void {
            return None;
        }
        // A fix would write the value in place of its variable.
        if self.substituted.contains(&span) && matches!(finding.fix, Some(Fix::Replace { .. })) {
            Arc::make_mut(&mut finding).fix = None;
        }
        if self.retyped.contains(&span) && matches!(finding.code, Code::InvalidField | Code::InvalidImage) {
            Arc::make_mut(&mut finding).help = Some(KEEP_A_STRING.to_owned());
        }
        Some(finding)
    }
}

impl Build {
    /// A finding of the checks as it applies to this build, if it does.
    pub fn qualify(&self, finding: Arc<Finding>) -> Option<Arc<Finding>> {
        match &self.trace.flux {
            Some(applied) => applied.judge(finding),
            None => Some(finding),
        }
    }
}

pub fn remarks(
    kustomization: &Kustomization,
    objects: &[Arc<Object>],
    substitutions: &Substitutions,
    request: &BuildRequest<'_>,
) -> Vec<Finding> {
    let mut remarks = Vec::new();
    for object in objects {
        remarks.extend(without_namespace(object, kustomization, request));
        remarks.extend(left_encrypted(object, kustomization));
    }
    remarks.extend(
        substitutions.retyped.iter().filter_map(|retyped| lost_quotes(&objects[retyped.object], retyped, request)),
    );
    remarks
}

fn without_namespace(object: &Object, kustomization: &Kustomization, request: &BuildRequest<'_>) -> Option<Finding> {
    let is_namespaced = || {
        object.group().ends_with(".toolkit.fluxcd.io")
            || request.discovery.schemas.scope(&object.group_kind()) == Some(Scope::Namespaced)
    };
    if object.namespace().is_some() || !is_namespaced() {
        return None;
    }
    let message = format!("{} `{}` has no namespace, and Flux has none to give it", object.kind(), object.name());
    let finding = object.finding(Code::InvalidField, &FieldPath::of_keys(&["metadata", "namespace"]), message);
    let help = "set `metadata.namespace`, or `targetNamespace` in the Flux Kustomization";
    Some(finding.with_help(help).with_related(kustomization.span, "deployed by this"))
}

/// Only a warning, since the controller can be given a key for all Kustomizations.
fn left_encrypted(object: &Object, kustomization: &Kustomization) -> Option<Finding> {
    if !object.is("", "Secret") || object.root().dig(&["sops", "mac"]).is_none() || kustomization.decrypts() {
        return None;
    }
    let message = "this Secret is encrypted, and the Flux Kustomization that deploys it has no `decryption`";
    let finding = object.finding(Code::InvalidField, &FieldPath::of_keys(&["sops"]), message);
    let finding = finding.with_severity(Severity::Warning).with_help("add `decryption: {provider: sops}` to it");
    Some(finding.with_related(kustomization.span, "deployed by this"))
}

/// Where a schema has the field, validation says whether the new type is wrong.
fn lost_quotes(object: &Object, retyped: &Retyped, request: &BuildRequest<'_>) -> Option<Finding> {
    let is_described =
        request.discovery.schemas.schema(&object.gvk()).is_some_and(|schema| schema.at(&retyped.path).is_some());
    if !retyped.was_quoted || retyped.is_empty || is_described {
        return None;
    }
    let message = format!("this quoted variable turns into {}", object.root().at(&retyped.path)?.type_name());
    Some(object.finding(Code::RetypedVariable, &retyped.path, message).with_help(KEEP_A_STRING))
}
