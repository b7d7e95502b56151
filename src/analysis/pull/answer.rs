//! Step 5: does the registry serve it?

use super::platform::list;
use super::{
    Answers, Diagnosis, Outcome, OwnLogin, Platform, Remark, Request, Status, StepKind, TlsFault, WantedPlatforms,
    hosts,
};

const ALIKE: &str = "a registry may answer alike for a private repository and an absent one";

impl Diagnosis {
    /// Takes in the registry's answer, if `answers` has one for this image.
    pub fn add_answer(&mut self, answers: &Answers) {
        let Some((request, answer)) = self.request.as_ref().and_then(|request| answers.get_key_value(request)) else {
            return;
        };
        let login = answer.secret.as_ref().map(|secret| format!("with the login in `{secret}`"));
        let mut remark = describe(request, &answer.outcome, login.as_deref().unwrap_or("without a login"));
        if answer.secret.is_none()
            && let Outcome::Denied { reason } = &answer.outcome
        {
            remark = self.anonymous_refusal(request, remark, &says(reason.as_deref()));
        }
        if let Outcome::Served { digest, .. } = &answer.outcome {
            self.digest = Some(digest.clone());
        }
        for step in &mut self.steps {
            if answer.outcome.proves_existence()
                || (answer.outcome.proves_access() && step.stage == StepKind::Credential)
            {
                step.clear_doubts();
            }
        }
        let own = answer.own_login.as_ref().map(|own| own_login(request, own, remark.status));
        self.add(StepKind::Registry, own.into_iter().chain([remark]).collect());
    }

    fn anonymous_refusal(&mut self, request: &Request, refusal: Remark, says: &str) -> Remark {
        let registry = &request.registry;
        if self.may_have_unseen_login {
            return Remark::unknown(format!("{registry} wants a login, and the pod's is not in these files{says}"));
        }
        if hosts::admits_nodes(registry) {
            return Remark::unknown(format!(
                "{registry} wants a login, which nodes in its cloud may have of their own{says}"
            ));
        }
        // The doubt about the pod's secrets has turned out to be the cause.
        self.confirm_credential_doubts();
        refusal
    }
}

