//! The fetched copies, in the user's cache folder.
//!
//! An entry is a folder `KEY-TIME`. It is filled elsewhere and appears by one rename, and its files never change, so a
//! reader needs no lock. Of the entries with one key the latest counts; the others stay a while for those who read them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::manifest::GroupKind;
use crate::tools::{FetchedCopy, Remote};

/// The version of the format is in the folder's name.
const FOLDER: &str = "kubeloupe/fetched-v1";
const UNFINISHED: &str = ".unfinished";
/// Its time of change is the time of the last fetch.
const RECORD: &str = ".entry.json";
/// How long a replaced or unfinished entry may still be in another process's use.
const GRACE: Duration = Duration::from_hours(24);

#[derive(Clone, Debug)]
pub struct FetchCache(PathBuf);

/// The name of the latest entry for each key.
pub type Index = BTreeMap<String, String>;

/// Holds no address, since one may carry a login.
#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// Of the file or folder in the entry.
    pub name: String,
    pub version: String,
    /// What tells this content from any other.
    pub identity: String,
    pub is_moving: bool,
    /// `Kind.group` for each numbered file of CRDs.
    pub crds: Vec<String>,
}

impl FetchCache {
    pub fn of_user() -> Option<Self> {
        // What a developer has fetched must not decide a test, so one sees only a cache that is named for it.
        let base = dirs::cache_dir().filter(|_| !cfg!(test) || std::env::var_os("XDG_CACHE_HOME").is_some())?;
        Some(Self::at(&base.join(FOLDER)))
    }

