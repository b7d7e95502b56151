# For convert.rs. Each object is tried at every version under `from`, and converted to each under `from` and `to`.
- from: [extensions/v1beta1, apps/v1beta1]
  to: &apps [apps/v1beta2, apps/v1]
  objects:
    - {kind: Deployment, spec: &bare {template: &template {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
    - {kind: Deployment, spec: {template: *template, strategy: {type: Recreate}, rollbackTo: {revision: 3}}}
    - {kind: Deployment, spec: {template: *template, strategy: {rollingUpdate: {maxSurge: 0}}, revisionHistoryLimit: 0}}
- from: *apps
  to: [extensions/v1beta1, apps/v1beta1]
  objects:
    - {kind: Deployment, spec: &selected {selector: {matchLabels: {a: b}}, template: *template}}
- from: [extensions/v1beta1, apps/v1beta2, apps/v1]
  objects:
    - {kind: DaemonSet, spec: *selected}
    - {kind: DaemonSet, spec: {selector: {matchLabels: {a: b}}, template: *template, updateStrategy: {type: RollingUpdate}}}
    - {kind: ReplicaSet, spec: *selected}
- from: [extensions/v1beta1]
  to: *apps
  objects: [{kind: DaemonSet, spec: {template: *template, templateGeneration: 2}}, {kind: ReplicaSet, spec: *bare}]
- from: [apps/v1beta1]
  to: *apps
  objects: [{kind: StatefulSet, spec: *bare}]
- from: [apps/v1beta1, apps/v1beta2, apps/v1]
  objects:
    - {kind: StatefulSet, spec: {selector: {matchLabels: {a: b}}, template: *template, updateStrategy: {type: OnDelete}}}
- from: [batch/v1beta1, batch/v1]
  objects: [{kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *bare}}}]
- from: [extensions/v1beta1, networking.k8s.io/v1beta1]
  to: [networking.k8s.io/v1]
  objects:
    - {kind: Ingress, spec: {backend: {serviceName: a, servicePort: http}, rules: [{http: {paths: [{backend: {serviceName: b, servicePort: 80}}]}}]}}
    - {kind: Ingress, spec: {backend: {resource: {kind: A, name: a}}, rules: [{host: a}]}}
- from: [networking.k8s.io/v1]
  to: [extensions/v1beta1, networking.k8s.io/v1beta1]
  objects:
    - {kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {name: http}}}, rules: [{http: {paths: [{pathType: Exact, backend: {service: {name: b, port: {number: 80}}}}]}}]}}
- from: [extensions/v1beta1, networking.k8s.io/v1]
  objects: [{kind: NetworkPolicy, spec: {podSelector: {}, egress: [{ports: [{port: 53, protocol: UDP}]}]}}]
- from: [autoscaling/v1]
  to: [autoscaling/v2beta1, autoscaling/v2beta2, autoscaling/v2]
  objects:
    - {kind: HorizontalPodAutoscaler, spec: {maxReplicas: 2}}
    - {kind: HorizontalPodAutoscaler, spec: {maxReplicas: 2, targetCPUUtilizationPercentage: 50}}
    - kind: HorizontalPodAutoscaler
      metadata:
        annotations:
          autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Pods","pods":{"metricName":"a","targetAverageValue":"1k"}}]'
      spec: {maxReplicas: 2, targetCPUUtilizationPercentage: 50}
- from: [autoscaling/v2beta1]
  to: [autoscaling/v1, autoscaling/v2beta2, autoscaling/v2]
  objects:
    - kind: HorizontalPodAutoscaler
      spec:
        maxReplicas: 2
        metrics:
          - {type: Resource, resource: {name: cpu, targetAverageUtilization: 50}}
          - {type: Object, object: {target: {apiVersion: v1, kind: A, name: a}, metricName: a, targetValue: 1000}}
          - {type: External, external: {metricName: a, metricSelector: {matchLabels: {a: b}}, targetAverageValue: 0.5}}
- from: [autoscaling/v2beta2, autoscaling/v2]
  to: [autoscaling/v1, autoscaling/v2beta1]
  objects:
    - {kind: HorizontalPodAutoscaler, spec: {maxReplicas: 2}}
    - kind: HorizontalPodAutoscaler
      spec:
        maxReplicas: 2
        behavior: {scaleDown: {stabilizationWindowSeconds: 60, policies: [{periodSeconds: 60, type: Pods, value: 1}]}}
        metrics:
          - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 50}}}
          - {type: Pods, pods: {metric: {name: a, selector: {matchLabels: {a: b}}}, target: {type: AverageValue, averageValue: 2}}}
          - {type: Object, object: {describedObject: {kind: A, name: a}, metric: {name: a}, target: {type: AverageValue, averageValue: 2}}}
          - {type: External, external: {metric: {name: a}, target: {type: Value, value: 2}}}
- from: [policy/v1beta1, policy/v1]
  objects:
    - {kind: PodDisruptionBudget, spec: {minAvailable: 1}}
    - {kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {}}}
    - {kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {matchLabels: {}}}}
    - {kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {matchLabels: {a: b}}}}
- from: [rbac.authorization.k8s.io/v1alpha1, rbac.authorization.k8s.io/v1beta1, rbac.authorization.k8s.io/v1]
  objects:
    - {kind: RoleBinding, roleRef: {kind: Role, name: a}, subjects: [{kind: Group, name: a}, {kind: ServiceAccount, name: a}]}
    - {kind: ClusterRole, rules: [{nonResourceURLs: [/a], verbs: [get]}]}
- from: [rbac.authorization.k8s.io/v1alpha1]
  to: [rbac.authorization.k8s.io/v1]
  objects: [{kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a}, subjects: [{kind: User, name: "*"}]}]
- from: [admissionregistration.k8s.io/v1beta1]
  to: [admissionregistration.k8s.io/v1]
  objects: [{kind: MutatingWebhookConfiguration, webhooks: [{name: a}]}, {kind: ValidatingWebhookConfiguration, webhooks: [{name: a}]}]
- from: [discovery.k8s.io/v1beta1]
  to: [discovery.k8s.io/v1]
  objects: [{kind: EndpointSlice, endpoints: [{nodeName: a, topology: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: z, a: b}}]}]
- from: [flowcontrol.apiserver.k8s.io/v1beta1, flowcontrol.apiserver.k8s.io/v1beta2]
  to: [flowcontrol.apiserver.k8s.io/v1beta3, flowcontrol.apiserver.k8s.io/v1]
  objects: [{kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {assuredConcurrencyShares: 5}}}]
- from: [storage.k8s.io/v1beta1, storage.k8s.io/v1]
  objects: [{kind: StorageClass, provisioner: a}, {kind: CSIDriver, spec: {}}]
- from: [scheduling.k8s.io/v1alpha1, scheduling.k8s.io/v1beta1, scheduling.k8s.io/v1]
  objects: [{kind: PriorityClass, value: 1}]
- from: [resource.k8s.io/v1beta1]
  to: [resource.k8s.io/v1beta2, resource.k8s.io/v1]
  objects:
    - {kind: ResourceClaim, spec: {devices: {requests: [{name: a, deviceClassName: a}]}}}
    - {kind: ResourceSlice, spec: {devices: [{name: a, basic: {attributes: {a: {int: 1}}}}]}}
