//! `empty-selector`: a ServiceMonitor or PodMonitor that selects nothing, so that nothing is scraped.
//!
//! What it scrapes is often deployed from elsewhere. It is reported only if the files have a match in another
//! namespace, or have Services or pods in its namespaces and none matches.

use super::Context;
use super::empty_selector::may_match_unseen;
use crate::discover::{IndexKey, Inventory, ObjectIndex};
use crate::manifest::{Object, Selector};
use crate::source::{Code, Finding};
use crate::yaml::{FieldPath, Node};

/// A Service, or an object with a pod template.
struct Candidate<'a> {
    object: &'a Object,
    namespace: Option<&'a str>,
    is_match: bool,
}

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let monitor = context.inventory.object(index);
    let (noun, candidates_in): (_, Candidates) = match (monitor.kind(), monitor.group()) {
        ("ServiceMonitor", "monitoring.coreos.com") => ("Service", services),
        ("PodMonitor", "monitoring.coreos.com") => ("pod", pods),
        _ => return,
    };
    let path = FieldPath::of_keys(&["spec", "selector"]);
    let Some(selector) = monitor.root().at(&path).and_then(Selector::of_label_selector) else { return };
    let namespaces = namespaces_of(monitor);
    let reaches = |namespace: Option<&str>| {
        namespaces.is_empty() || namespace.is_none_or(|namespace| namespaces.contains(&namespace))
    };
    let is_in_reach = |candidate: &Candidate<'_>| reaches(candidate.namespace);
    let key = if noun == "Service" { IndexKey::kind("Service") } else { IndexKey::pods(&Selector::default()) };
    let has_match = |inventory: &Inventory| match noun {
        "Service" => inventory.services_matching(&selector).any(|service| reaches(service.namespace())),
        _ => inventory.pods_matching(None, &selector).iter().any(|&(index, _)| reaches(inventory.namespace(index))),
    };
    if context.inventories(key).any(has_match) {
        return;
    }
    let is_unseen = |namespace| namespace == Some("kube-system") || may_match_unseen(context, namespace, &selector);
    if namespaces.iter().any(|&it| is_unseen(Some(it))) || namespaces.is_empty() && is_unseen(None) {
        return;
    }
    let all: Vec<_> = context.inventories(key).flat_map(|inventory| candidates_in(inventory, &selector)).collect();
    let place = if namespaces.is_empty() { "these files".to_owned() } else { format!("`{}`", namespaces.join("`, `")) };
    let message = format!("the selector `{selector}` matches no {noun} in {place}, so nothing is scraped");
    let finding = monitor.finding(Code::EmptySelector, &path, message);
    if let Some(Candidate { object, namespace: Some(namespace), .. }) = all.iter().find(|it| it.is_match) {
        let at = object.locate(&FieldPath::of_keys(&["metadata", "namespace"]));
        let help = format!("add `{namespace}` to `spec.namespaceSelector.matchNames`");
        findings.push(finding.with_related(at, format!("{} matches", object.id())).with_help(help));
    } else if !namespaces.is_empty() && all.iter().any(is_in_reach)
        || !candidates_in(context.inventory, &selector).is_empty() && monitor.namespace().is_none()
    {
        findings.push(finding);
    }
}

/// Empty for any, or for one that is chosen at deploy time.
fn namespaces_of(monitor: &Object) -> Vec<&str> {
    let selector = monitor.root().dig(&["spec", "namespaceSelector"]);
    if selector.and_then(|selector| selector.get("any")?.as_bool()) == Some(true) {
        return Vec::new();
    }
    let named = selector.and_then(|selector| selector.get("matchNames")).map_or(&[][..], Node::items);
    if named.is_empty() {
        monitor.namespace().into_iter().collect()
    } else {
        named.iter().filter_map(Node::text).collect()
    }
}

type Candidates = for<'a> fn(&'a Inventory, &Selector) -> Vec<Candidate<'a>>;

fn services<'a>(inventory: &'a Inventory, selector: &Selector) -> Vec<Candidate<'a>> {
    let objects = inventory.all_of_kind("Service").iter().map(|&index| &**inventory.object(index));
    let candidate = |object: &'a Object| Candidate {
        object,
        namespace: object.namespace(),
        is_match: selector.matches(object.labels()),
    };
    objects.filter(|object| object.group().is_empty()).map(candidate).collect()
}

fn pods<'a>(inventory: &'a Inventory, selector: &Selector) -> Vec<Candidate<'a>> {
    let candidate = |(index, pod): (ObjectIndex, &crate::discover::PodSite)| {
        let object: &Object = inventory.object(index);
        Candidate {
            object,
            namespace: inventory.namespace(index),
            is_match: pod.is_matched_by(selector, object.root()),
        }
    };
    inventory.pods_matching(None, &Selector::default()).into_iter().map(candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::super::fixture::findings;
    use super::check;

    const SHOP: &str = "
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop, labels: {app: web}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {app: web}}, spec: {containers: [{image: a}]}}
---
";

    fn said(kind: &str, namespace: &str, app: &str, more: &str) -> Vec<String> {
        let monitor = format!(
            "{{apiVersion: monitoring.coreos.com/v1, kind: {kind}, metadata: {{name: m, namespace: {namespace}}},
              spec: {{selector: {{matchLabels: {{app: {app}}}}}, {more}}}}}"
        );
        findings(check, &(SHOP.to_owned() + &monitor)).into_iter().map(|it| it.help.unwrap_or(it.message)).collect()
    }

    #[test]
    fn a_monitor_looks_only_in_its_own_namespace_unless_told() {
        for kind in ["ServiceMonitor", "PodMonitor"] {
            assert_eq!(said(kind, "ops", "web", ""), ["add `shop` to `spec.namespaceSelector.matchNames`"]);
            for reach in ["namespaceSelector: {any: true}", "namespaceSelector: {matchNames: [shop]}"] {
                assert_eq!(said(kind, "ops", "web", reach), [""; 0]);
            }
        }
    }

    #[test]
    fn a_wrong_label_is_reported_only_where_the_files_have_services() {
        let wrong = "the selector `app=wbe` matches no Service in `shop`, so nothing is scraped";
        assert_eq!(said("ServiceMonitor", "shop", "wbe", ""), [wrong]);
        assert_eq!(said("ServiceMonitor", "ops", "other", ""), [""; 0]);
    }
}
