//! A chart from a Helm repository or a registry, through the user's helm and its logins. It is kept as an archive.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::cache::{Record, crd_file, digest, name_from};
use super::{Brought, Downloader, FetchError, range};
use crate::analysis::pull::is_loopback;
use crate::host::Files;
use crate::host::read::read_bounded;
use crate::tools::Remote;
use crate::tools::helm::summarize_archive;
use crate::yaml::emit;

/// One of `helm repo list`.
#[derive(serde::Deserialize)]
pub struct NamedRepository {
    name: String,
    url: String,
}

pub fn address(repository: &str, name: &str) -> String {
    format!("{}/{name}", repository.trim_end_matches('/')).trim_end_matches('/').to_owned()
}

fn is_digest(version: &str) -> bool {
    version.starts_with("sha256:")
}

impl Downloader {
    pub(super) fn chart(
        &self,
        remote: &Remote,
        repository: &str,
        name: &str,
        version: &str,
    ) -> Result<Brought, FetchError> {
        let scratch = self.cache.start_entry()?;
        let (downloads, no_plugins) = (scratch.path().join("charts"), scratch.path().join("plugins"));
        fs::create_dir(&downloads)?;
        fs::create_dir(&no_plugins)?;
        // An index may name any address for a chart, and a plugin would be run for one that Helm does not know.
        let helm = |arguments: &[&str]| {
            self.run(
                Command::new("helm").args(arguments).current_dir(&downloads).env("HELM_PLUGINS", &no_plugins),
                scratch.path(),
            )
        };
        // A tag has `_` where the version has `+`.
        let version = version.replace('_', "+");
        let version_flag = format!("--version={version}");
        if let Some(registry) = repository.strip_prefix("oci://") {
            if !(version.is_empty()
                || is_digest(&version)
                || range::is_range(&version)
                || range::version_of(&version).is_some())
            {
                return Err(FetchError::Refused(
                    "helm pulls no tag that is not a version; name a version or a digest".into(),
                ));
            }
            let (chart, flag) = match is_digest(&version) {
                true => (format!("{}@{version}", address(repository, name)), "--version="),
                false => (address(repository, name), version_flag.as_str()),
            };
            match helm(&["pull", flag, "--", &chart]) {
                Err(FetchError::Failed(_)) if is_loopback(registry.split('/').next().unwrap_or_default()) => {
                    helm(&["pull", "--plain-http", flag, "--", &chart])
                }
                outcome => outcome,
            }
        } else if let Some(known) = self.name_of(repository, &helm) {
            self.updated_repositories.once(known, || helm(&["repo", "update", "--", known]))?;
            helm(&["pull", &version_flag, "--", &format!("{known}/{name}")])
        } else {
            helm(&["pull", &format!("--repo={repository}"), &version_flag, "--", name])
        }?;
        let is_exact = is_digest(&version) || semver::Version::parse(version.trim_start_matches('v')).is_ok();
        self.store_chart(remote, &address(repository, name), &only_file_in(&downloads)?, !is_exact)
    }

    /// Helm uses the login of a repository only when it is called by the name that the user gave it.
    fn name_of(&self, url: &str, helm: &dyn Fn(&[&str]) -> Result<String, FetchError>) -> Option<&str> {
        let listed = || serde_json::from_str(&helm(&["repo", "list", "--output=json"]).ok()?).ok();
        let all = self.named_repositories.get_or_init(|| listed().unwrap_or_default());
        all.iter().find(|known| known.url.trim_end_matches('/') == url.trim_end_matches('/')).map(|known| &*known.name)
    }

    fn store_chart(
        &self,
        remote: &Remote,
        address: &str,
        archive: &[u8],
        is_moving: bool,
    ) -> Result<Brought, FetchError> {
        let identity = digest(archive);
        if let Some(version) = self.cache.confirm(remote, &identity) {
            return Ok(Brought::Unchanged(version));
        }
        let summary =
            summarize_archive(archive, &Files::default()).map_err(|fault| FetchError::Failed(fault.message))?;
        let version =
            summary.version.ok_or_else(|| FetchError::Failed("it holds no Chart.yaml with a version".into()))?;
        let (entry, name) = (self.cache.start_entry()?, format!("{}.tgz", name_from(address)));
        fs::write(entry.path().join(&name), archive)?;
        for (position, (_, crd)) in summary.crds.iter().enumerate() {
            let file = crd_file(entry.path(), position);
            file.parent().map(fs::create_dir_all).transpose()?;
            fs::write(file, emit(crd))?;
        }
        let crds = summary.crds.iter().map(|(kind, _)| kind.to_string()).collect();
        self.publish(entry, remote, Record { name, version, identity, is_moving, crds })
    }
}

fn only_file_in(folder: &Path) -> Result<Vec<u8>, FetchError> {
    let entry =
        fs::read_dir(folder)?.next().ok_or_else(|| FetchError::Failed("helm has saved no archive".into()))??;
    read_bounded(fs::File::open(entry.path())?, 0).map_err(|error| FetchError::Failed(error.to_string()))
}
