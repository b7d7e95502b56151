//! `pull-secret-namespace`, `pull-secret-type` and `pull-secret-registry`: a login that never reaches the registry.

use super::Context;
use crate::analysis::pull::{ImageUse, PodLogins, pull_secrets};
use crate::discover::ObjectIndex;
use crate::source::{Code, Finding};

pub(super) fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    for fault in pull_secrets(context, index).filter_map(|secret| secret.fault()) {
        // An earlier check has seen the same thing, but not what it leads to.
        findings.retain(|earlier| earlier.code != Code::DanglingReference || earlier.path != fault.path);
        findings.push(fault);
    }
    let images = ImageUse::all(context.inventory, index);
    findings.extend(images.filter_map(|image| PodLogins::new(context, &image).unmatched(context, &image)));
}

#[cfg(test)]
mod tests {
    use super::super::fixture::findings;
    use super::*;
    use crate::analysis::pull::fixture::{ACCOUNT, LISTED, pod, secret};

    fn messages(manifests: &[&str]) -> Vec<String> {
        let found = findings(check, &manifests.concat()).into_iter();
        found.map(|finding| format!("{}: {}", finding.code, finding.message)).collect()
    }

    fn private_pod() -> String {
        pod(LISTED, &["depot.test/a:1"])
    }

    #[test]
    fn a_secret_in_another_namespace_is_out_of_reach() {
        let said = "pull-secret-namespace: the pull secret `login` is in `other`, and a pod in `shop` cannot use it";
        assert_eq!(messages(&[&private_pod(), &secret("other", "depot.test")]), [said]);
        assert_eq!(messages(&[ACCOUNT, &secret("other", "depot.test")]), [said]);
    }

    #[test]
    fn a_secret_that_may_arrive_some_other_way_is_no_fault() {
        let reflected = "other, annotations: {reflector.v1.k8s.emberstack.com/reflection-allowed: 'true'}";
        let sealed =
            "---\n{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: login, namespace: shop}}\n";
        let others =
            [String::new(), secret("''", "depot.test"), secret(reflected, "depot.test"), secret("other", "a") + sealed];
        for other in others {
            assert_eq!(messages(&[&private_pod(), &other]), [""; 0], "{other}");
        }
    }

    #[test]
    fn an_opaque_secret_is_passed_over() {
        let opaque = secret("shop", "depot.test").replace("kubernetes.io/dockerconfigjson", "Opaque");
        let said = "pull-secret-type: the pull secret `login` has the type Opaque, which the kubelet passes over";
        assert_eq!(messages(&[&private_pod(), &opaque]), [said]);
    }

    #[test]
    fn a_custom_resource_is_followed_too() {
        let custom = "{apiVersion: example.com/v1, kind: Cache, metadata: {name: c, namespace: shop}, \
                      spec: {image: 'depot.test:5000/a:1', imagePullSecrets: [{name: login}]}}\n";
        assert!(messages(&[custom, &secret("shop", "depot.test")])[0].ends_with("because the ports must be equal"));
    }

    #[test]
    fn public_images_need_no_key() {
        let login = secret("shop", "depot.test");
        assert_eq!(messages(&[&pod(LISTED, &["depot.test/a:1", "public.test/b:1"]), &login]), [""; 0]);
        assert_eq!(messages(&[&pod(LISTED, &["redis:7"]), &login]), [""; 0]);
        assert_eq!(messages(&[&pod("", &["quay.io/acme/b:1"]), ACCOUNT, &login]), [""; 0]);
        assert_eq!(messages(&[&pod(LISTED, &["elsewhere.test/b:1"]), &login]).len(), 1);
    }

    #[test]
    fn a_pods_own_list_hides_its_accounts() {
        let pod = pod("imagePullSecrets: [{name: own}],", &["depot.test/a:1"]);
        let own = secret("shop", "elsewhere.test").replace("name: login", "name: own");
        let said = messages(&[&pod, ACCOUNT, &secret("shop", "depot.test"), &own]);
        assert!(said[0].ends_with("counts only when the pod lists none"), "{said:?}");
    }
}
