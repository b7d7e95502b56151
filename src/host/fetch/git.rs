//! One revision of a git repository, through the user's git and its logins.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::address::GIT_TRANSPORTS;
use super::cache::{Record, name_from};
use super::{Brought, Downloader, FetchError, range};
use crate::source::limits;
use crate::tools::Remote;

const GIT_FOLDER: &str = ".git";

pub fn is_whole_commit(text: &str) -> bool {
    text.len() == 40 && is_commit(text)
}

fn is_commit(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What a revision means on the server.
#[derive(Debug, PartialEq)]
struct Resolved {
    name: String,
    commit: Option<String>,
    is_moving: bool,
}

/// `listed` is what `git ls-remote` printed. As for git, a tag comes before a branch.
fn resolve(revision: &str, listed: &str) -> Result<Resolved, FetchError> {
    let references: Vec<_> = listed.lines().filter_map(|line| line.split_once('\t')).collect();
    let find = |name: String, is_moving: bool| {
        // An annotated tag is followed by a line with its commit.
        let (commit, _) = references.iter().rfind(|(_, known)| known.trim_end_matches("^{}") == name)?;
        Some(Resolved {
            commit: Some((*commit).to_owned()),
            is_moving: is_moving || !name.starts_with("refs/tags/"),
            name,
        })
    };
    let mut exact = ["", "refs/tags/", "refs/heads/"].into_iter();
    if let Some(resolved) = exact.find_map(|folder| find(format!("{folder}{revision}"), false)) {
        return Ok(resolved);
    }
    if !range::is_range(revision) {
        return Ok(Resolved { name: revision.to_owned(), commit: None, is_moving: !is_commit(revision) });
    }
    let tags = references.iter().filter_map(|(_, name)| name.strip_prefix("refs/tags/"));
    let best = range::best_tag(revision, tags).and_then(|tag| find(format!("refs/tags/{tag}"), true));
    best.ok_or_else(|| FetchError::Failed("none of its tags is in that range".into()))
}

/// `listed` is what `git ls-tree -r -l -z` printed. A small pack can hold a huge tree.
fn check_size(listed: &str) -> Result<(), FetchError> {
    let size = |row: &str| row.split_whitespace().nth(3).and_then(|size| size.parse::<u64>().ok()).unwrap_or(0);
    let bytes = listed.split_terminator('\0').map(size).fold(0, u64::saturating_add);
    if bytes > limits::FETCHED_BYTES || listed.matches('\0').count() > limits::FILES {
        return Err(FetchError::TooLarge);
    }
    Ok(())
}

impl Downloader {
    pub(super) fn repository(&self, remote: &Remote, url: &str, revision: Option<&str>) -> Result<Brought, FetchError> {
        let entry = self.cache.start_entry()?;
        let git = |arguments: &[&str]| self.run(git_in(entry.path()).args(arguments), entry.path());
        git(&["init", "--quiet", "--bare", "--template="])?;
        let resolved = match revision.filter(|&revision| revision != "HEAD") {
            Some(commit) if is_whole_commit(commit) => resolve(commit, ""),
            Some(revision) => resolve(revision, &git(&["ls-remote", "--heads", "--tags", "--", url])?),
            None => resolve("HEAD", &git(&["ls-remote", "--", url, "HEAD"])?),
        }?;
        if let Some(version) = resolved.commit.and_then(|commit| self.cache.confirm(remote, &commit)) {
            return Ok(Brought::Unchanged(version));
        }
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        let fetched = match git(&[&fetch[..], &["--depth=1", "--", url, &resolved.name]].concat()) {
            Ok(_) => "FETCH_HEAD",
            // A server may give out no single commit, and none does by a short name.
            Err(FetchError::Failed(_)) if is_commit(&resolved.name) => {
                git(&[&fetch[..], &["--", url, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"]].concat())?;
                &resolved.name
            }
            // A plain web server cannot leave the history out.
            Err(FetchError::Failed(_)) if url.starts_with("http") => {
                git(&[&fetch[..], &["--", url, &resolved.name]].concat())?;
                "FETCH_HEAD"
            }
            Err(error) => return Err(error),
        };
        let commit = git(&["rev-parse", "--verify", "--quiet", &format!("{fetched}^{{commit}}")]);
        let commit = commit.map_err(|_| FetchError::Failed("it has no such commit".into()))?.trim().to_owned();
        check_size(&git(&["ls-tree", "-r", "-l", "-z", &commit])?)?;

        let name = name_from(url.trim_end_matches('/').trim_end_matches(".git"));
        fs::create_dir(entry.path().join(&name))?;
        // The repository's own attributes could otherwise call any filter that the user has installed.
        fs::create_dir_all(entry.path().join(GIT_FOLDER).join("info"))?;
        fs::write(entry.path().join(GIT_FOLDER).join("info/attributes"), "* -filter -ident\n")?;
        git(&[&format!("--work-tree={name}"), "read-tree", "--reset", "-u", "--no-recurse-submodules", &commit])?;
        fs::remove_dir_all(entry.path().join(GIT_FOLDER))?;
        let record =
            Record { name, version: commit.clone(), identity: commit, is_moving: resolved.is_moving, crds: Vec::new() };
        self.publish(entry, remote, record)
    }
}

fn git_in(entry: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(entry);
    // Set when we run in a git hook.
    for name in ["GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
        command.env_remove(name);
    }
    command.env("GIT_DIR", entry.join(GIT_FOLDER)).env("GIT_TERMINAL_PROMPT", "0");
    command.env("GIT_ALLOW_PROTOCOL", GIT_TRANSPORTS.join(":"));
    for setting in ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.autocrlf=false", "maintenance.auto=false"]
    {
        command.args(["-c", setting]);
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tag_or_a_commit_stays_where_it_is() {
        let listed = "a\trefs/heads/main\nb\trefs/heads/v1\nc\trefs/tags/v1\nd\trefs/tags/v1^{}\ne\trefs/tags/v1.1\n";
        let of = |revision| resolve(revision, listed).map(|it| (it.commit.unwrap_or_default(), it.is_moving)).ok();
        let found = ["main", "v1", "refs/heads/v1", "1.x", "0a1b2c3", "refs/pull/1/head"].map(|it| of(it).unwrap());
        let expected = [("a", true), ("d", false), ("b", true), ("e", true), ("", false), ("", true)];
        assert_eq!(found, expected.map(|(commit, is_moving)| (commit.to_owned(), is_moving)));
        assert_eq!(of("2.x"), None);
    }

    #[test]
    fn a_huge_tree_is_not_checked_out() {
        let row = |size: u64| format!("100644 blob 0a1b {size}\ta b.yaml\0");
        assert_eq!(check_size(&(row(9) + "160000 commit 0a1b -\tmodule\0")), Ok(()));
        assert_eq!(check_size(&row(limits::FETCHED_BYTES / 2).repeat(3)), Err(FetchError::TooLarge));
        assert_eq!(check_size(&row(0).repeat(limits::FILES + 1)), Err(FetchError::TooLarge));
    }
}
