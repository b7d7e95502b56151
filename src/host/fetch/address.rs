//! Which addresses may be fetched. They come from files, so none may become a flag or choose a program to run.

use url::{Position, Url};

use super::FetchError;
use crate::tools::{GitFolder, Remote, is_web_address};

/// git runs `ext::` and any unknown transport as a program.
pub const GIT_TRANSPORTS: [&str; 5] = ["https", "http", "ssh", "git", "file"];
/// Helm hands any other to a plugin.
const CHART_TRANSPORTS: [&str; 3] = ["https", "http", "oci"];
const WEB_TRANSPORTS: [&str; 2] = ["https", "http"];

/// Stands for the host of a `file://` address.
pub const THIS_MACHINE: &str = "this machine";

/// The `host[:port]` that a fetch starts at, or why it must not be tried.
pub fn host_of(remote: &Remote, catalog: &str) -> Result<String, FetchError> {
    match remote {
        Remote::Base(url) | Remote::File(url) => host_in(url, &WEB_TRANSPORTS),
        Remote::Git { url, revision } => {
            revision.as_deref().map(check_revision).transpose()?;
            git_host(url)
        }
        Remote::Chart { repository, name, version } => {
            check_text(version.as_deref().unwrap_or_default())?;
            check_text(name)?;
            let is_oci = repository.starts_with("oci://");
            if !(name.is_empty() && is_oci || name.split('/').all(is_name)) {
                return Err(FetchError::Refused("that is no name of a chart".into()));
            }
            host_in(repository, &CHART_TRANSPORTS)
        }
        Remote::Schema(gvk) if [&gvk.group, &gvk.version, &gvk.kind].iter().all(|part| is_name(part)) => {
            host_in(&super::web::schema_address(catalog, gvk), &WEB_TRANSPORTS)
        }
        Remote::Schema(_) => Err(FetchError::Refused("that is no name of a kind".into())),
    }
}

/// A kustomization's entry as a file or a repository, where its address leaves no doubt.
pub fn settle(remote: Remote) -> Remote {
    let Remote::Base(entry) = remote else { return remote };
    let path = entry.split('?').next().unwrap_or_default();
    let has_extension = [".yaml", ".yml", ".json"].iter().any(|extension| path.ends_with(extension));
    match GitFolder::parse(&entry) {
        _ if is_web_address(&entry) && has_extension => Remote::File(entry),
        Some(named) if named.is_marked || !is_web_address(&entry) || is_github_folder(&named) => named.repository(),
        _ => Remote::Base(entry),
    }
}

