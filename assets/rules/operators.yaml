# Custom kinds, by API group. Only what names and shapes would miss or get wrong is written here.
# A group may start with `*`, and the kind `*` stands for every other kind of its group.
# `cluster-scoped` lists the kinds that have no namespace, or `*`. Names like ClusterIssuer or GatewayClass need no entry,
# and a CRD at hand overrules it.

agones.dev:
  Fleet GameServerSet:
    spec.replicas: replicas
    spec.template.spec.template.spec: use pod
  GameServer:
    spec.template.spec: use pod
autoscaling.agones.dev:
  FleetAutoscaler:
    spec.fleetName: Fleet.agones.dev
    spec.policy.webhook.service.name: Service

apisix.apache.org:
  ApisixRoute:
    spec.http[].plugin_config_name: ApisixPluginConfig
    spec.http[].upstreams[].name: ApisixUpstream
    spec.http[].plugins[].config: foreign

argoproj.io:
  Rollout:
    spec: use workload
    spec.workloadRef.name: Deployment
    spec.strategy.blueGreen: use argoBlueGreen
    spec.strategy.canary: use argoCanary
  Experiment:
    spec.templates[]: use workload
    spec.analyses[].templateName: AnalysisTemplate.argoproj.io
  AnalysisTemplate ClusterAnalysisTemplate AnalysisRun:
    spec: use argoAnalysis
    spec.metrics[].provider.job.spec: use job
  Workflow WorkflowTemplate ClusterWorkflowTemplate:
    spec: use argoWorkflow
  CronWorkflow:
    spec.workflowSpec: use argoWorkflow
  WorkflowEventBinding:
    spec.submit.workflowTemplateRef.name: WorkflowTemplate.argoproj.io
  Application:
    spec: use argoApplication
  ApplicationSet:
    spec.template.spec: use argoApplication
  AppProject: {.: skip}
  EventSource:
    spec.eventBusName: EventBus.argoproj.io except=default
    spec.template.container: use container
  Sensor:
    spec.eventBusName: EventBus.argoproj.io except=default
    spec.dependencies[].eventSourceName: EventSource.argoproj.io
    spec.template.container: use container
  ArgoCD:
    metadata.name: makes family

awx.ansible.com:
  AWX:
    metadata.name: makes family
  AWXBackup AWXRestore:
    spec.deployment_name: AWX optional

bitnami.com:
  SealedSecret:
    .: skip
    metadata.name: makes Secret

camel.apache.org:
  Integration Pipe:
    metadata.name: makes Service

cassandra.datastax.com:
  CassandraDatacenter:
    spec.clusterName: makes family
    spec.config: skip
medusa.k8ssandra.io:
  MedusaBackupJob MedusaRestoreJob MedusaTask:
    spec.cassandraDatacenter: CassandraDatacenter
    spec.backup: MedusaBackup optional

cert-manager.io:
  Certificate:
    spec.secretName: Secret made
    spec.issuerRef.name: Issuer.cert-manager.io
    spec.commonName: variable
    spec.dnsNames[]: variable
  Issuer ClusterIssuer:
    spec.acme.privateKeySecretRef.name: Secret made
    spec.ca.secretName: Secret
trust.cert-manager.io:
  cluster-scoped: Bundle
  Bundle:
    metadata.name: makes family

ceph.rook.io:
  CephCluster:
    metadata.name: makes family
    spec.cephVersion.image: image
    spec.priorityClassNames.*: PriorityClass
    spec.security.kms.tokenSecretName: Secret
  CephObjectStore:
    spec.gateway.sslCertificateRef: Secret
    spec.gateway.caBundleRef: Secret
    spec.zone.name: CephObjectZone
  CephObjectStoreUser:
    spec.store: CephObjectStore
  CephBucketTopic:
    spec.objectStoreName: CephObjectStore
  CephBucketNotification:
    spec.topic: CephBucketTopic
  CephObjectZone:
    spec.zoneGroup: CephObjectZoneGroup
  CephObjectZoneGroup:
    spec.realm: CephObjectRealm
  CephBlockPoolRadosNamespace:
    spec.blockPoolName: CephBlockPool
  CephFilesystemSubVolumeGroup:
    spec.filesystemName: CephFilesystem
  CephRBDMirror CephBlockPool CephFilesystem:
    spec.mirroring.peers.secretNames[]: Secret
