# What kustomize 5.8.1 knows of the Kubernetes API, which is release 1.21.2.
# tests/real_tools/kustomize checks every entry against the real program.

# The fields that lead to lists which a strategic merge patch merges. `by` holds the keys that tell items apart,
# and is empty for a list of scalars. Any other list is replaced. Types of equal shape share one name.
types:
  CSINode: {metadata: {type: ObjectMeta}, spec: {type: CSINodeSpec}}
  CSINodeSpec: {drivers: {by: [name]}}
  ComponentStatus: {conditions: {by: [type]}, metadata: {type: ObjectMeta}}
  Container:
    env: {by: [name]}
    ports: {by: [containerPort, protocol]}
    volumeDevices: {by: [devicePath]}
    volumeMounts: {by: [mountPath]}
  CronJob: {metadata: {type: ObjectMeta}, spec: {type: CronJobSpec}}
  CronJobSpec: {jobTemplate: {type: JobTemplateSpec}}
  Deployment: {metadata: {type: ObjectMeta}, spec: {type: DeploymentSpec}, status: {type: Status}}
  DeploymentSpec: {template: {type: PodTemplateSpec}}
  EphemeralContainer:
    env: {by: [name]}
    volumeDevices: {by: [devicePath]}
    volumeMounts: {by: [mountPath]}
  EphemeralVolumeSource: {volumeClaimTemplate: {type: Object}}
  JobTemplateSpec: {metadata: {type: ObjectMeta}, spec: {type: DeploymentSpec}}
  MutatingWebhookConfiguration: {metadata: {type: ObjectMeta}, webhooks: {by: [name]}}
  Node: {metadata: {type: ObjectMeta}, spec: {type: NodeSpec}, status: {type: NodeStatus}}
  NodeSpec: {podCIDRs: {by: []}}
  NodeStatus: {addresses: {by: [type]}, conditions: {by: [type]}}
  Object: {metadata: {type: ObjectMeta}}
  ObjectMeta: {finalizers: {by: []}, ownerReferences: {by: [uid]}}
  ObjectWithStatus: {metadata: {type: ObjectMeta}, status: {type: Status}}
  Pod: {metadata: {type: ObjectMeta}, spec: {type: PodSpec}, status: {type: PodStatus}}
  PodSpec:
    containers: {by: [name], type: Container}
    ephemeralContainers: {by: [name], type: EphemeralContainer}
    hostAliases: {by: [ip]}
    imagePullSecrets: {by: [name]}
    initContainers: {by: [name], type: Container}
    topologySpreadConstraints: {by: [topologyKey, whenUnsatisfiable]}
    volumes: {by: [name], type: Volume}
  PodStatus: {conditions: {by: [type]}, podIPs: {by: [ip]}}
  PodTemplate: {metadata: {type: ObjectMeta}, template: {type: PodTemplateSpec}}
  PodTemplateSpec: {metadata: {type: ObjectMeta}, spec: {type: PodSpec}}
  Service: {metadata: {type: ObjectMeta}, spec: {type: ServiceSpec}, status: {type: Status}}
  ServiceAccount: {metadata: {type: ObjectMeta}, secrets: {by: [name]}}
  ServiceSpec: {ports: {by: [port, protocol]}}
  Status: {conditions: {by: [type]}}
  Volume: {ephemeral: {type: EphemeralVolumeSource}}
  Kustomization: {configMapGenerator: {by: [name]}, secretGenerator: {by: [name]}}

