//! Asks registries whether they serve an image, over the OCI distribution API.
//!
//! A [`RegistryCheck`] asks once for each distinct request, on a few threads, and sends back each answer as data. It
//! tries the pod's logins as the kubelet would, and the user's own only on request. Nothing is ever pushed.

mod challenge;
mod docker_login;
mod download;
mod http;
mod manifest;
mod options;
mod proxy;
mod session;
#[cfg(test)]
pub mod stub;
mod tags;
#[cfg(test)]
mod tests;
mod tls;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indexmap::IndexSet;

use crate::analysis::pull::{Answer, Diagnosis, Login, Outcome, OwnLogin, Platform, Request};
use docker_login::DockerLogins;
pub(super) use download::{DownloadError, download};
use http::Http;
pub use options::RegistryOptions;
use session::{Credential, Session};

const WORKERS: usize = 8;
const TIME_LIMIT: Duration = Duration::from_secs(15);

/// Questions being put to registries in the background. Dropping it cancels those not yet sent.
pub struct RegistryCheck {
    answers: mpsc::Receiver<(Request, Answer)>,
    cancelled: Arc<AtomicBool>,
    total: usize,
}

impl RegistryCheck {
    /// Asks once for each distinct request of `diagnoses`. `wake` is called after each answer.
    pub fn start(
        diagnoses: &[Diagnosis],
        options: &RegistryOptions,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, String> {
        let requests: IndexSet<_> = diagnoses.iter().filter_map(|diagnosis| diagnosis.request.clone()).collect();
        let (total, (sender, answers)) = (requests.len(), mpsc::channel());
        let client = Client::new(options, TIME_LIMIT)?;
        let cancelled = client.http.cancelled.clone();
        let shared = Arc::new((client, requests, AtomicUsize::new(0), wake));
        for _ in 0..total.min(WORKERS) {
            let (shared, sender) = (shared.clone(), sender.clone());
            std::thread::spawn(move || {
                let (client, requests, next, wake) = &*shared;
                while let Some(request) = requests.get_index(next.fetch_add(1, Ordering::Relaxed)) {
                    if sender.send((request.clone(), client.ask(request))).is_err() {
                        break;
                    }
                    wake();
                }
            });
        }
        Ok(Self { answers, cancelled, total })
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// `iter` waits for each answer, and `try_iter` gives those that have come.
    pub fn answers(&self) -> &mpsc::Receiver<(Request, Answer)> {
        &self.answers
    }
}

impl Drop for RegistryCheck {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

struct Client {
    http: Http,
    platform: Option<Platform>,
    own_logins: Option<DockerLogins>,
}

impl Client {
    fn new(options: &RegistryOptions, time_limit: Duration) -> Result<Self, String> {
        let own_logins = options.docker_login.then(DockerLogins::of_user);
        Ok(Self { http: Http::new(options, time_limit)?, platform: options.platform.clone(), own_logins })
    }

    /// Like the kubelet, tries each of the pod's logins in turn, and goes without one only if it has none.
    fn ask(&self, request: &Request) -> Answer {
        let with = |login: &Login| self.attempt(request, Some(&Credential::Password(login.clone())));
        let mut attempts = request.logins.iter().map(|(secret, login)| (with(login), Some(secret)));
        let first = attempts.next().unwrap_or_else(|| (self.attempt(request, None), None));
        let better = first.0.may_be_about_access().then(|| attempts.find(|(outcome, _)| outcome.proves_access()));
        let (outcome, secret) = better.flatten().unwrap_or(first);
        let own_logins = self.own_logins.as_ref().filter(|_| outcome.may_be_about_access());
        let own_login = own_logins.map(|logins| match logins.find(&request.registry) {
            Ok(Some(login)) => OwnLogin::Tried(self.attempt(request, Some(&login))),
            Ok(None) => OwnLogin::Absent,
            Err(why) => OwnLogin::Unreadable(why),
        });
        Answer { outcome, secret: secret.cloned(), own_login }
    }

    fn attempt(&self, request: &Request, credential: Option<&Credential>) -> Outcome {
        let nodes = if self.platform.is_some() { self.platform.as_slice() } else { &request.nodes };
        let wanted = request.placement.as_ref().map(|placement| placement.wanted(nodes));
        Session::new(&self.http, request, credential)
            .and_then(|mut session| manifest::look_up(&mut session, request, wanted))
            .unwrap_or_else(|outcome| outcome)
    }
}
