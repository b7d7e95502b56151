# Where kustomize 5.8.1 acts when no configuration says more. tests/real_tools/kustomize checks it against the real program.
# A row stands for each kind in `of` with each of `paths`, put after `under`. A kind is group/version/Kind, and an empty
# part matches anything.

namePrefix: &name
  - {of: [//], paths: [metadata/name]}
nameSuffix: *name

namespace:
  - {of: [//Namespace], paths: [metadata/name], create: true}
  - {of: [apiregistration.k8s.io//APIService], paths: [spec/service/namespace], create: true}
  - {of: [apiextensions.k8s.io//CustomResourceDefinition], paths: [spec/conversion/webhook/clientConfig/service/namespace]}

templateLabels:
  - &ownLabels {of: [//], paths: [metadata/labels], create: true}
  - &podLabels
    of: [/v1/ReplicationController, //Deployment, //ReplicaSet, //DaemonSet, apps//StatefulSet, batch//Job]
    paths: [spec/template/metadata/labels]
    create: true
  - &claimLabels {of: [apps//StatefulSet], paths: ["spec/volumeClaimTemplates[]/metadata/labels"], create: true}
  - &jobLabels
    of: [batch//CronJob]
    under: spec/jobTemplate/
    paths: [metadata/labels, spec/template/metadata/labels]
    create: true

commonLabels:
  - *ownLabels
  - *podLabels
  - *claimLabels
  - *jobLabels
  - {of: [/v1/Service, /v1/ReplicationController], paths: [spec/selector], create: true}
  - {of: [//Deployment, //ReplicaSet, //DaemonSet, apps//StatefulSet], paths: [spec/selector/matchLabels], create: true}
  - {of: [batch//Job, policy//PodDisruptionBudget], paths: [spec/selector/matchLabels]}
  - {of: [batch//CronJob], paths: [spec/jobTemplate/spec/selector/matchLabels]}
  - of: [networking.k8s.io//NetworkPolicy]
    under: spec/
    paths: [podSelector/matchLabels, ingress/from/podSelector/matchLabels, egress/to/podSelector/matchLabels]
  - of: [apps//Deployment, apps//StatefulSet]
    under: spec/template/spec/
    paths:
      - affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels
      - affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels
      - affinity/podAntiAffinity/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm/labelSelector/matchLabels
      - affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/labelSelector/matchLabels
      - topologySpreadConstraints/labelSelector/matchLabels

commonAnnotations:
  - {of: [//], paths: [metadata/annotations], create: true}
  - of: [/v1/ReplicationController, //Deployment, //ReplicaSet, //DaemonSet, //StatefulSet, batch//Job]
    paths: [spec/template/metadata/annotations]
    create: true
  - {of: [batch//CronJob], under: spec/jobTemplate/, paths: [metadata/annotations, spec/template/metadata/annotations], create: true}

images:
  - {of: [//], under: spec/, paths: &images ["containers[]/image", "initContainers[]/image", "volumes[]/image/reference"], create: true}
  - {of: [//], under: spec/template/spec/, paths: *images, create: true}

replicas:
  - {of: [//Deployment, //ReplicationController, //ReplicaSet, //StatefulSet], paths: [spec/replicas], create: true}

varReference:
  - {of: [//], paths: [metadata/labels, metadata/annotations]}
  - of: [//Pod]
    under: spec/
    paths: &containerText
      - containers/args
      - containers/command
      - containers/env/value
      - containers/volumeMounts/mountPath
      - initContainers/args
      - initContainers/command
      - initContainers/env/value
      - initContainers/volumeMounts/mountPath
  - {of: &workloads [//Deployment, //ReplicaSet, //DaemonSet, //StatefulSet, //Job], under: spec/template/spec/, paths: *containerText}
  - {of: [//CronJob], under: spec/jobTemplate/spec/template/spec/, paths: *containerText}
  - {of: [//Pod], paths: [spec/volumes/nfs/server]}
  - {of: [//Deployment, //ReplicaSet, //DaemonSet, //Job], paths: [spec/template/spec/volumes/nfs/server]}
  - {of: [//CronJob], paths: [spec/jobTemplate/spec/template/volumes/nfs/server]}
  - {of: [//StatefulSet], paths: [spec/volumeClaimTemplates/spec/nfs/server]}
  - {of: [//PersistentVolume], paths: [spec/nfs/server]}
  - {of: [//Deployment], paths: [spec/template/metadata/annotations]}
  - {of: [//Ingress], paths: [spec/rules/host, spec/tls/hosts, spec/tls/secretName]}
  - {of: [//Service], paths: [spec/ports/port, spec/ports/targetPort]}

# By the kind that is referred to.
nameReference:
  //Deployment: &scaled
    - {of: [//HorizontalPodAutoscaler], paths: [spec/scaleTargetRef/name]}
  //ReplicationController: *scaled
  //ReplicaSet: *scaled
  //StatefulSet: *scaled
  /v1/ConfigMap:
    - of: [/v1/Pod]
      under: spec/
      paths: &configMaps
        - volumes/configMap/name
        - volumes/projected/sources/configMap/name
        - containers/env/valueFrom/configMapKeyRef/name
        - containers/envFrom/configMapRef/name
        - initContainers/env/valueFrom/configMapKeyRef/name
        - initContainers/envFrom/configMapRef/name
    - {of: [//PodTemplate], under: template/spec/, paths: *configMaps}
    - {of: *workloads, under: spec/template/spec/, paths: *configMaps}
    - {of: [//CronJob], under: spec/jobTemplate/spec/template/spec/, paths: *configMaps}
    - {of: [//Node], paths: [spec/configSource/configMap]}
    - {of: [//Role, //ClusterRole], paths: [rules/resourceNames]}
    - {of: [//Ingress], paths: [metadata/annotations/nginx.ingress.kubernetes.io\/fastcgi-params-configmap]}
  /v1/Secret:
    - of: [/v1/Pod]
      under: spec/
      paths: &secrets
        - volumes/secret/secretName
        - volumes/projected/sources/secret/name
        - containers/env/valueFrom/secretKeyRef/name
        - containers/envFrom/secretRef/name
        - initContainers/env/valueFrom/secretKeyRef/name
        - initContainers/envFrom/secretRef/name
        - imagePullSecrets/name
    - {of: [//PodTemplate], under: template/spec/, paths: *secrets}
    - {of: *workloads, under: spec/template/spec/, paths: *secrets}
    - {of: [//CronJob], under: spec/jobTemplate/spec/template/spec/, paths: *secrets}
    - of: [//Ingress]
      paths:
        - spec/tls/secretName
        - metadata/annotations/ingress.kubernetes.io\/auth-secret
        - metadata/annotations/nginx.ingress.kubernetes.io\/auth-secret
        - metadata/annotations/nginx.ingress.kubernetes.io\/auth-tls-secret
    - {of: [//ServiceAccount], paths: [imagePullSecrets/name]}
    - {of: [//StorageClass], under: parameters/, paths: [secretName, adminSecretName, userSecretName, secretRef]}
    - {of: [//Role, //ClusterRole], paths: [rules/resourceNames]}
    - {of: [serving.knative.dev/v1/Service], paths: [spec/template/spec/containers/env/valueFrom/secretKeyRef/name]}
    - {of: [//PersistentVolume], paths: [spec/azureFile/secretName]}
  /v1/Service:
    - {of: [apps//StatefulSet], paths: [spec/serviceName]}
    - of: [//Ingress]
      under: spec/
      paths: [rules/http/paths/backend/serviceName, rules/http/paths/backend/service/name, backend/serviceName, defaultBackend/service/name]
    - {of: [apiregistration.k8s.io//APIService], paths: [spec/service/name]}
    - of: [admissionregistration.k8s.io//ValidatingWebhookConfiguration, admissionregistration.k8s.io//MutatingWebhookConfiguration]
      paths: [webhooks/clientConfig/service]
  rbac.authorization.k8s.io//Role:
    - {of: [rbac.authorization.k8s.io//RoleBinding], paths: [roleRef/name]}
  rbac.authorization.k8s.io//ClusterRole:
    - {of: &bindings [rbac.authorization.k8s.io//RoleBinding, rbac.authorization.k8s.io//ClusterRoleBinding], paths: [roleRef/name]}
  /v1/ServiceAccount:
    - {of: *bindings, paths: [subjects]}
    - {of: [//Pod], paths: [spec/serviceAccountName]}
    - {of: &controllers [//Deployment, //ReplicationController, //DaemonSet, //StatefulSet, //Job], paths: [spec/template/spec/serviceAccountName]}
    - {of: [//CronJob], paths: [spec/jobTemplate/spec/template/spec/serviceAccountName]}
  /v1/PersistentVolumeClaim:
    - {of: [//Pod], paths: [spec/volumes/persistentVolumeClaim/claimName]}
    - {of: *controllers, paths: [spec/template/spec/volumes/persistentVolumeClaim/claimName]}
    - {of: [//CronJob], paths: [spec/jobTemplate/spec/template/spec/volumes/persistentVolumeClaim/claimName]}
  /v1/PersistentVolume:
    - {of: [//PersistentVolumeClaim], paths: [spec/volumeName]}
    - {of: [//ClusterRole], paths: [rules/resourceNames]}
  storage.k8s.io/v1/StorageClass:
    - {of: [//PersistentVolume, //PersistentVolumeClaim], paths: [spec/storageClassName]}
    - {of: [//StatefulSet], paths: [spec/volumeClaimTemplates/spec/storageClassName]}
  scheduling.k8s.io/v1/PriorityClass:
    - {of: [//Pod], paths: [spec/priorityClassName]}
    - {of: *controllers, paths: [spec/template/spec/priorityClassName]}
    - {of: [//CronJob], paths: [spec/jobTemplate/spec/template/spec/priorityClassName]}
  # The version stands in kustomize's group too, so no IngressClass ever matches.
  networking.k8s.io/v1/v1/IngressClass:
    - {of: [//Ingress], paths: [spec/ingressClassName]}
  admissionregistration.k8s.io//ValidatingAdmissionPolicy:
    - {of: [admissionregistration.k8s.io//ValidatingAdmissionPolicyBinding], paths: [spec/policyName]}
