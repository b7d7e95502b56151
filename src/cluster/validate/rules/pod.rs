//! Pods and pod templates: what concerns the pod as a whole.

use super::container::{self, Role};
use super::pod_context::Pod;
use super::{address, metadata, resources, scheduling, security, volume};
use crate::cluster::validate::field::{Field, distinct, distinct_texts};
use crate::manifest::syntax::{DNS_LABEL, IP, QUALIFIED_NAME, SUBDOMAIN, Syntax, TRIMMED};
use crate::schema::Gate;

const SEARCH_DOMAIN: Syntax = Syntax {
    description: "a lower-case DNS name",
    test: |text| text == "." || (SUBDOMAIN.test)(&text.strip_suffix('.').unwrap_or(text).replace('_', "x")),
};

pub fn pod(root: Field<'_>) {
    let pod = Pod { spec: root.get("spec"), claim_templates: None };
    check(pod);
    annotations(root.get("metadata"), pod);
    scheduling::own_label_keys(root);
    for container in pod.containers() {
        container.get("image").is(&TRIMMED);
    }
    pod.spec.get("nodeName").forbidden_if(pod.spec.has("schedulingGates"), "while there are `schedulingGates`");
    // Only a template may leave the image of a volume to be filled in.
    for image in pod.spec.get("volumes").items().filter_map(|volume| volume.find_gated("image", Gate::IMAGE_VOLUME)) {
        image.get("reference").required();
    }
    // Only in a Pod does a port of the host's network get its `hostPort` by default.
    if pod.spec.get("hostNetwork").is_true() {
        host_ports(pod.spec.get("containers").items(), "containerPort");
    }
}

pub fn template(template: Field<'_>) {
    template_with_claims(template, None);
}

pub fn template_with_claims<'a>(template: Field<'a>, claim_templates: Option<Field<'a>>) {
    let pod = Pod { spec: template.get("spec"), claim_templates };
    metadata::labels_and_annotations(template.get("metadata"));
    annotations(template.get("metadata"), pod);
    check(pod);
}

pub fn spec(spec: Field<'_>) {
    check(Pod { spec, claim_templates: None });
}

fn check(pod: Pod<'_>) {
    let spec = pod.spec;
    spec.get("containers").required().items().for_each(|container| container::check(container, Role::Main, pod));
    for container in spec.get("initContainers").items() {
        let role = if container.get("restartPolicy").str() == "Always" { Role::Sidecar } else { Role::Init };
        container::check(container, role, pod);
        host_ports([container].into_iter(), "hostPort");
    }
    distinct_texts(pod.containers().map(|container| container.get("name")));
    host_ports(spec.get("containers").items(), "hostPort");
    spec.get("ephemeralContainers").forbidden_if(true, "in a new pod");
    volume::volumes(pod);
    scheduling::pod(spec);
    security::pod(pod);
    resources::pod(pod);
    names(pod);
    dns(spec);
    spec.get("activeDeadlineSeconds").within(1..=i32::MAX.into());
    for claim in spec.get("resourceClaims").unique("name").items() {
        claim.exactly_one(&["resourceClaimName", "resourceClaimTemplateName"]).get("name").is(&DNS_LABEL);
        claim
            .each(&["resourceClaimName", "resourceClaimTemplateName"])
            .for_each(|name| _ = name.not_empty().is(&SUBDOMAIN));
    }
}

fn names(pod: Pod<'_>) {
    let spec = pod.spec;
    let account = if spec.has("serviceAccountName") { "serviceAccountName" } else { "serviceAccount" };
    for name in spec.each(&[account, "nodeName", "priorityClassName", "runtimeClassName"]) {
        name.is(&SUBDOMAIN);
    }
    spec.get("runtimeClassName").not_empty();
    // A StatefulSet, the one owner with claim templates, gives each of its pods both of these.
    if pod.claim_templates.is_none() {
        for name in spec.each(&["hostname", "subdomain"]) {
            name.is(&DNS_LABEL);
        }
    }
    if let Some(name) = spec.find_gated("hostnameOverride", Gate::HOSTNAME_OVERRIDE) {
        name.not_empty().is(&SUBDOMAIN).at_most_bytes(64);
        for key in ["hostNetwork", "setHostnameAsFQDN"] {
            name.forbidden_if(spec.get(key).is_true(), format_args!("together with `{key}`"));
        }
    }
    for gate in spec.get("readinessGates").items() {
        gate.get("conditionType").is(&QUALIFIED_NAME);
    }
    for gate in spec.get("schedulingGates").unique("name").items() {
        gate.get("name").is(&QUALIFIED_NAME);
    }
}

fn dns(spec: Field<'_>) {
    let is_alone = spec.get("dnsPolicy").str() == "None";
    let config = spec.get("dnsConfig").required_if(is_alone, "when `dnsPolicy` is `None`");
    if config.is_set() {
        config.get("nameservers").required_if(is_alone, "when `dnsPolicy` is `None`").at_most_items(3).each_is(&IP);
        config.get("nameservers").items().for_each(address::unambiguous);
        let searches = config.get("searches").at_most_items(32).each_is(&SEARCH_DOMAIN);
        let length: usize = searches.items().map(|domain| domain.str().len() + 1).sum();
        searches.fail_if(length > 2049, "are longer than 2048 characters together");
        for option in config.get("options").items() {
            option.get("name").required();
        }
    }
    for alias in spec.get("hostAliases").items() {
        address::unambiguous(alias.get("ip").is(&IP));
        alias.get("hostnames").each_is(&SUBDOMAIN);
    }
}

fn host_ports<'a>(containers: impl Iterator<Item = Field<'a>>, number_key: &'static str) {
    let ports = containers.filter_map(|container| container.find("ports")).flat_map(Field::items);
    let taken = ports.filter_map(|port| {
        let number = port.find(number_key)?.nonzero();
        Some(((number.int()?, port.get("protocol").str_or("TCP"), port.get("hostIP").str()), number))
    });
    distinct(taken, "takes a port of the host that the pod has taken already");
}

fn annotations(metadata: Field<'_>, pod: Pod<'_>) {
    for (key, value) in metadata.get("annotations").entries() {
        if key == "controller.kubernetes.io/pod-deletion-cost" {
            let is_plain = value.str().parse::<i32>().is_ok_and(|cost| cost.to_string() == value.str());
            value.must(is_plain, "be a whole number that fits in 32 bits");
        } else if key == "kubernetes.io/config.mirror" {
            value.fail_if(!pod.spec.has("nodeName"), "is allowed only on a pod with a `nodeName`");
        } else {
            security::annotation(key, value, pod);
        }
    }
}
