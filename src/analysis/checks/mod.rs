//! The checks behind `check` and the Problems tab, a file each.
//!
//! A check judges one object, and reads everything else through its [`Context`]. The context records those reads,
//! and they alone decide which objects are judged again after an edit.

mod ca_injection;
pub mod dangling_reference;
mod duplicate_object;
pub mod empty_selector;
#[cfg(test)]
pub mod fixture;
mod fresh_create;
mod invalid_image;
mod monitor_selector;
mod new_identity;
mod pull_secret;

pub use super::Context;
use crate::discover::ObjectIndex;
use crate::source::{Code, Finding};

pub type Check = fn(&Context<'_>, ObjectIndex, &mut Vec<Finding>);

const CHECKS: &[Check] = &[
    fresh_create::check,
    duplicate_object::check,
    dangling_reference::check,
    ca_injection::check,
    empty_selector::check,
    monitor_selector::check,
    invalid_image::check,
    new_identity::check,
    pull_secret::check,
];

pub fn check_object(context: &Context<'_>, index: ObjectIndex) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in CHECKS {
        check(context, index, &mut findings);
    }
    let misplaced = findings.iter().filter(|finding| finding.code == Code::PullSecretNamespace);
    let explained: Vec<_> = misplaced.map(|finding| finding.path.clone()).collect();
    findings.retain(|finding| finding.code != Code::DanglingReference || !explained.contains(&finding.path));
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_secret_in_another_namespace_is_reported_once() {
        let text = "
{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop},
 spec: {imagePullSecrets: [{name: login}], containers: [{name: c, image: quay.io/shop/cart}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: ops}, type: kubernetes.io/dockerconfigjson}";
        let findings = fixture::with_context(text, &[], |context| check_object(context, ObjectIndex(0)));
        assert_eq!(findings.iter().map(|finding| finding.code).collect::<Vec<_>>(), [Code::PullSecretNamespace]);
    }
}