objectbucket.io:
  ObjectBucketClaim:
    metadata.name: makes family

cluster.x-k8s.io:
  Cluster:
    metadata.name: makes family
    spec.topology.class: ClusterClass
    spec.topology.classRef.name: ClusterClass
    spec.topology.variables: foreign
    spec.topology.workers: skip
  Machine:
    spec: use clusterApiMachine
  MachineDeployment MachineSet MachinePool:
    spec.replicas: replicas
    spec.clusterName: Cluster.cluster.x-k8s.io
    spec.template.spec: use clusterApiMachine
  MachineHealthCheck:
    spec.clusterName: Cluster.cluster.x-k8s.io
infrastructure.cluster.x-k8s.io:
  DockerMachine DockerMachineTemplate DockerMachinePool: {}
  "*":
    spec: cloud

"*.cnrm.cloud.google.com *.services.k8s.aws *.azure.com":
  "*":
    spec: cloud

cloud.google.com:
  BackendConfig:
    spec.securityPolicy: skip

pkg.crossplane.io:
  cluster-scoped: "*"
  Provider Function Configuration:
    spec.package: image
    spec.runtimeConfigRef.name: DeploymentRuntimeConfig
    spec.controllerConfigRef.name: ControllerConfig
  ImageConfig:
    spec.runtime.configRef.name: DeploymentRuntimeConfig
apiextensions.crossplane.io protection.crossplane.io:
  Composition:
    spec.pipeline[].functionRef.name: Function.pkg.crossplane.io
  CompositeResourceDefinition:
    spec.defaultCompositionRef.name: Composition
    spec.enforcedCompositionRef.name: Composition
  Usage ClusterUsage:
    spec.of.resourceRef.name: object
    spec.by.resourceRef.name: object

"*.k8s.elastic.co":
  "*":
    metadata.name: makes family
    spec.image: image
    spec.elasticsearchRef.name: Elasticsearch
    spec.elasticsearchRefs[].name: Elasticsearch
    spec.kibanaRef.name: Kibana
    spec.fleetServerRef.name: Agent
    spec.config: foreign
    spec.nodeSets[].config: foreign

external-secrets.io:
  ExternalSecret:
    metadata.name: makes Secret
    spec: use externalSecret
  ClusterExternalSecret:
    metadata.name: makes Secret
    spec.externalSecretName: makes Secret
    spec.externalSecretSpec: use externalSecret
  PushSecret:
    spec.secretStoreRefs[].name: SecretStore
    spec.selector.secret.name: Secret
  SecretStore ClusterSecretStore:
    spec.provider.*.caProvider.name: object
secrets-store.csi.x-k8s.io:
  SecretProviderClass:
    spec.parameters: skip
    spec.secretObjects[].secretName: Secret made
secrets.hashicorp.com:
  VaultStaticSecret VaultDynamicSecret VaultPKISecret:
    spec.destination.name: Secret made
    spec.vaultAuthRef: VaultAuth
  VaultAuth:
    spec.vaultConnectionRef: VaultConnection
onepassword.com:
  OnePasswordItem:
    metadata.name: makes Secret
isindir.github.com:
  SopsSecret:
    spec.secretTemplates[].name: makes Secret

flagger.app:
  Canary:
    spec.targetRef.name: Deployment
    spec.analysis.metrics[].templateRef.name: MetricTemplate
    spec.analysis.alerts[].providerRef.name: AlertProvider
    spec.service.name: makes Service
    spec.service.gateways[]: Gateway.networking.istio.io except=mesh
    metadata.name: makes family

