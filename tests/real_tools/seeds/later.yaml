# What only releases after 1.34 accept, or validate, by default.
apiVersion: v1
kind: Pod
metadata: {name: later}
spec:
  hostnameOverride: web.example.com
  hostAliases: [{ip: 10.0.0.1, hostnames: [db]}]
  dnsConfig: {nameservers: [10.0.0.10]}
  containers:
    - name: web
      image: web:1
      restartPolicy: Never
      restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
      env: [{name: TOKEN, valueFrom: {fileKeyRef: {volumeName: settings, path: env, key: TOKEN, optional: true}}}]
      volumeMounts: [{name: model, mountPath: /model}]
  volumes:
    - {name: settings, emptyDir: {}}
    - {name: model, image: {reference: "models/small:1", pullPolicy: Always}}
    - name: identity
      projected:
        sources:
          - clusterTrustBundle: {signerName: example.com/ca, labelSelector: {matchLabels: {use: web}}, path: ca.pem}
          - podCertificate: {signerName: example.com/ca, keyType: ED25519, keyPath: key.pem, maxExpirationSeconds: 7200}
---
apiVersion: v1
kind: Service
metadata: {name: 1st-api}
spec: {type: LoadBalancer, ports: [{port: 80}], loadBalancerSourceRanges: [10.0.0.0/8], externalIPs: [192.0.2.1]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: later}
spec: {defaultBackend: {service: {name: 1st-api, port: {number: 80}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: later}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 0
  maxReplicas: 4
  metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: "10"}}}]
  behavior: {scaleUp: {tolerance: 50m}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: later}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 25%}}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec: {containers: [{name: db, image: "db:1"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: add-label}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [batch], apiVersions: [v1], operations: [CREATE], resources: [jobs]}]
  matchConditions: [{name: unlabelled, expression: "!has(object.metadata.labels)"}]
  variables: [{name: team, expression: "'web'"}]
  mutations:
    - patchType: JSONPatch
      jsonPatch: {expression: '[JSONPatch{op: "add", path: "/metadata/labels", value: {"team": "web"}}]'}
    - patchType: ApplyConfiguration
      applyConfiguration: {expression: "Object{spec: Object.spec{suspend: true}}"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: add-label}
spec:
  policyName: add-label
  paramRef: {name: teams, namespace: default, parameterNotFoundAction: Deny}
  matchResources: {namespaceSelector: {matchLabels: {team: web}}}
