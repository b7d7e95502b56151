//! A fetch on a thread of its own, which asks before it contacts a host that the user has not seen.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use super::{Brought, Fetch, FetchError, Survey, SurveyError, Wanted};
use crate::source::catch_panic;

pub enum FetchEvent {
    /// Nothing happens until [`FetchJob::approve`].
    Asks(Survey),
    /// With the number of remotes in the round.
    Started(usize),
    Finished(Wanted, Result<Brought, FetchError>),
    /// With the number of sources that are pinned and in the cache.
    Ended(Result<usize, String>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    Everything,
    WithoutSchemas,
}

/// Dropping it stops the fetch. What has arrived stays.
pub struct FetchJob {
    pub events: Receiver<FetchEvent>,
    approvals: Sender<Approval>,
    is_stopped: Arc<AtomicBool>,
}

impl FetchJob {
    /// `announce` runs on the job's thread after each event, and is told whether it was the last.
    pub fn start(fetch: Fetch, announce: impl Fn(bool) + Send + 'static) -> Self {
        let ((sender, events), (approvals, answers)) = (mpsc::channel(), mpsc::channel());
        let is_stopped = fetch.downloader.is_stopped.clone();
        std::thread::spawn(move || {
            let tell = |event: FetchEvent| {
                let is_last = matches!(event, FetchEvent::Ended(_));
                _ = sender.send(event);
                announce(is_last);
            };
            tell(FetchEvent::Ended(match catch_panic(AssertUnwindSafe(|| run(fetch, &answers, &tell))) {
                Ok(outcome) => outcome.map_err(|error| error.to_string()),
                Err(panic) => Err(format!("kubeloupe failed inside, which is a bug: {panic}")),
            }));
        });
        Self { events, approvals, is_stopped }
    }

    pub fn approve(&self, approval: Approval) {
        _ = self.approvals.send(approval);
    }
}

impl Drop for FetchJob {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }
}

fn run(mut fetch: Fetch, answers: &Receiver<Approval>, tell: &dyn Fn(FetchEvent)) -> Result<usize, SurveyError> {
    let mut approved = BTreeSet::new();
    let mut survey = fetch.survey()?;
    let pinned = survey.pinned;
    while !survey.next_round().is_empty() && !fetch.downloader.must_stop() {
        if survey.next_round().iter().any(|wanted| !approved.contains(&wanted.host)) {
            tell(FetchEvent::Asks(survey.clone()));
            let Ok(approval) = answers.recv() else { break };
            if approval == Approval::WithoutSchemas {
                fetch.options.no_schemas = true;
                survey.schemas.clear();
            }
            approved.extend(survey.sources.iter().chain(&survey.schemas).map(|wanted| wanted.host.clone()));
        }
        tell(FetchEvent::Started(survey.next_round().len()));
        fetch.bring(survey.next_round(), |wanted, outcome| tell(FetchEvent::Finished(wanted.clone(), outcome)));
        if survey.sources.is_empty() {
            break;
        }
        survey = fetch.survey()?;
    }
    Ok(pinned)
}
