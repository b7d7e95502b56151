//! The thread that keeps a workspace current: edits and disk events go in, snapshots come out.
//!
//! Each [`Request`] gets a [`Serial`], and each [`Report`] names the last one that it has taken in, so the window can
//! tell a current snapshot from a late one. A large workspace is published in growing parts while it opens.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::watch::{DiskEvent, PendingChanges, Watcher};
use super::{Progress, Workspace, spawn_low_priority};
use crate::model::{Coverage, Settings, Snapshot};
use crate::source::{FileId, SourceText, catch_panic};

/// A save or a branch switch is a burst of events; reading in the middle of one would show half of it.
const QUIET: Duration = Duration::from_millis(20);
const LONGEST_WAIT_FOR_QUIET: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// How many targets the first partial snapshot has, and by what factor each later one grows.
const FIRST_TARGETS: usize = 10;
const GROWTH: usize = 4;

pub enum Request {
    Configure(Box<Settings>),
    /// Unsaved text for a file, or `None` to go by the disk. Either way the file is watched from now on.
    Buffer(FileId, Option<Arc<SourceText>>),
    /// Look at these files now, and at all others by size and time.
    Refresh(Vec<PathBuf>),
    Poll(bool),
}

/// Counts requests, so that a report can say which ones it has taken in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(u64);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Watching {
    #[default]
    Events,
    /// Events were lost, so everything was looked at again.
    Rescanned,
    /// With the reason.
    Polling(String),
}

pub struct Report {
    pub served: Serial,
    pub watching: Watching,
    /// `None` if the last one still holds. Those of [`Coverage::FirstFound`] answer no request.
    pub snapshot: Option<Result<Snapshot, String>>,
}

enum Message {
    Request(Serial, Request),
    Disk(DiskEvent),
    Stop,
}

/// Dropping it cancels what it is doing.
pub struct Engine {
    messages: Sender<Message>,
    sent: Serial,
    pub progress: Arc<Progress>,
}

impl Engine {
    /// `publish` runs on the engine's thread.
    pub fn start(settings: Settings, publish: impl FnMut(Report) + Send + 'static) -> Self {
        let (messages, inbox) = mpsc::channel();
        let progress = Arc::new(Progress::default());
        let (outbox, shared) = (messages.clone(), progress.clone());
        spawn_low_priority(move || {
            let workspace = Workspace::with_progress(settings, shared);
            let mut worker =
                Worker { workspace, inbox, outbox, watcher: None, watching: Watching::Events, served: Serial(0) };
            worker.start_watching();
            worker.run(publish);
        });
        Self { messages, sent: Serial(0), progress }
    }

    pub fn send(&mut self, request: Request) -> Serial {
        self.sent.0 += 1;
        _ = self.messages.send(Message::Request(self.sent, request));
        self.sent
    }

    pub fn sent(&self) -> Serial {
        self.sent
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.progress.cancel();
        _ = self.messages.send(Message::Stop);
    }
}

struct Worker {
    workspace: Workspace,
    inbox: Receiver<Message>,
    outbox: Sender<Message>,
    watcher: Option<Watcher>,
    watching: Watching,
    served: Serial,
}

impl Worker {
    fn start_watching(&mut self) {
        let outbox = self.outbox.clone();
        match Watcher::new(move |event| _ = outbox.send(Message::Disk(event))) {
            Ok(watcher) => (self.watcher, self.watching) = (Some(watcher), Watching::Events),
            Err(reason) => self.poll_because(reason),
        }
    }

    fn poll_because(&mut self, reason: String) {
        (self.watcher, self.watching) = (None, Watching::Polling(reason));
    }

    fn run(&mut self, mut publish: impl FnMut(Report)) {
        // A fault here comes again with the whole, where it is reported.
        let whole = (*self.workspace.settings).clone();
        if catch_panic(AssertUnwindSafe(|| self.publish_parts(&whole, &mut publish))).is_err() {
            self.workspace.forget_builds();
        }
        self.workspace.configure(whole);
        let mut reported = None;
        let mut pending = PendingChanges::default();
        loop {
            let outcome = catch_panic(AssertUnwindSafe(|| self.work(&pending)));
            let snapshot =
                outcome.unwrap_or_else(|panic| Some(Err(format!("kubeloupe failed inside, which is a bug: {panic}"))));
            let state = Some((self.served, self.watching.clone()));
            if snapshot.is_some() || reported != state {
                publish(Report { served: self.served, watching: self.watching.clone(), snapshot });
                reported = state;
            }
            let next = match self.update_watches() {
                true => self.gather(PendingChanges::of_everything()),
                false => self.gather(PendingChanges::default()),
            };
            let Some(next) = next else { return };
            pending = next;
        }
    }

