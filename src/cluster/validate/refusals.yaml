# Objects that a real server refuses, each with every field at which we must say so.
- at: [metadata.name, metadata.labels.app, spec.selector, 'spec.template.spec.containers[0].image', spec.progressDeadlineSeconds]
  object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: Web, labels: {app: a/b}}
    spec: {minReadySeconds: 600, template: {spec: {containers: [{name: app}]}}}
- at: [spec.template.metadata.labels, spec.updateStrategy.rollingUpdate.maxSurge, spec.template.spec.restartPolicy]
  object:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {app: agent}}
      updateStrategy: {rollingUpdate: {maxSurge: 1}}
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
- at:
    - spec.containers[0].resources.requests.cpu
    - spec.containers[0].volumeMounts[0].name
    - spec.containers[0].livenessProbe
    - spec.containers[0].env[0].valueFrom.fieldRef.fieldPath
    - spec.initContainers[0].name
    - spec.volumes[0].secret.defaultMode
    - spec.tolerations[0].operator
    - spec.securityContext.runAsUser
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      initContainers: [{name: app, image: app}]
      containers:
        - name: app
          image: app
          resources: {requests: {cpu: 2}, limits: {cpu: 1500m}}
          volumeMounts: [{name: logins, mountPath: /a}]
          livenessProbe: {periodSeconds: 5}
          env: [{name: PHASE, valueFrom: {fieldRef: {fieldPath: status.phase}}}]
      volumes: [{name: login, secret: {secretName: login, defaultMode: 644}}]
      tolerations: [{effect: NoSchedule}]
      securityContext: {runAsUser: -1}
- at: [spec.schedule, spec.timeZone, spec.jobTemplate.spec.template.spec.restartPolicy]
  object:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report}
    spec: {schedule: 0 0 * * 7, timeZone: Europe/Munich, jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: a}]}}}}}
- at: [spec.selector]
  object:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: exported}
    spec:
      selector: {matchLabels: {controller-uid: a1}}
      template: {metadata: {labels: {controller-uid: a1}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
- at: ['spec.ports[0].name', 'spec.ports[1]', 'spec.ports[1].nodePort']
  object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80}, {name: b, port: 80, nodePort: 80}]}}
- at: ['spec.rules[0].host', 'spec.rules[0].http.paths[0].pathType', 'spec.rules[0].http.paths[0].backend.service.port']
  object:
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web}
    spec: {rules: [{host: 192.0.2.1, http: {paths: [{path: /, backend: {service: {name: web}}}]}}]}
- at: ['spec.egress[0].to[0].ipBlock.except[0]', 'spec.egress[0].ports[0].endPort']
  object:
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: web}
    spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}], ports: [{port: 90, endPort: 80}]}]}
- at: ['data["tls.key"]']
  object: {apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, stringData: {tls.crt: a}}
- at: [spec.accessModes, spec.resources.requests.storage]
  object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
- at: [spec.maxReplicas, 'spec.metrics[0].resource.target']
  object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: web}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      minReplicas: 3
      maxReplicas: 2
      metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]
- at: [roleRef.kind, 'subjects[0].namespace']
  object:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: reader}
    roleRef: {kind: Role, name: reader}
    subjects: [{kind: ServiceAccount, name: web}]
- at: ['spec.limits[0].min.cpu']
  object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}}
- at: ['spec.ports[1].nodePort']
  object:
    apiVersion: v1
    kind: Service
    metadata: {name: dns}
    spec:
      type: NodePort
      ports: [{name: a, port: 53, nodePort: 30053}, {name: b, port: 54, nodePort: 30053, protocol: UDP}]
- at: ['spec.topologySpreadConstraints[0].matchLabelKeys[0]']
  object:
    apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {app: web}}
    spec:
      containers: [{name: app, image: app}]
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: zone
          whenUnsatisfiable: DoNotSchedule
          matchLabelKeys: [app]
          labelSelector: {matchLabels: {app: web}}