/// `login` is a phrase for how the registry was asked.
fn describe(request: &Request, outcome: &Outcome, login: &str) -> Remark {
    let Request { registry, repository, version, .. } = request;
    let noun = if request.is_by_digest() { "digest" } else { "tag" };
    match outcome {
        Outcome::Served { digest, wanted: Some(WantedPlatforms { platforms, is_assumed }) } => {
            let assumed = if *is_assumed { "; that platform is assumed, as none is named" } else { "" };
            Remark::passed(format!("{registry} serves it for {} {login}, as {digest}{assumed}", list(platforms)))
        }
        Outcome::Served { digest, wanted: None } => Remark::passed(format!("{registry} serves it {login}, as {digest}")),
        Outcome::NoPlatform { wanted, missing, available } => no_platform(wanted, missing, available),
        Outcome::Incomplete { platform, digest } => Remark::failed(format!(
            "incomplete: the {noun} is there, but {registry} no longer has {digest}, which {platform} needs"
        ))
        .with_fix("push the image again, and keep the registry's clean-up from deleting untagged manifests in use"),
        Outcome::NotAnImage { media_type } => {
            let what = if media_type.contains(".helm.") { "a Helm chart" } else { "another kind of artifact" };
            Remark::failed(format!("not an image: it is {what} ({media_type}), which no node can run"))
                .with_fix("use the repository and tag of the container image")
        }
        Outcome::NoVersion { nearest } => {
            let quoted: Vec<_> = nearest.iter().map(|tag| format!("`{tag}`")).collect();
            let other = if nearest.is_empty() { String::new() } else { format!(", such as {}", quoted.join(", ")) };
            Remark::failed(format!("no such {noun}: {registry}/{repository} has no `{version}`"))
                .with_fix(format!("push it, or use a {noun} that exists{other}"))
                .with_tags(nearest)
        }
        Outcome::NoRepository => {
            Remark::failed(format!("no such repository: {registry} shows no {repository} {login}"))
                .with_fix("check the name and push the image; some registries hide private repositories this way")
        }
        Outcome::NotFound => Remark::failed(format!(
            "not found: {registry} has no `{version}` of {repository}, and does not say whether the repository exists"
        ))
        .with_fix(format!("check the name and the {noun}")),
        Outcome::Denied { reason: reason @ Some(_) } => {
            Remark::failed(format!("forbidden: {registry} refuses {repository} {login}{}", says(reason.as_deref())))
                .with_fix("act on the registry's reason; if it is about access, give the pod a login that may read it")
        }
        Outcome::Blocked { reason } => {
            Remark::failed(format!("blocked: a policy of {registry} holds it back{}", says(reason.as_deref())))
                .with_fix("use an image that meets the policy, such as a signed or patched one; no login helps")
        }
        Outcome::Denied { reason: None } => Remark::failed(format!("not authorised: {registry} refuses {repository} {login}; {ALIKE}"))
            .with_fix("check the name; if it is right, give the pod a pull secret whose account may read it"),
        Outcome::LoginRejected => Remark::failed(format!("not authorised: {registry} turns down a request {login}"))
            .with_fix("renew the password or token in the Secret, and check that its account may read the repository"),
        Outcome::RateLimited { retry_after_seconds } => {
            let wait = retry_after_seconds.map_or(String::new(), |seconds| format!(" for another {seconds} s"));
            Remark::suspect(format!("rate limited: {registry} turns this machine away{wait}, and may do so to nodes"))
                .with_fix("pull with a login, which has a higher limit, or through a mirror")
        }
        Outcome::NoPullsLeft => Remark::suspect(format!(
            "rate limited: {registry} has the image, but this machine has no pulls left {login}, and nodes may have none"
        ))
        .with_fix("pull with a login, which has a higher limit, or through a mirror"),
        Outcome::ObsoleteFormat => Remark::failed("its manifest is of schema 1, which containerd 2 no longer pulls")
            .with_fix("build or push the image again with a current tool"),
        Outcome::NotResolved { host } => Remark::failed(format!("name not resolved: this machine finds no {host}"))
            .with_fix("check the spelling; a name on a private network can only be checked from there"),
        Outcome::Refused { address } => Remark::failed(format!("connection refused: nothing listens at {address}"))
            .with_fix("check the port, and that the registry is running"),
        Outcome::Tls(fault) => tls(registry, fault),
        Outcome::PlainHttp => Remark::failed(format!("{registry} speaks plain HTTP, and a node expects HTTPS"))
            .with_fix("give it a certificate; if the nodes list it as insecure, check it as an insecure registry"),
        Outcome::TimedOut => Remark::suspect(format!("timed out: {registry} gave no full answer in time"))
            .with_fix("look for a firewall, or a proxy that is needed"),
        Outcome::Unanswered(why) => Remark::suspect(format!("{registry} gave no usable answer: {why}")),
    }
}

fn says(reason: Option<&str>) -> String {
    reason.map_or(String::new(), |reason| format!("; it says \"{reason}\""))
}

/// It fails for certain only if no node that the pod is known to land on gets an image.
fn no_platform(wanted: &WantedPlatforms, missing: &[Platform], available: &[Platform]) -> Remark {
    let only = if available.is_empty() { String::new() } else { format!(", only for {}", list(available)) };
    let text = format!("there is no manifest for {}{only}", list(missing));
    let build = format!("build it with `--platform {}`", list(&wanted.platforms).replace(' ', ""));
    if wanted.is_assumed {
        Remark::suspect(text + "; nothing says which platform the nodes have")
            .with_fix(format!("{build}, or name the nodes' platform in a nodeSelector or with `--platform`"))
    } else if missing.len() < wanted.platforms.len() {
        Remark::suspect(text + ", and the pod may land on such a node")
            .with_fix(format!("{build}, or hold the pod to its platform with a nodeSelector"))
    } else {
        Remark::failed(text).with_fix(format!("{build}, or run the pod on other nodes"))
    }
}