flink.apache.org:
  FlinkDeployment:
    metadata.name: makes family
    spec.image: image
    spec.serviceAccount: ServiceAccount
    spec.flinkConfiguration: skip
  FlinkSessionJob:
    spec.deploymentName: FlinkDeployment

source.toolkit.fluxcd.io:
  GitRepository:
    spec.ref: skip
    spec.include[].repository.name: GitRepository
  HelmChart:
    spec.sourceRef.name: object
source.extensions.fluxcd.io:
  ArtifactGenerator:
    spec.sources[].name: object
    spec.artifacts[].name: ExternalArtifact made
kustomize.toolkit.fluxcd.io:
  Kustomization:
    spec.sourceRef.name: object
    spec.dependsOn[].name: Kustomization.kustomize.toolkit.fluxcd.io
    spec.healthChecks[].name: object optional
    spec.postBuild.substitute: skip
    spec.postBuild.substituteFrom[].name: object optional
    spec.images[].name: image possible
    spec.images[].newName: image possible
helm.toolkit.fluxcd.io:
  HelmRelease:
    metadata.name: makes family
    spec.releaseName: makes family
    spec.chart.spec.chart: skip
    spec.chart.spec.sourceRef.name: object
    spec.dependsOn[].name: HelmRelease optional
    spec.valuesFrom[].name: object
    spec.postRenderers: foreign
    spec.driftDetection: foreign
image.toolkit.fluxcd.io:
  ImageRepository:
    spec.image: image possible
  ImagePolicy:
    spec.imageRepositoryRef.name: ImageRepository
  ImageUpdateAutomation:
    spec.git.checkout.ref: skip
notification.toolkit.fluxcd.io:
  Alert:
    spec.providerRef.name: Provider.notification.toolkit.fluxcd.io
    spec.eventSources[].name: object optional
  Receiver:
    spec.resources[].name: object optional

gateway.networking.k8s.io gateway.networking.x-k8s.io:
  Gateway:
    spec.gatewayClassName: GatewayClass
    spec.listeners[].tls.certificateRefs[].name: Secret
  HTTPRoute GRPCRoute TCPRoute TLSRoute UDPRoute:
    spec.parentRefs[].name: Gateway.gateway.networking.k8s.io
    spec.rules[].backendRefs[].name: Service
    spec.hostnames[]: variable
  ReferenceGrant:
    spec.to[].name: object optional

networking.istio.io:
  VirtualService:
    spec.gateways[]: Gateway.networking.istio.io except=mesh
    spec.http[]: use istioRoute
    spec.tcp[]: use istioRoute
    spec.tls[]: use istioRoute
  DestinationRule:
    spec.host: Service possible
  Gateway:
    spec.selector: selects pods-elsewhere plain
    # The Secret is read in the namespace of the gateway's pods.
    spec.servers[].tls.credentialName: Secret optional
    spec.servers[].tls.credentialNames[]: Secret optional
  Sidecar:
    spec.workloadSelector.labels: selects pods plain
  EnvoyFilter:
    spec.workloadSelector.labels: selects pods-elsewhere plain
    spec.configPatches: skip
security.istio.io:
  AuthorizationPolicy PeerAuthentication RequestAuthentication:
    spec.selector: selects pods-elsewhere
extensions.istio.io:
  WasmPlugin:
    spec.imagePullSecret: Secret
    spec.pluginConfig: foreign
install.istio.io:
  IstioOperator:
    spec.meshConfig: foreign

hive.openshift.io:
  ClusterDeployment:
    spec.clusterName: skip

keda.sh:
  ScaledObject ScaledJob:
    spec.scaleTargetRef.name: Deployment
    spec.jobTargetRef: use job
    spec.advanced: skip
    spec.triggers[].authenticationRef.name: TriggerAuthentication
  TriggerAuthentication ClusterTriggerAuthentication:
    spec.secretTargetRef[].name: Secret
    spec.configMapTargetRef[].name: ConfigMap
    spec.hashiCorpVault.secrets: skip
    spec.azureKeyVault.secrets: skip
    spec.awsSecretManager.secrets: skip
    spec.gcpSecretManager.secrets: skip

