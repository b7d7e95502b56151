//! The paths at which a revision, or the index, differs from the work tree.
//!
//! Whatever git does not compare stays as it is on disk: ignored files, and what a sparse checkout leaves out.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::{GitError, Objects, WorkTree, path_of, records, resolve, run};
use crate::host::read::read_bounded;
use crate::host::walk::is_candidate;
use crate::source::ReadError;

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/";

#[derive(Clone, Copy, Debug)]
pub enum Version<'a> {
    Revision(&'a str),
    /// What is staged.
    Index,
}

/// What a version has at a path.
#[derive(Debug, PartialEq)]
pub enum Entry {
    /// Nothing, there or below.
    Absent,
    File {
        content: Result<Vec<u8>, ReadError>,
        is_executable: bool,
    },
    Link(PathBuf),
    /// One that the disk lacks, so it holds only the entries below it.
    Folder,
}

#[derive(Debug, Default)]
pub struct Differences {
    /// The top of the work tree. It has its links resolved, as all paths here do.
    pub top: PathBuf,
    pub entries: BTreeMap<PathBuf, Entry>,
    /// What may differ and is taken from the disk all the same, with the reason.
    pub unread: Vec<(PathBuf, &'static str)>,
}

#[derive(Clone, Copy, PartialEq)]
enum FileMode {
    Plain,
    Executable,
    Link,
    Submodule,
}

/// One line of a tree or of the index.
struct Tracked<'a> {
    mode: FileMode,
    id: &'a str,
}

/// What git's attributes do to a file on its way to the disk.
#[derive(Clone, Copy, Default)]
struct Conversion {
    has_filter: bool,
    /// Line ends, an encoding or `$Id$`, which git converts by itself.
    is_built_in: bool,
}

impl Differences {
    /// `inside` is any folder of the work tree.
    pub fn new(inside: &Path, version: Version<'_>) -> Result<Self, GitError> {
        let mut tree = WorkTree::open(inside)?;
        if matches!(version, Version::Index) {
            // `git commit -a` stages into a file of its own, and tells its hooks which.
            tree.index_file = std::env::var_os("GIT_INDEX_FILE").map(|file| tree.top.join(file));
        }
        let mut differences = Self { top: tree.top.clone(), ..Self::default() };
        differences.add(&tree, version)?;
        Ok(differences)
    }

