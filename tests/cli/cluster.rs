//! `--context`, against a script that stands in for kubectl. A real server is in `real_tools`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::project::{Project, Run};

/// Logs its arguments, and answers from the file that is named after the verb or the resource.
const KUBECTL: &str = r#"#!/bin/sh
echo "$*" >>"$ANSWERS/log"
name=$3 next=
for word; do [ -n "$next" ] && name=$word && break; [ "$word" = -- ] && next=1; done
case "$*" in *--all-namespaces*) [ -f "$ANSWERS/$name.all.err" ] && name=$name.all;; esac
[ -f "$ANSWERS/$name.err" ] && { /bin/cat "$ANSWERS/$name.err" >&2; exit 1; }
[ -f "$ANSWERS/$name" ] && /bin/cat "$ANSWERS/$name"
exit 0
"#;
const FORBIDDEN: &str = "Error from server (Forbidden): it is forbidden";
const SHOP: &str = "\
#- app/kustomization.yaml
resources: [web.yaml]
images: [{name: depot.test/web, newTag: '2'}]
#- app/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: 'depot.test/web:1', envFrom: [{secretRef: {name: db}}]}
        - {name: cache, image: 'redis:7'}
";

struct Cluster(Project);

impl Cluster {
    fn new(files: &str) -> Self {
        let cluster = Self(Project::new(files));
        cluster.0.write("bin/kubectl", KUBECTL);
        fs::set_permissions(cluster.0.root().join("bin/kubectl"), fs::Permissions::from_mode(0o755)).unwrap();
        cluster.answers("version", json!({"serverVersion": {"gitVersion": "v1.24.3-eks-1"}}));
        cluster
    }

    /// Two pods of `web` wait for their image, and the newest event says `why`.
    fn with_failing_pods(why: &str) -> Self {
        let cluster = Self::new(SHOP);
        let pod = |name: &str| {
            let waiting =
                json!({"reason": "ImagePullBackOff", "message": "Back-off pulling image \"depot.test/web:2\""});
            json!({
                "metadata": {"name": name, "namespace": "shop", "ownerReferences": [{"name": "web-7d"}]},
                "spec": {"nodeName": "n1", "containers": [{"name": "web", "image": "depot.test/web:2"}]},
                "status": {"containerStatuses": [{"name": "web", "state": {"waiting": waiting}}]},
            })
        };
        let event = |time: &str, why: &str| {
            let message = format!("Failed to pull image \"depot.test/web:2\": {why}");
            json!({"involvedObject": {"name": "web-7d-b"}, "lastTimestamp": time, "message": message})
        };
        cluster.answers("pods", json!({"items": [pod("web-7d-a"), pod("web-7d-b")]}));
        cluster.answers("events", json!({"items": [event("09:00", "i/o timeout"), event("10:00", why)]}));
        let node = json!({"metadata": {"name": "n1"}, "status": {"nodeInfo": {"architecture": "arm64"}}});
        cluster.answers("nodes", json!({"items": [node]}));
        cluster.answers("serviceaccounts", json!({"imagePullSecrets": [{"name": "login"}]}));
        cluster
    }

    fn answers(&self, name: &str, answer: impl ToString) {
        self.0.write(&format!("answers/{name}"), answer.to_string());
    }

    fn run(&self, line: &str) -> Run {
        let mut command = self.0.command(line);
        command.env("PATH", self.0.root().join("bin")).env("ANSWERS", self.0.root().join("answers"));
        command.output().unwrap().into()
    }

    fn calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.0.root().join("answers/log")).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }
}

fn only_image(run: &Run) -> Value {
    let mut images = run.json()["images"].take();
    assert_eq!((run.status, images.as_array().unwrap().len()), (1, 1), "{run:?}");
    images[0].take()
}

#[test]
fn a_failing_pod_leads_to_the_line_that_sets_its_image() {
    let cluster = Cluster::with_failing_pods("manifest unknown");
    let run = cluster.run("pull app --context prod -o json");
    let image = only_image(&run);
    assert!(image["cause"].as_str().unwrap().contains("no such tag"), "{image:#}");
    assert_eq!(image["origin"], json!({"file": "app/kustomization.yaml", "line": 2}));
    assert!(run.stdout.contains("the pod shop/web-7d-a and 1 more, on linux/arm64"), "{image:#}");
    assert!(cluster.run("pull app --context prod").stdout.starts_with("In prod, 2 of 2 pods cannot pull.\n"));
}

#[test]
fn a_refused_pod_is_explained_by_its_accounts_secret() {
    let cluster = Cluster::with_failing_pods("401 Unauthorized");
    let cause = || {
        let run = cluster.run("pull app --context prod -o json");
        assert!(!format!("{run:?}").contains("hunter2"));
        only_image(&run)["cause"].as_str().unwrap().to_owned()
    };
    assert_eq!(cause(), "in the cluster, the Secret `login` of the ServiceAccount `default` does not exist in `shop`");
    let config = json!({"auths": {"depot.test:5000": {"username": "me", "password": "hunter2"}}}).to_string();
    cluster.answers(
        "secrets",
        json!({"type": "kubernetes.io/dockerconfigjson", "stringData": {".dockerconfigjson": config}}),
    );
    assert!(cause().ends_with("because the ports must be equal"));
}

#[test]
fn a_pod_of_other_files_is_explained_without_reading_its_secrets() {
    let cluster = Cluster::with_failing_pods("401 Unauthorized");
    cluster.0.write(
        "other.yaml",
        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}",
    );
    let run = cluster.run("pull other.yaml --context prod");
    assert!(run.stdout.contains("is not deployed there by these files") && run.status == 1, "{run:?}");
    assert!(!cluster.calls().concat().contains("secrets"));
}

