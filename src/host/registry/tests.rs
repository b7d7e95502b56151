//! The client against servers of our own, on loopback.

use serde_json::{Value, json};

use super::stub::{Asked, DIGEST, Say, Stub, found, image, reply};
use super::*;
use crate::analysis::pull::fixture::{diagnoses, pod};

fn served() -> Outcome {
    Outcome::Served { digest: DIGEST.into(), wanted: None }
}

fn request(registry: &Stub, passwords: &[&str]) -> Request {
    let logins = passwords.iter().map(|&password| (password.into(), Login::new("me", password))).collect();
    let registry = registry.address.as_str().into();
    Request {
        registry,
        repository: "shop/cart".into(),
        version: "1.4.2".into(),
        logins,
        placement: None,
        nodes: Vec::new(),
    }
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
        Some("Bearer member") => image(),
        _ => reply(401, &[&challenge], ""),
    });
    (registry, tokens)
}

#[test]
fn a_login_is_exchanged_for_a_token() {
    let (registry, tokens) = guarded();
    assert_eq!(ask(&request(&registry, &["right"])).outcome, served());
    assert_eq!(tokens.asked()[0].line, "GET /token?service=depot&scope=repository%3Ashop%2Fcart%3Apull");
}

#[test]
fn logins_are_tried_in_turn() {
    let (registry, _tokens) = guarded();
    assert_eq!(ask(&request(&registry, &[])).outcome, Outcome::Denied { reason: None });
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

fn digest(number: u8) -> String {
    format!("sha256:{number:064}")
}

/// An index whose entries are a digest's number and a platform, which may be empty.
fn index(entries: &[(u8, &str)]) -> Value {
    let entry = |&(number, platform): &(u8, &str)| {
        let parts: Vec<_> = platform.split('/').collect();
        let platform = parts.get(1).map(|arch| json!({"os": parts[0], "architecture": arch, "variant": parts.get(2)}));
        json!({"digest": digest(number), "platform": platform})
    };
    json!({"manifests": entries.iter().map(entry).collect::<Vec<_>>()})
}

fn single(config: u8) -> Value {
    json!({"config": {"digest": digest(config), "mediaType": "application/vnd.oci.image.config.v1+json"}})
}

/// What is said of an image in a registry that has `tagged` and, under their numbers, `parts`. Parts 1 and 2 are images
/// for amd64 and arm64.
fn said_of(tagged: Value, parts: &[(u8, Value)], pod_fields: &str) -> String {
    let config = |architecture| json!({"os": "linux", "architecture": architecture});
    let images = [(1, single(11)), (2, single(12)), (11, config("amd64")), (12, config("arm64"))];
    let parts = parts.iter().chain(&images).map(|(number, part)| (digest(*number), part.clone()));
    let content: Vec<_> = parts.chain([("/manifests/1".to_owned(), tagged)]).collect();
    judged(pod_fields, move |asked| match content.iter().find(|(name, _)| asked.line.ends_with(name)) {
        Some((_, part)) => found(&part.to_string()),
        None => reply(404, &[], ""),
    })
}

/// The verdict and its cause.
fn judged(pod_fields: &str, answer: impl Fn(&Asked) -> Say + Send + 'static) -> String {
    let registry = Stub::start(answer);
    let mut diagnosis = diagnoses(&pod(pod_fields, &[&format!("{}/cart:1", registry.address)])).remove(0);
    let request = diagnosis.request.clone().unwrap();
    diagnosis.add_answer(&[(request.clone(), ask(&request))].into_iter().collect());
    let cause = diagnosis.cause().map_or(String::new(), |cause| format!(": {}", cause.text));
    format!("{}{}", diagnosis.verdict().name(), cause.replace(&registry.address, "HOST"))
}

const ON_AMD64: &str = "nodeSelector: {kubernetes.io/arch: amd64},";

#[test]
fn an_image_for_arm_alone_is_suspect_until_a_platform_is_named() {
    let lack = "there is no manifest for linux/amd64, only for linux/arm64";
    for tagged in [single(12), index(&[(2, "linux/arm64"), (9, "unknown/unknown")])] {
        let unnamed = format!("suspect: {lack}; nothing says which platform the nodes have");
        assert_eq!(said_of(tagged.clone(), &[], ""), unnamed);
        assert_eq!(said_of(tagged.clone(), &[], ON_AMD64), format!("fails: {lack}"));
        assert_eq!(said_of(tagged, &[], &ON_AMD64.replace("amd64", "arm64")), "pullable");
    }
}

#[test]
fn an_image_for_only_some_of_the_pods_platforms_is_suspect() {
    let affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: \
                    [{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}]}]}}},";
    assert!(said_of(single(11), &[], affinity).starts_with("suspect: there is no manifest for linux/arm64"));
    assert_eq!(said_of(index(&[(1, "linux/amd64"), (2, "linux/arm64")]), &[], affinity), "pullable");
}

#[test]
fn only_the_chosen_child_must_exist() {
    assert!(said_of(index(&[(9, "linux/amd64"), (2, "linux/arm64")]), &[], "").starts_with("fails: incomplete"));
    assert_eq!(said_of(index(&[(1, "linux/amd64"), (9, "linux/arm64")]), &[], ""), "pullable");
}

