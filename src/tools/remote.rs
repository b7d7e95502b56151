//! What lies outside the opened files, and the copies of it that `fetch` has made.

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use crate::manifest::{GroupKind, Gvk};

/// What `fetch` would have to bring.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Remote {
    /// An entry of a kustomization, as written. Only its server knows whether it is a file or a git repository.
    Base(String),
    File(String),
    /// The revision may be a range of versions. Without one, the default branch.
    Git {
        url: String,
        revision: Option<String>,
    },
    /// `repository` is an `https://` or `oci://` address; with an empty `name`, it is the chart's own.
    Chart {
        repository: String,
        name: String,
        version: Option<String>,
    },
    /// Of a custom kind, from the catalogue.
    Schema(Gvk),
}

/// An entry of the fetch cache. Its files never change.
#[derive(Clone, Debug, PartialEq)]
pub struct FetchedCopy {
    pub remote: Remote,
    /// The file, the chart's archive, or the top of the repository.
    pub path: PathBuf,
    /// The commit or the chart's version; empty for a file.
    pub version: String,
    /// Whether the same address may give something else tomorrow, as a branch or a range does.
    pub is_moving: bool,
    pub fetched_at: SystemTime,
    /// The CRDs that a chart holds as plain YAML, each in a file of its own.
    pub crds: Vec<(GroupKind, PathBuf)>,
}

/// A folder of a git repository, as a kustomization names one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitFolder {
    pub url: String,
    pub revision: Option<String>,
    /// Never leaves the repository.
    pub folder: PathBuf,
    /// Whether the address itself says where the repository ends, and so is no file's.
    pub is_marked: bool,
}

impl GitFolder {
    pub fn parse(entry: &str) -> Option<Self> {
        let (address, query) = entry.split_once('?').unwrap_or((entry, ""));
        let address = address.strip_prefix("git::").unwrap_or(address);
        let (host, path) = split_host(address)?;
        let segment_end = |from: usize| path[from..].find('/').map_or(path.len(), |slash| from + slash);
        let after_suffix = path.match_indices(".git").map(|(at, _)| at + 4).find(|&end| segment_end(end) == end);
        let marked = path.find("_git/").map(|at| segment_end(at + 5)).or(path.find("//")).or(after_suffix);
        let end = match marked {
            Some(end) => end,
            None if host == "file://" => path.len(),
            None => segment_end(path.find('/')? + 1),
        };
        let folder = crate::source::normalize_path(Path::new(path[end..].trim_start_matches('/')));
        if end == 0 || !folder.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let parameter = |key: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs.find(|(name, value)| name == key && !value.is_empty()).map(|(_, value)| value.into_owned())
        };
        let revision = parameter("ref").or_else(|| parameter("version"));
        Some(Self { url: format!("{host}{}", &path[..end]), revision, folder, is_marked: marked.is_some() })
    }

    pub fn repository(&self) -> Remote {
        Remote::Git { url: self.url.clone(), revision: self.revision.clone() }
    }
}

/// The start of a git address with its separator, and the path that follows.
fn split_host(address: &str) -> Option<(String, &str)> {
    if let Some(path) = address.strip_prefix("file://") {
        return Some(("file://".into(), path));
    }
    let scheme = address.find("://").map_or(0, |at| at + 3);
    let rest = &address[scheme..];
    if let Some(path) = ["github.com/", "github.com:"].iter().find_map(|start| rest.strip_prefix(start))
        && !address.starts_with("ssh:")
    {
        return Some(("https://github.com/".into(), path));
    }
    if let Some(path) = ["git@github.com/", "git@github.com:"].iter().find_map(|start| rest.strip_prefix(start)) {
        return Some(("git@github.com:".into(), path));
    }
    let end = if scheme == 0 { rest.find([':', '/']) } else { rest.find('/') }?;
    let (host, path) = address.split_at(scheme + end + 1);
    Some((host.to_owned(), path))
}

pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

/// An address may carry a token before its host.
pub fn without_login(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host_start = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

/// Without the login, and without the parameters that may hold a token.
fn public_address(url: &str) -> String {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let revision = query.split('&').find(|pair| pair.starts_with("ref=") || pair.starts_with("version="));
    without_login(address) + &revision.map(|pair| format!("?{pair}")).unwrap_or_default()
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (address, version) = match self {
            Self::Schema(kind) => return write!(f, "the schema of {kind}"),
            Self::Base(url) | Self::File(url) => (public_address(url), &None),
            Self::Git { url, revision } => (public_address(url), revision),
            Self::Chart { repository, name, version } if name.is_empty() => (public_address(repository), version),
            Self::Chart { repository, name, version } => {
                (format!("{}/{name}", public_address(repository).trim_end_matches('/')), version)
            }
        };
        f.write_str(&address)?;
        version.iter().try_for_each(|version| write!(f, " {version}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_splits_into_repository_folder_and_revision() {
        let cases = [
            ("https://git.test/a/b//c/d?ref=v1&timeout=9", "https://git.test/a/b c/d v1"),
            ("https://git.test:8443/a/b/c/?version=x%2Fy", "https://git.test:8443/a/b c x/y"),
            ("git::https://git.test/a/b/c.git/d", "https://git.test/a/b/c.git d "),
            ("https://git.test/a/b.github.io/d", "https://git.test/a/b.github.io d "),
            ("https://git.test/a/b/_git/c/d", "https://git.test/a/b/_git/c d "),
            ("github.com/a/b/c?ref=main", "https://github.com/a/b c main"),
            ("git@github.com/a/b", "git@github.com:a/b  "),
            ("me@git.test:a/b.git//c", "me@git.test:a/b.git c "),
            ("ssh://git@git.test:22/a/b//c", "ssh://git@git.test:22/a/b c "),
            ("file:///srv/a/b//c?ref=v1", "file:///srv/a/b c v1"),
            ("file:///srv/a/b/c", "file:///srv/a/b/c  "),
        ];
        for (entry, expected) in cases {
            let GitFolder { url, folder, revision, .. } = GitFolder::parse(entry).unwrap();
            assert_eq!(format!("{url} {} {}", folder.display(), revision.unwrap_or_default()), expected);
        }
        for entry in ["https://git.test/a/b//../c", "https://git.test/a.yaml", "https://git.test", "é@"] {
            assert_eq!(GitFolder::parse(entry), None, "{entry}");
        }
    }

    #[test]
    fn no_token_is_shown() {
        let base = Remote::Base("https://me:hunter2@git.test/a/b@c?private_token=hunter2&ref=v1".into());
        assert_eq!(base.to_string(), "https://git.test/a/b@c?ref=v1");
    }
}
