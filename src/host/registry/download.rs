//! One file from any web server, with the same proxies and trust as for a registry.

use std::time::Duration;

use ureq::http::{Method, StatusCode};
use url::{Position, Url};

use super::RegistryOptions;
use super::http::Http;
use crate::analysis::pull::{Outcome, TlsFault};
use crate::source::limits;

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("the server has no such file")]
    NotFound,
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Failed(String),
}

/// An `https://` address never leads to plain HTTP on another machine.
pub fn download(address: &str, time_limit: Duration) -> Result<Vec<u8>, DownloadError> {
    let url = Url::parse(address).map_err(|error| DownloadError::Failed(error.to_string()))?;
    let plain = (url.scheme() == "http").then(|| url[Position::BeforeHost..Position::AfterPort].to_owned());
    let options = RegistryOptions { insecure_registries: plain.into_iter().collect(), ..RegistryOptions::default() };
    let mut http = Http::new(&options, time_limit).map_err(DownloadError::Unreachable)?;
    (http.accepted, http.body_bytes) = ("*/*", limits::FILE_BYTES);
    let reply = http.send(&Method::GET, &url, None).map_err(describe)?;
    match reply.status {
        StatusCode::NOT_FOUND => Err(DownloadError::NotFound),
        status if status.is_success() => Ok(reply.body),
        status => Err(DownloadError::Failed(format!("the server answers HTTP {status}"))),
    }
}

fn describe(outcome: Outcome) -> DownloadError {
    DownloadError::Unreachable(match outcome {
        Outcome::Unanswered(why) => return DownloadError::Failed(why),
        Outcome::NotResolved { host } => format!("the host {host} was not found"),
        Outcome::Refused { address } => format!("{address} refuses the connection"),
        Outcome::TimedOut => "the server did not answer in time".into(),
        Outcome::Tls(TlsFault::UnknownAuthority) => "the server's certificate is from an unknown authority".into(),
        Outcome::Tls(TlsFault::Expired) => "the server's certificate has expired".into(),
        Outcome::Tls(TlsFault::WrongName) => "the server's certificate is for another name".into(),
        _ => "no secure connection could be made".into(),
    })
}
