//! One workspace's view of the fetch cache, which stays as it first saw it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::cache::{FetchCache, Index};
use crate::source::count;
use crate::tools::{FetchedCopy, Remote};

type Lookups = BTreeMap<Remote, Option<Arc<FetchedCopy>>>;

pub struct Copies {
    cache: Option<FetchCache>,
    index: OnceLock<Index>,
    lookups: Mutex<Lookups>,
}

impl Copies {
    pub fn of_user() -> Self {
        Self { cache: FetchCache::of_user(), index: OnceLock::new(), lookups: Mutex::default() }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| self.cache.as_ref().map(FetchCache::index).unwrap_or_default())
    }

    fn lookups(&self) -> MutexGuard<'_, Lookups> {
        self.lookups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_empty(&self) -> bool {
        self.index().is_empty()
    }

    /// Whether something has been fetched since.
    pub fn is_outdated(&self) -> bool {
        self.cache.as_ref().zip(self.index.get()).is_some_and(|(cache, known)| cache.index() != *known)
    }

    /// None unless a build has looked for something in it.
    pub fn folder_to_watch(&self) -> Option<&Path> {
        self.cache.as_ref().filter(|_| !self.lookups().is_empty()).map(FetchCache::folder)
    }

    pub fn get(&self, remote: &Remote) -> Option<Arc<FetchedCopy>> {
        let read = || self.cache.as_ref()?.copy(self.index(), remote).map(Arc::new);
        self.lookups().entry(remote.clone()).or_insert_with(read).clone()
    }

    pub fn found(&self) -> Vec<Arc<FetchedCopy>> {
        self.lookups().values().flatten().cloned().collect()
    }

    pub fn holding(&self, path: &Path) -> Option<Arc<FetchedCopy>> {
        if !path.starts_with(self.cache.as_ref()?.folder()) {
            return None;
        }
        self.lookups().values().flatten().find(|copy| path.starts_with(&copy.path)).cloned()
    }
}

/// Whether the path is in the fetch cache, where nothing but `fetch` may write.
pub fn is_fetched(path: &Path) -> bool {
    FetchCache::of_user().is_some_and(|cache| path.starts_with(cache.folder()))
}

impl FetchedCopy {
    pub fn age(&self) -> Duration {
        self.fetched_at.elapsed().unwrap_or_default()
    }

    /// `3 days ago`
    pub fn when(&self) -> String {
        ago(self.age())
    }

    /// `0a1b2c3, fetched 3 days ago`
    pub fn summary(&self) -> String {
        match short_version(&self.version) {
            "" => format!("fetched {}", self.when()),
            version => format!("{version}, fetched {}", self.when()),
        }
    }
}

/// A commit is cut to the length at which git shows it.
pub(super) fn short_version(version: &str) -> &str {
    if super::git::is_whole_commit(version) { &version[..7] } else { version }
}

fn ago(age: Duration) -> String {
    let units = [(24 * 3600, "day"), (3600, "hour"), (60, "minute")];
    match units.into_iter().find(|&(seconds, _)| age.as_secs() >= seconds) {
        Some((seconds, unit)) => format!("{} ago", count((age.as_secs() / seconds) as usize, unit)),
        None => "just now".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_given_in_its_largest_unit() {
        let ages = [59, 60, 7300, 90_000].map(|seconds| ago(Duration::from_secs(seconds)));
        assert_eq!(ages, ["just now", "1 minute ago", "2 hours ago", "1 day ago"]);
    }
}
