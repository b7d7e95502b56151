//! Docker logins, and the kubelet's rules for which of them an image is offered.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use serde_json::Value;

use crate::manifest::{DOCKER_HUB, ImageRef, split_port};

const HUB_KEY: &str = "index.docker.io";

/// A user name and password. It has no `Display` or `Serialize`, and its `Debug` shows nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Login(Arc<[u8]>);

impl Login {
    pub fn new(user: &str, password: &str) -> Self {
        Self(format!("{user}:{password}").into_bytes().into())
    }

    /// The value of an `Authorization` header, and the only way out for the content.
    pub fn basic_authorization(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(&self.0))
    }

    /// Whether `text` quotes the password or the header.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        let pair = String::from_utf8_lossy(&self.0);
        let password = pair.split_once(':').map_or("", |(_, password)| password.trim());
        text.contains(&BASE64_STANDARD_NO_PAD.encode(&self.0)) || (!password.is_empty() && text.contains(password))
    }

    pub(super) fn ends_in_line_break(&self) -> bool {
        self.0.ends_with(b"\n")
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Login(..)")
    }
}

/// A login under the name of what it is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// `host[:port]`, in which a label may hold `*`.
    address: String,
    /// Empty, or starting with `/`.
    path: String,
    pub login: Login,
}

/// The more specific keys first, which is the order in which the kubelet tries them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keyring(Vec<Key>);

/// An `auth` field that is not the base64 of `user:password`.
#[derive(Debug)]
pub struct BadAuth;

impl Keyring {
    /// Reads the `auths` of a Docker configuration, leaving out entries that hold no login.
    pub fn read(auths: &Value) -> Result<Self, BadAuth> {
        let mut keys = Vec::new();
        for (name, entry) in auths.as_object().into_iter().flatten() {
            keys.extend(login(entry)?.map(|login| Key::new(name, login)));
        }
        keys.sort_by(|a, b| (&b.address, &b.path).cmp(&(&a.address, &a.path)));
        Ok(Self(keys))
    }

    pub fn keys(&self) -> &[Key] {
        &self.0
    }

    pub fn matching(&self, registry: &str, repository: &str) -> Vec<&Key> {
        let mut keys: Vec<_> = self.0.iter().filter(|key| key.matches(registry, repository)).collect();
        if keys.is_empty() && registry == DOCKER_HUB {
            keys.extend(self.0.iter().filter(|key| key.address == HUB_KEY && key.path.is_empty()));
        }
        keys
    }
}

/// The key under which Docker keeps a registry's login.
pub fn key_for(registry: &str) -> &str {
    if registry == DOCKER_HUB { "https://index.docker.io/v1/" } else { registry }
}

/// Go reads JSON keys without regard to case.
pub(super) fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn login(entry: &Value) -> Result<Option<Login>, BadAuth> {
    let text = |name| field(entry, name).and_then(Value::as_str).filter(|text| !text.is_empty());
    let Some(auth) = text("auth") else {
        return Ok(text("password").map(|password| Login::new(text("username").unwrap_or_default(), password)));
    };
    let pair = BASE64_STANDARD_NO_PAD.decode(auth.replace(['\r', '\n'], "").trim_end_matches('=')).or(Err(BadAuth))?;
    // Docker writes a user name with no password beside an identity token.
    if pair.ends_with(b":") && text("identitytoken").is_some() {
        return Ok(None);
    }
    if pair.contains(&b':') { Ok(Some(Login(pair.into()))) } else { Err(BadAuth) }
}

impl Key {
    fn new(name: &str, login: Login) -> Self {
        let name = name.strip_prefix("https://").or_else(|| name.strip_prefix("http://")).unwrap_or(name);
        // Whatever stands before an `@` may be a password, and keys are shown.
        let name = name.rsplit_once('@').map_or(name, |(_, rest)| rest);
        let (address, path) = name.split_at(name.find('/').unwrap_or(name.len()));
        let path = if path.starts_with("/v1/") || path.starts_with("/v2/") { &path["/v1".len()..] } else { path };
        Self { address: address.into(), path: if path == "/" { String::new() } else { path.into() }, login }
    }

