//! `dangling-reference`: a name that nothing in these files, and no cluster by itself, provides.

use rustc_hash::FxHashSet;

use super::Context;
use crate::discover::{Confidence, Inventory, ObjectIndex, Referent, Site};
use crate::manifest::GroupKind;
use crate::manifest::Object;
use crate::manifest::syntax::{PATH_SEGMENT, SUBDOMAIN};
use crate::schema::Scope;
use crate::source::{Code, Finding, Fix, nearest};
use crate::tools::flux::KUSTOMIZE_GROUP;
use crate::yaml::FieldPath;

/// What Kubernetes, OpenShift, Istio or Flux's bootstrap puts there.
const IN_EVERY_CLUSTER: &[(&str, &[&str])] = &[
    ("ClusterRole", &["admin", "cluster-admin", "edit", "view"]),
    (
        "ConfigMap",
        &["extension-apiserver-authentication", "istio-ca-root-cert", "kube-root-ca.crt", "openshift-service-ca.crt"],
    ),
    ("GitRepository", &["flux-system"]),
    ("Kustomization", &["flux-system"]),
    ("OCIRepository", &["flux-system"]),
    ("PriorityClass", &["system-cluster-critical", "system-node-critical"]),
    ("Role", &["extension-apiserver-authentication-reader"]),
    ("Service", &["kubernetes"]),
    ("ServiceAccount", &["default"]),
];

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let mut reported = FxHashSet::default();
    for site in context.inventory.sites(index).references().filter(|site| is_dangling(context, index, site)) {
        let Some(referent @ Referent { kind: Some(kind), .. }) = site.referent() else { continue };
        if reported.insert((kind, &site.value, context.inventory.namespace_sought(index, referent))) {
            findings.push(describe(context.inventory, index, site, referent, kind));
        }
    }
}

pub fn is_dangling(context: &Context<'_>, from: ObjectIndex, site: &Site) -> bool {
    let inventory = context.inventory;
    let Some(referent @ Referent { kind: Some(kind), .. }) = site.referent() else { return false };
    let is_firm = site.confidence != Confidence::Possible && !referent.may_be_absent && !referent.is_kind_guessed;
    let namespace = || inventory.namespace_sought(from, referent);
    is_firm
        && inventory.resolve(from, site).is_none()
        && !inventory.is_made(from, site)
        && !is_in_replaced_volume(inventory.object(from), site)
        && !comes_with_the_cluster(context, from, referent, kind, &site.value)
        && !context.is_external(kind, &site.value)
        && !context.is_in_cluster(kind, &site.value, namespace())
        && context.resolve(from, site).is_none()
        && !context.is_made(kind, &site.value, namespace())
        && !may_be_in_gap(context, referent, kind, namespace())
}

/// A claim template takes the place of the pod's volume of the same name.
fn is_in_replaced_volume(object: &Object, site: &Site) -> bool {
    let volume = site.path.parent().and_then(|source| source.parent()).and_then(|volume| object.root().at(&volume));
    site.path.last_key() == Some("claimName")
        && volume.and_then(|volume| volume.text_of("name")).is_some_and(|name| object.has_claim_template(name))
}

fn may_be_in_gap(context: &Context<'_>, referent: &Referent, kind: &str, namespace: Option<&str>) -> bool {
    // Nearly every namespace has an unseen chart. The few that make a Flux Kustomization name it after their release,
    // which `is_made` allows for.
    if referent.group.as_deref() == Some(KUSTOMIZE_GROUP) {
        return context.peers.may_hide_outside_releases(namespace);
    }
    context.peers.may_hide(namespace.filter(|_| !is_cluster_wide(context, referent, kind)))
}

fn is_cluster_wide(context: &Context<'_>, referent: &Referent, kind: &str) -> bool {
    let scope = referent.group.as_ref().and_then(|group| context.schemas.scope(&GroupKind::new(group, kind)));
    scope.map_or_else(|| kind.starts_with("Cluster") || kind.ends_with("Class"), |scope| scope == Scope::Cluster)
}

fn comes_with_the_cluster(
    context: &Context<'_>,
    from: ObjectIndex,
    referent: &Referent,
    kind: &str,
    name: &str,
) -> bool {
    let inventory = context.inventory;
    // Whoever runs the cluster provides these, so they are only looked for where the files have some.
    let is_infrastructure = kind.ends_with("Class") || matches!(kind, "ClusterIssuer" | "Node" | "ProviderConfig");
    let reaches_into_system = inventory.namespace_sought(from, referent) == Some("kube-system")
        && inventory.namespace(from) != Some("kube-system");
    name.starts_with("system:")
        || IN_EVERY_CLUSTER.iter().any(|(known, names)| *known == kind && names.contains(&name))
        || is_infrastructure && inventory.all_of_kind(kind).is_empty()
        || reaches_into_system && kind != "Secret" && inventory.named(name).is_empty()
}

