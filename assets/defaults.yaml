# What the Kubernetes 1.34 API server fills in and leaves out when it stores a built-in object.
# Defaults that are computed from other fields are in src/cluster/defaults/computed.rs.

# Numbers and booleans that the server cannot tell from absent when they are 0 or false.
# An empty string, list or map is the same as absent in every field but those under `keepEmpty`.
omitZero: [
  chapAuthDiscovery, chapAuthSession, clusterScope, deprecated, exclusiveMaximum, exclusiveMinimum, failureThreshold,
  globalDefault, handSize, healthCheckNodePort, hostIPC, hostNetwork, hostPID, hostPort, initialDelaySeconds,
  insecureSkipTLSVerify, matchingPrecedence, minReadySeconds, nodePort, nullable, number, partition, paused,
  periodSeconds, preserveUnknownFields, publishNotReadyAddresses, queueLengthLimit, queues, readOnly, sslEnabled, start,
  stdin, stdinOnce, successThreshold, targetPort, timeoutSeconds, tty, uniqueItems, unschedulable,
  x-kubernetes-embedded-resource, x-kubernetes-int-or-string,
]

# By type. `fill` gives values for absent fields. Each `when` fills `then` if the fields under `if` have those values
# (null for absent).
types:
  # Pods
  PodSpec:
    fill:
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
    keepEmpty: [runtimeClassName]
  Container:
    fill: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  EphemeralContainer:
    fill: {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
  ContainerPort: {fill: {protocol: TCP}}
  Probe: {fill: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}}
  HTTPGetAction: {fill: {path: /, scheme: HTTP}}
  GRPCAction: {fill: {service: ""}}
  ObjectFieldSelector: {fill: {apiVersion: v1}}
  ResourceFieldSelector: {fill: {divisor: "0"}}
  PodDNSConfigOption: {keepEmpty: [value]}

  # Volumes
  ConfigMapVolumeSource: {fill: {defaultMode: 420}}
  DownwardAPIVolumeSource: {fill: {defaultMode: 420}}
  ProjectedVolumeSource: {fill: {defaultMode: 420}}
  SecretVolumeSource: {fill: {defaultMode: 420}}
  ServiceAccountTokenProjection: {fill: {expirationSeconds: 3600}}
  HostPathVolumeSource: {fill: {type: ""}}
  CSIVolumeSource: {keepEmpty: [fsType, readOnly]}
  AzureDiskVolumeSource: {fill: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}}
  ISCSIVolumeSource: &iscsi {fill: {iscsiInterface: default}}
  ISCSIPersistentVolumeSource: *iscsi
  RBDVolumeSource: &rbd {fill: {keyring: /etc/ceph/keyring, pool: rbd, user: admin}}
  RBDPersistentVolumeSource: *rbd
  ScaleIOVolumeSource: &scaleio {fill: {fsType: xfs, storageMode: ThinProvisioned}}
  ScaleIOPersistentVolumeSource: *scaleio

  # Workloads
  DeploymentSpec: {fill: {replicas: 1, strategy: {}, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}}
  DeploymentStrategy:
    fill: {type: RollingUpdate}
    when: [{if: {type: RollingUpdate}, then: {rollingUpdate: {}}}]
  RollingUpdateDeployment: {fill: {maxUnavailable: 25%, maxSurge: 25%}}
  DaemonSetSpec: {fill: {updateStrategy: {}, revisionHistoryLimit: 10}}
  DaemonSetUpdateStrategy:
    fill: {type: RollingUpdate}
    when: [{if: {type: RollingUpdate}, then: {rollingUpdate: {}}}]
  RollingUpdateDaemonSet: {fill: {maxUnavailable: 1, maxSurge: 0}}
  StatefulSetSpec:
    fill:
      replicas: 1
      podManagementPolicy: OrderedReady
      updateStrategy: {}
      revisionHistoryLimit: 10
      persistentVolumeClaimRetentionPolicy: {}
  StatefulSetUpdateStrategy:
    when: [{if: {type: null}, then: {type: RollingUpdate, rollingUpdate: {}}}]
  StatefulSetPersistentVolumeClaimRetentionPolicy: {fill: {whenDeleted: Retain, whenScaled: Retain}}
  RollingUpdateStatefulSetStrategy: {fill: {partition: 0}}
  ReplicaSetSpec: {fill: {replicas: 1}}
  ReplicationControllerSpec: {fill: {replicas: 1}}
  CronJobSpec: {fill: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}}
  PodFailurePolicyOnPodConditionsPattern: {fill: {status: "True"}}
  HorizontalPodAutoscalerSpec: {fill: {minReplicas: 1}}

  # Networking
  Service: {fill: {spec: {}}}
  ServiceSpec:
    fill: {type: ClusterIP, sessionAffinity: None}
    when:
      - {if: {type: ClusterIP}, then: {internalTrafficPolicy: Cluster}}
      - {if: {type: NodePort}, then: {internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster}}
      - if: {type: LoadBalancer}
        then: {internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster, allocateLoadBalancerNodePorts: true}
      - {if: {sessionAffinity: ClientIP}, then: {sessionAffinityConfig: {}}}
  ServicePort: {fill: {protocol: TCP}}
  SessionAffinityConfig: {fill: {clientIP: {}}}
  ClientIPConfig: {fill: {timeoutSeconds: 10800}, keepEmpty: [timeoutSeconds]}
  EndpointPort: {fill: {protocol: TCP}}
  NetworkPolicy: {fill: {spec: {}}}
  NetworkPolicyPort: {fill: {protocol: TCP}}
  IngressSpec: {keepEmpty: [ingressClassName]}
  IngressClassParametersReference: {fill: {scope: Cluster}}

  # Storage and configuration
  PersistentVolumeClaim: {fill: {apiVersion: v1, kind: PersistentVolumeClaim}}
  PersistentVolumeClaimSpec: {fill: {volumeMode: Filesystem}, keepEmpty: [storageClassName, volumeAttributesClassName]}
  PersistentVolumeSpec: {fill: {persistentVolumeReclaimPolicy: Retain, volumeMode: Filesystem}}
  TypedLocalObjectReference: {keepEmpty: [apiGroup]}
  TypedObjectReference: {keepEmpty: [apiGroup]}
  StorageClass: {fill: {reclaimPolicy: Delete, volumeBindingMode: Immediate}}
  CSIDriverSpec:
    fill:
      attachRequired: true
      fsGroupPolicy: ReadWriteOnceWithFSType
      podInfoOnMount: false
      requiresRepublish: false
      seLinuxMount: false
      storageCapacity: false
      volumeLifecycleModes: [Persistent]
  Secret: {fill: {type: Opaque}}
  PriorityClass: {fill: {preemptionPolicy: PreemptLowerPriority, value: 0}}

  # Access and admission
  RoleRef: {fill: {apiGroup: rbac.authorization.k8s.io}}
  ValidatingWebhook:
    fill: {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
    keepEmpty: [timeoutSeconds]
  MutatingWebhook:
    fill:
      failurePolicy: Fail
      matchPolicy: Equivalent
      namespaceSelector: {}
      objectSelector: {}
      reinvocationPolicy: Never
      timeoutSeconds: 10
    keepEmpty: [timeoutSeconds]
  RuleWithOperations: {fill: {scope: "*"}}
  NamedRuleWithOperations: {fill: {scope: "*"}}
  ServiceReference: {fill: {port: 443}}
  ValidatingAdmissionPolicySpec: {fill: {failurePolicy: Fail}}
  MatchResources: {fill: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}}
  FlowSchemaSpec: {fill: {matchingPrecedence: 1000}}
  LimitedPriorityLevelConfiguration: {fill: {nominalConcurrencyShares: 30, lendablePercent: 0}}
  ExemptPriorityLevelConfiguration: {fill: {nominalConcurrencyShares: 0, lendablePercent: 0}}
  QueuingConfiguration: {fill: {handSize: 8, queueLengthLimit: 50, queues: 64}}

  # Extensions and devices
  CustomResourceDefinitionSpec: {fill: {conversion: {strategy: None}}}
  JSONSchemaProps: {keepEmpty: [default, example]}
  ExactDeviceRequest: &device-request
    fill: {allocationMode: ExactCount}
    when: [{if: {allocationMode: ExactCount}, then: {count: 1}}]
  DeviceSubRequest: *device-request
  DeviceToleration: {fill: {operator: Equal}}
