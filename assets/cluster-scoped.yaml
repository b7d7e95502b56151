# Common custom kinds that have no namespace, by group. A CRD at hand overrules this list.
# Kinds named like ClusterIssuer or GatewayClass need no entry. `*` is every kind of the group.
admissionregistration.k8s.io: "*"
apiextensions.crossplane.io: CompositeResourceDefinition Composition CompositionRevision EnvironmentConfig
pkg.crossplane.io: "*"
aws.upbound.io: ProviderConfig
azure.upbound.io: ProviderConfig
gcp.upbound.io: ProviderConfig
helm.crossplane.io: ProviderConfig Release
kubernetes.crossplane.io: ProviderConfig Object
capsule.clastix.io: CapsuleConfiguration GlobalTenantResource Tenant
cilium.io: >-
  CiliumBGPAdvertisement CiliumBGPClusterConfig CiliumBGPNodeConfigOverride CiliumBGPPeerConfig CiliumBGPPeeringPolicy
  CiliumCIDRGroup CiliumClusterwideEnvoyConfig CiliumClusterwideNetworkPolicy CiliumEgressGatewayPolicy
  CiliumL2AnnouncementPolicy CiliumLoadBalancerIPPool CiliumNode CiliumPodIPPool TracingPolicy
crd.projectcalico.org: &calico >-
  BGPConfiguration BGPFilter BGPPeer FelixConfiguration GlobalNetworkPolicy GlobalNetworkSet HostEndpoint IPPool
  IPReservation KubeControllersConfiguration Tier
projectcalico.org: *calico
operator.tigera.io: "*"
constraints.gatekeeper.sh: "*"
mutations.gatekeeper.sh: "*"
templates.gatekeeper.sh: "*"
karpenter.sh: "*"
karpenter.k8s.aws: "*"
kubeflow.org: Profile
kueue.x-k8s.io: AdmissionCheck Cohort MultiKueueCluster MultiKueueConfig ProvisioningRequestConfig ResourceFlavor Topology
kyverno.io: GlobalContextEntry
policies.kyverno.io: DeletingPolicy GeneratingPolicy ImageValidatingPolicy MutatingPolicy ValidatingPolicy
metacontroller.k8s.io: CompositeController DecoratorController
nfd.k8s-sigs.io: NodeFeatureRule
nmstate.io: NMState NodeNetworkConfigurationPolicy
policy: PodSecurityPolicy
extensions: PodSecurityPolicy
policy.cert-manager.io: CertificateRequestPolicy
trust.cert-manager.io: Bundle
policy.networking.k8s.io: AdminNetworkPolicy BaselineAdminNetworkPolicy
snapshot.storage.k8s.io: VolumeSnapshotContent
tailscale.com: Connector DNSConfig ProxyGroup Recorder
operator.tekton.dev: "*"
config.openshift.io: "*"
console.openshift.io: "*"
imageregistry.operator.openshift.io: "*"
machineconfiguration.openshift.io: "*"
oauth.openshift.io: "*"
operator.openshift.io: >-
  Authentication Console DNS Etcd ImageContentSourcePolicy KubeAPIServer KubeControllerManager KubeScheduler Network
  Storage
project.openshift.io: Project ProjectRequest
security.openshift.io: SecurityContextConstraints
user.openshift.io: "*"
