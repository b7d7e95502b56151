//! Ingresses and IngressClasses.

use crate::cluster::validate::field::Field;
use crate::manifest::syntax::{
    ABSOLUTE_PATH, DNS_LABEL, DOMAIN_PREFIXED, PATH_SEGMENT, PORT_NAME, SUBDOMAIN, Syntax, WILDCARD_HOST, ip,
};

const PLAIN_PATH: Syntax = Syntax {
    description: "free of `//`, `%2f` and the parts `.` and `..`",
    test: |path| {
        !["//", "%2f", "%2F"].iter().any(|odd| path.contains(odd))
            && !path.split('/').any(|part| matches!(part, "." | ".."))
    },
};

pub fn ingress(root: Field<'_>) {
    let spec = root.get("spec").at_least_one(&["rules", "defaultBackend"]);
    if let Some(default) = spec.find("defaultBackend") {
        backend(default);
    }
    let class = spec.get("ingressClassName").not_empty().is(&SUBDOMAIN);
    let annotation = root.get("metadata").get("annotations").get("kubernetes.io/ingress.class");
    annotation.must(
        !annotation.is_set() || !class.is_set() || annotation.str() == class.str(),
        "equal `ingressClassName` when both are set",
    );
    for rule in spec.get("rules").items() {
        let host = rule.get("host");
        host.must(ip(host.str()).is_none(), "be a DNS name, not an address").is(&WILDCARD_HOST);
        rule.get("http").get("paths").items().for_each(route);
    }
    for tls in spec.get("tls").items() {
        tls.get("hosts").each_is(&WILDCARD_HOST);
        tls.get("secretName").is(&SUBDOMAIN);
    }
}

fn route(route: Field<'_>) {
    let path = route.get("path").is(&ABSOLUTE_PATH);
    if matches!(route.get("pathType").str(), "Exact" | "Prefix") {
        path.required_if(true, "with `Exact` and `Prefix`").is(&PLAIN_PATH);
    }
    backend(route.get("backend"));
}

fn backend(backend: Field<'_>) {
    backend.exactly_one(&["service", "resource"]);
    if let Some(resource) = backend.find("resource") {
        typed_reference(resource);
    }
    let Some(service) = backend.find("service") else { return };
    service.get("name").is(super::service::name_syntax(service));
    let port = service.get("port");
    let (name, number) = (port.get("name").is(&PORT_NAME), port.get("number").nonzero().port());
    port.lacks_if(!name.is_given() && !number.is_given(), "needs `number` or `name`");
    number.forbidden_if(name.is_given(), "together with `name`");
}

fn typed_reference(reference: Field<'_>) {
    reference.get("apiGroup").not_empty().is(&SUBDOMAIN);
    for part in reference.each(&["kind", "name"]) {
        part.is(&PATH_SEGMENT);
    }
}

pub fn ingress_class(root: Field<'_>) {
    let spec = root.get("spec");
    spec.get("controller").required().at_most_bytes(250).is(&DOMAIN_PREFIXED);
    let Some(parameters) = spec.find("parameters") else { return };
    typed_reference(parameters);
    let is_namespaced = parameters.get("scope").not_empty().one_of(&["Cluster", "Namespace"]).str() == "Namespace";
    parameters.get("namespace").exactly_if(is_namespaced, "when `scope` is `Namespace`").not_empty().is(&DNS_LABEL);
}
