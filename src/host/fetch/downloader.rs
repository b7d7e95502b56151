//! Brings one remote into the cache, each at most once.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::FetchError;
use super::address::host_of;
use super::cache::{FetchCache, Record};
use super::chart::NamedRepository;
use super::copies::short_version;
use crate::host::capture::finish_unless;
use crate::host::interrupt;
use crate::source::limits;
use crate::tools::{ProgramError, Remote, without_login};

const TIME_LIMIT: Duration = Duration::from_mins(10);
const MEASURING_INTERVAL: Duration = Duration::from_millis(250);

/// With the commit or the version, if it has one.
#[derive(Clone, Debug, PartialEq)]
pub enum Brought {
    New(String),
    Unchanged(String),
    NotInCatalog,
}

impl Brought {
    pub fn version(&self) -> &str {
        match self {
            Self::New(version) | Self::Unchanged(version) => short_version(version),
            Self::NotInCatalog => "",
        }
    }
}

/// Work that is done once for each key, while the others who need it wait.
pub struct OncePerKey<K, T>(Mutex<BTreeMap<K, SharedResult<T>>>);

type SharedResult<T> = Arc<OnceLock<Result<T, FetchError>>>;

impl<K: Ord, T: Clone> OncePerKey<K, T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn once<Q: ToOwned<Owned = K> + ?Sized>(
        &self,
        key: &Q,
        work: impl FnOnce() -> Result<T, FetchError>,
    ) -> Result<T, FetchError> {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_default().clone();
        cell.get_or_init(work).clone()
    }

    pub fn has(&self, key: &K) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains_key(key)
    }
}

pub struct Downloader {
    pub cache: FetchCache,
    pub catalog: String,
    pub is_stopped: Arc<AtomicBool>,
    pub outcomes: OncePerKey<Remote, Brought>,
    pub named_repositories: OnceLock<Vec<NamedRepository>>,
    pub updated_repositories: OncePerKey<String, String>,
    pub catalog_outage: OnceLock<FetchError>,
}

impl Downloader {
    pub fn new(cache: FetchCache, catalog: String) -> Self {
        Self {
            cache,
            catalog,
            is_stopped: Arc::default(),
            outcomes: OncePerKey::new(),
            named_repositories: OnceLock::new(),
            updated_repositories: OncePerKey::new(),
            catalog_outage: OnceLock::new(),
        }
    }

    pub fn must_stop(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed) || interrupt::is_requested()
    }

    pub fn bring(&self, remote: &Remote) -> Result<Brought, FetchError> {
        self.outcomes.once(remote, || {
            host_of(remote, &self.catalog)?;
            if self.must_stop() {
                return Err(FetchError::Stopped);
            }
            // Ctrl+C waits until the program is stopped and its unfinished entry removed.
            let _guard = matches!(remote, Remote::Git { .. } | Remote::Chart { .. }).then(interrupt::defer);
            match remote {
                Remote::Base(url) => self.file_or_repository(url),
                Remote::File(url) => self.file(url),
                Remote::Git { url, revision } => self.repository(remote, url, revision.as_deref()),
                Remote::Chart { repository, name, version } => {
                    self.chart(remote, repository, name, version.as_deref().unwrap_or_default())
                }
                Remote::Schema(gvk) => self.schema(remote, gvk),
            }
        })
    }

    /// Runs a program that writes into `folder`, and returns what it printed.
    pub fn run(&self, command: &mut Command, folder: &Path) -> Result<String, FetchError> {
        let program = command.get_program().to_string_lossy().into_owned();
        let (measured_at, is_too_large) = (Cell::new(Instant::now()), Cell::new(false));
        let outcome = finish_unless(command, TIME_LIMIT, || {
            if measured_at.get().elapsed() > MEASURING_INTERVAL {
                is_too_large.set(bytes_below(folder) > limits::FETCHED_BYTES);
                measured_at.set(Instant::now());
            }
            is_too_large.get() || self.must_stop()
        });
        match outcome {
            _ if self.must_stop() => Err(FetchError::Stopped),
            _ if is_too_large.get() => Err(FetchError::TooLarge),
            Ok(Ok(printed)) => Ok(String::from_utf8_lossy(&printed).into_owned()),
            Ok(Err(said)) | Err(ProgramError::Failed(said)) => {
                Err(FetchError::Failed(format!("{program}: {}", brief(&said))))
            }
            Err(ProgramError::NotInstalled | ProgramError::NotAllowed) => Err(FetchError::NotInstalled(program)),
        }
    }

    pub fn publish(&self, entry: TempDir, remote: &Remote, record: Record) -> Result<Brought, FetchError> {
        self.cache.publish(entry, remote, &record)?;
        Ok(Brought::New(record.version))
    }
}

fn bytes_below(folder: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|facts| facts.len()).sum()
}

/// A program's complaint on one line, without the advice that follows it and without the logins of its addresses.
fn brief(said: &str) -> String {
    let words = said.split("\n\n").next().unwrap_or_default().split_whitespace();
    let words = words.filter(|word| !["fatal:", "Error:"].contains(word)).take(80);
    words.map(without_login).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_keeps_no_login() {
        let said = "Error: looks like \"https://me:hunter2@a.test/c\" is not\nvalid\n\nPlease make sure";
        assert_eq!(brief(said), "looks like \"https://a.test/c\" is not valid");
    }
}
