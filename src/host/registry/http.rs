//! One HTTP exchange, within limits of time and size, with each way of failing told apart.

use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Method, StatusCode, header};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, NextTimeout, TcpConnector};
use url::{Position, Url};

use super::RegistryOptions;
use super::proxy::Proxies;
use super::tls::{self, Tls};
use crate::analysis::pull::{Outcome, is_loopback};
use crate::source::printable;

const ACCEPTED: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, \
    application/vnd.docker.distribution.manifest.v2+json, */*";
/// What registries themselves allow for a manifest.
const BODY_BYTES: u64 = 4 << 20;
const REDIRECTS: usize = 5;
const REASON_CHARS: usize = 300;

pub(super) struct Http {
    direct: Agent,
    proxied_http: Agent,
    proxied_https: Agent,
    proxies: Proxies,
    tls: Tls,
    pub cancelled: Arc<AtomicBool>,
    /// The `Accept` header.
    pub accepted: &'static str,
    pub body_bytes: u64,
}

pub(super) struct Reply {
    /// Where it came from, after any redirects.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ApiError {
    pub code: String,
    message: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self, what: &str) -> Result<T, Outcome> {
        serde_json::from_slice(&self.body).map_err(|_| Outcome::Unanswered(format!("its {what} is malformed")))
    }

    /// The entries of the error list that the distribution API defines.
    pub fn errors(&self) -> Vec<ApiError> {
        #[derive(Deserialize)]
        struct Body {
            errors: Vec<ApiError>,
        }
        serde_json::from_slice::<Body>(&self.body).map(|body| body.errors).unwrap_or_default()
    }

    /// Why the registry refuses, in its own words, on one line. None for a web page, or if `is_secret` says so.
    pub fn reason(&self, is_secret: impl Fn(&str) -> bool) -> Option<String> {
        let text = match serde_json::from_slice::<Value>(&self.body) {
            Ok(body) => match self.errors().into_iter().next() {
                Some(error) if error.message.is_empty() => error.code,
                Some(error) => error.message,
                None => ["details", "message", "error"].iter().find_map(|&key| body[key].as_str())?.to_owned(),
            },
            Err(_) => String::from_utf8_lossy(&self.body).into_owned(),
        };
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.is_empty() || line.starts_with('<') || is_secret(&text) {
            return None;
        }
        Some(printable(&line).chars().take(REASON_CHARS).collect())
    }

    /// For a status that the caller has no use for.
    pub fn unexpected(&self) -> Outcome {
        match self.status {
            StatusCode::TOO_MANY_REQUESTS => Outcome::RateLimited {
                retry_after_seconds: self.header("retry-after").and_then(|seconds| seconds.parse().ok()),
            },
            status => Outcome::Unanswered(format!("HTTP {status}")),
        }
    }
}

impl Http {
    pub fn new(options: &RegistryOptions, time_limit: Duration) -> Result<Self, String> {
        let tls = Tls::new(options)?;
        let agent = |proxy| {
            let config = Agent::config_builder()
                .proxy(proxy)
                .timeout_global(Some(time_limit))
                .http_status_as_error(false)
                .max_redirects(0)
                .user_agent(concat!("kubeloupe/", env!("CARGO_PKG_VERSION")));
            let connector = ().chain(ConnectProxyConnector::default()).chain(TcpConnector::default());
            Agent::with_parts(config.build(), connector.chain(tls.clone()), MarkingResolver(DefaultResolver::default()))
        };
        let proxies = Proxies::new(|name| std::env::var(name).ok());
        let [direct, proxied_http, proxied_https] = [None, proxies.http.clone(), proxies.https.clone()].map(agent);
        Ok(Self {
            direct,
            proxied_http,
            proxied_https,
            proxies,
            tls,
            cancelled: Arc::default(),
            accepted: ACCEPTED,
            body_bytes: BODY_BYTES,
        })
    }

    pub fn allows_plain(&self, url: &Url) -> bool {
        is_loopback(address(url)) || self.tls.is_insecure(address(url))
    }

    /// Follows redirects. `authorization` goes only to the scheme, host and port of `url`.
    pub fn send(&self, method: &Method, url: &Url, authorization: Option<&str>) -> Result<Reply, Outcome> {
        let mut next = url.clone();
        for _ in 0..=REDIRECTS {
            let reply = self.send_once(method, &next, authorization.filter(|_| next.origin() == url.origin()), None)?;
            let location = reply.header("location").filter(|_| reply.status.is_redirection());
            let Some(target) = location.and_then(|location| next.join(location).ok()) else { return Ok(reply) };
            next = target;
        }
        Err(Outcome::Unanswered("it redirects again and again".into()))
    }

    /// Follows no redirect, since the form holds a credential.
    pub fn post_form(&self, url: &Url, form: &str) -> Result<Reply, Outcome> {
        self.send_once(&Method::POST, url, None, Some(form))
    }

    fn send_once(
        &self,
        method: &Method,
        url: &Url,
        authorization: Option<&str>,
        form: Option<&str>,
    ) -> Result<Reply, Outcome> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Outcome::Unanswered("the check was cancelled".into()));
        }
        if url.scheme() != "https" && !self.allows_plain(url) {
            return Err(Outcome::Unanswered(format!("it points to {} over plain HTTP", address(url))));
        }
        self.exchange(method, url, authorization, form).map_err(|error| classify(&error, url))
    }

    fn exchange(
        &self,
        method: &Method,
        url: &Url,
        authorization: Option<&str>,
        form: Option<&str>,
    ) -> Result<Reply, ureq::Error> {
        let mut request = ureq::http::Request::builder().method(method).uri(url.as_str());
        request = request.header(header::ACCEPT, self.accepted);
        if let Some(authorization) = authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        let agent = match url.scheme() {
            _ if self.proxies.is_direct(url) => &self.direct,
            "https" => &self.proxied_https,
            _ => &self.proxied_http,
        };
        let response = match form {
            Some(form) => {
                agent.run(request.header(header::CONTENT_TYPE, "application/x-www-form-urlencoded").body(form)?)
            }
            None => agent.run(request.body(())?),
        };
        let (head, mut body) = response?.into_parts();
        let body = body.with_config().limit(self.body_bytes).read_to_vec()?;
        Ok(Reply { url: url.clone(), status: head.status, headers: head.headers, body })
    }
}

/// The system reports a failed lookup as an I/O error like any other; this marks it as what it is.
#[derive(Debug)]
struct MarkingResolver<R>(R);

impl<R: Resolver> Resolver for MarkingResolver<R> {
    fn resolve(
        &self,
        uri: &ureq::http::Uri,
        config: &ureq::config::Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let not_found = |_| ureq::Error::Other(Box::new(NoSuchHost(uri.host().unwrap_or_default().to_owned())));
        self.0.resolve(uri, config, timeout).map_err(not_found)
    }
}

/// Names the host, which is the proxy when there is one.
#[derive(Debug, thiserror::Error)]
#[error("{0} was not found")]
struct NoSuchHost(String);

/// `host[:port]`
fn address(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

fn classify(error: &ureq::Error, url: &Url) -> Outcome {
    match error {
        ureq::Error::Timeout(_) => Outcome::TimedOut,
        ureq::Error::Rustls(error) => tls::classify(error),
        ureq::Error::Other(other) if let Some(NoSuchHost(host)) = other.downcast_ref() => {
            Outcome::NotResolved { host: host.clone() }
        }
        ureq::Error::Io(error) => match (error.get_ref().and_then(|inner| inner.downcast_ref()), error.kind()) {
            (Some(inner), _) => tls::classify(inner),
            (None, ErrorKind::ConnectionRefused) => Outcome::Refused { address: address(url).to_owned() },
            (None, ErrorKind::TimedOut) => Outcome::TimedOut,
            (None, _) => Outcome::Unanswered(error.to_string()),
        },
        ureq::Error::BodyExceedsLimit(limit) => Outcome::Unanswered(format!("its reply is over {} MiB", limit >> 20)),
        ureq::Error::ConnectProxyFailed(_) => Outcome::Unanswered("the proxy would not connect to it".into()),
        // The other errors can quote a URL or a header, which may hold a token.
        _ => Outcome::Unanswered("its reply is not valid HTTP".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug)]
    struct KnowsNoName;

    impl Resolver for KnowsNoName {
        fn resolve(
            &self,
            _: &ureq::http::Uri,
            _: &ureq::config::Config,
            _: NextTimeout,
        ) -> Result<ResolvedSocketAddrs, ureq::Error> {
            Err(std::io::Error::other("failed to lookup address information").into())
        }
    }

    #[test]
    fn a_failed_lookup_names_the_host() {
        let config = Agent::config_builder().proxy(None).build();
        let agent = Agent::with_parts(config, TcpConnector::default(), MarkingResolver(KnowsNoName));
        let url = Url::parse("https://depot.test:5000/v2/").unwrap();
        let error = agent.get(url.as_str()).call().unwrap_err();
        assert_eq!(classify(&error, &url), Outcome::NotResolved { host: "depot.test".into() });
    }

    #[test]
    fn plain_http_is_for_loopback_and_named_registries_only() {
        let options = RegistryOptions { insecure_registries: vec!["depot.test:5000".into()], ..Default::default() };
        let http = Http::new(&options, Duration::ZERO).unwrap();
        let addresses = ["127.0.0.1:1", "[::1]", "localhost", "depot.test:5000", "depot.test", "localhost.test"];
        let allowed = addresses.map(|address| http.allows_plain(&format!("http://{address}/").parse().unwrap()));
        assert_eq!(allowed, [true, true, true, true, false, false]);
    }
}
