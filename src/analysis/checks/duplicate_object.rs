//! `duplicate-object`: the later of two objects with one identity overwrites the earlier.

use super::Context;
use crate::discover::ObjectIndex;
use crate::source::{Code, Finding};
use crate::yaml::FieldPath;

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let inventory = context.inventory;
    let object = inventory.object(index);
    let earlier = inventory.namesakes(index).iter().take_while(|&&other| other < index);
    let Some(first) =
        earlier.map(|&other| inventory.object(other)).find(|other| other.is(object.group(), object.kind()))
    else {
        return;
    };
    let name = FieldPath::of_keys(&["metadata", "name"]);
    let outcome = if first.root() == object.root() { "with the same content" } else { "and only the last one counts" };
    let finding = object.finding(Code::DuplicateObject, &name, format!("{} is defined twice, {outcome}", object.id()));
    let help = match first.file().path().parent() == object.file().path().parent() {
        true => "remove or rename one",
        false => "remove or rename one; if the two folders are deployed separately, check each by itself",
    };
    findings.push(finding.with_related(first.locate(&name), "first defined here").with_help(help));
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
