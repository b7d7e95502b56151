# How the older versions of built-in kinds differ from the newest, by kind.
# Changes of shape that a table cannot tell are in src/cluster/convert.

# Defaults that depend on the version. `field` is relative to each value that `each` selects, or else to the object.
# `newest` holds for every version not under `was`; without it the field has become required.
defaults:
  Deployment:
    - {field: spec.revisionHistoryLimit, newest: 10, was: {extensions/v1beta1: 2147483647, apps/v1beta1: 2}}
    - {field: spec.progressDeadlineSeconds, newest: 600, was: {extensions/v1beta1: 2147483647}}
    - field: spec.strategy.rollingUpdate.maxSurge
      newest: 25%
      was: {extensions/v1beta1: 1}
      unless: {spec.strategy.type: Recreate}
    - field: spec.strategy.rollingUpdate.maxUnavailable
      newest: 25%
      was: {extensions/v1beta1: 1}
      unless: {spec.strategy.type: Recreate}
  DaemonSet:
    - {field: spec.updateStrategy.type, newest: RollingUpdate, was: {extensions/v1beta1: OnDelete}}
  StatefulSet:
    - {field: spec.updateStrategy.type, newest: RollingUpdate, was: {apps/v1beta1: OnDelete}}
  Ingress:
    - each: spec.rules[*].http.paths[*]
      field: pathType
      was: {extensions/v1beta1: ImplementationSpecific, networking.k8s.io/v1beta1: ImplementationSpecific}
  MutatingWebhookConfiguration: &webhooks
    - {each: "webhooks[*]", field: failurePolicy, newest: Fail, was: {admissionregistration.k8s.io/v1beta1: Ignore}}
    - {each: "webhooks[*]", field: matchPolicy, newest: Equivalent, was: {admissionregistration.k8s.io/v1beta1: Exact}}
    - {each: "webhooks[*]", field: timeoutSeconds, newest: 10, was: {admissionregistration.k8s.io/v1beta1: 30}}
    - {each: "webhooks[*]", field: sideEffects, was: {admissionregistration.k8s.io/v1beta1: Unknown}}
    - {each: "webhooks[*]", field: admissionReviewVersions, was: {admissionregistration.k8s.io/v1beta1: [v1beta1]}}
  ValidatingWebhookConfiguration: *webhooks
  CertificateSigningRequest:
    - {field: spec.usages, was: {certificates.k8s.io/v1beta1: [digital signature, key encipherment]}}
  CustomResourceDefinition:
    - {field: spec.scope, was: {apiextensions.k8s.io/v1beta1: Namespaced}}

# Fields that the listed versions keep elsewhere.
moves:
  Ingress:
    - {versions: [extensions/v1beta1, networking.k8s.io/v1beta1], was: spec.backend, newest: spec.defaultBackend}
  PriorityLevelConfiguration:
    - versions: [flowcontrol.apiserver.k8s.io/v1beta1, flowcontrol.apiserver.k8s.io/v1beta2]
      was: spec.limited.assuredConcurrencyShares
      newest: spec.limited.nominalConcurrencyShares
  SubjectAccessReview: &review
    - {versions: [authorization.k8s.io/v1beta1], was: spec.group, newest: spec.groups}
  LocalSubjectAccessReview: *review
