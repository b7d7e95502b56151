{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, immutable: true, data: {a.txt: a}, binaryData: {b.bin: YQ==}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, data: {tls.crt: YQ==}, stringData: {tls.key: a}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pull}, type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: e30=}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, type: kubernetes.io/basic-auth, stringData: {username: a}}
---
{apiVersion: v1, kind: Secret, metadata: {name: git}, type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: a}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}, secrets: [{name: a}], imagePullSecrets: [{name: pull}]}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}, spec: {finalizers: [kubernetes]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOncePod]
  volumeMode: Block
  volumeName: disk
  storageClassName: fast
  volumeAttributesClassName: gold
  selector: {matchLabels: {disk: a}}
  resources: {requests: {storage: 1Gi}, limits: {storage: 2Gi}}
  dataSource: {kind: PersistentVolumeClaim, name: old}
  dataSourceRef: {kind: PersistentVolumeClaim, name: old}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  persistentVolumeReclaimPolicy: Retain
  local: {path: /mnt/a}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [a]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: driven}
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 1Gi}
  storageClassName: fast
  csi: {driver: csi.example.com, volumeHandle: a, nodePublishSecretRef: {name: login, namespace: shop}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.com/disks
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
parameters: {type: ssd}
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: gold}, driverName: csi.example.com, parameters: {iops: "9"}}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: csi.example.com}
spec: {fsGroupPolicy: File, volumeLifecycleModes: [Persistent], tokenRequests: [{audience: a, expirationSeconds: 600}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:reader"}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {team: a}}]}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: web}, {apiGroup: rbac.authorization.k8s.io, kind: User, name: Ann}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: Group, name: ops}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: all}
spec: {hard: {requests.storage: 1Ti, services: "5", count/jobs.batch: "3", requests.example.com/gpu: "2"}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: scoped}
spec:
  hard: {pods: "10", limits.cpu: "4"}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec:
  limits:
    - {type: Container, min: {cpu: 100m}, defaultRequest: {cpu: 200m}, default: {cpu: "1"}, max: {cpu: "2"}, maxLimitRequestRatio: {cpu: "4"}}
    - {type: Pod, max: {memory: 1Gi}}
    - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000, preemptionPolicy: Never}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: gvisor}
handler: runsc
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {sandbox: a}, tolerations: [{key: sandbox, operator: Exists}]}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock}, spec: {leaseDurationSeconds: 15, leaseTransitions: 1}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: pods.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Exact
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 5
    clientConfig: {service: {namespace: shop, name: inject, path: /pods, port: 443}}
    objectSelector: {matchLabels: {inject: a}}
    matchConditions: [{name: named, expression: "object.metadata.name != 'a'"}]
    rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods, pods/exec], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: small}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints: {resourceRules: [{operations: ["*"], apiGroups: [apps], apiVersions: ["*"], resources: [deployments]}]}
  variables: [{name: most, expression: "5"}]
  validations: [{expression: object.spec.replicas <= 5, message: too many, reason: Invalid}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: small}
spec: {policyName: small, validationActions: [Deny, Audit], paramRef: {name: limits, parameterNotFoundAction: Deny}}
