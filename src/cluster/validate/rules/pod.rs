//! Pods and pod templates: what concerns the pod as a whole.

use super::container::{self, Role};
use super::{address, metadata, resources, scheduling, security, volume};
use crate::cluster::validate::field::{Field, distinct, distinct_texts};
use crate::manifest::syntax::{DNS_LABEL, IP, QUALIFIED_NAME, SUBDOMAIN, Syntax, TRIMMED};
use crate::schema::Gate;

const SEARCH_DOMAIN: Syntax = Syntax {
    description: "a lower-case DNS name",
    test: |text| text == "." || (SUBDOMAIN.test)(&text.strip_suffix('.').unwrap_or(text).replace('_', "x")),
};

/// What the rules of a container need to know of its pod.
#[derive(Clone, Copy)]
pub struct Pod<'a> {
    pub spec: Field<'a>,
    /// A StatefulSet's `volumeClaimTemplates`, which its pods get as volumes.
    pub claim_templates: Option<Field<'a>>,
}

impl<'a> Pod<'a> {
    pub fn containers(self) -> impl Iterator<Item = Field<'a>> {
        self.spec.each(&["containers", "initContainers"]).flat_map(Field::items)
    }

    pub fn volume(self, name: &str) -> Option<Field<'a>> {
        self.spec.get("volumes").item_named(name)
    }

    pub fn has_claim_template(self, name: &str) -> bool {
        self.claim_templates.is_some_and(|all| all.items().any(|claim| claim.get("metadata").get("name").str() == name))
    }

    pub fn grace_period(self) -> i64 {
        self.spec.get("terminationGracePeriodSeconds").int().map_or(30, |seconds| if seconds < 0 { 1 } else { seconds })
    }
}

pub fn pod(root: Field<'_>) {
    let pod = Pod { spec: root.get("spec"), claim_templates: None };
    check(pod);
    annotations(root.get("metadata"), pod);
    scheduling::own_label_keys(root);
    pod.containers().for_each(|container| _ = container.get("image").is(&TRIMMED));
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
    spec.each(&[account, "nodeName", "priorityClassName", "runtimeClassName"]).for_each(|name| _ = name.is(&SUBDOMAIN));
    spec.get("runtimeClassName").not_empty();
    // A StatefulSet, the one owner with claim templates, gives each of its pods both of these.
    if pod.claim_templates.is_none() {
        spec.each(&["hostname", "subdomain"]).for_each(|name| _ = name.is(&DNS_LABEL));
    }
    if let Some(name) = spec.find_gated("hostnameOverride", Gate::HOSTNAME_OVERRIDE) {
        name.not_empty().is(&SUBDOMAIN).at_most_bytes(64);
        for key in ["hostNetwork", "setHostnameAsFQDN"] {
            name.forbidden_if(spec.get(key).is_true(), format_args!("together with `{key}`"));
        }
    }
    spec.get("readinessGates").items().for_each(|gate| _ = gate.get("conditionType").is(&QUALIFIED_NAME));
    spec.get("schedulingGates").unique("name").items().for_each(|gate| _ = gate.get("name").is(&QUALIFIED_NAME));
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
        config.get("options").items().for_each(|option| _ = option.get("name").required());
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
