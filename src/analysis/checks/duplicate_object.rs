//! `duplicate-object`: the later of two objects with one identity overwrites the earlier.

use super::Context;
use crate::analysis::Placement;
use crate::deploy::{Target, TargetKind};
use crate::discover::{IndexKey, ObjectIndex};
use crate::manifest::Object;
use crate::schema::Scope;
use crate::source::{Code, Finding, Severity};
use crate::yaml::FieldPath;

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    findings.extend(within_target(context, index).or_else(|| within_environment(context, index)));
}

fn within_target(context: &Context<'_>, index: ObjectIndex) -> Option<Finding> {
    let inventory = context.inventory;
    let object = inventory.object(index);
    let earlier = inventory.namesakes(index).iter().copied().take_while(|&other| other < index);
    let mut together = earlier.filter(|&other| inventory.are_applied_together(index, other));
    let first = inventory.object(together.find(|&other| inventory.object(other).is(object.group(), object.kind()))?);
    let outcome = if first.root() == object.root() { "with the same content" } else { "and only the last one counts" };
    Some(
        finding(object, first, format!("{} is defined twice, {outcome}", object.id()))
            .with_help("remove or rename one"),
    )
}

fn within_environment(context: &Context<'_>, index: ObjectIndex) -> Option<Finding> {
    let placement = context.peers.placement();
    let (object, namespace) = (context.inventory.object(index), context.inventory.namespace(index));
    // A deploy tool may still give each its own namespace.
    let is_placed = || namespace.is_some() || context.schemas.scope(&object.group_kind()) == Some(Scope::Cluster);
    if placement == Placement::NoEnvironment || placement == Placement::Declared && !is_placed() {
        return None;
    }
    let peers = context.peers.with(IndexKey::placed(object.name(), namespace));
    for peer in peers.into_iter().filter(|peer| peer.is_earlier) {
        let namesakes = peer.inventory.placed(object.name(), namespace).iter().map(|&it| peer.inventory.object(it));
        let Some(first) = namesakes.into_iter().find(|other| other.is(object.group(), object.kind())) else { continue };
        let own = context.peers.own()?;
        let environment = own.environment.as_ref()?;
        let Some(severity) = severity([own, peer.target], [object, first]) else { continue };
        let (id, other) = (object.id(), &peer.target.id);
        let message = format!("{id} is deployed to `{environment}` by both `{other}` and `{}`", own.id);
        let help = "leave it to one of them, or each will undo the other's changes";
        return Some(finding(object, first, message).with_severity(severity).with_help(help));
    }
    None
}

/// None where sharing the object is normal.
fn severity([own, other]: [&Target; 2], [object, first]: [&Object; 2]) -> Option<Severity> {
    let is_equal = object.root() == first.root();
    let is_often_shared = object.is("", "Namespace") || object.is("apiextensions.k8s.io", "CustomResourceDefinition");
    // An entry folder that was only inferred is the same deployment as a target that is declared for that folder.
    let is_its_entry = own.parent == Some(other.key()) || own.kind == TargetKind::Flux && other.spec.is_none();
    let deploys_itself = object.span() == first.span() && own.path == other.path && is_its_entry;
    match own.kind {
        _ if deploys_itself || is_often_shared && is_equal => None,
        // Argo CD itself only warns of a shared resource.
        TargetKind::ArgoCd => Some(Severity::Warning),
        _ if is_often_shared || is_equal && !own.declared_at.is_none() => Some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}

fn finding(object: &Object, first: &Object, message: String) -> Finding {
    let name = FieldPath::of_keys(&["metadata", "name"]);
    let first_place = Some(first.locate(&name)).filter(|&place| place != object.locate(&name));
    object
        .finding(Code::DuplicateObject, &name, message)
        .with_related(first_place.unwrap_or_default(), "first defined here")
}

#[cfg(test)]
mod tests {
    use super::super::fixture::messages;
    use super::check;

    #[test]
    fn the_version_and_a_cluster_scoped_objects_namespace_make_no_difference() {
        let text = "
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}
---
{apiVersion: rbac.authorization.k8s.io/v1beta1, kind: ClusterRole, metadata: {name: a, namespace: x}}";
        assert_eq!(messages(check, text), ["ClusterRole x/a is defined twice, and only the last one counts"]);
    }

    #[test]
    fn other_groups_other_namespaces_and_nameless_objects_are_distinct() {
        let text = "
{apiVersion: v1, kind: Service, metadata: {name: a}}
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a}}
---
{apiVersion: v1, kind: Service, metadata: {name: a, namespace: x}}
---
{apiVersion: v1, kind: Pod, metadata: {generateName: a}}
---
{apiVersion: v1, kind: Pod, metadata: {generateName: a}}";
        assert_eq!(messages(check, text), [""; 0]);
    }
}
