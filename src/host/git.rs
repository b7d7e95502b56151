//! The files of a git revision, copied into a temporary folder.
//!
//! Only plumbing that reads objects is run, so no hook, filter or pager comes into play and the work tree and index
//! are untouched. Nothing that the user typed is an argument: a revision goes in on standard input.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use tempfile::TempDir;

use crate::deploy::GitState;
use crate::source::{limits, normalize_path, printable};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git is needed to read a revision, and it is not installed")]
    NotInstalled,
    #[error("git cannot read {}: {message}", folder.display())]
    Refused { folder: PathBuf, message: String },
    #[error("`{}` is not a revision in this repository; a shallow clone may have to fetch it first", printable(.0))]
    UnknownRevision(String),
    #[error("this clone lacks the content of {} at that revision; fetch it first", .0.display())]
    MissingContent(PathBuf),
    #[error("the revision has a file outside its own tree: {}", printable(&.0.to_string_lossy()))]
    EscapingPath(PathBuf),
    #[error("cannot copy the revision: {0}")]
    Io(#[from] io::Error),
}

/// A copy of one revision, removed on drop.
#[derive(Debug)]
pub struct Checkout {
    work_tree: PathBuf,
    folder: TempDir,
    /// Submodules and files past the size limit, as the paths that they would have in the copy.
    pub left_out: Vec<PathBuf>,
}

struct TreeEntry {
    mode: String,
    id: String,
    path: PathBuf,
}

impl Checkout {
    /// `inside` is any folder of the repository's work tree.
    pub fn new(inside: &Path, revision: &str) -> Result<Self, GitError> {
        let up = String::from_utf8_lossy(&output(inside, &["rev-parse", "--show-cdup"])?).trim_end().to_owned();
        let work_tree = normalize_path(&inside.canonicalize()?.join(up));
        let mut objects = Objects::open(&work_tree)?;
        let is_one_line = !revision.is_empty() && !revision.contains(char::is_control);
        let commit = if is_one_line { objects.read(revision)? } else { None };
        let commit = commit.filter(|it| it.kind != "blob").ok_or_else(|| GitError::UnknownRevision(revision.into()))?;
        let listing = output(&work_tree, &["ls-tree", "-r", "-z", "--full-tree", &commit.id])?;
        let entries: Vec<_> = listing.split(|&byte| byte == 0).filter_map(TreeEntry::parse).collect();

        let folder = tempfile::Builder::new().prefix("kubeloupe-").tempdir()?;
        let mut checkout = Self { work_tree, folder, left_out: Vec::new() };
        // Every folder is made before any link, so that nothing is ever written through a link.
        for entry in &entries {
            if !entry.path.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(GitError::EscapingPath(entry.path.clone()));
            }
            checkout.folder.path().join(&entry.path).parent().map_or(Ok(()), fs::create_dir_all)?;
        }
        entries.iter().try_for_each(|entry| checkout.copy(entry, &mut objects))?;
        Ok(checkout)
    }

    fn copy(&mut self, entry: &TreeEntry, objects: &mut Objects) -> Result<(), GitError> {
        let missing = || GitError::MissingContent(entry.path.clone());
        let is_submodule = entry.mode == "160000";
        let content = if is_submodule { None } else { objects.read(&entry.id)?.ok_or_else(missing)?.content };
        let path = self.folder.path().join(&entry.path);
        match content {
            None => self.left_out.push(path),
            #[cfg(unix)]
            Some(target) if entry.mode == "120000" => std::os::unix::fs::symlink(path_of(&target), path)?,
            Some(bytes) => fs::File::create_new(path)?.write_all(&bytes)?,
        }
        Ok(())
    }

    /// Where a path of the work tree is in the copy, whether or not the revision has it.
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Some(self.folder.path().join(real.strip_prefix(&self.work_tree).ok()?).components().collect())
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }
}

impl TreeEntry {
    /// Reads `MODE TYPE ID<tab>PATH`.
    fn parse(record: &[u8]) -> Option<Self> {
        let tab = record.iter().position(|&byte| byte == b'\t')?;
        let mut words = str::from_utf8(&record[..tab]).ok()?.split(' ');
        Some(Self { mode: words.next()?.into(), id: words.nth(1)?.into(), path: path_of(&record[tab + 1..]) })
    }
}

/// The id of what a revision names at this moment.
pub fn commit_of(inside: &Path, revision: &str) -> Result<Vec<u8>, GitError> {
    output(inside, &["rev-parse", "--verify", "--end-of-options", revision])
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
    let output = git(folder).args(arguments).output().map_err(launch_error)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let message = printable(message.trim().trim_start_matches("fatal: ")).into_owned();
    Err(GitError::Refused { folder: folder.to_owned(), message })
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

struct GitObject {
    id: String,
    kind: String,
    /// None past the file size limit.
    content: Option<Vec<u8>>,
}

/// A running `git cat-file --batch`.
struct Objects {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    fn open(folder: &Path) -> Result<Self, GitError> {
        let mut command = git(folder);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().map_err(launch_error)?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).ok_or(io::Error::other("no pipe"))?;
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    fn read(&mut self, name: &str) -> io::Result<Option<GitObject>> {
        self.requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let words: Vec<_> = header.split_whitespace().collect();
        let [id, kind, size] = words[..] else { return Ok(None) };
        let Ok(size) = size.parse::<u64>() else { return Ok(None) };
        let mut content = (size <= limits::FILE_BYTES).then(Vec::new);
        let mut body = self.replies.by_ref().take(size);
        match &mut content {
            Some(bytes) => drop(body.read_to_end(bytes)?),
            None => drop(io::copy(&mut body, &mut io::sink())?),
        }
        self.replies.skip_until(b'\n')?;
        Ok(Some(GitObject { id: id.into(), kind: kind.into(), content }))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It only reads, so there is nothing for it to finish.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
