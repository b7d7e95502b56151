# Valid objects for create.rs to mutate. Between them they use as many fields as they can.
apiVersion: v1
kind: Pod
metadata:
  name: meta
  labels: {app: web, example.com/tier: ui}
  annotations: {example.com/Note: any text, controller.kubernetes.io/pod-deletion-cost: "5"}
  finalizers: [example.com/keep]
  creationTimestamp: "2030-01-01T00:00:00Z"
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: a1, controller: true}]
spec:
  containers: [{name: app, image: app, imagePullPolicy: Always, terminationMessagePolicy: File, args: [a]}]
  restartPolicy: OnFailure
  activeDeadlineSeconds: 60
  serviceAccountName: web
  priorityClassName: high
  runtimeClassName: gvisor
  preemptionPolicy: Never
  hostname: web
  subdomain: webs
  imagePullSecrets: [{name: pull}]
  dnsPolicy: None
  dnsConfig: {nameservers: [10.0.0.1], searches: [svc.local], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 10.0.0.2, hostnames: [db.local]}]
  readinessGates: [{conditionType: example.com/ready}]
  schedulingGates: [{name: example.com/gate}]
---
apiVersion: v1
kind: Pod
metadata: {generateName: probes-}
spec:
  terminationGracePeriodSeconds: 20
  initContainers:
    - {name: setup, image: app, ports: [{containerPort: 80, hostPort: 80}]}
    - {name: proxy, image: app, restartPolicy: Always, startupProbe: {grpc: {port: 9000}, successThreshold: 1}}
  containers:
    - name: app
      image: app
      ports: [{name: http, containerPort: 80, hostPort: 80, hostIP: 10.0.0.1, protocol: TCP}, {containerPort: 53, protocol: UDP}]
      livenessProbe:
        httpGet: {path: /up, port: http, scheme: HTTPS, httpHeaders: [{name: X-Probe, value: a}]}
        initialDelaySeconds: 1
        periodSeconds: 5
        terminationGracePeriodSeconds: 5
      readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2, timeoutSeconds: 2, failureThreshold: 3}
      lifecycle: {postStart: {exec: {command: [run]}}, preStop: {sleep: {seconds: 5}}}
      resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
---
apiVersion: v1
kind: Pod
metadata: {name: env}
spec:
  resourceClaims: [{name: gpu, resourceClaimName: gpu}, {name: nic, resourceClaimTemplateName: nic}]
  containers:
    - name: app
      image: app
      env:
        - {name: A, value: a}
        - {name: B, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}}
        - {name: C, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: D, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: E, valueFrom: {configMapKeyRef: {name: settings, key: e}}}
        - {name: F, valueFrom: {secretKeyRef: {name: login, key: f, optional: true}}}
      envFrom: [{prefix: X_, configMapRef: {name: settings}}, {secretRef: {name: login}}]
      resources:
        requests: {cpu: 100m, memory: 64Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
        limits: {cpu: "1", ephemeral-storage: 1Gi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
        claims: [{name: gpu, request: one}]
---
apiVersion: v1
kind: Pod
metadata: {name: pooled}
spec:
  resources: {requests: {cpu: "1"}, limits: {cpu: "2", memory: 1Gi}}
  containers: [{name: app, image: app, resources: {requests: {cpu: 500m, memory: 64Mi}, limits: {cpu: "1"}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: volumes}
spec:
  serviceAccountName: web
  containers:
    - name: app
      image: app
      volumeMounts:
        - {name: scratch, mountPath: /a, subPath: a, mountPropagation: HostToContainer}
        - {name: files, mountPath: /b, subPathExpr: b, readOnly: true, recursiveReadOnly: Enabled}
      volumeDevices: [{name: disk, devicePath: /dev/a}]
  volumes:
    - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}
    - {name: files, configMap: {name: settings, defaultMode: 420, items: [{key: a, path: a, mode: 256}]}}
    - {name: login, secret: {secretName: login, items: [{key: a, path: a}]}}
    - {name: disk, persistentVolumeClaim: {claimName: disk}}
    - {name: host, hostPath: {path: /var/log, type: Directory}}
    - {name: share, nfs: {server: nas, path: /x}}
    - {name: driver, csi: {driver: csi.example.com, nodePublishSecretRef: {name: login}}}
    - name: facts
      downwardAPI:
        items:
          - {path: labels, fieldRef: {fieldPath: metadata.labels}}
          - {path: cpu, resourceFieldRef: {containerName: app, resource: requests.cpu, divisor: 1m}}
    - name: all
      projected:
        defaultMode: 420
        sources:
          - serviceAccountToken: {path: token, expirationSeconds: 3600}
          - configMap: {name: settings, items: [{key: a, path: a}]}
          - secret: {name: login, items: [{key: a, path: b}]}
    - name: own
      ephemeral:
        volumeClaimTemplate:
          metadata: {labels: {app: web}}
          spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: hardened
  annotations: {container.apparmor.security.beta.kubernetes.io/side: runtime/default}
spec:
  os: {name: linux}
  hostUsers: false
  shareProcessNamespace: true
  securityContext:
    runAsUser: 1000
    fsGroup: 1000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [5]
    supplementalGroupsPolicy: Strict
    seLinuxChangePolicy: Recursive
    seccompProfile: {type: RuntimeDefault}
    sysctls: [{name: net.core.somaxconn, value: "1024"}]
  containers:
    - {name: side, image: app}
    - name: app
      image: app
      securityContext:
        runAsGroup: 1000
        privileged: false
        allowPrivilegeEscalation: false
        procMount: Unmasked
        capabilities: {add: [NET_ADMIN], drop: [ALL]}
        seccompProfile: {type: Localhost, localhostProfile: a.json}
        appArmorProfile: {type: Localhost, localhostProfile: strict}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  hostPID: false
  nodeName: node-1
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: admin, gmsaCredentialSpecName: web}}
  containers: [{name: app, image: app, ports: [{containerPort: 80}], securityContext: {windowsOptions: {hostProcess: true}}}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: placed}
template:
  spec:
    containers: [{name: app, image: app}]
    nodeSelector: {disk: ssd}
    tolerations:
      - {key: gpu, operator: Equal, value: a, effect: NoSchedule}
      - {operator: Exists, effect: NoExecute, tolerationSeconds: 30}
    topologySpreadConstraints:
      - maxSkew: 1
        minDomains: 2
        topologyKey: zone
        whenUnsatisfiable: DoNotSchedule
        nodeTaintsPolicy: Honor
        labelSelector: {matchLabels: {app: web}}
        matchLabelKeys: [hash]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{key: zone, operator: In, values: [a]}, {key: cores, operator: Gt, values: ["4"]}]
              matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, preference: {matchExpressions: [{key: disk, operator: NotIn, values: [hdd]}]}}
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: zone
            namespaces: [shop]
            labelSelector: {matchExpressions: [{key: app, operator: Exists}]}
            matchLabelKeys: [hash]
            mismatchLabelKeys: [tenant]
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 5, podAffinityTerm: {topologyKey: zone, namespaceSelector: {matchLabels: {team: a}}}}
