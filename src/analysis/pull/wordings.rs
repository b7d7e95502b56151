//! How the kubelet, containerd, CRI-O and Docker word a failed pull, and what each wording means.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq)]
pub struct Wording {
    /// Regular expressions in lower case, of which any one is enough. A group marks the part to quote.
    phrases: &'static [&'static str],
    pub meaning: &'static str,
    pub fix: &'static str,
}

/// What a message is taken to mean.
pub(super) struct WordingMatch {
    pub wording: &'static Wording,
    /// The words that show it.
    pub phrase: String,
    pub topic: Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Something that no login would change.
    Other,
    Login,
    /// The message gives no cause.
    Unknown,
}

static PATTERNS: LazyLock<Vec<(Regex, &Wording, Topic)>> = LazyLock::new(|| {
    let tables = [(BEFORE_LOGIN, Topic::Other), (LOGIN, Topic::Login), (AFTER_LOGIN, Topic::Other)];
    let mut patterns = Vec::new();
    for (table, topic) in tables.into_iter().chain([(NO_SECRET, Topic::Login), (NO_CAUSE, Topic::Unknown)]) {
        for wording in table {
            let compile = |phrase: &&str| (Regex::new(phrase).expect("the pattern is valid"), wording, topic);
            patterns.extend(wording.phrases.iter().map(compile));
        }
    }
    patterns
});

/// The first wording that `message` has. URLs and images are left out, since a name in one could pass for a wording.
pub(super) fn recognise(message: &str) -> Option<WordingMatch> {
    let words: Vec<_> = message.split_whitespace().filter(|word| !is_address(word)).collect();
    let message = words.join(" ").to_lowercase();
    PATTERNS.iter().find_map(|&(ref pattern, wording, topic)| {
        let found = pattern.captures(&message)?;
        Some(WordingMatch { wording, phrase: found.get(1).or(found.get(0))?.as_str().to_owned(), topic })
    })
}

/// Unlike `i/o` and `text/html`, it has a scheme, a host or a tag, or stands in quotes.
fn is_address(word: &str) -> bool {
    word.split_once('/').is_some_and(|(first, rest)| {
        first.contains(['.', ':']) || rest.trim_end_matches(':').contains(':') || word.matches('"').count() > 1
    })
}