serving.knative.dev:
  Service Configuration Route:
    metadata.name: makes family
    spec.template.spec: use pod
    spec.traffic[].configurationName: Configuration.serving.knative.dev
    spec.traffic[].revisionName: Revision.serving.knative.dev optional
  Revision:
    spec: use pod
eventing.knative.dev:
  Trigger:
    spec.broker: Broker except=default

serving.kserve.io:
  InferenceService:
    metadata.name: makes family
    spec.predictor.model.runtime: ServingRuntime optional
  InferenceGraph:
    spec.nodes.*.steps[].serviceName: InferenceService
    spec.nodes.*.steps[].nodeName: skip
  TrainedModel:
    spec.inferenceService: InferenceService
trainer.kubeflow.org:
  TrainJob:
    spec.runtimeRef.name: ClusterTrainingRuntime
    spec.trainer: use container
ray.io:
  RayCluster RayJob RayService:
    metadata.name: makes family
sparkoperator.k8s.io:
  SparkApplication:
    spec: use spark
  ScheduledSparkApplication:
    spec.template: use spark
kueue.x-k8s.io:
  cluster-scoped: >-
    AdmissionCheck Cohort MultiKueueCluster MultiKueueConfig ProvisioningRequestConfig ResourceFlavor Topology
  LocalQueue:
    spec.clusterQueue: ClusterQueue
  ClusterQueue:
    spec.resourceGroups[].flavors[].name: ResourceFlavor
    spec.admissionChecks[]: AdmissionCheck
    spec.admissionChecksStrategy.admissionChecks[].name: AdmissionCheck
  ResourceFlavor:
    spec.topologyName: Topology
batch.volcano.sh scheduling.volcano.sh:
  Job PodGroup:
    spec.queue: Queue.scheduling.volcano.sh except=default
karpenter.k8s.aws:
  cluster-scoped: "*"
  EC2NodeClass:
    spec: cloud

apps.kruise.io:
  CloneSet:
    spec: use workload
  StatefulSet:
    spec: use workload
    spec.serviceName: Service optional
  SidecarSet:
    spec.selector: selects pods-elsewhere
  ImagePullJob:
    spec.image: image

kubevirt.io:
  VirtualMachine:
    spec.template.spec: use virtualMachine
    spec.instancetype.name: VirtualMachineClusterInstancetype optional
    spec.preference.name: VirtualMachineClusterPreference optional
    spec.dataVolumeTemplates[].metadata.name: makes family
    spec.dataVolumeTemplates[].spec: use dataVolume
  VirtualMachineInstance:
    spec: use virtualMachine
  VirtualMachineInstanceReplicaSet:
    spec.replicas: replicas
    spec.template.spec: use virtualMachine
  VirtualMachineInstanceMigration:
    spec.vmiName: VirtualMachineInstance optional
snapshot.kubevirt.io:
  VirtualMachineRestore:
    spec.virtualMachineSnapshotName: VirtualMachineSnapshot
cdi.kubevirt.io:
  DataVolume:
    metadata.name: makes PersistentVolumeClaim
    spec: use dataVolume

kyverno.io:
  cluster-scoped: GlobalContextEntry
  Policy ClusterPolicy:
    spec.rules[].match: foreign
    spec.rules[].exclude: foreign
    spec.rules[].validate: skip
    spec.rules[].verifyImages[].imageReferences: skip
    spec.rules[].generate.name: makes family

litmuschaos.io:
  ChaosEngine:
    spec.experiments[].name: ChaosExperiment

logging.banzaicloud.io:
  Flow ClusterFlow:
    spec.localOutputRefs[]: Output
    spec.globalOutputRefs[]: ClusterOutput optional
    spec.loggingRef: skip
loki.grafana.com:
  LokiStack:
    spec.storage.tls.caName: ConfigMap