#[test]
fn what_is_forbidden_is_named_and_the_rest_is_used() {
    let cluster = Cluster::with_failing_pods("manifest unknown");
    for name in ["nodes.err", "secrets.err", "pods.all.err"] {
        cluster.answers(name, FORBIDDEN);
    }
    let run = cluster.run("pull app --context prod -o json");
    assert!(only_image(&run)["cause"].as_str().unwrap().contains("no such tag"));
    for what in ["pods outside default, shop", "nodes", "secrets in `shop`"] {
        assert!(run.stderr.contains(&format!("cannot read {what}: forbidden to your account")), "{run:?}");
    }
}

#[test]
fn a_cluster_that_cannot_be_read_gets_a_plain_message_beside_what_the_files_tell() {
    let cluster = Cluster::new(SHOP);
    let fails_with = |words: &str| {
        let run = cluster.run("pull app --context prod");
        assert!(run.stderr.starts_with(&format!("error: cannot read the cluster `prod`: {words}")), "{run:?}");
        assert!(run.stdout.contains("redis:7") && run.status == 2, "{run:?}");
    };
    for (said, words) in [
        ("error: You must be logged in to the server (Unauthorized)", "your login has expired"),
        ("Unable to connect to the server: getting credentials: exec: executable aws failed", "your login has expired"),
        ("Unable to connect to the server: context deadline exceeded", "timed out"),
        ("The connection to the server k.test was refused - did you specify the right host", "the server cannot be"),
        ("error: context \"prod\" does not exist", "your kubeconfig has no such context"),
    ] {
        cluster.answers("version.err", said);
        fails_with(words);
    }
    fs::remove_file(cluster.0.root().join("bin/kubectl")).unwrap();
    fails_with("kubectl is not installed");
}

#[test]
fn a_name_in_the_cluster_is_not_dangling_and_no_secret_is_fetched() {
    let cluster = Cluster::new(SHOP);
    for (namespace, codes) in [("shop", &[][..]), ("other", &["dangling-reference"])] {
        cluster.answers("Secret", format!("NAMESPACE  NAME  TYPE\n{namespace}  db  Opaque\n"));
        assert_eq!(cluster.run("check app --context prod -o json").codes(), codes);
    }
    assert!(cluster.calls().iter().all(|call| !call.ends_with("Secret") || call.contains("--output=wide")));
}

#[test]
fn the_clusters_version_counts_unless_a_flag_names_one() {
    let cluster = Cluster::new(
        "#- budget.yaml\napiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {minAvailable: 1}\n",
    );
    let status = |flags: &str| cluster.run(&format!("check budget.yaml --context prod {flags}")).status;
    assert_eq!([status(""), status("--kube-version 1.25")], [0, 1]);
}

#[test]
fn an_opt_in_api_counts_if_the_cluster_serves_it() {
    let beta = "certificates.k8s.io/v1beta1";
    let cluster =
        Cluster::new(&format!("#- ca.yaml\napiVersion: {beta}\nkind: ClusterTrustBundle\nmetadata: {{name: a}}\n"));
    cluster.answers("version", json!({"serverVersion": {"gitVersion": "v1.35.0"}}));
    for (served, codes) in [(beta, &[][..]), ("certificates.k8s.io/v1", &["unknown-api"])] {
        cluster.answers("get", json!({"groups": [{"versions": [{"groupVersion": served}]}]}));
        assert_eq!(cluster.run("check ca.yaml --context prod -o json").codes(), codes);
    }
}

#[test]
fn a_plan_leaves_out_what_it_may_not_read_rather_than_creating_it() {
    let object = |kind: &str, name: &str| format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n");
    let objects = [("ConfigMap", "a"), ("ServiceAccount", "b"), ("Secret", "old"), ("Secret", "new")];
    let cluster = Cluster::new(&format!("#- all.yaml\n{}", objects.map(|(kind, name)| object(kind, name)).concat()));
    cluster.answers("ConfigMap.v1..err", FORBIDDEN);
    cluster.answers("secrets", "NAME  TYPE\nold  Opaque\n");
    let run = cluster.run("plan --from cluster all.yaml --context prod -o json");
    let changes = run.json()["changes"].take();
    let mut changes: Vec<_> =
        changes.as_array().unwrap().iter().map(|it| format!("{} {}", it["action"], it["name"])).collect();
    changes.sort();
    assert_eq!(changes, [r#""create" "b""#, r#""create" "new""#]);
    assert!(run.stderr.contains("kind ConfigMap: forbidden") && run.stderr.contains("1 existing Secret"), "{run:?}");
    assert!(cluster.run("plan --from cluster all.yaml").stderr.contains("cannot open cluster"));
}

#[test]
fn kubectl_runs_only_when_asked_and_only_reads() {
    let cluster = Cluster::with_failing_pods("401 Unauthorized");
    for line in ["pull app", "check app", "pull app --context ''"] {
        cluster.run(line);
    }
    assert_eq!(cluster.calls(), [""; 0]);
    for line in ["pull app", "check app", "plan --from cluster app"] {
        cluster.run(&format!("{line} --context=--server=k.test"));
    }
    assert!(cluster.calls().len() > 10);
    for call in cluster.calls() {
        let rest = call.strip_prefix("--context=--server=k.test --request-timeout=20s ").expect(&call);
        assert!(["version ", "get ", "config view "].iter().any(|verb| rest.starts_with(verb)), "{call}");
    }
}