fn tls(registry: &str, fault: &TlsFault) -> Remark {
    let (what, fix) = match fault {
        TlsFault::UnknownAuthority => (
            "has a certificate from an authority that this machine does not trust",
            "install that CA on the nodes, where a pull secret cannot put it, and check again with it as the CA file",
        ),
        TlsFault::Expired => ("has a certificate that has expired or is not valid yet", "renew the certificate"),
        TlsFault::WrongName => ("has a certificate for another name", "use a name that the certificate lists"),
        TlsFault::Other(why) => return Remark::failed(format!("TLS failed with {registry}: {why}")),
    };
    Remark::failed(format!("TLS failed: {registry} {what}")).with_fix(fix)
}

/// `for_pod` is how the pod's own attempt was judged.
fn own_login(request: &Request, own: &OwnLogin, for_pod: Status) -> Remark {
    let registry = &request.registry;
    match own {
        OwnLogin::Tried(Outcome::Served { .. }) if for_pod == Status::Failed => {
            Remark::failed("it pulls for you but not for the pod: your own Docker login is the difference")
                .with_fix(format!("give the pod a pull secret with a working login for {registry}"))
        }
        OwnLogin::Tried(outcome) => {
            let mut remark = describe(request, outcome, "with your own Docker login");
            // What is missing for a login that has access is missing for the pod too.
            if !outcome.proves_access() {
                remark.status = Status::Passed;
            }
            remark
        }
        OwnLogin::Absent => Remark::passed(format!("you have no Docker login for {registry} to compare with")),
        OwnLogin::Unreadable(why) => Remark::unknown(format!("your Docker login could not be read: {why}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::pull::fixture::{LISTED, diagnoses, pod, secret};
    use crate::analysis::pull::{Answer, Verdict};

    fn heard(manifests: &str, outcome: Outcome, own_login: Option<OwnLogin>) -> Diagnosis {
        let mut diagnosis = diagnoses(manifests).remove(0);
        let answer = Answer { outcome, secret: None, own_login };
        diagnosis.add_answer(&[(diagnosis.request.clone().unwrap(), answer)].into_iter().collect());
        diagnosis
    }

    fn served() -> Outcome {
        Outcome::Served { digest: "sha256:0f".into(), wanted: None }
    }

    const DENIED: Outcome = Outcome::Denied { reason: None };

    #[test]
    fn a_served_image_needs_no_secret_and_can_be_pinned() {
        let found = heard(&(pod(LISTED, &["depot.test/a:1"]) + &secret("other", "depot.test")), served(), None);
        assert_eq!(found.verdict(), Verdict::Pullable);
        assert_eq!(found.pin().unwrap().argument(), "depot.test/a:1=depot.test/a:1@sha256:0f");
    }

    #[test]
    fn a_refusal_proves_nothing_when_the_login_is_not_in_the_files() {
        assert_eq!(heard(&pod(LISTED, &["depot.test/a:1"]), DENIED, None).verdict(), Verdict::Unverified);
        assert_eq!(heard(&pod("", &["shop.azurecr.io/a:1"]), DENIED, None).verdict(), Verdict::Unverified);
        assert_eq!(heard(&pod("", &["depot.test/a:1"]), DENIED, None).verdict(), Verdict::Fails);
    }

    #[test]
    fn a_refusal_makes_the_unmatched_key_the_cause() {
        let manifests = pod(LISTED, &["depot.test:5000/a:1"]) + &secret("shop", "depot.test");
        assert!(heard(&manifests, DENIED, None).cause().unwrap().text.contains("ports must be equal"));
    }

    #[test]
    fn the_users_login_is_named_as_the_difference() {
        let found = heard(&pod("", &["depot.test/a:1"]), DENIED, Some(OwnLogin::Tried(served())));
        assert!(found.cause().unwrap().text.starts_with("it pulls for you but not for the pod"));
    }
}