    /// kustomize knows files by their real paths, so the links on the way are resolved.
    pub fn at(folder: &Path) -> Self {
        let real = |above: &Path| {
            let real = dunce::canonicalize(above).ok()?;
            Some(real.iter().chain(folder.strip_prefix(above).ok()?).collect())
        };
        Self(folder.ancestors().find_map(real).unwrap_or_else(|| folder.to_owned()))
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    fn entry_names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| name.contains('-'));
        names.sort();
        names
    }

    pub fn index(&self) -> Index {
        self.entry_names().into_iter().filter_map(|name| Some((name.split_once('-')?.0.to_owned(), name))).collect()
    }

    fn record(&self, index: &Index, remote: &Remote) -> Option<(PathBuf, Record)> {
        let entry = self.0.join(index.get(&key_of(remote))?);
        let record: Record = serde_json::from_slice(&fs::read(entry.join(RECORD)).ok()?).ok()?;
        entry.join(&record.name).exists().then_some((entry, record))
    }

    pub fn copy(&self, index: &Index, remote: &Remote) -> Option<FetchedCopy> {
        let (entry, Record { name, version, is_moving, crds, .. }) = self.record(index, remote)?;
        let crds = crds.iter().enumerate().map(|(position, kind)| (GroupKind::parse(kind), crd_file(&entry, position)));
        Some(FetchedCopy {
            remote: remote.clone(),
            path: entry.join(name),
            fetched_at: entry.join(RECORD).metadata().and_then(|facts| facts.modified()).ok()?,
            crds: crds.collect(),
            version,
            is_moving,
        })
    }

    /// If the entry already has this content, notes that it was current just now, and returns its version.
    pub fn confirm(&self, remote: &Remote, identity: &str) -> Option<String> {
        let (entry, record) = self.record(&self.index(), remote).filter(|(_, record)| record.identity == identity)?;
        let file = fs::File::options().append(true).open(entry.join(RECORD)).ok()?;
        file.set_modified(SystemTime::now()).ok().map(|()| record.version)
    }

    /// A folder that is removed unless it is published. Private repositories land here, so only the user may read it.
    pub fn start_entry(&self) -> io::Result<TempDir> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(self.0.join(UNFINISHED))?;
        tempfile::tempdir_in(self.0.join(UNFINISHED))
    }

    pub fn publish(&self, entry: TempDir, remote: &Remote, record: &Record) -> io::Result<()> {
        seal(entry.path(), &entry.path().join(&record.name))?;
        fs::write(entry.path().join(RECORD), serde_json::to_vec(record)?)?;
        let key = key_of(remote);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        // The clock may have been set back.
        let latest = self.index().get(&key).and_then(|name| name.split_once('-')?.1.parse::<u128>().ok());
        let time = latest.map_or(now, |latest| now.max(latest + 1));
        fs::rename(entry.path(), self.0.join(format!("{key}-{time:013}")))
    }

    /// Removes what was replaced long ago, and what a killed fetch left unfinished.
    pub fn sweep(&self) {
        let is_old = |path: &Path| {
            let age = path.metadata().and_then(|facts| facts.modified()).ok().and_then(|time| time.elapsed().ok());
            age.is_some_and(|age| age > GRACE)
        };
        for pair in self.entry_names().windows(2) {
            if pair[0].split('-').next() == pair[1].split('-').next() && is_old(&self.0.join(&pair[1])) {
                _ = fs::remove_dir_all(self.0.join(&pair[0]));
            }
        }
        for entry in fs::read_dir(self.0.join(UNFINISHED)).into_iter().flatten().flatten() {
            if is_old(&entry.path()) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

pub fn crd_file(entry: &Path, position: usize) -> PathBuf {
    entry.join(format!(".crds/{position}.yaml"))
}

pub fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Spellings that surely mean the same share a key.
fn key_of(remote: &Remote) -> String {
    let parts = match remote {
        Remote::Base(url) | Remote::File(url) => ["file".into(), url.clone(), String::new()],
        Remote::Git { url, revision } => {
            ["git".into(), url.trim_end_matches('/').into(), revision.clone().unwrap_or_default()]
        }
        Remote::Chart { repository, name, version } => {
            ["chart".into(), super::chart::address(repository, name), version.clone().unwrap_or_default()]
        }
        Remote::Schema(gvk) => ["schema".into(), gvk.api_version().into(), gvk.kind.to_string()],
    };
    digest(parts.join("\0").as_bytes())[..32].to_owned()
}

/// A name for the content, from the end of its address. It is one harmless component, and none of the entry's own.
pub fn name_from(address: &str) -> String {
    let last = address.split('?').next().unwrap_or_default().trim_end_matches('/').rsplit(['/', ':', '@']).next();
    let harmless = last.unwrap_or_default().chars().filter(|&c| c.is_ascii_alphanumeric() || "._-".contains(c));
    let name: String = harmless.take(80).collect();
    Some(name.trim_matches('.')).filter(|name| !name.is_empty()).unwrap_or("content").to_owned()
}

/// Makes each file read-only, and removes each symbolic link that does not stay inside `content` wherever that is moved.
fn seal(folder: &Path, content: &Path) -> io::Result<()> {
    let mut links = Vec::new();
    for entry in ignore::WalkBuilder::new(folder).standard_filters(false).build() {
        let entry = entry.map_err(io::Error::other)?;
        let facts = entry.path().symlink_metadata()?;
        if facts.is_symlink() {
            links.push(entry.into_path());
        } else if facts.is_file() {
            let mut permissions = facts.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(entry.path(), permissions)?;
        }
    }
    let stays = |link: &Path| {
        let is_relative = fs::read_link(link).is_ok_and(|target| target.is_relative());
        is_relative && dunce::canonicalize(link).is_ok_and(|real| real.starts_with(content))
    };
    links.retain(|link| !stays(link));
    links.iter().try_for_each(fs::remove_file)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn publish(cache: &FetchCache, remote: &Remote, text: &str, fill: impl FnOnce(&Path)) -> FetchedCopy {
        let entry = cache.start_entry().unwrap();
        fs::create_dir(entry.path().join("c")).unwrap();
        fs::write(entry.path().join("c/a"), text).unwrap();
        fill(&entry.path().join("c"));
        cache.publish(entry, remote, &Record { name: "c".into(), identity: text.into(), ..Record::default() }).unwrap();
        cache.copy(&cache.index(), remote).unwrap()
    }

    #[test]
    fn the_latest_entry_counts_and_a_replaced_one_goes_later() {
        let home = tempfile::tempdir().unwrap();
        let (cache, remote) = (FetchCache::at(&home.path().join(FOLDER)), Remote::File("https://a.test/a".into()));
        let unfinished = cache.start_entry().unwrap();
        assert!(cache.index().is_empty());
        let [old, new] = ["old", "new"].map(|text| publish(&cache, &remote, text, |_| ()));
        assert_eq!(fs::read_to_string(new.path.join("a")).unwrap(), "new");
        assert_eq!(["old", "new"].map(|identity| cache.confirm(&remote, identity).is_some()), [false, true]);

        let exist = || [&old.path, &new.path, unfinished.path()].map(Path::exists);
        cache.sweep();
        assert_eq!(exist(), [true; 3]);
        if cfg!(unix) {
            for folder in [new.path.parent().unwrap(), unfinished.path()] {
                fs::File::open(folder).unwrap().set_modified(SystemTime::now() - 2 * GRACE).unwrap();
            }
            cache.sweep();
            assert_eq!(exist(), [false, true, false]);
        }
    }

    #[cfg(unix)]
    #[test]
    fn files_are_read_only_and_no_link_leads_out() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join("private"), "").unwrap();
        let copy = publish(&FetchCache::at(&home.path().join("cache")), &Remote::File("a".into()), "", |content| {
            let absolute = home.path().join("private");
            let links = [("inside", "a"), ("up", "../../../../private"), ("chain", "up"), ("dangling", "b")];
            for (name, target) in links.into_iter().chain([("absolute", absolute.to_str().unwrap())]) {
                std::os::unix::fs::symlink(target, content.join(name)).unwrap();
            }
        });
        let mut left: Vec<_> = fs::read_dir(&copy.path).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        left.sort();
        assert_eq!(left, ["a", "inside"]);
        assert!(copy.path.join("a").metadata().unwrap().permissions().readonly());
    }

    #[test]
    fn a_name_is_one_harmless_component() {
        let addresses = ["https://a.test/b/c.yaml?x=/y", "https://a.test/..", "me@a.test:.entry.json", "a\\..\\b"];
        assert_eq!(addresses.map(name_from), ["c.yaml", "content", "entry.json", "a..b"]);
    }
}