/// Runtimes wrap one error in another, so the specific come before the general. Above all, they word every failure
/// of a token service as one of authorisation.
const BEFORE_LOGIN: &[Wording] = &[
    Wording {
        phrases: &["invalid reference format", "couldn't parse image", "invalidimagename", "must be lowercase"],
        meaning: "the kubelet could not parse the image, so no registry was asked",
        fix: "correct the reference",
    },
    Wording {
        phrases: &["pull policy of never", "errimageneverpull"],
        meaning: "the pull policy is Never, and the node does not have the image",
        fix: "load the image into the node, or use IfNotPresent",
    },
    Wording {
        phrases: &["short-name", "short name mode is enforcing"],
        meaning: "CRI-O does not assume Docker Hub for a name without a registry",
        fix: "write the name in full, starting with docker.io/ or its own registry",
    },
    Wording {
        phrases: &["no match for platform", "no matching manifest for", "no image found in", "exec format error"],
        meaning: "the image exists, but was not built for the node's architecture or operating system",
        fix: "build it for the node's platform, or run the pod on other nodes",
    },
    Wording {
        phrases: &["toomanyrequests", "too many requests", "rate limit"],
        meaning: "the registry limits pulls, and the node's address or account has used up its share",
        fix: "pull with a login, which has a higher limit, or through a mirror",
    },
    Wording {
        phrases: &["pull qps exceeded"],
        meaning: "the kubelet itself held the pull back, because many started at once",
        fix: "wait for the retry, or raise the kubelet's registryPullQPS",
    },
    Wording {
        phrases: &["no space left on device"],
        meaning: "the node's disk filled up while the image was unpacked",
        fix: "free or enlarge the node's disk",
    },
    Wording {
        phrases: &["read-only file system", "input/output error"],
        meaning: "the node could not write the image to its disk",
        fix: "look at the node's disk, or replace the node",
    },
    Wording {
        phrases: &["http response to https client", "does not look like a tls handshake"],
        meaning: "the registry speaks plain HTTP, and the node expects HTTPS",
        fix: "give the registry a certificate, or list it as insecure in the runtime of every node",
    },
    Wording {
        phrases: &["unknown authority"],
        meaning: "the node does not trust the authority behind the registry's certificate, or a proxy's",
        fix: "install that CA on every node; a pull secret cannot carry one",
    },
    Wording {
        phrases: &["certificate has expired"],
        meaning: "the registry's certificate has expired, or the node's clock is wrong",
        fix: "renew the certificate, or set the clock",
    },
    Wording {
        phrases: &["x509:"],
        meaning: "the registry's certificate is not valid for the name or address in the image",
        fix: "use a name that the certificate lists, or add this one to it",
    },
    Wording {
        phrases: &["proxyconnect", "proxy authentication required", r"failed to do request: \w+ (forbidden)"],
        meaning: "the node's runtime could not get through its proxy",
        fix: "check HTTPS_PROXY and NO_PROXY of the runtime's service",
    },
    Wording {
        phrases: &["no such host", "server misbehaving", "failure in name resolution", "dial tcp: lookup"],
        meaning: "the node could not resolve the registry's name; it uses its own DNS, not the cluster's",
        fix: "check the spelling of the host, and the node's DNS",
    },
    Wording {
        phrases: &["connection refused"],
        meaning: "nothing listens at that address, as seen from the node, whose `localhost` is itself",
        fix: "check the host and port, and that the registry is running",
    },
    Wording {
        phrases: &[
            "i/o timeout",
            "handshake timeout",
            r"client\.timeout",
            "no route to host",
            "network is unreachable",
            "connection timed out",
        ],
        meaning: "the node has no way through to the registry",
        fix: "check the node's route out: firewall, NAT gateway or proxy",
    },
    Wording {
        phrases: &[
            "internal server error",
            "bad gateway",
            "service unavailable",
            "gateway time-?out",
            "request timeout",
            r"(?:status|code|registry|request to|token):? (5\d\d)\b",
        ],
        meaning: "the registry, its token service or something in front of them has an outage; no login is at fault",
        fix: "wait for the retry, and look at the registry's status",
    },
    Wording {
        phrases: &[r"\beof\b", "connection reset", "broken pipe", "stream error", "goaway", "connection lost"],
        meaning: "the connection to the registry or its token service broke off, as in an outage; no login is at fault",
        fix: "wait for the retry; if it lasts, look at the registry's status and at the node's proxy and firewall",
    },
    Wording {
        phrases: &["remote error: tls", "tls: "],
        meaning: "the node and the registry could not agree on TLS",
        fix: "check whether the registry wants a client certificate, and look for a proxy in between",
    },
    Wording {
        phrases: &["deadline exceeded", "context canceled"],
        meaning: "the pull was cut off before it finished",
        fix: "check the node's network; a large image may need a longer runtimeRequestTimeout",
    },
    Wording {
        phrases: &["schema 1", "schema1", "prettyjws"],
        meaning: "the image has a manifest format that the runtime no longer pulls",
        fix: "build or push the image again with a current tool",
    },
    Wording {
        phrases: &["unexpected media type text/html", "invalid character '<'"],
        meaning: "a web page answered in place of a registry",
        fix: "use the registry's host, not that of its web site, and look for a proxy's login page",
    },
    Wording {
        phrases: &["source image rejected", "signaturevalidationfailed"],
        meaning: "the node's signature policy turns the image down",
        fix: "sign the image, or allow its registry in the node's policy.json",
    },
    Wording {
        phrases: &[
            "precondition failed",
            "projectpolicyviolation",
            "configured policy",
            "unavailable for legal reasons",
        ],
        meaning: "a policy of the registry holds the image back, as for a vulnerability or a missing signature",
        fix: "use an image that meets the policy; no login helps",
    },
    Wording {
        phrases: &[r"(?:failed to copy|reading blob).*\b(403 \(?forbidden)"],
        meaning: "the registry let the node look up the tag, and then the download was refused",
        fix: "let the nodes reach the storage that the registry redirects to, and look for a policy that blocks the image",
    },
    Wording {
        phrases: &["payment required", "quota exceeded", "requires billing"],
        meaning: "the registry's account is over its quota or unpaid",
        fix: "look at the account's usage and billing",
    },
    Wording {
        phrases: &["operation on artifact", "mismatched image rootfs", "unexpected media type"],
        meaning: "the name is that of a chart or another artifact, not of an image",
        fix: "use the repository and tag of the container image",
    },
    Wording {
        phrases: &["unexpected commit digest", "digest did not match", "failed to extract layer"],
        meaning: "a layer arrived damaged, or could not be unpacked",
        fix: "push the image again, and look for a mirror or proxy that keeps a bad copy",
    },
];

const LOGIN: &[Wording] = &[
    Wording {
        phrases: &["no basic auth credentials", r"(failed to fetch anonymous token).*\b40[13] [uf]"],
        meaning: "the registry wants a login and the node sent none: no pull secret reached the pod, or no key matched",
        fix: "list a pull secret of the pod's namespace whose key is the image's registry",
    },
    Wording {
        phrases: &[
            r"(failed to fetch oauth token).*\b401 u",
            "incorrect username or password",
            "invalid username/password",
            "token has expired",
        ],
        meaning: "the node sent a login, and the registry turned it down",
        fix: "renew the password or token in the pull secret",
    },
    Wording {
        phrases: &["pull access denied", "access to the resource is denied", "insufficient_scope"],
        meaning: "the repository is private or does not exist; the registry answers alike for both",
        fix: "check the name, which means Docker Hub if it has no host; if it is right, add a pull secret",
    },
    Wording {
        phrases: &["unauthorized", "authentication required"],
        meaning: "the registry wants a login, and got none or a wrong one",
        fix: "check that the pull secret is in the pod's namespace, matches the registry and is still valid",
    },
    Wording {
        phrases: &["forbidden", "denied:"],
        meaning: "the account in use may not read this repository, or the repository does not exist",
        fix: "check the name, and grant read access to the pull secret's account or the node's",
    },
];

