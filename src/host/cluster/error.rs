//! Why kubectl gave no answer, in plain words.

use crate::cluster::ContextName;
use crate::source::printable;

const QUOTED_CHARS: usize = 300;

/// The cluster cannot be read at all.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("cannot read the cluster `{context}`: {fault}")]
pub struct ClusterError {
    pub(super) context: ContextName,
    pub(super) fault: KubectlError,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum KubectlError {
    #[error("kubectl is not installed, or not on PATH")]
    NotInstalled,
    #[error("your kubeconfig has no such context; `kubectl config get-contexts` lists them")]
    NoSuchContext,
    #[error("your login has expired or was turned down; log in again until kubectl works{}", quote(.0))]
    LoginRefused(String),
    #[error("timed out: no answer came; check your network or VPN, and that kubectl is not waiting for a login{}", quote(.0))]
    TimedOut(String),
    #[error("the server cannot be reached{}", quote(.0))]
    Unreachable(String),
    #[error("forbidden to your account")]
    Forbidden,
    #[error("the server has no such kind")]
    UnknownKind,
    #[error("the answer is too large")]
    TooLarge,
    #[error("kubectl's answer is not in the expected form")]
    Malformed,
    #[error("kubectl failed{}", quote(.0))]
    Other(String),
}

impl KubectlError {
    /// kubectl exits with 1 for every failure, so only its message tells them apart.
    pub fn of_message(stderr: &str) -> Self {
        let said = last_line(stderr);
        let has = |phrases: &[&str]| phrases.iter().any(|phrase| stderr.contains(phrase));
        match () {
            () if has(&["(Forbidden)"]) => Self::Forbidden,
            () if has(&["must be logged in", "(Unauthorized)", "getting credentials"]) => Self::LoginRefused(said),
            () if has(&["Timeout", "timeout", "deadline exceeded"]) => Self::TimedOut(said),
            () if has(&["Unable to connect", "was refused"]) => Self::Unreachable(said),
            () if has(&["doesn't have a resource type"]) => Self::UnknownKind,
            () if has(&["error: context \"", "context was not found"]) => Self::NoSuchContext,
            () => Self::Other(said),
        }
    }

    /// A message about one part, such as `nodes`.
    pub fn about(&self, what: &str) -> String {
        format!("cannot read {}: {self}", printable(what))
    }
}

/// Earlier lines are logs and retries.
pub(super) fn last_line(stderr: &str) -> String {
    let line = stderr.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default();
    printable(line).chars().take(QUOTED_CHARS).collect()
}

fn quote(said: &str) -> String {
    if said.is_empty() { String::new() } else { format!(" (kubectl: {said})") }
}
