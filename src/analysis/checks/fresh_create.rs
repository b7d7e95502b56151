//! What the API server would refuse if the object were created afresh, and what it would refuse of the object's pods.

use super::Context;
use crate::cluster::{validate_create, validate_hosted_pod};
use crate::discover::{ObjectIndex, is_built_in};
use crate::source::Finding;

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let root = context.inventory.object(index).root();
    match context.validated {
        Some(validated) => findings.extend_from_slice(&validated.get(root, || validate(context, index).into())),
        None => findings.extend(validate(context, index)),
    }
}

fn validate(context: &Context<'_>, index: ObjectIndex) -> Vec<Finding> {
    let object = context.inventory.object(index);
    let of_object = validate_create(object, context.schemas);
    let hosted = context.inventory.sites(index).pods.iter().filter(|_| !is_built_in(object.group(), object.kind()));
    let of_pods = hosted.flat_map(|pod| validate_hosted_pod(object, pod, context.schemas));
    let of_pods: Vec<_> = of_pods.filter(|warning| of_object.iter().all(|known| known.path != warning.path)).collect();
    of_object.into_iter().chain(of_pods).collect()
}

#[cfg(test)]
mod tests {
    use super::super::fixture::messages;
    use super::*;

    #[test]
    fn a_whole_template_gets_the_pod_rules_and_a_partial_one_only_those_about_values() {
        let rollout = |container: &str| {
            let text = format!(
                "{{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {{name: web}}, spec: {{template: {{spec: {{containers:
                  [{{name: web, {container} env: [{{name: PORT, value: 80}}], volumeMounts: [{{name: data, mountPath: /d}}]}}]}}}}}}}}"
            );
            messages(check, &text).split_off(1)
        };
        let unquoted = "`env[0].value` is a number, but must be a string";
        let unmounted = "`volumeMounts[0].name` is `data`, but must be the name of one of the pod's `volumes`";
        assert_eq!(rollout("image: web,"), [unquoted, unmounted]);
        assert_eq!(rollout(""), [unquoted]);
    }

    #[test]
    fn a_claim_template_anywhere_in_the_object_is_a_volume_of_its_pods() {
        let count = |claim: &str| {
            let text = format!(
                "{{apiVersion: a.test/v1, kind: Set, metadata: {{name: a}}, spec: {{all: {{volumeClaimPolicies: [{{metadata: {{name: {claim}}}}}]}},
                  template: {{spec: {{containers: [{{name: a, image: web, volumeMounts: [{{name: data, mountPath: /d}}]}}]}}}}}}}}"
            );
            messages(check, &text).len() - 1
        };
        assert_eq!(["data", "logs"].map(count), [0, 1]);
    }
}
