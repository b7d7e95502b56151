//! The client against servers of our own, on loopback.

use super::stub::{Asked, DIGEST, Say, Stub, found, reply};
use super::*;
use crate::analysis::pull::fixture::{diagnoses, pod};

fn served() -> Outcome {
    Outcome::Served { digest: DIGEST.into(), platform: None }
}

fn request(registry: &Stub, passwords: &[&str]) -> Request {
    let logins = passwords.iter().map(|&password| (password.into(), Login::new("me", password))).collect();
    let registry = registry.address.as_str().into();
    Request { registry, repository: "shop/cart".into(), version: "1.4.2".into(), logins, platform: None }
}

fn ask(request: &Request) -> Answer {
    Client::new(&RegistryOptions::default(), TIME_LIMIT).unwrap().ask(request)
}

fn outcome(answer: impl Fn(&Asked) -> Say + Send + 'static) -> Outcome {
    ask(&request(&Stub::start(answer), &[])).outcome
}

fn challenge(tokens: &Stub) -> String {
    format!(r#"www-authenticate: Bearer realm="http://{}/token",service="depot""#, tokens.address)
}

/// A registry, and its token service, which knows the password `right`.
fn guarded() -> (Stub, Stub) {
    let tokens = Stub::start(|asked| match &asked.authorization {
        None => reply(200, &[], r#"{"token": "anyone"}"#),
        Some(sent) if *sent == Login::new("me", "right").basic_authorization() => {
            reply(200, &[], r#"{"access_token": "member"}"#)
        }
        Some(_) => reply(401, &[], ""),
    });
    let challenge = challenge(&tokens);
    let registry = Stub::start(move |asked| match asked.authorization.as_deref() {
        Some("Bearer member") => found(""),
        _ => reply(401, &[&challenge], ""),
    });
    (registry, tokens)
}

#[test]
fn a_login_buys_a_token_and_head_is_enough() {
    let (registry, tokens) = guarded();
    assert_eq!(ask(&request(&registry, &["right"])).outcome, served());
    assert_eq!(tokens.asked()[0].line, "GET /token?service=depot&scope=repository%3Ashop%2Fcart%3Apull");
    assert!(registry.asked().iter().all(|asked| asked.line == "HEAD /v2/shop/cart/manifests/1.4.2"));
}

#[test]
fn logins_are_tried_in_turn() {
    let (registry, _tokens) = guarded();
    assert_eq!(ask(&request(&registry, &[])).outcome, Outcome::Denied);
    assert_eq!(ask(&request(&registry, &["wrong"])).outcome, Outcome::LoginRejected);
    let answer = ask(&request(&registry, &["wrong", "right"]));
    assert_eq!((answer.outcome, answer.secret.as_deref()), (served(), Some("right")));
}

#[test]
fn a_redirect_to_another_host_carries_no_credential_and_draws_none() {
    let other_tokens = Stub::start(|_| reply(200, &[], r#"{"token": "t"}"#));
    let other_challenge = challenge(&other_tokens);
    let other = Stub::start(move |_| reply(401, &[&other_challenge], ""));
    let location = format!("location: http://{}/elsewhere", other.address);
    for challenges_first in [true, false] {
        let location = location.clone();
        let registry = Stub::start(move |asked| match asked.authorization {
            None if challenges_first => reply(401, &["www-authenticate: Basic"], ""),
            _ => reply(307, &[&location], ""),
        });
        assert!(ask(&request(&registry, &["right"])).outcome.may_be_about_access());
    }
    assert_eq!(other.asked().into_iter().map(|asked| asked.authorization).collect::<Vec<_>>(), [None, None]);
    assert_eq!(other_tokens.asked().len(), 0);
}

#[test]
fn a_circle_of_redirects_ends() {
    let said = outcome(|_| reply(302, &["location: /again"], ""));
    assert_eq!(said, Outcome::Unanswered("it redirects again and again".into()));
}

#[test]
fn a_rate_limit_is_told_apart() {
    let said = outcome(|_| reply(429, &["retry-after: 60"], ""));
    assert_eq!(said, Outcome::RateLimited { retry_after_seconds: Some(60) });
}

#[test]
fn the_nearest_tag_may_be_on_a_later_page() {
    let said = outcome(|asked| match asked.line.split_once("tags/list?") {
        None => reply(404, &[], ""),
        Some((_, "last=0.9")) => reply(200, &[], r#"{"tags": ["v1.4.2"]}"#),
        Some(_) => reply(200, &[r#"link: </v2/shop/cart/tags/list?last=0.9>; rel="next""#], r#"{"tags": ["0.9"]}"#),
    });
    assert_eq!(said, Outcome::NoVersion { nearest: vec!["v1.4.2".into(), "0.9".into()] });
}

#[test]
fn pages_that_never_end_are_cut_off() {
    let said = outcome(|asked| match asked.line.starts_with("HEAD") {
        true => reply(404, &[], ""),
        false => reply(200, &[r#"link: <tags/list?more>; rel="next""#], r#"{"tags": ["0.9"]}"#),
    });
    assert_eq!(said, Outcome::NoVersion { nearest: vec!["0.9".into()] });
}

#[test]
fn a_reply_that_never_ends_is_cut_off() {
    let flooded = outcome(|asked| if asked.line.starts_with("HEAD") { reply(405, &[], "") } else { Say::Flood });
    assert_eq!(flooded, Outcome::Unanswered("its reply is over 4 MiB".into()));
    let impatient = Client::new(&RegistryOptions::default(), Duration::from_millis(100)).unwrap();
    assert_eq!(impatient.ask(&request(&Stub::start(|_| Say::Nothing), &[])).outcome, Outcome::TimedOut);
}

#[test]
fn a_web_page_is_not_an_image() {
    let said = outcome(|asked| reply(200, &[], if asked.line.starts_with("GET") { "<html>" } else { "" }));
    assert_eq!(said, Outcome::Unanswered("its manifest is malformed".into()));
}

#[test]
fn an_index_must_list_the_platform() {
    let index = r#"{"manifests": [{"digest": "a", "platform": {"os": "linux", "architecture": "arm64"}},
                                  {"digest": "b", "platform": {"os": "unknown", "architecture": "unknown"}}]}"#;
    let [wanted, built] = ["linux/amd64", "linux/arm64"].map(|platform| platform.parse::<Platform>().unwrap());
    let request = Request { platform: Some(wanted.clone()), ..request(&Stub::start(|_| found(index)), &[]) };
    assert_eq!(ask(&request).outcome, Outcome::NoPlatform { wanted, available: vec![built] });
}

#[test]
fn each_distinct_image_is_asked_about_once() {
    let registry = Stub::start(|_| found(""));
    let [cart, till] = ["cart", "till"].map(|name| format!("{}/{name}:1", registry.address));
    let check = RegistryCheck::start(&diagnoses(&pod("", &[&cart, &till, &cart])), &RegistryOptions::default(), || ());
    assert_eq!((check.unwrap().answers().iter().count(), registry.asked().len()), (2, 2));
}

#[test]
fn nothing_is_sent_once_cancelled() {
    let (registry, client) =
        (Stub::start(|_| found("")), Client::new(&RegistryOptions::default(), TIME_LIMIT).unwrap());
    client.http.cancelled.store(true, Ordering::Relaxed);
    assert!(!client.ask(&request(&registry, &[])).outcome.proves_access());
    assert_eq!(registry.asked().len(), 0);
}