/// GitHub serves plain files only below these, and asking it for hundreds of pages would meet its rate limit.
fn is_github_folder(named: &GitFolder) -> bool {
    let is_file = ["raw", "blob", "releases"].iter().any(|folder| named.folder.starts_with(folder));
    named.url.starts_with("https://github.com/") && !is_file
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

fn check_text(text: &str) -> Result<(), FetchError> {
    if text.contains("${") || text.contains("{{") {
        return Err(FetchError::Refused("it holds a variable that is not filled in".into()));
    }
    if text.starts_with('-') || text.contains(char::is_control) {
        return Err(FetchError::Refused("it starts with a dash, or holds a control character".into()));
    }
    Ok(())
}

fn check_revision(revision: &str) -> Result<(), FetchError> {
    check_text(revision)?;
    // These would make it a refspec.
    if revision.starts_with('+') || revision.contains(':') {
        return Err(FetchError::Refused("that is no name of a revision".into()));
    }
    Ok(())
}

fn host_in(address: &str, transports: &[&str]) -> Result<String, FetchError> {
    check_text(address)?;
    let starts_with = |transport: &&str| address.strip_prefix(*transport).is_some_and(|rest| rest.starts_with("://"));
    let url = Url::parse(address).ok().filter(|_| transports.iter().any(starts_with));
    let Some(url) = url else {
        return Err(FetchError::Refused(format!(
            "its address is no URL of one of these kinds: {}",
            transports.join(", ")
        )));
    };
    if url.scheme() == "file" {
        return Ok(THIS_MACHINE.to_owned());
    }
    let host = &url[Position::BeforeHost..Position::AfterPort];
    // Programs differ on where a backslash ends the host, and git decodes an escaped dash before it calls ssh.
    let is_doubtful =
        address.contains('\\') || host.contains('%') || url.scheme() == "ssh" && url.username().contains('%');
    if host.is_empty() || host.starts_with('-') || url.username().starts_with('-') || is_doubtful {
        return Err(FetchError::Refused("its address names no plain host".into()));
    }
    Ok(host.to_owned())
}

/// Also takes ssh's short form, `user@host:path`.
fn git_host(address: &str) -> Result<String, FetchError> {
    check_text(address)?;
    let short = address.split_once(':').filter(|(_, path)| !path.starts_with([':', '-']) && !path.starts_with("//"));
    match short.filter(|(login, _)| login.len() > 1 && login.split('@').all(is_name)) {
        Some((login, _)) => Ok(login.rsplit('@').next().unwrap_or_default().to_owned()),
        None => host_in(address, &GIT_TRANSPORTS),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Gvk;

    fn git(url: &str, revision: &str) -> Option<String> {
        host_of(&Remote::Git { url: url.into(), revision: Some(revision.into()) }, "").ok()
    }

    fn chart(repository: &str, name: &str, version: &str) -> Option<String> {
        let (repository, name, version) = (repository.into(), name.into(), Some(version.into()));
        host_of(&Remote::Chart { repository, name, version }, "").ok()
    }

    #[test]
    fn the_host_is_told_without_the_login() {
        assert_eq!(git("https://me:word@git.test:8443/a", ">=1.0 <2").unwrap(), "git.test:8443");
        assert_eq!(git("git@git.test:a/b.git", "refs/tags/v1").unwrap(), "git.test");
        assert_eq!(git("file:///srv/a", "main").unwrap(), THIS_MACHINE);
        assert_eq!(chart("oci://depot.test/charts/web", "", "^1").unwrap(), "depot.test");
    }

    #[test]
    fn no_address_becomes_a_flag_or_a_program() {
        let urls = [
            "--upload-pack=x",
            "ext::sh -c x",
            "hg::https://git.test/a",
            "other://git.test/a",
            "ssh://-oProxyCommand=x/a",
            "ssh://%2DoProxyCommand=x/a",
            "ssh://-o@git.test/a",
            "git@-oProxyCommand=x:a",
            "git@git.test:-a",
            "https://git.test\\@other.test/a",
            "https://git.test/a\nb",
            "https://git.test/${REPO}",
            "/srv/a",
            "",
        ];
        assert_eq!(urls.map(|url| git(url, "main")), [const { None }; 14]);
        assert_eq!(
            ["--exec=x", "+main", "a:b"].map(|revision| git("https://git.test/a", revision)),
            [None, None, None]
        );
        let charts = [("s3://a.test", "web", "1"), ("https://a.test", "--debug", "1"), ("https://a.test", "../b", "1")];
        assert_eq!(charts.map(|(url, name, version)| chart(url, name, version)), [None, None, None]);
        assert!(host_of(&Remote::Schema(Gvk::new("../v1", "A")), "https://a.test").is_err());
    }

    #[test]
    fn only_a_doubtful_entry_is_tried_both_ways() {
        let settled = |entry: &str| settle(Remote::Base(entry.into()));
        assert!(matches!(settled("https://a.test/a/b/c.yaml?x=1"), Remote::File(_)));
        assert!(matches!(settled("https://a.test/a/b//c"), Remote::Git { .. }));
        assert!(matches!(settled("https://github.com/a/b/c?ref=v1"), Remote::Git { .. }));
        assert!(matches!(settled("https://github.com/a/b/releases/download/v1/c"), Remote::Base(_)));
        assert!(matches!(settled("git@a.test:a/b/c"), Remote::Git { .. }));
        assert!(matches!(settled("https://a.test/a/b/c?ref=v1"), Remote::Base(_)));
    }
}
