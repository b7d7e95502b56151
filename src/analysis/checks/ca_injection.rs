//! `dangling-reference`: cert-manager is asked to inject the CA of a Certificate or Secret that is not there.

use super::Context;
use crate::discover::{IndexKey, ObjectIndex};
use crate::source::{Code, Finding};
use crate::yaml::FieldPath;

const ANNOTATIONS: [(&str, &str); 2] =
    [("cert-manager.io/inject-ca-from", "Certificate"), ("cert-manager.io/inject-ca-from-secret", "Secret")];

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let object = context.inventory.object(index);
    let Some(annotations) = object.root().dig(&["metadata", "annotations"]) else { return };
    for (key, kind) in ANNOTATIONS {
        let Some(value) = annotations.text_of(key).filter(|value| !value.contains(['$', '{'])) else { continue };
        let path = FieldPath::of_keys(&["metadata", "annotations", key]);
        let finding = |message: String| object.finding(Code::DanglingReference, &path, message);
        let Some((namespace, name)) = value.split_once('/') else {
            let message = format!("`{value}` has no namespace, so cert-manager injects no CA");
            findings.push(finding(message).with_help(format!("write it as `NAMESPACE/{value}`")));
            continue;
        };
        if exists(context, kind, namespace, name) {
            continue;
        }
        let message = format!("{kind} `{name}` is not in namespace `{namespace}` in these files, so no CA is injected");
        let inventory = context.inventory;
        let mut fault = finding(message);
        if let [only] = inventory.all_of_kind(kind) {
            let only = inventory.object(*only);
            let meant = format!("{}/{}", only.namespace().unwrap_or(namespace), only.name());
            let place = only.locate(&FieldPath::of_keys(&["metadata", "name"]));
            fault = fault.with_help(format!("did you mean `{meant}`?")).with_related(place, "defined here");
        }
        findings.push(fault);
    }
}

fn exists(context: &Context<'_>, kind: &str, namespace: &str, name: &str) -> bool {
    let is_written = context.inventories(IndexKey::name(name)).any(|inventory| {
        let mut placed = [Some(namespace), None].into_iter().flat_map(|namespace| inventory.placed(name, namespace));
        placed.any(|&other| inventory.object(other).kind() == kind)
    });
    // For an annotated Ingress, cert-manager makes a Certificate with the name of its Secret.
    is_written
        || context.is_made("Secret", name, Some(namespace)) && (kind == "Secret" || !has_certificates(context))
        || context.is_external(kind, name)
        || context.peers.may_hide(Some(namespace))
}

fn has_certificates(context: &Context<'_>) -> bool {
    !context.inventory.all_of_kind("Certificate").is_empty()
}

#[cfg(test)]
mod tests {
    use super::super::fixture::findings;
    use super::check;

    fn said(value: &str) -> Vec<String> {
        let text = format!(
            "{{apiVersion: a/v1, kind: Hook, metadata: {{name: h, annotations: {{cert-manager.io/inject-ca-from: '{value}'}}}}}}
---
{{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {{name: serving, namespace: ops}}, spec: {{secretName: tls}}}}"
        );
        findings(check, &text).into_iter().filter_map(|finding| finding.help).collect()
    }

    #[test]
    fn the_certificate_must_be_there_by_its_own_name_and_namespace() {
        assert_eq!([said("ops/serving"), said("$(NAMESPACE)/$(NAME)")].concat(), [""; 0]);
        for wrong in ["ops/tls", "shop/serving"] {
            assert_eq!(said(wrong), ["did you mean `ops/serving`?"]);
        }
        assert_eq!(said("serving"), ["write it as `NAMESPACE/serving`"]);
    }
}