    /// Shows ever more of a large workspace while it opens. Each step reuses the builds of the one before.
    fn publish_parts(&mut self, whole: &Settings, publish: &mut impl FnMut(Report)) {
        if whole.coverage != Coverage::Lenient || whole.target.is_some() || whole.environment.is_some() {
            return;
        }
        // The first step only counts the targets.
        let mut limit = 0;
        loop {
            self.workspace.configure(Settings { coverage: Coverage::FirstFound(limit), ..whole.clone() });
            let Ok(snapshot) = self.workspace.snapshot() else { return };
            let (found, is_last) = (snapshot.survey.targets.len(), snapshot.built.len() < limit);
            if !snapshot.built.is_empty() {
                publish(Report { served: self.served, watching: self.watching.clone(), snapshot: Some(Ok(snapshot)) });
            }
            limit = FIRST_TARGETS.max(limit * GROWTH);
            if is_last || found < 2 * limit.max(2 * FIRST_TARGETS) {
                return;
            }
        }
    }

    fn work(&mut self, pending: &PendingChanges) -> Option<Result<Snapshot, String>> {
        if !pending.is_empty() {
            self.workspace.look_again(pending);
        }
        let snapshot = self.workspace.is_stale().then(|| self.workspace.snapshot())?;
        Some(snapshot.inspect(Snapshot::judge).map_err(|error| error.to_string()))
    }

    /// Returns whether there is something to do at once: a newly watched folder to check, or polling to announce.
    fn update_watches(&mut self) -> bool {
        let Some(watcher) = self.watcher.as_mut().filter(|_| self.workspace.take_new_paths()) else { return false };
        let workspace = &self.workspace;
        watcher.follow(&workspace.files, &workspace.settings.paths, workspace.searched_folders()).unwrap_or_else(
            |reason| {
                self.poll_because(reason);
                true
            },
        )
    }

    /// Waits until there is something to do, and takes all that is waiting, so stale requests cost nothing.
    fn gather(&mut self, mut pending: PendingChanges) -> Option<PendingChanges> {
        let mut patience = match (pending.is_empty(), &self.watcher) {
            (false, _) => Duration::ZERO,
            (true, None) => POLL_INTERVAL,
            (true, Some(_)) => Duration::MAX,
        };
        let mut first_event = None;
        loop {
            match self.inbox.recv_timeout(patience) {
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) if patience == POLL_INTERVAL => {
                    return Some(PendingChanges::of_everything());
                }
                Err(RecvTimeoutError::Timeout) => return Some(pending),
                Ok(Message::Request(serial, request)) => {
                    self.served = serial;
                    self.take(request, &mut pending);
                    patience = Duration::ZERO;
                }
                Ok(Message::Disk(event)) => {
                    let Some(watcher) = &mut self.watcher else { continue };
                    if !watcher.consider(event, &self.workspace.files, &mut pending) {
                        self.watching = Watching::Rescanned;
                    }
                    if !pending.is_empty() && !patience.is_zero() {
                        let waited = first_event.get_or_insert_with(Instant::now).elapsed();
                        patience = QUIET.min(LONGEST_WAIT_FOR_QUIET.saturating_sub(waited));
                    }
                }
            }
        }
    }

    fn take(&mut self, request: Request, pending: &mut PendingChanges) {
        match request {
            Request::Configure(settings) => self.workspace.configure(*settings),
            Request::Buffer(file, text) => self.workspace.set_buffer(file, text),
            Request::Refresh(paths) => {
                pending.named.extend(paths);
                pending.needs_search = true;
            }
            Request::Poll(true) => self.poll_because("you asked for it".into()),
            Request::Poll(false) => {
                self.start_watching();
                self.workspace.has_new_paths = true;
            }
        }
    }
}

#[cfg(test)]
mod tests;
