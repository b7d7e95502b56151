//! Requests about one repository with one login: the choice of scheme, and the answer to a challenge.

use serde::Deserialize;
use ureq::http::{Method, StatusCode};
use url::{Url, form_urlencoded};

use super::challenge::{Challenge, TokenService};
use super::http::{Http, Reply};
use crate::analysis::pull::{Login, Outcome, Request};
use crate::manifest::DOCKER_HUB;

const DENIED: Outcome = Outcome::Denied { reason: None };

/// It has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub(super) enum Credential {
    Password(Login),
    /// A refresh token, which only the user's own Docker login can have.
    IdentityToken(String),
}

pub(super) struct Session<'a> {
    http: &'a Http,
    repository: &'a str,
    credential: Option<&'a Credential>,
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
    pub fn new(http: &'a Http, request: &'a Request, credential: Option<&'a Credential>) -> Result<Self, Outcome> {
        let host = if request.registry == DOCKER_HUB { "registry-1.docker.io" } else { &request.registry };
        let base = Url::parse(&format!("https://{host}/v2/{}/", request.repository))
            .map_err(|_| Outcome::NotResolved { host: host.to_owned() })?;
        Ok(Self { http, repository: &request.repository, credential, base, authorization: None })
    }

    /// `path` is relative to the repository, or a URL that the registry gave. A refusal is an error.
    pub fn send(&mut self, method: &Method, path: &str) -> Result<Reply, Outcome> {
        let mut reply = match self.send_as_is(method, path) {
            Err(outcome) if self.falls_back_to_plain(&outcome) => self.send_as_is(method, path)?,
            sent => sent?,
        };
        // A challenge from wherever a redirect led must not draw the login there.
        let is_challenge = reply.status == StatusCode::UNAUTHORIZED && reply.url.origin() == self.base.origin();
        let mut refusal = DENIED;
        if is_challenge && let Some(challenge) = challenge(&reply) {
            self.authorization = Some(self.meet(&challenge)?);
            reply = self.send_as_is(method, path)?;
            if challenge == Challenge::Basic && reply.status == StatusCode::UNAUTHORIZED {
                refusal = Outcome::LoginRejected;
            }
        }
        let reason = || match *method {
            // The answer to a HEAD has no body to give the reason in.
            Method::HEAD => {
                self.reason(&self.send_as_is(&Method::GET, path).ok().filter(|it| it.status == reply.status)?)
            }
            _ => self.reason(&reply),
        };
        match reply.status {
            StatusCode::UNAUTHORIZED => Err(refusal),
            StatusCode::FORBIDDEN => Err(Outcome::Denied { reason: reason() }),
            StatusCode::PRECONDITION_FAILED => Err(Outcome::Blocked { reason: reason() }),
            _ => Ok(reply),
        }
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
        match (challenge, self.credential) {
            (Challenge::Bearer(tokens), _) => self.fetch_token(tokens),
            (Challenge::Basic, Some(Credential::Password(login))) => Ok(login.basic_authorization()),
            (Challenge::Basic, _) => Err(DENIED),
        }
    }

    fn fetch_token(&self, tokens: &TokenService) -> Result<String, Outcome> {
        let scope = tokens.scope.clone().unwrap_or_else(|| format!("repository:{}:pull", self.repository));
        let service = tokens.service.iter().map(|name| ("service", name.as_str()));
        let get = |basic: Option<&str>| {
            let mut url = tokens.realm.clone();
            url.query_pairs_mut().extend_pairs(service.clone()).extend_pairs(scope.split(' ').map(|it| ("scope", it)));
            self.http.send(&Method::GET, &url, basic)
        };
        let reply = match self.credential {
            None => get(None)?,
            Some(Credential::Password(login)) => get(Some(&login.basic_authorization()))?,
            Some(Credential::IdentityToken(token)) => {
                let grant = [("grant_type", "refresh_token"), ("client_id", "kubeloupe"), ("scope", scope.as_str())];
                let mut form = form_urlencoded::Serializer::new(String::new());
                form.extend_pairs(grant).extend_pairs(service.clone()).append_pair("refresh_token", token);
                self.http.post_form(&tokens.realm, &form.finish())?
            }
        };
        match (reply.status, self.credential) {
            (StatusCode::OK, _) => {
                let Grant { token, access_token } = reply.json("token")?;
                let token = token.into_iter().chain(access_token).find(|token| !token.is_empty());
                Ok(format!("Bearer {}", token.ok_or(DENIED)?))
            }
            (StatusCode::UNAUTHORIZED, Some(_)) | (StatusCode::BAD_REQUEST, Some(Credential::IdentityToken(_))) => {
                Err(Outcome::LoginRejected)
            }
            (StatusCode::UNAUTHORIZED | StatusCode::NOT_FOUND, _) => Err(DENIED),
            (StatusCode::FORBIDDEN, _) => Err(Outcome::Denied { reason: self.reason(&reply) }),
            (StatusCode::TOO_MANY_REQUESTS, _) => Err(reply.unexpected()),
            (status, _) => Err(Outcome::Unanswered(format!("its token service is failing with HTTP {status}"))),
        }
    }

    /// Leaves out a reason that quotes what was sent.
    fn reason(&self, reply: &Reply) -> Option<String> {
        let token = self.authorization.as_deref().and_then(|header| header.strip_prefix("Bearer "));
        reply.reason(|text| {
            token.is_some_and(|token| text.split([' ', '"']).any(|word| word == token))
                || match self.credential {
                    Some(Credential::Password(login)) => login.is_quoted_in(text),
                    Some(Credential::IdentityToken(token)) => text.contains(token),
                    None => false,
                }
        })
    }
}

fn challenge(reply: &Reply) -> Option<Challenge> {
    Challenge::best_of(reply.headers.get_all("www-authenticate").iter().filter_map(|header| header.to_str().ok()))
}
