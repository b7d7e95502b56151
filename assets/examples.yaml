# What an example of a built-in kind needs beyond the fields that its schema requires.
# Each key is a field path. A null takes the field out.
APIService.apiregistration.k8s.io:
  metadata.name: v1.example.com
  spec.group: example.com
  spec.version: v1
ClusterRoleBinding.rbac.authorization.k8s.io:
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
ConfigMap:
  data: {key: value}
CronJob.batch:
  spec.jobTemplate.spec.selector: null
  spec.jobTemplate.spec.template.spec.restartPolicy: Never
CustomResourceDefinition.apiextensions.k8s.io:
  metadata.name: examples.example.com
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Example, plural: examples}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
EndpointSlice.discovery.k8s.io:
  addressType: IPv4
  endpoints: [{addresses: [192.0.2.1]}]
HorizontalPodAutoscaler.autoscaling:
  spec.scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: example}
IPAddress.networking.k8s.io:
  metadata.name: 192.0.2.1
Ingress.networking.k8s.io:
  spec.defaultBackend: {service: {name: example, port: {number: 80}}}
IngressClass.networking.k8s.io:
  spec.controller: example.com/example
Job.batch:
  spec.selector: null
  spec.template.spec.restartPolicy: Never
LimitRange:
  spec.limits: [{type: Container, default: {memory: 256Mi}}]
MutatingAdmissionPolicy.admissionregistration.k8s.io:
  spec:
    matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}
    reinvocationPolicy: Never
    mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{replicas: 2}}"}}]
MutatingAdmissionPolicyBinding.admissionregistration.k8s.io:
  spec: {policyName: example}
PersistentVolume:
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: example}}
PersistentVolumeClaim:
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
RoleBinding.rbac.authorization.k8s.io:
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
Service:
  spec: {selector: {app: example}, ports: [{port: 80}]}
ValidatingAdmissionPolicy.admissionregistration.k8s.io:
  spec.matchConstraints.resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  spec.validations: [{expression: object.spec.replicas <= 5}]
ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io:
  spec: {policyName: example, validationActions: [Warn]}
VolumeAttributesClass.storage.k8s.io:
  parameters: {key: value}
