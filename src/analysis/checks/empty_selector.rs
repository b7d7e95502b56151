//! `empty-selector`: a Service, budget or policy whose selector matches no pod.

use super::Context;
use crate::analysis::Peer;
use crate::discover::{IndexKey, Inventory, ObjectIndex, SelectorRole, SelectorSite};
use crate::manifest::Selector;
use crate::source::{Code, Finding};

/// Controllers add these to the pods that they make, so no template shows them.
const ADDED_LABELS: &[&str] = &[
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-name",
    "controller-revision-hash",
    "job-name",
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
];

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let inventory = context.inventory;
    let object = inventory.object(index);
    for site in inventory.sites(index).selectors.iter().filter(|site| is_empty(context, index, site)) {
        let Some(selector) = site.read(object.root()) else { continue };
        let message = format!("the selector `{selector}` matches no pod in these files");
        let finding = object.finding(Code::EmptySelector, &site.path, message);
        findings.push(with_nearest_pods(finding, inventory, index, &selector));
    }
}

pub fn is_empty(context: &Context<'_>, from: ObjectIndex, site: &SelectorSite) -> bool {
    let inventory = context.inventory;
    // Deeper ones are affinities and peers, which often mean other people's pods.
    let is_the_objects_purpose = site.role == SelectorRole::Pods && site.path.steps().len() == 2;
    let root = inventory.object(from).root();
    is_the_objects_purpose
        && inventory.matching(from, site).next().is_none()
        && root.dig(&["spec", "externalName"]).is_none()
        && site.read(root).is_some_and(|selector| {
            let namespace = inventory.namespace(from);
            let has_pods = |peer: &Peer<'_>| !peer.inventory.pods_matching(namespace, &selector).is_empty();
            !selector.is_empty()
                && !may_match_unseen(context, namespace, &selector)
                && !context.peers.with(IndexKey::pods(&selector)).iter().any(has_pods)
        })
}

/// An operator makes pods that no file shows, and labels them with its own domain or the name of its object.
pub(super) fn may_match_unseen(context: &Context<'_>, namespace: Option<&str>, selector: &Selector) -> bool {
    let is_operated = |name: &str| {
        let mut inventories = context.inventories(IndexKey::custom_name(name));
        inventories
            .any(|inventory| inventory.custom_named(name).iter().any(|&other| runs_unseen_pods(inventory, other)))
    };
    let is_added = |key: &str| {
        let mut inventories = context.inventories(IndexKey::operator_of_label(key));
        ADDED_LABELS.contains(&key) || inventories.any(|inventory| inventory.has_operator_for_label(key))
    };
    namespace == Some("kube-system") && context.inventory.pods_matching(namespace, &Selector::default()).is_empty()
        || selector.required_pairs().any(|(key, value)| is_added(key) || is_operated(value))
        || context.peers.may_hide(namespace)
}

fn runs_unseen_pods(inventory: &Inventory, index: ObjectIndex) -> bool {
    let sites = inventory.sites(index);
    let shows_its_pods = sites.pods.iter().any(|pod| pod.metadata.is_some());
    let runs_something = !sites.made.is_empty() || sites.images().next().is_some();
    runs_something && !shows_its_pods
}

/// Points at the pods of the workload with the same name, which are the likeliest to be meant.
fn with_nearest_pods(finding: Finding, inventory: &Inventory, from: ObjectIndex, selector: &Selector) -> Finding {
    let nearest = inventory.namesakes(from).iter().find_map(|&other| {
        let labels = inventory.sites(other).pods.first()?.metadata.as_ref()?.child("labels");
        let object = inventory.object(other);
        let written = object.root().at(&labels)?;
        let (key, _) = selector.required_pairs().find(|(key, value)| written.text_of(key) != Some(value))?;
        let label = match written.text_of(key) {
            Some(value) => format!("the pods of {} have `{key}={value}`", object.id()),
            None => format!("the pods of {} have no label `{key}`", object.id()),
        };
        Some((object.locate(&labels.child(key.clone())), label))
    });
    match nearest {
        Some((span, label)) => finding.with_related(span, label),
        None => finding,
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{findings, messages};
    use super::check;

    const WEB: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop},
        spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{image: web}]}}}}\n---\n";

    fn service(namespace: &str, selector: &str) -> String {
        let metadata = format!("{{name: web, namespace: {namespace}}}");
        format!("{{apiVersion: v1, kind: Service, metadata: {metadata}, spec: {{selector: {selector}}}}}\n---\n")
    }

    #[test]
    fn a_mismatch_points_at_the_label_that_differs() {
        let [finding] = &findings(check, &(service("shop", "{app: wbe}") + WEB))[..] else { panic!("expected one") };
        assert_eq!(finding.message, "the selector `app=wbe` matches no pod in these files");
        assert_eq!(finding.related[0].label, "the pods of Deployment shop/web have `app=web`");
    }

    #[test]
    fn pods_count_only_in_the_selectors_namespace() {
        let counts = ["shop", "ops"].map(|namespace| messages(check, &(service(namespace, "{app: web}") + WEB)).len());
        assert_eq!(counts, [0, 1]);
    }

    #[test]
    fn pods_and_labels_that_controllers_add_are_allowed_for() {
        let operated = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}}";
        for selector in
            ["{}", "{statefulset.kubernetes.io/pod-name: web-0}", "{app: db}", "{cnpg.io/podRole: instance}"]
        {
            assert_eq!(messages(check, &(service("shop", selector) + operated)), [""; 0], "{selector}");
        }
    }
}