fn describe(inventory: &Inventory, from: ObjectIndex, site: &Site, referent: &Referent, kind: &str) -> Finding {
    let (object, name) = (inventory.object(from), &site.value);
    let name_path = FieldPath::of_keys(&["metadata", "name"]);
    let namespace = inventory.namespace_sought(from, referent);
    let syntax = if kind.contains("Role") { &PATH_SEGMENT } else { &SUBDOMAIN };
    let finding = |message: String| Finding {
        missing: (syntax.test)(name).then(|| format!("{kind}/{name}").into()),
        ..object.finding(Code::DanglingReference, &site.path, message)
    };

    let is_elsewhere = |&&other: &&ObjectIndex| inventory.object(other).kind() == kind;
    let (near, apart): (Vec<ObjectIndex>, Vec<ObjectIndex>) =
        inventory.named(name).iter().filter(is_elsewhere).partition(|&&other| inventory.can_serve(other, from));
    if let (None, Some(&other)) = (near.first(), apart.first()) {
        let message = format!("{kind} `{name}` is only in a folder that is an alternative to this one");
        return finding(message).with_related(inventory.object(other).locate(&name_path), "defined here");
    }
    if let Some(&other) = near.first() {
        let other = inventory.object(other);
        let message = match (namespace, other.namespace()) {
            (Some(sought), Some(actual)) if sought != actual => {
                format!("{kind} `{name}` is in namespace `{actual}`, but this looks for it in `{sought}`")
            }
            _ if referent.group.as_ref().is_some_and(|group| group != other.group()) => {
                format!("{kind} `{name}` is in these files only as `{}`, which is another API", other.api_version())
            }
            _ => format!("{kind} `{name}` is in several namespaces, and this does not say which"),
        };
        return finding(message).with_related(other.locate(&name_path), format!("{} is defined here", other.id()));
    }

    let finding = finding(format!("{kind} `{name}` is not in these files"));
    let similar = inventory.similar(kind, name, namespace).filter(|&(other, _)| inventory.can_serve(other, from));
    let similar: Vec<_> = similar.collect();
    let meant = nearest(name, similar.iter().map(|&(_, name)| name));
    let Some(meant) = similar.iter().find(|&&(_, name)| Some(name) == meant).map(|&(other, _)| inventory.object(other))
    else {
        if finding.missing.is_none() {
            return finding.with_help(format!("no {kind} can have this name: it must be {}", syntax.description));
        }
        return finding
            .with_help(format!("if it exists already, list `{kind}/{name}` under `external` in .kubeloupe.yaml"))
            .with_fix(Fix::MarkExternal(format!("{kind}/{name}")));
    };
    let text = meant.name();
    let finding =
        finding.with_help(format!("did you mean `{text}`?")).with_related(meant.locate(&name_path), "defined here");
    // After a rewrite the names at hand are not the ones in the file.
    let is_as_written = object.changes_at(&site.path).chain(meant.changes_at(&name_path)).next().is_none();
    if !is_as_written || site.part.is_some() || !text.starts_with(char::is_alphabetic) {
        return finding;
    }
    finding.with_fix(Fix::Replace { title: format!("Change to `{text}`"), span: site.span, text: text.into() })
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{findings, messages, with_context};
    use super::*;

    fn pod(spec: &str) -> String {
        format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p, namespace: shop}}, spec: {spec}}}\n---\n")
    }

    fn mounting(secret: &str) -> String {
        pod(&format!("{{volumes: [{{secret: {{secretName: {secret}}}}}, {{secret: {{secretName: {secret}}}}}]}}"))
    }

    #[test]
    fn a_slip_is_reported_once_with_the_name_that_was_meant() {
        let text = mounting("datbase") + "{apiVersion: v1, kind: Secret, metadata: {name: database}}";
        let [finding] = &findings(check, &text)[..] else { panic!("expected one finding") };
        assert_eq!(finding.message, "Secret `datbase` is not in these files");
        let Some(Fix::Replace { span, text: new, .. }) = &finding.fix else { panic!("expected a fix") };
        assert_eq!((&text[span.range()], new.as_str()), ("datbase", "database"));
    }

    #[test]
    fn the_claim_of_a_volume_that_a_template_replaces_need_not_exist() {
        let count = |template| {
            let spec = format!(
                "{{template: {{spec: {{volumes: [{{name: data, persistentVolumeClaim: {{claimName: gone}}}}]}}}}, \
                 volumeClaimTemplates: [{{metadata: {{name: {template}}}}}]}}"
            );
            messages(check, &format!("{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: a}}, spec: {spec}}}"))
                .len()
        };
        assert_eq!(["data", "logs"].map(count), [0, 1]);
    }

    #[test]
    fn a_name_that_no_object_can_have_is_not_offered_as_external() {
        let [finding] = &findings(check, &mounting("My_Secret"))[..] else { panic!("expected one finding") };
        assert!(finding.fix.is_none() && finding.help.as_ref().unwrap().starts_with("no Secret can have this name"));
    }

    #[test]
    fn another_namespace_is_named() {
        let text = mounting("db") + "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: ops}}";
        assert_eq!(messages(check, &text), ["Secret `db` is in namespace `ops`, but this looks for it in `shop`"]);
    }

    #[test]
    fn what_a_controller_makes_is_present() {
        for maker in [
            "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: db-app}}",
            "{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: db-app}}",
            "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}}",
            "{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {tls: [{secretName: db-app}]},
              metadata: {name: i, annotations: {cert-manager.io/issuer: x}}}",
        ] {
            assert_eq!(messages(check, &(mounting("db-app") + maker)), [""; 0], "{maker}");
        }
        let far_away = "{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: db, namespace: ops}}";
        assert_eq!(messages(check, &(mounting("db") + far_away)).len(), 1);
    }

    #[test]
    fn what_is_optional_or_comes_with_the_cluster_is_not_missed() {
        let spec = "{serviceAccountName: default, runtimeClassName: gvisor, nodeName: n1, volumes: [
            {configMap: {name: kube-root-ca.crt}}, {configMap: {name: istio-ca-root-cert}},
            {configMap: {name: extra, optional: true}}]}";
        assert_eq!(messages(check, &pod(spec)), [""; 0]);
    }

    #[test]
    fn the_user_can_vouch_for_an_object() {
        let dangles = |external: &str| {
            with_context(&mounting("db"), &[external.into()], |context| {
                is_dangling(context, ObjectIndex(0), &context.inventory.sites(ObjectIndex(0)).fields[0])
            })
        };
        assert_eq!(["Secret/db", "Secret/*", "ConfigMap/db"].map(dangles), [false, false, true]);
    }
}
