# Structures that many kinds embed, each described once. docs/discovery.md explains the format.

# Applies to the root of every object.
object:
  metadata: skip
  metadata.labels.*: variable
  metadata.annotations.*: variable
  status: skip

workload:
  replicas: replicas
  selector: selects own-pods
  template.spec: use pod

job:
  selector: selects own-pods
  template.spec: use pod

pod:
  containers[]: use container
  initContainers[]: use container
  ephemeralContainers[]: use container
  volumes[]: use volume
  affinity: use affinity
  topologySpreadConstraints[].labelSelector: selects pods
  imagePullSecrets[].name: Secret
  serviceAccountName: ServiceAccount
  serviceAccount: ServiceAccount
  priorityClassName: PriorityClass
  runtimeClassName: RuntimeClass
  nodeName: Node
  subdomain: Service possible
  resourceClaims[].resourceClaimName: ResourceClaim
  resourceClaims[].resourceClaimTemplateName: ResourceClaimTemplate
  resourceClaims[].source.resourceClaimName: ResourceClaim
  resourceClaims[].source.resourceClaimTemplateName: ResourceClaimTemplate
  securityContext.windowsOptions.gmsaCredentialSpecName: GMSACredentialSpec

container:
  image: image
  command[]: text
  args[]: text
  env[]: use env
  envFrom[].configMapRef.name: ConfigMap
  envFrom[].secretRef.name: Secret
  volumeMounts[].mountPath: variable
  securityContext.windowsOptions.gmsaCredentialSpecName: GMSACredentialSpec

env:
  value: text
  valueFrom.configMapKeyRef.name: ConfigMap
  valueFrom.secretKeyRef.name: Secret

volume:
  image.reference: image
  configMap.name: ConfigMap
  secret.secretName: Secret
  persistentVolumeClaim.claimName: PersistentVolumeClaim
  projected.sources[].configMap.name: ConfigMap
  projected.sources[].secret.name: Secret
  projected.sources[].clusterTrustBundle.name: ClusterTrustBundle
  ephemeral.volumeClaimTemplate.spec: use claim
  csi.nodePublishSecretRef.name: Secret
  .: use storage

# The drivers that a pod's volume and a PersistentVolume have in common.
storage:
  azureFile.secretName: Secret
  cephfs.secretRef.name: Secret
  cinder.secretRef.name: Secret
  flexVolume.secretRef.name: Secret
  glusterfs.endpoints: Endpoints
  iscsi.secretRef.name: Secret
  nfs.server: variable
  rbd: skip
  rbd.secretRef.name: Secret
  scaleIO.secretRef.name: Secret
  storageos.secretRef.name: Secret

claim:
  storageClassName: StorageClass
  volumeAttributesClassName: VolumeAttributesClass
  volumeName: PersistentVolume
  dataSource.name: object
  dataSourceRef.name: object

affinity:
  podAffinity: use affinityTerms
  podAntiAffinity: use affinityTerms

affinityTerms:
  requiredDuringSchedulingIgnoredDuringExecution[].labelSelector: selects pods
  preferredDuringSchedulingIgnoredDuringExecution[].podAffinityTerm.labelSelector: selects pods

ingressBackend:
  service.name: Service
  serviceName: Service
  resource.name: object

# Applies to every map of a kind that is not built in. What it finds is `likely`.
anywhere:
  command[]: text
  args[]: text
  env[]: use env
  volumes[]: use volume
  affinity: use affinity
  topologySpreadConstraints[].labelSelector: selects pods
  podSelector: selects pods
  volumeClaimTemplate.spec: use claim
  volumeClaimTemplates[].spec: use claim

  # Idioms that Kubernetes and the Gateway API set, and that other projects follow.
  claimName: PersistentVolumeClaim
  nodeName: Node
  podName: Pod optional
  scaleTargetRef.name: Deployment
  parentRef.name: Gateway
  parentRefs[].name: Gateway
  backendRef.name: Service
  backendRefs[].name: Service
  certificateRefs[].name: Secret
  clientCertificateRef.name: Secret
  metadata[].secretKeyRef.name: Secret
  issuerRef.name: Issuer
  providerConfigRef.name: ProviderConfig
  writeConnectionSecretToRef.name: Secret made

  # Maps whose keys are the user's own words, and descriptions of data rather than data.
  metadata: skip
  labels: skip
  annotations: skip
  podLabels: skip
  podAnnotations: skip
  podMetadata: skip
  externalLabels: skip
  matchLabels: skip
  selector: skip
  nodeSelector: skip
  openAPIV3Schema: skip
  stringData: skip
  volumeMounts: skip
  volumeDevices: skip
  rbd: skip
  s3.storageClass: skip

  # Input for something else: a chart, a script, a policy.
  values: foreign
  valuesObject: foreign
  withItems: foreign
  patches: foreign
  pattern: foreign
  anyPattern: foreign
  ignoreDifferences: foreign
  tracing: foreign

  # Settings of a cloud resource, whose "service account" or "image" is the cloud's own.
  forProvider: cloud
  initProvider: cloud