    fn add(&mut self, tree: &WorkTree, version: Version<'_>) -> Result<(), GitError> {
        let mut objects = Objects::open(&tree.top)?;
        let commit = match version {
            Version::Revision(revision) => Some(resolve(&tree.top, revision, &mut objects)?),
            Version::Index => None,
        };
        let listing = match &commit {
            Some(commit) => tree.output(&["ls-tree", "-r", "-z", "--full-tree", commit], &[])?,
            None => tree.output(&["ls-files", "-z", "--stage"], &[])?,
        };
        let tracked: FxHashMap<_, _> = records(&listing).filter_map(Tracked::parse).collect();
        let suspects = suspects(tree, commit.as_deref())?;
        let conversions = conversions(tree, suspects.iter().filter(|name| tracked.contains_key(&name[..])))?;
        let mut added = Vec::new();
        for name in &suspects {
            let relative = path_of(name);
            if !relative.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(GitError::EscapingPath(relative));
            }
            match tracked.get(&name[..]) {
                None => added.push(&name[..]),
                Some(own) if own.mode == FileMode::Submodule => {}
                Some(own) => {
                    let conversion = conversions.get(name).copied().unwrap_or_default();
                    self.add_file(tree, &relative, own, conversion, &mut objects)?;
                }
            }
        }
        self.add_absent(tree, &added, &tracked);
        for (&name, own) in tracked.iter().filter(|(_, own)| own.mode == FileMode::Submodule) {
            self.add_submodule(tree.top.join(path_of(name)), own.id)?;
        }
        Ok(())
    }

    fn add_file(
        &mut self,
        tree: &WorkTree,
        relative: &Path,
        tracked: &Tracked<'_>,
        conversion: Conversion,
        objects: &mut Objects,
    ) -> Result<(), GitError> {
        let path = tree.top.join(relative);
        let is_executable = tracked.mode == FileMode::Executable;
        let file = |content| Entry::File { content, is_executable };
        let entry = match objects.read(tracked.id)?.map(|object| object.content) {
            None if is_candidate(&path) => return Err(GitError::MissingContent(relative.to_owned())),
            None => file(Err(ReadError::Io("this clone lacks its content at that revision; fetch it first".into()))),
            Some(None) => file(Err(ReadError::TooLarge)),
            Some(Some(target)) if tracked.mode == FileMode::Link => {
                // Where links are not supported, git checks one out as a file.
                let as_file = || read_plain(&path).map(|text| path_of(&text));
                if fs::read_link(&path).ok().or_else(as_file) == Some(path_of(&target)) {
                    return Ok(());
                }
                Entry::Link(path_of(&target))
            }
            Some(Some(stored)) => {
                let on_disk = read_plain(&path);
                if on_disk.as_ref() == Some(&stored) {
                    return Ok(());
                }
                match checked_out(tree, relative, tracked.id, stored, on_disk.as_deref(), conversion) {
                    Ok(content) if on_disk.as_ref() == Some(&content) => return Ok(()),
                    Ok(content) => file(Ok(content)),
                    Err(why) => {
                        self.unread.push((path, why));
                        return Ok(());
                    }
                }
            }
        };
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != tree.top) {
            if !fs::symlink_metadata(folder).is_ok_and(|facts| facts.is_dir()) {
                self.entries.insert(folder.to_owned(), Entry::Folder);
            }
        }
        self.entries.insert(path, entry);
        Ok(())
    }

    /// A folder that the version has no file in is absent as a whole, with whatever is ignored in it.
    fn add_absent(&mut self, tree: &WorkTree, added: &[&[u8]], tracked: &FxHashMap<&[u8], Tracked<'_>>) {
        if added.is_empty() {
            return;
        }
        let known: FxHashSet<_> = tracked.keys().flat_map(|&name| folders_of(name)).collect();
        for &name in added {
            let highest = folders_of(name).find(|folder| !known.contains(folder)).unwrap_or(name);
            self.entries.entry(tree.top.join(path_of(highest))).or_insert(Entry::Absent);
        }
    }

    /// One that is not checked out is empty on both sides.
    fn add_submodule(&mut self, folder: PathBuf, commit: &str) -> Result<(), GitError> {
        if !folder.join(".git").exists() {
            return Ok(());
        }
        match self.add(&WorkTree::open(&folder)?, Version::Revision(commit)) {
            Err(GitError::UnknownRevision(_)) => {
                self.unread.push((folder, "this submodule lacks the commit that it was at"));
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl<'a> Tracked<'a> {
    /// Reads `MODE TYPE ID<tab>PATH` of a tree, or `MODE ID STAGE<tab>PATH` of the index.
    fn parse(record: &'a [u8]) -> Option<(&'a [u8], Self)> {
        let tab = record.iter().position(|&byte| byte == b'\t')?;
        let mut words = str::from_utf8(&record[..tab]).ok()?.split(' ');
        let mode = match words.next()? {
            "100755" => FileMode::Executable,
            "120000" => FileMode::Link,
            "160000" => FileMode::Submodule,
            _ => FileMode::Plain,
        };
        Some((&record[tab + 1..], Self { mode, id: words.max_by_key(|word| word.len())? }))
    }
}

/// The highest first.
fn folders_of(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', name).map(|slash| &name[..slash])
}

/// The paths that may differ. git also names those that were only touched.
fn suspects(tree: &WorkTree, commit: Option<&str>) -> Result<Vec<Vec<u8>>, GitError> {
    let mut arguments = vec![if commit.is_some() { "diff-index" } else { "diff-files" }];
    arguments.extend(["-z", "--name-status", "--no-renames", "--ignore-submodules=dirty"]);
    arguments.extend(commit.into_iter().chain(["--"]));
    let printed = tree.output(&arguments, &[])?;
    let printed: Vec<_> = records(&printed).collect();
    let (mut suspects, mut deleted) = (Vec::new(), Vec::new());
    for pair in printed.chunks_exact(2) {
        match (pair[0], pair[1]) {
            (b"D", name) => deleted.push(name.to_vec()),
            // A file that is changed and yet not there is outside a sparse checkout.
            (_, name) if tree.is_sparse && fs::symlink_metadata(tree.top.join(path_of(name))).is_err() => {}
            (_, name) => suspects.push(name.to_vec()),
        }
    }
    if tree.is_sparse
        && let Ok(within) = tree.output(&["sparse-checkout", "check-rules", "-z"], &zero_ended(deleted.iter()))
    {
        deleted = records(&within).map(<[u8]>::to_vec).collect();
    }
    let untracked = tree.output(&["ls-files", "-z", "--others", "--exclude-standard"], &[])?;
    suspects.extend(deleted.into_iter().chain(records(&untracked).map(<[u8]>::to_vec)));
    suspects.sort();
    suspects.dedup();
    Ok(suspects)
}

fn zero_ended<'a>(names: impl Iterator<Item = &'a Vec<u8>>) -> Vec<u8> {
    names.flat_map(|name| name.iter().copied().chain([0])).collect()
}

fn conversions<'a>(
    tree: &WorkTree,
    names: impl Iterator<Item = &'a Vec<u8>>,
) -> Result<FxHashMap<Vec<u8>, Conversion>, GitError> {
    let (input, mut conversions) = (zero_ended(names), FxHashMap::<_, Conversion>::default());
    if input.is_empty() {
        return Ok(conversions);
    }
    let arguments = ["check-attr", "-z", "--stdin", "filter", "eol", "ident", "working-tree-encoding"];
    let printed = tree.output(&arguments, &input)?;
    for answer in printed.split(|&byte| byte == 0).collect::<Vec<_>>().chunks_exact(3) {
        let conversion = conversions.entry(answer[0].to_vec()).or_default();
        match (answer[1], answer[2]) {
            (_, b"unspecified" | b"unset" | b"lf") => {}
            (b"filter", name) => conversion.has_filter = tree.filters.contains(&path_of(name).into_os_string()),
            _ => conversion.is_built_in = true,
        }
    }
    Ok(conversions)
}

fn read_plain(path: &Path) -> Option<Vec<u8>> {
    let facts = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    read_bounded(fs::File::open(path).ok()?, facts.len().min(1 << 20) as usize).ok()
}

/// What a checkout would make of a stored file, or why that cannot be told.
fn checked_out(
    tree: &WorkTree,
    relative: &Path,
    id: &str,
    stored: Vec<u8>,
    on_disk: Option<&[u8]>,
    conversion: Conversion,
) -> Result<Vec<u8>, &'static str> {
    // Without git-lfs, the disk has pointers too.
    if let Some(hash) = lfs_hash(&stored).filter(|_| on_disk.is_none_or(|text| lfs_hash(text).is_none())) {
        let same = on_disk.filter(|content| format!("{:x}", Sha256::digest(content)) == hash);
        let content = same.map(<[u8]>::to_vec).or_else(|| lfs_object(tree, hash));
        return content.ok_or("this clone lacks its content in Git LFS");
    }
    if conversion.has_filter && lfs_hash(&stored).is_none() {
        return Err("only a git filter could tell its content, and kubeloupe runs none");
    }
    // `core.autocrlf` converts without any attribute.
    let has_crlf = |text: &[u8]| memchr::memmem::find(text, b"\r\n").is_some();
    if !conversion.is_built_in && !on_disk.is_some_and(has_crlf) {
        return Ok(stored);
    }
    let mut flag = OsString::from("--path=");
    flag.push(relative);
    Ok(run(tree.command().args(["cat-file", "--filters"]).arg(flag).arg(id), &[]).unwrap_or(stored))
}

fn lfs_hash(pointer: &[u8]) -> Option<&str> {
    let text = str::from_utf8(pointer.strip_prefix(LFS_POINTER.as_bytes())?).ok()?;
    let hash = text.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
    (hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(hash)
}

fn lfs_object(tree: &WorkTree, hash: &str) -> Option<Vec<u8>> {
    let store = tree.output(&["rev-parse", "--git-common-dir"], &[]).ok()?;
    let store = tree.top.join(path_of(store.trim_ascii_end())).join("lfs/objects");
    read_plain(&store.join(&hash[..2]).join(&hash[2..4]).join(hash))
}