#[test]
fn a_later_variant_does_not_serve() {
    let said = said_of(index(&[(1, "linux/amd64/v3")]), &[], ON_AMD64);
    assert_eq!(said, "fails: there is no manifest for linux/amd64, only for linux/amd64/v3");
}

#[test]
fn nested_indexes_and_entries_without_a_platform_serve() {
    assert_eq!(said_of(index(&[(1, "")]), &[], ON_AMD64), "pullable");
    assert_eq!(said_of(index(&[(3, "")]), &[(3, index(&[(1, "linux/amd64")]))], ON_AMD64), "pullable");
    assert!(said_of(index(&[(2, "")]), &[], ON_AMD64).starts_with("fails: there is no manifest"));
    assert!(said_of(index(&[(3, "")]), &[(3, index(&[(3, "")]))], "").ends_with("nested more than 4 deep"));
}

#[test]
fn a_chart_or_a_signature_is_not_an_image() {
    let chart = json!({"config": {"digest": digest(11), "mediaType": "application/vnd.cncf.helm.config.v1+json"}});
    assert!(said_of(chart, &[], "").starts_with("fails: not an image: it is a Helm chart"));
    let mut signature = single(11);
    signature["layers"] =
        json!([{"digest": digest(5), "mediaType": "application/vnd.dev.cosign.simplesigning.v1+json"}]);
    assert!(said_of(signature, &[], "").starts_with("fails: not an image"));
}

#[test]
fn a_used_up_rate_limit_is_reported_although_head_succeeds() {
    let said = judged("", |_| reply(200, &["ratelimit-remaining: 0;w=21600"], ""));
    assert!(said.starts_with("suspect: rate limited: HOST has the image"), "{said}");
}

#[test]
fn a_refusal_comes_with_the_registrys_reason() {
    let refusing = |status| {
        let body = r#"{"errors": [{"code": "DENIED", "message": "3 critical\nvulnerabilities"}]}"#;
        judged("", move |asked| reply(status, &[], if asked.line.starts_with("GET") { body } else { "" }))
    };
    let says = "; it says \"3 critical vulnerabilities\"";
    assert_eq!(refusing(412), format!("fails: blocked: a policy of HOST holds it back{says}"));
    assert_eq!(refusing(403), format!("fails: forbidden: HOST refuses cart without a login{says}"));
}

#[test]
fn a_reason_that_quotes_the_login_is_left_out() {
    let registry = Stub::start(|asked| match &asked.authorization {
        None => reply(401, &["www-authenticate: Basic"], ""),
        Some(sent) => reply(403, &[], &format!("bad header {sent}")),
    });
    assert_eq!(ask(&request(&registry, &["right"])).outcome, Outcome::Denied { reason: None });
}

#[test]
fn the_challenges_scope_is_sent_and_an_identity_token_is_exchanged() {
    let tokens = Stub::start(|_| reply(200, &[], r#"{"access_token": "member"}"#));
    let challenge = challenge(&tokens) + r#",scope="repository:mirror/cart:pull""#;
    let registry = Stub::start(move |asked| match asked.authorization.as_deref() {
        Some("Bearer member") => image(),
        _ => reply(401, &["www-authenticate: Basic", &challenge], ""),
    });
    let (client, scope) =
        (Client::new(&RegistryOptions::default(), TIME_LIMIT).unwrap(), "repository%3Amirror%2Fcart%3Apull");
    for credential in [Credential::Password(Login::new("me", "right")), Credential::IdentityToken("fresh".into())] {
        assert_eq!(client.attempt(&request(&registry, &[]), Some(&credential)), served());
    }
    let asked = tokens.asked();
    assert_eq!(asked[0].line, format!("GET /token?service=depot&scope={scope}"));
    let form = format!("grant_type=refresh_token&client_id=kubeloupe&scope={scope}&service=depot&refresh_token=fresh");
    assert_eq!((asked[1].line.as_str(), &asked[1].body), ("POST /token", &form));
}

#[test]
fn a_failing_token_service_is_no_refusal() {
    let challenge = challenge(&Stub::start(|_| reply(503, &[], "")));
    let said = outcome(move |_| reply(401, &[&challenge], ""));
    assert_eq!(said, Outcome::Unanswered("its token service is failing with HTTP 503 Service Unavailable".into()));
}

#[test]
fn each_distinct_image_is_asked_about_once() {
    let registry = Stub::start(|_| image());
    let [cart, till] = ["cart", "till"].map(|name| format!("{}/{name}:1", registry.address));
    let check = RegistryCheck::start(&diagnoses(&pod("", &[&cart, &till, &cart])), &RegistryOptions::default(), || ());
    assert_eq!(check.unwrap().answers().iter().count(), 2);
    assert_eq!(registry.asked().iter().filter(|asked| asked.line.starts_with("HEAD")).count(), 2);
}

#[test]
fn nothing_is_sent_once_cancelled() {
    let (registry, client) = (Stub::start(|_| image()), Client::new(&RegistryOptions::default(), TIME_LIMIT).unwrap());
    client.http.cancelled.store(true, Ordering::Relaxed);
    assert!(!client.ask(&request(&registry, &[])).outcome.proves_access());
    assert_eq!(registry.asked().len(), 0);
}
