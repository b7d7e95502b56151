//! How the kubelet, containerd, CRI-O and Docker word a failed pull, and what each wording means.

#[derive(Debug, PartialEq)]
pub struct Wording {
    /// In lower case. Any one of them is enough.
    phrases: &'static [&'static str],
    pub meaning: &'static str,
    pub fix: &'static str,
}

/// The first wording that `message` has, with the phrase that gave it away.
pub(super) fn recognise(message: &str) -> Option<(&'static Wording, &'static str)> {
    let message = message.to_lowercase();
    WORDINGS.iter().find_map(|wording| Some((wording, *wording.phrases.iter().find(|&text| message.contains(text))?)))
}

/// Runtimes wrap one error in another, so the specific come before the general.
const WORDINGS: &[Wording] = &[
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
        phrases: &["proxyconnect", "proxy authentication required"],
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
        phrases: &["i/o timeout", "handshake timeout", "client.timeout", "no route to host", "network is unreachable"],
        meaning: "the node has no way through to the registry",
        fix: "check the node's route out: firewall, NAT gateway or proxy",
    },
    Wording {
        phrases: &["deadline exceeded", "context canceled", "unexpected eof", "connection reset"],
        meaning: "the pull was cut off before it finished",
        fix: "check the node's network; a large image may need a longer runtimeRequestTimeout",
    },
    Wording {
        phrases: &["schema 1", "schema1", "manifest.v1+prettyjws"],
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
        phrases: &["no basic auth credentials", "failed to fetch anonymous token"],
        meaning: "the registry wants a login and the node sent none: no pull secret reached the pod, or no key matched",
        fix: "list a pull secret of the pod's namespace whose key is the image's registry",
    },
    Wording {
        phrases: &[
            "failed to fetch oauth token",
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
    Wording {
        phrases: &["name unknown", "name_unknown", "repository not found"],
        meaning: "the registry has no such repository",
        fix: "check the name, and that the image was pushed",
    },
    Wording {
        phrases: &["manifest unknown", "not found", "code = notfound"],
        meaning: "the registry answered, and has no such tag or digest",
        fix: "check the tag, and that the push had finished before the deploy",
    },
    Wording {
        phrases: &["internal server error", "bad gateway", "service unavailable", "gateway timeout"],
        meaning: "the registry, or something in front of it, is failing",
        fix: "wait for the retry, and look at the registry's status",
    },
    Wording {
        phrases: &["unable to retrieve some image pull secrets"],
        meaning: "a pull secret that the pod lists does not exist in its namespace",
        fix: "create it in the pod's namespace, or correct its name",
    },
    Wording {
        phrases: &["back-off pulling image", "imagepullbackoff", "errimagepull"],
        meaning: "the kubelet is waiting to try again, and this does not say why the pull failed",
        fix: "find the `Failed to pull image` event in `kubectl describe pod`; it is kept for an hour",
    },
];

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
            assert_eq!(recognise(message).map(|(_, found)| found), Some(phrase));
        }
    }
}
