//! Requests about one repository with one login: the choice of scheme, and the answer to a challenge.

use serde::Deserialize;
use ureq::http::{Method, StatusCode};
use url::Url;

use super::challenge::Challenge;
use super::http::{Http, Reply};
use crate::analysis::pull::{Login, Outcome, Request};
use crate::manifest::DOCKER_HUB;

pub(super) struct Session<'a> {
    http: &'a Http,
    repository: &'a str,
    login: Option<&'a Login>,
    /// `…/v2/REPOSITORY/`
    base: Url,
    authorization: Option<String>,
}

#[derive(Deserialize)]
struct Grant {
    token: Option<String>,
    access_token: Option<String>,
}

impl<'a> Session<'a> {
    pub fn new(http: &'a Http, request: &'a Request, login: Option<&'a Login>) -> Result<Self, Outcome> {
        let host = if request.registry == DOCKER_HUB { "registry-1.docker.io" } else { &request.registry };
        let base = Url::parse(&format!("https://{host}/v2/{}/", request.repository))
            .map_err(|_| Outcome::NotResolved { host: host.to_owned() })?;
        Ok(Self { http, repository: &request.repository, login, base, authorization: None })
    }

    /// `path` is relative to the repository, or a URL that the registry gave. A refusal is an error.
    pub fn send(&mut self, method: &Method, path: &str) -> Result<Reply, Outcome> {
        let mut reply = match self.send_as_is(method, path) {
            Err(outcome) if self.falls_back_to_plain(&outcome) => self.send_as_is(method, path)?,
            sent => sent?,
        };
        // A challenge from wherever a redirect led must not draw the login there.
        let is_challenge = reply.status == StatusCode::UNAUTHORIZED && reply.url.origin() == self.base.origin();
        let mut refusal = Outcome::Denied;
        if is_challenge && let Some(challenge) = challenge(&reply) {
            self.authorization = Some(self.meet(&challenge)?);
            reply = self.send_as_is(method, path)?;
            if challenge == Challenge::Basic && reply.status == StatusCode::UNAUTHORIZED {
                refusal = Outcome::LoginRejected;
            }
        }
        if matches!(reply.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) { Err(refusal) } else { Ok(reply) }
    }

    fn send_as_is(&self, method: &Method, path: &str) -> Result<Reply, Outcome> {
        let url = self.base.join(path).map_err(|_| Outcome::Unanswered("it gave a link that is no URL".into()))?;
        self.http.send(method, &url, self.authorization.as_deref().filter(|_| url.origin() == self.base.origin()))
    }

    /// Moves to HTTP if that is allowed and may help.
    fn falls_back_to_plain(&mut self, outcome: &Outcome) -> bool {
        let tried_only_443 = matches!(outcome, Outcome::Refused { .. }) && self.base.port().is_none();
        (*outcome == Outcome::PlainHttp || tried_only_443)
            && self.base.scheme() == "https"
            && self.authorization.is_none()
            && self.http.allows_plain(&self.base)
            && self.base.set_scheme("http").is_ok()
    }

    /// The `Authorization` that meets a challenge.
    fn meet(&self, challenge: &Challenge) -> Result<String, Outcome> {
        let basic = self.login.map(Login::basic_authorization);
        let Challenge::Bearer { realm, service } = challenge else { return basic.ok_or(Outcome::Denied) };
        let mut url = realm.clone();
        let scope = format!("repository:{}:pull", self.repository);
        url.query_pairs_mut().extend_pairs(service.iter().map(|name| ("service", name))).append_pair("scope", &scope);
        let reply = self.http.send(&Method::GET, &url, basic.as_deref())?;
        match reply.status {
            StatusCode::OK => {
                let Grant { token, access_token } = reply.json("token")?;
                let token = token.into_iter().chain(access_token).find(|token| !token.is_empty());
                Ok(format!("Bearer {}", token.ok_or(Outcome::Denied)?))
            }
            StatusCode::UNAUTHORIZED if basic.is_some() => Err(Outcome::LoginRejected),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => Err(Outcome::Denied),
            _ => Err(reply.unexpected()),
        }
    }
}

fn challenge(reply: &Reply) -> Option<Challenge> {
    reply.headers.get_all("www-authenticate").iter().find_map(|header| Challenge::parse(header.to_str().ok()?))
}
