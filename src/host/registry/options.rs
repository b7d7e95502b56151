//! How registries are asked.

use std::path::PathBuf;

use crate::analysis::pull::Platform;

/// Comes only from a flag or a click. No file in a workspace can set any of it.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct RegistryOptions {
    /// The nodes' platform, such as linux/arm64; a pod's selector or affinity outranks it
    #[arg(long, value_name = "OS/ARCH")]
    pub platform: Option<Platform>,
    /// When the pod is turned away, try your own Docker login too; this may run its credential helper
    #[arg(long, requires = "online")]
    pub docker_login: bool,
    /// Also trust the certificates in this PEM file
    #[arg(long, value_name = "FILE", requires = "online")]
    pub ca_file: Option<PathBuf>,
    /// Accept plain HTTP or any certificate from this registry
    #[arg(long = "insecure-registry", value_name = "HOST[:PORT]", requires = "online")]
    pub insecure_registries: Vec<String>,
}
