# Structures that occur more than once in operators.yaml.

argoAnalysis:
  templates[].templateName: AnalysisTemplate.argoproj.io

argoBlueGreen:
  activeService: Service
  previewService: Service
  prePromotionAnalysis: use argoAnalysis
  postPromotionAnalysis: use argoAnalysis

argoCanary:
  canaryService: Service
  stableService: Service
  pingPong.pingService: Service
  pingPong.pongService: Service
  analysis: use argoAnalysis
  steps[].analysis: use argoAnalysis
  steps[].experiment.analyses[].templateName: AnalysisTemplate.argoproj.io
  steps[].experiment.templates[].service: skip
  trafficRouting.alb.ingress: Ingress
  trafficRouting.alb.ingresses[]: Ingress
  trafficRouting.alb.rootService: Service
  trafficRouting.ambassador.mappings[]: Mapping
  trafficRouting.apisix.route.name: ApisixRoute
  trafficRouting.appMesh.virtualService.name: VirtualService.appmesh.k8s.aws
  trafficRouting.appMesh.virtualNodeGroup.*.name: VirtualNode.appmesh.k8s.aws
  trafficRouting.istio.destinationRule.name: DestinationRule.networking.istio.io
  trafficRouting.istio.virtualService.name: VirtualService.networking.istio.io
  trafficRouting.istio.virtualServices[].name: VirtualService.networking.istio.io
  trafficRouting.nginx.stableIngress: Ingress
  trafficRouting.nginx.stableIngresses[]: Ingress
  trafficRouting.plugins.*.httpRoute: HTTPRoute
  trafficRouting.smi.rootService: Service
  trafficRouting.smi.trafficSplitName: TrafficSplit made
  trafficRouting.traefik.weightedTraefikServiceName: TraefikService

argoWorkflow:
  workflowTemplateRef.name: WorkflowTemplate.argoproj.io
  serviceAccountName: ServiceAccount
  artifactRepositoryRef.configMap: ConfigMap
  hooks.*: use argoStep
  templates[]: use argoTemplate
  templateDefaults: use argoTemplate

argoTemplate:
  container: use container
  script: use container
  sidecars[]: use container
  initContainers[]: use container
  steps[]: use argoStep
  dag.tasks[]: use argoStep

argoStep:
  templateRef.name: WorkflowTemplate.argoproj.io
  hooks.*.templateRef.name: WorkflowTemplate.argoproj.io

argoApplication:
  project: AppProject except=default
  destination: skip
  source: foreign
  source.helm: argo-helm
  sources[]: foreign
  sources[].helm: argo-helm

clusterApiMachine:
  clusterName: Cluster.cluster.x-k8s.io
  bootstrap.dataSecretName: Secret

dataVolume:
  pvc: use claim
  storage: use claim
  source.*.secretRef: Secret
  source.*.certConfigMap: ConfigMap
  source.pvc.name: PersistentVolumeClaim

externalSecret:
  secretStoreRef.name: SecretStore
  target.name: Secret made
  target.template.data: skip
  data[].remoteRef: skip
  data[].sourceRef.storeRef.name: SecretStore
  dataFrom[].sourceRef.storeRef.name: SecretStore

istioRoute:
  match[].gateways[]: Gateway.networking.istio.io except=mesh
  route[].destination.host: Service possible
  mirror.host: Service possible
  delegate.name: VirtualService.networking.istio.io

prometheusServer:
  image: image
  baseImage: image possible
  replicas: replicas
  secrets[]: Secret
  configMaps[]: ConfigMap
  serviceAccountName: ServiceAccount

spark:
  image: image
  sparkConf: skip
  hadoopConf: skip
  driver: use sparkPod
  executor: use sparkPod

sparkPod:
  image: image
  sidecars[]: use container
  envSecretKeyRefs.*.name: Secret

strimziStorage:
  class: StorageClass
  overrides[].class: StorageClass
  volumes[].class: StorageClass

tektonTask:
  steps[]: use container
  steps[].ref.name: StepAction
  sidecars[]: use container
  stepTemplate: use container

tektonTaskCall:
  taskRef.name: Task.tekton.dev
  taskSpec: use tektonTask
  pipelineRef.name: Pipeline.tekton.dev

tektonPipeline:
  tasks[]: use tektonTaskCall
  tasks[].name: skip
  tasks[].runAfter: skip
  finally[]: use tektonTaskCall
  finally[].name: skip

tektonTrigger:
  bindings[].ref: TriggerBinding
  template.ref: TriggerTemplate
  interceptors[].ref.name: ClusterInterceptor optional

traefikRoute:
  routes[].services[].name: Service
  routes[].services[].serversTransport: ServersTransport
  tls.options.name: TLSOption
  tls.store.name: TLSStore except=default

veleroBackup:
  storageLocation: BackupStorageLocation except=default
  volumeSnapshotLocations[]: VolumeSnapshotLocation except=default

virtualMachine:
  volumes[].containerDisk.image: image
  volumes[].dataVolume.name: DataVolume
  networks[].multus.networkName: NetworkAttachmentDefinition
  domain.firmware.kernelBoot.container.image: image
