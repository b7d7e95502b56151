# The built-in kinds, by API group. They are described in full, so nothing in them is guessed.

core:
  Pod:
    spec: use pod
  PodTemplate:
    template.spec: use pod
  ReplicationController:
    spec.replicas: replicas
    spec.selector: selects own-pods plain
    spec.template.spec: use pod
  Service:
    spec.selector: selects pods plain
    metadata.name: makes Endpoints
  ConfigMap:
    data.*: file
  ServiceAccount:
    secrets[].name: Secret optional
    imagePullSecrets[].name: Secret
  PersistentVolumeClaim:
    spec: use claim
  PersistentVolume:
    spec: use storage
    spec.storageClassName: StorageClass optional
    spec.volumeAttributesClassName: VolumeAttributesClass
    spec.claimRef.name: PersistentVolumeClaim optional
    spec.csi.controllerExpandSecretRef.name: Secret
    spec.csi.controllerPublishSecretRef.name: Secret
    spec.csi.nodeExpandSecretRef.name: Secret
    spec.csi.nodePublishSecretRef.name: Secret
    spec.csi.nodeStageSecretRef.name: Secret
  Endpoints:
    subsets[].addresses[].nodeName: Node
    subsets[].addresses[].targetRef.name: object optional
    subsets[].notReadyAddresses[].nodeName: Node
    subsets[].notReadyAddresses[].targetRef.name: object optional
  Node:
    spec.configSource.configMap.name: ConfigMap
  Binding:
    target.name: Node
  Event:
    involvedObject.name: object optional
  Secret Namespace LimitRange ResourceQuota: {}

apps extensions:
  Deployment ReplicaSet:
    spec: use workload
  DaemonSet:
    spec: use job

apps:
  StatefulSet:
    spec: use workload
    spec.serviceName: Service optional
    spec.volumeClaimTemplates[].spec: use claim
  ControllerRevision: {}

batch:
  Job:
    spec: use job
  CronJob:
    spec.jobTemplate: template
    spec.jobTemplate.spec: use job

autoscaling:
  HorizontalPodAutoscaler:
    spec.scaleTargetRef.name: object
    spec.metrics[].object.describedObject.name: object
    spec.metrics[].object.target.name: object

policy:
  PodDisruptionBudget:
    spec.selector: selects pods
  PodSecurityPolicy: {}

networking.k8s.io extensions:
  Ingress:
    spec.ingressClassName: IngressClass
    spec.backend: use ingressBackend
    spec.defaultBackend: use ingressBackend
    spec.rules[].http.paths[].backend: use ingressBackend
    spec.rules[].host: variable
    spec.tls[].hosts[]: variable
    spec.tls[].secretName: Secret
  NetworkPolicy:
    spec.podSelector: selects pods
    spec.ingress[].from[].podSelector: selects pods
    spec.egress[].to[].podSelector: selects pods

networking.k8s.io:
  IngressClass:
    spec.parameters.name: object
  IPAddress ServiceCIDR: {}

discovery.k8s.io:
  EndpointSlice:
    endpoints[].nodeName: Node
    endpoints[].targetRef.name: object optional

rbac.authorization.k8s.io:
  Role ClusterRole:
    rules[].resourceNames[]: resource optional
  RoleBinding ClusterRoleBinding:
    roleRef.name: object
    subjects[].name: object

storage.k8s.io:
  StorageClass:
    parameters.secretName: Secret
    parameters.adminSecretName: Secret
    parameters.userSecretName: Secret
    parameters.secretRef: Secret
  VolumeAttachment:
    spec.nodeName: Node
    spec.source.persistentVolumeName: PersistentVolume
  CSIStorageCapacity:
    storageClassName: StorageClass
  CSIDriver CSINode VolumeAttributesClass: {}

admissionregistration.k8s.io:
  MutatingWebhookConfiguration ValidatingWebhookConfiguration:
    webhooks[].clientConfig.service.name: Service
  ValidatingAdmissionPolicyBinding:
    spec.policyName: ValidatingAdmissionPolicy
    spec.paramRef.name: object possible
  MutatingAdmissionPolicyBinding:
    spec.policyName: MutatingAdmissionPolicy
    spec.paramRef.name: object possible
  ValidatingAdmissionPolicy MutatingAdmissionPolicy: {}

apiextensions.k8s.io:
  CustomResourceDefinition:
    spec.conversion.webhook.clientConfig.service.name: Service
    spec.conversion.webhookClientConfig.service.name: Service

apiregistration.k8s.io:
  APIService:
    spec.service.name: Service

flowcontrol.apiserver.k8s.io:
  FlowSchema:
    spec.priorityLevelConfiguration.name: PriorityLevelConfiguration optional
    spec.rules[].subjects[].serviceAccount.name: ServiceAccount optional
  PriorityLevelConfiguration: {}

resource.k8s.io:
  ResourceClaim:
    spec.devices.requests[].deviceClassName: DeviceClass
    spec.devices.requests[].exactly.deviceClassName: DeviceClass
    spec.devices.requests[].firstAvailable[].deviceClassName: DeviceClass
  ResourceClaimTemplate:
    spec.spec.devices.requests[].deviceClassName: DeviceClass
    spec.spec.devices.requests[].exactly.deviceClassName: DeviceClass
    spec.spec.devices.requests[].firstAvailable[].deviceClassName: DeviceClass
  ResourceSlice:
    spec.nodeName: Node
  DeviceClass: {}

certificates.k8s.io:
  CertificateSigningRequest ClusterTrustBundle: {}
coordination.k8s.io:
  Lease: {}
node.k8s.io:
  RuntimeClass: {}
scheduling.k8s.io:
  PriorityClass: {}