# The kinds of each type.
kinds:
  CSINode:
    storage.k8s.io/v1: [CSINode]
    storage.k8s.io/v1beta1: [CSINode]
  ComponentStatus:
    v1: [ComponentStatus]
  CronJob:
    batch/v1: [CronJob]
    batch/v1beta1: [CronJob]
  Deployment:
    apps/v1: [DaemonSet, Deployment, ReplicaSet, StatefulSet]
    batch/v1: [Job]
    v1: [ReplicationController]
  Kustomization:
    kustomize.config.k8s.io/v1beta1: [Kustomization]
  MutatingWebhookConfiguration:
    admissionregistration.k8s.io/v1: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
    admissionregistration.k8s.io/v1beta1: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
  Node:
    v1: [Node]
  Object:
    apiextensions.k8s.io/v1: [CustomResourceDefinition]
    apiextensions.k8s.io/v1beta1: [CustomResourceDefinition]
    apps/v1: [ControllerRevision]
    authentication.k8s.io/v1: [TokenRequest, TokenReview]
    authentication.k8s.io/v1beta1: [TokenReview]
    authorization.k8s.io/v1: [LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview,
      SubjectAccessReview]
    authorization.k8s.io/v1beta1: [LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview,
      SubjectAccessReview]
    autoscaling/v1: [HorizontalPodAutoscaler, Scale]
    autoscaling/v2beta1: [HorizontalPodAutoscaler]
    autoscaling/v2beta2: [HorizontalPodAutoscaler]
    certificates.k8s.io/v1: [CertificateSigningRequest]
    certificates.k8s.io/v1beta1: [CertificateSigningRequest]
    coordination.k8s.io/v1: [Lease]
    coordination.k8s.io/v1beta1: [Lease]
    discovery.k8s.io/v1: [EndpointSlice]
    discovery.k8s.io/v1beta1: [EndpointSlice]
    events.k8s.io/v1: [Event]
    events.k8s.io/v1beta1: [Event]
    extensions/v1beta1: [Ingress]
    flowcontrol.apiserver.k8s.io/v1beta1: [FlowSchema, PriorityLevelConfiguration]
    networking.k8s.io/v1: [Ingress, IngressClass, NetworkPolicy]
    networking.k8s.io/v1beta1: [Ingress, IngressClass]
    node.k8s.io/v1: [RuntimeClass]
    node.k8s.io/v1beta1: [RuntimeClass]
    policy/v1beta1: [Eviction, PodSecurityPolicy]
    rbac.authorization.k8s.io/v1: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
    rbac.authorization.k8s.io/v1beta1: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
    scheduling.k8s.io/v1: [PriorityClass]
    scheduling.k8s.io/v1beta1: [PriorityClass]
    storage.k8s.io/v1: [CSIDriver, StorageClass, VolumeAttachment]
    storage.k8s.io/v1beta1: [CSIDriver, CSIStorageCapacity, StorageClass, VolumeAttachment]
    v1: [Binding, ConfigMap, Endpoints, Event, LimitRange, PersistentVolume, ResourceQuota, Secret]
  ObjectWithStatus:
    apiregistration.k8s.io/v1: [APIService]
    apiregistration.k8s.io/v1beta1: [APIService]
    policy/v1: [PodDisruptionBudget]
    policy/v1beta1: [PodDisruptionBudget]
    v1: [Namespace, PersistentVolumeClaim]
  Pod:
    v1: [Pod]
  PodTemplate:
    v1: [PodTemplate]
  Service:
    v1: [Service]
  ServiceAccount:
    v1: [ServiceAccount]

# Every other kind is given a namespace.
clusterScoped:
  admissionregistration.k8s.io/v1: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
  admissionregistration.k8s.io/v1beta1: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
  apiextensions.k8s.io/v1: [CustomResourceDefinition]
  apiextensions.k8s.io/v1beta1: [CustomResourceDefinition]
  apiregistration.k8s.io/v1: [APIService]
  apiregistration.k8s.io/v1beta1: [APIService]
  certificates.k8s.io/v1: [CertificateSigningRequest]
  certificates.k8s.io/v1beta1: [CertificateSigningRequest]
  flowcontrol.apiserver.k8s.io/v1beta1: [FlowSchema, PriorityLevelConfiguration]
  networking.k8s.io/v1: [IngressClass]
  networking.k8s.io/v1beta1: [IngressClass]
  node.k8s.io/v1: [RuntimeClass]
  node.k8s.io/v1beta1: [RuntimeClass]
  policy/v1beta1: [PodSecurityPolicy]
  rbac.authorization.k8s.io/v1: [ClusterRole, ClusterRoleBinding]
  rbac.authorization.k8s.io/v1beta1: [ClusterRole, ClusterRoleBinding]
  scheduling.k8s.io/v1: [PriorityClass]
  scheduling.k8s.io/v1beta1: [PriorityClass]
  storage.k8s.io/v1: [CSIDriver, CSINode, StorageClass, VolumeAttachment]
  storage.k8s.io/v1beta1: [CSIDriver, CSINode, StorageClass, VolumeAttachment]
  v1: [ComponentStatus, Namespace, Node, NodeProxyOptions, PersistentVolume]
