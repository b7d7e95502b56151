//! What is known about particular registries.

use std::net::IpAddr;

use crate::manifest::{DOCKER_HUB, ImageRef, split_port};

/// The start of a full name, what became of it, and what to do.
const MOVED: [(&str, &str, &str); 9] = [
    ("k8s.gcr.io/", "k8s.gcr.io was frozen in April 2023 and has no later release", "use registry.k8s.io"),
    ("gcr.io/google_containers/", "gcr.io/google_containers is retired", "use registry.k8s.io"),
    ("gcr.io/google-containers/", "gcr.io/google-containers is retired", "use registry.k8s.io"),
    ("gcr.io/kubernetes-helm/", "gcr.io/kubernetes-helm is retired", "use ghcr.io/helm"),
    ("gcr.io/kubebuilder/", "gcr.io/kubebuilder was retired in 2025", "use the image that its own project publishes"),
    ("docker.pkg.github.com/", "docker.pkg.github.com was closed in 2025", "use ghcr.io"),
    (
        "docker.io/bitnami/",
        "Bitnami took its versioned tags out of docker.io/bitnami in 2025",
        "find a maintained image; docker.io/bitnamilegacy holds the old tags, without updates",
    ),
    ("hub.docker.com/", "hub.docker.com is Docker Hub's web site, not its registry", "use docker.io"),
    ("github.com/", "github.com is not a registry", "use ghcr.io"),
];

const PUBLIC_ONLY: [&str; 6] = [
    "docker.io/library/",
    "registry.k8s.io/",
    "k8s.gcr.io/",
    "mcr.microsoft.com/",
    "public.ecr.aws/",
    "gcr.io/distroless/",
];

const SHARED: [&str; 6] = [DOCKER_HUB, "ghcr.io", "quay.io", "gcr.io", "registry.gitlab.com", "cgr.dev"];

/// Registries that mirror no other, so no repository there starts with a host.
const NOT_MIRRORS: [&str; 9] = [
    DOCKER_HUB,
    "registry-1.docker.io",
    "ghcr.io",
    "quay.io",
    "registry.k8s.io",
    "mcr.microsoft.com",
    "public.ecr.aws",
    "docker.elastic.co",
    "nvcr.io",
];

/// Cloud registries that a node of the same cloud logs in to by its own identity.
const NODE_LOGIN: [&str; 4] = [".amazonaws.com", "gcr.io", ".pkg.dev", ".azurecr.io"];

pub(super) fn moved(image: ImageRef<'_>) -> Option<(&'static str, &'static str)> {
    let name = image.full_name();
    MOVED.iter().find(|(start, ..)| name.starts_with(start)).map(|&(_, what, fix)| (what, fix))
}

pub(super) fn is_public(image: ImageRef<'_>) -> bool {
    let name = image.full_name();
    PUBLIC_ONLY.iter().any(|start| name.starts_with(start))
}

/// Whether many owners keep public images there, beside private ones.
pub(super) fn is_shared(registry: &str) -> bool {
    SHARED.contains(&registry)
}

/// The full name inside `docker.io/depot.example.com/shop/cart`. In a mirror such a path is meant.
pub(super) fn name_after_second_registry(image: ImageRef<'_>) -> Option<&str> {
    let outer = image.written_registry()?;
    let rest = &image.name[outer.len() + 1..];
    let inner = ImageRef::split(rest).written_registry()?;
    let ends_like_host = inner.rsplit_once('.').is_some_and(|(_, end)| end.bytes().all(|it| it.is_ascii_lowercase()));
    (inner == outer || (ends_like_host && NOT_MIRRORS.contains(&image.registry()))).then_some(rest)
}

pub(super) fn admits_nodes(registry: &str) -> bool {
    NODE_LOGIN.iter().any(|ending| registry.ends_with(ending))
}

/// Whether only the cluster's DNS knows the name. OpenShift writes its own registry into each node's hosts file.
pub(super) fn is_service(registry: &str) -> bool {
    let (host, _) = split_port(registry);
    (host.ends_with(".svc") || host.ends_with(".svc.cluster.local")) && !host.contains(".openshift-image-registry.")
}

/// Takes `host` or `host:port`.
pub fn is_loopback(address: &str) -> bool {
    let (host, _) = split_port(address);
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}
