//! `pull --online` against Debian's `docker-registry` on loopback, filled by `crane`. `openssl` makes the certificates.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::project::{Project, Run};
use crate::run_tool;

/// The user `me` with the password `right-password`.
const HTPASSWD: &str = "me:$2y$04$YsXIIUc2LmZgAlu422V0C.mfK68Jt0gjYZsVwzOuWhPCkzhvCjH0e";
const NEW_KEY: &str = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
const FOR_LOOPBACK: &str = "-subj /CN=depot -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt";

/// Holds `shop/cart:1.4.1` for linux/amd64 alone, and `shop/cart:multi` for that and linux/arm64.
struct Registry {
    project: Project,
    server: Child,
    address: String,
}

enum Guard {
    Open,
    /// A password, and a certificate from the authority in `ca.crt`.
    PrivateCa,
    /// A password, and a certificate that is its own authority.
    SelfSigned,
}

fn docker_config(address: &str, password: &str) -> String {
    json!({"auths": {address: {"username": "me", "password": password}}}).to_string()
}

impl Guard {
    fn configuration(&self, project: &Project) -> Value {
        let mut config = json!({"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": "127.0.0.1:0"}});
        config["log"] = json!({"accesslog": {"disabled": true}});
        let issuer = match self {
            Self::Open => return config,
            Self::SelfSigned => "-addext basicConstraints=critical,CA:TRUE",
            Self::PrivateCa => {
                run_tool(project, &format!("{NEW_KEY} -subj /CN=authority -keyout ca.key -out ca.crt"));
                "-addext basicConstraints=critical,CA:FALSE -CA ca.crt -CAkey ca.key"
            }
        };
        run_tool(project, &format!("{NEW_KEY} {FOR_LOOPBACK} {issuer}"));
        project.write("htpasswd", HTPASSWD);
        config["http"]["tls"] = json!({"certificate": "tls.crt", "key": "tls.key"});
        config["auth"] = json!({"htpasswd": {"realm": "depot", "path": "htpasswd"}});
        config
    }
}

impl Registry {
    fn start(guard: Guard) -> Self {
        let project = Project::new("");
        project.write("registry.json", guard.configuration(&project).to_string());
        let mut command = Command::new("docker-registry");
        command.args(["serve", "registry.json"]).current_dir(project.root()).env("OTEL_TRACES_EXPORTER", "none");
        let mut server = command.stderr(Stdio::piped()).spawn().expect("docker-registry must be on PATH");
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address =
            log.find_map(|line| Some(line.split_once("listening on ")?.1.split([',', '"']).next()?.to_owned()));
        // It would block on a full pipe.
        std::thread::spawn(move || log.count());
        let registry = Self { project, server, address: address.expect("the registry did not start") };
        registry.fill();
        registry
    }

    fn fill(&self) {
        self.project.write("docker/config.json", docker_config(&self.address, "right-password"));
        self.project.write("empty.tar", [0; 1024]);
        self.crane("append --oci-empty-base -f empty.tar -t CART:blank");
        self.crane("mutate CART:blank --set-platform linux/amd64 -t CART:1.4.1");
        self.crane("mutate CART:blank --set-platform linux/arm64 -t CART:arm");
        self.crane("index append -m CART:1.4.1 -m CART:arm -t CART:multi");
    }

    fn crane(&self, line: &str) -> String {
        run_tool(&self.project, &format!("crane --insecure {}", line.replace("CART", &self.image("shop/cart"))))
    }

    fn image(&self, name: &str) -> String {
        format!("{}/{name}", self.address)
    }

    fn pull(&self, name: &str, password: Option<&str>, flags: &str) -> Pulled {
        let secret = password.map(|password| docker_config(&self.address, password));
        pull(&self.project, &self.image(name), secret, flags)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

/// One entry of `images`.
struct Pulled(Value);

fn pull(project: &Project, image: &str, secret: Option<String>, flags: &str) -> Pulled {
    let listed = Vec::from_iter(secret.as_ref().map(|_| json!({"name": "login"})));
    let spec = json!({"imagePullSecrets": listed, "containers": [{"name": "main", "image": image}]});
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"},
        "type": "kubernetes.io/dockerconfigjson", "stringData": {".dockerconfigjson": secret.unwrap_or("{}".into())}});
    project.write("app.yaml", format!("{pod}\n---\n{secret}\n"));
    let mut command = project.command(&format!("pull app.yaml --online -o json {flags}"));
    let inherited = std::env::var_os("PATH").unwrap();
    let path = [project.root().join("bin")].into_iter().chain(std::env::split_paths(&inherited));
    command.env("DOCKER_CONFIG", project.root().join("docker")).env("PATH", std::env::join_paths(path).unwrap());
    let run = Run::from(command.output().unwrap());
    assert!(!format!("{run:?}").contains("-password"), "a password was printed: {run:?}");
    let image = run.json()["images"][0].take();
    assert_eq!(run.status, i32::from(image["verdict"] == "fails"));
    Pulled(image)
}

