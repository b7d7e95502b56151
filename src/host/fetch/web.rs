//! Single files over HTTP: those that a kustomization names, and the schemas of the catalogue.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use super::cache::{Record, digest, name_from};
use super::{Brought, Downloader, FetchError, git};
use crate::host::interrupt;
use crate::host::registry::{DownloadError, download};
use crate::manifest::{Gvk, read_objects};
use crate::source::{FileId, SourceText};
use crate::tools::{GitFolder, Remote};
use crate::yaml::{Dialect, parse};

const FILE_TIME_LIMIT: Duration = Duration::from_secs(120);
const SCHEMA_TIME_LIMIT: Duration = Duration::from_secs(20);

/// `catalog` is a folder's address, or that of a file with `{group}`, `{kind}` and `{version}` in it.
pub fn schema_address(catalog: &str, gvk: &Gvk) -> String {
    let layout = if catalog.contains("{kind}") { "" } else { "/{group}/{kind}_{version}.json" };
    let pattern = format!("{}{layout}", catalog.trim_end_matches('/'));
    pattern
        .replace("{group}", &gvk.group)
        .replace("{kind}", &gvk.kind.to_lowercase())
        .replace("{version}", &gvk.version)
}

/// A file is taken to stay as it is if a version or a commit is one of the folders of its address.
fn is_pinned(url: &str) -> bool {
    let is_version = |folder: &str| semver::Version::parse(folder.trim_start_matches('v')).is_ok();
    url.split('/').skip(3).any(|folder| is_version(folder) || git::is_whole_commit(folder))
}

fn holds_objects(bytes: &[u8]) -> bool {
    let text = SourceText::decode(FileId::NONE, bytes.to_vec());
    text.is_ok_and(|text| !read_objects(&parse(Arc::new(text), Dialect::Kustomize)).objects.is_empty())
}

impl From<DownloadError> for FetchError {
    fn from(error: DownloadError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Downloader {
    pub(super) fn file(&self, url: &str) -> Result<Brought, FetchError> {
        self.store_file(url, &download(url, FILE_TIME_LIMIT)?)
    }

    /// As kustomize does: a file if the address gives manifests, and else a repository.
    pub(super) fn file_or_repository(&self, url: &str) -> Result<Brought, FetchError> {
        let as_file = match download(url, FILE_TIME_LIMIT) {
            Ok(bytes) if holds_objects(&bytes) => {
                return self.outcomes.once(&Remote::File(url.to_owned()), || self.store_file(url, &bytes));
            }
            Ok(_) => "it holds no manifests".to_owned(),
            Err(error) => error.to_string(),
        };
        match GitFolder::parse(url).map(|named| self.bring(&named.repository())) {
            Some(Err(FetchError::Failed(why))) => {
                Err(FetchError::Failed(format!("as a file, {as_file}; as a repository, {why}")))
            }
            Some(outcome) => outcome,
            None => Err(FetchError::Failed(as_file)),
        }
    }

    pub(super) fn schema(&self, remote: &Remote, gvk: &Gvk) -> Result<Brought, FetchError> {
        // Without this, each kind would wait for the time limit.
        if let Some(outage) = self.catalog_outage.get() {
            return Err(outage.clone());
        }
        let url = schema_address(&self.catalog, gvk);
        let bytes = match download(&url, SCHEMA_TIME_LIMIT) {
            Ok(bytes) => bytes,
            Err(DownloadError::NotFound) => return Ok(Brought::NotInCatalog),
            Err(error @ DownloadError::Unreachable(_)) => {
                return Err(self.catalog_outage.get_or_init(|| error.into()).clone());
            }
            Err(error) => return Err(error.into()),
        };
        let schema = serde_json::from_slice::<serde_json::Value>(&bytes).unwrap_or_default();
        if !(schema["properties"].is_object() || schema["type"] == "object") {
            return Err(FetchError::Failed("the answer is no JSON Schema of an object".into()));
        }
        self.store(remote, &url, &bytes, true)
    }

    fn store_file(&self, url: &str, bytes: &[u8]) -> Result<Brought, FetchError> {
        self.store(&Remote::File(url.to_owned()), url, bytes, !is_pinned(url))
    }

    fn store(&self, remote: &Remote, url: &str, bytes: &[u8], is_moving: bool) -> Result<Brought, FetchError> {
        let identity = digest(bytes);
        if let Some(version) = self.cache.confirm(remote, &identity) {
            return Ok(Brought::Unchanged(version));
        }
        let _guard = interrupt::defer();
        let (entry, name) = (self.cache.start_entry()?, name_from(url));
        fs::write(entry.path().join(&name), bytes)?;
        self.publish(entry, remote, Record { name, identity, is_moving, ..Record::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_catalogue_is_a_folder_or_a_pattern() {
        let of = |catalog| schema_address(catalog, &Gvk::new("a.io/v1", "BigNote"));
        assert_eq!(of("https://a.test/c/"), "https://a.test/c/a.io/bignote_v1.json");
        assert_eq!(of("https://a.test/{kind}-{version}.json"), "https://a.test/bignote-v1.json");
    }

    #[test]
    fn a_version_among_the_folders_pins_a_file() {
        assert_eq!(
            ["https://a.test/download/v1.2.3/a.yaml", "https://a.test/main/a.yaml"].map(is_pinned),
            [true, false]
        );
    }
}