const AFTER_LOGIN: &[Wording] = &[
    Wording {
        phrases: &[r"failed to fetch \w+ token", "requesting bearer token"],
        meaning: "the registry's token service failed, without saying that a login is missing or wrong",
        fix: "wait for the retry; if it lasts, check the token service that the registry names",
    },
    Wording {
        phrases: &["blob unknown", "(could not fetch content descriptor).*not found", "(content at) not found"],
        meaning: "the tag is there, but a manifest or layer that it points to was deleted",
        fix: "push the image again, and check the registry's clean-up rules",
    },
    Wording {
        phrases: &["name unknown", "name_unknown", "repository not found"],
        meaning: "the registry has no such repository",
        fix: "check the name, and that the image was pushed",
    },
    Wording {
        phrases: &["manifest unknown", "was deleted or has expired", "not found", "code = notfound"],
        meaning: "the registry answered, and has no such tag or digest",
        fix: "check the tag, and that the push had finished before the deploy",
    },
];

const NO_SECRET: &[Wording] = &[Wording {
    phrases: &["unable to retrieve some image pull secrets"],
    meaning: "a pull secret that the pod lists does not exist in its namespace",
    fix: "create it in the pod's namespace, or correct its name",
}];

const NO_CAUSE: &[Wording] = &[Wording {
    phrases: &["back-off pulling image", "imagepullbackoff", "errimagepull"],
    meaning: "the kubelet is waiting to try again, and this does not say why the pull failed",
    fix: "find the `Failed to pull image` event in `kubectl describe pod`; it is kept for an hour",
}];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_cause_wins_in_each_runtime() {
        let cases = [
            ("rpc error: code = NotFound desc = no match for platform in manifest: not found", "no match for platform"),
            (
                "failed to authorize: failed to fetch anonymous token: 401 Unauthorized",
                "failed to fetch anonymous token",
            ),
            ("failed to fetch anonymous token: dial tcp 10.0.0.1:443: i/o timeout", "i/o timeout"),
            ("pinging container registry: x509: certificate signed by unknown authority", "unknown authority"),
            ("reading manifest 1 in depot.test/a: manifest unknown", "manifest unknown"),
            ("Error response from daemon: pull access denied for a: denied: requested access", "pull access denied"),
            ("lookup depot.test on 127.0.0.53:53: server misbehaving", "server misbehaving"),
        ];
        for (message, phrase) in cases {
            assert_eq!(recognise(message).unwrap().phrase, phrase);
        }
    }

    #[test]
    fn the_name_of_an_image_is_no_wording() {
        for image in ["depot.test/forbidden-words:1", "localhost:5000/eof", "shop/unauthorized:1"] {
            let message = format!("failed to resolve reference \"{image}\": {image}: not found");
            assert_eq!(recognise(&message).unwrap().phrase, "not found");
        }
    }

    #[test]
    fn only_a_refusal_by_the_token_service_is_about_the_login() {
        let status = "unexpected status from GET request to https://depot.test/token?scope=unauthorized:";
        for wrapper in ["failed to fetch anonymous token:", "failed to fetch oauth token:"] {
            let read = |inner: &str| {
                let found = recognise(&format!("failed to authorize: {wrapper} {inner}")).unwrap();
                (found.phrase, found.topic)
            };
            let other = |phrase: &str| (phrase.to_owned(), Topic::Other);
            assert_eq!(read(&format!("{status} 503 Service Unavailable")), other("service unavailable"));
            assert_eq!(read(&format!("{status} 522")), other("522"));
            assert_eq!(read("Get \"https://depot.test/token\": EOF"), other("eof"));
            assert_eq!(read(&format!("{status} 404 Not Found")), other(wrapper.trim_end_matches(':')));
            assert_eq!(read(&format!("{status} 401 Unauthorized")).1, Topic::Login);
            assert_eq!(read(&format!("{status} 403 Forbidden")).1, Topic::Login);
        }
    }

    #[test]
    fn other_wrapped_errors_are_not_about_the_login_or_the_tag() {
        let cases = [
            ("Requesting bearer token: invalid status code from registry 502 (Bad Gateway)", "bad gateway"),
            ("failed to do request: Head \"https://depot.test/v2/a/manifests/1\": Forbidden", "its proxy"),
            ("failed to copy: failed open: unexpected status code https://depot.test/b: 403 Forbidden", "the download"),
            ("reading manifest 1 in depot.test/a: unknown: Tag 1 was deleted or has expired", "no such tag"),
            ("denied: image cannot be pulled due to configured policy", "a policy"),
            ("failed open: content at https://depot.test/v2/a/manifests/sha256:0f not found: not found", "deleted"),
        ];
        for (message, said) in cases {
            let found = recognise(message).unwrap();
            assert!(format!("{} {}", found.phrase, found.wording.meaning).contains(said), "{message}");
        }
    }
}