impl Pulled {
    #[track_caller]
    fn is_pullable(&self) {
        assert_eq!(self.0["verdict"], "pullable", "{:#}", self.0);
    }

    #[track_caller]
    fn fails_with(&self, words: &str) {
        assert_eq!(self.0["verdict"], "fails", "{:#}", self.0);
        assert!(format!("{} {}", self.0["cause"], self.0["fix"]).contains(words), "{:#}", self.0);
    }
}

#[test]
#[ignore = "needs docker-registry and crane"]
fn what_is_present_is_told_from_what_is_missing() {
    let registry = Registry::start(Guard::Open);
    let (present, digest) = (registry.pull("shop/cart:1.4.1", None, ""), registry.crane("digest CART:1.4.1"));
    present.is_pullable();
    assert_eq!(present.0["digest"], digest);
    registry.pull(&format!("shop/cart:ignored@{digest}"), None, "").is_pullable();
    registry.pull(&format!("shop/cart@sha256:{}", "0".repeat(64)), None, "").fails_with("no such digest");
    registry.pull("shop/cart:1.4.2", None, "").fails_with("such as `1.4.1`");
    registry.pull("shop/till:1.4.1", None, "").fails_with("no such repository");
}

#[test]
#[ignore = "needs docker-registry and crane"]
fn the_platform_is_read_from_an_index_and_from_a_single_image() {
    let registry = Registry::start(Guard::Open);
    registry.pull("shop/cart:1.4.1", None, "--platform linux/amd64").is_pullable();
    registry.pull("shop/cart:1.4.1", None, "--platform linux/arm64").fails_with("only for linux/amd64");
    registry.pull("shop/cart:multi", None, "--platform linux/arm64").is_pullable();
    registry.pull("shop/cart:multi", None, "--platform linux/s390x").fails_with("no manifest for linux/s390x");
}

#[test]
#[ignore = "needs docker-registry, crane and openssl"]
fn the_pods_password_decides() {
    let registry = Registry::start(Guard::PrivateCa);
    let pull = |password, flags| registry.pull("shop/cart:1.4.1", password, &format!("--ca-file ca.crt {flags}"));
    pull(Some("right-password"), "").is_pullable();
    pull(Some("wrong-password"), "").fails_with("renew the password");
    pull(None, "").fails_with("not authorised");
    pull(Some("wrong-password"), "--docker-login").fails_with("it pulls for you but not for the pod");
}

#[cfg(unix)]
#[test]
#[ignore = "needs docker-registry, crane and openssl"]
fn a_credential_helper_runs_only_on_request() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    let registry = Registry::start(Guard::PrivateCa);
    let (project, helper) = (&registry.project, "bin/docker-credential-stub");
    project.write("docker/config.json", r#"{"credsStore": "stub"}"#);
    project.write(helper, "#!/bin/sh\ncat >asked\necho '{\"Username\": \"me\", \"Secret\": \"right-password\"}'\n");
    fs::set_permissions(project.root().join(helper), fs::Permissions::from_mode(0o755)).unwrap();
    registry.pull("shop/cart:1.4.1", None, "--ca-file ca.crt").fails_with("not authorised");
    assert!(!project.root().join("asked").exists());
    registry.pull("shop/cart:1.4.1", None, "--ca-file ca.crt --docker-login").fails_with("it pulls for you");
    assert_eq!(project.read("asked"), registry.address);
}

#[test]
#[ignore = "needs docker-registry, crane and openssl"]
fn a_certificate_is_trusted_only_when_the_user_says_so() {
    for (guard, authority) in [(Guard::PrivateCa, "ca.crt"), (Guard::SelfSigned, "tls.crt")] {
        let registry = Registry::start(guard);
        let pull = |flags: &str| registry.pull("shop/cart:1.4.1", Some("right-password"), flags);
        run_tool(&registry.project, &format!("{NEW_KEY} -subj /CN=stranger -keyout other.key -out other.crt"));
        pull("").fails_with("does not trust");
        pull("--ca-file other.crt").fails_with("does not trust");
        pull(&format!("--ca-file {authority}")).is_pullable();
        pull(&format!("--insecure-registry {}", registry.address)).is_pullable();
        let by_name = registry.image("shop/cart:1.4.1").replace("127.0.0.1", "localhost");
        self::pull(&registry.project, &by_name, None, &format!("--ca-file {authority}")).fails_with("another name");
    }
}

#[test]
#[ignore = "needs docker-registry and crane"]
fn a_registry_that_has_stopped_refuses_the_connection() {
    let image = Registry::start(Guard::Open).image("shop/cart:1.4.1");
    pull(&Project::new(""), &image, None, "").fails_with("connection refused");
}