    fn matches(&self, registry: &str, repository: &str) -> bool {
        let ((pattern, key_port), (host, port)) = (split_port(&self.address), split_port(registry));
        key_port == port
            && hosts_match(pattern, host)
            && repository.starts_with(self.path.strip_prefix('/').unwrap_or_default())
    }

    /// Why this key does not match an image that it looks meant for.
    pub(super) fn near_miss(&self, image: ImageRef<'_>) -> Option<&'static str> {
        let ((pattern, key_port), (host, port)) = (split_port(&self.address), split_port(image.registry()));
        let is_below = |inner: &str, outer: &str| inner.ends_with(&format!(".{}", outer.trim_start_matches("*.")));
        if hosts_match(pattern, host) && key_port != port {
            Some("the ports must be equal")
        } else if hosts_match(pattern, host) {
            let is_api_path = matches!(self.path.as_str(), "/v1" | "/v2");
            (is_api_path || !super::hosts::is_shared(host)).then_some("a key's path must be the start of the image's")
        } else if host == DOCKER_HUB {
            (is_below(pattern, DOCKER_HUB) || pattern.ends_with("docker.com"))
                .then_some("Docker Hub's key is https://index.docker.io/v1/")
        } else if pattern.eq_ignore_ascii_case(host) {
            Some("capitals count in a host")
        } else if is_below(host, pattern) || is_below(pattern, host) {
            Some("a key does not cover subdomains, and `*` stands for one label")
        } else {
            None
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.address, self.path)
    }
}

fn hosts_match(pattern: &str, host: &str) -> bool {
    pattern.split('.').count() == host.split('.').count()
        && pattern.split('.').zip(host.split('.')).all(|(glob, label)| label_matches(glob, label))
}

fn label_matches(glob: &str, label: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else { return glob == label };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = label.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    inner.is_some_and(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_match_as_they_do_for_the_kubelet() {
        let cases = [
            ("https://depot.test/v2/", "depot.test/shop/cart", true),
            ("depot.test/v2", "depot.test/shop/cart", false),
            ("depot.test", "depot.test:5000/cart", false),
            ("depot.test:443", "depot.test/cart", false),
            ("*.depot.test", "eu.depot.test/cart", true),
            ("e*-*1.depot.test", "eu-west1.depot.test/cart", true),
            ("*.depot.test", "a.eu.depot.test/cart", false),
            ("depot.test", "eu.depot.test/cart", false),
            ("depot.test/shop", "depot.test/shop/cart", true),
            ("depot.test/shop", "depot.test/bank/cart", false),
            ("https://index.docker.io/v1/", "acme/cart", true),
            ("docker.io", "nginx", true),
            ("registry-1.docker.io", "acme/cart", false),
        ];
        for (key, image, matches) in cases {
            let keyring = Keyring::read(&json!({key: {"username": "u", "password": "p"}})).unwrap();
            let parsed = ImageRef::split(image);
            assert_eq!(
                keyring.matching(parsed.registry(), &parsed.repository()).len(),
                usize::from(matches),
                "{key} {image}"
            );
            assert!(matches || keyring.keys()[0].near_miss(parsed).is_some(), "{key} {image}");
        }
    }

    #[test]
    fn auth_outranks_the_password_and_neither_can_be_printed() {
        let auths = json!({"me:hunter2@depot.test": {"Auth": "dTpw", "username": "me", "password": "hunter2"}});
        let keyring = Keyring::read(&auths).unwrap();
        assert_eq!(keyring.keys()[0].login, Login::new("u", "p"));
        assert_eq!(format!("{:?}", keyring.keys()), r#"[Key { address: "depot.test", path: "", login: Login(..) }]"#);
    }
}
