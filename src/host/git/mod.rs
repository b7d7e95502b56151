//! What git knows of a work tree, and how a revision or the index differs from it.
//!
//! Only plumbing that reads is run, with the repository's filters turned off, so no program of the repository's choice
//! starts and the work tree and index are untouched. Nothing that the user typed is an argument: a revision goes in on
//! standard input.

mod differences;
mod objects;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use self::differences::{Differences, Entry, Version};
use self::objects::Objects;
use crate::deploy::GitState;
use crate::source::{normalize_path, printable};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is needed to read a revision, and it is not installed")]
    NotInstalled,
    #[error("git cannot read {}: {message}", folder.display())]
    Refused { folder: PathBuf, message: String },
    #[error("`{}` is not a revision in this repository; a shallow clone may have to fetch it first", printable(.0))]
    UnknownRevision(String),
    #[error("`{}` and `{}` have no merge base in this clone; a shallow one must fetch more history", printable(.0), printable(.1))]
    NoMergeBase(String, String),
    #[error("this clone lacks the content of {} at that revision; fetch it first", .0.display())]
    MissingContent(PathBuf),
    #[error("the revision has a file outside its own tree: {}", printable(&.0.to_string_lossy()))]
    EscapingPath(PathBuf),
    #[error("cannot read the revision: {0}")]
    Io(#[from] io::Error),
}

/// A work tree in which git may look at files, since none of its filters will run.
struct WorkTree {
    /// With links resolved.
    top: PathBuf,
    /// The names of the configured filters.
    filters: Vec<OsString>,
    is_sparse: bool,
    index_file: Option<PathBuf>,
}

impl WorkTree {
    /// `inside` is any of its folders.
    fn open(inside: &Path) -> Result<Self, GitError> {
        let up = String::from_utf8_lossy(&output(inside, &["rev-parse", "--show-cdup"])?).trim_end().to_owned();
        let top = normalize_path(&dunce::canonicalize(inside)?.join(up));
        let config = output(&top, &["config", "-z", "--list"])?;
        let (mut filters, mut is_sparse) = (Vec::new(), false);
        for setting in records(&config) {
            let key = setting.split(|&byte| byte == b'\n').next().unwrap_or_default();
            if key == b"core.sparsecheckout" {
                is_sparse = !setting.ends_with(b"false");
            }
            let Some(rest) = key.strip_prefix(b"filter.") else { continue };
            let name = &rest[..rest.iter().rposition(|&byte| byte == b'.').unwrap_or_default()];
            // `-c` ends a key at its first `=`.
            if name.contains(&b'=') {
                let message = "a filter with `=` in its name cannot be turned off".to_owned();
                return Err(GitError::Refused { folder: top, message });
            }
            filters.push(path_of(name).into_os_string());
        }
        filters.dedup();
        Ok(Self { top, filters, is_sparse, index_file: None })
    }

    fn command(&self) -> Command {
        let mut command = git(&self.top);
        for filter in &self.filters {
            for setting in [".clean=", ".smudge=", ".process=", ".required=false"] {
                let parts = ["filter.".as_ref(), filter.as_os_str(), setting.as_ref()];
                command.arg("-c").arg(parts.into_iter().collect::<OsString>());
            }
        }
        command.envs(self.index_file.iter().map(|file| ("GIT_INDEX_FILE", file)));
        command
    }

    fn output(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, GitError> {
        run(self.command().args(arguments), input)
    }
}

/// The id of what a revision names at this moment. `A...B` is their merge base, and an empty side is `HEAD`.
pub fn commit_of(inside: &Path, revision: &str) -> Result<String, GitError> {
    resolve(inside, revision, &mut Objects::open(inside)?)
}

/// The branch that pull requests most likely go to.
pub fn default_branch(inside: &Path) -> Option<&'static str> {
    let mut objects = Objects::open(inside).ok()?;
    let mut names = ["origin/HEAD", "origin/main", "origin/master", "main", "master"].into_iter();
    names.find(|name| objects.read(name).is_ok_and(|found| found.is_some()))
}

fn resolve(inside: &Path, revision: &str, objects: &mut Objects) -> Result<String, GitError> {
    let mut id_of = |name: &str| {
        let is_one_line = !name.is_empty() && !name.contains(char::is_control);
        let object = if is_one_line { objects.read(name)? } else { None };
        object.filter(|it| it.kind != "blob").map(|it| it.id).ok_or_else(|| GitError::UnknownRevision(name.into()))
    };
    let Some((ours, theirs)) = revision.split_once("...") else { return id_of(revision) };
    let [ours, theirs] = [ours, theirs].map(|side| if side.is_empty() { "HEAD" } else { side });
    let base = output(inside, &["merge-base", &id_of(ours)?, &id_of(theirs)?]);
    let base = base.map_err(|_| GitError::NoMergeBase(ours.into(), theirs.into()))?;
    Ok(String::from_utf8_lossy(&base).trim().to_owned())
}

/// The parts of what `-z` prints.
fn records(printed: &[u8]) -> impl Iterator<Item = &[u8]> {
    printed.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// Shuts the two ways in which a repository's own configuration could still start a program: a file-system
/// monitor, and the transport with which a partial clone fetches what it lacks.
fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(["--no-pager", "-c", "core.fsmonitor=false"]);
    command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("GIT_OPTIONAL_LOCKS", "0")]);
    // Set when we run in a git hook, where they may be relative to another folder.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

fn launch_error(error: io::Error) -> GitError {
    if error.kind() == io::ErrorKind::NotFound { GitError::NotInstalled } else { error.into() }
}

fn output(folder: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    run(git(folder).args(arguments), &[])
}

fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, GitError> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(launch_error)?;
    let stdin = child.stdin.take().filter(|_| !input.is_empty());
    let output = std::thread::scope(|scope| {
        if let Some(mut stdin) = stdin {
            // If git stops reading, its status says why.
            scope.spawn(move || _ = stdin.write_all(input));
        }
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let message = printable(message.trim().trim_start_matches("fatal: ")).into_owned();
    Err(GitError::Refused { folder: command.get_current_dir().map(Path::to_owned).unwrap_or_default(), message })
}

/// Whatever git cannot or will not say is left empty.
pub fn state(top: PathBuf) -> GitState {
    let lines = |arguments: &[&str]| {
        let printed = output(&top, arguments).unwrap_or_default();
        let text = String::from_utf8_lossy(&printed);
        text.lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(a, b)| (a.to_owned(), b.to_owned()))
            .collect::<Vec<_>>()
    };
    let (remotes, references) = rayon::join(
        || lines(&["config", "--get-regexp", r"^remote\..*\.(push)?url$"]),
        || lines(&["show-ref", "--head", "--tags", "--dereference"]),
    );
    let head = references.iter().find(|(_, name)| name == "HEAD").map(|(commit, _)| commit.clone());
    let (mut tags_at_head, mut tags_elsewhere) = (Vec::new(), Vec::new());
    for (commit, name) in &references {
        let tags = if Some(commit) == head.as_ref() { &mut tags_at_head } else { &mut tags_elsewhere };
        tags.extend(name.strip_prefix("refs/tags/").map(|tag| tag.trim_end_matches("^{}").to_owned()));
    }
    let remotes = remotes.into_iter().map(|(_, url)| url).collect();
    GitState { top: Some(top), remotes, head, tags_at_head, tags_elsewhere }
}
