//! Why a remote could not be fetched.

use std::io;

use crate::source::limits;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FetchError {
    /// No host was contacted.
    #[error("it was not tried: {0}")]
    Refused(String),
    #[error("{0} is not on PATH")]
    NotInstalled(String),
    #[error("it is past the limit of {} MiB or {} files", limits::FETCHED_BYTES >> 20, limits::FILES)]
    TooLarge,
    #[error("the fetch was stopped")]
    Stopped,
    #[error("the cache cannot be written: {0}")]
    Cache(String),
    #[error("{0}")]
    Failed(String),
}

impl From<io::Error> for FetchError {
    fn from(error: io::Error) -> Self {
        Self::Cache(error.to_string())
    }
}