metal3.io:
  BareMetalHost:
    spec.userData.name: Secret
    spec.networkData.name: Secret
    spec.metaData.name: Secret
    spec.image: skip

metallb.io:
  BGPAdvertisement L2Advertisement:
    spec.ipAddressPools[]: IPAddressPool
    spec.peers[]: BGPPeer
  BGPPeer:
    spec.bfdProfile: BFDProfile

minio.min.io:
  Tenant:
    metadata.name: makes family
    spec.configuration.name: Secret
    spec.users[].name: Secret

k8s.nginx.org:
  VirtualServer VirtualServerRoute:
    spec.policies[].name: Policy.k8s.nginx.org
    spec.routes[].policies[].name: Policy.k8s.nginx.org
    spec.routes[].route: VirtualServerRoute
configuration.konghq.com:
  KongConsumer:
    credentials[]: Secret
    consumerGroups[]: KongConsumerGroup
getambassador.io:
  Host:
    spec.tlsContext.name: TLSContext

apps.openshift.io:
  DeploymentConfig:
    spec.replicas: replicas
    spec.selector: selects own-pods plain
    spec.template.spec: use pod
    spec.triggers[].imageChangeParams.from.name: object optional
route.openshift.io:
  Route:
    spec.host: variable
    spec.to.name: Service
    spec.alternateBackends[].name: Service
    spec.tls.externalCertificate.name: Secret
image.openshift.io:
  ImageStream:
    spec.tags[].from.name: object optional
build.openshift.io:
  BuildConfig Build:
    spec.output.to.name: object optional
    spec.strategy.*.from.name: object optional

operators.coreos.com:
  ClusterServiceVersion:
    spec.customresourcedefinitions: skip
    spec.apiservicedefinitions: skip
  Subscription:
    spec.source: CatalogSource optional

opentelemetry.io:
  OpenTelemetryCollector:
    metadata.name: makes family
    spec.image: image
    spec.config: skip
    spec.configmaps[].name: ConfigMap

pxc.percona.com:
  PerconaXtraDBCluster:
    metadata.name: makes family
  PerconaXtraDBClusterBackup PerconaXtraDBClusterRestore:
    spec.pxcCluster: PerconaXtraDBCluster
    spec.backupName: PerconaXtraDBClusterBackup optional
psmdb.percona.com:
  PerconaServerMongoDB:
    metadata.name: makes family
    spec.secrets.*: Secret optional
  PerconaServerMongoDBBackup PerconaServerMongoDBRestore:
    spec.clusterName: PerconaServerMongoDB
    spec.psmdbCluster: PerconaServerMongoDB
    spec.backupName: PerconaServerMongoDBBackup optional

pingcap.com:
  TidbCluster:
    metadata.name: makes family
  Backup Restore:
    spec.br.cluster: TidbCluster
  BackupSchedule:
    spec.backupTemplate.br.cluster: TidbCluster

platform.confluent.io:
  "*":
    metadata.name: makes family
    spec.image.application: image
    spec.image.init: image
    spec.image.pullSecretRef[]: Secret
    spec.kafkaClusterRef.name: Kafka
    spec.connectClusterRef.name: Connect
    spec.kafkaRestClassRef.name: KafkaRestClass
    spec.data.configRef: ConfigMap

postgresql.cnpg.io:
  Cluster:
    metadata.name: makes family
    spec.imageName: image
    spec.imageCatalogRef.name: ImageCatalog
    spec.bootstrap.recovery.backup.name: Backup
    spec.backup.volumeSnapshot.className: VolumeSnapshotClass
    spec.monitoring.customQueriesConfigMap[].name: ConfigMap
    spec.postgresql.parameters: skip
  Pooler Backup ScheduledBackup Database Publication Subscription:
    spec.cluster.name: Cluster.postgresql.cnpg.io
    spec.externalClusterName: skip
acid.zalan.do:
  postgresql:
    metadata.name: makes family
    spec.dockerImage: image
