//! What `helm install` does beyond `helm template`, and what stops a first install although an upgrade passes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::deploy::{Build, BuildRequest};
use crate::discover::{Confidence, Inventory};
use crate::manifest::{Cause, GroupKind, Object};
use crate::source::{Code, Finding, Severity};
use crate::tools::helm::Release;
use crate::yaml::{FieldPath, Node};

const BEFORE_INSTALL: &str = "pre-install";

/// What a pod cannot start without.
const NEEDED_KINDS: [&str; 4] = ["ServiceAccount", "Secret", "ConfigMap", "PersistentVolumeClaim"];

fn annotation<'a>(object: &'a Object, name: &str) -> Option<&'a str> {
    object.root().dig(&["metadata", "annotations", name])?.text()
}

pub(super) fn is_hook(object: &Object) -> bool {
    annotation(object, "helm.sh/hook").is_some()
}

/// The weight of a hook that runs before the install.
fn early_weight(object: &Object) -> Option<i64> {
    let is_early =
        annotation(object, "helm.sh/hook")?.split(',').any(|event| event.trim().eq_ignore_ascii_case(BEFORE_INSTALL));
    is_early.then(|| annotation(object, "helm.sh/hook-weight").and_then(|weight| weight.parse().ok()).unwrap_or(0))
}

fn definitions(objects: &[Arc<Object>]) -> FxHashMap<GroupKind, Arc<Object>> {
    let crds = objects.iter().filter(|object| object.is("apiextensions.k8s.io", "CustomResourceDefinition"));
    let defined = |crd: &Object| {
        let spec = crd.root().get("spec")?;
        Some(GroupKind::new(spec.text_of("group")?, spec.get("names")?.text_of("kind")?))
    };
    crds.filter_map(|crd| Some((defined(crd)?, crd.clone()))).collect()
}

/// An install puts each namespaced object that names no namespace into the release's.
pub(super) fn fill_namespace(build: &mut Build, release: &Release, request: &BuildRequest<'_>) {
    let Some(namespace) = &release.namespace else { return };
    let cause = Cause::written(format!("the release's namespace: {namespace}"), release.span);
    let definitions = definitions(&build.objects);
    for object in build.objects.iter_mut().filter(|object| object.namespace().is_none()) {
        let is_cluster_scoped = match definitions.get(&object.group_kind()) {
            Some(crd) => crd.root().dig(&["spec", "scope"]).and_then(Node::text) == Some("Cluster"),
            None => request.discovery.is_cluster_scoped(object),
        };
        if !is_cluster_scoped {
            Arc::make_mut(object).set(
                &FieldPath::of_keys(&["metadata", "namespace"]),
                Node::string(namespace.clone()),
                &cause,
            );
        }
    }
}

pub(super) fn check(build: &mut Build, request: &BuildRequest<'_>) {
    let findings = [kinds_defined_too_late(build), hooks_that_wait(build, request)].concat();
    build.trace.remarks.extend(findings);
}

/// Helm looks up the kind of every object before it creates any, hooks and `crds/` apart.
fn kinds_defined_too_late(build: &Build) -> Vec<Finding> {
    let mut definitions = definitions(&build.objects);
    for crd in build
        .objects
        .iter()
        .filter(|crd| build.charts.holding(crd.span()).is_some_and(|chart| chart.is_from_crds(crd.span())))
    {
        definitions.retain(|_, known| known.name() != crd.name());
    }
    let mut findings = Vec::new();
    for object in &build.objects {
        let Some(crd) = definitions.get(&object.group_kind()) else { continue };
        if is_hook(object) && (early_weight(object).is_none() || early_weight(crd).is_some()) {
            continue;
        }
        let kind = object.kind();
        let message = format!(
            "a first install is refused: the CRD for {kind} is among the same templates, so Helm does not know the kind yet"
        );
        let finding = object.finding(Code::UnknownApi, &FieldPath::of_keys(&["kind"]), message);
        let finding = finding
            .with_help("move the CRD to crds/ or to a release of its own, or make this object a post-install hook");
        findings.push(finding.with_severity(Severity::Warning).with_related(crd.locate(&FieldPath::ROOT), "the CRD"));
    }
    findings
}

/// Helm waits for a Job or Pod that is a hook, and creates nothing else meanwhile.
fn hooks_that_wait(build: &Build, request: &BuildRequest<'_>) -> Vec<Finding> {
    let is_awaited = |object: &Object| object.is("batch", "Job") || object.is("", "Pod");
    let mut findings = Vec::new();
    if !build.objects.iter().any(|object| is_awaited(object) && early_weight(object).is_some()) {
        return findings;
    }
    let inventory = Inventory::new(build.objects.clone(), request.discovery);
    for index in inventory.indexes() {
        let hook = inventory.object(index);
        let Some(weight) = early_weight(hook).filter(|_| is_awaited(hook)) else { continue };
        for site in inventory.sites(index).references().filter(|site| site.confidence == Confidence::Certain) {
            let Some(found) = inventory
                .resolve(index, site)
                .filter(|_| site.referent().is_some_and(|referent| !referent.may_be_absent))
            else {
                continue;
            };
            let needed = inventory.object(found);
            // A chart may make an object twice: as a hook, and to stay.
            let mut copies = inventory.named(needed.name()).iter().map(|&copy| inventory.object(copy));
            let is_there =
                copies.any(|copy| copy.kind() == needed.kind() && early_weight(copy).is_some_and(|own| own <= weight));
            if is_there || !NEEDED_KINDS.contains(&needed.kind()) {
                continue;
            }
            let (kind, name) = (needed.kind(), needed.name());
            let message = format!(
                "a first install stalls: this {BEFORE_INSTALL} hook needs {kind} `{name}`, which Helm creates after it"
            );
            let finding = hook.finding(Code::DanglingReference, &site.path, message);
            let finding =
                finding.with_help(format!("make the {kind} a {BEFORE_INSTALL} hook with a weight below {weight}"));
            findings.push(finding.with_related(needed.locate(&FieldPath::ROOT), "created later"));
        }
    }
    findings
}
