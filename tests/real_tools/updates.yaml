# Objects for update.rs, each with values that its fields may take. A key is a JSON pointer without its first slash.
# `pod` says where the object keeps a pod spec, which takes `podFields` too. `$N` is a number of the case's own.

podFields:
  containers/0/image: ["app:2", "app:latest", app]
  containers/0/imagePullPolicy: [IfNotPresent, Always]
  containers/0/args: [[], [a]]
  containers/0/tty: [false, true]
  containers/0/workingDir: ["", /a]
  containers/0/terminationMessagePolicy: [File, FallbackToLogsOnError]
  containers/0/securityContext: [{}, {privileged: false}, {capabilities: {drop: []}}]
  containers/0/env:
    - [{name: A}, {name: B, value: b}]
    - [{name: B, value: b}, {name: A, value: ""}]
    - [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
    - [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
  containers/0/ports: [[{containerPort: 80}], [{containerPort: 80, protocol: TCP, hostPort: 0}], [{containerPort: 81}]]
  containers/0/resources:
    - {}
    - {limits: {memory: 1Gi, cpu: 0.5}}
    - {limits: {memory: 1024Mi, cpu: 500m}}
    - {limits: {memory: 1073741824, cpu: 500m}}
    - {limits: {memory: 1Gi, cpu: 500m}, requests: {memory: 1Gi, cpu: "0.50"}}
    - {requests: {memory: 1.5Gi, cpu: 1000m}}
    - {requests: {memory: 1536Mi, cpu: 1}}
  containers/0/livenessProbe:
    - {httpGet: {port: 80}}
    - {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10, initialDelaySeconds: 0}
    - {tcpSocket: {port: 80}}
    - {grpc: {port: 80}}
  initContainers: [[{name: init, image: "init:1"}], [{name: init, image: "init:2"}]]
  volumes:
    - [{name: a}]
    - [{name: a, emptyDir: {}}]
    - [{name: a, secret: {secretName: a}}]
    - [{name: a, secret: {secretName: a, defaultMode: 420}}]
    - [{name: a, hostPath: {path: /a}}]
    - [{name: a, persistentVolumeClaim: {claimName: a, readOnly: false}}]
    - [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]
    - [{name: a, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]
  activeDeadlineSeconds: [10, 20]
  automountServiceAccountToken: [false, true]
  dnsPolicy: [ClusterFirst, Default]
  enableServiceLinks: [true, false]
  hostNetwork: [false, true]
  imagePullSecrets: [[], [{name: a}], [{name: b}, {name: a}]]
  nodeSelector: [{}, {a: b}, {a: c}, {a: b, c: d}]
  affinity:
    - {}
    - nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
    - podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}]}
  schedulingGates: [[{name: a}], [{name: a}, {name: b}]]
  securityContext: [{}, {runAsUser: 0}]
  serviceAccount: [a]
  serviceAccountName: [a, b]
  terminationGracePeriodSeconds: [30, 0]
  tolerations:
    - [{key: a, operator: Exists, effect: NoExecute}]
    - [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
    - [{key: b, value: c}, {key: a, operator: Exists, effect: NoExecute}]

metadataFields:
  labels: [{}, {a: b}]
  annotations: [{}, {a: b}]

seeds:
  - object: {apiVersion: v1, kind: Pod, spec: &pod {containers: [{name: app, image: "app:1"}]}}
    pod: spec
  - object: {apiVersion: v1, kind: Pod, spec: {schedulingGates: [{name: a}], containers: [{name: app, image: "app:1"}]}}
    pod: spec
  - object:
      apiVersion: apps/v1
      kind: Deployment
      spec: &workload
        selector: {matchLabels: {app: a}}
        template: &template {metadata: {labels: {app: a, tier: b}}, spec: *pod}
    pod: spec/template/spec
  - object: {apiVersion: apps/v1, kind: Deployment, spec: *workload}
    fields:
      spec/selector: &selectors [{matchLabels: {app: a, tier: b}}, {matchLabels: {app: a}, matchExpressions: []}]
      spec/replicas: [0, 1]
      spec/paused: [false, true]
      spec/minReadySeconds: [0, 5]
      spec/revisionHistoryLimit: [0, 10]
      spec/strategy: [{}, {type: Recreate}, {type: RollingUpdate}, {rollingUpdate: {maxSurge: 25%}}, {rollingUpdate: {maxSurge: 0}}]
  - object: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
    fields:
      spec/selector: *selectors
      spec/updateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {maxUnavailable: 1}}, {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}]
  - object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
    fields: {spec/selector: *selectors, spec/replicas: [1, 2]}
  - object: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
    fields:
      spec/selector: *selectors
      spec/serviceName: [a, b]
      spec/revisionHistoryLimit: [10, 3]
      spec/podManagementPolicy: [OrderedReady, Parallel]
      spec/ordinals: [{start: 0}, {start: 1}]
      spec/persistentVolumeClaimRetentionPolicy: [{whenScaled: Retain}, {whenScaled: Delete}]
      spec/updateStrategy: [{type: OnDelete}, {type: RollingUpdate}, {rollingUpdate: {partition: 0}}, {rollingUpdate: {partition: 1}}]
      spec/volumeClaimTemplates:
        - [{metadata: {name: a}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
        - [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: *claim}]
        - [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1073741824}}}}]
        - [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]
  - object: {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}
    fields: {spec/selector: [{app: a}, {app: a, tier: b}], spec/template/metadata/labels/tier: [c], spec/replicas: [1, 0]}
  - object:
      apiVersion: batch/v1
      kind: Job
      spec: &job {template: &task {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}
    fields: &job-fields
      spec/activeDeadlineSeconds: [10, 20]
      spec/backoffLimit: [6, 0]
      spec/completions: [1, 2]
      spec/parallelism: [1, 2]
      spec/completionMode: [NonIndexed, Indexed]
      spec/suspend: [false, true]
      spec/manualSelector: [false, true]
      spec/managedBy: [a.io/b]
      spec/podReplacementPolicy: [Failed, TerminatingOrFailed]
      spec/podFailurePolicy: [{rules: [{action: Ignore, onPodConditions: [{type: A, status: "True"}]}]}]
      spec/template/metadata: [{}, {labels: {a: b}}, {annotations: {a: b}}]
  - object: {apiVersion: batch/v1, kind: Job, spec: {completionMode: Indexed, completions: 2, parallelism: 2, template: *task}}
    fields:
      spec/completions: [2, 3]
      spec/parallelism: [2, 3]
      spec/backoffLimitPerIndex: [1, 2]
      spec/maxFailedIndexes: [1, 2]
      spec/successPolicy: [{rules: [{succeededCount: 1}]}]
  - object: {apiVersion: batch/v1, kind: Job, spec: {suspend: true, template: *task}}
    pod: spec/template/spec
  - object: {apiVersion: batch/v1, kind: Job, spec: {suspend: true, template: *task}}
    fields: *job-fields
  - object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
    fields:
      spec/suspend: [false, true]
      spec/concurrencyPolicy: [Allow, Forbid]
      spec/failedJobsHistoryLimit: [1, 0]
      spec/jobTemplate/metadata: [{}, {labels: {a: b}}]
      spec/jobTemplate/spec/parallelism: [1]
  - object: {apiVersion: v1, kind: Service, spec: {selector: {app: a}, ports: [{port: 80}]}}
    fields: &service-fields
      spec/type: [ClusterIP, NodePort, LoadBalancer]
      spec/clusterIP: [None, ""]
      spec/selector: [{app: b}]
      spec/ports: [[{port: 80, targetPort: 80}], [{port: 81}], [{port: 80, protocol: UDP}], [{name: a, port: 80}, {name: b, port: 81}]]
      spec/ports/0/nodePort: [$N]
      spec/externalIPs: [[192.0.2.1]]
      spec/externalTrafficPolicy: [Cluster, Local]
      spec/internalTrafficPolicy: [Cluster, Local]
      spec/sessionAffinity: [None, ClientIP]
      spec/ipFamilies: [[IPv4]]
      spec/ipFamilyPolicy: [SingleStack, PreferDualStack]
      spec/publishNotReadyAddresses: [false, true]
  - object: {apiVersion: v1, kind: Service, spec: {clusterIP: None, ports: [{port: 80}]}}
    fields: *service-fields
  - object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, selector: {app: a}, ports: [{port: 80}]}}
    fields:
      spec/type: [ClusterIP, NodePort]
      spec/loadBalancerClass: [a.io/a, a.io/b]
      spec/allocateLoadBalancerNodePorts: [true, false]
      spec/externalTrafficPolicy: [Cluster, Local]
      spec/ports/0/nodePort: [$N]
  - object: {apiVersion: v1, kind: Service, spec: {externalName: a.example.com, ports: [{port: 80}]}}
    fields: {spec/type: [ExternalName, ClusterIP, NodePort], spec/clusterIP: [None]}
  - object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
    fields:
      spec/accessModes: [[ReadWriteMany]]
      spec/resources/requests/storage: [1024Mi, 1073741824, 2Gi]
      spec/storageClassName: ["", a, b]
      spec/volumeMode: [Filesystem, Block]
      spec/volumeName: [a, b]
      spec/volumeAttributesClassName: [a]
      spec/dataSource: [{kind: PersistentVolumeClaim, name: a}]
      spec/dataSourceRef: [{kind: PersistentVolumeClaim, name: a}]
  - object:
      apiVersion: v1
      kind: PersistentVolume
      spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a.io, volumeHandle: a}}
    fields:
      spec/capacity/storage: [2Gi]
      spec/csi/readOnly: [false, true]
      spec/csi/controllerExpandSecretRef: [{name: a, namespace: a}, {name: b, namespace: a}]
      spec/mountOptions: [[a]]
      spec/storageClassName: ["", a]
      spec/volumeMode: [Filesystem, Block]
      spec/volumeAttributesClassName: [a, b]
      spec/persistentVolumeReclaimPolicy: [Retain, Delete]
      spec/nodeAffinity:
        - required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}
        - required: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}
  - object: {apiVersion: v1, kind: ConfigMap}
    fields: {data: [{}, {a: b}, {a: c}], binaryData: [{b: YQ==}], immutable: [false, true]}
  - object: {apiVersion: v1, kind: Secret}
    fields: {data: [{a: YQ==}, {a: Yg==}], stringData: [{a: a}, {b: b}], immutable: [false, true], type: [Opaque, a.io/b]}
  - object: {apiVersion: v1, kind: ServiceAccount}
    fields: {automountServiceAccountToken: [false], imagePullSecrets: [[], [{name: a}]], secrets: [[{name: a}]]}
  - object: {apiVersion: v1, kind: Namespace}
    fields: {spec: [{}, {finalizers: [kubernetes]}]}
  - object: {apiVersion: v1, kind: ResourceQuota}
    fields: {spec/hard: [{pods: 1000}, {pods: 1k}, {pods: 2}], spec/scopes: [[Terminating, BestEffort], [BestEffort, Terminating], [BestEffort]]}
  - object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}}]}}
    fields: {spec/limits/0/default: [{cpu: 2}, {cpu: 1}], spec/limits/0/defaultRequest: [{cpu: 1}], spec/limits/0/min: [{memory: 1Mi}]}
  - object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: &scaler {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
    fields:
      apiVersion: [autoscaling/v1]
      spec/minReplicas: [1, 2]
      spec/behavior: [{}, {scaleUp: {selectPolicy: Max}}, {scaleDown: {stabilizationWindowSeconds: 300}}]
      spec/metrics:
        - [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
        - [{type: Resource, resource: {name: memory, target: {type: AverageValue, averageValue: 1024Mi}}}]
  - object: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, spec: *scaler}
    fields: {apiVersion: [autoscaling/v2], spec/targetCPUUtilizationPercentage: [80, 50]}
  - object: {apiVersion: policy/v1, kind: PodDisruptionBudget}
    fields: {spec/minAvailable: [0, 50%], spec/maxUnavailable: [1], spec/selector: [{}, {matchLabels: {a: b}}], spec/unhealthyPodEvictionPolicy: [IfHealthyBudget]}
  - object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}
    fields:
      spec/policyTypes: [[Ingress], [Ingress, Egress]]
      spec/egress: [[], [{}]]
      spec/ingress: [[], [{ports: [{port: 80}]}], [{ports: [{port: 80, protocol: TCP}], from: []}], [{from: [{podSelector: {}}]}]]
  - object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
    fields: {spec/ingressClassName: [a, b], spec/defaultBackend/service/port: [{name: a}], spec/tls: [[], [{secretName: a}]]}
  - object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.io/a}}
    fields: {spec/controller: [a.io/b], spec/parameters: [{kind: A, name: a}, {kind: A, name: a, scope: Cluster}]}
  - object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: []}
    fields: {addressType: [IPv6], ports: [[{port: 80}], [{port: 80, name: "", protocol: TCP}]]}
  - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}}
    fields:
      roleRef/name: [b]
      roleRef/apiGroup: [rbac.authorization.k8s.io, ""]
      subjects: [[], [{kind: User, name: a}], [{kind: User, name: a, apiGroup: rbac.authorization.k8s.io}], [{kind: ServiceAccount, name: a, apiGroup: ""}]]
  - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
    fields: {rules: [[], [{apiGroups: [""], resources: [pods], verbs: [get]}], [{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: []}]]}
  - object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
    fields: {value: [2], description: ["", a], globalDefault: [false], preemptionPolicy: [PreemptLowerPriority, Never]}
  - object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
    fields: {handler: [b], overhead: [{podFixed: {cpu: 0.5}}, {podFixed: {cpu: 500m}}]}
  - object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a.io/a}
    fields:
      parameters: [{}, {a: b}]
      reclaimPolicy: [Delete, Retain]
      volumeBindingMode: [Immediate, WaitForFirstConsumer]
      allowVolumeExpansion: [false, true]
      mountOptions: [[a]]
  - object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}
    fields:
      spec/attachRequired: [true, false]
      spec/podInfoOnMount: [true, false]
      spec/fsGroupPolicy: [File]
      spec/storageCapacity: [true, false]
      spec/volumeLifecycleModes: [[Persistent], [Ephemeral]]
  - object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: a.io, parameters: {a: b}}
    fields: {driverName: [b.io], parameters/a: [c]}
  - object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}}
    fields: {spec/spec/devices/requests/0/exactly/count: [1, 2], spec/metadata: [{}, {labels: {a: b}}]}
  - object:
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      spec: {validations: [{expression: "true"}], matchConstraints: {resourceRules: [{apiGroups: [a.io], apiVersions: [v1], operations: [CREATE], resources: [a]}]}}
    fields: {spec/failurePolicy: [Fail, Ignore], spec/matchConstraints/objectSelector: [{}], spec/matchConstraints/resourceRules/0/scope: ["*", Cluster]}
  - object: {apiVersion: example.com/v1, kind: Gadget, spec: {size: 2}}
    fields: &gadget-fields
      apiVersion: [example.com/v1, example.com/v2]
      spec/size: [1, 3, big]
      spec/tier: [basic, gold]
      spec/note: [a, null]
      spec/parts: [[], [{name: a}], [{name: a, count: 1}], [{name: b}, {name: a, count: 2}]]
      status: [{ready: true}]
  - object: {apiVersion: example.com/v2, kind: Gadget, spec: {size: 2}}
    fields: *gadget-fields

definition:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gadgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Gadget, plural: gadgets}
    versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              status: &status {type: object, properties: {ready: {type: boolean}}}
              spec:
                type: object
                properties:
                  size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                  tier: {type: string, maxLength: 9, default: basic, x-kubernetes-validations: [{rule: self == oldSelf}]}
                  parts: &parts
                    type: array
                    maxItems: 9
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items:
                      type: object
                      required: [name]
                      properties:
                        name: {type: string}
                        count: {type: integer, default: 1, x-kubernetes-validations: [{rule: self == oldSelf}]}
      - name: v2
        served: true
        storage: false
        subresources: {status: {}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              status: *status
              spec: {type: object, properties: {size: {type: integer}, note: {type: string}, parts: *parts}}