postgres-operator.crunchydata.com:
  PostgresCluster:
    metadata.name: makes family
    spec.dataSource.postgresCluster.clusterName: PostgresCluster optional
    spec.databaseInitSQL.name: ConfigMap
  PGUpgrade:
    spec.postgresClusterName: PostgresCluster

monitoring.coreos.com:
  Prometheus PrometheusAgent:
    spec: use prometheusServer
    spec.thanos.image: image
    spec.thanos.baseImage: image possible
    spec.alerting.alertmanagers[].name: Endpoints optional
  Alertmanager:
    spec: use prometheusServer
    spec.alertmanagerConfiguration.name: AlertmanagerConfig
  ThanosRuler:
    spec: use prometheusServer
  PodMonitor:
    spec.selector: selects pods
  PrometheusRule: {.: skip}

rabbitmq.com:
  RabbitmqCluster:
    metadata.name: makes family
    spec.image: image
    spec.replicas: replicas
  "*":
    spec.rabbitmqClusterReference.name: RabbitmqCluster
    spec.userReference.name: User.rabbitmq.com

redis.redis.opstreelabs.in:
  "*":
    metadata.name: makes family
    spec.*.additionalRedisConfig: ConfigMap
    spec.*.redisConfig.additionalRedisConfig: ConfigMap
    spec.*.redisReplicationName: RedisReplication
databases.spotahome.com:
  RedisFailover:
    spec.auth.secretPath: Secret

scylla.scylladb.com:
  ScyllaCluster:
    metadata.name: makes family
    spec.datacenter.racks[].scyllaConfig: ConfigMap optional
    spec.datacenter.racks[].scyllaAgentConfig: Secret optional

split.smi-spec.io:
  TrafficSplit:
    spec.service: Service

snapshot.storage.k8s.io:
  cluster-scoped: VolumeSnapshotContent
  VolumeSnapshot:
    spec.source.persistentVolumeClaimName: PersistentVolumeClaim
    spec.source.volumeSnapshotContentName: VolumeSnapshotContent
    spec.volumeSnapshotClassName: VolumeSnapshotClass

kafka.strimzi.io:
  Kafka:
    metadata.name: makes family
    spec.kafka.config: skip
    spec.kafka.storage: use strimziStorage
    spec.kafka.listeners[].configuration.class: IngressClass
    spec.zookeeper.storage: use strimziStorage
  KafkaNodePool:
    spec.replicas: replicas
    spec.storage: use strimziStorage
  KafkaConnect KafkaBridge KafkaMirrorMaker2:
    metadata.name: makes family
    spec.image: image
    spec.build.output.image: image
  KafkaUser:
    metadata.name: makes Secret
    spec.authorization: skip
  KafkaConnector KafkaTopic:
    spec.config: skip

grafana.integreatly.org:
  GrafanaDashboard GrafanaLibraryPanel:
    spec.datasources: skip

tekton.dev:
  Task ClusterTask:
    spec: use tektonTask
  StepAction:
    spec: use container
  Pipeline:
    spec: use tektonPipeline
  TaskRun:
    spec: use tektonTaskCall
  PipelineRun:
    spec.pipelineRef.name: Pipeline.tekton.dev
    spec.pipelineSpec: use tektonPipeline
triggers.tekton.dev:
  EventListener:
    metadata.name: makes family
    spec.triggers[]: use tektonTrigger
    spec.triggers[].triggerRef: Trigger.triggers.tekton.dev
  Trigger:
    spec: use tektonTrigger

traefik.io traefik.containo.us:
  IngressRoute:
    spec: use traefikRoute
    spec.routes[].middlewares[].name: Middleware
  IngressRouteTCP IngressRouteUDP:
    spec: use traefikRoute
    spec.routes[].middlewares[].name: MiddlewareTCP
  Middleware:
    spec.chain.middlewares[].name: Middleware
    spec.errors.service.name: Service
    spec.plugin: skip
  TraefikService:
    spec.weighted.services[].name: Service
    spec.mirroring.name: Service
    spec.mirroring.mirrors[].name: Service
