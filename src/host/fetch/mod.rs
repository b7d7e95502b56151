//! Fills the user's cache with what a workspace names and does not hold, so that it can be built offline.
//!
//! A fetch goes in rounds, since what arrives may name more: build the workspace, bring what its gaps wait for, and
//! build again. Schemas come last, for the kinds whose CRDs have not arrived by then.
//!
//! Invariants:
//! - Nothing but [`Fetch::bring`] goes online, and no file of a workspace can choose the catalogue.
//! - Every address passes `address::host_of` before a program or a server sees it.
//! - An entry of the cache is whole or absent.

mod address;
mod cache;
mod chart;
mod copies;
mod downloader;
mod error;
mod git;
mod job;
mod range;
mod web;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};

use self::cache::FetchCache;
pub(super) use self::copies::Copies;
pub use self::copies::is_fetched;
pub use self::downloader::Brought;
use self::downloader::Downloader;
pub use self::error::FetchError;
pub use self::job::{Approval, FetchEvent, FetchJob};
use super::Workspace;
use crate::model::{OpenError, Settings, Snapshot};
use crate::source::limits;
use crate::tools::{FetchedCopy, Remote};

const WORKERS: usize = 6;
const CATALOG_VARIABLE: &str = "KUBELOUPE_SCHEMA_CATALOG";
const PUBLIC_CATALOG: &str = "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main";

/// Comes only from flags, the environment or a click. No file in a workspace can set any of it.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct FetchOptions {
    /// Take the schemas of custom kinds from here [default: $KUBELOUPE_SCHEMA_CATALOG, or Datree's CRDs-catalog]
    #[arg(long, value_name = "URL")]
    pub schema_catalog: Option<String>,
    /// Ask no catalogue for schemas
    #[arg(long, conflicts_with = "schema_catalog")]
    pub no_schemas: bool,
    /// Also ask again for what is pinned to a tag or a version
    #[arg(long)]
    pub refresh: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SurveyError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("there is no cache folder to fetch into; set HOME")]
    NoCache,
    #[error(
        "what was fetched names ever more; fetching stopped at the limit of {} sources or {} rounds",
        limits::FETCHED_SOURCES,
        limits::FETCH_ROUNDS
    )]
    Endless,
}

/// Something to fetch.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub remote: Remote,
    /// Fit to be shown.
    pub label: String,
    /// None if its address is refused, and no host will be contacted.
    pub host: Option<String>,
    /// What an earlier fetch has brought.
    pub copy: Option<Arc<FetchedCopy>>,
}

/// What is left to fetch, as far as is known.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub sources: Vec<Wanted>,
    /// While there are sources, these may yet get their CRDs from one.
    pub schemas: Vec<Wanted>,
    /// How many sources are in the cache and cannot have changed.
    pub pinned: usize,
}

impl Survey {
    /// Empty when the fetch is done.
    pub fn next_round(&self) -> &[Wanted] {
        if self.sources.is_empty() { &self.schemas } else { &self.sources }
    }
}

pub struct Fetch {
    workspace: Workspace,
    options: FetchOptions,
    downloader: Downloader,
    /// Wanted although the files on disk do not name them.
    extra: BTreeSet<Remote>,
    snapshot: Option<Snapshot>,
    rounds: usize,
    brought: usize,
}

impl Fetch {
    pub fn new(settings: Settings, options: FetchOptions) -> Result<Self, SurveyError> {
        let from_environment = || std::env::var(CATALOG_VARIABLE).ok().filter(|address| !address.is_empty());
        let catalog = options.schema_catalog.clone().or_else(from_environment).unwrap_or_else(|| PUBLIC_CATALOG.into());
        let downloader = Downloader::new(FetchCache::of_user().ok_or(SurveyError::NoCache)?, catalog);
        let workspace = Workspace::new(settings).for_one_snapshot().without_kustomize();
        Ok(Self { workspace, options, downloader, extra: BTreeSet::new(), snapshot: None, rounds: 0, brought: 0 })
    }

    /// For what only unsaved text names.
    pub fn also(self, extra: BTreeSet<Remote>) -> Self {
        Self { extra, ..self }
    }

    /// The workspace as the last survey built it.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// Builds the workspace from what is in the cache now. It contacts nobody.
    pub fn survey(&mut self) -> Result<Survey, SurveyError> {
        self.workspace.notice_fetched();
        let snapshot = &*self.snapshot.insert(self.workspace.snapshot()?);
        let Downloader { catalog, outcomes, .. } = &self.downloader;
        let masker = snapshot.masker();
        let wanted = |remotes: BTreeSet<Remote>| -> Vec<Wanted> {
            let describe = |remote: Remote| Wanted {
                label: masker.text(&remote.to_string()).into_owned(),
                host: address::host_of(&remote, catalog).ok(),
                copy: self.workspace.copies.get(&remote),
                remote,
            };
            remotes.into_iter().filter(|remote| !outcomes.has(remote)).map(describe).collect()
        };
        let (renewed, pinned): (Vec<_>, Vec<_>) =
            snapshot.fetched_sources().into_iter().partition(|copy| copy.is_moving || self.options.refresh);
        let missing = snapshot.unfetched().into_iter().chain(self.extra.iter().cloned()).map(address::settle);
        let sources = wanted(missing.chain(renewed.iter().map(|copy| copy.remote.clone())).collect());
        let kinds = if self.options.no_schemas { BTreeSet::new() } else { snapshot.kinds_without_crd() };
        let survey =
            Survey { sources, schemas: wanted(kinds.into_iter().map(Remote::Schema).collect()), pinned: pinned.len() };
        let more = survey.next_round().len();
        if more > 0 && (self.rounds >= limits::FETCH_ROUNDS || self.brought + more > limits::FETCHED_SOURCES) {
            return Err(SurveyError::Endless);
        }
        Ok(survey)
    }

    /// Fetches side by side, and reports each on this thread as it ends. A failure stops no other.
    pub fn bring(&mut self, round: &[Wanted], mut report: impl FnMut(&Wanted, Result<Brought, FetchError>)) {
        if self.rounds == 0 {
            self.downloader.cache.sweep();
        }
        (self.rounds, self.brought) = (self.rounds + 1, self.brought + round.len());
        let (downloader, next) = (&self.downloader, &AtomicUsize::new(0));
        let masker = self.snapshot.as_ref().map(Snapshot::masker);
        std::thread::scope(|scope| {
            let (sender, outcomes) = mpsc::channel();
            for sender in vec![sender; WORKERS.min(round.len())] {
                scope.spawn(move || {
                    while let Some(wanted) = round.get(next.fetch_add(1, Ordering::Relaxed)) {
                        _ = sender.send((wanted, downloader.bring(&wanted.remote)));
                    }
                });
            }
            for (wanted, mut outcome) in outcomes {
                if let (Err(FetchError::Failed(said)), Some(masker)) = (&mut outcome, &masker) {
                    *said = masker.text(said).into_owned();
                }
                report(wanted, outcome);
            }
        });
    }
}
