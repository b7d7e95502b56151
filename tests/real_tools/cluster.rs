//! `--context` through the real kubectl, against an API server on loopback. With no kubelet, the test writes the statuses.

use serde_json::{Value, json};

use crate::apiserver::ApiServer;
use crate::project::{Project, Run};

const FILES: &str = "\
#- app/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: 'depot.test:5000/web:1', envFrom: [{secretRef: {name: login}}]}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {a: b}
#- gadget.yaml
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
spec: {teeth: many}
#- crd.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {teeth: {type: integer}}}}}
";

struct Cluster {
    server: ApiServer,
    project: Project,
}

impl Cluster {
    fn start() -> Self {
        let cluster = Self { server: ApiServer::start(), project: Project::new(FILES) };
        cluster.kubectl("apply -f app -f crd.yaml");
        cluster.kubectl(
            "create secret docker-registry login --docker-server=depot.test --docker-username=me --docker-password=hunter2",
        );
        cluster
    }

    fn kubectl(&self, line: &str) {
        let mut command = self.server.kubectl();
        let run =
            Run::from(command.args(shlex::split(line).unwrap()).current_dir(self.project.root()).output().unwrap());
        assert_eq!(run.status, 0, "{line}: {run:?}");
    }

    fn create(&self, resource: &str, object: Value) {
        let reply = self.server.request("POST", &format!("/api/v1/{resource}"), Some(&object));
        assert!(reply.accepted, "{}", reply.body);
    }

    fn run(&self, line: &str) -> Run {
        let mut command = self.project.command(&format!("{line} --context local"));
        command.env("KUBECONFIG", self.server.kubeconfig()).env("HOME", self.project.root().join("home"));
        let run = Run::from(command.output().unwrap());
        assert!(!format!("{run:?}").contains("hunter2"), "a password was printed: {run:?}");
        run
    }
}

#[test]
#[ignore = "needs kubectl, kube-apiserver and etcd"]
fn a_failing_pod_is_traced_through_its_event_account_and_node() {
    let (cluster, image) = (Cluster::start(), "depot.test:5000/web:1");
    let info = json!({"operatingSystem": "linux", "architecture": "arm64"});
    cluster.create("nodes", json!({"metadata": {"name": "n1"}, "status": {"nodeInfo": info}}));
    let account = json!({"metadata": {"name": "default"}, "imagePullSecrets": [{"name": "login"}]});
    cluster.create("namespaces/default/serviceaccounts", account);
    let spec = json!({"nodeName": "n1", "containers": [{"name": "web", "image": image}]});
    cluster.create("namespaces/default/pods", json!({"metadata": {"name": "web-7d-a"}, "spec": spec}));
    assert!(cluster.run("pull app").stdout.starts_with("In local, 0 of 1 pod cannot pull."));

    let status = json!({"containerStatuses": [{"name": "web", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]});
    cluster.kubectl(&format!("patch pod web-7d-a --subresource=status -p '{}'", json!({"status": status})));
    let message = format!("Failed to pull image \"{image}\": no basic auth credentials");
    let pod = json!({"kind": "Pod", "namespace": "default", "name": "web-7d-a"});
    cluster.create(
        "namespaces/default/events",
        json!({"metadata": {"name": "e"}, "involvedObject": pod, "message": message}),
    );
    let run = cluster.run("pull app -o json");
    let found = &run.json()["images"][0];
    assert!(found["cause"].as_str().unwrap().ends_with("because the ports must be equal"), "{run:?}");
    assert_eq!((run.status, &found["line"], run.stderr.as_str()), (1, &json!(10), ""));
    assert!(run.stdout.contains("on linux/arm64"));
}

#[test]
#[ignore = "needs kubectl, kube-apiserver and etcd"]
fn names_crds_and_live_objects_come_from_the_server() {
    let cluster = Cluster::start();
    assert_eq!(cluster.project.run("check app -o json").codes(), ["dangling-reference"]);
    assert_eq!(cluster.run("check app -o json").codes(), [""; 0]);
    assert_eq!(cluster.run("check gadget.yaml -o json").codes(), ["invalid-field"]);
    let explained = cluster.run("explain gadget.spec");
    assert!(explained.stdout.contains("teeth"), "{explained:?}");

    let actions = || {
        let changes = cluster.run("plan --from cluster app -o json").json()["changes"].take();
        let mut actions: Vec<_> = changes.as_array().unwrap().iter().map(|it| it["action"].to_string()).collect();
        actions.sort();
        actions.join(" ").replace('"', "")
    };
    assert_eq!(actions(), "none none");
    let changed =
        cluster.project.read("app/web.yaml").replace("replicas: 1", "replicas: 2").replace("settings", "other");
    cluster.project.write("app/web.yaml", changed);
    assert_eq!(actions(), "create update");
}

#[test]
#[ignore = "needs kubectl, kube-apiserver and etcd"]
fn a_token_that_the_server_refuses_is_an_expired_login() {
    let cluster = Cluster::start();
    cluster.kubectl("config set-credentials admin --token=expired");
    let run = cluster.run("check app");
    assert!(run.status == 2 && run.stderr.contains("your login has expired"), "{run:?}");
}