projectcontour.io:
  HTTPProxy:
    spec.includes[].name: HTTPProxy
    spec.virtualhost.authorization.extensionRef.name: ExtensionService
    spec.routes[].services[].name: Service
    spec.tcpproxy.services[].name: Service

velero.io:
  Backup:
    spec: use veleroBackup
  Schedule:
    spec.template: use veleroBackup
  Restore:
    spec.backupName: Backup.velero.io optional
    spec.scheduleName: Schedule.velero.io
  BackupStorageLocation VolumeSnapshotLocation:
    spec.credential.name: Secret
    spec.config: skip
volsync.backube:
  ReplicationSource ReplicationDestination:
    spec.restic.repository: Secret
    spec.rclone.rcloneConfig: Secret

# Groups of which only the scope is needed.
admissionregistration.k8s.io:
  cluster-scoped: "*"
apiextensions.crossplane.io:
  cluster-scoped: CompositeResourceDefinition Composition CompositionRevision EnvironmentConfig
aws.upbound.io azure.upbound.io gcp.upbound.io:
  cluster-scoped: ProviderConfig
helm.crossplane.io:
  cluster-scoped: ProviderConfig Release
kubernetes.crossplane.io:
  cluster-scoped: ProviderConfig Object
capsule.clastix.io:
  cluster-scoped: CapsuleConfiguration GlobalTenantResource Tenant
cilium.io:
  cluster-scoped: >-
    CiliumBGPAdvertisement CiliumBGPClusterConfig CiliumBGPNodeConfigOverride CiliumBGPPeerConfig
    CiliumBGPPeeringPolicy CiliumCIDRGroup CiliumClusterwideEnvoyConfig CiliumClusterwideNetworkPolicy
    CiliumEgressGatewayPolicy CiliumL2AnnouncementPolicy CiliumLoadBalancerIPPool CiliumNode CiliumPodIPPool
    TracingPolicy
crd.projectcalico.org projectcalico.org:
  cluster-scoped: >-
    BGPConfiguration BGPFilter BGPPeer FelixConfiguration GlobalNetworkPolicy GlobalNetworkSet HostEndpoint IPPool
    IPReservation KubeControllersConfiguration Tier
operator.tigera.io:
  cluster-scoped: "*"
constraints.gatekeeper.sh mutations.gatekeeper.sh templates.gatekeeper.sh:
  cluster-scoped: "*"
karpenter.sh:
  cluster-scoped: "*"
kubeflow.org:
  cluster-scoped: Profile
policies.kyverno.io:
  cluster-scoped: DeletingPolicy GeneratingPolicy ImageValidatingPolicy MutatingPolicy ValidatingPolicy
metacontroller.k8s.io:
  cluster-scoped: CompositeController DecoratorController
nfd.k8s-sigs.io:
  cluster-scoped: NodeFeatureRule
nmstate.io:
  cluster-scoped: NMState NodeNetworkConfigurationPolicy
policy extensions:
  cluster-scoped: PodSecurityPolicy
policy.cert-manager.io:
  cluster-scoped: CertificateRequestPolicy
policy.networking.k8s.io:
  cluster-scoped: AdminNetworkPolicy BaselineAdminNetworkPolicy
tailscale.com:
  cluster-scoped: Connector DNSConfig ProxyGroup Recorder
operator.tekton.dev:
  cluster-scoped: "*"
config.openshift.io console.openshift.io machineconfiguration.openshift.io oauth.openshift.io user.openshift.io:
  cluster-scoped: "*"
imageregistry.operator.openshift.io:
  cluster-scoped: "*"
operator.openshift.io:
  cluster-scoped: >-
    Authentication Console DNS Etcd ImageContentSourcePolicy KubeAPIServer KubeControllerManager KubeScheduler Network
    Storage
project.openshift.io:
  cluster-scoped: Project ProjectRequest
security.openshift.io:
  cluster-scoped: SecurityContextConstraints
