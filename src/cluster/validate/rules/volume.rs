//! A pod's volumes.

use super::pod_context::Pod;
use super::{env, metadata, resources, storage, volume_source};
use crate::cluster::validate::field::{Field, distinct_texts};
use crate::manifest::syntax::{DESCENDING_PATH, DNS_LABEL, SUBDOMAIN, Syntax};
use crate::schema::Gate;

const FILE_PATH: Syntax = Syntax {
    description: "a relative path that has no `..` and does not start with it",
    test: |text| (DESCENDING_PATH.test)(text) && !text.starts_with(".."),
};

const SIGNER_NAME: Syntax = Syntax {
    description: "a domain and a name, such as `example.com/signer`",
    test: |text| {
        let is_domain = |domain: &str| domain.contains('.') && (SUBDOMAIN.test)(domain);
        text.split_once('/').is_some_and(|(domain, name)| is_domain(domain) && (SUBDOMAIN.test)(name))
    },
};

const CERTIFICATE_PATHS: [&str; 3] = ["credentialBundlePath", "keyPath", "certificateChainPath"];

const FILE_FIELDS: [&str; 5] =
    ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];

pub fn volumes(pod: Pod<'_>) {
    for volume in pod.spec.get("volumes").unique("name").items() {
        // A claim template takes the place of a volume of its name.
        if pod.has_claim_template(volume.get("name").is(&DNS_LABEL).str()) {
            continue;
        }
        let mut sources = volume.entries().filter(|(key, source)| *key != "name" && source.is_set());
        let Some((kind, source)) = sources.next() else { continue };
        sources.for_each(|(_, other)| {
            _ = other.forbidden_if(true, format_args!("together with `{kind}`: a volume has one source"))
        });
        pod_source(kind, source);
        volume_source::check(kind, source);
    }
}

fn pod_source(kind: &str, source: Field<'_>) {
    match kind {
        "configMap" | "secret" => {
            source.get(if kind == "secret" { "secretName" } else { "name" }).required();
            files(source);
        }
        "downwardAPI" => downward_files(source),
        "projected" => projected(source),
        "emptyDir" => _ = resources::not_negative(source.get("sizeLimit")),
        "gitRepo" => _ = source.get("directory").is(&DESCENDING_PATH),
        "ephemeral" => {
            let template = source.get("volumeClaimTemplate").required();
            let metadata = template.get("metadata");
            metadata::labels_and_annotations(metadata);
            let others = metadata.each(&["name", "generateName", "namespace", "finalizers", "ownerReferences"]);
            for other in others {
                other.forbidden_if(true, "here, where only labels and annotations are");
            }
            storage::claim_spec(template.get("spec"));
        }
        _ => {}
    }
}

fn files(source: Field<'_>) {
    mode(source.get("defaultMode"));
    for item in source.get("items").items() {
        item.get("path").is(&FILE_PATH);
        mode(item.get("mode"));
    }
}

fn mode(mode: Field<'_>) {
    let is_permission = mode.int().is_none_or(|bits| (0..=0o777).contains(&bits));
    mode.must(is_permission, "be from 0 to 0777; without a leading 0 the number is decimal");
}

fn downward_files(source: Field<'_>) {
    files(source);
    for item in source.get("items").items() {
        env::downward(item.exactly_one(&["fieldRef", "resourceFieldRef"]), &FILE_FIELDS);
        if let Some(reference) = item.find("resourceFieldRef") {
            reference.get("containerName").required();
        }
    }
}

fn pod_certificate(certificate: Field<'_>) {
    certificate.get("signerName").is(&SIGNER_NAME);
    certificate.get("keyType").one_of(&["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"]);
    certificate.get("maxExpirationSeconds").within(3600..=91 * 24 * 3600);
    for path in certificate.at_least_one(&CERTIFICATE_PATHS).each(&CERTIFICATE_PATHS) {
        path.is(&FILE_PATH);
    }
}

fn projected(volume: Field<'_>) {
    mode(volume.get("defaultMode"));
    let sources = volume.get("sources");
    let mut paths = Vec::new();
    for source in sources.items() {
        let mut kinds = vec!["secret", "configMap", "downwardAPI", "serviceAccountToken"];
        kinds.extend(source.has_gate(Gate::CLUSTER_TRUST_BUNDLE_PROJECTION).then_some("clusterTrustBundle"));
        kinds.extend(source.has_gate(Gate::POD_CERTIFICATE_REQUEST).then_some("podCertificate"));
        source.at_most_one(&kinds);
        for named in source.each(&["secret", "configMap"]) {
            named.get("name").required();
            files(named);
        }
        downward_files(source.get("downwardAPI"));
        let token = source.get("serviceAccountToken");
        token.get("path").is(&FILE_PATH);
        token.get("expirationSeconds").within(600..=1 << 32);
        if let Some(bundle) = source.find_gated("clusterTrustBundle", Gate::CLUSTER_TRUST_BUNDLE_PROJECTION) {
            bundle.exactly_one(&["name", "signerName"]).at_most_one(&["name", "labelSelector"]);
            bundle.get("signerName").is(&SIGNER_NAME);
            paths.push(bundle.get("path").is(&FILE_PATH));
            metadata::label_selector(bundle.get("labelSelector"));
        }
        if let Some(certificate) = source.find_gated("podCertificate", Gate::POD_CERTIFICATE_REQUEST) {
            pod_certificate(certificate);
            paths.extend(certificate.each(&CERTIFICATE_PATHS));
        }
    }
    let listings = sources.items().flat_map(|source| source.each(&["secret", "configMap", "downwardAPI"]));
    distinct_texts(listings.flat_map(|listing| listing.get("items").items()).map(|item| item.get("path")).chain(paths));
}
